//! A spatial index of solid boxes. Queries give them in the order in which they were added.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::{ActorId, Perspective, Projection, Region, SolidBox};

/// The most solid boxes for which a linear search is quicker than building an index.
const FEW: usize = 16;
/// The side of a square of the index, in tiles.
const SIDE: f64 = 16.0;
/// The most squares in which one solid box is filed, or that one search looks into.
const MOST_SQUARES: i64 = 36;

/// The floor and the solid boxes of actors, to be searched by region.
pub struct SolidIndex {
    all: Vec<SolidBox>,
    index: Option<Index>,
}

/// A grid of indices of solid boxes. Each is filed along all of its last step, and may stay filed where it has left.
struct Index {
    projection: Projection,
    squares: BTreeMap<[i64; 2], Vec<u32>>,
    large: Vec<u32>,
    by_owner: BTreeMap<ActorId, u32>,
}

impl Index {
    /// The squares that a region meets, unless they are too many.
    fn squares_of(&self, region: Region) -> Option<impl Iterator<Item = [i64; 2]> + use<>> {
        let flat =
            |point: DVec3| if self.projection.perspective == Perspective::Side { point.xz() } else { point.xy() };
        let [first, last] = region.map(|corner| (flat(corner) / (SIDE * self.projection.unit())).floor());
        let is_small =
            first.abs().cmplt(DVec2::splat(1e9)).all() && (last - first + 1.0).element_product() <= MOST_SQUARES as f64;
        let [I64Vec2 { x: left, y: top }, last] = [first, last].map(|it| it.as_i64vec2());
        is_small.then(|| (top..=last.y).flat_map(move |y| (left..=last.x).map(move |x| [x, y])))
    }

    fn file(&mut self, at: u32, solid_box: &SolidBox) {
        let [min, max] = solid_box.region;
        let moved = solid_box.moved.unwrap_or_default();
        match self.squares_of([min.min(min - moved), max.max(max - moved)]) {
            Some(squares) => squares.for_each(|square| self.squares.entry(square).or_default().push(at)),
            None => self.large.push(at),
        }
        self.by_owner.extend(solid_box.owner.map(|owner| (owner, at)));
    }
}

impl SolidIndex {
    /// A set of solid boxes with no grid yet, so that each search looks through them all.
    pub fn new(all: Vec<SolidBox>) -> Self {
        Self { all, index: None }
    }

    /// Builds the grid that makes many searches quick.
    pub fn indexed(self, projection: Projection) -> Self {
        let index = (self.all.len() > FEW).then(|| {
            let mut index =
                Index { projection, squares: BTreeMap::new(), large: Vec::new(), by_owner: BTreeMap::new() };
            (0..).zip(&self.all).for_each(|(at, solid_box)| index.file(at, solid_box));
            index
        });
        Self { index, ..self }
    }

    /// The number of solid boxes.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Puts a solid box in the place of the one that its owner had.
    pub fn replace(&mut self, solid_box: SolidBox) {
        let at = match &self.index {
            Some(index) => solid_box.owner.and_then(|owner| Some(*index.by_owner.get(&owner)? as usize)),
            None => self.all.iter().position(|it| it.owner == solid_box.owner),
        };
        let Some(at) = at else { return };
        self.all[at] = solid_box;
        if let Some(index) = &mut self.index {
            index.file(at as u32, &solid_box);
        }
    }

    /// Every solid box that meets a region or did so before its last step, and perhaps others.
    pub fn near(&self, region: Region) -> impl ExactSizeIterator<Item = &SolidBox> + Clone {
        let filed = self.index.as_ref().and_then(|index| {
            let squares = index.squares_of(region)?.filter_map(|square| index.squares.get(&square));
            let mut filed = Vec::from_iter(squares.flatten().chain(&index.large).copied());
            filed.sort_unstable();
            filed.dedup();
            Some(filed)
        });
        let count = filed.as_ref().map_or(self.all.len(), Vec::len);
        (0..count).map(move |nth| &self.all[filed.as_ref().map_or(nth, |filed| filed[nth] as usize)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn an_index_finds_what_looking_through_all_does_and_little_else() {
        let mut rng = Rng::new(1);
        let mut region = || {
            let corner = DVec3::from_array([0; 3].map(|_| rng.between(-5000.0..5000.0))).with_z(0.0);
            [corner, corner + rng.between(0.0..300.0)]
        };
        let solid_box =
            |id, region| SolidBox { moved: Some(DVec3::X * 200.0), ..SolidBox::new(region, Some(ActorId(id))) };
        let all = Vec::from_iter((1..2000).map(|id| solid_box(id, region())).chain([SolidBox::floor()]));
        let (mut plain, mut indexed) =
            (SolidIndex::new(all.clone()), SolidIndex::new(all).indexed(Projection::default()));
        for id in 1..500 {
            let (moved, wanted) = (solid_box(id, region()), region());
            plain.replace(moved);
            indexed.replace(moved);
            let meets = |it: &&SolidBox| it.meets(wanted) || it.meets(wanted.map(|corner| corner + DVec3::X * 200.0));
            assert!(indexed.near(wanted).filter(meets).eq(plain.near(wanted).filter(meets)));
            assert!(indexed.near(wanted).len() < 100);
        }
    }
}
