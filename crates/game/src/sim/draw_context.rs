//! The frame while `draw` handlers add to it, and how points of the world come onto it.

use glam::{DVec2, DVec3};
use runewheel_draw::{Align, Circle, Font, Frame, Shape, Zoom};
use runewheel_world::Space;
use runewheel_world::builtin::DEFAULT_ORDER;

use super::Stage;

/// How points come into the picture.
#[derive(Clone, Copy)]
pub struct Lens {
    /// The one that lands on its top left.
    pub origin: DVec2,
    /// How much the world is enlarged.
    pub zoom: Zoom,
    /// How the world is projected on the plane.
    pub space: Space,
}

impl Lens {
    /// The transform of what is placed in the screen's own pixels.
    pub const SCREEN: Self = Self { origin: DVec2::ZERO, zoom: Zoom::ONE, space: Space::FLAT };

    /// A ring on the ground, in the world's pixels.
    pub(crate) fn circle(self, center: DVec3, [radius, thickness]: [f64; 2], color: [u8; 4]) -> Shape<'static> {
        let ellipse = self.space.ellipse();
        let [radius, thickness] = [radius, thickness].map(|it| (it * ellipse.x * self.zoom.factor()) as f32);
        Shape::Circle(Circle {
            center: self.show(center),
            radius,
            thickness,
            squash: (ellipse.y / ellipse.x) as f32,
            color,
        })
    }

    /// The camera's. It moves by whole pixels of the picture, so that nothing in the world moves against the rest.
    pub(crate) fn of(Stage { world, cartridge, .. }: &Stage) -> Self {
        let zoom = Zoom::new(world.camera.zoom);
        let space = cartridge.manifest.space();
        Self {
            origin: (world.camera.position * zoom.factor() + world.shaken() - 0.5).ceil() / zoom.factor(),
            zoom,
            space,
        }
    }

    /// Where a place of the world is in the picture.
    #[inline]
    pub(crate) fn show(&self, place: DVec3) -> [f32; 2] {
        self.place(self.space.project(place))
    }

    /// The same for a point of the plane that the world is projected on.
    #[inline(always)]
    pub fn place(&self, point: DVec2) -> [f32; 2] {
        single((point - self.origin) * self.zoom.factor())
    }
}

/// The frame, and how the running `draw` handler adds to it.
pub(crate) struct Easel {
    pub(crate) frame: Frame,
    pub(crate) camera: Lens,
    pub(crate) pen: Pen,
}

/// Each call of a `draw` handler starts with a new one.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) order: i64,
    pub(crate) lens: Lens,
    pub(crate) align: Align,
    pub(crate) text_scale: u32,
    pub(crate) font: Option<Font>,
}

impl Pen {
    pub(crate) fn new(lens: Lens) -> Self {
        Self { order: DEFAULT_ORDER, lens, align: Align::Left, text_scale: 1, font: None }
    }
}

/// A vector in single precision, as a frame has it.
pub fn single(vector: DVec2) -> [f32; 2] {
    vector.to_array().map(|member| member as f32)
}
