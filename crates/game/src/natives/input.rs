//! Reading actions and the mouse, and working them from a test.

use glam::DVec2;
use runewheel_vm::Natives;
use runewheel_world::{ActionId, Keeper};

use crate::stage::Stage;

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Input");
    natives
        .add("held(action)", "Whether it is down.", |stage: &Stage, action: ActionId| stage.world.actions.held(action));
    let doc = "Whether it went down since the last tick, even if it is up again.";
    natives.add("pressed(action)", doc, |stage: &Stage, action: ActionId| stage.world.actions.pressed(action));
    let doc = "Whether it came up since the last tick.";
    natives.add("released(action)", doc, |stage: &Stage, action: ActionId| stage.world.actions.released(action));
    let doc =
        "From 0.0 to 1.0: a key is either, and a stick anything between. A tap within one tick counts for that tick.";
    natives.add("strength(action)", doc, |stage: &Stage, action: ActionId| stage.world.actions.strength(action));
    let doc = "One strength less another, from -1.0 to 1.0.";
    natives.add("axis(negative, positive)", doc, |stage: &Stage, negative: ActionId, positive: ActionId| {
        stage.world.actions.axis(negative, positive)
    });
    natives.add(
        "mouse()",
        "Where the mouse is in the picture. `to_world` gives that in the world.",
        |stage: &Stage| DVec2::from(stage.world.actions.pointer.map(f64::from)),
    );
    natives.add(
        "move_mouse(pos)",
        "In a test, puts the mouse there before the next tick.",
        |stage: &mut Stage, pos: DVec2| {
            let input = stage.test_input.as_mut().filter(|_| stage.keeper == Keeper::Game);
            input
                .map(|input| input.pointer = Some(pos.to_array().map(|it| it as i16)))
                .ok_or("only a test can move the mouse")
        },
    );
    for (usage, doc, is_down) in [
        ("press(action)", "In a test, makes the action go down before the next tick.", true),
        ("release(action)", "In a test, makes it come up.", false),
    ] {
        natives.add(usage, doc, move |stage: &mut Stage, action: ActionId| {
            let input = stage.test_input.as_mut().filter(|_| stage.keeper == Keeper::Game);
            input.map(|input| input.actions.push((action, is_down))).ok_or("only a test can press and release actions")
        });
    }
}
