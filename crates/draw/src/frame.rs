//! The draw list: everything in one picture, as plain data that any back end can show.
//!
//! Scripts choose these numbers, so the door is here: a shape that holds a NaN or an infinity never gets into a frame.

use std::ops::Range;

use crate::atlas::ImageId;
use crate::color::{Rgba, WHITE};
use crate::pixmap::MAX_SIDE;

/// An image, placed by its centre. It is flipped, then scaled, then rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite<'a> {
    /// What to draw.
    pub image: ImageId,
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

impl Sprite<'_> {
    /// The image as it is, with no glyph.
    pub fn new(image: ImageId, center: [f32; 2]) -> Self {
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

impl Align {
    /// Where a line of this width starts when it is placed at `x`.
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
pub enum Shape<'a> {
    /// An image.
    Sprite(Sprite<'a>),
    /// A filled rectangle.
    Rect(Rect),
    /// A string in the built-in font. `\n` starts a new line.
    Text(&'a str, Text),
}

impl<'a> Shape<'a> {
    /// Whether the numbers describe something that could be seen.
    fn is_drawable(&self) -> bool {
        let finite = |[x, y]: [f32; 2]| x.is_finite() && y.is_finite();
        match self {
            Self::Sprite(Sprite { center, scale, rotation, tint, .. }) => {
                finite(*center) && finite(*scale) && !scale.contains(&0.0) && rotation.is_finite() && tint[3] > 0
            }
            Self::Rect(Rect { top_left, size, color }) => {
                finite(*top_left) && finite(*size) && size[0] > 0.0 && size[1] > 0.0 && color[3] > 0
            }
            Self::Text(_, Text { pos, scale, color, .. }) => finite(*pos) && *scale > 0 && color[3] > 0,
        }
    }

    fn string(&self) -> &'a str {
        match *self {
            Self::Sprite(sprite) => sprite.glyph,
            Self::Rect(_) => "",
            Self::Text(string, _) => string,
        }
    }

    fn with_string(self, string: &str) -> Shape<'_> {
        match self {
            Self::Sprite(sprite) => Shape::Sprite(Sprite { glyph: string, ..sprite }),
            Self::Rect(rect) => Shape::Rect(rect),
            Self::Text(_, text) => Shape::Text(string, text),
        }
    }
}

/// One picture, as a list of shapes to be drawn from first to last.
#[derive(Clone, Debug)]
pub struct Frame {
    size: [u32; 2],
    background: Rgba,
    entries: Vec<Entry>,
    /// Every shape's string, end to end, so that adding a shape allocates nothing once the frame is warm.
    strings: String,
}

#[derive(Clone, Debug)]
struct Entry {
    order: i64,
    /// The shape without its string.
    shape: Shape<'static>,
    string: Range<usize>,
}

impl Frame {
    /// An empty frame. Each side is held between 1 and [`MAX_SIDE`].
    pub fn new(size: [u32; 2], background: Rgba) -> Self {
        let size = size.map(|side| side.clamp(1, MAX_SIDE));
        Self { size, background, entries: Vec::new(), strings: String::new() }
    }

    /// Width and height in logical pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The colour behind everything.
    pub fn background(&self) -> Rgba {
        self.background
    }

    /// Removes every shape and keeps the memory for the next picture.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.strings.clear();
    }

    /// Adds a shape, unless it is invisible or one of its numbers is not finite.
    pub fn push(&mut self, order: i64, shape: Shape) {
        if shape.is_drawable() {
            let start = self.strings.len();
            self.strings.push_str(shape.string());
            self.entries.push(Entry { order, shape: shape.with_string(""), string: start..self.strings.len() });
        }
    }

    /// Adds a sprite.
    pub fn sprite(&mut self, order: i64, sprite: Sprite) {
        self.push(order, Shape::Sprite(sprite));
    }

    /// Adds a filled rectangle.
    pub fn rect(&mut self, order: i64, top_left: [f32; 2], size: [f32; 2], color: Rgba) {
        self.push(order, Shape::Rect(Rect { top_left, size, color }));
    }

    /// Adds a string.
    pub fn text(&mut self, order: i64, string: &str, text: Text) {
        self.push(order, Shape::Text(string, text));
    }

    /// Puts the lowest order first, and so at the back. Shapes of one order stay as they were added.
    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.order);
    }

    /// The shapes, from first to last.
    pub fn shapes(&self) -> impl ExactSizeIterator<Item = Shape<'_>> {
        self.entries.iter().map(|entry| entry.shape.with_string(&self.strings[entry.string.clone()]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Atlas;

    const TEXT: Text = Text { pos: [0.0; 2], align: Align::Left, scale: 1, color: WHITE };

    #[test]
    fn sorting_keeps_ties_in_the_order_given() {
        let mut frame = Frame::new([1, 1], WHITE);
        for n in 0..100 {
            frame.text(n % 2, &n.to_string(), TEXT);
        }
        frame.sprite(-1, Sprite { glyph: "/^\\", ..Sprite::new(Atlas::WHITE, [0.0; 2]) });
        frame.sort();

        let numbers = (0..100).step_by(2).chain((1..100).step_by(2)).map(|n| n.to_string());
        let expected: Vec<_> = ["/^\\".to_owned()].into_iter().chain(numbers).collect();
        assert_eq!(frame.shapes().map(|shape| shape.string()).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn numbers_that_are_not_finite_stay_out() {
        let mut frame = Frame::new([1, 1], WHITE);
        let sprite = Sprite::new(Atlas::WHITE, [0.0; 2]);
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            frame.sprite(0, Sprite { center: [bad, 0.0], ..sprite });
            frame.sprite(0, Sprite { scale: [1.0, bad], ..sprite });
            frame.sprite(0, Sprite { rotation: bad, ..sprite });
            frame.rect(0, [0.0, bad], [1.0; 2], WHITE);
            frame.rect(0, [0.0; 2], [bad, 1.0], WHITE);
            frame.text(0, "a", Text { pos: [bad; 2], ..TEXT });
        }
        assert_eq!(frame.shapes().len(), 0);
    }

    #[test]
    fn clearing_keeps_the_memory() {
        let mut frame = Frame::new([1, 1], WHITE);
        frame.text(0, "score", TEXT);
        frame.clear();
        assert_eq!((frame.shapes().len(), frame.strings.len()), (0, 0));
        assert!(frame.entries.capacity() > 0 && frame.strings.capacity() > 0);
    }
}
