//! Viewports: further cameras, for split screens and minimaps.

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_vm::Color;

use crate::bind::{Actor, Canvas, Component, Declaration, Image, Registry};

/// Shows the world around its actor in a part of the screen.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct Viewport {
    /// Where on the screen the viewport is.
    pub top_left: DVec2,
    /// The viewport's width and height on the screen.
    pub size: DVec2,
    /// The screen's pixels to one of the world's, from 1/16 to 64.
    pub zoom: f64,
    /// How far the viewport's camera is turned, in radians clockwise.
    pub rotation: f64,
    /// Whether the viewport is a pane of a split screen. While there is one, the main camera shows no world.
    pub split: bool,
    /// The draw order. Without one, a pane is at 0, under a HUD, and any other viewport is at 950, over the world and its effects.
    pub order: Option<i64>,
    /// The colour behind the world. Without one, it is the game's.
    pub background: Option<Color>,
    /// Whether the view stays inside the camera's bounds.
    pub bounded: bool,
    /// Whether the ambient light and the lights fall on the world in this viewport.
    pub lit: bool,
    /// The opacity of the whole, from 0 to 1.
    pub opacity: f64,
    /// An image that is stretched over the viewport. The viewport shows only where that does.
    pub mask: Option<Image>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            top_left: DVec2::ZERO,
            size: DVec2::splat(64.0),
            zoom: 1.0,
            rotation: 0.0,
            split: false,
            order: None,
            background: None,
            bounded: true,
            lit: true,
            opacity: 1.0,
            mask: None,
        }
    }
}

impl Viewport {
    /// The draw order of a viewport that has these slots.
    pub(crate) fn order_in(slots: &[u64]) -> i64 {
        Self::ORDER.get(slots).unwrap_or(if Self::SPLIT.get(slots) { 0 } else { 950 })
    }
}

impl Component for Viewport {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

impl Canvas<'_> {
    /// The actor whose [`Viewport`] is being drawn, or `None` for the main camera. A handler runs once for each.
    pub fn viewport(&mut self) -> Option<Actor> {
        self.draw_context().shot.viewport.map(Actor)
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<Viewport>();

    registry.section("Viewports");
    registry.native("viewport()", "The actor whose `Viewport` is being drawn, or `none` for the main camera. `on draw` runs once for each.",
        |it: &mut Canvas| it.viewport());
}
