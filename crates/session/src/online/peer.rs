//! One client as a server has it. All that it sends is checked here, and a mistake drops that client alone.

use std::collections::BTreeMap;
use std::time::Duration;

use runewheel_game::Cartridge;
use runewheel_game::wire::SavedEvent;
use runewheel_vm::Format;
use runewheel_world::{DataChange, Input, InputEvent, PlayerId};

use super::Link;
use super::channel::Channel;
use super::messages::{
    Hello, Identity, LARGEST_LOAD, LARGEST_MESSAGE, MESSAGE, MOST_VALUES, ToClient, ToServer, input_of, plain_name,
};

/// How long a client may say or take nothing.
const LONGEST_STALL: Duration = Duration::from_secs(10);
/// How long a client has to say who it is, and one that is dismissed has to read why.
const GRACE: Duration = Duration::from_secs(3);
/// How long a player whose connection is lost stays in the game, so that they can come back unnoticed.
const RETURN: Duration = Duration::from_secs(2);
/// How long the host has to load its first state. The match cannot start without it.
const LOADING: Duration = Duration::from_secs(30);
/// The most bytes in a host's list of its save slots.
const LARGEST_SLOTS: usize = 512 << 10;
/// The bytes that a client may send at once.
const BURST: f64 = (1 << 20) as f64;
/// The bytes that a client may go on sending: so many in a second, and so many more in a tick.
const RATE: [f64; 2] = [16_000.0, 256.0];
/// The most events of one client that wait for their ticks.
const MOST_WAITING: usize = 4096;
/// The bytes that may wait for a client to take them, besides two saves.
const LARGEST_BACKLOG: usize = 4 << 20;
/// The most bytes in an error that the host has had with a save slot, or in that slot's note.
const LONGEST_TEXT: usize = 8 << 10;
/// The most bytes of typed text and settings that a client sends at once, and those that it may keep up in each tick.
const MOST_BULK: usize = 256 << 10;
const BULK_PER_TICK: usize = 256;

/// The ticks by which a client may be ahead of what the server has confirmed.
pub(super) fn most_ahead(cartridge: &Cartridge) -> u64 {
    cartridge.manifest.tick_rate.max(4).into()
}

/// A client's connection, which is metered.
pub(super) struct Endpoint {
    pub(super) channel: Channel,
    /// The bytes that the client may still send, as of `counted_at`.
    pub(super) allowance: f64,
    counted_at: Duration,
    /// When the connection was opened, or its client dismissed.
    since: Duration,
    has_named_engine: bool,
}

impl Endpoint {
    pub(super) fn new(link: Box<dyn Link>, now: Duration) -> Self {
        Self {
            channel: Channel::new(link, now),
            allowance: BURST,
            counted_at: now,
            since: now,
            has_named_engine: false,
        }
    }

    /// Reads what has arrived, in a game of `pace` ticks in a second.
    pub(super) fn pump(&mut self, now: Duration, pace: u32) -> Result<(), String> {
        let seconds = now.saturating_sub(std::mem::replace(&mut self.counted_at, now)).as_secs_f64();
        let refilled = (self.allowance + seconds * (RATE[0] + RATE[1] * f64::from(pace))).min(BURST);
        self.allowance = self.allowance.max(refilled) - self.channel.pump(now)? as f64;
        if self.allowance < 0.0 {
            Err("it sent too much".into())
        } else if self.channel.stalled_for(now) > LONGEST_STALL {
            Err(format!("it did not answer for {} s", LONGEST_STALL.as_secs()))
        } else {
            Ok(())
        }
    }

    /// Who a new client is, once it has said so. The error tells it why it is turned away.
    pub(super) fn greet(&mut self, now: Duration, engine: &str, game: &Identity) -> Result<Option<Hello>, String> {
        self.pump(now, 0)?;
        while let Some(message) = self.channel.next(LARGEST_MESSAGE)? {
            match (message, self.has_named_engine) {
                (ToServer::Engine(own), false) if own == engine => self.has_named_engine = true,
                (ToServer::Engine(own), false) => {
                    return Err(format!(
                        "the server's engine is Runewheel {engine}, and this is {:.60}",
                        own.escape_debug().to_string()
                    ));
                }
                (ToServer::Hello(hello), true) if Format::encode(&hello.values).len() <= MOST_VALUES => {
                    let admitted = || Ok(Some(Hello { name: plain_name(&hello.name), ..Hello::clone(&hello) }));
                    return game.difference(&hello.game).map_or_else(admitted, Err);
                }
                _ => return Err(MESSAGE.invalid("it is no greeting")),
            }
        }
        match &self.channel.closed {
            Some((_, cause)) => Err(cause.clone()),
            None if now > self.since + GRACE => Err("it did not say who it is".into()),
            None => Ok(None),
        }
    }

    /// Sends a last message. The connection is then only to [`linger`](Self::linger).
    pub(super) fn dismiss(mut self, last: &ToClient, now: Duration) -> Self {
        self.channel.send(last);
        Self { since: now, ..self }
    }

    /// Goes on sending to a client that has been dismissed, and tells whether that is still of use. To close a socket
    /// at once may lose what the other side has yet to read.
    pub(super) fn linger(&mut self, now: Duration) -> bool {
        self.channel.flush(now, Duration::ZERO);
        self.allowance >= 0.0
            && self.pump(now, 0).is_ok()
            && self.channel.closed.is_none()
            && self.channel.backlog() > 0
            && now < self.since + GRACE
    }
}

/// When a client is to be sent the state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StateDue {
    No,
    /// As soon as the room can afford to make one.
    Soon,
    /// Before any more ticks, as the state has been replaced.
    Now,
}

/// A client that is in a room.
pub(super) struct Peer {
    pub(super) endpoint: Endpoint,
    pub(super) hello: Hello,
    /// Since when the client is the host, if it is.
    pub(super) host_since: Option<Duration>,
    /// Whether the client is the host, and has yet to tell of its save slots.
    pub(super) owes_slots: bool,
    /// How many saves the game has asked the client for, that have not come.
    pub(super) loads_asked: u64,
    /// Whether the client has loaded its first state.
    pub(super) is_ready: bool,
    /// Whether the client has told of a desync, and has not been sent the state since.
    pub(super) is_desynced: bool,
    pub(super) player: Option<PlayerId>,
    pub(super) ping: u32,
    pub(super) state_due: StateDue,
    /// The size of the last state that the client was sent. From the first on, it is sent every tick.
    pub(super) state_size: Option<usize>,
    /// The events that wait, by the position at which their tick ends.
    waiting: BTreeMap<u64, Input>,
    waiting_events: usize,
    /// The bytes of text and settings that the client has sent of late. Everyone in the room is sent those.
    bulk: usize,
    /// How many `Input` messages have come.
    pub(super) inputs: u64,
}

impl Peer {
    pub(super) fn new(endpoint: Endpoint, hello: Hello) -> Self {
        let (host_since, loads_asked, player, ping, state_size, waiting, waiting_events, inputs) = Default::default();
        let ([owes_slots, is_ready, is_desynced], state_due) = ([false; 3], StateDue::Soon);
        Self {
            endpoint,
            hello,
            host_since,
            owes_slots,
            loads_asked,
            is_ready,
            is_desynced,
            player,
            ping,
            state_due,
            state_size,
            waiting,
            waiting_events,
            bulk: 0,
            inputs,
        }
    }

    pub(super) fn is_host(&self) -> bool {
        self.host_since.is_some()
    }

    /// Whether the client has all that it takes to be given a player, and has given all.
    pub(super) fn can_play(&self) -> bool {
        self.is_ready && !self.owes_slots && !self.hello.is_spectator
    }

    /// The most bytes that the client's next message may have.
    pub(super) fn largest_message(&self) -> usize {
        LARGEST_MESSAGE
            + usize::from(self.owes_slots) * LARGEST_SLOTS
            + usize::from(self.loads_asked > 0) * LARGEST_LOAD
    }

    pub(super) fn send(&mut self, message: &ToClient) {
        self.endpoint.channel.send(message);
    }

    /// Tells why the client is to be dropped, if it is gone or does not take what it is sent.
    pub(super) fn check(&self, now: Duration) -> Result<(), String> {
        match &self.endpoint.channel.closed {
            Some((at, cause)) if self.player.is_none() || now > *at + RETURN => Err(cause.clone()),
            _ if self.endpoint.channel.backlog() > LARGEST_BACKLOG + 2 * self.state_size.unwrap_or(0) => {
                Err("it could not keep up".into())
            }
            _ if !self.can_play() && self.host_since.is_some_and(|since| now > since + LOADING) => {
                Err("it never got ready".into())
            }
            _ => Ok(()),
        }
    }

    /// Takes in a client's events for a position, in a room that stands at `now`.
    pub(super) fn queue(
        &mut self,
        position: u64,
        events: &[SavedEvent],
        now: u64,
        cartridge: &Cartridge,
    ) -> Result<(), String> {
        let input = input_of(events, cartridge)?;
        (self.inputs, self.waiting_events) = (self.inputs + 1, self.waiting_events + input.len());
        let is_bulky = |it: &&SavedEvent| matches!(it, SavedEvent::Text(_) | SavedEvent::Settings(_));
        self.bulk += events.iter().filter(is_bulky).map(|it| Format::encode(it).len()).sum::<usize>();
        if position > now + 2 * most_ahead(cartridge) {
            Err("it sent input for a tick that is far ahead".into())
        } else if self.waiting_events > MOST_WAITING || self.bulk > MOST_BULK {
            Err("it sent too much input".into())
        } else if !input.iter().all(|event| self.may_send(event)) {
            Err("it sent input that is not its own".into())
        } else {
            input.into_iter().for_each(|event| self.waiting.entry(position.max(now + 1)).or_default().push(event));
            Ok(())
        }
    }

    /// Whether the client may give an event. It names no player, and only the host has news of save slots.
    fn may_send(&self, event: &InputEvent) -> bool {
        use InputEvent::{
            Clock, Data, Hold, Join, Language, Leave, Mouse, Of, Online, Press, Release, Settings, Strength, Text, Ui,
        };
        let size = || Format::encode(&SavedEvent::from_input([event.clone()])).len();
        match event {
            Press(_) | Release(_) | Hold(_) | Strength(..) | Mouse(_) | Leave => true,
            Ui(_) | Language(_) => size() <= 64,
            Text(text) => text.len() <= runewheel_world::LONGEST_TYPED,
            Settings(_) => size() <= LONGEST_TEXT,
            Data(change) => {
                self.is_host()
                    && !matches!(**change, DataChange::Value(..) | DataChange::Vacated(_))
                    && size() <= LONGEST_TEXT
            }
            Clock(_) | Online(_) | Join(_) | Of(..) => false,
        }
    }

    /// The client's share of the tick that ends at a position. A spectator's counts for nothing.
    pub(super) fn take_input(&mut self, position: u64) -> Input {
        let mut input = Input::new();
        while let Some(entry) = self.waiting.first_entry().filter(|it| self.is_ready && *it.key() <= position) {
            input.extend(entry.remove());
        }
        (self.waiting_events, self.bulk) = (self.waiting_events - input.len(), self.bulk.saturating_sub(BULK_PER_TICK));
        self.player
            .filter(|_| self.endpoint.channel.closed.is_none())
            .map_or_else(Input::new, |player| input.into_iter().map(|it| it.of(player)).collect())
    }
}
