//! Spares the interpreter trips round its loop, each of which takes longer than a simple instruction does.
//!
//! An instruction is replaced by one that also does the work of the next to run. Nothing moves, and that next one stays
//! for whatever else leads to it, so no jump, wait site or source position needs mending.

use crate::Span;
use crate::code::{Instr, Pc};

pub(super) fn take(code: &mut [Instr], spans: &mut [Span]) {
    // Jumps go forward, so going backward finds the end of a chain of them in one pass.
    for at in (0..code.len()).rev() {
        let Some(&mut to) = code[at].target_mut() else { continue };
        match (code[at], code[to as usize]) {
            (Instr::Jump { .. }, last @ (Instr::Loop { .. } | Instr::Return { .. } | Instr::ReturnWide { .. })) => {
                (code[at], spans[at]) = (last, spans[to as usize]);
            }
            (_, Instr::Jump { to: end }) => code[at].target_mut().into_iter().for_each(|to| *to = end),
            _ => {}
        }
    }
    for at in 1..code.len() {
        let first = code[at - 1];
        let joined = match first {
            Instr::Loop { fuel, to } => join_loop(fuel, to, code[to as usize]),
            _ => join(first, code[at]).or_else(|| join_three(&code[at - 1..])),
        };
        code[at - 1] = joined.unwrap_or(first);
    }
}

/// Joins a jump back to the test of a loop with that test.
fn join_loop(fuel: u32, to: Pc, test: Instr) -> Option<Instr> {
    match test {
        Instr::Each { list, .. } => Some(Instr::LoopEach { list, fuel, to }),
        Instr::JumpAtMost { lhs, rhs, .. } => Some(Instr::LoopLess { lhs: rhs, rhs: lhs, fuel, to }),
        _ => None,
    }
}

/// Joins the three instructions of `field += x`, for floats.
fn join_three(code: &[Instr]) -> Option<Instr> {
    let &[Instr::GetField { dst, owner, component, at }, add @ Instr::AddFloat { rhs, .. }, set, ..] = code else {
        return None;
    };
    let expected = [Instr::AddFloat { dst, lhs: dst, rhs }, Instr::SetField { src: dst, owner, component, at }];
    ([add, set] == expected && dst != rhs && dst != owner).then_some(Instr::AddToField {
        dst,
        rhs,
        owner,
        component,
        at,
    })
}

fn join(first: Instr, second: Instr) -> Option<Instr> {
    use Instr::*;
    Some(match (first, second) {
        (Move { dst, src }, Move { dst: next_dst, src: next_src }) => MoveTwo { dst, src, next_dst, next_src },
        (Move { dst, src }, Call { base, fuel, to }) => MoveAndCall { dst, src, base, fuel, to },
        (GetIndex { dst, list, index }, JumpEqualImm { lhs, rhs, to }) if lhs == dst => {
            JumpElementEqual { dst, list, index, rhs: rhs.try_into().ok()?, to }
        }
        (GetIndex { dst, list, index }, JumpUnequalImm { lhs, rhs, to }) if lhs == dst => {
            JumpElementUnequal { dst, list, index, rhs: rhs.try_into().ok()?, to }
        }
        (ShiftRight { dst, lhs: src, bits: 32 }, JumpUnequalImm { lhs, rhs, to }) if lhs == dst => {
            JumpOtherTag { dst, src, tag: rhs.try_into().ok()?, to }
        }
        (ExpectTag { src, tag }, GetSlot { dst, object, at }) if object == src => GetPayload { dst, src, tag, at },
        (GetIndex { dst: element, list, index }, GetSlot { dst, object, at }) if object == element => {
            GetElementSlot { dst, element, list, index, at }
        }
        _ => return None,
    })
}

/// The instruction that a shortcut stands in place of. Any other is given back.
pub(crate) fn first_of_shortcut(instr: Instr) -> Instr {
    use Instr::*;
    match instr {
        MoveTwo { dst, src, .. } | MoveAndCall { dst, src, .. } => Move { dst, src },
        JumpElementEqual { dst, list, index, .. }
        | JumpElementUnequal { dst, list, index, .. }
        | GetElementSlot { element: dst, list, index, .. } => GetIndex { dst, list, index },
        JumpOtherTag { dst, src, .. } => ShiftRight { dst, lhs: src, bits: 32 },
        GetPayload { src, tag, .. } => ExpectTag { src, tag },
        AddToField { dst, owner, component, at, .. } => GetField { dst, owner, component, at },
        LoopEach { fuel, to, .. } | LoopLess { fuel, to, .. } => Loop { fuel, to },
        plain => plain,
    }
}
