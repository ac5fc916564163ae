//! Internal to Runewheel.
