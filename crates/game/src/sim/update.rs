//! The second step of a tick: each actor's components, in their order.
//!
//! [`in_full`] is what an update means. The world's agendas let it be left out for an actor that sleeps, and cut short for
//! one that has one thing to do.

use runewheel_vm::Scalar;
use runewheel_world::{Duty, Keeper, Phase, Row};

use super::handlers::{resume, resume_due};
use super::{Cx, Handler, Moment, Stage, close, notify, open};
use crate::bind::Linked;

#[inline(never)]
pub(crate) fn update(cx: &mut Cx<'_>) {
    let cartridge = std::rc::Rc::clone(&cx.host.cartridge);
    let ticker = |component: runewheel_vm::ComponentId| cartridge.handlers[component.index()].of(Moment::Tick);
    for agenda in 0..=cx.host.world.agenda_of(None) {
        let mut next = 0;
        while let Some((at, seat)) = cx.host.world.next_awake(agenda, next) {
            next = at + 1;
            match seat.duty() {
                Duty::All => {
                    in_full(cx, seat.row);
                    cx.host.world.plan(agenda, at, |component| ticker(component).is_some());
                }
                Duty::Busy => in_full(cx, seat.row),
                Duty::Tick(component) => match ticker(component) {
                    Some(Handler::Script(function)) => {
                        cx.host.world.focus_on_seat(seat);
                        let grant = open(cx, seat.keeper(), component);
                        let result = cx.call(function, &[seat.id.to_slot()]).map(drop);
                        close(cx, seat.keeper(), component, grant, result);
                    }
                    _ => next = Linked::tick_run(cx, &cartridge, component, (agenda, at)),
                },
                Duty::Resume(component, mut cursor) => {
                    cx.host.world.focus_on_seat(seat);
                    let grant = open(cx, seat.keeper(), component);
                    let (due, result) = resume(cx, &mut cursor);
                    cx.host.world.sleep(agenda, at, due);
                    close(cx, seat.keeper(), component, grant, result);
                }
            }
        }
    }
}

#[inline(never)]
fn in_full(cx: &mut Cx<'_>, row: Row) {
    for part in 0..cx.host.world.at(row).parts().len() {
        // Whether it is paused or rests, or `None` if it is destroyed. Each handler may change that.
        let state = |Stage { world, .. }: &Stage| {
            world[row].is_alive().then(|| world.is_paused(row) || world.at(row).parts()[part].is_resting)
        };
        let now = cx.host.world.at(row).parts()[part];
        match now.phase {
            Phase::New => continue,
            Phase::Ready if state(cx.host) == Some(false) => {
                cx.host.world.start_part(row, part);
                notify(cx, row, part, Moment::Start, None);
            }
            _ => {}
        }
        resume_due(cx, Keeper::Part(row, part), state);
        if cx.host.cartridge.handlers[now.component.index()].of(Moment::Tick).is_some() && state(cx.host) == Some(false)
        {
            notify(cx, row, part, Moment::Tick, None);
        }
    }
}
