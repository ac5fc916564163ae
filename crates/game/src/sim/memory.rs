//! The limit on the memory that scripts hold.

use super::{Cx, GAME, Resource};

/// The bytes that are reachable, if those are more than is allowed.
///
/// Between collections the heap's size is an upper bound, so one is only forced when that passes the ceiling. The
/// answer then depends on what is reachable alone, and not on when garbage was last collected.
pub(crate) fn excess_memory(cx: &mut Cx<'_>) -> Option<u64> {
    let size = |cx: &Cx<'_>| (cx.machine.memory.heap.size() + cx.host.world.size()) as u64;
    let ceiling = cx.host.limits.memory + cx.host.world.memory_excess;
    if cx.machine.memory.heap.wants_collection() || size(cx) > ceiling {
        cx.collect();
    }
    Some(size(cx)).filter(|&size| size > ceiling)
}

/// Ends a tick: blames a component if too much is held, and lifts the blame once that is freed.
pub(super) fn limit_memory(cx: &mut Cx<'_>) {
    let world = &cx.host.world;
    if world.memory_excess > 0 && world.tick().is_multiple_of(cx.host.cartridge.manifest.tick_rate.into()) {
        cx.collect();
        if (cx.machine.memory.heap.size() + cx.host.world.size()) as u64 <= cx.host.limits.memory {
            cx.host.world.memory_excess = 0;
            cx.host.world.hoarders.clear();
        }
    }
    if excess_memory(cx).is_some()
        && let Some(costliest) = cx.host.ledger.costliest(Resource::Allocation, GAME)
    {
        cx.host.stop_and_report(costliest, "out of memory: scripts hold too much", "memory");
        cx.host.world.hoarders.insert(costliest);
        // Its data stays reachable. Without some room above that, the next to allocate anything would be blamed too.
        let limit = cx.host.limits.memory;
        let size = excess_memory(cx).unwrap_or(0);
        cx.host.world.memory_excess = (size.saturating_sub(limit) + limit / 16).min(limit);
    }
}
