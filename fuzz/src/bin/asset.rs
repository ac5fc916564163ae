//! Maps, images, sounds and fonts, as `runewheel view` opens them.

#![no_main]

use runewheel_content::Contents;
use runewheel_fuzz::{accepted, gather};
use runewheel_session::Viewer;

thread_local! {
    static TILESETS: Contents = gather("examples/cliffs").game.into_iter().filter(|(path, _)| path.starts_with("maps/")).collect();
}

// The fuzzer's hook would abort even at a panic of the sound decoder's, which the engine catches.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |file: &[u8]| {
    let extension = match file {
        [b'<', ..] => "tmx",
        [b'{', ..] => "tmj",
        [_, b'P', b'N', b'G', ..] => "png",
        [_, _, _, _, 0xe0, 0xa5, ..] => "aseprite",
        [b'R' | b'O', b'I' | b'g', ..] => "wav",
        _ => "ttf",
    };
    let (path, mut files) = (format!("maps/a.{extension}"), TILESETS.with(Clone::clone));
    files.insert(path.clone(), file.into());
    if let Some(mut viewer) = accepted(Viewer::open(&files, &path)) {
        viewer.describe();
        viewer.draw(1, [0.0; 2], [64, 64], [0; 4]);
    }
});
