//! What every side of the benchmark shares: the list of workloads, the host's data, and the clock.

pub mod binaries;
pub mod crowd;

use std::time::Duration;

use cpu_time::ProcessTime;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each workload's name and checksum.
pub const WORKLOADS: [(&str, i64); 12] = [
    ("spell", 832_153),
    ("march", 665_243),
    ("fib", 2_178_309),
    ("path", 401_188),
    ("orbits", 704_304),
    ("trees", 488_591),
    ("sparks", 293_730),
    ("words", 294_488),
    ("tally", 1_170_444),
    ("brawl", 281_104),
    ("caves", 666_942),
    ("route", 853_054),
];

/// The workloads from this one on are a script whose `main` returns the checksum.
pub const FIRST_WITHOUT_HOST: usize = 2;

/// How many wizards or monsters the host has.
pub const ACTORS: i64 = 10_000;
/// How many times each wizard casts.
pub const SPELL_TICKS: usize = 100;
/// How many times each monster runs.
pub const MARCH_TICKS: usize = 200;

/// The host's data in `spell`.
pub struct Wizards {
    pub health: Vec<i64>,
    pub agility: Vec<i64>,
    pub wisdom: Vec<i64>,
}

impl Default for Wizards {
    fn default() -> Self {
        Self { health: each(|w| w % 1000), agility: each(|w| w * 7 % 97), wisdom: each(|w| w * 13 % 89) }
    }
}

impl Wizards {
    pub fn checksum(&self) -> i64 {
        checksum(self.health.iter().copied())
    }
}

/// The host's data in `march`.
pub struct Monsters {
    pub x: Vec<i64>,
    pub y: Vec<i64>,
}

impl Default for Monsters {
    fn default() -> Self {
        Self { x: each(|m| 20 + m % 100), y: each(|m| m / 100) }
    }
}

impl Monsters {
    pub fn checksum(&self) -> i64 {
        checksum(self.x.iter().zip(&self.y).flat_map(|(&x, &y)| [x, y]))
    }
}

fn each(value: impl Fn(i64) -> i64) -> Vec<i64> {
    (0..ACTORS).map(value).collect()
}

fn checksum(values: impl Iterator<Item = i64>) -> i64 {
    values.fold(0, |sum, value| (sum * 31 + value).rem_euclid(1_000_003))
}

/// The result of `work`, and the processor time that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = ProcessTime::now();
    let result = work();
    (result, start.elapsed())
}

/// The source of a workload in the language with this file extension, if it has one.
pub fn source(name: &str, extension: &str) -> std::io::Result<String> {
    std::fs::read_to_string(format!("{}/programs/{name}.{extension}", binaries::FOLDER))
}
