//! Whether a local still matters to a call that is waiting.

use super::{Line, WaitMap};

impl WaitMap {
    /// Whether code that can run after resuming at `site` may use the local of this name. In doubt it does.
    ///
    /// `self` and the cursors of loops, whose names start with `#`, are used without being named, and always count.
    pub fn reads_after(&self, site: usize, local: &str) -> bool {
        let Some(at) = self.line_of(site).filter(|_| local != "self" && !local.starts_with('#')) else { return true };
        if self.lines[at + 1..].iter().any(|line| mentions(line.words(), local)) {
            return true;
        }
        let parents = self.parents();
        let mut around = vec![false; at + 1];
        std::iter::successors(Some(at), |&line| parents[line]).for_each(|line| around[line] = true);

        // Going back from the site: whether the next round of a loop that starts here would meet the local.
        let mut is_met = false;
        // Whether the line at hand is an earlier part of a statement that the site is in, as an `if` is for its `else`.
        let mut is_continued = false;
        for (index, line) in self.lines[..=at].iter().enumerate().rev() {
            let is_beside = parents[index].is_none_or(|parent| around[parent]);
            let is_open = around[index] || (is_beside && is_continued);
            if is_beside {
                is_continued = is_open && line.continues();
            }
            // A later round makes a local of its own here, and all that follows means that one.
            if is_beside && !is_open && self.declares_afresh(index, local) {
                is_met = false;
                continue;
            }
            is_met |= mentions(line.words(), local);
            let repeats = || line.words().any(|word| matches!(word, "loop" | "while" | "for" | "wait_until"));
            if is_open && ((is_met && repeats()) || mentions(target(line), local)) {
                return true;
            }
        }
        false
    }

    /// Whether a line is the whole of a `let` or a `var` of `local`, whose value does not use an earlier one.
    fn declares_afresh(&self, index: usize, local: &str) -> bool {
        let line = &self.lines[index];
        let next = &self.lines[index + 1];
        let mut words = line.words();
        let declares = matches!(words.next(), Some("let" | "var")) && words.next() == Some(local);
        declares && !mentions(words, local) && next.depth() <= line.depth() && !next.continues()
    }
}

fn mentions<'a>(mut words: impl Iterator<Item = &'a str>, local: &str) -> bool {
    let mut before = "";
    // What follows a dot is a member.
    words.any(|word| std::mem::replace(&mut before, word) != "." && word == local)
}

/// The words before the `=` of an assignment. They are evaluated after its right side has waited.
fn target(line: &Line) -> impl Iterator<Item = &str> {
    let binds = matches!(line.words().next(), Some("let" | "var" | "if"));
    let target = line.text().rsplit_once(" = ").filter(|_| !binds);
    target.into_iter().flat_map(|(target, _)| target.split(' '))
}
