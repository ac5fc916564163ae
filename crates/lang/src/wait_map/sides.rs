//! Two wait maps side by side, with their texts numbered so that lines and whole blocks compare at once.

use std::ops::Range;

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_vm::CompactSort;

use super::{Line, WaitMap};

/// How many of a line's words count for its likeness to another.
const MOST_WORDS: usize = 24;
/// The most pairs of an old and a new line that are compared.
pub(super) const MOST_PAIRS: usize = 512 * 512;
/// About how many lines on each side of a wait are compared, when there are more pairs than `MOST_PAIRS`.
const REACH: usize = 128;

/// A line, and where it stands in its wait map and in the other. Texts, blocks and words are numbers that both share.
#[derive(Default)]
pub(super) struct Row {
    pub(super) text: usize,
    /// The line's text, together with those of all the lines inside it.
    block: usize,
    pub(super) parent: Option<usize>,
    /// The line's depth, and its parent's text.
    pub(super) setting: (u32, Option<usize>),
    pub(super) waits: bool,
    /// The name of what the line calls last.
    pub(super) callee: Option<usize>,
    /// The line's names and literals other than `callee`, sorted.
    pub(super) words: Vec<usize>,
    /// Whether this wait map has the line's text more often than the other, so that it may be new, changed or gone.
    pub(super) is_surplus: bool,
    /// The other wait map's line with the same text, if each has just one.
    pub(super) twin: Option<usize>,
    /// The other wait map's line with the same block, if each has just one.
    pub(super) block_twin: Option<usize>,
}

pub(super) struct Sides {
    pub(super) old: Vec<Row>,
    pub(super) new: Vec<Row>,
}

impl Sides {
    pub(super) fn new(old: &WaitMap, new: &WaitMap) -> Self {
        let mut texts = IndexSet::new();
        let mut blocks = IndexSet::new();
        let [mut old, mut new] = [old, new].map(|wait_map| rows(wait_map, &mut texts, &mut blocks));
        relate(&mut old, &new);
        relate(&mut new, &old);
        Self { old, new }
    }

    /// The lines of each side to compare for an old line's sake: all, or else those between two twins around it.
    pub(super) fn window(&self, line: usize) -> Option<[Range<usize>; 2]> {
        let is_small = |old: usize, new: usize| (old + 1).saturating_mul(new + 1) <= MOST_PAIRS;
        let (old_len, new_len) = (self.old.len(), self.new.len());
        if is_small(old_len, new_len) {
            return Some([0..old_len, 0..new_len]);
        }
        let twins = |at: usize| Some((at, self.old[at].twin?));
        let start = (0..line.saturating_sub(REACH)).rev().find_map(twins).unwrap_or((0, 0));
        let end = (line + REACH..old_len).find_map(twins).unwrap_or((old_len, new_len));
        is_small(end.0 - start.0, end.1.checked_sub(start.1)?).then_some([start.0..end.0, start.1..end.1])
    }
}

fn rows<'a>(wait_map: &'a WaitMap, texts: &mut IndexSet<&'a str>, blocks: &mut IndexSet<Vec<usize>>) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    for (line, parent) in wait_map.lines.iter().zip(wait_map.parents()) {
        let callee = callee(line);
        let is_telling = |word: &&str| Some(*word) != callee && word.contains(char::is_alphanumeric);
        let mut words =
            Vec::from_iter(line.words().filter(is_telling).take(MOST_WORDS).map(|word| texts.insert_full(word).0));
        words.compact_sort();
        let text = texts.insert_full(line.text()).0;
        let callee = callee.map(|name| texts.insert_full(name).0);
        let setting = (line.depth(), parent.map(|parent| rows[parent].text));
        rows.push(Row { text, parent, setting, callee, words, ..Row::default() });
    }
    for line in (0..wait_map.sites()).filter_map(|site| wait_map.line_of(site)) {
        rows[line].waits = true;
    }
    let mut parts = Vec::from_iter(rows.iter().map(|row| vec![row.text]));
    for (at, row) in rows.iter_mut().enumerate().rev() {
        row.block = blocks.insert_full(std::mem::take(&mut parts[at])).0;
        if let Some(parent) = row.parent {
            parts[parent].push(row.block);
        }
    }
    rows
}

/// The word before the last `(` that is inside no other.
fn callee(line: &Line) -> Option<&str> {
    let (mut open, mut before, mut callee) = (0usize, "", None);
    for word in line.words() {
        match word {
            "(" if open == 0 => (open, callee) = (1, Some(before)),
            "(" => open += 1,
            ")" => open = open.saturating_sub(1),
            _ => {}
        }
        before = word;
    }
    callee
}

/// For each value of `key`, how many rows have it, and the last that does.
fn tally(rows: &[Row], key: fn(&Row) -> usize) -> HashMap<usize, (usize, usize)> {
    let mut tally = HashMap::new();
    for (at, row) in rows.iter().enumerate() {
        let (count, last) = tally.entry(key(row)).or_default();
        (*count, *last) = (*count + 1, at);
    }
    tally
}

fn relate(rows: &mut [Row], others: &[Row]) {
    let texts = [&*rows, others].map(|rows| tally(rows, |row| row.text));
    let blocks = [&*rows, others].map(|rows| tally(rows, |row| row.block));
    for row in rows {
        let [(here, _), (there, twin)] = texts.each_ref().map(|it| it.get(&row.text).copied().unwrap_or_default());
        row.is_surplus = here > there;
        row.twin = (here == 1 && there == 1).then_some(twin);
        let [(here, _), (there, twin)] = blocks.each_ref().map(|it| it.get(&row.block).copied().unwrap_or_default());
        row.block_twin = (here == 1 && there == 1).then_some(twin);
    }
}
