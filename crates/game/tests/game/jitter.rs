//! What keeps its distance in the world keeps it on the screen, and what touches in the world leaves no gap there.

use std::collections::BTreeSet;

use runewheel_draw::Pixmap;
use runewheel_world::Rng;

use crate::{Files, pictured};

/// A game in which `red` and `green` are squares with sides of these lengths.
fn squares(sides: [u64; 2], breeds: &str, start: &str) -> Files {
    let breeds = format!("red.Sprite.image = 'r.png'\ngreen.Sprite.image = 'g.png'\n{breeds}");
    let square = |at: usize, color| Pixmap::filled([sides[at] as u32; 2], color).to_png();
    pictured([160, 90], &breeds, &format!("on start {{ {start} }}"))
        .with("sprites/r.png", square(0, [255, 0, 0, 255]))
        .with("sprites/g.png", square(1, [0, 255, 0, 255]))
}

/// The first red pixel and the first green one, if any, in frames on and between some ticks once a game has settled.
fn corners(game: Files) -> Vec<[[i64; 2]; 2]> {
    corners_at(&game, 1)
}

/// The [`corners`] in a window that is so many times as large.
fn corners_at(game: &Files, scale: u32) -> Vec<[[i64; 2]; 2]> {
    let width = i64::from(160 * scale);
    let mut run = game.run(200);
    let mut corners = Vec::new();
    run.game.draw(0.0);
    for alpha in [1.0, 0.3, 0.75].repeat(4) {
        run = run.ticks(1);
        let hash = run.game.hash();
        let picture = run.game.window(alpha, [160 * scale, 90 * scale]);
        assert_eq!(run.game.hash(), hash);
        let first = |channel: usize| picture.pixels().iter().position(|it| it[channel] == 255).unwrap() as i64;
        corners.push([0, 1].map(first).map(|at| [at % width, at / width]));
    }
    corners
}

#[test]
fn a_followed_actor_and_what_is_attached_to_it_stand_still_on_the_screen() {
    let mut rng = Rng::new(1);
    for case in 0..60 {
        let sides = [3 + rng.below(6), 3 + rng.below(6)];
        let [x, y, apart] = [-1.5..1.5, -0.7..0.7, 9.0..12.0].map(|range| rng.between(range));
        let (zoom, share) = ([1.0, 2.0, rng.between(0.6..2.0)][case % 3], [1.0, rng.between(0.1..0.9)][case % 2]);
        let start = format!(
            r#"let red = spawn("red"); spawn("green", vec2({apart}, 0.3)).attach(red)
            set_zoom({zoom}); follow(red, {share}); loop {{ red.pos += vec2({x}, {y}); wait(1) }}"#
        );
        let view = format!("view = '{}'", ["top_down", "isometric"][case / 6 % 2]);
        let game = squares(sides, "", &start).and_manifest(&view);
        let pane = game.edited(
            "follow(red",
            "red.add(Viewport { size: vec2(101, 90), split: true, zoom: zoom() }); set_zoom(1); follow(actor",
        );
        for (game, scale, how) in [
            (&game, 1, "followed"),
            (&game, 3, "followed"),
            (&game.clone().and_manifest("art = 'smooth'"), 2, "smooth"),
            (&pane, 3, "in a pane"),
        ] {
            let seen = BTreeSet::from_iter(corners_at(game, scale));
            assert_eq!(seen.len(), 1, "{seen:?} {how} at {scale}, for {sides:?}, {view} and {start}");
        }
    }
}

#[test]
fn a_rider_stands_still_on_its_platform() {
    let mut rng = Rng::new(2);
    for case in 0..20 {
        let sides = [3 + rng.below(6), 20 + rng.below(6)];
        let breeds = format!(
            "red.Mover.gravity = -50\nred.Collider.rect = [{0}, {0}]\ngreen.Solid = {{}}\ngreen.Collider.rect = [{1}, {1}]",
            sides[0], sides[1]
        );
        let start = format!(
            r#"let (green, red) = (spawn("green", vec2(30, 50)), spawn("red", vec2({}, 30))); {}
            wait(190); loop {{ green.pos.x += {}; wait(1) }}"#,
            rng.between(27.0..33.0),
            ["", "follow(red)"][case % 2],
            rng.between(0.1..2.0),
        );
        for scale in [1, 3] {
            let seen = corners_at(&squares(sides, &breeds, &start).and_manifest("view = 'side'"), scale);
            let apart = BTreeSet::from_iter(seen.iter().map(|[red, green]| [red[0] - green[0], red[1] - green[1]]));
            assert_eq!(apart.len(), 1, "{apart:?} at {scale}, for {sides:?} and {start}");
        }
    }
}

#[test]
fn scenery_stands_still_while_the_camera_is_held_by_its_bounds() {
    let start = r#"let red = spawn("red", vec2(0, 10)); spawn("green", vec2(100, 70)); follow(red, 0.2)
        set_camera_bounds((vec2(0.4, 0), vec2(900, 90))); loop { red.pos.x += 0.3; wait(1) }"#;
    assert_eq!(BTreeSet::from_iter(corners(squares([5, 5], "", start)).iter().map(|it| it[1])).len(), 1);
}

#[test]
fn sprites_that_touch_leave_no_seam_at_any_zoom() {
    let start = r#"for x in -9..9 { for y in -6..6 { spawn("red", vec2(float(x), float(y)) * 15) } }
        follow(actor); loop { set_zoom(0.71 + float(tick()) * 0.0373); actor.pos.x += 0.013; wait(1) }"#;
    let mut run = squares([15, 1], "", start).start(0);
    for tick in 0..150 {
        run = run.ticks(1);
        assert!(run.picture().pixels().iter().all(|it| it[3] == 255), "tick {tick}");
    }
}

#[test]
fn a_shake_shows_nothing_outside_the_bounds() {
    let handlers = r##"on start { set_camera_bounds((vec2(0, 0), vec2(43, 20))); shake(6, 20) }
        on draw { draw_rect(vec2(0, 0), vec2(43, 20), "#00f"); draw_rect(vec2(9, 9), vec2(1, 1), "#f00") }"##;
    let pictures = BTreeSet::from_iter((1..12).map(|it| pictured([40, 20], "", handlers).run(it).picture().to_ascii()));
    assert!(pictures.len() > 1 && pictures.iter().all(|it| !it.contains('.')), "{pictures:#?}");
}

#[test]
fn a_teleport_is_not_interpolated_and_draw_knows_the_fraction() {
    let handlers = r#"child: Actor?
        on start { follow(actor); let it = spawn("child", vec2(1, 0)); it.attach(actor); child = it }
        on tick { if tick() == 3 { actor.teleport(vec2(4, 0)) } else if tick() == 4 { actor.pos.x = 8 } }
        on draw { if tick() > 2 { print((actor.pos.x, child.unwrap().pos.x, camera().x, tick_fraction())) } }"#;
    let mut run = pictured([80, 20], "child = {}", handlers).run(2);
    for _ in 0..2 {
        run.game.draw(0.25);
        run = run.ticks(1);
    }
    run.game.draw(0.5);
    assert_eq!(run.printed(), "(4.0, 5.0, -36.0, 0.25), (6.0, 7.0, -34.0, 0.5)");
}
