//! The start and the end of a touch, and the shapes that only some colliders have.

use crate::{Files, pictured};

const BREEDS: &str = "
    probe = { Collider.rect = [10, 10], Probe = {} }
    thing = { group = 'things', Collider.rect = [10, 10] }";

fn game(start: &str) -> Files {
    let probe = r#"component Probe {
        on touch_start(other: Actor, point: vec2, normal: vec2) {
            print("{tick()} start {point.x + 0.001:.1} {point.y + 0.001:.1} {normal.x + 0.001:.1} {normal.y + 0.001:.1}")
        }
        on touch_end(other: Actor) { print(tick(), "end", other.alive()) }
    }"#;
    let start =
        format!(r#"on start {{ let (probe, it) = (spawn("probe"), spawn("thing", vec2(99, 0))); wait(1); {start} }}"#);
    pictured([9, 9], BREEDS, &start).with("scripts/probe.spell", probe)
}

#[test]
fn a_touch_starts_once_and_ends_once_however_it_ends() {
    for (ending, expected) in [
        ("it.pos.x = 99", "5 end true"),
        ("it.destroy()", "5 end false"),
        ("it.active = false", "5 end true"),
        (r#"pause("things"); wait(2); resume("things"); wait(2); it.pos.x = 99"#, "9 end true"),
    ] {
        let game = game(&format!("it.pos = vec2(8, 4); wait(3); {ending}"));
        assert_eq!(game.prints(12), format!("2 start 4.0 2.0 -1.0 0.0, {expected}"));
        assert_eq!(game.resume(&game.run(3).saved()).unwrap().ticks(9).printed(), expected);
    }
}

#[test]
fn a_touch_has_the_point_and_the_normal_at_which_it_began() {
    for (setting, expected) in [
        ("it.add(Collider { circle: 6.0 }); it.pos = vec2(8, 9)", "2 start 4.7 4.6 -0.6 -0.8"),
        ("it.add(Collider { capsule: vec2(40, 4) }); it.pos = vec2(0, -6)", "2 start 0.0 -4.5 0.0 1.0"),
        ("it.add(Collider { fast: true }); wait(1); it.pos.x = -99", "3 start 5.0 0.0 -1.0 0.0, 4 end true"),
    ] {
        assert_eq!(game(setting).prints(5), expected);
    }
    let start = "it.pos = vec2(1, 7); print(it.overlap_with(probe)); it.pos.y = 10; print(it.overlap_with(probe))";
    assert_eq!(game(start).prints(3), "(vec2(0.5, 3.5), vec2(0.0, 1.0), 3.0), none");
}

#[test]
fn a_concave_collider_is_not_touched_in_its_dent() {
    let cup =
        "[vec2(-9, -9), vec2(-7, -9), vec2(-7, 7), vec2(7, 7), vec2(7, -9), vec2(9, -9), vec2(9, 9), vec2(-9, 9)]";
    for (fields, is_touched) in
        [("polygon: CUP", true), ("polygon: CUP, concave: true", false), ("polyline: CUP", false)]
    {
        let start = format!(
            r#"it.add(Collider {{ {} }}); it.pos.x = 0
            assert((probe.touching("things") == [it]) == {is_touched} and (overlapping("things", vec2(0, 0), 3) == [it]) == {is_touched})
            assert(overlapping("things", vec2(7, 0), 1) == [it] and abs(raycast(vec2(99, 0), vec2(0, 0), "things").unwrap().0.x - 9) < 0.001)"#,
            fields.replace("CUP", cup)
        );
        assert_eq!(!game(&start).prints(3).is_empty(), is_touched, "{fields}");
    }
}
