//! `runewheel run`. In every mode the outside reaches the game through one door, [`Session::tick`].

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};

use runewheel_content::Key;
use runewheel_draw::{Atlas, Frame, rasterize};
use runewheel_game::{Cartridge, Controls, Game, InputFile, Report};
use runewheel_platform::{self as platform, Message, Playable, Settings};

use super::load_game;
use super::output::{self, Failure, Outcome, read, say, write};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The game's folder
    game: PathBuf,
    /// Play in a window. This is the default where there is a display
    #[arg(long, group = "mode")]
    window: bool,
    /// Play in the terminal. This is the default where there is no display
    #[arg(long, group = "mode")]
    terminal: bool,
    /// Run flat out with no picture, and end with the line `tick N state HASH`
    #[arg(long, group = "mode")]
    headless: bool,
    /// What draws the window
    #[arg(long, value_enum, default_value_t = Renderer::Auto)]
    renderer: Renderer,
    /// The seed of chance [default: 0 when headless, otherwise a new one for each run]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Take input from lines of `TICK press ACTION` and `TICK release ACTION`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write the last picture, at the game's logical size
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Renderer {
    /// The GPU, or the CPU if there is none
    Auto,
    /// The GPU
    Gpu,
    /// The CPU
    Cpu,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Window,
    Terminal,
    Headless,
}

impl Options {
    fn mode(&self) -> Outcome<Mode> {
        Ok(match () {
            () if self.headless => Mode::Headless,
            () if self.terminal => Mode::Terminal,
            () if self.window || platform::has_display() => Mode::Window,
            () if platform::has_terminal() => Mode::Terminal,
            () => {
                return Err(Failure::Usage(
                    "there is neither a display nor a terminal to play in; try `--headless --ticks 600`".into(),
                ));
            }
        })
    }
}

/// A game, and where its input comes from.
struct Session {
    cartridge: Rc<Cartridge>,
    game: Game,
    controls: Controls,
    file: InputFile,
    last_tick: u64,
    reports: Receiver<Report>,
}

pub(super) fn run(options: &Options) -> Outcome {
    let cartridge = load_game(&options.game)?;
    let file = match &options.input {
        Some(path) => InputFile::read(&path.display().to_string(), &read(path)?, &cartridge.manifest)?,
        None => InputFile::default(),
    };
    let mode = options.mode()?;
    let seed = options.seed.unwrap_or_else(|| if mode == Mode::Headless { 0 } else { RandomState::new().hash_one(0) });
    let (sender, reports) = channel();
    let Some(game) = Game::new(Rc::clone(&cartridge), seed, move |report| _ = sender.send(report)) else {
        reports.try_iter().for_each(output::report);
        return Err(Failure::Reported);
    };
    let (controls, last_tick) = (Controls::new(&cartridge.manifest), options.ticks.unwrap_or(u64::MAX));
    let mut session = Session { cartridge, game, controls, file, last_tick, reports };

    let renderer = match options.renderer {
        Renderer::Auto => platform::Renderer::Auto,
        Renderer::Gpu => platform::Renderer::Gpu,
        Renderer::Cpu => platform::Renderer::Cpu,
    };
    match mode {
        Mode::Window => platform::play_in_window(&mut session, renderer)?,
        Mode::Terminal => platform::play_in_terminal(&mut session)?,
        Mode::Headless => {
            while session.tick().is_continue() {
                session.pass_on_reports();
            }
        }
    }

    let screenshot = options.screenshot.as_ref().map(|path| {
        let (frame, atlas) = session.draw(1.0);
        write(path, &rasterize(frame, atlas).to_png())
    });
    session.pass_on_reports();
    if mode == Mode::Headless {
        say(&format!("tick {} state {:016x}", session.game.tick(), session.game.hash()));
    }
    screenshot.transpose()?;
    if mode == Mode::Headless && session.game.has_faulted() { Err(Failure::Reported) } else { Ok(()) }
}

impl Session {
    fn is_over(&self) -> bool {
        self.game.has_quit() || self.game.tick() >= self.last_tick
    }

    fn pass_on_reports(&self) {
        self.reports.try_iter().for_each(output::report);
    }
}

impl Playable for Session {
    fn settings(&self) -> Settings {
        let manifest = &self.cartridge.manifest;
        Settings { title: manifest.title.clone(), size: manifest.size, tick_rate: manifest.tick_rate }
    }

    fn key(&mut self, key: Key, down: bool) {
        self.controls.key(key, down);
    }

    fn tick(&mut self) -> ControlFlow<()> {
        if !self.is_over() {
            let mut input = self.file.take(self.game.tick() + 1);
            input.0.extend(self.controls.next_tick().0);
            self.game.step(&input);
        }
        if self.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn draw(&mut self, alpha: f32) -> (&Frame, &Atlas) {
        (self.game.draw(alpha), self.cartridge.atlas())
    }

    fn messages(&mut self) -> Vec<Message> {
        let message = |report| match report {
            Report::Print(line) => Message::Print(line),
            Report::Fault(text) => Message::Fault(text),
        };
        self.reports.try_iter().map(message).collect()
    }
}
