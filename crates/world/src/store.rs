//! The store of actors: their components' fields, their fibers, their owners and the schedule of their updates.

pub(crate) mod actor;
pub(crate) mod fields;
pub(crate) mod hierarchy;
pub(crate) mod interpolation;
pub(crate) mod release;
pub(crate) mod rests;
pub(crate) mod saving;
pub(crate) mod schedule;
pub(crate) mod state_hash;
pub(crate) mod tasks;
pub(crate) mod world;
