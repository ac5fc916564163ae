//! Handing over to the interpreter. The innermost call notes where it stopped, and each call around it adds its frame on
//! the way out. The machine is then just as the interpreter would have it before that instruction.

use std::mem::offset_of;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use runewheel_vm::code::Pc;

use super::{SLOT, Translator};
use crate::runtime::{EXITED, Runtime};

/// The blocks that exits share. Each is made when it is first needed.
pub(super) struct Exits {
    /// The exit before the current node.
    here: Option<Block>,
    /// For each of the unit's calls, the block that stops in it, which takes the instruction and the fuel.
    stops: Vec<Option<Block>>,
    /// For each call, the block that adds the frames of those around it, and returns.
    unwinds: Vec<Option<Block>>,
}

impl Exits {
    pub(super) fn new(calls: usize) -> Self {
        Self { here: None, stops: vec![None; calls], unwinds: vec![None; calls] }
    }
}

impl Translator<'_, '_> {
    /// Has the next exit made anew, since the place or a register has changed.
    pub(super) fn forget_exit(&mut self) {
        self.exits.here = None;
    }

    /// Leaves the current instruction to the interpreter. It must have had no effect yet.
    pub(super) fn exit(&mut self) {
        self.aside(|this| this.store_live(this.at));
        self.stop_at(self.node().pc, self.state.fuel);
    }

    pub(super) fn exit_if(&mut self, condition: Value) {
        let exit = self.exits.here.unwrap_or_else(|| {
            let block = self.cold_block();
            self.in_block(block, Self::exit);
            block
        });
        self.exits.here = Some(exit);
        self.branch(condition, exit);
    }

    pub(super) fn exit_if_ints(&mut self, comparison: IntCC, lhs: Value, rhs: Value) {
        let condition = self.ins().icmp(comparison, lhs, rhs);
        self.exit_if(condition);
    }

    pub(super) fn exit_if_imm(&mut self, comparison: IntCC, lhs: Value, rhs: i64) {
        let rhs = self.int(rhs);
        self.exit_if_ints(comparison, lhs, rhs);
    }

    /// Exits if a helper has given [`EXITED`].
    pub(super) fn exit_if_refused(&mut self, result: Value) {
        self.exit_if_imm(IntCC::SignedLessThan, result, 0);
    }

    /// Burns fuel, or exits if there is too little. No other exit of the instruction may follow.
    pub(super) fn burn(&mut self, cost: Value) {
        self.exit_if_ints(IntCC::SignedLessThan, self.state.fuel, cost);
        let fuel = self.state.fuel;
        self.state.fuel = self.ins().isub(fuel, cost);
    }

    /// Takes a side path if the condition holds. That must end the turn.
    pub(super) fn leave_if(&mut self, condition: Value, leave: impl FnOnce(&mut Self)) {
        let block = self.cold_block();
        self.in_block(block, |this| this.aside(leave));
        self.branch(condition, block);
    }

    /// Stops before an instruction of the current call. The registers that it needs must be at home.
    pub(super) fn stop_at(&mut self, pc: Pc, fuel: Value) {
        let call = self.node().call;
        let stop = self.exits.stops[call].unwrap_or_else(|| self.cold_block());
        self.exits.stops[call] = Some(stop);
        let pc = self.int(pc.into());
        self.ins().jump(stop, &[pc.into(), fuel.into()]);
    }

    /// Adds the frame by which a callee of one of the unit's calls returns to `pc`, and goes on outwards.
    pub(super) fn unwind_into(&mut self, call: usize, pc: Pc) {
        let (registers, place) = (self.registers, self.unit.calls[call]);
        let stack = self.load_runtime(offset_of!(Runtime, addresses.stack));
        let bytes = self.ins().isub(registers, stack);
        let unit_base = self.ins().ishl_imm_s(bytes, 32 - i64::from(SLOT.ilog2()));
        let frame = self.offset(unit_base, place.base << 32 | pc as usize);
        let frames = self.load_runtime(offset_of!(Runtime, addresses.frames));
        let address = self.slot_at(frames, self.depth);
        self.store(frame, address, place.depth * SLOT);
        self.unwind(call);
    }

    fn unwind(&mut self, call: usize) {
        let block = self.exits.unwinds[call].unwrap_or_else(|| self.cold_block());
        self.exits.unwinds[call] = Some(block);
        self.ins().jump(block, &[]);
    }

    /// Fills the blocks that exits share.
    pub(super) fn finish_exits(&mut self) {
        // A call comes after the one that made it, whose blocks it may need.
        for (call, place) in self.unit.calls.iter().enumerate().rev() {
            if let Some(stop) = self.exits.stops[call] {
                self.cursor.goto_bottom(stop);
                let [pc, fuel] = [(); 2].map(|()| self.param(stop, I64));
                let registers = self.offset(self.registers, place.base * SLOT);
                let depth = self.offset(self.depth, place.depth);
                self.store(pc, self.runtime, offset_of!(Runtime, pc));
                self.store(fuel, self.runtime, offset_of!(Runtime, fuel));
                self.store(registers, self.runtime, offset_of!(Runtime, registers));
                self.store(depth, self.runtime, offset_of!(Runtime, depth));
                self.unwind(call);
            }
            let Some(unwind) = self.exits.unwinds[call] else { continue };
            self.cursor.goto_bottom(unwind);
            if let Some((caller, pc)) = place.caller {
                self.unwind_into(caller, pc);
            } else {
                let exited = self.int(EXITED);
                self.ins().return_(&[exited]);
            }
        }
    }
}
