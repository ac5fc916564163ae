//! `runewheel lsp`: the language server, on standard input and output.

use std::rc::Rc;

use runewheel_lsp::{OwnGame, serve};

use crate::cli::output::{CliResult, Failure};
use crate::cli::source::GameSource;

/// Serves an editor until that ends the conversation. `own` is the game, if this program is one in Rust.
pub(super) fn lsp(own: Option<&GameSource>) -> CliResult {
    let of_program = |game: &GameSource| {
        let folder = game.assets.source().and_then(|it| std::path::absolute(it).ok());
        let folder = folder.ok_or_else(|| Failure::error("this game's files are not on this machine"))?;
        CliResult::Ok(OwnGame { folder, registry: Rc::clone(&game.registry) })
    };
    match serve(own.map(of_program).transpose()?) {
        Ok(true) => Ok(()),
        // The protocol asks for this exit code if the editor goes without `shutdown`.
        Ok(false) => Err(Failure::Reported),
        Err(error) => Err(Failure::error(format_args!("the editor's message cannot be read: {error}"))),
    }
}
