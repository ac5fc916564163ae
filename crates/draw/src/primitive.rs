//! The primitives that a draw list is made of.

use crate::atlas::AtlasId;
use crate::color::{Rgba, WHITE};
use crate::text::Font;
use crate::{Area, CanvasGroupId, Effect, Ramp};

/// An image, placed by its centre. It is flipped, then scaled, then rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawnImage<'a> {
    /// The image to draw.
    pub image: AtlasId,
    /// The position of the centre, in logical pixels: x right, y down.
    pub center: [f32; 2],
    /// The scale along the image's own x and y. A negative scale mirrors.
    pub scale: [f32; 2],
    /// The rotation, in radians, clockwise on the screen.
    pub rotation: f32,
    /// The colour that multiplies every texel.
    pub tint: Rgba,
    /// Whether to mirror left to right, and top to bottom.
    pub flip: [bool; 2],
    /// Whether the image must leave no seam to one that it touches. Pixel art is stretched by a pixel for that, and
    /// smooth art loses its soft edges.
    pub is_seamless: bool,
    /// An image and one of its rows. Each colour in the top row is replaced by the one below it in that row.
    pub palette: Option<(AtlasId, u16)>,
    /// A line around all that shows of the image.
    pub outline: Option<Outline>,
    /// A few characters that stand for the image where there are too few pixels for it, as in a terminal. May be empty.
    pub glyph: &'a str,
}

impl DrawnImage<'_> {
    /// The image as it is, with no glyph.
    pub fn new(image: AtlasId, center: [f32; 2]) -> Self {
        Self {
            image,
            center,
            scale: [1.0; 2],
            rotation: 0.0,
            tint: WHITE,
            flip: [false; 2],
            is_seamless: false,
            palette: None,
            outline: None,
            glyph: "",
        }
    }
}

/// A line around an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The line's colour.
    pub color: Rgba,
    /// The line's width, in the image's own pixels.
    pub width: u8,
}

/// A box of an image, stretched over an upright rectangle. Patches that share an edge leave no seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// The image to draw from.
    pub image: AtlasId,
    /// The top left and the size of the box, which must lie within the image.
    pub part: [[u16; 2]; 2],
    /// The rectangle. Its colour multiplies every texel.
    pub rect: Rect,
}

/// An upright rectangle in which one colour passes into another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gradient {
    /// The rectangle, with the first colour.
    pub rect: Rect,
    /// The second colour.
    pub end_color: Rgba,
    /// How the colours are mixed.
    pub ramp: Ramp,
}

/// Which points lie inside a polygon that crosses itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FillRule {
    /// Those that the outline goes around an odd number of times.
    EvenOdd,
    /// Those that the outline goes around more often one way than the other.
    NonZero,
}

/// An upright rectangle of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The top left corner, in logical pixels.
    pub top_left: [f32; 2],
    /// The width and height. Nothing is drawn unless both are positive.
    pub size: [f32; 2],
    /// The fill colour.
    pub color: Rgba,
}

impl Rect {
    /// The box that the rectangle covers.
    pub fn area(&self) -> Area {
        Area::new(self.top_left.map(f64::from).into(), self.size.map(f64::from).into())
    }
}

/// Where and how a string is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text {
    /// The top of the first line. Its x is each line's left, centre or right, as `align` says.
    pub pos: [f32; 2],
    /// Which part of each line lies at `pos`.
    pub align: Align,
    /// The scale: logical pixels per pixel of the font.
    pub scale: f32,
    /// The colour of the letters.
    pub color: Rgba,
    /// The font, or `None` for the built-in one.
    pub font: Option<Font>,
    /// The seconds by which waves and shakes move.
    pub time: f32,
}

impl Text {
    /// Text in the built-in font at its own size, aligned left.
    pub const fn new(pos: [f32; 2], color: Rgba) -> Self {
        Self { pos, align: Align::Left, scale: 1.0, color, font: None, time: 0.0 }
    }

    /// The pixels from one line to the next.
    pub fn line_height(&self) -> f64 {
        Font::line_height(self.font) * f64::from(self.scale)
    }
}

/// A disc or a ring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// The position of the centre, in logical pixels.
    pub center: [f32; 2],
    /// The distance from the centre to the outer edge.
    pub radius: f32,
    /// The ring's thickness, inwards from the outer edge. As much as the radius makes a disc.
    pub thickness: f32,
    /// The factor on the circle's height, as for one that lies on the ground.
    pub squash: f32,
    /// The fill colour.
    pub color: Rgba,
}

/// How much larger the world is on the screen. It is kept as the world's pixels to one of the screen's, in whole
/// [`PARTS`](Self::PARTS), so that a renderer finds each pixel's texel with no rounding at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom(pub(crate) f32);

impl Zoom {
    /// No zoom: one screen pixel per world pixel.
    pub const ONE: Self = Self(1.0);
    pub(crate) const PARTS: f64 = 2048.0;

    /// The zoom that is nearest to a factor, from 1/16 to 64.
    pub fn new(factor: f64) -> Self {
        let factor = if factor.is_nan() { 1.0 } else { factor.clamp(1.0 / 16.0, 64.0) };
        Self(((Self::PARTS / factor).round() / Self::PARTS) as f32)
    }

    /// The zoom factor: screen pixels per world pixel.
    #[inline]
    pub fn factor(self) -> f64 {
        1.0 / f64::from(self.0)
    }
}

/// An image on the world's own grid of pixels, as a tile is. It is not snapped to the screen's grid, so tile sprites
/// that touch in the world never part or overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileSprite {
    /// The image to draw.
    pub image: AtlasId,
    /// The offset from the frame's top left to the sprite's, in world pixels.
    pub corner: [f64; 2],
    /// The scale: world pixels per pixel of the image, along the image's own axes.
    pub scale: [f32; 2],
    /// The camera's zoom.
    pub zoom: Zoom,
    /// Whether x and y are exchanged, which comes before flipping.
    pub is_transposed: bool,
    /// Whether to mirror left to right, and top to bottom.
    pub flip: [bool; 2],
    /// The colour that multiplies every texel.
    pub tint: Rgba,
}

impl TileSprite {
    /// A tile sprite that shows an image as it is.
    pub fn new(image: AtlasId, corner: [f64; 2], zoom: Zoom) -> Self {
        Self { image, corner, scale: [1.0; 2], zoom, is_transposed: false, flip: [false; 2], tint: WHITE }
    }
}

runewheel_vm::named_enum! {
    /// Which part of a line of text lies at its position.
    Align {
        /// The line's left edge.
        #[default]
        Left = "left",
        /// The line's middle.
        Center = "center",
        /// The line's right edge.
        Right = "right",
    }
}

impl Align {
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

/// One thing in a draw list.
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
    /// A filled polygon.
    Polygon(&'a [[f32; 2]], FillRule, Rgba),
    /// Textured triangles with a tint. Each corner is a position and then a pixel of the image.
    Triangles(&'a [[f32; 2]], AtlasId, Rgba),
    /// A part of an image.
    Patch(Patch),
    /// A gradient.
    Gradient(Gradient),
    /// A group, which is drawn off screen and then laid on as one picture.
    Group(CanvasGroupId),
    /// A screen effect. It does nothing inside a group.
    Effect(Effect),
    /// A string, which may be [rich text](crate::markup). `\n` starts a new line.
    Text(&'a str, Text),
}

impl Primitive<'_> {
    /// Whether the primitive's numbers describe something that could be seen.
    #[inline(always)]
    pub(crate) fn is_drawable(&self) -> bool {
        let finite = |[x, y]: [f32; 2]| x.is_finite() && y.is_finite();
        let has_area = |it: &Rect| finite(it.top_left) && finite(it.size) && it.size[0] > 0.0 && it.size[1] > 0.0;
        match self {
            Self::DrawnImage(DrawnImage { center, scale, rotation, tint, .. }) => {
                finite(*center) && finite(*scale) && !scale.contains(&0.0) && rotation.is_finite() && tint[3] > 0
            }
            Self::Rect(rect) | Self::Patch(Patch { rect, .. }) => has_area(rect) && rect.color[3] > 0,
            Self::Gradient(Gradient { rect, ramp, .. }) => {
                has_area(rect)
                    && match *ramp {
                        Ramp::Linear(slope) => finite(slope),
                        Ramp::Radial => true,
                        Ramp::Vignette(start) => (0.0..1.0).contains(&start),
                    }
            }
            Self::Group(_) => true,
            Self::Effect(effect) => effect.is_drawable(),
            Self::TileSprite(TileSprite { corner, scale, tint, .. }) => {
                finite(corner.map(|it| it as f32)) && finite(scale.map(f32::recip)) && finite(*scale) && tint[3] > 0
            }
            Self::Circle(Circle { center, radius, thickness, squash, color }) => {
                finite(*center)
                    && finite([*radius, *thickness])
                    && radius.min(*thickness).min(*squash) > 0.0
                    && color[3] > 0
            }
            Self::Polygon(corners, _, color) | Self::Triangles(corners, _, color) => {
                corners.iter().copied().all(finite) && color[3] > 0
            }
            Self::Text(_, Text { pos, scale, color, .. }) => {
                finite(*pos) && scale.is_finite() && *scale > 0.0 && color[3] > 0
            }
        }
    }
}
