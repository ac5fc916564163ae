//! Gamepads in a browser.

use runewheel_content::Key::{self, *};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Reading;

const AXES: usize = 4;
/// The buttons of the Gamepad API's standard mapping, in its order.
#[rustfmt::skip]
const BUTTONS: [Key; 16] = [
    PadSouth, PadEast, PadWest, PadNorth, LeftBumper, RightBumper, LeftTrigger, RightTrigger,
    PadSelect, PadStart, LeftStickClick, RightStickClick, PadUp, PadDown, PadLeft, PadRight,
];

// See `page/gamepads.js`.
#[wasm_bindgen(js_namespace = runewheel)]
extern "C" {
    /// The index, the axes and then the buttons of each gamepad.
    #[wasm_bindgen(js_name = readGamepads)]
    fn read_gamepads() -> Vec<f32>;
    fn rumble(index: usize, strength: f32, milliseconds: u16);
}

pub(super) struct Devices;

impl Devices {
    pub(super) fn open() -> Self {
        Self
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        let reading = |&[index, x, y, right_x, right_y, ref buttons @ ..]: &[f32; 1 + AXES + BUTTONS.len()]| Reading {
            id: index as usize,
            sticks: [[x, y], [right_x, right_y]],
            buttons: BUTTONS.into_iter().zip(*buttons).collect(),
        };
        read_gamepads().as_chunks().0.iter().map(reading).collect()
    }

    pub(super) fn rumble(&mut self, id: usize, strength: f32, milliseconds: u16) {
        rumble(id, strength, milliseconds);
    }
}
