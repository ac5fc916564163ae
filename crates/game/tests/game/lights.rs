//! The ambient light, lights and their shadows.

use runewheel_draw::Pixmap;

use crate::{Files, pictured};

/// A dark game with a white background, whose actor is a lamp at some point.
fn dark(size: [u32; 2], light: &str, pos: [f64; 2], start: &str) -> Files {
    let breeds = format!(
        "main.Light = {{ {light} }}\nbox = {{ Collider.rect = [2, 2], Solid = {{}} }}\nlamp.Light = {{ softness = 0, color = '#010000' }}"
    );
    let start = format!(r##"on start {{ set_ambient("#000"); actor.pos = vec2({}, {}); {start} }}"##, pos[0], pos[1]);
    pictured(size, &breeds, &start).edited("#00000000", "#fff")
}

/// Each row, with `#` where more than half of the light arrives.
#[track_caller]
fn lit(game: &Files) -> String {
    let mut picture = game.picture();
    picture.pixels_mut().iter_mut().for_each(|it| *it = if it[0] > 128 { [255; 4] } else { [0; 4] });
    picture.to_ascii().trim().replace('\n', " ")
}

const FLOOD: &str = "radius = 100, softness = 0, shadows = true";

#[test]
fn a_light_is_white_and_fades_from_its_middle_to_the_ambient_light() {
    let game = dark([6, 1], "radius = 4", [0.5, 0.5], r##"set_ambient("#000020")"##);
    let colors = [[255, 255, 255], [215, 215, 247], [127, 127, 159], [40, 40, 72], [0, 0, 32], [0, 0, 32]];
    assert_eq!(game.picture().pixels(), colors.map(|[r, g, b]| [r, g, b, 255]));
    assert!(game.resume(&game.run(1).saved()).unwrap().picture() == game.picture());
    assert_eq!(
        dark([1, 1], "color = '#ff8000', intensity = 0.5", [0.5, 0.5], "").picture().pixels(),
        [[128, 64, 0, 255]]
    );
}

#[test]
fn a_translucent_ambient_light_darkens_by_its_opacity() {
    let dusk = dark([1, 1], "intensity = 0", [0.5, 0.5], r##"set_ambient("#00000080")"##);
    assert_eq!(dusk.picture().pixels(), [[127, 127, 127, 255]]);
}

#[test]
fn any_number_of_lights_add_up() {
    let game = dark([1, 1], "intensity = 0", [0.5, 0.5], r#"for i in 0..200 { spawn("lamp") }"#);
    assert_eq!(game.picture().pixels(), [[200, 0, 0, 255]]);
}

#[test]
fn the_hud_a_glow_and_what_asks_for_it_stay_unlit_at_any_order() {
    let draw = r##"on draw {
        draw_order(200); draw_rect(vec2(0, 0), vec2(1, 1), "#f00")
        draw_lit(false); draw_rect(vec2(1, 0), vec2(1, 1), "#f00"); draw_lit(true)
        draw_blend("add"); draw_rect(vec2(2, 0), vec2(1, 1), "#0f0"); draw_blend("normal")
        draw_on_screen(); draw_order(-5); draw_rect(vec2(3, 0), vec2(1, 1), "#00f")
    }"##;
    assert_eq!(dark([5, 1], "intensity = 0", [0.0; 2], "").spied(draw).rows(), ".rgb.");
}

#[test]
fn a_cone_turns_with_its_actor_and_an_image_shapes_a_light() {
    let cone = |start| lit(&dark([5, 5], "radius = 9, softness = 0, spread = 1.3", [2.5, 2.5], start));
    assert_eq!(cone("actor.pos.x -= 0.2"), "..... ....# ..### ....# .....");
    assert_eq!(cone("actor.pos.y += 0.2; actor.rotation = -PI / 2"), ".###. ..#.. ..#.. ..... .....");
    let textured = dark([4, 2], "radius = 1, image = 'a.png'", [2.0, 1.0], "");
    assert_eq!(textured.with("sprites/a.png", Pixmap::from_ascii("rg\nb.").to_png()).rows(), ".rg. .b..");
}

#[test]
fn a_solid_actor_is_lit_and_casts_a_shadow_unless_it_holds_the_light() {
    let game = dark([9, 6], FLOOD, [0.0, 3.0], r#"let it = spawn("box", vec2(4, 3))"#);
    let shadowed = "#######.. ####..... #####.... #####.... ####..... #######..";
    for view in ["top_down", "side"] {
        assert_eq!(lit(&game.clone().and_manifest(&format!("view = '{view}'"))), shadowed, "{view}");
    }
    for edit in [
        ("shadows = true", "shadows = false"),
        ("Solid = {}", "Solid.one_way = true"),
        ("vec2(4, 3))", "vec2(4, 3)); actor.attach(it)"),
    ] {
        assert!(!lit(&game.edited(edit.0, edit.1)).contains('.'), "{edit:?}");
    }
}

#[test]
fn a_wall_of_tiles_is_lit_all_through_and_lets_nothing_past() {
    let map = r#"<map orientation="orthogonal" width="4" height="3" tilewidth="2" tileheight="2">
        <tileset firstgid="1" tilewidth="2" tileheight="2"><image source="a.png"/></tileset>
        <layer name="walls" width="4" height="3"><properties><property name="solid" type="bool" value="true"/></properties>
        <data encoding="csv">0,1,1,0, 0,1,1,0, 0,1,1,0</data></layer></map>"#;
    let game = dark([8, 6], FLOOD, [1.0, 2.7], r#"load_map("a.tmx")"#)
        .with("maps/a.tmx", map)
        .with("maps/a.png", Pixmap::filled([2, 2], [255; 4]).to_png());
    for view in ["top_down", "side"] {
        assert_eq!(lit(&game.clone().and_manifest(&format!("view = '{view}'"))), ["######.."; 6].join(" "), "{view}");
    }
}

#[test]
fn light_passes_over_what_is_lower_than_it() {
    let game = dark([9, 1], FLOOD, [0.0, 0.5], r#"spawn("box", vec2(4, 0.5))"#);
    assert_eq!(lit(&game.edited("rect = [2, 2],", "rect = [2, 2], Collider.height = 4,")), "#########");
    assert_eq!(lit(&game.edited("rect = [2, 2],", "rect = [2, 2], Collider.height = 12,")), "#####....");
}

#[test]
fn a_light_in_a_game_that_is_never_darkened_is_warned_of() {
    let warnings = |script| pictured([1, 1], "torch.Light = {}", script).load().unwrap().warning_reports().concat();
    crate::assert_has(&warnings(""), &["the `Light` of `torch` shows nothing", "set_ambient"]);
    assert_eq!(warnings(r##"on start { set_ambient("#000") }"##), "");
    assert_eq!(warnings("}\ncomponent Light {"), "");
}

#[test]
fn a_games_own_lights_fades_and_blends_keep_their_names() {
    let script = "component Light { watts: int = 60 }\ncomponent Fade { ticks: int = 9 }\nenum Blend { Coffee }
component Main { needs light: Light; on start { print(light.watts, actor.add(Fade {}).ticks, Blend.Coffee) } }";
    let game = crate::with_main("main.Light.watts = 40", script);
    assert_eq!(game.prints(1), "40 9 Coffee");
    assert!(game.picture() == crate::with_main("", "component Main {}").picture());
}
