//! Finding a level's objects.

use glam::DVec2;
use runewheel_content::maps::Object;
use runewheel_vm::CompactSort;

use super::{Tilemap, Tiles};
use crate::bind::{Actor, Registry, View};

impl View<'_> {
    /// A level's objects, each with where its layer is.
    #[track_caller]
    fn objects(&self, level: Actor) -> impl Iterator<Item = (DVec2, &Object)> {
        let pos = self.pos(level);
        let objects = self.tiles(level).into_iter().flat_map(|it| it.map.objects());
        objects
            .inspect(|_| self.charge_fuel(4))
            .map(move |(layer, object)| (pos + layer.style.place.truncate(), object))
    }

    /// Tells whether a name or a class in a level's map is the one that a script wants.
    fn matcher(&self, level: Actor, wanted: &str) -> impl Fn(&str) -> bool {
        let slots =
            self.world().row(level.0).and_then(|row| self.world().fields(row, self.cartridge().id::<Tilemap>()));
        let map = slots.and_then(|slots| Tiles::map_in(slots, &self.cartridge().assets));
        move |own| map.is_some_and(|it| it.is_named(own, wanted))
    }

    /// The middle and the size of the first object that has a name.
    #[track_caller]
    pub fn map_object(&self, level: Actor, name: &str) -> Option<(DVec2, DVec2)> {
        let is_named = self.matcher(level, Some(name).filter(|it| !it.is_empty())?);
        self.objects(level).find(|(_, it)| is_named(&it.name)).map(|(origin, it)| (origin + it.pos, it.footprint))
    }

    /// The middle and the size of each object that has a class.
    #[track_caller]
    pub fn map_objects(&self, level: Actor, class: &str) -> Vec<(DVec2, DVec2)> {
        let is_named = self.matcher(level, class);
        self.objects(level)
            .filter(|(_, it)| is_named(&it.class))
            .map(|(origin, it)| (origin + it.pos, it.footprint))
            .collect()
    }

    /// The points of the first line or polygon that has a name.
    #[track_caller]
    pub fn map_points(&self, level: Actor, name: &str) -> Option<Vec<DVec2>> {
        let is_named = self.matcher(level, Some(name).filter(|it| !it.is_empty())?);
        let (origin, object) = self.objects(level).find(|(_, it)| is_named(&it.name) && !it.points.is_empty())?;
        Some(object.points.iter().map(|&point| origin + point).collect())
    }

    /// The id of each object that has a class, in the order in which they spawn.
    #[track_caller]
    pub fn map_object_ids(&self, level: Actor, class: &str) -> Vec<u32> {
        let is_named = self.matcher(level, class);
        let mut objects = Vec::from_iter(self.objects(level).map(|(_, it)| it).filter(|it| is_named(&it.class)));
        objects.compact_sort_by_key(|it| it.sequence);
        objects.into_iter().map(|it| it.id).collect()
    }

    /// The middle and the size of the object that has an id.
    #[track_caller]
    pub fn map_object_by_id(&self, level: Actor, id: u32) -> Option<(DVec2, DVec2)> {
        self.objects(level).find(|(_, it)| it.id == id).map(|(origin, it)| (origin + it.pos, it.footprint))
    }

    /// A custom property of the object that has an id, as text.
    #[track_caller]
    pub fn object_property(&self, level: Actor, id: u32, name: &str) -> Option<String> {
        let (_, object) = self.objects(level).find(|(_, it)| it.id == id)?;
        self.tiles(level)?.map.text_of(&object.properties, name)
    }

    /// The actor that the object with an id has spawned, while that is alive.
    #[track_caller]
    pub fn map_actor(&self, level: Actor, id: u32) -> Option<Actor> {
        let actor = self.tiles(level).and_then(|_| self.world().levels.get(&level.0)?.actor((id, 0)))?;
        self.world().row(actor).filter(|&row| self.world()[row].is_alive()).map(|_| Actor(actor))
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("level.map_object(name)", "The middle and the size of the first object that has this name.",
        |it: &View, level, name: String| it.map_object(level, &name));
    registry.native("level.map_objects(class)", "The middle and the size of each object that has this class.",
        |it: &View, level, class: String| it.map_objects(level, &class));
    registry.native("level.map_points(name)", "The points of the first line or polygon that has this name.",
        |it: &View, level, name: String| it.map_points(level, &name));
    registry.native("level.map_object_ids(class)", "The id of each object that has this class, in the order in which they spawn.",
        |it: &View, level, class: String| it.map_object_ids(level, &class));
    registry.native("level.map_object_by_id(id)", "The middle and the size of the object that has this id.", |it: &View, level, id| it.map_object_by_id(level, id));
    registry.native("level.object_property(id, name)", "A custom property of the object that has this id, as text.",
        |it: &View, level, id, name: String| it.object_property(level, id, &name));
    registry.native("level.map_actor(id)", "The actor that the object with this id has spawned, while it is alive.", |it: &View, level, id| it.map_actor(level, id));
}
