//! A game's state in words, for the overlay. Looking changes nothing.

use glam::DVec3;
use runewheel_vm::{Host, Scalar};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{ActorId, BreedId, Keeper, Life};

use crate::Game;

impl Game {
    /// The components whose scripts used the most fuel in the last tick, the costliest first.
    pub(crate) fn costliest(&self) -> Vec<(&str, u64)> {
        let components = &self.cartridge.program.types().components;
        let used = self.stage.ledger.fuel().filter(|&(_, fuel)| fuel > 0);
        let mut used: Vec<_> = used.map(|(id, fuel)| (&*components[id.index()].name, fuel)).collect();
        used.sort_by_key(|&(_, fuel)| std::cmp::Reverse(fuel));
        used
    }

    /// The actor after another in spawn order, or before it. Past either end there is none, and then the other end.
    pub(crate) fn neighbour(&self, actor: Option<ActorId>, is_after: bool) -> Option<ActorId> {
        let world = &self.stage.world;
        let mut rows: Vec<_> = world.rows().filter(|&row| world[row].life() != Life::Released).collect();
        if !is_after {
            rows.reverse();
        }
        let passed = rows.iter().position(|&row| Some(world[row].id) == actor).map_or(0, |at| at + 1);
        rows.get(passed).map(|&row| world[row].id)
    }

    /// Where an actor is, and lines that give its breed, its fields and its waiting scripts. `None` once it is gone.
    pub(crate) fn describe(&mut self, id: ActorId) -> Option<(DVec3, Vec<String>)> {
        let cx = &self.parts().0;
        let world = &cx.host.world;
        let program = cx.program;
        let types = cx.program.types();
        let (row, actor) = world.row(id).map(|row| (row, world.at(row)))?;
        let fields = |component: runewheel_vm::ComponentId| {
            let record = &types.components[component.index()];
            let owner = id.to_slot();
            let kinds = [(false, world.fields(row, component)), (true, cx.host.constants(component, owner))];
            let fields = kinds.into_iter().flat_map(|(is_constant, slots)| {
                types.fields(record, is_constant).map(move |(field, at)| (field, &slots.unwrap_or_default()[at]))
            });
            fields
                .map(|(field, slots)| format!("{}={}", field.name, cx.glimpse(field.ty, slots)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let mut lines = vec![format!("{} {id}: {}", program.name(BreedId::KIND, actor.breed.to_slot()), fields(ACTOR))];
        for (position, part) in actor.parts().iter().enumerate() {
            let name = &types.components[part.component.index()].name;
            let state = if part.is_resting { " (rests)" } else { "" };
            lines.push(format!("{name}{state}: {}", fields(part.component)));
            for task in world.tasks(Keeper::Part(row, position)).take(8) {
                let Some(call) = task.fiber.calls(program).last() else { continue };
                let locals = call.locals.iter().filter(|(name, ..)| !name.starts_with('#') && *name != "self");
                let locals: String =
                    locals.map(|&(name, ty, slots)| format!(" {name}={}", cx.glimpse(ty, slots))).collect();
                let function = &program.module().functions[call.function.index()].name;
                let ticks = task.due.saturating_sub(world.tick());
                lines.push(format!("> {function}, line {}, waits {ticks}{locals}", call.span.line));
            }
        }
        Some((actor.place(), lines))
    }
}
