//! What the compiler knows of the source that bytecode does not hold, and that a save needs to outlive an edit.

use hashbrown::HashMap;
use indexmap::IndexMap;
use runewheel_vm::{ComponentId, FunctionId, Span, Statements, StructId, Subject, TypeId};

use crate::{Sources, WaitMap};

/// What a closure's name has between its declaration's and its number, as in `Menu.on start.closure 2`.
pub const CLOSURE: &str = ".closure ";

/// One `was` that gives a declaration's old name.
#[derive(Clone, Debug)]
pub struct Rename {
    /// The subject as a save names it. Its owner goes by its current name, unless the subject has moved from there.
    pub old: Subject,
    /// The subject's current path.
    pub new: String,
    /// Where the old name is written.
    pub span: Span,
}

/// A `migration` block.
#[derive(Clone, Debug)]
pub struct Migration {
    /// The migration's version, as written.
    pub version: String,
    /// Where the version is written.
    pub span: Span,
    /// The migration's body.
    pub function: FunctionId,
}

/// A call of one of the natives that the host has asked to be [told of](runewheel_vm::Interface::noted).
#[derive(Clone, Debug)]
pub struct NotedCall {
    /// The native's name.
    pub native: String,
    /// The text of the first argument after any receiver, if that is a literal.
    pub literal: Option<String>,
    /// The name of each value with its place, if the native takes [named](runewheel_vm::Passing::Named) ones.
    pub names: Vec<(String, Span)>,
    /// The type of the last argument.
    pub ty: TypeId,
    /// Where the call is written.
    pub span: Span,
}

/// A constant that is read from a data table.
#[derive(Clone, Debug)]
pub struct Table {
    /// The file's path under `data/`.
    pub file: String,
    /// Where the file is named.
    pub span: Span,
    /// The function that stands for the constant's value. It gives an empty list.
    pub init: FunctionId,
    /// The struct that each row is.
    pub row: StructId,
    /// The functions that give the defaults which a row may need. The constants that those use come before this one.
    pub defaults: Vec<FunctionId>,
}

/// Where each function's source is, and what has been renamed. The default knows nothing, as befits a bytecode file.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The braces around each function's body, by [`FunctionId`].
    pub(crate) bodies: Vec<Option<(Span, Span)>>,
    /// The statements of each function, by [`FunctionId`].
    pub statements: Vec<Statements>,
    /// The functions that are instances of generic code or of the prelude, or closures in those, in order.
    pub instances: Vec<FunctionId>,
    /// Each `was` that gives an old name.
    pub renames: Vec<Rename>,
    /// Where each type, field, variant, global and function is declared.
    pub places: IndexMap<Subject, Span>,
    /// The functions that give a variant's value or a local what it holds if a save lacks it.
    pub defaults: Vec<(Subject, FunctionId)>,
    /// The constants that are read from data tables.
    pub tables: Vec<Table>,
    /// The migrations, in the order written.
    pub migrations: Vec<Migration>,
    /// Each test that starts from a save, with the save's path and where that is written.
    pub test_saves: Vec<(FunctionId, String, Span)>,
    /// Each noted call, with the function that it is in.
    pub calls: Vec<(FunctionId, NotedCall)>,
    /// The closures of each function, global or default that has any, by its name. Each is a site, in the order of their numbers.
    pub closures: IndexMap<String, WaitMap>,
    /// The functions that are not methods or handlers, by their full names.
    pub(crate) functions: HashMap<String, FunctionId>,
    pub(crate) components: HashMap<ComponentId, Span>,
}

impl Notes {
    /// The wait map of a function, which is read again from the `sources` that were compiled.
    ///
    /// `sites` are the places of its waits and its waiting calls, in the order in which the caller numbers them.
    pub fn wait_map(&self, sources: &Sources, function: FunctionId, sites: &[Span]) -> WaitMap {
        let braces = self.bodies.get(function.index()).copied().flatten();
        let body = braces.and_then(|(open, close)| Some((open, sources.between(open, close)?)));
        WaitMap::new(body, sites)
    }

    /// The function that `fn` declares with this full name, outside any type.
    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.functions.get(name).copied()
    }

    /// Where a component is declared, unless it is the host's.
    pub fn declaration(&self, component: ComponentId) -> Option<Span> {
        self.components.get(&component).copied()
    }
}
