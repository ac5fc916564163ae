//! What every side of the benchmark of crowds shares: its arguments, its answer, and the work done plainly.
//!
//! All coordinates are whole numbers of 1/128, so that every language and every width of float gets the same.

use std::time::Duration;

use crate::Result;

/// The width and height of the picture, within which things bounce.
pub const SIZE: [f64; 2] = [1280.0, 720.0];

/// What one side is asked to do.
#[derive(Clone)]
pub struct Job {
    pub work: String,
    pub count: usize,
    /// The frames before those that are timed.
    pub warm: usize,
    pub frames: usize,
}

impl Job {
    /// From this process's arguments.
    pub fn given() -> Result<Self> {
        let [_, work, count, warm, frames] = &Vec::from_iter(std::env::args())[..] else {
            return Err("give a work, a count, the frames to warm up and the frames to time".into());
        };
        Ok(Self { work: work.clone(), count: count.parse()?, warm: warm.parse()?, frames: frames.parse()? })
    }

    pub fn arguments(&self) -> [String; 4] {
        [self.work.clone(), self.count.to_string(), self.warm.to_string(), self.frames.to_string()]
    }

    /// The sum of the times that the timed frames give.
    pub fn time(&self, mut frame: impl FnMut() -> Duration) -> Duration {
        (0..self.warm).for_each(|_| _ = frame());
        (0..self.frames).map(|_| frame()).sum()
    }

    /// Prints a side's answer. `detail` is the brightness of its last picture, or else the allocations that it made.
    pub fn answer(&self, checksum: i64, time: Duration, detail: f64) {
        println!("{checksum} {} {detail}", time.as_secs_f64());
    }
}

/// The mean of the red, green and blue in a picture of RGBA bytes.
pub fn brightness(pixels: &[[u8; 4]]) -> f64 {
    pixels.iter().flat_map(|pixel| &pixel[..3]).map(|&byte| f64::from(byte)).sum::<f64>() / (3 * pixels.len()) as f64
}

/// The minimal standard generator of Park and Miller. Its products fit a double, so any Lua has the same.
struct Rng(i64);

impl Rng {
    fn below(&mut self, limit: i64) -> f64 {
        self.0 = self.0 * 48_271 % 2_147_483_647;
        (self.0 % limit) as f64
    }
}

/// Something that moves.
#[derive(Clone, Copy)]
pub struct Mote {
    pub pos: [f64; 2],
    pub velocity: [f64; 2],
    /// The side of its square.
    pub size: f64,
}

impl Mote {
    /// The motes of the swarm.
    pub fn swarm(count: usize) -> Vec<Self> {
        let mut rng = Rng(1);
        let mote = |_| {
            let pos = SIZE.map(|side| rng.below(side as i64 * 16) / 16.0);
            Self { pos, velocity: [(); 2].map(|()| (rng.below(64) - 31.5) / 16.0), size: 8.0 }
        };
        (0..count).map(mote).collect()
    }

    /// Colliders, as dense whatever their count: evenly spread, or in clumps of 200 with every size from 2 to 65.
    /// No two ever share an edge.
    pub fn colliders(count: usize, is_clumped: bool) -> Vec<Self> {
        let mut rng = Rng(1);
        let side = (count as f64).sqrt() as i64 * 32;
        let clumps = Vec::from_iter((0..count.div_ceil(200)).map(|_| [(); 2].map(|()| rng.below(side))));
        let mote = |at: usize| {
            let (pos, size) = if is_clumped {
                let pos = clumps[at % clumps.len()].map(|it| it + (rng.below(2048) + rng.below(2048)) / 16.0);
                (pos, 2.0 + rng.below(if at % 50 == 49 { 64 } else { 10 }))
            } else {
                ([(); 2].map(|()| rng.below(side * 16) / 16.0), 8.0)
            };
            Self { pos, velocity: [(); 2].map(|()| (rng.below(33) - 16.0) / 16.0), size: size + 1.0 / 64.0 }
        };
        (0..count).map(mote).collect()
    }

    /// One tick of the swarm.
    #[inline]
    pub fn bounce(pos: &mut [f64; 2], velocity: &mut [f64; 2]) {
        for axis in 0..2 {
            pos[axis] += velocity[axis];
            if pos[axis] < 0.0 || pos[axis] > SIZE[axis] {
                velocity[axis] = -velocity[axis];
            }
        }
    }

    /// Where a collider is after some ticks. It turns back after every 16, so that clumps stay clumps.
    #[inline]
    pub fn swayed(&self, ticks: usize) -> [f64; 2] {
        let steps = (16 - (ticks % 32).abs_diff(16)) as f64;
        [0, 1].map(|axis| self.pos[axis] + self.velocity[axis] * steps)
    }
}

/// The checksum of some positions.
pub fn fold(positions: impl IntoIterator<Item = [f64; 2]>) -> i64 {
    crate::checksum(positions.into_iter().flatten().map(|it| (it * 32.0) as i64))
}

/// The checksum of the swarm after some ticks.
pub fn swarmed(count: usize, ticks: usize) -> i64 {
    fold(Mote::swarm(count).into_iter().map(|Mote { mut pos, mut velocity, .. }| {
        (0..ticks).for_each(|_| Mote::bounce(&mut pos, &mut velocity));
        pos
    }))
}

/// The checksum of monsters that have taken so many steps: 11 to one side, and then back on the next line.
pub fn marched(count: usize, steps: usize) -> i64 {
    let across = 11 - (steps % 22).abs_diff(11) as i64;
    let down = steps.saturating_sub(1) as i64 / 11;
    crate::checksum((0..count as i64).flat_map(|m| [20 + m % 100 + across * (1 - m % 2 * 2), m / 100 + down]))
}

/// How many pairs of colliders overlap after some ticks.
pub fn overlapping(motes: &[Mote], ticks: usize) -> i64 {
    let boxes = Vec::from_iter(motes.iter().map(|mote| (mote.swayed(ticks), mote.size)));
    let pairs = boxes.iter().enumerate().flat_map(|(at, a)| boxes[..at].iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| (0..2).all(|axis| (a.0[axis] - b.0[axis]).abs() < (a.1 + b.1) / 2.0)).count() as i64
}

/// The checksum of the horde after some ticks, plus the hits of its shots.
pub fn chased(count: usize, ticks: usize) -> i64 {
    let (mut rng, side, mut hits) = (Rng(1), (count as f64).sqrt() as i64 * 14, 0);
    let mut anywhere = |_| [(); 2].map(|()| rng.below(side * 16) / 16.0 - side as f64 / 2.0);
    let mut monsters = Vec::from_iter((0..count).map(&mut anywhere));
    let mut shots = Vec::from_iter((0..count / 10).map(anywhere));
    let away = |a: [f64; 2], b: [f64; 2]| [a[0] - b[0], a[1] - b[1]];
    let squared = |[x, y]: [f64; 2]| x * x + y * y;
    for tick in 1..=ticks {
        for at in 0..count {
            let pos = monsters[at];
            let near = monsters.iter().map(|&other| away(pos, other)).filter(|&it| squared(it) < 64.0);
            let push = near.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
            let way = away([tick as f64 / 4.0, 0.25 / 64.0], pos);
            let step =
                |axis: usize| way[axis] * squared(way).sqrt().recip() * 0.5 + (push[axis] * 0.125).clamp(-1.0, 1.0);
            monsters[at] = [0, 1].map(|axis| pos[axis] + (step(axis) * 64.0).floor() / 64.0);
        }
        for shot in &mut shots {
            shot[0] += if shot[0] > 500.0 { -1000.0 } else { 3.0 };
            hits += monsters.iter().filter(|&&it| squared(away(*shot, it)) < 36.0).count() as i64;
        }
    }
    fold(monsters) + hits
}

/// The sum of what each collider learns in a tick, in which it moves and then asks for its nearest neighbour, for those
/// in a square around it, and for the first that a ray to its right meets.
pub fn answered(motes: &[Mote], tick: usize) -> i64 {
    let (mut places, reach) = (Vec::from_iter(motes.iter().map(|it| it.swayed(tick - 1))), motes[0].size / 2.0);
    let ask = |at: usize| {
        places[at] = motes[at].swayed(tick);
        let aways = || places.iter().map(|it| [it[0] - places[at][0], it[1] - places[at][1]]);
        let others = aways().enumerate().filter(|it| it.0 != at);
        let nearest = others.map(|(_, [x, y])| ((x * x + y * y) * 256.0) as i64).min().unwrap_or(0);
        let around = aways().filter(|it| it.iter().all(|it| it.abs() < 12.0 + reach)).count();
        let ahead = aways().filter(|[x, y]| y.abs() < reach && (0.0..=48.0).contains(&(x - reach)));
        nearest + around as i64 + ahead.map(|[x, _]| ((x - reach) * 128.0) as i64).min().unwrap_or(0)
    };
    (0..motes.len()).map(ask).sum()
}

/// The checksum of movers that have walked between posts for some ticks, a pixel in each. A row has no post on its left.
pub fn paced(count: usize, ticks: usize) -> i64 {
    fold((0..count).map(|at| {
        let (mut x, mut way) = ((at % 16) as f64, 1.0);
        for _ in 0..ticks {
            let wanted = x + way;
            x = wanted.clamp(if at % 100 == 0 { f64::MIN } else { -2.25 }, 18.25);
            way = if x == wanted { way } else { -way };
        }
        [(at % 100) as f64 * 32.0 + x, (at / 100) as f64 * 32.0]
    }))
}

/// How many targets overlap how many darts, which stand still, after some ticks. The targets' field is `shrinking` times
/// narrower than the darts', and if that makes it a heap, it lies on the first dart.
pub fn struck(count: usize, shrinking: f64, ticks: usize) -> i64 {
    let motes = Mote::colliders(count + count / 10, false);
    let (targets, darts) = motes.split_at(count);
    let corner = if shrinking > 1.0 { darts[0].pos.map(|it| it - 16.0) } else { [0.0; 2] };
    let home = |it: &Mote| [0, 1].map(|axis| corner[axis] + (it.pos[axis] * 16.0 / shrinking).floor() / 16.0);
    let places = targets.iter().map(|it| Mote { pos: home(it), ..*it }.swayed(ticks));
    let near =
        |pos: [f64; 2]| darts.iter().filter(|it| (0..2).all(|axis| (it.pos[axis] - pos[axis]).abs() < it.size)).count();
    places.map(near).sum::<usize>() as i64
}
