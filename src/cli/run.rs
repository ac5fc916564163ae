//! Playing a game: the flags for that, and what happens before and after play.

mod data;
mod desk;
mod recorder;
mod tape;
mod watch;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;

use runewheel_content::read_limited;
use runewheel_game::{InputFile, NotStarted, Plan, Recording, Save, Session, Start, Store, Workbench};
use runewheel_platform::{self as platform, Signals};

use self::data::DataFolder;
use self::desk::Desk;
use self::recorder::Recorder;
use self::tape::TapeFile;
use self::watch::Watch;
use super::Parts;
use super::output::{self, Failure, Outcome, cannot, check_writable, read, say, write};
use crate::player::{Player, last_line};

/// The most bytes in a save or a replay.
const LARGEST_STORED: u64 = 1 << 30;

#[derive(clap::Args)]
pub(super) struct Options {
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
    /// Stop after this many more ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Take input from lines of `TICK press ACTION`, `TICK release ACTION`, `TICK strength ACTION 0.5` and `TICK mouse X Y`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write the last picture, at the game's logical size
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// Write the run's sound. It needs no device
    #[arg(long, value_name = "WAV")]
    audio: Option<PathBuf>,
    /// Write the whole state when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save, which has its own chance and so ignores `--seed`
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a replay of the run
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a replay to its end, and fail if the game goes otherwise
    #[arg(long, value_name = "FILE", conflicts_with_all = ["load", "input"])]
    replay: Option<PathBuf>,
    /// Save and load at every tick, and name the first thing that a save misses
    #[arg(long)]
    verify: bool,
    /// Keep save slots and lasting values here [default: the user's data folder; when headless, nowhere]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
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
        if self.headless {
            Ok(Mode::Headless)
        } else if !self.terminal && (self.window || platform::has_display()) {
            Ok(Mode::Window)
        } else if self.terminal || platform::has_terminal() {
            Ok(Mode::Terminal)
        } else {
            let message = "there is neither a display nor a terminal to play in; try `--headless --ticks 600`";
            Err(Failure::Usage(message.into()))
        }
    }

    /// Finds out before play, and not after an hour of it, that a file cannot be written or would destroy another.
    fn check_outputs(&self) -> Outcome {
        let outputs =
            [("save", &self.save), ("record", &self.record), ("screenshot", &self.screenshot), ("audio", &self.audio)];
        let inputs = [("load", &self.load), ("replay", &self.replay), ("input", &self.input)];
        let place = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        for (flag, path) in outputs.iter().filter_map(|(flag, path)| Some((*flag, path.as_ref()?))) {
            let mut others =
                outputs.iter().chain(&inputs).filter(|it| it.0 != flag && (flag, it.0) != ("save", "load"));
            if let Some((other, _)) = others.find(|(_, it)| it.as_ref().is_some_and(|it| place(it) == place(path))) {
                return Err(Failure::Usage(format!("`--{flag}` would overwrite the file of `--{other}`")));
            }
        }
        self.save.iter().chain(&self.record).try_for_each(|path| check_writable(path))
    }

    fn start(&self, mode: Mode) -> Outcome<Start> {
        let stored = |path: &Path| read_limited(path, LARGEST_STORED).map_err(|error| cannot("read", path, error));
        let start = match (&self.load, &self.replay) {
            (Some(path), _) => Save::from_bytes(&stored(path)?).map(|save| Start::Save(save.into())),
            (_, Some(path)) => Recording::from_bytes(&stored(path)?).map(Start::Replay),
            _ if mode == Mode::Headless => Ok(Start::Seed(self.seed.unwrap_or(0))),
            _ => Ok(Start::Seed(self.seed.unwrap_or_else(|| RandomState::new().hash_one(0)))),
        };
        start.map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &str) -> Failure {
        let verb = if self.load.is_some() { "load" } else { "replay" };
        cannot(verb, self.load.as_deref().or(self.replay.as_deref()).unwrap_or(Path::new("")), cause)
    }

    fn play(&self, player: &mut Player<Desk>, mode: Mode, signals: &Signals) -> Result<(), platform::Error> {
        let renderer = match self.renderer {
            Renderer::Auto => platform::Renderer::Auto,
            Renderer::Gpu => platform::Renderer::Gpu,
            Renderer::Cpu => platform::Renderer::Cpu,
        };
        match mode {
            Mode::Window => platform::play_in_window(player, renderer),
            Mode::Terminal => platform::play_in_terminal(player),
            Mode::Headless => {
                // The game stops, as if it had quit, when nobody reads what it prints.
                while !signals.has_any()
                    && player.beat().is_continue()
                    && player.reports.try_iter().try_for_each(output::try_report).is_ok()
                {
                    player.chores.record(&mut player.bench.session);
                }
                Ok(())
            }
        }
    }
}

/// `flags` are the values that have been given to the game's own.
pub(super) fn run(game: &Parts, options: &Options, flags: BTreeMap<String, String>) -> Outcome {
    let mode = options.mode();
    let is_live = matches!(mode, Ok(Mode::Window | Mode::Terminal)) && options.replay.is_none();
    let has_tools = game.packed.is_none();
    let watch = (is_live && has_tools).then(|| Watch::new(game.clone()));
    let cartridge = game.load()?;
    let file = match &options.input {
        Some(path) => InputFile::read(&path.display().to_string(), &read(path)?, &cartridge.manifest)?,
        None => InputFile::default(),
    };
    let mode = mode?;
    let start = options.start(mode)?;
    let is_headless = mode == Mode::Headless;
    options.check_outputs()?;

    let data = options.data.clone().or_else(|| data::usual_place(&cartridge.manifest, game).filter(|_| is_live));
    let store = data.clone().map(|path| Box::new(DataFolder(path)) as Box<dyn Store>);
    let preferences = (!is_headless).then(|| data::preferences(data.as_deref(), &cartridge.manifest));
    let tape = options.audio.as_deref().map(TapeFile::create).transpose()?;
    let rewinds = has_tools && !is_headless;
    let records = options.record.is_some();
    let plan = Plan { store, rewinds, records, verifies: options.verify, flags };
    let (sender, reports) = channel();
    let session = Session::new(cartridge, start, plan, move |report| _ = sender.send(report)).map_err(|cause| {
        reports.try_iter().for_each(output::report);
        match cause {
            NotStarted::Data(cause) => cannot("read the player's data in", &data.unwrap_or_default(), cause),
            NotStarted::Refused(cause) => options.refusal(&cause),
            NotStarted::Fault(report) => Failure::Content(report),
        }
    })?;
    let mut bench = Workbench::new(session, file, options.ticks.unwrap_or(u64::MAX), !is_headless);
    bench.has_tools = has_tools;
    let desk = Desk::new(watch, options.record.clone().map(Recorder::new), tape);
    let mut player = Player::new(bench, reports, preferences, desk);
    let signals = Signals::catch();
    let played = options.play(&mut player, mode, &signals);

    // Whatever has failed, all that can still be written is.
    let finished = player.finish().map_err(Failure::error);
    let [recorded, heard] = player.chores.finish(&mut player.bench.session);
    let has_played = played.is_ok() || player.bench.session.position() > 0;
    let game = &mut player.bench.session.game;
    let saved = options.save.iter().filter(|_| has_played).try_for_each(|path| write(path, &game.save().to_bytes()));
    let pictured = options.screenshot.iter().try_for_each(|path| write(path, &game.screenshot()));
    let line = last_line(game);
    let is_faulty = game.has_faulted();
    player.reports.try_iter().for_each(|report| _ = output::try_report(report));
    let failures =
        [played.map_err(Failure::from), finished, recorded, heard, saved, pictured].into_iter().filter_map(Result::err);
    let has_failed = failures.map(Failure::report).count() > 0;
    if is_headless {
        say(&line);
        signals.pass_on();
    }
    if has_failed || (is_headless && is_faulty) { Err(Failure::Reported) } else { Ok(()) }
}
