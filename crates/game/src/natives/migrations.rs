//! What a `migration` can do that other code cannot: read the save's own values, and start handlers again.

use runewheel_vm::{Call, Effect, Fault, Fiber, Natives, Scalar, Shape};
use runewheel_world::{ActorId, Keeper, Phase};

use super::{STRING, UNIT};
use crate::handlers::{Cx, Handler, Moment};
use crate::stage::Stage;

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Migrations");
    let first = natives.signatures().len();
    let doc =
        "What a variable held in the save, as in `\"coins\"` or `\"stats.hp\"`, or `otherwise` if the save lacks it.";
    natives.add_raw("old(path, otherwise)", doc, [STRING, Shape::T], Shape::T, |cx, call| old(cx, call, None));
    let doc = "What one of its fields held in the save, as in `\"Bag.gold\"`, or `otherwise` if the save lacks it.";
    natives.add_raw("actor.old(path, otherwise)", doc, [ActorId::SHAPE, STRING, Shape::T], Shape::T, |cx, call| {
        old(cx, call, Some(cx.get(call, 0)))
    });
    natives.mark_from(first, Effect::Reads);
    let doc = "Starts each waiting call of a handler or a forked function again, as in `\"Story.on start\"`, in the next tick.";
    natives.add_raw("restart(function)", doc, [STRING], UNIT, restart).with(Effect::Changes);
}

fn old(cx: &mut Cx<'_>, call: Call<'_>, actor: Option<ActorId>) -> Result<(), Fault> {
    let at = 1 + usize::from(actor.is_some());
    let otherwise = cx.slots(call, at..at + cx.program.types().width(call.import.result));
    let saved = cx.host.old_values.get(&(call.span(cx.program), actor));
    let slots = saved.map_or(otherwise, |slots| slots).to_vec();
    cx.give(call, &slots)
}

fn restart(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let name = cx.machine.memory.heap.string(cx.slot(call, 0));
    let (program, Stage { cartridge, world, .. }) = (cx.program, &mut *cx.host);
    let function = cartridge.restarted_by(name, call.span(program));
    let function = function.ok_or_else(|| Fault::new(format_args!("there is no function `{name:.100}`")))?;
    cx.machine.fuel.burn(world.population() + world.waiting())?;
    let again = |fiber: &Fiber| (fiber.function(program) == Some(function)).then(|| fiber.restarted(program))?;
    world.replace_fibers(Keeper::Game, again);
    for row in world.rows() {
        for position in 0..world.at(row).parts().len() {
            let part = world.at(row).parts()[position];
            let start = cartridge.handlers[part.component.index()].of(Moment::Start).and_then(Handler::script);
            if part.phase == Phase::CutShort && start == Some(function) {
                world.set_phase(row, position, Phase::Ready);
            }
            world.replace_fibers(Keeper::Part(row, position), again);
        }
    }
    Ok(())
}
