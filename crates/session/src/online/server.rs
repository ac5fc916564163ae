//! A server: its rooms, and the clients that are on their way into one or out of it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use runewheel_game::Cartridge;

use super::messages::{Identity, ToClient};
use super::peer::Endpoint;
use super::room::{Room, RoomOptions, ServerContext};
use super::{Listener, Network};
use crate::{LogEntry, Session};

/// What stands for a room's name in the link that opens a new one.
pub const NEW_ROOM: &str = "new";
/// The most connections that have yet to say who they are, and the most that are being closed.
const MOST_STRANGERS: usize = 256;
/// How long a room that a client has opened stays while nobody is in it.
const VACANCY: Duration = Duration::from_secs(60);

/// A server of matches of one game.
pub struct Server {
    facilities: ServerContext,
    listener: Box<dyn Listener>,
    identity: Identity,
    log: Rc<dyn Fn(LogEntry)>,
    /// The rooms by their names, which are secret, each with whether a client has opened it.
    rooms: BTreeMap<String, (Room, bool)>,
    /// How many rooms have been opened.
    opened: usize,
    /// How many rooms clients may open for themselves, through the room [`NEW_ROOM`].
    pub public_rooms: usize,
    /// The values of the game's own flags in the rooms that clients open.
    pub flags: BTreeMap<String, String>,
    /// The connections that have yet to say who they are, each with the room that it is for.
    strangers: Vec<(String, Endpoint)>,
}

impl Server {
    /// A server that has no rooms. `log` is told what their games say, and who comes and goes.
    pub fn new(
        cartridge: Rc<Cartridge>,
        network: Rc<dyn Network>,
        listener: Box<dyn Listener>,
        log: impl Fn(LogEntry) + 'static,
    ) -> Self {
        let (identity, facilities) =
            (Identity::of(&cartridge), ServerContext { cartridge, network, lingering: Vec::new() });
        let (rooms, flags, strangers) = Default::default();
        Self { facilities, listener, identity, log: Rc::new(log), rooms, opened: 0, public_rooms: 0, flags, strangers }
    }

    /// Opens a room, and gives its name. Its clock starts with its first player.
    pub fn open_room(&mut self, options: RoomOptions) -> String {
        self.add_room(options, false)
    }

    fn add_room(&mut self, options: RoomOptions, is_public: bool) -> String {
        let name = format!("{:032x}", self.facilities.network.secret());
        self.opened += 1;
        let (log, number) = (Rc::clone(&self.log), self.opened);
        let labelled = move |entry: LogEntry| {
            log(if number > 1 { entry.map(|text| format!("room {number}: {text}")) } else { entry })
        };
        self.rooms.insert(name.clone(), (Room::new(options, Rc::new(labelled)), is_public));
        name
    }

    /// The link by which players join a room.
    pub fn invitation(&self, room: &str) -> String {
        self.listener.invitation(room)
    }

    /// The link by which this machine's own player joins a room.
    pub(super) fn own_invitation(&self, room: &str) -> String {
        self.listener.own_invitation(room)
    }

    /// A room's game, once its first player has come.
    pub fn session(&mut self, room: &str) -> Option<&mut Session> {
        self.rooms.get_mut(room)?.0.session.as_mut()
    }

    /// Takes in what has arrived, plays the ticks that are due, and answers. It never waits.
    pub fn update(&mut self) {
        let now = self.facilities.network.now();
        let has_room = |name: &str| self.rooms.contains_key(name) || (name == NEW_ROOM && self.public_rooms > 0);
        let arrivals = self.listener.accept(&has_room).into_iter();
        self.strangers.extend(arrivals.map(|(room, link)| (room, Endpoint::new(link, now))));
        self.strangers.drain(..self.strangers.len().saturating_sub(MOST_STRANGERS));
        std::mem::take(&mut self.strangers).into_iter().for_each(|(room, it)| self.greet(room, it, now));

        self.rooms.values_mut().for_each(|(room, _)| room.update(&mut self.facilities));
        let is_done = |room: &Room| room.is_over || room.empty_since.is_some_and(|since| now > since + VACANCY);
        self.rooms.retain(|_, (room, is_public)| !(*is_public && is_done(room)));
        let lingering = &mut self.facilities.lingering;
        lingering.retain_mut(|endpoint| endpoint.linger(now));
        lingering.drain(..lingering.len().saturating_sub(MOST_STRANGERS));
    }

    /// Hands a new client to its room, once it has said who it is.
    fn greet(&mut self, mut name: String, mut endpoint: Endpoint, now: Duration) {
        let cause = match endpoint.greet(now, self.facilities.network.engine(), &self.identity) {
            Ok(None) => {
                endpoint.channel.flush(now, Duration::ZERO);
                return self.strangers.push((name, endpoint));
            }
            Ok(Some(hello)) => {
                if name == NEW_ROOM && self.rooms.values().filter(|it| it.1).count() < self.public_rooms {
                    name = self.add_room(RoomOptions { flags: self.flags.clone(), ..RoomOptions::default() }, true);
                }
                match self.rooms.get_mut(&name) {
                    Some((room, _)) => return room.admit(&name, endpoint, hello, &mut self.facilities),
                    None if name == NEW_ROOM => "the server has no room free".into(),
                    None => "the server has no such room".into(),
                }
            }
            Err(cause) => cause,
        };
        (self.log)(LogEntry::Note(format!("a client is turned away: {cause:.300}")));
        self.facilities.lingering.push(endpoint.dismiss(&ToClient::Refused(cause), now));
    }

    /// Whether every match is over, and no client can open another.
    pub fn is_over(&self) -> bool {
        self.public_rooms == 0 && self.rooms.values().all(|(room, _)| room.is_over)
    }

    /// Ends every match.
    pub fn close(&mut self) {
        self.rooms.values_mut().for_each(|(room, is_public)| {
            room.close(&mut self.facilities);
            *is_public = false;
        });
        self.public_rooms = 0;
    }

    /// Whether every client that has been dismissed has heard of that, or has had its time to.
    pub fn is_drained(&self) -> bool {
        self.facilities.lingering.is_empty()
    }

    /// Ends every match, and waits for a few seconds at most until the clients have heard of that.
    pub fn finish(&mut self) {
        self.close();
        let (now, lingering) = (|| self.facilities.network.now(), &mut self.facilities.lingering);
        while !lingering.is_empty() {
            lingering.retain_mut(|endpoint| endpoint.linger(now()));
            self.facilities.network.rest();
        }
    }
}
