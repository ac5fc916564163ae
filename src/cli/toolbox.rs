//! How commands reach the developer's tools: through pointers, so that an engine which is given none is linked without them.

use std::path::PathBuf;

use super::output::{CliResult, Failure};
use super::run::Mode;
use super::source::GameSource;
use crate::app::Tool;

#[derive(Clone, Copy)]
pub(super) struct Toolbox {
    /// The tools of a run, which has the file of `--profile` if that is given.
    pub(super) for_run: fn(Mode, Option<PathBuf>) -> Vec<Box<dyn Tool>>,
    pub(super) servers: Option<Servers>,
}

/// The commands that serve an editor. Each is given the game, if this program is one in Rust.
#[derive(Clone, Copy)]
pub(super) struct Servers {
    pub(super) lsp: fn(Option<&GameSource>) -> CliResult,
    pub(super) dap: fn(Option<&GameSource>) -> CliResult,
}

impl Servers {
    pub(super) fn of(tools: Option<Toolbox>) -> CliResult<Self> {
        match tools {
            Some(Toolbox { servers: Some(servers), .. }) => Ok(servers),
            Some(_) => Err(Failure::Usage("only a debug build of this game serves an editor".into())),
            None => Err(Toolbox::absent()),
        }
    }
}

impl Toolbox {
    pub(super) fn absent() -> Failure {
        Failure::Usage("this program does not have the developer's tools".into())
    }
}
