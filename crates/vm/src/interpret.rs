//! The dispatch loop. It trusts the verifier for types, and checks everything that depends on a value.

use std::hint::cold_path;

use smallvec::SmallVec;

use crate::arithmetic::{div_float, div_int, rem_float, rem_int, to_int};
use crate::code::Instr;
use crate::compare::strings_fuel;
use crate::machine::{Frame, MAX_DEPTH, STACK, Stack, WINDOW};
use crate::native::Body;
use crate::{Call, Context, Fault, Host, Machine, Memory, copy_slots};

/// Why the loop ended, if not by a fault.
pub(crate) enum Stop {
    Returned,
    Waits { ticks: u64, site: u32 },
}

/// The registers of the call that starts at `base`. That is below `STACK`, so the remainder only spares a check.
#[inline(always)]
fn window(stack: &mut Stack, base: usize) -> &mut [u64; WINDOW] {
    stack[base % STACK..].first_chunk_mut().expect("the stack ends with a window")
}

impl<H: Host> Context<'_, H> {
    /// Runs from `at`, and leaves there the frame in which it stopped.
    pub(crate) fn interpret(&mut self, at: &mut Frame) -> Result<Stop, Fault> {
        let program = self.program;
        let code = &program.code[..];
        let (mut ahead, mut base, mut fuel) = (code[at.pc as usize..].iter(), at.base as usize, self.machine.fuel.0);
        let bodies = &self.natives.bodies[..];

        // The outer loop starts again after anything that needed the whole context, and borrows its parts anew.
        let stop = 'run: loop {
            let Machine { stack, frames, memory: Memory { heap, globals }, .. } = &mut *self.machine;
            let (stack, host) = (&mut **stack, &mut *self.host);
            let mut regs = window(stack, base);

            macro_rules! fault {
                ($fault:expr) => {{
                    cold_path();
                    break 'run Err($fault);
                }};
            }
            macro_rules! check {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => fault!(fault),
                    }
                };
                ($option:expr, $fault:expr) => {
                    match $option {
                        Some(value) => value,
                        None => fault!($fault),
                    }
                };
            }
            macro_rules! reg {
                ($reg:expr) => {
                    regs[usize::from($reg)]
                };
                ($reg:expr; $width:expr) => {
                    regs[usize::from($reg)..][..usize::from($width)]
                };
            }
            macro_rules! int {
                ($reg:expr) => {
                    reg!($reg) as i64
                };
            }
            macro_rules! float {
                ($reg:expr) => {
                    f64::from_bits(reg!($reg))
                };
            }
            macro_rules! checked {
                ($result:expr) => {
                    check!($result, Fault::overflow()) as u64
                };
            }
            macro_rules! jump {
                ($to:expr) => {
                    ahead = code[$to as usize..].iter()
                };
            }
            // Without the hint LLVM picks the next position with a conditional move, which defeats branch prediction.
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {
                    if $condition {
                        cold_path();
                        jump!($to);
                    }
                };
            }
            macro_rules! burn {
                ($amount:expr) => {
                    fuel -= $amount as i64;
                    if fuel < 0 {
                        fault!(Fault::out_of_fuel());
                    }
                };
            }
            macro_rules! call {
                ($offset:expr, $fuel:expr, $to:expr) => {{
                    burn!($fuel);
                    let callee = base + usize::from($offset);
                    if frames.len() >= MAX_DEPTH || callee >= STACK {
                        fault!(Fault::too_deep());
                    }
                    frames.push(Frame { pc: (code.len() - ahead.len()) as u32, base: base as u32 });
                    (base, regs) = (callee, window(stack, callee));
                    jump!($to);
                }};
            }
            macro_rules! leave {
                () => {{
                    let Some(frame) = frames.pop() else { unreachable!("every call has a frame") };
                    (base, regs) = (frame.base as usize, window(stack, frame.base as usize));
                    jump!(frame.pc);
                }};
            }
            // Runs something that needs the whole context. Registers from `$end` up are free for it.
            macro_rules! outside {
                ($end:expr, $work:expr) => {{
                    (self.machine.fuel.0, self.machine.top) = (fuel, base + usize::from($end));
                    let result = $work;
                    fuel = self.machine.fuel.0;
                    check!(result)
                }};
            }
            macro_rules! native {
                ($offset:expr, $end:expr, $import:expr, $native:expr) => {{
                    let Body::Full(body) = &bodies[$native as usize] else { unreachable!("linked as such") };
                    let import = &program.module().imports[$import.index()];
                    outside!($end, body(self, Call { at: base + usize::from($offset), import }))
                }};
            }
            // Collections happen only here, after an instruction is complete, when every live value is in a register.
            macro_rules! safe_point {
                ($heap:expr) => {
                    if $heap.wants_collection() {
                        cold_path();
                        self.machine.top = base + program.largest_frame;
                        self.collect();
                        continue 'run;
                    }
                };
            }
            macro_rules! element {
                ($slots:expr, $index:expr, $width:expr) => {{
                    let (index, width) = (int!($index), usize::from($width));
                    let len = $slots.len() / width;
                    if index as u64 >= len as u64 {
                        fault!(Fault::bad_index(index, len));
                    }
                    index as usize * width
                }};
            }
            macro_rules! search {
                ($map:expr, $key:expr) => {{
                    let search = heap.search_slot(reg!($map), reg!($key));
                    burn!(search.fuel());
                    search
                }};
            }
            macro_rules! host {
                ($access:ident, $component:expr, $owner:expr) => {{
                    let owner = reg!($owner);
                    check!(host.$access($component, owner), host.no_fields(program, $component, owner))
                }};
            }

            loop {
                let Some(instr) = ahead.next() else { unreachable!("no function runs past its end") };
                match *instr {
                    Instr::Exit => break 'run Ok(Stop::Returned),
                    Instr::Trap => fault!(Fault::new("reached code that cannot be reached")),
                    Instr::Move { dst, src } => reg!(dst) = reg!(src),
                    Instr::Const { dst, bits } => reg!(dst) = bits,
                    Instr::LoadGlobal { dst, at } => {
                        reg!(dst) = *check!(globals.get(at as usize), Fault::too_early());
                    }
                    Instr::StoreGlobal { src, at } => {
                        *check!(globals.get_mut(at as usize), Fault::too_early()) = reg!(src);
                    }

                    Instr::AddInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_add(int!(rhs))),
                    Instr::AddIntImm { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_add(rhs)),
                    Instr::SubInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_sub(int!(rhs))),
                    Instr::MulInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_mul(int!(rhs))),
                    Instr::MulIntImm { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_mul(rhs)),
                    Instr::DivInt { dst, lhs, rhs } => reg!(dst) = check!(div_int(int!(lhs), int!(rhs))) as u64,
                    Instr::DivIntImm { dst, lhs, rhs } => reg!(dst) = int!(lhs).div_euclid(rhs.get().into()) as u64,
                    Instr::RemInt { dst, lhs, rhs } => reg!(dst) = check!(rem_int(int!(lhs), int!(rhs))) as u64,
                    Instr::RemIntImm { dst, lhs, rhs } => reg!(dst) = int!(lhs).rem_euclid(rhs.get().into()) as u64,
                    Instr::ShiftRight { dst, lhs, bits } => reg!(dst) = int!(lhs).wrapping_shr(bits) as u64,
                    Instr::Mask { dst, lhs, mask } => reg!(dst) = reg!(lhs) & mask,

                    Instr::AddFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) + float!(rhs)).to_bits(),
                    Instr::AddFloatImm { dst, lhs, rhs } => reg!(dst) = (float!(lhs) + rhs).to_bits(),
                    Instr::SubFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) - float!(rhs)).to_bits(),
                    Instr::MulFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) * float!(rhs)).to_bits(),
                    Instr::MulFloatImm { dst, lhs, rhs } => reg!(dst) = (float!(lhs) * rhs).to_bits(),
                    Instr::DivFloat { dst, lhs, rhs } => {
                        reg!(dst) = check!(div_float(float!(lhs), float!(rhs))).to_bits()
                    }
                    Instr::RemFloat { dst, lhs, rhs } => {
                        reg!(dst) = check!(rem_float(float!(lhs), float!(rhs))).to_bits()
                    }
                    Instr::NegFloat { dst, src } => reg!(dst) = (-float!(src)).to_bits(),
                    Instr::Sqrt { dst, src } => reg!(dst) = float!(src).sqrt().to_bits(),
                    Instr::ToFloat { dst, src } => reg!(dst) = (int!(src) as f64).to_bits(),
                    Instr::ToInt { dst, src } => reg!(dst) = check!(to_int(float!(src))) as u64,

                    Instr::Not { dst, src } => reg!(dst) = reg!(src) ^ 1,
                    Instr::Equal { dst, lhs, rhs } => reg!(dst) = (reg!(lhs) == reg!(rhs)).into(),
                    Instr::LessInt { dst, lhs, rhs } => reg!(dst) = (int!(lhs) < int!(rhs)).into(),
                    Instr::AtMostInt { dst, lhs, rhs } => reg!(dst) = (int!(lhs) <= int!(rhs)).into(),
                    Instr::EqualFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) == float!(rhs)).into(),
                    Instr::LessFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) < float!(rhs)).into(),
                    Instr::AtMostFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) <= float!(rhs)).into(),

                    Instr::Jump { to } => jump!(to),
                    Instr::JumpEqual { lhs, rhs, to } => jump_if!(reg!(lhs) == reg!(rhs), to),
                    Instr::JumpUnequal { lhs, rhs, to } => jump_if!(reg!(lhs) != reg!(rhs), to),
                    Instr::JumpLess { lhs, rhs, to } => jump_if!(int!(lhs) < int!(rhs), to),
                    Instr::JumpAtMost { lhs, rhs, to } => jump_if!(int!(lhs) <= int!(rhs), to),
                    Instr::JumpEqualImm { lhs, rhs, to } => jump_if!(int!(lhs) == rhs, to),
                    Instr::JumpUnequalImm { lhs, rhs, to } => jump_if!(int!(lhs) != rhs, to),
                    Instr::JumpLessImm { lhs, rhs, to } => jump_if!(int!(lhs) < rhs, to),
                    Instr::JumpAtLeastImm { lhs, rhs, to } => jump_if!(int!(lhs) >= rhs, to),
                    Instr::JumpGreaterImm { lhs, rhs, to } => jump_if!(int!(lhs) > rhs, to),
                    Instr::JumpAtMostImm { lhs, rhs, to } => jump_if!(int!(lhs) <= rhs, to),
                    Instr::JumpLessFloat { lhs, rhs, when, to } => jump_if!((float!(lhs) < float!(rhs)) == when, to),
                    Instr::JumpAtMostFloat { lhs, rhs, when, to } => jump_if!((float!(lhs) <= float!(rhs)) == when, to),
                    Instr::Each { list, width, to } => {
                        let (cursor, width) = (list.wrapping_add(1), usize::from(width));
                        let start = usize::try_from(reg!(cursor)).ok().and_then(|index| index.checked_mul(width));
                        match start.and_then(|start| heap.slots(reg!(list)).get(start..)?.get(..width)) {
                            Some(element) => {
                                copy_slots(&mut regs[usize::from(cursor) + 1..], element);
                                reg!(cursor) += 1;
                            }
                            None => jump!(to),
                        }
                    }
                    Instr::Loop { fuel: cost, to } => {
                        burn!(cost);
                        jump!(to);
                    }
                    Instr::Step { counter, fuel: cost, to } => {
                        let next = int!(counter).wrapping_add(1);
                        reg!(counter) = next as u64;
                        if next < int!(counter.wrapping_add(1)) {
                            burn!(cost);
                            jump!(to);
                        }
                    }

                    Instr::NewObject { base: first, width, layout, tag } => {
                        reg!(first) = u64::from(tag) << 32 | check!(heap.new_object(layout, &reg!(first; width)));
                        safe_point!(heap);
                    }
                    Instr::NewList { dst, len, layout } => {
                        if int!(len) < 0 {
                            fault!(Fault::new(format_args!("a list cannot have {} elements", int!(len))));
                        }
                        check!(heap.check_room(reg!(len), size_of::<u64>()));
                        reg!(dst) = check!(heap.new_object(layout, &[]));
                        safe_point!(heap);
                    }
                    Instr::NewMap { dst, layout } => {
                        reg!(dst) = check!(heap.new_map(program.types(), layout));
                        safe_point!(heap);
                    }
                    Instr::ExpectTag { src, tag } => {
                        if reg!(src) >> 32 != u64::from(tag) {
                            fault!(Fault::new("the enum is another variant"));
                        }
                    }
                    Instr::GetSlot { dst, object, at } => reg!(dst) = heap.slots(reg!(object))[at as usize],
                    Instr::SetSlot { src, object, at } => check!(heap.slots_mut(reg!(object)))[at as usize] = reg!(src),
                    Instr::GetSlotWide { dst, object, at, width } => {
                        let slots = heap.slots(reg!(object));
                        copy_slots(&mut regs[dst.into()..], &slots[at.into()..][..width.into()]);
                    }
                    Instr::SetSlotWide { src, object, at, width } => {
                        copy_slots(&mut check!(heap.slots_mut(reg!(object)))[at.into()..], &reg!(src; width));
                    }
                    Instr::Len { dst, list } => reg!(dst) = heap.slots(reg!(list)).len() as u64,
                    Instr::GetIndex { dst, list, index } => {
                        let slots = heap.slots(reg!(list));
                        reg!(dst) = slots[element!(slots, index, 1u16)];
                    }
                    Instr::GetIndexWide { dst, list, index, width } => {
                        let slots = heap.slots(reg!(list));
                        let start = element!(slots, index, width);
                        copy_slots(&mut regs[dst.into()..], &slots[start..][..width.into()]);
                    }
                    Instr::SetIndex { src, list, index } => {
                        let slots = check!(heap.slots_mut(reg!(list)));
                        slots[element!(slots, index, 1u16)] = reg!(src);
                    }
                    Instr::SetIndexImm { bits, list, index } => {
                        let slots = check!(heap.slots_mut(reg!(list)));
                        slots[element!(slots, index, 1u16)] = bits;
                    }
                    Instr::SetIndexWide { src, list, index, width } => {
                        let slots = check!(heap.slots_mut(reg!(list)));
                        let start = element!(slots, index, width);
                        copy_slots(&mut slots[start..], &reg!(src; width));
                    }
                    Instr::Append { src, list } => check!(heap.grow(reg!(list), 1)).push(reg!(src)),
                    Instr::AppendWide { src, list, width } => {
                        check!(heap.grow(reg!(list), width.into())).extend_from_slice(&reg!(src; width));
                    }

                    Instr::Unwrap { tag } => {
                        if reg!(tag) == 0 {
                            fault!(Fault::none());
                        }
                    }
                    Instr::EqualString { dst, lhs, rhs } => {
                        let (lhs, rhs) = (heap.string(reg!(lhs)), heap.string(reg!(rhs)));
                        burn!(strings_fuel(lhs, rhs));
                        reg!(dst) = (lhs == rhs).into();
                    }
                    Instr::MapIndex { dst, map, key, import, native } => {
                        let (map, key) = (reg!(map), reg!(key));
                        let search = heap.search_slot(map, key);
                        let Some(value) = heap.map(map).found_slot(search) else {
                            regs[..2].copy_from_slice(&[map, key]);
                            native!(0u16, 2u16, import, native);
                            unreachable!("the native faults without the key");
                        };
                        burn!(search.fuel());
                        reg!(dst) = value;
                    }
                    Instr::MapGet { dst, map, key } => {
                        let search = search!(map, key);
                        let value = heap.map(reg!(map)).found_slot(search);
                        (reg!(dst), reg!(dst.wrapping_add(1))) = (value.unwrap_or(0), value.is_some().into());
                    }
                    Instr::MapRemove { dst, map, key } => {
                        let search = search!(map, key);
                        let map = check!(heap.map_mut(reg!(map)));
                        let value = map.found_slot(search);
                        map.remove(&search);
                        (reg!(dst), reg!(dst.wrapping_add(1))) = (value.unwrap_or(0), value.is_some().into());
                    }
                    Instr::MapContains { dst, map, key } => reg!(dst) = search!(map, key).is_found().into(),
                    Instr::MapSet { src, map, key } => {
                        let search = search!(map, key);
                        check!(heap.insert(reg!(map), &search, &[reg!(key)], &[reg!(src)]));
                    }

                    Instr::GetField { dst, owner, component, at } => {
                        reg!(dst) = host!(fields, component, owner)[usize::from(at)];
                    }
                    Instr::GetFieldWide { dst, owner, component, at, width } => {
                        let fields = host!(fields, component, owner);
                        copy_slots(&mut regs[dst.into()..], &fields[at.into()..][..width.into()]);
                    }
                    Instr::GetConstant { dst, owner, component, at, width } => {
                        let constants = host!(constants, component, owner);
                        copy_slots(&mut regs[dst.into()..], &constants[at.into()..][..width.into()]);
                    }
                    Instr::SetField { src, owner, component, at } => {
                        host!(fields_mut, component, owner)[usize::from(at)] = reg!(src);
                    }
                    Instr::SetFieldWide { src, owner, component, at, width } => {
                        copy_slots(&mut host!(fields_mut, component, owner)[at.into()..], &reg!(src; width));
                    }

                    Instr::Call { base: offset, fuel: cost, to } => call!(offset, cost, to),
                    Instr::CallValue { base: offset, function } => {
                        let entry = program.entries[reg!(function) as usize];
                        call!(offset, entry.fuel, entry.pc);
                    }
                    Instr::CallNative { base: offset, end, import, native } => {
                        native!(offset, end, import, native);
                        safe_point!(self.machine.memory.heap);
                        continue 'run;
                    }
                    Instr::CallDirect { dst, arguments: [a, b, c, d], native } => {
                        let Body::Direct(body) = &bodies[native as usize] else { unreachable!("linked as such") };
                        reg!(dst) = check!(body(host, reg!(a), reg!(b), reg!(c), reg!(d)));
                    }
                    Instr::Fork { base: offset, function } => {
                        let width = program.entries[function.index()].params_width;
                        let arguments = SmallVec::<[u64; 8]>::from_slice(&reg!(offset; width));
                        let fiber = outside!(offset + width, H::fork(self, function, &arguments));
                        self.machine.stack[base + usize::from(offset)] = fiber;
                        continue 'run;
                    }
                    Instr::Wait { ticks, site } => {
                        if int!(ticks) < 1 {
                            fault!(Fault::new(format_args!("cannot wait for {} ticks: the least is 1", int!(ticks))));
                        }
                        break 'run Ok(Stop::Waits { ticks: reg!(ticks), site });
                    }
                    Instr::WaitImm { ticks, site } => break 'run Ok(Stop::Waits { ticks, site }),
                    Instr::Return { src } => {
                        regs[0] = reg!(src);
                        leave!();
                    }
                    Instr::ReturnWide { src, width } => {
                        for at in 0..width {
                            reg!(at) = reg!(src.wrapping_add(at));
                        }
                        leave!();
                    }
                }
            }
        };
        self.machine.fuel.0 = fuel;
        *at = Frame { pc: (code.len() - ahead.len()) as u32, base: base as u32 };
        stop
    }
}
