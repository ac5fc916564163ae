//! Bringing the actors that a map placed into line with that map as it is now.
//!
//! What play has not touched follows the map: a place, a turn, a property, or the actor as a whole if its object has
//! been deleted. An edit during play moves or deletes an actor whatever it has been through. An object that is new
//! spawns. One whose actor was destroyed stays listed, and so stays gone.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, DVec3};
use hashbrown::HashMap;
use runewheel_content::Topic;
use runewheel_vm::{CompactSort, ComponentId, Fault, Heap, Loss, Scalar, Types};
use runewheel_world::builtin::{ACTOR, MapId};
use runewheel_world::{ActorId, Body, Level, Life, Row};

use super::{Arrival, Save};
use crate::cartridge::Changes;
use crate::features::tilemap::levels::{Placement, placed};
use crate::sim::Cx;
use crate::wire::{SavedActor, SavedLevel, SavedPlacement};
use crate::{Cartridge, RunningGame};

/// How far an actor may be from where it was placed, and count as unmoved. Following a level leaves a little rounding.
const TOLERANCE: f64 = 1e-6;

/// For each actor, the fields that still have its map's value, each by its component and its first slot.
pub(super) type GivenFields = HashMap<Row, Vec<(ComponentId, u32)>>;

/// A saved actor whose object is still in its map.
pub(super) struct Placed<'a> {
    then: &'a SavedPlacement,
    /// The fields that the object gives a value now.
    now: Vec<(ComponentId, usize)>,
}

impl Placed<'_> {
    /// Whether a field had the map's value when it was saved.
    pub(super) fn was_given(&self, component: ComponentId, slot: usize) -> bool {
        self.then.given.contains(&(component, slot as u32))
    }

    pub(super) fn gives(&self, component: ComponentId, slot: usize) -> bool {
        self.now.contains(&(component, slot))
    }
}

/// The slots of `Actor` that an object gives, as if its level were at the origin.
fn body_of(placement: &Placement<'_>, cartridge: &Cartridge) -> Vec<u64> {
    let (types, mut body) = (cartridge.program.types(), cartridge.templates[ACTOR.0].fields.clone());
    Body::set_place_in(&mut body, placement.offset());
    Body::ROTATION.set(&mut body, placement.rotation);
    for (_, field, value) in placement.spawn.fields.iter().filter(|(component, ..)| *component == ACTOR) {
        let (record, mut slots) = (&types.components[ACTOR.index()], Vec::new());
        // None of its fields refers to a heap.
        if Heap::new(&[]).write(types, record.fields[*field].ty, value, &mut slots).is_ok() {
            body[types.slots(record, *field)].copy_from_slice(&slots);
        }
    }
    body
}

fn place_in(body: &[u64]) -> DVec3 {
    if body.len() > Body::Z.slot { Body::place_in(body) } else { DVec3::NAN }
}

/// Whether an actor is still attached to its level, and where that placed it.
fn is_unmoved(actor: &SavedActor, level: &SavedLevel, then: &SavedPlacement) -> bool {
    let anchor = actor.attachment.filter(|&(owner, _)| owner == level.actor).map(|(_, anchor)| DVec3::from(anchor));
    anchor.is_some_and(|anchor| place_in(&actor.body).abs_diff_eq(anchor + place_in(&then.body), TOLERANCE))
}

/// Whether play has left no trace on an actor. What the engine's own components do, such as animating, is none.
fn is_untouched(actor: &SavedActor, level: &SavedLevel, then: &SavedPlacement, save: &Save, types: &Types) -> bool {
    let has_its_components =
        save.core.breeds.get(actor.breed as usize).is_some_and(|it| it.components.len() == actor.instances.len());
    let is_as_given = |instance: &crate::wire::SavedComponent| {
        let Some(record) = types.components.get(instance.component.index()) else { return false };
        let mut own = types.fields(record, false).zip(0..).filter(|(_, position)| instance.own.contains(position));
        !instance.is_added
            && (record.hosted || own.all(|((_, at), _)| then.given.contains(&(instance.component, at.start as u32))))
    };
    is_unmoved(actor, level, then) && has_its_components && actor.instances.iter().all(is_as_given)
}

impl RunningGame {
    /// The game's levels as they are saved, and the fields of each actor that still have a map's value.
    pub(super) fn save_levels(&self, levels: &BTreeMap<ActorId, Rc<Level>>) -> (Vec<SavedLevel>, GivenFields) {
        let (world, program) = (&self.host.world, &self.cartridge.program);
        let (types, mut all_given, mut saved) = (program.types(), HashMap::new(), Vec::new());
        for (actor, level) in levels {
            let mut placements = HashMap::new();
            for (row, placement) in placed(&self.cartridge, world, level) {
                let is_untouched = |&(component, slot): &(ComponentId, usize)| {
                    let instance =
                        world.at(row).instances().iter().find(|it| it.component == component && !it.is_added);
                    let field =
                        types.fields(&types.components[component.index()], false).find(|(_, at)| at.start == slot);
                    instance.zip(field).is_some_and(|(instance, (field, at))| !self.is_own(instance, field.ty, at))
                };
                let given = Vec::from_iter(placement.given(types).filter(is_untouched).map(|(id, at)| (id, at as u32)));
                all_given.insert(row, given.clone());
                placements.insert(placement.id, SavedPlacement { body: body_of(&placement, &self.cartridge), given });
            }
            let objects =
                level.objects.iter().map(|(id, actor)| (*id, actor.to_slot(), placements.remove(id))).collect();
            let map = program.name(MapId::KIND, level.map.to_slot()).into();
            saved.push(SavedLevel { actor: actor.to_slot(), map, objects });
        }
        (saved, all_given)
    }
}

/// A saved level, and what is to be done with its actors.
pub(super) struct LevelEdit {
    actor: ActorId,
    /// The level's map and objects, unless the map is declared to be gone.
    level: Option<Level>,
    /// How far the map's origin has moved under its contents, as when it has grown on its left.
    origin_step: DVec2,
    /// Each actor whose object has been moved, turned or scaled, with the new value of each changed slot of `Actor`.
    bodies: Vec<(ActorId, Vec<(usize, u64)>)>,
    /// The actors that go with their objects.
    deleted: Vec<ActorId>,
}

/// Compares a save's levels with their maps. Gives an edit for each, and the actors that go on following a map.
pub(super) fn compare<'a>(
    save: &'a Save,
    changes: &Changes<'_>,
    types: &Types,
    arrival: Arrival,
) -> (Vec<LevelEdit>, HashMap<u64, Placed<'a>>) {
    let cartridge = changes.cartridge;
    let actors =
        HashMap::<_, _>::from_iter(save.core.actors.iter().filter(|_| !save.levels.is_empty()).map(|it| (it.id, it)));
    let (mut edits, mut following, mut maps) = (Vec::new(), HashMap::new(), HashMap::new());
    for saved in save.levels.iter().filter(|level| actors.contains_key(&level.actor)) {
        let actor = ActorId::from_slot(saved.actor);
        let map = match changes.name(Topic::Maps, &saved.map) {
            Ok((map, false)) => map,
            Err(Loss::Dropped) => {
                edits.push(LevelEdit {
                    actor,
                    level: None,
                    origin_step: DVec2::ZERO,
                    bodies: vec![],
                    deleted: vec![actor],
                });
                continue;
            }
            // The objects of a map that takes another's place have nothing to do with that one's.
            _ => continue,
        };
        let Some(file) = cartridge.assets.maps.items.get(map as usize) else { continue };
        let placements = &*maps.entry(map).or_insert_with(|| Placement::all(file));
        let place = place_in(&actors[&saved.actor].body);
        let origin_step = origin_step(saved, place.truncate(), cartridge.world_position(MapId(map)), placements);
        let level_place = (arrival == Arrival::Live).then_some(place);
        let (mut objects, mut bodies, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
        for (id, actor, then) in saved.objects.iter().filter(|(_, actor, _)| ActorId::from_slot(*actor).is_possible()) {
            objects.push((*id, ActorId::from_slot(*actor)));
            let Some((then, actor)) = then.as_ref().zip(actors.get(actor)) else { continue };
            let breed =
                save.core.breeds.get(actor.breed as usize).and_then(|it| changes.name(Topic::Breeds, &it.name).ok());
            let now = Placement::find(placements, *id).filter(|it| Some(it.spawn.breed.0) == breed.map(|(id, _)| id));
            if let Some(now) = now {
                following.insert(actor.id, Placed { then, now: now.given(cartridge.program.types()).collect() });
                let mut body = body_of(&now, cartridge);
                Body::POS.set(&mut body, now.offset().truncate() + origin_step);
                let moves = follow_body(actor, saved, then, &body, level_place);
                bodies.extend((!moves.is_empty()).then(|| (ActorId::from_slot(actor.id), moves)));
            } else if arrival == Arrival::Live || is_untouched(actor, saved, then, save, types) {
                deleted.extend(objects.pop().map(|(_, actor)| actor));
            }
        }
        objects.compact_sort();
        edits.push(LevelEdit { actor, level: Some(Level { map: MapId(map), objects }), origin_step, bodies, deleted });
    }
    (edits, following)
}

/// How far a level's origin has moved while its contents have stayed. That shows in a level which is no longer where its
/// world has it, though one of its objects is.
fn origin_step(level: &SavedLevel, pos: DVec2, in_world: Option<DVec2>, placements: &[Placement<'_>]) -> DVec2 {
    let has_stayed = |step: &DVec2| {
        level.objects.iter().any(|(id, _, then)| {
            let both = then.as_ref().zip(Placement::find(placements, *id));
            both.is_some_and(|(then, now)| {
                place_in(&then.body).truncate().abs_diff_eq(now.offset().truncate() + *step, TOLERANCE)
            })
        })
    };
    in_world.map(|it| it - pos).filter(|step| *step != DVec2::ZERO).filter(has_stayed).unwrap_or_default()
}

/// The slots of `Actor` that an object has changed and play has not, each with its new value. Given where the level is,
/// an actor goes to its object's new place even if it has moved.
fn follow_body(
    actor: &SavedActor,
    level: &SavedLevel,
    then: &SavedPlacement,
    now: &[u64],
    level_place: Option<DVec3>,
) -> Vec<(usize, u64)> {
    let step = place_in(now) - place_in(&then.body);
    let place = is_unmoved(actor, level, then).then(|| place_in(&actor.body) + step);
    let place = place.or(level_place.map(|it| it + place_in(now))).filter(|_| step != DVec3::ZERO);
    let place = place.into_iter().flat_map(|place| place.to_array().map(f64::to_bits)).enumerate();
    let others = (0..).zip(actor.body.iter().zip(&then.body).zip(now)).skip(Body::ROTATION.slot);
    place
        .chain(others.filter(|(_, ((own, then), now))| own == then && then != now).map(|(at, (_, &now))| (at, now)))
        .collect()
}

impl LevelEdit {
    /// Applies the edit to a world that has just been loaded.
    pub(super) fn apply(self, cx: &mut Cx<'_>) -> Result<(), Fault> {
        let (cartridge, world) = (Rc::clone(&cx.host.cartridge), &mut cx.host.world);
        let Some(owner) = world.row(self.actor) else { return Ok(()) };
        for row in Vec::from_iter(self.deleted.iter().filter_map(|&actor| world.row(actor))) {
            world.doom(row, Life::Unloaded);
        }
        for (actor, moves) in self.bodies {
            if let Some(mut body) = world.row(actor).and_then(|row| world.fields_mut(row, ACTOR)) {
                moves.into_iter().for_each(|(at, value)| body.set(at, &[value]));
            }
        }
        let Some(mut level) = self.level else { return Ok(()) };
        if self.origin_step != DVec2::ZERO {
            super::tiles::move_origin(cx, owner, self.origin_step)?;
        }
        let known = level.objects.len();
        let mut placements = Placement::all(&cartridge.assets.maps.items[level.map.index()]);
        placements.compact_sort_by_key(|it| it.sequence);
        for placement in placements {
            if level.objects[..known].binary_search_by_key(&placement.id, |&(id, _)| id).is_err() {
                let row = placement.spawn(cx, owner)?;
                level.objects.push((placement.id, cx.host.world[row].id));
            }
        }
        level.objects.compact_sort();
        let level = Rc::new(level);
        cx.host.world.levels.insert(self.actor, Rc::clone(&level));
        let placed = Vec::from_iter(placed(&cartridge, &cx.host.world, &level));
        placed.into_iter().try_for_each(|(row, placement)| placement.fill(cx, row, (owner, &level)))
    }
}
