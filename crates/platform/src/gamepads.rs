//! Gamepads. They can be plugged in and out at any time. Each takes the lowest number that is free, so one that comes
//! back has the number that it had.
//!
//! Each system gives raw readings, so the dead zone here is the only one.

#[cfg_attr(all(feature = "gamepads", target_os = "linux"), path = "gamepads/evdev.rs")]
#[cfg_attr(all(feature = "gamepads", target_family = "wasm"), path = "gamepads/browser.rs")]
#[cfg_attr(
    all(feature = "gamepads", not(any(target_os = "linux", target_family = "wasm"))),
    path = "gamepads/gilrs.rs"
)]
#[cfg_attr(not(feature = "gamepads"), path = "gamepads/absent.rs")]
mod devices;

use std::collections::BTreeMap;

use runewheel_content::Key::{self, *};

/// The keys for left, right, up and down on each stick.
const STICKS: [[Key; 4]; 2] = [
    [LeftStickLeft, LeftStickRight, LeftStickUp, LeftStickDown],
    [RightStickLeft, RightStickRight, RightStickUp, RightStickDown],
];
/// A stick that points less than this far to one side, as a share of its tilt, does not point there at all. Without
/// that, pushing it straight up would press left or right too.
const ASIDE: f32 = 0.25;
/// The most milliseconds of one rumble, which is what browsers allow.
const LONGEST_RUMBLE: f32 = 5000.0;

/// The state of one gamepad at one instant.
#[derive(Default)]
struct Reading {
    /// What the system knows the gamepad by while it is plugged in.
    id: usize,
    /// The tilt of each stick, from -1 to 1: x right, y down.
    sticks: [[f32; 2]; 2],
    /// How far each button and trigger is pressed, from 0 to 1.
    buttons: Vec<(Key, f32)>,
}

/// All the connected gamepads.
pub struct Gamepads {
    devices: devices::Devices,
    dead_zone: f32,
    /// The gamepad that has each number, if any does, with the strengths of its controls.
    last: Vec<Option<(usize, Strengths)>>,
}

type Strengths = BTreeMap<Key, f32>;

impl Gamepads {
    /// Starts to look for gamepads. `dead_zone` is the share of a stick's or a trigger's travel that does nothing.
    pub fn open(dead_zone: f32) -> Self {
        Self { devices: devices::Devices::open(), dead_zone, last: Vec::new() }
    }

    /// The strength of each button, trigger and direction of a stick for which that has changed, after its gamepad's number.
    pub fn changes(&mut self) -> Vec<(usize, Key, u8)> {
        take_in(&mut self.last, &self.devices.read(), self.dead_zone)
    }

    /// The numbers that gamepads may have.
    pub fn numbers(&self) -> std::ops::Range<usize> {
        0..self.last.len()
    }

    /// Shakes the gamepad that has a number for some seconds, with a strength from 0 to 1, if it can be shaken.
    pub fn rumble(&mut self, number: usize, strength: f32, seconds: f32) {
        if let Some(Some((id, _))) = self.last.get(number) {
            self.devices.rumble(*id, strength, (seconds * 1000.0).min(LONGEST_RUMBLE) as u16);
        }
    }
}

/// Gives each reading's gamepad its number, and tells what has changed.
fn take_in(last: &mut Vec<Option<(usize, Strengths)>>, readings: &[Reading], dead_zone: f32) -> Vec<(usize, Key, u8)> {
    let mut all = Vec::new();
    let mut note = |number, before: &Strengths, now: &Strengths| {
        all.extend(
            changes(before, now).into_iter().map(|(key, strength)| (number, key, (strength * 255.0).ceil() as u8)),
        );
    };
    for (number, slot) in last.iter_mut().enumerate() {
        if let Some((_, before)) = slot.take_if(|(id, _)| readings.iter().all(|it| it.id != *id)) {
            note(number, &before, &Strengths::new());
        }
    }
    for reading in readings {
        let own = last.iter().position(|it| it.as_ref().is_some_and(|it| it.0 == reading.id));
        let number = own.or(last.iter().position(Option::is_none)).unwrap_or(last.len());
        last.resize(last.len().max(number + 1), None);
        let now = strengths(reading, dead_zone);
        note(number, &last[number].take().unwrap_or_default().1, &now);
        last[number] = Some((reading.id, now));
    }
    all
}

/// The strength of each control that is past its dead zone.
fn strengths(gamepad: &Reading, dead_zone: f32) -> Strengths {
    let live = |way: f32| ((way - dead_zone) / (1.0 - dead_zone)).min(1.0);
    let sticks = gamepad.sticks.iter().zip(STICKS).flat_map(|(&[x, y], keys)| {
        let tilt = (x * x + y * y).sqrt();
        let shares = [-x, x, -y, y].map(|way| way / tilt);
        keys.into_iter()
            .zip(shares)
            .filter(|&(_, share)| share > ASIDE)
            .map(move |(key, share)| (key, share * live(tilt)))
    });
    gamepad.buttons.iter().map(|&(key, way)| (key, live(way))).chain(sticks).filter(|it| it.1 > 0.0).collect()
}

fn changes(before: &BTreeMap<Key, f32>, now: &BTreeMap<Key, f32>) -> Vec<(Key, f32)> {
    let ended = before.keys().filter(|key| !now.contains_key(key)).map(|&key| (key, 0.0));
    ended.chain(now.iter().filter(|&(key, it)| before.get(key) != Some(it)).map(|(&key, &it)| (key, it))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tilted(x: f32, y: f32) -> Vec<(Key, i32)> {
        let all = strengths(&Reading { sticks: [[x, y], [0.0; 2]], ..Reading::default() }, 0.2);
        all.into_iter().map(|(key, strength)| (key, (strength * 100.0).round() as i32)).collect()
    }

    #[test]
    fn the_dead_zone_is_round_and_strength_grows_from_its_edge() {
        assert_eq!(tilted(0.14, -0.14), []);
        assert_eq!(tilted(0.6, 0.0), [(LeftStickRight, 50)]);
        assert_eq!(tilted(-1.0, -1.0), [(LeftStickLeft, 71), (LeftStickUp, 71)]);
        assert_eq!(tilted(0.1, 1.0), [(LeftStickDown, 100)]);
    }

    #[test]
    fn a_gamepad_that_is_unplugged_lets_go_and_comes_back_under_its_number() {
        let (gamepad, mut last) = (|id, buttons| Reading { id, buttons, ..Reading::default() }, Vec::new());
        let second = || gamepad(8, vec![(LeftTrigger, 0.75), (RightTrigger, 0.4)]);
        let mut read = |readings: &[Reading]| take_in(&mut last, readings, 0.5);
        assert_eq!(read(&[gamepad(7, vec![(PadSouth, 1.0)]), second()]), [(0, PadSouth, 255), (1, LeftTrigger, 128)]);
        assert_eq!(read(&[second()]), [(0, PadSouth, 0)]);
        assert_eq!(read(&[second()]), []);
        assert_eq!(read(&[second(), gamepad(9, vec![(PadEast, 1.0)])]), [(0, PadEast, 255)]);
    }
}
