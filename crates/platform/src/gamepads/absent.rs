//! The stand-in for gamepads in a build that has no place to play in.

use super::Reading;

pub(super) struct Devices;

impl Devices {
    pub(super) fn open() -> Self {
        Self
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        Vec::new()
    }

    pub(super) fn rumble(&mut self, _: usize, _: f32, _: u16) {}
}
