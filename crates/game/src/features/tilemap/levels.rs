//! The actors that a map's objects become.
//!
//! What the map says of a field is not marked as the actor's own. So the field follows the map when that is edited, and
//! the breed only if the map stops saying anything of it.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use runewheel_content::Breed;
use runewheel_content::maps::{Map, Spawn};
use runewheel_vm::{CompactSort, ComponentId, Fault, Scalar, Type, Types, Value};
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
    pub(crate) sequence: u32,
}

impl Placement<'_> {
    /// A map's placements, in the order of their ids, which moving one does not change.
    pub(crate) fn all(map: &Map) -> Vec<Placement<'_>> {
        let spawning = map.objects().filter_map(|(layer, object)| {
            let (spawn, layer) = (object.spawn.as_ref()?, layer.style.place);
            Some(Placement {
                id: (object.id, spawn.twin),
                spawn,
                layer,
                pos: object.pos,
                rotation: object.rotation,
                sequence: object.sequence,
            })
        });
        let mut all = Vec::from_iter(spawning);
        all.compact_sort_by_key(|it| it.id);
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
    pub(crate) fn fill(&self, cx: &mut Cx<'_>, row: Row, (owner, level): (Row, &Level)) -> Result<(), Fault> {
        let tilemap = cx.host.world.fields(owner, cx.host.cartridge.id::<Tilemap>());
        let origin = tilemap.map_or(DVec2::ZERO, |slots| Tilemap::ORIGIN.get(slots));
        for (component, field, value) in self.spawn.fields.iter().filter(|(component, ..)| *component != ACTOR) {
            let moved = self.spawn.points.contains(&(*component, *field)).then(|| moved(value, origin));
            give(cx, row, (*component, *field), moved.as_ref().unwrap_or(value))?;
        }
        for &(component, field, ref others) in &self.spawn.links {
            let mut actors = others.iter().filter_map(|&id| Some(Value::Handle(level.actor((id, 0))?.to_slot())));
            let types = cx.program.types();
            let ty = types.components[component.index()].fields[field].ty;
            let inner = if let Type::Optional(inner) = types[ty] { inner } else { ty };
            let value =
                if let Type::List(_) = types[inner] { Some(Value::Parts(actors.collect())) } else { actors.next() };
            let value = value.map(|it| if inner == ty { it } else { Value::Optional(Some(it.into())) });
            value.iter().try_for_each(|value| give(cx, row, (component, field), value))?;
        }
        Ok(())
    }
}

/// A value with each `vec2` in it moved.
fn moved(value: &Value, by: DVec2) -> Value {
    match value {
        Value::Parts(parts) if let [Value::Float(x), Value::Float(y)] = parts[..] => {
            Value::Parts(vec![Value::Float(x + by.x), Value::Float(y + by.y)])
        }
        Value::Parts(parts) => Value::Parts(parts.iter().map(|it| moved(it, by)).collect()),
        Value::Optional(Some(inner)) => Value::Optional(Some(moved(inner, by).into())),
        other => other.clone(),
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
    let (map, file) = cartridge.assets.map(map).ok_or_else(no_maps)?;
    let mut placements = Placement::all(file);
    let row = spawn_level(cx, pos, |fields| {
        fields.set_field(Tilemap::MAP, Some(map));
        if placements.iter().any(|it| !it.spawn.points.is_empty()) {
            fields.set_field(Tilemap::ORIGIN, pos);
        }
    })?;

    cx.machine.fuel.burn(file.objects().count())?;
    placements.compact_sort_by_key(|it| it.sequence);
    let rows = placements.iter().map(|it| it.spawn(cx, row)).collect::<Result<Vec<_>, _>>()?;
    let mut objects = Vec::from_iter(placements.iter().zip(&rows).map(|(it, &row)| (it.id, cx.host.world[row].id)));
    objects.compact_sort_by_key(|&(id, _)| id);
    let level = Rc::new(Level { map, objects });
    cx.host.world.levels.insert(cx.host.world[row].id, Rc::clone(&level));
    placements.iter().zip(rows).try_for_each(|(it, own)| it.fill(cx, own, (row, &level))).map(|()| row)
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
pub(super) struct LevelSystem;

impl System for LevelSystem {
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
