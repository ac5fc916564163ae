//! Translates a unit to Cranelift's IR, in one pass over its nodes.

mod calls;
mod exits;
mod fields;
mod flow;
mod numbers;
mod objects;
mod registers;

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InsertBuilder, InstBuilder, MemFlagsData, Signature, Type, UserFuncName, Value,
};
use cranelift_codegen::isa::CallConv;
use runewheel_vm::code::Instr;

use self::exits::Exits;
use self::flow::{Edge, LoopHeader};
use self::registers::State;
use crate::analysis::{self, Liveness};
use crate::helpers::Helpers;
use crate::operands::Effect;
use crate::runtime::Runtime;
use crate::unit::{Node, Unit};

/// The bytes of a slot.
const SLOT: usize = size_of::<u64>();

/// What a unit's code refers to outside itself.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub(crate) helpers: &'a Helpers,
    /// The address of the table that has, for each instruction, the code that can be entered there or null.
    pub(crate) entries: usize,
    /// The host's [`GUARDED_SLOT`](runewheel_vm::Host::GUARDED_SLOT).
    pub(crate) guarded_slot: Option<usize>,
}

struct Translator<'a, 'f> {
    unit: &'a Unit,
    links: Links<'a>,
    liveness: &'a [Liveness],
    cursor: FuncCursor<'f>,

    /// The function's parameters that never change: its [`Runtime`], its first register, and how many calls are running.
    runtime: Value,
    registers: Value,
    depth: Value,

    /// The position of the node that is being translated.
    at: usize,
    state: State,
    /// For each node, the ways to it from those before.
    edges: Vec<Vec<Edge>>,
    headers: Vec<Option<LoopHeader>>,
    exits: Exits,
}

/// The signature of a function from some words to one.
fn signature(params: usize, convention: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64); params], returns: vec![AbiParam::new(I64)], call_conv: convention }
}

pub(crate) fn translate(unit: &Unit, links: Links<'_>, convention: CallConv) -> Function {
    let mut function = Function::with_name_signature(UserFuncName::default(), signature(5, convention));
    let mut cursor = FuncCursor::new(&mut function);
    let start = cursor.func.dfg.make_block();
    let [runtime, registers, fuel, depth, pc] = [(); 5].map(|()| cursor.func.dfg.append_block_param(start, I64));
    cursor.insert_block(start);
    let mut translator = Translator {
        unit,
        links,
        liveness: &analysis::liveness(unit),
        cursor,
        runtime,
        registers,
        depth,
        at: 0,
        state: State::new(unit.registers, fuel),
        edges: unit.nodes.iter().map(|_| Vec::new()).collect(),
        headers: unit.nodes.iter().map(|_| None).collect(),
        exits: Exits::new(unit.calls.len()),
    };
    translator.dispatch(&unit.entries, pc);
    for (at, (node, started_loop)) in unit.nodes.iter().zip(analysis::loops(unit)).enumerate() {
        translator.at = at;
        if translator.merge() {
            started_loop.inspect(|it| translator.start_loop(it));
            translator.translate(node);
        }
    }
    translator.finish_exits();
    function
}

impl<'a, 'f> Translator<'a, 'f> {
    fn translate(&mut self, node: &Node) {
        use Instr::*;
        self.forget_exit();
        if node.operands.effect != Effect::None {
            self.store_below(node.kept);
        }
        match node.instr {
            Trap => self.exit(),
            Move { dst, src } => self.copy(dst, src),
            Const { dst, bits } => self.write_constant(dst, bits),
            LoadGlobal { dst, at } => {
                let global = self.global(at);
                self.load_registers(dst, 1, global, 0);
            }
            StoreGlobal { src, at } => {
                let global = self.global(at);
                self.store_registers(src, 1, global, 0);
            }
            instr => {
                let is_known = self.number(instr)
                    || self.jump(instr)
                    || self.object(instr)
                    || self.field(instr)
                    || self.call(instr);
                assert!(is_known, "{instr:?} has no translation");
            }
        }
        if node.falls_through() {
            self.go_to(self.at + 1);
        }
    }

    /// The address of a slot of the globals.
    fn global(&mut self, at: u32) -> Value {
        let len = self.load_runtime(offset_of!(Runtime, addresses.globals_len));
        self.exit_if_imm(IntCC::UnsignedLessThanOrEqual, len, at.into());
        let globals = self.load_runtime(offset_of!(Runtime, addresses.globals));
        self.offset(globals, at as usize * SLOT)
    }

    fn node(&self) -> &'a Node {
        &self.unit.nodes[self.at]
    }

    fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'f>> {
        self.cursor.ins()
    }

    /// A new block, which is not yet the current one.
    fn block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        block
    }

    /// A new block that seldom runs.
    fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    fn param(&mut self, block: Block, ty: Type) -> Value {
        self.cursor.func.dfg.append_block_param(block, ty)
    }

    /// Goes to `block` if the condition holds, and else on in a new block.
    fn branch(&mut self, condition: Value, block: Block) {
        let is_cold = self.cursor.current_block().is_some_and(|it| self.cursor.func.layout.is_cold(it));
        let next = if is_cold { self.cold_block() } else { self.block() };
        self.ins().brif(condition, block, &[], next, &[]);
        self.cursor.goto_bottom(next);
    }

    /// Fills another block, and comes back to the current one.
    fn in_block(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let here = self.cursor.position();
        self.cursor.goto_bottom(block);
        fill(self);
        self.cursor.set_position(here);
    }

    fn int(&mut self, value: i64) -> Value {
        self.ins().iconst(I64, value)
    }

    fn offset(&mut self, value: Value, by: usize) -> Value {
        if by == 0 { value } else { self.ins().iadd_imm_s(value, by as i64) }
    }

    /// The address of the slot at an index.
    fn slot_at(&mut self, slots: Value, index: Value) -> Value {
        let bytes = self.ins().ishl_imm_s(index, i64::from(SLOT.ilog2()));
        self.ins().iadd(slots, bytes)
    }

    fn load(&mut self, ty: Type, address: Value, offset: usize) -> Value {
        self.ins().load(ty, MemFlagsData::trusted(), address, offset as i32)
    }

    fn store(&mut self, value: Value, address: Value, offset: usize) {
        self.ins().store(MemFlagsData::trusted(), value, address, offset as i32);
    }

    fn load_runtime(&mut self, offset: usize) -> Value {
        self.load(I64, self.runtime, offset)
    }

    /// Calls code that takes the runtime and then these words.
    fn call_address(&mut self, address: Value, arguments: &[Value]) -> Value {
        let arguments = [&[self.runtime], arguments].concat();
        let signature = signature(arguments.len(), self.cursor.func.signature.call_conv);
        let signature = self.cursor.func.import_signature(signature);
        let call = self.ins().call_indirect(signature, address, &arguments);
        self.cursor.func.dfg.first_result(call)
    }

    fn call_helper(&mut self, helper: usize, arguments: &[Value]) -> Value {
        let address = self.int(helper as i64);
        self.call_address(address, arguments)
    }
}
