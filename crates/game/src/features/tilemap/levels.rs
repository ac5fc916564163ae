//! The actors that a map's objects become.
//!
//! What the map says of a field is not marked as the actor's own. So the field follows the map when that is edited, and
//! the breed only if the map stops saying anything of it.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use runewheel_content::Breed;
use runewheel_content::maps::{Map, Spawn};
use runewheel_vm::{ComponentId, Fault, Scalar, Type, Types, Value};
use runewheel_world::builtin::{ACTOR, MapId};
use runewheel_world::{Body, BreedId, FieldsMut, Level, ObjectId, Row, World};

use super::Tilemap;
use crate::cartridge::Cartridge;
use crate::sim::{Cx, GameHost, System, give_component};

const FUEL_PER_FIELD: usize = 16;

/// An object that spawns an actor.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    pub(crate) id: ObjectId,
    pub(crate) spawn: &'a Spawn,
    /// Where the object's layer is. `pos` is where the object is in that.
    layer: DVec3,
    pos: DVec2,
    pub(crate) rotation: f64,
}

impl Placement<'_> {
    /// A map's placements, in the order in which the objects were placed, which moving one does not change.
    pub(crate) fn all(map: &Map) -> Vec<Placement<'_>> {
        let spawning = map.objects().filter_map(|(layer, object)| {
            let (spawn, layer) = (object.spawn.as_ref()?, layer.style.place);
            Some(Placement { id: (object.id, 0), spawn, layer, pos: object.pos, rotation: object.rotation })
        });
        let mut all = Vec::from_iter(spawning);
        all.sort_by_key(|it| it.id);
        for twins in all.chunk_by_mut(|a, b| a.id == b.id) {
            twins.iter_mut().zip(0..).for_each(|(it, rank)| it.id.1 = rank);
        }
        all
    }

    /// The placement in `all` that has this id.
    pub(crate) fn find<'a>(all: &[Placement<'a>], id: ObjectId) -> Option<Placement<'a>> {
        all.binary_search_by_key(&id, |it| it.id).ok().map(|at| all[at])
    }

    /// Where the object is from its level's origin.
    pub(crate) fn offset(&self) -> DVec3 {
        self.layer + self.pos.extend(0.0)
    }

    /// Each field that the object gives a value, by its component and its first slot.
    pub(crate) fn given(&self, types: &Types) -> impl Iterator<Item = (ComponentId, usize)> {
        let values = self.spawn.fields.iter().map(|&(component, field, _)| (component, field));
        let fields = values.chain(self.spawn.links.iter().map(|&(component, field, _)| (component, field)));
        fields.map(|(id, field)| (id, types.slots(&types.components[id.index()], field).start))
    }

    /// Spawns the object's actor in a level, with the breed's values so far.
    pub(crate) fn spawn(&self, cx: &mut Cx<'_>, level: Row) -> Result<Row, Fault> {
        let row =
            crate::sim::spawn(cx, self.spawn.breed, cx.host.world.at(level).pos() + self.layer.truncate() + self.pos)?;
        give(cx, row, (ACTOR, Body::Z.index), &Value::Float(self.layer.z))?;
        give(cx, row, (ACTOR, Body::ROTATION.index), &Value::Float(self.rotation))?;
        let body = self.spawn.fields.iter().filter(|(component, ..)| *component == ACTOR);
        body.into_iter().try_for_each(|(_, field, value)| give(cx, row, (ACTOR, *field), value))?;
        cx.host.world.attach(row, level).map(|_| row).map_err(Fault::new)
    }

    /// Gives the object's values to those fields of its actor's components that are not the actor's own.
    pub(crate) fn fill(&self, cx: &mut Cx<'_>, row: Row, level: &Level) -> Result<(), Fault> {
        let mut fields = self.spawn.fields.iter().filter(|(component, ..)| *component != ACTOR);
        fields.try_for_each(|(component, field, value)| give(cx, row, (*component, *field), value))?;
        for &(component, field, other) in &self.spawn.links {
            let Ok(at) = level.objects.binary_search_by_key(&(other, 0), |&(id, _)| id) else { continue };
            let actor = Value::Handle(level.objects[at].1.to_slot());
            let types = cx.program.types();
            let is_optional = matches!(types[types.components[component.index()].fields[field].ty], Type::Optional(_));
            give(cx, row, (component, field), &if is_optional { Value::Optional(Some(actor.into())) } else { actor })?;
        }
        Ok(())
    }
}

/// Spawns the actor that stands for a level. `set` says what its `Tilemap` shows.
pub(super) fn spawn_level(cx: &mut Cx<'_>, pos: DVec2, set: impl FnOnce(&mut FieldsMut<'_>)) -> Result<Row, Fault> {
    let breed = cx.program.names(BreedId::KIND).and_then(|names| names.get_index_of(Breed::OF_MAPS));
    let row = crate::sim::spawn(cx, BreedId(breed.ok_or_else(no_maps)? as u32), pos)?;
    let tilemap = cx.host.cartridge.id::<Tilemap>();
    give_component(cx, row, tilemap, |_| true)?;
    cx.host.world.fields_mut(row, tilemap).as_mut().map(set);
    Ok(row)
}

fn no_maps() -> Fault {
    Fault::new("there are no maps outside a game")
}

/// Spawns a level with its origin at `pos`, and the actors of its objects.
pub(crate) fn load(cx: &mut Cx<'_>, map: MapId, pos: DVec2) -> Result<Row, Fault> {
    let cartridge = Rc::clone(&cx.host.cartridge);
    let file = cartridge.assets.maps.items.get(map.index()).ok_or_else(no_maps)?;
    let row = spawn_level(cx, pos, |fields| fields.set_field(Tilemap::MAP, Some(map)))?;

    cx.machine.fuel.burn(file.objects().count())?;
    let placements = Placement::all(file);
    let rows = placements.iter().map(|it| it.spawn(cx, row)).collect::<Result<Vec<_>, _>>()?;
    let objects = placements.iter().zip(&rows).map(|(it, &row)| (it.id, cx.host.world[row].id)).collect();
    let level = Rc::new(Level { map, objects });
    cx.host.world.levels.insert(cx.host.world[row].id, Rc::clone(&level));
    placements.iter().zip(rows).try_for_each(|(it, row)| it.fill(cx, row, &level)).map(|()| row)
}

/// Gives a value to a field, by its position, unless the field is the actor's own. An equal value stays as it is.
pub(crate) fn give(
    cx: &mut Cx<'_>,
    row: Row,
    (component, field): (ComponentId, usize),
    value: &Value,
) -> Result<(), Fault> {
    let (types, world, heap) = (cx.program.types(), &mut cx.host.world, &mut cx.machine.memory.heap);
    let record = &types.components[component.index()];
    let (ty, at) = (record.fields[field].ty, types.slots(record, field));
    let instance = world.at(row).find(component).map(|instance| &world.at(row).instances()[instance]);
    if component == ACTOR
        || instance.is_some_and(|instance| !instance.is_added && !world.is_marked(instance, at.clone()))
    {
        let mut slots = Vec::new();
        heap.write(types, ty, value, &mut slots)?;
        if let Some(own) = world.fields_mut(row, component).map(|fields| &mut fields.slots[at]) {
            // A waiting script may share what it refers to.
            match types.holds_references(ty) && heap.equal(types, ty, own, &slots) {
                true => heap.mark_untouched(types, ty, own),
                false => own.copy_from_slice(&slots),
            }
        }
    }
    cx.machine.fuel.burn(FUEL_PER_FIELD)
}

/// Each actor of a level that is still there and of its object's breed, with that object.
pub(crate) fn placed<'a>(
    cartridge: &'a Cartridge,
    world: &World,
    level: &Level,
) -> impl Iterator<Item = (Row, Placement<'a>)> {
    let placements = Placement::all(&cartridge.assets.maps.items[level.map.index()]);
    level.objects.iter().filter_map(move |&(id, actor)| {
        let (row, placement) = world.row(actor).zip(Placement::find(&placements, id))?;
        (world[row].breed == placement.spawn.breed).then_some((row, placement))
    })
}

/// Closes each level whose actor goes.
#[derive(Default)]
pub(super) struct Closing;

impl System for Closing {
    fn release(&mut self, cx: &mut Cx<'_>, doomed: &[Row]) {
        if !cx.host.world.levels.is_empty() {
            doomed.iter().for_each(|&row| close(cx.host, row));
        }
    }
}

/// Forgets a level whose actor is about to be released. What its map gave to those that outlive it becomes their own.
fn close(host: &mut GameHost, row: Row) {
    let id = host.world[row].id;
    let Some(level) = host.world.levels.remove(&id) else { return };
    let survivors = placed(&host.cartridge, &host.world, &level).filter(|&(row, _)| host.world[row].is_alive());
    let types = host.cartridge.program.types();
    let given = survivors.flat_map(|(row, it)| Vec::from_iter(it.given(types).map(|field| (row, field))));
    for (row, (component, at)) in Vec::from_iter(given) {
        host.world.field_mut(row, component, at);
    }
}
