//! Sheets, Aseprite files and animation.

use std::io::Write;

use runewheel_draw::Pixmap;

use crate::{Files, pictured};

/// A game with a screen of one pixel, which shows the sprite of `Main`.
fn game(image: &str, animation: &str, handlers: &str) -> Files {
    let breeds =
        format!("main.Sprite = {{ image = '{image}', offset = [0.5, 0.5] }}\nmain.Animation = {{ {animation} }}");
    pictured([1, 1], &breeds, handlers)
}

/// A game whose sprite sheet is red, green, blue and white, for two ticks each.
fn sheet(animation: &str, handlers: &str) -> Files {
    let options = "frame_size = [1, 1]\nmargin = 1\nspacing = 1\nms = 100
        [tags]
        bounce = { from = 0, to = 2, direction = 'ping_pong' }
        blink = { frames = [3, 0], ms = 50, repeat = 2 }";
    game("lamp.png", animation, handlers)
        .and_manifest("tick_rate = 20")
        .with("sprites/lamp.png", Pixmap::from_ascii(".....\n.r.g.\n.....\n.b.#.\n.....").to_png())
        .with("sprites/lamp.toml", options)
}

/// The pixel after each of twelve ticks, and what was printed.
fn film(game: &Files) -> (String, String) {
    let (mut run, mut pixels) = (game.start(0), String::new());
    for _ in 0..12 {
        run = run.ticks(1);
        pixels += run.picture().to_ascii().trim();
    }
    assert_eq!(run.faults(), [""; 0]);
    (pixels, run.printed())
}

#[test]
fn a_sheet_plays_by_tag_on_ticks_and_tells_when_it_ends() {
    let told = r#"on animation_end(tag: string) { print("{tag} {tick()}") }"#;
    for (animation, pixels, printed) in [
        ("", "rrggbb##rrgg", ""),
        ("speed = 2", "rgb#rgb#rgb#", ""),
        ("looping = false", "rrggbb######", " 9"),
        ("tag = 'bounce'", "rrggbbggrrgg", ""),
        ("tag = 'blink'", "#r#rrrrrrrrr", "blink 5"),
    ] {
        assert_eq!(film(&sheet(animation, told)), (pixels.into(), printed.into()), "{animation}");
    }
}

#[test]
fn a_script_changes_restarts_and_pauses_it() {
    let change = r#"needs it: Animation; on start { wait(3); it.tag = "blink" }"#;
    assert_eq!(film(&sheet("", change)).0, "rrg#r#rrrrrr");
    assert_eq!(film(&sheet("", r#"on start { wait(5); actor.play("") }"#)).0, "rrggbrrggbb#");
    assert_eq!(
        film(&sheet("", r#"on animation_end { actor.play("blink") } on start { actor.play("blink") }"#)).0,
        "#r#r##r#r##r"
    );
    let paused =
        sheet("", r#"on start { wait(3); pause("all") }"#).edited("main.Main", "main.group = 'all'\nmain.Main");
    assert_eq!(film(&paused).0, "rrgggggggggg");
}

#[test]
fn a_new_tag_has_not_ended_and_a_new_actor_shows_its_first_frame() {
    let start = r#"needs it: Animation
        on start { for tag in ["blink", ""] { it.tag = tag; wait_until(not actor.is_playing()); print(tick()) } }"#;
    assert_eq!(sheet("looping = false", start).prints(20), "6, 15");
    assert_eq!(sheet("tag = 'blink'", "").run(0).picture().to_ascii(), "#\n");
}

#[test]
fn mending_the_art_brings_an_animation_back() {
    let game = sheet("", r#"needs it: Animation; on start { it.tag = "new" }"#);
    let broken = game.run(2);
    broken.assert_fault(&["no tag `new`"]);
    let mut mended = game.edited("bounce = { from = 0", "new = { from = 2").resume(&broken.saved()).unwrap().ticks(1);
    assert_eq!(mended.picture().to_ascii(), "b\n");
}

#[test]
fn mistakes_name_their_file_and_their_fix() {
    sheet("tag = 'blnik'", "").is_refused(&["breeds/all.toml:1:", "`lamp.png`, there is no tag `blnik`", "blink"]);
    sheet("", r#"on start { actor.play("blnik") }"#).run(2).assert_fault(&["all.spell:2:", "no tag `blnik`"]);
    sheet("", "needs it: Animation; on start { print(it._time) }").is_refused(&["no field `_time`"]);
    sheet("_time = 1", "").is_refused(&["no field `_time`"]);
    sheet("", "").with("sprites/Lamps.toml", "").warns(&["Lamps.toml", "belongs to no image"]);
    sheet("", "").with("sprites/lamp.toml", "frame_size = [3, 5]").warns(&["do not fill"]);
    sheet("", "").edited("to = 2", "to = 4").is_refused(&["sprites/lamp.toml:6:", "from 0 to 3"]);
    sheet("", "").edited("[1, 1]\nmargin", "[9, 1]\nmargin").is_refused(&["lamp.toml:1:", "an image of 5x5"]);
    sheet("", "").with("sprites/lamp.png", "GIF89a").is_refused(&["sprites/lamp.png", "cannot read this image"]);
    let wide = runewheel_draw::encode_png([16_385, 1], &[[0; 4]; 16_385]);
    sheet("", "").with("sprites/wide.png", wide).is_refused(&["sprites/wide.png", "16384"]);
}

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn named(name: &str) -> Vec<u8> {
    [words(&[name.len() as u16]), name.into()].concat()
}

/// A frame or a chunk, which starts with its length.
fn sized(kind: u16, parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [words(&[body.len() as u16 + 6, 0, kind]), body].concat()
}

/// An Aseprite file of one pixel, in frames of 50, 100 and 50 ms. `body` is red and then green. `cape` is blue, and
/// only in the last frame.
fn aseprite(cape_mode: u16) -> Vec<u8> {
    let layer = |name, is_visible: bool, mode| {
        sized(0x2004, &[words(&[is_visible.into(), 0, 0, 0, 0, mode, 255, 0]), named(name)])
    };
    let cel = |layer, kind, data: Vec<u8>| {
        sized(0x2005, &[words(&[layer, 0, 0]), vec![255], words(&[kind]), vec![0; 7], data])
    };
    let painted = |layer, pixel: [u8; 4]| {
        let mut packer = flate2::write::ZlibEncoder::new(words(&[1, 1]), Default::default());
        packer.write_all(&pixel).unwrap();
        cel(layer, 2, packer.finish().unwrap())
    };
    let tag = sized(0x2018, &[words(&[1, 0, 0, 0, 0, 0, 1]), vec![1], words(&[1]), vec![0; 10], named("back")]);
    let slice =
        sized(0x2022, &[words(&[1, 0, 2, 0, 0, 0]), named("hand"), words(&[1, 0, 3, 0, 4, 0, 5, 0, 6, 0, 1, 0, 2, 0])]);
    let layers = [layer("body", true, 0), layer("cape", true, cape_mode), layer("sketch", false, 0)];
    let frames = [
        (50, [&layers[..], &[tag, slice, painted(0, [255, 0, 0, 255]), painted(2, [255; 4])]].concat()),
        (100, vec![painted(0, [0, 255, 0, 255])]),
        (50, vec![cel(0, 1, words(&[1])), painted(1, [0, 0, 255, 255])]),
    ];
    let frames =
        frames.map(|(ms, chunks)| sized(0xf1fa, &[words(&[chunks.len() as u16, ms, 0, 0, 0]), chunks.concat()]));
    sized(0xa5e0, &[words(&[3, 1, 1, 32, 1]), vec![0; 112], frames.concat()])
}

fn hero(image: &str, animation: &str, handlers: &str) -> Files {
    game(image, animation, handlers).and_manifest("tick_rate = 20").with("sprites/hero.aseprite", aseprite(0))
}

#[test]
fn an_aseprite_file_brings_its_durations_layers_tags_and_slices() {
    assert_eq!(film(&hero("hero.aseprite", "", "")).0, "rggbrggbrggb");
    assert_eq!(film(&hero("hero.aseprite", "tag = 'back'", "")).0, "ggrrrrrrrrrr");
    let body = hero("hero.aseprite#body", "", "").with("sprites/hero.toml", "layers = ['body']");
    assert_eq!(film(&body).0, "rgggrgggrggg");
    let asks = r#"on start { for frame in 0..2 {
        print(image_slice("hero.aseprite", "hand", frame)); print(image_pivot("hero.aseprite", "hand", frame))
    } }"#;
    assert_eq!(
        hero("hero.aseprite", "", asks).prints(1),
        "none, none, (vec2(2.5, 3.5), vec2(5.0, 6.0)), vec2(3.5, 5.5)"
    );
}

#[test]
fn a_blend_mode_is_drawn_and_one_that_is_not_known_is_named() {
    let with_mode = |mode| hero("hero.aseprite", "", "").with("sprites/hero.aseprite", aseprite(mode));
    assert_eq!(with_mode(16).run(4).picture().pixels(), [[0, 255, 255, 255]]);
    with_mode(99).warns(&["sprites/hero.aseprite", "blend mode"]);
}

/// An Aseprite file of one pixel, with this colour depth and these flags. Each frame is its chunks.
fn one_pixel(depth: u16, flags: u16, frames: &[Vec<Vec<u8>>]) -> Files {
    let bytes =
        frames.iter().map(|chunks| sized(0xf1fa, &[words(&[chunks.len() as u16, 50, 0, 0, 0]), chunks.concat()]));
    let file =
        sized(0xa5e0, &[words(&[frames.len() as u16, 1, 1, depth, flags]), vec![0; 112], bytes.flatten().collect()]);
    hero("hero.aseprite", "", "").with("sprites/hero.aseprite", file)
}

/// A layer, or a group if its `kind` is 1.
fn plain_layer(kind: u16, level: u16, mode: u16, opacity: u16) -> Vec<u8> {
    sized(0x2004, &[words(&[1, kind, level, 0, 0, mode, opacity, 0]), named("")])
}

fn raw_cel(layer: u16, pixel: &[u8]) -> Vec<u8> {
    sized(0x2005, &[words(&[layer, 0, 0]), vec![255], words(&[0]), vec![0; 7], words(&[1, 1]), pixel.into()])
}

#[test]
fn saturation_is_set_as_in_aseprite_where_two_channels_are_equal() {
    let chunks = vec![
        plain_layer(0, 0, 0, 255),
        plain_layer(0, 0, 13, 255),
        raw_cel(0, &[200, 60, 60, 255]),
        raw_cel(1, &[100, 150, 100, 255]),
    ];
    assert_eq!(one_pixel(32, 1, &[chunks]).picture().pixels(), [[137, 87, 87, 255]]);
}

#[test]
fn a_group_is_put_together_by_itself_if_the_file_says_so() {
    let picture = |flags, opacity| {
        let layers = [plain_layer(0, 0, 0, 255), plain_layer(1, 0, 0, opacity), plain_layer(0, 1, 1, 255)];
        let cels = [raw_cel(0, &[255, 0, 0, 255]), raw_cel(2, &[0, 255, 0, 255])];
        one_pixel(32, flags, &[[&layers[..], &cels].concat()]).picture().pixels()[0]
    };
    assert_eq!(
        [picture(1, 255), picture(3, 255), picture(3, 51)],
        [[0, 0, 0, 255], [0, 255, 0, 255], [204, 51, 0, 255]]
    );
}

#[test]
fn a_palette_may_be_long_or_old_and_may_change() {
    let palette = |size: u16, first: u16, colors: &[[u8; 4]]| {
        let entries = colors.iter().flat_map(|&[r, g, b, a]| [0, 0, r, g, b, a]).collect();
        sized(0x2019, &[words(&[size, 0, first, 0, first + colors.len() as u16 - 1, 0, 0, 0, 0, 0]), entries])
    };
    let old = sized(0x0011, &[words(&[1]), vec![1, 1, 0, 0, 63]]);
    let frames = [
        vec![plain_layer(0, 0, 0, 255), palette(257, 0, &[[255, 0, 0, 255]; 257]), raw_cel(0, &[1])],
        vec![palette(257, 1, &[[0, 255, 0, 255]]), raw_cel(0, &[1])],
        vec![old, raw_cel(0, &[1])],
    ];
    assert_eq!(film(&one_pixel(8, 1, &frames)).0, "rgbrgbrgbrgb");
}

#[test]
fn the_first_tag_of_a_name_counts_and_one_inside_it_repeats() {
    let tag = |name, from, to, direction, repeat| {
        [words(&[from, to]), vec![direction], words(&[repeat]), vec![0; 10], named(name)].concat()
    };
    let played = |inner: Vec<u8>| {
        let tags = sized(0x2018, &[words(&[3, 0, 0, 0, 0]), tag("a", 0, 3, 0, 1), inner, tag("a", 2, 2, 0, 0)]);
        let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
        let mut frames = colors.map(|it| vec![raw_cel(0, &it)]);
        frames[0].splice(..0, [plain_layer(0, 0, 0, 255), tags]);
        film(&one_pixel(32, 1, &frames).edited("Animation = {", "Animation = { tag = 'a'")).0
    };
    assert_eq!([played(tag("b", 1, 2, 0, 3)), played(tag("b", 1, 2, 1, 0))], ["rgbgbgb#####", "rbg#########"]);
}

#[test]
fn an_export_may_lie_beside_its_source() {
    let game = sheet("tag = 'blink'", "").with("sprites/lamp.aseprite", aseprite(0));
    assert_eq!(film(&game).0, "#r#rrrrrrrrr");
    let body = hero("hero.aseprite#body", "", "").with("sprites/hero.toml", "layers = ['body']\ntags.last.from = 2");
    assert_eq!(film(&body.with("sprites/hero.png", Pixmap::from_ascii("#").to_png())).0, "rgggrgggrggg");
}

#[test]
fn a_slices_name_is_refused_before_each_of_its_keys_has_a_copy() {
    let slice = sized(0x2022, &[words(&[1, 0, 0, 0, 0, 0]), named(&"n".repeat(256)), words(&[0; 10])]);
    let frame = sized(0xf1fa, &[words(&[1, 50, 0, 0, 0]), slice]);
    let file = sized(0xa5e0, &[words(&[1, 1, 1, 32, 1]), vec![0; 112], frame]);
    hero("hero.aseprite", "", "").with("sprites/hero.aseprite", file).is_refused(&["a slice's name is too long"]);
}

#[test]
fn no_damage_to_an_aseprite_file_panics() {
    let game = hero("hero.aseprite", "", "");
    let whole = aseprite(0);
    let open = |bytes: Vec<u8>| runewheel_session::Viewer::open(&game.clone().with("a.ase", bytes).0, "a.ase").is_ok();
    assert!((0..whole.len()).all(|len| !open(whole[..len].into())));
    let changed = (0..whole.len())
        .flat_map(|at| [1, 0x80].map(|bit| [&whole[..at], &[whole[at] ^ bit], &whole[at + 1..]].concat()));
    assert!(changed.filter(|it| !open(it.clone())).count() > 50);
}

#[test]
fn more_art_than_one_texture_holds_is_all_drawn() {
    let mut game =
        pictured([3, 1], "", "on draw { for x, it in ALL { draw_sprite(it, vec2(float(x) + 1050, 1050)) } }")
            .with("scripts/list.spell", r#"const ALL: [Image] = ["r.png", "g.png", "b.png"]"#);
    for (name, color) in [("r", [255, 0, 0, 255]), ("g", [0, 255, 0, 255]), ("b", [0, 0, 255, 255])] {
        game = game.with(&format!("sprites/{name}.png"), Pixmap::filled([2100; 2], color).to_png());
    }
    assert_eq!(game.run(1).picture().to_ascii(), "rgb\n");
}
