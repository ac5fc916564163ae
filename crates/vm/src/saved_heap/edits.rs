//! What an edit has changed since a heap was saved, and the harm that comes of it.

use std::rc::Rc;

use crate::{Fault, FunctionId, TypeId, Value};

/// A kind of thing that a saved heap knows by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A struct or an enum.
    Type,
    /// A component.
    Component,
    /// A field, as in `Item.price`, or a variant's value, as in `Potion.Healing.amount`.
    Field,
    /// A variant, as in `Soil.Moss`.
    Variant,
    /// A global variable.
    Variable,
    /// A function, a method or a handler: `tend`, `Plant.water` or `Plant.on start`.
    Function,
    /// A local, as in `tend.count`.
    Local,
    /// Something that the host knows by name, such as a breed. The string is the name of its type.
    Name(String),
}

/// Something that a saved heap knows by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// The subject's kind.
    pub kind: Kind,
    /// The subject's full name, after those of all that it is in.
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

    /// What messages call this kind of subject.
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
    /// The successor's path.
    pub path: String,
    /// Whether the successor is declared to replace a subject that is gone, so what it has no room for is no harm.
    pub is_replacement: bool,
}

/// What an edit has done to a [`Subject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// The subject is gone, and nothing says what became of it.
    Gone,
    /// The subject's type cannot hold the saved value.
    Retyped,
    /// The subject is a field that has moved to a component which the actor lacks.
    Moved,
    /// The subject holds a map, two of whose keys have become one.
    Merged,
    /// The subject is new, and has no default.
    Added,
    /// The subject is a function whose waiting call cannot go on.
    Rewritten,
}

/// Why something cannot be kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// What was edited. For a changed type it is only known once the value's place is.
    pub subject: Option<Subject>,
    /// What the edit did to the subject.
    pub change: Change,
    /// The cause as a clause, such as "the variant `Soil.Moss` is gone".
    pub text: String,
    /// Whether the whole saved heap is refused, instead of being made to do without the subject.
    pub refuses: bool,
}

/// Something in a saved heap that could not be kept as it was.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Harm {
    /// The edit that did the harm.
    pub cause: Cause,
    /// What came of the edit, such as "`gold` starts afresh".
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

    /// The harm of a table's row being gone, for those who hold it.
    pub fn to_row(cause: &Cause) -> Self {
        Self::new(cause, None, "a row no longer follows its table")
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

/// Why something in a saved heap could not be read.
#[derive(Clone, Debug)]
pub enum Loss {
    /// An edit has left no room for this value. Its place may be given another.
    Misfit(Rc<Cause>),
    /// The value is declared to be gone. What holds it does without, and that is no harm.
    Dropped,
    /// The saved heap as a whole cannot be used with this program.
    Refused(String),
    /// The saved heap holds something that no program would have written.
    Invalid(&'static str),
}

impl Cause {
    /// A cause that a saved heap can be read in spite of.
    pub fn new(subject: Option<Subject>, change: Change, text: impl Into<String>) -> Self {
        Self { subject, change, text: text.into(), refuses: false }
    }

    /// The cause that `subject` is gone.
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

/// What the host knows of how the program has changed since a heap was saved.
pub trait Edits {
    /// What a saved subject has become, among the paths for which `exists` holds.
    ///
    /// A field, a variant or a local is named after what its owner is called now.
    fn find(&self, saved: &Subject, exists: &dyn Fn(&str) -> bool) -> Result<Successor, Loss>;

    /// The name among the program's constants of the table's row that had a key, and is of this type now. Without one the
    /// saved row stays as it is, and that is no harm.
    fn row(&self, key: &str, ty: TypeId) -> Result<Option<&str>, Loss>;

    /// Whether [`find`](Self::find) ever gives [`Loss::Dropped`].
    fn has_drops(&self) -> bool;

    /// Whether an owner that is not a name can be one of the host's.
    fn is_owner(&self, owner: u64) -> bool;

    /// The value that a struct's field, a variant's value or a local has if a saved heap lacks it.
    fn default(&self, subject: &Subject) -> Option<&Value>;

    /// The wait site that a function's saved one has become, unless that is in doubt.
    fn counterpart(&self, function: FunctionId, site: u32) -> Option<u32>;

    /// Whether a function may use a local after one of its present wait sites.
    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool;

    /// Whether an earlier edit gave a saved local a placeholder, which the function might now take for a real value.
    fn may_be_blank(&self, function: FunctionId, local: &str) -> bool;
}
