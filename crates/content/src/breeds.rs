//! Breeds. Their files are read first, for the names that scripts may use. Once the scripts have declared the
//! components, each breed is resolved into the values that its actors start with.

mod changes;
mod conflicts;
mod edit;
mod explain;
mod json;
mod lineage;
mod outline;
mod overrides;
mod properties;
mod resolve;
mod tune;
mod values;
mod written;

use runewheel_lang::{Notes, Sources};
use runewheel_vm::{ComponentId, Interface, Module, Span, Value};
use runewheel_world::{BreedId, GroupId};

use self::changes::Changes;
pub use self::explain::Explainer;
pub use self::resolve::CopyBudget;
pub use self::written::BreedFiles;

/// The default of each field, if it has one.
#[derive(Default)]
pub struct Defaults {
    /// The defaults of each component's fields, by [`ComponentId`].
    pub components: Vec<Vec<Option<Value>>>,
    /// The defaults of each struct's fields, by [`StructId`](runewheel_vm::StructId).
    pub structs: Vec<Vec<Option<Value>>>,
    /// The defaults of variants' values and of locals.
    pub values: indexmap::IndexMap<runewheel_vm::Subject, Value>,
}

impl Defaults {
    /// Stands for a value that an error has kept from being known. Whatever is done to it succeeds.
    pub const UNKNOWN: Value = Value::Handle(u64::MAX);
}

/// What breeds are checked against.
pub struct Schemas<'a> {
    /// The scripts' declarations.
    pub module: &'a Module,
    /// Where the scripts' declarations are.
    pub notes: &'a Notes,
    /// The files that breeds are written in, for their namespaces.
    pub sources: &'a Sources,
    /// The names of breeds, groups, images and actions.
    pub interface: &'a Interface,
    /// Each of the engine's components that needs a sibling, with that sibling.
    pub hosted_needs: &'a [(&'a str, &'a str)],
    /// The default of each field.
    pub defaults: &'a Defaults,
    /// Tells whether a name may be that of a component whose declaration has an error.
    pub is_unreadable: &'a dyn Fn(&str) -> bool,
    /// Whether an unknown component may be one in Rust that has not been registered.
    pub is_rust_game: bool,
    /// The budget that bounds the work of resolving. It starts as the default.
    pub room: CopyBudget,
}

/// A breed with all that it inherits.
pub struct Breed {
    /// The breed's name, as written.
    pub name: String,
    /// Where the breed is written.
    pub span: Span,
    /// Whether the breed cannot be spawned.
    pub is_abstract: bool,
    /// The group of the breed's actors.
    pub group: Option<GroupId>,
    /// The breed's ancestors in the order in which they apply, and last the breed itself.
    pub lineage: Vec<BreedId>,
    /// The breed's descendants that can be spawned, in the order in which they are written.
    pub descendants: Vec<BreedId>,
    /// The breed's components, in the order in which they are updated.
    pub components: Vec<Component>,
    parents: Vec<BreedId>,
    /// What the breed's own table says, and then what each patch does.
    changes: Vec<Changes>,
}

impl Breed {
    /// The name of the breed that the engine adds for levels. Listings leave it out.
    pub const OF_MAPS: &str = "(map)";

    /// Where each of the breed's patches is, in words.
    fn patches(&self, sources: &Sources) -> impl DoubleEndedIterator<Item = String> {
        self.changes[1..].iter().map(|patch| {
            let by =
                sources.namespace(patch.span.file).owner().map_or(String::new(), |it| format!(" by the mod `{it}`"));
            format!("`{}` is patched{by} at {}", self.name, sources.place(patch.span))
        })
    }

    /// The places of the breed's own table and of its patches.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.changes.iter().map(|changes| changes.span)
    }
}

/// One component of a [`Breed`].
#[derive(Clone, Debug)]
pub struct Component {
    /// The component's type.
    pub id: ComponentId,
    /// Every field's value. Only an abstract breed may lack one.
    pub fields: Vec<Option<Value>>,
}
