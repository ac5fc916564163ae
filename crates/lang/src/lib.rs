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
mod generate;
mod habits;
mod lex;
mod namespace;
mod notes;
mod parse;
mod source;
mod tree;
mod wait_map;

use runewheel_vm::{FileId, Interface, Module};

pub use check::{UNKNOWN, host_event};
pub use diagnostic::{Diagnostic, Diagnostics, Reported};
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
    let (mut scripts, prelude) =
        (ast::Scripts::default(), sources.add(PRELUDE_NAME, &[PRELUDE, interface.prelude].concat()));
    files.iter().chain([&prelude]).for_each(|&file| parse::parse(file, sources.text(file), &mut scripts, errors));
    check::check(&scripts, prelude, sources, interface, errors)
}
