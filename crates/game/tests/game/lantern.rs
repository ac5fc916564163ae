//! The turn-based example.

use crate::{Run, shipped};

fn in_the_cellar(spy: &str) -> Run {
    shipped("examples/lantern").spied(spy).run(2).tap("confirm", 5).tap("confirm", 5)
}

#[test]
fn the_cut_scene_types_itself_out() {
    let mut run = shipped("examples/lantern").run(2).tap("confirm", 50);
    assert!(run.texts().starts_with("The l / "), "{}", run.texts());
    assert!(run.ticks(600).texts().ends_with("Mind your oil. / ENTER  go on"));
}

#[test]
fn bread_from_the_bag_heals_and_is_gone() {
    let mut run = in_the_cellar("on start { wait(10); hero.health = 3 }").tap("bag", 2);
    assert!(run.texts().contains("▶ 1 × bread"));
    let texts = run.tap("confirm", 2).tap("bag", 2).texts();
    assert!(texts.contains("♥  9/14") && texts.contains("The bag is empty."), "{texts}");
}

#[test]
fn three_exits_win_the_game() {
    let mut run = in_the_cellar("on tick { if let it = floor and it.exit != hero.cell { it.exit = hero.cell } }");
    for _ in 0..3 {
        run = run.tap("confirm", 3);
    }
    assert!(run.ticks(400).texts().contains("the boats come home"));
}

#[test]
fn random_play_never_faults() {
    for seed in 0..3 {
        let run = shipped("examples/lantern").start(seed).mash(
            &["left", "right", "up", "down", "confirm", "bag"],
            seed,
            10_000,
        );
        assert_eq!(run.faults(), [""; 0]);
    }
}
