//! Spawning and destroying actors, their places, their breeds and their owners.

use glam::{DVec2, DVec3};
use runewheel_vm::{Call, ComponentId, Effect, Fault, Scalar, TypeId, TypePattern};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{BreedId, Life};

use super::components::{SETTINGS, apply_settings, settings};
use crate::bind::{Actor, AsName, Breed, Context, Id, Registry, View};
use crate::sim::{Cx, spawn};

impl View<'_> {
    /// Whether an actor has not been destroyed.
    #[inline]
    #[doc(alias = "alive")]
    pub fn is_alive(&self, actor: Actor) -> bool {
        self.world().row(actor.0).is_some_and(|row| self.world()[row].is_alive())
    }

    /// An actor's position. Its [`Body`](runewheel_world::Body) has more.
    #[inline]
    #[track_caller]
    pub fn pos(&self, actor: Actor) -> DVec2 {
        self.row(actor).map_or(DVec2::ZERO, |row| self.world().at(row).pos())
    }

    /// An actor's position with its height.
    #[track_caller]
    pub fn place(&self, actor: Actor) -> DVec3 {
        self.row(actor).map_or(DVec3::ZERO, |row| self.world().at(row).place())
    }

    /// The breed that an actor was spawned from.
    #[inline]
    #[track_caller]
    pub fn breed(&self, actor: Actor) -> Breed {
        self.breed_id(actor).map_or("".into(), |id| Breed::of(self.cx.program, id.0))
    }

    #[inline]
    #[track_caller]
    fn breed_id(&self, actor: Actor) -> Option<Id<Breed>> {
        self.row(actor).map(|row| Id(self.world()[row].breed))
    }

    /// Whether an actor is of this breed or of a descendant.
    #[inline]
    #[track_caller]
    pub fn is(&self, actor: Actor, breed: impl AsName<Breed>) -> bool {
        let Some(own) = self.breed_id(actor) else { return false };
        self.breed_is(own, breed)
    }

    /// Whether a breed is `ancestor`, or a descendant of that.
    #[inline]
    #[track_caller]
    pub fn breed_is(&self, breed: impl AsName<Breed>, ancestor: impl AsName<Breed>) -> bool {
        let (Some(breed), Some(ancestor)) = (self.id(breed), self.id(ancestor)) else { return false };
        self.or_fault(self.cx.host.breed(breed)).is_some_and(|breed| breed.lineage.contains(&ancestor))
    }

    /// The breed that has a name, if there is one.
    pub fn find_breed(&self, name: &str) -> Option<Breed> {
        let found = self.find_computed(BreedId::KIND, name).filter(|_| name != runewheel_content::Breed::OF_MAPS);
        found.map(|id| Breed::of(self.cx.program, BreedId(id as u32)))
    }

    /// The descendants of a breed that can be spawned, mods' too, in the order in which they load.
    #[track_caller]
    pub fn descendants(&self, breed: impl AsName<Breed>) -> Vec<Breed> {
        let Some(id) = self.id(breed) else { return Vec::new() };
        let ids = self.or_fault(self.cx.host.breed(id)).map_or(&[][..], |breed| &breed.descendants);
        self.charge_fuel(self.built_in_fuel(ids.len()));
        ids.iter().map(|&id| Breed::of(self.cx.program, id)).collect()
    }

    /// The actor that this actor is attached to.
    #[inline]
    #[track_caller]
    pub fn owner(&self, actor: Actor) -> Option<Actor> {
        self.world()[self.row(actor)?].owner().map(Actor)
    }
}

impl Context<'_> {
    /// Spawns an actor of a breed. It is listed and drawn at once, and updated from the next tick.
    #[track_caller]
    pub fn spawn(&mut self, breed: impl AsName<Breed>, pos: DVec2) -> Actor {
        let Some(breed) = self.id(breed) else { return Actor::NOBODY };
        self.attempt(|cx| spawn(cx, breed, pos)).map_or(Actor::NOBODY, |row| self.actor(row))
    }

    /// Marks an actor, and all that it owns, to go at the tick's end. It is harmless if it has gone already.
    pub fn destroy(&mut self, actor: Actor) {
        self.doom(actor, Life::Destroyed);
    }

    /// Makes an actor go as [`destroy`](Self::destroy) does, without the `destroy` handlers.
    pub fn unload(&mut self, actor: Actor) {
        self.doom(actor, Life::Unloaded);
    }

    fn doom(&mut self, actor: Actor, life: Life) {
        if let Some(row) = self.world().row(actor.0) {
            self.world_mut().doom(row, life);
        }
    }

    /// Sets an actor's position.
    #[inline]
    #[track_caller]
    pub fn set_pos(&mut self, actor: Actor, pos: DVec2) {
        if let Some(row) = self.row(actor) {
            self.world_mut().set_pos(row, pos);
        }
    }

    /// Moves an actor by a step.
    #[inline]
    #[track_caller]
    pub fn move_by(&mut self, actor: Actor, step: DVec2) {
        self.set_pos(actor, self.pos(actor) + step);
    }

    /// Attaches `child` to `owner`, so that it follows, pauses, hides and dies with that.
    #[track_caller]
    pub fn attach(&mut self, child: Actor, owner: Actor) {
        if let (Some(child), Some(owner)) = (self.row(child), self.row(owner))
            && let Some(visited) = self.attempt(|cx| cx.host.world.attach(child, owner))
        {
            self.charge_fuel(self.built_in_fuel(64 + 16 * visited));
        }
    }

    /// Puts an actor at a position, where it appears at once: this tick's step is not interpolated.
    #[track_caller]
    pub fn teleport(&mut self, actor: Actor, pos: DVec2) {
        if let Some(row) = self.row(actor) {
            let world = self.world_mut();
            world.set_place(row, pos.extend(world.at(row).place().z));
            let count = world.mark_teleport(row);
            self.charge_fuel(10 * count);
        }
    }

    /// Frees an actor from its owner.
    #[track_caller]
    pub fn detach(&mut self, actor: Actor) {
        if let Some(row) = self.row(actor) {
            self.world_mut().detach(row);
        }
    }
}

fn spawn_with_settings(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let id = cx.get::<BreedId>(call, 0);
    let breed = cx.host.breed(id)?;
    let is_lacking = |id: ComponentId| id != ACTOR && !breed.components.iter().any(|it| it.id == id);
    if let Some((lacking, ..)) = settings(cx.program, call).find(|&(id, ..)| is_lacking(id)) {
        let name = &cx.program.types().components[lacking.index()].name;
        return Err(Fault::new(format_args!("`{}` has no {name} to set; give it one with `.add({name})`", breed.name)));
    }
    let row = spawn(cx, id, DVec2::new(cx.get(call, 1), cx.get(call, 2)))?;
    apply_settings(cx, call, row);
    cx.give(call, &[cx.host.world[row].id.to_slot()])
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Actors");
    registry.generic("spawn(breed, pos, settings…)", "Spawns an actor. It is listed and drawn at once, and updated from the next tick. Settings override its breed's values.",
        ([BreedId::PATTERN, TypePattern::Basic(TypeId::VEC2), SETTINGS], Actor::PATTERN, Effect::Changes), spawn_with_settings);
    registry.native("spawn(breed)", "Spawns an actor at (0, 0).", |cx: &mut Context, breed: Id<Breed>| cx.spawn(breed, DVec2::ZERO));
    registry.native("actor.alive()", "Whether the actor has not been destroyed.", |it: &View, actor| it.is_alive(actor));
    registry.native("actor.destroy()", "Marks the actor, and all that it owns, to go at the tick's end. Doing it twice is harmless.",
        |cx: &mut Context, actor| cx.destroy(actor));
    registry.native("actor.unload()", "Makes the actor go as `destroy` does, without the `on destroy` handlers.",
        |cx: &mut Context, actor| cx.unload(actor));
    registry.native("actor.place", "The actor's `pos` with its `z`.", |it: &View, actor| it.place(actor));
    registry.native("actor.breed", "The breed that the actor was spawned from.", |it: &View, actor| it.breed_id(actor).unwrap_or(Id(BreedId(0))));
    registry.native("actor.is(breed)", "Whether the actor is of this breed or of a descendant.",
        |it: &View, actor, breed: Id<Breed>| it.is(actor, breed));
    registry.native("breed.is(other)", "Whether the breed is the other, or a descendant of that.",
        |it: &View, breed: Id<Breed>, other: Id<Breed>| it.breed_is(breed, other));
    registry.native("find_breed(name)", "The breed that has this name, if there is one.",
        |it: &View, name: String| it.find_breed(&name));
    registry.native("descendants(breed)", "A new list of the breed's descendants that can be spawned, mods' too, in the order in which they load.",
        |it: &View, breed: Id<Breed>| it.descendants(breed));
    registry.native("actor.attach(owner)", "Attaches the actor to `owner`, so that it follows, pauses, hides and dies with that.",
        |cx: &mut Context, actor, owner| cx.attach(actor, owner));
    registry.native("actor.teleport(pos)", "Puts the actor at a position, where it appears at once: this tick's step is not interpolated.",
        |cx: &mut Context, actor, pos| cx.teleport(actor, pos));
    registry.native("actor.detach()", "Frees the actor from its owner.", |cx: &mut Context, actor| cx.detach(actor));
    registry.native("actor.owner", "The actor that this one is attached to.", |it: &View, actor| it.owner(actor));
}
