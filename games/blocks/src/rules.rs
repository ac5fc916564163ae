//! The classic rules of falling blocks. There is no engine, clock or generator here: the caller hands in timer ticks,
//! keys and random numbers, and is handed the changes that they make.

mod board;
mod piece;

use serde::{Deserialize, Serialize};

pub use self::board::{Board, Size};
pub use self::piece::{Cell, Figure, Piece};

const TOP_LEVEL: u32 = 9;
const LINES_IN_A_LEVEL: u32 = 20;
const POINTS_FOR_SETTLING: u32 = 10;

/// A source of random numbers. Given a count, it picks a number below that, each as likely as any other.
pub trait Chance: FnMut(usize) -> usize {}
impl<F: FnMut(usize) -> usize> Chance for F {}

/// What a game is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// The game is waiting for any key.
    Ready,
    /// The game is under way.
    Playing,
    /// The game is paused.
    Paused,
    /// The game has ended.
    Over,
}

impl State {
    /// What is written over the board, in English.
    pub fn message(self) -> Option<&'static str> {
        match self {
            Self::Ready => Some("Get Ready"),
            Self::Playing => None,
            Self::Paused => Some("Paused"),
            Self::Over => Some("Game Over"),
        }
    }
}

/// A value has been set, though perhaps to what it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its value")]
pub enum Event {
    State(State),
    Level(u32),
    Score(u32),
    Lines(u32),
}

/// What a key means. Before a game has started, each one starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Moves the piece one column left.
    Left,
    /// Moves the piece one column right.
    Right,
    /// Drops the piece as far as it goes, and locks it there.
    Drop,
    /// Turns the piece counter-clockwise.
    Turn,
    /// Turns the piece clockwise.
    TurnClockwise,
    /// Turns the piece to a random orientation.
    TurnRandomly,
    /// Pauses, resumes, or starts again after a game.
    Pause,
    /// Goes up one level.
    SpeedUp,
    /// Switches the preview on or off.
    Preview,
    /// Any other key, which only starts a game.
    Other,
}

/// One game after another, on one board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    state: State,
    settled: Board,
    falling: Option<Piece>,
    /// Whether the falling piece has been dropped, so that keys no longer reach it.
    is_locked: bool,
    next: Option<Piece>,
    has_preview: bool,
    /// What the preview shows. That is not always the next piece.
    shown: Option<Piece>,
    score: u32,
    level: u32,
    lines: u32,
}

impl Default for Game {
    fn default() -> Self {
        Self::new(Size::default())
    }
}

impl Game {
    /// A game that is ready to start.
    pub fn new(size: Size) -> Self {
        Self {
            state: State::Ready,
            settled: Board::new(size),
            falling: None,
            is_locked: false,
            next: None,
            has_preview: true,
            shown: None,
            score: 0,
            level: 1,
            lines: 0,
        }
    }

    /// What the game is doing.
    pub fn state(&self) -> State {
        self.state
    }

    /// The score: ten for each piece that has settled.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// The level, from 1 to 9.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The rows that have been removed.
    pub fn lines(&self) -> u32 {
        self.lines
    }

    /// The milliseconds from one [`tick`](Self::tick) to the next.
    pub fn delay(&self) -> u32 {
        (4500 / self.level.saturating_add(5)).max(300) - 250
    }

    /// The board's size.
    pub fn size(&self) -> Size {
        self.settled.size()
    }

    /// The board as it is shown, with the falling piece.
    pub fn board(&self) -> Board {
        self.settled.clone().with(self.falling)
    }

    /// The preview, of five cells by five.
    pub fn preview(&self) -> Board {
        Board::new(Size::PREVIEW).with(self.shown)
    }

    /// Whether the preview is on.
    pub fn has_preview(&self) -> bool {
        self.has_preview
    }

    /// The falling piece, where a drop would leave it.
    pub fn landing(&self) -> Option<Piece> {
        std::iter::successors(self.falling, |piece| self.lowered(*piece)).last()
    }

    fn lowered(&self, piece: Piece) -> Option<Piece> {
        Some(piece.moved(0, 1)).filter(|&lower| self.settled.fits(lower))
    }

    /// Makes a game that is over ready. Its score and level stay until the next one starts.
    pub fn init(&mut self) -> Vec<Event> {
        if self.state != State::Over {
            return Vec::new();
        }
        self.settled = Board::new(self.size());
        self.shown = None;
        self.lines = 0;
        self.enter(State::Ready)
    }

    /// Starts a game, in any state. Its first piece comes with the next tick.
    pub fn start(&mut self, chance: &mut impl Chance) -> Vec<Event> {
        *self = Self { next: Some(Piece::deal(chance)), has_preview: self.has_preview, ..Self::new(self.size()) };
        [vec![Event::Level(self.level), Event::Score(self.score)], self.enter(State::Playing)].concat()
    }

    /// Pauses a game that is under way.
    pub fn pause(&mut self) -> Vec<Event> {
        if self.state == State::Playing { self.enter(State::Paused) } else { Vec::new() }
    }

    /// Resumes a game that is paused.
    pub fn resume(&mut self) -> Vec<Event> {
        if self.state == State::Paused { self.enter(State::Playing) } else { Vec::new() }
    }

    /// Ends the game, in any state. A falling piece stays where it is.
    pub fn terminate(&mut self) -> Vec<Event> {
        if let Some(piece) = self.falling.take() {
            self.settled.settle(piece);
        }
        self.next = None;
        self.enter(State::Over)
    }

    fn enter(&mut self, state: State) -> Vec<Event> {
        self.state = state;
        vec![Event::State(state)]
    }

    /// One tick of the timer: a piece appears, falls a row or settles.
    pub fn tick(&mut self, chance: &mut impl Chance) -> Vec<Event> {
        match self.falling.map(|piece| (piece, self.lowered(piece))) {
            _ if self.state != State::Playing => Vec::new(),
            None => self.spawn(chance),
            Some((_, Some(lower))) => {
                self.falling = Some(lower);
                Vec::new()
            }
            Some((piece, None)) if piece.cells().iter().any(|&(_, y)| y < 0) => self.terminate(),
            Some((piece, None)) => self.settle(piece, chance),
        }
    }

    fn spawn(&mut self, chance: &mut impl Chance) -> Vec<Event> {
        let taken = self.next.replace(Piece::deal(chance));
        self.is_locked = false;
        self.falling = taken.map(|piece| piece.spawned(self.size().columns())).filter(|&it| self.settled.fits(it));
        if self.falling.is_none() {
            self.shown = taken;
            return self.terminate();
        }
        self.show_next();
        Vec::new()
    }

    fn show_next(&mut self) {
        self.shown = self.next.filter(|_| self.has_preview);
    }

    fn settle(&mut self, piece: Piece, chance: &mut impl Chance) -> Vec<Event> {
        self.settled.settle(piece);
        self.falling = None;
        self.score = self.score.saturating_add(POINTS_FOR_SETTLING);
        let mut events = vec![Event::Score(self.score)];
        match self.settled.remove_full_rows() {
            0 => events.extend(self.spawn(chance)),
            removed => {
                self.lines = self.lines.saturating_add(removed as u32);
                events.push(Event::Lines(self.lines));
                events.extend(self.raise_level(self.lines / LINES_IN_A_LEVEL));
            }
        }
        events
    }

    fn raise_level(&mut self, level: u32) -> Option<Event> {
        (self.level < TOP_LEVEL && level > self.level).then(|| {
            self.level = level;
            Event::Level(level)
        })
    }

    /// Handles a key that is pressed, or repeats.
    pub fn key(&mut self, key: Key, chance: &mut impl Chance) -> Vec<Event> {
        match (self.state, key, self.falling.filter(|_| !self.is_locked)) {
            (State::Ready, ..) | (State::Over, Key::Pause, _) => self.start(chance),
            (State::Playing, Key::Pause, _) => self.pause(),
            (State::Paused, Key::Pause, _) => self.resume(),
            (State::Playing, Key::SpeedUp, Some(_)) => Vec::from_iter(self.raise_level(self.level.saturating_add(1))),
            (State::Playing, _, Some(piece)) => {
                self.steer(piece, key, chance);
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn steer(&mut self, piece: Piece, key: Key, chance: &mut impl Chance) {
        match key {
            Key::Left => self.try_place(piece.moved(-1, 0)),
            Key::Right => self.try_place(piece.moved(1, 0)),
            Key::Turn => self.try_place(piece.turned(3)),
            Key::TurnClockwise => self.try_place(piece.turned(1)),
            Key::TurnRandomly => self.try_place(piece.facing(chance(piece.figure.orientations()))),
            Key::Drop => (self.falling, self.is_locked) = (self.landing(), true),
            Key::Preview => {
                self.has_preview = !self.has_preview;
                self.show_next();
            }
            Key::Pause | Key::SpeedUp | Key::Other => {}
        }
    }

    /// Places the falling piece, if it fits. There are no wall kicks: a move or a turn that does not fit is ignored.
    fn try_place(&mut self, piece: Piece) {
        if self.settled.fits(piece) {
            self.falling = Some(piece);
        }
    }
}
