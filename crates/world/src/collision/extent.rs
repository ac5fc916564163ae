//! What the spatial index knows of a shape. That is enough to tell whether circles and rectangles overlap.

use glam::DVec2;

use crate::{Bounds, Circle, ColliderShape, Rectangle};

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The box is the whole shape.
    Rectangle,
    /// The shape is the circle that fills the box.
    Circle,
    /// The shape is somewhere in the box.
    Other,
}

/// The box around something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The middle of the box.
    pub center: DVec2,
    /// Half of the box's size.
    pub reach: DVec2,
    /// What the box stands for.
    pub form: Form,
}

impl Extent {
    /// An extent that is sure to hold some bounds, however it is rounded.
    pub fn around(Bounds { min, max }: Bounds) -> Self {
        let center = min / 2.0 + max / 2.0;
        Self { center, reach: (max - center).max(center - min) + center.abs() * 1e-15, form: Form::Other }
    }

    /// Whether the shapes of two extents share more than an edge, if their forms are enough to tell.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        let is_within = |away: DVec2, radius: f64| away.length_squared() < radius * radius;
        if (self.form, other.form) == (Form::Circle, Form::Circle) && self.reach.x >= 0.0 {
            return Some(is_within(other.center - self.center, self.reach.x + other.reach.x));
        }
        let away = (other.center - self.center).abs();
        let are_near = self.bounds().overlaps(&other.bounds()) && self.reach.min_element() >= 0.0;
        let overlaps = match (self.form, other.form) {
            (Form::Rectangle, Form::Rectangle) => true,
            (Form::Circle, Form::Rectangle) => {
                self.reach.x == 0.0 || is_within((away - other.reach).max(DVec2::ZERO), self.reach.x)
            }
            (Form::Rectangle, Form::Circle) => is_within((away - self.reach).max(DVec2::ZERO), other.reach.x),
            _ => return (!are_near).then_some(false),
        };
        Some(are_near & overlaps)
    }

    /// The shape around the box's middle, if the form tells it.
    #[inline]
    pub fn shape(&self) -> Option<ColliderShape> {
        match self.form {
            Form::Rectangle => Some(ColliderShape::Rectangle(Rectangle { size: self.reach * 2.0 })),
            Form::Circle => Some(ColliderShape::Circle(Circle { radius: self.reach.x })),
            Form::Other => None,
        }
    }

    /// Whether the box has a point in common with some bounds.
    #[inline]
    pub fn meets(&self, bounds: &Bounds) -> bool {
        self.bounds().meets(bounds)
    }

    /// The corners of the box.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.center - self.reach, max: self.center + self.reach }
    }
}
