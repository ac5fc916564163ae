//! Squadron's screens and its hash. Its rules have tests of their own, in Spell.

use crate::{Files, shipped};

fn squadron() -> Files {
    shipped("games/squadron")
}

#[test]
fn each_of_the_three_actions_starts_the_game() {
    for action in ["left", "right", "fire"] {
        let mut run = squadron().run(5);
        assert!(run.texts().contains("SQUADRON"));
        assert!(run.tap(action, 5).texts().contains("WAVE 1"), "{action}");
    }
}

#[test]
fn game_over_says_why_and_fire_starts_another() {
    let mut run = squadron().run(2).tap("fire", 2000);
    assert!(run.texts().contains("GAME OVER / You were rammed"));
    let texts = run.tap("fire", 5).texts();
    assert!(texts.contains("WAVE 1") && !texts.contains("GAME OVER"), "{texts}");
}

#[test]
fn quit_pauses_a_battle_and_only_then_quits() {
    let mut run = squadron().run(2).tap("fire", 200).tap("quit", 2);
    assert!(run.texts().contains("PAUSED") && !run.game.has_quit());
    assert!(run.tap("quit", 1).game.has_quit());
}

/// Every build on every platform must give this hash. Only a change to the game or to what is hashed may alter it.
#[test]
fn random_play_never_faults_or_quits_and_its_hash_is_pinned() {
    let run = squadron().start(7).mash(&["left", "right", "fire"], 1, 20_000);
    assert_eq!((run.faults(), run.game.has_quit()), (vec![], false));
    assert_eq!(format!("{:016x}", run.game.hash()), "89a7961079892263");
}
