//! Notices when the files of a game or its mods are edited. It watches folders, so it sees files that are replaced,
//! added or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use runewheel_content::PARTS;
use runewheel_game::{Cartridge, Errors};

use crate::cli::source::GameSource;

/// How long the files must be left alone before they are read. An editor saves in several steps.
const QUIET: Duration = Duration::from_millis(40);
/// How often to look for a folder that has gone.
const RETRY: Duration = Duration::from_millis(100);
/// How often to try again to watch, after that has failed.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Watch {
    game: GameSource,
    /// The files and folders that loading looks at. A change to anything else, such as a replay, is no edit.
    read: Vec<PathBuf>,
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    due: Option<Instant>,
    renewed: Instant,
}

impl Watch {
    pub(super) fn new(game: GameSource) -> Self {
        let watcher = Err(notify::Error::watch_not_found());
        let mut watch =
            Self { game, read: Vec::new(), watcher, events: channel().1, due: None, renewed: Instant::now() };
        watch.renew();
        watch
    }

    /// Why edits will not be noticed, if they will not.
    pub(super) fn failure(&self) -> Option<&notify::Error> {
        self.watcher.as_ref().err()
    }

    /// Watches afresh, as a folder may have been replaced.
    fn renew(&mut self) {
        let home = self.game.home().0;
        let (sender, events) = channel();
        let roots = [&home].into_iter().chain(&self.game.mods).map(|root| Path::new(".").join(root).canonicalize());
        let roots: Vec<_> = roots.collect();
        self.due = roots.iter().any(Result::is_err).then(|| Instant::now() + RETRY);
        self.read = roots.into_iter().flatten().flat_map(|root| read_in(&root)).collect();
        self.events = events;
        self.renewed = Instant::now();
        // The system allows only so many watches, so the old ones go first.
        self.watcher = Err(notify::Error::watch_not_found());
        self.watcher = notify::recommended_watcher(sender).and_then(|mut watcher| {
            // On Windows, a folder that is watched twice is never let go.
            let parents = BTreeSet::from_iter(self.read.iter().filter_map(|path| path.parent()));
            for folder in parents {
                watcher.watch(folder, RecursiveMode::NonRecursive)?;
            }
            for folder in self.read.iter().filter(|path| path.is_dir()) {
                watcher.watch(folder, RecursiveMode::Recursive)?;
            }
            Ok(watcher)
        });
    }

    /// The game as its files now describe it, once after each edit.
    pub(super) fn poll(&mut self, now: Instant) -> Option<Result<Rc<Cartridge>, Errors>> {
        // Watching fails when a folder goes while it is being walked, as in a `git checkout`.
        if self.watcher.is_err() && now > self.renewed + PATIENCE {
            self.renew();
            self.due = self.due.or(self.watcher.is_ok().then_some(now));
        }
        let matters = |path: &PathBuf| self.read.iter().any(|read| path.starts_with(read) || read.starts_with(path));
        let is_edit =
            |event: &Event| event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(matters));
        if self.events.try_iter().flatten().filter(is_edit).count() > 0 {
            self.due = Some(now + QUIET);
        }
        self.due.take_if(|due| *due <= now).map(|_| {
            self.renew();
            self.game.load_quietly()
        })
    }
}

/// The paths that loading reads in a game's folder, or in something that was given as a mod.
fn read_in(root: &Path) -> Vec<PathBuf> {
    match root.parent() {
        Some(folder) if root.ends_with("mod.toml") => read_in(folder),
        _ if root.is_file() => vec![root.into()],
        _ => {
            let inner = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let is_enclosed = |inner: &PathBuf| inner.join("mod.toml").exists() && !root.join("game.toml").exists();
            let is_project = |inner: &PathBuf| inner.extension().is_some_and(|it| it == "tiled-project");
            PARTS
                .iter()
                .map(|part| root.join(part))
                .chain(inner.filter(|it| is_enclosed(it) || is_project(it)))
                .collect()
        }
    }
}
