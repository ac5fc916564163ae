//! Notices when a game's files are edited. It watches their folder, so it sees files that are replaced, added or removed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use runewheel_content::{Files, Folder};
use runewheel_game::{Cartridge, Errors};

/// How long the files must be left alone before they are read. An editor saves in several steps.
const QUIET: Duration = Duration::from_millis(40);

pub(super) struct Watch {
    folder: Folder,
    /// The folder as events name it.
    root: PathBuf,
    /// The files and folders that loading has looked at. A change to anything else, such as a replay, is no edit.
    asked: RefCell<BTreeSet<PathBuf>>,
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    due: Option<Instant>,
}

impl Watch {
    pub(super) fn new(folder: Folder) -> Self {
        let (sender, events) = channel();
        let root = folder.0.join(".").canonicalize().unwrap_or_else(|_| folder.0.clone());
        let watcher = notify::recommended_watcher(sender)
            .and_then(|mut watcher| watcher.watch(&root, RecursiveMode::Recursive).map(|()| watcher));
        Self { folder, root, asked: RefCell::default(), watcher, events, due: None }
    }

    /// Why edits will not be noticed, if they will not.
    pub(super) fn failure(&self) -> Option<&notify::Error> {
        self.watcher.as_ref().err()
    }

    /// The game as its files now describe it.
    pub(super) fn load(&mut self) -> Result<Rc<Cartridge>, Errors> {
        Cartridge::load(self)
    }

    /// The same, once after each edit.
    pub(super) fn poll(&mut self, now: Instant) -> Option<Result<Rc<Cartridge>, Errors>> {
        let matters = |path: &PathBuf| self.asked.borrow().iter().any(|asked| path.starts_with(asked));
        let is_edit =
            |event: &Event| event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(matters));
        if self.events.try_iter().flatten().filter(is_edit).count() > 0 {
            self.due = Some(now + QUIET);
        }
        self.due.take_if(|due| *due <= now).map(|_| self.load())
    }
}

impl Files for Watch {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().insert(self.root.join(path));
        self.folder.read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.asked.borrow_mut().insert(self.root.join(folder));
        self.folder.list(folder)
    }

    fn show(&self, path: &str) -> String {
        self.folder.show(path)
    }
}
