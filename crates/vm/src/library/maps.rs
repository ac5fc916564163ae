//! Maps. Everything lists them in the order in which their keys were first set.

use super::values::excerpt;
use super::{BOOL, INT, UNIT};
use crate::heap::{EntryOp, Search};
use crate::machine::write_optional;
use crate::signature::Inline;
use crate::{Call, Effect, Fault, Host, Natives, TypePattern, VmContext, copy_slots, inner};

/// Looks for the key that follows the map at `offset` among the arguments.
#[inline]
pub(super) fn search<H: Host>(
    cx: &mut VmContext<'_, H>,
    call: Call<'_>,
    offset: usize,
) -> Result<(u64, Search), Fault> {
    let (machine, at) = (&mut *cx.machine, call.at + offset);
    let search = machine.memory.heap.search(cx.program.types(), machine.stack[at], &machine.stack[at + 1..]);
    machine.fuel.burn(search.fuel())?;
    Ok((machine.stack[at], search))
}

/// Gives the value of the key, if there is one.
#[inline]
fn get<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>) -> Result<(u64, Search), Fault> {
    let (map, search) = search(cx, call, 0)?;
    let width = cx.program.types().width(call.import.result);
    write_optional(&mut cx.machine.stack[call.at..][..width], cx.machine.memory.heap.map(map).found(&search));
    Ok((map, search))
}

/// Gives a list that has, for each entry, its key or its value or both.
pub(super) fn list<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>, keys: bool, values: bool) -> Result<(), Fault> {
    let types = cx.program.types();
    let map = cx.machine.memory.heap.map(cx.slot(call, 0));
    let stride = types.stride(inner(types, call.import.result));
    cx.machine.fuel.burn(2 * map.len() * stride)?;
    let mut slots = Vec::with_capacity(map.len() * stride);
    for (key, value) in map.entries() {
        slots.extend(if keys { key } else { &[] }.iter().chain(if values { value } else { &[] }));
    }
    slots.resize(map.len() * stride, 0);
    let list = cx.machine.memory.heap.new_object(call.import.result, &slots)?;
    cx.give(call, &[list])
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    const KEY: TypePattern = TypePattern::T;
    const VALUE: TypePattern = TypePattern::U;
    let map = || TypePattern::Map(Box::new(KEY), Box::new(VALUE));
    natives.section("Maps");

    natives
        .add_raw("#get(map, key)", "`map[key]`", [map(), KEY], VALUE, |cx, call| {
            let (map, search) = search(cx, call, 0)?;
            if let Some(value) = cx.machine.memory.heap.map(map).found(&search) {
                copy_slots(&mut cx.machine.stack[call.at..], value);
                return Ok(());
            }
            let mut key = String::new();
            cx.display(call, 1, call.import.params[1], &mut key)?;
            Err(Fault::new(format_args!("the map has no key `{}`; `.get(key)` gives `none` for that", excerpt(&key))))
        })
        .inline(Inline::Entry(EntryOp::Index));
    natives.add_raw("map.len()", "How many entries the map has.", [map()], INT, |cx, call| {
        cx.give(call, &[cx.machine.memory.heap.map(cx.slot(call, 0)).len() as u64])
    });
    natives.add_raw("map.is_empty()", "Whether the map has no entries.", [map()], BOOL, |cx, call| {
        cx.give(call, &[(cx.machine.memory.heap.map(cx.slot(call, 0)).len() == 0).into()])
    });
    natives
        .add_raw("map.contains(key)", "Whether the map has this key.", [map(), KEY], BOOL, |cx, call| {
            let (map, search) = search(cx, call, 0)?;
            cx.give(call, &[cx.machine.memory.heap.map(map).found(&search).is_some().into()])
        })
        .inline(Inline::Entry(EntryOp::Contains));
    natives
        .add_raw("map.get(key)", "The key's value, if it has one.", [map(), KEY], VALUE.optional(), |cx, call| {
            get(cx, call).map(drop)
        })
        .inline(Inline::Entry(EntryOp::Get));
    natives.add_raw("map.keys()", "A new list of the map's keys.", [map()], KEY.list(), |cx, call| {
        list(cx, call, true, false)
    });
    natives.add_raw("map.values()", "A new list of the map's values.", [map()], VALUE.list(), |cx, call| {
        list(cx, call, false, true)
    });
    let entries = TypePattern::Tuple(vec![KEY, VALUE]).list();
    natives.add_raw("map.entries()", "A new list of the map's (key, value) pairs.", [map()], entries, |cx, call| {
        list(cx, call, true, true)
    });

    let first = natives.signatures().len();
    natives
        .add_raw("#set(value, map, key)", "`map[key] = value`", [VALUE, map(), KEY], UNIT, |cx, call| {
            let width = cx.program.types().width(call.import.params[0]);
            let (map, search) = search(cx, call, width)?;
            let (value, rest) = cx.machine.stack[call.at..].split_at(width);
            cx.machine.memory.heap.insert_any(cx.program.types(), map, &search, &rest[1..], value)
        })
        .inline(Inline::Entry(EntryOp::Set));
    let doc = "Removes the key, and returns the value that it had. The other entries keep their order.";
    natives
        .add_raw("map.remove(key)", doc, [map(), KEY], VALUE.optional(), |cx, call| {
            let (map, search) = get(cx, call)?;
            cx.machine.memory.heap.map_mut(map).map(|map| map.remove(&search))
        })
        .inline(Inline::Entry(EntryOp::Remove));
    natives.add_raw("map.clear()", "Removes every entry.", [map()], UNIT, |cx, call| {
        let map = cx.slot(call, 0);
        cx.machine.memory.heap.map_mut(map).map(|map| map.clear())
    });
    natives.mark_from(first, Effect::ChangesReceiver);
}
