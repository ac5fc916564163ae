//! Sets. A set is a map without values, so it also has a map's `len`, `is_empty`, `contains` and `clear`.

use super::BOOL;
use super::maps::{list, search};
use crate::{Call, Effect, Fault, Host, Natives, TypePattern, VmContext, inner};

/// Gives a new set of the members of the first two arguments that `keeps` accepts, given which of the two has each.
fn combine<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>, keeps: fn([bool; 2]) -> bool) -> Result<(), Fault> {
    let (types, sets) = (cx.program.types(), [cx.slot(call, 0), cx.slot(call, 1)]);
    let (heap, fuel) = (&mut cx.machine.memory.heap, &mut cx.machine.fuel);
    let mut kept = Vec::new();
    for (member, _) in sets.into_iter().flat_map(|set| heap.entries(set)) {
        let searches = sets.map(|set| heap.search(types, set, member));
        fuel.burn(3 * searches[0].fuel())?;
        if keeps(searches.map(|it| it.is_found())) {
            kept.extend(member.iter().chain(member.is_empty().then_some(&0)));
        }
    }
    let set = heap.map_of(types, call.import.result, &kept)?;
    cx.give(call, &[set])
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    const MEMBER: TypePattern = TypePattern::T;
    let set = || TypePattern::Map(Box::new(MEMBER), Box::new(TypePattern::UNIT));
    natives.section("Sets");

    let key = TypePattern::Variable(crate::Variable::T, crate::Bound::Key);
    natives.add_raw("list.to_set()", "A new set of the list's elements.", [key.list()], set(), |cx, call| {
        let (types, elements) = (cx.program.types(), cx.machine.memory.heap.slots(cx.slot(call, 0)).to_vec());
        let (heap, fuel) = (&mut cx.machine.memory.heap, &mut cx.machine.fuel);
        let set = heap.new_map(types, call.import.result)?;
        for element in elements.chunks_exact(types.stride(inner(types, call.import.params[0]))) {
            let search = heap.search(types, set, element);
            fuel.burn(search.fuel())?;
            heap.insert_any(types, set, &search, element, &[])?;
        }
        cx.give(call, &[set])
    });
    natives.add_raw("set.to_list()", "A new list of the set's members.", [set()], MEMBER.list(), |cx, call| {
        list(cx, call, true, false)
    });
    natives.add_raw("set.union(other)", "A new set of what is in either.", [set(), set()], set(), |cx, call| {
        combine(cx, call, |_| true)
    });
    natives.add_raw("set.intersection(other)", "A new set of what is in both.", [set(), set()], set(), |cx, call| {
        combine(cx, call, |has| has == [true, true])
    });
    natives.add_raw(
        "set.difference(other)",
        "A new set of the members that `other` lacks.",
        [set(), set()],
        set(),
        |cx, call| combine(cx, call, |has| has == [true, false]),
    );

    let first = natives.signatures().len();
    natives.add_raw(
        "set.add(member)",
        "Adds a member at the end, and tells whether it is new.",
        [set(), MEMBER],
        BOOL,
        |cx, call| {
            let (set, search) = search(cx, call, 0)?;
            cx.machine.memory.heap.insert_any(
                cx.program.types(),
                set,
                &search,
                &cx.machine.stack[call.at + 1..],
                &[],
            )?;
            cx.give(call, &[(!search.is_found()).into()])
        },
    );
    natives.add_raw(
        "set.remove(member)",
        "Removes a member, and tells whether it was there.",
        [set(), MEMBER],
        BOOL,
        |cx, call| {
            let (set, search) = search(cx, call, 0)?;
            cx.machine.memory.heap.map_mut(set)?.remove(&search);
            cx.give(call, &[search.is_found().into()])
        },
    );
    natives.mark_from(first, Effect::ChangesReceiver);
}
