//! The run as a whole: its time, what it prints, and its end.

use glam::DVec2;
use runewheel_vm::{Effect, Fault, Natives, Shape};

use super::UNIT;
use crate::Report;
use crate::budget::Resource;
use crate::stage::Stage;

/// What a line costs of the tick's output, besides its text.
const BYTES_PER_LINE: u64 = 8;

impl Stage {
    pub(crate) fn print(&mut self, line: String) -> Result<(), Fault> {
        if self.easel.is_none() {
            self.spend(Resource::Output, BYTES_PER_LINE + line.len() as u64)?;
            self.transcript.iter_mut().for_each(|lines| lines.push(line.clone()));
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
        if cx.host.easel.is_some() {
            // Drawing must leave the budget alone, so it pays in fuel.
            cx.machine.fuel.burn(line.len().saturating_add(BYTES_PER_LINE as usize).saturating_mul(200))?;
        }
        cx.host.print(line)
    });
    print.with(Effect::Reads);
    natives.add("tick()", "The number of this tick, counting from 1. It is 0 before that.", |stage: &Stage| {
        stage.world.tick() as i64
    });
    natives.add("tick_rate()", "Ticks in a second.", |stage: &Stage| i64::from(stage.cartridge.manifest.tick_rate));
    natives.add("quit()", "Ends the run when this tick is over.", |stage: &mut Stage| stage.is_quitting = true);
    natives.add("screen_size()", "The manifest's `size`.", |stage: &Stage| {
        DVec2::from(stage.cartridge.manifest.size.map(f64::from))
    });
}
