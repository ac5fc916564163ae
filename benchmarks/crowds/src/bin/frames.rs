//! Times the frames of one job, and gives the brightness of its last picture.

use std::time::Duration;

use cpu_time::ThreadTime;
use crowds::Crowd;
use runewheel_draw::{Pixmap, rasterize};
use runewheel_platform::OffscreenGpu;
use workloads::crowd::{Job, brightness};
use workloads::{Result, timed};

fn main() -> Result<()> {
    let mut job = Job::given()?;
    // It is the swarm without its ticks.
    let is_submit = job.work == "submit";
    if is_submit {
        job.work = "swarm".into();
    }
    let mut crowd = Crowd::gather(&job)?;
    let (time, picture) =
        if job.work == "blend" { blend(&job, &mut crowd) } else { submit(&job, &mut crowd, !is_submit)? };
    job.answer(crowd.checksum()?, time, brightness(picture.pixels()));
    Ok(())
}

fn blend(job: &Job, crowd: &mut Crowd) -> (Duration, Pixmap) {
    let cartridge = crowd.game.cartridge().clone();
    let mut picture = Pixmap::filled([1, 1], [0; 4]);
    let time = job.time(|| {
        crowd.step();
        let frame = crowd.game.draw(1.0).frame;
        timed(|| picture = rasterize(frame, cartridge.atlas())).1
    });
    (time, picture)
}

/// With the ticks, the picture is of a moment between two ticks, as in a window. A software driver's own threads do not count.
fn submit(job: &Job, crowd: &mut Crowd, with_ticks: bool) -> Result<(Duration, Pixmap)> {
    let cartridge = crowd.game.cartridge().clone();
    let mut gpu = OffscreenGpu::new()?;
    let mut drawn = Ok(());
    eprintln!("drawn by {}", gpu.name());
    let time = job.time(|| {
        let start = ThreadTime::now();
        crowd.step();
        let start = if with_ticks { start } else { ThreadTime::now() };
        gpu.submit(
            crowd.game.draw(if with_ticks { 0.5 } else { 1.0 }).frame,
            cartridge.atlas(),
            cartridge.manifest.size,
        );
        let time = start.elapsed();
        drawn = gpu.wait();
        time
    });
    drawn?;
    Ok((time, gpu.render(crowd.game.draw(1.0).frame, cartridge.atlas(), cartridge.manifest.size)?))
}
