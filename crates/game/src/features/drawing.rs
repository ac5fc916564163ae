//! What a `draw` handler can draw, in Rust and in Spell. A script pays for each primitive by the pixels that it may cover.

mod images;
mod settings;
mod shapes;
mod text;

use glam::DVec2;
use runewheel_draw::{Area, Primitive};

pub(crate) use self::images::nine_slices;
use crate::bind::{Canvas, Registry};

const FUEL_PER_PRIMITIVE: f64 = 64.0;
const PIXELS_PER_FUEL: f64 = 2.0;
const MOST_CORNERS: usize = 4096;

impl Canvas<'_> {
    /// Adds a primitive that covers at most so many of the world's pixels, in so many pieces.
    fn add(&mut self, primitive: Primitive<'_>, pixels: f64, pieces: f64) {
        let (frame, draw_state) = self.styled();
        frame.push(draw_state.order, primitive);
        self.pay(pixels, pieces);
    }

    pub(super) fn pay(&mut self, pixels: f64, pieces: f64) {
        let pixels =
            pixels.abs() * self.draw_state().transform.zoom.factor() * self.draw_state().transform.zoom.factor();
        self.charge_fuel(
            (pieces * FUEL_PER_PRIMITIVE + pixels.min(self.screen_size().element_product()) / PIXELS_PER_FUEL) as usize,
        );
    }

    /// The rows of the screen that a primitive of some height may cover.
    fn rows(&mut self, height: f64) -> f64 {
        (height.abs() * self.draw_state().transform.zoom.factor()).min(self.screen_size().y) + 1.0
    }

    /// Where a rectangle is on the screen, before any rotation or scale.
    fn area(&mut self, top_left: DVec2, size: DVec2) -> Area {
        let transform = self.draw_state().transform;
        Area::new(transform.show(top_left.extend(0.0)).map(f64::from).into(), size * transform.zoom.factor())
    }

    /// Whether a shape may have so many corners. If not, the handler has a fault.
    #[track_caller]
    fn allows(&self, shape: &str, corners: usize) -> bool {
        self.require(corners <= MOST_CORNERS, format_args!("{shape} cannot have more than {MOST_CORNERS} corners"))
            .is_some()
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.section("Drawing");
    shapes::register(registry);
    images::register(registry);
    settings::register(registry);
    text::register(registry);
}
