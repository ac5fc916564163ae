//! Random numbers, from the game's seeded generator.

use std::fmt;
use std::ops::Range;

use runewheel_vm::{Call, Effect, Fault, TypeId, TypePattern, inner, weighted_at};
use runewheel_world::Rng;

use crate::bind::{Context, Registry};
use crate::sim::Cx;

impl Context<'_> {
    /// A random integer or float in a range, from the game's seeded generator. An empty range of integers is a fault.
    #[inline]
    #[track_caller]
    pub fn random<T: Random>(&mut self, range: Range<T>) -> T {
        let Range { start, end } = range;
        let drawn = T::draw(range, &mut self.world_mut().rng);
        self.or_fault(drawn.ok_or_else(|| Fault::new(format_args!("there is no int in {start}..{end}"))))
            .unwrap_or(start)
    }

    /// True with this probability, from 0.0 to 1.0.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.world_mut().rng.fraction() < probability
    }

    /// A random one of some items, all equally likely. `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.world_mut().rng.index(items.len())?)
    }

    /// A random one of some items, each as likely as its weight says. `None` if no weight is above zero. A negative one is a fault.
    #[track_caller]
    pub fn pick_weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f64) -> Option<&'a T> {
        let chosen = weighted_at(items.iter().map(&weight), self.world_mut().rng.fraction());
        items.get(self.or_fault(chosen)??)
    }

    /// Starts the game's random numbers again, as they are in a game that was begun with this seed.
    pub fn reseed(&mut self, seed: u64) {
        self.world_mut().rng = Rng::new(seed);
    }

    /// Puts some items in a random order, all orders equally likely.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.world_mut().rng.shuffle(items.len(), |a, b| items.swap(a, b));
    }
}

/// A number that [`Context::random`] can give: any integer up to 64 bits, or `f64`.
pub trait Random: Copy + fmt::Display {
    #[doc(hidden)]
    fn draw(range: Range<Self>, rng: &mut Rng) -> Option<Self>;
}

impl Random for f64 {
    fn draw(range: Range<Self>, rng: &mut Rng) -> Option<Self> {
        Some(rng.between(range))
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Random for $ty {
            fn draw(range: Range<Self>, rng: &mut Rng) -> Option<Self> {
                let count = (!range.is_empty()).then(|| range.end.abs_diff(range.start))?;
                Some(range.start.wrapping_add(rng.below(count as u64) as Self))
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

fn pick(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let types = cx.program.types();
    let element = inner(types, call.import.params[0]);
    let mut items = cx.machine.memory.heap.slots(cx.slot(call, 0)).chunks_exact(types.stride(element));
    let item = cx.host.world.rng.index(items.len()).and_then(|index| items.nth(index));
    let item = item.map(|item| item[..types.width(element)].to_vec());
    cx.give_optional(call, item.as_deref())
}

fn pick_weighted(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let fraction = cx.host.world.rng.fraction();
    cx.give_weighted(call, cx.slot(call, 1), fraction)
}

fn shuffle(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let list = cx.slot(call, 0);
    let stride = cx.program.types().stride(inner(cx.program.types(), call.import.params[0]));
    let slots = cx.machine.memory.heap.slots_mut(list)?;
    cx.machine.fuel.burn(8 * slots.len())?;
    let len = slots.len() / stride;
    cx.host.world.rng.shuffle(len, |a, b| (0..stride).for_each(|at| slots.swap(a * stride + at, b * stride + at)));
    Ok(())
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Random numbers");
    registry.native("random(range)", "A random int in the range, all equally likely. Faults if there are none.",
        |cx: &mut Context, range: Range<i64>| cx.random(range)).with(Effect::Random);
    registry.native("random(range)", "A random float between the range's ends.",
        |cx: &mut Context, range: Range<f64>| cx.random(range)).with(Effect::Random);
    registry.native("chance(probability)", "True with this probability, from 0.0 to 1.0.",
        |cx: &mut Context, probability| cx.chance(probability)).with(Effect::Random);
    registry.generic("list.pick()", "A random element of the list.", ([TypePattern::T.list()], TypePattern::T.optional(), Effect::Random), pick);
    registry.generic("list.pick_weighted(weight)", "A random element, each as likely as its weight says. It is `none` if no weight is above zero.",
        ([TypePattern::T.list(), TypePattern::Lambda(Box::new(TypePattern::Basic(TypeId::FLOAT)))], TypePattern::T.optional(), Effect::Random), pick_weighted);
    registry.native("reseed(seed)", "Starts the game's random numbers again, as they are in a game that was begun with this seed.",
        |cx: &mut Context, seed: i64| cx.reseed(seed as u64)).with(Effect::Random);
    registry.generic("list.shuffle()", "Puts the elements in a random order, all orders equally likely.",
        ([TypePattern::T.list()], TypePattern::UNIT, Effect::Random), shuffle);
}
