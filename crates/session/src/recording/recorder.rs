//! Writes a recording. It is kept as the bytes of its file, so that only the new ones need go to the disk.

use hashbrown::HashMap;
use runewheel_game::RunningGame;
use runewheel_game::wire::{REPLAY, SavedEvent};
use runewheel_vm::Format;
use runewheel_world::{DataChange, Input};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{RELEASE, Summaries, is_input};

/// The ticks between two state hashes.
const HASH_INTERVAL: u64 = 10;

pub(crate) struct Recorder {
    /// All of the file after its head.
    body: Vec<u8>,
    /// For each event: its position, whether it is input, and where it starts in the body.
    events: Vec<(u64, bool, usize)>,
    /// The index of the event that holds each save which has been loaded, by the save's hash.
    saves: HashMap<u128, u32>,
    summaries: Summaries,
    /// How much of the body has not changed since the last update.
    unchanged: usize,
    /// The last position and the state hash there, once the recording has ended.
    end: Option<(u64, u64)>,
}

/// A replay file as it should be now.
pub struct ReplayUpdate<'a> {
    /// The file's first bytes, which are always the same in number.
    pub head: Vec<u8>,
    /// All of the file after its head.
    pub body: &'a [u8],
    /// How many bytes of the body are as they were in the update before.
    pub unchanged: usize,
}

impl ReplayUpdate<'_> {
    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.head, self.body].concat()
    }
}

impl Recorder {
    /// Starts a recording from a game as it is.
    pub(crate) fn new(game: &RunningGame) -> Self {
        let actions = Vec::from_iter(game.cartridge().manifest.input.keys());
        let body = Format::encode(&(RELEASE, Bytes::new(&game.save().to_bytes()), actions));
        Self {
            body,
            events: Vec::new(),
            saves: HashMap::new(),
            summaries: Summaries::default(),
            unchanged: 0,
            end: None,
        }
    }

    /// Whether the recording is still going on.
    pub(crate) fn is_running(&self) -> bool {
        self.end.is_none()
    }

    fn add(&mut self, position: u64, event: SavedEvent) {
        self.events.push((position, is_input(&event), self.body.len()));
        self.body.extend(Format::encode(&(position, event)));
    }

    /// Notes the tick that has just brought the game to `position`.
    pub(crate) fn tick(&mut self, position: u64, input: &Input, game: &RunningGame) {
        self.input(position - 1, input);
        if position.is_multiple_of(HASH_INTERVAL) {
            self.check(position, game);
        }
    }

    /// Notes the input of the tick after a position.
    pub(super) fn input(&mut self, position: u64, input: &Input) {
        SavedEvent::from_input(input.iter().cloned()).into_iter().for_each(|event| self.add(position, event));
    }

    /// Notes the state at a position, for a replay to compare its own with.
    pub(super) fn check(&mut self, position: u64, game: &RunningGame) {
        let summary = self.summaries.next(game);
        self.add(position, SavedEvent::Summary(summary.into()));
        self.add(position, SavedEvent::Hash(game.hash()));
    }

    /// Starts a recording from a game in which a test is about to be started.
    pub(crate) fn of_test(game: &RunningGame, title: &str) -> Self {
        let mut this = Self::new(game);
        this.add(0, SavedEvent::Test(title.into()));
        this
    }

    /// Notes that the game has been loaded, and what that has changed in its copy of the player's data.
    ///
    /// The outcome is recorded, so nothing that loading ran need run again. A save is held once, however often loaded.
    pub(crate) fn load(&mut self, position: u64, game: &RunningGame, changes: Vec<DataChange>) {
        let (bytes, next) = (game.save_without_player().to_bytes(), self.events.len() as u32);
        let first = *self.saves.entry(xxh3_128(&bytes)).or_insert(next);
        self.add(position, if first == next { SavedEvent::Load(bytes.into()) } else { SavedEvent::LoadAgain(first) });
        changes.into_iter().for_each(|change| self.add(position, SavedEvent::LoadedData(Box::new(change.into()))));
    }

    /// How many events had happened when the game stood at a position, and the length of the body up to those.
    fn until(&self, position: u64) -> (usize, usize) {
        let count = self.events.partition_point(|&(at, is_input, _)| (at, is_input) <= (position, false));
        (count, self.events.get(count).map_or(self.body.len(), |&(.., start)| start))
    }

    /// Forgets what came after a position.
    pub(crate) fn truncate(&mut self, position: u64) {
        let (count, length) = self.until(position);
        self.summaries = Summaries::default();
        self.events.truncate(count);
        self.body.truncate(length);
        self.saves.retain(|_, event| (*event as usize) < count);
        self.unchanged = self.unchanged.min(length);
    }

    /// Ends the recording at a position, where the state had this hash.
    pub(crate) fn end(&mut self, position: u64, hash: u64) {
        self.end = Some((position, hash));
    }

    /// The replay file. Unless the recording has ended, the file ends with the game as it is, at `position`.
    pub(crate) fn update(&mut self, position: u64, game: &RunningGame) -> ReplayUpdate<'_> {
        let (position, hash) = self.end.unwrap_or_else(|| (position, game.hash()));
        let body = &self.body[..self.until(position).1];
        let head = REPLAY.encode_file(&[body.len() as u64, xxh3_64(body), position, hash].map(u64::to_le_bytes));
        ReplayUpdate { head, body, unchanged: std::mem::replace(&mut self.unchanged, body.len()).min(body.len()) }
    }
}
