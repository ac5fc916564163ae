//! The lock file on the disk, as `check` and `pack` use it.

use std::path::PathBuf;
use std::rc::Rc;

use runewheel_content::Manifest;
use runewheel_game::{Cartridge, Lock};
use runewheel_lang::Diagnostic;
use runewheel_vm::{FileId, Span};
use toml_writer::ToTomlValue;

use super::GameSource;
use super::files::{check_writable, write};
use super::output::{CliResult, Failure, say};
use super::run::data_name;

pub(super) struct LockFile {
    /// The lock file's path, which is `None` if the game's source is not on this machine.
    path: Option<PathBuf>,
    lock: Lock,
}

impl LockFile {
    /// Reads a game's lock file, which is empty until the game has been packed.
    pub(super) fn of(game: &GameSource) -> Result<Self, Diagnostic> {
        let path = game.assets.source().filter(|_| game.packed.is_none()).map(|folder| folder.join(Lock::PATH));
        let Some(path) = path.clone().filter(|path| path.exists()) else {
            return Ok(Self { path, lock: Lock::default() });
        };
        let lock =
            std::fs::read_to_string(&path).map_err(|error| error.to_string()).and_then(|text| Lock::from_text(&text));
        let lock = lock.map_err(|cause| {
            let error = Diagnostic::new(None, format!("cannot read `{}`: {cause}", path.display()));
            error.help("get it back from version control; without it, nothing guards your players' saves")
        })?;
        Ok(Self { path: Some(path), lock })
    }

    /// An error for each edit that would harm a save from a build that has been packed.
    pub(super) fn harms(&self, cartridge: &Rc<Cartridge>) -> Vec<Diagnostic> {
        self.lock.check(cartridge)
    }

    /// Fails unless a game can be given to players.
    pub(super) fn admit(&self, game: &GameSource, cartridge: &Rc<Cartridge>, is_draft: bool) -> CliResult {
        let mut diagnostics = self.harms(cartridge);
        if cartridge.manifest.id.is_none() {
            let id = data_name(&cartridge.manifest, game).unwrap_or_else(|| cartridge.manifest.id().into());
            let error = Diagnostic::new(Span::start_of(FileId(0)), "a game needs an `id` to be packed");
            let help = format!("add the line `id = {}` at the top of {}", id.to_toml_value(), Manifest::PATH);
            let note = "saves and the player's data know a game by its `id`, and that line keeps those that exist";
            diagnostics.insert(0, error.help(help).note(note));
        }
        if !diagnostics.is_empty() {
            return Err(Failure::errors(&diagnostics, &cartridge.sources));
        }
        match &self.path {
            _ if is_draft => Ok(()),
            Some(path) => check_writable(path),
            None => {
                let error = Diagnostic::new(None, format!("the game's source is not here, to keep {} in", Lock::PATH));
                Err(error.help("in its crate, run `cargo run --release -- pack -o OUT`; or add `--draft`").into())
            }
        }
    }

    /// Records a packed build in the lock file.
    pub(super) fn record(mut self, cartridge: &Cartridge) -> CliResult {
        if let Some(path) = self.path.filter(|_| self.lock.record(cartridge)) {
            write(&path, self.lock.to_text().as_bytes())?;
            say(&format!("Recorded in `{}` what its saves can hold. Keep that under version control", path.display()));
        }
        Ok(())
    }
}
