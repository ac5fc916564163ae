//! All that a game is loaded from.

use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::{Folder, Manifest, Mod};
use runewheel_game::rust::Extension;
use runewheel_game::{Cartridge, Errors};
use runewheel_lang::Diagnostic;
use runewheel_platform::Message;

use super::output::Outcome;
use crate::Assets;

/// The arguments that name a game.
#[derive(clap::Args)]
pub(super) struct Named {
    /// The game's folder
    pub(super) game: PathBuf,
    #[command(flatten)]
    mods: Mods,
}

#[derive(clap::Args)]
pub(super) struct Mods {
    /// Add a mod, as a folder or a zip, after those in the game's `mods/`. It can be given again
    #[arg(long = "mod", value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct Parts {
    pub(crate) assets: Assets,
    pub(crate) extension: Rc<Extension>,
    /// Those that were given by `--mod`.
    pub(crate) mods: Vec<PathBuf>,
}

impl Named {
    pub(super) fn find(&self) -> Outcome<Parts> {
        let path = &self.game;
        // People also point at the manifest itself.
        let folder = path.parent().filter(|_| path.ends_with(Manifest::PATH)).unwrap_or(path);
        if !folder.join(Manifest::PATH).exists() {
            let (message, help) = match () {
                () if path.join(Mod::PATH).exists() => {
                    ("is a mod, and not a game", "give its game, and then this with `--mod`")
                }
                () if path.is_dir() => {
                    ("has no game.toml", "a game is a folder with a game.toml in it, which may be empty")
                }
                () if path.is_file() => {
                    ("is not a game's folder", "give the folder that holds game.toml, or use `runewheel script`")
                }
                () => ("does not exist", "give the folder that holds the game's game.toml"),
            };
            return Err(Diagnostic::new(None, format!("`{}` {message}", path.display())).help(help).into());
        }
        Ok(Parts { assets: Assets::folder(folder), extension: Rc::default(), mods: self.mods.paths.clone() })
    }
}

impl Parts {
    /// The folder that `mods/` is in: the game's or, if its files are built in, the program's.
    pub(super) fn home(&self) -> Folder {
        let program =
            || Folder(env::current_exe().ok().as_deref().and_then(Path::parent).unwrap_or(Path::new("")).into());
        self.assets.on_disk().cloned().unwrap_or_else(program)
    }

    pub(super) fn load_quietly(&self) -> Result<Rc<Cartridge>, Errors> {
        Cartridge::load_with(self.assets.files(), &self.home().mods(&self.mods), &self.extension)
    }

    /// Loads it, and writes its warnings.
    pub(super) fn load(&self) -> Outcome<Rc<Cartridge>> {
        let cartridge = self.load_quietly()?;
        cartridge.warnings().into_iter().for_each(|warning| Message::Notice(warning).write());
        Ok(cartridge)
    }
}
