//! Times the broad phase without a game around it, as parry's side does: boxes go in, and sorted pairs come out.

use runewheel::Vec2;
use runewheel_vm::Heap;
use runewheel_world::{BreedId, Extent, Filter, Form, Touches, World};
use workloads::crowd::{Job, Mote};
use workloads::{Result, timed};

fn main() -> Result<()> {
    let job = Job::given()?;
    let mut world = World::new(0, 0, []);
    let heap = Heap::new(&[]);
    let motes = Mote::colliders(job.count, job.work == "clumps");
    let rows = Vec::from_iter(motes.iter().map(|_| world.spawn(BreedId(0), None, Vec2::ZERO)));
    let (mut touches, mut ticks) = (Touches::default(), 0);
    let mut tick = || {
        ticks += 1;
        touches.clear();
        for (&row, mote) in rows.iter().zip(&motes) {
            let (center, reach) = (mote.swayed(ticks).into(), Vec2::splat(mote.size / 2.0));
            touches.add_extent(
                row,
                Filter::new(None, None, true, true),
                Extent { center, reach, form: Form::Rectangle },
                true,
            );
        }
        assert!(world.find_touches(|_| None, |_| None, &heap, &[u64::MAX], |_| 0, &mut touches).is_ok());
    };
    let time = job.time(|| timed(&mut tick).1);
    // The whole game takes two ticks to count its pairs.
    (0..2).for_each(|_| tick());
    job.answer(touches.pairs.len() as i64, time, 0.0);
    Ok(())
}
