//! Edits random functions at random, keeping track of where each wait goes. The wait map must lead there or nowhere.

use crate::chance::{Chance, rounds};
use crate::host::Game;
use crate::wait_maps::marked;

enum Statement {
    Plain(String),
    /// A wait, with its mark and its text.
    Wait(usize, String),
    Block(String, Vec<Statement>),
}

struct Author {
    chance: Chance,
    count: usize,
}

impl Author {
    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    /// Makes a wait. Most look like others, which is what makes them hard to follow.
    fn wait(&mut self) -> Statement {
        let mark = self.fresh();
        let texts = ["wait(1)".into(), "wait(1)".into(), "wait(2)".into(), format!("say(\"line {mark}\")")];
        Statement::Wait(mark, self.chance.pick(&texts).clone())
    }

    fn plain(&mut self) -> Statement {
        let number = self.fresh();
        let texts = [format!("print({number})"), format!("n += {number}"), format!("c = n < {number}")];
        Statement::Plain(self.chance.pick(&texts).clone())
    }

    fn head(&mut self) -> String {
        let number = self.fresh();
        format!("{}{number}", self.chance.pick(&["if n > ", "while n < ", "for i in 0.."]))
    }

    fn statement(&mut self, depth: usize) -> Statement {
        match self.chance.below(if depth < 2 { 6 } else { 5 }) {
            0 | 1 => self.wait(),
            2..5 => self.plain(),
            _ => Statement::Block(self.head(), self.block(depth + 1)),
        }
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        (0..2 + self.chance.below(8 - 3 * depth)).map(|_| self.statement(depth)).collect()
    }

    fn edit(&mut self, block: &mut Vec<Statement>) {
        let at = self.chance.below(block.len().max(1));
        let gap = self.chance.below(block.len() + 1);
        if let Some(Statement::Block(_, inner)) = block.get_mut(at).filter(|_| self.chance.below(3) > 0) {
            return self.edit(inner);
        }
        match if block.is_empty() { 0 } else { self.chance.below(6) } {
            0 | 1 => block.insert(gap, self.statement(1)),
            2 => _ = block.remove(at),
            3 => match &mut block[at] {
                Statement::Wait(_, text) if text.starts_with("say") => *text = text.replace("line", "new line"),
                Statement::Wait(_, text) => *text = format!("wait({})", 1 + self.chance.below(4)),
                Statement::Block(head, _) => *head = self.head(),
                plain => *plain = self.plain(),
            },
            4 => {
                let inner = block.drain(at.min(gap)..at.max(gap)).collect();
                block.insert(at.min(gap), Statement::Block(self.head(), inner));
            }
            // A wait that passes others like it leaves no trace of which one moved.
            _ if matches!(&block[at], Statement::Wait(_, text) if text.starts_with("wait")) => {}
            _ => {
                let moved = block.remove(at);
                block.insert(gap.min(block.len()), moved);
            }
        }
    }
}

fn source(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Plain(text) => format!("{text}\n"),
        Statement::Wait(mark, text) => format!("/*{mark}*/{text}\n"),
        Statement::Block(head, inner) => format!("{head} {{\n{}}}\n", source(inner)),
    };
    block.iter().map(line).collect()
}

/// The shares of the waits in many functions that are found again, and that are mistaken, after so many edits each.
fn follow(edits: usize) -> (f64, f64) {
    let interface = Game::new().interface;
    let (mut kept, mut found, mut mistaken) = (0.0, 0.0, 0.0);
    for seed in 0..rounds(2000) {
        let mut author = Author { chance: Chance(seed), count: 0 };
        let mut block = author.block(0);
        let before = source(&block);
        (0..edits).for_each(|_| author.edit(&mut block));
        let after = source(&block);
        let (old, old_marks) = marked(&before, &interface);
        let (new, new_marks) = marked(&after, &interface);
        let mut taken = vec![false; new.sites()];
        for (site, mark) in old_marks.iter().enumerate() {
            kept += f64::from(new_marks.contains(mark));
            let Some(other) = old.counterpart(site, &new) else { continue };
            let is_right = new_marks[other] == *mark;
            assert!(is_right || edits > 1, "seed {seed}: {mark} is not {}\n{before}\n{after}", new_marks[other]);
            assert!(!std::mem::replace(&mut taken[other], true), "seed {seed}: two waits share one\n{before}\n{after}");
            *(if is_right { &mut found } else { &mut mistaken }) += 1.0;
        }
    }
    println!("{edits} edits: of {kept} waits, {found} were found and {mistaken} mistaken");
    (found / kept, mistaken / kept)
}

#[test]
fn one_edit_never_misleads() {
    let (found, _) = follow(1);
    assert!(found > 0.95, "{found}");
}

/// Some edits cannot be told from others: deleting a wait and writing one in its place leaves what changing it does.
#[test]
fn several_edits_hardly_ever_mislead() {
    let (found, mistaken) = follow(4);
    assert!(found > 0.85 && mistaken < 0.02, "{found} {mistaken}");
}
