//! Plays a game in a window. The loop sleeps between frames, whether or not the display would have made it wait, and
//! ticks go on while the window is hidden.

mod cpu;
mod gpu;
mod keys;
mod screen;
mod viewport;

use std::collections::BTreeSet;
use std::env;
use std::sync::Arc;
use std::time::{Duration, Instant};

use runewheel_content::Key;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Fullscreen, Window, WindowId};

use self::{keys::Keys, screen::Screen, viewport::Viewport};
use crate::clock::Clock;
use crate::signals::Signals;
use crate::{Error, Message, Playable, Renderer, Settings, printable};

/// Whether there seems to be a display to open a window on.
pub fn has_display() -> bool {
    let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"].into_iter().any(is_set)
}

/// Plays until the game ends or its window is closed. A process can do this once, on its main thread.
pub fn play_in_window(game: &mut impl Playable, renderer: Renderer) -> Result<(), Error> {
    if !has_display() {
        return Err(cannot_open("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    let mut app = App { game, renderer, stage: None, outcome: None, signals: Signals::catch() };
    let ran = EventLoop::new().map_err(cannot_open)?.run_app(&mut app);
    app.game.messages().iter().for_each(Message::write);
    app.outcome.unwrap_or_else(|| ran.map_err(|cause| Error::new("the display was lost", cause)))
}

/// Receives winit's events. It may open a window only when told to, and can stop only by asking.
struct App<'a> {
    game: &'a mut dyn Playable,
    renderer: Renderer,
    stage: Option<Stage>,
    /// Set when play is over. Events go on arriving for a moment, and must not reach the game.
    outcome: Option<Result<(), Error>>,
    signals: Signals,
}

/// Why play ends.
enum End {
    Quit,
    Failed(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl App<'_> {
    /// Runs one step on the stage, if play is under way, and ends play if the step says so.
    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Stage, &mut dyn Playable) -> Result<(), End>) {
        if let (Some(stage), None) = (&mut self.stage, &self.outcome)
            && let Err(end) = step(stage, self.game)
        {
            self.finish(events, end);
        }
    }

    fn finish(&mut self, events: &ActiveEventLoop, end: End) {
        self.outcome = Some(match end {
            End::Quit => Ok(()),
            End::Failed(error) => Err(error),
        });
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.stage.is_none() {
            match Stage::open(events, &self.game.settings(), self.renderer) {
                Ok(stage) => self.stage = Some(stage),
                Err(error) => self.finish(events, error.into()),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(events, |stage, game| stage.handle(event, game));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.signals.has_any() {
            self.step(events, |_, _| Err(End::Quit));
        }
        self.step(events, |stage, game| {
            events.set_control_flow(ControlFlow::WaitUntil(stage.keep_time(game)?));
            Ok(())
        });
    }

    /// The GPU's surface has to go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.stage = None;
    }
}

/// An open window with a game in it.
struct Stage {
    screen: Screen,
    window: Arc<Window>,
    keys: Keys,
    buttons: BTreeSet<Key>,
    /// What the wheel has turned that is not yet a whole notch.
    wheel: f64,
    alt_held: bool,
    hidden: bool,
    started: Instant,
    clock: Clock,
    frame_interval: Duration,
}

impl Stage {
    fn open(events: &ActiveEventLoop, settings: &Settings, renderer: Renderer) -> Result<Self, Error> {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let size = viewport::opening_size(settings.size, monitor.map(|monitor| monitor.size().into()));
        let attributes = Window::default_attributes()
            .with_title(printable(&settings.title).replace(['\n', '\t'], " "))
            .with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Arc::new(events.create_window(attributes).map_err(cannot_open)?);
        Ok(Self {
            screen: Screen::open(Arc::clone(&window), events.owned_display_handle(), renderer)?,
            keys: Keys::default(),
            buttons: BTreeSet::new(),
            wheel: 0.0,
            alt_held: false,
            hidden: false,
            started: Instant::now(),
            clock: Clock::new(settings.tick_rate),
            frame_interval: frame_interval(&window),
            window,
        })
    }

    fn handle(&mut self, event: WindowEvent, game: &mut dyn Playable) -> Result<(), End> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Err(End::Quit),
            WindowEvent::RedrawRequested => return self.draw(game),
            // Synthetic events tell of keys that were pressed in another window, such as the Tab of Alt+Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(&event, game),
            WindowEvent::ModifiersChanged(modifiers) => self.alt_held = modifiers.state().alt_key(),
            WindowEvent::Focused(false) => {
                self.keys.release_all().chain(std::mem::take(&mut self.buttons)).for_each(|key| game.key(key, false));
            }
            WindowEvent::CursorMoved { position, .. } => {
                let (picture, window) = (game.settings().size, <[u32; 2]>::from(self.window.inner_size()));
                game.point(Viewport::fit(picture, window.map(|side| side.max(1))).pick(picture, position.into()));
            }
            WindowEvent::MouseInput { state, button, .. } => self.button(button, state.is_pressed(), game),
            WindowEvent::MouseWheel { delta, .. } => self.scroll(delta, game),
            WindowEvent::Occluded(hidden) => self.hidden = hidden,
            // The window may now be on another monitor.
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => self.frame_interval = frame_interval(&self.window),
            _ => {}
        }
        Ok(())
    }

    fn key(&mut self, event: &KeyEvent, game: &mut dyn Playable) {
        let (PhysicalKey::Code(code), false) = (event.physical_key, event.repeat) else { return };
        let down = event.state.is_pressed();
        if down && (code == KeyCode::F11 || (code == KeyCode::Enter && self.alt_held)) {
            let windowed = self.window.fullscreen().is_none();
            self.window.set_fullscreen(windowed.then_some(Fullscreen::Borderless(None)));
        } else if let Some(key) = self.keys.change(code, down) {
            game.key(key, down);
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
            game.key(key, down);
        }
    }

    /// Each notch is a tap.
    fn scroll(&mut self, delta: MouseScrollDelta, game: &mut dyn Playable) {
        const PIXELS_IN_A_NOTCH: f64 = 40.0;
        self.wheel += match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_IN_A_NOTCH,
        };
        let key = if self.wheel > 0.0 { Key::WheelUp } else { Key::WheelDown };
        (0..2 * self.wheel.abs().min(10.0) as u8).for_each(|step| game.key(key, step % 2 == 0));
        self.wheel = self.wheel.fract();
    }

    /// Ticks and asks for a frame if it is time to, and says when to wake next.
    fn keep_time(&mut self, game: &mut dyn Playable) -> Result<Instant, End> {
        if self.clock.start_frame(self.started.elapsed(), self.frame_interval) {
            self.tick(game)?;
            if !self.hidden {
                self.window.request_redraw();
            }
        }
        Ok(self.started + self.clock.next_frame())
    }

    fn tick(&mut self, game: &mut dyn Playable) -> Result<(), End> {
        self.clock.set_rate(game.settings().tick_rate);
        let flow = self.clock.run_ticks(self.started.elapsed(), || game.tick());
        game.messages().iter().for_each(Message::write);
        if flow.is_break() { Err(End::Quit) } else { Ok(()) }
    }

    fn draw(&mut self, game: &mut dyn Playable) -> Result<(), End> {
        // A compositor grants a frame when it likes, so time has passed since this one was asked for.
        self.tick(game)?;
        let (frame, atlas) = game.draw(self.clock.alpha());
        Ok(self.screen.show(frame, atlas)?)
    }
}

/// A little less than the monitor's period, so that where vsync works it sets the pace, and no refresh is missed.
fn frame_interval(window: &Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(950) / millihertz.filter(|rate| (20_000..=1_000_000).contains(rate)).unwrap_or(60_000)
}

fn cannot_open(cause: impl ToString) -> Error {
    // winit begins with "os error at FILE:LINE: ", a place in its own source.
    let cause = cause.to_string();
    let reason = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*cause, |it| it.1);
    Error::new("cannot open a window", reason)
}
