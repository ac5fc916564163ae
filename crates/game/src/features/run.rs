//! The run as a whole: its time, its flags, what it prints, and its end.

use std::any::type_name;
use std::fmt;
use std::str::FromStr;

use glam::DVec2;
use runewheel_vm::{Call, Effect, Fault, TypeId, TypePattern};
use runewheel_world::FiberOwner;

use crate::bind::{Context, Registry, View, unknown};
use crate::sim::{Cx, Report, Resource, Restart, ScreenCheck, Snapshot};

/// What a line costs of the tick's output, besides its text.
const BYTES_PER_LINE: u64 = 8;

impl View<'_> {
    /// The number of this tick, counting from 1.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.world().tick()
    }

    /// The number of ticks in a second.
    #[inline]
    pub fn tick_rate(&self) -> u32 {
        self.cartridge().manifest.tick_rate
    }

    /// The screen's size, in logical pixels.
    pub fn screen_size(&self) -> DVec2 {
        self.cartridge().manifest.size.map(f64::from).into()
    }

    /// The value of a flag of the game's own, by its name without the dashes. After a load it is the save's.
    #[track_caller]
    pub fn flag<T: FromStr + Default>(&self, name: &str) -> T {
        let flags = &self.cartridge().rust.registry.flags;
        let declared = flags.iter().find(|flag| flag.name == name);
        let declared = declared.ok_or_else(|| unknown("flag", name, flags.iter().map(|flag| &flag.name)));
        let text = declared.map(|flag| self.world().flags.get(name).unwrap_or(&flag.default));
        let misfit = |_| Fault::new(format_args!("the flag `{name}` is not a `{}`", type_name::<T>()));
        self.or_fault(text.and_then(|text| text.parse().map_err(misfit))).unwrap_or_default()
    }
}

impl Context<'_> {
    /// Writes a line. Unlike `println!`, it keeps off a terminal's game screen, and is not repeated by rewinding.
    #[track_caller]
    pub fn print(&mut self, line: impl fmt::Display) {
        self.attempt(|cx| print(cx, line.to_string()));
    }

    /// Begins the game again when this tick is over. Without a seed, its random numbers go on.
    #[track_caller]
    pub fn restart_game(&mut self, seed: Option<u64>) {
        self.attempt(|cx| match cx.host.restart {
            Restart::Impossible => Err(Fault::new("the game can only restart in a tick")),
            _ => {
                cx.host.restart = Restart::Wanted(seed);
                Ok(())
            }
        });
    }

    /// Ends the run when this tick is over.
    pub fn quit(&mut self) {
        self.output().has_quit = true;
    }
}

fn print(cx: &mut Cx<'_>, line: String) -> Result<(), Fault> {
    if cx.host.draw_context.is_some() {
        // Drawing must leave the budget alone, so it pays in fuel.
        cx.machine.fuel.burn(line.len().saturating_add(BYTES_PER_LINE as usize).saturating_mul(200))?;
    } else {
        cx.host.spend(Resource::Output, BYTES_PER_LINE + line.len() as u64)?;
    }
    cx.host.put_out(Report::Print(runewheel_draw::markup::plain(&line).into_owned()));
    Ok(())
}

fn print_values(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let mut line = String::new();
    for (position, (ty, slots)) in cx.program.types().side_by_side(call.import.params.iter().copied()).enumerate() {
        line.extend((position > 0).then_some(' '));
        cx.display(call, slots.start, ty, &mut line)?;
    }
    print(cx, line)
}

/// Puts out the state, which the test runner draws and compares.
fn assert_screen(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    /// The most screens that a test compares between two ticks.
    const MOST: usize = 64;
    if !cx.host.is_testing || cx.host.fiber_owner != FiberOwner::Game {
        return Err(Fault::new("only a test can compare the screen"));
    } else if cx.host.output.screen_checks.len() >= MOST {
        return Err(Fault::new(format_args!("a test cannot compare more than {MOST} screens without waiting")));
    }
    let name = cx.machine.memory.heap.string(cx.slot(call, 0)).into();
    let check = ScreenCheck { name, span: call.span(cx.program), state: Snapshot::of(cx.machine, cx.host) };
    cx.host.output.screen_checks.push(check);
    cx.give(call, &[])
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("The game");
    registry.generic("print(values…)", "Writes one line, with a space between the values.",
        ([TypePattern::T], TypePattern::UNIT, Effect::Reads), print_values);
    registry.native("tick()", "The number of this tick, counting from 1. It is 0 before that.", |it: &View| it.tick());
    registry.native("tick_rate()", "The number of ticks in a second.", |it: &View| it.tick_rate());
    registry.native("quit()", "Ends the run when this tick is over.", |cx: &mut Context| cx.quit());
    registry.native("restart_game()", "Begins the game again when this tick is over. `tick()` and the random numbers go on.", |cx: &mut Context| cx.restart_game(None));
    registry.native("restart_game(seed)", "Begins the game again when this tick is over, with the random numbers of this seed.",
        |cx: &mut Context, seed: i64| cx.restart_game(Some(seed as u64)));
    registry.generic("assert_screen(picture)", "In a test, fails unless the screen is as in this PNG file under `tests/screens/`. `test --update` writes the file.",
        ([TypePattern::Basic(TypeId::STRING)], TypePattern::UNIT, Effect::Changes), assert_screen);
    registry.native("screen_size()", "The screen's size, which is the manifest's `size`.", |it: &View| it.screen_size());
}
