//! What a session shows and plays: its own game or, while there is a prediction, that.

use runewheel_content::Soundtrack;
use runewheel_draw::{Atlas, DrawList, Frame, FrameBuilder, Output as Shown, Pixmap, Rasterizer};
use runewheel_game::{Drawn, Rumble, RunningGame};
use runewheel_world::ui::{Ui, UiRect};
use runewheel_world::{Input, PlayerId};

use super::Session;
use crate::{Log, Rollbacks};

impl Session {
    /// The game that is seen and heard.
    pub fn shown(&mut self) -> &mut RunningGame {
        let Some(prediction) = &mut self.prediction else { return &mut self.game };
        prediction.game.local_mut().clone_from(self.game.local());
        &mut prediction.game
    }

    /// The interface as it is seen.
    pub(crate) fn shown_ui(&self) -> &Ui {
        &self.prediction.as_ref().map_or(&self.game, |it| &it.game).world().ui
    }

    /// Whether a player is typing, or the last tick has asked for their typed text. Gives their caret, if they have one.
    pub(crate) fn text_input(&self, player: PlayerId) -> Option<Option<UiRect>> {
        let (ui, is_asked) = (self.shown_ui(), u32::from(self.typists) & 1 << player.index() != 0);
        (!self.is_replay() && (is_asked || ui.claims(player).typing)).then(|| ui.caret(player))
    }

    /// A count that rises by one whenever there is a new tick to be seen and heard.
    pub fn progress(&self) -> u64 {
        self.prediction.as_ref().filter(|_| self.is_in_match()).map_or(self.position, |it| it.advances)
    }

    /// Shows the game as it would be after some more ticks, which have this input.
    pub(crate) fn predict(&mut self, guesses: &[Input]) {
        if let Some(prediction) = &mut self.prediction {
            prediction.game.local_mut().viewer = self.game.local().viewer;
            prediction.predict(&self.game, self.position, guesses);
        }
    }

    /// Shows a game that is played with a lag as it is predicted, which is with no change of input.
    pub(super) fn predict_past_lag(&mut self) {
        if !self.is_in_match() {
            self.predict(&vec![Input::new(); self.lag]);
        }
    }

    /// Notes that the game has been changed otherwise than by a tick, so that any prediction must start again.
    pub(crate) fn invalidate_prediction(&mut self) {
        self.prediction.iter_mut().for_each(|it| it.invalidate());
    }

    /// How much the session has had to roll back.
    pub fn rollbacks(&self) -> Rollbacks {
        self.prediction.as_ref().map(|it| it.rollbacks).unwrap_or_default()
    }

    /// What is to be heard after the last tick that is shown.
    pub fn soundtrack(&self) -> Soundtrack {
        let Some(prediction) = &self.prediction else { return self.game.soundtrack(&self.sounds) };
        let mut heard = prediction.game.soundtrack(&prediction.cues.sounds);
        if !prediction.cues.stops.is_empty() {
            let stopped = prediction.game.soundtrack(&prediction.cues.stops).starts;
            heard.stops = stopped.iter().flat_map(|voice| &voice.tracks).map(|track| track.sound).collect();
        }
        // The music is not to take a tick that has been caught up for a seek.
        Soundtrack { step: heard.step * if self.is_in_match() { prediction.stride as f64 } else { 1.0 }, ..heard }
    }

    /// The gamepads that the last tick which is shown shakes.
    pub fn rumbles(&self) -> &[Rumble] {
        self.prediction.as_ref().map_or(&self.rumbles, |it| &it.cues.rumbles)
    }

    /// Draws the screen, interpolated between the tick before last (`alpha` 0) and the last (`alpha` 1).
    pub fn draw(&mut self, alpha: f32) -> (&mut DrawList, &Atlas) {
        let log = self.log.clone();
        let Drawn { frame, atlas, reports } = self.shown().draw(alpha);
        log.add(reports);
        (frame, atlas)
    }

    /// The screen after the last confirmed tick, as a PNG file: at its logical size, or as a window of some size would show it.
    pub fn screenshot(&mut self, window: Option<[u32; 2]>) -> Vec<u8> {
        let screen = picture(&mut self.game, window, &self.log);
        self.report_bug();
        self.pump();
        screen.to_png()
    }
}

/// A game's screen at its logical size, or as a window of some size would show it.
pub(crate) fn picture(game: &mut RunningGame, window: Option<[u32; 2]>, log: &Log) -> Pixmap {
    let (Drawn { frame: list, atlas, reports }, mut builder) = (game.draw(1.0), FrameBuilder::default());
    log.add(reports);
    let frame = builder.build(list, atlas, window.map_or(Shown::Screen, Shown::Window));
    if frame.is_cut_short {
        log.warn(Frame::CUT_SHORT.into());
    }
    Pixmap::from_pixels(window.unwrap_or(list.size()), Rasterizer::default().picture(frame))
}
