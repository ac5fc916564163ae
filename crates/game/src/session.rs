//! A game with all that reaches it from outside. Everything comes through one door, [`Session::tick`], so that it can be
//! recorded, gone back over and checked.

mod requests;
mod verify;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use runewheel_world::{Input, PlayerData};

use self::verify::Twin;
use crate::history::History;
use crate::profile::Profile;
use crate::recording::Recorder;
use crate::save::{Adviser, Arrival};
use crate::{Cartridge, Game, Recording, ReplayUpdate, Report, Save, Store};

/// Where a session starts.
pub enum Start {
    /// Before tick 1, with this seed.
    Seed(u64),
    /// From a save.
    Save(Box<Save>),
    /// From a recording, which also gives all of its input.
    Replay(Recording),
}

/// What a session does besides playing.
#[derive(Default)]
pub struct Plan {
    /// The player's data. Without it, slots and persistent values last for the run. A replay never touches it.
    pub store: Option<Box<dyn Store>>,
    /// Its warnings are for players, and so give no advice on how to mend the game.
    pub is_packed: bool,
    /// Keep the recent past, to go back to.
    pub rewinds: bool,
    /// Keep a [`Recording`].
    pub records: bool,
    /// Check at each tick that a save would hold everything.
    pub verifies: bool,
    /// The values that have been given to the game's own flags. A save and a replay bring theirs.
    pub flags: BTreeMap<String, String>,
}

/// One run of a game.
pub struct Session {
    /// The game as it is at the present position.
    pub game: Game,
    /// The newest cartridge. The game has an older one while it stands in the past.
    cartridge: Rc<Cartridge>,
    /// The ticks that have been played and not gone back over.
    position: u64,
    /// How often the state has been replaced.
    pub(crate) jumps: u64,
    profile: Profile,
    /// The ticks until changed values are written. Waiting spares the disk when a game remembers in every tick.
    values_due: Option<u32>,
    /// Whether the file of values has been kept in this run, because a script could not read all of one.
    has_kept_values: bool,
    history: Option<History>,
    recorder: Option<Recorder>,
    replay: Option<Recording>,
    twin: Option<Twin>,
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
    /// Its cause or its report.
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
        plan: Plan,
        listener: impl FnMut(Report) + 'static,
    ) -> Result<Self, NotStarted> {
        let store = plan.store.filter(|_| !matches!(start, Start::Replay(_)));
        let has_store = store.is_some();
        let mut profile =
            Profile::open(store.unwrap_or_else(|| Box::new(BTreeMap::new()))).map_err(NotStarted::Data)?;
        let seed = if let Start::Seed(seed) = start { seed } else { 0 };
        let mut game = Game::blank(Rc::clone(&cartridge), seed, Box::new(listener));
        game.stage.gives_advice = !plan.is_packed;
        let mut replay = None;
        match start {
            Start::Seed(_) => {
                let defaults =
                    cartridge.rust.extension.flags.iter().map(|flag| (flag.name.clone(), flag.default.clone()));
                game.stage.world.flags = defaults.chain(plan.flags.clone()).collect();
                game.begin(profile.data.clone()).map_err(NotStarted::Fault)?;
            }
            Start::Save(save) => {
                let data = has_store.then_some(&profile.data);
                let loaded = game.load_and_warn(Rc::clone(&cartridge), &save, data, Arrival::Stored);
                loaded.map_err(|(_, cause)| NotStarted::Refused(cause))?;
            }
            Start::Replay(recording) => {
                begin_replay(&mut game, replay.insert(recording)).map_err(NotStarted::Refused)?
            }
        }
        if !has_store {
            profile.data = game.stage.world.data.clone();
        }
        let mut session = Self {
            position: 0,
            jumps: 0,
            profile,
            values_due: None,
            has_kept_values: false,
            history: plan.rewinds.then(|| History::new(&game)),
            recorder: plan.records.then(|| Recorder::new(&game)),
            replay,
            twin: plan.verifies.then(|| Twin::new(&game)),
            cartridge,
            game,
        };
        for (name, value) in plan.flags {
            if session.game.stage.world.flags.get(&name) != Some(&value) {
                session.warn(format!("`--{name} {value}` is ignored, because the game was begun without it"));
            }
        }
        if !session.is_replay() {
            session.obey();
        }
        Ok(session)
    }

    /// How many ticks have been played, less those that have been gone back over.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Whether it plays a recording.
    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether the game has quit, or its replay has ended.
    pub fn is_over(&self) -> bool {
        self.game.has_quit() || self.replay.as_ref().is_some_and(|replay| self.position >= replay.length())
    }

    /// Plays a tick. A replay ignores `input`. The error says how it has diverged, or what a save would miss.
    pub fn tick(&mut self, mut input: Input) -> Result<(), String> {
        self.play_on();
        match &self.replay {
            Some(replay) => input = replay.input(self.position, &self.game),
            None => input.data = self.data_news(),
        }
        self.verify_save()?;
        self.game.step(&input);
        self.position += 1;
        if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
            recorder.tick(self.position, &input, &self.game);
        }
        if let Some(history) = &mut self.history {
            history.tick(input.clone(), &self.game);
        }
        if let Some(twin) = &mut self.twin {
            twin.follow(&input, &self.game)?;
        }
        let Some(replay) = &self.replay else { return Ok(self.obey()) };
        let before = self.game.stage.world.data.clone();
        if replay.arrive(self.position, &mut self.game)? {
            self.note_load(&before);
        }
        Ok(())
    }

    fn verify_save(&mut self) -> Result<(), String> {
        self.twin.as_mut().map_or(Ok(()), |twin| twin.copy(&mut self.game))
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.game.stage.tell(Report::Warning(warning));
    }

    /// Goes on from a save. It can be gone back over, and a recording embeds it.
    pub fn load(&mut self, save: &Save) -> Result<(), String> {
        self.load_noting(save).map(drop).map_err(|(_, cause)| cause)
    }

    /// Goes on from a save, with its own copy of the player's data. It is an error if that loses anything.
    pub(crate) fn load_whole(&mut self, save: &Save) -> Result<(), String> {
        let (cartridge, adviser) = (Rc::clone(&self.cartridge), Adviser::new(&self.cartridge, save));
        let harms =
            self.game.load_into(cartridge, save, None, Arrival::Stored).map_err(|it| it.explain(Some(&adviser)))?;
        self.profile.data = self.game.stage.world.data.clone();
        let lines = Vec::from_iter(harms.iter().map(|harm| adviser.line(harm)));
        if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
    }

    /// `before` is the game's copy of the player's data as it was before the load.
    fn note_load(&mut self, before: &PlayerData) {
        if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
            recorder.load(self.position, &self.game, before.changes_to(&self.game.stage.world.data));
        }
        self.note_jump();
    }

    fn note_jump(&mut self) {
        self.jumps += 1;
        if let Some(history) = &mut self.history {
            history.jump(&self.game);
        }
    }

    /// The newest version of the game.
    pub fn cartridge(&self) -> &Rc<Cartridge> {
        &self.cartridge
    }

    /// Goes on with an edited game, which ends a recording.
    pub fn reload(&mut self, cartridge: Rc<Cartridge>) -> Result<(), String> {
        let hash = self.recorder.as_ref().filter(|it| it.is_running()).map(|_| self.game.hash());
        self.game.reload(Rc::clone(&cartridge))?;
        self.note_values();
        if let Some((recorder, hash)) = self.recorder.as_mut().zip(hash) {
            recorder.end(self.position, hash);
            self.warn(format!("the recording ends at tick {}, because the game was edited", self.game.tick()));
        }
        if cartridge.manifest.id() != self.cartridge.manifest.id() {
            let id = self.cartridge.manifest.id();
            self.warn(format!("saves and the player's data know the game as {id:?}; to keep them, add `id = {id:?}`"));
        }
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
            history.seek(&mut self.game, self.position, position);
            self.position = position;
            self.jumps += 1;
            self.profile.has_changed = true;
        }
    }

    /// Makes the present position the end of the past, and brings the game there up to date with its edits.
    pub(crate) fn play_on(&mut self) {
        if self.position < *self.reach().end() {
            if let Some(history) = &mut self.history {
                history.truncate(self.position);
            }
            if let Some(recorder) = self.recorder.as_mut().filter(|it| it.is_running()) {
                recorder.truncate(self.position);
            }
            self.game.stage.faults.clear();
        }
        if !Rc::ptr_eq(&self.game.cartridge, &self.cartridge)
            && let Err(cause) = self.reload(Rc::clone(&self.cartridge))
        {
            self.cartridge = Rc::clone(&self.game.cartridge);
            self.warn(format!("the game goes on as it was before the edits, because {cause}"));
        }
    }

    /// The replay file of the run, if it is being recorded. That ends at the present position, or where an edit ended it.
    pub fn recording(&mut self) -> Option<ReplayUpdate<'_>> {
        Some(self.recorder.as_mut()?.update(self.position, &self.game))
    }

    /// Ends the run: writes what is still to be written, and verifies the last state.
    pub fn finish(&mut self) -> Result<(), String> {
        self.profile.write_values();
        self.pump();
        self.verify_save()
    }
}

fn begin_replay(game: &mut Game, replay: &Recording) -> Result<(), String> {
    let start = replay.start()?;
    game.load(&start)?;
    let recorded = start.core.mods.iter().map(|(name, _)| &**name);
    let mods = &game.cartridge.manifest.mods;
    if !recorded.clone().eq(mods.iter().map(|it| &*it.name)) {
        let [then, now] = [Vec::from_iter(recorded), mods.iter().map(|it| &*it.name).collect()];
        game.stage
            .tell(Report::Warning(format!("this was recorded with the mods {then:?}, and is played with {now:?}")));
    } else if start.core.digests.all != game.cartridge.digests.all {
        game.stage.tell(Report::Warning("the game has been edited since this was recorded".into()));
    }
    replay.arrive(0, game).map(drop)
}
