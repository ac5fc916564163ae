use glam::{DVec2, dvec3};

use super::*;
use crate::{Convex, Rng, cast};

const UNIT: f64 = 16.0;

impl Terrain for Vec<SolidBox> {
    fn gather(&self, region: Region, boxes: &mut Vec<SolidBox>) -> usize {
        boxes.extend(self.iter().filter(|solid_box| solid_box.meets(region)));
        1
    }

    fn gather_moved(&self, _: Region, _: &mut Vec<SolidBox>) -> usize {
        0
    }
}

/// A floor and a roof, four walls as thin as a hair around 8 by 8 cells, and all kinds of solids in the cells.
fn room(rng: &mut Rng) -> Vec<SolidBox> {
    let (side, far) = (8.0 * UNIT, DVec3::splat(SolidBox::FAR));
    let mut boxes = vec![SolidBox::floor(), SolidBox::new([(-far).with_z(side), far.with_z(side + 0.01)], None)];
    for (axis, at) in [(0, -0.01), (0, side), (1, -0.01), (1, side)] {
        let mut region = [-far, far];
        (region[0][axis], region[1][axis]) = (at, at + 0.01);
        boxes.push(SolidBox::new(region, None));
    }
    for _ in 0..rng.below(60) {
        let min = dvec3(rng.below(8) as f64, rng.below(8) as f64, rng.below(6).saturating_sub(3) as f64) * UNIT;
        let size = dvec3(1.0, 1.0, [0.1, 0.25, 0.5, 1.0, 2.0][rng.below(5) as usize]) * UNIT;
        let mut solid_box = SolidBox::new([min, min + size], None);
        solid_box.is_one_way = rng.below(6) == 0;
        if rng.below(3) == 0 {
            solid_box.slope = DVec2::AXES[rng.below(2) as usize] * [-1.0, 1.0][rng.below(2) as usize] * size.z / UNIT;
        }
        boxes.push(solid_box);
    }
    boxes
}

#[test]
fn it_is_never_inside_a_solid_box_and_never_out_of_the_room_at_any_speed() {
    let mut stopped = 0;
    for seed in 0..400 {
        let rng = &mut Rng::new(seed);
        let boxes = room(rng);
        let half = [0.0, 3.0, 8.0, 13.0][rng.below(4) as usize];
        let body = [dvec3(-half, -half, 0.0), dvec3(half, half, 2.0 * half)];
        let mut controller = CharacterController::new(&boxes, dvec3(64.0, 64.0, 90.0), body, Projection::default());
        controller.step_height = [0.0, 5.0, 17.0][rng.below(3) as usize];
        for step in 0..150 {
            let speed = [0.3, 2.0, 16.0, 300.0, 1e9][rng.below(5) as usize];
            let way =
                DVec3::from_array([(); 3].map(|()| [0.0, rng.between(-speed..speed)][rng.below(4).min(1) as usize]));
            controller.land(0.0);
            stopped += controller.travel(way).iter().flatten().count();
            let [min, max] = controller.region();
            assert!(!boxes.iter().any(|it| it.holds([min, max])), "seed {seed}, step {step}");
            assert!(min.min_element() > -0.001 && max.max_element() < 8.0 * UNIT + 0.001, "seed {seed}, step {step}");
        }
    }
    assert!(stopped > 20_000, "{stopped}");
}

#[test]
fn it_escapes_from_wherever_it_is_put() {
    for seed in 0..2000 {
        let rng = &mut Rng::new(seed);
        let boxes = room(rng);
        let place = DVec3::from_array([(); 3].map(|()| rng.between(-5.0..60.0)));
        let mut controller =
            CharacterController::new(&boxes, place, [DVec3::splat(-5.0), DVec3::splat(5.0)], Projection::default());
        assert!(controller.escape() && !boxes.iter().any(|it| it.holds(controller.region())), "seed {seed}");
    }
}

#[test]
fn a_ray_ends_where_small_steps_first_find_a_solid_box() {
    let mut hits = 0;
    for seed in 0..1000 {
        let rng = &mut Rng::new(seed);
        let boxes = room(rng);
        let from = dvec3(rng.between(1.0..127.0), rng.between(1.0..127.0), 100.0);
        let step = DVec3::from_array([(); 3].map(|()| rng.between(0.0..128.0))) * dvec3(1.0, 1.0, 0.2) - from;
        let is_in = |share: f64| {
            let point = from + step * share;
            boxes.iter().any(|it| !it.is_one_way && it.contains(point))
        };
        let share = cast(&boxes, (from, step), UNIT, |it| !it.is_one_way).0.map(|it| it.share);
        assert!(share.is_none_or(|it| is_in(it + 1e-9)), "seed {seed}");
        assert!(!(0..200).any(|it| is_in(f64::from(it) / 200.0 * share.unwrap_or(1.0))), "seed {seed}");
        hits += usize::from(share.is_some());
    }
    assert!((100..900).contains(&hits), "{hits}");
}

/// A room of 8 by 8 cells whose walls are lines, with solids of every shape in it. Some are concave, and some one-way.
fn cave(rng: &mut Rng, projection: Projection) -> Vec<SolidBox> {
    let side = 8.0 * UNIT;
    let walls = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side], [0.0, 0.0]].map(DVec2::from);
    let solid =
        |piece, top| SolidBox { owner: Some(ActorId::NOBODY), ..SolidBox::shaped(piece, projection, [0.0, top]) };
    let mut boxes = Vec::from_iter(Convex::polyline(&walls).into_iter().map(|it| solid(it, SolidBox::FAR)));
    boxes.extend((projection.perspective != Perspective::Side).then(SolidBox::floor));
    for _ in 0..rng.below(12) {
        let center = DVec2::new(rng.between(0.0..side), rng.between(0.0..side)).round();
        let star = (0..7).map(|at| center + (DVec2::from_angle(f64::from(at) * 0.9) * rng.between(2.0..24.0)).round());
        let points = Vec::from_iter(star);
        let (top, is_one_way) = ([2.0, 20.0, SolidBox::FAR][rng.below(3) as usize], rng.below(8) == 0);
        let pieces = match rng.below(5) {
            0 => Convex::polygon(&points),
            1 => Convex::polyline(&points[..4]),
            2 => vec![Convex::new(&points[..1], rng.between(1.0..20.0))],
            3 => vec![Convex::new(&points[..2], rng.between(1.0..8.0))],
            _ => {
                let region = solid(Convex::rectangle([center, center + UNIT]), top).region;
                let slope = DVec2::X * if top == 20.0 { [-1.0, 1.0][rng.below(2) as usize] } else { 0.0 };
                boxes.push(SolidBox { slope, ..SolidBox::new(region, Some(ActorId::NOBODY)) });
                continue;
            }
        };
        boxes.extend(pieces.into_iter().map(|it| SolidBox { is_one_way, ..solid(it, top) }));
    }
    boxes
}

#[test]
fn a_body_of_any_shape_never_ends_in_a_solid_of_any_shape_and_never_leaves_the_cave() {
    let (mut stopped, mut played) = (0, 0);
    for seed in 0..500 {
        let rng = &mut Rng::new(seed);
        let perspective = [Perspective::Side, Perspective::TopDown][seed as usize % 2];
        let projection = Projection { perspective, ..Projection::default() };
        let boxes = cave(rng, projection);
        let half = DVec3::from_array([(); 3].map(|()| [0.0, 3.0, 7.0][rng.below(3) as usize]));
        let start = projection.upright(dvec3(64.0, 64.0, half.z));
        let mut controller = CharacterController::new(&boxes, start, [-half, half], projection);
        controller.step_height = [0.0, 5.0][rng.below(2) as usize];
        controller.steepest = [None, Some(0.5), Some(9.0)][rng.below(3) as usize];
        controller.is_flying = rng.below(4) == 0;
        if rng.below(2) == 0 {
            controller.round_off();
        }
        let is_free = |it: &CharacterController<'_>| !boxes.iter().any(|&solid| it.fitted(solid).holds(it.region()));
        let is_inside = |it: &CharacterController<'_>| {
            (projection.from_upright(it.region()[0] + it.region()[1]).truncate() / 2.0 - 64.0).abs().max_element()
                < 64.0
        };
        assert!(controller.escape() && is_free(&controller), "seed {seed}");
        for step in (0..100).take(if is_inside(&controller) { 100 } else { 0 }) {
            let speed = [0.3, 2.0, 16.0, 100.0][rng.below(4) as usize];
            let way =
                DVec3::from_array([(); 3].map(|()| [0.0, rng.between(-speed..speed)][rng.below(4).min(1) as usize]));
            controller.work = 0;
            controller.land(0.0);
            stopped += controller.travel(projection.upright(way)).iter().flatten().count();
            assert!(is_free(&controller) && is_inside(&controller), "seed {seed}, step {step}");
            played += 1;
        }
    }
    assert!(stopped > 10_000 && played > 45_000, "{stopped} {played}");
}
