//! A desktop window. The loop sleeps between frames, whether or not the display would have made it wait, and
//! ticks go on while the window is hidden.

use std::env;
use std::time::Duration;

use runewheel_draw::{Letterbox, Scaling};
use winit::dpi::PhysicalSize;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Icon, Window, WindowAttributes};

use super::{End, EventHandler, GameWindow, Host, cannot_open};
use crate::pace::FrameLimiter;
use crate::signals::Signals;
use crate::{Error, Message, Playable, Renderer, Settings, printable};

const ICON_SIDE: u32 = 128;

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
    let host = Desktop { game, signals: Signals::catch(), pace: FrameLimiter::default(), glance: None, outcome: None };
    let mut app = EventHandler { host, renderer, game_window: None };
    let mut events = EventLoop::builder();
    // That menu's Cmd+Q would end the process before its files are written.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut events, false);
    let ran = events.build().map_err(cannot_open)?.run_app(&mut app);
    app.host.game.messages().iter().for_each(Message::write);
    app.host.outcome.unwrap_or_else(|| ran.map_err(|cause| Error::new("the display was lost", cause)))
}

struct Desktop<'a> {
    game: &'a mut dyn Playable,
    signals: Signals,
    pace: FrameLimiter,
    glance: Option<Glance>,
    outcome: Option<Result<(), Error>>,
}

/// The facts about a window that not every system has an event for, so that they are polled once a second.
struct Glance {
    second: u64,
    /// The time between frames. A window can move to another monitor.
    period: Duration,
    /// Whether the window is minimised. A driver may block for long on a frame that nobody can see.
    is_minimised: bool,
}

impl Glance {
    fn at(window: &Window, now: Duration) -> Self {
        Self { second: now.as_secs(), period: frame_period(window), is_minimised: window.is_minimized() == Some(true) }
    }
}

impl Host for Desktop<'_> {
    fn game(&mut self) -> &mut dyn Playable {
        self.game
    }

    fn window(&self, events: &ActiveEventLoop, settings: &Settings) -> WindowAttributes {
        let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
        let size = PhysicalSize::<u32>::from(opening_size(settings.size, monitor.as_ref().map(|it| it.size().into())));
        let icon = self.game.icon().and_then(|image| {
            Icon::from_rgba(image.fitted(ICON_SIDE).pixels().as_flattened().into(), ICON_SIDE, ICON_SIDE).ok()
        });
        let attributes = Window::default_attributes()
            .with_title(printable(&settings.title).replace(['\n', '\t'], " "))
            .with_window_icon(icon)
            .with_inner_size(size);
        cfg_select! {
            target_os = "linux" => {
                use winit::platform::wayland::{ActiveEventLoopExtWayland, WindowAttributesExtWayland};

                let attributes = attributes.with_name(self.game.app_id(), self.game.app_id());
                // Wayland tells a window its scale only once that is open, and until then takes pixels for points.
                let scale = monitor.filter(|_| events.is_wayland()).map(|it| it.scale_factor());
                match scale.map(|scale| [size.width, size.height].map(|side| (f64::from(side) / scale).ceil())) {
                    Some([width, height]) => attributes.with_inner_size(winit::dpi::LogicalSize { width, height }),
                    None => attributes,
                }
            }
            windows => {
                use winit::platform::windows::WindowAttributesExtWindows;

                // Dropping files would need the main thread's COM apartment, which a game in Rust may have taken.
                attributes.clone().with_taskbar_icon(attributes.window_icon).with_drag_and_drop(false)
            }
            _ => attributes,
        }
    }

    fn keep_time(&mut self, events: &ActiveEventLoop, game_window: &mut GameWindow) -> Result<(), End> {
        if self.signals.has_any() {
            return Err(End::Quit);
        }
        let now = game_window.started.elapsed();
        self.glance.take_if(|glance| glance.second != now.as_secs() || glance.is_minimised);
        let glance = self.glance.get_or_insert_with(|| Glance::at(&game_window.window, now));
        if self.pace.start_frame(now, glance.period) {
            game_window.tick(self.game)?;
            if !game_window.hidden && !glance.is_minimised {
                game_window.window.request_redraw();
            }
        }
        events.set_control_flow(ControlFlow::WaitUntil(game_window.started + self.pace.next_frame()));
        Ok(())
    }

    fn end(&mut self, outcome: Result<(), Error>) {
        if outcome.is_ok() {
            self.game.close();
        }
        self.outcome = Some(outcome);
    }

    fn exit(&mut self) {
        if self.outcome.is_none() {
            self.game.close();
        }
    }
}

/// The time between frames: just under the monitor's, so that a working vsync sets the pace and no refresh is missed.
fn frame_period(window: &Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(950) / millihertz.filter(|rate| (20_000..=1_000_000).contains(rate)).unwrap_or(60_000)
}

/// The size of a new window: the screen with no letterbox, leaving room on the monitor for a title and a task bar.
fn opening_size(screen: [u32; 2], monitor: Option<[u32; 2]>) -> [u32; 2] {
    let monitor = monitor.filter(|size| size[0] >= 100 && size[1] >= 100).unwrap_or([1280, 720]);
    Letterbox::new(screen.map(|side| side.max(1)), monitor.map(|side| side * 85 / 100), Scaling::Whole).size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_window_fits_its_monitor() {
        assert_eq!(opening_size([320, 240], Some([1920, 1080])), [960, 720]);
        assert_eq!(opening_size([320, 240], Some([3840, 2160])), [2240, 1680]);
        assert_eq!(opening_size([4000, 2000], Some([1000, 1000])), [850, 425]);
        assert_eq!(opening_size([320, 240], None), [640, 480]);
    }
}
