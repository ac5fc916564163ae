//! The stand-in for the decoders in a build that has no sound.

use std::convert::Infallible;

use super::SoundInfo;
use crate::Blob;

const CAUSE: &str = "this was built without Runewheel's feature `sound`";

pub(super) fn read_header(_: &Blob) -> Result<SoundInfo, String> {
    Err(CAUSE.into())
}

/// The stand-in for a decoder, which cannot be made.
pub struct Stream(Infallible);

impl Stream {
    pub(super) fn open(_: &Blob) -> Result<Self, String> {
        Err(CAUSE.into())
    }

    pub(super) fn next_frames(&mut self) -> Result<&[[f32; 2]], String> {
        match self.0 {}
    }

    pub(super) fn measure(self) -> Result<u64, String> {
        match self.0 {}
    }
}
