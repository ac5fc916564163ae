//! Worlds: the levels of an LDtk project, or the maps of a `.world` file, and where they lie.

use glam::DVec2;
use runewheel_content::maps::Site;
use runewheel_world::builtin::MapId;

use crate::bind::{AsName, Id, Map, Registry, View};
use crate::cartridge::Cartridge;

type Member = (MapId, DVec2, Site);

impl Cartridge {
    /// The members of the world that a map is or is in, and the map's position among them.
    fn world_of(&self, map: MapId) -> Option<(&[Member], usize)> {
        let maps = &self.assets.maps.items;
        let map = maps.get(map.index())?;
        let found = map.world.map_or((&map.members[..], 0), |(world, at)| (&maps[world.index()].members[..], at));
        Some(found).filter(|(members, _)| !members.is_empty())
    }

    /// Where a map's origin is in its world, if it is in one.
    pub(crate) fn world_position(&self, map: MapId) -> Option<DVec2> {
        self.world_of(map).map(|(members, at)| self.manifest.projection().unproject(members[at].1))
    }
}

impl View<'_> {
    #[track_caller]
    fn world_of(&self, map: impl AsName<Map>) -> Option<(&[Member], usize)> {
        self.cartridge().world_of(self.id(map)?).inspect(|(members, _)| self.charge_fuel(4 * members.len()))
    }

    fn maps_named<'a>(&self, members: impl Iterator<Item = &'a Member>) -> Vec<Map> {
        members.map(|&(id, ..)| Map::of(self.cx.program, id)).collect()
    }

    /// The maps of a world, or of the world that a map is in, in their file's order.
    #[track_caller]
    pub fn world_maps(&self, world: impl AsName<Map>) -> Vec<Map> {
        self.maps_named(self.world_of(world).into_iter().flat_map(|(members, _)| members))
    }

    /// Where a map's origin is in its world. For one that is in none, that is (0, 0).
    #[track_caller]
    pub fn world_position(&self, map: impl AsName<Map>) -> DVec2 {
        self.world_of(map).map_or(DVec2::ZERO, |(members, at)| self.projection().unproject(members[at].1))
    }

    /// The maps that touch one in its world, even by a corner, or lie just over or under it.
    #[track_caller]
    pub fn map_neighbors(&self, map: impl AsName<Map>) -> Vec<Map> {
        let Some((members, at)) = self.world_of(map) else { return Vec::new() };
        let (own, _, site) = &members[at];
        self.maps_named(members.iter().filter(|(id, _, other)| id != own && site.adjoins(other)))
    }

    /// The map whose box has a point in it, among those on the same floor of the same world as `near`.
    #[track_caller]
    pub fn map_at(&self, near: impl AsName<Map>, point: DVec2) -> Option<Map> {
        let ((members, at), point) = (self.world_of(near)?, self.projection().project(point.extend(0.0)));
        let floor = |site: &Site| (site.world, site.depth);
        let holds = |site: &Site| point.cmpge(site.corner).all() && point.cmplt(site.corner + site.size).all();
        let found = members.iter().find(|(.., site)| floor(site) == floor(&members[at].2) && holds(site));
        self.maps_named(found.into_iter()).pop()
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("world_maps(world)", "The maps of an LDtk project or a `.world` file, or of the one that a map is in.", |it: &View, world: Id<Map>| it.world_maps(world));
    registry.native("world_position(map)", "Where a map's origin is in its world, for `load_map`.", |it: &View, map: Id<Map>| it.world_position(map));
    registry.native("map_neighbors(map)", "The maps that touch this one in its world, even by a corner, or lie just over or under it.", |it: &View, map: Id<Map>| it.map_neighbors(map));
    registry.native("map_at(near, point)", "The map that a point is in, among those on the same floor of the same world as `near`.",
        |it: &View, near: Id<Map>, point| it.map_at(near, point));
}
