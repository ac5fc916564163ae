//! Gamepads on Linux. Each is polled in every frame, so a queue of events can neither overflow nor go stale.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;
use std::{fs, io, thread};

use evdev::{AbsoluteAxisCode as Axis, Device, FFEffect, FFEffectData, FFEffectKind, FFReplay, FFTrigger, KeyCode};
use runewheel_content::Key;

use super::Reading;

/// The vendor ids of Sony and Nintendo. Other drivers name the top and left buttons after an Xbox gamepad's letters.
const BY_POSITION: [u16; 2] = [0x054c, 0x057e];

#[rustfmt::skip]
const BUTTONS: [(KeyCode, Key); 14] = [
    (KeyCode::BTN_SOUTH, Key::PadSouth), (KeyCode::BTN_EAST, Key::PadEast),
    (KeyCode::BTN_DPAD_LEFT, Key::PadLeft), (KeyCode::BTN_DPAD_RIGHT, Key::PadRight),
    (KeyCode::BTN_DPAD_UP, Key::PadUp), (KeyCode::BTN_DPAD_DOWN, Key::PadDown),
    (KeyCode::BTN_START, Key::PadStart), (KeyCode::BTN_SELECT, Key::PadSelect),
    (KeyCode::BTN_TL, Key::LeftBumper), (KeyCode::BTN_TR, Key::RightBumper),
    (KeyCode::BTN_TL2, Key::LeftTrigger), (KeyCode::BTN_TR2, Key::RightTrigger),
    (KeyCode::BTN_THUMBL, Key::LeftStickClick), (KeyCode::BTN_THUMBR, Key::RightStickClick),
];

struct Gamepad {
    id: usize,
    device: Device,
    /// The last rumble. Dropping it stops it.
    rumble: Option<FFEffect>,
}

pub(super) struct Devices {
    open: Vec<Gamepad>,
    /// How many gamepads have been opened.
    count: usize,
    found: Receiver<Option<Device>>,
}

impl Devices {
    /// Starts to search for gamepads. Opening a device can take many milliseconds, so the search has a thread.
    pub(super) fn open() -> Self {
        let (sender, found) = channel();
        _ = thread::Builder::new().name("gamepads".into()).spawn(move || search(&sender));
        Self { open: Vec::new(), count: 0, found }
    }

    pub(super) fn read(&mut self) -> Vec<Reading> {
        for device in self.found.try_iter().flatten() {
            self.count += 1;
            self.open.push(Gamepad { id: self.count, device, rumble: None });
        }
        let mut readings = Vec::new();
        self.open.retain(|it| read(it).map(|reading| readings.push(reading)).is_ok());
        readings
    }

    pub(super) fn rumble(&mut self, id: usize, strength: f32, milliseconds: u16) {
        let Some(Gamepad { device, rumble, .. }) = self.open.iter_mut().find(|it| it.id == id) else { return };
        let magnitude = (strength * f32::from(u16::MAX)) as u16;
        let kind = FFEffectKind::Rumble { strong_magnitude: magnitude, weak_magnitude: magnitude };
        let replay = FFReplay { length: milliseconds.max(1), delay: 0 };
        *rumble = None;
        *rumble =
            device.upload_ff_effect(FFEffectData { direction: 0, trigger: FFTrigger::default(), replay, kind }).ok();
        rumble.iter_mut().for_each(|effect| _ = effect.play(1));
    }
}

/// Looks for gamepads once a second, until nobody listens. A new device may only open a moment after it appears.
fn search(found: &Sender<Option<Device>>) {
    let mut seen = BTreeSet::new();
    while found.send(None).is_ok() {
        let entries = fs::read_dir("/dev/input").into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("event")) {
            let Some(inode) = entry.metadata().ok().map(|it| it.ino()).filter(|it| !seen.contains(it)) else {
                continue;
            };
            let Ok(device) = Device::open(entry.path()) else { continue };
            seen.insert(inode);
            let is_gamepad = device.supported_keys().is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH));
            _ = found.send(is_gamepad.then_some(device));
        }
        thread::sleep(Duration::from_secs(1));
    }
}

fn read(Gamepad { id, device, .. }: &Gamepad) -> io::Result<Reading> {
    let down = device.get_key_state()?;
    let axes = Vec::from_iter(device.get_absinfo()?);
    // An axis's position, from 0 to 1.
    let share = |axis: Axis| {
        let (_, info) = axes.iter().find(|(code, info)| *code == axis && info.maximum() > info.minimum())?;
        let [value, least, most] = [info.value(), info.minimum(), info.maximum()].map(|it| it as f32);
        Some((value - least) / (most - least))
    };
    let pair = |axes: [Axis; 2]| axes.map(|axis| share(axis).map_or(0.0, |share| share * 2.0 - 1.0));
    // A gamepad without `ABS_RX` has its right stick where others have their triggers.
    let (right, triggers) = match share(Axis::ABS_RX) {
        Some(_) => ([Axis::ABS_RX, Axis::ABS_RY], [Axis::ABS_Z, Axis::ABS_RZ]),
        None => ([Axis::ABS_Z, Axis::ABS_RZ], [Axis::ABS_BRAKE, Axis::ABS_GAS]),
    };
    let mut faces = [KeyCode::BTN_NORTH, KeyCode::BTN_WEST];
    let [x, y] = pair([Axis::ABS_HAT0X, Axis::ABS_HAT0Y]);
    if !BY_POSITION.contains(&device.input_id().vendor()) {
        faces.reverse();
    }

    let pressed = BUTTONS.into_iter().chain(faces.into_iter().zip([Key::PadNorth, Key::PadWest]));
    let pulled = [Key::LeftTrigger, Key::RightTrigger]
        .into_iter()
        .zip(triggers)
        .filter_map(|(key, axis)| Some((key, share(axis)?)));
    let mut buttons: Vec<_> = pulled.collect();
    let pressed = pressed.filter(|&(code, key)| down.contains(code) && buttons.iter().all(|it| it.0 != key));
    buttons.extend(Vec::from_iter(pressed.map(|(_, key)| (key, 1.0))));
    buttons.extend([(Key::PadLeft, -x), (Key::PadRight, x), (Key::PadUp, -y), (Key::PadDown, y)]);
    Ok(Reading { id: *id, sticks: [pair([Axis::ABS_X, Axis::ABS_Y]), pair(right)], buttons })
}
