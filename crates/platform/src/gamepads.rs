//! Gamepads. They can be plugged in and out at any time, and all of them together work as one.
//!
//! Each system gives raw readings, so the dead zone here is the only one.

#[cfg_attr(all(feature = "pads", target_os = "linux"), path = "gamepads/evdev.rs")]
#[cfg_attr(all(feature = "pads", target_family = "wasm"), path = "gamepads/browser.rs")]
#[cfg_attr(all(feature = "pads", not(any(target_os = "linux", target_family = "wasm"))), path = "gamepads/gilrs.rs")]
#[cfg_attr(not(feature = "pads"), path = "gamepads/absent.rs")]
mod devices;

use std::collections::BTreeMap;

use runewheel_content::Key::{self, *};
use runewheel_world::InputEvent;

/// The keys for left, right, up and down on each stick.
const STICKS: [[Key; 4]; 2] = [
    [LeftStickLeft, LeftStickRight, LeftStickUp, LeftStickDown],
    [RightStickLeft, RightStickRight, RightStickUp, RightStickDown],
];
/// A stick that points less than this far to one side, as a share of its tilt, does not point there at all. Without
/// that, pushing it straight up would press left or right too.
const ASIDE: f32 = 0.25;

/// The state of one gamepad at one instant.
#[derive(Default)]
struct Reading {
    /// The tilt of each stick, from -1 to 1: x right, y down.
    sticks: [[f32; 2]; 2],
    /// How far each button and trigger is pressed, from 0 to 1.
    buttons: Vec<(Key, f32)>,
}

/// All the connected gamepads.
pub struct Gamepads {
    devices: devices::Devices,
    dead_zone: f32,
    last: BTreeMap<Key, f32>,
}

impl Gamepads {
    /// Starts to look for gamepads. `dead_zone` is the share of a stick's or a trigger's travel that does nothing.
    pub fn open(dead_zone: f32) -> Self {
        Self { devices: devices::Devices::open(), dead_zone, last: BTreeMap::new() }
    }

    /// The strength of each button, trigger and direction of a stick for which that has changed.
    pub fn changes(&mut self) -> Vec<InputEvent<Key>> {
        let now = strengths(&self.devices.read(), self.dead_zone);
        let changes = changes(&std::mem::replace(&mut self.last, now), &self.last).into_iter();
        changes.map(|(key, strength)| InputEvent::Strength(key, (strength * 255.0).ceil() as u8)).collect()
    }
}

/// The strength of each control that is past its dead zone.
fn strengths(gamepads: &[Reading], dead_zone: f32) -> BTreeMap<Key, f32> {
    let live = |way: f32| ((way - dead_zone) / (1.0 - dead_zone)).min(1.0);
    let mut all = BTreeMap::new();
    for gamepad in gamepads {
        let sticks = gamepad.sticks.iter().zip(STICKS).flat_map(|(&[x, y], keys)| {
            let tilt = (x * x + y * y).sqrt();
            let shares = [-x, x, -y, y].map(|way| way / tilt);
            keys.into_iter()
                .zip(shares)
                .filter(|&(_, share)| share > ASIDE)
                .map(move |(key, share)| (key, share * live(tilt)))
        });
        for (key, strength) in
            gamepad.buttons.iter().map(|&(key, way)| (key, live(way))).chain(sticks).filter(|it| it.1 > 0.0)
        {
            all.entry(key).and_modify(|most: &mut f32| *most = most.max(strength)).or_insert(strength);
        }
    }
    all
}

fn changes(before: &BTreeMap<Key, f32>, now: &BTreeMap<Key, f32>) -> Vec<(Key, f32)> {
    let ended = before.keys().filter(|key| !now.contains_key(key)).map(|&key| (key, 0.0));
    ended.chain(now.iter().filter(|&(key, it)| before.get(key) != Some(it)).map(|(&key, &it)| (key, it))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tilted(x: f32, y: f32) -> Vec<(Key, i32)> {
        let all = strengths(&[Reading { sticks: [[x, y], [0.0; 2]], buttons: vec![] }], 0.2);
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
    fn gamepads_work_as_one_and_one_that_is_unplugged_lets_go() {
        let gamepad = |buttons| Reading { buttons, ..Reading::default() };
        let both =
            strengths(&[gamepad(vec![(PadSouth, 1.0), (LeftTrigger, 1.0)]), gamepad(vec![(LeftTrigger, 0.75)])], 0.5);
        assert_eq!(changes(&BTreeMap::new(), &both), [(PadSouth, 1.0), (LeftTrigger, 1.0)]);
        let second = strengths(&[gamepad(vec![(LeftTrigger, 0.75), (RightTrigger, 0.4)])], 0.5);
        assert_eq!(changes(&both, &second), [(PadSouth, 0.0), (LeftTrigger, 0.5)]);
        assert_eq!(changes(&second, &second), []);
    }
}
