//! Cosmetics: what is only seen and heard. They are saved and rewound, so that a game looks the same after either, but
//! no script can read them and they are not hashed.

use std::collections::VecDeque;

use glam::DVec2;

use crate::builtin::ImageId;
use crate::{GroupId, PlayerId, PlayerState, Rng, World};

/// The most bursts at once. Past this, the oldest go.
const MOST_BURSTS: usize = 20_000;

/// The parameters of a burst of particles. Each particle's position follows from them, so none is stored or moved.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the manual describes each field of `Particles` under the same name")]
pub struct BurstParams {
    pub seed: u64,
    /// The burst's age, in ticks.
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

/// A burst of particles: its parameters, its image and its group.
#[derive(Clone, Debug)]
pub struct Burst {
    /// The numbers that the particles follow from.
    pub params: BurstParams,
    /// The image of each particle. Without one, each is a square.
    pub image: Option<ImageId>,
    /// The group whose pause freezes the burst.
    pub group: Option<GroupId>,
    /// How the particles are blended, as the position of the blend's name.
    pub blend: u8,
}

/// A camera shake that dies away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shake {
    /// The current amplitude, in screen pixels.
    pub strength: f64,
    /// The ticks until the shake is over.
    pub ticks: u32,
}

/// The state that is only seen and heard: particles, ambient light and sound. Each player has their camera's.
#[derive(Clone, Debug, Default)]
pub struct Cosmetics {
    /// The bursts of particles, oldest first.
    pub bursts: VecDeque<Burst>,

    /// The light where no lamp shines. Without it, the world is not darkened.
    pub ambient: Option<[u8; 3]>,
    /// The music, the sounds that have handles, and the buses.
    pub audio: crate::Audio,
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
        self.cosmetics.bursts.retain_mut(|Burst { params, group, .. }| {
            params.age = params.age.saturating_add(group.is_none_or(|it| !self.schedules[it.index()].is_paused).into());
            f64::from(params.age) <= params.life.max_element()
        });
        for PlayerState { shake, .. } in self.players.states_mut() {
            let left = shake.ticks.saturating_sub(1);
            *shake = Shake { strength: shake.strength * f64::from(left) / f64::from(left + 1), ticks: left };
        }
    }

    /// How far a shake moves a player's view in this tick. It is their own, or that of the camera which they share.
    pub fn shaken(&self, player: PlayerId) -> DVec2 {
        let strength =
            self.players[player].shake.strength.max(self.players[self.players.camera_owner(player)].shake.strength);
        DVec2::from_angle(Rng::new(self.tick).between(0.0..std::f64::consts::TAU)) * strength
    }
}
