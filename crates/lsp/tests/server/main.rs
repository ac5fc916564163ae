//! The server as an editor meets it. In a file's text, `$` marks the cursor.

mod editing;
mod questions;
mod robustness;

use std::fs;
use std::path::{Path, PathBuf};

use lsp_server::{Message, Notification, Request};
use runewheel_lsp::Server;
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

const POND: [(&str, &str); 7] = [
    ("game.toml", "start = [\"frog\"]\n[input]\njump = \"Space\"\n"),
    (
        "breeds/all.toml",
        "[beast]\nabstract = true\nHealth = { points = 5 }\n\n[frog]\nparent = \"beast\"\nHealth.points = { add = 2 }\nHealth.mood = \"Calm\"\nSprite.image = \"frog.png\"\n",
    ),
    (
        "scripts/health.spell",
        "enum Mood { Calm, Angry(at: Breed) }
event hurt(amount: int)
struct Point { x: int, y: int }
var deaths = 0

/// Keeps its actor alive.
component Health {
    /// What is left.
    points: int = 3
    mood: Mood = Calm

    on hurt(amount: int) { points -= amount; deaths += twice(amount) }
    fn is_low() -> bool { points < 2 }
}

/// Doubles a number.
fn twice(number: int, extra: int = 0) -> int { number * 2 + extra }
",
    ),
    ("sprites/frog.png", "This is no image, so decoding it would be an error."),
    ("sounds/croak.wav", "Nor is this a sound."),
    ("text/en.ftl", "greeting = Hello\n"),
    ("scripts/main.spell", ""),
];

struct Editor {
    server: Server,
    folder: PathBuf,
    _temporary: Option<TempDir>,
    /// The file and the position of the last cursor.
    cursor: Value,
    warnings: Vec<String>,
}

/// The pond, with some more files or other texts for its own.
fn pond(files: &[(&str, &str)]) -> Editor {
    let folder = tempfile::Builder::new().prefix("a pond é").tempdir().unwrap();
    let mut editor = Editor { _temporary: None, ..Editor::at(folder.path()) };
    for (path, text) in POND.iter().chain(files) {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text.replace('$', "")).unwrap();
    }
    files.iter().filter(|it| it.1.contains('$')).for_each(|(path, text)| editor.open(path, text));
    Editor { _temporary: Some(folder), ..editor }
}

/// The pond with a script of its own.
fn with_script(text: &str) -> Editor {
    pond(&[("scripts/main.spell", text)])
}

fn position(before: &str) -> Value {
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(&text[..at]) == *wanted).unwrap()
}

impl Editor {
    fn at(folder: &Path) -> Self {
        Self {
            server: Server::new(None),
            folder: folder.into(),
            _temporary: None,
            cursor: Value::Null,
            warnings: Vec::new(),
        }
    }

    fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.folder.join(path)).unwrap().into()
    }

    fn name(&self, uri: &str) -> String {
        let path = Url::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.folder).unwrap().display().to_string().replace('\\', "/")
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    fn notify(&mut self, method: &str, params: Value) {
        assert!(self.server.handle(Notification::new(format!("textDocument/{method}"), params).into()).is_empty());
    }

    /// Opens a file with some text, which is not saved.
    fn open(&mut self, path: &str, text: &str) {
        let at = position(text.split('$').next().unwrap());
        self.cursor =
            json!({ "textDocument": { "uri": self.uri(path) }, "position": at, "range": { "start": at, "end": at } });
        self.notify("didOpen", json!({ "textDocument": { "uri": self.uri(path), "text": text.replacen('$', "", 1) } }));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let mut messages = self.server.handle(Request::new(1.into(), method.into(), params).into());
        let Some(Message::Response(response)) = messages.pop() else { panic!("there is no response") };
        self.warnings.extend(messages.iter().map(|it| format!("{it:?}")));
        response.response_result.map_err(|error| error.message)
    }

    fn ask(&mut self, method: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.cursor.clone()).unwrap()
    }

    /// Each diagnostic that is published now, as `file:line: message`.
    fn diagnostics(&mut self) -> Vec<String> {
        self.published(Server::publish_diagnostics)
    }

    fn published(&mut self, by: fn(&mut Server) -> Vec<Message>) -> Vec<String> {
        let mut lines = Vec::new();
        for message in by(&mut self.server) {
            let Message::Notification(Notification { params, .. }) = message else { panic!("this is no notification") };
            let (name, found) = (self.name(params["uri"].as_str().unwrap()), params["diagnostics"].as_array().unwrap());
            let line = |it: &Value| {
                format!(
                    "{name}:{}: {}",
                    it["range"]["start"]["line"],
                    it["message"].as_str().unwrap().lines().next().unwrap()
                )
            };
            lines.extend(found.iter().map(line).chain(found.is_empty().then(|| format!("{name}: none"))));
        }
        lines
    }

    /// Makes a workspace's edit on the disk, and closes the files.
    fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let (name, mut text) = (self.name(uri), self.read(&self.name(uri)));
            for edit in edits.as_array().unwrap().iter().rev() {
                let [start, end] = ["start", "end"].map(|it| offset(&text, &edit["range"][it]));
                text.replace_range(start..end, edit["newText"].as_str().unwrap());
            }
            fs::write(self.folder.join(&name), text).unwrap();
            self.notify("didClose", json!({ "textDocument": { "uri": uri } }));
        }
    }
}
