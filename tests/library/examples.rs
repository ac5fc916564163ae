//! The examples do what they say.

use runewheel::Error;

#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/bricks/main.rs"]
mod bricks;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/ellipse.rs"]
mod ellipse;
#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/lander/main.rs"]
mod lander;

#[test]
fn the_first_two_are_short_with_all_their_files() {
    let lines = |example: &str, breeds: &str| {
        let read = |file| std::fs::read_to_string(format!("{}/examples/{example}/{file}", env!("CARGO_MANIFEST_DIR")));
        ["main.rs", "game.toml", breeds].map(|file| read(file).unwrap().lines().count()).iter().sum::<usize>()
    };
    assert!(lines("walker", "breeds/crab.toml") <= 25 && lines("bricks", "breeds/pieces.toml") <= 150);
}

#[test]
fn a_bot_clears_a_wall_of_bricks() -> Result<(), Error> {
    let mut run = bricks::game().start(0)?;
    let mut fewest = usize::MAX;
    for tick in 0..60_000 {
        run.step(1)?;
        let (bricks, gap) = run.look(|view| {
            let pieces = || view.every::<runewheel::Collider>().into_iter();
            let x = |breed| pieces().filter(|&it| view.is(it, breed)).map(|it| view.pos(it).x).sum::<f64>();
            (view.group("brick").len(), x("ball") - x("paddle"))
        })?;
        if (fewest, bricks) == (0, 60) {
            return Ok(());
        }
        fewest = fewest.min(bricks);
        for (action, is_down) in [("left", gap < -8.0), ("right", gap > 8.0), ("serve", tick % 2 == 0)] {
            if is_down { run.press(action) } else { run.release(action) }?;
        }
    }
    panic!("{fewest} bricks are left");
}

#[test]
fn the_lander_crashes_when_left_alone_and_lands_with_a_burn() -> Result<(), Error> {
    for (burn, ending) in [(0, "A crater"), (70, "Landed")] {
        let mut run = lander::game().start(0)?;
        run.step(278)?;
        run.press("burn")?;
        run.step(burn)?;
        run.release("burn")?;
        run.step(120)?;
        let printed = run.printed();
        assert!(matches!(&printed[..], [line] if line.starts_with(ending)), "{printed:?}");
    }
    Ok(())
}

#[test]
fn the_ellipse_is_measured_and_collides_after_a_save() -> Result<(), Error> {
    assert_eq!(
        ellipse::story()?,
        ["the pond covers 1256.6", "splash at vec2(32.0, -7.0), in a pond of vec2(40.0, 10.0)"]
    );
    Ok(())
}
