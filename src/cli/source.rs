//! All that a game is loaded from.

use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::{Blob, Blobs, Files, Folder, Manifest, Mod, ModFiles, Pack};
use runewheel_game::{Cartridge, Errors, Registry};
use runewheel_lang::Diagnostic;
use runewheel_platform::Message;

use super::files::is_same_file;
use super::output::{CliResult, Failure};
use super::pack::PACK_FILE;
use crate::{Assets, Game};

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
pub(crate) struct GameSource {
    pub(crate) assets: Assets,
    pub(crate) registry: Rc<Registry>,
    /// The mods that were given by `--mod`.
    pub(crate) mods: Vec<PathBuf>,
    /// If the game has been packed for its players, the mods that were packed with it.
    pub(super) packed: Option<Rc<[Blobs]>>,
    /// The developer's tools that this program has for the game.
    pub(super) tools: Option<super::toolbox::Toolbox>,
}

impl From<Game> for GameSource {
    fn from(game: Game) -> Self {
        Self { assets: game.assets, registry: game.registry.into(), mods: Vec::new(), packed: None, tools: None }
    }
}

/// The folder `NAME.app` that this program is in, if it is a macOS app.
fn own_app() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    program.parent().filter(|it| it.ends_with("Contents/MacOS"))?.ancestors().nth(2).map(PathBuf::from)
}

/// What `pack` has put at the end of this program or among its app's resources, if it has.
pub(super) fn own_pack() -> Option<CliResult<Pack>> {
    let pack = match own_app() {
        Some(app) => Pack::open(&Blob::of_file(&app.join("Contents/Resources").join(PACK_FILE)).ok()?),
        None => Pack::from_tail(&Blob::of_file(&env::current_exe().ok()?).ok()?)?,
    };
    Some(pack.map_err(|cause| Failure::error(format_args!("{cause}; get a new copy of this program"))))
}

/// Writes a game's warnings.
pub(super) fn warn(cartridge: Rc<Cartridge>) -> Rc<Cartridge> {
    cartridge.warning_reports().into_iter().map(Message::Notice).for_each(|warning| warning.write());
    cartridge
}

/// Reads what loading has left for later, and writes the warnings of that.
pub(super) fn verify(cartridge: &Cartridge) -> CliResult {
    let [errors, warnings] = cartridge.assets.verify();
    warnings.iter().for_each(|it| Message::Notice(it.render_warning(&cartridge.sources)).write());
    if errors.is_empty() { Ok(()) } else { Err(Failure::errors(&errors, &cartridge.sources)) }
}

impl Named {
    pub(super) fn find(&self) -> Result<GameSource, Diagnostic> {
        Ok(GameSource { mods: self.mods.paths.clone(), ..GameSource::find(&self.game)? })
    }
}

impl GameSource {
    /// The game that has no Rust, in a folder.
    pub(super) fn find(path: &Path) -> Result<Self, Diagnostic> {
        // People also point at the manifest itself.
        let folder = path.parent().filter(|_| path.ends_with(Manifest::PATH)).unwrap_or(path);
        if !folder.join(Manifest::PATH).exists() {
            let (message, help) = if path.join(Mod::PATH).exists() {
                ("is a mod, and not a game", "give its game, and then this with `--mod`")
            } else if path.is_dir() {
                ("has no game.toml", "a game is a folder with a game.toml in it, which may be empty")
            } else if path.is_file() {
                ("is not a game's folder", "give the folder that holds game.toml, or use `runewheel script`")
            } else {
                ("does not exist", "give the folder that holds the game's game.toml")
            };
            return Err(Diagnostic::new(None, format!("`{}` {message}", path.display())).help(help));
        }
        Ok(Self::new(Assets::folder(folder)))
    }

    /// The folder that `tests/` is in.
    pub(super) fn folder_of_tests(&self) -> PathBuf {
        self.assets.source().filter(|_| self.packed.is_none()).unwrap_or_else(|| self.home().0)
    }

    /// The source of a game that has no Rust.
    pub(super) fn new(assets: Assets) -> Self {
        Self { assets, registry: Rc::default(), mods: Vec::new(), packed: None, tools: None }
    }

    /// The game as it was packed. Files that are built into its program are not in the pack a second time.
    pub(super) fn unpack(self, pack: Pack) -> Self {
        let assets = if pack.game.is_empty() { self.assets } else { Assets::of_blobs(pack.game) };
        Self { assets, packed: Some(pack.mods.into()), ..self }
    }

    /// The folder that `mods/` is in: the game's or, if its files are built in, the program's.
    pub(super) fn home(&self) -> Folder {
        let program = || {
            Folder(
                own_app().or(env::current_exe().ok()).as_deref().and_then(Path::parent).unwrap_or(Path::new("")).into(),
            )
        };
        self.assets.on_disk().cloned().unwrap_or_else(program)
    }

    /// Every mod. A packed game may still lie beside the `mods/` that it was packed with, and those count once.
    pub(super) fn open_mods(&self) -> Vec<ModFiles> {
        let packed = self.packed.as_deref().unwrap_or_default();
        let mut others = self.home().mods(&self.mods);
        let is_packed = |other: &dyn Files| {
            packed
                .iter()
                .any(|files| files.iter().all(|(path, blob)| other.open(path).is_ok_and(|it| it.is_like(blob))))
        };
        others.retain(|other| !other.as_deref().is_ok_and(is_packed));
        packed.iter().map(|files| Ok(Box::new(files.clone()) as _)).chain(others).collect()
    }

    pub(super) fn load_quietly(&self) -> Result<Rc<Cartridge>, Errors> {
        Cartridge::load_with(self.assets.files(), &self.open_mods(), &self.registry).map_err(|it| self.explain(it))
    }

    /// Loads the game with the scripts under `tests/`.
    pub(super) fn load_with_tests(&self) -> Result<Rc<Cartridge>, Errors> {
        let assets = if self.packed.is_some() { self.assets.clone() } else { self.assets.with_tests() };
        Cartridge::load_with_tests(assets.files(), &self.open_mods(), &self.registry)
    }

    /// Adds a note to the errors of loading, if they are only for want of what is under `tests/`.
    pub(super) fn explain(&self, mut errors: Errors) -> Errors {
        if self.load_with_tests().is_ok() {
            let note = "what this needs is declared under tests/, which is no part of the game; move it to scripts/";
            errors.diagnostics.iter_mut().for_each(|error| error.notes.push(note.into()));
        }
        errors
    }

    /// Loads the game, and gives all the files that this has read. For browsers, text is made UTF-8.
    pub(super) fn gather(&self, is_for_web: bool) -> (Pack, Result<Rc<Cartridge>, Errors>) {
        Pack::gather(self.assets.files(), self.open_mods(), is_for_web, |files, mods| {
            Cartridge::load_with(files, mods, &self.registry)
        })
    }

    /// Whether loading the game or its tests reads this file.
    pub(super) fn loads(&self, path: &Path) -> bool {
        let is_under = |root: &PathBuf| {
            let root = Path::new(".").join(root.parent().filter(|_| root.ends_with(Mod::PATH)).unwrap_or(root));
            path.canonicalize().is_ok_and(|path| root.canonicalize().is_ok_and(|root| path.starts_with(root)))
        };
        if !self.mods.iter().chain([&self.home().0]).any(is_under) {
            return false;
        }
        let load = |files: &dyn Files, mods: &[ModFiles]| Cartridge::load_with_tests(files, mods, &self.registry);
        let (pack, _) = Pack::gather(self.assets.files(), self.open_mods(), false, load);
        let is_among =
            |files: &dyn Files, read: &Blobs| read.keys().any(|name| is_same_file(files.show(name).as_ref(), path));
        let mut mods = self.open_mods().into_iter().zip(&pack.mods);
        self.assets.on_disk().is_some_and(|folder| is_among(folder, &pack.game))
            || mods.any(|(files, read)| files.is_ok_and(|files| is_among(&*files, read)))
    }

    /// Loads the game, and writes its warnings.
    pub(super) fn load(&self) -> CliResult<Rc<Cartridge>> {
        Ok(warn(self.load_quietly()?))
    }
}
