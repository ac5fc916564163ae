//! One match on a server: its game, its clock, and the clients that play and watch it.

mod host;
mod joining;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use runewheel_game::wire::SavedEvent;
use runewheel_game::{Cartridge, Save};
use runewheel_world::{Input, InputEvent, PlayerData, PlayerId, Presence};
use serde_bytes::ByteBuf;

use self::host::Host;
use super::Network;
use super::messages::{MESSAGE, ToClient, ToServer};
use super::peer::{Endpoint, Peer, StateDue};
use crate::{LogEntry, Session, SessionOptions, Start};

/// The ticks between two checks of the clients' states.
const CHECK_INTERVAL: u64 = 30;
/// The most time that the clock makes up after a stall.
const CATCH_UP: Duration = Duration::from_millis(250);
/// How many times as long as it took to make a state the next one waits, and the least that it does. That bounds what
/// clients can cost by joining again and again.
const STATE_PAUSE: (u32, Duration) = (10, Duration::from_millis(100));

/// How a room's game starts, and what is kept of it.
#[derive(Default)]
pub struct RoomOptions {
    /// The save file to start from, without its copy of the player's data. Without one, the game starts afresh.
    pub save: Option<Vec<u8>>,
    /// The random seed of a fresh game. Without one, it is random.
    pub seed: Option<u64>,
    /// The values that have been given to the game's own flags.
    pub flags: BTreeMap<String, String>,
    /// The ticks after which the match ends. Its clock then also runs while nobody is connected.
    pub ticks: Option<u64>,
    /// Whether to keep a recording.
    pub records: bool,
    /// The token of the only client that may be the host. Without one, the first player to come is.
    pub host: Option<u128>,
}

/// What every room of a server has the use of.
pub(super) struct ServerContext {
    pub(super) cartridge: Rc<Cartridge>,
    pub(super) network: Rc<dyn Network>,
    /// The connections of clients that have been dismissed.
    pub(super) lingering: Vec<Endpoint>,
}

pub(super) struct Room {
    options: RoomOptions,
    log: Rc<dyn Fn(LogEntry)>,
    /// The game. It begins when the host has come, as its variables may read their data.
    pub(super) session: Option<Session>,
    peers: Vec<Peer>,
    host: Host,
    /// When the next tick is due, while the clock runs.
    due: Option<Duration>,
    /// When a state may next be made, and when a client may next be given a player.
    next_state: Duration,
    next_join: Duration,
    /// The events of the next tick that no client has sent.
    news: Input,
    /// Since when nobody has been connected.
    pub(super) empty_since: Option<Duration>,
    pub(super) is_over: bool,
}

impl Room {
    pub(super) fn new(options: RoomOptions, log: Rc<dyn Fn(LogEntry)>) -> Self {
        let (session, peers, host, due, next_state, next_join, news, empty_since) = Default::default();
        Self { options, log, session, peers, host, due, next_state, next_join, news, empty_since, is_over: false }
    }

    /// How many ticks have been played.
    fn position(&self) -> u64 {
        self.session.as_ref().map_or(0, Session::position)
    }

    /// Starts the game with the host's data, or starts it afresh if no tick has been played.
    fn begin(&mut self, data: PlayerData, with: &ServerContext) -> Result<(), String> {
        let seed = self.options.seed.unwrap_or_else(|| with.network.secret() as u64);
        let save = self.options.save.as_deref().map(Save::from_bytes).transpose()?;
        let (network, log) = (Rc::clone(&with.network), Rc::clone(&self.log));
        let options = SessionOptions {
            records: self.options.records,
            flags: self.options.flags.clone(),
            clock: Some(Box::new(move || network.date())),
            match_data: Some(data),
            ..SessionOptions::default()
        };
        let start = save.map_or(Start::Seed(seed), |save| Start::Save(save.into()));
        let session = Session::new(Rc::clone(&with.cartridge), start, options, move |it| log(it));
        let mut session = session.map_err(|cause| cause.into_text())?;
        self.fail_requests(session.take_save_requests(), "a match cannot save or load before its first tick");
        self.session = Some(session);
        self.peers.iter_mut().for_each(|peer| peer.state_due = StateDue::Now);
        Ok(())
    }

    /// Reads the clients, plays the ticks that are due, and answers.
    pub(super) fn update(&mut self, with: &mut ServerContext) {
        let now = with.network.now();
        for at in (0..self.peers.len()).rev() {
            if let Err(cause) = self.listen_to(at, now, with) {
                let peer = self.peers.remove(at);
                let who = peer.player.map_or("a spectator".into(), |it| format!("player {}", it.number()));
                (self.log)(LogEntry::Note(format!("{who} is gone: {cause}")));
                with.lingering.push(
                    peer.endpoint
                        .dismiss(&ToClient::Refused(format!("the server has dropped this game, as {cause}")), now),
                );
            }
        }
        self.keep_host(now);
        self.send_states(with);
        self.empty_since = self.peers.is_empty().then(|| self.empty_since.unwrap_or(now));
        self.due = self.runs().then(|| self.due.map_or(now, |due| due.max(now.saturating_sub(CATCH_UP))));
        while let Some((due, session)) = self.due.filter(|&due| due <= now && !self.is_over).zip(self.session.as_ref())
        {
            if session.is_over() || self.options.ticks.is_some_and(|ticks| session.position() >= ticks) {
                return self.close(with);
            }
            self.due = Some(due + Duration::from_secs(1) / session.game.pace());
            self.tick(with);
        }
        self.peers.iter_mut().for_each(|it| it.endpoint.channel.flush(now, Duration::ZERO));
    }

    /// Whether the clock runs. It starts with the host, and stands still once the last player's leaving has been played.
    fn runs(&self) -> bool {
        match self.session.as_ref().filter(|it| it.position() > 0) {
            None => self.peers.iter().any(|it| it.is_host() && it.can_play()),
            Some(it) => {
                self.options.ticks.is_some()
                    || !self.peers.is_empty()
                    || it.game.world().players.people().next().is_some()
            }
        }
    }

    /// Ends the match for everyone.
    pub(super) fn close(&mut self, with: &mut ServerContext) {
        // Everyone is to end in the last state.
        (self.is_over, self.next_state) = (true, Duration::ZERO);
        self.send_states(with);
        let end = self
            .session
            .as_ref()
            .map_or(ToClient::Refused("the match is over".into()), |it| ToClient::End { hash: it.game.hash() });
        with.lingering.extend(self.peers.drain(..).map(|it| it.endpoint.dismiss(&end, with.network.now())));
    }

    /// Takes in all that one client has sent. The error says why it is dropped.
    fn listen_to(&mut self, at: usize, now: Duration, with: &ServerContext) -> Result<(), String> {
        let (position, pace) = (self.position(), self.session.as_ref().map_or(0, |it| it.game.pace()));
        let was_lost = self.peers[at].endpoint.channel.closed.is_some();
        self.peers[at].endpoint.pump(now, pace)?;
        loop {
            let peer = &mut self.peers[at];
            match peer.endpoint.channel.next(peer.largest_message())? {
                None => break,
                Some(ToServer::Ready) if peer.state_size.is_some() => peer.is_ready = true,
                Some(ToServer::Input { position: ends_at, events }) => {
                    peer.queue(ends_at, &events, position, &with.cartridge)?
                }
                Some(ToServer::Ping { milliseconds }) => peer.ping = milliseconds,
                Some(ToServer::Desync) => {
                    (peer.is_desynced, peer.state_due) = (true, peer.state_due.max(StateDue::Soon))
                }
                Some(ToServer::Slots(slots)) if std::mem::take(&mut peer.owes_slots) => {
                    self.take_slots(at, slots, with)?
                }
                Some(ToServer::Load { slot, save }) if peer.loads_asked > 0 => {
                    peer.loads_asked -= 1;
                    self.load(slot, &save);
                }
                Some(ToServer::Goodbye) => return Err("they have left".into()),
                Some(_) => return Err(MESSAGE.invalid("it is out of turn")),
            }
        }
        // A player whose connection is lost lets go of everything while the room waits for them.
        let peer = &self.peers[at];
        if let Some((player, session)) =
            peer.player.zip(self.session.as_ref()).filter(|_| !was_lost && peer.endpoint.channel.closed.is_some())
        {
            self.news.extend(session.game.world().players[player].input.releases().map(|it| it.of(player)));
        }
        peer.check(now)
    }

    /// Sends the state to each client that is due one.
    fn send_states(&mut self, with: &ServerContext) {
        let (Some(session), now, mut state) = (&self.session, with.network.now(), None) else { return };
        let least = if now >= self.next_state { StateDue::Soon } else { StateDue::Now };
        let mut repairs_host = false;
        for peer in self.peers.iter_mut().filter(|it| it.state_due >= least && !it.owes_slots) {
            repairs_host |= std::mem::take(&mut peer.is_desynced) && peer.is_host();
            let save: &ByteBuf = state.get_or_insert_with(|| session.game.save().to_bytes().into());
            let number = peer.player.map(|it| it.number() as u8);
            peer.send(&ToClient::State { position: session.position(), save: save.clone(), number });
            (peer.state_due, peer.state_size) = (StateDue::No, Some(save.len()));
        }
        if state.is_some() {
            self.next_state = now + STATE_PAUSE.1.max((with.network.now() - now) * STATE_PAUSE.0);
        }
        // A host stores nothing of a state that it knows to be wrong.
        if repairs_host {
            self.fail_awaited("the host's game had a desync");
        }
    }

    fn tick(&mut self, with: &mut ServerContext) {
        let Some(mut session) = self.session.take() else { return };
        let (mut input, position) = (std::mem::take(&mut self.news), session.position() + 1);
        let world = session.game.world();
        let leaving =
            Vec::from_iter(world.players.iter().filter(|it| it.1.presence == Presence::Leaving).map(|it| it.0));
        input.extend((!world.environment.is_online).then_some(InputEvent::Online(true)));
        self.assign_players(&session, with.network.now(), &mut input);
        input.extend(self.peers.iter_mut().flat_map(|peer| peer.take_input(position)));
        input.retain(|event| event.data().is_none_or(|change| self.host.note(change)));
        session.tell_time(&mut input);

        let events = SavedEvent::from_input(input.iter().cloned());
        let has_left = |id: PlayerId| leaving.contains(&id) || input.contains(&InputEvent::Leave.of(id));
        let leavers = Vec::from_iter(self.peers.extract_if(.., |it| it.player.is_some_and(has_left)));
        // Only a replay or a check of saves makes a tick fail, and a room has neither.
        _ = session.play(input);
        let pings = || Vec::from_iter(self.peers.iter().filter_map(|it| Some((it.player?.number() as u8, it.ping))));
        let check = position
            .is_multiple_of(CHECK_INTERVAL)
            .then(|| ToClient::Check { hash: session.game.hash(), pings: pings() });
        for peer in self.peers.iter_mut().filter(|it| it.state_size.is_some()) {
            peer.send(&ToClient::Tick { events: events.clone(), inputs: peer.inputs });
            check.iter().for_each(|check| peer.send(check));
        }
        for mut peer in leavers {
            peer.send(&ToClient::Tick { events: events.clone(), inputs: peer.inputs });
            with.lingering
                .push(peer.endpoint.dismiss(&ToClient::End { hash: session.game.hash() }, with.network.now()));
        }
        // Only the last load of a tick counts.
        let (mut loads, others): (Vec<_>, Vec<_>) =
            session.take_save_requests().into_iter().partition(|it| matches!(it, runewheel_game::SaveRequest::Load(_)));
        others.into_iter().chain(loads.pop()).for_each(|request| self.await_host(request));
        self.session = Some(session);
    }
}
