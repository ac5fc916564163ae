//! The player's data in a browser.

use std::collections::BTreeMap;
use std::io;

use runewheel_content::{Contents, Manifest, Preferences, Reader};
use runewheel_platform::browser::{self, Storage};
use runewheel_session::{Commit, FileStore, export_data, folder_name, import_data, restore_kept};
use runewheel_world::LocalTime;

/// The player's data in the browser's storage.
struct PageStore(Storage);

/// Opens the player's data, with the save slot that `restores` names put back.
pub(super) async fn open_store(manifest: &Manifest, restores: Option<&str>) -> Box<dyn FileStore> {
    // A game with neither an id nor a title goes by its place on the site.
    let name = if manifest.id() == Manifest::default().id() { browser::place() } else { manifest.id().into() };
    let folder = folder_name(&name);
    let mut store = PageStore(Storage::open(&folder).await);
    if let Some(slot) = restores
        && let Err(cause) = store.change(|store| restore_kept(store, slot)).await
    {
        browser::announce(&format!("Cannot restore {slot:?}: {cause}"));
    }
    browser::launch(serve_transfers(PageStore(store.0.twin()), folder));
    Box::new(store)
}

/// Exports and imports saves whenever the player asks. To the running game, `store` is that of another tab.
async fn serve_transfers(mut store: PageStore, folder: String) -> Result<(), String> {
    loop {
        let upload = browser::transfer().await;
        store.0.refresh().await;
        match upload {
            None => match export_data(&store, &folder) {
                Ok(zip) => browser::finish_export(&zip),
                Err(cause) => browser::announce(&format!("Cannot export your saves: {cause}")),
            },
            Some(zip) => match store.change(|store| import_data(store, &folder, &zip)).await {
                Ok(()) => browser::finish_import(),
                Err(cause) => browser::announce(&format!("Cannot import this file: {cause}")),
            },
        }
    }
}

impl PageStore {
    /// Makes a change and waits until it is stored. If another tab has written first, the change is made again.
    async fn change(&mut self, change: impl Fn(&mut Self) -> Commit) -> Result<(), String> {
        let mut outcome = Commit::Outdated;
        loop {
            outcome = match outcome {
                Commit::Outdated => change(self),
                Commit::Pending => (browser::pause().await, self.commit()).1,
                Commit::Done => return Ok(()),
                Commit::Failed(cause) => return Err(cause),
            };
        }
    }
}

/// The time on the browser's clock.
pub(super) fn now() -> LocalTime {
    LocalTime { time: browser::time() as i64, offset: browser::time_zone() }
}

impl FileStore for PageStore {
    fn list(&self) -> io::Result<BTreeMap<String, u64>> {
        Ok(self.0.names().into_iter().map(|name| (name.clone(), self.0.stamp(&name).into())).collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0.read(name).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn has_news(&mut self) -> bool {
        self.0.take_news()
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.0.put(name, bytes);
        Ok(())
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.0.delete(name);
        Ok(())
    }

    fn commit(&mut self) -> Commit {
        match &*self.0.commit() {
            "pending" => Commit::Pending,
            "done" => Commit::Done,
            "outdated" => Commit::Outdated,
            cause => Commit::Failed(cause.into()),
        }
    }

    fn now(&self) -> LocalTime {
        now()
    }
}

/// The settings that the player has chosen in this browser. A page can only fill the display at a click.
pub(super) fn preferences(store: Option<&dyn FileStore>, manifest: &Manifest) -> Preferences {
    let Some(file) = store.and_then(|it| it.read(Preferences::PATH).ok()) else { return Preferences::default() };
    let mut preferences =
        Preferences::read(&mut Reader::new(&Contents::from([(Preferences::PATH.into(), file)])), manifest);
    preferences.settings.is_fullscreen = false;
    preferences
}
