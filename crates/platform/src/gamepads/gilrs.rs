//! Gamepads on systems other than Linux.

use gilrs::{Axis, Button, Gilrs, GilrsBuilder};
use runewheel_content::Key;

use super::Reading;

#[rustfmt::skip]
const BUTTONS: [(Button, Key); 16] = [
    (Button::South, Key::PadSouth), (Button::East, Key::PadEast), (Button::West, Key::PadWest), (Button::North, Key::PadNorth),
    (Button::DPadLeft, Key::PadLeft), (Button::DPadRight, Key::PadRight), (Button::DPadUp, Key::PadUp), (Button::DPadDown, Key::PadDown),
    (Button::Start, Key::PadStart), (Button::Select, Key::PadSelect),
    (Button::LeftTrigger, Key::LeftBumper), (Button::RightTrigger, Key::RightBumper),
    (Button::LeftTrigger2, Key::LeftTrigger), (Button::RightTrigger2, Key::RightTrigger),
    (Button::LeftThumb, Key::LeftStickClick), (Button::RightThumb, Key::RightStickClick),
];

pub(super) struct Devices(Option<Gilrs>);

impl Devices {
    pub(super) fn open() -> Self {
        Self(GilrsBuilder::new().build().ok())
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        let Some(gilrs) = &mut self.0 else { return Vec::new() };
        while gilrs.next_event().is_some() {}
        let sticks = [[Axis::LeftStickX, Axis::LeftStickY], [Axis::RightStickX, Axis::RightStickY]];
        let readings = gilrs.gamepads().map(|(_, gamepad)| Reading {
            sticks: sticks.map(|[x, y]| [gamepad.value(x), -gamepad.value(y)]),
            buttons: BUTTONS
                .iter()
                .filter_map(|&(button, key)| Some((key, gamepad.button_data(button)?.value())))
                .collect(),
        });
        readings.collect()
    }
}
