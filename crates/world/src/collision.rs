//! Collision: shapes, the broad phase, solids, and the character controller that moves among the solids.

pub(crate) mod bounds;
pub(crate) mod broad_phase;
pub(crate) mod collider;
pub(crate) mod controller;
pub(crate) mod shape;
pub(crate) mod solid_box;
pub(crate) mod solid_index;
pub(crate) mod touches;
