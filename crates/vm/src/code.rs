//! Register code: what the interpreter runs. It is made from verified bytecode at each load, and never stored.
//!
//! A register is a slot of the running function's frame. A call's arguments lie at `base` and up, where they become
//! the first registers of the callee, and its result is left in the same place.

use crate::heap::EntryOp;
use crate::native::DIRECT_SLOTS;
use crate::{ComponentId, FunctionId, ImportId, TypeId};

/// A register. Every `u16` is inside the window onto the stack, so reading one needs no bounds check.
pub type Reg = u16;

/// A position in the one array that holds every function's code.
pub type Pc = u32;

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "an instruction has a comment where its name and its fields do not tell all")]
#[rustfmt::skip]
pub enum Instr {
    /// Hands control back to the host. It stands at position 0, where the outermost call returns to.
    Exit,
    Trap,
    Move { dst: Reg, src: Reg },
    Const { dst: Reg, bits: u64 },
    /// Reads the slot `at` of the globals. Faults when they do not reach it yet.
    LoadGlobal { dst: Reg, at: u32 },
    StoreGlobal { src: Reg, at: u32 },

    // Ints. Each faults on overflow.
    AddInt { dst: Reg, lhs: Reg, rhs: Reg },
    AddIntImm { dst: Reg, lhs: Reg, rhs: i64 },
    SubInt { dst: Reg, lhs: Reg, rhs: Reg },
    MulInt { dst: Reg, lhs: Reg, rhs: Reg },
    MulIntImm { dst: Reg, lhs: Reg, rhs: i64 },
    /// `dst = lhs / rhs`, rounding down. Faults when `rhs` is zero.
    DivInt { dst: Reg, lhs: Reg, rhs: Reg },
    DivIntImm { dst: Reg, lhs: Reg, rhs: std::num::NonZeroU32 },
    /// `dst = lhs % rhs`, with the sign of `rhs`. Faults when `rhs` is zero.
    RemInt { dst: Reg, lhs: Reg, rhs: Reg },
    RemIntImm { dst: Reg, lhs: Reg, rhs: std::num::NonZeroU32 },
    /// Division by a power of two, and an enum's tag.
    ShiftRight { dst: Reg, lhs: Reg, bits: u32 },
    /// The remainder of division by a power of two.
    Mask { dst: Reg, lhs: Reg, mask: u64 },
    ShiftLeft { dst: Reg, lhs: Reg, bits: u32 },
    BitAnd { dst: Reg, lhs: Reg, rhs: Reg },
    BitOr { dst: Reg, lhs: Reg, rhs: Reg },
    BitXor { dst: Reg, lhs: Reg, rhs: Reg },
    AbsInt { dst: Reg, src: Reg },
    MinInt { dst: Reg, lhs: Reg, rhs: Reg },
    MaxInt { dst: Reg, lhs: Reg, rhs: Reg },

    AddFloat { dst: Reg, lhs: Reg, rhs: Reg },
    AddFloatImm { dst: Reg, lhs: Reg, rhs: f64 },
    SubFloat { dst: Reg, lhs: Reg, rhs: Reg },
    MulFloat { dst: Reg, lhs: Reg, rhs: Reg },
    MulFloatImm { dst: Reg, lhs: Reg, rhs: f64 },
    /// `dst = lhs / rhs`. Faults when `rhs` is zero.
    DivFloat { dst: Reg, lhs: Reg, rhs: Reg },
    /// `dst = lhs / rhs`, where `rhs` is not zero.
    DivFloatImm { dst: Reg, lhs: Reg, rhs: f64 },
    /// `dst = lhs % rhs`, with the sign of `rhs`. Faults when `rhs` is zero.
    RemFloat { dst: Reg, lhs: Reg, rhs: Reg },
    NegFloat { dst: Reg, src: Reg },
    AbsFloat { dst: Reg, src: Reg },
    MinFloat { dst: Reg, lhs: Reg, rhs: Reg },
    MaxFloat { dst: Reg, lhs: Reg, rhs: Reg },
    /// `dst = lhs * (1 / rhs)`, or 0 unless `1 / rhs` is finite and above 0. `rhs` is the length of the vector that has `lhs`.
    Normalize { dst: Reg, lhs: Reg, rhs: Reg },
    Sqrt { dst: Reg, src: Reg },
    Floor { dst: Reg, src: Reg },
    ToFloat { dst: Reg, src: Reg },
    /// Truncates a float to an int. Faults on NaN and on what does not fit.
    ToInt { dst: Reg, src: Reg },

    Not { dst: Reg, src: Reg },
    Equal { dst: Reg, lhs: Reg, rhs: Reg },
    LessInt { dst: Reg, lhs: Reg, rhs: Reg },
    AtMostInt { dst: Reg, lhs: Reg, rhs: Reg },
    EqualFloat { dst: Reg, lhs: Reg, rhs: Reg },
    LessFloat { dst: Reg, lhs: Reg, rhs: Reg },
    AtMostFloat { dst: Reg, lhs: Reg, rhs: Reg },

    // Forward jumps, which cost no fuel.
    Jump { to: Pc },
    JumpEqual { lhs: Reg, rhs: Reg, to: Pc },
    JumpUnequal { lhs: Reg, rhs: Reg, to: Pc },
    JumpLess { lhs: Reg, rhs: Reg, to: Pc },
    JumpAtMost { lhs: Reg, rhs: Reg, to: Pc },
    JumpEqualImm { lhs: Reg, rhs: i64, to: Pc },
    JumpUnequalImm { lhs: Reg, rhs: i64, to: Pc },
    JumpLessImm { lhs: Reg, rhs: i64, to: Pc },
    JumpAtLeastImm { lhs: Reg, rhs: i64, to: Pc },
    JumpGreaterImm { lhs: Reg, rhs: i64, to: Pc },
    JumpAtMostImm { lhs: Reg, rhs: i64, to: Pc },
    /// Jumps if `(lhs < rhs) == when`. NaN makes that differ from the opposite comparison.
    JumpLessFloat { lhs: Reg, rhs: Reg, when: bool, to: Pc },
    JumpAtMostFloat { lhs: Reg, rhs: Reg, when: bool, to: Pc },
    JumpLessFloatImm { lhs: Reg, rhs: f64, when: bool, to: Pc },
    JumpGreaterFloatImm { lhs: Reg, rhs: f64, when: bool, to: Pc },
    /// Takes the next element of `list`, or jumps. The cursor is in the next register, and the element goes after that.
    Each { list: Reg, to: Pc },
    EachWide { list: Reg, width: u16, to: Pc },

    // Backward jumps.
    Loop { fuel: u32, to: Pc },
    /// Adds 1 to `counter`, and jumps back while it is below the end, which is in the register after it.
    Step { counter: Reg, fuel: u32, to: Pc },

    /// Makes a struct or a variant from the `width` registers at `base`, and leaves it in `base`.
    NewObject { base: Reg, width: u16, layout: TypeId, tag: u32 },
    /// Makes an empty list, which expects `len` elements of `width` slots.
    NewList { dst: Reg, len: Reg, width: u16, layout: TypeId },
    NewMap { dst: Reg, layout: TypeId },
    /// Faults unless the enum in `src` is this variant.
    ExpectTag { src: Reg, tag: u32 },
    GetSlot { dst: Reg, object: Reg, at: u16 },
    SetSlot { src: Reg, object: Reg, at: u16 },
    GetSlotWide { dst: Reg, object: Reg, at: u16, width: u16 },
    SetSlotWide { src: Reg, object: Reg, at: u16, width: u16 },
    Len { dst: Reg, list: Reg },
    GetIndex { dst: Reg, list: Reg, index: Reg },
    GetIndexWide { dst: Reg, list: Reg, index: Reg, width: u16 },
    SetIndex { src: Reg, list: Reg, index: Reg },
    SetIndexImm { bits: u64, list: Reg, index: Reg },
    SetIndexWide { src: Reg, list: Reg, index: Reg, width: u16 },
    Append { src: Reg, list: Reg },
    AppendWide { src: Reg, list: Reg, width: u16 },

    // Natives that are too common to be worth a call. Each burns the fuel that its native would.
    /// Faults unless the optional whose last slot is in `tag` has a value.
    Unwrap { tag: Reg },
    IsEmpty { dst: Reg, list: Reg },
    /// Pops a list's last element, as an optional in `dst` and the register after it.
    Pop { dst: Reg, list: Reg },
    EqualString { dst: Reg, lhs: Reg, rhs: Reg },
    /// Works on an entry of a map whose key is a string or at most two plain slots. `Set` reads `value`, and the others
    /// write it: `Get` and `Remove` as an optional, with the register after it. Without the key, `Index` calls the
    /// native after all, which words the fault.
    Entry { op: EntryOp, value: Reg, map: Reg, key: [Reg; 2], import: ImportId },

    // The fields of components, which the host holds.
    GetField { dst: Reg, owner: Reg, component: ComponentId, at: u16 },
    GetFieldPair { dst: Reg, owner: Reg, component: ComponentId, at: u16 },
    GetFieldWide { dst: Reg, owner: Reg, component: ComponentId, at: u16, width: u16 },
    GetConstant { dst: Reg, owner: Reg, component: ComponentId, at: u16, width: u16 },
    SetField { src: Reg, owner: Reg, component: ComponentId, at: u16 },
    SetFieldPair { src: Reg, owner: Reg, component: ComponentId, at: u16 },
    SetFieldWide { src: Reg, owner: Reg, component: ComponentId, at: u16, width: u16 },

    Call { base: Reg, fuel: u32, to: Pc },
    /// Calls a function value, whose arguments lie from `base` to `end`.
    CallValue { base: Reg, end: Reg, function: Reg },
    /// Calls a native. `end` is the first register that is free for the calls that the native makes.
    CallNative { base: Reg, end: Reg, import: ImportId, native: u32 },
    /// Calls a native that is passed its slots by value, from wherever they are.
    CallDirect { dst: Reg, arguments: [Reg; DIRECT_SLOTS], native: u32 },
    /// Forks a function, whose arguments lie from `base` to `end`.
    Fork { base: Reg, end: Reg, function: FunctionId },
    Wait { ticks: Reg, site: u32 },
    /// Waits for a constant number of `ticks`, at least 1.
    WaitImm { ticks: u64, site: u32 },
    Return { src: Reg },
    ReturnWide { src: Reg, width: u16 },

    // Only a program that tools look into has these.
    /// Calls the host.
    Probe { probe: crate::Probe },
    /// Notes where the running call is, for the probes of scripts that the next instruction runs.
    NotePosition,
    /// Makes a string from one of the module's that the heap was not started with.
    NewLiteral { dst: Reg, literal: crate::StringId },

    // Shortcuts. Each does the work of two instructions, and then skips the second, which still stands in its place.
    MoveTwo { dst: Reg, src: Reg, next_dst: Reg, next_src: Reg },
    MoveAndCall { dst: Reg, src: Reg, base: Reg, fuel: u32, to: Pc },
    /// `GetIndex`, and a jump that tests `dst`.
    JumpElementEqual { dst: Reg, list: Reg, index: Reg, rhs: i32, to: Pc },
    JumpElementUnequal { dst: Reg, list: Reg, index: Reg, rhs: i32, to: Pc },
    /// Puts the tag of the enum in `src` into `dst`, and jumps unless it is `tag`.
    JumpOtherTag { dst: Reg, src: Reg, tag: i32, to: Pc },
    /// `ExpectTag` and `GetSlot`.
    GetPayload { dst: Reg, src: Reg, tag: u32, at: u16 },
    /// `GetIndex` into `element`, and `GetSlot` from that.
    GetElementSlot { dst: Reg, element: Reg, list: Reg, index: Reg, at: u16 },
    /// `GetField` into `dst`, `AddFloat` of `rhs` to that, and `SetField` from it. It skips two.
    AddToField { dst: Reg, rhs: Reg, owner: Reg, component: ComponentId, at: u16 },
    /// `Loop`, and the `Each` at `to`. Leaving the loop is left to that.
    LoopEach { list: Reg, fuel: u32, to: Pc },
    /// `Loop`, and the test at `to`, which stays in the loop while `lhs < rhs`.
    LoopLess { lhs: Reg, rhs: Reg, fuel: u32, to: Pc },
}

const _: () = assert!(size_of::<Instr>() == 16);

impl Instr {
    /// The destination of an instruction that writes exactly one register, after it has read its operands.
    #[rustfmt::skip]
    pub fn dst_mut(&mut self) -> Option<&mut Reg> {
        use Instr::*;
        match self {
            Move { dst, .. } | Const { dst, .. } | LoadGlobal { dst, .. }
            | AddInt { dst, .. } | AddIntImm { dst, .. } | SubInt { dst, .. } | MulInt { dst, .. }
            | MulIntImm { dst, .. } | DivInt { dst, .. } | DivIntImm { dst, .. } | RemInt { dst, .. }
            | RemIntImm { dst, .. } | ShiftRight { dst, .. } | Mask { dst, .. }
            | ShiftLeft { dst, .. } | BitAnd { dst, .. } | BitOr { dst, .. } | BitXor { dst, .. }
            | AbsInt { dst, .. } | MinInt { dst, .. } | MaxInt { dst, .. }
            | AddFloat { dst, .. } | AddFloatImm { dst, .. } | SubFloat { dst, .. } | MulFloat { dst, .. }
            | MulFloatImm { dst, .. } | DivFloat { dst, .. } | DivFloatImm { dst, .. } | RemFloat { dst, .. }
            | NegFloat { dst, .. } | AbsFloat { dst, .. } | MinFloat { dst, .. } | MaxFloat { dst, .. }
            | Normalize { dst, .. } | Sqrt { dst, .. } | Floor { dst, .. } | ToFloat { dst, .. } | ToInt { dst, .. }
            | Not { dst, .. } | Equal { dst, .. } | LessInt { dst, .. } | AtMostInt { dst, .. }
            | EqualFloat { dst, .. } | LessFloat { dst, .. } | AtMostFloat { dst, .. }
            | NewList { dst, .. } | NewMap { dst, .. } | GetSlot { dst, .. } | Len { dst, .. } | GetIndex { dst, .. }
            | IsEmpty { dst, .. } | EqualString { dst, .. } | Entry { op: EntryOp::Index | EntryOp::Contains, value: dst, .. }
            | GetField { dst, .. } | CallDirect { dst, .. } => Some(dst),
            _ => None,
        }
    }

    /// Where a forward jump goes.
    #[rustfmt::skip]
    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        use Instr::*;
        match self {
            Jump { to } | Each { to, .. } | EachWide { to, .. }
            | JumpEqual { to, .. } | JumpUnequal { to, .. } | JumpLess { to, .. } | JumpAtMost { to, .. }
            | JumpEqualImm { to, .. } | JumpUnequalImm { to, .. } | JumpLessImm { to, .. }
            | JumpAtLeastImm { to, .. } | JumpGreaterImm { to, .. } | JumpAtMostImm { to, .. }
            | JumpLessFloat { to, .. } | JumpAtMostFloat { to, .. }
            | JumpLessFloatImm { to, .. } | JumpGreaterFloatImm { to, .. } => Some(to),
            _ => None,
        }
    }
}
