//! What each name in some scripts stands for, as the checker finds it. An editor's questions are answered from this.
//!
//! An index is made of whatever can be read: a statement with an error is passed over, and the rest of its function is not.

mod declarations;

use std::collections::BTreeMap;

use hashbrown::HashMap;
use runewheel_vm::{FileId, Interface, Span, TypeId, Types};

pub use self::declarations::{Declaration, SymbolKind};
use crate::check::Checker;
use crate::{Diagnostics, Sources, parse};

/// What an editor puts at the cursor, inside a name or a string, to learn what may stand there.
pub const CURSOR: &str = "spellcursor";

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// What is declared with its name at this place.
    Declared(Span),
    /// Some overloads, by their positions among the interface's natives.
    Natives(Vec<usize>),
    /// Something else of the host's or of the language's, with the text that describes it.
    BuiltIn(String),
    /// A breed, an image or the like: its kind, and its full name.
    Named(String, String),
}

/// One use of a name, or its declaration.
#[derive(Clone, Debug)]
pub struct Reference {
    /// What the name stands for.
    pub target: Target,
    /// The type of its value, if it is a variable or a field.
    pub ty: Option<TypeId>,
}

/// Something that may be written at the [`CURSOR`].
#[derive(Clone, Debug)]
pub struct Completion {
    /// The name.
    pub label: String,
    /// What kind of thing it is, unless its declaration tells.
    pub kind: Option<SymbolKind>,
    /// What it stands for.
    pub reference: Reference,
    /// How far it is declared from the cursor, from 0 for a local to 3 for a native.
    pub distance: u8,
}

/// The names of some scripts.
#[derive(Default)]
pub struct Index {
    /// The types that the references name.
    pub types: Types,
    /// What scripts declare, by the places of the names.
    pub declarations: BTreeMap<Span, Declaration>,
    /// Each name by its place, and by whether it labels a value as a field or a parameter. In `Point { x }` it is both.
    pub references: BTreeMap<(Span, bool), Reference>,
    /// Where each field, method and variant of a type is declared.
    pub members: HashMap<TypeId, HashMap<String, Span>>,
    /// Where each type and each function is declared, by its full name.
    pub globals: HashMap<String, Span>,
    /// The constants that are read from data tables.
    pub tables: Vec<crate::Table>,
    /// What may stand at the [`CURSOR`].
    pub completions: Vec<Completion>,
}

/// Indexes `files`, and adds the prelude to `sources`. With a `focus`, no function's body is read but the one around that.
pub fn index(sources: &mut Sources, files: &[FileId], interface: &Interface, focus: Option<Span>) -> Index {
    let (prelude, errors) = (crate::add_prelude(sources, interface), &mut Diagnostics::ignored());
    let scripts = parse::parse_for_editor(sources, files.iter().chain([&prelude]), focus.map(|it| it.file), None);
    let index = Index { declarations: declarations::of(&scripts.items, sources), ..Index::default() };
    Checker::new(&scripts, prelude, sources, interface, errors).make_index(&scripts.items, index, focus)
}

impl Index {
    /// The names at a place, or that end just before it. A label comes last.
    pub fn at(&self, place: Span) -> impl Iterator<Item = (Span, &Reference)> {
        let line = (Span { column: 0, len: 0, ..place }, false)..(Span { len: u32::MAX, ..place }, true);
        let last = self.references.range(line).next_back().map(|(&(span, _), _)| span);
        let span = last.filter(|span| place.column <= span.column + span.len);
        span.into_iter()
            .flat_map(|span| self.references.range((span, false)..=(span, true)))
            .map(|(key, it)| (key.0, it))
    }
}
