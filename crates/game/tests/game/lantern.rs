//! The turn-based example.

use runewheel_world::Rng;

use crate::ui::Hands;
use crate::{assert_has, lantern, random_use, shipped};

#[test]
fn the_cut_scene_types_itself_out() {
    let mut run = shipped("examples/lantern").start(0).input("2 ui down\n3 ui accept").ticks(52);
    assert!(run.texts().starts_with("The l / "), "{}", run.texts());
    assert!(run.ticks(600).texts().ends_with("Mind your oil. / Go on"));
}

#[test]
fn a_gamepad_alone_names_the_hero_sorts_the_bag_eats_and_saves() {
    let game = shipped("examples/lantern").spied("on start { wait_until(floor != none); hero.health = 3 }");
    let mut hands = Hands::on(&game);
    // The keyboard on the screen types A and b, and its Done starts the game.
    hands.keys("PadSouth PadSouth PadRight PadSouth PadDown PadDown PadDown PadRight PadRight PadRight PadSouth");
    assert_has(&hands.wait(4).keys("PadSouth").wait(4).shown(), &["Ab enters cellar 1 of 3.", "♥ 3"]);

    assert_eq!(hands.keys("PadNorth").focus(), "B1");
    assert_has(&hands.wait(30).shown(), &["Heals"]);
    assert_eq!(hands.keys("PadSouth PadRight PadSouth").focus(), "B1");
    assert_eq!(hands.keys("PadLeft").focus(), "Empty");
    hands.keys("PadRight PadWest PadRight PadRight PadRight PadWest").wait(4);
    assert_has(&hands.shown(), &["Ab eats the bread.", "♥ 9"]);

    hands.keys("PadStart PadDown PadSouth").wait(2).keys("PadSouth").wait(4).keys("PadDown PadSouth").wait(2);
    assert_has(&hands.shown(), &["Load game", "Ab, cellar 1"]);
}

#[test]
fn three_exits_win_the_game() {
    let mut run =
        lantern().spied("on tick { if let it = floor and it.exit != hero.cell { it.exit = hero.cell } }").run(12);
    for _ in 0..3 {
        run = run.tap("confirm", 3);
    }
    assert!(run.ticks(400).texts().contains("the boats come home"));
}

#[test]
fn random_play_never_faults() {
    for seed in 0..3 {
        let (mut run, mut rng) = (lantern().start(seed), Rng::new(seed));
        (0..10_000).for_each(|_| run.game.step(&random_use(&mut rng, 7)));
        assert_eq!(run.faults(), [""; 0]);
    }
}
