//! Shadow maps: for each direction around a lamp, how far its light goes.
//!
//! The directions are those to the points of a square around the lamp, as in a cube map. A depth is the distance along
//! the axis of the square's side, so the inverse depth of a straight wall changes evenly from each bin to the next.

use glam::{DAffine2, DVec2};

use super::recorder::Recorder;
use crate::{Area, Lamp, Occluder, SHADOW_BINS};

const BINS_TO_A_SIDE: usize = SHADOW_BINS / 4;
/// The occluders that are passed over together when their box is out of a lamp's reach.
const CHUNK: usize = 16;
const OCCLUDER_WORK: i64 = 150;

pub(super) struct Occluders<'a> {
    chunks: Vec<(Area, &'a [Occluder])>,
}

/// Which side of the square a point is seen against, and how far along that, counted in bins.
fn bin_of(DVec2 { x, y }: DVec2) -> f64 {
    let (side, along) = match (x.abs() >= y.abs(), x > 0.0, y > 0.0) {
        (true, true, _) => (0.5, y / x),
        (false, _, true) => (1.5, -x / y),
        (true, false, _) => (2.5, y / x),
        (false, _, false) => (3.5, -x / y),
    };
    (side + along / 2.0) * BINS_TO_A_SIDE as f64
}

impl<'a> Occluders<'a> {
    pub(super) fn new(all: &'a [Occluder]) -> Self {
        Self { chunks: all.chunks(CHUNK).map(|it| (Area::around(it.iter().flat_map(|it| it.ends)), it)).collect() }
    }

    /// Adds a lamp's shadow map to the frame, if work is left for it. Gives its row, unless nothing is in the way.
    pub(super) fn cast(&self, lamp: &Lamp, to_ground: DAffine2, out: &mut Recorder) -> Option<Option<u32>> {
        let reach = Area { min: -DVec2::ONE, max: DVec2::ONE }.transformed(to_ground);
        let meets = |area: Area| area.min.cmplt(reach.max).all() && area.max.cmpgt(reach.min).all();
        let near = Vec::from_iter(self.chunks.iter().filter(|(area, _)| meets(*area)).map(|&(_, chunk)| chunk));
        out.afford((near.len() * CHUNK + SHADOW_BINS / 8) as i64 * OCCLUDER_WORK + 8 * self.chunks.len() as i64)
            .then_some(())?;

        let (to_lamp, center) = (to_ground.inverse(), to_ground.translation);
        let mut inverse_depths = [0.0_f32; SHADOW_BINS];
        let mut bins = 0;
        for &Occluder { ends: [a, b], heights: [foot, top], owner } in near.into_iter().flatten() {
            // Only the far sides of a solid stop light, so the solid itself is lit.
            let is_in_way = ((a - center).perp_dot(b - center) > 0.0) & meets(Area { min: a.min(b), max: a.max(b) });
            if is_in_way && (foot..top).contains(&lamp.height) && (owner == 0 || owner != lamp.owner) {
                bins += add_wall(&mut inverse_depths, [a, b].map(|it| to_lamp.transform_point2(it)));
            }
        }
        out.afford(bins as i64).then_some(())?;
        if bins == 0 {
            return Some(None);
        }
        // The greatest depth is twice the radius, so that the rim of the light is clear of it.
        let depths = inverse_depths.map(|it| whole(32_767.0 / it.max(0.5)));
        let texel = |at: usize| (depths[at] | depths[(at + 1) % SHADOW_BINS] << 16).to_le_bytes();
        out.shadow_maps.push(std::array::from_fn(texel));
        Some(Some(out.shadow_maps.len() as u32 - 1))
    }
}

/// Rounds a number from 0 to 65,535. Unlike a cast, this works on a whole vector at once.
#[inline(always)]
fn whole(number: f32) -> u32 {
    (number + 8_388_608.0).to_bits() & 0xffff
}

/// Adds a wall that goes clockwise around the lamp, and gives how many bins it covers.
fn add_wall(inverse_depths: &mut [f32; SHADOW_BINS], [a, b]: [DVec2; 2]) -> usize {
    let [first, end] = [a, b].map(|it| (bin_of(it) + 0.5) as usize);
    let count = (end + SHADOW_BINS - first) % SHADOW_BINS;
    // No wall fills more than half a turn. One that seems to is seen edge on, and its ends were rounded past each other.
    if count > SHADOW_BINS / 2 + 1 {
        return 0;
    }
    let normal = -(b - a).perp() / a.perp_dot(b);
    let mut at = first;
    while at < first + count {
        let (side, from) = (at / BINS_TO_A_SIDE % 4, at % BINS_TO_A_SIDE);
        let to = (from + first + count - at).min(BINS_TO_A_SIDE);
        let DVec2 { x, y } = [normal, -normal.perp(), -normal, normal.perp()][side];
        let step = 2.0 * y / BINS_TO_A_SIDE as f64;
        let (start, step) = ((x - y + step / 2.0) as f32, step as f32);
        for (most, bin) in inverse_depths[side * BINS_TO_A_SIDE..][from..to].iter_mut().zip(from as i32..) {
            let inverse_depth = start + step * bin as f32;
            *most = if inverse_depth > *most { inverse_depth } else { *most };
        }
        at += to - from;
    }
    count
}
