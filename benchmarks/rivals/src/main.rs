//! The sides of the benchmark of crowds that other Rust libraries take. Each prints a [`Job`]'s answer.

use std::hint::black_box;
use std::time::Duration;

use macroquad::prelude as mq;
use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use workloads::crowd::{Job, Mote, SIZE, brightness, fold};
use workloads::{Result, timed};

fn main() -> Result<()> {
    let job = Job::given()?;
    match Vec::from_iter(job.work.split('-'))[..] {
        ["hecs"] => hecs(&job),
        ["macroquad"] => macroquad(job),
        ["parry", layout, upkeep] => parry(&job, layout == "clumps", upkeep == "rebuild"),
        _ => return Err(format!("there is no work `{}`", job.work).into()),
    }
    Ok(())
}

fn hecs(job: &Job) {
    struct Position([f64; 2]);
    struct Velocity([f64; 2]);

    let mut world = hecs::World::new();
    world.spawn_batch(Mote::swarm(job.count).iter().map(|it| (Position(it.pos), Velocity(it.velocity)))).for_each(drop);
    let mut tick = || {
        for (pos, velocity) in black_box(&mut world).query_mut::<(&mut Position, &mut Velocity)>() {
            Mote::bounce(&mut pos.0, &mut velocity.0);
        }
    };
    let time = job.time(|| timed(&mut tick).1);
    job.answer(fold(world.query_mut::<&Position>().into_iter().map(|it| it.0)), time, 0.0);
}

/// The tree is either refitted and improved, as rapier's broad phase does it, or built anew.
fn parry(job: &Job, is_clumped: bool, rebuilds: bool) {
    let motes = Mote::colliders(job.count, is_clumped);
    let (mut tree, mut workspace) = (Bvh::new(), BvhWorkspace::default());
    let (mut boxes, mut pairs, mut ticks) = (Vec::new(), Vec::new(), 0);
    let mut tick = || {
        ticks += 1;
        boxes.clear();
        boxes.extend(motes.iter().map(|mote| {
            let center = Vector::from(mote.swayed(ticks).map(|it| it as f32));
            Aabb::from_half_extents(center, Vector::splat(mote.size as f32 / 2.0))
        }));
        (0..).zip(&boxes).for_each(|(at, &bounds)| _ = tree.insert_or_update_partially(bounds, at, 0.0));
        if rebuilds {
            tree.rebuild(&mut workspace, BvhBuildStrategy::Binned);
        } else {
            tree.optimize_incremental(&mut workspace);
        }
        tree.refit(&mut workspace);
        pairs.clear();
        // A leaf keeps a box that has only shrunk, so the tree's pairs are candidates.
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
            pairs.extend(boxes[a as usize].intersects(&boxes[b as usize]).then_some((a, b)));
        });
    };
    let time = job.time(|| timed(&mut tick).1);
    // Runewheel's whole game takes two ticks to count its pairs.
    (0..2).for_each(|_| tick());
    job.answer(pairs.len() as i64, time, 0.0);
}

/// Only the calls that add the sprites are timed. Uploading and drawing them come after, at the frame's end.
fn macroquad(job: Job) {
    let [window_width, window_height] = SIZE.map(|it| it as i32);
    let conf = macroquad::conf::Conf {
        miniquad_conf: mq::Conf { window_width, window_height, ..Default::default() },
        default_filter_mode: mq::FilterMode::Nearest,
        draw_call_vertex_capacity: 64_000,
        draw_call_index_capacity: 96_000,
        ..Default::default()
    };
    macroquad::Window::from_config(conf, async move {
        let image = mq::Texture2D::from_file_with_format(include_bytes!("../../crowds/game/sprites/red.png"), None);
        let (mut motes, mut time, mut seen) = (Mote::swarm(job.count), Duration::ZERO, 0.0);
        for frame in 0..job.warm + job.frames {
            motes.iter_mut().for_each(|it| Mote::bounce(&mut it.pos, &mut it.velocity));
            mq::clear_background(mq::BLACK);
            let draw = |it: &Mote| mq::draw_texture(&image, it.pos[0] as f32 - 4.0, it.pos[1] as f32 - 4.0, mq::WHITE);
            let ((), taken) = timed(|| motes.iter().for_each(draw));
            time += if frame < job.warm { Duration::ZERO } else { taken };
            // Reading the picture back also waits for the driver, whose threads would otherwise count.
            seen = brightness(mq::get_screen_data().bytes.as_chunks().0);
            mq::next_frame().await;
        }
        job.answer(fold(motes.iter().map(|it| it.pos)), time, seen);
    });
}
