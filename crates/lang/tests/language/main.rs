//! Tests of Spell through the compiler's public API, against a host with one actor.

mod host;
mod scripts;
