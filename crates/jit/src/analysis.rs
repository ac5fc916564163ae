//! What is known of a unit before it is translated: which registers matter where, and what each loop does.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use runewheel_vm::code::Instr;

use crate::operands::Effect;
use crate::unit::{Node, Unit};

/// What becomes of the registers' values from one node on.
#[derive(Clone, PartialEq)]
pub(crate) struct Liveness {
    /// The registers that an instruction may read.
    pub(crate) used: FixedBitSet,
    /// The registers that an instruction may read, or that the interpreter may need.
    pub(crate) live: FixedBitSet,
    /// The registers that may be read as floats. Moves and loads have no type, and take it from this.
    pub(crate) floats: FixedBitSet,
}

/// The registers that a node changes.
fn written(node: &Node, registers: usize) -> Range<usize> {
    let writes = node.operands.writes.clone();
    if node.operands.effect == Effect::Calls && writes.is_empty() { writes.start..registers } else { writes }
}

/// The liveness before each node, and after the last.
pub(crate) fn liveness(unit: &Unit) -> Vec<Liveness> {
    let none = FixedBitSet::with_capacity(unit.registers);
    let none = Liveness { used: none.clone(), live: none.clone(), floats: none };
    let mut all = vec![none.clone(); unit.nodes.len() + 1];
    let mut now = none;
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (at, node) in unit.nodes.iter().enumerate().rev() {
            let Liveness { used, live, floats } = &mut now;
            [&mut *used, live, floats].into_iter().for_each(FixedBitSet::clear);
            for next in node.falls_through().then_some(at + 1).into_iter().chain(node.target()) {
                used.union_with(&all[next].used);
                live.union_with(&all[next].live);
                floats.union_with(&all[next].floats);
            }
            let (operands, written) = (&node.operands, written(node, unit.registers));
            let are_floats = operands.are_floats || (matches!(node.instr, Instr::Move { .. }) && floats[written.start]);
            [&mut *used, live, floats].into_iter().for_each(|set| set.remove_range(written.clone()));
            for &register in &operands.reads {
                used.insert(register);
                live.insert(register);
                floats.set(register, floats[register] || are_floats);
            }
            live.insert_range(..if operands.effect == Effect::None { 0 } else { node.kept });
            if now != all[at] {
                has_changed = true;
                std::mem::swap(&mut now, &mut all[at]);
            }
        }
    }
    all
}

/// The nodes from one that is jumped back to, up to the last that jumps there.
pub(crate) struct Loop {
    /// Whether the loop is only entered at its start, so that what was worked out before holds throughout.
    pub(crate) is_closed: bool,
    pub(crate) effect: Effect,
    pub(crate) reads: FixedBitSet,
    pub(crate) writes: FixedBitSet,
    /// The registers of the lists and structs that it reaches into.
    pub(crate) objects: FixedBitSet,
}

/// The loop that starts at each node, where one does.
pub(crate) fn loops(unit: &Unit) -> Vec<Option<Loop>> {
    let jumps = Vec::from_iter(unit.nodes.iter().enumerate().filter_map(|(from, node)| Some((from, node.target()?))));
    let mut ends = vec![None; unit.nodes.len()];
    jumps.iter().filter(|(from, to)| to <= from).for_each(|&(from, to)| ends[to] = Some(from));
    let describe = |start: usize, end: usize| {
        let is_inside = |node: usize| start < node && node <= end;
        let is_open = unit.entries.iter().any(|&entry| is_inside(entry))
            || jumps.iter().any(|&(from, to)| is_inside(to) && !(start..=end).contains(&from));
        let none = || FixedBitSet::with_capacity(unit.registers);
        let mut it = Loop { is_closed: !is_open, effect: Effect::None, reads: none(), writes: none(), objects: none() };
        for node in &unit.nodes[start..=end] {
            it.effect = it.effect.max(node.operands.effect);
            it.reads.extend(node.operands.reads.iter().copied());
            it.writes.insert_range(written(node, unit.registers));
            it.objects.extend(node.operands.object);
        }
        it
    };
    ends.into_iter().enumerate().map(|(start, end)| Some(describe(start, end?))).collect()
}
