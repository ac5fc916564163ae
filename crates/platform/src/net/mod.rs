//! WebSockets, and the page's files over HTTP. Nothing here waits, so one thread serves every connection.

mod listener;
mod socket;

pub use self::listener::{Listener, Site};
pub use self::socket::Socket;

/// A number that nobody can guess, from the system's own generator.
pub fn secret() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    u128::from_le_bytes(bytes)
}
