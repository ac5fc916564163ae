//! `runewheel view`.

use std::fs;

use runewheel_draw::Pixmap;
use tempfile::TempDir;

use crate::common::write;
use crate::run;

#[test]
fn it_writes_one_frame_at_its_natural_size() {
    let folder = TempDir::new().unwrap();
    write(&folder, "a.png", Pixmap::from_ascii("r.gb").to_png());
    write(&folder, "a.toml", "frame_size = [2, 1]\ntags.walk = {}");
    write(
        &folder,
        "maps/m.tmx",
        "<map orientation='orthogonal' width='5' height='1' tilewidth='1' tileheight='1'>\
        <imagelayer><image source='../a.png'/></imagelayer></map>",
    );
    for (arguments, expected) in [("a.png", "r.\n"), ("a.png --frame 1", "gb\n"), ("maps/m.tmx", "r.gb.\n")] {
        run(&folder, &format!("view {arguments} --screenshot out.png"), 0);
        assert_eq!(Pixmap::from_png(&fs::read(folder.path().join("out.png")).unwrap()).unwrap().to_ascii(), expected);
    }
    // Other systems always have a display, on which this would open a window.
    #[cfg(target_os = "linux")]
    assert_eq!(run(&folder, "view a.png", 0).out, "size: 2x1\nframes: 2\ntags: walk\n");
    run(&folder, "view a.png --frame 2 --screenshot out.png", 1).complained(&["no frame 2"]);
    run(&folder, "view a.png --screenshot ./a.png", 2).complained(&["overwrite"]);
    run(&folder, "view a.toml", 1).complained(&["not an image, a map, a font or a sound"]);
    run(&folder, "view b.png", 1).complained(&["b.png"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_sound_has_its_length_and_its_level() {
    let folder = TempDir::new().unwrap();
    // As a program writes it to a pipe, without its lengths.
    let mut piped = crate::sound::wav();
    for at in [4, 40] {
        piped[at..at + 4].fill(0xff);
    }
    for (name, bytes) in [("a.wav", &crate::sound::wav()[..]), ("piped.wav", &piped), ("a.ogg", crate::sound::OGG)] {
        write(&folder, name, bytes);
        let out = run(&folder, &format!("view {name}"), 0).out;
        let peak: f64 = out.strip_prefix("rate: 22050\nframes: 2205\npeak: ").expect(&out).trim().parse().unwrap();
        assert!((peak - 0.5).abs() < 0.03, "{out}");
    }
}
