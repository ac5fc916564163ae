//! Randomness that follows from its arguments alone, so that constants and `on draw` can use it. Saved worlds and
//! replays depend on every bit.

use std::ops::Range;

use super::INT;
use super::maths::lerp;
use crate::{Call, Fault, Host, Natives, Rng, TypeId, TypePattern, VmContext, inner};

const FLOAT: TypePattern = TypePattern::Basic(TypeId::FLOAT);

/// Perlin's gradient noise, from -1.0 to 1.0.
fn noise<const N: usize>(point: [f64; N], seed: u64) -> f64 {
    // Gradient noise is zero at each corner of its lattice, so that is moved off the whole numbers.
    let mut shift = Rng::at(seed, 0);
    let point = point.map(|it| it + shift.between(0.25..0.75));
    let within = point.map(|it| it - libm::floor(it));
    let mut values = [0.0; 8];
    for (corner, value) in values[..1 << N].iter_mut().enumerate() {
        let side = |axis: usize| (corner >> axis & 1) as u8;
        let index = |axis: usize| (libm::floor(point[axis]) as i64 as u64).wrapping_add(side(axis).into());
        let mut rng = Rng::new((0..N).fold(seed, |key, axis| Rng::at(key, index(axis)).next()));
        let gradient = [(); N].map(|()| rng.between(-1.0..1.0));
        let length = if N == 1 { 1.0 } else { gradient.iter().map(|it| it * it).sum::<f64>().sqrt().max(1e-9) };
        *value = (0..N).map(|axis| gradient[axis] * (within[axis] - f64::from(side(axis)))).sum::<f64>() / length;
    }
    for (axis, t) in within.into_iter().enumerate() {
        let eased = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        (0..1 << (N - 1 - axis)).for_each(|at| values[at] = lerp(values[2 * at], values[2 * at + 1], eased));
    }
    (values[0] * 2.0 / (N as f64).sqrt()).clamp(-1.0, 1.0)
}

fn give_noise<H: Host, const N: usize>(cx: &mut VmContext<'_, H>, call: Call<'_>) -> Result<(), Fault> {
    cx.machine.fuel.burn((8 * N) << N)?;
    let seed = if call.import.params.len() == 2 { cx.slot(call, N) } else { 0 };
    cx.give(call, &[noise::<N>(std::array::from_fn(|at| cx.get(call, at)), seed).to_bits()])
}

/// The position of the weight that lies `fraction` of the way through their sum, unless none is above zero.
pub fn weighted_at(weights: impl Iterator<Item = f64> + Clone, fraction: f64) -> Result<Option<usize>, Fault> {
    let total: f64 = weights.clone().sum();
    if let Some(wrong) = weights.clone().chain([total]).find(|it| !(it.is_finite() && *it >= 0.0)) {
        return Err(Fault::new(format_args!("a weight cannot be {wrong:?}")));
    }
    let (mut left, mut chosen) = (fraction * total, None);
    for (at, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (chosen, left) = (Some(at), left - weight);
        if left < 0.0 {
            break;
        }
    }
    Ok(chosen)
}

impl<H: Host> VmContext<'_, H> {
    /// Gives the element of the first argument that lies `fraction` of the way through a list of weights.
    pub fn give_weighted(&mut self, call: Call<'_>, weights: u64, fraction: f64) -> Result<(), Fault> {
        let (types, heap) = (self.program.types(), &self.machine.memory.heap);
        let element = inner(types, call.import.params[0]);
        self.machine.fuel.burn(3 * heap.slots(weights).len())?;
        let at = weighted_at(heap.slots(weights).iter().copied().map(f64::from_bits), fraction)?;
        let item = at.and_then(|at| heap.slots(self.slot(call, 0)).chunks_exact(types.stride(element)).nth(at));
        let item = item.map(|item| item[..types.width(element)].to_vec());
        self.give_optional(call, item.as_deref())
    }
}

#[rustfmt::skip]
pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Noise");
    let doc = "Perlin noise, from -1.0 to 1.0. It is smooth, with about one hill or hollow for each unit.";
    let seeded = "Perlin noise, unrelated to that of any other seed.";
    let [vec2, vec3] = [TypeId::VEC2, TypeId::VEC3].map(TypePattern::Basic);
    for (point, body) in [(FLOAT, give_noise::<H, 1> as fn(&mut VmContext<'_, H>, Call<'_>) -> _), (vec2, give_noise::<H, 2>), (vec3, give_noise::<H, 3>)] {
        natives.add_raw("noise(at)", doc, [point.clone()], FLOAT, body);
        natives.add_raw("noise(at, seed)", seeded, [point, INT], FLOAT, body);
    }
    natives.add("random_at(seed, index, range)", "The random int at a position of the stream that has this seed. Faults if the range has none.",
        |seed: i64, index: i64, Range { start, end }: Range<i64>| match start < end {
            true => Ok(start.wrapping_add(Rng::at(seed as u64, index as u64).below(end.abs_diff(start)) as i64)),
            false => Err(format!("there is no int in {start}..{end}")),
        });
    natives.add("random_at(seed, index, range)", "The random float at a position of the stream that has this seed.",
        |seed: i64, index: i64, range: Range<f64>| Rng::at(seed as u64, index as u64).between(range));
    natives.add_raw("list.weighted_at(fraction, weight)", "The element that lies `fraction` of the way through the sum of the weights, unless none is above zero.",
        [TypePattern::T.list(), FLOAT, TypePattern::Lambda(Box::new(FLOAT))], TypePattern::T.optional(),
        |cx, call| cx.give_weighted(call, cx.slot(call, 2), cx.get(call, 1)));
}
