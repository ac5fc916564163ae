//! Hosting and joining a match, and showing how the connection stands. Whoever runs the game does the networking.

use runewheel_vm::Fault;

use crate::bind::{Canvas, Context, Registry, View};
use crate::features::players::Player;
use crate::sim::{ConnectionState, GAME, MatchRequest};

/// The most bytes in a link.
const LONGEST_LINK: usize = 2048;

impl View<'_> {
    /// Whether the game is an online match.
    pub fn is_online(&self) -> bool {
        self.world().environment.is_online
    }
}

impl Context<'_> {
    /// Makes the game as it stands a match that others can join, with this machine as its server.
    #[track_caller]
    pub fn host_match(&mut self) {
        self.request_match(MatchRequest::Host);
    }

    /// Joins the match that a link leads to. When that is over, the game goes on from where it was.
    #[track_caller]
    pub fn join_match(&mut self, link: &str) {
        self.request_match(MatchRequest::Join(link.trim().into()));
    }

    #[track_caller]
    fn request_match(&mut self, request: MatchRequest) {
        let caller = self.cx.host.budget_of(self.cx.host.account(self.cx.host.fiber_owner));
        let refusal = match &request {
            _ if self.calling_budget() != GAME || caller != GAME => "a mod cannot host or join a match",
            _ if self.is_online() => "the game is a match already; ask `is_online` first",
            MatchRequest::Join(link) if link.len() > LONGEST_LINK => "this is too long for a link",
            _ => return self.output().match_request = Some(request),
        };
        self.or_fault::<()>(Err(Fault::new(refusal)));
    }
}

impl Canvas<'_> {
    /// How this machine's connection stands: `"offline"`, `"connecting"`, `"playing"`, `"spectating"` or `"reconnecting"`.
    pub fn connection(&self) -> &'static str {
        match self.cx.host.local.connection.state {
            ConnectionState::Offline => "offline",
            ConnectionState::Connecting => "connecting",
            ConnectionState::Playing => "playing",
            ConnectionState::Spectating => "spectating",
            ConnectionState::Reconnecting => "reconnecting",
        }
    }

    /// Why the last match could not be hosted or joined, or was lost, in words for the player.
    pub fn connection_error(&self) -> Option<&str> {
        self.cx.host.local.connection.error.as_deref()
    }

    /// The link by which others join this match.
    pub fn invitation(&self) -> Option<&str> {
        self.cx.host.local.connection.invitation.as_deref()
    }

    /// This machine's round trip to the server, in milliseconds. Offline it is 0.
    pub fn ping(&self) -> i64 {
        self.cx.host.local.connection.ping.into()
    }
}

impl Player {
    /// The player's round trip to the server, in milliseconds. It is 0 for one who is not connected.
    pub fn ping(self, canvas: &Canvas<'_>) -> i64 {
        canvas.cx.host.local.connection.pings.get(&self.0).map_or(0, |&it| it.into())
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Online");
    registry.native("is_online()", "Whether the game is an online match.", |it: &View| it.is_online());
    registry.native("host_match()", "Makes the game as it stands a match that others can join, with this machine as its server.", |cx: &mut Context| cx.host_match());
    
    registry.native("join_match(link)", "Joins the match that a link leads to. When that is over, the game goes on from where it was.", |cx: &mut Context, link: String| cx.join_match(&link));
    registry.native("connection()", r#"How this machine's connection stands: `"offline"`, `"connecting"`, `"playing"`, `"spectating"` or `"reconnecting"`."#,
        |it: &mut Canvas| it.connection().to_owned());
    registry.native("connection_error()", "Why the last match could not be hosted or joined, or was lost, in words for the player.", |it: &mut Canvas| it.connection_error().map(String::from));
    registry.native("invitation()", "The link by which others join this match.", |it: &mut Canvas| it.invitation().map(String::from));
    registry.native("ping()", "This machine's round trip to the server, in milliseconds. Offline it is 0.", |it: &mut Canvas| it.ping());
    registry.native("player.ping()", "The player's round trip to the server, in milliseconds.", |it: &mut Canvas, player: Player| player.ping(it));
}
