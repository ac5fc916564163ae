//! The stand-in for the window in a build that has none.

use crate::{Error, Playable, Renderer};

/// Whether there is a display to open a window on, which in this build there never is.
pub fn has_display() -> bool {
    false
}

/// Fails, as this build cannot open a window.
pub fn play_in_window(_: &mut impl Playable, _: Renderer) -> Result<(), Error> {
    Err(Error::new("cannot open a window", "this was built without Runewheel's feature `window`"))
}
