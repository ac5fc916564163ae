//! Stored files whose checksums are right and whose contents are wrong. They are refused, or they play without a panic.

use runewheel_game::Save;
use runewheel_session::{Recording, Session, SessionOptions, Start};
use runewheel_world::{Input, Rng};

use crate::{menagerie, random_input, random_use, shipped, with_main};

/// Changes a stored file, and gives it the checksum to match.
pub(crate) fn forge(bytes: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = bytes[..bytes.len() - 8].to_vec();
    change(&mut bytes);
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// Changes bytes at random. Most changes keep the file's structure, or they would not get past decoding.
fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..=rng.below(3) {
        let [at, other] = [(); 2].map(|()| 12 + rng.below(bytes.len() as u64 - 12) as usize);
        match rng.below(6) {
            0 => bytes[at] = bytes[at].wrapping_add(1),
            1 => bytes[at] = bytes[at].wrapping_sub(1),
            2 => bytes[at] = bytes[at] & 0x80 | rng.below(16) as u8,
            3 => bytes[at] = bytes[at] & 0x80 | bytes[other] & 0x7f,
            4 => bytes[at] ^= 1 << rng.below(8),
            _ => _ = bytes.splice(at..at, vec![0xff; [1, 4, 8, 9][rng.below(4) as usize]]),
        }
    }
}

fn rounds(usual: u64) -> u64 {
    std::env::var("FORGERIES").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn a_forged_save_is_refused_or_plays() {
    let files = menagerie();
    let saves = [90, 260].map(|ticks| files.start(1).mash(&["feed", "call", "rest"], ticks, ticks).saved());
    let edited = files.edited("    pace: float", "    age: int\n    pace: float").edited("wait(2)", "wait(2); wait(1)");
    let mut games = [files, edited].map(|files| files.start(0).game);
    let mut played = 0;
    for seed in 0..rounds(4000) {
        let mut rng = Rng::new(seed);
        let game = &mut games[seed as usize % 2];
        let forged = forge(&saves[rng.below(2) as usize], |bytes| mutate(bytes, &mut rng));
        let before = game.hash();
        if Save::from_bytes(&forged).and_then(|save| game.load(&save)).is_err() {
            assert_eq!(game.hash(), before, "seed {seed}: a refused save changed the game");
            continue;
        }
        (0..12).for_each(|_| game.step(&random_input(&mut rng, 3)));
        game.draw(0.5);
        let hash = game.hash();
        assert_eq!((game.load(&game.save()), game.hash()), (Ok(()), hash), "seed {seed}");
        played += 1;
    }
    assert!((500..rounds(4000) - 500).contains(&played), "{played} were played");
}

#[test]
fn waits_keep_their_length_past_four_billion_ticks() {
    let game = with_main("", "component Main { on start { loop { wait(5); print(tick() % 5) } } }");
    // The tick 300 in a save's encoding, and the tick 2³² - 10.
    let (tick, late) = ([0xac, 0x02], [0xf6, 0xff, 0xff, 0xff, 0x0f]);
    let saved = game.start(0).ticks(300).saved();
    let length_at = saved.windows(4).position(|it| it == b"core").unwrap() + 4;
    let tick_at = (length_at..).find(|&at| saved[at..].starts_with(&tick)).unwrap();
    let forged = forge(&saved, |bytes| {
        bytes.splice(tick_at..tick_at + tick.len(), late);
        bytes[length_at] += (late.len() - tick.len()) as u8;
    });
    let mut run = game.start(0);
    run.game.load(&Save::from_bytes(&forged).unwrap()).unwrap();
    assert_eq!(run.game.tick(), (1 << 32) - 10);
    assert_eq!(run.ticks(30).printed(), ["2"; 6].join(", "));
}

#[test]
fn an_action_that_is_up_has_no_strength_in_a_save_of_the_first_format() {
    let stored = include_bytes!("../stored/1/menagerie/played.save");
    let at = stored.windows(5).position(|it| it == b"\x04rest").unwrap() + 5;
    let forged = forge(stored, |bytes| bytes[at..at + 4].copy_from_slice(&[0, 0, 0, 3]));
    let mut game = menagerie().start(0).game;
    game.load(&Save::from_bytes(&forged).unwrap()).unwrap();
    let hash = game.hash();
    assert_eq!((game.load(&game.save()), game.hash()), (Ok(()), hash));
}

#[test]
fn a_forged_interface_is_refused_or_is_worked_and_drawn() {
    let folder = "crates/game/tests/stored/2/form";
    let (save, files) = (include_bytes!("../stored/2/form/played.save"), shipped(&format!("{folder}/game")));
    let (mut game, mut played) = (files.start(0).game, 0);
    for seed in 0..rounds(1500) {
        let mut rng = Rng::new(seed);
        let forged = forge(save, |bytes| mutate(bytes, &mut rng));
        if Save::from_bytes(&forged).and_then(|save| game.load(&save)).is_ok() {
            game.screenshot();
            // The first ten ticks are frozen, so their input meets the panels as they were saved.
            (0..14).for_each(|_| game.step(&random_use(&mut rng, 1)));
            played += 1;
        }
    }
    assert!(played > 300, "{played} were played");
}

#[test]
fn a_forged_replay_is_refused_or_diverges_or_plays() {
    let (mut session, _) =
        menagerie().session(Start::Seed(1), SessionOptions { records: true, ..SessionOptions::default() });
    let mut rng = Rng::new(1);
    let cartridge = session.cartridge().clone();
    (0..60).for_each(|_| session.tick(random_input(&mut rng, 4)).unwrap());
    let bytes = session.recording().unwrap().to_bytes();
    let mut diverged = 0;
    for _ in 0..rounds(4000) {
        // The starting state has a checksum of its own, so only what follows it is worth changing.
        let mut body = bytes[52..].to_vec();
        let mut events = body.split_off(body.len() - 150);
        mutate(&mut events, &mut rng);
        body.extend(events);
        let counts = [body.len() as u64, xxhash_rust::xxh3::xxh3_64(&body)].map(u64::to_le_bytes);
        let forged = [forge(&bytes[..52], |head| head[12..28].copy_from_slice(counts.as_flattened())), body].concat();
        let Ok(recording) = Recording::from_bytes(&forged) else { continue };
        let Ok(mut replay) = Session::new(cartridge.clone(), Start::Replay(recording), SessionOptions::default(), drop)
        else {
            continue;
        };
        while !replay.is_over() && replay.tick(Input::default()).inspect_err(|_| diverged += 1).is_ok() {}
    }
    assert!(diverged > 100, "{diverged} diverged");
}
