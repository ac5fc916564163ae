//! Which actors a map's objects became, so that a load can bring them into line with an edited map.

use crate::ActorId;
use crate::builtin::MapId;

/// An object's id in its map, and how many objects before it have that id too.
pub type ObjectId = (u32, u32);

/// What was placed when a map was loaded.
#[derive(Clone, Debug)]
pub struct Level {
    /// The map that was loaded.
    pub map: MapId,
    /// Each object that has spawned an actor, in order. It stays listed when the actor is gone, so it never respawns.
    pub objects: Vec<(ObjectId, ActorId)>,
}

impl Level {
    /// The actor that an object has spawned, which may have gone since.
    pub fn actor(&self, object: ObjectId) -> Option<ActorId> {
        self.objects.binary_search_by_key(&object, |&(id, _)| id).ok().map(|at| self.objects[at].1)
    }
}
