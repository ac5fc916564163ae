//! What part of the world is on the screen.

use glam::DVec2;

use crate::ActorId;

/// The camera's state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world that is at the screen's top left.
    pub position: DVec2,
    /// The zoom factor: screen pixels per world pixel.
    pub zoom: f64,
    /// The actor that the camera centres on, and the fraction of the distance that it closes in each tick.
    pub target: Option<(ActorId, f64)>,
    /// The top left and the size of the box that the view must stay inside.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: DVec2::ZERO, zoom: 1.0, target: None, bounds: None }
    }
}

impl Camera {
    /// The valid zoom that is nearest to `wanted`.
    pub fn zoom_near(wanted: f64) -> f64 {
        if wanted.is_nan() { 1.0 } else { wanted.clamp(1.0 / 16.0, 64.0) }
    }
}
