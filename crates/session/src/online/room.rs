//! One match on a server: its game, its clock, and the clients that play and watch it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use runewheel_game::wire::SavedEvent;
use runewheel_game::{Cartridge, Save, SaveRequest};
use runewheel_world::{DataChange, DataKey, Input, InputEvent, PlayerData, PlayerId, Presence};
use serde_bytes::ByteBuf;

use super::Network;
use super::messages::{Hello, LARGEST_LOAD, LARGEST_MESSAGE, MESSAGE, ToClient, ToServer};
use super::peer::{Connection, Peer};
use crate::{LogEntry, Session, SessionOptions, Start};

/// The most clients of one room, besides its players.
const MOST_SPECTATORS: usize = 32;
/// The ticks between two checks of the clients' states.
const CHECK_INTERVAL: u64 = 30;
/// The most time that the clock makes up after a stall.
const CATCH_UP: Duration = Duration::from_millis(250);
/// The least time between two states that one client is sent at its own wish. Making one takes as long as a save.
const STATE_INTERVAL: Duration = Duration::from_secs(1);
/// The most save slots that a host can tell of.
const MOST_SLOTS: usize = 1000;

/// How a room's game starts, and what is kept of it.
#[derive(Default)]
pub struct RoomOptions {
    /// The save to start from, without its copy of the player's data. Without one, the game starts afresh.
    pub save: Option<Save>,
    /// The random seed of a fresh game. Without one, it is random.
    pub seed: Option<u64>,
    /// The values that have been given to the game's own flags.
    pub flags: BTreeMap<String, String>,
    /// The ticks after which the match ends. Its clock then also runs while nobody is connected.
    pub ticks: Option<u64>,
    /// Whether to keep a recording.
    pub records: bool,
}

/// What every room of a server has the use of.
pub(super) struct Facilities {
    pub(super) cartridge: Rc<Cartridge>,
    pub(super) network: Rc<dyn Network>,
    /// The connections of clients that have been dismissed.
    pub(super) lingering: Vec<Connection>,
}

pub(super) struct Room {
    options: RoomOptions,
    log: Rc<dyn Fn(LogEntry)>,
    /// The game. It begins when the first player comes, as its variables may read their persistent values.
    pub(super) session: Option<Session>,
    peers: Vec<Peer>,
    /// The token of the room's first player, who is its host for good.
    host: Option<u128>,
    /// When the next tick is due, while the clock runs.
    due: Option<Duration>,
    /// The events of the next tick that no client has sent.
    news: Input,
    /// The save slot that the game has asked to load, until the host has sent it.
    wanted_load: Option<DataKey>,
    /// Since when nobody has been connected.
    pub(super) empty_since: Option<Duration>,
    pub(super) is_over: bool,
}

/// The persistent values that a client has brought, as a player's.
fn values_of(hello: &Hello, player: PlayerId) -> impl Iterator<Item = DataChange> {
    hello.values.iter().filter_map(move |((owner, name), value)| {
        let key = DataKey { owner: owner.clone(), name: name.clone() }.moved(PlayerId::FIRST, player)?;
        Some(DataChange::Value(key, Some(value.clone().into())))
    })
}

impl Room {
    pub(super) fn new(options: RoomOptions, log: Rc<dyn Fn(LogEntry)>) -> Self {
        let (session, peers, host, due, news, wanted_load, empty_since) = Default::default();
        Self { options, log, session, peers, host, due, news, wanted_load, empty_since, is_over: false }
    }

    /// Starts the game with the first player's persistent values, unless it has been started.
    pub(super) fn begin(&mut self, hello: Option<&Hello>, with: &Facilities) -> Result<&mut Session, String> {
        if let Some(session) = self.session.take() {
            return Ok(self.session.insert(session));
        }
        let mut data = PlayerData::default();
        hello.into_iter().flat_map(|it| values_of(it, PlayerId::FIRST)).for_each(|change| data.apply(&change));
        let seed = self.options.seed.unwrap_or_else(|| with.network.secret() as u64);
        let start = self.options.save.take().map_or(Start::Seed(seed), |save| Start::Save(save.into()));
        let (network, log) = (Rc::clone(&with.network), Rc::clone(&self.log));
        let options = SessionOptions {
            records: self.options.records,
            flags: self.options.flags.clone(),
            clock: Some(Box::new(move || network.date())),
            match_data: Some(data),
            ..SessionOptions::default()
        };
        let session = Session::new(Rc::clone(&with.cartridge), start, options, move |it| log(it));
        Ok(self.session.insert(session.map_err(|cause| cause.into_text())?))
    }

    /// Lets a client in. One that the room knows takes the place of its earlier connection.
    pub(super) fn admit(&mut self, name: &str, connection: Connection, mut hello: Hello, with: &mut Facilities) {
        let (now, manifest) = (with.network.now(), &with.cartridge.manifest);
        hello.values.retain(|((owner, name), _)| owner.is_empty() && manifest.online.values.contains(name));
        let earlier = self.peers.iter().position(|it| it.hello.token == hello.token).map(|at| self.peers.remove(at));
        let spectators = self.peers.iter().filter(|it| it.hello.is_spectator).count();
        let refusal = if self.is_over {
            Some("the match is over".into())
        } else if self.peers.len() >= manifest.players as usize + MOST_SPECTATORS
            || (hello.is_spectator && spectators >= MOST_SPECTATORS)
        {
            Some("the match is full".into())
        } else {
            (!hello.is_spectator).then(|| self.begin(Some(&hello), with).err()).flatten()
        };
        if let Some(cause) = refusal {
            return with.lingering.push(connection.dismiss(&ToClient::Refused(cause), now));
        }
        let is_host = !hello.is_spectator && *self.host.get_or_insert(hello.token) == hello.token;
        let mut peer = Peer::new(connection, hello, is_host);
        peer.send(&ToClient::Welcome { room: name.into(), is_host });
        peer.player = earlier.and_then(|it| it.player);
        self.peers.push(peer);
    }

    /// Reads the clients, plays the ticks that are due, and answers.
    pub(super) fn update(&mut self, with: &mut Facilities) {
        let now = with.network.now();
        for at in (0..self.peers.len()).rev() {
            if let Err(cause) = self.listen_to(at, now, &with.cartridge) {
                let peer = self.peers.remove(at);
                let who = peer.player.map_or("a spectator".into(), |it| format!("player {}", it.number()));
                (self.log)(LogEntry::Note(format!("{who} is gone: {cause}")));
                with.lingering.push(
                    peer.connection
                        .dismiss(&ToClient::Refused(format!("the server has dropped this game, as {cause}")), now),
                );
            }
        }
        self.send_states(now);
        self.empty_since = self.peers.is_empty().then(|| self.empty_since.unwrap_or(now));
        let has_player = self.peers.iter().any(|it| it.player.is_some() || (it.is_ready && !it.hello.is_spectator));
        let keeps_going = self.due.is_some() && (self.options.ticks.is_some() || !self.peers.is_empty());
        self.due =
            (has_player || keeps_going).then(|| self.due.map_or(now, |due| due.max(now.saturating_sub(CATCH_UP))));
        while let Some((due, session)) = self.due.filter(|&due| due <= now && !self.is_over).zip(self.session.as_ref())
        {
            if session.is_over() || self.options.ticks.is_some_and(|ticks| session.position() >= ticks) {
                return self.close(with);
            }
            self.due = Some(due + Duration::from_secs(1) / session.game.pace());
            self.tick(with);
        }
        self.peers.iter_mut().for_each(|it| it.connection.channel.flush(now, Duration::ZERO));
    }

    /// Ends the match for everyone.
    pub(super) fn close(&mut self, with: &mut Facilities) {
        let now = with.network.now();
        self.is_over = true;
        // Everyone is to end in the last state.
        self.peers.iter_mut().for_each(|peer| peer.last_state = None);
        self.send_states(now);
        let end = self
            .session
            .as_ref()
            .map_or(ToClient::Refused("the match is over".into()), |it| ToClient::End(it.game.hash()));
        with.lingering.extend(self.peers.drain(..).map(|it| it.connection.dismiss(&end, now)));
    }

    /// Takes in all that one client has sent. The error says why it is dropped.
    fn listen_to(&mut self, at: usize, now: Duration, cartridge: &Cartridge) -> Result<(), String> {
        let (position, pace) = self.session.as_ref().map_or((0, 0), |it| (it.position(), it.game.pace()));
        self.peers[at].connection.pump(now, pace)?;
        loop {
            let peer = &mut self.peers[at];
            let may_load = peer.is_host && self.wanted_load.is_some();
            match peer.connection.channel.next(LARGEST_MESSAGE + if may_load { LARGEST_LOAD } else { 0 })? {
                None => return peer.check_backlog(),
                Some(ToServer::Ready) if peer.last_state.is_some() => peer.is_ready = true,
                Some(ToServer::Input(ends_at, events)) => peer.queue(ends_at, &events, position, cartridge)?,
                Some(ToServer::Ping(ping)) => peer.ping = ping,
                Some(ToServer::Desync) => peer.needs_state = true,
                Some(ToServer::Load((owner, name), bytes)) if peer.is_host => {
                    self.load(DataKey { owner, name }, &bytes)
                }
                Some(_) => return Err(MESSAGE.invalid("it is out of turn")),
            }
        }
    }

    /// Goes on from the host's save, if the game has asked for that.
    fn load(&mut self, slot: DataKey, bytes: &[u8]) {
        let Some(session) = self.session.as_mut().filter(|_| self.wanted_load.take_if(|it| *it == slot).is_some())
        else {
            return;
        };
        let error = Save::from_bytes(bytes).and_then(|save| session.load_into_match(&save)).err();
        for peer in self.peers.iter_mut().filter(|_| error.is_none()) {
            (peer.needs_state, peer.last_state) = (true, peer.last_state.map(|(_, size)| (Duration::ZERO, size)));
            self.news.extend(peer.player.map(|player| InputEvent::Join(peer.hello.name.clone()).of(player)));
        }
        self.news.push(InputEvent::Data(DataChange::Loaded(slot, error).into()));
    }

    /// Sends the state to each client that needs it, unless that has only just had one.
    fn send_states(&mut self, now: Duration) {
        let (Some(session), mut state) = (&self.session, None) else { return };
        let is_due = |peer: &Peer| peer.last_state.is_none_or(|(at, _)| at.is_zero() || now >= at + STATE_INTERVAL);
        for peer in self.peers.iter_mut().filter(|it| it.needs_state && is_due(it)) {
            let bytes: &ByteBuf = state.get_or_insert_with(|| session.game.save().to_bytes().into());
            peer.send(&ToClient::State(session.position(), bytes.clone()));
            peer.player.into_iter().for_each(|it| peer.send(&ToClient::Seat(it.number() as u8, true)));
            (peer.needs_state, peer.last_state) = (false, Some((now, bytes.len())));
        }
    }

    /// Gives a player to each client that waits for one, and takes out each player whose client has gone.
    fn seat(&mut self, session: &Session, input: &mut Input) {
        let (world, most) = (session.game.world(), session.cartridge().manifest.players);
        for at in 0..self.peers.len() {
            let (peer, is_taken) = (&self.peers[at], |id| self.peers.iter().any(|it| it.player == Some(id)));
            if !peer.is_ready || peer.hello.is_spectator || peer.player.is_some() {
                continue;
            }
            // Player 1 is in the game before there is a match, and the first to come takes them over.
            let first = Some(PlayerId::FIRST).filter(|&it| session.position() == 0 && !is_taken(it));
            let former = peer.hello.number.and_then(|it| PlayerId::numbered(it.into(), most));
            let former = former.filter(|&it| !is_taken(it));
            // One who is back at once waits for a tick, in which their earlier self leaves.
            let wanted = former.and_then(|own| world.players.vacancy(most, |it| it != own));
            let Some(player) =
                first.or(wanted).or_else(|| world.players.vacancy(most, is_taken).filter(|_| former.is_none()))
            else {
                continue;
            };
            let stale = world.data.values().keys().filter(|key| key.moved(player, player).is_some());
            let changes = stale.map(|key| DataChange::Value(key.clone(), None)).filter(|_| first.is_none());
            input.extend(changes.chain(values_of(&peer.hello, player)).map(|it| InputEvent::Data(it.into())));
            input.push(InputEvent::Join(peer.hello.name.clone()).of(player));
            (self.log)(LogEntry::Note(format!("player {} has joined in tick {}", player.number(), world.tick() + 1)));
            self.peers[at].player = Some(player);
            self.peers[at].send(&ToClient::Seat(player.number() as u8, false));
        }
        let people = world
            .players
            .iter()
            .filter(|(_, it)| matches!(it.presence, Presence::Present | Presence::Joining) && !it.is_bot);
        let gone = people.filter(|&(id, _)| id.0 < most && self.peers.iter().all(|it| it.player != Some(id)));
        input.extend(gone.map(|(id, _)| InputEvent::Leave.of(id)));
    }

    fn tick(&mut self, with: &mut Facilities) {
        let Some(mut session) = self.session.take() else { return };
        let (mut input, position) = (std::mem::take(&mut self.news), session.position() + 1);
        let world = session.game.world();
        let leaving =
            Vec::from_iter(world.players.iter().filter(|it| it.1.presence == Presence::Leaving).map(|it| it.0));
        input.extend((!world.environment.is_online).then_some(InputEvent::Online(true)));
        self.seat(&session, &mut input);
        input.extend(self.peers.iter_mut().flat_map(|peer| peer.take_input(position)));
        let is_full = world.data.slots().len() >= MOST_SLOTS;
        input.retain(|event| !(is_full && matches!(event.data(), Some(DataChange::Slot(_, Some(_))))));
        session.tell_time(&mut input);

        let events = SavedEvent::from_input(input.iter().cloned());
        let has_left = |id: PlayerId| leaving.contains(&id) || input.contains(&InputEvent::Leave.of(id));
        let leavers = Vec::from_iter(self.peers.extract_if(.., |it| it.player.is_some_and(has_left)));
        // Only a replay or a check of saves makes a tick fail, and a room has neither.
        _ = session.play(input);
        let pings = Vec::from_iter(self.peers.iter().filter_map(|it| Some((it.player?.number() as u8, it.ping))));
        let check = position.is_multiple_of(CHECK_INTERVAL).then(|| ToClient::Check(session.game.hash(), pings));
        for peer in self.peers.iter_mut().filter(|it| it.last_state.is_some()) {
            peer.send(&ToClient::Tick(events.clone(), peer.inputs));
            check.iter().for_each(|check| peer.send(check));
        }
        for mut peer in leavers {
            peer.send(&ToClient::Tick(events.clone(), peer.inputs));
            with.lingering.push(peer.connection.dismiss(&ToClient::End(session.game.hash()), with.network.now()));
        }
        session.take_save_requests().into_iter().for_each(|request| self.note_request(request));
        self.session = Some(session);
    }

    /// Expects the save that the game wants loaded. The host's machine keeps the saves, so without it they fail.
    fn note_request(&mut self, request: SaveRequest) {
        let cause = Some("the host has left the match".into());
        let receipt = match (self.peers.iter_mut().find(|it| it.is_host), request) {
            (Some(host), SaveRequest::Load(slot)) => {
                host.connection.allowance = host.connection.allowance.max(2.0 * LARGEST_LOAD as f64);
                return self.wanted_load = Some(slot);
            }
            (None, SaveRequest::Load(slot)) => DataChange::Loaded(slot, cause),
            (None, SaveRequest::Save(slot)) => DataChange::Saved(slot, cause),
            _ => return,
        };
        self.news.push(InputEvent::Data(receipt.into()));
    }
}
