//! Tile colliders: what is solid in a tile, by its properties or by the shapes of Tiled's collision editor.

use glam::{DVec2, DVec3, dvec2};
use runewheel_world::{Perspective, Projection, SolidBox};

use super::document::{Node, Parsed};
use super::{FLIPS, Properties, Property, Tile, loose};

/// One solid part of a tile.
#[derive(Clone, Copy, Debug)]
pub struct TileCollider {
    /// The box around the collider's shape, in the tile's pixels. Without one, the collider fills its cell.
    area: Option<[DVec2; 2]>,
    /// The collider's height, in tiles or, seen from the side, as a fraction of `area`.
    height: Option<f64>,
    /// The direction in which the collider's top rises, and the height of its low end.
    slope: Option<(DVec2, f64)>,
    /// The slope that the collider's shape gives it, in the form of `slope`. It only counts in a side view.
    wedge: Option<(DVec2, f64)>,
    is_one_way: bool,
}

/// Reads a property that says yes or no, whether it is a bool or a string.
pub(super) fn flag(property: Option<&Property>) -> Option<bool> {
    property.and_then(Property::parse)
}

/// The box around one of a tile's shapes, and how its top rises if it is a wedge.
fn shape(object: Node<'_>) -> Parsed<TileCollider> {
    let pos = object.pair(["x", "y"], 0.0)?;
    let size = object.pair(["width", "height"], 0.0)?;
    let mut points = object.list("polygon").map(|it| it.pair(["x", "y"], 0.0)).collect::<Parsed<Vec<_>>>()?;
    if points.is_empty() {
        points.extend([DVec2::ZERO, size, size * DVec2::X, size * DVec2::Y]);
    }
    let turn = DVec2::from_angle(object.number("rotation", 0.0)?.to_radians());
    let points = points.iter().map(|&it| pos + turn.rotate(it));
    let (min, max) = points.clone().fold((DVec2::MAX, DVec2::MIN), |(min, max), it| (min.min(it), max.max(it)));
    let height_at =
        |x: f64| points.clone().filter(|it| (it.x - x).abs() < 1.0).fold(0.0, |most, it| (max.y - it.y).max(most));
    let [left, right] = [min.x, max.x].map(|x| height_at(x) / (max.y - min.y));
    let wedge = (left.max(right) > 0.95 && left.min(right) < 0.95)
        .then(|| (DVec2::X * (right - left).signum(), left.min(right)));
    Ok(TileCollider { area: Some([min, max]), wedge, ..TileCollider::WHOLE })
}

impl TileCollider {
    pub(super) const WHOLE: Self = Self { area: None, height: None, slope: None, wedge: None, is_one_way: false };

    /// The properties of a tile that make it solid.
    pub(super) const PROPERTIES: [&str; 5] = ["solid", "one_way", "slope", "slope_from", "height"];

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
        let whole = Self { area: None, height, slope: way.map(|way| (way, low)), wedge: None, is_one_way };

        let shapes = tile.list("layers").chain([tile.child("objectgroup")]).flat_map(|group| group.list("objects"));
        let mut parts = shapes.take(16).map(shape).collect::<Parsed<Vec<_>>>()?;
        parts.retain(|it| it.area.is_some_and(|[min, max]| min.cmplt(max).all()));
        for it in &mut parts {
            *it = Self { area: it.area, wedge: it.wedge, ..whole };
        }
        Ok(match flag(properties.get("solid")) {
            Some(false) => Some(Vec::new()),
            _ if !parts.is_empty() => Some(parts),
            None if height.is_none() && !is_one_way => None,
            _ => Some(vec![whole]),
        })
    }

    /// The height of the lowest point of the collider's top, in tiles.
    pub fn lowest_top(self) -> f64 {
        self.height.map_or(SolidBox::FAR, |height| self.slope.map_or(height, |(_, low)| low))
    }

    /// The collider as a solid box, in a cell of `size` whose least corner is `corner`. `cell` has the tile's flips.
    pub fn solid_box(self, tile: &Tile, cell: u32, projection: Projection, (corner, size): (DVec3, DVec2)) -> SolidBox {
        // A point of the tile, in fractions of its cell.
        let inside = |point: DVec2| {
            ((point + tile.offset + dvec2(0.0, size.y - tile.size.y)) / size).clamp(DVec2::ZERO, DVec2::ONE)
        };
        let area = self.area.filter(|_| !projection.is_isometric());
        let [mut min, max] = area.map_or([DVec2::ZERO, DVec2::ONE], |it| it.map(inside));
        let mut slope = self.slope;
        let is_side = projection.perspective == Perspective::Side;
        let full = max.y - min.y;
        if is_side {
            slope = slope.or(self.wedge);
            min.y = max.y - full * self.height.unwrap_or(1.0).min(1.0);
        }
        let [flip_x, flip_y, is_transposed, _] = FLIPS.map(|bit| cell & bit != 0);
        // The mirror image of an isometric tile has its axes exchanged.
        let (is_transposed, flips) =
            if projection.is_isometric() { (flip_x, [false; 2]) } else { (is_transposed, [flip_x, flip_y]) };
        let turn = |it: DVec2| {
            let it = if is_transposed { dvec2(it.y, it.x) } else { it };
            DVec2::select(flips.into(), -it, it)
        };
        let [a, b] = [min, max].map(|it| corner.truncate() + (turn(it - 0.5) + 0.5) * size);
        let (min, max) = (a.min(b), a.max(b));
        slope = slope
            .map(|(way, low)| (turn(way), low))
            .filter(|(way, _)| !is_side || (way.y == 0.0 && !flip_y && !is_transposed));

        let (region, scale) = match self.height {
            _ if is_side => {
                ([DVec3::new(min.x, -SolidBox::FAR, -max.y), DVec3::new(max.x, SolidBox::FAR, -min.y)], full * size.y)
            }
            Some(height) => {
                ([min.extend(corner.z), max.extend(corner.z + height * projection.unit())], projection.unit())
            }
            None => ([min.extend(corner.z), max.extend(SolidBox::FAR)], 0.0),
        };
        let slope = slope.map_or(DVec2::ZERO, |(way, low)| {
            way * (self.height.unwrap_or(1.0) - low).max(0.0) * scale / (max - min).max(DVec2::splat(0.01))
        });
        SolidBox { slope, is_one_way: self.is_one_way, ..SolidBox::new(region, None) }
    }
}
