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
use runewheel_game::rust::Extension;
use runewheel_game::{Cartridge, Errors};

/// How long the files must be left alone before they are read. An editor saves in several steps.
const QUIET: Duration = Duration::from_millis(40);
/// How often it looks for a folder that has gone.
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct Watch {
    folder: Folder,
    extension: Rc<Extension>,
    /// The files and folders that loading has looked at. A change to anything else, such as a replay, is no edit.
    asked: RefCell<BTreeSet<PathBuf>>,
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    due: Option<Instant>,
}

impl Watch {
    pub(super) fn new(folder: Folder, extension: Rc<Extension>) -> Self {
        let watcher = Err(notify::Error::watch_not_found());
        Self { folder, extension, asked: RefCell::default(), watcher, events: channel().1, due: None }
    }

    /// Why edits will not be noticed, if they will not.
    pub(super) fn failure(&self) -> Option<&notify::Error> {
        self.watcher.as_ref().err()
    }

    /// The game as its files now describe it. They are watched afresh, as their folder may have been replaced.
    pub(super) fn load(&mut self) -> Result<Rc<Cartridge>, Errors> {
        let (root, (sender, events)) = (self.root(), channel());
        let watcher = notify::recommended_watcher(sender);
        self.watcher = watcher.and_then(|mut it| it.watch(&root, RecursiveMode::Recursive).map(|()| it));
        self.events = events;
        let cartridge = Cartridge::load_with(self, &self.extension);
        if let Ok(watcher) = &mut self.watcher {
            let asked = self.asked.get_mut().iter().filter(|path| !path.starts_with(&root));
            let linked: BTreeSet<_> = asked.filter_map(|path| path.parent()).collect();
            linked.into_iter().for_each(|folder| _ = watcher.watch(folder, RecursiveMode::NonRecursive));
        }
        self.due = (!root.exists()).then(|| Instant::now() + RETRY);
        cartridge
    }

    /// The same, once after each edit.
    pub(super) fn poll(&mut self, now: Instant) -> Option<Result<Rc<Cartridge>, Errors>> {
        let asked = self.asked.get_mut();
        let matters = |path: &PathBuf| asked.iter().any(|asked| path.starts_with(asked) || asked.starts_with(path));
        let is_edit =
            |event: &Event| event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(matters));
        if self.events.try_iter().flatten().filter(is_edit).count() > 0 {
            self.due = Some(now + QUIET);
        }
        self.due.take_if(|due| *due <= now).map(|_| self.load())
    }

    /// The folder as events name it.
    fn root(&self) -> PathBuf {
        self.folder.0.join(".").canonicalize().unwrap_or_else(|_| self.folder.0.clone())
    }

    /// Notes a path and, if it is a link, where it leads.
    fn note(&self, path: &str) {
        let path = self.root().join(path);
        self.asked.borrow_mut().extend(path.canonicalize().into_iter().chain([path]));
    }
}

impl Files for Watch {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.note(path);
        self.folder.read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.note(folder);
        self.folder.list(folder)
    }

    fn show(&self, path: &str) -> String {
        self.folder.show(path)
    }
}
