//! A game with all that reaches it from outside. Everything comes through one door, [`Session::tick`], so that it can be
//! recorded, rewound and checked.

mod bug_report;
mod in_match;
mod requests;
mod settings;
mod shown;
mod tools;
mod verify;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use runewheel_content::Preferences;
use runewheel_game::{
    Arrival, Cartridge, MatchRequest, Output, Report, Rumble, RunningGame, Save, SaveRequest, ScreenCheck, SoundCue,
};
use runewheel_world::{Environment, Input, InputEvent, InputState, LocalTime, PlayerData, Presence};

use self::in_match::Role;
use self::settings::MachineSettings;
pub(crate) use self::shown::picture;
use self::tools::{Beginning, Take};
use self::verify::Twin;
use crate::history::History;
use crate::prediction::Prediction;
use crate::recording::{RecentPlay, Recorder};
use crate::storage::Storage;
use crate::{FileStore, Log, LogEntry, Recording, ReplayUpdate};

/// Where a session starts.
pub enum Start {
    /// Starts before tick 1, with this random seed.
    Seed(u64),
    /// Starts from a save.
    Save(Box<Save>),
    /// Starts from a recording, which also gives all of the input.
    Replay(Recording),
}

/// What a session does besides playing.
#[derive(Default)]
pub struct SessionOptions {
    /// The player's data. Without it, save slots and persistent values last for the run. A replay never touches it.
    pub store: Option<Box<dyn FileStore>>,
    /// Whether the game is packed. Warnings are then for players, and give no advice on how to mend the game.
    pub is_packed: bool,
    /// Whether to keep the recent past, for rewinding.
    pub rewinds: bool,
    /// Whether to keep all of the past, and how the game began, for a debugger.
    pub is_debugged: bool,
    /// Whether to keep a [`Recording`].
    pub records: bool,
    /// Whether to check at each tick that a save would hold everything.
    pub verifies: bool,
    /// The values that have been given to the game's own flags. A save and a replay bring theirs.
    pub flags: BTreeMap<String, String>,
    /// Tells the time to a game that reads it. Without it, the date only changes by input.
    pub clock: Option<Box<dyn Fn() -> LocalTime>>,
    /// The milliseconds by which input is learnt late. The game is then shown as predicted, and rolled back, as it is online.
    pub lag: u32,
    /// The settings of the person at the machine, if there is one. What they change is written to `store`.
    pub preferences: Option<Preferences>,
    /// The languages that the machine asks for, from the strongest. Without any, a game has its default one, and a save its own.
    pub languages: Vec<String>,
    /// For a server's copy of a match, the player's data that it starts with.
    pub match_data: Option<PlayerData>,
}

/// One run of a game.
pub struct Session {
    /// The game as it is at the present position. No guess has gone into it.
    pub game: RunningGame,
    /// What the game has said, and any warnings.
    pub log: Log,
    /// The sounds that the last tick has started.
    sounds: Vec<SoundCue>,
    rumbles: Vec<Rumble>,
    /// The match that a script has asked to host or to join, until that is seen to.
    pub(crate) match_request: Option<MatchRequest>,
    /// The position at which the game has quit, if it has.
    quit_at: Option<u64>,
    /// The input that a test has asked for in the next tick.
    pub(crate) test_input: Input,
    /// The screens that a test has asked to be compared, until that is seen to.
    pub(crate) screen_checks: Vec<ScreenCheck>,
    /// What the last tick's saves are of, if the game has restarted since they were asked for.
    before_restart: Option<runewheel_game::Snapshot>,
    /// The newest cartridge. The game has an older one while it stands in the past.
    cartridge: Rc<Cartridge>,
    /// The ticks that have been played and not rewound.
    position: u64,
    /// How often the state has been replaced.
    pub(crate) jumps: u64,
    storage: Storage,
    clock: Option<Box<dyn Fn() -> LocalTime>>,
    pub(crate) settings: MachineSettings,

    /// A bit for each player whose typed text the last tick that was not frozen has asked for.
    typists: u16,
    /// The ticks until changed persistent values and settings are written. Waiting spares the disk if a game sets one in every tick.
    values_due: Option<u32>,
    /// Whether the file of persistent values has been kept in this run, because a script could not read all of one.
    has_kept_values: bool,
    history: Option<History>,
    beginning: Option<Beginning>,
    pub(crate) take: Option<Take>,
    edits: u64,
    pub(crate) recorder: Option<Recorder>,
    /// The last minute of a packed game, and how many of its faults have had a replay written.
    recent: Option<(RecentPlay, usize)>,
    replay: Option<Recording>,
    twin: Option<Twin>,
    prediction: Option<Prediction>,
    /// The ticks by which input is learnt late, outside a match.
    pub(crate) lag: usize,
    role: Option<Role>,
    /// Whether there has been a warning of input for a player who is not in the game.
    has_told_of_absence: bool,
}

/// Why a session could not start.
#[derive(Debug)]
pub enum NotStarted {
    /// The player's data cannot be read, for this cause. It is left as it is.
    Data(String),
    /// The save or the recording is refused, for this cause.
    Refused(String),
    /// A script had a fault before tick 1, and this is its report.
    Fault(String),
}

impl NotStarted {
    /// The cause of the failure, or the fault's report.
    pub fn into_text(self) -> String {
        let (Self::Data(text) | Self::Refused(text) | Self::Fault(text)) = self;
        text
    }
}

impl Session {
    /// Starts a game. `listener` is told what it prints, its faults and any warnings.
    pub fn new(
        cartridge: Rc<Cartridge>,
        start: Start,
        options: SessionOptions,
        listener: impl Fn(LogEntry) + 'static,
    ) -> Result<Self, NotStarted> {
        let store = options.store.filter(|_| !matches!(start, Start::Replay(_)));
        let (keeps_recent, mut beginning) = (options.is_packed && store.is_some(), None);
        let (is_online, has_store) = (options.match_data.is_some(), store.is_some() || options.match_data.is_some());
        let mut storage =
            Storage::open(store.unwrap_or_else(|| Box::new(BTreeMap::new()))).map_err(NotStarted::Data)?;
        let (mut game, log) = (RunningGame::blank(Rc::clone(&cartridge)), Log::new(!options.is_packed, listener));
        let (mut replay, settings) = (None, MachineSettings::new(options.preferences, &options.languages, &cartridge));
        storage.data = options.match_data.unwrap_or(storage.data);
        let started = match start {
            Start::Seed(seed) => {
                let clock =
                    options.clock.as_ref().filter(|_| cartridge.reads_clock()).map(|clock| clock()).unwrap_or_default();
                game.set_environment(Environment { clock, is_online });
                settings.news(&InputState::IDLE, &cartridge).for_each(|event| game.prepare(&event));
                let (data, flags) = (storage.data.clone(), options.flags.clone());
                beginning = options.is_debugged.then(|| Beginning {
                    blank: game.snapshot(),
                    seed,
                    data: data.clone(),
                    flags: flags.clone(),
                });
                game.begin(seed, data, flags).map_err(|report| NotStarted::Fault(log.fault_at_start(report)))
            }
            Start::Save(save) => {
                let loaded =
                    game.load_into(Rc::clone(&cartridge), &save, has_store.then_some(&storage.data), Arrival::Stored);
                loaded.map_err(|cause| NotStarted::Refused(log.words(cause)))
            }
            Start::Replay(recording) => replay.insert(recording).begin(&mut game, &log).map_err(NotStarted::Refused),
        };
        let mut output = game.take_output();
        log.add(std::mem::take(&mut output.reports));
        started?;
        if !has_store {
            storage.data = game.world().data.clone();
        }
        let lag = (u64::from(options.lag) * u64::from(cartridge.manifest.tick_rate)).div_ceil(1000) as usize;
        let mut session = Self {
            position: 0,
            jumps: 0,
            storage,
            clock: options.clock,
            settings,
            typists: 0,
            values_due: None,
            has_kept_values: false,
            history: (options.rewinds || options.is_debugged).then(|| History::new(&game, 0, options.is_debugged)),
            beginning,
            take: None,
            edits: 0,
            recent: keeps_recent.then(|| (RecentPlay::new(&game), 0)),
            screen_checks: Vec::new(),
            before_restart: None,
            recorder: options.records.then(|| Recorder::new(&game)),
            replay,
            twin: options.verifies.then(|| Twin::new(&game)),
            prediction: (lag > 0).then(|| Prediction::new(&game, 0, true)),
            lag,
            role: is_online.then(Role::default),
            has_told_of_absence: false,
            rumbles: Vec::new(),
            match_request: None,
            cartridge,
            game,
            log,
            sounds: Vec::new(),
            quit_at: None,
            test_input: Input::new(),
        };
        for (name, value) in options.flags {
            if session.game.world().flags.get(&name) != Some(&value) {
                session.log.warn(format!("`--{name} {value}` is ignored, because the game was begun without it"));
            }
        }
        let requests = session.absorb(output);
        if !session.is_replay() {
            session.apply_save_requests(requests);
        }
        Ok(session)
    }

    /// How many ticks have been played, less those that have been rewound.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Whether the session plays a recording.
    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether a script has called `quit()`, so that no more ticks should run.
    pub fn has_quit(&self) -> bool {
        self.quit_at.is_some_and(|position| position <= self.position)
    }

    /// Whether the game has quit, or its replay has ended.
    pub fn is_over(&self) -> bool {
        self.has_quit() || self.replay.as_ref().is_some_and(|replay| self.position >= replay.length())
    }

    /// Plays a tick. A replay ignores `input`. The error says how a replay has diverged, or what a save would miss.
    pub fn tick(&mut self, mut input: Input) -> Result<(), String> {
        self.play_on();
        match &self.replay {
            Some(replay) => input = replay.input(self.position, &self.game),
            None => {
                input.extend(self.data_news().into_iter().map(|change| InputEvent::Data(change.into())));
                self.tell_time(&mut input);
                self.tell_settings(&mut input);
                input.extend(self.game.world().environment.is_online.then_some(InputEvent::Online(false)));
                self.warn_of_absence(&input);
            }
        }
        let played = self.play(input);
        self.predict_past_lag();
        played
    }

    /// Warns once of input that counts for nothing, as its player has not joined.
    fn warn_of_absence(&mut self, input: &Input) {
        let mut events = input.iter().filter(|it| matches!(it, InputEvent::Of(..))).map(InputEvent::split);
        let joins = |id| input.iter().any(|it| matches!(it.split(), (own, InputEvent::Join(_)) if own == id));
        let absent = events.find(|&(id, _)| self.game.world().players[id].presence == Presence::Absent && !joins(id));
        if let Some((id, _)) = absent.filter(|_| !std::mem::replace(&mut self.has_told_of_absence, true)) {
            self.log.warn(format!(
                "player {} has input in tick {}, and has not joined",
                id.number(),
                self.game.tick() + 1
            ));
        }
    }

    /// Plays a tick that has just this input.
    pub(crate) fn play(&mut self, input: Input) -> Result<(), String> {
        // A fault of `on draw` belongs to the tick that was drawn.
        self.report_bug();
        self.verify_save()?;
        let output = self.game.step(&input);
        // The sounds from before the first tick are heard with it.
        if self.game.tick() > 1 {
            self.sounds.clear();
        }
        self.position += 1;
        if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
            recorder.tick(self.position, &input, &self.game);
        }
        if let Some(history) = &mut self.history {
            history.tick(input.clone(), &self.game);
        }
        self.recent.iter_mut().for_each(|(recent, _)| recent.tick(&input, &self.game));
        let verified = self.twin.as_mut().map_or(Ok(()), |twin| twin.follow(&input, &self.game, &output));
        let predicted =
            self.prediction.as_mut().map_or(Ok(()), |it| it.confirm(self.position, &input, (&self.game, &output)));
        let requests = self.absorb(output);
        self.report_bug();
        verified.and(predicted)?;
        let (has_quit, Some(replay)) = (self.has_quit(), &self.replay) else {
            self.apply_save_requests(requests);
            return Ok(());
        };
        let before = self.game.world().data.clone();
        let arrived = replay.arrive(self.position, &mut self.game, has_quit, &self.log);
        self.absorb_load(arrived == Ok(true));
        if arrived? {
            self.note_load(&before);
        }
        Ok(())
    }

    /// Adds the time to a tick's input, if the game has another. Input that gives a date itself stops the clock.
    pub(crate) fn tell_time(&mut self, input: &mut Input) {
        self.clock.take_if(|_| input.iter().any(|event| matches!(event, InputEvent::Clock(_))));
        let now = self.clock.as_ref().filter(|_| self.cartridge.reads_clock()).map(|clock| clock());
        input.extend(now.filter(|&now| now != self.game.world().environment.clock).map(InputEvent::Clock));
    }

    /// Acts on a game's output, except for the save requests, which it returns.
    pub(crate) fn absorb(&mut self, output: Output) -> Vec<SaveRequest> {
        let Output {
            reports,
            mut sounds,
            save_requests,
            before_restart,
            changed_values,
            has_misread_value,
            has_quit,
            test_input,
            screen_checks,
            rumbles,
            match_request,
            chosen_languages,
            chosen_settings,
            typists,
            is_frozen,
        } = output;
        self.typists = if is_frozen { self.typists } else { typists.get() };
        (self.rumbles, self.before_restart) = (rumbles, before_restart);
        self.log.add(reports);
        sounds.retain(|sound| !self.sounds.contains(sound));
        self.sounds.extend(sounds);
        if !self.is_replay() {
            self.note_values(changed_values, has_misread_value.get());
            self.note_settings(chosen_languages, chosen_settings);
            self.screen_checks.extend(screen_checks);
            self.match_request = match_request.or(self.match_request.take());
        }
        self.quit_at = self.quit_at.or(has_quit.then_some(self.position));
        self.test_input.extend(test_input);
        save_requests
    }

    /// Acts on what a load has put out, and tells whether that lost anything. A state that `is_replaced` starts afresh.
    fn absorb_load(&mut self, is_replaced: bool) -> bool {
        if is_replaced {
            (self.quit_at, self.log.faults.borrow_mut().is_suspect) = (None, false);
            self.sounds.clear();
        }
        let output = self.game.take_output();
        let is_lossy = output.reports.iter().any(|report| matches!(report, Report::Loss(_)));
        self.absorb(output);
        is_lossy
    }

    fn verify_save(&mut self) -> Result<(), String> {
        self.twin.as_mut().map_or(Ok(()), |twin| twin.copy(&self.game))
    }

    /// Goes on from a save. The load can be rewound, and a recording embeds it.
    pub fn load(&mut self, save: &Save) -> Result<(), String> {
        self.load_noting(save).map(drop).map_err(|cause| self.log.words(cause))
    }

    /// Goes on from a save, with its own copy of the player's data. It is an error if that loses anything.
    pub(crate) fn load_whole(&mut self, save: &Save) -> Result<(), String> {
        self.game.load(save).map_err(|cause| cause.for_maker)?;
        self.storage.data = self.game.world().data.clone();
        let (mut output, mut lines) = (self.game.take_output(), Vec::new());
        for report in std::mem::take(&mut output.reports) {
            match report {
                Report::Loss(loss) => lines.push(loss.for_maker),
                // A test's save is meant to be from another version.
                Report::Warning(_) => {}
                report => output.reports.push(report),
            }
        }
        let requests = self.absorb(output);
        self.apply_save_requests(requests);
        if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
    }

    /// Notes a load in the recording and the history. `before` is the game's copy of the player's data before the load.
    fn note_load(&mut self, before: &PlayerData) {
        let changes = || before.changes_to(&self.game.world().data);
        if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
            recorder.load(self.position, &self.game, changes());
        }
        self.recent.iter_mut().for_each(|(recent, _)| recent.begin_stretch(&self.game, Some(changes())));
        self.note_jump();
    }

    fn note_jump(&mut self) {
        self.jumps += 1;
        self.invalidate_prediction();
        if let Some(history) = &mut self.history {
            history.jump(&self.game);
        }
    }

    /// The newest version of the game.
    pub fn cartridge(&self) -> &Rc<Cartridge> {
        &self.cartridge
    }

    /// Hot-reloads an edited game, which ends a recording.
    pub fn reload(&mut self, cartridge: Rc<Cartridge>) -> Result<(), String> {
        if self.is_in_match() {
            return Err("everyone in a match must have the same game".into());
        }
        let hash = self.recorder.as_ref().filter(|it| it.is_running()).map(|_| self.game.hash());
        self.keep_take();
        let reloaded = self.game.reload(Rc::clone(&cartridge));
        self.absorb_load(reloaded.is_ok());
        reloaded.map_err(|cause| self.log.words(cause))?;
        if let Some((recorder, hash)) = self.recorder.as_mut().zip(hash) {
            recorder.end(self.position, hash);
            self.log.warn(format!("the recording ends at tick {}, because the game was edited", self.game.tick()));
        }
        if cartridge.manifest.id() != self.cartridge.manifest.id() {
            let id = self.cartridge.manifest.id();
            self.log
                .warn(format!("saves and the player's data know the game as {id:?}; to keep them, add `id = {id:?}`"));
        }
        self.edits += u64::from(!Rc::ptr_eq(&self.cartridge, &cartridge));
        self.cartridge = cartridge;
        if let Some(history) = &mut self.history {
            history.truncate(self.position);
        }
        self.note_jump();
        Ok(())
    }

    /// The positions that [`seek`](Self::seek) can reach.
    pub fn reach(&self) -> RangeInclusive<u64> {
        self.history.as_ref().map_or(self.position..=self.position, History::reach)
    }

    /// Shows the game as it was at a position, or as near to that as it can. What came later is kept until a tick is played.
    pub fn seek(&mut self, position: u64) {
        let position = position.clamp(*self.reach().start(), *self.reach().end());
        if let Some(history) = &self.history {
            self.sounds = history.seek(&mut self.game, Some(self.position), position);
            self.position = position;
            self.jumps += 1;
            self.storage.has_changed = true;
            // The way back may lead to before a load that left a fault behind.
            let has_faulted = self.log.has_faulted();
            self.log.faults.borrow_mut().is_suspect |= has_faulted;
            self.invalidate_prediction();
            self.predict_past_lag();
        }
    }

    /// Makes the present position the end of the history, and brings the game there up to date with its edits.
    pub(crate) fn play_on(&mut self) {
        if self.position < *self.reach().end() {
            if let Some(history) = &mut self.history {
                history.truncate(self.position);
            }
            if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
                recorder.truncate(self.position);
            }
            self.quit_at.take_if(|position| *position > self.position);
            self.log.faults.borrow_mut().told.clear();
        }
        if !Rc::ptr_eq(self.game.cartridge(), &self.cartridge)
            && let Err(cause) = self.reload(Rc::clone(&self.cartridge))
        {
            self.cartridge = Rc::clone(self.game.cartridge());
            self.log.warn(format!("the game goes on as it was before the edits, because {cause}"));
        }
    }

    /// The replay file of the run, if it is being recorded. That ends at the present position, or where an edit ended it.
    pub fn recording(&mut self) -> Option<ReplayUpdate<'_>> {
        Some(self.recorder.as_mut()?.update(self.position, &self.game))
    }

    /// Ends the run: writes what is still to be written, and verifies the last state.
    pub fn finish(&mut self) -> Result<(), String> {
        self.report_bug();
        self.write_values();
        self.pump();
        self.verify_save()
    }
}
