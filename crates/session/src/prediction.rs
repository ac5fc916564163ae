//! Prediction and rollback: a second game that runs a few ticks ahead of the confirmed one, on guessed input.
//!
//! It is only seen and heard. What it prints, saves or remembers is dropped, so none of that needs undoing. When a guess
//! turns out wrong, it starts again from a copy of the confirmed game.

mod cues;

use std::collections::VecDeque;

use runewheel_game::{Output, RunningGame};
use runewheel_world::Input;

pub(crate) use self::cues::Cues;

/// The ticks between two comparisons of the predicted game with the confirmed one, if they are compared.
const CHECK_INTERVAL: u64 = 8;

/// How much a session has had to roll back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rollbacks {
    /// How often a prediction was wrong.
    pub count: u64,
    /// The ticks that were played again for that.
    pub ticks: u64,
}

impl std::ops::AddAssign for Rollbacks {
    fn add_assign(&mut self, other: Self) {
        *self = Self { count: self.count + other.count, ticks: self.ticks + other.ticks };
    }
}

impl std::fmt::Display for Rollbacks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plural = |count: u64| if count == 1 { "" } else { "s" };
        let Self { count, ticks } = *self;
        write!(f, "rolled back {count} time{}, and played {ticks} tick{} again", plural(count), plural(ticks))
    }
}

/// How the predicted game stands to the confirmed one.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// The predicted game is the confirmed one after the guesses.
    Ahead,
    /// The predicted game has played a tick with other input than was confirmed.
    Mispredicted,
    /// The confirmed game has passed the predicted one, or has been replaced.
    Behind,
}

pub(crate) struct Prediction {
    pub(crate) game: RunningGame,
    /// The input of each tick after the last confirmed one, and the hash after that tick if it is to be compared.
    guesses: VecDeque<(Input, Option<u64>)>,
    standing: Standing,
    /// The position of the predicted game.
    shown: u64,
    /// Whether right guesses are checked to have given the confirmed state.
    is_checked: bool,
    pub(crate) cues: Cues,
    pub(crate) rollbacks: Rollbacks,
    /// How often the prediction has moved on, and by how many ticks it last did.
    pub(crate) advances: u64,
    pub(crate) stride: u64,
}

impl Prediction {
    /// A prediction that stands where a game does, at some position.
    pub(crate) fn new(confirmed: &RunningGame, position: u64, is_checked: bool) -> Self {
        let (guesses, cues, rollbacks) = Default::default();
        let game = confirmed.twin();
        Self {
            game,
            guesses,
            standing: Standing::Ahead,
            shown: position,
            is_checked,
            cues,
            rollbacks,
            advances: 0,
            stride: 1,
        }
    }

    /// Notes that the confirmed game has been changed otherwise than by a tick.
    pub(crate) fn invalidate(&mut self) {
        self.standing = Standing::Behind;
    }

    /// Notes the tick that has just brought the confirmed game to a position. It is an error if the same input has
    /// brought the predicted game elsewhere.
    pub(crate) fn confirm(
        &mut self,
        position: u64,
        input: &Input,
        (game, output): (&RunningGame, &Output),
    ) -> Result<(), String> {
        self.cues.confirm(position, output);
        match (self.guesses.pop_front(), self.standing) {
            (Some((guess, _)), Standing::Ahead) if guess != *input => self.standing = Standing::Mispredicted,
            (Some((_, Some(hash))), Standing::Ahead) if hash != game.hash() => {
                let tick = game.tick();
                return Err(format!(
                    "the game goes otherwise after a rollback, by tick {tick}; all that changes must be in fields and variables"
                ));
            }
            (None, Standing::Ahead) => self.standing = Standing::Behind,
            _ => {}
        }
        Ok(())
    }

    /// Brings the predicted game to where `guesses` would bring the confirmed one, which stands at `position`.
    pub(crate) fn predict(&mut self, confirmed: &RunningGame, position: u64, guesses: &[Input]) {
        let has_changed =
            self.guesses.len() > guesses.len() || self.guesses.iter().zip(guesses).any(|(old, new)| old.0 != *new);
        let is_wrong = self.standing == Standing::Mispredicted || (self.standing == Standing::Ahead && has_changed);
        let mut mispredicted = is_wrong.then(|| self.game.world().appearance());
        if is_wrong {
            self.rollbacks.count += 1;
            self.rollbacks.ticks += self.guesses.len().min(guesses.len()) as u64;
        }
        if is_wrong || self.standing == Standing::Behind {
            self.game.copy_from(confirmed);
            self.guesses.clear();
            self.cues.roll_back();
        }
        loop {
            let at = position + self.guesses.len() as u64;
            mispredicted.take_if(|_| at == self.shown).into_iter().for_each(|it| self.game.ease_from(it));
            let Some(guess) = guesses.get(self.guesses.len()) else { break };
            self.cues.predict(at + 1, &self.game.step(guess));
            let is_compared = self.is_checked && (at + 1).is_multiple_of(CHECK_INTERVAL);
            self.guesses.push_back((guess.clone(), is_compared.then(|| self.game.hash())));
        }
        let shown = position + guesses.len() as u64;
        if shown != self.shown {
            (self.advances, self.stride) = (self.advances + 1, shown.saturating_sub(self.shown).max(1));
            self.cues.settle(shown);
        }
        (self.shown, self.standing) = (shown, Standing::Ahead);
    }
}
