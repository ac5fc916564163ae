//! Time, input and output.

use glam::DVec2;
use runewheel_vm::{Effect, Fault, Natives, Shape};
use runewheel_world::{ActionId, Keeper};

use super::UNIT;
use crate::Report;
use crate::budget::Resource;
use crate::stage::Stage;

/// What a line costs of the tick's output, besides its text.
const BYTES_PER_LINE: u64 = 8;

impl Stage {
    pub(crate) fn print(&mut self, line: String) -> Result<(), Fault> {
        if self.canvas.is_none() {
            self.spend(Resource::Output, BYTES_PER_LINE + line.len() as u64)?;
        }
        self.tell(Report::Print(line));
        Ok(())
    }
}

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("The game");
    let doc = "Writes one line, with a space between the values.";
    let print = natives.add_raw("print(values…)", doc, [Shape::T], UNIT, |cx, call| {
        let mut line = String::new();
        for (position, (ty, slots)) in cx.program.types().side_by_side(call.import.params.iter().copied()).enumerate() {
            line.extend((position > 0).then_some(' '));
            cx.display(call, slots.start, ty, &mut line)?;
        }
        if cx.host.canvas.is_some() {
            // Drawing must leave the budget alone, so it pays in fuel.
            cx.machine.fuel.burn(line.len().saturating_add(BYTES_PER_LINE as usize).saturating_mul(200))?;
        }
        cx.host.print(line)
    });
    print.with(Effect::Reads);
    natives.add("tick()", "The number of this tick, counting from 1.", |stage: &Stage| stage.world.tick() as i64);
    natives.add("tick_rate()", "Ticks in a second.", |stage: &Stage| i64::from(stage.cartridge.manifest.tick_rate));
    natives.add("quit()", "Ends the run when this tick is over.", |stage: &mut Stage| stage.is_quitting = true);
    natives.add("screen_size()", "The manifest's `size`.", |stage: &Stage| {
        DVec2::from(stage.cartridge.manifest.size.map(f64::from))
    });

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
