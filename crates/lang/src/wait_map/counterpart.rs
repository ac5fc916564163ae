//! Which wait of an edited function is the one at which a call was waiting.
//!
//! Starting a handler again is a nuisance, and resuming it at the wrong wait is a bug that nobody can explain. So
//! wherever two readings of the edit disagree, there is no answer.

use super::WaitMap;
use super::align::{Alignment, Fate};
use super::sides::{MOST_PAIRS, Row, Sides};

impl WaitMap {
    /// The site of `new`, the wait map of the same function after an edit, that is the same wait as `site`.
    ///
    /// The result is `None` if the wait has gone, or if there is doubt.
    pub fn counterpart(&self, site: usize, new: &Self) -> Option<usize> {
        if self == new {
            return (site < self.sites()).then_some(site);
        }
        let line = self.line_of(site)?;
        let sides = Sides::new(self, new);
        let alignment = Alignment::new(&sides, sides.window(line)?);
        let edit = Edit { sides, alignment };
        let found = edit.follow(line)?;
        let Sides { old: old_rows, new: new_rows } = &edit.sides;
        // A wait that is gone from one branch or loop is not the one that has come in another.
        let has_crossed =
            has_left_a_block(old_rows, line, new_rows, found) && has_left_a_block(new_rows, found, old_rows, line);
        if has_crossed || has_better_placed_rival(old_rows, line, new_rows, found) {
            return None;
        }
        let [before, after] = [(self, line), (new, found)].map(|(wait_map, line)| {
            Vec::from_iter((0..wait_map.sites()).filter(|&site| wait_map.line_of(site) == Some(line)))
        });
        before.iter().position(|&it| it == site).filter(|_| before.len() == after.len()).map(|at| after[at])
    }

    /// Roughly the most steps that [`counterpart`](Self::counterpart) takes when the two wait maps differ.
    pub fn cost_of_comparing(&self, new: &Self) -> usize {
        let size = |wait_map: &Self| {
            wait_map.sites() + wait_map.lines.iter().map(|line| 32 + line.text().len()).sum::<usize>()
        };
        size(self) + size(new) + self.lines.len().saturating_mul(new.lines.len()).min(MOST_PAIRS)
    }
}

struct Edit {
    sides: Sides,
    alignment: Alignment,
}

impl Edit {
    /// What has become of an old line that waits.
    fn follow(&self, line: usize) -> Option<usize> {
        let Sides { old, new } = &self.sides;
        if let Some(found) = with_its_block(old, new, line)
            && !self.is_changed(line)
        {
            return (!self.is_change(found)).then_some(found);
        }
        let found = self.alignment.certain(line).or_else(|| self.moved(line))?;
        let is_taken = with_its_block(new, old, found).is_some_and(|other| !self.is_changed(other));
        // The wait may instead have moved, and left its place to another.
        let has_stray_twin = old[line].twin.is_some_and(|twin| twin != found && !self.is_change(twin))
            || new[found].twin.is_some_and(|twin| twin != line && !self.is_changed(twin));
        let has_rival = beside_its_neighbours(old, new, line).any(|other| other != found)
            || beside_its_neighbours(new, old, found).any(|other| other != line);
        (!is_taken && !has_stray_twin && !has_rival).then_some(found)
    }

    /// Whether an old line is certain to have been given another text.
    fn is_changed(&self, line: usize) -> bool {
        self.alignment.certain(line).is_some_and(|found| self.sides.old[line].text != self.sides.new[found].text)
    }

    /// Whether a new line is certain to be an old one with another text.
    fn is_change(&self, found: usize) -> bool {
        matches!(self.alignment.new[found], Fate::With(line) if self.is_changed(line))
    }

    /// Where a line has gone that is out of order with those around it.
    fn moved(&self, line: usize) -> Option<usize> {
        let Sides { old, new } = &self.sides;
        let found = old[line].twin.or_else(|| beside_its_neighbours(old, new, line).next());
        found.or_else(|| self.between_the_same_waits(line)).filter(|&found| self.alignment.allows(line, found))
    }

    /// The new line with the same text, in the same block, if that is the only wait between the same two others.
    fn between_the_same_waits(&self, line: usize) -> Option<usize> {
        let Sides { old, new } = &self.sides;
        let start = match (0..line).rfind(|&at| old[at].waits) {
            Some(previous) => self.alignment.certain(previous)? + 1,
            None => 0,
        };
        let end = match (line + 1..old.len()).find(|&at| old[at].waits) {
            Some(next) => self.alignment.certain(next)?,
            None => new.len(),
        };
        let mut waits = (start..end).filter(|&at| new[at].waits);
        let found = waits.next().filter(|_| waits.next().is_none())?;
        ((old[line].text, old[line].setting) == (new[found].text, new[found].setting)).then_some(found)
    }
}

/// The heads of the blocks around a line, innermost first.
fn heads(rows: &[Row], line: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(rows[line].parent, |&head| rows[head].parent)
}

/// Whether a block around `line` is in `others` too, but not around `other`.
fn has_left_a_block(rows: &[Row], line: usize, others: &[Row], other: usize) -> bool {
    let mut twins = heads(rows, line).filter_map(|head| rows[head].twin);
    twins.any(|twin| heads(others, other).all(|head| head != twin))
}

/// Whether `found` has parted from a neighbour of `line`, and a like wait now stands beside that, as when two waits
/// swap their arguments.
fn has_better_placed_rival(old: &[Row], line: usize, new: &[Row], found: usize) -> bool {
    let neighbours = [-1, 1].into_iter().filter_map(|step: isize| {
        let twin = old.get(line.checked_add_signed(step)?)?.twin?;
        Some((twin, twin.checked_add_signed(-step)?))
    });
    let has_parted =
        |(twin, place): (usize, usize)| (found < twin) != (place < twin) || new[found].parent != new[place].parent;
    let is_like = |place: usize| new.get(place).is_some_and(|row| row.waits && row.callee == old[line].callee);
    neighbours.clone().all(|(_, place)| place != found)
        && neighbours.filter(|&(_, place)| is_like(place)).any(has_parted)
}

/// Where a line is in `others`, if a block around it is found whole, and just once, on both sides.
fn with_its_block(rows: &[Row], others: &[Row], line: usize) -> Option<usize> {
    heads(rows, line).find_map(|head| {
        let twin = rows[head].block_twin?;
        // Where there is one more such head, it may be a copy that was put inside the original.
        let is_same_head = !(rows[head].is_surplus || others[twin].is_surplus);
        (is_same_head || rows[head].setting == others[twin].setting).then_some(twin + line - head)
    })
}

/// The lines of `others` that have the text of `line`, and the same unique statement just before or just after them.
fn beside_its_neighbours(rows: &[Row], others: &[Row], line: usize) -> impl Iterator<Item = usize> {
    [-1, 1].into_iter().filter_map(move |step| {
        let neighbour = rows.get(line.checked_add_signed(step)?)?;
        let twin = neighbour.twin?;
        let depth = |row: &Row| i64::from(row.setting.0);
        let found = twin.checked_add_signed(-step)?;
        let is_level = depth(neighbour) - depth(&rows[line]) == depth(&others[twin]) - depth(others.get(found)?);
        (is_level && others[found].text == rows[line].text).then_some(found)
    })
}
