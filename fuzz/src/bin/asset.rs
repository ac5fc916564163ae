//! Maps, images, sheets, sounds and fonts, as `runewheel view` opens them and as a game loads and plays them.

#![no_main]

use runewheel_content::{Blob, Contents, Stream};
use runewheel_fuzz::{accepted, gather, load};
use runewheel_session::Viewer;

const SCRIPT: &str = "enum Mood { Calm, Angry }\nstruct Loot { gold: int = 0 }
component Thing { n: int = 0; mood: Mood?; to: Map?; at: [vec2] = []; all: [Actor] = []; loot: Loot?; exit: (Map, int)? }";

thread_local! {
    /// A game with the images and the map that the file under test may name.
    static GAME: Contents = {
        let cliffs = gather("examples/cliffs").game;
        let map = "<map orientation='orthogonal' width='1' height='1' tilewidth='1' tileheight='1'>
            <objectgroup><object id='1' type='thing'/></objectgroup></map>";
        let texts = [("game.toml", ""), ("breeds/a.toml", "thing.Thing = {}"), ("scripts/a.spell", SCRIPT), ("maps/p1_2.tmx", map)];
        let images = [("maps/tiles.png", "maps/tiles.png"), ("maps/hills.png", "sprites/coin.png"), ("sprites/a.png", "sprites/coin.png"), ("fonts/a.png", "sprites/coin.png")];
        let images = images.map(|(path, original)| (path.into(), cliffs[original].clone()));
        texts.into_iter().map(|(path, text)| (path.into(), text.into())).chain(images).collect()
    };
}

// The fuzzer's hook would abort even at a decoder's panic, which the engine catches.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |file: &[u8]| {
    let has = |word: &[u8]| file.windows(word.len()).any(|it| it == word);
    let path = match file {
        [b'<', b'T', ..] => "sprites/a.xml",
        [b'i' | b'<', ..] if has(b"lineHeight") => "fonts/a.fnt",
        [b'B', b'M', b'F', ..] => "fonts/a.fnt",
        [b'<', ..] => "maps/a.tmx",
        [b'{', ..] if has(b"\"frames\"") => "sprites/a.json",
        [b'{', ..] if has(b"\"defs\"") => "maps/a.ldtk",
        [b'{', ..] if has(b"\"patterns\"") => "maps/a.world",
        [b'{', ..] if has(b"\"propertyTypes\"") => "maps/a.tiled-project",
        [b'{', ..] => "maps/a.tmj",
        [b'a', b'.', ..] => "sprites/a.atlas",
        [_, b'P', b'N', b'G', ..] | [_, _, _, _, 0xe0, 0xa5, ..] | [0xff, 0xd8, ..] | [b'G' | b'B', ..] => "sprites/b.png",
        [b'R', ..] if has(b"WEBP") => "sprites/b.png",
        [b'R' | b'O' | b'I' | b'f' | 0xff, ..] => "sounds/a.wav",
        _ => "fonts/a.ttf",
    };
    let mut files = GAME.with(Clone::clone);
    files.insert(path.into(), file.into());
    if let Some(mut viewer) = accepted(Viewer::open(&files, path)) {
        viewer.describe();
        viewer.draw(1, [0.0; 2], [64, 64], [0; 4]);
    }
    if path.starts_with("maps/") {
        accepted(load(&files, &[]));
    } else if path.starts_with("sounds/") && let Ok(mut stream) = Stream::open(&Blob::new(file.to_vec())) {
        _ = stream.seek(30_000).and_then(|()| stream.next_frames().map(drop));
    }
});
