//! Recordings: a starting state, and all that came in from outside after it.
//!
//! Events are placed by *position*, the number of ticks that were played before them. A file only grows while it is
//! recorded, and a head of fixed size says how much of it counts. `docs/formats.md` describes it.

mod recorder;

use runewheel_content::version_order;
use runewheel_vm::Format;
use runewheel_world::{ActionId, Input};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::recorder::Recorder;
pub use self::recorder::ReplayUpdate;
use crate::save::wire::{FirstData, SavedChange};
use crate::save::{Arrival, SAVE};
use crate::{Game, Save};

pub(crate) const REPLAY: Format = Format { magic: b"\x89RWREP\r\n", version: 2, noun: "replay" };

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The release that wrote format 1.
const FIRST_RELEASE: &str = "0.1.0";
/// The bytes of a head: the frame of every stored form around four numbers of 8 bytes.
const HEAD: usize = 52;
/// The most ticks that a file may have between two hashes on average, so that a small one cannot ask for an endless run.
const LONGEST_INTERVAL: u64 = 100;

/// A run, as a replay file holds it.
pub struct Recording {
    /// The version of Runewheel that recorded it.
    release: String,
    /// A whole save file, which has the digest of the content.
    start: ByteBuf,
    actions: Vec<String>,
    /// In the order in which they happened.
    events: Vec<(u64, Event)>,
    /// The last position, and the hash there.
    end: (u64, u64),
}

/// Files store a variant by its position, so new ones go at the end.
#[derive(Serialize, Deserialize)]
enum Event {
    /// The state had this hash.
    Hash(u64),
    /// The game went on from this save file. From format 2 on it kept its copy of the player's data.
    Load(ByteBuf),
    /// For the next tick, this one of the actions went down (`true`) or came up.
    Action(u32, bool),
    /// For the next tick, the player's data was this. Only format 1 has it.
    FirstData(Box<FirstData>),
    /// For the next tick, this one of the actions was down without having been pressed.
    Hold(u32),
    /// For the next tick, this one of the actions lacked so much of its full strength, which is 255.
    Slack(u32, u8),
    /// For the next tick, the mouse was here.
    Pointer([i16; 2]),
    /// The next tick had this news of the player's data.
    Data(Box<SavedChange>),
    /// The game went on from the save of the `Load` that is this one of the events.
    LoadAgain(u32),
    /// The load before this brought this change to the player's data.
    LoadedData(Box<SavedChange>),
}

impl Event {
    /// Whether it belongs to the tick after its position, and not to the state there.
    fn is_input(&self) -> bool {
        !matches!(self, Self::Hash(_) | Self::Load(_) | Self::LoadAgain(_) | Self::LoadedData(_))
    }
}

impl Recording {
    /// Reads a replay file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        if SAVE.is_meant(bytes) {
            return Err("this is a save, and not a replay".into());
        }
        let this = match (REPLAY.claimed_version(bytes), bytes.split_at_checked(HEAD)) {
            (Some(2..), Some((head, body))) => Self::read(head, body)?,
            _ => {
                let (start, actions, events, end) = REPLAY.open(bytes)?;
                Self { release: FIRST_RELEASE.into(), start, actions, events, end }
            }
        };
        let hashes = this.events.iter().filter(|(_, event)| matches!(event, Event::Hash(_)));
        let is_known = |event: &Event| match *event {
            Event::Action(id, _) | Event::Hold(id) | Event::Slack(id, _) => (id as usize) < this.actions.len(),
            _ => true,
        };
        let is_sound = this.events.is_sorted_by_key(|&(at, _)| at)
            && this.events.iter().all(|(at, event)| *at <= this.length() && is_known(event))
            && this.length() / LONGEST_INTERVAL <= hashes.count() as u64;
        if is_sound { Ok(this) } else { Err(REPLAY.invalid("its events do not add up")) }
    }

    /// What lies beyond the length that the head gives was being written when the game was stopped.
    fn read(head: &[u8], body: &[u8]) -> Result<Self, String> {
        let [length, checksum, position, hash] = REPLAY.open::<[[u8; 8]; 4]>(head)?.map(u64::from_le_bytes);
        let body = usize::try_from(length).ok().and_then(|length| body.get(..length));
        let mut rest = body.filter(|body| xxh3_64(body) == checksum).ok_or_else(|| REPLAY.damaged())?;
        let ((release, start, actions), mut events) = (REPLAY.decode_first(&mut rest)?, Vec::new());
        while !rest.is_empty() {
            events.push(REPLAY.decode_first(&mut rest)?);
        }
        Ok(Self { release, start, actions, events, end: (position, hash) })
    }

    /// Whether `bytes` start as those of a replay file do.
    pub fn is_meant(bytes: &[u8]) -> bool {
        REPLAY.is_meant(bytes)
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
        let find = |id: u32| Some(ActionId(game.cartridge.manifest.find_action(&self.actions[id as usize])? as u32));
        for event in self.events_at(position) {
            match *event {
                Event::Action(id, is_down) => input.actions.extend(find(id).map(|action| (action, is_down))),
                Event::Hold(id) => input.holds.extend(find(id)),
                Event::Slack(id, slack) => input.slacks.extend(find(id).map(|action| (action, slack))),
                Event::Pointer(at) => input.pointer = Some(at),
                Event::FirstData(ref data) => input.data = game.stage.world.data.changes_to(&data.to_data()),
                Event::Data(ref change) => input.data.push(SavedChange::clone(change).into()),
                Event::Hash(_) | Event::Load(_) | Event::LoadAgain(_) | Event::LoadedData(_) => {}
            }
        }
        input
    }

    /// Checks a game that has just reached a position, and loads what was loaded there. Tells whether anything was.
    pub(crate) fn arrive(&self, position: u64, game: &mut Game) -> Result<bool, String> {
        let check = |game: &Game, hash: u64| match game.hash() {
            found if found == hash => Ok(()),
            found => Err(self.diverges(game, &format!("the state is {found:016x}, and {hash:016x} was recorded"))),
        };
        let mut has_loaded = false;
        for event in self.events_at(position).filter(|event| !event.is_input()) {
            let event = if let Event::LoadAgain(at) = event {
                self.events.get(*at as usize).map(|it| &it.1)
            } else {
                Some(event)
            };
            match event {
                Some(Event::Hash(hash)) => check(game, *hash)?,
                Some(Event::Load(bytes)) => has_loaded = Self::load(bytes, game).map(|()| true)?,
                Some(Event::LoadedData(change)) => game.stage.world.data.apply(&SavedChange::clone(change).into()),
                _ => return Err(REPLAY.invalid("its events do not add up")),
            }
        }
        if position == self.length() {
            check(game, self.end.1)?;
        } else if game.has_quit() {
            return Err(self.diverges(game, "the game quit, and the recording goes on"));
        }
        Ok(has_loaded)
    }

    fn load(bytes: &[u8], game: &mut Game) -> Result<(), String> {
        let data = (SAVE.claimed_version(bytes) != Some(1)).then(|| game.stage.world.data.clone());
        let loaded = Save::from_bytes(bytes).and_then(|save| {
            game.load_and_warn(game.cartridge.clone(), &save, data.as_ref(), Arrival::Stored).map_err(|it| it.1)
        });
        loaded.map(drop).map_err(|cause| format!("the replay's save at tick {} is refused: {cause}", game.tick()))
    }

    fn diverges(&self, game: &Game, how: &str) -> String {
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
