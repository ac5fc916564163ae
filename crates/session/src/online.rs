//! Online play. A server orders every player's input by tick and runs the game. Each client runs the same confirmed
//! ticks, and shows a prediction that is a few ticks ahead of them.
//!
//! Joining, reconnecting, spectating and repairing a desync are one thing: a save, and the ticks after it. Nothing here
//! touches a socket or a clock but through [`Network`].

mod channel;
mod client;
mod messages;
mod pacing;
mod peer;
mod play;
mod room;
mod server;

use std::time::Duration;

use runewheel_content::Manifest;
use runewheel_world::LocalTime;

pub use self::play::OnlinePlay;
pub(crate) use self::play::OnlineStatus;
pub use self::room::RoomOptions;
pub use self::server::{NEW_ROOM, Server};

/// One end of a connection that carries whole packets. Neither method waits.
pub trait Link {
    /// Sends a packet, or keeps it until the connection is open.
    fn send(&mut self, packet: &[u8]);

    /// The next packet that has arrived. The error says why the connection has ended.
    fn receive(&mut self) -> Result<Option<Vec<u8>>, String>;

    /// Whether every packet arrives, and in order.
    fn is_reliable(&self) -> bool {
        true
    }
}

/// Where a server's connections come from.
pub trait Listener {
    /// The connections that have been made since this was last asked, each with the room that it is for. One for a room
    /// that `has_room` does not know is turned away.
    fn accept(&mut self, has_room: &dyn Fn(&str) -> bool) -> Vec<(String, Box<dyn Link>)>;

    /// The link by which others reach a room.
    fn invitation(&self, room: &str) -> String;

    /// The link by which this machine reaches a room, even while it is on no network.
    fn own_invitation(&self, room: &str) -> String {
        self.invitation(room)
    }
}

/// All that online play needs from outside.
pub trait Network {
    /// What tells this build of the engine from any that may play a game otherwise.
    fn engine(&self) -> &str;

    /// The time since some moment. It never goes back.
    fn now(&self) -> Duration;

    /// The time on this machine's clock.
    fn date(&self) -> LocalTime;

    /// A number that nobody can guess.
    fn secret(&self) -> u128;

    /// Starts to connect to the room that an invitation link leads to.
    fn connect(&self, invitation: &str) -> Box<dyn Link>;

    /// Starts to listen, so that a game can host a match.
    fn listen(&self, manifest: &Manifest) -> Result<Box<dyn Listener>, String>;

    /// Lets a few milliseconds pass.
    fn rest(&self);
}

/// Who joins a match.
#[derive(Clone, Default)]
pub struct Guest {
    /// The name that the player has chosen.
    pub name: String,
    /// Whether to watch, and never take a player's place.
    pub is_spectator: bool,
    /// The secret by which a server knows the player again, if that is to outlast this run, as a page's does a reload.
    pub token: Option<u128>,
}
