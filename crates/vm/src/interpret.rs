//! The dispatch loop. It trusts the verifier for types, and checks everything that depends on a value.

mod cursor;
mod outside;

use std::hint::cold_path;

use smallvec::SmallVec;

use self::cursor::Cursor;
use crate::arithmetic::{div_float, div_int, max_float, min_float, normalize, rem_float, rem_int, to_int};
use crate::code::Instr;
use crate::frames::{CallFrame, MAX_DEPTH};
use crate::heap::EntryOp;
use crate::machine::{STACK, Stack, WINDOW};
use crate::native::NativeBody;
use crate::{Fault, Fuel, FunctionId, Heap, Host, Machine, Memory, NativeCode, VmContext, copy_slots};

/// Why the loop ended, if not by a fault.
pub(crate) enum Stop {
    Returned,
    Waits {
        ticks: u64,
        site: u32,
    },
    /// The loop has come to an instruction that may have native code, and has not run it.
    Hot,
}

/// The registers of the call that starts at `base`. That is below `STACK`, so the remainder only spares a check.
#[inline]
fn window(stack: &mut Stack, base: usize) -> &mut [u64; WINDOW] {
    stack[base % STACK..].first_chunk_mut().expect("the stack ends with a window")
}

/// Keeps the work on maps out of the loop.
#[inline(never)]
fn entry(
    heap: &mut Heap,
    op: EntryOp,
    map: u64,
    key: [u64; 2],
    value: u64,
    fuel: &mut Fuel,
) -> Result<Option<u64>, Fault> {
    heap.entry(op, map, key, value, fuel)
}

impl<H: Host> VmContext<'_, H> {
    /// Runs from `start`, and tells why and where it stopped.
    pub(crate) fn interpret(&mut self, start: CallFrame) -> (Result<Stop, Fault>, CallFrame) {
        let program = self.program;
        let mut cursor = Cursor::new(&program.code, start.pc);
        let mut base = start.base as usize;
        let (bodies, heat) = (&self.natives.bodies[..], self.native_code().map(NativeCode::heat));

        // The outer loop starts again after anything that needed the whole context, and borrows its parts anew.
        let stop = 'run: loop {
            let Machine { stack, frames, fuel, forbidden, memory: Memory { heap, globals }, .. } = &mut *self.machine;
            let (stack, host) = (&mut **stack, &mut *self.host);
            let mut regs = window(stack, base);

            // A `match` in a loop. An arm that goes nowhere else steps for itself, for the reason that `Cursor` gives.
            macro_rules! dispatch {
                ($($name:ident $({ $($fields:tt)* })? => $work:expr,)*) => {
                    #[allow(unreachable_code, reason = "some arms always go elsewhere")]
                    loop {
                        match *cursor.instr {
                            $(Instr::$name $({ $($fields)* })? => {
                                $work;
                                cursor.step(stringify!($name));
                            })*
                        }
                    }
                };
            }
            // Makes the next instruction the running one, for a fault's place and for what comes after.
            macro_rules! skip {
                () => {
                    cursor.step("skip")
                };
            }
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
            macro_rules! optional {
                ($dst:expr, $value:expr) => {{
                    let value: Option<u64> = $value;
                    (reg!($dst), reg!($dst.wrapping_add(1))) = (value.unwrap_or(0), value.is_some().into());
                }};
            }
            macro_rules! jump {
                ($to:expr) => {
                    jump!($to, $to)
                };
                ($to:expr, $name:expr) => {{
                    cursor.jump($to, stringify!($name));
                    continue;
                }};
            }
            // Without the hint LLVM picks the next position with a conditional move, which defeats branch prediction.
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {
                    if $condition {
                        cold_path();
                        jump!($to, $condition);
                    }
                };
            }
            macro_rules! burn {
                ($amount:expr) => {
                    fuel.0 -= $amount as i64;
                    if fuel.0 < 0 {
                        fault!(Fault::out_of_fuel());
                    }
                };
            }
            // Comes before a jump to the start of a function or of a loop.
            macro_rules! warm {
                ($to:expr, $fuel:expr) => {
                    if let Some(heat) = heat {
                        cold_path();
                        if heat.add($to, $fuel) {
                            cursor.jump($to, "hot");
                            break 'run Ok(Stop::Hot);
                        }
                    }
                };
            }
            macro_rules! call {
                ($offset:expr, $fuel:expr, $to:expr) => {{
                    burn!($fuel);
                    let callee = base + usize::from($offset);
                    if frames.len >= MAX_DEPTH || callee >= STACK {
                        fault!(Fault::too_deep());
                    }
                    frames.push(CallFrame { pc: cursor.next_pc(), base: base as u32 });
                    (base, regs) = (callee, window(stack, callee));
                    warm!($to, $fuel);
                    jump!($to);
                }};
            }
            macro_rules! leave {
                () => {{
                    let frame = frames.pop();
                    (base, regs) = (frame.base as usize, window(stack, frame.base as usize));
                    jump!(frame.pc);
                }};
            }
            macro_rules! next {
                () => {
                    CallFrame { pc: cursor.next_pc(), base: base as u32 }
                };
            }
            // Ends an instruction with something that needs the whole context.
            macro_rules! outside {
                ($work:expr) => {{
                    cold_path();
                    $work;
                    skip!();
                    continue 'run;
                }};
            }
            macro_rules! safe_point {
                () => {
                    if heap.wants_collection() {
                        outside!(self.safe_point(base));
                    }
                };
            }
            macro_rules! element {
                ($list:expr, $index:expr, $width:expr) => {{
                    let (index, width) = (int!($index), usize::from($width));
                    let len = heap.len(reg!($list)) / width;
                    if index as u64 >= len as u64 {
                        fault!(Fault::bad_index(index, len));
                    }
                    index as usize * width
                }};
            }
            macro_rules! get_index {
                ($list:expr, $index:expr) => {
                    heap.slot(reg!($list), element!($list, $index, 1u16))
                };
            }
            macro_rules! set_slot {
                ($object:expr, $at:expr, $value:expr) => {{
                    check!(heap.change(reg!($object)));
                    heap.set_slot(reg!($object), $at, $value);
                }};
            }
            // Takes the next element of a loop, and tells whether there was one.
            macro_rules! advance {
                ($list:expr) => {{
                    let (index, element) = ($list.wrapping_add(1), $list.wrapping_add(2));
                    let has_more = reg!(index) < heap.len(reg!($list)) as u64;
                    if has_more {
                        reg!(element) = heap.slot(reg!($list), reg!(index) as usize);
                        reg!(index) += 1;
                    }
                    has_more
                }};
            }
            macro_rules! expect_tag {
                ($src:expr, $tag:expr) => {
                    if reg!($src) >> 32 != u64::from($tag) {
                        fault!(Fault::new("the enum is another variant"));
                    }
                };
            }
            macro_rules! host {
                ($access:ident, $component:expr, $owner:expr $(, $at:expr)?) => {{
                    let owner = reg!($owner);
                    check!(host.$access($component, owner $(, $at.into())?), host.no_fields(program, $component, owner))
                }};
            }

            dispatch! {
                Exit => break 'run Ok(Stop::Returned),
                Trap => fault!(Fault::new("reached code that cannot be reached")),
                Move { dst, src } => reg!(dst) = reg!(src),
                Const { dst, bits } => reg!(dst) = bits,
                LoadGlobal { dst, at } => {
                    reg!(dst) = *check!(globals.get(at as usize), Fault::too_early());
                },
                StoreGlobal { src, at } => {
                    *check!(globals.get_mut(at as usize), Fault::too_early()) = reg!(src);
                },

                AddInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_add(int!(rhs))),
                AddIntImm { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_add(rhs)),
                SubInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_sub(int!(rhs))),
                MulInt { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_mul(int!(rhs))),
                MulIntImm { dst, lhs, rhs } => reg!(dst) = checked!(int!(lhs).checked_mul(rhs)),
                DivInt { dst, lhs, rhs } => reg!(dst) = check!(div_int(int!(lhs), int!(rhs))) as u64,
                DivIntImm { dst, lhs, rhs } => reg!(dst) = int!(lhs).div_euclid(rhs.get().into()) as u64,
                RemInt { dst, lhs, rhs } => reg!(dst) = check!(rem_int(int!(lhs), int!(rhs))) as u64,
                RemIntImm { dst, lhs, rhs } => reg!(dst) = int!(lhs).rem_euclid(rhs.get().into()) as u64,
                ShiftRight { dst, lhs, bits } => reg!(dst) = int!(lhs).wrapping_shr(bits) as u64,
                Mask { dst, lhs, mask } => reg!(dst) = reg!(lhs) & mask,
                ShiftLeft { dst, lhs, bits } => reg!(dst) = reg!(lhs).wrapping_shl(bits),
                BitAnd { dst, lhs, rhs } => reg!(dst) = reg!(lhs) & reg!(rhs),
                BitOr { dst, lhs, rhs } => reg!(dst) = reg!(lhs) | reg!(rhs),
                BitXor { dst, lhs, rhs } => reg!(dst) = reg!(lhs) ^ reg!(rhs),
                AbsInt { dst, src } => reg!(dst) = checked!(int!(src).checked_abs()),
                MinInt { dst, lhs, rhs } => reg!(dst) = int!(lhs).min(int!(rhs)) as u64,
                MaxInt { dst, lhs, rhs } => reg!(dst) = int!(lhs).max(int!(rhs)) as u64,

                AddFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) + float!(rhs)).to_bits(),
                AddFloatImm { dst, lhs, rhs } => reg!(dst) = (float!(lhs) + rhs).to_bits(),
                SubFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) - float!(rhs)).to_bits(),
                MulFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) * float!(rhs)).to_bits(),
                MulFloatImm { dst, lhs, rhs } => reg!(dst) = (float!(lhs) * rhs).to_bits(),
                DivFloat { dst, lhs, rhs } => {
                    reg!(dst) = check!(div_float(float!(lhs), float!(rhs))).to_bits()
                },
                DivFloatImm { dst, lhs, rhs } => reg!(dst) = (float!(lhs) / rhs).to_bits(),
                RemFloat { dst, lhs, rhs } => {
                    reg!(dst) = check!(rem_float(float!(lhs), float!(rhs))).to_bits()
                },
                NegFloat { dst, src } => reg!(dst) = (-float!(src)).to_bits(),
                AbsFloat { dst, src } => reg!(dst) = float!(src).abs().to_bits(),
                MinFloat { dst, lhs, rhs } => reg!(dst) = min_float(float!(lhs), float!(rhs)).to_bits(),
                MaxFloat { dst, lhs, rhs } => reg!(dst) = max_float(float!(lhs), float!(rhs)).to_bits(),
                Normalize { dst, lhs, rhs } => reg!(dst) = normalize(float!(lhs), float!(rhs)).to_bits(),
                Sqrt { dst, src } => reg!(dst) = float!(src).sqrt().to_bits(),
                Floor { dst, src } => reg!(dst) = libm::floor(float!(src)).to_bits(),
                ToFloat { dst, src } => reg!(dst) = (int!(src) as f64).to_bits(),
                ToInt { dst, src } => reg!(dst) = check!(to_int(float!(src))) as u64,

                Not { dst, src } => reg!(dst) = reg!(src) ^ 1,
                Equal { dst, lhs, rhs } => reg!(dst) = (reg!(lhs) == reg!(rhs)).into(),
                LessInt { dst, lhs, rhs } => reg!(dst) = (int!(lhs) < int!(rhs)).into(),
                AtMostInt { dst, lhs, rhs } => reg!(dst) = (int!(lhs) <= int!(rhs)).into(),
                EqualFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) == float!(rhs)).into(),
                LessFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) < float!(rhs)).into(),
                AtMostFloat { dst, lhs, rhs } => reg!(dst) = (float!(lhs) <= float!(rhs)).into(),

                Jump { to } => jump!(to),
                JumpEqual { lhs, rhs, to } => jump_if!(reg!(lhs) == reg!(rhs), to),
                JumpUnequal { lhs, rhs, to } => jump_if!(reg!(lhs) != reg!(rhs), to),
                JumpLess { lhs, rhs, to } => jump_if!(int!(lhs) < int!(rhs), to),
                JumpAtMost { lhs, rhs, to } => jump_if!(int!(lhs) <= int!(rhs), to),
                JumpEqualImm { lhs, rhs, to } => jump_if!(int!(lhs) == rhs, to),
                JumpUnequalImm { lhs, rhs, to } => jump_if!(int!(lhs) != rhs, to),
                JumpLessImm { lhs, rhs, to } => jump_if!(int!(lhs) < rhs, to),
                JumpAtLeastImm { lhs, rhs, to } => jump_if!(int!(lhs) >= rhs, to),
                JumpGreaterImm { lhs, rhs, to } => jump_if!(int!(lhs) > rhs, to),
                JumpAtMostImm { lhs, rhs, to } => jump_if!(int!(lhs) <= rhs, to),
                JumpLessFloat { lhs, rhs, when, to } => jump_if!((float!(lhs) < float!(rhs)) == when, to),
                JumpAtMostFloat { lhs, rhs, when, to } => jump_if!((float!(lhs) <= float!(rhs)) == when, to),
                JumpLessFloatImm { lhs, rhs, when, to } => jump_if!((float!(lhs) < rhs) == when, to),
                JumpGreaterFloatImm { lhs, rhs, when, to } => jump_if!((float!(lhs) > rhs) == when, to),
                Each { list, to } => jump_if!(!advance!(list), to),
                EachWide { list, width, to } => {
                    let (index, width) = (list.wrapping_add(1), usize::from(width));
                    let start = usize::try_from(reg!(index)).ok().and_then(|index| index.checked_mul(width));
                    match start.and_then(|start| heap.slots(reg!(list)).get(start..)?.get(..width)) {
                        Some(element) => {
                            copy_slots(&mut regs[usize::from(index) + 1..], element);
                            reg!(index) += 1;
                        }
                        None => jump!(to),
                    }
                },
                Loop { fuel: cost, to } => {
                    burn!(cost);
                    warm!(to, cost);
                    jump!(to);
                },
                Step { counter, fuel: cost, to } => {
                    let next = int!(counter).wrapping_add(1);
                    reg!(counter) = next as u64;
                    if next < int!(counter.wrapping_add(1)) {
                        burn!(cost);
                        warm!(to, cost);
                        jump!(to);
                    }
                },

                NewObject { base: first, width, layout, tag } => {
                    reg!(first) = u64::from(tag) << 32 | check!(heap.new_object(layout, &reg!(first; width)));
                    safe_point!();
                },
                NewList { dst, len, width, layout } => {
                    reg!(dst) = check!(heap.new_list(layout, int!(len), width));
                    safe_point!();
                },
                NewMap { .. } => outside!(check!(self.outside(cursor.instr, next!()))),
                ExpectTag { src, tag } => expect_tag!(src, tag),
                GetSlot { dst, object, at } => reg!(dst) = heap.slot(reg!(object), at.into()),
                SetSlot { src, object, at } => set_slot!(object, at.into(), reg!(src)),
                GetSlotWide { dst, object, at, width } => {
                    let slots = heap.slots(reg!(object));
                    copy_slots(&mut regs[dst.into()..], &slots[at.into()..][..width.into()]);
                },
                SetSlotWide { src, object, at, width } => {
                    copy_slots(&mut check!(heap.slots_mut(reg!(object)))[at.into()..], &reg!(src; width));
                },
                Len { dst, list } => reg!(dst) = heap.len(reg!(list)) as u64,
                GetIndex { dst, list, index } => reg!(dst) = get_index!(list, index),
                GetIndexWide { dst, list, index, width } => {
                    let (start, slots) = (element!(list, index, width), heap.slots(reg!(list)));
                    copy_slots(&mut regs[dst.into()..], &slots[start..][..width.into()]);
                },
                SetIndex { src, list, index } => set_slot!(list, element!(list, index, 1u16), reg!(src)),
                SetIndexImm { bits, list, index } => set_slot!(list, element!(list, index, 1u16), bits),
                SetIndexWide { src, list, index, width } => {
                    check!(heap.change(reg!(list)));
                    let start = element!(list, index, width);
                    copy_slots(&mut check!(heap.slots_mut(reg!(list)))[start..], &reg!(src; width));
                },
                Append { src, list } => check!(heap.extend(reg!(list), &[reg!(src)])),
                AppendWide { src, list, width } => check!(heap.extend(reg!(list), &reg!(src; width))),

                Unwrap { tag } => {
                    if reg!(tag) == 0 {
                        fault!(Fault::none());
                    }
                },
                IsEmpty { dst, list } => reg!(dst) = (heap.len(reg!(list)) == 0).into(),
                Pop { dst, list } => optional!(dst, check!(heap.pop(reg!(list)))),
                EqualString { dst, lhs, rhs } => {
                    let (are_equal, cost) = heap.equal_strings(reg!(lhs), reg!(rhs));
                    burn!(cost);
                    reg!(dst) = are_equal.into();
                },
                Entry { op, value, map, key: [first, second], import } => {
                    let (map, key) = (reg!(map), [reg!(first), reg!(second)]);
                    match (op, check!(entry(heap, op, map, key, reg!(value), fuel))) {
                        (EntryOp::Set, _) => {}
                        (EntryOp::Get | EntryOp::Remove, found) => optional!(value, found),
                        (EntryOp::Contains, found) => reg!(value) = found.is_some().into(),
                        (EntryOp::Index, Some(found)) => reg!(value) = found,
                        (EntryOp::Index, None) => {
                            // The locals must stay as they are, in case the fault is caught.
                            let spare = program.largest_frame as u16;
                            reg!(spare; 3u16).copy_from_slice(&[map, key[0], key[1]]);
                            check!(self.call_native(next!(), spare..spare + 3, import, program.natives[import.index()]));
                            unreachable!("the native faults without the key");
                        }
                    }
                },

                GetField { dst, owner, component, at } => {
                    reg!(dst) = host!(fields, component, owner)[usize::from(at)];
                },
                GetFieldPair { dst, owner, component, at } => {
                    let fields = host!(fields, component, owner);
                    (reg!(dst), reg!(dst.wrapping_add(1))) = (fields[usize::from(at)], fields[usize::from(at) + 1]);
                },
                GetFieldWide { dst, owner, component, at, width } => {
                    let fields = host!(fields, component, owner);
                    copy_slots(&mut regs[dst.into()..], &fields[at.into()..][..width.into()]);
                },
                GetConstant { dst, owner, component, at, width } => {
                    let constants = host!(constants, component, owner);
                    copy_slots(&mut regs[dst.into()..], &constants[at.into()..][..width.into()]);
                },
                SetField { src, owner, component, at } => {
                    host!(fields_mut, component, owner, at)[usize::from(at)] = reg!(src);
                },
                SetFieldPair { src, owner, component, at } => {
                    let fields = host!(fields_mut, component, owner, at);
                    (fields[usize::from(at) + 1], fields[usize::from(at)]) = (reg!(src.wrapping_add(1)), reg!(src));
                },
                SetFieldWide { src, owner, component, at, width } => {
                    copy_slots(&mut host!(fields_mut, component, owner, at)[at.into()..], &reg!(src; width));
                },

                Call { base: offset, fuel: cost, to } => call!(offset, cost, to),
                CallValue { base: offset, function, .. } => {
                    let (value, id) = (reg!(function), FunctionId::of_value(reg!(function)));
                    let entry = program.entries[id.index()];
                    if entry.effects.meets(*forbidden) {
                        fault!(Fault::forbidden(&program.module().functions[id.index()].name, *forbidden));
                    }
                    if value as u32 != 0 {
                        let (captures, end) = (heap.slots(value), usize::from(offset) + usize::from(entry.params_width));
                        copy_slots(check!(regs.get_mut(end - captures.len()..end), Fault::too_deep()), captures);
                    }
                    if entry.is_guest && host.is_guest() {
                        // The callee's registers start at `offset`, so its result is left where a call leaves it.
                        let arguments = SmallVec::<[u64; 8]>::from_slice(&reg!(offset; entry.params_width));
                        self.machine.top = base + usize::from(offset);
                        outside!(check!(H::call_guest(self, id, &arguments)));
                    }
                    call!(offset, entry.fuel, entry.pc);
                },
                CallNative { .. } => outside!(check!(self.outside(cursor.instr, next!()))),
                CallDirect { dst, arguments: [a, b, c, d], native } => {
                    let NativeBody::Direct(body) = &bodies[native as usize] else {
                        unreachable!("linked as such")
                    };
                    reg!(dst) = check!(body(host, reg!(a), reg!(b), reg!(c), reg!(d)));
                },
                Fork { .. } => outside!(check!(self.outside(cursor.instr, next!()))),
                Wait { ticks, site } => match int!(ticks) {
                    0 => {}
                    ticks @ ..0 => fault!(Fault::new(format_args!("cannot wait for {ticks} ticks: the least is 0"))),
                    ticks => break 'run Ok(Stop::Waits { ticks: ticks as u64, site }),
                },
                WaitImm { ticks, site } => break 'run Ok(Stop::Waits { ticks, site }),
                Return { src } => {
                    regs[0] = reg!(src);
                    leave!();
                },
                ReturnWide { src, width } => {
                    for at in 0..width {
                        reg!(at) = reg!(src.wrapping_add(at));
                    }
                    leave!();
                },

                Probe { probe } => outside!(self.probe(probe, next!())),
                NotePosition => outside!(self.note_position(next!())),
                NewLiteral { dst, literal } => {
                    cold_path();
                    reg!(dst) = check!(heap.new_string(&program.module().strings[literal.index()]));
                },

                MoveTwo { dst, src, next_dst, next_src } => {
                    reg!(dst) = reg!(src);
                    skip!();
                    reg!(next_dst) = reg!(next_src);
                },
                MoveAndCall { dst, src, base: offset, fuel: cost, to } => {
                    reg!(dst) = reg!(src);
                    skip!();
                    call!(offset, cost, to);
                },
                JumpElementEqual { dst, list, index, rhs, to } => {
                    reg!(dst) = get_index!(list, index);
                    skip!();
                    jump_if!(int!(dst) == rhs.into(), to);
                },
                JumpElementUnequal { dst, list, index, rhs, to } => {
                    reg!(dst) = get_index!(list, index);
                    skip!();
                    jump_if!(int!(dst) != rhs.into(), to);
                },
                JumpOtherTag { dst, src, tag, to } => {
                    reg!(dst) = (int!(src) >> 32) as u64;
                    skip!();
                    jump_if!(int!(dst) != tag.into(), to);
                },
                GetPayload { dst, src, tag, at } => {
                    expect_tag!(src, tag);
                    skip!();
                    reg!(dst) = heap.slot(reg!(src), at.into());
                },
                GetElementSlot { dst, element, list, index, at } => {
                    reg!(element) = get_index!(list, index);
                    skip!();
                    reg!(dst) = heap.slot(reg!(element), at.into());
                },
                AddToField { dst, rhs, owner, component, at } => {
                    if let Some(fields) = host.fields_mut(component, reg!(owner), at.into()) {
                        let field = &mut fields[usize::from(at)];
                        *field = (f64::from_bits(*field) + float!(rhs)).to_bits();
                        reg!(dst) = *field;
                        skip!();
                        skip!();
                    } else {
                        cold_path();
                        reg!(dst) = host!(fields, component, owner)[usize::from(at)];
                    }
                },
                LoopEach { list, fuel: cost, to } => {
                    burn!(cost);
                    warm!(to, cost);
                    jump_if!(!advance!(list), to);
                    jump!(to + 1);
                },
                LoopLess { lhs, rhs, fuel: cost, to } => {
                    burn!(cost);
                    warm!(to, cost);
                    jump_if!(int!(lhs) >= int!(rhs), to);
                    jump!(to + 1);
                },
            }
        };
        (stop, CallFrame { pc: cursor.next_pc(), base: base as u32 })
    }
}
