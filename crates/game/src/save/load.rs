//! Loading a save, which is also how hot reload takes on an edited game. A load that fails changes nothing.

use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_content::{Manifest, Topic};
use runewheel_vm::{
    Cause, Change, Edits, Fault, FunctionId, Harm, HeapReader, HeapWriter, Kind, Loss, Possible, Scalar, TypeId,
};
use runewheel_world::{ActorId, BreedId, ComponentStatus, FiberOwner, PlayerData};

use super::actors::{Builder, MISSING, requeue};
use super::migrations::Due;
use super::objects::{self, LevelEdit};
use super::{Adviser, Save, header, tiles};
use crate::cartridge::Changes;
use crate::sim::{Explanation, GameHost, Output, metered};
use crate::wire::{SAVE, SavedTask};
use crate::{Cartridge, Report, RunningGame, Snapshot};

/// Why a save was not loaded.
pub(crate) enum Refusal {
    /// All that edits have done to the save. At least one of these harms refuses it.
    Harms(Vec<Harm>),
    /// A cause that anyone may be told, and any report that is only for the game's maker.
    Other(String, Option<String>),
}

impl From<Loss> for Refusal {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Misfit(cause) => Self::Other(cause.text.clone(), None),
            Loss::Refused(cause) => Self::Other(cause, None),
            Loss::Invalid(problem) => Self::Other(SAVE.invalid(problem), None),
            Loss::Dropped => Self::Other(SAVE.invalid("it holds what is gone"), None),
        }
    }
}

/// How a save comes to be loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// The save is from a file, which may be of another game or have been made with other mods.
    Stored,
    /// The save is of the running game, which has been edited or is being checked.
    Live,
}

/// A state that still needs the work for which scripts must be able to run.
struct Rebuilt {
    state: Snapshot,
    /// The saved value of each variable, unless its initialiser must run.
    variables: Vec<Option<Vec<u64>>>,
    levels: Vec<LevelEdit>,
    due: Due,
    harms: Vec<Harm>,
}

impl RunningGame {
    /// Goes on from a save, with its own copy of the player's data.
    pub fn load(&mut self, save: &Save) -> Result<(), Explanation> {
        self.load_into(Rc::clone(&self.cartridge), save, None, Arrival::Stored)
    }

    /// Hot reloads an edited game, keeping the present state. A `start` that a fault cut short runs again.
    pub fn reload(&mut self, cartridge: Rc<Cartridge>) -> Result<(), Explanation> {
        let (save, data) = (self.save_without_player(), self.host.world.data.clone());
        let is_mended = |it: &Cartridge, id| match it.rust.is_in_rust(id) {
            // Scripts are checked against all that they name, but a fault in Rust may be mended in any file.
            true => it.content_hashes != save.core.content_hashes,
            false => it.content_hashes.scripts != save.core.content_hashes.scripts,
        };
        self.load_into(cartridge, &save, Some(&data), Arrival::Live)?;
        let world = &mut self.host.world;
        for (row, position) in
            Vec::from_iter(world.rows().flat_map(|row| (0..world.at(row).instances().len()).map(move |at| (row, at))))
        {
            let instance = world.at(row).instances()[position];
            if instance.status == ComponentStatus::CutShort && is_mended(&self.cartridge, instance.component) {
                world.set_status(row, position, ComponentStatus::Ready);
            }
        }
        Ok(())
    }

    /// Loads a save into any version of the game, with `data` in place of the save's own copy of the player's.
    ///
    /// The output gains a [`Report::Loss`] for each thing that an edit has kept from being restored.
    pub fn load_into(
        &mut self,
        cartridge: Rc<Cartridge>,
        save: &Save,
        data: Option<&PlayerData>,
        arrival: Arrival,
    ) -> Result<(), Explanation> {
        let adviser = Adviser::new(&cartridge, save);
        let harms =
            self.try_load(Rc::clone(&cartridge), save, data, arrival).map_err(|it| adviser.explain_refusal(&it))?;
        let versions = cartridge.manifest.mods.iter().filter(|_| arrival == Arrival::Stored).filter_map(|now| {
            let (name, then) = save.core.mods.iter().find(|(name, then)| *name == now.name && *then != now.version)?;
            Some(Report::Warning(format!("the mod `{name}` was {then:?}, and is now {:?}", now.version)))
        });
        let losses =
            harms.iter().map(|harm| Explanation { for_players: harm.to_string(), for_maker: adviser.line(harm) });
        self.host.output.reports.extend(versions.chain(losses.map(Report::Loss)));
        Ok(())
    }

    /// Loads a save as [`load_into`](Self::load_into) does, and gives the harms.
    pub(super) fn try_load(
        &mut self,
        cartridge: Rc<Cartridge>,
        save: &Save,
        data: Option<&PlayerData>,
        arrival: Arrival,
    ) -> Result<Vec<Harm>, Refusal> {
        let Rebuilt { mut state, variables, levels, due, harms } = rebuild(&cartridge, save, arrival, None)?;
        // What a later version has saved is whole there, so the player is better off updating than losing any of it.
        let is_later = arrival == Arrival::Stored && save.is_from_later_version(&cartridge.manifest);
        if harms.iter().any(|harm| harm.cause.refuses || is_later) {
            return Err(Refusal::Harms(harms));
        }
        let checked = cartridge.rust.check_world(&cartridge.program, &state.memory.heap, &state.world);
        checked.map_err(|cause| Refusal::Other("it holds a value that this game cannot read".into(), Some(cause)))?;
        self.carry_driver(&mut state)?;
        if let Some(data) = data {
            state.world.data.clone_from(data);
        }
        let before = self.restore(state);

        if let Err((cause, fault)) = self.complete(save, variables, levels, due) {
            let report = self.render(&fault);
            self.restore(before);
            // Of all that the scripts have put out for a game that is not to be, only what they said is of use.
            self.host.output = Output { reports: self.take_output().reports, ..Output::default() };
            return Err(Refusal::Other(cause.into(), Some(report)));
        }
        Ok(harms)
    }

    /// Does the part of a load that runs scripts or spawns. An error says what could not be done.
    fn complete(
        &mut self,
        save: &Save,
        variables: Vec<Option<Vec<u64>>>,
        levels: Vec<LevelEdit>,
        due: Due,
    ) -> Result<(), (&'static str, Fault)> {
        let (cartridge, holds_loose_values) =
            (Rc::clone(&self.cartridge), variables.contains(&None) || !due.values.is_empty());
        self.host.ledger.start_tick();
        let cx = &mut self.context();
        if holds_loose_values {
            // The values that have yet to be put in their places are not traced.
            cx.machine.memory.heap.postpone_collection();
        }
        for level in levels {
            metered(cx, FiberOwner::Game, |cx| level.apply(cx))
                .map_err(|it| ("a level's new objects cannot spawn", it))?;
        }
        for (at, value) in (cartridge.constants()..).zip(variables) {
            value.into_iter().for_each(|value| cx.machine.memory.push_global(&value));
            metered(cx, FiberOwner::Game, |cx| cx.initialise(at + 1))
                .map_err(|it| ("a new variable cannot be initialised", it))?;
        }
        let changes = Changes::new(&cartridge);
        let was_there = |owner: &str| save.core.mods.iter().any(|(name, _)| changes.is_mod(name, owner));
        self.spawn_start(|owner| owner.is_some_and(|it| !was_there(it)))
            .map_err(|it| ("a new mod cannot start", it))?;

        let cx = &mut self.context();
        cx.host.old_values = due.values;
        let run = |function: FunctionId| metered(cx, FiberOwner::Game, |cx| cx.call(function, &[]).map(drop));
        let migrated = due.functions.into_iter().try_for_each(run);
        cx.host.old_values.clear();
        if holds_loose_values {
            cx.collect();
        }
        migrated.map_err(|fault| ("it cannot be brought up to this version of the game", fault))
    }

    /// Takes the fiber that is in charge of the run along, so that a test can look at what it has loaded.
    pub(crate) fn carry_driver(&self, state: &mut Snapshot) -> Result<(), Loss> {
        let Some(task) = self.host.world.forked(self.driver) else { return Ok(()) };
        let cartridge = &*state.cartridge;
        let world = &mut state.world;
        let mut writer =
            HeapWriter::new(&self.cartridge.program, &self.machine.memory.heap, self.cartridge.constant_index());
        let due = world.tick() + task.due.saturating_sub(self.tick());
        let task = SavedTask { due, fork: task.fork, calls: writer.fiber(&task.fiber) };
        let (saved_heap, functions) = writer.finish();
        let wait_maps = self.cartridge.wait_maps_for(&functions);
        let wait_maps = wait_maps.iter().map(|(name, wait_map)| (&**name, *wait_map));
        let changes = Changes::new(cartridge).with_waits(wait_maps, &self.host.world.placeholder_locals);
        let mut reader = HeapReader::new(
            &saved_heap,
            &cartridge.program,
            &mut state.memory.heap,
            cartridge.constant_index(),
            &changes,
        )?;
        requeue(&mut reader, world, FiberOwner::Game, &[task])?;
        reader.fill()
    }
}

/// The harms that any save like this one would come to, whatever values it held.
pub(crate) fn audit(cartridge: &Rc<Cartridge>, save: &Save, possible: &Possible) -> Result<Vec<Harm>, Refusal> {
    Ok(rebuild(cartridge, save, Arrival::Stored, Some(possible))?.harms)
}

/// Refuses a save of another game, and one that needs a mod which is neither there nor declared to be gone.
fn check_origin(save: &Save, changes: &Changes<'_>) -> Vec<Harm> {
    let (manifest, game) = (&changes.cartridge.manifest, &save.core.game);
    let refusal =
        |subject, text| Harm::new(&Cause { refuses: true, ..Cause::new(Some(subject), Change::Gone, text) }, None, "");
    // A game that had neither an id nor a title may have been given any since.
    if game != manifest.id() && game != Manifest::default().id() {
        let text = format!("it belongs to the game {game:?}, and this is {:?}", manifest.id());
        return vec![refusal(Adviser::game_kind().named(game), text)];
    }
    let missing = save.core.mods.iter().filter_map(|(name, version)| {
        let subject = Topic::Mods.kind().named(name);
        let found = changes.find(&subject, &|name| manifest.mods.iter().any(|it| it.name == name));
        let needed = format!("`{name}` {version}");
        let text = format!("it needs the mod {}; put that in mods/, or give it with `--mod`", needed.trim_end());
        matches!(found, Err(Loss::Misfit(_))).then(|| refusal(subject, text))
    });
    missing.collect()
}

/// Builds a state from a save. Only the harms mean anything if one refuses it, or if `possible` makes this an audit.
fn rebuild(
    cartridge: &Rc<Cartridge>,
    save: &Save,
    arrival: Arrival,
    possible: Option<&Possible>,
) -> Result<Rebuilt, Refusal> {
    let (program, limits, core) = (&cartridge.program, cartridge.manifest.limits, &save.core);
    let changes = Changes::of_save(cartridge, &save.core, &save.authors);
    let mut harms = if arrival == Arrival::Stored { check_origin(save, &changes) } else { Vec::new() };
    if !harms.is_empty() {
        return Err(Refusal::Harms(harms));
    } else if core.actors.len() as u64 > limits.actors && possible.is_none() {
        return Err(Loss::Refused(format!("it has more than {} actors (limits.actors)", limits.actors)).into());
    }
    let mut memory = cartridge.memory.clone();
    // A game may hold twice its limit, and a tick's allocation on top before that is noticed.
    let room = limits.memory.saturating_mul(2).saturating_add(limits.tick_allocation);
    *memory.heap.allowance() = room.try_into().ok().filter(|_| possible.is_none()).unwrap_or(usize::MAX);
    let mut reader =
        HeapReader::new(&core.saved_heap, program, &mut memory.heap, cartridge.constant_index(), &changes)?;
    possible.into_iter().for_each(|possible| reader.audit(possible));
    let mut due = Due::new(save, &changes, &mut reader)?;

    let breeds = Vec::from_iter(core.breeds.iter().map(|breed| match changes.name(Topic::Breeds, &breed.name) {
        Err(Loss::Misfit(cause)) => {
            harms.push(Harm::new(&cause, None, ""));
            None
        }
        found => found.ok().map(|(id, is_replacement)| (BreedId(id), is_replacement)),
    }));
    let breeds = core.actors.iter().map(|actor| breeds.get(actor.breed as usize).copied().ok_or(MISSING));
    let actors = Vec::from_iter(core.actors.iter().zip(breeds.collect::<Result<Vec<_>, _>>()?));
    let dropped =
        IndexSet::<_>::from_iter(actors.iter().filter(|(_, breed)| breed.is_none()).map(|(actor, _)| actor.id));
    let mut header = header::restore(save, &changes, &reader.saved, &mut harms);
    header.free.extend(dropped.iter().map(|&id| ActorId::from_slot(id).successor()));
    cartridge.rust.registry.check_flags(&header.flags).map_err(Loss::Refused)?;
    let mut world = GameHost::empty_world(program);
    let kept = actors.iter().filter(|(_, breed)| breed.is_some());
    world.reopen(header, kept.map(|(actor, _)| ActorId::from_slot(actor.id))).map_err(Loss::Invalid)?;

    let (levels, placed) = objects::compare(save, &changes, &reader.saved, arrival);
    let mut variables = Variables::read(save, &changes, &due, &mut reader)?;
    let mut builder = Builder::new((save, &changes, &due), &mut reader, &mut world, possible.is_some());
    for (actor, breed) in actors.iter().filter_map(|&(actor, breed)| Some((actor, breed?))) {
        builder.actor(actor, breed, |owner| !dropped.contains(&owner), placed.get(&actor.id))?;
    }
    builder.world.check_owners().map_err(Loss::Invalid)?;
    requeue(builder.reader, builder.world, FiberOwner::Game, &core.tasks)?;
    builder.reader.fill()?;
    let is_usable = |reader: &HeapReader<'_>| possible.is_none() && !reader.is_refused();
    if is_usable(builder.reader) {
        builder.finish()?;
        variables.finish(&mut reader)?;
    }
    world.placeholder_locals = std::mem::take(&mut reader.placeholder_locals);
    world.placeholder_locals.extend(changes.unexamined_placeholder_locals());
    let follows_maps = is_usable(&reader) && core.content_hashes.all != cartridge.content_hashes.all;
    harms.extend(reader.harms.drain(..).filter(|harm| !due.excuses(harm)));
    harms.append(&mut due.harms);
    drop(reader);
    if follows_maps {
        harms.extend(tiles::follow(save, &changes, &mut memory.heap, &mut world)?);
    }
    let state = Snapshot { cartridge: Rc::clone(cartridge), memory, world };
    Ok(Rebuilt { state, variables: variables.values, levels, due, harms })
}

/// The values of a game's variables, as far as a save has them.
struct Variables<'a> {
    values: Vec<Option<Vec<u64>>>,
    /// The variables that a migration reads, only kept if they fit: each one's position, type and saved value.
    deferred: Vec<(usize, TypeId, SavedSlots<'a>)>,
}

/// A value as a save has it: its type there, and its slots.
type SavedSlots<'a> = (TypeId, &'a [u64]);

impl<'a> Variables<'a> {
    fn read(save: &'a Save, changes: &Changes<'_>, due: &Due, reader: &mut HeapReader<'_>) -> Result<Self, Loss> {
        let globals = &changes.cartridge.program.module().globals[changes.cartridge.constants()..];
        let mut vacant = HashMap::<_, _>::from_iter(globals.iter().enumerate().map(|(at, global)| (&*global.name, at)));
        let mut this = Self { values: vec![None; globals.len()], deferred: Vec::new() };
        // A variable that is there under its own name comes before one that had another.
        let (same, others): (Vec<_>, Vec<_>) =
            save.core.saved_heap.variables.iter().partition(|it| vacant.contains_key(&*it.0));
        for (name, ty, slots) in same.into_iter().chain(others) {
            let subject = Kind::Variable.named(name);
            let found = changes.find(&subject, &|name| vacant.contains_key(name));
            match found.map(|it| vacant.remove(&*it.path).unwrap_or_default()) {
                Ok(at) if due.taken.contains(&subject) => this.deferred.push((at, globals[at].ty, (*ty, slots))),
                Ok(at) => {
                    let (place, mut value) = (Kind::Variable.named(&globals[at].name), Vec::new());
                    this.values[at] = reader.keep((*ty, slots), globals[at].ty, &place, &mut value)?.then_some(value);
                }
                Err(Loss::Misfit(cause)) if !due.taken.contains(&subject) => {
                    reader.harm(Harm::new(&cause, None, "a value is lost"))?
                }
                Err(_) => {}
            }
        }
        Ok(this)
    }

    fn finish(&mut self, reader: &mut HeapReader<'_>) -> Result<(), Loss> {
        self.deferred.iter().try_for_each(|&(at, ty, saved)| reader.salvage(saved, ty).map(|it| self.values[at] = it))
    }
}
