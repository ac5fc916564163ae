//! What stands for the terminal in a build that has none.

use crate::{Error, Playable};

/// Never.
pub fn has_terminal() -> bool {
    false
}

/// Refuses.
pub fn play_in_terminal(_: &mut impl Playable) -> Result<(), Error> {
    Err(Error::new("cannot play in the terminal", "this was built without Runewheel's feature `terminal`"))
}
