//! Source as the parser understands it. Nothing here has a meaning or a type yet.

use runewheel_vm::Span;

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) span: Span,
}

/// The declarations of some files.
#[derive(Default)]
pub(crate) struct Scripts {
    pub(crate) items: Vec<Item>,
    /// The names of the items that are `private`.
    pub(crate) private: Vec<Name>,
}

pub(crate) enum Item {
    Global(Global),
    Function(Function),
    Event(Event),
    Struct(RecordDeclaration),
    Component(RecordDeclaration),
    Enum(Enum),
    /// `type Name = …`
    Alias(Name, Type),
    /// A test, as a function named by its title, and the path of the save that the test starts from.
    Test(Function, Option<Name>),
    /// A migration, as a function whose name is a version.
    Migration(Function),
    /// A declaration with a syntax error. Its name is known, so that uses of it are not errors too.
    Broken(Name),
}

pub(crate) struct Global {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    pub(crate) constant: bool,
    pub(crate) ty: Option<Type>,
    pub(crate) value: Expr,
}

pub(crate) struct Event {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    pub(crate) params: Vec<Param>,
}

/// What follows `was` in a local or a parameter.
pub(crate) enum Former {
    Name(Name),
    /// The value that the local holds in a call that was waiting before the local was added.
    Value(Expr),
}

pub(crate) struct Function {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    /// The type parameters.
    pub(crate) generics: Vec<Name>,
    /// Each `was` of the function's parameters and locals.
    pub(crate) former_locals: Vec<(Name, Former)>,
    pub(crate) params: Vec<Param>,
    pub(crate) result: Option<Type>,
    /// The function's body, or `None` if it has a syntax error.
    pub(crate) body: Option<Block>,
}

pub(crate) struct Param {
    pub(crate) name: Name,
    pub(crate) ty: Type,
    pub(crate) default: Option<Expr>,
}

pub(crate) struct RecordDeclaration {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    /// The type parameters.
    pub(crate) generics: Vec<Name>,
    pub(crate) fields: Vec<Field>,
    pub(crate) needs: Vec<Param>,
    pub(crate) methods: Vec<Function>,
    pub(crate) handlers: Vec<Function>,
    /// The closing brace.
    pub(crate) end: Span,
}

/// A field, or one of a variant's values. The name of a value that has none is empty.
pub(crate) struct Field {
    pub(crate) name: Name,
    /// The names after `was`. A field that was in another component has `Component.field`.
    pub(crate) former: Vec<Name>,
    pub(crate) constant: bool,
    pub(crate) ty: Type,
    pub(crate) default: Option<Expr>,
}

pub(crate) struct Enum {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    /// The type parameters.
    pub(crate) generics: Vec<Name>,
    pub(crate) variants: Vec<Variant>,
    pub(crate) methods: Vec<Function>,
    /// The closing brace.
    pub(crate) end: Span,
}

pub(crate) struct Variant {
    pub(crate) name: Name,
    /// The names after `was`.
    pub(crate) former: Vec<Name>,
    pub(crate) values: Vec<Field>,
}

pub(crate) struct Type {
    pub(crate) kind: TypeKind,
    pub(crate) span: Span,
}

pub(crate) enum TypeKind {
    /// A name, and its type arguments.
    Named(Name, Vec<Type>),
    Optional(Box<Type>),
    Tuple(Vec<Type>),
    Range(Box<Type>, Box<Type>),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Set(Box<Type>),
    Function(Vec<Type>, Option<Box<Type>>),
}

pub(crate) struct Block {
    pub(crate) statements: Vec<Statement>,
    /// The opening brace.
    pub(crate) start: Span,
    /// The closing brace.
    pub(crate) end: Span,
}

pub(crate) enum Statement {
    Let(Box<Let>),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    Expr(Expr),
    /// A `let` with a syntax error after its name. Only a tree that is parsed for an index has any.
    Broken(Name),
}

pub(crate) struct Let {
    pub(crate) pattern: Pattern,
    pub(crate) mutable: bool,
    pub(crate) ty: Option<Type>,
    pub(crate) value: Expr,
    pub(crate) otherwise: Option<Block>,
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

pub(crate) enum ExprKind {
    Int(i64),
    Float(f64),
    Bool(bool),
    None,
    String(String),
    Interpolated(Vec<(Expr, Option<Format>)>),
    Name(Name),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    Map(Vec<(Expr, Expr)>),
    Set(Vec<Expr>),
    /// `Name { field: value }`
    Record(Name, Vec<(Name, Expr)>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    /// `value.name`, or `value.0`
    Member(Box<Expr>, Name),
    /// `optional?.rest`, where the rest starts from [`Unwrapped`](Self::Unwrapped).
    Chain(Box<Expr>, Box<Expr>),
    Unwrapped,
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// `name: value`, as an argument.
    Named(Name, Box<Expr>),
    Fork(Box<Expr>),
    ForkBlock(Box<Lambda>),
    Try(Box<Expr>),
    Lambda(Box<Lambda>),
    /// `let pattern = value`, as a condition.
    Is(Box<Pattern>, Box<Expr>),
    Block(Block),
    /// A block that stands as an operand. Where a set is wanted, `{x}` is a set of one.
    Braced(Block),
    /// Each condition with its block, and the last `else`.
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Match(Box<Expr>, Vec<Arm>),
    /// `while`, or without a condition `loop`.
    Loop(Option<Box<Expr>>, Block),
    For(Box<For>),
    /// `label: loop`
    Labelled(Name, Box<Expr>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Box<Expr>>),
}

/// The name of the argument that a block after a call is.
pub(crate) const BLOCK_ARGUMENT: &str = "{}";

/// `|params| body`, or the block of a `fork`.
pub(crate) struct Lambda {
    pub(crate) params: Vec<(Pattern, Option<Type>)>,
    pub(crate) result: Option<Type>,
    pub(crate) body: Expr,
    /// Which of its declaration's lambdas this is, counting from 1.
    pub(crate) number: u32,
    /// Its tokens as a line of a wait map, by which it is found again after an edit.
    pub(crate) text: String,
}

pub(crate) struct For {
    /// The first of two patterns: a list's index or a map's key.
    pub(crate) key: Option<Pattern>,
    pub(crate) item: Pattern,
    pub(crate) over: Expr,
    pub(crate) body: Block,
}

pub(crate) struct Arm {
    pub(crate) pattern: Pattern,
    pub(crate) guard: Option<Expr>,
    pub(crate) value: Expr,
}

/// What follows the colon in `{value:>8.2}`.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) fill: char,
    /// The alignment: 0 for left, 1 for centre, 2 for right.
    pub(crate) align: Option<i64>,
    pub(crate) width: i64,
    pub(crate) decimals: Option<i64>,
    pub(crate) hex: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Range,
    RangeInclusive,
    /// `??`
    Otherwise,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Operator {
    /// Every operator, with its symbol and how tightly it binds.
    pub(crate) const ALL: [(Self, &'static str, u8); 16] = [
        (Self::Or, "or", 1),
        (Self::And, "and", 2),
        (Self::Eq, "==", 3),
        (Self::Ne, "!=", 3),
        (Self::Lt, "<", 3),
        (Self::Le, "<=", 3),
        (Self::Gt, ">", 3),
        (Self::Ge, ">=", 3),
        (Self::Range, "..", 4),
        (Self::RangeInclusive, "..=", 4),
        (Self::Otherwise, "??", 5),
        (Self::Add, "+", 6),
        (Self::Sub, "-", 6),
        (Self::Mul, "*", 7),
        (Self::Div, "/", 7),
        (Self::Rem, "%", 7),
    ];
    /// How tightly comparisons bind. The operand of `not` holds them and all that is tighter.
    pub(crate) const COMPARISON: u8 = 3;

    pub(crate) fn compares(self) -> bool {
        Self::ALL[self as usize].2 == Self::COMPARISON
    }

    pub(crate) fn symbol(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

pub(crate) struct Pattern {
    pub(crate) kind: PatternKind,
    pub(crate) span: Span,
}

pub(crate) enum PatternKind {
    Any,
    None,
    /// A new local, a constant, or a variant without a payload.
    Name(Name),
    Literal(Expr),
    /// The ints from the first to the last, inclusive.
    Range(i64, i64),
    Tuple(Vec<Pattern>),
    /// The enum, if it is named, the variant and its payload.
    Variant(Option<Name>, Name, Vec<Pattern>),
    /// `name: pattern`, for one of a variant's values.
    Named(Name, Box<Pattern>),
    Either(Vec<Pattern>),
}
