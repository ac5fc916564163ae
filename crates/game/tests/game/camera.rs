//! The camera, and what is only seen: shake and particles.

use runewheel_draw::{Pixmap, Primitive};

use crate::{Files, pictured};

#[test]
fn it_follows_within_its_bounds_and_converts_points() {
    let start = "on start {
        actor.pos = vec2(100, 100); follow(actor, 0.5); print(camera())
        actor.pos.x += 16; wait(1); print(camera()); wait(1); print(camera())
        set_camera_bounds((vec2(0, 0), vec2(120, 10))); wait(1); print(camera())
        set_camera_bounds(none); set_camera(vec2(0, 0)); set_zoom(2)
        print((to_world(vec2(20, 10)), to_screen(vec2(21, 10))))
    }";
    let expected = "vec2(80.0, 90.0), vec2(88.0, 90.0), vec2(92.0, 90.0), vec2(80.0, -5.0), \
        (vec2(20.0, 10.0), vec2(22.0, 10.0))";
    assert_eq!(pictured([40, 20], "", start).prints(5), expected);
}

#[test]
fn it_keeps_its_zoom_as_given_and_outlasts_a_target_that_is_nowhere() {
    let start = "on start { set_zoom(5); follow(actor, 0.5); actor.pos.x = sqrt(-1); wait(1); actor.pos.x = 0; wait(1)
        print((zoom(), camera())) }";
    assert_eq!(pictured([40, 20], "", start).prints(3), "(5.0, vec2(-4.0, -2.0))");
}

#[test]
fn zoom_enlarges_the_world_and_leaves_the_screens_layer_alone() {
    let breeds = "dot.Sprite.image = 'dot.png'\nhud.Sprite = { image = 'dot.png', on_screen = true, tint = '#f00' }";
    let start = r#"on start { spawn("dot", vec2(1.5, 0.5)); spawn("hud", vec2(0.5, 0.5)); set_zoom(2); set_camera(vec2(0, 0)) }"#;
    let game = pictured([5, 2], breeds, start).with("sprites/dot.png", Pixmap::from_ascii("#").to_png());
    assert_eq!(game.run(1).picture().to_ascii(), "r.##.\n..##.\n");
}

#[test]
fn an_order_that_is_sorted_by_y_draws_the_lower_in_front() {
    let start = r#"on start { for y in [3.0, 1.0, 2.0] { spawn("a", vec2(0, y), Sprite { glyph: "{int(y)}" }) } }"#;
    let game =
        pictured([5, 5], "a.Sprite.image = 'dot.png'", start).with("sprites/dot.png", Pixmap::from_ascii("#").to_png());
    let glyphs = |game: Files| {
        let mut run = game.run(1);
        String::from_iter(
            run.game.draw(1.0).primitives().map(|it| if let Primitive::DrawnImage(it) = it { it.glyph } else { "" }),
        )
    };
    assert_eq!([glyphs(game.clone()), glyphs(game.and_manifest("sort_by_depth = [100]"))], ["312", "123"]);
}

#[test]
fn what_is_drawn_on_the_screen_is_in_front_of_all_that_is_sorted_by_depth() {
    let hud = "on start { spawn(\"low\", vec2(0, 9)) }
        on draw { draw_push(); draw_on_screen(); draw_text(\"hud\", vec2(0, 0)); draw_pop(); draw_text(\"high\", vec2(0, 0)) } }
        component Low { on draw { draw_text(\"low\", vec2(0, 0)) }";
    let game = pictured([40, 40], "low.Low = {}", hud).and_manifest("sort_by_depth = [100]");
    assert_eq!(game.run(1).texts(), "high / low / hud");
}

const SPARK: &str =
    "spark = { abstract = true, group = 'sparks', Particles = { count = 50, life = [5, 9], speed = [1, 2] } }";
const DOT: &str = r##"on draw { draw_rect(vec2(20, 20), vec2(1, 1), "#f00") }"##;

#[test]
fn shake_and_particles_are_seen_and_saved_and_leave_the_state_alone() {
    for effect in ["shake(9, 9)", r#"spawn_particles("spark", vec2(20, 20))"#] {
        let with =
            |effect| pictured([40, 40], SPARK, &format!("on start {{ {effect} }}\non tick {{ random(0..9) }}\n{DOT}"));
        let mut plain = with("").run(3);
        let mut run = with(effect).run(3);
        assert!(run.game.hash() == plain.game.hash() && run.picture() != plain.picture(), "{effect}");
        let mut resumed = with(effect).resume(&run.saved()).unwrap().ticks(1);
        run = run.ticks(1);
        assert_eq!(resumed.picture(), run.picture());
        assert_eq!(run.ticks(8).picture(), plain.picture(), "{effect} has not died away");
    }
}

#[test]
fn particles_go_as_their_breed_says_and_stand_still_with_its_group() {
    let breeds = "drop.group = 'rain'
        drop.Particles = { life = [9, 9], speed = [1, 1], spread = 0, gravity = [0, 0.5], color = '#00f', end_color = '#00f' }";
    let start = r#"on start { spawn_particles("drop", vec2(0.5, 0.5), 1); wait(2); pause("rain") }"#;
    let pictures = [1, 2, 7].map(|ticks| pictured([3, 2], breeds, start).run(ticks).picture().to_ascii());
    assert_eq!(pictures, ["b..\n...\n", ".b.\n...\n", "...\n..b\n"]);
}

#[test]
fn an_actor_streams_at_its_rate() {
    let mut run = pictured([9, 9], "main.Particles = { rate = 0.25, life = [99, 99] }", "").run(40);
    assert_eq!(run.game.draw(1.0).primitives().len(), 10);
    pictured([9, 9], "", r#"on start { spawn_particles("main", vec2(0, 0)) }"#)
        .run(1)
        .assert_fault(&["has no Particles"]);
}
