use glam::{DVec2, dvec3};

use super::*;
use crate::{Chance, cast};

const UNIT: f64 = 16.0;

impl Terrain for Vec<Block> {
    fn gather(&self, region: Region, blocks: &mut Vec<Block>) -> usize {
        blocks.extend(self.iter().filter(|block| block.meets(region)));
        1
    }
}

/// A floor and a roof, four walls as thin as a hair around 8 by 8 cells, and all kinds of things in those.
fn room(chance: &mut Chance) -> Vec<Block> {
    let (side, far) = (8.0 * UNIT, DVec3::splat(Block::FAR));
    let mut blocks = vec![Block::floor(), Block::new([(-far).with_z(side), far.with_z(side + 0.01)], None)];
    for (axis, at) in [(0, -0.01), (0, side), (1, -0.01), (1, side)] {
        let mut region = [-far, far];
        (region[0][axis], region[1][axis]) = (at, at + 0.01);
        blocks.push(Block::new(region, None));
    }
    for _ in 0..chance.below(60) {
        let min =
            dvec3(chance.below(8) as f64, chance.below(8) as f64, chance.below(6).saturating_sub(3) as f64) * UNIT;
        let size = dvec3(1.0, 1.0, [0.1, 0.25, 0.5, 1.0, 2.0][chance.below(5) as usize]) * UNIT;
        let mut block = Block::new([min, min + size], None);
        block.is_one_way = chance.below(6) == 0;
        if chance.below(3) == 0 {
            block.slope = DVec2::AXES[chance.below(2) as usize] * [-1.0, 1.0][chance.below(2) as usize] * size.z / UNIT;
        }
        blocks.push(block);
    }
    blocks
}

#[test]
fn it_is_never_inside_a_block_and_never_out_of_the_room_at_any_speed() {
    let mut stopped = 0;
    for seed in 0..400 {
        let chance = &mut Chance::new(seed);
        let blocks = room(chance);
        let half = [0.0, 3.0, 8.0, 13.0][chance.below(4) as usize];
        let body = [dvec3(-half, -half, 0.0), dvec3(half, half, 2.0 * half)];
        let mut walker = Walker::new(&blocks, dvec3(64.0, 64.0, 90.0), body, UNIT);
        walker.step_height = [0.0, 5.0, 17.0][chance.below(3) as usize];
        for step in 0..150 {
            let speed = [0.3, 2.0, 16.0, 300.0, 1e9][chance.below(5) as usize];
            let way = DVec3::from_array(
                [(); 3].map(|()| [0.0, chance.between(-speed..speed)][chance.below(4).min(1) as usize]),
            );
            walker.land(0.0);
            stopped += walker.travel(way).iter().flatten().count();
            let [min, max] = walker.region();
            assert!(!blocks.iter().any(|it| it.holds([min, max])), "seed {seed}, step {step}");
            assert!(min.min_element() > -0.001 && max.max_element() < 8.0 * UNIT + 0.001, "seed {seed}, step {step}");
        }
    }
    assert!(stopped > 20_000, "{stopped}");
}

#[test]
fn it_escapes_from_wherever_it_is_put() {
    for seed in 0..2000 {
        let chance = &mut Chance::new(seed);
        let blocks = room(chance);
        let place = DVec3::from_array([(); 3].map(|()| chance.between(-5.0..60.0)));
        let mut walker = Walker::new(&blocks, place, [DVec3::splat(-5.0), DVec3::splat(5.0)], UNIT);
        assert!(walker.escape() && !blocks.iter().any(|it| it.holds(walker.region())), "seed {seed}");
    }
}

#[test]
fn a_ray_ends_where_small_steps_first_find_a_block() {
    let mut hits = 0;
    for seed in 0..1000 {
        let chance = &mut Chance::new(seed);
        let blocks = room(chance);
        let from = dvec3(chance.between(1.0..127.0), chance.between(1.0..127.0), 100.0);
        let step = DVec3::from_array([(); 3].map(|()| chance.between(0.0..128.0))) * dvec3(1.0, 1.0, 0.2) - from;
        let is_in = |share: f64| {
            let point = from + step * share;
            blocks.iter().any(|it| !it.is_one_way && it.contains(point))
        };
        let share = cast(&blocks, (from, step), UNIT, |it| !it.is_one_way).0.map(|it| it.share);
        assert!(share.is_none_or(|it| is_in(it + 1e-9)), "seed {seed}");
        assert!(!(0..200).any(|it| is_in(f64::from(it) / 200.0 * share.unwrap_or(1.0))), "seed {seed}");
        hits += usize::from(share.is_some());
    }
    assert!((100..900).contains(&hits), "{hits}");
}
