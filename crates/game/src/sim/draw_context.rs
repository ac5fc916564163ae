//! The draw list while `draw` handlers add to it, and how points of the world come onto the screen.

use glam::{DVec2, DVec3};
use runewheel_draw::{Align, Circle, DrawList, Font, Primitive, Zoom};
use runewheel_world::Projection;
use runewheel_world::builtin::DEFAULT_ORDER;

use super::GameHost;

/// How far from exactly between two pixels a position still counts as a tie, whatever the last bits of its float.
pub(crate) const TIE: f64 = 1.0 / 128.0;

/// How points of the world come onto the screen.
#[derive(Clone, Copy)]
pub struct ViewTransform {
    /// The projected point that lands on the screen's top left.
    pub origin: DVec2,
    /// How much the world is enlarged.
    pub zoom: Zoom,
    /// How the world is projected on the plane.
    pub projection: Projection,
}

impl ViewTransform {
    /// The transform of what is placed in the screen's own pixels.
    pub const SCREEN: Self = Self { origin: DVec2::ZERO, zoom: Zoom::ONE, projection: Projection::FLAT };

    /// A ring on the ground, in the world's pixels.
    pub(crate) fn circle(self, center: DVec3, [radius, thickness]: [f64; 2], color: [u8; 4]) -> Primitive<'static> {
        let ellipse = self.projection.ellipse();
        let [radius, thickness] = [radius, thickness].map(|it| (it * ellipse.x * self.zoom.factor()) as f32);
        Primitive::Circle(Circle {
            center: self.show(center),
            radius,
            thickness,
            squash: (ellipse.y / ellipse.x) as f32,
            color,
        })
    }

    /// The camera's transform. It moves by whole screen pixels, so that nothing in the world moves against the rest.
    pub(crate) fn of(GameHost { world, cartridge, .. }: &GameHost) -> Self {
        let zoom = Zoom::new(world.camera.zoom);
        let projection = cartridge.manifest.projection();
        let view = DVec2::from(cartridge.manifest.size.map(f64::from)) / zoom.factor();
        let position =
            world.camera.within_bounds(world.camera.position + world.shaken() / zoom.factor(), view) * zoom.factor();
        Self { origin: (position - (0.5 + TIE)).ceil() / zoom.factor(), zoom, projection }
    }

    /// Where a place of the world is on the screen.
    #[inline]
    pub(crate) fn show(&self, place: DVec3) -> [f32; 2] {
        self.place(self.projection.project(place))
    }

    /// Where on the screen a point is, of the plane that the world is projected on.
    #[inline(always)]
    pub fn place(&self, point: DVec2) -> [f32; 2] {
        single((point - self.origin) * self.zoom.factor())
    }
}

/// The draw list, and how the running `draw` handler adds to it.
pub(crate) struct DrawContext {
    pub(crate) frame: DrawList,
    pub(crate) camera: ViewTransform,
    pub(crate) draw_state: DrawState,
    /// How far the frame is from the tick before last, at 0, to the last, at 1.
    pub(crate) tick_fraction: f64,
}

/// A `draw` handler's order, transform and text style. Each call of a handler starts with a new draw state.
#[derive(Clone, Copy)]
pub(crate) struct DrawState {
    pub(crate) order: i64,
    pub(crate) transform: ViewTransform,
    pub(crate) align: Align,
    pub(crate) text_scale: u32,
    pub(crate) font: Option<Font>,
}

impl DrawState {
    pub(crate) fn new(transform: ViewTransform) -> Self {
        Self { order: DEFAULT_ORDER, transform, align: Align::Left, text_scale: 1, font: None }
    }
}

/// A vector in single precision, as a draw list has it.
pub fn single(vector: DVec2) -> [f32; 2] {
    vector.to_array().map(|member| member as f32)
}
