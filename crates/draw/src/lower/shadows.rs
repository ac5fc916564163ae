//! Shadow maps: for each direction around a lamp, how far its light goes.
//!
//! The directions are those to the points of a square around the lamp, as in a cube map. A depth is the distance along
//! the axis of the square's side, so the inverse depth of a straight wall changes evenly from each bin to the next.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use glam::{DAffine2, DVec2, Mat2, Vec2};

use super::recorder::Recorder;
use crate::color::Rgba;
use crate::{Area, Occluder, SHADOW_BINS};

const BINS_TO_A_SIDE: usize = SHADOW_BINS / 4;
/// The neighbouring occluders that are tested together, and passed over together when they are out of reach or hidden.
const CHUNK: usize = 16;
const OCCLUDER_WORK: i64 = 60;

/// The occluders of one lighting.
pub(super) struct Occluders {
    /// The point that the chunks' ends are measured from. Ends that meet stay equal as floats, so no light leaks between them.
    origin: DVec2,
    /// The middle and half the size of the box around each chunk.
    boxes: Vec<[Vec2; 2]>,
    chunks: Vec<Chunk>,
}

/// Some [`Occluder`]s, field by field.
struct Chunk {
    ends: [[[f32; CHUNK]; 2]; 2],
    heights: [[f32; CHUNK]; 2],
    owners: [u32; CHUNK],
}

/// A lamp's shadow map.
pub(super) struct Shadow {
    /// The row among the frame's shadow maps.
    pub(super) row: u32,
    /// The box, in the lamp's coordinates, outside which all is in shadow.
    pub(super) lit: Area,
}

/// For each bin, the inverse depth of the nearest wall so far, or 0.
struct InverseDepths([f32; SHADOW_BINS]);

/// Where the direction to a point lies among the bins.
#[inline(always)]
fn bin_of(x: f32, y: f32) -> f32 {
    let is_wide = x.abs() >= y.abs();
    let (ahead, aside) = if is_wide { (x, y) } else { (y, -x) };
    let side = if is_wide { 0.5 } else { 1.5 } + if ahead > 0.0 { 0.0 } else { 2.0 };
    (side + 0.5 * aside / ahead) * BINS_TO_A_SIDE as f32
}

/// Rounds a number from 0 to 65,535. Unlike a cast, this works on a whole vector at once.
#[inline(always)]
fn whole(number: f32) -> u32 {
    (number + 8_388_608.0).to_bits() & 0xffff
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Occluders {
    pub(super) fn new(all: &[Occluder]) -> Self {
        let Area { min: origin, max } = Area::around(all.iter().flat_map(|it| it.ends));
        // In Morton order, neighbours in the list lie near each other.
        let spread = |it: u8| (0..8).map(|bit| u64::from(it >> bit & 1) << (2 * bit)).sum::<u64>();
        let spreads: [u64; 256] = from_fn(|it| spread(it as u8));
        let scale = 255.0 / (max - origin).max_element();
        let mut order = Vec::from_iter(all.iter().zip(0..).map(|(Occluder { ends: [a, b], .. }, index)| {
            let [x, y] = ((a.midpoint(*b) - origin) * scale).to_array().map(|it| spreads[usize::from(it as u8)]);
            (x | y << 1) << 32 | index
        }));
        order.sort_unstable();
        let (boxes, chunks) = order
            .chunks(CHUNK)
            .map(|keys| {
                let walls: [_; CHUNK] = from_fn(|at| &all[keys[at.min(keys.len() - 1)] as u32 as usize]);
                let chunk = Chunk {
                    ends: from_fn(|end| from_fn(|axis| walls.map(|it| (it.ends[end][axis] - origin[axis]) as f32))),
                    heights: from_fn(|end| walls.map(|it| it.heights[end])),
                    owners: walls.map(|it| it.owner),
                };
                let area = Area::around(walls.iter().flat_map(|it| it.ends));
                ([area.min.midpoint(area.max) - origin, area.size() / 2.0].map(|it| it.as_vec2()), chunk)
            })
            .unzip();
        Self { origin, boxes, chunks }
    }

    /// Adds a lamp's shadow map to the frame, if work is left for it. It has none if nothing is in the way.
    pub(super) fn cast(
        &self,
        to_ground: DAffine2,
        (height, owner): (f32, u32),
        out: &mut Recorder,
    ) -> Option<Option<Shadow>> {
        let view = View {
            center: (to_ground.translation - self.origin).as_vec2(),
            turn: to_ground.matrix2.inverse().as_mat2(),
            height,
            owner,
        };
        out.afford(8 * self.chunks.len() as i64).then_some(())?;
        let reach = (to_ground.matrix2.abs() * DVec2::ONE).max_element() as f32;
        let gaps =
            self.boxes.iter().map(|&[middle, half]| ((middle - view.center).abs() - half).max_element()).zip(0..);
        // The nearest go first, as they hide others.
        let near = gaps.filter(|&(gap, _)| gap < reach);
        let mut near = Vec::from_iter(near.map(|(gap, at)| u64::from(gap.max(0.0).to_bits()) << 32 | at));
        out.afford((near.len() * CHUNK + SHADOW_BINS / 4) as i64 * OCCLUDER_WORK).then_some(())?;
        near.sort_unstable();

        let (mut depths, mut bins) = (InverseDepths([0.0; SHADOW_BINS]), 0);
        dispatch!(Level::new(), _ => for at in near.iter().map(|&it| it as u32 as usize) {
            if bins == 0 || !depths.hides(self.boxes[at], view) {
                bins += depths.add_chunk(&self.chunks[at], view);
            }
        });
        out.afford(bins as i64).then_some(())?;
        Some((bins > 0).then(|| {
            let (map, lit) = dispatch!(Level::new(), _ => depths.finish());
            out.shadow_maps.push(map);
            Shadow { row: out.shadow_maps.len() as u32 - 1, lit }
        }))
    }
}

/// A [`Lamp`](crate::Lamp) as occluders meet it.
#[derive(Clone, Copy)]
struct View {
    center: Vec2,
    /// From an offset on the ground to the lamp's coordinates.
    turn: Mat2,
    height: f32,
    owner: u32,
}

impl InverseDepths {
    /// Whether all of a box lies behind the walls so far.
    #[inline(always)]
    fn hides(&self, [middle, half]: [Vec2; 2], View { center, turn, .. }: View) -> bool {
        let (middle, half) = (turn * (middle - center), turn.abs() * half);
        let (min, max) = (middle - half, middle + half);
        let depth = min.max(-max).max_element();
        if depth <= 0.0 || depth.is_nan() {
            return false;
        }
        // Seen from the lamp, no corner is half a turn from the first.
        let bins = [[min.x, min.y], [max.x, min.y], [max.x, max.y], [min.x, max.y]].map(|[x, y]| bin_of(x, y) as i32);
        let half = SHADOW_BINS as i32 / 2;
        let [a, b, c, d] = bins.map(|it| bins[0] + ((it - bins[0] + half) & (2 * half - 1)) - half);
        let first = (a.min(b).min(c.min(d)) - 1) as usize % SHADOW_BINS;
        let end = first + (a.max(b).max(c.max(d)) - a.min(b).min(c.min(d)) + 3) as usize;
        let is_open = |bins: &[f32]| bins.iter().fold(false, |is_open, &it| is_open | (it * depth < 1.0));
        !is_open(&self.0[first..end.min(SHADOW_BINS)]) && !is_open(&self.0[..end.saturating_sub(SHADOW_BINS)])
    }

    /// Adds the occluders of a chunk that stop a lamp's light, and gives how many bins they cover.
    #[inline(always)]
    fn add_chunk(&mut self, chunk: &Chunk, View { center, turn, height, owner }: View) -> usize {
        let (mut firsts, mut counts, mut normals) = ([0; CHUNK], [0; CHUNK], [[0.0; CHUNK]; 2]);
        let [along, across] = [turn.x_axis, turn.y_axis];
        for at in 0..CHUNK {
            let seen = |[x, y]: &[[f32; CHUNK]; 2]| {
                let (x, y) = (x[at] - center.x, y[at] - center.y);
                (along.x * x + across.x * y, along.y * x + across.y * y)
            };
            let ((ax, ay), (bx, by)) = (seen(&chunk.ends[0]), seen(&chunk.ends[1]));
            let (cross, first) = (ax * by - ay * bx, whole(bin_of(ax, ay)));
            let count = whole(bin_of(bx, by)).wrapping_sub(first) % SHADOW_BINS as u32;
            // Only the far sides of a solid stop light, so the solid itself is lit. No wall fills more than half a
            // turn: one that seems to is seen edge on, and its ends were rounded past each other.
            let is_in_way = (cross > 0.0)
                & (count <= SHADOW_BINS as u32 / 2 + 1)
                & (chunk.heights[0][at] <= height)
                & (height < chunk.heights[1][at])
                & ((chunk.owners[at] == 0) | (chunk.owners[at] != owner));
            (firsts[at], counts[at]) = (first, if is_in_way { count } else { 0 });
            (normals[0][at], normals[1][at]) = ((by - ay) / cross, (ax - bx) / cross);
        }
        let mut left = (0..CHUNK).fold(0_u32, |bits, at| bits | u32::from(counts[at] > 0) << at);
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            self.add_wall(firsts[at] as usize, counts[at] as usize, [normals[0][at], normals[1][at]]);
            left &= left - 1;
        }
        counts.iter().sum::<u32>() as usize
    }

    /// Adds a wall over some bins. The dot product of its `normal` with any of its points is 1.
    #[inline(always)]
    fn add_wall(&mut self, first: usize, count: usize, [x, y]: [f32; 2]) {
        const LANES: usize = 16;
        // Whole vectors are aligned, so none straddles two sides.
        for vector in first / LANES..(first + count).div_ceil(LANES) {
            let start = vector * LANES;
            let [ahead, aside] = [[x, y], [y, -x], [-x, -y], [-y, x]][start / BINS_TO_A_SIDE % 4];
            let (slope, passed) = (slope_of(start % BINS_TO_A_SIDE), (start as u32).wrapping_sub(first as u32));
            for (most, lane) in self.0[start % SHADOW_BINS..][..LANES].iter_mut().zip(0_u32..) {
                let inverse_depth = ahead + aside * (slope + lane as f32 * (2.0 / BINS_TO_A_SIDE as f32));
                *most = greater(if passed.wrapping_add(lane) < count as u32 { inverse_depth } else { 0.0 }, *most);
            }
        }
    }

    /// The shadow map, and the box around all that it leaves lit.
    #[inline(always)]
    fn finish(&self) -> ([Rgba; SHADOW_BINS], Area) {
        // The greatest depth is twice the radius, so that the rim of the light is clear of it.
        let mut depths = [0; SHADOW_BINS + 1];
        depths.iter_mut().zip(&self.0).for_each(|(depth, &it)| *depth = whole(32_767.0 / greater(it, 0.5)));
        depths[SHADOW_BINS] = depths[0];
        let mut map = [[0; 4]; SHADOW_BINS];
        map.iter_mut().zip(depths.array_windows()).for_each(|(texel, [a, b])| *texel = (a | b << 16).to_le_bytes());

        // How far the light goes along the axis of each side. A bin's depth also holds half way to its neighbours.
        let mut reaches = [0; 4];
        for (side, depths) in depths.as_chunks::<BINS_TO_A_SIDE>().0.iter().enumerate() {
            let (mut ahead, mut before, mut after) = (0, 0, 0);
            for (&depth, slope) in depths.iter().zip(-(BINS_TO_A_SIDE as i32) / 2..) {
                let depth = (depth as i32).min(32_767);
                (ahead, before, after) =
                    (ahead.max(depth), before.max(depth * (1 - slope)), after.max(depth * (slope + 2)));
            }
            for (turns, reach) in [(3, before), (0, ahead * (BINS_TO_A_SIDE as i32 / 2 + 2)), (1, after)] {
                reaches[(side + turns) % 4] = reach.max(reaches[(side + turns) % 4]);
            }
        }
        let [right, down, left, up] = reaches.map(|it| f64::from(it) / (32_767.0 * BINS_TO_A_SIDE as f64 / 2.0));
        (map, Area { min: -DVec2::new(left, up), max: DVec2::new(right, down) })
    }
}

/// How far aside, for each step ahead, the middle of one of a side's bins lies.
#[inline(always)]
fn slope_of(bin: usize) -> f32 {
    (bin as f32 + 0.5) * (2.0 / BINS_TO_A_SIDE as f32) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a ray from the lamp first leaves a solid, as a multiple of its direction.
    fn traced(occluders: &[Occluder], to_ground: DAffine2, direction: DVec2) -> f64 {
        let hits = occluders.iter().filter_map(|it| {
            let [a, b] = it.ends.map(|end| to_ground.inverse().transform_point2(end));
            (a.perp_dot(direction) >= 0.0 && direction.perp_dot(b) > 0.0 && a.perp_dot(b) > 0.0)
                .then(|| a.perp_dot(b) / direction.perp_dot(b - a))
        });
        hits.fold(1.0, f64::min)
    }

    #[test]
    fn a_shadow_map_holds_the_depths_that_rays_find_and_its_box_holds_them_all() {
        let mut seed = 1_u64;
        let mut random = |most: f64| {
            seed = seed * 48_271 % 2_147_483_647;
            seed as f64 / 2_147_483_647.0 * most
        };
        for solids in [3, 30, 300, 900] {
            let occluders = Vec::from_iter((0..solids).flat_map(|_| {
                let [x, y, width, height] = [400.0, 400.0, 20.0, 20.0].map(|most| random(most).ceil());
                let corners = Area::new(DVec2::new(x, y), DVec2::new(width, height)).corners();
                (0..4).map(move |at| Occluder {
                    ends: [corners[at], corners[(at + 1) % 4]],
                    heights: [0.0, 1.0],
                    owner: 0,
                })
            }));
            let center = DVec2::new(150.0 + random(100.0), 150.0 + random(100.0));
            let to_ground = DAffine2::from_scale_angle_translation(DVec2::splat(200.0), random(7.0), center);
            let mut out = Recorder::default();
            out.clear();
            let Shadow { lit, .. } = Occluders::new(&occluders).cast(to_ground, (0.0, 0), &mut out).flatten().unwrap();
            let wrong = out.shadow_maps[0].iter().enumerate().filter(|&(bin, texel)| {
                let ahead = DVec2::new(1.0, slope_of(bin % BINS_TO_A_SIDE).into());
                let direction = (0..bin / BINS_TO_A_SIDE).fold(ahead, |it, _| it.perp());
                let depth = (f64::from(u16::from_le_bytes([texel[0], texel[1]])) / 32_767.0).min(1.0);
                assert!((direction * depth).cmpge(lit.min).all() && (direction * depth).cmple(lit.max).all());
                (depth - traced(&occluders, to_ground, direction)).abs() > 0.001
            });
            assert_eq!(wrong.count(), 0, "among {solids} solids");
        }
    }
}
