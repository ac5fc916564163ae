//! The stand-in for the terminal in a build that has none.

use crate::{Error, Playable};

/// Whether there is a terminal to play in, which in this build there never is.
pub fn has_terminal() -> bool {
    false
}

/// Fails, as this build cannot play in a terminal.
pub fn play_in_terminal(_: &mut impl Playable) -> Result<(), Error> {
    Err(Error::new("cannot play in the terminal", "this was built without Runewheel's feature `terminal`"))
}
