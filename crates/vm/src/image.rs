//! Scripts' state in a form that outlives the program that made it.
//!
//! An image describes itself: it has its own table of types, and everything else in it is a name. It holds no program
//! counter, register or address. Reading it converts each value to the type that its place has now.

mod calls;
mod landmarks;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use self::calls::Revived;
pub use self::landmarks::Landmarks;
pub use self::read::{FieldSource, ImageReader};
pub use self::write::ImageWriter;
use crate::file::TypeTable;
use crate::{FunctionId, StructId, TypeId, Value};

/// An owner of components that the host must never have.
pub(crate) const NOBODY: u64 = u64::MAX;

/// Values side by side, laid out by an image's types. A name, a function, or an owner below 2³² is a position in the
/// image's names; a string or an object is its position in the image plus 1.
///
/// A waiting script is, for each call from the outermost, its position in the image's places and then its locals.
pub type Slots = Vec<u64>;

/// The variables of a program, and all that they and the host's [`Slots`] refer to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Image {
    types: TypeTable,
    names: Vec<String>,
    /// Each with whether it was part of the program.
    strings: Vec<(String, bool)>,
    objects: Vec<Object>,
    places: Vec<SavedSite>,
    variables: Vec<(String, TypeId, Slots)>,
}

/// A list, a map, a struct or an enum's payload.
#[derive(Clone, Serialize, Deserialize)]
struct Object {
    /// For a payload, its tuple.
    ty: TypeId,
    is_frozen: bool,
    origin: Option<Origin>,
    /// Its elements, its keys and values, or its fields.
    slots: Slots,
}

/// Which of the program's constant objects one is, so that it is still that very object when it has been read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Origin {
    /// The name of the constant that it is in.
    root: u32,
    /// A hash of all that it holds, or 0 if it is that constant's whole value.
    likeness: u64,
    /// How many objects of that constant before it are alike.
    twins: u32,
}

/// Where some calls wait.
#[derive(Clone, Serialize, Deserialize)]
struct SavedSite {
    function: String,
    site: u32,
    /// How many of the locals are parameters.
    params: u32,
    /// Every local in scope, outermost first.
    locals: Vec<(String, TypeId)>,
}

/// Why something in an image could not be read.
#[derive(Clone, Debug)]
pub enum Loss {
    /// An edit has left no room for this value. Its place may be given another.
    Misfit(String),
    /// The image as a whole cannot be used with this program.
    Refused(String),
    /// No program would have written this.
    Invalid(&'static str),
}

impl From<crate::Fault> for Loss {
    fn from(_: crate::Fault) -> Self {
        Self::Refused("it holds more than this game's scripts may (limits.memory)".into())
    }
}

/// What the host knows of how the program has changed since an image was written.
pub trait Edits {
    /// The value that a saved name of this kind has now.
    fn name(&self, kind: &str, name: &str) -> Result<u64, Loss>;

    /// Whether an owner that is not a name can be one of the host's.
    fn is_owner(&self, owner: u64) -> bool;

    /// What a field of `owner` used to be called. A variable's owner is `""`.
    fn former_names(&self, owner: &str, name: &str) -> &[String];

    /// The default of a struct's field.
    fn default(&self, id: StructId, field: usize) -> Option<&Value>;

    /// The wait site that a function's saved one has become, unless that is in doubt.
    fn counterpart(&self, function: FunctionId, site: u32) -> Option<u32>;

    /// Whether a function may use a local after one of its present wait sites.
    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool;

    /// Whether an earlier edit gave a saved local a blank value, which the function as it is now might take for a real one.
    fn may_be_blank(&self, function: FunctionId, local: &str) -> bool;
}
