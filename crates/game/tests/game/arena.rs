//! Arena as a whole. Its rules have tests of their own, in Spell.

use runewheel_session::{Recording, SessionOptions, Start};
use runewheel_world::{Input, Rng};

use crate::{random_input, shipped, texts};

#[test]
fn the_recorded_win_replays() {
    let recording = Recording::from_bytes(include_bytes!("../arena/victory.replay")).unwrap();
    let (mut session, reports) = shipped("games/arena").session(Start::Replay(recording), SessionOptions::default());
    while !session.is_over() {
        session.tick(Input::default()).expect("after a change to Arena, run tests/arena/record.sh");
    }
    assert_eq!((session.finish(), reports.faults()), (Ok(()), vec![]));
    assert!(texts(session.draw(1.0).0).contains("VICTORY"));
}

/// Arena's first five actions are the four ways and `fire`.
#[test]
fn five_actions_play_it_and_never_quit_and_every_tick_survives_a_save() {
    for (seed, ticks, verifies) in [(1, 3000, true), (2, 20_000, false)] {
        let (mut session, reports) =
            shipped("games/arena").session(Start::Seed(seed), SessionOptions { verifies, ..SessionOptions::default() });
        let mut rng = Rng::new(seed);
        let mut seen = String::new();
        for tick in 0..ticks {
            session.tick(random_input(&mut rng, 5)).unwrap();
            if tick % 50 == 0 {
                seen += &texts(session.draw(0.5).0);
            }
        }
        assert_eq!((reports.faults(), session.is_over(), session.game.tick()), (vec![], false, ticks));
        assert!(seen.contains("to go") && (verifies || seen.contains("YOU FELL")), "seed {seed}");
    }
}

#[test]
fn every_save_of_the_first_release_opens_whole() {
    assert_eq!(crate::lock::refusals(&shipped("crates/game/tests/stored/1/arena/game"), &shipped("games/arena")), "");
}
