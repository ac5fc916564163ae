//! The text files that are being read, kept so that an error can quote its line.

use std::ops::Range;

use runewheel_vm::{FileId, Span};

use crate::Diagnostic;

struct File {
    name: String,
    text: String,
    /// Where each line starts, in bytes.
    lines: Vec<usize>,
}

/// Text files by [`FileId`]. Their lines end in `\n`, however they were saved.
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Files of which only the names are known, as those of bytecode are.
    pub fn named(names: &[String]) -> Self {
        Self {
            files: names.iter().map(|name| File { name: name.clone(), text: String::new(), lines: vec![0] }).collect(),
        }
    }

    /// Adds a file's text.
    pub fn add(&mut self, name: impl Into<String>, text: &str) -> FileId {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(File { name: name.into(), text, lines });
        FileId::at(self.files.len() - 1)
    }

    /// Adds a file as it was saved: in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn decode(&mut self, name: impl Into<String>, bytes: &[u8]) -> Result<FileId, Diagnostic> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = self.add(name, &text);
        match self.text(file).find(|it| it == '\0' || (malformed && it == char::REPLACEMENT_CHARACTER)) {
            None => Ok(file),
            Some(at) => Err(Diagnostic::new(self.span(file, at..at + 1), "this file is not UTF-8 text")
                .help("save it with the encoding UTF-8")),
        }
    }

    /// The name that errors show.
    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.index()].name
    }

    /// Every file's name, by [`FileId`].
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.name)
    }

    /// A file's text.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.index()].text
    }

    /// The place of some bytes of a file's text, cut at the end of their first line.
    pub fn span(&self, file: FileId, bytes: Range<usize>) -> Span {
        let File { text, lines, .. } = &self.files[file.index()];
        let start = text.floor_char_boundary(bytes.start);
        let line = lines.partition_point(|&line| line <= start);
        let column = text[lines[line - 1]..start].chars().count() + 1;
        let covered = text[start..text.ceil_char_boundary(bytes.end.max(start))].chars().take_while(|&it| it != '\n');
        Span { file, line: line as u32, column: column as u32, len: covered.count() as u32 }
    }

    /// The text from the start of `first` to the end of `last`.
    pub(crate) fn between(&self, first: Span, last: Span) -> Option<&str> {
        let File { text, lines, .. } = self.files.get(first.file.index())?;
        let offset = |line: u32, column: u32| {
            let start = *lines.get(line as usize - 1)?;
            Some(text[start..].char_indices().nth(column as usize - 1).map_or(text.len(), |(at, _)| start + at))
        };
        text.get(offset(first.line, first.column)?..offset(last.line, last.column + last.len)?)
    }

    /// The text of the line that `span` is on.
    pub(crate) fn line(&self, span: Span) -> Option<&str> {
        let File { text, lines, .. } = self.files.get(span.file.index())?;
        let start = *lines.get((span.line as usize).checked_sub(1)?)?;
        text[start..].split('\n').next().filter(|_| !text.is_empty())
    }
}
