//! What the checker makes of a function: a small typed tree in which every name is resolved and all sugar is gone.

use runewheel_vm::{Op, Span, StringId, TypeId};

/// A local or a temporary, numbered within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local(pub(crate) usize);

#[derive(Clone)]
pub(crate) struct Expr {
    pub(crate) node: Node,
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
    /// Whether the expression never ends normally. It can then stand for a value of any type.
    pub(crate) diverges: bool,
    /// For arithmetic on int literals alone, its value when those serve as floats.
    pub(crate) as_float: Option<f64>,
    /// For int arithmetic, the first division in it that may round.
    pub(crate) quotient: Option<Span>,
    /// Where the statement starts that the expression stands for, if it does. A debugger stops there.
    pub(crate) statement: Option<Span>,
}

#[derive(Clone)]
pub(crate) enum Node {
    /// Evaluates the operands, and applies the instruction.
    Op(Op, Vec<Expr>),
    /// Evaluates a list, and appends each element.
    Fill(Box<Expr>, Vec<Expr>),
    Load(Local),
    Store(Local, Box<Expr>),
    /// Keeps a value until the end of the block or branch. As a condition it always holds.
    Bind(Local, Box<Expr>),
    /// A condition that holds if an optional has a value, which it then binds.
    Unwrap(Local, Box<Expr>),
    /// Conditions that must all hold. Each sees what those before it have bound.
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    /// Goes on with what the condition has bound, or else runs something that diverges.
    Guard(Box<Expr>, Box<Expr>),
    /// A block's statements, and then its value.
    Block(Vec<Expr>, Option<Box<Expr>>),
    /// The first branch whose condition holds, or else the last part.
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    /// The first value or, if that faults, the second.
    Try(Box<Expr>, Box<Expr>),
    Loop(Box<Over>, Box<Expr>),
    /// Leaves the loop that has so many others inside it around this.
    Break(usize),
    Continue(usize),
}

/// What a loop runs over.
#[derive(Clone)]
pub(crate) enum Over {
    Ever,
    Range {
        counter: Local,
        start: Expr,
        limit: Local,
        end: Expr,
    },
    /// The elements of a list. `cursor` is one more than the index of `element`.
    List {
        list: Local,
        value: Expr,
        cursor: Local,
        element: Local,
    },
}

/// A checked function.
pub(crate) struct TypedBody {
    /// The locals that a call gives: the parameters, and then any captures.
    pub(crate) params: Vec<Local>,
    /// Each local's name. A temporary has none, and so cannot live across a wait.
    pub(crate) locals: Vec<Option<StringId>>,
    pub(crate) value: Expr,
}

impl Expr {
    pub(crate) fn new(node: Node, ty: TypeId, span: Span) -> Self {
        let diverges = match &node {
            Node::Break(_) | Node::Continue(_) | Node::Op(Op::Return | Op::Trap, _) => true,
            Node::Block(statements, value) => statements.iter().chain(value.as_deref()).any(|it| it.diverges),
            Node::If(branches, Some(last)) => last.diverges && branches.iter().all(|(_, then)| then.diverges),
            Node::Bind(_, value) | Node::Store(_, value) => value.diverges,
            _ => false,
        };
        let quotient = match &node {
            Node::Block(_, Some(last)) => last.quotient,
            Node::If(branches, Some(last)) => branches.iter().find_map(|(_, then)| then.quotient).or(last.quotient),
            _ => None,
        };
        Self { node, ty, span, diverges, as_float: None, quotient, statement: None }
    }

    /// Makes the expression one that a debugger stops before, unless it is a block, whose statements are.
    pub(crate) fn stopping_at(self, source: &crate::ast::Expr) -> Self {
        use crate::ast::ExprKind::{Block, Braced};
        if matches!(source.kind, Block(_) | Braced(_)) { self } else { Self { statement: Some(source.span), ..self } }
    }

    pub(crate) fn op(op: Op, operands: impl Into<Vec<Self>>, ty: TypeId, span: Span) -> Self {
        Self::new(Node::Op(op, operands.into()), ty, span)
    }

    pub(crate) fn statement(node: Node, span: Span) -> Self {
        Self::new(node, TypeId::UNIT, span)
    }

    pub(crate) fn condition(node: Node, span: Span) -> Self {
        Self::new(node, TypeId::BOOL, span)
    }

    pub(crate) fn bind(local: Local, value: Self) -> Self {
        let span = value.span;
        Self::statement(Node::Bind(local, Box::new(value)), span)
    }

    pub(crate) fn guard(condition: Self, otherwise: Self) -> Self {
        let span = condition.span;
        Self::statement(Node::Guard(Box::new(condition), Box::new(otherwise)), span)
    }

    pub(crate) fn repeat(over: Over, body: Self, span: Span) -> Self {
        Self::statement(Node::Loop(Box::new(over), Box::new(body)), span)
    }

    pub(crate) fn fill(list: Self, elements: Vec<Self>) -> Self {
        let (ty, span) = (list.ty, list.span);
        Self::new(Node::Fill(Box::new(list), elements), ty, span)
    }

    pub(crate) fn trap(span: Span) -> Self {
        Self::op(Op::Trap, [], TypeId::UNIT, span)
    }

    pub(crate) fn int(value: i64, span: Span) -> Self {
        Self::op(Op::Int(value), [], TypeId::INT, span)
    }

    pub(crate) fn float(value: f64, span: Span) -> Self {
        Self::op(Op::Float(value), [], TypeId::FLOAT, span)
    }

    /// `statements`, and then `self`.
    pub(crate) fn after(self, statements: Vec<Self>) -> Self {
        let (ty, span) = (self.ty, self.span);
        if statements.is_empty() { self } else { Self::new(Node::Block(statements, Some(Box::new(self))), ty, span) }
    }

    /// The instruction of a value that is known before anything runs.
    pub(crate) fn literal(&self) -> Option<Op> {
        match self.node {
            Node::Op(
                op @ (Op::Int(_) | Op::Float(_) | Op::Bool(_) | Op::String(_) | Op::Color(_) | Op::Name(..)),
                _,
            ) => Some(op),
            _ => None,
        }
    }

    /// The local that the expression reads, if that is all that it does.
    pub(crate) fn local(&self) -> Option<Local> {
        if let Node::Load(local) = self.node { Some(local) } else { None }
    }

    /// The part of the expression that gives its value, after any statements.
    pub(crate) fn outcome(&self) -> &Self {
        if let Node::Block(_, Some(last)) = &self.node { last.outcome() } else { self }
    }

    /// The expressions directly inside this one, in the order in which they stand.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        match &self.node {
            Node::Load(_) | Node::Break(_) | Node::Continue(_) => Vec::new(),
            Node::Op(_, parts) | Node::All(parts) | Node::Any(parts) => parts.iter().collect(),
            Node::Store(_, only) | Node::Bind(_, only) | Node::Unwrap(_, only) | Node::Not(only) => vec![only],
            Node::Guard(first, second) | Node::Try(first, second) => vec![first, second],
            Node::Fill(list, elements) => [&**list].into_iter().chain(elements).collect(),
            Node::Block(statements, value) => statements.iter().chain(value.as_deref()).collect(),
            Node::If(branches, last) => branches.iter().flat_map(|(a, b)| [a, b]).chain(last.as_deref()).collect(),
            Node::Loop(over, body) => match &**over {
                Over::Ever => vec![body],
                Over::Range { start, end, .. } => vec![start, end, body],
                Over::List { value, .. } => vec![value, body],
            },
        }
    }

    /// Whether the expression changes nothing and calls nothing, so that when it is evaluated hardly matters.
    pub(crate) fn is_simple(&self) -> bool {
        match &self.node {
            Node::Load(_) => true,
            Node::Op(Op::CallWaiting(_) | Op::CallValueWaiting, _) => false,
            Node::Op(Op::Call(_) | Op::CallValue | Op::CallNative(_) | Op::Fork(_) | Op::Return | Op::Wait, _) => false,
            Node::Op(_, operands) => operands.iter().all(Self::is_simple),
            _ => false,
        }
    }
}
