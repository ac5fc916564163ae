//! Chance, from the game's seeded generator.

use std::ops::Range;

use runewheel_vm::{Effect, Fault, Natives, Shape, inner};

use super::UNIT;
use crate::rust::Random;
use crate::stage::Stage;

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Chance");
    let first = natives.signatures().len();
    natives.add(
        "random(range)",
        "One of these ints, all equally likely. Faults if there are none.",
        |stage: &mut Stage, range: Range<i64>| {
            i64::draw(range.clone(), &mut stage.world.chance).ok_or_else(|| format!("there is no int in {range:?}"))
        },
    );
    natives.add("random(range)", "A float between the two.", |stage: &mut Stage, range: Range<f64>| {
        stage.world.chance.between(range)
    });
    natives.add(
        "chance(probability)",
        "True with this probability, from 0.0 to 1.0.",
        |stage: &mut Stage, probability: f64| stage.world.chance.fraction() < probability,
    );
    natives.add_raw("list.pick()", "Any one element.", [Shape::T.list()], Shape::T.optional(), |cx, call| {
        let types = cx.program.types();
        let slots = cx.machine.memory.heap.slots(cx.slot(call, 0));
        let element = inner(types, call.import.params[0]);
        let mut items = slots.chunks_exact(types.stride(element));
        let index = (items.len() > 0).then(|| cx.host.world.chance.below(items.len() as u64) as usize);
        let item = index.and_then(|index| items.nth(index)).map(|item| item[..types.width(element)].to_vec());
        cx.give_optional(call, item.as_deref())
    });
    natives.add_raw(
        "list.shuffle()",
        "Puts the elements in any order, all equally likely.",
        [Shape::T.list()],
        UNIT,
        |cx, call| -> Result<(), Fault> {
            let list = cx.slot(call, 0);
            let stride = cx.program.types().stride(inner(cx.program.types(), call.import.params[0]));
            let slots = cx.machine.memory.heap.slots_mut(list)?;
            cx.machine.fuel.burn(8 * slots.len())?;
            for last in (1..slots.len() / stride).rev() {
                let other = cx.host.world.chance.below(last as u64 + 1) as usize;
                (0..stride).for_each(|at| slots.swap(last * stride + at, other * stride + at));
            }
            Ok(())
        },
    );
    natives.mark_from(first, Effect::Chance);
}
