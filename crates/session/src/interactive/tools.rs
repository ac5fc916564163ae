//! What the debug keys do, and what they have drawn over the game.

use runewheel_content::Key;
use runewheel_draw::{Atlas, DrawList};
use runewheel_game::ConnectionState;

use super::InteractiveSession;
use crate::Timings;
use crate::debug::inspect::{describe, neighbour, summary};
use crate::debug::keys::{DebugKey, bindings};
use crate::debug::overlay::{ALARM, BLUE, GREEN, GREY, SHADE, TextOverlay, WHITE, YELLOW, gist};

/// The slowest motion, in updates per tick. An *update* is a tick's worth of real time.
const SLOWEST: u32 = 16;
const NOT_IN_A_MATCH: &str = "A match cannot be paused, rewound or loaded";

impl InteractiveSession {
    /// The key of a tool, unless the game's own leave it none.
    pub fn key_of(&self, tool: DebugKey) -> Option<Key> {
        bindings(&self.players.keys).into_iter().find(|it| it.0 == tool).map(|it| it.1)
    }

    /// How many times slower than usual the game is played.
    pub fn slowness(&self) -> u32 {
        self.slowness
    }

    /// Pauses the game at a position in its past.
    pub fn go_to(&mut self, position: u64) {
        if self.is_online() {
            return self.announce(NOT_IN_A_MATCH);
        }
        (self.is_paused, self.is_repeating) = (true, false);
        self.session.seek(position);
    }

    /// Plays the session's [take](crate::Session::take) from its start, in place of the players' input, and then pauses.
    pub fn repeat_take(&mut self) {
        if let Some(take) = self.session.take().filter(|_| !self.is_online()) {
            self.session.seek(take.start);
            (self.is_paused, self.is_repeating) = (false, true);
        }
    }

    /// Does what a press of a tool's key does.
    pub fn apply(&mut self, tool: DebugKey) {
        self.apply_by(tool, self.tick_rate().into());
    }

    /// Uses a tool. `stride` is how many ticks scrubbing passes.
    pub(super) fn apply_by(&mut self, tool: DebugKey, stride: u64) {
        let position = self.session.position();
        if self.is_online()
            && !matches!(tool, DebugKey::TextOverlay | DebugKey::Previous | DebugKey::Next | DebugKey::Console)
        {
            return self.announce(NOT_IN_A_MATCH);
        }
        match tool {
            DebugKey::TextOverlay => self.is_inspecting ^= true,
            DebugKey::Console => (self.is_inspecting, self.wants_console) = (true, true),
            DebugKey::Pause => (self.is_paused, self.is_repeating) = (!self.is_paused, false),
            DebugKey::Slow => {
                (self.slowness, self.updates) = (if self.slowness < SLOWEST { self.slowness * 4 } else { 1 }, 0)
            }
            DebugKey::Back => self.session.seek(position.saturating_sub(1)),
            DebugKey::Forward if position == *self.session.reach().end() => self.play(),
            DebugKey::Forward => self.session.seek(position + 1),
            DebugKey::Rewind => self.session.seek(position.saturating_sub(stride)),
            DebugKey::Wind => {
                self.session.seek(position + stride);
                // A replay's future is known before it has been played.
                let ahead = if self.session.is_replay() { position + stride - self.session.position() } else { 0 };
                (0..ahead).for_each(|_| self.play());
            }
            DebugKey::QuickSave | DebugKey::QuickLoad if self.session.is_replay() => {
                self.announce("A replay has no quick save")
            }
            DebugKey::QuickSave => match self.session.quick_save() {
                Ok(()) => self.announce("Saved"),
                Err(cause) => self.session.log.warn(cause),
            },
            DebugKey::QuickLoad => match self.session.quick_load() {
                Ok(()) => self.announce("Loaded"),
                Err(cause) => self.session.log.warn(format!("cannot load the quick save: {cause}")),
            },
            DebugKey::Previous | DebugKey::Next => {
                self.is_inspecting = true;
                self.chosen = neighbour(self.session.game.world(), self.chosen, tool == DebugKey::Next);
            }
        }
        self.is_paused |= matches!(tool, DebugKey::Back | DebugKey::Forward | DebugKey::Rewind | DebugKey::Wind);
    }

    /// Draws the game with the tools over it. `alpha` is how much of the next update has passed.
    pub fn draw(&mut self, alpha: f32, timings: Timings) -> (&DrawList, &Atlas) {
        self.update_labels();
        let (status, share) = self.status();
        let has_text = self.is_inspecting && !self.has_panels;
        let keys = has_text.then(|| bindings(&self.players.keys)).into_iter().flatten();
        let keys: Vec<_> = keys.map(|(_, key, label)| format!("{key:?}:{label}")).collect();
        let summary = has_text.then(|| summary(&self.session.game, timings));
        let game = self.session.shown();
        let chosen = self.chosen.filter(|_| has_text).and_then(|actor| describe(game, actor));
        let shot = game.shot();
        let outlines = self.is_inspecting.then(|| [(game.solids(), BLUE), (game.colliders(), GREEN)]);

        let alpha = if self.is_paused { 1.0 } else { (self.updates as f32 + alpha) / self.slowness as f32 };
        let scaling = self.scaling();
        let (frame, atlas) = self.session.draw(alpha);
        frame.scaling = scaling;
        let mut overlay = TextOverlay::new(frame);
        for (shapes, color) in outlines.into_iter().flatten() {
            for corners in shapes {
                overlay.outline(&Vec::from_iter(corners.into_iter().map(|it| shot.to_screen(it))), color);
            }
        }
        if let Some(share) = share {
            overlay.bar(share);
        }
        if let Some(status) = status {
            overlay.at_bottom(&status, YELLOW);
        }
        self.notes.iter().rev().for_each(|note| overlay.at_bottom(note, WHITE));
        if let Some((text, _)) = &self.notice {
            overlay.at_bottom(text, WHITE);
        }
        if let Some(error) = &self.error {
            overlay.at_top(&gist(error), WHITE, ALARM);
        }
        if let Some(summary) = &summary {
            overlay.at_top(summary, WHITE, SHADE);
        }
        match chosen {
            Some((pos, lines)) => overlay.caption(shot.to_screen(pos), &lines),
            None if has_text => overlay.at_bottom(&keys.join(" "), GREY),
            None => {}
        }

        (frame, atlas)
    }

    /// The status line for a lost connection, a pause or slow motion, and how far through its history a rewound game stands.
    fn status(&self) -> (Option<String>, Option<f32>) {
        let reach = self.session.reach();
        let position = self.session.position();
        let tick = self.session.game.tick();
        let hint = self.key_of(DebugKey::Pause).map_or(String::new(), |key| format!("; {key:?} plays on"));
        let behind = (reach.end() - position) as f32 / self.tick_rate() as f32;
        match (self.is_paused, self.slowness) {
            _ if self.session.game.local().connection.state == ConnectionState::Connecting => {
                (Some("Connecting...".into()), None)
            }
            _ if self.session.game.local().connection.state == ConnectionState::Reconnecting => {
                (Some("Reconnecting...".into()), None)
            }
            _ if self.is_inspecting && self.has_panels => (None, None),
            (true, _) if behind > 0.0 => {
                let share = (position - reach.start()) as f32 / (reach.end() - reach.start()) as f32;
                (Some(format!("Tick {tick}, {behind:.1} s back{hint}")), Some(share))
            }
            (true, _) => (Some(format!("Paused at tick {tick}{hint}")), None),
            (false, 1) => (None, None),
            (false, slowness) => (Some(format!("Slow motion: 1/{slowness}")), None),
        }
    }
}
