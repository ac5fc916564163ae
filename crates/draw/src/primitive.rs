//! What a picture is made of.

use crate::atlas::AtlasId;
use crate::color::{Rgba, WHITE};
use crate::font::LINE_HEIGHT;
use crate::text::Font;

/// An image, placed by its centre. It is flipped, then scaled, then rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawnImage<'a> {
    /// What to draw.
    pub image: AtlasId,
    /// In logical pixels: x right, y down.
    pub center: [f32; 2],
    /// Along the image's own x and y. A negative scale mirrors.
    pub scale: [f32; 2],
    /// Radians, clockwise on the screen.
    pub rotation: f32,
    /// Multiplies every texel.
    pub tint: Rgba,
    /// Whether to mirror left to right, and top to bottom.
    pub flip: [bool; 2],
    /// A few characters that stand for the image where there are too few pixels for it, as in a terminal. May be empty.
    pub glyph: &'a str,
}

impl DrawnImage<'_> {
    /// The image as it is, with no glyph.
    pub fn new(image: AtlasId, center: [f32; 2]) -> Self {
        Self { image, center, scale: [1.0; 2], rotation: 0.0, tint: WHITE, flip: [false; 2], glyph: "" }
    }
}

/// An upright rectangle of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// In logical pixels.
    pub top_left: [f32; 2],
    /// Width and height. Nothing is drawn unless both are positive.
    pub size: [f32; 2],
    /// The fill.
    pub color: Rgba,
}

/// Where and how a string is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text {
    /// The top of the first line. Its x is each line's left, centre or right, as `align` says.
    pub pos: [f32; 2],
    /// Which part of each line lies at `pos`.
    pub align: Align,
    /// Logical pixels to each pixel of the font.
    pub scale: u32,
    /// The ink.
    pub color: Rgba,
    /// Without one, the built-in font.
    pub font: Option<Font>,
}

impl Text {
    /// In the built-in font at its own size, aligned left.
    pub fn new(pos: [f32; 2], color: Rgba) -> Self {
        Self { pos, align: Align::Left, scale: 1, color, font: None }
    }

    /// The pixels from one line to the next.
    pub fn line_height(&self) -> f64 {
        f64::from(self.font.map_or(LINE_HEIGHT, |font| font.line_height.into())) * f64::from(self.scale)
    }
}

/// A disc or a ring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// In logical pixels.
    pub center: [f32; 2],
    /// To its outer edge.
    pub radius: f32,
    /// From there inwards. As much as the radius fills it.
    pub thickness: f32,
    /// Multiplies its height, as for one that lies on the ground.
    pub squash: f32,
    /// The fill.
    pub color: Rgba,
}

/// How much larger the world is on the screen. It is kept as the world's pixels to one of the screen's, in whole
/// [`PARTS`](Self::PARTS), so that a renderer finds each pixel's texel with no rounding at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom(pub(crate) f32);

impl Zoom {
    /// None.
    pub const ONE: Self = Self(1.0);
    pub(crate) const PARTS: f64 = 2048.0;

    /// The nearest to a factor, from 1/16 to 64.
    pub fn new(factor: f64) -> Self {
        let factor = if factor.is_nan() { 1.0 } else { factor.clamp(1.0 / 16.0, 64.0) };
        Self(((Self::PARTS / factor).round() / Self::PARTS) as f32)
    }

    /// The screen's pixels to one of the world's.
    #[inline]
    pub fn factor(self) -> f64 {
        1.0 / f64::from(self.0)
    }
}

/// An image on the world's own grid of pixels, as a tile is. It is not snapped to the screen's, so those that touch in
/// the world never part or overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileSprite {
    /// What to draw.
    pub image: AtlasId,
    /// From the point of the world at the frame's top left to its own, in the world's pixels.
    pub corner: [f64; 2],
    /// The world's pixels to one of its own, along its own axes.
    pub scale: [f32; 2],
    /// The camera's.
    pub zoom: Zoom,
    /// Whether x and y are exchanged, which comes before flipping.
    pub is_transposed: bool,
    /// Whether to mirror left to right, and top to bottom.
    pub flip: [bool; 2],
    /// Multiplies every texel.
    pub tint: Rgba,
}

impl TileSprite {
    /// An image as it is.
    pub fn new(image: AtlasId, corner: [f64; 2], zoom: Zoom) -> Self {
        Self { image, corner, scale: [1.0; 2], zoom, is_transposed: false, flip: [false; 2], tint: WHITE }
    }
}

/// Which part of a line of text lies at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    /// Its left edge.
    #[default]
    Left,
    /// Its middle.
    Center,
    /// Its right edge.
    Right,
}

impl runewheel_vm::Data for Align {}

impl runewheel_vm::Scalar for Align {
    const PATTERN: runewheel_vm::TypePattern = runewheel_vm::TypePattern::Name(Self::KIND);

    fn from_slot(slot: u64) -> Self {
        [Self::Left, Self::Center, Self::Right].get(slot as usize).copied().unwrap_or_default()
    }

    fn to_slot(self) -> u64 {
        self as u64
    }
}

impl Align {
    /// The name of the type in Spell.
    #[doc(hidden)]
    pub const KIND: &str = "Align";
    /// What scripts call each variant, in order.
    #[doc(hidden)]
    pub const NAMES: [&str; 3] = ["left", "center", "right"];

    /// Where a line of this width starts when it is placed at `x`.
    #[doc(hidden)]
    pub fn left_edge(self, x: f64, width: f64) -> f64 {
        match self {
            Self::Left => x,
            Self::Center => x - width / 2.0,
            Self::Right => x - width,
        }
    }
}

/// One thing in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive<'a> {
    /// An image.
    DrawnImage(DrawnImage<'a>),
    /// A filled rectangle.
    Rect(Rect),
    /// A tile.
    TileSprite(TileSprite),
    /// A disc or a ring.
    Circle(Circle),
    /// What lies inside some corners, by the even-odd rule.
    Polygon(&'a [[f32; 2]], Rgba),
    /// A string. `\n` starts a new line.
    Text(&'a str, Text),
}

impl Primitive<'_> {
    /// Whether the numbers describe something that could be seen.
    #[inline(always)]
    pub(crate) fn is_drawable(&self) -> bool {
        let finite = |[x, y]: [f32; 2]| x.is_finite() && y.is_finite();
        match self {
            Self::DrawnImage(DrawnImage { center, scale, rotation, tint, .. }) => {
                finite(*center) && finite(*scale) && !scale.contains(&0.0) && rotation.is_finite() && tint[3] > 0
            }
            Self::Rect(Rect { top_left, size, color }) => {
                finite(*top_left) && finite(*size) && size[0] > 0.0 && size[1] > 0.0 && color[3] > 0
            }
            Self::TileSprite(TileSprite { corner, scale, tint, .. }) => {
                finite(corner.map(|it| it as f32)) && finite(scale.map(f32::recip)) && finite(*scale) && tint[3] > 0
            }
            Self::Circle(Circle { center, radius, thickness, squash, color }) => {
                finite(*center)
                    && finite([*radius, *thickness])
                    && radius.min(*thickness).min(*squash) > 0.0
                    && color[3] > 0
            }
            Self::Polygon(corners, color) => corners.iter().copied().all(finite) && color[3] > 0,
            Self::Text(_, Text { pos, scale, color, .. }) => finite(*pos) && *scale > 0 && color[3] > 0,
        }
    }
}
