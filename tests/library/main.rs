//! The Rust library, through its public API alone.

mod components;
mod examples;
mod methods;
mod mistakes;
mod values;

use runewheel::{Assets, Component, Error, Game, Run};

/// A game whose first actor is of the breed `main`.
fn game(breeds: &str, script: &str) -> Game {
    let manifest = "start = ['main']\ninput = { fire = 'Space' }";
    Game::new(Assets::inline([("game.toml", manifest), ("breeds/all.toml", breeds), ("scripts/all.spell", script)]))
}

/// What a game prints in its first ticks.
fn printed(game: Game, ticks: u64) -> Vec<String> {
    let mut run = game.start(0).unwrap();
    run.step(ticks).unwrap();
    run.printed()
}

/// The oldest component of a type.
fn first<T: Component>(run: &mut Run) -> T {
    run.look(|view| view.get(view.every::<T>()[0])).unwrap().unwrap()
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, parts: &[&str]) {
    let report = result.err().expect("it succeeded").to_string();
    assert!(parts.iter().all(|part| report.contains(part)), "expected {parts:?} in:\n{report}");
}
