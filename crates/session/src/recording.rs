//! Recordings: a starting state, and all that came in from outside after it.
//!
//! Events are placed by *position*, the number of ticks that were played before them. A file only grows while it is
//! recorded, and a head of fixed size says how much of it counts. `docs/formats.md` describes it.

mod recent;
mod recorder;
mod summary;

use runewheel_content::version_order;
use runewheel_game::wire::{REPLAY, SAVE, SavedChange, SavedEvent};
use runewheel_game::{Arrival, RunningGame, Save};
use runewheel_world::{ActionId, Input, InputEvent};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use crate::Log;

pub(crate) use self::recent::RecentPlay;
pub(crate) use self::recorder::Recorder;
pub use self::recorder::ReplayUpdate;
use self::summary::Summaries;

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The release that wrote format 1.
const FIRST_RELEASE: &str = "0.1.0";
/// The bytes of a head: the frame of every stored form around four numbers of 8 bytes.
const HEAD: usize = 52;
/// The most ticks that a file may have between two hashes on average, so that a small one cannot ask for an endless run.
const LONGEST_INTERVAL: u64 = 100;
/// The ticks that a file may have besides. The replay of a packed game's fault has few hashes.
const SPARE_TICKS: u64 = 100_000;

/// A run, as a replay file holds it.
pub struct Recording {
    /// The version of Runewheel that recorded it.
    release: String,
    /// The starting state, as a whole save file, which has the content's hash.
    start: ByteBuf,
    actions: Vec<String>,
    /// The events with their positions, in the order in which they happened.
    events: Vec<(u64, SavedEvent)>,
    /// The last position, and the state hash there.
    end: (u64, u64),
}

/// Whether an event belongs to the tick after its position, and not to the state there.
fn is_input(event: &SavedEvent) -> bool {
    use SavedEvent::{Hash, Load, LoadAgain, LoadedData, Summary, Test};
    !matches!(event, Hash(_) | Summary(_) | Test(_) | Load(_) | LoadAgain(_) | LoadedData(_))
}

impl Recording {
    /// Reads a replay file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if SAVE.has_magic(bytes) {
            return Err("this is a save, and not a replay".into());
        }
        let this = match (REPLAY.claimed_version(bytes), bytes.split_at_checked(HEAD)) {
            (Some(2..), Some((head, body))) => Self::read(head, body)?,
            _ => {
                let (start, actions, events, end) = REPLAY.decode_file(bytes)?;
                Self { release: FIRST_RELEASE.into(), start, actions, events, end }
            }
        };
        let hashes = this.events.iter().filter(|(_, event)| matches!(event, SavedEvent::Hash(_)));
        let action = |id: u32| this.actions.get(id as usize);
        let mut input = SavedEvent::to_input(this.events.iter().map(|it| &it.1));
        let is_sound = this.events.is_sorted_by_key(|&(at, _)| at)
            && this.events.iter().all(|&(at, _)| at <= this.length())
            && input.all(|it| it.map(action).is_some())
            && this.length().saturating_sub(SPARE_TICKS) / LONGEST_INTERVAL <= hashes.count() as u64;
        drop(input);
        if is_sound { Ok(this) } else { Err(REPLAY.invalid("its events do not add up")) }
    }

    /// Decodes a head and its body. Bytes beyond the head's length were being written when the game was stopped.
    fn read(head: &[u8], body: &[u8]) -> Result<Self, String> {
        let [length, checksum, position, hash] = REPLAY.decode_file::<[[u8; 8]; 4]>(head)?.map(u64::from_le_bytes);
        let body = usize::try_from(length).ok().and_then(|length| body.get(..length));
        let mut rest = body.filter(|body| xxh3_64(body) == checksum).ok_or_else(|| REPLAY.damaged())?;
        let ((release, start, actions), mut events) = (REPLAY.decode_first(&mut rest)?, Vec::new());
        while !rest.is_empty() {
            events.push(REPLAY.decode_first(&mut rest)?);
        }
        Ok(Self { release, start, actions, events, end: (position, hash) })
    }

    /// Whether `bytes` start as those of a replay file do.
    pub fn has_magic(bytes: &[u8]) -> bool {
        REPLAY.has_magic(bytes)
    }

    /// Whether the recording is of a test, so that the game must be loaded with its tests.
    pub fn is_of_test(&self) -> bool {
        self.events_at(0).any(|event| matches!(event, SavedEvent::Test(_)))
    }

    /// The number of ticks in the recording.
    pub(crate) fn length(&self) -> u64 {
        self.end.0
    }

    /// Brings a blank game to where the recording starts.
    pub(crate) fn begin(&self, game: &mut RunningGame, log: &Log) -> Result<(), String> {
        let start = Save::from_bytes(&self.start)?;
        game.load(&start).map_err(|cause| log.words(cause))?;
        log.add(game.take_output().reports);
        let (then, now) = (start.mods(), Vec::from_iter(game.cartridge().manifest.mods.iter().map(|it| &*it.name)));
        if then != now {
            log.warn(format!("this was recorded with the mods {then:?}, and is played with {now:?}"));
        } else if self.release == RELEASE && !start.is_of(game.cartridge()) {
            // Releases differ in which files they read, so the content hash of another says nothing.
            log.warn("the game has been edited since this was recorded".into());
        }
        self.arrive(0, game, false, log).map(drop)
    }

    fn events_at(&self, position: u64) -> impl Iterator<Item = &SavedEvent> {
        let events = self.events[self.events.partition_point(|&(at, _)| at < position)..].iter();
        events.take_while(move |(at, _)| *at == position).map(|(_, event)| event)
    }

    /// The input of the tick after a position. An action that the game no longer has is left out.
    pub(crate) fn input(&self, position: u64, game: &RunningGame) -> Input {
        let mut input = Input::new();
        let find = |id: u32| Some(ActionId(game.cartridge().manifest.find_action(&self.actions[id as usize])? as u32));
        for event in self.events_at(position) {
            if let SavedEvent::FirstData(data) = event {
                let changes = game.world().data.changes_to(&data.to_data());
                input.extend(changes.into_iter().map(|change| InputEvent::Data(change.into())));
            }
        }
        input.extend(SavedEvent::to_input(self.events_at(position)).filter_map(|event| event.map(find)));
        input
    }

    /// Checks a game that has just reached a position, and loads what was loaded there. Tells whether anything was.
    pub(crate) fn arrive(
        &self,
        position: u64,
        game: &mut RunningGame,
        has_quit: bool,
        log: &Log,
    ) -> Result<bool, String> {
        let check = |game: &RunningGame, hash: u64| match game.hash() {
            found if found == hash => Ok(()),
            found => {
                let parts = self.differences(position, game).map(|it| format!("; {it}")).unwrap_or_default();
                Err(self.diverges(game, &format!("the state is {found:016x}, and {hash:016x} was recorded{parts}")))
            }
        };
        let mut has_loaded = false;
        for event in self.events_at(position).filter(|event| !is_input(event)) {
            let event = if let SavedEvent::LoadAgain(at) = event {
                self.events.get(*at as usize).map(|it| &it.1)
            } else {
                Some(event)
            };
            match event {
                Some(SavedEvent::Hash(hash)) => check(game, *hash)?,
                Some(SavedEvent::Summary(_)) => {}
                Some(SavedEvent::Test(title)) => {
                    let test = game.cartridge().program.module().tests.iter().find(|(own, _)| own == title);
                    let missing = || format!("this is a replay of the test {title:?}, which the game does not have");
                    game.launch_test(test.ok_or_else(missing)?.1, None);
                }
                Some(SavedEvent::Load(bytes)) => has_loaded = Self::load(bytes, game, log).map(|()| true)?,
                Some(SavedEvent::LoadedData(change)) => game.apply_data(&SavedChange::clone(change).into()),
                _ => return Err(REPLAY.invalid("its events do not add up")),
            }
        }
        if position == self.length() {
            check(game, self.end.1)?;
        } else if has_quit && !has_loaded {
            return Err(self.diverges(game, "the game quit, and the recording goes on"));
        }
        Ok(has_loaded)
    }

    /// In what a game differs from the one that was recorded at a position, if there is a summary of that.
    fn differences(&self, position: u64, game: &RunningGame) -> Option<String> {
        let (mut summaries, mut last) = (Summaries::default(), None);
        for (at, event) in self.events.iter().take_while(|&&(at, _)| at <= position) {
            if let SavedEvent::Summary(summary) = event {
                summaries.read(summary);
                last = Some(*at);
            }
        }
        summaries.differences(game).filter(|_| last == Some(position))
    }

    fn load(bytes: &[u8], game: &mut RunningGame, log: &Log) -> Result<(), String> {
        let data = (SAVE.claimed_version(bytes) != Some(1)).then(|| game.world().data.clone());
        let loaded = Save::from_bytes(bytes).and_then(|save| {
            game.load_into(game.cartridge().clone(), &save, data.as_ref(), Arrival::Stored).map_err(|it| log.words(it))
        });
        loaded.map_err(|cause| format!("the replay's save at tick {} is refused: {cause}", game.tick()))
    }

    fn diverges(&self, game: &RunningGame, how: &str) -> String {
        let release = match version_order(&self.release).cmp(&version_order(RELEASE)) {
            std::cmp::Ordering::Less => {
                format!("; it was recorded by an earlier release of Runewheel, {}", self.release)
            }
            std::cmp::Ordering::Equal => String::new(),
            std::cmp::Ordering::Greater => {
                format!("; it was recorded by a later release of Runewheel, {}", self.release)
            }
        };
        format!("the replay diverges at tick {}: {how}{release}", game.tick())
    }
}
