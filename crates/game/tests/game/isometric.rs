//! The isometric view: projection, depth, shadows, facings and picking.

use runewheel_draw::Pixmap;

use crate::mover::world;
use crate::{Files, pictured};

const RED: [u8; 4] = [255, 0, 0, 255];

/// An isometric game in which every tile is a green column, and the mover is a red box of 12 by 16.
fn scene(options: &str, start: &str) -> Files {
    let mut tiles = Pixmap::filled([256, 32], [0; 4]);
    for (at, pixel) in tiles.pixels_mut().iter_mut().enumerate().filter(|(at, _)| at % 256 < 64) {
        let aside = ((at % 32) as f64 - 15.5).abs() / 2.0;
        let y = (at / 256) as f64 + 0.5;
        *pixel = [0, 255, 0, if aside < y && y < 32.0 - aside { 255 } else { 0 }];
    }
    world("isometric", options, &format!("follow(actor); {start}"))
        .edited("tilewidth='16' tileheight='16'", "tilewidth='32' tileheight='32'")
        .with("maps/a.png", tiles.to_png())
        .edited(
            "main.Mover = {}",
            "main.group = 'heroes'\nmain.Mover = {}\nmain.Sprite = { image = 'a.png', offset = [0, -8] }",
        )
        .with("sprites/a.png", Pixmap::filled([12, 16], RED).to_png())
}

fn red_pixels(game: &Files) -> usize {
    game.run(60).picture().pixels().iter().filter(|it| **it == RED).count()
}

#[test]
fn a_wall_hides_what_is_behind_it_and_nothing_in_front_or_on_top() {
    for along in (0..16).map(|it| f64::from(it) * 2.0 + 0.5) {
        let at = |x: f64, y: f64, z| format!("actor.pos = vec2({x:?}, {y:?}); actor.z = {z}");
        assert_eq!(red_pixels(&scene("1@ 1. 1. 1.", &at(20.0, 16.0 + along, 0))), 192, "in front, at {along}");
        assert_eq!(red_pixels(&scene("1111 @...", &at(16.0 + along, 20.0, 0))), 192, "in front, at {along}");
        assert_eq!(red_pixels(&scene("@11 111 111", &at(20.0, 8.0 + along, 16))), 192, "on top, at {along}");
        assert_eq!(red_pixels(&scene("@1 .1 .1 .1 .1", &at(12.0, 16.0 + along, 0))), 48, "behind, at {along}");
    }
}

#[test]
fn the_nearer_of_two_actors_is_in_front_and_is_picked() {
    for (other, z) in [("vec2(60.1, 20)", 0), ("vec2(58, 24)", 2)] {
        let start = format!(
            r##"actor.pos = vec2(59.9, 27.9); let other = spawn("twin", {other}); other.z = {z}; wait(1)
            assert(actor_at("heroes", to_screen(actor.pos) + vec2(5, -10)) == actor)"##
        );
        let twin = "twin = { group = 'heroes', Collider.rect = [8, 8], Sprite = { image = 'a.png', offset = [0, -8], tint = '#000' } }";
        let game = scene("@", &start).with("breeds/twin.toml", twin);
        assert_eq!((red_pixels(&game), game.prints(2)), (192, String::new()), "{other}");
    }
}

#[test]
fn points_convert_and_the_mouse_picks_ground_and_actors() {
    let start = r#"set_camera(vec2(-32, 0))
        print((to_screen(vec2(16, 0)), to_screen(vec3(16, 16, 5)), to_world(vec2(16, 8)), level.cell_center((1, 0)), level.map_bounds()))
        print((ground_at(to_screen(vec3(24, 24, 16))), ground_at(to_screen(vec2(4, 4)) - vec2(0, 20))))
        print((actor_at("heroes", to_screen(actor.pos) - vec2(5, 15)) == actor, actor_at("heroes", to_screen(actor.pos) + vec2(0, 1))))"#;
    let expected = "(vec2(48.0, 8.0), vec2(32.0, 11.0), vec2(0.0, 16.0), vec2(24.0, 8.0), (vec2(-32.0, 0.0), vec2(64.0, 32.0))), \
        (vec3(24.0, 24.0, 16.0), vec3(-16.0, -16.0, 0.0)), (true, none)";
    assert_eq!(scene("@. .1", start).prints(1), expected);
}

#[test]
fn a_raised_layer_is_higher_ground_and_so_are_its_objects() {
    let upper = "<group offsety='-16'><layer width='2' height='1'><data encoding='csv'>0,2</data></layer>
        <objectgroup><object class='crate' x='4' y='2' width='8' height='4'/></objectgroup></group></map>";
    let start = r#"print((ground_height(vec2(24, 8)), group("crates")[0].place))"#;
    assert_eq!(scene("@1", start).edited("</map>", upper).prints(1), "(32.0, vec3(8.0, 4.0, 16.0))");
}

#[test]
fn a_shadow_stays_on_the_ground_below() {
    let start = "actor.get(Sprite).unwrap().shadow = 3; mover.gravity = 0; actor.z = 40; set_camera(vec2(-32, -40))";
    let picture = scene("1@", &format!("actor.pos.x = 8; {start}")).run(2).picture();
    let column: Vec<_> = (0..64).map(|y| picture.row(y)[32]).collect();
    assert!(column[7] == RED && column[8][3] == 0 && column[32][1] < 200 && column[36][1] == 255, "{column:?}");
}

#[test]
fn a_sprite_shows_the_frames_of_its_facing() {
    let shown = |view: &str, facings, degrees| {
        let breeds = format!("main.Sprite = {{ image = 'a.png', facings = {facings}, frame = 1, offset = [0, 0.5] }}");
        let start = format!("on start {{ actor.rotation = radians({degrees}); set_camera(vec2(-1, 0)) }}");
        let game = pictured([2, 1], &breeds, &start).and_manifest(&format!("view = '{view}'"));
        let game = game.with("sprites/a.png", Pixmap::from_ascii("..r.\n..g.\n..b.\n..#.").to_png());
        game.with("sprites/a.toml", "frame_size = [2, 1]").run(1).picture().to_ascii().trim().to_owned()
    };
    assert_eq!([0, 80, 180, -100].map(|it| shown("top_down", 4, it)), ["r.", "g.", "b.", "#."]);
    assert_eq!([-45, 45, 135, 225].map(|it| shown("isometric", 4, it)), ["r.", "g.", "b.", "#."]);
    assert_eq!([0, 90, 180].map(|it| shown("side", 1, it)), ["r.", "r.", ".r"]);
}

#[test]
fn shapes_lie_on_the_ground_or_hang_around_a_place() {
    let drawn = |calls: &str| {
        let handlers = format!("on start {{ set_camera(vec2(-4, -2)) }}\non draw {{ {calls} }}");
        pictured([8, 4], "", &handlers).and_manifest("view = 'isometric'").run(1).picture().to_ascii()
    };
    assert_eq!(drawn(r##"draw_circle(vec2(0, 0), 2.83, "#fff")"##), ".######.\n########\n########\n.######.\n");
    assert_eq!(
        drawn(r##"draw_in_world(2); draw_rect(vec2(2, 0), vec2(2, 1), "#fff")"##),
        "........\n......##\n........\n........\n"
    );
    assert_eq!(
        drawn(r##"draw_around(vec3(2, 0, 2)); draw_rect(vec2(-6, 1), vec2(2, 1), "#fff")"##),
        "........\n........\n##......\n........\n"
    );
}

#[test]
fn a_building_of_any_footprint_hides_only_what_is_behind_it() {
    for [wide, deep] in [[48.0, 48.0], [80.0, 20.0], [13.0, 70.0]] {
        // The building's image is a plain block that covers all of its walls and more.
        let breeds = format!(
            "house = {{ Sprite.image = 'house.png', Collider = {{ rect = [{wide}, {deep}], height = 32 }} }}
            walker = {{ Sprite = {{ image = 'a.png', offset = [0, -8] }}, Collider.rect = [6, 6] }}"
        );
        let seen = |x: f64, y: f64, z: u32| {
            let start = format!(
                r#"on start {{ follow(spawn("house", vec2(3, 5))); spawn("walker", vec2(3 + {x:?}, 5 + {y:?})).z = {z} }}"#
            );
            let game = pictured([200, 160], &breeds, &start).and_manifest("view = 'isometric'");
            let house = Pixmap::filled([180, 150], [0, 255, 0, 255]).to_png();
            let picture = game
                .with("sprites/house.png", house)
                .with("sprites/a.png", Pixmap::filled([12, 16], RED).to_png())
                .picture();
            assert_eq!(picture.pixels().iter().filter(|it| it[3] == 255).count(), 180 * 150);
            picture.pixels().iter().filter(|it| **it == RED).count()
        };
        for along in (0..8).map(|it| f64::from(it) / 7.0 - 0.5) {
            let [x, y] = [wide, deep].map(|side: f64| side / 2.0 + 3.0);
            let (in_front, on_top) =
                ([seen(along * wide, y, 0), seen(x, along * deep, 0)], seen(along * wide, along * deep, 32));
            let behind = [seen(along * (wide - 6.0), -y, 0), seen(-x, along * (deep - 6.0), 0)];
            assert_eq!(
                (in_front, on_top, behind),
                ([192; 2], 192, [0; 2]),
                "{along} of the way along {wide} by {deep}"
            );
        }
    }
}

#[test]
fn a_player_picks_through_their_own_camera() {
    let start = r#"let it = player(2); it.set_camera(vec2(-500, 70)); it.set_zoom(2)
        print(it.ground_at(it.to_screen(vec3(24, 24, 16))), it.actor_at("heroes", it.to_screen(actor.place) - vec2(0, 4)) == actor)"#;
    assert_eq!(scene("@. .1", start).edited("view =", "players = 2\nview =").prints(1), "vec3(24.0, 24.0, 16.0) true");
}
