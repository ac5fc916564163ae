//! A game whose output goes to a log as it comes, without the rest of a session.

use std::ops::Deref;
use std::rc::Rc;

use runewheel_draw::{DrawList, FrameBuilder, Pixmap, Rasterizer, rasterize};
use runewheel_game::{Cartridge, Drawn, Explanation, Output, RunningGame, Save, SoundCue};
use runewheel_session::Log;
use runewheel_world::InputEvent;

pub(crate) struct LoggedGame {
    game: RunningGame,
    log: Log,
    has_quit: bool,
    /// The sounds that the last tick has started.
    pub(crate) sounds: Vec<SoundCue>,
}

impl Deref for LoggedGame {
    type Target = RunningGame;

    fn deref(&self) -> &RunningGame {
        &self.game
    }
}

impl LoggedGame {
    pub(crate) fn new(mut game: RunningGame, log: Log) -> Self {
        log.add(game.take_output().reports);
        Self { game, log, has_quit: false, sounds: Vec::new() }
    }

    pub(crate) fn step(&mut self, input: &[InputEvent]) {
        let Output { reports, sounds, has_quit, .. } = self.game.step(input);
        self.log.add(reports);
        (self.sounds, self.has_quit) = (sounds, self.has_quit || has_quit);
    }

    pub(crate) fn load(&mut self, save: &Save) -> Result<(), String> {
        self.replace(|game| game.load(save))
    }

    pub(crate) fn reload(&mut self, cartridge: Rc<Cartridge>) -> Result<(), String> {
        self.replace(|game| game.reload(cartridge))
    }

    fn replace(&mut self, load: impl FnOnce(&mut RunningGame) -> Result<(), Explanation>) -> Result<(), String> {
        let loaded = load(&mut self.game);
        self.log.add(self.game.take_output().reports);
        loaded.map_err(|cause| cause.for_maker)
    }

    pub(crate) fn draw(&mut self, alpha: f32) -> &DrawList {
        let Drawn { frame, reports, .. } = self.game.draw(alpha);
        self.log.add(reports);
        frame
    }

    pub(crate) fn screenshot(&mut self) -> Vec<u8> {
        let Drawn { frame, atlas, reports } = self.game.draw(1.0);
        self.log.add(reports);
        rasterize(frame, atlas).to_png()
    }

    /// What a window of some size shows, between two ticks.
    pub(crate) fn window(&mut self, alpha: f32, size: [u32; 2]) -> Pixmap {
        let (Drawn { frame, atlas, reports }, mut builder) = (self.game.draw(alpha), FrameBuilder::default());
        self.log.add(reports);
        Pixmap::from_pixels(
            size,
            Rasterizer::default().picture(builder.build(frame, atlas, runewheel_draw::Output::Window(size))),
        )
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub(crate) fn has_faulted(&self) -> bool {
        self.log.has_faulted()
    }
}
