//! Entries, jumps and loops, and what is still held where paths meet.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Type, Value};
use runewheel_vm::code::{Instr, Pc, Reg};

use super::Translator;
use super::objects::View;
use super::registers::{Cached, State};
use crate::analysis::Loop;
use crate::operands::Effect;

/// The most objects that are looked up before a loop. More would only be spilled.
const MOST_HOISTED: usize = 4;

/// A way to a node: a block that lacks its last instruction, and what is held at its end.
pub(super) struct Edge {
    block: Block,
    state: State,
}

/// The block that a loop jumps back to. It takes the fuel and then some registers, whose homes are up to date.
#[derive(Clone)]
pub(super) struct LoopHeader {
    block: Block,
    carried: Vec<(usize, Type)>,
}

impl Translator<'_, '_> {
    /// Goes to that one of some entries which stands for the instruction `pc`.
    pub(super) fn dispatch(&mut self, entries: &[usize], pc: Value) {
        let (earlier, later) = entries.split_at(entries.len().div_ceil(2));
        let Some(&middle) = later.first() else { return self.go_to(earlier[0]) };
        let bound = i64::from(self.unit.nodes[middle].pc);
        let is_later = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, pc, bound);
        let block = self.block();
        self.in_block(block, |this| this.dispatch(later, pc));
        self.branch(is_later, block);
        self.dispatch(earlier, pc);
    }

    /// Ends the current path with a way to a later node.
    pub(super) fn go_to(&mut self, node: usize) {
        let block = self.cursor.current_block().expect("a block is being filled");
        self.edges[node].push(Edge { block, state: self.state.clone() });
    }

    /// Joins the ways to the current node, and tells whether there are any.
    pub(super) fn merge(&mut self) -> bool {
        let mut edges = std::mem::take(&mut self.edges[self.at]);
        if edges.len() < 2 {
            let Some(Edge { block, state }) = edges.pop() else { return false };
            self.cursor.goto_bottom(block);
            self.state = state;
            return true;
        }
        let block = self.block();
        let mut merged = State::new(self.unit.registers, self.param(block, I64));
        let mut carried = Vec::new();
        for index in self.liveness[self.at].used.ones() {
            let (first, all) = (edges[0].state.cache[index], edges.iter().map(|edge| edge.state.cache[index]));
            let cached = &mut merged.cache[index];
            cached.view = all.clone().map(|it| it.view).reduce(View::common).flatten();
            if all.clone().any(|it| it.value.is_none()) {
                continue;
            }
            (cached.value, cached.is_dirty) = (first.value, all.clone().any(|it| it.is_dirty));
            if all.clone().any(|it| it.value != first.value) {
                let has_float = all.filter_map(|it| it.value).any(|it| self.type_of(it) == F64);
                let ty = if has_float { F64 } else { self.best_type(self.at, index) };
                cached.value = Some(self.param(block, ty));
                carried.push((index, ty));
            }
        }
        for edge in edges {
            self.cursor.goto_bottom(edge.block);
            self.state = edge.state;
            let dropped = self.liveness[self.at].live.ones().filter(|&index| merged.cache[index].value.is_none());
            dropped.for_each(|index| self.write_back(index));
            self.jump_with(block, &carried);
        }
        self.cursor.goto_bottom(block);
        self.state = merged;
        true
    }

    /// The arguments of a block that takes the fuel and some registers.
    fn arguments(&mut self, carried: &[(usize, Type)]) -> Vec<BlockArg> {
        let mut arguments = vec![self.state.fuel.into()];
        for &(index, ty) in carried {
            let value = self.fetch(index, ty);
            arguments.push(self.cast(value, ty).into());
        }
        arguments
    }

    fn jump_with(&mut self, block: Block, carried: &[(usize, Type)]) {
        let arguments = self.arguments(carried);
        self.ins().jump(block, &arguments);
    }

    /// Starts the loop at the current node. Only a closed one without calls holds anything from one round to the next.
    pub(super) fn start_loop(&mut self, it: &Loop) {
        self.store_live(self.at);
        self.forget_exit();
        let block = self.block();
        let mut inside = State::new(self.unit.registers, self.param(block, I64));
        let (mut carried, mut hoisted) = (Vec::new(), 0);
        let holds = it.is_closed && it.effect < Effect::Calls;
        for index in self.liveness[self.at].used.intersection(&it.reads).filter(|_| holds) {
            let cached = &mut inside.cache[index];
            if it.writes[index] {
                let ty = self.best_type(self.at, index);
                cached.value = Some(self.param(block, ty));
                carried.push((index, ty));
            } else if it.objects[index] && it.effect < Effect::Moves && hoisted < MOST_HOISTED {
                cached.view = Some(self.view_at(index));
                hoisted += 1;
            } else {
                *cached = Cached { view: None, ..self.state.cache[index] };
            }
        }
        self.jump_with(block, &carried);
        self.cursor.goto_bottom(block);
        self.state = inside;
        self.headers[self.at] = Some(LoopHeader { block, carried });
    }

    /// Readies the jump back to a loop's start.
    fn next_round(&mut self, to: Pc) -> (Block, Vec<BlockArg>) {
        let LoopHeader { block, carried } = self.headers[to as usize].clone().expect("every loop is an entry");
        self.store_live(to as usize);
        (block, self.arguments(&carried))
    }

    /// Jumps forward if a condition holds.
    pub(super) fn jump_if(&mut self, condition: Value, to: Pc) {
        let taken = self.block();
        self.in_block(taken, |this| this.go_to(to as usize));
        self.branch(condition, taken);
    }

    fn jump_ints(&mut self, comparison: IntCC, lhs: Reg, rhs: Reg, to: Pc) {
        let condition = self.compare_ints(comparison, lhs, rhs);
        self.jump_if(condition, to);
    }

    fn jump_imm(&mut self, comparison: IntCC, lhs: Reg, rhs: i64, to: Pc) {
        let lhs = self.read_int(lhs);
        let condition = self.ins().icmp_imm_s(comparison, lhs, rhs);
        self.jump_if(condition, to);
    }

    fn jump_floats(&mut self, comparison: FloatCC, lhs: Reg, rhs: Reg, when: bool, to: Pc) {
        let condition = self.compare_floats(if when { comparison } else { comparison.complement() }, lhs, rhs);
        self.jump_if(condition, to);
    }

    fn jump_float_imm(&mut self, comparison: FloatCC, lhs: Reg, rhs: f64, when: bool, to: Pc) {
        let (lhs, rhs) = (self.read_float(lhs), self.ins().f64const(rhs));
        let condition = self.ins().fcmp(if when { comparison } else { comparison.complement() }, lhs, rhs);
        self.jump_if(condition, to);
    }

    /// The last round's fuel is burnt too and then given back, so that each round ends in a single branch.
    fn step(&mut self, counter: Reg, fuel: u32, to: Pc) {
        let cost = self.int(fuel.into());
        self.burn(cost);
        let (count, end) = (self.read_int(counter), self.read_int(counter + 1));
        let next = self.offset(count, 1);
        self.write(counter, next);
        let ((header, arguments), done) = (self.next_round(to), self.block());
        let goes_on = self.ins().icmp(IntCC::SignedLessThan, next, end);
        self.ins().brif(goes_on, header, &arguments, done, &[]);
        self.cursor.goto_bottom(done);
        self.state.fuel = self.offset(self.state.fuel, fuel as usize);
    }

    /// Translates a jump, and tells whether the instruction is one.
    pub(super) fn jump(&mut self, instr: Instr) -> bool {
        use Instr::*;
        match instr {
            Jump { to } => self.go_to(to as usize),
            JumpEqual { lhs, rhs, to } => self.jump_ints(IntCC::Equal, lhs, rhs, to),
            JumpUnequal { lhs, rhs, to } => self.jump_ints(IntCC::NotEqual, lhs, rhs, to),
            JumpLess { lhs, rhs, to } => self.jump_ints(IntCC::SignedLessThan, lhs, rhs, to),
            JumpAtMost { lhs, rhs, to } => self.jump_ints(IntCC::SignedLessThanOrEqual, lhs, rhs, to),
            JumpEqualImm { lhs, rhs, to } => self.jump_imm(IntCC::Equal, lhs, rhs, to),
            JumpUnequalImm { lhs, rhs, to } => self.jump_imm(IntCC::NotEqual, lhs, rhs, to),
            JumpLessImm { lhs, rhs, to } => self.jump_imm(IntCC::SignedLessThan, lhs, rhs, to),
            JumpAtLeastImm { lhs, rhs, to } => self.jump_imm(IntCC::SignedGreaterThanOrEqual, lhs, rhs, to),
            JumpGreaterImm { lhs, rhs, to } => self.jump_imm(IntCC::SignedGreaterThan, lhs, rhs, to),
            JumpAtMostImm { lhs, rhs, to } => self.jump_imm(IntCC::SignedLessThanOrEqual, lhs, rhs, to),
            JumpLessFloat { lhs, rhs, when, to } => self.jump_floats(FloatCC::LessThan, lhs, rhs, when, to),
            JumpAtMostFloat { lhs, rhs, when, to } => self.jump_floats(FloatCC::LessThanOrEqual, lhs, rhs, when, to),
            JumpLessFloatImm { lhs, rhs, when, to } => self.jump_float_imm(FloatCC::LessThan, lhs, rhs, when, to),
            JumpGreaterFloatImm { lhs, rhs, when, to } => self.jump_float_imm(FloatCC::GreaterThan, lhs, rhs, when, to),
            Step { counter, fuel, to } => self.step(counter, fuel, to),
            Loop { fuel, to } => {
                let cost = self.int(fuel.into());
                self.burn(cost);
                // A jump into a loop's end from before its start has been replaced by the jump that stands there.
                if to as usize > self.at {
                    self.go_to(to as usize);
                } else {
                    let (header, arguments) = self.next_round(to);
                    self.ins().jump(header, &arguments);
                }
            }
            _ => return false,
        }
        true
    }
}
