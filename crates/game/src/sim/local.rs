//! What differs from machine to machine in a match. Only drawing and sound can read it, so it cannot desync a game.

use std::collections::BTreeMap;

use runewheel_content::InputDevice;
use runewheel_world::{PlayerId, Players};

/// What one machine knows of the people at it.
#[derive(Clone, Default)]
pub struct Local {
    /// The one player whom this machine shows the game to. Without one, it shows it to all who are no bots.
    pub viewer: Option<PlayerId>,
    /// For each player at this machine, the device that they are using and each action's label on that.
    pub labels: BTreeMap<PlayerId, (InputDevice, Vec<String>)>,
    /// The connection to a match.
    pub connection: Connection,
    /// The text that an input method is composing, and has not yet committed.
    pub composing: String,
    /// Whether the frame is a save slot's picture, which leaves out modal panels.
    pub is_for_thumbnail: bool,
}

/// How a machine's connection to a match stands.
#[derive(Clone, Default)]
pub struct Connection {
    /// The state that the connection is in.
    pub state: ConnectionState,
    /// Why the last match could not be hosted or joined, or was lost.
    pub error: Option<String>,
    /// The link by which others join the match.
    pub invitation: Option<String>,
    /// The round trip to the server, in milliseconds.
    pub ping: u32,
    /// The round trip of each player who is connected.
    pub pings: BTreeMap<PlayerId, u32>,
}

/// The state of the connection to a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConnectionState {
    /// There is no match.
    #[default]
    Offline,
    /// A match is being joined.
    Connecting,
    /// A player at this machine is in a match.
    Playing,
    /// This machine watches a match.
    Spectating,
    /// The connection was lost, and is being made again.
    Reconnecting,
}

impl Local {
    /// The players whom this machine shows the game to. There is always one.
    pub(crate) fn viewers(&self, players: &Players) -> impl Iterator<Item = PlayerId> {
        [self.main_viewer(players)].into_iter().chain(players.people().skip(1).filter(|_| self.viewer.is_none()))
    }

    /// The player whom the whole screen is drawn for.
    pub(crate) fn main_viewer(&self, players: &Players) -> PlayerId {
        self.viewer.or_else(|| players.people().next()).unwrap_or(PlayerId::FIRST)
    }

    /// Whether what has this audience is seen or heard at this machine.
    pub(crate) fn is_among(&self, players: &Players, audience: Option<PlayerId>) -> bool {
        audience.is_none_or(|player| self.viewers(players).any(|it| it == player))
    }
}
