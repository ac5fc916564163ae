//! Fonts, shaping, line breaks and rich text.

use runewheel_draw::Pixmap;

use crate::{Files, pictured};

macro_rules! fonts {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../files/", $name)) as &[u8])),*] };
}

/// Fonts of 1,000 units with a space and a letter `I`. Each is half as wide, and that one is a full box of 500 by 800.
/// The collection's second font has only that box, as `字`, with as much room after it.
const BOXES: &[(&str, &[u8])] =
    fonts!["box.ttf", "box.otf", "box.woff", "box.woff2", "box-macintosh.ttf", "box-symbol.ttf", "box.ttc"];

fn with_boxes(size: [u32; 2], handlers: &str) -> Files {
    BOXES.iter().fold(pictured(size, "", handlers), |game, (name, bytes)| game.with(&format!("fonts/{name}"), bytes))
}

fn printed(statements: &str) -> String {
    with_boxes([1, 1], &format!("on start {{ {statements} }}")).prints(1)
}

#[test]
fn a_font_is_drawn_measured_aligned_and_wrapped() {
    for (name, _) in BOXES {
        let handlers = format!(
            r#"on start {{ print(text_size("II I\nI", "{name}", 10)); print(wrap("II II I", 20, "{name}", 10).split("\n")) }}
            on draw {{ text_font("{name}", 10); text_align("right"); draw_text("I I", vec2(16, 0)) }}"#
        );
        let mut run = with_boxes([16, 10], &handlers).run(1);
        assert_eq!(run.printed(), r#"vec2(20.0, 20.0), ["II", "II I"]"#, "{name}");
        assert_eq!(run.picture().to_ascii(), ".#####.....#####\n".repeat(8) + &"................\n".repeat(2));
    }
}

#[test]
fn a_font_that_is_cut_short_or_draws_nothing_is_refused() {
    let cut = BOXES.iter().map(|(name, bytes)| (*name, &bytes[..99]));
    for (name, bytes) in cut.chain(fonts!["box-blank.ttf"].iter().copied()) {
        let path = format!("fonts/{name}");
        pictured([1, 1], "", "").with(&path, bytes).is_refused(&[&path, "cannot read this font"]);
    }
}

#[test]
fn a_letter_comes_from_the_first_font_that_has_it() {
    let handlers = r#"on start { print(text_size("I字", "box.ttf", 20).x, text_size("字字").x) }
        on draw { draw_text("字", vec2(0, 0)) }"#;
    let game = with_boxes([6, 1], handlers);
    assert!(game.load().unwrap().text_lints()[0].message.contains("no font has `字` (U+5B57)"));
    let game = game.and_manifest("fallback_fonts = ['box.otf', 'box.ttc#1']");
    assert_eq!((game.prints(1), game.rows()), ("30.0 20.0".into(), "#####.".into()));
    assert!(game.load().unwrap().text_lints().is_empty());
    game.edited("ttc#1", "ttc#2").is_refused(&["game.toml", "box.ttc#2"]);
}

#[test]
fn a_bitmap_font_is_read_in_each_form_as_tools_write_it_and_is_kerned() {
    let lines = [
        r#"info face="a" size=2.2 bold=0 italic=0 charset="" unicode=1 stretchH=100 smooth=0 aa=1 padding=0,0,0,0 spacing=-2,-2"#,
        "common lineHeight=2 base=2 scaleW=2 scaleH=2 pages=1 packed=0",
        r#"page id=0 file="C:\art\a_0.png""#,
        "char id=76 x=0 y=0 width=2 height=2 xoffset=0 yoffset=0 xadvance=4 page=0 chnl=0 letter=L",
        "kerning first=76 second=76 amount=-1",
    ];
    let element = |line: &&str| {
        let words = line.split(' ').map(|word| match word.split_once('=') {
            Some((key, value)) => format!("{key}=\"{}\"", value.trim_matches('"')),
            None => word.into(),
        });
        format!("<{}/>", Vec::from_iter(words).join(" "))
    };
    let [info, common, page, letter, pair] = lines.each_ref().map(element);
    let xml = format!(
        "<?xml version=\"1.0\"?><font>{info}{common}<pages>{page}</pages><chars>{letter}</chars><kernings>{pair}</kernings></font>"
    );
    let image = Pixmap::from_ascii("#.\n##");
    let blocks: [&[u8]; 5] = [
        &[2, 0],
        &[2, 0, 2, 0, 2, 0, 2, 0, 1, 0, 0, 0, 0, 0, 0],
        b"a_0.png\0",
        &[76, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 0, 0, 0, 0, 4, 0, 0, 15],
        &[76, 0, 0, 0, 76, 0, 0, 0, 255, 255],
    ];
    let blocks = (1..).zip(blocks).flat_map(|(kind, it)| [&[kind, it.len() as u8, 0, 0, 0], it].concat());
    let texts = [lines.join("\n") + "\nchar id=-1", format!("\u{feff}{}", lines.join("\r\n")), xml];
    for font in texts.map(String::into_bytes).into_iter().chain([b"BMF\x03".iter().copied().chain(blocks).collect()]) {
        let game = pictured([6, 2], "", r#"on draw { text_font("a.fnt", 2); draw_text("LL", vec2(0, 0)) }"#);
        let game = game.with("fonts/a.fnt", font);
        game.is_refused(&["a_0.png"]);
        assert_eq!(game.with("fonts/a_0.png", image.to_png()).rows(), "#..#.. ##.##.");
    }
}

#[test]
fn lines_break_by_unicodes_rules_and_korean_words_stay_whole() {
    let lines = |text: &str, width| printed(&format!(r#"print(wrap("{text}", {width}).replace("\n", "|"))"#));
    assert_eq!(lines("a well-kept secret", 50), "a well-|kept|secret");
    assert_eq!(lines("unbreakable", 50), "unbreaka|ble");
    assert_eq!(lines("다람쥐 헌 쳇바퀴", 50), "다람쥐 헌|쳇바퀴");
    assert_eq!(lines("pay 10\u{a0}coins", 54), "pay|10\u{a0}coins");
    let japanese = r#"print(wrap("字字字。字字", 30, "box.ttc#1", 10).replace("\n", "|"))"#;
    assert_eq!(printed(japanese), "字字|字。字|字");
}

#[test]
fn marks_and_invisible_letters_take_no_room() {
    assert_eq!(printed("print(text_size(\"e\u{301}\u{1112}\u{1161}\").x)"), "16.0");
    assert_eq!(printed("print(text_size(\"a\u{200b}\u{ad}\u{200d}\u{fe0f}\u{feff}b\").x)"), "12.0");
}

#[test]
fn the_built_in_font_has_latin_greek_and_cyrillic() {
    let game =
        pictured([1, 1], "", r#"on draw { draw_text("Żółć řů őű ğışţ tiếng Việt Ώρα ψυχή Ёж їжак", vec2(0, 0)) }"#);
    assert!(game.load().unwrap().text_lints().is_empty());
}

#[test]
fn markup_colours_letters_and_changes_their_font() {
    let text = r#"rich("[font=box.ttf 10][color=#f00]I[/color]I[/font]")"#;
    let picture = with_boxes([10, 10], &format!("on draw {{ draw_text({text}, vec2(0, 0)) }}")).picture();
    assert_eq!([picture.pixels()[42], picture.pixels()[47]], [[255, 0, 0, 255], [255; 4]]);
    assert_eq!(printed(&format!("print(text_size({text}).x, letter_count({text}), plain_text({text}))")), "10.0 2 II");
}

#[test]
fn a_value_in_markup_stays_text() {
    let statements = r#"let name = "[color=#f00]A[/]"; let line = rich("[wave]{name}[/wave][[")
        print(plain_text(line), text_size(line).x == text_size(name + "[").x, plain_text(parse_rich(name)))"#;
    assert_eq!(printed(statements), "[color=#f00]A[/][ true A");
}

#[test]
fn a_typewriter_shows_letters_where_they_will_be() {
    let rows = |count: u32| {
        let text = format!(r#"typewriter(rich("I[color=#fff]I[/color]"), {count})"#);
        let draw =
            format!(r#"on draw {{ text_font("box.ttf", 10); text_align("right"); draw_text({text}, vec2(10, 0)) }}"#);
        with_boxes([10, 1], &draw).rows()
    };
    assert_eq!([0, 1, 2, 9].map(rows), ["..........", "#####.....", "##########", "##########"]);
}

#[test]
fn waves_and_shakes_move_with_the_tick() {
    for (tag, moves) in [("wave", true), ("shake", true), ("outline", false)] {
        let game = pictured([40, 20], "", &format!(r#"on draw {{ draw_text(rich("[{tag}]abcde"), vec2(4, 4)) }}"#));
        let [early, again, late] = [1, 1, 12].map(|ticks| game.run(ticks).picture().to_ascii());
        assert_eq!((early == again, early != late), (true, moves), "{tag}");
    }
}

#[test]
fn check_finds_markup_that_does_not_work() {
    let game = pictured([1, 1], "", r#"on start { print(rich("[colour=#f00][icon=gem.png][font=a.ttf] [1] [x]")) }"#);
    let lints = Vec::from_iter(game.load().unwrap().text_lints().into_iter().map(|it| it.message));
    assert_eq!(
        lints,
        [
            "`[colour=#f00]` is no tag, so it is shown as it is",
            "there is no image `gem.png`",
            "there is no font `a.ttf`"
        ]
    );
}

#[test]
fn an_icon_has_its_own_size_or_the_height_that_it_is_given() {
    let handlers = r#"on start { print(text_size(icon("a.png")), text_size(rich("[icon=a.png 4]"))) }
        on draw { draw_text(rich("[icon=a.png 4]"), vec2(0, -3)) }"#;
    let game = pictured([9, 5], "", handlers).with("sprites/a.png", Pixmap::filled([32, 16], [255; 4]).to_png());
    assert_eq!(game.prints(1), "vec2(33.0, 16.0) vec2(9.0, 10.0)");
    assert_eq!(game.rows(), "########. ########. ########. ########. .........");
}

#[test]
fn a_change_of_case_keeps_the_tags() {
    let statements = r#"let (small, large) = (rich("é[font=box.ttf]i[/font]s"), rich("É[font=box.ttf]I[/font]S"))
        print(small.upper() == large, large.lower() == small)"#;
    assert_eq!(printed(statements), "true true");
}

#[test]
fn a_font_that_would_unpack_to_gigabytes_is_refused() {
    let table = [0, 0, 1, 1 << 20, 0].map(u32::to_be_bytes).concat();
    let font = [&b"wOFF"[..], &[0; 8], &4000u16.to_be_bytes(), &[0; 30], &table.repeat(4000)].concat();
    crate::with_main("", "component Main {}").with("fonts/a.woff", font).is_refused(&["too large once it is unpacked"]);
}
