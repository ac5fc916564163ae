//! Sending events to actors.

use runewheel_vm::{Bound, Call, Effect, Fault, Record, Scalar, TypePattern, Variable};
use runewheel_world::Row;

use crate::bind::{Actor, Context, Registry};
use crate::sim::{Arguments, Cx, GameHost, deliver};

const EVENT: TypePattern = TypePattern::Variable(Variable::T, Bound::Event);

impl Context<'_> {
    /// Sends an event to an actor's components, in Rust and in Spell. They get it as soon as this handler returns.
    #[track_caller]
    pub fn send<Event: Record>(&mut self, actor: Actor, event: Event) {
        if let Some(row) = self.row(actor) {
            self.address(event, std::iter::once(row));
        }
    }

    /// Sends an event to every actor, in spawn order. They get it as soon as this handler returns.
    #[track_caller]
    pub fn broadcast<Event: Record>(&mut self, event: Event) {
        self.address(event, self.world().rows());
    }
}

/// Sends the event that is a call's last argument, and starts at `offset`. A script has no copy of its component to
/// write back first, so the handlers run at once.
fn send_now(cx: &mut Cx<'_>, call: Call<'_>, offset: usize, rows: impl Iterator<Item = Row>) -> Result<(), Fault> {
    let event = call.import.params[offset];
    let arguments = Arguments::from_slice(cx.slots(call, offset..offset + cx.program.types().width(event)));
    let is_alive = |host: &GameHost, row: Row| host.world[row].is_alive();
    deliver(cx, rows, is_alive, event, |_, out| {
        out.extend_from_slice(&arguments);
        Ok(())
    })
}

fn send(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let row = cx.host.row(cx.get(call, 0))?;
    send_now(cx, call, 1, std::iter::once(row))
}

fn broadcast(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    // Even the actors that are destroyed have to be passed over.
    cx.machine.fuel.burn(cx.host.world.population())?;
    send_now(cx, call, 0, cx.host.world.rows())
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Events");
    registry.generic("actor.send(event)", "Runs the actor's handlers for the event now, each up to its first wait.",
        ([Actor::PATTERN, EVENT], TypePattern::UNIT, Effect::Changes), send);
    registry.generic("broadcast(event)", "Sends the event to every actor, in spawn order.",
        ([EVENT], TypePattern::UNIT, Effect::Changes), broadcast);
}
