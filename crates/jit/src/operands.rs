//! What each instruction reads, writes and may disturb.

use std::ops::Range;

use runewheel_vm::Program;
use runewheel_vm::code::{Instr, Reg};
use runewheel_vm::compiled::EntryOp;
use smallvec::SmallVec;

/// What the native code of an instruction may do besides its work. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    #[default]
    None,
    /// It may hand the instruction over to the interpreter.
    Exits,
    /// It may move the slots of objects.
    Moves,
    /// It runs other code, which finds every register on the stack.
    Calls,
}

#[derive(Default)]
pub(crate) struct Operands {
    pub(crate) reads: SmallVec<[usize; 4]>,
    /// Whether what it reads are floats.
    pub(crate) are_floats: bool,
    /// The list or the struct that it reaches into.
    pub(crate) object: Option<usize>,
    /// After a call, every register from the first of these up has changed.
    pub(crate) writes: Range<usize>,
    pub(crate) effect: Effect,
}

fn ints<const N: usize>(registers: [Reg; N]) -> Operands {
    Operands { reads: registers.into_iter().map(usize::from).collect(), ..Operands::default() }
}

fn floats<const N: usize>(registers: [Reg; N]) -> Operands {
    Operands { are_floats: true, ..ints(registers) }
}

fn object(register: Reg) -> Operands {
    Operands { object: Some(register.into()), ..ints([register]).exits() }
}

fn call(arguments: Range<Reg>) -> Operands {
    Operands { effect: Effect::Calls, ..ints([]).and(arguments.start, arguments.len() as u16).to(arguments.start, 0) }
}

impl Operands {
    /// The operands of an inlined call, which only checks the fuel.
    pub(crate) fn guarded() -> Self {
        ints([]).exits()
    }

    fn and(mut self, first: Reg, width: u16) -> Self {
        self.reads.extend((first.into()..).take(width.into()));
        self
    }

    fn to(self, first: Reg, width: u16) -> Self {
        Self { writes: first.into()..usize::from(first) + usize::from(width), ..self }
    }

    fn exits(self) -> Self {
        Self { effect: Effect::Exits, ..self }
    }

    fn moves(self) -> Self {
        Self { effect: Effect::Moves, ..self }
    }

    /// These operands, in a call whose registers start at `base`.
    pub(crate) fn at(mut self, base: usize) -> Self {
        self.reads.iter_mut().chain(&mut self.object).for_each(|register| *register += base);
        Self { writes: self.writes.start + base..self.writes.end + base, ..self }
    }

    /// The first register above all of these.
    pub(crate) fn end(&self) -> usize {
        self.reads.iter().map(|register| register + 1).fold(self.writes.end, usize::max)
    }

    #[rustfmt::skip]
    pub(crate) fn of(instr: Instr, program: &Program) -> Self {
        use Instr::*;
        match instr {
            Jump { .. } => ints([]),
            Const { dst, .. } => ints([]).to(dst, 1),
            Move { dst, src } | Not { dst, src } | ToFloat { dst, src } => ints([src]).to(dst, 1),
            DivIntImm { dst, lhs, .. } | RemIntImm { dst, lhs, .. } | Mask { dst, lhs, .. }
            | ShiftLeft { dst, lhs, .. } | ShiftRight { dst, lhs, .. } => ints([lhs]).to(dst, 1),
            MinInt { dst, lhs, rhs } | MaxInt { dst, lhs, rhs } | Equal { dst, lhs, rhs } | LessInt { dst, lhs, rhs }
            | AtMostInt { dst, lhs, rhs } | BitAnd { dst, lhs, rhs } | BitOr { dst, lhs, rhs }
            | BitXor { dst, lhs, rhs } => ints([lhs, rhs]).to(dst, 1),
            AddIntImm { dst, lhs, .. } | MulIntImm { dst, lhs, .. } | AbsInt { dst, src: lhs } => ints([lhs]).to(dst, 1).exits(),
            AddInt { dst, lhs, rhs } | SubInt { dst, lhs, rhs } | MulInt { dst, lhs, rhs } | DivInt { dst, lhs, rhs }
            | RemInt { dst, lhs, rhs } | EqualString { dst, lhs, rhs } => ints([lhs, rhs]).to(dst, 1).exits(),

            AddFloatImm { dst, lhs, .. } | MulFloatImm { dst, lhs, .. } | DivFloatImm { dst, lhs, .. } => floats([lhs]).to(dst, 1),
            NegFloat { dst, src } | AbsFloat { dst, src } | Sqrt { dst, src } | Floor { dst, src } => floats([src]).to(dst, 1),
            AddFloat { dst, lhs, rhs } | SubFloat { dst, lhs, rhs } | MulFloat { dst, lhs, rhs }
            | Normalize { dst, lhs, rhs }
            | MinFloat { dst, lhs, rhs } | MaxFloat { dst, lhs, rhs } | EqualFloat { dst, lhs, rhs }
            | LessFloat { dst, lhs, rhs } | AtMostFloat { dst, lhs, rhs } => floats([lhs, rhs]).to(dst, 1),
            DivFloat { dst, lhs, rhs } | RemFloat { dst, lhs, rhs } => floats([lhs, rhs]).to(dst, 1).exits(),
            ToInt { dst, src } => floats([src]).to(dst, 1).exits(),

            JumpEqual { lhs, rhs, .. } | JumpUnequal { lhs, rhs, .. } | JumpLess { lhs, rhs, .. }
            | JumpAtMost { lhs, rhs, .. } => ints([lhs, rhs]),
            JumpEqualImm { lhs, .. } | JumpUnequalImm { lhs, .. } | JumpLessImm { lhs, .. }
            | JumpAtLeastImm { lhs, .. } | JumpGreaterImm { lhs, .. } | JumpAtMostImm { lhs, .. } => ints([lhs]),
            JumpLessFloat { lhs, rhs, .. } | JumpAtMostFloat { lhs, rhs, .. } => floats([lhs, rhs]),
            JumpLessFloatImm { lhs, .. } | JumpGreaterFloatImm { lhs, .. } => floats([lhs]),
            Each { list, .. } => object(list).and(list + 1, 1).to(list + 1, 2),
            EachWide { list, width, .. } => object(list).and(list + 1, 1).to(list + 1, 1 + width),
            Step { counter, .. } => ints([counter, counter + 1]).to(counter, 1).exits(),
            Loop { .. } | Trap | WaitImm { .. } => ints([]).exits(),
            Wait { ticks: src, .. } | Unwrap { tag: src } | ExpectTag { src, .. } | StoreGlobal { src, .. } => ints([src]).exits(),
            LoadGlobal { dst, .. } => ints([]).to(dst, 1).exits(),

            NewObject { base, width, .. } => ints([]).and(base, width).to(base, 1).exits(),
            NewList { dst, len, .. } => ints([len]).to(dst, 1).exits(),
            GetSlot { dst, object: it, .. } | Len { dst, list: it } | IsEmpty { dst, list: it } => object(it).to(dst, 1),
            GetSlotWide { dst, object: it, width, .. } => object(it).to(dst, width),
            SetSlot { src, object: it, .. } => object(it).and(src, 1),
            SetSlotWide { src, object: it, width, .. } => object(it).and(src, width),
            GetIndex { dst, list, index } => object(list).and(index, 1).to(dst, 1),
            GetIndexWide { dst, list, index, width } => object(list).and(index, 1).to(dst, width),
            SetIndex { src, list, index } => object(list).and(index, 1).and(src, 1),
            SetIndexImm { list, index, .. } => object(list).and(index, 1),
            SetIndexWide { src, list, index, width } => object(list).and(index, 1).and(src, width),
            Append { src, list } => object(list).and(src, 1).moves(),
            AppendWide { src, list, width } => object(list).and(src, width).moves(),
            Pop { dst, list } => object(list).to(dst, 2),
            Entry { op, value, map, key: [first, second], .. } => match (op, ints([map, first, second]).exits()) {
                (EntryOp::Set, operands) => operands.and(value, 1),
                (EntryOp::Get | EntryOp::Remove, operands) => operands.to(value, 2),
                (EntryOp::Index | EntryOp::Contains, operands) => operands.to(value, 1),
            },

            GetField { dst, owner, .. } => ints([owner]).to(dst, 1).exits(),
            GetFieldPair { dst, owner, .. } => ints([owner]).to(dst, 2).exits(),
            GetFieldWide { dst, owner, width, .. } | GetConstant { dst, owner, width, .. } => ints([owner]).to(dst, width).exits(),
            SetField { src, owner, .. } => ints([owner, src]).exits(),
            SetFieldPair { src, owner, .. } => ints([owner]).and(src, 2).exits(),
            SetFieldWide { src, owner, width, .. } => ints([owner]).and(src, width).exits(),

            Call { base, to, .. } => call(base..base + program.params_width(program.function_at(to))),
            CallValue { base, end, function } => call(base..end).and(function, 1),
            CallNative { base, end, .. } | Fork { base, end, .. } => call(base..end),
            NewMap { dst, .. } => Self { effect: Effect::Calls, ..ints([]).to(dst, 1) },
            CallDirect { dst, arguments, .. } => ints(arguments).to(dst, 1).exits(),
            Return { src } => ints([src]),
            ReturnWide { src, width } => ints([]).and(src, width),

            Exit | Probe { .. } | NotePosition | NewLiteral { .. } => unreachable!("only a tool's program has {instr:?}"),
            MoveTwo { .. } | MoveAndCall { .. } | JumpElementEqual { .. } | JumpElementUnequal { .. }
            | JumpOtherTag { .. } | GetPayload { .. } | GetElementSlot { .. } | AddToField { .. } | LoopEach { .. }
            | LoopLess { .. } => unreachable!("{instr:?} is a shortcut"),
        }
    }
}
