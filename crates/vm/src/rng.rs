//! The random number generator: SplitMix64. Replays depend on every number, so it is written out here for good.

/// A seeded random number generator, whose whole state is one number.
#[derive(Clone, Debug)]
pub struct Rng(pub u64);

/// What each number adds to the state.
const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

impl Rng {
    /// The generator that starts from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The generator of a stream that has given `index` numbers. Streams whose seeds are close are unrelated.
    pub fn at(seed: u64, index: u64) -> Self {
        Self(Self(seed).next().wrapping_add(index.wrapping_mul(STRIDE)))
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STRIDE);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A random number in `0..count`, all equally likely. `count` must not be zero.
    pub fn below(&mut self, count: u64) -> u64 {
        loop {
            let product = u128::from(self.next()) * u128::from(count);
            // The few products that would favour some results are drawn again.
            if product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }

    /// A random index below `len`, all equally likely, unless `len` is zero.
    pub fn index(&mut self, len: usize) -> Option<usize> {
        (len > 0).then(|| self.below(len as u64) as usize)
    }

    /// Puts `len` things in a random order, all orders equally likely, by swapping pairs of them.
    pub fn shuffle(&mut self, len: usize, mut swap: impl FnMut(usize, usize)) {
        (1..len).rev().for_each(|last| swap(last, self.below(last as u64 + 1) as usize));
    }

    /// A random float between the ends of a range.
    pub fn between(&mut self, range: std::ops::Range<f64>) -> f64 {
        range.start + self.fraction() * (range.end - range.start)
    }

    /// A random float that is at least 0.0 and less than 1.0.
    pub fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_published_sequence() {
        let mut rng = Rng::new(0);
        assert_eq!([rng.next(), rng.next()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn below_is_even() {
        let (mut rng, mut counts) = (Rng::new(7), [0; 6]);
        (0..60_000).for_each(|_| counts[rng.below(6) as usize] += 1);
        assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }
}
