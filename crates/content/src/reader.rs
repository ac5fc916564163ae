//! Reads a game's files, and keeps their text and their errors.

use runewheel_lang::{Diagnostic, Diagnostics, Reported, Sources};
use runewheel_vm::{FileId, Span};

use crate::Files;

/// The state of loading one game.
pub struct Reader<'a> {
    /// Where the files come from.
    pub files: &'a dyn Files,
    /// The text that has been read.
    pub sources: Sources,
    /// What is wrong with it.
    pub errors: Diagnostics,
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing yet.
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, sources: Sources::default(), errors: Diagnostics::default() }
    }

    /// The files under `folder` that have this extension, in the order in which they load.
    pub fn list(&mut self, folder: &str, extension: &str) -> Vec<String> {
        let mut paths = self.files.list(folder).unwrap_or_else(|error| {
            self.refuse(folder, format!("cannot read this folder: {error}"));
            Vec::new()
        });
        paths.retain(|path| path.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension)));
        paths.sort();
        paths
    }

    /// The contents of a file.
    pub fn bytes(&mut self, path: &str) -> Result<Vec<u8>, Reported> {
        self.files.read(path).map_err(|error| self.refuse(path, format!("cannot read this file: {error}")))
    }

    /// Adds a text file to the sources.
    pub fn text(&mut self, path: &str) -> Result<FileId, Reported> {
        let bytes = self.bytes(path)?;
        self.sources.decode(self.files.show(path), &bytes).map_err(|error| self.errors.push(error))
    }

    /// Reports an error in a file as a whole.
    pub(crate) fn refuse(&mut self, path: &str, message: String) -> Reported {
        let file = self.sources.add(self.files.show(path), "");
        self.errors.push(Diagnostic::new(Span::start_of(file), message))
    }
}
