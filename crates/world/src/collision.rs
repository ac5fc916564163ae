//! Collision: shapes, the broad phase, solids, and the character controller that moves among the solids.

pub(crate) mod bounds;
pub(crate) mod broad_phase;
pub(crate) mod collider;
pub(crate) mod contact;
pub(crate) mod controller;
pub(crate) mod convex;
pub(crate) mod extent;
pub(crate) mod hash_grid;
pub(crate) mod journal;
pub(crate) mod outlines;
pub(crate) mod shape;
pub(crate) mod solid_box;
pub(crate) mod spatial_index;
pub(crate) mod touches;
