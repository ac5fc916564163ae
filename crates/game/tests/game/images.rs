//! Images as people have them: each format, packers' sheets, folders of frames, and more than fit in memory.

use std::io::Cursor;

use image::codecs::gif::GifEncoder;
use image::{Delay, DynamicImage, Frame, ImageFormat, RgbaImage};
use runewheel_draw::{FrameBuilder, Output, Pixmap};
use runewheel_session::Viewer;

use crate::{Files, assert_has, pictured};

fn buffer(art: &str) -> RgbaImage {
    let image = Pixmap::from_ascii(art);
    RgbaImage::from_raw(image.size()[0], image.size()[1], image.pixels().as_flattened().into()).unwrap()
}

fn encoded(image: RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(image).into_rgb8().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(art: &str) -> Vec<u8> {
    Pixmap::from_ascii(art).to_png()
}

fn empty() -> Files {
    pictured([1, 1], "", "")
}

/// Each frame of an image in a game, with a space between the rows and ` | ` between the frames.
#[track_caller]
fn frames(game: &Files, name: &str) -> String {
    let cartridge = game.load().unwrap();
    let images = &cartridge.assets.images;
    let frames = images.items[images.names.get_index_of(name).expect(name)].frames.iter();
    Vec::from_iter(frames.map(|&it| cartridge.atlas().pixels_of(it).to_ascii().trim().replace('\n', " "))).join(" | ")
}

/// The frame of a tag at each of some milliseconds.
#[track_caller]
fn played<const N: usize>(game: &Files, name: &str, tag: &str, times: [u64; N]) -> [u32; N] {
    let images = &game.load().unwrap().assets.images;
    times.map(|ms| images.items[images.names.get_index_of(name).unwrap()].clips[tag].at(ms, true).0)
}

#[test]
fn each_format_is_known_by_its_contents() {
    for format in [ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::WebP] {
        let bytes = encoded(buffer("rg\nb#"), format);
        let name = format!("a.{}", format.extensions_str()[0]);
        let game = empty().with(&format!("sprites/{name}"), &bytes).with("sprites/wrong.png", &bytes);
        assert_eq!([frames(&game, &name), frames(&game, "wrong.png")], ["rg b#"; 2]);
    }
    empty().with("sprites/a.png", b"II*\0 and so on").is_refused(&["sprites/a.png", "it is TIFF, which is not read"]);
}

#[test]
fn a_photograph_is_turned_as_its_camera_says() {
    let plain = encoded(buffer(&format!("{}{}\n", "#".repeat(16), ".".repeat(16)).repeat(8)), ImageFormat::Jpeg);
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let game = empty().with("sprites/a.JPG", [&plain[..2], exif, &plain[2..]].concat());
    let image = Pixmap::from_png(&Viewer::open(&game.0, "sprites/a.JPG").unwrap().screenshot(0).unwrap()).unwrap();
    assert_eq!((image.size(), image.row(2)[4][0] > 240, image.row(29)[4][0] < 15), ([8, 32], true, true));
}

#[test]
fn an_animated_gif_or_png_is_its_frames() {
    let (mut gif, mut apng) = (Vec::new(), Vec::new());
    let timed = [("r", 50), ("g", 0), ("b", 200)];
    let frame = |(art, ms)| Frame::from_parts(buffer(art), 0, 0, Delay::from_numer_denom_ms(ms, 1));
    GifEncoder::new(&mut gif).encode_frames(timed.map(frame)).unwrap();
    let mut encoder = png::Encoder::new(&mut apng, 1, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(3, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (art, ms) in timed {
        writer.set_frame_delay(ms as u16, 1000).and_then(|()| writer.write_image_data(&buffer(art))).unwrap();
    }
    writer.finish().unwrap();
    let game = empty().with("sprites/a.gif", gif).with("sprites/b.png", apng);
    for name in ["a.gif", "b.png"] {
        assert_eq!(frames(&game, name), "r | g | b");
        assert_eq!(played(&game, name, "", [49, 50, 149, 150, 349, 350]), [0, 1, 1, 2, 2, 0]);
    }
}

#[test]
fn every_packer_gives_its_frames_upright_and_whole() {
    // `rg` over `b#` over `#r`, trimmed by one pixel at the left and two at the top, lies on its side.
    const WHOLE: &str = "... ... .rg .b# .#r";
    let (clockwise, other_way) = (png("#brg\nr#g."), png("g#rg\nrb#."));
    let frame = r#""frame": {"x": 0, "y": 0, "w": 2, "h": 3}, "rotated": true,
        "spriteSourceSize": {"x": 1, "y": 2, "w": 2, "h": 3}, "sourceSize": {"w": 3, "h": 5}"#;
    let dot = r#""frame": {"x": 3, "y": 0, "w": 1, "h": 1}"#;
    let hash =
        format!(r#"{{"frames": {{"run_10.png": {{{frame}}}, "run_9.png": {{{dot}}}}}, "meta": {{"image": "s.png"}}}}"#);
    let array = format!(r#"[{{"filename": "run_10", {frame}}}, {{"filename": "run_9", {dot}}}]"#);
    let xml = r#"<TextureAtlas imagePath="sheet.png"><SubTexture name="run_10.png" x="0" y="0" width="3" height="2"
        rotated="true" frameX="-1" frameY="-2" frameWidth="3" frameHeight="5"/>
        <SubTexture name="run_9.png" x="3" y="0" width="1" height="1"/></TextureAtlas>"#;
    let old_atlas = "\r\ns.png\r\nsize: 4,2\r\nrun\r\n  rotate: true\r\n  xy: 0, 0\r\n  size: 2, 3\r\n  orig: 3, 5\r\n  \
        offset: 1, 0\r\n  index: 10\r\nrun\r\n  rotate: false\r\n  xy: 3, 0\r\n  size: 1, 1\r\n  index: 9\r\n";
    let atlas =
        "s.png\nsize:4,2\nrun\nindex:10\nbounds:0,0,2,3\noffsets:1,0,3,5\nrotate:90\nrun\nindex:9\nbounds:3,0,1,1";
    for (path, text, page) in [
        ("other.json", &*hash, &clockwise),
        ("s.json", &format!(r#"{{"frames": {array}}}"#), &clockwise),
        ("s.json", &format!(r#"{{"textures": [{{"image": "C:\\art\\s.png", "frames": {array}}}]}}"#), &clockwise),
        ("s.xml", xml, &clockwise),
        ("s.atlas", old_atlas, &other_way),
        ("s.atlas", atlas, &other_way),
    ] {
        let game = empty().with("sprites/s.png", page).with(&format!("sprites/{path}"), text);
        assert_eq!(frames(&game, "s.png"), format!("{WHOLE} | g"), "{text}");
        assert_eq!([frames(&game, "s.png#run_10"), frames(&game, "s.png#run_9")], [WHOLE, "g"]);
        assert_eq!(played(&game, "s.png", "run", [0, 100]), [1, 0]);
        assert!(game.load().unwrap().lints.is_empty());
    }
}

#[test]
fn an_atlas_has_several_pages_and_a_frame_outside_them_is_a_located_error() {
    let game = empty().with("sprites/a.png", png("r")).with("sprites/a2.png", png(".g"));
    let game = game.with("sprites/a.atlas", "a.png\nx_1\nbounds:0,0,1,1\n\na2.png\nx_2\nbounds:1,0,1,1");
    assert_eq!(frames(&game, "a.png"), "r | g");
    game.edited("1,0,1,1", "2,0,1,1").is_refused(&["sprites/a.atlas:1", "the frame `x_2` reaches outside its image"]);
    game.edited("1,0,1,1", "1").is_refused(&["sprites/a.atlas:6", "`x_2` has no proper place"]);
}

#[test]
fn aseprites_export_has_its_durations_tags_and_slices_and_a_mod_can_repaint_it() {
    let frame = |x, ms| format!(r#"{{"frame": {{"x": {x}, "y": 0, "w": 1, "h": 1}}, "duration": {ms}}}"#);
    let json = format!(
        r#"{{"frames": [{}, {}, {}], "meta": {{"frameTags": [{{"name": "back", "from": 1, "to": 2, "direction": "reverse"}}],
        "slices": [{{"name": "hand", "keys": [{{"frame": 0, "bounds": {{"x": 0, "y": 0, "w": 1, "h": 1}}}}]}}]}}}}"#,
        frame(0, 10),
        frame(1, 20),
        frame(2, 30)
    );
    let game = empty().with("sprites/a.png", png("rgb")).with("sprites/a.json", json);
    assert_eq!(played(&game, "a.png", "back", [29, 30, 50]), [2, 1, 2]);
    assert!(game.load().unwrap().assets.images.items[0].slice("hand", 2).is_some());
    assert_eq!(
        frames(&game.clone().with_mod("m", "", "", "").with("mods/m/sprites/a.png", png("bb#")), "a.png"),
        "b | b | #"
    );
    let named = game.with("breeds/b.toml", "b.Sprite.image = 'a.json'");
    named.is_refused(&["the file `a.json` gives no image: it describes `a.png`, which is the name to use"]);
}

#[test]
fn a_folder_of_numbered_frames_is_a_sheet() {
    let files = [("walk 10", "b"), ("walk 2", "g"), ("walk 1", "r"), ("idle (1)", "#"), ("portrait", "rr")];
    let game = files.iter().fold(empty(), |game, (name, art)| game.with(&format!("sprites/hero/{name}.png"), png(art)));
    let game = game.with("sprites/hero.toml", "ms = 50\ntags.still.frames = [2]");
    assert_eq!([frames(&game, "hero"), frames(&game, "hero/walk 2.png")], ["# | r | g | b", "g"]);
    assert_eq!(
        [played(&game, "hero", "walk", [0, 50, 100]), played(&game, "hero", "still", [0; 3])],
        [[1, 2, 3], [2; 3]]
    );
    assert_eq!(game.load().unwrap().warning_reports(), [""; 0]);
    assert_eq!(
        frames(&game.with_mod("m", "", "", "").with("mods/m/sprites/hero/walk 2.png", png("r")), "hero"),
        "# | r | r | b"
    );
}

#[test]
fn a_strip_of_16384_pixels_is_drawn_from_pieces_that_a_gpu_takes() {
    let strip = png(&format!("{}rgb#{}br", ".".repeat(4094), ".".repeat(12_284)));
    for art in ["pixel", "smooth"] {
        let game = |draw: &str| {
            let game = pictured([6, 1], "", &format!("on draw {{ {draw} }}"));
            game.and_manifest(&format!("art = '{art}'")).with("sprites/a.png", &strip)
        };
        let across = game(r#"draw_sprite("a.png", vec2(8192 - 4093, 0.5))"#);
        assert_eq!(
            [across.rows(), game(r#"draw_sprite("a.png", vec2(-8187, 0.5))"#).rows()],
            [".rgb#.", "...br."],
            "{art}"
        );
        let mut run = across.run(1);
        let (cartridge, mut builder) = (run.game.cartridge().clone(), FrameBuilder::default());
        let frame = builder.build(run.game.draw(1.0), cartridge.atlas(), Output::Screen);
        assert_eq!(frame.pages().map(|it| it.pixmap().size()[0]).max(), Some(4096));
    }
    let cut = empty().with("sprites/a.png", &strip).with("sprites/a.toml", "frame_size = [5, 1]");
    assert_eq!(frames(&cut, "a.png").split(" | ").nth(819), Some("gb#.."));
}

/// A game with so many images of a megapixel each, of which it draws one after another.
fn gallery(count: usize) -> Files {
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]].map(|it| Pixmap::filled([1024; 2], it).to_png());
    let script = r#"on draw { draw_sprite(find_image("p{tick()}.png").unwrap(), vec2(0, 0)) }"#;
    let add = |game: Files, at: usize| {
        game.with(&format!("sprites/p{at}.png"), if at.is_multiple_of(2) { &red } else { &green })
    };
    (0..count).fold(pictured([1, 1], "", script), add)
}

#[test]
fn of_a_thousand_large_images_only_those_lately_drawn_are_in_memory() {
    let (mut run, mut builder) = (gallery(1000).start(0), FrameBuilder::default());
    let cartridge = run.game.cartridge().clone();
    for tick in 1..60 {
        run = run.ticks(1);
        assert_eq!(run.picture().to_ascii().trim(), ["r", "g"][tick % 2]);
        let frame = builder.build(run.game.draw(1.0), cartridge.atlas(), Output::Screen);
        assert!(frame.pages().map(|it| it.pixmap().pixels().len()).sum::<usize>() < 28 << 20);
    }
}

#[test]
fn a_deferred_image_that_is_damaged_is_clear_and_is_reported_once() {
    let game = gallery(12);
    let game = game.clone().with("sprites/p9.png", &game.0["sprites/p9.png"][..2000]);
    let mut run = game.run(9);
    assert_eq!([run.picture().to_ascii(), run.picture().to_ascii()], [".\n"; 2]);
    assert_eq!(run.game.cartridge().atlas().take_failures().len(), 1);
    assert_has(&game.load().unwrap().assets.verify()[0][0].message, &["sprites/p9.png", "ends too early"]);
}

#[test]
fn an_image_that_its_decoder_panics_at_is_refused() {
    empty().with("sprites/a.webp", include_bytes!("../files/no-width.webp")).is_refused(&["sprites/a.webp", "damaged"]);
}

#[test]
fn a_header_that_asks_for_too_much_is_refused() {
    let mut bmp = encoded(buffer("r"), ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(&[16_000u32; 2].map(u32::to_le_bytes).concat());
    empty().with("sprites/a.bmp", bmp).is_refused(&["sprites/a.bmp", "it is 16000x16000"]);

    // Each frame takes a few bytes, and is as large as the screen.
    let mut gif = encoded(buffer("r"), ImageFormat::Gif);
    gif[6..10].copy_from_slice(&[4000u16; 2].map(u16::to_le_bytes).concat());
    let frame = b"\x2c\0\0\0\0\x01\0\x01\0\x80\0\0\0\0\0\0\x02\x02\x44\x01\0";
    let gif = [&gif[..gif.len() - 1], &frame.repeat(500), b";"].concat();
    empty().with("sprites/a.gif", gif).is_refused(&["sprites/a.gif", "cannot have more than"]);
}

#[test]
fn each_file_that_is_not_read_is_named_and_is_never_said_not_to_be_there() {
    let paths = [
        "sprites/a.psd",
        "sprites/b.tga",
        "sprites/#c.png",
        "sprites/d.json",
        "sounds/e.opus",
        "maps/f.png",
        "fonts/g.pfb",
    ];
    let game = paths.iter().fold(empty(), |game, path| game.with(path, "{}"));
    let cartridge = game.load().unwrap();
    let said = Vec::from_iter(cartridge.lints.iter().map(|it| it.render_warning(&cartridge.sources)));
    assert_has(
        &said.join("\n"),
        &[&paths[..], &["2 files are not read: an image is", "Opus", "lists no frames"]].concat(),
    );
    assert_eq!(said.len(), paths.len() - 1);
    let script = |call: &str| game.clone().with("scripts/b.spell", format!("fn f() {{ {call} }}"));
    script(r#"image_size("b.tga")"#).is_refused(&["the file `b.tga` gives no image: an image is a PNG"]);
    script(r##"image_size("#c.png")"##).is_refused(&["starts with `#`"]);
    script(r#"play_sound("e.opus")"#).is_refused(&["its codec is Opus"]);
}
