//! Tests of Spell through the compiler's public API, against a host with one actor.

mod host;
mod limits;
mod mutations;
mod reports;
mod scripts;
