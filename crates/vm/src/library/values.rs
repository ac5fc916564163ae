//! Natives for values of any type.

use super::{BOOL, INT, STRING, UNIT};
use crate::compare::{Comparer, order, order_fuel};
use crate::machine::Machine;
use crate::signature::Inline;
use crate::{Bound, Call, Effect, Fault, Host, Natives, Type, TypePattern, Variable, VmContext};

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    const ORDERED: TypePattern = TypePattern::Variable(Variable::T, Bound::Ordered);
    const REFERENCE: TypePattern = TypePattern::Variable(Variable::T, Bound::Reference);
    natives.section("Any value");

    natives
        .add_raw("#equal(a, b)", "`a == b`", [TypePattern::T, TypePattern::T], BOOL, |cx, call| {
            let types = cx.program.types();
            let ty = call.import.params[0];
            let Machine { memory, fuel, stack, .. } = &mut *cx.machine;
            let (a, b) = stack[call.at..].split_at(types.width(ty));
            let equal = Comparer { types, heap: &memory.heap, fuel }.equal(ty, a, b)?;
            cx.give(call, &[equal.into()])
        })
        .inline(Inline::Equal);
    natives.add_raw("#order(a, b)", "-1, 0 or 1, for `a < b` and the like.", [ORDERED, ORDERED], INT, |cx, call| {
        let types = cx.program.types();
        let ty = call.import.params[0];
        let Machine { memory, fuel, stack, .. } = &mut *cx.machine;
        let (a, b) = stack[call.at..].split_at(types.width(ty));
        fuel.burn(order_fuel(types, &memory.heap, ty, a))?;
        let order = order(types, &memory.heap, ty, a, b);
        cx.give(call, &[order as i64 as u64])
    });
    natives.add_raw("#text(parts…)", "An interpolated string.", [TypePattern::T], STRING, text);
    natives.add_raw("string(value)", "The text that `print` would write.", [TypePattern::T], STRING, text);

    let doc = "Whether two lists, maps or structs are one and the same. `==` compares what they hold.";
    natives.add_raw("same(a, b)", doc, [REFERENCE, REFERENCE], BOOL, |cx, call| {
        cx.give(call, &[(cx.slot(call, 0) == cx.slot(call, 1)).into()])
    });
    let doc = "A new list, map or struct with the same contents, which can be changed. What they refer to is shared.";
    natives.add_raw("value.copy()", doc, [REFERENCE], REFERENCE, |cx, call| {
        let original = cx.slot(call, 0);
        let heap = &mut cx.machine.memory.heap;
        let size = heap.size();
        let copy = match cx.program.types()[call.import.result] {
            Type::Map(..) => heap.copy_map(original)?,
            _ => {
                let slots = heap.slots(original).to_vec();
                heap.new_object(call.import.result, &slots)?
            }
        };
        cx.machine.fuel.burn((heap.size() - size) / 8)?;
        cx.give(call, &[copy])
    });

    let doc = "The optional's value. Faults on `none`.";
    natives
        .add_raw("optional.unwrap()", doc, [TypePattern::T.optional()], TypePattern::T, |cx, call| {
            let tag = cx.slot(call, cx.program.types().width(call.import.result));
            if tag == 0 { Err(Fault::none()) } else { Ok(()) }
        })
        .inline(Inline::Unwrap);

    natives.add("assert(condition)", "Faults unless `condition` is true.", |condition: bool| {
        if condition { Ok(()) } else { Err("assertion failed") }
    });
    natives.add(
        "assert(condition, message)",
        "Faults with this message unless `condition` is true.",
        |condition: bool, message: &str| {
            if condition { Ok(()) } else { Err(format!("assertion failed: {}", excerpt(message))) }
        },
    );
    let doc = "`assert` of comparisons. `failure` shows the one that is false, if one is.";
    natives.add_raw("#assert(failure, message)", doc, [STRING.optional(), STRING], UNIT, assert);
    let doc = "A comparison with its sides' values.";
    natives.add_raw("#compared(a, symbol, b)", doc, [TypePattern::T, STRING, TypePattern::T], STRING, compared);
    let fail = |cx: &mut VmContext<'_, H>, call: Call<'_>| {
        Err(Fault::new(excerpt(cx.machine.memory.heap.string(cx.slot(call, 0)))))
    };
    natives
        .add_raw("fail(message)", "Faults with this message. Nothing after it runs.", [STRING], UNIT, fail)
        .with(Effect::Fails);

    const FIBER: TypePattern = TypePattern::Basic(crate::TypeId::FIBER);
    natives.section("Fibers");
    let doc = "Whether the fiber has ended or been cancelled. `wait_until(fiber.done())` awaits it.";
    let done = |cx: &mut VmContext<'_, H>, call: Call<'_>| cx.give(call, &[cx.host.is_done(cx.slot(call, 0)).into()]);
    natives.add_raw("fiber.done()", doc, [FIBER], BOOL, done).with(Effect::Reads);
    let cancel = |cx: &mut VmContext<'_, H>, call: Call<'_>| {
        cx.host.cancel(cx.slot(call, 0));
        Ok(())
    };
    natives
        .add_raw("fiber.cancel()", "Stops the fiber at its current or next wait.", [FIBER], UNIT, cancel)
        .with(Effect::Changes);
}

/// A script's text, cut to as much as belongs in a report.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 1000;
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text.into() }
}

fn assert<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>) -> Result<(), Fault> {
    let [failure, has_failed, message] = [0, 1, 2].map(|at| cx.slot(call, at));
    if has_failed == 0 {
        return Ok(());
    }
    let heap = &cx.machine.memory.heap;
    let parts = ["assertion failed", heap.string(message), heap.string(failure)];
    Err(Fault::new(Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()).map(excerpt)).join(": ")))
}

fn compared<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>) -> Result<(), Fault> {
    /// The most bytes shown of one side, so that both fit an excerpt.
    const LONGEST_SIDE: usize = 480;
    let types = cx.program.types();
    let ty = call.import.params[0];
    let width = types.width(ty);
    let mut sides = [String::new(), String::new()];
    for (side, at) in sides.iter_mut().zip([0, width + 1]) {
        cx.display(call, at, ty, side)?;
        if side.len() > LONGEST_SIDE {
            side.replace_range(side.floor_char_boundary(LONGEST_SIDE).., "…");
        }
        // Without quotes, an empty string and a space at the end of one could not be seen.
        let mut inner = ty;
        while let Type::Optional(payload) = types[inner]
            && cx.slot(call, at + types.width(payload)) != 0
        {
            inner = payload;
        }
        if matches!(types[inner], Type::String | Type::Name(_)) {
            *side = format!("\"{side}\"");
        }
    }
    let [a, b] = sides;
    let text = format!("{a} {} {b}", excerpt(cx.machine.memory.heap.string(cx.slot(call, width))));
    let string = cx.machine.memory.heap.new_string(&text)?;
    cx.give(call, &[string])
}

fn text<H: Host>(cx: &mut VmContext<'_, H>, call: Call<'_>) -> Result<(), Fault> {
    let mut text = std::mem::take(&mut cx.machine.text);
    text.clear();
    for (ty, slots) in cx.program.types().side_by_side(call.import.params.iter().copied()) {
        cx.display(call, slots.start, ty, &mut text)?;
    }
    let is_appended = call.import.params.len() > 1 && call.import.params[0] == crate::TypeId::STRING;
    let copied = if is_appended { cx.machine.memory.heap.string(cx.slot(call, 0)).len() } else { 0 };
    let string = cx.machine.memory.heap.new_longer_string(&text, copied)?;
    cx.machine.text = text;
    cx.give(call, &[string])
}
