//! Widths of text against HarfBuzz's own. Needs Debian's libharfbuzz-bin and fonts-noto-core.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;
use std::sync::Arc;

use runewheel_draw::{Atlas, Face};

/// The size in pixels.
const SIZE: i64 = 250;
/// Fonts of 1,000 units, with texts that have kerning, ligatures, joining, marks and reordering.
const CASES: [(&str, &[&str]); 4] = [
    ("NotoSerif", &["AVATAR To Yaw, P.", "office waffle", "Việt Nam, Ærø", "Где Уфа?"]),
    ("NotoSans", &["WAVE Type", "Τάξη Αυγή"]),
    ("NotoNaskhArabic", &["السلام عليكم", "لا إله", "مُحَمَّد كَتَبَ"]),
    ("NotoSansDevanagari", &["नमस्ते दुनिया", "क्षत्रिय", "हिन्दी श्री कर्म"]),
];

fn harfbuzz_width(font: &str, text: &str, flags: &[&str]) -> f64 {
    let mut command = Command::new("hb-shape");
    let output = command.args(["--no-clusters", "--no-glyph-names"]).args(flags).args([font, text]);
    let output = output.env("LC_ALL", "C.UTF-8").output().expect("this test needs hb-shape");
    let glyphs = String::from_utf8(output.stdout).unwrap();
    let units = glyphs
        .trim()
        .trim_matches(['[', ']'])
        .split('|')
        .map(|it| it.rsplit_once('+').unwrap().1.parse::<f64>().unwrap())
        .sum::<f64>();
    (units * SIZE as f64 / 1000.0).round()
}

#[test]
fn widths_agree_with_harfbuzz() {
    for (name, texts) in CASES {
        let path = format!("/usr/share/fonts/truetype/noto/{name}-Regular.ttf");
        let mut atlas = Atlas::new();
        let face = atlas.add_face(Face::from_outlines(Arc::new(fs::read(&path).unwrap()), 0).unwrap());
        let width = |text| atlas.measure(text, atlas.font(face, SIZE))[0];
        for text in texts {
            assert_eq!(width(text), harfbuzz_width(&path, text, &[]), "{text}");
        }
        let unshaped = harfbuzz_width(&path, texts[0], &["--shapers=fallback"]);
        assert_ne!(width(texts[0]), unshaped, "shaping changes nothing in {}", texts[0]);
    }
}
