//! Pairs old lines with new ones, in order, so that as much as possible is kept.
//!
//! A diff gives one best answer and hides that there were others. This finds every pair that is part of any answer
//! near the best, because a wait may only be matched where they all agree.

use std::ops::Range;

use super::sides::{Row, Sides};

/// What a pair of equal lines is worth.
const KEPT: u32 = 100;
/// What a changed line is worth at least. Two are worth less than one that is kept.
const CHANGED: u32 = 40;
/// What a changed line is worth on top of `CHANGED` if all of its words are kept.
const LIKENESS: u32 = 40;
/// How far below the best an answer may be, and still count as good.
const DOUBT: u32 = 6;

/// What the good answers make of one line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    /// No good answer pairs the line.
    Alone,
    /// Every good answer that pairs the line pairs it with this one.
    With(usize),
    Disputed,
}

pub(super) struct Alignment {
    /// The fate of each old line.
    old: Vec<Fate>,
    /// The fate of each new line.
    pub(super) new: Vec<Fate>,
    /// For each old line, whether every good answer pairs it.
    is_always_paired: Vec<bool>,
}

impl Alignment {
    /// Aligns two windows, in time and memory proportional to the product of their lengths. Other lines are alone.
    pub(super) fn new(sides: &Sides, [old_window, new_window]: [Range<usize>; 2]) -> Self {
        let old = &sides.old[old_window.clone()];
        let new = &sides.new[new_window.clone()];
        let cell = |i: usize, j: usize| i * (new.len() + 1) + j;
        let cells = || (0..old.len()).flat_map(|i| (0..new.len()).map(move |j| (i, j)));
        // `before` and `after` hold the most that the lines before, and from, each two positions are worth.
        let [mut worths, mut before, mut after] = [(); 3].map(|()| vec![0; cell(old.len(), new.len()) + 1]);
        for (i, j) in cells() {
            worths[cell(i, j)] = worth(&old[i], &new[j]);
            let skipped = before[cell(i, j + 1)].max(before[cell(i + 1, j)]);
            before[cell(i + 1, j + 1)] = skipped.max(before[cell(i, j)] + worths[cell(i, j)]);
        }
        for (i, j) in cells().rev() {
            let skipped = after[cell(i, j + 1)].max(after[cell(i + 1, j)]);
            after[cell(i, j)] = skipped.max(after[cell(i + 1, j + 1)] + worths[cell(i, j)]);
        }

        let is_good = |total: u32| total + DOUBT >= after[0];
        let mut alignment = Self {
            old: vec![Fate::Alone; sides.old.len()],
            new: vec![Fate::Alone; sides.new.len()],
            is_always_paired: vec![false; sides.old.len()],
        };
        for (i, j) in cells().filter(|&(i, j)| worths[cell(i, j)] > 0) {
            if is_good(before[cell(i, j)] + worths[cell(i, j)] + after[cell(i + 1, j + 1)]) {
                let (i, j) = (old_window.start + i, new_window.start + j);
                alignment.old[i].add(j);
                alignment.new[j].add(i);
            }
        }
        for (i, is_always_paired) in alignment.is_always_paired[old_window].iter_mut().enumerate() {
            *is_always_paired = !(0..=new.len()).any(|j| is_good(before[cell(i, j)] + after[cell(i + 1, j)]));
        }
        alignment
    }

    /// The new line that every good answer pairs with an old one.
    pub(super) fn certain(&self, line: usize) -> Option<usize> {
        if let Fate::With(other) = self.old[line] { self.is_always_paired[line].then_some(other) } else { None }
    }

    /// Whether no good answer pairs either line with a third.
    pub(super) fn allows(&self, old: usize, new: usize) -> bool {
        let allows = |fate, other| fate == Fate::Alone || fate == Fate::With(other);
        allows(self.old[old], new) && allows(self.new[new], old)
    }
}

impl Fate {
    fn add(&mut self, other: usize) {
        *self = if *self == Self::Alone { Self::With(other) } else { Self::Disputed };
    }
}

/// What pairing two lines is worth. Nothing, if one cannot have become the other.
fn worth(old: &Row, new: &Row) -> u32 {
    let worth = if old.text == new.text { KEPT } else { worth_of_change(old, new) };
    // Of two lines that are otherwise alike, the one in the same block is the likelier.
    if old.setting == new.setting { worth } else { worth * 4 / 5 }
}

fn worth_of_change(old: &Row, new: &Row) -> u32 {
    // If neither text has come or gone, the lines have moved.
    if !(old.is_surplus || new.is_surplus) || old.waits != new.waits {
        return 0;
    }
    let is_same_call = old.callee.is_some() && old.callee == new.callee;
    let shared = 2 * shared(&old.words, &new.words);
    let total = (old.words.len() + new.words.len()).max(1);
    if !is_same_call && (old.waits || 2 * shared < total) {
        0
    } else if old.is_surplus && new.is_surplus {
        CHANGED + LIKENESS * shared as u32 / total as u32
    } else {
        CHANGED
    }
}

/// How many numbers two sorted lists have in common.
fn shared(first: &[usize], second: &[usize]) -> usize {
    let mut rest = second.iter().peekable();
    let is_shared = |word: &&usize| {
        while rest.next_if(|other| other < word).is_some() {}
        rest.next_if_eq(word).is_some()
    };
    first.iter().filter(is_shared).count()
}
