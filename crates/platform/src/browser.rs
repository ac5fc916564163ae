//! What the page does for a game: it has the files, the player's data and the touch controls, and shows how a run
//! has ended. The scripts in `page/` are the other side of this.

use js_sys::Uint8Array;
use runewheel_content::{Key, TouchLayout};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::Message;

#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    /// The bytes of the packed game. They can be taken once.
    #[wasm_bindgen(js_name = takePack)]
    pub fn take_pack() -> Vec<u8>;
    /// The value of `?name=value` in the page's address. It is empty for `?name`.
    pub fn option(name: &str) -> Option<String>;
    /// Takes an option out of the page's address.
    #[wasm_bindgen(js_name = forgetOption)]
    pub fn forget_option(name: &str);
    /// The seconds since 1970.
    pub fn time() -> f64;
    /// The seconds by which the player's time zone is ahead of UTC.
    #[wasm_bindgen(js_name = timeZone)]
    pub fn time_zone() -> i32;
    /// The player's languages, from the one that they like best.
    pub fn languages() -> Vec<String>;
    /// Whether the page fills the display.
    #[wasm_bindgen(js_name = isFullscreen)]
    pub(crate) fn is_fullscreen() -> bool;
    /// Asks the browser to let the page fill the display, or ends that.
    #[wasm_bindgen(js_name = setFullscreen)]
    pub(crate) fn set_fullscreen(is_fullscreen: bool);
    /// Lets the browser get on with other work for a moment.
    pub async fn pause();
    /// The folder of the page's address.
    pub fn place() -> String;
    /// The link of the match that the page belongs to, if a server has served it.
    pub fn invitation() -> Option<String>;
    /// Makes a match's link the address of a server's page, so that it can be passed on and reloaded.
    #[wasm_bindgen(js_name = showInvitation)]
    pub fn show_invitation(link: &str);
    /// Shows a line over the game for a while.
    pub fn announce(line: &str);
    /// Tells the player that the browser's storage does not answer, unless the game starts or ends within a while.
    #[wasm_bindgen(js_name = awaitStorage)]
    pub fn await_storage();
    /// Lets the player export and import saves, and gives the next wish: a file to import, or `undefined` to export.
    #[wasm_bindgen(js_name = nextTransfer)]
    async fn next_transfer() -> JsValue;
    /// Gives the player the file of exported saves.
    #[wasm_bindgen(js_name = finishExport)]
    pub fn finish_export(zip: &[u8]);
    /// Starts the game again, with the saves that have been imported.
    #[wasm_bindgen(js_name = finishImport)]
    pub fn finish_import();

    /// Shows that the game is over, with a line for the player.
    pub fn end(line: &str);
    /// Shows why the game cannot go on.
    pub fn fail(report: &str);

    #[wasm_bindgen(js_name = fetchBeside, catch)]
    async fn fetch_beside(path: &str) -> Result<JsValue, JsValue>;
    fn write(kind: &str, text: &str);
    /// Takes the progress bar away, and gives the place to draw in.
    pub(crate) fn canvas() -> HtmlCanvasElement;
    /// Whether the game is to stand still, because keys do not reach it.
    #[wasm_bindgen(js_name = isPaused)]
    pub(crate) fn is_paused() -> bool;
    /// Tells the page whether the game is in a match, which never stands still.
    #[wasm_bindgen(js_name = setOnline)]
    pub(crate) fn set_online(is_online: bool);
    /// Lets the game run without the focus.
    #[wasm_bindgen(js_name = neverPause)]
    pub fn never_pause();

    /// A game's files in the browser's storage.
    pub type Storage;
    #[wasm_bindgen(js_name = openStorage)]
    async fn open_storage(folder: &str) -> JsValue;
    /// Another connection to the same storage, which has read nothing yet.
    #[wasm_bindgen(method)]
    pub fn twin(this: &Storage) -> Storage;
    /// Takes in what the browser has stored by now.
    #[wasm_bindgen(method)]
    pub async fn refresh(this: &Storage);
    /// The names of the stored files.
    #[wasm_bindgen(method)]
    pub fn names(this: &Storage) -> Vec<String>;
    /// A file's stamp, which changes whenever the file is written.
    #[wasm_bindgen(method)]
    pub fn stamp(this: &Storage, name: &str) -> u32;
    /// The contents of a file.
    #[wasm_bindgen(method)]
    pub fn read(this: &Storage, name: &str) -> Option<Vec<u8>>;
    /// Whether another tab has written since this was last asked.
    #[wasm_bindgen(method, js_name = takeNews)]
    pub fn take_news(this: &Storage) -> bool;
    /// Adds a whole file to the next commit.
    #[wasm_bindgen(method)]
    pub fn put(this: &Storage, name: &str, bytes: &[u8]);
    /// Adds the deletion of a file to the next commit.
    #[wasm_bindgen(method)]
    pub fn delete(this: &Storage, name: &str);
    /// Starts to store the changes, or tells how that has gone: `pending`, `done`, `outdated` or the cause of a failure.
    #[wasm_bindgen(method)]
    pub fn commit(this: &Storage) -> String;

    type TouchControls;
    #[wasm_bindgen(constructor)]
    fn new(has_stick: bool, large: Vec<String>, small: Vec<String>) -> TouchControls;
    #[wasm_bindgen(method, js_name = takeChanges)]
    fn take_changes(this: &TouchControls) -> Vec<u32>;
    #[wasm_bindgen(method, getter, js_name = areShown)]
    fn are_shown(this: &TouchControls) -> bool;
}

/// Runs a game's start-up. A panic, then or later, is shown in the page.
pub fn launch(start: impl Future<Output = Result<(), String>> + 'static) {
    std::panic::set_hook(Box::new(|panic| fail(&format!("error: the game {panic}"))));
    wasm_bindgen_futures::spawn_local(async { start.await.unwrap_or_else(|report| fail(&report)) });
}

/// The contents of a file on the page's own site.
pub async fn fetch(path: &str) -> Result<Vec<u8>, String> {
    let cause = |error: JsValue| error.unchecked_into::<js_sys::Error>().message().into();
    fetch_beside(path).await.map(|bytes| Uint8Array::from(bytes).to_vec()).map_err(cause)
}

/// Waits until the player chooses to export saves, which gives `None`, or chooses a file of them to import.
pub async fn transfer() -> Option<Vec<u8>> {
    next_transfer().await.dyn_into::<Uint8Array>().ok().map(|bytes| bytes.to_vec())
}

impl Storage {
    /// Opens one game's storage. If the browser refuses, the page tells the player, and every commit fails.
    pub async fn open(folder: &str) -> Self {
        open_storage(folder).await.unchecked_into()
    }
}

impl Message {
    /// Writes the message to the browser's console.
    pub fn write(&self) {
        match self {
            Self::Print(line) => write("log", line),
            Self::Notice(text) => write("warn", text),
            Self::Fault(report) => write("error", report),
        }
    }
}

/// A stick and buttons, which appear on the screen once that is touched. Each presses keys.
pub struct Controls {
    page: TouchControls,
    /// The keys of each of the stick's four directions, and then of each button.
    keys: Vec<Vec<Key>>,
}

impl Controls {
    /// Lays out the touch controls on the page.
    pub fn new(layout: TouchLayout) -> Self {
        let has_stick = layout.stick.iter().any(|keys| !keys.is_empty());
        let [(large, large_keys), (small, small_keys)]: [(Vec<_>, Vec<_>); 2] =
            [layout.large, layout.small].map(|buttons| buttons.into_iter().unzip());
        let keys = layout.stick.into_iter().chain(large_keys).chain(small_keys).collect();
        Self { page: TouchControls::new(has_stick, large, small), keys }
    }

    /// Whether the controls are on the screen.
    pub(crate) fn are_shown(&self) -> bool {
        self.page.are_shown()
    }

    /// The keys that have gone down or come up since this was last asked.
    pub(crate) fn changes(&self) -> Vec<(Key, bool)> {
        let changes = self.page.take_changes().into_iter().map(|change| (change as usize / 2, change % 2 == 1));
        changes.flat_map(|(at, is_down)| self.keys[at].iter().map(move |&key| (key, is_down))).collect()
    }
}
