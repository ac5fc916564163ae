//! The game that a file belongs to, and its files as the editor has them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use runewheel_content::{Files, Folder, Manifest, Mod, ModFiles};
use runewheel_game::{Cartridge, Errors, Purpose, Registry};

/// The text of each file that is open in the editor.
pub(crate) type Documents = BTreeMap<PathBuf, Rc<str>>;

/// A game in Rust whose program is the server.
#[derive(Clone)]
pub struct OwnGame {
    /// The folder of its files.
    pub folder: PathBuf,
    /// What its Rust adds.
    pub registry: Rc<Registry>,
}

/// What is loaded together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Project {
    /// A game's folder, and a mod that is being written outside its `mods/`.
    Game(PathBuf, Option<PathBuf>),
    /// A script that belongs to no game.
    Script(PathBuf),
    /// A mod whose game is not known.
    Orphan(PathBuf),
}

impl Project {
    /// The project of a file. A mod that lies in no game is for the first of `games`.
    pub(crate) fn of(file: &Path, games: &[PathBuf]) -> Option<Self> {
        let having = |name| file.ancestors().skip(1).find(|folder| folder.join(name).is_file());
        let game = having(Manifest::PATH).or(games.iter().map(PathBuf::as_path).find(|it| file.starts_with(it)));
        let own_mod = having(Mod::PATH)
            .filter(|it| !game.is_some_and(|game| it.starts_with(game.join("mods")) || !it.starts_with(game)));
        let is_script = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("spell"));
        match (game, own_mod) {
            (None, Some(own)) if games.is_empty() => Some(Self::Orphan(own.into())),
            (game, Some(own)) => Some(Self::Game(game.unwrap_or_else(|| &games[0]).into(), Some(own.into()))),
            (Some(game), None)
                if !is_script || ["scripts", "tests", "mods"].iter().any(|it| file.starts_with(game.join(it))) =>
            {
                Some(Self::Game(game.into(), None))
            }
            _ => is_script.then(|| Self::Script(file.into())),
        }
    }

    /// The folder of the game, if there is one.
    pub(crate) fn folder(&self) -> Option<&Path> {
        if let Self::Game(folder, _) = self { Some(folder) } else { None }
    }

    /// Calls `read` with the game's files and its mods.
    pub(crate) fn open<T>(&self, documents: &Documents, read: impl FnOnce(&dyn Files, &[ModFiles]) -> T) -> T {
        let edited = |files| Box::new(Edited { files, documents: documents.clone() }) as Box<dyn Files>;
        match self {
            Self::Game(folder, own_mod) => {
                let folder = Folder(folder.clone());
                let mods = Vec::from_iter(folder.mods(own_mod.as_slice()).into_iter().map(|files| files.map(edited)));
                read(&*edited(Box::new(folder)), &mods)
            }
            Self::Script(path) => read(&*edited(Box::new(Lone(path.clone()))), &[]),
            Self::Orphan(folder) => read(&*edited(Box::new(WithManifest(Folder(folder.clone())))), &[]),
        }
    }

    /// Checks the project as `check` does, but for what lies inside its assets.
    pub(crate) fn load(&self, documents: &Documents, registry: &Rc<Registry>) -> Result<Rc<Cartridge>, Errors> {
        self.open(documents, |files, mods| match self {
            Self::Script(path) => {
                // Working out its constants gets a game's fuel and no more.
                Cartridge::script(
                    &path.display().to_string(),
                    &files.read(Lone::SCRIPT).unwrap_or_default(),
                    Some(Manifest::default().limits.tick_fuel),
                    None,
                )
            }
            _ => Cartridge::load_for(Purpose::Edit, files, mods, registry),
        })
    }
}

/// Some files, with the editor's text in the place of each that is open.
struct Edited {
    files: Box<dyn Files>,
    documents: Documents,
}

impl Files for Edited {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.documents
            .get(Path::new(&self.show(path)))
            .map_or_else(|| self.files.read(path), |text| Ok(text.as_bytes().into()))
    }

    fn top(&self) -> BTreeSet<String> {
        self.files.top()
    }

    /// Lists the files on the disk, and those that are yet to be saved for the first time.
    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let (mut paths, place) = (BTreeSet::from_iter(self.files.list(folder)?), PathBuf::from(self.show(folder)));
        let open =
            self.documents.keys().filter(|it| !it.exists()).filter_map(|it| it.strip_prefix(&place).ok()?.to_str());
        paths.extend(
            open.filter(|it| !it.is_empty())
                .map(|it| format!("{folder}/{}", it.replace(std::path::MAIN_SEPARATOR, "/"))),
        );
        Ok(paths.into_iter().collect())
    }

    fn show(&self, path: &str) -> String {
        self.files.show(path)
    }
}

/// A game that has only one script.
struct Lone(PathBuf);

impl Lone {
    const SCRIPT: &str = "scripts/main.spell";
}

impl Files for Lone {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == Self::SCRIPT {
            runewheel_content::read_limited(&self.0, runewheel_content::LARGEST_FILE)
        } else {
            Ok(Vec::new())
        }
    }

    fn top(&self) -> BTreeSet<String> {
        [Manifest::PATH, "scripts"].map(String::from).into()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(Vec::from_iter((folder == "scripts").then(|| Self::SCRIPT.into())))
    }

    fn show(&self, path: &str) -> String {
        if path == Self::SCRIPT { self.0.display().to_string() } else { path.into() }
    }
}

/// A mod's folder as if it were a game's.
struct WithManifest(Folder);

impl Files for WithManifest {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == Manifest::PATH { Ok(Vec::new()) } else { self.0.read(path) }
    }

    fn top(&self) -> BTreeSet<String> {
        self.0.top()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }

    fn show(&self, path: &str) -> String {
        self.0.show(path)
    }
}
