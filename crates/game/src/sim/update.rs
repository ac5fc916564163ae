//! The second step of a tick: each actor's components, in their order.
//!
//! [`in_full`] is what an update means. The world's schedules let it be left out for an actor that sleeps, and cut
//! short for one that has one thing to do.

use runewheel_vm::Scalar;
use runewheel_world::{ComponentStatus, FiberOwner, Row, UpdateKind};

use super::handlers::{resume, resume_due};
use super::{Cx, GameHost, Handler, Lifecycle, close, notify, open};
use crate::bind::Linked;

#[inline(never)]
pub(crate) fn update(cx: &mut Cx<'_>) {
    let cartridge = std::rc::Rc::clone(&cx.host.cartridge);
    let ticker = |component: runewheel_vm::ComponentId| cartridge.handlers[component.index()].of(Lifecycle::Tick);
    for schedule in 0..=cx.host.world.schedule_of(None) {
        let mut next = 0;
        while let Some((at, entry)) = cx.host.world.next_awake(schedule, next) {
            next = at + 1;
            match entry.update_kind() {
                UpdateKind::All => {
                    in_full(cx, entry.row);
                    cx.host.world.plan(schedule, at, |component| ticker(component).is_some());
                }
                UpdateKind::Busy => in_full(cx, entry.row),
                UpdateKind::Tick(component) => match ticker(component) {
                    Some(Handler::Script(function)) => {
                        cx.host.world.focus_on_entry(entry);
                        let grant = open(cx, entry.fiber_owner(), component);
                        let result = cx.call(function, &[entry.id.to_slot()]).map(drop);
                        close(cx, entry.fiber_owner(), component, grant, result);
                    }
                    _ => next = Linked::tick_run(cx, &cartridge, component, (schedule, at)),
                },
                UpdateKind::Resume(component, mut cursor) => {
                    cx.host.world.focus_on_entry(entry);
                    let grant = open(cx, entry.fiber_owner(), component);
                    let (due, result) = resume(cx, &mut cursor);
                    cx.host.world.sleep(schedule, at, due);
                    close(cx, entry.fiber_owner(), component, grant, result);
                }
            }
        }
    }
}

#[inline(never)]
fn in_full(cx: &mut Cx<'_>, row: Row) {
    for instance in 0..cx.host.world.at(row).instances().len() {
        // Whether the component is paused or rests, or `None` if its actor is destroyed. Each handler may change that.
        let state = |GameHost { world, .. }: &GameHost| {
            world[row].is_alive().then(|| world.is_paused(row) || world.at(row).instances()[instance].is_resting)
        };
        let now = cx.host.world.at(row).instances()[instance];
        match now.status {
            ComponentStatus::New => continue,
            ComponentStatus::Ready if state(cx.host) == Some(false) => {
                cx.host.world.start_instance(row, instance);
                notify(cx, row, instance, Lifecycle::Start, None);
            }
            _ => {}
        }
        resume_due(cx, FiberOwner::Component(row, instance), state);
        if cx.host.cartridge.handlers[now.component.index()].of(Lifecycle::Tick).is_some()
            && state(cx.host) == Some(false)
        {
            notify(cx, row, instance, Lifecycle::Tick, None);
        }
    }
}
