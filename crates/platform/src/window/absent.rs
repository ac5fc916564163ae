//! What stands for the window in a build that has none.

use crate::{Error, Playable, Renderer};

/// Never.
pub fn has_display() -> bool {
    false
}

/// Refuses.
pub fn play_in_window(_: &mut impl Playable, _: Renderer) -> Result<(), Error> {
    Err(Error::new("cannot open a window", "this was built without Runewheel's feature `window`"))
}
