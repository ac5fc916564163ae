//! Prints the bytes that a waiting `march` script takes. It is a binary of its own because counting slows allocation.

use std::alloc::System;

use runewheel_benchmarks::{monsters, start};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use workloads::Result;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() -> Result<()> {
    let (program, mut script) = monsters()?;
    let region = Region::new(ALLOCATOR);
    start(&program, &mut script)?;
    let change = region.change();
    println!("{}", (change.bytes_allocated - change.bytes_deallocated) / workloads::ACTORS as usize);
    Ok(())
}
