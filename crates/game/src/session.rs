//! A game with all that reaches it from outside. Everything comes through one door, [`Session::tick`], so that it can be
//! recorded, gone back over and checked.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use runewheel_world::{Input, PlayerData};

use crate::history::History;
use crate::stage::SlotCue;
use crate::store::{read_data, slot_file, write_values};
use crate::{Cartridge, Game, Recording, Report, Save, Store};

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
    /// The player's data. Without it, slots and lasting values last for the run. A replay never touches it.
    pub store: Option<Box<dyn Store>>,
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
    store: Box<dyn Store>,
    /// What the store holds, or soon will.
    data: PlayerData,
    /// The ticks until changed values are written. Waiting spares the disk when a game remembers in every tick.
    values_due: Option<u32>,
    are_values_unwritten: bool,
    history: Option<History>,
    recording: Option<Recording>,
    /// The file of a recording that has ended, until it is taken.
    last_recording: Option<Vec<u8>>,
    replay: Option<Recording>,
    /// A game that is loaded from a save of the real one before each tick.
    twin: Option<Game>,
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
        let data = store.as_deref().map(read_data).transpose().map_err(NotStarted::Data)?;
        let seed = if let Start::Seed(seed) = start { seed } else { 0 };
        let mut game = Game::blank(Rc::clone(&cartridge), seed, Box::new(listener));
        let mut replay = None;
        match start {
            Start::Seed(_) => {
                let defaults =
                    cartridge.rust.extension.flags.iter().map(|flag| (flag.name.clone(), flag.default.clone()));
                game.stage.world.flags = defaults.chain(plan.flags.clone()).collect();
                game.begin(data.clone().unwrap_or_default()).map_err(NotStarted::Fault)?;
            }
            Start::Save(save) => {
                game.load_own(Rc::clone(&cartridge), &save, data.as_ref()).map_err(NotStarted::Refused)?
            }
            Start::Replay(recording) => {
                begin_replay(&mut game, replay.insert(recording)).map_err(NotStarted::Refused)?
            }
        }
        let mut session = Self {
            position: 0,
            jumps: 0,
            store: store.unwrap_or_else(|| Box::new(BTreeMap::new())),
            data: data.unwrap_or_else(|| game.stage.world.data.clone()),
            values_due: None,
            are_values_unwritten: false,
            history: plan.rewinds.then(|| History::new(&game)),
            recording: plan.records.then(|| Recording::new(&game)),
            last_recording: None,
            replay,
            twin: plan.verifies.then(|| Game::blank(Rc::clone(&cartridge), 0, Box::new(drop))),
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
            None => input.data = (self.game.stage.world.data != self.data).then(|| Box::new(self.data.clone())),
        }
        self.verify_save()?;
        self.game.step(&input);
        self.position += 1;
        if let Some(recording) = &mut self.recording {
            recording.tick(self.position, &input, &self.game);
        }
        if let Some(history) = &mut self.history {
            history.tick(input.clone(), &self.game);
        }
        if let Some(twin) = &mut self.twin {
            twin.step(&input);
            compare(&self.game, twin)?;
        }
        match &self.replay {
            Some(replay) if replay.arrive(self.position, &mut self.game)? => self.note_load(),
            Some(_) => {}
            None => self.obey(),
        }
        Ok(())
    }

    fn verify_save(&mut self) -> Result<(), String> {
        let Some(twin) = &mut self.twin else { return Ok(()) };
        let save = Save::from_bytes(&self.game.save().to_bytes());
        let loaded = save.and_then(|save| twin.load_into(Rc::clone(&self.game.cartridge), &save, None));
        loaded.map_err(|cause| format!("a save at tick {} is refused: {cause}", self.game.tick()))?;
        compare(&self.game, twin)
    }

    /// Does what scripts have asked for with the player's data.
    pub(crate) fn obey(&mut self) {
        self.note_values();
        match &mut self.values_due {
            Some(0) => self.write_values(),
            Some(ticks) => *ticks -= 1,
            None => {}
        }
        // Every save is of the tick's end, so a slot is read in its turn and loaded when all else is done.
        let mut chosen = None;
        for cue in std::mem::take(&mut self.game.stage.cues) {
            let (verb, slot, done) = match cue {
                SlotCue::Save(slot) => {
                    let done = self.save_to(&slot_file(&slot));
                    ("save", slot.clone(), done.map(|()| _ = self.data.slots.insert(slot)))
                }
                SlotCue::Load(slot) => {
                    ("load", slot.clone(), self.read(&slot_file(&slot)).map(|it| chosen = Some((slot, it))))
                }
                SlotCue::Delete(slot) => {
                    let done = self.store.remove(&slot_file(&slot)).map_err(|error| error.to_string());
                    ("delete", slot.clone(), done.map(|()| _ = self.data.slots.remove(&slot)))
                }
            };
            done.unwrap_or_else(|cause| self.warn(format!("cannot {verb} the slot {slot:?}: {cause}")));
        }
        if let Some((slot, save)) = chosen {
            self.load(&save).unwrap_or_else(|cause| self.warn(format!("cannot load the slot {slot:?}: {cause}")));
        }
    }

    fn note_values(&mut self) {
        if self.game.stage.world.data.values != self.data.values {
            self.data.values.clone_from(&self.game.stage.world.data.values);
            self.values_due.get_or_insert(self.cartridge.manifest.tick_rate / 2);
        }
    }

    /// Writes the lasting values, if they have changed. After a failure it tries again at the end of the run.
    pub fn write_values(&mut self) {
        if self.values_due.take().is_some() {
            let written = write_values(&mut *self.store, &self.data.values);
            self.are_values_unwritten = written.is_err();
            written.unwrap_or_else(|error| self.warn(format!("cannot keep the lasting values: {error}")));
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.game.stage.tell(Report::Warning(warning));
    }

    pub(crate) fn save_to(&mut self, file: &str) -> Result<(), String> {
        self.store.write(file, self.game.save().to_bytes()).map_err(|error| error.to_string())
    }

    pub(crate) fn read(&self, file: &str) -> Result<Save, String> {
        let bytes = self.store.read(file).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => "nothing has been saved there".into(),
            _ => error.to_string(),
        })?;
        Save::from_bytes(&bytes)
    }

    /// Goes on from a save. It can be gone back over, and a recording embeds it.
    pub fn load(&mut self, save: &Save) -> Result<(), String> {
        self.game.load_own(Rc::clone(&self.cartridge), save, Some(&self.data))?;
        self.play_on();
        self.note_values();
        self.note_load();
        Ok(())
    }

    fn note_load(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.load(self.position, &self.game);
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
        let recording = self.recording.is_some().then(|| self.recording()).flatten();
        self.game.reload(Rc::clone(&cartridge))?;
        if self.recording.take().is_some() {
            self.last_recording = recording;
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
        }
    }

    /// Makes the present position the end of the past, and brings the game there up to date with its edits.
    pub(crate) fn play_on(&mut self) {
        if self.position < *self.reach().end() {
            if let Some(history) = &mut self.history {
                history.truncate(self.position);
            }
            if let Some(recording) = &mut self.recording {
                recording.truncate(self.position);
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

    /// The contents of a replay file that ends at the present position. After a reload, it is given once more.
    pub fn recording(&mut self) -> Option<Vec<u8>> {
        let live = || self.recording.as_ref().map(|recording| recording.to_bytes(self.position, &self.game));
        self.last_recording.take().or_else(live)
    }

    /// Ends the run: writes what is still to be written, and verifies the last state.
    pub fn finish(&mut self) -> Result<(), String> {
        self.values_due = self.values_due.or(self.are_values_unwritten.then_some(0));
        self.write_values();
        self.verify_save()
    }
}

fn begin_replay(game: &mut Game, replay: &Recording) -> Result<(), String> {
    let start = replay.start()?;
    game.load(&start)?;
    let recorded = start.mods.iter().map(|(name, _)| &**name);
    let mods = &game.cartridge.manifest.mods;
    if !recorded.clone().eq(mods.iter().map(|it| &*it.name)) {
        let [then, now] = [Vec::from_iter(recorded), mods.iter().map(|it| &*it.name).collect()];
        game.stage
            .tell(Report::Warning(format!("this was recorded with the mods {then:?}, and is played with {now:?}")));
    } else if start.digests.all != game.cartridge.digests.all {
        game.stage.tell(Report::Warning("the game has been edited since this was recorded".into()));
    }
    replay.arrive(0, game).map(drop)
}

fn compare(game: &Game, twin: &Game) -> Result<(), String> {
    game.difference(twin).map_or(Ok(()), |place| Err(format!("a save misses {place}, at tick {}", game.tick())))
}
