//! Natives for values of any type.

use super::{BOOL, INT, STRING, UNIT};
use crate::compare::{Comparer, order, order_fuel};
use crate::machine::Machine;
use crate::signature::Inline;
use crate::{Bound, Call, Context, Effect, Fault, Host, Natives, Shape, Variable};

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    const ORDERED: Shape = Shape::Variable(Variable::T, Bound::Ordered);
    const REFERENCE: Shape = Shape::Variable(Variable::T, Bound::Reference);
    natives.section("Any value");

    natives
        .add_raw("#equal(a, b)", "`a == b`", [Shape::T, Shape::T], BOOL, |cx, call| {
            let (types, ty) = (cx.program.types(), call.import.params[0]);
            let Machine { memory, fuel, stack, .. } = &mut *cx.machine;
            let (a, b) = stack[call.at..].split_at(types.width(ty));
            let equal = Comparer { types, heap: &memory.heap, fuel }.equal(ty, a, b)?;
            cx.give(call, &[equal.into()])
        })
        .inline(Inline::Equal);
    natives.add_raw("#order(a, b)", "-1, 0 or 1, for `a < b` and the like.", [ORDERED, ORDERED], INT, |cx, call| {
        let (types, ty) = (cx.program.types(), call.import.params[0]);
        let Machine { memory, fuel, stack, .. } = &mut *cx.machine;
        let (a, b) = stack[call.at..].split_at(types.width(ty));
        fuel.burn(order_fuel(types, &memory.heap, ty, a))?;
        let order = order(types, &memory.heap, ty, a, b);
        cx.give(call, &[order as i64 as u64])
    });
    natives.add_raw("#text(parts…)", "An interpolated string.", [Shape::T], STRING, text);
    natives.add_raw("string(value)", "The text that `print` would write.", [Shape::T], STRING, text);

    let doc = "Whether two lists, maps or structs are one and the same. `==` compares what they hold.";
    natives.add_raw("same(a, b)", doc, [REFERENCE, REFERENCE], BOOL, |cx, call| {
        cx.give(call, &[(cx.slot(call, 0) == cx.slot(call, 1)).into()])
    });
    let doc = "A new list, map or struct with the same contents, which can be changed. What they refer to is shared.";
    natives.add_raw("value.copy()", doc, [REFERENCE], REFERENCE, |cx, call| {
        let (original, heap) = (cx.slot(call, 0), &mut cx.machine.memory.heap);
        let size = heap.size();
        let copy = match cx.program.types()[call.import.result] {
            crate::Type::Map(..) => heap.copy_map(original)?,
            _ => {
                let slots = heap.slots(original).to_vec();
                heap.new_object(call.import.result, &slots)?
            }
        };
        cx.machine.fuel.burn((heap.size() - size) / 8)?;
        cx.give(call, &[copy])
    });

    let doc = "The value. Faults on `none`.";
    natives
        .add_raw("optional.unwrap()", doc, [Shape::T.optional()], Shape::T, |cx, call| {
            let tag = cx.slot(call, cx.program.types().width(call.import.result));
            if tag == 0 { Err(Fault::none()) } else { Ok(()) }
        })
        .inline(Inline::Unwrap);

    natives.add("assert(condition)", "Faults unless `condition` is true.", |condition: bool| {
        if condition { Ok(()) } else { Err("assertion failed") }
    });
    natives.add("assert(condition, message)", "The same, with a message.", |condition: bool, message: &str| {
        if condition { Ok(()) } else { Err(format!("assertion failed: {}", excerpt(message))) }
    });
    let fail = |cx: &mut Context<'_, H>, call: Call<'_>| {
        Err(Fault::new(excerpt(cx.machine.memory.heap.string(cx.slot(call, 0)))))
    };
    natives.add_raw("fail(message)", "Faults. Nothing after it runs.", [STRING], UNIT, fail).with(Effect::Fails);

    const FIBER: Shape = Shape::Basic(crate::TypeId::FIBER);
    natives.section("Fibers");
    let doc = "Whether it has ended or been cancelled. `wait_until(fiber.done())` awaits it.";
    let done = |cx: &mut Context<'_, H>, call: Call<'_>| cx.give(call, &[cx.host.is_done(cx.slot(call, 0)).into()]);
    natives.add_raw("fiber.done()", doc, [FIBER], BOOL, done).with(Effect::Reads);
    let cancel = |cx: &mut Context<'_, H>, call: Call<'_>| {
        cx.host.cancel(cx.slot(call, 0));
        Ok(())
    };
    natives
        .add_raw("fiber.cancel()", "Stops it at its current or next wait.", [FIBER], UNIT, cancel)
        .with(Effect::Changes);
}

/// As much of a script's text as belongs in a report.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 1000;
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text.into() }
}

fn text<H: Host>(cx: &mut Context<'_, H>, call: Call<'_>) -> Result<(), Fault> {
    let mut text = std::mem::take(&mut cx.machine.text);
    text.clear();
    for (ty, slots) in cx.program.types().side_by_side(call.import.params.iter().copied()) {
        cx.display(call, slots.start, ty, &mut text)?;
    }
    let string = cx.machine.memory.heap.new_string(&text)?;
    cx.machine.text = text;
    cx.give(call, &[string])
}
