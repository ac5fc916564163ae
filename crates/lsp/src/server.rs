//! The conversation with an editor: the files that it has open, and which function answers each request.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use runewheel_content::Manifest;
use runewheel_game::Registry;
use serde_json::{Value, json};

use crate::analysis::Analyses;
use crate::features::{self, Answer, Question};
use crate::positions::{offset, path_of, uri_of, with_plain_line_ends};
use crate::project::{Documents, OwnGame, Project};

/// The silence after a key in which the editor's questions would have come. They then never wait for errors.
const LULL: Duration = Duration::from_millis(10);
/// The silence in which typing has stopped, so that a large project can be loaded whole.
const PAUSE: Duration = Duration::from_millis(250);

/// A language server, which is handed its editor's messages one by one.
#[derive(Default)]
pub struct Server {
    registry: Rc<Registry>,
    /// The games that a mod may be for, the likeliest first.
    games: Vec<PathBuf>,
    documents: Documents,
    analyses: Analyses,
    /// The files whose errors are to be looked for again, with those of their projects.
    changed: BTreeSet<PathBuf>,
    /// The file that has been typed in since errors were last looked for.
    typed_in: Option<PathBuf>,
    /// The files of each project that the editor shows errors in.
    published: BTreeMap<Project, BTreeSet<String>>,
    is_shut_down: bool,
    has_exited: bool,
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\""] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "inlayHintProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "renameProvider": { "prepareProvider": true },
    })
}

impl Server {
    /// A server that has been told nothing yet. With `own`, every game has that one's Rust.
    pub fn new(own: Option<OwnGame>) -> Self {
        own.map_or_else(Self::default, |OwnGame { folder, registry }| Self {
            registry,
            games: vec![folder],
            ..Self::default()
        })
    }

    /// How long the editor must be silent before [errors are looked for](Self::catch_up).
    pub(crate) fn patience(&self) -> Duration {
        match (&self.typed_in, self.changed.is_empty()) {
            (Some(_), _) => LULL,
            (None, false) => PAUSE,
            (None, true) => Duration::from_secs(3600),
        }
    }

    pub(crate) fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    pub(crate) fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Takes in a message, and gives those that answer it.
    pub fn handle(&mut self, message: Message) -> Vec<Message> {
        let mut messages = Vec::new();
        match message {
            Message::Request(request) => {
                let response = self.respond(&request, &mut messages).unwrap_or_else(|| {
                    Response::new_err(
                        request.id,
                        ErrorCode::MethodNotFound as i32,
                        format!("there is no method `{}`", request.method),
                    )
                });
                messages.push(response.into());
            }
            Message::Notification(Notification { method, params }) => self.take_note(&method, &params),
            Message::Response(_) => {}
        }
        messages
    }

    fn take_note(&mut self, method: &str, params: &Value) {
        let document = &params["textDocument"];
        match (method, path_of(&document["uri"])) {
            ("exit", _) => self.has_exited = true,
            ("workspace/didChangeWatchedFiles", _) => self.changed.extend(self.documents.keys().cloned()),
            ("textDocument/didSave", Some(path)) => _ = self.changed.insert(path),
            ("textDocument/didClose", Some(path)) => _ = (self.documents.remove(&path), self.changed.insert(path)),
            ("textDocument/didOpen" | "textDocument/didChange", Some(path)) => {
                let mut text = self.documents.get(&path).map(|it| it.to_string()).unwrap_or_default();
                for change in params["contentChanges"].as_array().map_or(std::slice::from_ref(document), Vec::as_slice)
                {
                    let [start, end] = ["start", "end"].map(|it| offset(&text, &change["range"][it]));
                    let replaced = if change["range"].is_object() { start..end.max(start) } else { 0..text.len() };
                    text.replace_range(replaced, &with_plain_line_ends(change["text"].as_str().unwrap_or_default()));
                }
                self.documents.insert(path.clone(), text.into());
                self.typed_in = Some(path.clone());
                self.changed.insert(path);
            }
            _ => {}
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| &it["uri"])
            .chain([&params["rootUri"]]);
        let folders = Vec::from_iter(folders.filter_map(path_of));
        let named = params["initializationOptions"]["game"].as_str().filter(|it| !it.is_empty());
        let named = named
            .map(|game| folders.first().cloned().unwrap_or_default().join(game))
            .and_then(|it| it.canonicalize().ok());
        self.games.extend(named.into_iter().chain(folders).filter(|it| it.join(Manifest::PATH).is_file()));
        json!({ "capabilities": capabilities(), "serverInfo": { "name": "runewheel", "version": env!("CARGO_PKG_VERSION") } })
    }

    /// The response to a request, unless its method is unknown. Any other messages for the editor are added to `more`.
    fn respond(&mut self, Request { id, method, params }: &Request, more: &mut Vec<Message>) -> Option<Response> {
        let answer = match &**method {
            _ if self.is_shut_down => {
                return Some(Response::new_err(
                    id.clone(),
                    ErrorCode::InvalidRequest as i32,
                    "the server is shut down".into(),
                ));
            }
            "initialize" => Ok(self.initialize(params)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "workspace/symbol" => {
                let files = self.documents.keys().cloned().chain(self.games.iter().map(|it| it.join(Manifest::PATH)));
                let projects = BTreeSet::from_iter(files.filter_map(|it| Project::of(&it, &self.games)));
                let analyses = projects.iter().map(|it| self.analyses.get(it, &self.documents, &self.registry));
                Ok(analyses
                    .flat_map(|it| features::symbols::search(&it, params["query"].as_str().unwrap_or_default()))
                    .collect())
            }
            _ => self.ask(features::answerer(method.strip_prefix("textDocument/")?)?, params, more),
        };
        Some(answer.map_or_else(
            |why| Response::new_err(id.clone(), ErrorCode::RequestFailed as i32, why),
            |it| Response::new_ok(id.clone(), it),
        ))
    }

    fn ask(&mut self, answerer: fn(&mut Question<'_>) -> Answer, params: &Value, more: &mut Vec<Message>) -> Answer {
        let path = path_of(&params["textDocument"]["uri"]);
        let Some((project, path)) = path.and_then(|path| Some((Project::of(&path, &self.games)?, path))) else {
            return Ok(Value::Null);
        };
        let text = self.documents.get(&path).cloned().unwrap_or_else(|| {
            let mut sources = runewheel_lang::Sources::default();
            let bytes = runewheel_content::read_limited(&path, runewheel_content::LARGEST_FILE).unwrap_or_default();
            sources.decode("", &bytes).map(|file| sources.text(file).into()).unwrap_or_default()
        });
        let (Self { documents, registry, analyses, .. }, offset) = (self, offset(&text, &params["position"]));
        let mut question =
            Question { params, project, path, text, offset, documents, registry, analyses, warning: None };
        let answer = answerer(&mut question);
        more.extend(
            question
                .warning
                .map(|it| Notification::new("window/showMessage".into(), json!({ "type": 2, "message": it })).into()),
        );
        answer
    }

    /// The errors of a large project's script that has just been typed in or, failing that, [all](Self::publish_diagnostics).
    pub fn catch_up(&mut self) -> Vec<Message> {
        let of_script = |path: PathBuf| {
            let (project, uri) =
                Project::of(&path, &self.games).filter(|it| matches!(it, Project::Game(..))).zip(uri_of(&path))?;
            Some(vec![publish((
                uri,
                features::diagnostics::of_script(&project, &self.documents, &self.registry, &path)?,
            ))])
        };
        self.typed_in.take().and_then(of_script).unwrap_or_else(|| self.publish_diagnostics())
    }

    /// The errors and warnings of each project in which a file has changed.
    pub fn publish_diagnostics(&mut self) -> Vec<Message> {
        let (changed, mut messages) = (std::mem::take(&mut self.changed), Vec::new());
        for project in BTreeSet::from_iter(changed.iter().filter_map(|it| Project::of(it, &self.games))) {
            let mut files = features::diagnostics::of(&project, &self.documents, &self.registry);
            let before = self.published.insert(project.clone(), files.keys().cloned().collect()).unwrap_or_default();
            let own =
                changed.iter().filter(|it| Project::of(it, &self.games).as_ref() == Some(&project)).filter_map(uri_of);
            before.into_iter().chain(own).for_each(|uri| _ = files.entry(uri).or_default());
            messages.extend(files.into_iter().map(publish));
        }
        messages
    }
}

fn publish((uri, found): (String, Vec<Value>)) -> Message {
    Notification::new("textDocument/publishDiagnostics".into(), json!({ "uri": uri, "diagnostics": found })).into()
}
