//! A game's state in words, for the overlay. Looking changes nothing.

use std::rc::Rc;

use std::time::Duration;

use glam::DVec3;
use runewheel_game::RunningGame;
use runewheel_vm::{CompactSort, Scalar};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{ActorId, BreedId, FiberOwner, Life, World};

/// How long things take in real time, which only the caller can know.
#[derive(Clone, Copy, Default)]
pub struct Timings {
    /// The time that one tick takes.
    pub tick: Duration,
    /// The time that making one frame's draw list takes.
    pub draw: Duration,
    /// The time from one frame to the next.
    pub frame: Duration,
}

/// The game's size and speed, and the components that have used the most fuel in the last tick.
pub(crate) fn summary(game: &RunningGame, timings: Timings) -> String {
    let (world, components) = (game.world(), &game.cartridge().program.types().components);
    let [tick, draw, frame] = [timings.tick, timings.draw, timings.frame].map(|time| time.as_secs_f64() * 1000.0);
    let mut used = Vec::from_iter(game.fuel_used().filter(|&(_, fuel)| fuel > 0));
    used.compact_sort_by_key(|&(_, fuel)| std::cmp::Reverse(fuel));
    let costliest: String =
        used.iter().take(4).map(|(id, fuel)| format!(" {}={fuel}", components[id.index()].name)).collect();
    format!(
        "tick {}: {} actors, {} waiting\ntick {tick:.2} ms, draw {draw:.2} ms, frame {frame:.1} ms\nfuel:{costliest}",
        game.tick(),
        world.population(),
        world.waiting()
    )
}

/// The actor after another in spawn order, or before it. Past either end there is none, and then the other end.
pub(crate) fn neighbour(world: &World, actor: Option<ActorId>, is_after: bool) -> Option<ActorId> {
    let mut rows: Vec<_> = world.rows().filter(|&row| world[row].life() != Life::Released).collect();
    if !is_after {
        rows.reverse();
    }
    let passed = rows.iter().position(|&row| Some(world[row].id) == actor).map_or(0, |at| at + 1);
    rows.get(passed).map(|&row| world[row].id)
}

/// Where an actor is, and lines that give its breed, its fields and its waiting fibers. `None` once it is gone.
pub(crate) fn describe(game: &mut RunningGame, id: ActorId) -> Option<(DVec3, Vec<String>)> {
    let (cartridge, row) = (Rc::clone(game.cartridge()), game.world().row(id)?);
    let program = &cartridge.program;
    let fields = |game: &mut RunningGame, component| {
        Vec::from_iter(game.glimpse_fields(id, component).iter().map(|(name, value)| format!("{name}={value}")))
            .join(" ")
    };
    let breed = program.name(BreedId::KIND, game.world()[row].breed.to_slot());
    let mut lines = vec![format!("{breed} {id}: {}", fields(game, ACTOR))];
    for (position, instance) in game.world().at(row).instances().to_vec().into_iter().enumerate() {
        let name = &program.types().components[instance.component.index()].name;
        let state = if instance.is_resting { " (rests)" } else { "" };
        lines.push(format!("{name}{state}: {}", fields(game, instance.component)));
        for task in Vec::from_iter(game.world().tasks(FiberOwner::Component(row, position)).take(8).cloned()) {
            let Some(call) = task.fiber.calls(program).last() else { continue };
            let locals = call.locals.iter().filter(|(name, ..)| !name.starts_with('#') && *name != "self");
            let locals: String =
                locals.map(|&(name, ty, slots)| format!(" {name}={}", game.glimpse(ty, slots))).collect();
            let function = &program.module().functions[call.function.index()].name;
            let ticks = task.due.saturating_sub(game.tick());
            lines.push(format!("> {function}, line {}, waits {ticks}{locals}", call.span.line));
        }
    }
    Some((game.world().at(row).place(), lines))
}
