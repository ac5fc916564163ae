//! Passes a window's events to a game, and the game's frames to the window.

use std::collections::BTreeSet;
use std::sync::Arc;

use runewheel_content::Key;
use runewheel_draw::Letterbox;
use runewheel_world::InputEvent;
use runewheel_world::ui::UiRect;
use web_time::Instant;
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::{Window, WindowAttributes};

use super::keys::Keys;
use super::screen::Screen;
use super::typing::Typing;
use super::{Caret, End, cannot_open};
use crate::clock::Clock;
use crate::{Error, Message, Playable, Renderer, Settings};

/// An open window with a game in it.
pub(super) struct GameWindow {
    screen: Screen,
    pub(super) window: Arc<Window>,
    keys: Keys,
    typing: Typing,
    /// Whether the game wanted to fill the display, and whether it did, when that was last looked at.
    fullscreen: [bool; 2],
    buttons: BTreeSet<Key>,
    /// How far the mouse wheel has turned that is not yet a whole notch.
    wheel: f64,
    /// The finger that stands for the mouse.
    finger: Option<u64>,
    modifiers: ModifiersState,
    pub(super) hidden: bool,
    /// Whether time stands still for the game. Its first tick runs in any case, so that there is something to see.
    pub(super) is_paused: bool,
    has_ticked: bool,
    pub(super) started: Instant,
    clock: Clock,
}

impl GameWindow {
    pub(super) fn open(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
        settings: &Settings,
        renderer: Renderer,
    ) -> Result<Self, Error> {
        let window = Arc::new(events.create_window(attributes).map_err(cannot_open)?);
        #[cfg(windows)]
        super::win32::subclass(&window);
        Ok(Self {
            screen: Screen::open(Arc::clone(&window), events.owned_display_handle(), renderer)?,
            keys: Keys::default(),
            typing: Typing::default(),
            fullscreen: [false; 2],
            buttons: BTreeSet::new(),
            wheel: 0.0,
            finger: None,
            modifiers: ModifiersState::empty(),
            hidden: false,
            is_paused: false,
            has_ticked: false,
            started: Instant::now(),
            clock: Clock::new(settings.tick_rate),
            window,
        })
    }

    pub(super) fn handle(&mut self, event: WindowEvent, game: &mut dyn Playable) -> Result<(), End> {
        self.typing.handle(&event, (&self.window, self.modifiers), game);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Err(End::Quit),
            WindowEvent::RedrawRequested => return self.draw(game),
            WindowEvent::KeyboardInput { event, .. } if self.is_command_q(&event) => return Err(End::Quit),
            // Synthetic events tell of keys that were pressed in another window, such as the Tab of Alt+Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(&event, game),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => {
                self.finger = None;
                self.keys
                    .release_all()
                    .chain(std::mem::take(&mut self.buttons))
                    .for_each(|key| game.input(InputEvent::Release(key)));
            }
            WindowEvent::CursorMoved { position, .. } => self.point(position, game),
            WindowEvent::Touch(touch) => self.touch(touch, game),
            WindowEvent::MouseInput { state, button, .. } => self.button(button, state.is_pressed(), game),
            WindowEvent::MouseWheel { delta, .. } => self.scroll(delta, game),
            WindowEvent::Occluded(hidden) => {
                self.hidden = hidden;
                if hidden {
                    game.hide();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn is_command_q(&self, event: &KeyEvent) -> bool {
        cfg!(target_os = "macos") && self.modifiers.super_key() && event.logical_key.to_text() == Some("q")
    }

    fn key(&mut self, event: &KeyEvent, game: &mut dyn Playable) {
        let (down, modifiers) = (event.state.is_pressed(), self.modifiers);
        match event.physical_key {
            PhysicalKey::Code(code)
                if down && (code == KeyCode::F11 || (code == KeyCode::Enter && modifiers.alt_key())) =>
            {
                if !event.repeat {
                    self.set_fullscreen(!self.is_fullscreen());
                }
            }
            PhysicalKey::Code(code) if event.repeat => {
                self.keys.held(code).into_iter().for_each(|key| game.input(InputEvent::Hold(key)))
            }
            PhysicalKey::Code(code) => {
                self.keys.change(code, down).into_iter().for_each(|key| game.input(InputEvent::button(key, down)))
            }
            PhysicalKey::Unidentified(_) => {}
        }
        // Windows has Ctrl and Alt together for AltGr, which types.
        let is_shortcut = modifiers.super_key() || (modifiers.control_key() && !modifiers.alt_key());
        let text = event.text.as_ref().filter(|it| down && !is_shortcut && !it.contains(char::is_control));
        text.into_iter().for_each(|it| game.input(InputEvent::Text(it.to_string())));
    }

    fn is_fullscreen(&self) -> bool {
        cfg_select! {
            target_family = "wasm" => crate::browser::is_fullscreen(),
            _ => self.window.fullscreen().is_some(),
        }
    }

    fn set_fullscreen(&self, is_fullscreen: bool) {
        cfg_select! {
            target_family = "wasm" => crate::browser::set_fullscreen(is_fullscreen),
            _ => self.window.set_fullscreen(is_fullscreen.then_some(winit::window::Fullscreen::Borderless(None))),
        }
    }

    /// Keeps the window and the game's settings the same, whichever has changed.
    fn follow_settings(&mut self, game: &mut dyn Playable) {
        let now @ [is_wanted, is_so] = [game.settings().is_fullscreen, self.is_fullscreen()];
        match std::mem::replace(&mut self.fullscreen, now) {
            [was_wanted, _] if was_wanted != is_wanted && is_so != is_wanted => self.set_fullscreen(is_wanted),
            [_, was_so] if was_so != is_so => game.set_fullscreen(is_so),
            _ => {}
        }
        let caret = game.text_input().map(|caret| self.caret(caret.unwrap_or_default(), game));
        self.typing.follow(&self.window, caret, game);
    }

    /// The part of the window that shows the screen, and the screen's size.
    fn letterbox(&self, game: &dyn Playable) -> (Letterbox, [u32; 2]) {
        let Settings { size: screen, scaling, .. } = game.settings();
        (self.screen.builder.letterbox(screen, self.size(), scaling), screen)
    }

    fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1))
    }

    fn caret(&self, caret: UiRect, game: &dyn Playable) -> Caret {
        let (Letterbox { corner, size }, screen) = self.letterbox(game);
        let scale = f64::from(size[0]) / f64::from(screen[0]);
        [[0, 1].map(|axis| f64::from(corner[axis]) + caret.min()[axis] * scale), (caret.size() * scale).into()]
    }

    fn point(&self, position: PhysicalPosition<f64>, game: &mut dyn Playable) {
        let (letterbox, screen) = self.letterbox(game);
        game.point(position.into());
        game.input(InputEvent::Mouse(letterbox.pick(screen, position.into())));
    }

    /// Handles a touch. The first finger to come down is the mouse, with its left button held.
    fn touch(&mut self, touch: Touch, game: &mut dyn Playable) {
        if touch.phase == TouchPhase::Started {
            self.finger.get_or_insert(touch.id);
        }
        if self.finger == Some(touch.id) {
            let is_down = matches!(touch.phase, TouchPhase::Started | TouchPhase::Moved);
            self.finger.take_if(|_| !is_down);
            self.point(touch.location, game);
            self.button(MouseButton::Left, is_down, game);
        }
    }

    fn button(&mut self, button: MouseButton, down: bool, game: &mut dyn Playable) {
        let key = match button {
            MouseButton::Left => Key::MouseLeft,
            MouseButton::Right => Key::MouseRight,
            MouseButton::Middle => Key::MouseMiddle,
            _ => return,
        };
        if if down { self.buttons.insert(key) } else { self.buttons.remove(&key) } {
            game.input(InputEvent::button(key, down));
        }
    }

    /// Handles the mouse wheel, each notch of which is a tap of a key.
    fn scroll(&mut self, delta: MouseScrollDelta, game: &mut dyn Playable) {
        const PIXELS_IN_A_NOTCH: f64 = 40.0;
        self.wheel += match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_IN_A_NOTCH,
        };
        let key = if self.wheel > 0.0 { Key::WheelUp } else { Key::WheelDown };
        (0..2 * self.wheel.abs().min(10.0) as u8).for_each(|step| game.input(InputEvent::button(key, step % 2 == 0)));
        self.wheel = self.wheel.fract();
    }

    /// Runs the ticks that have fallen due.
    pub(super) fn tick(&mut self, game: &mut dyn Playable) -> Result<(), End> {
        self.clock.set_rate(game.settings().tick_rate);
        if self.is_paused && self.has_ticked {
            self.clock.skip(self.started.elapsed());
        }
        let flow = self.clock.run_ticks(self.started.elapsed(), || {
            self.has_ticked = true;
            game.tick()
        });
        self.follow_settings(game);
        game.messages().iter().for_each(Message::write);
        if flow.is_break() { Err(End::Quit) } else { Ok(()) }
    }

    fn draw(&mut self, game: &mut dyn Playable) -> Result<(), End> {
        // A compositor grants a frame when it likes, so time has passed since this one was asked for.
        self.tick(game)?;
        let size = self.size();
        self.screen.builder.overlay = game.overlay(size, self.window.scale_factor() as f32);
        let (frame, atlas) = game.draw(self.clock.alpha());
        let time = self.screen.show(frame, atlas)?;
        game.rendered(time);
        Ok(())
    }
}
