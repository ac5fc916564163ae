//! The thumbnails of the save slots. No script can read a pixel of one, so they are no part of the state.

use indexmap::IndexMap;
use runewheel_draw::{Atlas, AtlasId, Pixmap};
use runewheel_world::DataKey;

#[derive(Default)]
pub(crate) struct Thumbnails {
    pictures: IndexMap<DataKey, Pixmap>,
    /// Where each thumbnail is in the atlas that frames are drawn with, unless that is out of date.
    ids: IndexMap<DataKey, AtlasId>,
    /// The game's atlas with the thumbnails added, until the scene renderer takes it in place of its own.
    pub(crate) atlas: Option<Atlas>,
}

impl Thumbnails {
    pub(crate) fn set(&mut self, slot: DataKey, picture: Option<Pixmap>) {
        self.pictures.swap_remove(&slot);
        self.pictures.extend(picture.map(|it| (slot, it)));
        self.forget_atlas();
    }

    /// A copy of the thumbnails, for a game that has an atlas of its own.
    pub(crate) fn duplicate(&self) -> Self {
        Self { pictures: self.pictures.clone(), ..Self::default() }
    }

    pub(crate) fn forget_atlas(&mut self) {
        self.ids.clear();
    }

    /// A save slot's thumbnail and its size. The atlas only gets the thumbnails once one is drawn.
    pub(crate) fn find(&mut self, slot: &DataKey, art: &Atlas) -> Option<(AtlasId, [u32; 2])> {
        let size = self.pictures.get(slot)?.size();
        if self.ids.is_empty() {
            let atlas = self.atlas.insert(art.clone());
            self.ids = self.pictures.iter().map(|(slot, picture)| (slot.clone(), atlas.add(picture))).collect();
        }
        Some((self.ids[slot], size))
    }
}
