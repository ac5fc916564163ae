//! Seeded random numbers for the tests that search.

/// How many seeds to try. `SPELL_ROUNDS` sets another number, for a longer search.
pub(crate) fn rounds(usual: u64) -> u64 {
    std::env::var("SPELL_ROUNDS").map_or(usual, |rounds| rounds.parse().expect("`SPELL_ROUNDS` is a number"))
}

/// A SplitMix64 random number generator.
pub(crate) struct Chance(pub(crate) u64);

impl Chance {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % limit as u64) as usize
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
