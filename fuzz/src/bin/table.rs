//! Data tables, in each format.

#![no_main]

use runewheel_content::Contents;
use runewheel_fuzz::{accepted, load};

const ROW: &str = "enum Kind { Plain, Hot(heat: float = 1) }
struct Row { name: string, n: int = 0, x: float?, on: bool = false, kind: Kind = Plain, at: vec2?, xs: [float] = [], sub: Row? }";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for name in ["t.csv", "t.json", "t.toml"] {
        let script = format!("{ROW}\nconst ROWS: [Row] = table({name:?})");
        let files = [
            ("game.toml".into(), Vec::new()),
            ("scripts/a.spell".into(), script.into()),
            (format!("data/{name}"), text.into()),
        ];
        accepted(load(&Contents::from(files), &[]));
    }
});
