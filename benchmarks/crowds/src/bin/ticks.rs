//! Times the ticks of one job, and counts their allocations.

use std::alloc::System;

use crowds::Crowd;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use workloads::crowd::Job;
use workloads::{Result, timed};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() -> Result<()> {
    let job = Job::given()?;
    let allocations = || ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations;
    let mut crowd = Crowd::gather(&job)?;
    (0..job.warm).for_each(|_| crowd.step());
    let before = allocations();
    let ((), time) = timed(|| (0..job.frames).for_each(|_| crowd.step()));
    let made = allocations() - before;
    job.answer(crowd.checksum()?, time, made as f64);
    Ok(())
}
