//! Playing a game: the flags for that, and what happens before and after play.

mod data;
mod hooks;
mod replay_file;
mod watch;
mod wav;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use runewheel_content::{Preferences, read_limited};
use runewheel_draw::LARGEST_WINDOW;
use runewheel_game::{Cartridge, Save};
use runewheel_platform::{self as platform, Signals};
use runewheel_session::{
    Commit, FileStore, Guest, InputFile, InteractiveSession, LogEntry, NotStarted, OnlinePlay, Recording, Session,
    SessionOptions, Start, restore_kept,
};
use runewheel_vm::compiled::Timing;
use runewheel_world::LocalTime;

use self::data::DataFolder;
pub(super) use self::data::{data_name, now};
use self::hooks::{DiskHooks, LastFiles};
pub(super) use self::replay_file::ReplayFile;
use self::watch::Watch;
use self::wav::WavFile;
use super::files::{FileKind, cannot, is_same_file, read, sweep};
use super::output::{self, CliResult, Failure, say};
use super::source::warn;
use super::toolbox::Toolbox;
use super::{GameSource, Interpret, Lag, serve};
use crate::app::{App, Tool, last_line};

/// The most bytes in a save or a replay.
pub(super) const LARGEST_STORED: u64 = 1 << 30;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Play in a window. This is the default where there is a display
    #[arg(long, group = "mode")]
    window: bool,
    /// Play in the terminal. This is the default where there is no display
    #[arg(long, group = "mode")]
    terminal: bool,
    /// Run flat out with no screen, and end with the line `tick N state HASH`
    #[arg(long, group = "mode")]
    headless: bool,
    /// What draws the window
    #[arg(long, value_enum, default_value_t = Renderer::Auto)]
    renderer: Renderer,
    /// The random seed [default: 0 when headless, otherwise a new one for each run]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Fix the date that scripts read, such as 2030-01-31 or 2030-01-31T18:05 [default: 1970-01-01 when headless, otherwise the real one]
    #[arg(long, value_name = "DATE")]
    date: Option<LocalTime>,
    /// Play in this language, such as `ko` [default: the player's choice or the system's; when headless, English or the game's first]
    #[arg(long, value_name = "TAG", conflicts_with = "replay")]
    language: Option<String>,
    /// Stop after this many more ticks
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Take input from lines such as `TICK press ACTION`, `TICK release ACTION`, `TICK mouse X Y` and `TICK player N join`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write a screenshot when the run ends, at the game's logical size
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// Make the screenshot what a window of this size shows, such as 1920x1080
    #[arg(long, value_name = "WxH", requires = "screenshot", value_parser = window_size)]
    screenshot_size: Option<[u32; 2]>,
    /// Write the run's sound. It needs no device
    #[arg(long, value_name = "WAV")]
    audio: Option<PathBuf>,
    /// Write the whole state when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save, which has its own random state and so ignores `--seed`
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a replay of the run
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a replay to its end, and fail if the game goes otherwise
    #[arg(long, value_name = "FILE", conflicts_with_all = ["load", "input"])]
    replay: Option<PathBuf>,
    /// Write where the time went, by phase and by function, as a trace that Perfetto or speedscope opens
    #[arg(long, value_name = "JSON")]
    profile: Option<PathBuf>,
    /// Save and load at every tick, and name the first thing that a save misses
    #[arg(long)]
    verify: bool,
    /// Keep save slots and persistent values here [default: the user's data folder; when headless, nowhere]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Before play, put back the latest kept copy of this save slot, or of `values.data`
    #[arg(long, value_name = "SLOT", conflicts_with = "replay")]
    restore: Option<String>,
    /// Join the online match that this invitation link leads to. Headless, that runs in real time
    #[arg(long, value_name = "LINK", conflicts_with_all = ["load", "replay", "lag", "seed", "date"])]
    join: Option<String>,
    /// Only watch the match that is joined
    #[arg(long)]
    spectate: bool,
    /// The name that the other players of a match see
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    name: String,
    #[command(flatten)]
    address: serve::Address,
    #[command(flatten)]
    lag: Lag,
    #[command(flatten)]
    interpret: Interpret,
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
pub(super) enum Mode {
    Window,
    Terminal,
    Headless,
}

impl Options {
    fn mode(&self) -> CliResult<Mode> {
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
    fn check_outputs(&self, game: &GameSource) -> CliResult {
        let outputs = [
            ("--save", &self.save, FileKind::Save),
            ("--record", &self.record, FileKind::Replay),
            ("--screenshot", &self.screenshot, FileKind::Png),
            ("--audio", &self.audio, FileKind::Wav),
            ("--profile", &self.profile, FileKind::Profile),
        ];
        let inputs = [("--load", &self.load), ("--replay", &self.replay), ("--input", &self.input)];
        let place = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        for (flag, path, kind) in
            outputs.into_iter().filter_map(|(flag, path, kind)| Some((flag, path.as_ref()?, kind)))
        {
            let others = outputs.into_iter().map(|(flag, path, _)| (flag, path)).chain(inputs);
            let mut others = others.filter(|it| it.0 != flag && (flag, it.0) != ("--save", "--load"));
            if let Some((other, _)) = others.find(|(_, it)| it.as_ref().is_some_and(|it| place(it) == place(path))) {
                return Err(Failure::Usage(format!("`{flag}` would overwrite the file of `{other}`")));
            }
            kind.check_replaceable(flag, path)?;
            if game.loads(path) {
                return Err(Failure::Usage(format!(
                    "`{flag}` would overwrite `{}`, which the game loads",
                    path.display()
                )));
            }
            place(path).as_deref().and_then(Path::parent).into_iter().for_each(sweep);
        }
        Ok(())
    }

    /// The player's data, with the save slot that `--restore` names put back.
    fn open_store(&self, folder: Option<&Path>) -> CliResult<Option<Box<dyn FileStore>>> {
        let mut store = folder.map(|path| Box::new(DataFolder::open(path.into())) as Box<dyn FileStore>);
        let Some(slot) = &self.restore else { return Ok(store) };
        let homeless = || Failure::Usage("a headless run has no slots to restore, unless `--data` gives them".into());
        match restore_kept(&mut **store.as_mut().ok_or_else(homeless)?, slot) {
            Commit::Failed(cause) => Err(Failure::error(format_args!("cannot restore {slot:?}: {cause}"))),
            _ => Ok(store),
        }
    }

    /// Whether `--save` is to replace the very save that is loaded, although not all of that can be.
    fn would_lose(&self, start: &Start, cartridge: &Rc<Cartridge>) -> bool {
        let is_replaced =
            self.load.as_ref().zip(self.save.as_ref()).is_some_and(|(load, save)| is_same_file(load, save));
        is_replaced && matches!(start, Start::Save(save) if !cartridge.check_save(save).is_empty())
    }

    fn start(&self, mode: Mode) -> CliResult<Start> {
        let stored = |path: &Path| read_limited(path, LARGEST_STORED).map_err(|error| cannot("read", path, error));
        let start = match (&self.load, &self.replay) {
            (Some(path), _) => Save::from_bytes(&stored(path)?).map(|save| Start::Save(save.into())),
            (_, Some(path)) => Recording::from_bytes(&stored(path)?).map(Start::Replay),
            _ if mode == Mode::Headless => Ok(Start::Seed(self.seed.unwrap_or(0))),
            _ => Ok(Start::Seed(self.seed.unwrap_or_else(|| runewheel_platform::net::secret() as u64))),
        };
        start.map_err(|cause| self.refusal(&cause))
    }

    /// The languages that are asked for, from the strongest. The system's only count where there is a player.
    fn languages(&self, preferences: Option<&Preferences>, cartridge: &Cartridge) -> CliResult<Vec<String>> {
        let texts = &cartridge.assets.texts;
        if let Some(tag) = self.language.as_ref().filter(|it| !texts.tags().is_empty() && texts.nearest([it]).is_none())
        {
            return Err(Failure::Usage(format!(
                "the game has no language `{tag}`; it has {}",
                texts.tags().join(", ")
            )));
        }
        let usual = preferences.into_iter().flat_map(|it| {
            it.language.clone().into_iter().chain(sys_locale::get_locales()).chain(texts.tags().first().cloned())
        });
        Ok(self.language.clone().into_iter().chain(usual).collect())
    }

    fn refusal(&self, cause: &str) -> Failure {
        let verb = if self.load.is_some() { "load" } else { "replay" };
        cannot(verb, self.load.as_deref().or(self.replay.as_deref()).unwrap_or(Path::new("")), cause)
    }

    fn play(&self, app: &mut App<DiskHooks>, mode: Mode, signals: &Signals) -> Result<(), platform::Error> {
        let renderer = match self.renderer {
            Renderer::Auto => platform::Renderer::Auto,
            Renderer::Gpu => platform::Renderer::Gpu,
            Renderer::Cpu => platform::Renderer::Cpu,
        };
        match mode {
            Mode::Window => platform::play_in_window(app, renderer),
            Mode::Terminal => platform::play_in_terminal(app),
            Mode::Headless => {
                let mut due = Instant::now();
                // The game stops, as if it had quit, when nobody reads what it prints.
                while !signals.has_any()
                    && app.update().is_continue()
                    && app.take_reports().into_iter().try_for_each(output::try_report).is_ok()
                {
                    app.hooks.record(&mut app.interactive.session);
                    if app.interactive.is_online() {
                        due = (due + Duration::from_secs(1) / app.interactive.session.game.pace()).max(Instant::now());
                        std::thread::sleep(due.saturating_duration_since(Instant::now()));
                    }
                }
                Ok(())
            }
        }
    }
}

/// Plays a game. `flags` are the values that have been given to the game's own flags.
pub(super) fn run(
    game: &GameSource,
    options: &Options,
    flags: BTreeMap<String, String>,
    debugger: Option<Box<dyn Tool>>,
) -> CliResult {
    let mode = options.mode();
    if options.profile.is_some() && game.tools.is_none() {
        return Err(Toolbox::absent());
    } else if options.join.is_some() && debugger.is_some() {
        return Err(Failure::Usage("a match cannot be stopped; record it, and debug the replay".into()));
    }
    let timing = options.interpret.or(if options.verify { Timing::Eager } else { Timing::Background });
    game.registry.set_timing(timing.filter(|_| debugger.is_none()));
    let is_live = matches!(mode, Ok(Mode::Window | Mode::Terminal)) && options.replay.is_none();
    let has_tools = game.packed.is_none();
    let watch = (is_live && has_tools && options.join.is_none()).then(|| Watch::new(game.clone()));
    let start = options.start(*mode.as_ref().unwrap_or(&Mode::Headless));
    let is_of_test = matches!(&start, Ok(Start::Replay(recording)) if recording.is_of_test());
    let cartridge = if is_of_test { warn(game.load_with_tests()?) } else { game.load()? };
    let file = match &options.input {
        Some(path) => InputFile::read(&path.display().to_string(), &read(path)?, &cartridge)?,
        None => InputFile::default(),
    };
    let mode = mode?;
    if options.join.is_some() && file.names_others() {
        return Err(Failure::Usage("with `--join`, all of `--input` is this player's; leave out `player N`".into()));
    }
    let start = start?;
    let is_headless = mode == Mode::Headless;
    options.check_outputs(game)?;
    let keeps_save = options.would_lose(&start, &cartridge);

    let data = options.data.clone().or_else(|| data::usual_place(&cartridge.manifest, game).filter(|_| is_live));
    let preferences = (!is_headless).then(|| data::preferences(data.as_deref(), &cartridge.manifest));
    let languages = options.languages(preferences.as_ref(), &cartridge)?;
    let wav = options.audio.as_deref().map(WavFile::create).transpose()?;
    // `--restore` uses up a kept copy, so it comes after the flags that can fail.
    let store = options.open_store(data.as_deref())?;
    let rewinds = has_tools && !is_headless;
    let records = options.record.is_some();
    let date = options.date;
    let clock = (date.is_some() || !is_headless).then(|| Box::new(move || date.unwrap_or_else(data::now)) as _);
    let (verifies, lag) = (options.verify, options.lag.milliseconds.unwrap_or(0));
    let session_options = SessionOptions {
        store,
        is_packed: !has_tools,
        rewinds,
        is_debugged: debugger.is_some(),
        records,
        verifies,
        flags,
        clock,
        lag,
        preferences,
        languages,
        match_data: None,
    };
    let (sender, reports) = channel();
    let session =
        Session::new(cartridge, start, session_options, move |report| _ = sender.send(report)).map_err(|cause| {
            reports.try_iter().filter(|_| debugger.is_none()).for_each(output::report);
            match cause {
                NotStarted::Data(cause) => cannot("read the player's data in", &data.unwrap_or_default(), cause),
                NotStarted::Refused(cause) => options.refusal(&cause),
                NotStarted::Fault(report) => Failure::Content(report),
            }
        })?;
    let mut interactive = InteractiveSession::new(session, file, options.ticks.unwrap_or(u64::MAX), !is_headless);
    interactive.has_tools = has_tools;
    // The debugger plays ticks of the game's past again, and a match has no past.
    if debugger.is_none() {
        let guest = Guest { name: options.name.clone(), is_spectator: options.spectate, token: None };
        let online = interactive.online.insert(OnlinePlay::new(options.address.network(), guest));
        options.join.iter().for_each(|link| online.join(link, &interactive.session));
    }
    let last_files = LastFiles {
        save: options.save.clone(),
        keeps_save,
        screenshot: options.screenshot.clone(),
        screenshot_size: options.screenshot_size,
    };
    let hooks = DiskHooks::new(watch, options.record.clone().map(ReplayFile::new), wav, last_files);
    let mut app = App::new(interactive, reports, !is_headless, hooks);
    let tools = game.tools.into_iter().flat_map(|it| (it.for_run)(mode, options.profile.clone()));
    app.equip(tools.chain(debugger).collect());
    let signals = Signals::catch();
    let played = options.play(&mut app, mode, &signals);

    if played.is_err() && app.interactive.session.position() == 0 {
        app.take_reports().into_iter().for_each(output::report);
        return Ok(played?);
    }
    let finished = app.finish().map_err(Failure::error);
    app.take_reports().into_iter().for_each(|report| _ = output::try_report(report));
    let session = &app.interactive.session;
    let line =
        Some(last_line(&session.game)).filter(|_| is_headless && (options.join.is_none() || session.is_in_match()));
    options.lag.milliseconds.iter().for_each(|_| platform::Message::Notice(session.rollbacks().to_string()).write());
    let is_faulty = session.log.has_faulted();
    let failures = [played.map_err(Failure::from), finished]
        .into_iter()
        .filter_map(Result::err)
        .chain(app.hooks.failures.drain(..));
    let failures = Vec::from_iter(failures.map(|failure| failure.into_parts().1));
    let has_failed = !failures.is_empty();
    for report in failures.into_iter().flatten() {
        app.offer(LogEntry::Fault(report)).into_iter().for_each(|it| _ = Failure::Content(it.into_text()).report());
    }
    line.and_then(|line| app.offer(LogEntry::Print(line))).into_iter().for_each(|it| say(&it.into_text()));
    if is_headless {
        signals.pass_on();
    }
    if has_failed || (is_headless && is_faulty) { Err(Failure::Reported) } else { Ok(()) }
}

fn window_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_WINDOW).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("write a width and a height from 1 to {LARGEST_WINDOW}, as in 1920x1080"))
}
