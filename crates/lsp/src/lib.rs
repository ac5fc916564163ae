//! Internal to Runewheel: the language server for Spell and breeds.
//!
//! It keeps no model of its own. Errors come from the loader, and all else from an index that the compiler's checker makes,
//! both over the game's files with the editor's unsaved text in their place.

#![forbid(unsafe_code)]

mod analysis;
mod data;
mod features;
mod positions;
mod project;
mod server;

use std::io;
use std::time::Duration;

use lsp_server::Connection;
pub use project::OwnGame;
pub use server::Server;

/// How long the editor must be silent before errors are looked for, so that its questions never wait for those.
const LULL: Duration = Duration::from_millis(10);

/// Serves an editor on standard input and output, until that ends the conversation. Tells whether it did so in good order.
pub fn serve(own: Option<OwnGame>) -> io::Result<bool> {
    let ((connection, threads), mut server) = (Connection::stdio(), Server::new(own));
    while !server.has_exited() {
        let answers =
            match connection.receiver.recv_timeout(if server.is_behind() { LULL } else { Duration::from_secs(3600) }) {
                Ok(message) => server.handle(message),
                Err(error) if error.is_timeout() => server.publish_diagnostics(),
                Err(_) => break,
            };
        answers.into_iter().try_for_each(|answer| connection.sender.send(answer).map_err(io::Error::other))?;
    }
    drop(connection);
    threads.join().map(|()| server.is_shut_down())
}
