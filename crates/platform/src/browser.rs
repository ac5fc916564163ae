//! What the page does for a game: it has the files, the player's data and the controls for fingers, and shows how a run
//! has ended. The scripts in `page/` are the other side of this.

use std::collections::BTreeMap;

use js_sys::{Array, Map, Uint8Array};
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
    /// The folder of the page's address.
    pub fn place() -> String;
    /// Shows a line over the game for a while.
    pub fn announce(line: &str);
    /// Shows that the game is over, with a line for the player.
    pub fn end(line: &str);
    /// Shows why the game cannot go on.
    pub fn fail(report: &str);

    #[wasm_bindgen(js_name = fetchBeside, catch)]
    async fn fetch_beside(path: &str) -> Result<JsValue, JsValue>;
    fn write(kind: &str, text: &str);
    /// Takes the progress bar away, and gives the place to draw in.
    pub(crate) fn canvas() -> HtmlCanvasElement;

    /// A game's files in the browser's storage.
    pub type Storage;
    #[wasm_bindgen(js_name = openStorage)]
    async fn open_storage(folder: &str) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Storage) -> Map;
    /// Starts to write a whole file. The page tells the player if that fails.
    #[wasm_bindgen(method)]
    pub fn put(this: &Storage, name: &str, bytes: &[u8]);
    /// The same, to delete one.
    #[wasm_bindgen(method)]
    pub fn delete(this: &Storage, name: &str);

    type TouchControls;
    #[wasm_bindgen(constructor)]
    fn new(has_stick: bool, large: Vec<String>, small: Vec<String>) -> TouchControls;
    #[wasm_bindgen(method, js_name = takeChanges)]
    fn take_changes(this: &TouchControls) -> Vec<u32>;
}

/// Runs a game's start-up. A panic, then or later, is shown in the page.
pub fn launch(start: impl Future<Output = Result<(), String>> + 'static) {
    std::panic::set_hook(Box::new(|panic| fail(&format!("error: the game {panic}"))));
    wasm_bindgen_futures::spawn_local(async { start.await.unwrap_or_else(|report| fail(&report)) });
}

/// A seed that differs from run to run.
pub fn random() -> u64 {
    js_sys::Math::random().to_bits()
}

/// The contents of a file on the page's own site.
pub async fn fetch(path: &str) -> Result<Vec<u8>, String> {
    let cause = |error: JsValue| error.unchecked_into::<js_sys::Error>().message().into();
    fetch_beside(path).await.map(|bytes| Uint8Array::from(bytes).to_vec()).map_err(cause)
}

impl Storage {
    /// Opens one game's, and gives all that it holds. If the browser refuses, the page tells the player.
    pub async fn open(folder: &str) -> Option<(Self, BTreeMap<String, Vec<u8>>)> {
        let storage: Self = Some(open_storage(folder).await).filter(|it| it.is_object())?.unchecked_into();
        let entries = storage.files().entries().into_iter().flatten().map(|it| Array::from(&it));
        let files = entries.filter_map(|it| Some((it.get(0).as_string()?, Uint8Array::from(it.get(1)).to_vec())));
        let files = files.collect();
        Some((storage, files))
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
    /// Of the stick's four ways, and then of the buttons.
    keys: Vec<Vec<Key>>,
}

impl Controls {
    /// Lays them out.
    pub fn new(layout: TouchLayout) -> Self {
        let has_stick = layout.stick.iter().any(|keys| !keys.is_empty());
        let [(large, large_keys), (small, small_keys)]: [(Vec<_>, Vec<_>); 2] =
            [layout.large, layout.small].map(|buttons| buttons.into_iter().unzip());
        let keys = layout.stick.into_iter().chain(large_keys).chain(small_keys).collect();
        Self { page: TouchControls::new(has_stick, large, small), keys }
    }

    /// The keys that have gone down or come up since this was last asked.
    pub(crate) fn changes(&self) -> Vec<(Key, bool)> {
        let changes = self.page.take_changes().into_iter().map(|change| (change as usize / 2, change % 2 == 1));
        changes.flat_map(|(at, is_down)| self.keys[at].iter().map(move |&key| (key, is_down))).collect()
    }
}
