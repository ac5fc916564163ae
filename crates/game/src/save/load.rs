//! Loading a save, which is also how an edited game is taken on while it runs. A load that fails changes nothing.

use std::rc::Rc;

use runewheel_vm::{Edits, ImageReader, ImageWriter, Loss};
use runewheel_world::builtin::{ImageId, SoundId};
use runewheel_world::{ActionId, BreedId, Burst, GroupId, Keeper, Music, PlayerData, World};

use super::edits::Changes;
use super::parts::{Builder, follow_breeds, requeue};
use super::{SAVE, Save, SavedTask};
use crate::handlers::metered;
use crate::rust::kit::Tiles;
use crate::stage::Stage;
use crate::{Cartridge, Game, Report, Snapshot};

/// A state that only lacks its variables.
struct Rebuilt {
    state: Snapshot,
    /// The saved value of each, unless its initialiser must run.
    variables: Vec<Option<Vec<u64>>>,
    warnings: Vec<String>,
}

fn explain(loss: Loss) -> String {
    match loss {
        Loss::Misfit(cause) | Loss::Refused(cause) => cause,
        Loss::Invalid(problem) => SAVE.invalid(problem),
    }
}

impl Game {
    /// Goes on from a save. The listener is warned of what an edit has kept from being restored.
    pub fn load(&mut self, save: &Save) -> Result<(), String> {
        self.load_own(Rc::clone(&self.cartridge), save, None)
    }

    /// The same, into any version of the game, and with the player's `data` as it is now in place of the save's.
    pub(crate) fn load_own(
        &mut self,
        cartridge: Rc<Cartridge>,
        save: &Save,
        data: Option<&PlayerData>,
    ) -> Result<(), String> {
        let id = cartridge.manifest.id();
        if save.game != id {
            let help = format!("if this game was renamed, put `id = {:?}` in its game.toml", save.game);
            return Err(format!("it belongs to the game {:?}, and this is {id:?}; {help}", save.game));
        }
        let warnings = check_mods(&cartridge, save)?;
        self.load_into(cartridge, save, data)?;
        for warning in warnings {
            self.stage.tell(Report::Warning(warning));
        }
        Ok(())
    }

    /// Goes on with an edited game, and the state that it has now.
    pub fn reload(&mut self, cartridge: Rc<Cartridge>) -> Result<(), String> {
        self.load_into(cartridge, &self.save(), None)
    }

    pub(crate) fn load_into(
        &mut self,
        cartridge: Rc<Cartridge>,
        save: &Save,
        data: Option<&PlayerData>,
    ) -> Result<(), String> {
        let mut rebuilt = rebuild(cartridge, save).map_err(explain)?;
        self.carry_driver(&mut rebuilt.state).map_err(explain)?;
        if let Some(data) = data {
            rebuilt.state.world.data.clone_from(data);
        }
        let before = self.restore(rebuilt.state);
        if let Err(report) = self.fill_variables(rebuilt.variables) {
            self.restore(before);
            return Err(format!("a new variable cannot be initialised\n{report}"));
        }
        if let Err(fault) =
            self.spawn_start(|owner| owner.is_some_and(|it| save.mods.iter().all(|(name, _)| name != it)))
        {
            let report = self.render(&fault);
            self.restore(before);
            return Err(format!("a new mod cannot start\n{report}"));
        }
        for warning in rebuilt.warnings {
            self.stage.tell(Report::Warning(warning));
        }
        Ok(())
    }

    fn fill_variables(&mut self, variables: Vec<Option<Vec<u64>>>) -> Result<(), String> {
        let first = self.cartridge.constants();
        let is_any_new = variables.contains(&None);
        let cx = &mut self.parts().0;
        if is_any_new {
            // The values that have yet to be put in their places are not traced.
            cx.machine.memory.heap.postpone_collection();
        }
        let filled = (first..).zip(variables).try_for_each(|(at, value)| {
            if let Some(value) = value {
                cx.machine.memory.push_global(&value);
            }
            metered(cx, Keeper::Game, |cx| cx.initialise(at + 1))
        });
        if is_any_new {
            cx.collect();
        }
        filled.map_err(|fault| self.render(&fault))
    }

    /// Takes the fiber that is in charge of the run along, so that a test can look at what it has loaded.
    fn carry_driver(&self, state: &mut Snapshot) -> Result<(), Loss> {
        let Some(task) = self.stage.world.forked(self.driver) else { return Ok(()) };
        let cartridge = &*state.cartridge;
        let world = &mut state.world;
        let mut writer =
            ImageWriter::new(&self.cartridge.program, &self.machine.memory.heap, self.cartridge.landmarks());
        let due = world.tick() + task.due.saturating_sub(self.tick());
        let task = SavedTask { due, fork: task.fork, calls: writer.fiber(&task.fiber) };
        let (image, functions) = writer.finish();
        let name = |id: runewheel_vm::FunctionId| &*self.cartridge.program.module().functions[id.index()].name;
        let outlines = functions.into_iter().map(|id| (name(id), self.cartridge.outline(id)));
        let changes = Changes::new(cartridge, outlines, &self.stage.world.blanks);
        let mut reader =
            ImageReader::new(&image, &cartridge.program, &mut state.memory.heap, cartridge.landmarks(), &changes)?;
        requeue(&mut reader, world, Keeper::Game, &[task])?;
        reader.finish().map(drop)
    }
}

fn rebuild(cartridge: Rc<Cartridge>, save: &Save) -> Result<Rebuilt, Loss> {
    let program = &cartridge.program;
    let limits = cartridge.manifest.limits;
    let mut memory = cartridge.memory.clone();
    let mut world = Stage::empty_world(program, 0);
    // A game may hold twice its limit, and a tick's allocation on top before that is noticed.
    let room = limits.memory.saturating_mul(2).saturating_add(limits.tick_allocation);
    *memory.heap.allowance() = room.try_into().unwrap_or(usize::MAX);
    if save.actors.len() as u64 > limits.actors {
        return Err(Loss::Refused(format!("it has more than {} actors (limits.actors)", limits.actors)));
    }
    world.reopen(&save.counters, save.actors.iter().map(|actor| actor.id)).map_err(Loss::Invalid)?;
    cartridge.rust.extension.check_flags(&world.flags).map_err(Loss::Refused)?;
    world.memory_excess = world.memory_excess.min(limits.memory);
    restore_switches(&cartridge, save, &mut world);

    let changes =
        Changes::new(&cartridge, save.outlines.iter().map(|(name, outline)| (&**name, outline)), &save.blanks);
    let breeds = save.breeds.iter().map(|breed| Ok(BreedId(changes.name(BreedId::KIND, &breed.name)? as u32)));
    let breeds = breeds.collect::<Result<Vec<_>, Loss>>()?;
    let reader = ImageReader::new(&save.image, program, &mut memory.heap, cartridge.landmarks(), &changes)?;
    let mut builder = Builder::new(&cartridge, save, reader, &mut world);
    let variables = builder.reader.variables()?;
    save.actors.iter().try_for_each(|actor| builder.actor(actor, &breeds))?;
    let (mut warnings, inherited) = builder.finish()?;
    world.blanks.extend(changes.unexamined_blanks());
    follow_breeds(&cartridge, inherited, &mut memory.heap, &mut world)?;
    let levels = world
        .rows()
        .filter(|_| save.digests != cartridge.digests)
        .filter_map(|row| world.fields(row, cartridge.tilemap));
    let mut levels = levels.filter_map(|slots| Tiles::read(slots, &cartridge.assets, &memory.heap, program.types()));
    let lost =
        "some changed cells of a level are not shown, as their layer or their tileset is gone or has another name";
    warnings.extend(levels.any(|it| it.has_lost_changes()).then(|| lost.into()));
    Ok(Rebuilt { state: Snapshot { cartridge, memory, world }, variables, warnings })
}

/// A save is not made to do without a mod. Gives a warning for each that has another version now.
fn check_mods(cartridge: &Cartridge, save: &Save) -> Result<Vec<String>, String> {
    let (mut missing, mut warnings) = (Vec::new(), Vec::new());
    for (name, version) in &save.mods {
        match cartridge.manifest.mods.iter().find(|it| it.name == *name).map(|it| &it.version) {
            None => missing.push(format!("`{name}` {version}").trim_end().to_owned()),
            Some(now) if now != version => {
                warnings.push(format!("the mod `{name}` was {version:?}, and is now {now:?}"))
            }
            Some(_) => {}
        }
    }
    match &missing[..] {
        [] => Ok(warnings),
        [one] => Err(format!("it needs the mod {one}; put that in mods/, or give it with `--mod`")),
        all => Err(format!("it needs the mods {}; put those in mods/, or give them with `--mod`", all.join(", "))),
    }
}

/// The actions that are held, the groups that are paused, the effects and the components that are off, as far as those still exist.
fn restore_switches(cartridge: &Cartridge, save: &Save, world: &mut World) {
    let find = |kind, name: &String| Some(cartridge.program.names(kind)?.get_index_of(name)? as u32);
    for (name, action) in &save.actions {
        if let Some(id) = find(ActionId::KIND, name) {
            *world.actions.get_mut(ActionId(id)) = *action;
        }
    }
    world.effects.bursts.extend(save.bursts.iter().cloned().map(|(spray, image, group)| Burst {
        spray,
        image: image.and_then(|name| find(ImageId::KIND, &name)).map(ImageId),
        group: group.and_then(|name| find(GroupId::KIND, &name)).map(GroupId),
    }));
    if let Some((name, volume @ 0.0..=4.0)) = &save.music {
        world.effects.music = Music { sound: find(SoundId::KIND, name).map(SoundId), volume: *volume, fade: 0 };
    }
    for id in save.paused_groups.iter().filter_map(|name| find(GroupId::KIND, name)) {
        world.set_paused(GroupId(id), true);
    }
    let components = cartridge.program.types().components.iter().zip((0..).map(runewheel_vm::ComponentId));
    let banned = components
        .filter(|&(record, id)| save.banned.contains(&record.name) && cartridge.is_unmended(id, save.digests));
    world.banned = banned.map(|(_, id)| id).collect();
}
