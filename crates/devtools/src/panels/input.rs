//! The window's input, as egui takes it, and which of it the game is not to get.

use std::collections::BTreeSet;
use std::time::Duration;

use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, TouchPhase, vec2};
use runewheel_content::Key;
use runewheel_world::InputEvent;

#[derive(Default)]
pub(super) struct Input {
    pub(super) pointer: Pos2,
    modifiers: Modifiers,
    events: Vec<Event>,
    /// The keys and buttons that are down, of which the game has not heard.
    kept: BTreeSet<Key>,
}

impl Input {
    pub(super) fn point(&mut self, pointer: Pos2) {
        self.pointer = pointer;
        self.events.push(Event::PointerMoved(pointer));
    }

    /// Drops the events that have come while the panels are hidden.
    pub(super) fn forget(&mut self) {
        self.events.retain(|event| matches!(event, Event::ModifiersChanged(_)));
        self.events.drain(..self.events.len().saturating_sub(1));
    }

    /// Takes in an event, and tells whether it is kept from the game: a key while typing, or a button over the panels.
    pub(super) fn take(
        &mut self,
        event: &InputEvent<Key>,
        is_shown: bool,
        [is_typing, is_over_panels]: [bool; 2],
    ) -> bool {
        let (key, pressed) = match *event {
            InputEvent::Press(key) | InputEvent::Hold(key) => (key, true),
            InputEvent::Release(key) => (key, false),
            InputEvent::Text(ref text) if is_typing => {
                self.events.push(Event::Text(text.clone()));
                return true;
            }
            _ => return false,
        };
        let (pos, modifiers) = (self.pointer, self.modifiers);
        let wheel = |lines| {
            let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Unknown);
            pressed.then_some(Event::MouseWheel { unit, delta: vec2(0.0, lines), phase, source, modifiers })
        };
        let is_modifier = Key::MODIFIERS.contains(&key);
        match key {
            Key::Ctrl => (self.modifiers.ctrl, self.modifiers.command) = (pressed, pressed),
            Key::Shift => self.modifiers.shift = pressed,
            Key::Alt => self.modifiers.alt = pressed,
            _ => {}
        }
        self.events.extend(match key {
            _ if is_modifier => Some(Event::ModifiersChanged(self.modifiers)),
            Key::MouseLeft => Some(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers }),
            Key::WheelUp => wheel(1.0),
            Key::WheelDown => wheel(-1.0),
            _ if !is_typing && pressed => None,
            _ => egui::Key::from_name(key.name()).map(|key| Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            }),
        });
        // The tools' own keys work while typing too.
        let is_kept = if key.is_of_mouse() {
            is_shown && is_over_panels
        } else {
            is_typing && !(Key::F1..=Key::F12).contains(&key)
        };
        match event {
            InputEvent::Press(_) if is_kept => {
                self.kept.insert(key);
                true
            }
            InputEvent::Release(_) => self.kept.remove(&key),
            _ => self.kept.contains(&key),
        }
    }

    /// All the input since the last frame, for a window of some pixels.
    pub(super) fn gathered(&mut self, window: [u32; 2], scale: f32, time: Duration) -> RawInput {
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(window[0] as f32, window[1] as f32) / scale)),
            max_texture_side: Some(2048),
            time: Some(time.as_secs_f64()),
            events: std::mem::take(&mut self.events),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        input
    }
}
