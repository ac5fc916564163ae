//! Holds a game's messages while it is shown in the terminal, and writes them when dropped, even by a panic.

use std::collections::VecDeque;
use std::mem;

use super::grid::{Grid, width};
use crate::Message;

/// How many printed lines are kept. They are the last ones, as in a terminal.
const MAX_PRINTS: usize = 1000;

/// How many faults are kept. They are the first ones, because later ones tend to follow from them.
const MAX_FAULTS: usize = 100;

#[derive(Default)]
pub(super) struct Backlog {
    prints: VecDeque<Message>,
    faults: Vec<Message>,
    dropped_prints: usize,
    dropped_faults: usize,
}

impl Backlog {
    pub(super) fn extend(&mut self, messages: Vec<Message>) {
        for message in messages {
            match message {
                Message::Print(_) | Message::Notice(_) => self.prints.push_back(message),
                Message::Fault(_) if self.faults.len() < MAX_FAULTS => self.faults.push(message),
                Message::Fault(_) => self.dropped_faults += 1,
            }
            if self.prints.len() > MAX_PRINTS {
                self.prints.pop_front();
                self.dropped_prints += 1;
            }
        }
    }

    /// If there have been faults, says so in the bottom right corner.
    pub(super) fn flag_faults(&self, grid: &mut Grid) {
        let notice = match self.faults.len() + self.dropped_faults {
            0 => return,
            1 => " 1 fault; quit to read it ".to_owned(),
            count => format!(" {count} faults; quit to read them "),
        };
        let [columns, rows] = grid.size().map(i64::from);
        let left = (columns - width(&notice)).max(0);
        grid.wash([left..columns, rows - 1..rows], [170, 0, 0, 255]);
        grid.write([left, rows - 1], &notice, [255; 4]);
    }

    /// Everything that was kept, with notes on what was not. Faults come last, where they will be seen.
    fn drain(&mut self) -> impl Iterator<Item = Message> {
        let note = |count: usize, what| (count > 0).then(|| Message::Notice(format!("note: {what} not kept: {count}")));
        let before = note(mem::take(&mut self.dropped_prints), "earlier printed lines");
        let after = note(mem::take(&mut self.dropped_faults), "later faults");
        before.into_iter().chain(self.prints.drain(..)).chain(self.faults.drain(..)).chain(after)
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        self.drain().for_each(|message| message.write());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_prints_and_the_first_faults_are_kept() {
        let mut backlog = Backlog::default();
        backlog.extend((0..MAX_FAULTS + 2).map(|n| Message::Fault(n.to_string())).collect());
        backlog.extend((0..MAX_PRINTS + 3).map(|n| Message::Print(n.to_string())).collect());

        let kept: Vec<_> = backlog.drain().collect();
        let note = |text: &str| Message::Notice(text.to_owned());
        assert_eq!(kept.len(), MAX_PRINTS + MAX_FAULTS + 2);
        assert_eq!(kept[..2], [note("note: earlier printed lines not kept: 3"), Message::Print("3".to_owned())]);
        assert_eq!(kept[kept.len() - 2..], [Message::Fault("99".to_owned()), note("note: later faults not kept: 2")]);
    }

    #[test]
    fn a_fault_shows_on_the_screen_and_a_print_does_not() {
        let flagged = |message| {
            let mut backlog = Backlog::default();
            let mut grid = Grid::new([30, 2], [0; 3]);
            backlog.extend(vec![message]);
            backlog.flag_faults(&mut grid);
            backlog.drain().for_each(drop);
            grid.lines()
        };
        assert_eq!(flagged(Message::Print("hello".to_owned())), ["", ""]);
        assert_eq!(flagged(Message::Fault("ouch".to_owned())), ["", "     1 fault; quit to read it"]);
    }
}
