//! Errors as people read them: what is wrong, where, and the likely fix.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use runewheel_vm::{CompactSort, Fault, Module, Refusal, Span, Vocabulary};

use crate::{Namespace, Sources};

/// The longest name that is compared for a suggestion, since comparing takes quadratic time.
const LONGEST_SUGGESTION: usize = 100;
/// The most names that are compared for a suggestion, so that many errors in a huge program are reported quickly.
const MOST_COMPARED: usize = 5000;
/// The most bytes in a line that is quoted. A longer one was not written by hand, and is slow to show.
const LONGEST_QUOTE: usize = 4000;

/// One error in a user's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The message that says what is wrong.
    pub message: String,
    /// Where the error is, if it has a place.
    pub span: Option<Span>,
    /// The likely fix.
    pub help: Option<String>,
    /// Lines that explain, such as a trace of calls.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// An error with no help yet.
    pub fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: span.into(), help: None, notes: Vec::new() }
    }

    /// The report of a script's fault.
    pub fn from_fault(fault: &Fault, module: &Module) -> Self {
        Self { notes: fault.trace(module), ..Self::new(Self::place_of(fault, module), fault.message()) }
    }

    /// The place that a fault is blamed on: the innermost that is not in the prelude.
    pub fn place_of(fault: &Fault, module: &Module) -> Option<Span> {
        fault.spans().find(|span| module.files[span.file.index()] != crate::PRELUDE_NAME).or(fault.span())
    }

    /// Sets the likely fix.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Sets the likely fix, unless there is one already.
    pub fn or_help(self, help: Option<impl Into<String>>) -> Self {
        Self { help: self.help.or(help.map(Into::into)), ..self }
    }

    /// Adds a line that explains.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Suggests the one of `known` that `wrong` most likely stands for, if any is close.
    pub fn suggest<T: AsRef<str>>(self, wrong: &str, known: impl IntoIterator<Item = T>) -> Self {
        let wrong = wrong.to_lowercase();
        let len = wrong.chars().count();
        let allowed = (len / 3).max(1).min(len.saturating_sub(1));
        let slips = |name: &str| {
            let name = name.to_lowercase();
            let file = name.rsplit('/').next().unwrap_or(&name);
            if name != wrong && (file == wrong || file.split('.').next() == Some(&wrong)) {
                // A forgotten extension or folder counts as one slip.
                return Some(1);
            }
            let is_near = len <= LONGEST_SUGGESTION && name.chars().count().abs_diff(len) <= allowed;
            is_near.then(|| strsim::osa_distance(&wrong, &name)).filter(|&slips| slips <= allowed)
        };
        let known = known.into_iter().take(MOST_COMPARED);
        let closest = known.filter_map(|name| Some((slips(name.as_ref())?, name.as_ref().to_owned()))).min();
        self.or_help(closest.map(|(_, name)| format!("did you mean `{name}`?")))
    }

    /// [Suggests](Self::suggest) a close name, or else lists the first few of `known`.
    pub fn suggest_or_list<T: AsRef<str>>(self, wrong: &str, known: impl IntoIterator<Item = T> + Clone) -> Self {
        const LISTED: usize = 12;
        let mut names: Vec<_> =
            known.clone().into_iter().take(LISTED + 1).map(|name| format!("`{}`", name.as_ref())).collect();
        if let Some(more) = names.get_mut(LISTED) {
            *more = "…".into();
        }
        self.suggest(wrong, known).or_help((!names.is_empty()).then(|| format!("choose from {}", names.join(", "))))
    }

    /// The error for a name that a vocabulary lacks, as seen from a namespace.
    pub fn unknown_name(span: Span, kind: &str, name: &str, vocabulary: &Vocabulary, namespace: &Namespace) -> Self {
        if let Some(reason) = namespace.search(&crate::composed(name), |full| vocabulary.unusable.get(full)) {
            return Self::new(
                span,
                format!("the file `{name}` gives no {}: {reason}", kind.to_lowercase().replace("ui", "UI ")),
            );
        }
        // A name in brackets is the host's own, and cannot be written.
        let seen = vocabulary.names.iter().filter_map(|full| namespace.spell(full)).filter(|it| !it.starts_with('('));
        Self::new(span, format!("there is no {} `{name}`", kind.to_lowercase().replace("ui", "UI ")))
            .or_help(namespace.elsewhere(name, &vocabulary.names))
            .suggest_or_list(name, seen)
            .or_help(Some(vocabulary.source).filter(|it| !it.is_empty()))
    }

    /// The error as text, with its line quoted.
    pub fn render(&self, sources: &Sources) -> String {
        self.render_as(Level::ERROR, sources)
    }

    /// The diagnostic as the text of a warning, with its line quoted.
    pub fn render_warning(&self, sources: &Sources) -> String {
        self.render_as(Level::WARNING, sources)
    }

    fn render_as(&self, level: Level<'_>, sources: &Sources) -> String {
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(span) = self.span {
            let name = sources.name(span.file);
            group = match sources.line(span).filter(|line| line.len() <= LONGEST_QUOTE) {
                Some(line) => {
                    let byte =
                        |column: u32| line.char_indices().nth(column as usize - 1).map_or(line.len(), |(at, _)| at);
                    let marked = AnnotationKind::Primary.span(byte(span.column)..byte(span.column + span.len));
                    // The renderer shows no empty source.
                    let line = if line.is_empty() { " " } else { line };
                    group.element(Snippet::source(line).line_start(span.line as usize).path(name).annotation(marked))
                }
                None => group.element(Origin::path(name).line(span.line as usize).char_column(span.column as usize)),
            };
        }
        let owner = self.span.and_then(|span| sources.namespace(span.file).owner());
        let owner = owner.map(|name| format!("this is in the mod `{name}`"));
        let notes = self.notes.iter().chain(&owner).map(|note| Level::NOTE.message(note));
        Renderer::plain().render(&[group.elements(notes.chain(self.help.iter().map(|help| Level::HELP.message(help))))])
    }
}

impl From<Refusal> for Diagnostic {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.span, refusal.message)
    }
}

/// The errors found so far. It keeps a bounded number, so that a hopeless file is refused quickly.
#[derive(Debug, Default)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    is_cut: bool,
    is_ignored: bool,
}

/// Proof that an error has been recorded. Whatever depends on the faulty thing then fails without another.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

impl Diagnostics {
    /// The most that are kept.
    pub const MOST: usize = 200;

    /// Errors that nobody will read. None is kept, and there are never too many.
    pub(crate) fn ignored() -> Self {
        Self { is_ignored: true, ..Self::default() }
    }

    /// Records an error. It is only worked out if there is room for it.
    pub fn report(&mut self, error: impl FnOnce() -> Diagnostic) -> Reported {
        if self.is_ignored || self.kept.len() >= Self::MOST {
            self.is_cut = !self.is_ignored;
            return Reported;
        }
        let error = error();
        if !self.kept.contains(&error) {
            self.kept.push(error);
        }
        Reported
    }

    /// Records an error.
    pub fn push(&mut self, error: Diagnostic) -> Reported {
        self.report(|| error)
    }

    /// Records several errors.
    pub fn extend(&mut self, errors: impl IntoIterator<Item = Diagnostic>) {
        errors.into_iter().for_each(|error| _ = self.push(error));
    }

    /// How many errors there are.
    pub(crate) fn count(&self) -> usize {
        self.kept.len()
    }

    /// Takes out the errors after the first `count`.
    pub(crate) fn split_off(&mut self, count: usize) -> Vec<Diagnostic> {
        self.kept.split_off(count)
    }

    /// Whether there is no error.
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether errors are being dropped, so that looking for more is no use.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// The errors, by file and place.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.kept.compact_sort_by_key(|error| error.span);
        self.kept.extend(self.is_cut.then(|| Diagnostic::new(None, format!("stopped after {} errors", Self::MOST))));
        self.kept
    }
}
