//! A player's way into a match, through it and out again: by a link, or by hosting one from the game's own menus.

use std::rc::Rc;

use runewheel_game::{Connection, MatchRequest};
use runewheel_world::{ActionId, Input, InputEvent, InputState};

use super::client::{Client, Ending};
use super::peer::most_ahead;
use super::{Guest, Network, RoomOptions, Server};
use crate::input::LocalPlayers;
use crate::{InputFile, Session};

/// What a session is to do in one update.
#[derive(PartialEq)]
pub(crate) enum OnlineStatus {
    /// Play by itself.
    Offline,
    /// Nothing more, as it is in a match or waits for one.
    Online,
    /// End, as the match that it was started for has. The error says why that was lost.
    Over(Result<(), String>),
}

/// All that lets a session be played online.
pub struct OnlinePlay {
    network: Rc<dyn Network>,
    guest: Guest,
    client: Option<Client>,
    /// The server of the match that this machine hosts, or has just hosted, after the link by which others join.
    server: Option<(String, Server)>,
    /// Whether the session was started for its match, so that it has no game to go back to.
    is_dedicated: bool,
    /// The last tick whose lines of the input file have been sent.
    file_tick: u64,
    /// The game's tick less the match's position, once that is known. A load changes it.
    offset: Option<u64>,
    /// The position of the last input from the player's devices. Later input must not overtake that.
    device_position: u64,
    /// The player's language and settings as they were last sent, with the session's count of jumps then.
    told: (InputState, u64),
}

impl OnlinePlay {
    /// Lets a game host and join matches.
    pub fn new(network: Rc<dyn Network>, guest: Guest) -> Self {
        Self {
            network,
            guest,
            client: None,
            server: None,
            is_dedicated: false,
            file_tick: 0,
            offset: None,
            device_position: 0,
            told: (InputState::IDLE, 0),
        }
    }

    /// Starts to join the match that a session has been started for. The session ends with that.
    pub fn join(&mut self, invitation: &str, session: &Session) {
        self.is_dedicated = true;
        self.connect(invitation.into(), session);
    }

    fn connect(&mut self, invitation: String, session: &Session) {
        self.client = Some(Client::new(Rc::clone(&self.network), invitation, self.guest.clone(), session));
    }

    /// Whether a match is being joined or played, so that time has to pass as it really does.
    pub fn is_active(&self) -> bool {
        self.client.is_some()
    }

    /// Makes the game as it stands the one room of a server on this machine, and joins that.
    fn host(&mut self, session: &Session) -> Result<(), String> {
        self.server = None;
        let listener = self.network.listen(&session.cartridge().manifest)?;
        let mut server = Server::new(Rc::clone(session.cartridge()), Rc::clone(&self.network), listener, |_| {});
        // A guest may connect before this machine's own client does.
        let host = Some(*self.guest.token.get_or_insert_with(|| self.network.secret()));
        let save = Some(session.game.save_without_player().to_bytes());
        let room = server.open_room(RoomOptions { save, host, ..RoomOptions::default() });
        session.log.note(format!("others can join at {}", server.invitation(&room)));
        self.connect(server.own_invitation(&room), session);
        self.server = Some((server.invitation(&room), server));
        Ok(())
    }

    /// Lets a tick's worth of real time pass. No tick takes the session past the position `limit`.
    pub(crate) fn update(
        &mut self,
        session: &mut Session,
        sources: (&InputFile, &mut LocalPlayers),
        limit: u64,
    ) -> OnlineStatus {
        let begun = match session.match_request.take().filter(|_| self.client.is_none() && !session.is_in_match()) {
            Some(MatchRequest::Host) => self.host(session).map_err(|cause| format!("cannot host a match: {cause}")),
            Some(MatchRequest::Join(invitation)) => {
                self.server = None;
                self.connect(invitation, session);
                Ok(())
            }
            None => Ok(()),
        };
        begun.unwrap_or_else(|error| Self::go_offline(session, Some(error)));
        self.server.iter_mut().for_each(|(_, it)| it.update());
        self.server.take_if(|(_, it)| it.is_over() && it.is_drained());
        let Some(mut client) = self.client.take() else { return OnlineStatus::Offline };
        if let Err(ending) = client.receive(session, limit) {
            return self.end(client, ending, session);
        }
        self.send_input(&mut client, session, sources);
        client.conclude(session);
        let mut connection = client.connection(session);
        connection.invitation = self.server.as_ref().map(|(link, _)| link.clone()).or(connection.invitation);
        session.game.local_mut().connection = connection;
        self.client = Some(client);
        // A game that has asked to join goes on until the match has answered, so that it can say what it waits for.
        if session.is_in_match() || self.is_dedicated || self.server.is_some() {
            OnlineStatus::Online
        } else {
            OnlineStatus::Offline
        }
    }

    fn send_input(
        &mut self,
        client: &mut Client,
        session: &mut Session,
        (file, devices): (&InputFile, &mut LocalPlayers),
    ) {
        let (Some(confirmed), tick) = (client.confirmed(), session.game.tick()) else { return };
        if client.is_new() {
            let (now, actions) = (client.input_state(session, confirmed), session.cartridge().manifest.input.len());
            client.give(
                confirmed,
                missed_input(file, tick, (self.offset.is_some() || !self.is_dedicated).then_some((&now, actions))),
            );
            (self.file_tick, self.device_position) = (tick, confirmed);
        }
        let offset = Some(tick.wrapping_sub(confirmed));
        self.file_tick = if std::mem::replace(&mut self.offset, offset) == offset { self.file_tick } else { tick };
        // A file's lines are known early and sent early, so that each counts at its own tick.
        let horizon = tick + most_ahead(session.cartridge());
        for ahead in self.file_tick + 1..=horizon {
            client.give(confirmed + ahead.saturating_sub(tick), own_input(file.at(ahead)));
        }
        self.file_tick = self.file_tick.max(horizon);
        if let Some(position) = client.advance(session).filter(|_| session.own_player().is_some()) {
            self.device_position = self.device_position.max(position);
            let now = client.input_state(session, self.device_position);
            let news = self.settings_news(session, &now);
            client.give(self.device_position, news.into_iter().chain(devices.take_own(session, &now)).collect());
            session
                .take_slot_news()
                .into_iter()
                .for_each(|change| client.give(position, vec![InputEvent::Data(change.into())]));
        }
    }

    /// The events that tell the match of this machine's language and settings, as far as it does not know them. `now` is
    /// the player's input there. What a script has chosen is not sent back, as it may have chosen otherwise since.
    fn settings_news(&mut self, session: &mut Session, now: &InputState) -> Input {
        if std::mem::replace(&mut self.told.1, session.jumps) != session.jumps {
            self.told.0.clone_from(now);
        }
        session.settings.chosen.drain(..).for_each(|event| self.told.0.apply(&event));
        let news = Vec::from_iter(session.settings.news(&self.told.0, session.cartridge()));
        news.iter().for_each(|event| self.told.0.apply(event));
        news
    }

    /// Leaves a match that is over, and brings back the game from before it.
    fn end(&mut self, client: Client, ending: Ending, session: &mut Session) -> OnlineStatus {
        self.server.iter_mut().for_each(|(_, it)| it.close());
        let error = match (ending, &client.before) {
            (Ending::Over, _) => None,
            (Ending::Failed(cause), None) => Some(format!("cannot join the match: {cause}")),
            (Ending::Failed(cause), Some(_)) => Some(format!("the connection to the match is lost: {cause}")),
        };
        if self.is_dedicated {
            return OnlineStatus::Over(error.map_or(Ok(()), Err));
        } else if let Some(Err(cause)) = client.before.map(|save| session.leave_match(&save)) {
            return OnlineStatus::Over(Err(cause));
        }
        Self::go_offline(session, error);
        OnlineStatus::Offline
    }

    fn go_offline(session: &mut Session, error: Option<String>) {
        error.iter().for_each(|error| session.log.warn(error.clone()));
        session.game.local_mut().connection = Connection { error, ..Connection::default() };
    }

    /// Leaves any match. The guests of one that this machine hosts are told that it is over.
    pub fn finish(&mut self) {
        self.client.take().into_iter().for_each(Client::leave);
        self.server.iter_mut().for_each(|(_, it)| it.finish());
    }
}

/// The events of a tick's input that a client can give.
fn own_input(mut input: Input) -> Input {
    input.retain(|event| !matches!(event, InputEvent::Join(_) | InputEvent::Clock(_) | InputEvent::Of(..)));
    input
}

/// What a file's lines up to a tick come to, for a player who joins then. For one who was there, it is only how that
/// differs from their input in the match, in a game of so many actions.
fn missed_input(file: &InputFile, tick: u64, earlier: Option<(&InputState, usize)>) -> Input {
    let mut state = InputState::IDLE;
    file.until(tick).for_each(|input| state.latch(input.iter()));
    state.queue.clear();
    let Some((now, actions)) = earlier.filter(|_| !file.is_empty()) else { return state.to_events() };
    let changed = (0..actions as u32).map(ActionId).filter(|&id| state.action(id).held != now.action(id).held);
    let others =
        state.to_events().into_iter().filter(|it| matches!(it, InputEvent::Strength(..) | InputEvent::Mouse(_)));
    changed.map(|id| InputEvent::button(id, state.action(id).held)).chain(others).collect()
}
