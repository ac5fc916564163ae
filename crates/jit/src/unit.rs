//! What is compiled together: a function's instructions, with those of the small functions that it calls among them.

use runewheel_vm::code::{Instr, Pc};
use runewheel_vm::compiled::MAX_FRAME;
use runewheel_vm::{FunctionId, Program};

use crate::operands::Operands;

/// How many inlined calls can lie inside each other.
pub(crate) const MAX_INLINE_DEPTH: usize = 2;
/// The most instructions of a function that is inlined, and of a unit that still inlines.
const LONGEST_INLINED: usize = 48;
const LONGEST_INLINING: usize = 1000;
/// The most instructions of a function that is compiled. Cranelift's time grows faster than their number.
const LONGEST: usize = 10_000;
/// The most that its instructions and its registers may give when multiplied, since the time grows with that too.
const LARGEST: usize = 1 << 19;

/// One instruction of a unit.
pub(crate) struct Node {
    /// Its registers are its own call's, and its jump leads to a node.
    pub(crate) instr: Instr,
    pub(crate) pc: Pc,
    /// The position of its call among the unit's.
    pub(crate) call: usize,
    /// What it reads and writes, among the unit's registers.
    pub(crate) operands: Operands,
    /// How many of the unit's registers the interpreter may need if it is handed this instruction, besides the live.
    pub(crate) kept: usize,
}

/// The call that the unit was entered by, or one that is inlined.
#[derive(Clone, Copy, Default)]
pub(crate) struct Call {
    /// The call's first register among the unit's.
    pub(crate) base: usize,
    /// How many calls of the unit lie around it.
    pub(crate) depth: usize,
    /// The call that made it, and the instruction that it returns to there.
    pub(crate) caller: Option<(usize, Pc)>,
}

#[derive(Default)]
pub(crate) struct Unit {
    pub(crate) nodes: Vec<Node>,
    pub(crate) calls: Vec<Call>,
    /// The nodes at which the interpreter can enter, in order: the start, each loop, and what follows each wait site.
    pub(crate) entries: Vec<usize>,
    /// How many registers the nodes use.
    pub(crate) registers: usize,
}

/// Where a jump in either direction goes.
fn target(instr: &mut Instr) -> Option<&mut Pc> {
    match instr {
        Instr::Loop { to, .. } | Instr::Step { to, .. } => Some(to),
        other => other.target_mut(),
    }
}

impl Node {
    /// The node that this one may jump to.
    pub(crate) fn target(&self) -> Option<usize> {
        target(&mut self.instr.clone()).map(|&mut to| to as usize)
    }

    /// Whether the next node may run after this one.
    pub(crate) fn falls_through(&self) -> bool {
        use Instr::*;
        !matches!(self.instr, Jump { .. } | Loop { .. } | Return { .. } | ReturnWide { .. } | WaitImm { .. } | Trap)
    }
}

impl Unit {
    /// The unit of a function, unless that is too large.
    pub(crate) fn new(
        program: &Program,
        function: FunctionId,
        is_trusted: &dyn Fn(FunctionId) -> bool,
    ) -> Option<Self> {
        let code = Some(program.code_of(function)).filter(|code| code.len() <= LONGEST)?;
        let mut unit = Self::default();
        let nodes = unit.add(program, function, Call::default(), is_trusted);
        let loops = unit.nodes.iter().enumerate().filter_map(|(at, node)| node.target().filter(|&to| to <= at));
        let resumptions = program.resumptions(function).map(|pc| nodes[(pc - code.start) as usize]);
        unit.entries = [0].into_iter().chain(loops).chain(resumptions).collect();
        unit.entries.sort_unstable();
        unit.entries.dedup();
        unit.registers = unit.nodes.iter().map(|node| node.operands.end().max(node.kept)).max()?;
        (unit.registers <= MAX_FRAME && unit.registers * unit.nodes.len() <= LARGEST).then_some(unit)
    }

    /// Adds the nodes of one call, and gives the first node of each of its instructions.
    fn add(
        &mut self,
        program: &Program,
        function: FunctionId,
        call: Call,
        is_trusted: &dyn Fn(FunctionId) -> bool,
    ) -> Vec<usize> {
        let (code, id) = (program.code_of(function), self.calls.len());
        let mut starts = Vec::new();
        self.calls.push(call);
        for pc in code.clone() {
            starts.push(self.nodes.len());
            let kept = call.base + program.kept_registers(pc);
            let node = |instr, operands: Operands| Node { instr, pc, call: id, operands: operands.at(call.base), kept };
            let plain = |instr| node(instr, Operands::of(instr, program));
            match program.instruction(pc) {
                instr @ Instr::Call { base, to, .. }
                    if let callee = program.function_at(to)
                        && call.depth < MAX_INLINE_DEPTH
                        && self.nodes.len() < LONGEST_INLINING
                        && is_trusted(callee)
                        && is_small(program, callee) =>
                {
                    self.nodes.push(node(instr, Operands::guarded()));
                    let base = call.base + usize::from(base);
                    self.add(
                        program,
                        callee,
                        Call { base, depth: call.depth + 1, caller: Some((id, pc + 1)) },
                        is_trusted,
                    );
                }
                instr @ (Instr::Return { src } | Instr::ReturnWide { src, .. }) if call.caller.is_some() => {
                    let width = if let Instr::ReturnWide { width, .. } = instr { width } else { 1 };
                    self.nodes.extend((0..width).map(|dst| plain(Instr::Move { dst, src: src + dst })));
                    self.nodes.push(plain(Instr::Jump { to: code.end }));
                }
                instr => self.nodes.push(plain(instr)),
            }
        }
        starts.push(self.nodes.len());
        for to in self.nodes[starts[0]..].iter_mut().filter(|it| it.call == id).filter_map(|it| target(&mut it.instr)) {
            *to = starts[(*to - code.start) as usize] as Pc;
        }
        starts
    }
}

/// Whether a call of a function takes a good part of its time. That is not so with a loop or a wait in it.
fn is_small(program: &Program, function: FunctionId) -> bool {
    let mut code = program.code_of(function).map(|pc| program.instruction(pc));
    code.len() <= LONGEST_INLINED
        && !program.can_wait(function)
        && !code.any(|instr| matches!(instr, Instr::Loop { .. } | Instr::Step { .. }))
}
