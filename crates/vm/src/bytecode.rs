//! Bytecode: a typed stack machine, and the stable form of a script. This file is its specification.
//!
//! A function has one stack of *entries*, each a whole value. Its parameters are the first entries. `Declare` gives
//! the top entry a name, which makes it a *local*; the others are *operands*. The verifier works out every entry's
//! type, so one `Add` serves ints, floats and vectors.
//!
//! `a b -- c` below means that an instruction pops `b` and then `a`, and pushes `c`.

use serde::{Deserialize, Serialize};

use crate::{ComponentId, Effects, FunctionId, GlobalId, ImportId, Label, Span, StringId, TypeId, Types};

/// One instruction. Files store a variant by its position, so new ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    /// `-- int`
    Int(i64),
    /// `-- float`
    Float(f64),
    /// `-- bool`
    Bool(bool),
    /// `-- string`
    String(StringId),
    /// `-- color`, from `0xRRGGBBAA`.
    Color(u32),
    /// `-- name`: the breed, image or other thing of this type that the host knows by this string.
    Name(TypeId, StringId),
    /// `-- function`
    Function(FunctionId),
    /// `-- none`, of this optional type.
    None(TypeId),

    /// `operand -- local`
    Declare(StringId),
    /// `-- value`: a copy of the entry at this position, counted from the bottom.
    Load(u32),
    /// `value --`: replaces the entry at this position.
    Store(u32),
    /// Drops this many entries.
    Pop(u32),
    /// Drops this many entries from under the top one, which becomes an operand.
    Slide(u32),
    /// `-- value`. Faults before the global has been initialised.
    LoadGlobal(GlobalId),
    /// `value --`. Faults before the global has been initialised.
    StoreGlobal(GlobalId),

    /// `a b -- a + b`, of two ints, floats or vectors. Every operation on ints faults on overflow.
    Add,
    /// `a b -- a - b`, of two ints, floats or vectors.
    Sub,
    /// `a b -- a * b`, of two ints, floats or vectors, or of a vector and a float in either order.
    Mul,
    /// `a b -- a / b`, of the types that `Mul` takes. Ints round down. Faults when `b` or a member of it is zero.
    Div,
    /// `a b -- a % b`, of two ints or floats, with the sign of `b`. Faults when `b` is zero.
    Rem,
    /// `a -- -a`, of an int, float or vector.
    Neg,
    /// `bool -- bool`
    Not,
    /// `a b -- a == b`, of floats or of any type of one slot that is equal when its bits are.
    Eq,
    /// `a b -- a != b`, of the types that `Eq` takes.
    Ne,
    /// `a b -- a < b`, of two ints or floats.
    Lt,
    /// `a b -- a <= b`, of two ints or floats.
    Le,
    /// `a b -- a > b`, of two ints or floats.
    Gt,
    /// `a b -- a >= b`, of two ints or floats.
    Ge,

    /// `members… -- whole`: makes a tuple, vector, range, event or settings, or an optional that has a value.
    Pack(TypeId),
    /// `whole -- member`
    Member(u32),
    /// `whole member -- whole`: a copy with that member replaced.
    With(u32),
    /// `fields… -- struct`
    Struct(TypeId),
    /// `payload… -- enum`: this variant of this type.
    Variant(TypeId, u32),
    /// `enum -- int`: the position of its variant.
    Tag,
    /// `enum -- tuple`: the payload of this variant. Faults on another variant.
    Payload(u32),
    /// `owner -- value`: a field of a struct or a component. Faults when the host has no such component.
    GetField(u32),
    /// `value owner --`. Faults as `GetField` does, and on a frozen struct.
    SetField(u32),
    /// `value owner --`: sets one member of a field. Faults as `SetField` does.
    SetFieldMember(u32, u32),
    /// `component -- component`: the owner's component of this id. Whether it exists is checked when it is used.
    Sibling(ComponentId),
    /// `int -- list`: an empty list of this type. Faults unless that many elements would fit in memory.
    List(TypeId),
    /// `list value -- list`: adds an element at the end. Faults on a frozen list.
    Append,
    /// `list int -- value`. Faults on a bad index.
    GetIndex,
    /// `value list int --`. Faults on a bad index or a frozen list.
    SetIndex,
    /// `-- map`: an empty map of this type.
    Map(TypeId),

    /// A jump target. Every path to it has the same entries, by type and by name.
    Label(Label),
    /// Jumps to the label. Only `Jump` and `Step` may go backwards, which costs the fuel of the code they go back over.
    Jump(Label),
    /// `bool --`: jumps when true.
    JumpIf(Label),
    /// `bool --`: jumps when false.
    JumpUnless(Label),
    /// `optional -- value`, or `optional --` and jumps when it is `none`.
    JumpIfNone(Label),
    /// `i end -- i+1 end`: goes back while `i+1 < end`. The sum wraps.
    Step(Label),
    /// `list i -- list i+1 element`, or leaves the stack alone and jumps when `i` is not an index of the list.
    Each(Label),

    /// `arguments… -- result`. Costs the fuel of all of the function's instructions. Faults if it waits.
    Call(FunctionId),
    /// `arguments… function -- result`: calls a function value. Costs and faults as `Call` does, and faults
    /// too if the function has an effect that the host has forbidden.
    CallValue,
    /// A `Call` of a function that may wait. It is a *wait site*: only locals may lie under the arguments.
    CallWaiting(FunctionId),
    /// A `CallValue` of a function that may wait. It is a wait site.
    CallValueWaiting,
    /// `arguments… -- result`
    CallNative(ImportId),
    /// `arguments… -- fiber`: runs the function up to its first wait, as a fiber that the host then keeps.
    Fork(FunctionId),
    /// `int --`: sleeps for that many ticks. A wait site. It goes on at once at 0, and faults below that.
    Wait,
    /// `result --`
    Return,
    /// Always faults. It follows a call that does not return.
    Trap,
    /// Guards the instructions up to the label, which lies ahead. A fault in them, or in what they call, jumps there
    /// with the entries that the stack has now, so they may not pop those. Running out of fuel or memory is not caught.
    Try(Label),
    /// `captures… -- function`, of this type. The function takes the type's parameters, and after them the captures.
    Closure(FunctionId, TypeId),
}

impl Op {
    /// The fuel that running the instruction once costs. Natives charge for their work on top of this.
    pub fn fuel(self) -> u32 {
        match self {
            Self::Label(_) | Self::Declare(_) => 0,
            Self::CallNative(_) | Self::Struct(_) | Self::Variant(..) | Self::List(_) | Self::Map(_) => 8,
            Self::Closure(..) => 8,
            Self::Fork(_) => 32,
            _ => 1,
        }
    }
}

/// A function, handler, test or initialiser.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// The function's name, unique in the module: `fib`, `Health.heal`, `Health.on hit`.
    pub name: String,
    /// Each parameter's name and type.
    pub params: Vec<(StringId, TypeId)>,
    /// The type that the function returns.
    pub result: TypeId,
    /// Each instruction, with the source that it came from.
    pub code: Vec<(Op, Span)>,
}

/// A native as the module calls it. Linking finds it among the host's by name and types.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    /// The native's name. A method's starts with a dot.
    pub name: String,
    /// The types of the arguments.
    pub params: Vec<TypeId>,
    /// The type that the native returns.
    pub result: TypeId,
}

/// A `var` or `const` outside any function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Global {
    /// The global's full name. A mod's is `mod::name`.
    pub name: String,
    /// The type of the global's value.
    pub ty: TypeId,
    /// Whether the global is set once and deeply frozen.
    pub constant: bool,
    /// The function that computes the global's first value.
    pub init: FunctionId,
}

/// What a script's component does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    /// The component that has this behaviour.
    pub component: ComponentId,
    /// The sibling components that the component requires.
    pub needs: Vec<ComponentId>,
    /// An event's type and its handler, which takes the component and then the event's arguments.
    pub handlers: Vec<(TypeId, FunctionId)>,
}

/// Compiled scripts. Nothing in a module is trusted until [`Program::link`](crate::Program::link) has verified it.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The source files' names, by [`FileId`](crate::FileId).
    pub files: Vec<String>,
    /// The string literals and the names of locals, by [`StringId`].
    pub strings: Vec<String>,
    /// The types, by [`TypeId`], and their declarations.
    pub types: Types,
    /// The natives that the module calls, by [`ImportId`].
    pub imports: Vec<Import>,
    /// The globals by [`GlobalId`], in the order in which they are initialised: all constants, then all variables.
    pub globals: Vec<Global>,
    /// The functions, by [`FunctionId`].
    pub functions: Vec<Function>,
    /// The behaviour of each component that a script declares.
    pub behaviours: Vec<Behaviour>,
    /// Each `test` block's title and body.
    pub tests: Vec<(String, FunctionId)>,
    /// What each function does, itself or through the functions that it names. Bytecode files leave these out.
    pub effects: Vec<Effects>,
}

impl Module {
    /// The function called `name`.
    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().position(|function| function.name == name).map(FunctionId::at)
    }
}
