//! `--verify`: before each tick a second game is loaded from a save of the first, and must then do just what that does.

use std::rc::Rc;

use runewheel_world::Input;

use crate::save::{Adviser, Arrival};
use crate::{Game, Save};

pub(super) struct Twin(Game);

impl Twin {
    pub(super) fn new(game: &Game) -> Self {
        Self(Game::blank(Rc::clone(&game.cartridge), 0, Box::new(drop)))
    }

    /// Makes it a loaded copy of the game, and starts to listen to both.
    pub(super) fn copy(&mut self, game: &mut Game) -> Result<(), String> {
        let (cartridge, tick) = (&game.cartridge, game.tick());
        let save = Save::from_bytes(&game.save().to_bytes());
        let loaded = save.and_then(|save| {
            let loaded = self.0.load_into(Rc::clone(cartridge), &save, None, Arrival::Live);
            loaded.map_err(|refusal| refusal.explain(Some(&Adviser::new(cartridge, &save))))
        });
        if let Some(harm) = loaded.map_err(|cause| format!("a save at tick {tick} is refused: {cause}"))?.first() {
            return Err(format!("a save at tick {tick} does not load whole: {harm}"));
        }
        // The sounds from before the first tick are heard with it.
        self.0.stage.clear_requests();
        self.0.stage.sounds.clone_from(&game.stage.sounds);
        self.0.stage.is_quitting = game.stage.is_quitting;
        (self.0.stage.transcript, game.stage.transcript) = (Some(Vec::new()), Some(Vec::new()));
        self.compare(game)
    }

    /// Plays the tick that the game has just played.
    pub(super) fn follow(&mut self, input: &Input, game: &Game) -> Result<(), String> {
        self.0.step(input);
        self.compare(game)
    }

    fn compare(&self, game: &Game) -> Result<(), String> {
        let [ours, theirs] = [&game.stage, &self.0.stage];
        let music = |game: &Game| game.soundtrack().1.sound.map(|it| (it, game.soundtrack().1.volume.to_bits()));
        let outputs = [
            (ours.transcript != theirs.transcript, "what it prints"),
            (ours.sounds != theirs.sounds || music(game) != music(&self.0), "what it plays"),
            (ours.cues != theirs.cues || ours.is_quitting != theirs.is_quitting, "what it saves, loads or quits"),
        ];
        match (game.difference(&self.0), outputs.into_iter().find(|(differs, _)| *differs)) {
            (Some(place), _) => Err(format!("a save misses {place}, at tick {}", game.tick())),
            (_, Some((_, output))) => Err(format!("a loaded game differs in {output}, at tick {}", game.tick())),
            _ => Ok(()),
        }
    }
}
