//! The rules as a component, which gives them their keys, their timer and their random numbers.

use runewheel::{Canvas, Component, Context, Data, Declaration, Serde, View};

use crate::keyboard::Keyboard;
use crate::rules::{self, Event, State};
use crate::size::SizeFlag;
use crate::{effects, picture};

/// All that there is to a running game of Blocks.
#[derive(Data, Default)]
pub struct Blocks {
    /// The game itself.
    pub rules: Serde<rules::Game>,
    keyboard: Keyboard,
    /// The time since the rules' last tick, in thousandths of the engine's tick. A delay is a whole number of those,
    /// so nothing is rounded and nothing drifts.
    timer: u64,
}

impl Component for Blocks {
    fn declare(this: &mut Declaration<Self>) {
        this.on_press("quit", |_, cx| cx.quit());
    }

    fn start(&mut self, cx: &mut Context) {
        *self = Self::new(cx);
    }

    fn tick(&mut self, cx: &mut Context) {
        self.run_timer(cx);
        let mut keys = self.keyboard.strokes(cx);
        if self.rules.state() == State::Ready {
            // One key can be several actions, and it starts the game and does nothing more.
            keys.truncate(1);
        }
        for key in keys {
            let before = self.rules.board();
            let events = self.rules.key(key, &mut |count| cx.random(0..count));
            if events.is_empty() && self.rules.board() != before {
                effects::of_key(key, cx);
            }
            self.take_in(events, &[], cx);
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        if canvas.tick() == 0 { picture::draw(&Self::new(canvas), canvas) } else { picture::draw(self, canvas) }
    }
}

impl Blocks {
    fn new(view: &View) -> Self {
        Self { rules: Serde(rules::Game::new(view.flag::<SizeFlag>("size").0)), ..Self::default() }
    }

    fn run_timer(&mut self, cx: &mut Context) {
        match self.rules.state() {
            State::Playing => self.timer += 1000,
            State::Paused => {}
            State::Ready | State::Over => self.timer = 0,
        }
        let delay = u64::from(self.rules.delay()) * u64::from(cx.tick_rate());
        if let Some(rest) = self.timer.checked_sub(delay) {
            self.timer = rest;
            let full = self.rules.board().full_rows();
            let events = self.rules.tick(&mut |count| cx.random(0..count));
            self.take_in(events, &full, cx);
        }
    }

    /// Acts on the rules' events. `full` lists the rows that were full before them.
    fn take_in(&self, events: Vec<Event>, full: &[usize], cx: &mut Context) {
        for event in events {
            effects::of_event(event, &self.rules, full, cx);
        }
        if self.rules.score() > self.best(cx) {
            cx.remember(&self.best_key(), self.rules.score());
        }
    }

    /// The key of the persistent high score. Each size of board has its own.
    fn best_key(&self) -> String {
        format!("best {}", SizeFlag(self.rules.size()))
    }

    /// The high score.
    pub(crate) fn best(&self, view: &View) -> u32 {
        view.recall(&self.best_key()).unwrap_or(0)
    }
}
