//! One machine's end of a match. It gives a session the ticks that the server has confirmed, and has it predict the rest.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use runewheel_game::wire::SavedEvent;
use runewheel_game::{Connection, ConnectionState, Save};
use runewheel_world::{Input, InputState, PlayerId};

use super::channel::Channel;
use super::messages::{Hello, Identity, LARGEST_LOAD, MESSAGE, MOST_VALUES, ToClient, ToServer, input_of};
use super::pacing::Pacing;
use super::peer::most_ahead;
use super::{Guest, Network};
use crate::Session;

/// The most bytes in a server's message.
const LARGEST_STATE: usize = 256 << 20;
/// The silence after which a connection counts as lost.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);
/// The time between two attempts to connect again, and the time after which they are given up.
const RETRY: Duration = Duration::from_millis(500);
const GIVE_UP: Duration = Duration::from_secs(15);
/// The time between two measurements of the round trip.
const PING_INTERVAL: Duration = Duration::from_millis(250);
/// How long an acknowledgement waits for input to go with.
const PATIENCE: Duration = Duration::from_millis(100);
/// The most seconds of confirmed ticks that one update plays. A client that is further behind starts from a new state.
const MOST_BEHIND: u64 = 10;

/// Why a client's time in a match is over.
pub(super) enum Ending {
    /// The match has ended, or the player has left it.
    Over,
    /// The match could not be joined, or was lost, for this cause.
    Failed(String),
}

/// Own input that has been sent and is in no confirmed tick yet.
struct Sent {
    /// How many inputs were sent before this one.
    index: u64,
    position: u64,
    input: Input,
}

pub(super) struct Client {
    network: Rc<dyn Network>,
    invitation: String,
    hello: Hello,
    /// The connection, unless it has been lost and the next attempt is not due.
    channel: Option<Channel>,
    /// When the connection was lost, until a new one has brought a state, and when the last attempt was made.
    lost_at: Option<Duration>,
    tried_at: Duration,
    /// The position of the last confirmed tick, once this connection has brought a state.
    confirmed: Option<u64>,
    /// The position that is shown.
    shown: u64,
    is_host: bool,
    is_ready: bool,
    /// Whether a state has been asked for, as this client's hash was not the server's.
    is_desynced: bool,
    sent: VecDeque<Sent>,
    inputs: u64,
    pacing: Pacing,
    pinged_at: Duration,
    pings: Vec<(u8, u32)>,
    /// The game as it was before the match, from the moment of the first state on.
    pub(super) before: Option<Save>,
}

impl Client {
    /// Starts to connect.
    pub(super) fn new(network: Rc<dyn Network>, invitation: String, guest: Guest, session: &Session) -> Self {
        let Guest { name, is_spectator, token } = guest;
        let (game, token) = (Identity::of(session.cartridge()), token.unwrap_or_else(|| network.secret()));
        let hello = Hello { game, token, name, is_spectator, number: None, values: Vec::new() };
        let (channel, lost_at, tried_at, confirmed, sent, pacing, pinged_at, pings, before) = Default::default();
        let [is_host, is_ready, is_desynced] = [false; 3];
        let mut this = Self {
            network,
            invitation,
            hello,
            channel,
            lost_at,
            tried_at,
            confirmed,
            shown: 0,
            is_host,
            is_ready,
            is_desynced,
            sent,
            inputs: 0,
            pacing,
            pinged_at,
            pings,
            before,
        };
        this.connect(session);
        this
    }

    fn connect(&mut self, session: &Session) {
        self.tried_at = self.network.now();
        self.hello.values = session.declared_values(MOST_VALUES);
        let channel = self.channel.insert(Channel::new(self.network.connect(&self.invitation), self.tried_at));
        channel.send(&ToServer::Engine(self.network.engine().into()));
        channel.send(&ToServer::Hello(self.hello.clone().into()));
        channel.flush(self.tried_at, PATIENCE);
    }

    fn send(&mut self, message: &ToServer) {
        self.channel.iter_mut().for_each(|channel| channel.send(message));
    }

    /// The position of the last confirmed tick, while the client is in the match.
    pub(super) fn confirmed(&self) -> Option<u64> {
        self.confirmed
    }

    /// Whether the server has yet to be told that this connection has its state. Input that is given now counts from
    /// the player's first tick.
    pub(super) fn is_new(&self) -> bool {
        !self.is_ready
    }

    /// Takes in all that the server has sent, but no tick that would take the session past the position `limit`.
    pub(super) fn receive(&mut self, session: &mut Session, limit: u64) -> Result<(), Ending> {
        let now = self.network.now();
        if self.channel.is_none() && now >= self.tried_at + RETRY {
            self.connect(session);
        }
        let Some(mut channel) = self.channel.take() else { return Ok(()) };
        channel.pump(now).map_err(Ending::Failed)?;
        let mut trouble = channel.closed.clone().map(|(_, cause)| cause);
        trouble = trouble.or((channel.stalled_for(now) > LONGEST_SILENCE).then(|| "the server does not answer".into()));
        channel
            .round_trip
            .take()
            .filter(|_| self.confirmed.is_some())
            .into_iter()
            .for_each(|it| self.pacing.measure(it));
        let most = session.position()
            + MOST_BEHIND * u64::from(session.game.pace().max(session.cartridge().manifest.tick_rate));
        while session.position() < limit
            && let Some(message) = channel.next(LARGEST_STATE).map_err(Ending::Failed)?
        {
            self.take_in(message, &mut channel, session)?;
            if session.position() > most {
                trouble = Some("this machine cannot keep up".into());
                break;
            }
        }
        match trouble.filter(|_| session.position() < limit) {
            None => self.channel = Some(channel),
            Some(cause) if self.before.is_none() || now > *self.lost_at.get_or_insert(now) + GIVE_UP => {
                return Err(Ending::Failed(cause));
            }
            Some(_) => {
                (self.confirmed, self.is_ready, self.is_desynced, self.inputs) = (None, false, false, 0);
                self.sent.clear();
            }
        }
        Ok(())
    }

    fn take_in(&mut self, message: ToClient, channel: &mut Channel, session: &mut Session) -> Result<(), Ending> {
        match (message, self.confirmed) {
            // The server may have given up on a connection that was only asleep, and then this is a loss like any other.
            (ToClient::Refused(_), Some(_)) => {}
            (ToClient::Refused(cause), None) => return Err(Ending::Failed(cause)),
            (ToClient::Welcome { room }, _) => {
                // The link that opens a new room is not the one that leads back to it.
                let folder = self.invitation.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
                if let Some(server) =
                    folder.strip_suffix(super::NEW_ROOM).filter(|_| room.bytes().all(|it| it.is_ascii_hexdigit()))
                {
                    self.invitation = format!("{server}{room}/");
                    session.log.note(format!("others can join at {}", self.invitation));
                }
                self.is_host = false;
            }
            (ToClient::Host, _) => {
                self.is_host = true;
                session.set_host(true);
                channel.send(&ToServer::Slots(session.slots()));
            }
            (ToClient::State { position, save, number }, _) => {
                self.load(position, &save, session).map_err(Ending::Failed)?;
                session.resume_as(number.and_then(|it| self.player(it, session)));
            }
            (ToClient::Joined { number }, Some(_)) => {
                session.join_as(self.player(number, session), &self.hello.values);
            }
            (ToClient::Tick { events, inputs }, Some(confirmed)) => {
                input_of(&events, session.cartridge()).and_then(|input| session.play(input)).map_err(Ending::Failed)?;
                self.confirmed = Some(confirmed + 1);
                self.sent.retain(|it| it.index >= inputs || it.position > confirmed + 1);
                if let Some((slot, bytes)) = session.take_load(LARGEST_LOAD) {
                    channel.send(&ToServer::Load { slot: (slot.owner, slot.name), save: bytes.into() });
                }
            }
            (ToClient::Check { hash, pings }, Some(_)) => {
                self.pings = pings;
                if !self.is_desynced && session.game.hash() != hash {
                    self.is_desynced = true;
                    session.distrust();
                    channel.send(&ToServer::Desync);
                }
            }
            (ToClient::End { hash }, _) if hash != session.game.hash() => {
                return Err(Ending::Failed(format!(
                    "the match has ended in a desync, at tick {}",
                    session.game.tick()
                )));
            }
            (ToClient::End { .. }, _) => return Err(Ending::Over),
            _ => return Err(Ending::Failed(MESSAGE.invalid("it is out of turn"))),
        }
        Ok(())
    }

    /// The player who has a number, which this client asks for again if it has to come back.
    fn player(&mut self, number: u8, session: &Session) -> Option<PlayerId> {
        self.hello.number = Some(number);
        PlayerId::numbered(number.into(), session.cartridge().manifest.players)
    }

    /// Leaves the match.
    pub(super) fn leave(mut self) {
        self.send(&ToServer::Goodbye);
        self.channel.iter_mut().for_each(|channel| channel.flush(self.network.now(), PATIENCE));
    }

    /// Goes on from the server's state.
    fn load(&mut self, position: u64, bytes: &[u8], session: &mut Session) -> Result<(), String> {
        let save = Save::from_bytes(bytes).and_then(|it| {
            if position < 1 << 62 { Ok(it) } else { Err(MESSAGE.invalid("its position is out of range")) }
        })?;
        let mut own = std::mem::take(&mut self.is_desynced).then(|| session.game.twin());
        self.before.get_or_insert_with(|| session.game.save_without_player());
        session.enter_match(&save)?;
        session.set_host(self.is_host);
        if let Some(part) =
            own.take_if(|it| it.tick() == session.game.tick()).and_then(|it| it.difference(&session.game))
        {
            session.log.warn(format!(
                "a desync has been repaired at tick {}: {part} was not as on the server",
                session.game.tick()
            ));
        }
        self.shown = if self.confirmed.is_some() { self.shown.max(position) } else { position };
        (self.confirmed, self.lost_at) = (Some(position), None);
        Ok(())
    }

    /// Moves on to the next position to show. If there is one, this gives the position for input that is made now.
    pub(super) fn advance(&mut self, session: &Session) -> Option<u64> {
        let pace = session.game.pace();
        let next = self.pacing.next(self.confirmed?, self.shown, (pace, most_ahead(session.cartridge())));
        (std::mem::replace(&mut self.shown, next) < next).then(|| next + self.pacing.input_delay(pace))
    }

    /// Sends own input for the tick that ends at a position.
    pub(super) fn give(&mut self, position: u64, input: Input) {
        if !input.is_empty() && self.confirmed.is_some() {
            self.send(&ToServer::Input { position, events: SavedEvent::from_input(input.iter().cloned()) });
            self.sent.push_back(Sent { index: self.inputs, position, input });
            self.inputs += 1;
        }
    }

    /// The state that the player's input will be in after a position, by all that has been given.
    pub(super) fn input_state(&self, session: &Session, position: u64) -> InputState {
        let mut state =
            session.own_player().map_or(InputState::IDLE, |it| session.game.world().players[it].input.clone());
        self.sent.iter().filter(|it| it.position <= position).for_each(|it| state.latch(it.input.iter()));
        state
    }

    /// Sends what is due, and brings the session's prediction to the position that is to be shown.
    pub(super) fn conclude(&mut self, session: &mut Session) {
        let now = self.network.now();
        if let Some(confirmed) = self.confirmed {
            if !std::mem::replace(&mut self.is_ready, true) {
                self.send(&ToServer::Ready);
            } else if now >= self.pinged_at + PING_INTERVAL {
                self.pinged_at = now;
                self.send(&ToServer::Ping { milliseconds: self.pacing.round_trip().as_millis() as u32 });
            }
            self.channel.iter_mut().for_each(|channel| channel.flush(now, PATIENCE));
            // Other players are taken to go on as they are. Own input that is late counts as soon as it can.
            let mut guesses = vec![Input::new(); self.shown.saturating_sub(confirmed) as usize];
            for (sent, player) in self.sent.iter().filter_map(|it| Some((it, session.own_player()?))) {
                if let Some(guess) = guesses.get_mut(sent.position.saturating_sub(confirmed + 1) as usize) {
                    guess.extend(sent.input.iter().map(|it| it.clone().of(player)));
                }
            }
            session.predict(&guesses);
        } else {
            self.channel.iter_mut().for_each(|channel| channel.flush(now, PATIENCE));
        }
    }

    /// How the connection stands, for scripts to show.
    pub(super) fn connection(&self, session: &Session) -> Connection {
        let state = match (self.confirmed, session.own_player()) {
            (None, _) if self.before.is_none() => ConnectionState::Connecting,
            (None, _) => ConnectionState::Reconnecting,
            (_, None) => ConnectionState::Spectating,
            _ => ConnectionState::Playing,
        };
        let pings = self
            .pings
            .iter()
            .filter_map(|&(number, ping)| Some((PlayerId::numbered(number.into(), PlayerId::MOST)?, ping)));
        let ping = self.pacing.round_trip().as_millis() as u32;
        Connection { state, error: None, invitation: Some(self.invitation.clone()), ping, pings: pings.collect() }
    }
}
