//! Sprites and `draw` handlers, as tiny pictures.

use runewheel_draw::{Pixmap, Primitive};

use crate::{Files, files, pictured};

/// A game with a screen of 5 by 3, and a sprite `hook.png` that shows which way round it is.
fn game(breeds: &str, script: &str) -> Files {
    let game = files(
        "size = [5, 3]\nbackground = '#00000000'\nstart = ['main']",
        &format!("main.Main = {{}}\n{breeds}"),
        script,
    );
    game.with("sprites/hook.png", Pixmap::from_ascii("###\n#..\n...").to_png())
}

fn hook(start: &str) -> String {
    let script =
        format!("component Main {{ needs sprite: Sprite; on start {{ actor.pos = vec2(2.5, 1.5)\n{start} }} }}");
    game("main.Sprite.image = 'hook.png'", &script).run(1).picture().to_ascii()
}

#[test]
fn a_sprite_is_centred_turned_flipped_and_scaled() {
    assert_eq!(hook(""), ".###.\n.#...\n.....\n");
    assert_eq!(hook("actor.rotation = PI / 2"), "..##.\n...#.\n...#.\n");
    assert_eq!(hook("sprite.flip_x = true"), ".###.\n...#.\n.....\n");
    assert_eq!(hook("sprite.flip_y = true"), ".....\n.#...\n.###.\n");
    assert_eq!(hook("actor.scale.x = 3; actor.pos.x += 1"), "#####\n##...\n.....\n");
    assert_eq!(hook("set_camera(vec2(1, -1))"), ".....\n###..\n#....\n");
}

#[test]
fn a_sprite_leaves_with_its_image_its_actor_or_its_owner() {
    let hidden = "let owner = spawn(\"main\"); actor.attach(owner); owner.active = false";
    for start in ["sprite.image = none", "sprite.visible = false", "actor.active = false", "actor.destroy()", hidden] {
        assert_eq!(hook(start), ".....\n".repeat(3), "{start}");
    }
}

#[test]
fn lowest_order_is_first_and_ties_go_by_spawn_order_whatever_the_groups() {
    let breeds = "a = { group = 'a', Sprite.image = 'hook.png' }\nb = { group = 'b', Sprite.image = 'hook.png' }";
    let script = r#"component Main {
        on start {
            for (breed, glyph, order) in CAST { spawn(breed, vec2(0, 0), Sprite { glyph, order }) }
            pause("b")
        }
        on draw { draw_text("default", vec2(0, 0)); draw_order(7); draw_text("seven", vec2(0, 0)) }
    }
    const CAST: [(Breed, string, int)] = [("b", "top", 101), ("b", "older", 100), ("a", "younger", 100), ("a", "bottom", -1)]"#;
    let mut run = game(breeds, script).run(1);
    let names = run.game.draw(1.0).primitives().map(|shape| match shape {
        Primitive::DrawnImage(sprite) => sprite.glyph,
        Primitive::Text(text, _) => text,
        _ => "",
    });
    assert_eq!(names.collect::<Vec<_>>(), ["bottom", "seven", "default", "older", "younger", "top"]);
}

#[test]
fn a_handler_draws_in_the_world_or_on_the_screen() {
    let script = r##"component Main {
        on start { set_camera(vec2(-3, -2)) }
        on draw { draw_rect(vec2(0, 0), vec2(2, 1), "#fff"); draw_on_screen(); draw_rect(vec2(0, 0), vec2(1, 1), "#fff") }
    }"##;
    assert_eq!(game("", script).run(1).picture().to_ascii(), "#....\n.....\n...##\n");
}

#[test]
fn frames_between_ticks_show_steps_on_their_way_and_jumps_at_their_end() {
    let script = "component Main { on tick { actor.pos.x += if tick() < 3 { 4.0 } else { 100.0 } } on draw { print(actor.pos.x) } }";
    let mut run = files("start = ['main']", "main.Main = {}", script).start(0);
    for _ in 0..3 {
        run.game.draw(0.25);
        run = run.ticks(1);
    }
    run.game.draw(0.25);
    assert_eq!(run.printed(), "0.0, 1.0, 5.0, 108.0");
}

#[test]
fn a_fault_in_draw_stops_only_the_drawing() {
    let game =
        game("", "component Main { n: int; on tick { n += 1; print(n) } on draw { print(\"drawn\"); loop {} } }");
    let mut run = game.clone().and_manifest("limits.fuel = 10000").run(1);
    for _ in 0..2 {
        run.game.draw(1.0);
        run = run.ticks(1);
    }
    run.assert_fault(&["out of fuel", "in Main on main #0.1, which is not drawn for 1 s"]);
    assert_eq!((run.printed().as_str(), run.game.hash()), ("1, drawn, 2, 3", game.run(3).game.hash()));
}

#[test]
fn scripts_draw_lines_circles_polygons_and_bars() {
    let drawn = |call: &str| pictured([5, 3], "", &format!("on draw {{ {call} }}")).run(1).picture().to_ascii();
    assert_eq!(drawn(r##"draw_line(vec2(0.5, 1.5), vec2(3.5, 1.5), "#f00")"##), ".....\nrrrr.\n.....\n");
    assert_eq!(drawn(r##"draw_circle(vec2(2.5, 0.5), 2.5, "#0f0")"##), "ggggg\nggggg\n.ggg.\n");
    assert_eq!(drawn(r##"draw_polygon([vec2(0, 0), vec2(6, 3), vec2(0, 3)], "#00f")"##), "b....\nbbb..\nbbbbb\n");
    assert_eq!(drawn(r##"draw_bar(vec2(0, 0), vec2(5, 1), 0.01, "#f00")"##), "r++++\n.....\n.....\n");
}

#[test]
fn sprites_that_share_their_fields_are_drawn_as_those_that_do_not() {
    // There are more breeds than the sprite cache keeps prepared sprites for.
    let breed = |at: usize| {
        let flags = ["", "flip_x = true,", "on_screen = true,", "facings = 1,", "shadow = 2,"];
        let tint = at * 6;
        let sprite = format!("{} order = {}, offset = [{}, 0]", flags[at % 5], at % 3, at % 2);
        format!("b{at} = {{ parent = 'b', Sprite = {{ {sprite}, tint = '#ff80{tint:02x}c0' }} }}\n")
    };
    let breeds =
        format!("b = {{ abstract = true, Sprite.image = 'hook.png' }}\n{}", String::from_iter((0..40).map(breed)));
    let handlers = r#"on tick {
        set_camera(vec2(float(tick()), 0))
        for _ in 0..100 {
            let it = spawn(descendants("b").pick().unwrap(), vec2(random(-4.0..68.0), random(-4.0..52.0)))
            if chance(0.2) { it.rotation = PI }
            if chance(0.2) { it.scale.y = 2 }
            if IS_OWN { it.get(Sprite).unwrap().frame = 0 }
        }
    }"#;
    let hook = Pixmap::from_ascii("###\n#..\n...").to_png();
    let [shared, own] = ["false", "true"].map(|is_own| {
        pictured([64, 48], &breeds, &handlers.replace("IS_OWN", is_own))
            .with("sprites/hook.png", &hook)
            .run(6)
            .picture()
    });
    assert!(shared == own && shared.pixels().iter().filter(|pixel| pixel[3] > 0).count() > 1000);
}
