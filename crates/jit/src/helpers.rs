//! What native code calls for the work that it does not do itself. A helper that may have moved one of the machine's
//! arrays, or the host's focus, takes their addresses anew before it returns.

use runewheel_vm::arithmetic::rem_float;
use runewheel_vm::compiled::{CallFrame, EntryOp};
use runewheel_vm::{ComponentId, Fuel, Host, copy_slots};

use crate::runtime::{EXITED, Runtime};

/// The address of each helper. All take the runtime and then words, and give a word.
pub(crate) struct Helpers {
    pub(crate) outside: usize,
    pub(crate) direct: usize,
    pub(crate) prepare_call: usize,
    pub(crate) reserve: usize,
    pub(crate) equal_strings: usize,
    pub(crate) remainder: usize,
    pub(crate) get_fields: usize,
    pub(crate) get_constants: usize,
    pub(crate) set_fields: usize,
    /// By [`EntryOp`].
    pub(crate) entry: [usize; 5],
}

impl Helpers {
    pub(crate) fn of<H: Host>() -> Self {
        let address = <*const ()>::expose_provenance;
        Self {
            outside: address(outside::<H> as _),
            direct: address(direct::<H> as _),
            prepare_call: address(prepare_call::<H> as _),
            reserve: address(reserve::<H> as _),
            equal_strings: address(equal_strings::<H> as _),
            remainder: address(remainder as _),
            get_fields: address(get_fields::<H, false> as _),
            get_constants: address(get_fields::<H, true> as _),
            set_fields: address(set_fields::<H> as _),
            entry: [entry::<H, 0> as _, entry::<H, 1> as _, entry::<H, 2> as _, entry::<H, 3> as _, entry::<H, 4> as _]
                .map(address),
        }
    }
}

/// Runs the instruction before `pc`, which needs the whole context. The fuel that is left is also put in the runtime.
extern "C" fn outside<H: Host>(runtime: &mut Runtime, pc: u64, registers: *mut u64, fuel: i64, depth: usize) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        (cx.machine.fuel.0, *cx.machine.depth()) = (fuel, depth);
        let result = cx.run_outside(CallFrame { pc: pc as u32, base: runtime.position(registers) as u32 });
        (runtime.fuel, runtime.addresses) = (cx.machine.fuel.0, cx.machine.addresses());
        runtime.refocus(cx.host);
        result.map(|()| runtime.fuel)
    })
}

/// Gives the result of a direct native. Only the runtime's failure tells whether that is one.
extern "C" fn direct<H: Host>(runtime: &mut Runtime, native: u64, a: u64, b: u64, c: u64, d: u64) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        let result = cx.call_direct(native as u32, [a, b, c, d])?;
        runtime.refocus(cx.host);
        Ok(result as i64)
    })
}

/// Readies a call of a function value, and gives its fuel in the high half and its position in the low.
extern "C" fn prepare_call<H: Host>(runtime: &mut Runtime, value: u64, arguments: *mut u64) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        let callee = cx.prepare_call(value, runtime.position(arguments));
        Ok(callee.map_or(EXITED, |(pc, fuel)| i64::from(fuel) << 32 | i64::from(pc)))
    })
}

/// Gives a list room for `more` slots.
extern "C" fn reserve<H: Host>(runtime: &mut Runtime, list: u64, more: usize) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        let has_room = cx.machine.reserve(list, more);
        runtime.addresses = cx.machine.addresses();
        Ok(if has_room { 0 } else { EXITED })
    })
}

/// Gives whether two strings are equal in the lowest bit, and above that the fuel which finding out costs.
extern "C" fn equal_strings<H: Host>(runtime: &mut Runtime, a: u64, b: u64) -> i64 {
    runtime.help::<H>(|_, cx| {
        let (are_equal, fuel) = cx.machine.memory.heap.equal_strings(a, b);
        Ok((fuel as i64) << 1 | i64::from(are_equal))
    })
}

/// `lhs % rhs` of two floats, where `rhs` is not zero.
extern "C" fn remainder(_: &mut Runtime, lhs: u64, rhs: u64) -> u64 {
    rem_float(f64::from_bits(lhs), f64::from_bits(rhs)).map_or(0, f64::to_bits)
}

/// Works on a map's entry, and gives the fuel that is left. What would fault is left undone for the interpreter.
extern "C" fn entry<H: Host, const OP: usize>(
    runtime: &mut Runtime,
    map: u64,
    first: u64,
    second: u64,
    value: u64,
    fuel: i64,
) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        let op = const { [EntryOp::Index, EntryOp::Get, EntryOp::Contains, EntryOp::Set, EntryOp::Remove][OP] };
        let mut fuel = Fuel(fuel);
        let found = cx.machine.entry(op, map, [first, second], value, &mut fuel).ok();
        let Some(found) = found.filter(|found| found.is_some() || op != EntryOp::Index) else { return Ok(EXITED) };
        runtime.found = [found.unwrap_or(0), found.is_some().into()];
        Ok(fuel.0)
    })
}

/// Gives the address of a component's fields or constants, which are to be read at once, up to the slot `end`.
extern "C" fn get_fields<H: Host, const ARE_CONSTANT: bool>(
    runtime: &mut Runtime,
    component: u64,
    owner: u64,
    end: usize,
) -> i64 {
    runtime.help::<H>(|_, cx| {
        let component = ComponentId(component as u32);
        let fields = if ARE_CONSTANT { cx.host.constants(component, owner) } else { cx.host.fields(component, owner) };
        Ok(fields.map_or(EXITED, |fields| fields[..end].as_ptr().expose_provenance() as i64))
    })
}

/// Copies `width` registers to a component's fields.
extern "C" fn set_fields<H: Host>(
    runtime: &mut Runtime,
    component: u64,
    owner: u64,
    at: usize,
    width: usize,
    registers: *mut u64,
) -> i64 {
    runtime.help::<H>(|runtime, cx| {
        let Some(fields) = cx.host.fields_mut(ComponentId(component as u32), owner, at) else { return Ok(EXITED) };
        copy_slots(&mut fields[at..], cx.machine.registers(runtime.position(registers), width));
        runtime.refocus(cx.host);
        Ok(0)
    })
}
