//! Tile colliders: what is solid in a tile, by its properties or by the shapes of Tiled's collision editor.

use glam::{DAffine2, DVec2, dvec2};
use runewheel_world::{Bounds, Convex, Perspective, Projection, Shape, SolidBox};

use super::document::{Node, Parsed};
use super::{Figure, Properties, Property, loose};

/// The most shapes of one tile, and the most points of one of them.
const MOST_SHAPES: usize = 64;
const MOST_POINTS: usize = 1024;

/// One solid part of a tile.
#[derive(Clone, Debug)]
pub struct TileCollider {
    /// The box around the collider's shape, in the tile's pixels. Without one, the collider fills its cell.
    pub(super) area: Option<[DVec2; 2]>,
    /// The collider's shape in the tile's pixels, unless it fills `area`.
    pub(super) pieces: Vec<Convex>,
    /// The collider's height, in tiles or, seen from the side, as a fraction of `area`.
    height: Option<f64>,
    /// The direction in which the collider's top rises, and the height of its low end.
    slope: Option<(DVec2, f64)>,
    /// The slope that the collider's shape is, in the form of `slope`. It only counts in a side view.
    wedge: Option<(DVec2, f64)>,
    is_one_way: bool,
    /// How many tiles deep the collider is, if it is no solid but a hole in the floor.
    pit_depth: Option<f64>,
}

/// Where a tile's picture, or its cell, lies in the world.
#[derive(Clone, Copy)]
pub(super) struct TilePlacement {
    /// The top left and the size of the box that the tile covers.
    pub(super) corner: DVec2,
    pub(super) size: DVec2,
    /// The size of the tile in its own pixels.
    pub(super) own_size: DVec2,
    pub(super) flips: [bool; 2],
    pub(super) is_transposed: bool,
    /// What becomes of the box afterwards, if it is turned or skewed.
    pub(super) then: Option<DAffine2>,
    /// The height that the tile stands at.
    pub(super) z: f64,
}

impl TilePlacement {
    fn turn(&self, it: DVec2) -> DVec2 {
        let it = if self.is_transposed { dvec2(it.y, it.x) } else { it };
        DVec2::select(self.flips.into(), -it, it)
    }

    /// Where a point is that is given in fractions of the tile, before `then`.
    fn place(&self, it: DVec2) -> DVec2 {
        self.corner + (self.turn(it - 0.5) + 0.5) * self.size
    }

    /// The transform from the tile's own pixels to the world.
    pub(super) fn transform(&self) -> DAffine2 {
        let [x, y] = DVec2::AXES.map(|axis| self.turn(axis / self.own_size) * self.size);
        let upright = DAffine2::from_cols(x, y, self.place(DVec2::ZERO));
        self.then.map_or(upright, |then| then * upright)
    }
}

/// Reads a property that says yes or no, whether it is a bool or a string.
pub(super) fn flag(property: Option<&Property>) -> Option<bool> {
    property.and_then(Property::parse)
}

/// One of a tile's shapes, unless it is only a point.
fn shape(object: Node<'_>) -> Parsed<Option<TileCollider>> {
    let pos = object.pair(["x", "y"], 0.0)?;
    let size = object.pair(["width", "height"], 0.0)?;
    let points = object.list("polygon").chain(object.list("polyline")).map(|it| it.pair(["x", "y"], 0.0));
    let mut points = points.collect::<Parsed<Vec<_>>>()?;
    if points.len() > MOST_POINTS {
        return Err(object.flaw("", format!("a tile's shape has at most {MOST_POINTS} points")).into());
    } else if points.is_empty() {
        points.extend([DVec2::ZERO, size * DVec2::X, size, size * DVec2::Y]);
    }
    let turn = DVec2::from_angle(object.number("rotation", 0.0)?.to_radians());
    points.iter_mut().for_each(|it| *it = pos + turn.rotate(*it));
    let (figure, mut pieces) = (Figure::of(object), Vec::new());
    let around_middle = DAffine2::from_cols(turn, turn.perp(), pos + turn.rotate(size / 2.0));
    match figure {
        Figure::Polyline => pieces = Convex::polyline(&points),
        Figure::Polygon | Figure::Rectangle => pieces = Convex::polygon(&points),
        _ if size.min_element() <= 0.0 => {}
        Figure::Capsule => Convex::capsule(size).transform(around_middle, |it| pieces.push(it)),
        Figure::Ellipse => {
            Convex::capsule(DVec2::ONE).transform(around_middle * DAffine2::from_scale(size), |it| pieces.push(it))
        }
    }
    let Some(Bounds { min, max }) = pieces.iter().map(Shape::bounds).reduce(Bounds::union) else { return Ok(None) };

    // Shapes are drawn by hand, so one that is nearly a box or a wedge is taken for that, and has no bump at its seams.
    let share = pieces.iter().map(Shape::area).sum::<f64>() / (max - min).element_product();
    let height_at =
        |x: f64| points.iter().filter(|it| (it.x - x).abs() < 1.0).fold(0.0, |most, it| (max.y - it.y).max(most));
    let [left, right] = [min.x, max.x].map(|x| height_at(x) / (max.y - min.y));
    let stands = |x: f64| points.iter().any(|it| (*it - dvec2(x, max.y)).abs().max_element() < 1.0);
    let is_wedge = figure == Figure::Polygon && left.max(right) > 0.95 && left.min(right) < 0.95;
    let is_wedge = is_wedge && stands(min.x) && stands(max.x) && (share - (left + right) / 2.0).abs() < 0.04;
    let wedge = is_wedge.then(|| (DVec2::X * (right - left).signum(), left.min(right)));
    let is_box = matches!(figure, Figure::Polygon | Figure::Rectangle) && share > 0.98 && !is_wedge;
    let pieces = if is_box { Vec::new() } else { pieces };
    Ok(Some(TileCollider { area: Some([min, max]), pieces, wedge, ..TileCollider::WHOLE }))
}

impl TileCollider {
    pub(super) const WHOLE: Self = Self {
        area: None,
        pieces: Vec::new(),
        height: None,
        slope: None,
        wedge: None,
        is_one_way: false,
        pit_depth: None,
    };

    /// The properties of a tile that make it solid.
    pub(super) const PROPERTIES: [&str; 6] = ["solid", "one_way", "slope", "slope_from", "height", "pit_depth"];

    /// The colliders that one of LDtk's names gives by its words, unless it has none that say.
    pub(super) fn named(name: &str) -> Option<Vec<Self>> {
        let spaced = name.chars().flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain([it]));
        let spaced = if name.contains(char::is_lowercase) { spaced.collect() } else { name.to_owned() };
        let words = Vec::from_iter(spaced.split(|it: char| !it.is_alphabetic()).map(loose));
        let has = |wanted: &[&str]| words.iter().any(|it| wanted.contains(&it.strip_suffix('s').unwrap_or(it)));
        let slope = |way| Self { height: Some(1.0), slope: Some((way, 0.0)), ..Self::WHOLE };
        Some(match () {
            _ if has(&["passable", "ladder", "water", "background", "bg"]) => Vec::new(),
            _ if has(&["slope"]) && has(&["left"]) => vec![slope(DVec2::NEG_X)],
            _ if has(&["slope"]) && has(&["right"]) => vec![slope(DVec2::X)],
            _ if loose(name).contains("oneway") => vec![Self { is_one_way: true, ..Self::WHOLE }],
            _ if has(&["solid", "wall", "collision"]) => vec![Self::WHOLE],
            _ => return None,
        })
    }

    /// Reads a tile's colliders, unless the tile says nothing of being solid.
    pub(super) fn read(tile: Node<'_>, properties: &Properties) -> Parsed<Option<Vec<Self>>> {
        const SLOPES: [(&str, DVec2); 4] =
            [("left", DVec2::NEG_X), ("right", DVec2::X), ("up", DVec2::NEG_Y), ("down", DVec2::Y)];
        let number = |key: &str| {
            let value = properties.get(key).map(Property::parse::<f64>);
            let wrong =
                || tile.flaw(key, format!("a tile's `{key}` is a number from 0 to 1000")).help("it counts in tiles");
            value.map(|it| it.filter(|it| (0.0..=1000.0).contains(it)).ok_or_else(wrong)).transpose()
        };
        let way = properties.get("slope").filter(|it| !it.is_blank());
        let way = way.map(|name| SLOPES.iter().find(|it| name.as_str() == Some(it.0)).map(|it| it.1));
        let unknown =
            || tile.flaw("slope", "there is no such `slope`").help("it rises to the `left`, `right`, `up` or `down`");
        let way = way.map(|it| it.ok_or_else(unknown)).transpose()?;
        let low = number("slope_from")?.unwrap_or(0.0);
        let height = number("height")?.or(way.map(|_| 1.0));
        let is_one_way = flag(properties.get("one_way")) == Some(true);
        let pit_depth = number("pit_depth")?.filter(|&it| it > 0.0);
        let whole = Self { height, slope: way.map(|way| (way, low)), is_one_way, pit_depth, ..Self::WHOLE };

        let shapes = tile.list("layers").chain([tile.child("objectgroup")]).flat_map(|group| group.list("objects"));
        let mut parts =
            shapes.filter_map(|it| shape(it).transpose()).take(MOST_SHAPES + 1).collect::<Parsed<Vec<_>>>()?;
        if parts.len() > MOST_SHAPES {
            return Err(tile.flaw("", format!("a tile has at most {MOST_SHAPES} shapes")).into());
        }
        for it in &mut parts {
            // A ramp and a pit fill the box around their shape.
            let pieces = if way.is_some() || pit_depth.is_some() { Vec::new() } else { std::mem::take(&mut it.pieces) };
            *it = Self { area: it.area, pieces, wedge: it.wedge, ..whole };
        }
        Ok(match flag(properties.get("solid")) {
            Some(false) if pit_depth.is_none() => Some(Vec::new()),
            _ if !parts.is_empty() => Some(parts),
            None if height.is_none() && !is_one_way && pit_depth.is_none() => None,
            _ => Some(vec![whole]),
        })
    }

    /// The height of the lowest point of the collider's top, in tiles. A pit has none.
    pub fn lowest_top(&self) -> Option<f64> {
        let top = self.height.map_or(SolidBox::FAR, |height| self.slope.map_or(height, |(_, low)| low));
        self.pit_depth.is_none().then_some(top)
    }

    /// The collider without its shape, so that it fills its frame.
    pub(super) fn filling(&self) -> Self {
        Self { area: None, pieces: Vec::new(), wedge: None, ..*self }
    }

    /// Gives the collider as solids in a frame. A pit is given as the box that is missing from the floor.
    pub(super) fn place(&self, frame: &TilePlacement, projection: Projection, give: &mut impl FnMut(SolidBox)) {
        let is_side = projection.perspective == Perspective::Side;
        let heights = match (self.pit_depth, self.height) {
            (Some(_), _) if is_side => return,
            (Some(depth), _) => [-depth * projection.unit(), 0.0],
            (_, height) => [frame.z, height.map_or(SolidBox::FAR, |it| frame.z + it * projection.unit())],
        };
        let mut give = |solid| give(SolidBox { is_one_way: self.is_one_way, ..solid });
        let mut give_piece =
            |piece: &Convex| piece.transform(frame.transform(), |it| give(SolidBox::shaped(it, projection, heights)));
        let slope = if is_side { self.slope.or(self.wedge) } else { self.slope };
        if !self.pieces.is_empty() && slope.is_none() {
            return self.pieces.iter().for_each(give_piece);
        }

        // What sticks out of the tile by less than a pixel was meant to end at its edge.
        let fraction = |point: DVec2| {
            let inside = point.max(DVec2::ZERO).min(frame.own_size);
            DVec2::select((point - inside).abs().cmplt(DVec2::ONE), inside, point) / frame.own_size
        };
        let [mut min, max] = self.area.map_or([DVec2::ZERO, DVec2::ONE], |it| it.map(fraction));
        let full = max.y - min.y;
        if is_side {
            min.y = max.y - full * self.height.unwrap_or(1.0).min(1.0);
        }
        let slope = slope.filter(|(way, _)| !is_side || way.y == 0.0);
        if frame.then.is_some() || (is_side && slope.is_some() && (frame.flips[1] || frame.is_transposed)) {
            let top = |side: f64| {
                slope
                    .filter(|(way, _)| is_side && way.x != side)
                    .map_or(min.y, |(_, low)| min.y.max(max.y - full * low))
            };
            let corners = [dvec2(min.x, top(-1.0)), dvec2(max.x, top(1.0)), max, dvec2(min.x, max.y)];
            return give_piece(&Convex::new(&corners.map(|it| it * frame.own_size), 0.0));
        }
        let bounds = Bounds::around([min, max].map(|it| frame.place(it)));
        let scale = if is_side { full * frame.size.y } else { projection.unit() };
        let slope = slope.filter(|_| self.pit_depth.is_none()).map_or(DVec2::ZERO, |(way, low)| {
            frame.turn(way) * (self.height.unwrap_or(1.0) - low).max(0.0) * scale
                / (bounds.max - bounds.min).max(DVec2::splat(0.01))
        });
        give(SolidBox { slope, ..SolidBox::new(SolidBox::region_of(bounds, projection, heights), None) })
    }

    /// The collider as a solid that has the shape of a convex polygon in the world, at a height.
    pub(super) fn place_polygon(
        &self,
        corners: &[DVec2],
        z: f64,
        projection: Projection,
        give: &mut impl FnMut(SolidBox),
    ) {
        let [corner, size, own_size] = [DVec2::ZERO, DVec2::ONE, DVec2::ONE];
        let frame = TilePlacement { corner, size, own_size, flips: [false; 2], is_transposed: false, then: None, z };
        Self { pieces: Convex::fan(corners).collect(), slope: None, ..self.filling() }.place(&frame, projection, give);
    }
}
