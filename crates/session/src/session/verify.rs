//! `--verify`: before each tick a second game is loaded from a save of the first, and must then do just what that does.
//! The second never runs native code, so the two check that as well.

use std::rc::Rc;

use runewheel_game::{Arrival, Explanation, Output, Report, RunningGame, Save};
use runewheel_world::InputEvent;

pub(super) struct Twin(RunningGame);

impl Twin {
    pub(super) fn new(game: &RunningGame) -> Self {
        let mut twin = RunningGame::blank(Rc::clone(game.cartridge()));
        twin.is_interpreted = true;
        Self(twin)
    }

    /// Makes the twin a loaded copy of the game.
    pub(super) fn copy(&mut self, game: &RunningGame) -> Result<(), String> {
        let tick = game.tick();
        let save = Save::from_bytes(&game.save().to_bytes()).map_err(Explanation::from);
        let loaded = save.and_then(|save| self.0.load_into(Rc::clone(game.cartridge()), &save, None, Arrival::Live));
        loaded.map_err(|cause| format!("a save at tick {tick} is refused: {}", cause.for_maker))?;
        for report in self.0.take_output().reports {
            if let Report::Loss(loss) = report {
                return Err(format!("a save at tick {tick} does not load whole: {}", loss.for_players));
            }
        }
        self.compare(game, [&Output::default(); 2])
    }

    /// Plays the tick that the game has just played, and compares the twin with the game and its `output`.
    pub(super) fn follow(&mut self, input: &[InputEvent], game: &RunningGame, output: &Output) -> Result<(), String> {
        let own = self.0.step(input);
        self.compare(game, [output, &own])
    }

    fn compare(&self, game: &RunningGame, [ours, theirs]: [&Output; 2]) -> Result<(), String> {
        let audio = |game: &RunningGame| game.world().cosmetics.audio.settled();
        let outputs = [
            (!printed(ours).eq(printed(theirs)), "what it prints"),
            (ours.sounds != theirs.sounds || audio(game) != audio(&self.0), "what it plays"),
            (
                ours.save_requests != theirs.save_requests || ours.has_quit != theirs.has_quit,
                "what it saves, loads or quits",
            ),
        ];
        match (game.difference(&self.0), outputs.into_iter().find(|(differs, _)| *differs)) {
            (Some(place), _) => Err(format!("a save misses {place}, at tick {}", game.tick())),
            (_, Some((_, output))) => Err(format!("a loaded game differs in {output}, at tick {}", game.tick())),
            _ => Ok(()),
        }
    }
}

fn printed(output: &Output) -> impl Iterator<Item = &String> {
    output.reports.iter().filter_map(|report| if let Report::Print(line) = report { Some(line) } else { None })
}
