//! Finding an asset by a name that is worked out as the game runs.

use runewheel_world::builtin::{ImageId, MapId, SoundId};

use crate::bind::{Image, Map, Registry, Sound, View};

impl View<'_> {
    /// The image that has a name, if there is one.
    pub fn find_image(&self, name: &str) -> Option<Image> {
        self.find_computed(ImageId::KIND, name).map(|at| Image::of(self.cx.program, ImageId(at as u32)))
    }

    /// The sound that has a name, if there is one.
    pub fn find_sound(&self, name: &str) -> Option<Sound> {
        self.find_computed(SoundId::KIND, name).map(|at| Sound::of(self.cx.program, SoundId(at as u32)))
    }

    /// The map that has a name, if there is one.
    pub fn find_map(&self, name: &str) -> Option<Map> {
        self.find_computed(MapId::KIND, name).map(|at| Map::of(self.cx.program, MapId(at as u32)))
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Assets");
    registry.native("find_image(name)", "The image that has this name, if there is one.", |it: &View, name: String| it.find_image(&name));
    registry.native("find_sound(name)", "The sound that has this name, if there is one.", |it: &View, name: String| it.find_sound(&name));
    registry.native("find_map(name)", "The map that has this name, if there is one.", |it: &View, name: String| it.find_map(&name));
}
