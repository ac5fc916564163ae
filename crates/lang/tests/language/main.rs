//! Tests of Spell through the compiler's public API, against a host with one actor.

mod chance;
mod edits;
mod formatting;
mod host;
mod limits;
mod mutations;
mod programs;
mod reports;
mod scripts;
mod wait_maps;
