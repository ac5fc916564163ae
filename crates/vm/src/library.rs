//! The natives that every host has. Only those for fibers, and printing a component, reach the host.

mod lists;
mod maps;
mod maths;
mod ranges;
mod strings;
mod values;
mod vectors;

use crate::{Host, Natives, Shape, TypeId};

/// The heading of the natives that a host adds, until it starts one of its own.
pub const HOST_SECTION: &str = "Host";

const INT: Shape = Shape::Basic(TypeId::INT);
const BOOL: Shape = Shape::Basic(TypeId::BOOL);
const STRING: Shape = Shape::Basic(TypeId::STRING);
const UNIT: Shape = Shape::Basic(TypeId::UNIT);

pub(crate) fn add_to<H: Host>(natives: &mut Natives<H>) {
    values::add_to(natives);
    maths::add_to(natives);
    vectors::add_to(natives);
    strings::add_to(natives);
    lists::add_to(natives);
    maps::add_to(natives);
    ranges::add_to(natives);
    natives.section(HOST_SECTION);
}
