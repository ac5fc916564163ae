//! Input files, and a player's settings.

#![no_main]

use runewheel_content::{Contents, Preferences, Reader};
use runewheel_fuzz::{GAMES, accepted};
use runewheel_session::{InputFile, InteractiveSession, Session, SessionOptions, Start};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (game, files) =
        (GAMES.with(|games| games[0].clone()), Contents::from([(Preferences::PATH.into(), text.into())]));
    let mut reader = Reader::new(&files);
    let preferences = Preferences::read(&mut reader, &game.manifest);
    reader.errors.into_sorted().iter().for_each(|error| _ = error.render_warning(&reader.sources));

    let file = accepted(InputFile::read("input", text, &game)).unwrap_or_default();
    let options = SessionOptions { preferences: Some(preferences), ..SessionOptions::default() };
    let session = Session::new(game, Start::Seed(0), options, drop).expect("the game starts");
    let mut interactive = InteractiveSession::new(session, file, 10, true);
    while interactive.update().is_continue() {}
});
