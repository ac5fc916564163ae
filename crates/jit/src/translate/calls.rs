//! Calls, returns and waits. Arguments and results pass through the machine's stack, as they do in the interpreter.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use runewheel_vm::code::{Instr, Reg};

use super::Translator;
use super::registers::State;
use crate::operands::Effect;
use crate::runtime::{FAILURE, Runtime};

impl Translator<'_, '_> {
    /// How many calls are running at the current node, and `more`.
    fn depth(&mut self, more: usize) -> Value {
        self.offset(self.depth, self.unit.calls[self.node().call].depth + more)
    }

    /// Goes on after other code has run and given the fuel that is left. If it has exited instead, `leave` says how.
    fn come_back(&mut self, fuel: Value, leave: impl FnOnce(&mut Self)) {
        self.state = State::new(self.unit.registers, fuel);
        let has_exited = self.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.leave_if(has_exited, leave);
    }

    /// Calls the function at a position, whose arguments are at home. The interpreter calls one that has no code.
    fn call_function(&mut self, base: Reg, pc: Value, cost: Value) {
        let entries = self.int(self.links.entries as i64);
        let entry = self.slot_at(entries, pc);
        // Another thread may be storing it. On x86-64 every load is as good as an acquiring one.
        let code = self.load(I64, entry, 0);
        if self.constant(pc) != Some(self.unit.nodes[0].pc.into()) {
            self.exit_if_imm(IntCC::Equal, code, 0);
        }
        let (depth, limit) = (self.depth(1), self.load_runtime(offset_of!(Runtime, depth_limit)));
        self.exit_if_ints(IntCC::UnsignedGreaterThan, depth, limit);
        self.burn(cost);
        let registers = self.home(base);
        let fuel = self.call_address(code, &[registers, self.state.fuel, depth, pc]);
        self.come_back(fuel, |this| this.unwind_into(this.node().call, this.node().pc + 1));
    }

    fn call_value(&mut self, base: Reg, end: Reg, function: Reg) {
        let arguments = [self.read_int(function), self.home(base)];
        self.store_live(self.at);
        let callee = self.call_helper(self.links.helpers.prepare_call, &arguments);
        if function >= end {
            // The captures may have taken the value's home, where the interpreter would look for it.
            self.write(function, arguments[0]);
        }
        self.exit_if_refused(callee);
        let (pc, cost) = (self.ins().band_imm_s(callee, i64::from(u32::MAX)), self.ins().ushr_imm_s(callee, 32));
        self.call_function(base, pc, cost);
    }

    fn call_outside(&mut self) {
        self.store_live(self.at);
        let next = self.node().pc + 1;
        let arguments = [self.int(next.into()), self.home(0), self.state.fuel, self.depth(0)];
        let fuel = self.call_helper(self.links.helpers.outside, &arguments);
        self.come_back(fuel, |this| {
            let fuel = this.load_runtime(offset_of!(Runtime, fuel));
            this.stop_at(next, fuel);
        });
    }

    fn call_direct(&mut self, dst: Reg, arguments: [Reg; 4], native: u32) {
        let [a, b, c, d] = arguments.map(|it| self.read_int(it));
        let native = self.int(native.into());
        let result = self.call_helper(self.links.helpers.direct, &[native, a, b, c, d]);
        let failure = self.load_runtime(FAILURE);
        self.leave_if(failure, |this| this.stop_at(this.node().pc + 1, this.state.fuel));
        self.write(dst, result);
    }

    /// Begins a wait. Only locals lie under one, and those are at home already.
    fn wait(&mut self, ticks: Value, site: u32) {
        let site = self.int(site.into());
        self.store(ticks, self.runtime, offset_of!(Runtime, ticks));
        self.store(site, self.runtime, offset_of!(Runtime, site));
        self.stop_at(self.node().pc + 1, self.state.fuel);
    }

    fn leave(&mut self, src: Reg, width: u16) {
        self.store_registers(src, width, self.registers, 0);
        let fuel = self.state.fuel;
        self.ins().return_(&[fuel]);
    }

    /// Translates a call, a return or a wait, and tells whether the instruction is one.
    pub(super) fn call(&mut self, instr: Instr) -> bool {
        use Instr::*;
        match instr {
            Call { base, fuel, to } => {
                let (pc, cost) = (self.int(to.into()), self.int(fuel.into()));
                if self.node().operands.effect == Effect::Calls {
                    self.store_live(self.at);
                    self.call_function(base, pc, cost);
                } else {
                    // The callee's nodes follow.
                    self.burn(cost);
                }
            }
            CallValue { base, end, function } => self.call_value(base, end, function),
            CallNative { .. } | Fork { .. } | NewMap { .. } => self.call_outside(),
            CallDirect { dst, arguments, native } => self.call_direct(dst, arguments, native),
            Return { src } => self.leave(src, 1),
            ReturnWide { src, width } => self.leave(src, width),
            WaitImm { ticks, site } => {
                let ticks = self.int(ticks as i64);
                self.wait(ticks, site);
            }
            Wait { ticks, site } => {
                let ticks = self.read_int(ticks);
                self.exit_if_imm(IntCC::SignedLessThan, ticks, 0);
                self.leave_if(ticks, |this| this.wait(ticks, site));
            }
            _ => return false,
        }
        true
    }
}
