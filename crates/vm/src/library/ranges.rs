//! Ranges, which `a..b` makes.

use std::ops::Range;

use super::INT;
use crate::{Call, Fault, Host, Natives, TypePattern, VmContext};

/// Gives the ints of a range as a list. Checks for room first, since a range of any length costs nothing.
fn give_ints<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>, is_reversed: bool) -> Result<(), Fault> {
    let start = cx.get::<i64>(call, 0);
    let end = cx.get::<i64>(call, 1);
    let len = end.max(start).abs_diff(start);
    cx.machine.memory.heap.check_room(len, size_of::<u64>())?;
    cx.machine.fuel.burn(len as usize)?;
    let mut slots: Vec<_> = (start..end).map(i64::cast_unsigned).collect();
    if is_reversed {
        slots.reverse();
    }
    let list = cx.machine.memory.heap.new_object(call.import.result, &slots)?;
    cx.give(call, &[list])
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    let ints = || [TypePattern::Range(Box::new(INT))];
    natives.section("Ranges");
    let doc = "Whether the number is at least the range's start, and less than its end.";
    natives.add("range.contains(i)", doc, |range: Range<i64>, i: i64| range.contains(&i));
    natives.add("range.contains(f)", doc, |range: Range<f64>, f: f64| range.contains(&f));
    natives.add_raw("range.list()", "A new list of the range's ints.", ints(), INT.list(), |cx, call| {
        give_ints(cx, call, false)
    });
    let doc = "A new list of the range's ints, the last first: `for i in (0..3).reversed()` counts down.";
    natives.add_raw("range.reversed()", doc, ints(), INT.list(), |cx, call| give_ints(cx, call, true));
}
