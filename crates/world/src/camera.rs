//! What part of the world is on the screen.

use glam::DVec2;

use crate::ActorId;

/// The camera's state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world that is at the screen's top left.
    pub position: DVec2,
    /// The screen's pixels to one of the world's.
    pub zoom: f64,
    /// The actor that it keeps in the middle, and the share of the way there that it goes in each tick.
    pub target: Option<(ActorId, f64)>,
    /// The top left and the size of the box that it shows nothing outside of.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: DVec2::ZERO, zoom: 1.0, target: None, bounds: None }
    }
}

impl Camera {
    /// The nearest zoom that a camera can have.
    pub fn zoom_near(wanted: f64) -> f64 {
        if wanted.is_nan() { 1.0 } else { wanted.clamp(1.0 / 16.0, 64.0) }
    }
}
