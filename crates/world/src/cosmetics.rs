//! What is only seen and heard. It is saved and rewound, so that a game looks the same after either, but no script can
//! read it and it is not hashed.

use std::collections::VecDeque;

use glam::DVec2;

use crate::builtin::{ImageId, SoundId};
use crate::{GroupId, Rng, World};

/// Past this many, the oldest go.
const MOST_BURSTS: usize = 20_000;

/// Some particles that were made together. Where each is follows from this alone, so none is ever stored or moved.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the manual describes each field of `Particles` under the same name")]
pub struct BurstParams {
    pub seed: u64,
    /// In ticks.
    pub age: u32,
    pub pos: DVec2,
    pub count: u32,
    pub life: DVec2,
    pub speed: DVec2,
    pub angle: f64,
    pub spread: f64,
    pub area: DVec2,
    pub gravity: DVec2,
    pub drag: f64,
    pub size: DVec2,
    pub colors: [[u8; 4]; 2],
    pub order: i64,
}

impl BurstParams {
    /// Each particle that lives at some age: where it is, and how much of its life has passed.
    pub fn particles(&self, age: f64) -> impl Iterator<Item = (DVec2, f64)> {
        let mut rng = Rng::new(self.seed);
        let coasted = if self.drag > 0.0 { (1.0 - libm::exp(-self.drag * age)) / self.drag } else { age };
        (0..self.count).filter_map(move |_| {
            let [life, speed, turn, x, y] = [(); 5].map(|()| rng.fraction());
            let between = |ends: DVec2, share: f64| ends.x + (ends.y - ends.x) * share;
            let life = Some(between(self.life, life)).filter(|&life| age < life)?;
            let velocity = DVec2::from_angle(self.angle + (turn - 0.5) * self.spread) * between(self.speed, speed);
            let start = self.pos + (DVec2::new(x, y) - 0.5) * self.area;
            Some((start + velocity * coasted + self.gravity * (age * age / 2.0), age / life))
        })
    }
}

/// A spray, with what it names.
#[derive(Clone, Debug)]
pub struct Burst {
    /// Its numbers.
    pub params: BurstParams,
    /// Without one, each particle is a square.
    pub image: Option<ImageId>,
    /// It stands still while this is paused.
    pub group: Option<GroupId>,
}

/// A trembling of the camera that dies away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shake {
    /// In the screen's pixels, at this moment.
    pub strength: f64,
    /// Until it is over.
    pub ticks: u32,
}

/// The sound that loops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Music {
    /// If there is one.
    pub sound: Option<SoundId>,
    /// 1 is as it was recorded.
    pub volume: f64,
    /// The ticks that the change to this takes.
    pub fade: u32,
}

/// All of those.
#[derive(Clone, Debug, Default)]
pub struct Cosmetics {
    /// Oldest first.
    pub bursts: VecDeque<Burst>,
    /// The camera's.
    pub shake: Shake,
    /// What is playing.
    pub music: Music,
}

impl World {
    /// Adds a burst, and gives it its seed.
    pub fn add_burst(&mut self, mut burst: Burst) {
        let bursts = &mut self.cosmetics.bursts;
        let earlier = bursts.back().map_or(0, |last| last.params.seed);
        burst.params.seed = Rng::new(earlier ^ self.tick).below(u64::MAX);
        bursts.drain(..bursts.len().saturating_sub(MOST_BURSTS - 1));
        bursts.push_back(burst);
    }

    pub(crate) fn age_cosmetics(&mut self) {
        let Cosmetics { bursts, shake, .. } = &mut self.cosmetics;
        bursts.retain_mut(|Burst { params, group, .. }| {
            params.age = params.age.saturating_add(group.is_none_or(|it| !self.schedules[it.index()].is_paused).into());
            f64::from(params.age) <= params.life.max_element()
        });
        let left = shake.ticks.saturating_sub(1);
        *shake = Shake { strength: shake.strength * f64::from(left) / f64::from(left + 1), ticks: left };
    }

    /// How far the shake moves the picture in this tick.
    pub fn shaken(&self) -> DVec2 {
        DVec2::from_angle(Rng::new(self.tick).between(0.0..std::f64::consts::TAU)) * self.cosmetics.shake.strength
    }
}
