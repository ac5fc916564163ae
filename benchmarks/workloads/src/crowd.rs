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
