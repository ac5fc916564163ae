//! This machine's sockets, clocks and secrets, as online play uses them.

use std::time::Duration;

use runewheel_content::Manifest;
use runewheel_platform::net::{self, Socket};
use runewheel_session::{Link, Listener, Network};
use runewheel_world::LocalTime;
use web_time::Instant;

/// The version, and the hash of the source that `build.rs` works out.
pub(crate) const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("RUNEWHEEL_SOURCE_HASH"));

/// Starts to listen for the players of a game.
type Listen = Box<dyn Fn(&Manifest) -> Result<Box<dyn Listener>, String>>;

pub(crate) struct SystemNetwork {
    started: Instant,
    date: fn() -> LocalTime,
    listen: Listen,
}

impl SystemNetwork {
    pub(crate) fn new(date: fn() -> LocalTime, listen: Listen) -> Self {
        Self { started: Instant::now(), date, listen }
    }
}

impl Network for SystemNetwork {
    fn engine(&self) -> &str {
        BUILD
    }

    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn date(&self) -> LocalTime {
        (self.date)()
    }

    fn secret(&self) -> u128 {
        net::secret()
    }

    fn connect(&self, invitation: &str) -> Box<dyn Link> {
        Box::new(SocketLink(Socket::connect(invitation)))
    }

    fn listen(&self, manifest: &Manifest) -> Result<Box<dyn Listener>, String> {
        (self.listen)(manifest)
    }

    fn rest(&self) {
        std::thread::sleep(Duration::from_millis(4));
    }
}

pub(crate) struct SocketLink(pub(crate) Socket);

impl Link for SocketLink {
    fn send(&mut self, packet: &[u8]) {
        self.0.send(packet);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        self.0.receive()
    }
}
