//! Spawning, destroying, groups, owners and events.

use glam::DVec2;
use runewheel_lang::Namespace;
use runewheel_vm::{Bound, Call, Effect, Fault, Natives, Scalar, Shape, TypeId, Variable};
use runewheel_world::{ActorId, BreedId, GroupId, Life, Row, builtin};
use smallvec::SmallVec;

use super::components::{SETTINGS, apply_settings, settings};
use super::{UNIT, VEC2};
use crate::handlers::{self, Cx};
use crate::stage::Stage;
use crate::templates;

const ACTOR: Shape = ActorId::SHAPE;
const EVENT: Shape = Shape::Variable(Variable::T, Bound::Event);

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Actors");
    let doc = "A new actor. It is listed and drawn at once, and updated from the next tick. Settings override its breed's values.";
    natives
        .add_raw("spawn(breed, pos, settings…)", doc, [BreedId::SHAPE, VEC2, SETTINGS], ACTOR, spawn)
        .with(Effect::Changes);
    natives.add_raw("spawn(breed)", "A new actor at (0, 0).", [BreedId::SHAPE], ACTOR, spawn).with(Effect::Changes);
    natives.add("actor.alive()", "Whether it has not been destroyed.", |stage: &Stage, id: ActorId| {
        stage.world.row(id).is_some_and(|row| stage.world[row].is_alive())
    });
    let mut doom = |usage, doc, life| {
        natives.add(usage, doc, move |stage: &mut Stage, id: ActorId| {
            stage.world.row(id).into_iter().for_each(|row| stage.world.doom(row, life))
        });
    };
    doom(
        "actor.destroy()",
        "Marks it, and all that it owns, to go at the tick's end. Doing it twice is harmless.",
        Life::Destroyed,
    );
    doom("actor.unload()", "As `destroy`, without the `on destroy` handlers.", Life::Unloaded);
    natives.add("actor.breed", "What it was spawned from.", |stage: &Stage, id: ActorId| {
        stage.row(id).map(|row| stage.world[row].breed)
    });
    natives.add(
        "actor.is(breed)",
        "Whether it is of this breed or of a descendant.",
        |stage: &Stage, id: ActorId, breed: BreedId| {
            stage.row(id).and_then(|row| stage.breed(stage.world[row].breed)).map(|own| own.lineage.contains(&breed))
        },
    );
    natives.add(
        "breed.is(other)",
        "Whether it is that breed or a descendant.",
        |stage: &Stage, id: BreedId, other: BreedId| stage.breed(id).map(|own| own.lineage.contains(&other)),
    );
    let doc = "A new list of its descendants that can be spawned, mods' too, in the order in which they load.";
    let descendants =
        natives.add_raw("descendants(breed)", doc, [BreedId::SHAPE], BreedId::SHAPE.list(), |cx, call| {
            let ids: Vec<_> = cx.host.breed(cx.get(call, 0))?.descendants.iter().map(|id| id.to_slot()).collect();
            cx.machine.fuel.burn(ids.len())?;
            let list = cx.machine.memory.heap.new_object(call.import.result, &ids)?;
            cx.give(call, &[list])
        });
    descendants.with(Effect::Reads);

    let attach = natives.add_raw(
        "actor.attach(owner)",
        "From now on it follows, pauses, hides and dies with `owner`.",
        [ACTOR, ACTOR],
        UNIT,
        |cx, call| {
            let seen = cx
                .host
                .world
                .attach(cx.host.row(cx.get(call, 0))?, cx.host.row(cx.get(call, 1))?)
                .map_err(Fault::new)?;
            cx.machine.fuel.burn(64 + 16 * seen)
        },
    );
    attach.with(Effect::Changes);
    natives.add("actor.detach()", "Frees it from its owner.", |stage: &mut Stage, id: ActorId| {
        stage.row(id).map(|row| stage.world.detach(row))
    });
    natives.add("actor.owner", "What it is attached to.", |stage: &Stage, id: ActorId| {
        stage.row(id).map(|row| stage.world[row].owner())
    });

    natives.section("Events");
    let first = natives.signatures().len();
    natives.add_raw(
        "actor.send(event)",
        "Runs its handlers for the event now, each up to its first wait.",
        [ACTOR, EVENT],
        UNIT,
        |cx, call| {
            let row = cx.host.row(cx.get(call, 0))?;
            deliver(cx, call, 1, std::iter::once(row))
        },
    );
    natives.add_raw("broadcast(event)", "Sends it to every actor, in spawn order.", [EVENT], UNIT, |cx, call| {
        // Even those that are destroyed have to be passed over.
        cx.machine.fuel.burn(cx.host.world.population())?;
        deliver(cx, call, 0, cx.host.world.rows())
    });
    natives.mark_from(first, Effect::Changes);

    natives.section("Groups");
    let doc = "A new list of its living, active actors, in spawn order.";
    group_native(natives, ("group(name)", doc), ACTOR.list(), Effect::Reads, |cx, call, group| {
        let members = cx.host.world.members(Some(group));
        give_present(cx, call, members.collect())
    });
    let doc = "Stops its actors' updates, touches and waits. They are still drawn, and still get events.";
    group_native(natives, ("pause(group)", doc), UNIT, Effect::Changes, |cx, _, group| {
        cx.host.world.set_paused(group, true);
        Ok(())
    });
    group_native(natives, ("resume(group)", "Lets it go on."), UNIT, Effect::Changes, |cx, _, group| {
        cx.host.world.set_paused(group, false);
        Ok(())
    });
    group_native(natives, ("paused(group)", "Whether it is paused."), bool::SHAPE, Effect::Reads, |cx, call, group| {
        cx.give(call, &[cx.host.world.is_group_paused(group).into()])
    });
    natives.add(
        "actor.in_group(group)",
        "Whether it belongs to this group.",
        |stage: &Stage, id: ActorId, group: GroupId| stage.row(id).map(|row| stage.world[row].group() == Some(group)),
    );
}

fn spawn(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let id = cx.get::<BreedId>(call, 0);
    let has_pos = call.import.params.len() > 1;
    let breed = cx.host.breed(id)?;
    if let Some((lacking, ..)) = settings(cx.program, call)
        .find(|(id, ..)| *id != builtin::ACTOR && !breed.components.iter().any(|it| it.id == *id))
    {
        let name = &cx.program.types().components[lacking.index()].name;
        return Err(Fault::new(format_args!("`{}` has no {name} to set; give it one with `.add({name})`", breed.name)));
    }
    let pos = if has_pos { DVec2::new(cx.get(call, 1), cx.get(call, 2)) } else { DVec2::ZERO };
    let row = templates::spawn(cx, id, pos)?;
    apply_settings(cx, call, row);
    cx.give(call, &[cx.host.world[row].id.to_slot()])
}

/// Sends the event that is the last argument, and starts at `offset`.
fn deliver(cx: &mut Cx<'_>, call: Call<'_>, offset: usize, rows: impl Iterator<Item = Row>) -> Result<(), Fault> {
    let event = call.import.params[offset];
    let arguments = SmallVec::<[u64; 8]>::from_slice(cx.slots(call, offset..offset + cx.program.types().width(event)));
    let is_alive = |stage: &Stage, row: Row| stage.world[row].is_alive();
    handlers::deliver(cx, rows, is_alive, event, |_, out| {
        out.extend_from_slice(&arguments);
        Ok(())
    })
}

/// Gives a list of those of `rows` that are listed.
pub(super) fn give_present(cx: &mut Cx<'_>, call: Call<'_>, rows: Vec<Row>) -> Result<(), Fault> {
    let world = &cx.host.world;
    let living: Vec<_> = rows.into_iter().filter(|&row| world[row].life() != Life::Released).collect();
    cx.machine.fuel.burn(4 * living.len())?;
    let ids: Vec<_> =
        living.into_iter().filter(|&row| world.is_present(row)).map(|row| world[row].id.to_slot()).collect();
    let list = cx.machine.memory.heap.new_object(call.import.result, &ids)?;
    cx.give(call, &[list])
}

/// Adds a native that takes a group: as a literal, which is checked before the game runs, or as any string.
fn group_native(
    natives: &mut Natives<Stage>,
    (usage, doc): (&str, &str),
    result: Shape,
    effect: Effect,
    body: fn(&mut Cx<'_>, Call<'_>, GroupId) -> Result<(), Fault>,
) {
    natives
        .add_raw(usage, doc, [GroupId::SHAPE], result.clone(), move |cx, call| body(cx, call, cx.get(call, 0)))
        .with(effect);
    let doc = "The same, by a name that is only known when it runs. Faults if there is no such group.";
    let by_name = natives.add_raw(usage, doc, [Shape::Basic(TypeId::STRING)], result, move |cx, call| {
        let name = cx.machine.memory.heap.string(cx.slot(call, 0));
        let cartridge = &cx.host.cartridge;
        let caller = cx.host.account(cx.host.keeper);
        let game = Namespace::default();
        let declared = cartridge.notes.declaration(caller);
        let namespace = declared.map_or(&game, |span| cartridge.sources.namespace(span.file));
        cx.machine.fuel.burn(name.len() * (1 + namespace.mods.len()))?;
        match cx.program.names(GroupId::KIND).and_then(|names| namespace.find(name, names)) {
            Some(id) => body(cx, call, GroupId(id as u32)),
            None => Err(Fault::new(format_args!("there is no group `{name:.100}`"))),
        }
    });
    by_name.with(effect);
}
