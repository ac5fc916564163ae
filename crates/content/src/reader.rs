//! Reads the files of a game and its mods, and keeps their text and their errors.

use hashbrown::{HashMap, HashSet};
use runewheel_lang::{Diagnostic, Diagnostics, Reported, Sources, composed};
use runewheel_vm::{CompactSort, FileId, Span};

use crate::files::is_set_aside;
use crate::tree::Read;
use crate::{Blob, Files, PARTS, Package};

/// The most warnings that are kept.
const MOST_WARNINGS: usize = 200;

/// How much of one kind of text a game and its mods can have. Reading it takes up to 180 times its size in memory.
struct TextLimit {
    noun: &'static str,
    megabytes: usize,
    /// The marks that each take up to a kilobyte once they are read, what they are called, and how many there can be.
    marks: Option<([char; 2], &'static str, usize)>,
}

const TEXTS: [TextLimit; 6] = [
    TextLimit { noun: "scripts", megabytes: 12, marks: None },
    TextLimit { noun: "TOML", megabytes: 12, marks: None },
    TextLimit { noun: "maps and tilesets", megabytes: 32, marks: Some((['[', '{'], "arrays and objects", 3_000_000)) },
    TextLimit { noun: "tables", megabytes: 8, marks: None },
    TextLimit {
        noun: "translations",
        megabytes: 64,
        marks: Some((['\n', '{'], "lines and pairs of braces", 1_500_000)),
    },
    TextLimit { noun: "bitmap fonts", megabytes: 32, marks: None },
];

/// A mod, and a path in it.
pub(crate) type FileKey = (Option<String>, String);

/// The state of loading one game.
pub struct Reader<'a> {
    /// The game or the mod that is being read.
    pub package: Package<'a>,
    /// The text that has been read.
    pub sources: Sources,
    /// The errors that have been found.
    pub errors: Diagnostics,
    /// The warnings: what may not be meant.
    pub warnings: Vec<Diagnostic>,
    /// The bytes that have been read of each kind of [`TEXTS`].
    used: [usize; TEXTS.len()],
    /// The costly marks that have been read in each kind of text.
    marks: [usize; TEXTS.len()],
    /// The files that have been put to use.
    read: HashSet<FileKey>,
    /// For some files, why they give no asset of their own.
    explanations: HashMap<FileKey, String>,
}

impl<'a> Reader<'a> {
    /// A reader of a game, which has read nothing yet.
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            package: Package { files, namespace: Default::default() },
            sources: Sources::default(),
            errors: Diagnostics::default(),
            warnings: Vec::new(),
            used: [0; _],
            marks: [0; _],
            read: HashSet::new(),
            explanations: HashMap::new(),
        }
    }

    /// Reports an error, and goes on without the value.
    pub(crate) fn keep<T>(&mut self, read: Read<T>) -> Option<T> {
        read.map_err(|error| self.errors.push(*error)).ok()
    }

    /// Visits each package's files that are under `folders` and have one of these extensions, in load order.
    pub fn each(
        &mut self,
        packages: &[Package<'a>],
        folders: &[&str],
        extensions: &[&str],
        mut visit: impl FnMut(&mut Self, &str),
    ) {
        for package in packages {
            self.package = package.clone();
            for folder in folders {
                for path in &self.list(folder, extensions) {
                    visit(self, path);
                }
            }
        }
    }

    /// Points out what is at the top of a package and looks as if it were meant to be read.
    pub(crate) fn check_layout(&mut self) {
        let top = self.package.files.top();
        let is_mod = self.package.namespace.owner().is_some();
        for name in top.iter().filter(|name| !PARTS.contains(&name.as_str())) {
            let unread = |span| Diagnostic::new(span, format!("`{name}` is not read"));
            let home =
                [(".spell", "scripts"), (".toml", "breeds")].into_iter().find(|it| is_mod && name.ends_with(it.0));
            // A folder `Data` or `Text` may be anything, and a table or a text that is missed for it is an error of its own.
            let mut parts = PARTS.iter().filter(|part| !["data", "text"].contains(part));
            if let Some(part) = parts.find(|part| part.eq_ignore_ascii_case(name)) {
                let error = Diagnostic::new(None, format!("`{name}` differs from `{part}` only in case"));
                self.refuse(name, error.help(format!("rename it to `{part}`")));
            } else if let Some(help) = match home {
                Some((_, folder)) => Some(format!("move it into {folder}/")),
                None => Some(format!("{name}s"))
                    .filter(|it| PARTS.contains(&&**it) && !top.contains(it))
                    .map(|it| format!("rename it to `{it}`")),
            } {
                let warning = unread(self.whole(name)).help(help);
                self.warn(warning);
            }
        }
    }

    /// The files under a folder that have one of these extensions. Systems differ in whether case tells names apart, so
    /// whatever would work on only some of them is an error on all.
    pub(crate) fn list(&mut self, folder: &str, extensions: &[&str]) -> Vec<String> {
        let mut paths = self.package.files.list(folder).unwrap_or_else(|error| {
            self.refuse(folder, Diagnostic::new(None, format!("cannot read this folder: {error}")));
            Vec::new()
        });
        paths.retain(|path| !is_set_aside(path));
        for path in
            paths.iter().filter(|path| path.strip_suffix(".txt").is_some_and(|it| has_extension(it, extensions)))
        {
            let warning = Diagnostic::new(self.whole(path), "this file is not read, because its name ends in `.txt`");
            self.warn(warning.help("rename it"));
            self.mark_read(path);
        }
        paths.retain(|path| has_extension(path, extensions));
        paths.compact_sort_by(|a, b| composed(a).cmp(&composed(b)));
        let mut seen = HashMap::new();
        paths.retain(|path| {
            let (message, help) = match seen.insert(composed(path).to_lowercase(), path.clone()) {
                _ if path.contains(char::REPLACEMENT_CHARACTER) => (
                    "this file's name is not in UTF-8".into(),
                    "rename it or, in a zip, have the names stored as UTF-8",
                ),
                Some(other) => (format!("this file's name differs from `{other}` only in case"), "rename one of them"),
                None => return true,
            };
            self.refuse(path, Diagnostic::new(None, message).help(help));
            !path.contains(char::REPLACEMENT_CHARACTER)
        });
        paths
    }

    /// The contents of a file.
    pub fn bytes(&mut self, path: &str) -> Result<Vec<u8>, Reported> {
        self.fetch(path, |files| files.read(path))
    }

    /// A file that may be read late, piece by piece or never.
    pub(crate) fn open(&mut self, path: &str) -> Result<Blob, Reported> {
        self.fetch(path, |files| files.open(path))
    }

    fn fetch<T>(&mut self, path: &str, get: impl FnOnce(&dyn Files) -> std::io::Result<T>) -> Result<T, Reported> {
        self.mark_read(path);
        let refusal = |error| Diagnostic::new(None, format!("cannot read this file: {error}"));
        get(self.package.files).map_err(|error| self.refuse(path, refusal(error)))
    }

    pub(crate) fn key(&self, path: &str) -> FileKey {
        (self.package.namespace.owner().map(String::from), path.into())
    }

    pub(crate) fn mark_read(&mut self, path: &str) {
        self.read.insert(self.key(path));
    }

    pub(crate) fn has_read(&self, path: &str) -> bool {
        self.read.contains(&self.key(path))
    }

    /// Notes why a file gives no asset of its own.
    pub(crate) fn explain(&mut self, path: &str, reason: String) {
        self.explanations.insert(self.key(path), reason);
    }

    /// Notes why a file is of no use. Gives nothing.
    pub(crate) fn pass_over<T>(&mut self, path: &str, reason: String) -> Option<T> {
        self.read.remove(&self.key(path));
        self.explain(path, reason);
        None
    }

    /// Why a file gives no asset of its own, if that has been noted.
    pub fn explanation(&self, path: &str) -> Option<&str> {
        self.explanations.get(&self.key(path)).map(String::as_str)
    }

    /// Adds a text file to the sources.
    pub fn text(&mut self, path: &str) -> Result<FileId, Reported> {
        let bytes = self.bytes(path)?;
        let kind = ["spell", "toml"].iter().position(|it| has_extension(path, &[it])).unwrap_or(2);
        let kind = ["data/", "text/", "fonts/"].iter().position(|it| path.starts_with(it)).map_or(kind, |at| 3 + at);
        let TextLimit { noun, megabytes, marks } = TEXTS[kind];
        let excess = |most| Diagnostic::new(None, format!("a game and its mods cannot have more than {most} {noun}"));
        if self.used[kind] + bytes.len() > megabytes << 20 {
            return Err(self.refuse(path, excess(format!("{megabytes} MB of"))));
        }
        self.used[kind] += bytes.len();
        let file = self.sources.decode(self.package.files.show(path), &bytes);
        let file = file.map_err(|it| self.errors.push(it))?;
        if let Some((marks, name, most)) = marks {
            self.marks[kind] += self.sources.text(file).matches(marks).count();
            if self.marks[kind] > most {
                return Err(self.refuse(path, excess(format!("{most} {name} in their"))));
            }
        }
        self.package.files.note_text(path, self.sources.text(file));
        self.sources.assign(file, &self.package.namespace);
        self.sources.set_path(file, path);
        Ok(file)
    }

    /// The place that stands for a file as a whole.
    pub(crate) fn whole(&mut self, path: &str) -> Span {
        let file = self.sources.add(self.package.files.show(path), "");
        self.sources.assign(file, &self.package.namespace);
        Span::start_of(file)
    }

    /// Reports an error about a file as a whole.
    pub(crate) fn refuse(&mut self, path: &str, error: Diagnostic) -> Reported {
        let span = Some(self.whole(path));
        self.errors.push(Diagnostic { span, ..error })
    }

    /// Warns, unless the same has been said of another place.
    pub(crate) fn warn_once(&mut self, warning: Diagnostic) {
        warn_once(&mut self.warnings, warning);
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        warn(&mut self.warnings, warning);
    }
}

/// Whether a path ends in one of these extensions, in any case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// Adds a warning, unless it has been given.
pub(crate) fn warn(warnings: &mut Vec<Diagnostic>, warning: Diagnostic) {
    match warnings.len() {
        _ if warnings.iter().any(|it| (it.span, &it.message) == (warning.span, &warning.message)) => {}
        ..MOST_WARNINGS => warnings.push(warning),
        MOST_WARNINGS => warnings.push(Diagnostic::new(None, format!("stopped after {MOST_WARNINGS} warnings"))),
        _ => {}
    }
}

/// Adds a warning, unless the same has been said of another place.
pub(crate) fn warn_once(warnings: &mut Vec<Diagnostic>, warning: Diagnostic) {
    const AGAIN: &str = "the same holds in other places";
    match warnings.iter_mut().find(|it| (&it.message, &it.help) == (&warning.message, &warning.help)) {
        Some(first) if first.span == warning.span || first.notes.iter().any(|it| it == AGAIN) => {}
        Some(first) => first.notes.push(AGAIN.into()),
        None => warn(warnings, warning),
    }
}
