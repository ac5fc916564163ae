//! Recordings: a starting state, and all that came in from outside after it.
//!
//! Events are placed by *position*, the number of ticks that were played before them. The order of the fields here is
//! the file's format, which `docs/formats.md` describes.

use runewheel_vm::Format;
use runewheel_world::{ActionId, Input, PlayerData};
use serde::{Deserialize, Serialize};

use crate::save::SAVE;
use crate::{Game, Save};

pub(crate) const REPLAY: Format = Format { magic: b"\x89RWREP\r\n", version: 1, noun: "replay" };

/// The ticks between two hashes.
const HASH_INTERVAL: u64 = 10;
/// The most that a file may have between them on average, so that a small one cannot ask for an endless run.
const LONGEST_INTERVAL: u64 = 100;

/// A run, as a replay file holds it.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    /// A whole save file, which has the digest of the content.
    start: Vec<u8>,
    actions: Vec<String>,
    /// In the order in which they happened.
    events: Vec<(u64, Event)>,
    /// The last position, and the hash there.
    end: (u64, u64),
}

#[derive(Serialize, Deserialize)]
enum Event {
    /// The state had this hash.
    Hash(u64),
    /// The game went on from this save file.
    Load(Vec<u8>),
    /// For the next tick, this one of the actions went down (`true`) or came up.
    Action(u32, bool),
    /// For the next tick, the player's data was this.
    Data(Box<PlayerData>),
    /// For the next tick, this one of the actions was down without having been pressed.
    Hold(u32),
    /// For the next tick, this one of the actions lacked so much of its full strength, which is 255.
    Slack(u32, u8),
    /// For the next tick, the mouse was here.
    Pointer([i16; 2]),
}

impl Recording {
    /// Starts from a game as it is.
    pub(crate) fn new(game: &Game) -> Self {
        let start = game.save().to_bytes();
        let actions = game.cartridge.manifest.input.keys().cloned().collect();
        Self { start, actions, events: Vec::new(), end: (0, 0) }
    }

    /// Notes the tick that has just brought the game to `position`.
    pub(crate) fn tick(&mut self, position: u64, input: &Input, game: &Game) {
        let actions = input.actions.iter().map(|&(action, is_down)| Event::Action(action.0, is_down));
        let actions = actions.chain(input.holds.iter().map(|action| Event::Hold(action.0)));
        let slacks = input.slacks.iter().map(|&(action, slack)| Event::Slack(action.0, slack));
        let actions = actions.chain(slacks).chain(input.pointer.map(Event::Pointer));
        self.events.extend(actions.chain(input.data.clone().map(Event::Data)).map(|event| (position - 1, event)));
        if position.is_multiple_of(HASH_INTERVAL) {
            self.events.push((position, Event::Hash(game.hash())));
        }
    }

    /// Notes that the game has been loaded. It holds the outcome, so nothing that loading ran has to run again.
    pub(crate) fn load(&mut self, position: u64, game: &Game) {
        self.events.push((position, Event::Load(game.save().to_bytes())));
    }

    /// How many events had happened when the game stood at a position.
    fn count_until(&self, position: u64) -> usize {
        let is_input = |event: &Event| !matches!(event, Event::Hash(_) | Event::Load(_));
        self.events.partition_point(|(at, event)| (*at, is_input(event)) <= (position, false))
    }

    /// Forgets what came after a position.
    pub(crate) fn truncate(&mut self, position: u64) {
        self.events.truncate(self.count_until(position));
    }

    /// The contents of a replay file that ends with the game as it is, at `position`.
    pub(crate) fn to_bytes(&self, position: u64, game: &Game) -> Vec<u8> {
        REPLAY.seal(&(&self.start, &self.actions, &self.events[..self.count_until(position)], (position, game.hash())))
    }

    /// Reads a replay file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if SAVE.is_meant(bytes) {
            return Err("this is a save, and not a replay".into());
        }
        let this: Self = REPLAY.open(bytes)?;
        let hashes = this.events.iter().filter(|(_, event)| matches!(event, Event::Hash(_)));
        let is_known = |event: &Event| !matches!(*event, Event::Action(id, _) | Event::Hold(id) | Event::Slack(id, _) if id as usize >= this.actions.len());
        let is_sound = this.events.is_sorted_by_key(|&(at, _)| at)
            && this.events.iter().all(|(at, event)| *at <= this.length() && is_known(event))
            && this.length() / LONGEST_INTERVAL <= hashes.count() as u64;
        if is_sound { Ok(this) } else { Err(REPLAY.invalid("its events do not add up")) }
    }

    /// How many ticks it has.
    pub(crate) fn length(&self) -> u64 {
        self.end.0
    }

    pub(crate) fn start(&self) -> Result<Save, String> {
        Save::from_bytes(&self.start)
    }

    fn events_at(&self, position: u64) -> impl Iterator<Item = &Event> {
        let events = self.events[self.events.partition_point(|&(at, _)| at < position)..].iter();
        events.take_while(move |(at, _)| *at == position).map(|(_, event)| event)
    }

    /// The input of the tick after a position. An action that the game no longer has is left out.
    pub(crate) fn input(&self, position: u64, game: &Game) -> Input {
        let mut input = Input::default();
        let find =
            |id: u32| Some(ActionId(game.cartridge.manifest.input.get_index_of(&self.actions[id as usize])? as u32));
        for event in self.events_at(position) {
            match *event {
                Event::Action(id, is_down) => input.actions.extend(find(id).map(|action| (action, is_down))),
                Event::Hold(id) => input.holds.extend(find(id)),
                Event::Slack(id, slack) => input.slacks.extend(find(id).map(|action| (action, slack))),
                Event::Pointer(at) => input.pointer = Some(at),
                Event::Data(ref data) => input.data = Some(data.clone()),
                Event::Hash(_) | Event::Load(_) => {}
            }
        }
        input
    }

    /// Checks a game that has just reached a position, and loads what was loaded there. Tells whether anything was.
    pub(crate) fn arrive(&self, position: u64, game: &mut Game) -> Result<bool, String> {
        let check = |game: &Game, hash: u64| match game.hash() {
            found if found == hash => Ok(()),
            found => Err(format!(
                "the replay diverges at tick {}: the state is {found:016x}, and {hash:016x} was recorded",
                game.tick()
            )),
        };
        let mut has_loaded = false;
        for event in self.events_at(position) {
            match event {
                Event::Hash(hash) => check(game, *hash)?,
                Event::Load(bytes) => {
                    let loaded = Save::from_bytes(bytes).and_then(|save| game.load(&save));
                    loaded.map_err(|cause| format!("the replay's save at tick {} is refused: {cause}", game.tick()))?;
                    has_loaded = true;
                }
                Event::Action(..) | Event::Hold(_) | Event::Data(_) | Event::Slack(..) | Event::Pointer(_) => {}
            }
        }
        if position == self.length() {
            check(game, self.end.1)?;
        } else if game.has_quit() {
            return Err(format!(
                "the replay diverges at tick {}: the game quit, and the recording goes on",
                game.tick()
            ));
        }
        Ok(has_loaded)
    }
}
