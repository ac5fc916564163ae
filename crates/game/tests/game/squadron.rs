//! The rules of Squadron.

use crate::{Files, Run, shipped};

fn squadron() -> Files {
    shipped("games/squadron")
}

/// A battle that has just begun, with a spy that runs `start` once the formation has arrived.
fn battle(start: &str) -> Run {
    let spy = format!("on start {{ wait_until(group(\"monster\").len() > 0); wait(59)\n{start}\n}}");
    squadron().spied(&spy).run(2).tap("fire", 1)
}

const NO_DIVES: &str = "for diver in every(Diver) { diver.actor.remove(Diver) }";

#[test]
fn each_of_the_three_actions_starts_the_game() {
    for action in ["left", "right", "fire"] {
        let mut run = squadron().run(5);
        assert!(run.texts().contains("SQUADRON"));
        assert!(run.tap(action, 5).texts().contains("WAVE 1"), "{action}");
    }
}

#[test]
fn a_monster_marches_eleven_steps_drops_a_row_and_turns_round() {
    let start = "let it = every(Marcher)[0]
        for _ in 0..25 { let from = it.place; wait_until(it.place != from); print(it.place - from) }";
    let steps = |step: &str| [step; 11].join(", ");
    let (right, left, down) = (steps("vec2(8.0, 0.0)"), steps("vec2(-8.0, 0.0)"), "vec2(0.0, 10.0)");
    assert_eq!(
        battle(&format!("{NO_DIVES}\n{start}")).ticks(900).printed(),
        format!("{right}, {down}, {left}, {down}, vec2(8.0, 0.0)")
    );
}

#[test]
fn a_bullet_and_a_monster_both_die() {
    let start = "wait(20)
        let (victim, before) = (group(\"monster\").last().unwrap(), group(\"monster\").len())
        let bullet = spawn(\"bullet\", victim.pos + vec2(0, 8))
        wait(3)
        print(victim.alive(), bullet.alive(), before - group(\"monster\").len(), score)";
    assert_eq!(battle(start).ticks(200).printed(), "false false 1 10");
}

#[test]
fn the_game_ends_when_a_monster_lands_or_rams_and_fire_starts_another() {
    let unseen = format!("{NO_DIVES}\ngroup(\"player\")[0].remove(Collider)");
    assert!(battle(&unseen).ticks(5000).texts().contains("GAME OVER / They have landed"));

    let mut run = battle("").ticks(2000);
    assert!(run.texts().contains("GAME OVER / You were rammed"));
    let texts = run.tap("fire", 5).texts();
    assert!(texts.contains("WAVE 1") && !texts.contains("GAME OVER"), "{texts}");
}

#[test]
fn later_waves_are_larger_and_faster() {
    let start = "for _ in 0..3 {
            print(wave, every(Marcher).len(), beat)
            for it in group(\"monster\") { it.destroy() }
            wait_until(every(Marcher).len() > 0); wait(2)
        }";
    assert_eq!(battle(start).ticks(600).printed(), "1 40 25, 2 40 24, 3 50 23");
}

#[test]
fn pausing_holds_everything_still_and_only_quit_quits() {
    let start = "loop { wait_until(mode == Paused); let all = group(\"monster\").map(|it| it.pos)
        wait_until(mode != Paused); print(all == group(\"monster\").map(|it| it.pos)) }";
    let mut run = battle(start).ticks(200).tap("pause", 2000);
    assert!(run.texts().contains("PAUSED"));
    let run = run.tap("pause", 1).tap("quit", 2);
    assert_eq!((run.printed().as_str(), run.game.has_quit()), ("true", false));
    assert!(run.tap("quit", 1).game.has_quit());
}

/// Every build on every platform must give this hash. Only a change to the game or to what is hashed may alter it.
#[test]
fn random_play_never_faults_or_quits_and_its_hash_is_pinned() {
    let run = squadron().start(7).mash(&["left", "right", "fire"], 1, 20_000);
    assert_eq!((run.faults(), run.game.has_quit()), (vec![], false));
    assert_eq!(format!("{:016x}", run.game.hash()), "16602f1ffc0d56dd");
}
