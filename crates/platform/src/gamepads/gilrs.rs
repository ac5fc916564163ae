//! Gamepads on Windows and macOS.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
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
        // The default filters include a dead zone.
        Self(GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok())
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        let Some(gilrs) = &mut self.0 else { return Vec::new() };
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            gilrs.update(&event);
        }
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
