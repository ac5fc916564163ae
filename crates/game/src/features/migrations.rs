//! What a `migration` can do that other code cannot: read the save's own values, and start handlers again.

use runewheel_vm::{Call, Effect, Fault, Fiber, Scalar, TypePattern};
use runewheel_world::{ActorId, ComponentStatus, FiberOwner};

use crate::bind::Registry;
use crate::sim::{Cx, GameHost, Handler, Lifecycle};

fn old(cx: &mut Cx<'_>, call: Call<'_>, actor: Option<ActorId>) -> Result<(), Fault> {
    let at = 1 + usize::from(actor.is_some());
    let otherwise = cx.slots(call, at..at + cx.program.types().width(call.import.result));
    let saved = cx.host.old_values.get(&(call.span(cx.program), actor));
    let slots = saved.map_or(otherwise, |slots| slots).to_vec();
    cx.give(call, &slots)
}

fn restart(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let name = cx.machine.memory.heap.string(cx.slot(call, 0));
    let (program, GameHost { cartridge, world, .. }) = (cx.program, &mut *cx.host);
    let function = cartridge.restarted_by(name, call.span(program));
    let function = function.ok_or_else(|| Fault::new(format_args!("there is no function `{name:.100}`")))?;
    cx.machine.fuel.burn(world.population() + world.waiting())?;
    let again = |fiber: &Fiber| (fiber.function(program) == Some(function)).then(|| fiber.restarted(program))?;
    world.replace_fibers(FiberOwner::Game, again);
    for row in world.rows() {
        for position in 0..world.at(row).instances().len() {
            let instance = world.at(row).instances()[position];
            let start = cartridge.handlers[instance.component.index()].of(Lifecycle::Start).and_then(Handler::script);
            if instance.status == ComponentStatus::CutShort && start == Some(function) {
                world.set_status(row, position, ComponentStatus::Ready);
            }
            world.replace_fibers(FiberOwner::Component(row, position), again);
        }
    }
    Ok(())
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Migrations");
    registry.generic("old(path, otherwise)", "What a variable held in the save, as in `\"coins\"` or `\"stats.hp\"`, or `otherwise` if the save lacks it.",
        ([TypePattern::STRING, TypePattern::T], TypePattern::T, Effect::Reads), |cx, call| old(cx, call, None));
    registry.generic("actor.old(path, otherwise)", "What one of the actor's fields held in the save, as in `\"Bag.gold\"`, or `otherwise` if the save lacks it.",
        ([ActorId::PATTERN, TypePattern::STRING, TypePattern::T], TypePattern::T, Effect::Reads), |cx, call| old(cx, call, Some(cx.get(call, 0))));
    registry.generic("restart(function)", "Starts each waiting call of a handler or a forked function again, as in `\"Story.on start\"`, in the next tick.",
        ([TypePattern::STRING], TypePattern::UNIT, Effect::Changes), restart);
    // Loading has started those calls again already. That a migration names them is what makes it no harm.
    registry.generic("restart_if_lost(function)", "Lets those waiting calls of a handler or a forked function start again that an edit keeps from resuming.",
        ([TypePattern::STRING], TypePattern::UNIT, Effect::Changes), |_, _| Ok(()));
}
