//! The draw list: everything in one frame, as plain data that any back end can show.
//!
//! Scripts choose these numbers, so they are checked here: a primitive with a NaN or an infinity never gets in.

use std::ops::Range;

use crate::atlas::{Atlas, AtlasId};
use crate::color::Rgba;
use crate::pixmap::MAX_SIDE;
use crate::primitive::{DrawnImage, Primitive, Rect, Text};
use crate::quad::Quad;

/// One frame, as a list of primitives to be drawn from first to last.
#[derive(Clone, Debug)]
pub struct DrawList {
    size: [u32; 2],
    background: Rgba,
    /// An entry for each primitive, in drawing order.
    entries: Vec<Entry>,
    /// The poses of sprites, each with where its glyph is. Many sprites can share one, and sorting does not move them.
    looks: Vec<(Pose, Range<u32>)>,
    /// The primitives that are not sprites, each without its string or its corners, and with the range of those.
    others: Vec<(Primitive<'static>, Range<usize>)>,
    /// Every primitive's string, end to end, so that adding one allocates nothing once the list is warm.
    strings: String,
    /// Every polygon's corners, end to end, so that adding one allocates nothing once the list is warm.
    corners: Vec<[f32; 2]>,
    /// The depths of the primitives in `deep_orders`, after a 0 for all the others.
    depths: Vec<f64>,
    /// The draw orders within which primitives are sorted by their depth.
    pub deep_orders: Vec<i64>,
    /// The depth of the primitives that are added from here on. Greater is on top.
    pub depth: f64,
}

/// A primitive's place in the draw list. Sorting moves only these.
#[derive(Clone, Copy, Debug)]
struct Entry {
    order: i64,
    /// An index into the draw list's `depths`.
    depth: u32,
    /// An index into `looks` or, with its bits inverted, into `others`.
    at: i32,
    /// The position of the primitive's centre, if it is a sprite.
    center: [f32; 2],
}

/// A handle to all of a sprite but its position, which is valid until its draw list is cleared.
#[derive(Clone, Copy, Debug)]
pub struct Look(i32);

/// A look without its glyph.
#[derive(Clone, Copy, Debug)]
struct Pose {
    image: AtlasId,
    scale: [f32; 2],
    rotation: f32,
    tint: Rgba,
    flip: [bool; 2],
    is_seamless: bool,
    is_plain: bool,
}

impl Pose {
    #[inline]
    fn at(self, center: [f32; 2], glyph: &str) -> DrawnImage<'_> {
        let Self { image, scale, rotation, tint, flip, is_seamless, .. } = self;
        DrawnImage { image, center, scale, rotation, tint, flip, is_seamless, glyph }
    }
}

impl DrawList {
    /// An empty draw list. Each side is clamped between 1 and [`MAX_SIDE`].
    pub fn new(size: [u32; 2], background: Rgba) -> Self {
        let size = size.map(|side| side.clamp(1, MAX_SIDE));
        Self {
            size,
            background,
            entries: Vec::new(),
            looks: Vec::new(),
            others: Vec::new(),
            strings: String::new(),
            corners: Vec::new(),
            depths: vec![0.0],
            deep_orders: Vec::new(),
            depth: 0.0,
        }
    }

    /// The frame's width and height, in logical pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The colour behind everything.
    pub fn background(&self) -> Rgba {
        self.background
    }

    /// Removes every primitive and keeps the memory for the next frame.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.strings.clear();
        self.corners.clear();
        self.looks.clear();
        self.others.clear();
        self.depths.truncate(1);
    }

    /// Adds a primitive, unless it is invisible or one of its numbers is not finite.
    pub fn push(&mut self, order: i64, primitive: Primitive) {
        let (primitive, rest) = match primitive {
            Primitive::DrawnImage(sprite) => return self.sprite(order, sprite),
            _ if !primitive.is_drawable() => return,
            Primitive::Text(string, text) => {
                self.strings.push_str(string);
                (Primitive::Text("", text), self.strings.len() - string.len()..self.strings.len())
            }
            Primitive::Polygon(corners, color) => {
                self.corners.extend(corners);
                (Primitive::Polygon(&[], color), self.corners.len() - corners.len()..self.corners.len())
            }
            Primitive::Rect(rect) => (Primitive::Rect(rect), 0..0),
            Primitive::TileSprite(tile_sprite) => (Primitive::TileSprite(tile_sprite), 0..0),
            Primitive::Circle(circle) => (Primitive::Circle(circle), 0..0),
        };
        self.enter(order, !(self.others.len() as i32), [0.0; 2]);
        self.others.push((primitive, rest));
    }

    /// Adds a sprite, unless it is invisible or one of its numbers is not finite.
    #[inline]
    pub fn sprite(&mut self, order: i64, sprite: DrawnImage) {
        if let Some(look) = self.look(sprite) {
            self.place(order, look, sprite.center);
        }
    }

    /// Stores a sprite's look for [`place`](Self::place), unless it is invisible. This alone draws nothing.
    #[inline]
    pub fn look(&mut self, sprite: DrawnImage) -> Option<Look> {
        let DrawnImage { image, scale, rotation, tint, flip, is_seamless, glyph, .. } = sprite;
        let start = self.strings.len();
        Primitive::DrawnImage(sprite).is_drawable().then(|| {
            // For a character or two, this is quicker than a call to copy them.
            glyph.chars().for_each(|letter| self.strings.push(letter));
            let pose = Pose { image, scale, rotation, tint, flip, is_seamless, is_plain: sprite.is_plain() };
            self.looks.push((pose, start as u32..self.strings.len() as u32));
            Look(self.looks.len() as i32 - 1)
        })
    }

    /// Adds a sprite with a stored [`Look`], unless its centre is not finite.
    #[inline(always)]
    pub fn place(&mut self, order: i64, Look(at): Look, center: [f32; 2]) {
        if center[0].is_finite() & center[1].is_finite() {
            self.enter(order, at, center);
        }
    }

    #[inline(always)]
    fn enter(&mut self, order: i64, at: i32, center: [f32; 2]) {
        let mut depth = 0;
        if !self.deep_orders.is_empty() && self.deep_orders.contains(&order) {
            depth = self.depths.len() as u32;
            // Adding zero gives 0.0 and -0.0 one place.
            self.depths.push(self.depth + 0.0);
        }
        self.entries.push(Entry { order, depth, at, center });
    }

    /// Adds a filled rectangle.
    pub fn rect(&mut self, order: i64, top_left: [f32; 2], size: [f32; 2], color: Rgba) {
        self.push(order, Primitive::Rect(Rect { top_left, size, color }));
    }

    /// Adds a line through the pixels in which its ends lie. A line of width 1 has one pixel in each row or column.
    pub fn line(&mut self, order: i64, ends: [[f32; 2]; 2], width: f32, color: Rgba) {
        let [from, to] = ends.map(|end| end.map(|it| it.floor() + 0.5));
        let (x, y) = (to[0] - from[0], to[1] - from[1]);
        let longer = x.abs().max(y.abs());
        let (along, across) = match width {
            _ if longer == 0.0 => ([width.max(1.0) / 2.0, 0.0], [0.0, width.max(1.0) / 2.0]),
            ..=1.0 => ([x, y].map(|it| it / longer / 2.0), if x.abs() == longer { [0.0, 0.5] } else { [0.5, 0.0] }),
            _ => {
                let length = (x * x + y * y).sqrt();
                ([x, y].map(|it| it / length / 2.0), [-y, x].map(|it| it / length * width / 2.0))
            }
        };
        let corner = |end: [f32; 2], a: f32, b: f32| [0, 1].map(|axis| end[axis] + a * along[axis] + b * across[axis]);
        let corners = [corner(from, -1.0, -1.0), corner(to, 1.0, -1.0), corner(to, 1.0, 1.0), corner(from, -1.0, 1.0)];
        if width > 0.0 {
            self.push(order, Primitive::Polygon(&corners, color));
        }
    }

    /// Adds a string.
    pub fn text(&mut self, order: i64, string: &str, text: Text) {
        self.push(order, Primitive::Text(string, text));
    }

    /// Puts the lowest order first, and so at the back. Primitives of one order and depth stay as they were added.
    pub fn sort(&mut self) {
        self.entries.sort_by_key(|entry| entry.order);
        for &order in &self.deep_orders {
            let start = self.entries.partition_point(|entry| entry.order < order);
            let end = self.entries.partition_point(|entry| entry.order <= order);
            let depth = |entry: &Entry| &self.depths[entry.depth as usize];
            self.entries[start..end].sort_by(|a, b| depth(a).total_cmp(depth(b)));
        }
    }

    /// The primitives, from first to last.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'_>> {
        self.entries.iter().map(|entry| self.primitive(entry))
    }

    fn primitive(&self, entry: &Entry) -> Primitive<'_> {
        let Some((pose, glyph)) = self.looks.get(entry.at as usize) else { return self.other(!entry.at as usize) };
        Primitive::DrawnImage(pose.at(entry.center, &self.strings[glyph.start as usize..glyph.end as usize]))
    }

    /// The primitives that are not sprites, in no particular order.
    pub(crate) fn others(&self) -> impl Iterator<Item = Primitive<'_>> {
        (0..self.others.len()).map(|at| self.other(at))
    }

    fn other(&self, at: usize) -> Primitive<'_> {
        match &self.others[at] {
            (Primitive::Text(_, text), rest) => Primitive::Text(&self.strings[rest.clone()], *text),
            (Primitive::Polygon(_, color), rest) => Primitive::Polygon(&self.corners[rest.clone()], *color),
            (other, _) => *other,
        }
    }

    /// Hands `emit` the quads of whatever lies within the frame, from first to last.
    #[inline]
    pub fn lower(&self, atlas: &Atlas, mut emit: impl FnMut(Quad)) {
        for entry in &self.entries {
            match self.looks.get(entry.at as usize) {
                Some((pose, _)) if pose.is_plain => {
                    pose.at(entry.center, "").plain_quad(self.size, atlas).into_iter().for_each(&mut emit);
                }
                _ => self.primitive(entry).lower(self.size, atlas, &mut emit),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::WHITE;
    use crate::{Align, Atlas};

    const TEXT: Text = Text { pos: [0.0; 2], align: Align::Left, scale: 1, color: WHITE, font: None };

    #[test]
    fn sorting_keeps_ties_in_the_order_given() {
        let mut frame = DrawList::new([1, 1], WHITE);
        for n in 0..100 {
            frame.text(n % 2, &n.to_string(), TEXT);
        }
        frame.sprite(-1, DrawnImage { glyph: "/^\\", ..DrawnImage::new(Atlas::WHITE, [0.0; 2]) });
        frame.sort();

        let numbers = (0..100).step_by(2).chain((1..100).step_by(2)).map(|n| n.to_string());
        let expected: Vec<_> = ["/^\\".to_owned()].into_iter().chain(numbers).collect();
        let string = |primitive| match primitive {
            Primitive::Text(string, _) | Primitive::DrawnImage(DrawnImage { glyph: string, .. }) => string,
            _ => "",
        };
        assert_eq!(frame.primitives().map(string).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn numbers_that_are_not_finite_stay_out() {
        let mut frame = DrawList::new([1, 1], WHITE);
        let sprite = DrawnImage::new(Atlas::WHITE, [0.0; 2]);
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            frame.sprite(0, DrawnImage { center: [bad, 0.0], ..sprite });
            frame.sprite(0, DrawnImage { scale: [1.0, bad], ..sprite });
            frame.sprite(0, DrawnImage { rotation: bad, ..sprite });
            frame.rect(0, [0.0, bad], [1.0; 2], WHITE);
            frame.rect(0, [0.0; 2], [bad, 1.0], WHITE);
            frame.text(0, "a", Text { pos: [bad; 2], ..TEXT });
        }
        assert_eq!(frame.primitives().len(), 0);
    }

    #[test]
    fn clearing_keeps_the_memory() {
        let mut frame = DrawList::new([1, 1], WHITE);
        frame.text(0, "score", TEXT);
        frame.clear();
        assert_eq!((frame.primitives().len(), frame.strings.len()), (0, 0));
        assert!(frame.entries.capacity() > 0 && frame.strings.capacity() > 0);
    }
}
