//! What a client and a server say to each other.
//!
//! Both sides are the same build of the engine, so these types may change, but for a client's first message and the
//! server's refusal. Those are how two builds tell that they differ.
//!
//! A *position* counts the ticks that a room has played. Unlike the game's tick, it does not jump when a save is loaded.

use runewheel_game::Cartridge;
use runewheel_game::wire::{SavedEvent, SavedInfo, SavedKey, SavedValue};
use runewheel_vm::Format;
use runewheel_world::{ActionId, Input, InputEvent};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(super) const MESSAGE: Format = Format { magic: b"\x89RWNET\r\n", version: 1, noun: "message" };

/// The most bytes of the persistent values that follow a player into a match, with their keys.
pub(super) const MOST_VALUES: usize = 64 << 10;
/// The most bytes in a client's message, unless it is one of the host's that the server has asked for.
pub(super) const LARGEST_MESSAGE: usize = MOST_VALUES + (32 << 10);
/// The most bytes in a save that a host loads into a match.
pub(super) const LARGEST_LOAD: usize = 16 << 20;
/// The most characters in a player's name.
const LONGEST_NAME: usize = 24;

#[derive(Serialize, Deserialize)]
pub(super) enum ToServer {
    /// The build of the client's engine. It is the first message.
    Engine(String),
    /// Who the client is. It is the second message.
    Hello(Box<Hello>),
    /// The client has loaded its first state, and can be given a player.
    Ready,
    /// The client's own events, for the tick that ends at a position or else the first one after they arrive.
    Input { position: u64, events: Vec<SavedEvent> },
    /// The client's round trip.
    Ping { milliseconds: u32 },
    /// The client's state is not the server's.
    Desync,
    /// The save in a slot of the host's, which the game has asked to load.
    Load { slot: SavedKey, save: ByteBuf },
    /// The save slots of a client that has just been told that it is the host.
    Slots(Vec<(SavedKey, SavedInfo)>),
    /// The client leaves, and is not to be waited for.
    Goodbye,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) game: Identity,
    /// The secret by which the server knows the client when it connects again.
    pub(super) token: u128,
    pub(super) name: String,
    pub(super) is_spectator: bool,
    /// The number that the client's player had before the connection was lost.
    pub(super) number: Option<u8>,
    /// The persistent values that the game declares for matches.
    pub(super) values: Vec<(String, SavedValue)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum ToClient {
    /// The client is turned away or dropped, for this cause.
    Refused(String),
    /// The client is in a room.
    Welcome { room: String },
    /// The state at a position, as a save file, with the number of the player that the client has in it.
    State { position: u64, save: ByteBuf, number: Option<u8> },
    /// The client is the player who has a number, from the next tick on.
    Joined { number: u8 },
    /// The next tick's input, and how many of the client's `Input`s the server had by then.
    Tick { events: Vec<SavedEvent>, inputs: u64 },
    /// The hash of the state after the last tick, and each connected player's number and round trip.
    Check { hash: u64, pings: Vec<(u8, u32)> },
    /// The match is over for this client, in the state that has a hash.
    End { hash: u64 },
    /// The client is the host, and is to tell of its save slots.
    Host,
}

/// What tells a game from any that would play otherwise.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    id: String,
    version: String,
    /// The name and the version of each mod, in load order.
    mods: Vec<(String, String)>,
    /// The hash of the scripts, and that of all files.
    hashes: [u64; 2],
}

impl Identity {
    pub(super) fn of(cartridge: &Cartridge) -> Self {
        let manifest = &cartridge.manifest;
        let mods = manifest.mods.iter().map(|it| (it.name.clone(), it.version.clone())).collect();
        Self { id: manifest.id().into(), version: manifest.version.clone(), mods, hashes: cartridge.hashes() }
    }

    /// How a client's game differs from this one, which is the server's, in words for the client's player.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let mods = |it: &Self| match Vec::from_iter(
            it.mods.iter().map(|(name, version)| format!("{name} {version}").trim().to_owned()),
        ) {
            mods if mods.is_empty() => "no mods".into(),
            mods => format!("the mods {mods:?}"),
        };
        Some(if self.id != other.id {
            format!("the match is of the game {:?}, and this is {:?}", self.id, other.id)
        } else if self.version != other.version {
            format!("the match is of the game's version {:?}, and this is {:?}", self.version, other.version)
        } else if self.mods != other.mods {
            format!("the match has {}, and this game has {}", mods(self), mods(other))
        } else if self.hashes[0] != other.hashes[0] {
            "the scripts of this game or of its mods differ from the match's".into()
        } else if self.hashes != other.hashes {
            "the settings, breeds, maps or other files of this game or of its mods differ from the match's".into()
        } else {
            return None;
        })
    }
}

/// The input among some events from the other side, if each of their actions and players is the game's.
pub(super) fn input_of(events: &[SavedEvent], cartridge: &Cartridge) -> Result<Input, String> {
    let action = |at: u32| ((at as usize) < cartridge.manifest.input.len()).then_some(ActionId(at));
    let known = |event: InputEvent<u32>| event.map(action).filter(|it| it.split().0.0 < cartridge.manifest.players);
    SavedEvent::to_input(events)
        .map(known)
        .collect::<Option<_>>()
        .ok_or_else(|| MESSAGE.invalid("it names an action or a player that the game lacks"))
}

/// A name as other players get it: short, on one line, and with nothing that steers a terminal or turns text round.
pub(super) fn plain_name(name: &str) -> String {
    let is_plain = |it: &char| !it.is_control() && !matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    name.trim().chars().filter(is_plain).take(LONGEST_NAME).collect()
}
