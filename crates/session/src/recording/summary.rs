//! What a recording keeps beside each hash, so that a replay which diverges can say what differs.
//!
//! A summary has an entry for each part of the state that has changed: 3 bytes of the hash of its name, and 1 of its own hash.

use hashbrown::HashMap;
use runewheel_game::RunningGame;
use xxhash_rust::xxh3::xxh3_64;

/// The most parts that a message names.
const MOST_NAMED: usize = 6;

/// What the summaries so far say of each part.
#[derive(Default)]
pub(super) struct Summaries(HashMap<[u8; 3], u8>);

fn entry(name: &str, hash: u64) -> ([u8; 3], u8) {
    let [a, b, c, ..] = xxh3_64(name.as_bytes()).to_le_bytes();
    ([a, b, c], xxh3_64(&hash.to_le_bytes()) as u8)
}

impl Summaries {
    /// The next summary, which is of a game as it is now.
    pub(super) fn next(&mut self, game: &RunningGame) -> Vec<u8> {
        let entries = game.summary().into_iter().map(|(name, hash)| entry(&name, hash));
        let changed = entries.filter(|&(key, sum)| self.0.insert(key, sum) != Some(sum));
        changed.flat_map(|([a, b, c], sum)| [a, b, c, sum]).collect()
    }

    pub(super) fn read(&mut self, summary: &[u8]) {
        self.0.extend(summary.as_chunks().0.iter().map(|&[a, b, c, sum]| ([a, b, c], sum)));
    }

    /// The parts in which a game differs from the last summary, as the end of a sentence.
    pub(super) fn differences(&self, game: &RunningGame) -> Option<String> {
        let differs = |(name, hash): &(String, u64)| {
            let (key, sum) = entry(name, *hash);
            self.0.get(&key).is_some_and(|&recorded| recorded != sum)
        };
        let mut names = Vec::from_iter(game.summary().into_iter().filter(differs).map(|it| it.0));
        if names.len() > MOST_NAMED {
            let more = names.drain(MOST_NAMED - 1..).count();
            names.push(format!("and {more} more"));
        }
        (!names.is_empty()).then(|| format!("it differs in {}", names.join(", ")))
    }
}
