//! Gamepads on Windows and macOS.

use std::collections::BTreeMap;

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Ticks};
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

pub(super) struct Devices {
    gilrs: Option<Gilrs>,
    /// The last rumble of each gamepad. Dropping one stops it.
    rumbles: BTreeMap<usize, Effect>,
}

impl Devices {
    pub(super) fn open() -> Self {
        // The default filters include a dead zone.
        let gilrs = GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok();
        Self { gilrs, rumbles: BTreeMap::new() }
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        let Some(gilrs) = &mut self.gilrs else { return Vec::new() };
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            gilrs.update(&event);
        }
        let sticks = [[Axis::LeftStickX, Axis::LeftStickY], [Axis::RightStickX, Axis::RightStickY]];
        let readings = gilrs.gamepads().map(|(id, gamepad)| Reading {
            id: id.into(),
            sticks: sticks.map(|[x, y]| [gamepad.value(x), -gamepad.value(y)]),
            buttons: BUTTONS
                .iter()
                .filter_map(|&(button, key)| Some((key, gamepad.button_data(button)?.value())))
                .collect(),
        });
        readings.collect()
    }

    pub(super) fn rumble(&mut self, id: usize, strength: f32, milliseconds: u16) {
        let Some(gilrs) = &mut self.gilrs else { return };
        let own = Vec::from_iter(gilrs.gamepads().map(|it| it.0).filter(|&it| usize::from(it) == id));
        let (magnitude, mut effect) = ((strength * f32::from(u16::MAX)) as u16, EffectBuilder::new());
        for kind in [BaseEffectType::Strong { magnitude }, BaseEffectType::Weak { magnitude }] {
            effect.add_effect(BaseEffect { kind, ..BaseEffect::default() });
        }
        let effect = effect.repeat(Repeat::For(Ticks::from_ms(milliseconds.into()))).gamepads(&own).finish(gilrs);
        self.rumbles.extend(effect.ok().filter(|it| it.play().is_ok()).map(|it| (id, it)));
    }
}
