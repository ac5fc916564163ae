//! What colliders touch, and what scripts can ask about where things are.

use crate::mover::world;
use crate::{Files, pictured};

const BREEDS: &str = "
    box = { group = 'things', Collider.rect = [10, 10], Told = {} }
    ball = { group = 'things', Collider.circle = 5 }
    wedge = { group = 'things', Collider.polygon = [[0, 0], [10, 10], [10, 0]] }
    paper = { group = 'things', Collider.rect = [0.1, 10] }
    ghost = { group = 'ghosts', Collider = { circle = 5, touches = ['ghosts'] } }
    bullet = { Collider = { circle = 1, fast = true }, Told.is_spent = true, Flight = {} }";

fn game(start: &str) -> Files {
    let others = r#"component Flight { on tick { actor.pos.x += 500 } }
        component Told { is_spent: bool; on touch(other: Actor) { print(other.pos); if is_spent { actor.destroy() } } }"#;
    pictured([9, 9], BREEDS, &format!("on start {{ {start} }}")).with("scripts/others.spell", others)
}

#[test]
fn a_collider_has_an_offset_a_height_and_its_groups() {
    for (other, is_touched) in [
        (r#"spawn("ball", vec2(20, 0))"#, false),
        (r#"spawn("ball", vec2(20, 0), Collider { offset: vec2(-11, 0) })"#, true),
        (r#"spawn("ghost")"#, false),
        (r#"spawn("ghost", vec2(0, 0), Collider { touches: ["things"] })"#, true),
        (r#"spawn("ball").z = 99"#, true),
        (r#"spawn("ball", vec2(0, 0), Collider { height: 1.0 }).z = 7.9"#, true),
        (r#"spawn("ball", vec2(0, 0), Collider { height: 1.0 }).z = 8"#, false),
    ] {
        let start = format!(r#"spawn("box", vec2(0, 0), Collider {{ height: 8.0 }}); {other}"#);
        assert_eq!(game(&start).prints(2).is_empty(), !is_touched, "{other}");
    }
}

#[test]
fn a_fast_bullet_meets_the_first_thin_thing_on_its_way() {
    let start = r#"for x in [400.0, 200.0, 300.0] { spawn("paper", vec2(x, 0)) }; spawn("paper", vec2(100, 6.1)); spawn("bullet")"#;
    assert_eq!(game(start).prints(5), "vec2(200.0, 0.0)");
    assert_eq!(game(start).edited("fast = true", "fast = false").prints(5), "");
}

#[test]
fn a_fast_bullet_that_goes_on_touches_once() {
    for x in [0, 500] {
        let start = format!(r#"spawn("ball", vec2({x}, 0)); spawn("bullet", vec2(0, 0), Told {{ is_spent: false }})"#);
        assert_eq!(game(&start).prints(5), format!("vec2({x}.0, 0.0)"));
    }
}

#[test]
fn overlaps_and_the_nearest_are_found_at_once() {
    let start = r#"let (a, b, c) = (spawn("ball"), spawn("wedge", vec2(4, 0)), spawn("ball", vec2(30, 0)))
        print((overlapping("things", vec2(15, 0), 10) == [b], overlapping("things", vec2(15, 0), vec2(21, 1)) == [a, b, c]))
        print((a.touching("things") == [b], nearest("things", vec2(18, 0)) == c, a.nearest("things") == b, nearest("ghosts", vec2(0, 0))))
        b.destroy(); print(a.nearest("things") == c)"#;
    assert_eq!(game(start).prints(1), "(true, true), (true, true, true, none), true");
}

#[test]
fn a_ray_gives_the_point_and_the_normal_of_each_shape() {
    for (breed, expected) in
        [("box", "15.00 3.00 -1.00 0.00"), ("ball", "16.00 3.00 -0.80 0.60"), ("wedge", "23.00 3.00 -0.71 0.71")]
    {
        let start = format!(
            r#"spawn("ball"); spawn("ball", vec2(50, 0)); let it = spawn("{breed}", vec2(20, 0))
            let (at, normal, whose) = raycast(vec2(0, 3), vec2(99, 3), "things").unwrap()
            print("{{at.x:.2}} {{at.y:.2}} {{normal.x:.2}} {{normal.y:.2}}")
            assert(whose == it and raycast(vec2(0, 3), vec2(99, 3)) == none and raycast(vec2(0, 3), vec2(14, 3), "things") == none)"#
        );
        assert_eq!(game(&start).prints(1), expected);
    }
}

#[test]
fn a_ray_stops_at_tiles_as_high_as_it_is_and_slips_through_no_join() {
    let start = "for from in [vec3(8, 16, 0), vec3(8, 16, 16), vec3(40, 8, 99)] {
        let to = if from.z > 50 { vec3(40, 8, -1) } else { from + vec3(900, 0, 0) }
        let (at, normal, _) = raycast(from, to).unwrap(); print(((round(at.x), round(at.z)), normal)) }";
    let expected = "((32.0, 0.0), vec3(-1.0, 0.0, 0.0)), ((64.0, 16.0), vec3(-1.0, 0.0, 0.0)), ((40.0, 16.0), vec3(0.0, 0.0, 1.0))";
    assert_eq!(world("top_down", "@.1.# ..1.#", start).prints(1), expected);
}

#[test]
fn a_ray_leaves_a_thick_wall_runs_along_high_ground_and_comes_in_from_above() {
    let start = r#"print(raycast(vec2(40, 8), vec2(99, 8)).unwrap().0.x)
        let box = spawn("crate", vec2(60, 24)); box.z = 16; box.remove(Solid); wait(1)
        print(raycast(vec2(8, 24), vec2(99, 24), "crates").unwrap().0.x)
        print(raycast(vec3(60, 24, 52), vec3(60, 24, 18), "crates") == (vec3(60, 24, 20), vec3(0, 0, 1), box))"#;
    assert_eq!(world("top_down", "@.##.# 111111", start).prints(2), "80.0, 44.0, true");
}

#[test]
fn a_ray_of_any_length_costs_little() {
    let game = world("top_down", "@#", "print(raycast(vec2(99, 99), vec2(3e7, 3e7)))");
    assert_eq!(game.edited("<map ", "<map infinite='1' ").and_manifest("limits.fuel = 1_000_000").prints(1), "none");
}

#[test]
fn a_path_knows_solid_actors_thin_walls_large_bodies_and_long_ways() {
    let count = |view, options: &str, start: &str, goal: &str| {
        world(view, options, &format!("{start}; print((actor.path(vec2({goal})) ?? []).len())")).prints(1)
    };
    let wall = r#"level.unload(); spawn("crate", vec2(24, 8), Collider { rect: vec2(8, 48), height: 0.0 })"#;
    assert_eq!(count("top_down", "@", wall, "40, 8"), "5");
    assert_eq!(count("top_down", "@|.", "", "29, 8"), "0");
    let wide = "actor.add(Collider { rect: vec2(20, 20) }); actor.pos = vec2(16, 32)";
    assert_eq!(count("top_down", "###### @..... ...... ######", wide, "80, 32"), "4");
    let tall = "actor.add(Collider { rect: vec2(12, 24) }); actor.pos.y = 4";
    assert_eq!(count("side", "@..... ######", tall, "88, 4"), "5");
    let row = |y| {
        format!(
            "{}{}{}{} ",
            if y == 0 { '@' } else { '.' },
            ".".repeat(63),
            if y < 127 { '#' } else { '.' },
            ".".repeat(63)
        )
    };
    assert_eq!(count("top_down", &String::from_iter((0..128).map(row)), "", "2040, 8"), "256");
}

#[test]
fn a_path_goes_round_walls_and_up_ramps_and_can_be_walked() {
    let walk = "mover.yaw = 0; mover.speed = 2
        let points = actor.path(GOAL) else { print(none); return }
        for point in points { while distance(actor.pos, point) > 1 { mover.direction = point - actor.pos; wait(1) } }
        print((points.len(), actor.z))";
    for (options, goal, expected) in [
        ("@#. .#. ...", "vec2(40, 8)", "(6, 0.0)"),
        ("@#. .#. .#.", "vec2(40, 8)", "none"),
        ("@11 .11 ./1", "vec2(24, 8)", "(5, 16.0)"),
        ("@11 .11 .11", "vec2(24, 8)", "none"),
        ("@.. ... ...", "vec2(41, 41)", "(2, 0.0)"),
        ("@", "vec2(9, 9)", "(1, 0.0)"),
    ] {
        for view in ["top_down", "isometric"] {
            assert_eq!(world(view, options, &walk.replace("GOAL", goal)).prints(400), expected, "{options}");
        }
    }
}
