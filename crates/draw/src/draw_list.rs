//! The draw list: everything in one frame, as plain data that any back end can show.
//!
//! Scripts choose these numbers, so they are checked here: a primitive with a NaN or an infinity never gets in.

use std::ops::Range;

use glam::DVec2;

use crate::color::Rgba;
use crate::pixmap::MAX_SIDE;
use crate::primitive::{DrawnImage, FillRule, Primitive, Rect, Text};
use crate::{Area, Lighting, LightingId, Scaling, Style, path};

/// The most groups that can lie one inside another. What is deeper is not drawn.
pub const DEEPEST_GROUP: usize = 16;

/// How a game's art is drawn in a window of another size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Art {
    /// On the grid of logical pixels, each of which stays a sharp square.
    #[default]
    Pixel,
    /// At the window's own resolution, with filtering and anti-aliasing.
    Smooth,
}

/// One frame, as a list of primitives to be drawn from first to last.
#[derive(Clone, Debug)]
pub struct DrawList {
    size: [u32; 2],
    background: Rgba,
    /// The screen, and then the groups that are drawn off it.
    groups: Vec<Group>,
    /// The looks of sprites. Many sprites can share one, and sorting does not move them.
    pub(crate) looks: Vec<Stored<DrawnImage<'static>>>,
    /// The primitives that are not sprites.
    others: Vec<Stored<Primitive<'static>>>,
    /// Every primitive's string, end to end, so that adding one allocates nothing once the list is warm.
    strings: String,
    /// Every polygon's corners, end to end, so that adding one allocates nothing once the list is warm.
    corners: Vec<[f32; 2]>,
    /// The depths of the primitives in `deep_orders`, after a 0 for all the others.
    depths: Vec<f64>,
    /// The styles that have been set. The last is that of the primitives that are added from here on.
    pub(crate) styles: Vec<Style>,
    pub(crate) lightings: Vec<Lighting>,
    /// The lighting that falls on the background.
    pub background_lighting: Option<LightingId>,
    /// The draw orders within which primitives are sorted by their depth.
    pub deep_orders: Vec<i64>,
    /// The depth of the primitives that are added from here on. Greater is on top.
    pub depth: f64,
    /// The group that primitives are added to from here on.
    pub group: CanvasGroupId,
    /// Whether the art is pixel art or smooth.
    pub art: Art,
    /// How large a window shows the screen.
    pub scaling: Scaling,
}

/// Names a [`Group`] in the draw list that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanvasGroupId(u32);

impl CanvasGroupId {
    /// The group of all that is in no other.
    pub const SCREEN: Self = Self(0);
}

/// Primitives that are drawn off screen, and then faded and masked as one picture.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub(crate) entries: Vec<Entry>,
    /// The opacity of the whole, where 255 is opaque.
    pub opacity: u8,
    /// A group whose opacity at each pixel is how much of this one shows there.
    pub mask: Option<CanvasGroupId>,
}

/// A primitive's place in its group. Sorting moves only these.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) order: i64,
    /// An index into the draw list's `depths`.
    depth: u32,
    /// An index into `looks` or, with its bits inverted, into `others`.
    pub(crate) at: i32,
    /// The position of the primitive's centre, if it is a sprite.
    pub(crate) center: [f32; 2],
}

/// A primitive without its string or its corners.
#[derive(Clone, Debug)]
pub(crate) struct Stored<T> {
    pub(crate) primitive: T,
    /// Where the string or the corners are.
    rest: Range<u32>,
    /// An index into the draw list's `styles`.
    pub(crate) style: u32,
}

/// A handle to all of a sprite but its position, which is valid until its draw list is cleared.
#[derive(Clone, Copy, Debug)]
pub struct Look(i32);

impl DrawList {
    /// An empty draw list. Each side is clamped between 1 and [`MAX_SIDE`].
    pub fn new(size: [u32; 2], background: Rgba) -> Self {
        Self {
            size: size.map(|side| side.clamp(1, MAX_SIDE)),
            background,
            groups: vec![Group::default()],
            looks: Vec::new(),
            others: Vec::new(),
            strings: String::new(),
            corners: Vec::new(),
            depths: vec![0.0],
            styles: vec![Style::default()],
            lightings: Vec::new(),
            background_lighting: None,
            deep_orders: Vec::new(),
            depth: 0.0,
            group: CanvasGroupId::SCREEN,
            art: Art::default(),
            scaling: Scaling::default(),
        }
    }

    /// The frame's width and height, in logical pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The whole screen.
    pub fn screen(&self) -> Area {
        Area::new(DVec2::ZERO, self.size.map(f64::from).into())
    }

    /// The colour behind everything.
    pub fn background(&self) -> Rgba {
        self.background
    }

    /// Removes every primitive and keeps the memory for the next frame.
    pub fn clear(&mut self) {
        self.groups.truncate(1);
        self.groups[0].entries.clear();
        self.strings.clear();
        self.corners.clear();
        self.looks.clear();
        self.others.clear();
        self.depths.truncate(1);
        self.styles.truncate(1);
        self.lightings.clear();
        (self.group, self.background_lighting) = (CanvasGroupId::SCREEN, None);
    }

    /// The style of the primitives that are added from here on.
    #[inline]
    pub fn style(&self) -> &Style {
        &self.styles[self.styles.len() - 1]
    }

    /// Sets the style of the primitives that are added from here on.
    #[inline]
    pub fn set_style(&mut self, style: Style) {
        if style != *self.style() {
            let is_finite =
                style.transform.is_none_or(|it| it.is_finite()) && style.shift.iter().all(|it| it.is_finite());
            self.styles.push(if is_finite { style } else { Style { is_hidden: true, ..Style::default() } });
        }
    }

    /// Whether what is added from here on is snapped to whole pixels.
    pub fn is_snapping(&self) -> bool {
        self.art == Art::Pixel && self.style().transform.is_none()
    }

    /// Adds a lighting, for styles to name.
    pub fn add_lighting(&mut self, lighting: Lighting) -> LightingId {
        self.lightings.push(lighting);
        LightingId(self.lightings.len() as u16 - 1)
    }

    /// Makes an empty group. It is only drawn once it is added as a [`Primitive::Group`], or made another's mask.
    pub fn new_group(&mut self, opacity: u8) -> CanvasGroupId {
        self.groups.push(Group { opacity, ..Group::default() });
        CanvasGroupId(self.groups.len() as u32 - 1)
    }

    /// Adds a primitive, unless it is invisible or one of its numbers is not finite.
    pub fn push(&mut self, order: i64, primitive: Primitive) {
        let mut keep = |corners: &[[f32; 2]]| {
            self.corners.extend(corners);
            (self.corners.len() - corners.len()) as u32..self.corners.len() as u32
        };
        let (primitive, rest) = match primitive {
            Primitive::DrawnImage(sprite) => return self.sprite(order, sprite),
            _ if self.styles[self.styles.len() - 1].is_hidden || !primitive.is_drawable() => return,
            Primitive::Text(string, text) => {
                self.strings.push_str(string);
                (Primitive::Text("", text), (self.strings.len() - string.len()) as u32..self.strings.len() as u32)
            }
            Primitive::Polygon(corners, rule, color) => (Primitive::Polygon(&[], rule, color), keep(corners)),
            Primitive::Triangles(corners, image, tint) => (Primitive::Triangles(&[], image, tint), keep(corners)),
            Primitive::Rect(rect) => (Primitive::Rect(rect), 0..0),
            Primitive::TileSprite(tile_sprite) => (Primitive::TileSprite(tile_sprite), 0..0),
            Primitive::Circle(circle) => (Primitive::Circle(circle), 0..0),
            Primitive::Patch(patch) => (Primitive::Patch(patch), 0..0),
            Primitive::Gradient(gradient) => (Primitive::Gradient(gradient), 0..0),
            Primitive::Group(group) => (Primitive::Group(group), 0..0),
            Primitive::Effect(effect) => (Primitive::Effect(effect), 0..0),
        };
        self.enter(order, !(self.others.len() as i32), [0.0; 2]);
        self.others.push(Stored { primitive, rest, style: self.styles.len() as u32 - 1 });
    }

    /// Adds a sprite, unless it is invisible or one of its numbers is not finite.
    #[inline]
    pub fn sprite(&mut self, order: i64, sprite: DrawnImage) {
        if let Some(look) = self.look(sprite) {
            self.place(order, look, sprite.center);
        }
    }

    /// Stores a sprite's look, with the current style, for [`place`](Self::place). This alone draws nothing.
    #[inline]
    pub fn look(&mut self, sprite: DrawnImage) -> Option<Look> {
        let start = self.strings.len() as u32;
        (!self.style().is_hidden && Primitive::DrawnImage(sprite).is_drawable()).then(|| {
            // For a character or two, this is quicker than a call to copy them.
            sprite.glyph.chars().for_each(|letter| self.strings.push(letter));
            let (rest, style) = (start..self.strings.len() as u32, self.styles.len() as u32 - 1);
            self.looks.push(Stored { primitive: DrawnImage { glyph: "", ..sprite }, rest, style });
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
        self.groups[self.group.0 as usize].entries.push(Entry { order, depth, at, center });
    }

    /// Adds a filled rectangle.
    pub fn rect(&mut self, order: i64, top_left: [f32; 2], size: [f32; 2], color: Rgba) {
        self.push(order, Primitive::Rect(Rect { top_left, size, color }));
    }

    /// Adds a line. In pixel art it goes through the pixels in which its ends lie, and at a width of 1 it has one pixel
    /// in each row or column.
    pub fn line(&mut self, order: i64, ends: [[f32; 2]; 2], width: f32, color: Rgba) {
        let is_snapping = self.is_snapping();
        let [from, to] = ends.map(|end| end.map(|it| if is_snapping { it.floor() + 0.5 } else { it }));
        let (x, y) = (to[0] - from[0], to[1] - from[1]);
        let (longer, length) = (x.abs().max(y.abs()), (x * x + y * y).sqrt());
        let (along, across) = match width {
            _ if longer == 0.0 => ([width.max(1.0) / 2.0, 0.0], [0.0, width.max(1.0) / 2.0]),
            _ if !is_snapping => ([0.0; 2], [-y, x].map(|it| it / length * width / 2.0)),
            ..=1.0 => ([x, y].map(|it| it / longer / 2.0), if x.abs() == longer { [0.0, 0.5] } else { [0.5, 0.0] }),
            _ => ([x, y].map(|it| it / length / 2.0), [-y, x].map(|it| it / length * width / 2.0)),
        };
        let corner = |end: [f32; 2], a: f32, b: f32| [0, 1].map(|axis| end[axis] + a * along[axis] + b * across[axis]);
        let corners = [corner(from, -1.0, -1.0), corner(to, 1.0, -1.0), corner(to, 1.0, 1.0), corner(from, -1.0, 1.0)];
        if width > 0.0 {
            self.push(order, Primitive::Polygon(&corners, FillRule::EvenOdd, color));
        }
    }

    /// The outline of a line through points, which in pixel art goes through the middles of the pixels that they lie in.
    pub fn stroke(&self, points: &[DVec2], width: f64, scale: f64) -> Vec<DVec2> {
        let centred = |&point: &DVec2| if self.is_snapping() { point.floor() + 0.5 } else { point };
        path::stroke(&Vec::from_iter(points.iter().map(centred)), width, scale)
    }

    /// Adds a string.
    pub fn text(&mut self, order: i64, string: &str, text: Text) {
        self.push(order, Primitive::Text(string, text));
    }

    /// Puts the lowest order first, and so at the back. Primitives of one order and depth stay as they were added.
    pub fn sort(&mut self) {
        for Group { entries, .. } in &mut self.groups {
            entries.sort_by_key(|entry| entry.order);
            for &order in &self.deep_orders {
                let start = entries.partition_point(|entry| entry.order < order);
                let end = entries.partition_point(|entry| entry.order <= order);
                let depth = |entry: &Entry| &self.depths[entry.depth as usize];
                entries[start..end].sort_by(|a, b| depth(a).total_cmp(depth(b)));
            }
        }
    }

    /// Keeps only those of the screen's own primitives that pass a test.
    pub fn retain(&mut self, mut is_kept: impl FnMut(Primitive<'_>, &Style) -> bool) {
        let mut entries = std::mem::take(&mut self.groups[0].entries);
        entries.retain(|entry| {
            let (primitive, style) = self.primitive(entry);
            is_kept(primitive, &self.styles[style as usize])
        });
        self.groups[0].entries = entries;
    }

    /// The screen's own primitives, from first to last.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'_>> {
        self.styled(CanvasGroupId::SCREEN).map(|(primitive, _)| primitive)
    }

    /// A group's primitives with their styles, from first to last.
    pub fn styled(&self, group: CanvasGroupId) -> impl ExactSizeIterator<Item = (Primitive<'_>, &Style)> {
        let primitives = self[group].entries.iter().map(|entry| self.primitive(entry));
        primitives.map(|(primitive, style)| (primitive, &self.styles[style as usize]))
    }

    /// An entry's primitive, and the index of its style.
    pub(crate) fn primitive(&self, entry: &Entry) -> (Primitive<'_>, u32) {
        let wide = |rest: &Range<u32>| rest.start as usize..rest.end as usize;
        if let Some(Stored { primitive, rest, style }) = self.looks.get(entry.at as usize) {
            let sprite = DrawnImage { center: entry.center, glyph: &self.strings[wide(rest)], ..*primitive };
            return (Primitive::DrawnImage(sprite), *style);
        }
        let Stored { primitive, rest, style } = &self.others[!entry.at as usize];
        let primitive = match *primitive {
            Primitive::Text(_, text) => Primitive::Text(&self.strings[wide(rest)], text),
            Primitive::Polygon(_, rule, color) => Primitive::Polygon(&self.corners[wide(rest)], rule, color),
            Primitive::Triangles(_, image, tint) => Primitive::Triangles(&self.corners[wide(rest)], image, tint),
            other => other,
        };
        (primitive, *style)
    }

    /// The screen effects, in no particular order.
    pub(crate) fn effects(&self) -> impl Iterator<Item = &crate::Effect> {
        self.others
            .iter()
            .filter_map(|it| if let Primitive::Effect(effect) = &it.primitive { Some(effect) } else { None })
    }
}

impl std::ops::Index<CanvasGroupId> for DrawList {
    type Output = Group;

    fn index(&self, CanvasGroupId(at): CanvasGroupId) -> &Group {
        &self.groups[at as usize]
    }
}

impl std::ops::IndexMut<CanvasGroupId> for DrawList {
    fn index_mut(&mut self, CanvasGroupId(at): CanvasGroupId) -> &mut Group {
        &mut self.groups[at as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Atlas;
    use crate::color::WHITE;

    const TEXT: Text = Text::new([0.0; 2], WHITE);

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
        assert!(frame.groups[0].entries.capacity() > 0 && frame.strings.capacity() > 0);
    }
}
