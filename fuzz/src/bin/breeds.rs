//! Breeds, as a game's and as a mod's.

#![no_main]

use runewheel_content::{Breed, Contents};
use runewheel_fuzz::{FILES, accepted, load, play};
use runewheel_session::Start;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (mut files, breeds) = (FILES.with(Clone::clone), ("breeds/all.toml".to_owned(), text.to_vec()));
    let patch = Contents::from([("mod.toml".into(), b"name = 'm'".into()), breeds.clone()]);
    let modded = load(&files, &[patch]);
    files.extend([breeds]);
    for game in [modded, load(&files, &[])].into_iter().filter_map(accepted) {
        game.breeds.iter().for_each(|breed| _ = game.explainer().provenance(breed));
        game.warning_reports();
        game.explainer().tree();
        Breed::to_json(&game.breeds, &game.program);
        play(game, Start::Seed(0));
    }
});
