//! The registers. Each has its home on the machine's stack, and native code keeps a copy of those that it has used.
//!
//! A value is loaded when it is first read, as the type that is wanted, and stored only once it has to be.

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value};
use runewheel_vm::code::Reg;

use super::objects::View;
use super::{SLOT, Translator};

/// What native code holds of one register.
#[derive(Clone, Copy, Default)]
pub(super) struct Cached {
    pub(super) value: Option<Value>,
    /// Whether the register's home has an older value.
    pub(super) is_dirty: bool,
    /// The object that the value refers to, if that has been looked up.
    pub(super) view: Option<View>,
}

/// What native code holds at some place.
#[derive(Clone)]
pub(super) struct State {
    pub(super) cache: Vec<Cached>,
    pub(super) fuel: Value,
}

impl State {
    pub(super) fn new(registers: usize, fuel: Value) -> Self {
        Self { cache: vec![Cached::default(); registers], fuel }
    }
}

impl Translator<'_, '_> {
    /// The position of one of the current call's registers among the unit's.
    pub(super) fn index(&self, register: Reg) -> usize {
        self.unit.calls[self.node().call].base + usize::from(register)
    }

    /// The address of a register's home.
    pub(super) fn home(&mut self, register: Reg) -> Value {
        self.offset(self.registers, self.index(register) * SLOT)
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// The type that the value of one of the unit's registers is best held as, from a node on.
    pub(super) fn best_type(&self, node: usize, index: usize) -> Type {
        if self.liveness[node].floats[index] { F64 } else { I64 }
    }

    pub(super) fn cast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.ins().bitcast(ty, MemFlagsData::new(), value) }
    }

    /// The value of one of the unit's registers. If it has to be loaded, then as this type.
    pub(super) fn fetch(&mut self, index: usize, ty: Type) -> Value {
        let value = self.state.cache[index].value.unwrap_or_else(|| self.load(ty, self.registers, index * SLOT));
        *self.state.cache[index].value.insert(value)
    }

    /// The value of a register, as whichever type is at hand.
    pub(super) fn read_any(&mut self, register: Reg) -> Value {
        self.fetch(self.index(register), self.best_type(self.at, self.index(register)))
    }

    pub(super) fn read_int(&mut self, register: Reg) -> Value {
        let value = self.fetch(self.index(register), I64);
        self.cast(value, I64)
    }

    pub(super) fn read_float(&mut self, register: Reg) -> Value {
        let value = self.fetch(self.index(register), F64);
        self.cast(value, F64)
    }

    /// The int that a value is known to be.
    pub(super) fn constant(&self, value: Value) -> Option<i64> {
        let graph = &self.cursor.func.dfg;
        match graph.insts[graph.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    pub(super) fn write(&mut self, register: Reg, value: Value) {
        self.write_viewed(register, value, None);
    }

    pub(super) fn write_viewed(&mut self, register: Reg, value: Value, view: Option<View>) {
        let index = self.index(register);
        self.state.cache[index] = Cached { value: Some(value), is_dirty: true, view };
        self.forget_exit();
    }

    pub(super) fn write_constant(&mut self, register: Reg, bits: u64) {
        let value = match self.best_type(self.at + 1, self.index(register)) {
            F64 => self.ins().f64const(f64::from_bits(bits)),
            _ => self.int(bits as i64),
        };
        self.write(register, value);
    }

    pub(super) fn copy(&mut self, dst: Reg, src: Reg) {
        let value = self.read_any(src);
        self.write_viewed(dst, value, self.state.cache[self.index(src)].view);
    }

    /// Loads some registers from the slots that start `at` slots after an address.
    pub(super) fn load_registers(&mut self, first: Reg, width: u16, address: Value, at: usize) {
        for (register, at) in (first..first + width).zip(at..) {
            let value = self.load(self.best_type(self.at + 1, self.index(register)), address, at * SLOT);
            self.write(register, value);
        }
    }

    /// Stores some registers to the slots that start `at` slots after an address.
    pub(super) fn store_registers(&mut self, first: Reg, width: u16, address: Value, at: usize) {
        for (register, at) in (first..first + width).zip(at..) {
            let value = self.read_any(register);
            self.store(value, address, at * SLOT);
        }
    }

    /// Brings the home of one of the unit's registers up to date.
    pub(super) fn write_back(&mut self, index: usize) {
        if let Cached { value: Some(value), is_dirty: true, .. } = self.state.cache[index] {
            self.store(value, self.registers, index * SLOT);
            self.state.cache[index].is_dirty = false;
        }
    }

    pub(super) fn store_below(&mut self, end: usize) {
        (0..end).for_each(|index| self.write_back(index));
    }

    /// Brings up to date the home of each register that is live before a node.
    pub(super) fn store_live(&mut self, node: usize) {
        self.liveness[node].live.ones().for_each(|index| self.write_back(index));
    }

    /// Does something on a side path, which leaves what is held as it was.
    pub(super) fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let state = self.state.clone();
        work(self);
        self.state = state;
    }
}
