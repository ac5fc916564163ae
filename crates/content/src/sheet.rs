//! An image as frames, with the clips that play them.
//!
//! An Aseprite file or an animation has its own frames. Any other image is one frame, unless a TOML file cuts it into a
//! grid or a packer's file says where its frames are. A folder of numbered images is a sheet too.

mod frames;
mod layout;
mod plan;
mod sprites;

use std::rc::Rc;

use indexmap::IndexMap;
use runewheel_draw::AtlasId;

use self::layout::Layout;
pub(crate) use self::sprites::{numbered_folders, read_all};
use crate::clip::{Clip, Slice};
use crate::tree::Entry;

/// An image, as a sprite sheet: its frames, clips and slices.
#[derive(Clone, Default)]
pub struct Sheet {
    /// The image's frames. There are none only after an error.
    pub frames: Vec<AtlasId>,
    /// The image's clips, by their tags. The clip of the tag `""` plays every frame.
    pub clips: IndexMap<String, Clip>,
    /// The image's slices, each with its name, in the order of their frames.
    pub slices: Vec<(String, Slice)>,
    /// What cut the image up. A mod's image that has neither of its own is cut up as the one that it replaces.
    plan: Vec<Entry>,
    layout: Option<Rc<Layout>>,
}

impl Sheet {
    /// The frame with this number. Numbers outside the range wrap around.
    #[inline]
    pub fn frame(&self, number: i64) -> Option<AtlasId> {
        let at = || number.checked_rem_euclid(self.frames.len() as i64).and_then(|at| self.frames.get(at as usize));
        self.frames.get(number as usize).or_else(at).copied()
    }

    /// A slice as it is in a frame, unless it is not there.
    pub fn slice(&self, name: &str, frame: i64) -> Option<&Slice> {
        let frame = frame.checked_rem_euclid(self.frames.len() as i64)?;
        let (_, slice) = self.slices.iter().rfind(|(it, slice)| it == name && i64::from(slice.frame) <= frame)?;
        Some(slice).filter(|slice| !slice.size.contains(&0.0))
    }
}
