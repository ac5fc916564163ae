//! What a host offers to scripts, without the code behind it. The checker, the linker and the reference page read this.

use std::fmt;

use indexmap::{IndexMap, IndexSet};

use crate::{Type, TypeId, Types};

/// A type as a host writes it: without a module's ids, and perhaps with variables.
#[derive(Clone, Debug, PartialEq)]
pub enum TypePattern {
    /// A type that has the same id in every module, such as [`TypeId::INT`].
    Basic(TypeId),
    /// A name from the [`Vocabulary`] of this kind.
    Name(&'static str),
    /// A component that the host declares.
    Component(&'static str),
    /// A struct or an enum that the host has declared in source of its own.
    Declared(&'static str),
    /// `a..b`
    Range(Box<TypePattern>),
    /// `T?`
    Optional(Box<TypePattern>),
    /// `[T]`
    List(Box<TypePattern>),
    /// `{K: V}`
    Map(Box<TypePattern>, Box<TypePattern>),
    /// `(A, B)`
    Tuple(Vec<TypePattern>),
    /// Any type within the bound, and the same one wherever the variable stands.
    Variable(Variable, Bound),
    /// A component's name, which binds the variable. With `true`, fields may follow: `Shot { speed: 3.0 }`.
    Settings(Variable, bool),
    /// A lambda over the receiver's elements. The native is passed the list of its results.
    Lambda(Box<TypePattern>),
}

/// The two variables that a signature can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    /// The first type variable.
    T,
    /// The second type variable.
    U,
}

/// What a [`Variable`] may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Any type.
    Any,
    /// A type that `<` compares.
    Ordered,
    /// A list, a map or a struct.
    Reference,
    /// A type that can be a map's key.
    Key,
    /// Any component.
    Component,
    /// Any event.
    Event,
    /// A type whose values mean the same in another run: they hold no component, fiber or function.
    Data,
}

/// What each [`Variable`] has been found to stand for.
pub type Bindings = [Option<TypeId>; 2];

impl TypePattern {
    /// The pattern of no value.
    pub const UNIT: Self = Self::Basic(TypeId::UNIT);
    /// The pattern of a string.
    pub const STRING: Self = Self::Basic(TypeId::STRING);

    /// Whether the pattern is made of basic types alone, and so needs nothing that a host declares.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Basic(_) => true,
            Self::Range(inner) | Self::Optional(inner) | Self::List(inner) => inner.is_plain(),
            Self::Map(key, value) => key.is_plain() && value.is_plain(),
            Self::Tuple(members) => members.iter().all(Self::is_plain),
            _ => false,
        }
    }

    /// The variable `T`, which stands for any type.
    pub const T: Self = Self::Variable(Variable::T, Bound::Any);
    /// The variable `U`, which stands for any type, independently of `T`.
    pub const U: Self = Self::Variable(Variable::U, Bound::Any);

    /// `[self]`
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    /// `self?`
    pub fn optional(self) -> Self {
        Self::Optional(Box::new(self))
    }

    /// Whether `ty` matches this pattern. Variables are bound on the way.
    pub fn matches(&self, types: &mut Types, ty: TypeId, bindings: &mut Bindings) -> bool {
        let mut bind = |variable: &Variable, ty| *bindings[*variable as usize].get_or_insert(ty) == ty;
        match (self, types[ty].clone()) {
            (Self::Basic(basic), _) => *basic == ty,
            (Self::Name(kind), Type::Name(found)) => *kind == found,
            (Self::Component(name), Type::Component(id)) => types.hosted(name) == Some(id),
            (Self::Declared(name), _) => types.declared(name) == Some(ty),
            (Self::Variable(variable, bound), found) => {
                let fits = match bound {
                    Bound::Any => true,
                    Bound::Ordered => types.is_ordered(ty),
                    Bound::Reference => matches!(found, Type::List(_) | Type::Map(..) | Type::Struct(_)),
                    Bound::Key => types.is_key(ty),
                    Bound::Component => matches!(found, Type::Component(_)),
                    Bound::Event => matches!(found, Type::Event(..)),
                    Bound::Data => types.is_data(ty),
                };
                fits && bind(variable, ty)
            }
            (Self::Settings(variable, with_fields), Type::Settings(id, fields)) => {
                (*with_fields || fields.is_empty()) && bind(variable, types.intern(Type::Component(id)))
            }
            (Self::Range(inner), Type::Range(found))
            | (Self::Optional(inner), Type::Optional(found))
            | (Self::List(inner) | Self::Lambda(inner), Type::List(found)) => inner.matches(types, found, bindings),
            (Self::Map(key, value), Type::Map(found_key, found_value)) => {
                key.matches(types, found_key, bindings) && value.matches(types, found_value, bindings)
            }
            (Self::Tuple(members), Type::Tuple(found)) => {
                members.len() == found.len()
                    && members.iter().zip(found).all(|(it, ty)| it.matches(types, ty, bindings))
            }
            _ => false,
        }
    }

    /// The type that this pattern stands for, once its variables are bound.
    pub fn resolve(&self, types: &mut Types, bindings: &Bindings) -> Option<TypeId> {
        let mut resolve = |pattern: &Self| pattern.resolve(types, bindings);
        let ty = match self {
            Self::Basic(basic) => return Some(*basic),
            Self::Variable(variable, _) => return bindings[*variable as usize],
            Self::Declared(name) => return types.declared(name),
            Self::Settings(..) => return None,
            Self::Name(kind) => Type::Name((*kind).into()),
            Self::Range(bound) => Type::Range(resolve(bound)?),
            Self::Optional(payload) => Type::Optional(resolve(payload)?),
            Self::List(element) | Self::Lambda(element) => Type::List(resolve(element)?),
            Self::Map(key, value) => Type::Map(resolve(key)?, resolve(value)?),
            Self::Tuple(members) => Type::Tuple(members.iter().map(resolve).collect::<Option<_>>()?),
            Self::Component(name) => Type::Component(types.hosted(name)?),
        };
        Some(types.intern(ty))
    }
}

impl fmt::Display for TypePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Basic(basic) => f.write_str(&Types::default().name(*basic)),
            Self::Name(name) | Self::Component(name) | Self::Declared(name) => f.write_str(name),
            Self::Range(bound) => write!(f, "{bound}..{bound}"),
            Self::Optional(payload) => write!(f, "{payload}?"),
            Self::List(element) => write!(f, "[{element}]"),
            Self::Map(key, value) if **value == Self::UNIT => write!(f, "{{{key}}}"),
            Self::Map(key, value) => write!(f, "{{{key}: {value}}}"),
            Self::Tuple(members) => {
                write!(f, "({})", members.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Variable(_, Bound::Event) => f.write_str("event"),
            Self::Variable(variable, _) => write!(f, "{variable:?}"),
            Self::Settings(variable, false) => write!(f, "component {variable:?}"),
            Self::Settings(variable, true) => write!(f, "component {variable:?} {{ … }}"),
            Self::Lambda(result) => write!(f, "|T| {result}"),
        }
    }
}

/// How a script calls a native.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `distance(a, b)`
    Function,
    /// `list.len()`
    Method,
    /// `actor.breed`
    Property,
    /// A native that the compiler calls for `==`, `map[key]` and the like.
    Operator,
}

/// What calling a native does besides giving a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// No effect: the result follows from the arguments.
    Pure,
    /// The native reads the host.
    Reads,
    /// The native changes its first argument.
    ChangesReceiver,
    /// The native changes the host.
    Changes,
    /// The native advances the host's random number generator.
    Random,
    /// The native draws on the screen.
    Draws,
    /// The native always faults.
    Fails,
}

/// A set of [`Effect`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    /// What no script may do outside a frame's drawing.
    pub const DRAWING: Self = Self::of(&[Effect::Draws]);
    /// What no script may do while a frame is drawn.
    pub const ACTING: Self = Self::of(&[Effect::Changes, Effect::Random]);
    /// What a debugger's expression may not do.
    pub const NOT_READING: Self = Self::of(&[Effect::Changes, Effect::Random, Effect::Draws]);
    /// What the value of a constant or a default may not do.
    pub const IMPURE: Self = Self::of(&[Effect::Reads, Effect::Changes, Effect::Random, Effect::Draws]);

    /// The set of these effects.
    pub const fn of(effects: &[Effect]) -> Self {
        match effects {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// Whether the two sets have an effect in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// How a native is run when that is not by a call with the whole context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inline {
    /// The result is the arguments, side by side.
    Pack,
    Len,
    IsEmpty,
    Push,
    /// `pop` of a list whose elements are one slot each. Other lists take the call.
    Pop,
    Abs,
    Min,
    Max,
    ToFloat,
    ToInt,
    Sqrt,
    Unwrap,
    /// `==` of two strings. Other types take the call.
    Equal,
    /// An operation on a [narrow](crate::Heap::entry) map. Other maps take the call.
    Entry(crate::heap::EntryOp),
    BitAnd,
    BitOr,
    BitXor,
    /// A shift by a constant. Any other is a [direct](Self::Direct) call.
    ShiftLeft,
    ShiftRight,
    /// `floor` of a float, or of each member of a vector.
    Floor,
    /// `clamp` between constants that are the right way round. Any other takes the call.
    Clamp,
    Dot,
    Length,
    Normalized,
    Distance,
    /// A call that passes the slots by value.
    Direct,
}

/// A native as scripts see it.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The native's name. A method's or a property's starts with a dot.
    pub name: String,
    /// How a script calls the native.
    pub style: Style,
    /// Each parameter's name and type. A method's receiver is the first.
    pub params: Vec<(String, TypePattern)>,
    /// Whether the last parameter is given any number of times, each of its own type.
    pub variadic: bool,
    /// How the checker passes the arguments that are written.
    pub passing: Passing,
    /// The type that the native returns.
    pub result: TypePattern,
    /// What the native does besides giving a result.
    pub effect: Effect,
    /// The heading that the native has on the reference page.
    pub section: &'static str,
    /// What the native does, in a sentence or two.
    pub doc: String,
    pub(crate) inline: Option<Inline>,
}

/// How the arguments that a call has are passed to a native.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Each is passed for its parameter.
    Plain,
    /// The variadic ones have names of the caller's choice. Each is passed as its name and then its value.
    Named,
    /// The only one is a string literal. The native is called for each piece of its text, and the values in between stay as they are.
    Template,
}

impl Signature {
    /// Whether only the prelude can call the native.
    pub fn is_internal(&self) -> bool {
        self.name.starts_with("__")
    }

    /// The type pattern of the argument at `position`, and whether that is one of the variadic ones.
    pub fn param(&self, position: usize) -> Option<(&TypePattern, bool)> {
        let fixed = self.params.len() - usize::from(self.variadic);
        self.params.get(position.min(fixed)).map(|(_, pattern)| (pattern, position >= fixed))
    }

    /// Whether the native takes `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        count == self.params.len() || (self.variadic && count + 1 >= self.params.len())
    }

    /// The result type of a call with arguments of these types, if the native takes those.
    pub fn apply(&self, types: &mut Types, arguments: &[TypeId]) -> Option<TypeId> {
        let mut bindings = Bindings::default();
        for (position, &ty) in arguments.iter().enumerate() {
            let (pattern, variadic) = self.param(position)?;
            let bindings = if variadic { &mut Bindings::default() } else { &mut bindings };
            pattern.matches(types, ty, bindings).then_some(())?;
        }
        self.takes(arguments.len()).then(|| self.result.resolve(types, &bindings))?
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut params = &self.params[..];
        if let (Style::Method | Style::Property, Some((_, receiver))) = (self.style, self.params.first()) {
            write!(f, "{receiver}")?;
            params = &params[1..];
        }
        f.write_str(&self.name)?;
        if self.style != Style::Property {
            let params: Vec<_> = params.iter().map(|(name, pattern)| format!("{name}: {pattern}")).collect();
            write!(f, "({}{})", params.join(", "), if self.variadic { ", …" } else { "" })?;
        }
        if self.result == TypePattern::Basic(TypeId::UNIT) { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

/// What joins a namespace to a name in it, as in `hornets::sting`.
pub const QUALIFIER: &str = "::";

/// What joins a private name to its file, as in `count@menu`.
pub const PRIVATE: char = '@';

/// A name as it is written in its own namespace.
pub fn plain_name(name: &str) -> &str {
    // In `Stack<hornets::Egg>` it is the argument that is a mod's.
    name.split_once(QUALIFIER).filter(|(owner, _)| !owner.contains('<')).map_or(name, |(_, plain)| plain)
}

/// The things of one kind that a host knows by name, such as its breeds. A value is a position in this list.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The names, in order.
    pub names: IndexSet<String>,
    /// Whether the checker lets other names pass, to fault only if they are used.
    pub open: bool,
    /// Where a user adds a name of this kind, as help for when there are none.
    pub source: &'static str,
    /// Names that a user has reason to expect, such as those of files, each with why it is not among `names`.
    pub unusable: IndexMap<String, String>,
}

/// Everything that a host offers to scripts.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The natives. Overloads are tried in this order.
    pub natives: Vec<Signature>,
    /// The vocabularies, by the name of their type.
    pub vocabularies: IndexMap<&'static str, Vocabulary>,
    /// The components that the host declares, with their fields. A later release may only add fields at the end.
    pub components: Vec<(&'static str, Vec<(&'static str, TypePattern)>)>,
    /// The events that the host sends, with their parameters.
    pub events: Vec<HostEvent>,
    /// The names in the host's data. A function so named may reach a field, and so counts as used as a value.
    pub mentioned: IndexSet<String>,
    /// The names that the game's own data gives to fields, each after its field's name.
    pub given: IndexSet<(String, String)>,
    /// The names of the natives whose calls the host wants to be told of, with their literal arguments. One
    /// such as `Animation.tag` stands for setting that field to a literal.
    pub noted: &'static [&'static str],
    /// The host's own part of the prelude, in Spell.
    pub prelude: &'static str,
    /// Whether the host fills the constants whose value is `table(…)`.
    pub has_tables: bool,
}

/// An event that the host sends, and that scripts can only handle.
#[derive(Clone, Debug)]
pub struct HostEvent {
    /// The event's name, which follows `on`.
    pub name: &'static str,
    /// The handler's parameters.
    pub params: Vec<(&'static str, TypePattern)>,
    /// What the handler may do.
    pub rights: Rights,
    /// Whether no script may declare an event of this name. Any other can be hidden, so adding it breaks nothing.
    pub is_reserved: bool,
}

/// What a handler may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rights {
    /// The handler may change the state, and wait.
    Waits,
    /// The handler may change the state, but not wait.
    Acts,
    /// The handler may only read the state and draw.
    Draws,
}
