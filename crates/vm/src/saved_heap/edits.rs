//! What an edit has changed since an image was written, and the harm that comes of it.

use std::rc::Rc;

use crate::{Fault, FunctionId, Value};

/// A kind of thing that an image knows by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A struct or an enum.
    Type,
    /// A component.
    Component,
    /// `Item.price`, or a variant's value, as in `Potion.Healing.amount`.
    Field,
    /// `Soil.Moss`
    Variant,
    /// A global.
    Variable,
    /// `tend`, `Plant.water` or `Plant.on start`
    Function,
    /// `tend.count`
    Local,
    /// One of the host's own, such as a breed. This is the name of its type.
    Name(String),
}

/// Something that an image knows by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// What it is.
    pub kind: Kind,
    /// Its full name, after those of all that it is in.
    pub path: String,
}

impl Kind {
    /// The subject of this kind that has this path.
    pub fn named(self, path: impl Into<String>) -> Subject {
        Subject { kind: self, path: path.into() }
    }

    /// The subject of this kind that has this name in `owner`.
    pub fn inside(self, owner: &str, name: &str) -> Subject {
        self.named([owner, ".", name].concat())
    }

    /// What messages call it.
    pub fn noun(&self) -> String {
        match self {
            Self::Name(kind) => kind.to_lowercase(),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} `{}`", self.kind.noun(), self.path)
    }
}

/// What stands for a saved [`Subject`] now.
pub struct Successor {
    /// Its path.
    pub path: String,
    /// Whether it was declared to take the place of one that is gone, so that what it has no room for is no harm.
    pub is_replacement: bool,
}

/// What an edit has done to a [`Subject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// It is gone, and nothing says what became of it.
    Gone,
    /// Its type cannot hold the saved value.
    Retyped,
    /// It is a field that has moved to a component which the actor lacks.
    Moved,
    /// It holds a map, two of whose keys have become one.
    Merged,
    /// It is new, and has no default.
    Added,
    /// It is a function whose waiting call cannot go on.
    Rewritten,
}

/// Why something cannot be kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// What was edited. For a changed type it is only known once the value's place is.
    pub subject: Option<Subject>,
    /// How.
    pub change: Change,
    /// A clause, such as "the variant `Soil.Moss` is gone".
    pub text: String,
    /// Whether no image is made to do without the subject.
    pub refuses: bool,
}

/// Something in an image that could not be kept as it was.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Harm {
    /// The edit.
    pub cause: Cause,
    /// What came of it, such as "`gold` starts afresh".
    pub outcome: String,
    /// The variable or the field that lost its value, or the function that was started again or ended.
    pub victim: Option<Subject>,
}

impl Harm {
    /// The harm that `cause` does to `victim`.
    pub fn new(cause: &Cause, victim: Option<&Subject>, outcome: impl Into<String>) -> Self {
        let cause = Cause { subject: cause.subject.as_ref().or(victim).cloned(), ..cause.clone() };
        Self { cause, outcome: outcome.into(), victim: victim.cloned() }
    }
}

impl std::fmt::Display for Harm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cause.refuses {
            true => f.write_str(&self.cause.text),
            false => write!(f, "{}, because {}", self.outcome, self.cause.text),
        }
    }
}

/// Why something in an image could not be read.
#[derive(Clone, Debug)]
pub enum Loss {
    /// An edit has left no room for this value. Its place may be given another.
    Misfit(Rc<Cause>),
    /// The value is declared to be gone. What holds it does without, and that is no harm.
    Dropped,
    /// The image as a whole cannot be used with this program.
    Refused(String),
    /// No program would have written this.
    Invalid(&'static str),
}

impl Cause {
    /// A cause that an image can be read in spite of.
    pub fn new(subject: Option<Subject>, change: Change, text: impl Into<String>) -> Self {
        Self { subject, change, text: text.into(), refuses: false }
    }

    /// That `subject` is gone.
    pub fn gone(subject: Subject) -> Self {
        let text = format!("{subject} is gone");
        Self::new(Some(subject), Change::Gone, text)
    }
}

impl From<Cause> for Loss {
    fn from(cause: Cause) -> Self {
        Self::Misfit(cause.into())
    }
}

impl From<Fault> for Loss {
    fn from(_: Fault) -> Self {
        Self::Refused("it holds more than this game's scripts may (limits.memory)".into())
    }
}

/// What the host knows of how the program has changed since an image was written.
pub trait Edits {
    /// What a saved subject has become, among the paths for which `exists` holds.
    ///
    /// A field, a variant or a local is named after what its owner is called now.
    fn find(&self, saved: &Subject, exists: &dyn Fn(&str) -> bool) -> Result<Successor, Loss>;

    /// Whether [`find`](Self::find) ever gives [`Loss::Dropped`].
    fn has_drops(&self) -> bool;

    /// Whether an owner that is not a name can be one of the host's.
    fn is_owner(&self, owner: u64) -> bool;

    /// The value that a struct's field, a variant's value or a local has if an image lacks it.
    fn default(&self, subject: &Subject) -> Option<&Value>;

    /// The wait site that a function's saved one has become, unless that is in doubt.
    fn counterpart(&self, function: FunctionId, site: u32) -> Option<u32>;

    /// Whether a function may use a local after one of its present wait sites.
    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool;

    /// Whether an earlier edit gave a saved local a blank value, which the function as it is now might take for a real one.
    fn may_be_blank(&self, function: FunctionId, local: &str) -> bool;
}
