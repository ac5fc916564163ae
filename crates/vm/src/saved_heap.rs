//! Scripts' state in a form that outlives the program that made it.
//!
//! A saved heap describes itself: it has its own table of types, and everything else in it is a name. It holds no
//! program counter, register or address. Reading it converts each value to the type that its place has now.

mod audit;
mod calls;
mod closures;
mod constant_index;
mod edits;
mod fits;
mod read;
mod records;
mod write;

use serde::{Deserialize, Serialize};

pub use self::audit::{Possible, PossibleFunction};
pub use self::calls::Revived;
pub use self::constant_index::ConstantIndex;
pub use self::edits::{Cause, Change, Edits, Harm, Kind, Loss, Subject, Successor};
pub use self::read::HeapReader;
pub use self::write::{HeapWriter, UsedFunctions};
use crate::type_table::TypeTable;
use crate::{TypeId, Types, validate};

/// An owner of components that the host must never have.
pub(crate) const NOBODY: u64 = u64::MAX;

/// Values side by side, laid out by a saved heap's types. A name, a function, or an owner below 2³² is a position in
/// the saved heap's names; a string or an object is its position in the saved heap plus 1.
///
/// A closure that has captured something is the object of its captures in the high half, and in the low half the
/// [`SavedSite`] of its start, whose last locals name them.
///
/// A fiber is, for each call from the outermost, its position among the [`SavedSite`]s and then its locals.
pub type Slots = Vec<u64>;

/// The names of each variant's values, by enum and by variant.
pub type Labels = Vec<Vec<Vec<String>>>;

/// The variables of a program, and all that they and the host's [`Slots`] refer to. The order of the fields of this and
/// of its parts is the format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedHeap {
    types: TypeTable,
    names: Vec<String>,
    /// Each string, with whether it was part of the program.
    strings: Vec<(String, bool)>,
    objects: Vec<Object>,
    places: Vec<SavedSite>,
    /// Each variable's name, its type and its value.
    pub variables: Vec<(String, TypeId, Slots)>,
    /// The names of variants' values, which the host stores apart. Without them a variant's values go by position.
    #[serde(skip)]
    pub labels: Labels,
}

impl SavedHeap {
    /// A saved heap that has no values, only the types, the names and the wait sites that some could have. It is for an
    /// [audit](HeapReader::audit).
    pub fn without_values(
        types: &Types,
        variables: Vec<(String, TypeId)>,
        names: Vec<String>,
        places: Vec<SavedSite>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, ty)| (name, ty, vec![0; types.width(ty)])).collect();
        Self { names, places, variables, ..Self::of_types(types) }
    }

    /// The names of the functions, the breeds and the like that the saved values refer to.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    fn of_types(types: &Types) -> Self {
        let has_labels = types.enums.iter().flat_map(|it| &it.labels).flatten().any(|label| !label.is_empty());
        let labels = types.enums.iter().filter(|_| has_labels).map(|it| it.labels.clone()).collect();
        Self { types: TypeTable::new(types).without_defaults(), labels, ..Self::default() }
    }

    /// The saved heap's types, once they have been validated.
    pub fn types(&self) -> Result<Types, Loss> {
        let mut types = self.types.to_types().map_err(Loss::Invalid)?;
        validate::types(&types).map_err(Loss::Invalid)?;
        types.enums.iter_mut().zip(&self.labels).for_each(|(it, labels)| it.labels.clone_from(labels));
        Ok(types)
    }
}

/// A list, a map, a struct, an enum's payload or a closure's captures.
#[derive(Clone, Serialize, Deserialize)]
struct Object {
    /// The object's type. For a payload, that is its tuple.
    ty: TypeId,
    is_frozen: bool,
    origin: Option<Origin>,
    /// The object's elements, its keys and values, or its fields.
    slots: Slots,
}

/// Which of the program's constant objects a saved object is, so that it is still that very object after a load.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Origin {
    /// The position in the saved names of the constant that the object is in.
    root: u32,
    /// A hash of all that the object holds, or 0 if it is its constant's whole value.
    content_hash: u64,
    /// How many earlier objects of the same constant are alike.
    duplicate_index: u32,
}

/// A wait site at which saved calls are suspended.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedSite {
    /// The name of the function.
    pub function: String,
    /// Which of the function's wait sites this is, counting from 1. At 0 the call has yet to start.
    pub site: u32,
    /// How many of the locals are parameters.
    pub params: u32,
    /// Every local in scope, outermost first.
    pub locals: Vec<(String, TypeId)>,
}
