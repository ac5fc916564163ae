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

use lsp_server::Connection;
pub use project::OwnGame;
pub use server::Server;

/// Serves an editor on standard input and output, until that ends the conversation. Tells whether it did so in good order.
pub fn serve(own: Option<OwnGame>) -> io::Result<bool> {
    let ((connection, threads), mut server) = (Connection::stdio(), Server::new(own));
    while !server.has_exited() {
        let answers = match connection.receiver.recv_timeout(server.patience()) {
            Ok(message) => server.handle(message),
            Err(error) if error.is_timeout() => server.catch_up(),
            Err(_) => break,
        };
        answers.into_iter().try_for_each(|answer| connection.sender.send(answer).map_err(io::Error::other))?;
    }
    drop(connection);
    threads.join().map(|()| server.is_shut_down())
}
