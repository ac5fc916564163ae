//! The developer's tools, as commands and as parts of a run. Only a program that names this module is linked with them.

mod dap;
mod lsp;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use runewheel_content::Key;
use runewheel_devtools::{Panels, PlainPanels, Profiler};
use runewheel_draw::{FrameBuilder, Output, Overlay};
use runewheel_session::{InteractiveSession, LogEntry, Timings};
use runewheel_world::InputEvent;

use super::files::{replace, rewrite};
use super::run::Mode;
use super::toolbox::{Servers, Toolbox};
use crate::app::Tool;

/// All of the tools.
pub(super) const ALL: Option<Toolbox> =
    Some(Toolbox { for_run: for_run::<true>, servers: Some(Servers { lsp: lsp::lsp, dap: dap::dap }) });

/// The tools of a game in Rust. Its release build is what players get, and so has only the profiler.
pub(super) const OF_OWN_PROGRAM: Option<Toolbox> =
    if cfg!(debug_assertions) { ALL } else { Some(Toolbox { for_run: for_run::<false>, servers: None }) };

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

fn for_run<const HAS_PANELS: bool>(mode: Mode, profile: Option<PathBuf>) -> Vec<Box<dyn Tool>> {
    let profiler = Rc::new(RefCell::new(Profiler::new(clock, profile.is_some())));
    let panels: Option<Box<dyn Tool>> = match mode {
        Mode::Window if HAS_PANELS => Some(Box::new(Panels::new(Rc::clone(&profiler), clock, rewrite))),
        Mode::Terminal if HAS_PANELS => Some(Box::new(PlainPanels::new(Rc::clone(&profiler)))),
        _ => None,
    };
    let frames = (mode == Mode::Headless).then(FrameBuilder::default);
    panels.into_iter().chain([Box::new(Profiling { profiler, path: profile, frames }) as _]).collect()
}

/// Gives the profiler the time of rendering, and writes the file of `--profile`.
struct Profiling {
    profiler: Rc<RefCell<Profiler>>,
    path: Option<PathBuf>,
    /// What makes a frame of each tick, in a run that has no screen to do that.
    frames: Option<FrameBuilder>,
}

impl Tool for Profiling {
    fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()> {
        if self.path.is_some() {
            if let Some(frames) = self.frames.as_mut().filter(|_| interactive.session.position() > 0) {
                let (drawn, start) = (interactive.session.shown().draw(1.0), clock());
                frames.build(drawn.frame, drawn.atlas, Output::Screen);
                self.rendered(clock() - start);
            }
            self.profiler.borrow_mut().follow(interactive, true);
        }
        flow
    }

    fn rendered(&mut self, time: Duration) {
        self.profiler.borrow().add_phase("rendering", time);
    }

    fn finish(&mut self, title: &str) -> Result<(), String> {
        let write = |path: &PathBuf| {
            let file = self.profiler.borrow().to_trace_file(title);
            replace(path, file.as_bytes()).map_err(|error| format!("cannot write `{}`: {error}", path.display()))
        };
        self.path.iter().try_for_each(write)
    }
}

impl Tool for Panels {
    fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()> {
        Self::update(self, interactive);
        flow
    }

    fn report(&mut self, interactive: &InteractiveSession, entry: LogEntry) -> Option<LogEntry> {
        Self::report(self, &interactive.session, &entry);
        Some(entry)
    }

    fn input(&mut self, event: &InputEvent<Key>, interactive: &mut InteractiveSession) -> bool {
        Self::input(self, event, interactive)
    }

    fn is_typing(&self, interactive: &InteractiveSession) -> bool {
        Self::is_typing(self, interactive)
    }

    fn point(&mut self, pixel: [f64; 2]) {
        Self::point(self, pixel);
    }

    fn overlay(
        &mut self,
        interactive: &mut InteractiveSession,
        window: ([u32; 2], f32),
        timings: Timings,
    ) -> Option<Overlay> {
        self.frame(interactive, window, timings)
    }
}

impl Tool for PlainPanels {
    fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()> {
        Self::update(self, interactive);
        flow
    }

    fn report(&mut self, _: &InteractiveSession, entry: LogEntry) -> Option<LogEntry> {
        Self::report(self, &entry);
        Some(entry)
    }

    fn input(&mut self, event: &InputEvent<Key>, interactive: &mut InteractiveSession) -> bool {
        Self::input(self, event, interactive)
    }

    fn is_typing(&self, interactive: &InteractiveSession) -> bool {
        interactive.wants_console
    }
}
