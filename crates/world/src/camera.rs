//! What part of the world is in view.

use glam::DVec2;

use crate::{ActorId, Space, World};

/// How the camera is worked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    /// The screen's pixels to one of the world's.
    pub zoom: f64,
    /// The actor that it keeps in the middle, and the share of the way there that it goes in each tick.
    pub target: Option<(ActorId, f64)>,
    /// The top left and the size of the box that it shows nothing outside of.
    pub bounds: Option<[DVec2; 2]>,
}

impl Default for Rig {
    fn default() -> Self {
        Self { zoom: 1.0, target: None, bounds: None }
    }
}

impl Rig {
    /// The nearest zoom that it can have.
    pub fn zoom_near(wanted: f64) -> f64 {
        if wanted.is_nan() { 1.0 } else { wanted.clamp(1.0 / 16.0, 64.0) }
    }
}

impl World {
    /// Moves the camera of a picture of this size after its target, or straight to that, and then within its bounds.
    pub fn aim(&mut self, space: Space, screen: DVec2, is_instant: bool) {
        let view = screen / self.rig.zoom;
        if let Some((row, ease)) = self.rig.target.and_then(|(id, ease)| Some((self.row(id)?, ease))) {
            let goal = space.project(self.at(row).place()) - view / 2.0;
            let ways = [if is_instant { goal } else { self.camera.lerp(goal, ease) }, goal];
            self.camera = ways.into_iter().find(|it| it.is_finite()).unwrap_or(self.camera);
        }
        if let Some([top_left, size]) = self.rig.bounds {
            // What is smaller than the view is shown in its middle.
            let room = size - view;
            let within = self.camera.max(top_left).min(top_left + size - view);
            self.camera = DVec2::select(room.cmplt(DVec2::ZERO), top_left + room / 2.0, within);
        }
    }
}
