//! Internal to Runewheel: the Spell compiler, and the located errors that every reader of users' files shares.
//!
//! `lex` and `parse` make a syntax tree. `check` resolves and types it into the smaller `tree`, `flow` follows
//! values into calls, `effects` works out what each function does through its calls, and `generate` writes the
//! bytecode. `wait_map` finds a wait or a closure again after its function has been edited.

#![forbid(unsafe_code)]

mod ast;
mod check;
mod diagnostic;
mod effects;
mod flow;
mod format;
mod generate;
mod habits;
mod index;
mod lex;
mod namespace;
mod notes;
mod parse;
mod source;
mod tree;
mod wait_map;

use runewheel_vm::{FileId, Interface, Module};

use self::check::Checker;

pub use check::{Snippet, UNKNOWN, host_event};
pub use diagnostic::{Diagnostic, Diagnostics, Reported};
pub use format::format;
pub use index::{CURSOR, Completion, Declaration, Index, Reference, SymbolKind, Target, index};
pub use namespace::{Namespace, composed, find_anywhere};
pub use notes::{CLOSURE, Migration, NotedCall, Notes, Rename, Table};
pub use source::Sources;
pub use wait_map::WaitMap;

/// The source of the part of the library that is written in Spell.
pub const PRELUDE: &str = include_str!("prelude.spell");
/// What errors and traces call the prelude.
pub const PRELUDE_NAME: &str = "(prelude)";

/// The result of compiling some scripts.
pub struct Compiled {
    /// The bytecode. After an error it cannot run, but its declarations can still be used to check other files.
    pub module: Module,
    /// The names whose declarations could not be read. Their errors have been reported.
    pub unreadable: Vec<String>,
    /// What saves need to know of the source.
    pub notes: Notes,
    /// Warnings of code that is unused or cannot be reached.
    pub lints: Vec<Diagnostic>,
}

/// Compiles `files` each in the namespace that `sources` gives it, for a host with this interface.
///
/// `sources` gains the prelude.
pub fn compile(sources: &mut Sources, files: &[FileId], interface: &Interface, errors: &mut Diagnostics) -> Compiled {
    let prelude = add_prelude(sources, interface);
    let scripts = parse::parse_all(sources, files.iter().chain([&prelude]), errors);
    let mut checker = Checker::new(&scripts, prelude, sources, interface, errors);
    checker.check(&scripts.items);
    checker.into_compiled(&scripts.items)
}

/// The errors of syntax, names and types in one of some files. That is quicker than compiling all, and misses what takes
/// the whole program to see, such as a wait where none may be. `sources` gains the prelude.
pub fn errors_in(sources: &mut Sources, files: &[FileId], interface: &Interface, file: FileId) -> Vec<Diagnostic> {
    let (prelude, mut errors) = (add_prelude(sources, interface), Diagnostics::default());
    let scripts = parse::parse_for_editor(sources, files.iter().chain([&prelude]), Some(file), Some(&mut errors));
    Checker::new(&scripts, prelude, sources, interface, &mut errors).check_types(&scripts.items);
    errors.into_sorted().into_iter().filter(|it| it.span.is_some_and(|span| span.file == file)).collect()
}

fn add_prelude(sources: &mut Sources, interface: &Interface) -> FileId {
    sources.add(PRELUDE_NAME, &[PRELUDE, interface.prelude].concat())
}

/// Whether a text is one name, and no keyword.
pub fn is_name(text: &str) -> bool {
    matches!(lex::lex(runewheel_vm::Span::start_of(FileId(0)), text)[..], [name, _] if name.kind == lex::Kind::Name && name.text == text)
}

/// The syntax errors of one file.
pub fn syntax_errors(sources: &Sources, file: FileId) -> Vec<Diagnostic> {
    let mut errors = Diagnostics::default();
    parse::parse_all(sources, [file].iter(), &mut errors);
    errors.into_sorted()
}

/// Compiles a program again, with a function for each snippet right after its own. `linked` is its module as it runs.
pub fn compile_snippets(
    (sources, files, interface): (&Sources, &[FileId], &Interface),
    linked: &Module,
    snippets: &[Snippet],
) -> Result<Module, Vec<Diagnostic>> {
    let (mut sources, mut errors) = (sources.clone(), Diagnostics::default());
    let prelude = FileId::at(sources.names().position(|it| it == PRELUDE_NAME).expect("compiling has added it"));
    let scripts = parse::parse_all(&sources, files.iter().chain([&prelude]), &mut errors);
    let parse = |snippet: &Snippet| {
        let file = sources.add("(typed)", &format!("{{\n{}\n}}", snippet.text));
        let namespace = snippet.file.map(|it| sources.namespace(it).clone()).unwrap_or_default();
        sources.assign(file, &namespace.into());
        parse::parse_block(file, sources.text(file), &mut errors)
    };
    let bodies = Vec::from_iter(snippets.iter().zip(snippets.iter().filter_map(parse)));
    if !errors.is_empty() {
        return Err(errors.into_sorted());
    }
    let mut checker = Checker::new(&scripts, prelude, &sources, interface, &mut errors);
    checker.check(&scripts.items);
    let mut module = checker.add_snippets(linked, &bodies);
    // The running game has no source of a snippet, so that counts as standing in the file whose names it sees.
    let homes = Vec::from_iter(bodies.iter().map(|(snippet, body)| (body.start.file, snippet.file.unwrap_or(prelude))));
    for (_, span) in module.functions[linked.functions.len()..].iter_mut().flat_map(|it| &mut it.code) {
        *span = homes.iter().find(|it| it.0 == span.file).map_or(*span, |it| runewheel_vm::Span::start_of(it.1));
    }
    if errors.is_empty() { Ok(module) } else { Err(errors.into_sorted()) }
}
