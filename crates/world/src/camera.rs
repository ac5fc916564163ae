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
    /// How far the camera is turned about the screen's middle, in radians clockwise. The world is seen turned the other way.
    pub rotation: f64,
    /// The actor that the camera centres on, and the fraction of the distance that it closes in each tick.
    pub target: Option<(ActorId, f64)>,
    /// The top left and the size of the box that the view must stay inside.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: DVec2::ZERO, zoom: 1.0, rotation: 0.0, target: None, bounds: None }
    }
}

impl Camera {
    /// The position nearest to this one at which a view of some size lies within the bounds. What is smaller than the
    /// view is shown in its middle.
    pub fn within_bounds(&self, position: DVec2, view: DVec2) -> DVec2 {
        let Some([top_left, size]) = self.bounds else { return position };
        let room = size - view;
        let within = position.max(top_left).min(top_left + size - view);
        DVec2::select(room.cmplt(DVec2::ZERO), top_left + room / 2.0, within)
    }

    /// The valid zoom that is nearest to `wanted`.
    pub fn zoom_near(wanted: f64) -> f64 {
        if wanted.is_nan() { 1.0 } else { wanted.clamp(1.0 / 16.0, 64.0) }
    }
}
