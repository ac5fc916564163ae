//! Runewheel.
