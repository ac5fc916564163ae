//! The text files that are being read, kept so that an error can quote its line.

use std::ops::Range;
use std::sync::Arc;

use runewheel_vm::{FileId, Span};

use crate::{Diagnostic, Namespace};

/// The bytes in each block whose characters are counted ahead, so that a place in a very long line is found quickly.
const BLOCK: usize = 256;

#[derive(Clone, Default)]
struct File {
    name: String,
    /// The file's path in its game or mod, if it is in one.
    path: Option<String>,
    text: String,
    /// Where each line starts, in bytes.
    lines: Vec<usize>,
    /// How many characters come before each block.
    counts: Vec<usize>,
    namespace: Arc<Namespace>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| !matches!(byte, 0x80..0xc0)).count()
}

/// Text files by [`FileId`]. Their lines end in `\n`, however they were saved.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// Files of which only the names are known, as those of bytecode are.
    pub fn named(names: &[String]) -> Self {
        let mut sources = Self::default();
        names.iter().for_each(|name| _ = sources.add(name, ""));
        sources
    }

    /// Adds a file's text.
    pub fn add(&mut self, name: impl Into<String>, text: &str) -> FileId {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut counts = vec![0];
        text.as_bytes().chunks(BLOCK).for_each(|block| counts.push(counts[counts.len() - 1] + characters(block)));
        self.files.push(File { name: name.into(), text, lines, counts, ..File::default() });
        FileId::at(self.files.len() - 1)
    }

    /// Adds a file as it was saved: in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn decode(&mut self, name: impl Into<String>, bytes: &[u8]) -> Result<FileId, Diagnostic> {
        // A page only gets files from `pack`, which has made them UTF-8. That spares it the decoders' tables.
        let (text, _, malformed) = cfg_select! {
            target_family = "wasm" => (String::from_utf8_lossy(bytes), (), str::from_utf8(bytes).is_err()),
            _ => encoding_rs::UTF_8.decode(bytes),
        };
        let file = self.add(name, &text);
        let text = self.text(file);
        match text
            .find('\0')
            .into_iter()
            .chain(malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten())
            .min()
        {
            None => Ok(file),
            Some(at) => Err(Diagnostic::new(self.span(file, at..at + 1), "this file is not UTF-8 text")
                .help("save it with the encoding UTF-8")),
        }
    }

    /// A file's path in its game or mod, or else its name.
    pub(crate) fn path(&self, file: FileId) -> &str {
        let File { path, name, .. } = &self.files[file.index()];
        path.as_ref().unwrap_or(name)
    }

    /// Notes a file's path in its game or mod, which does not depend on where that is.
    pub fn set_path(&mut self, file: FileId, path: &str) {
        self.files[file.index()].path = Some(path.into());
    }

    /// Assigns a file to a mod's namespace.
    pub fn assign(&mut self, file: FileId, namespace: &Arc<Namespace>) {
        self.files[file.index()].namespace = Arc::clone(namespace);
    }

    /// Takes a prefix from the name of each file that starts with it.
    pub fn shorten_names(&mut self, prefix: &str) {
        self.files
            .iter_mut()
            .filter(|it| it.name.starts_with(prefix))
            .for_each(|it| it.name.replace_range(..prefix.len(), ""));
    }

    /// The namespace that a file is written in.
    pub fn namespace(&self, file: FileId) -> &Namespace {
        &self.files[file.index()].namespace
    }

    /// A file's name, as errors show it.
    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.index()].name
    }

    /// Every file's name, by [`FileId`].
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.name)
    }

    /// A place as `file:line:column`.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}:{}", self.name(span.file), span.line, span.column)
    }

    /// A file's text.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.index()].text
    }

    /// The place of some bytes of a file's text, cut at the end of their first line.
    pub fn span(&self, file: FileId, bytes: Range<usize>) -> Span {
        let File { text, lines, counts, .. } = &self.files[file.index()];
        let before = |at: usize| counts[at / BLOCK] + characters(&text.as_bytes()[at / BLOCK * BLOCK..at]);
        let start = text.floor_char_boundary(bytes.start);
        let line = lines.partition_point(|&line| line <= start);
        let column = match &text.as_bytes()[lines[line - 1]..start] {
            short if short.len() < BLOCK => characters(short) + 1,
            _ => before(start) - before(lines[line - 1]) + 1,
        };
        let covered = text[start..text.ceil_char_boundary(bytes.end.max(start))].chars().take_while(|&it| it != '\n');
        Span { file, line: line as u32, column: column as u32, len: covered.count() as u32 }
    }

    /// Where a line and a column are in a file's text. A place past the end of either is at that end.
    pub fn offset(&self, file: FileId, line: u32, column: u32) -> usize {
        let File { text, lines, .. } = &self.files[file.index()];
        let Some(&start) = lines.get(line.saturating_sub(1) as usize) else { return text.len() };
        let rest = text[start..].split('\n').next().unwrap_or_default();
        start + rest.char_indices().nth(column.saturating_sub(1) as usize).map_or(rest.len(), |(at, _)| at)
    }

    /// The bytes of its file's text that a span covers.
    pub fn bytes(&self, Span { file, line, column, len }: Span) -> Range<usize> {
        self.offset(file, line, column)..self.offset(file, line, column + len)
    }

    /// The text from the start of `first` to the end of `last`.
    pub(crate) fn between(&self, first: Span, last: Span) -> Option<&str> {
        self.files.get(first.file.index())?.text.get(self.bytes(first).start..self.bytes(last).end)
    }

    /// The `///` lines right above the line that `span` is on, without their slashes.
    pub fn doc(&self, span: Span) -> Option<String> {
        let above = (1..span.line).rev().map_while(|line| self.line(Span { line, ..span })?.trim().strip_prefix("///"));
        let mut lines = Vec::from_iter(above.map(str::trim));
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join(" "))
    }

    /// The text of the line that `span` is on.
    pub(crate) fn line(&self, span: Span) -> Option<&str> {
        let File { text, lines, .. } = self.files.get(span.file.index())?;
        let start = *lines.get((span.line as usize).checked_sub(1)?)?;
        text[start..].split('\n').next().filter(|_| !text.is_empty())
    }
}
