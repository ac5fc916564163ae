//! Viewports, and the camera's rotation.

use runewheel_draw::Pixmap;

use crate::{Files, pictured};

/// A world with a red pixel at (0, 0), a green one to its right, and a blue particle below it.
fn world(size: [u32; 2], breeds: &str, start: &str) -> Files {
    let breeds = format!(
        "pair.Sprite.image = 'a.png'\nspark.Particles = {{ speed = [0, 0], color = '#00f', end_color = '#00f' }}\n{breeds}"
    );
    let start =
        format!(r#"on start {{ spawn("pair", vec2(1, 0.5)); spawn_particles("spark", vec2(0.5, 1.5)); {start} }}"#);
    pictured(size, &breeds, &start).with("sprites/a.png", Pixmap::from_ascii("rg").to_png())
}

#[test]
fn a_viewport_shows_the_whole_world_around_its_actor() {
    let inset = |fields| {
        let eye = format!("eye.Viewport = {{ top_left = [3, 0], size = [4, 4], {fields} }}");
        world([7, 4], &eye, r#"spawn("eye", vec2(1, 1))"#)
            .with("sprites/top.png", Pixmap::from_ascii("#\n.").to_png())
            .rows()
    };
    assert_eq!(inset("background = '#0000', zoom = 1"), "rg..... b...rg. ....b.. .......");
    assert_eq!(inset("background = '#0000', zoom = 2"), "rg.rrgg b..rrgg ...bb.. ...bb..");
    assert_eq!(inset("rotation = 1.5707963, background = '#fff'"), "rg.#### b..#g## ...#rb# ...####");
    assert_eq!(inset("background = '#0000', zoom = 2, mask = 'top.png'"), "rg.rrgg b..rrgg ....... .......");
}

#[test]
fn panes_take_the_main_cameras_place_and_lie_under_the_hud() {
    let breeds = "pane.Viewport = { size = [3, 2], split = true, background = '#0000' }";
    let start = r#"spawn("pane", vec2(0.5, 1)); spawn("pane", vec2(2.5, 1), Viewport { top_left: vec2(3, 0) })"#;
    let hud = r##"on draw { print(viewport() != none); draw_on_screen(); draw_rect(vec2(2, 1), vec2(2, 1), "#fff") }"##;
    let mut run = world([6, 2], breeds, start).spied(hud).run(1);
    assert_eq!((run.picture().to_ascii(), run.printed()), (".rgg..\n.b##..\n".into(), "false, true, true".into()));
    assert_eq!(world([2, 1], "pane.Viewport = { split = true, opacity = 0 }", r#"spawn("pane")"#).rows(), "..");
}

#[test]
fn each_view_has_its_own_parallax_and_light() {
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="2" tileheight="2">
        <imagelayer name="sky" parallaxx="0" parallaxy="0" offsetx="-1" offsety="-1"><image source="a.png"/></imagelayer></map>"#;
    let start = r##"set_camera(vec2(50, 50)); load_map("a.tmx"); spawn("eye", vec2(900, 70))"##;
    let game = world([8, 2], "eye.Viewport = { top_left = [6, 0], size = [2, 2], lit = false }", start)
        .with("maps/a.tmx", map)
        .with("maps/a.png", Pixmap::from_ascii("#").to_png());
    assert_eq!(game.rows(), "...#..#. ........");
    assert_eq!(game.edited("load_map", r##"set_ambient("#f00"); load_map"##).rows(), "...r..#. ........");
}

#[test]
fn a_turned_camera_turns_the_world_and_not_the_hud() {
    let start = "set_camera(vec2(-1, -1)); set_camera_rotation(PI / 2)
        assert(distance(to_screen(vec2(1.5, 0.5)), vec2(1.5, 1.5)) + distance(to_world(vec2(1.5, 1.5)), vec2(1.5, 0.5)) < 1e-9)";
    let hud = r##"on draw { draw_on_screen(); draw_rect(vec2(0, 0), vec2(2, 1), "#fff") }"##;
    let game = world([4, 4], "", start).spied(hud);
    assert_eq!(game.rows(), "##.. .g.. .rb. ....");
    let mut resumed = game.resume(&game.run(1).saved()).unwrap();
    assert!(resumed.picture() == game.picture() && resumed.game.hash() == game.run(1).game.hash());
}

#[test]
fn a_rotation_is_hashed_and_the_ambient_light_is_not() {
    let hash = |start| world([4, 4], "", start).run(1).game.hash();
    assert_ne!(hash("set_camera_rotation(1)"), hash(""));
    assert_eq!([hash("set_camera_rotation(0)"), hash(r##"set_ambient("#123")"##)], [hash(""); 2]);
}

#[test]
fn a_translucent_background_lies_over_black_in_a_viewport_too() {
    let game = pictured([1, 1], "main.Viewport = {}", "").edited("#00000000", "#ffffff80");
    assert_eq!(game.picture().pixels(), [[128, 128, 128, 255]]);
}
