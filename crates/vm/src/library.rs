//! The natives that every host has. Only those for fibers, and printing a component, reach the host.

mod lists;
mod maps;
mod maths;
mod noise;
mod ranges;
mod rectangles;
mod sets;
mod strings;
mod values;
mod vectors;

pub use self::noise::weighted_at;
pub use self::strings::TAG_MARKS;
use crate::{Host, Natives, TypeId, TypePattern};

/// The heading of the natives that a host adds, until it starts one of its own.
pub const HOST_SECTION: &str = "Host";

const INT: TypePattern = TypePattern::Basic(TypeId::INT);
const BOOL: TypePattern = TypePattern::Basic(TypeId::BOOL);
const STRING: TypePattern = TypePattern::Basic(TypeId::STRING);
const UNIT: TypePattern = TypePattern::Basic(TypeId::UNIT);

pub(crate) fn add_to<H: Host>(natives: &mut Natives<H>) {
    values::add_to(natives);
    maths::add_to(natives);
    vectors::add_to(natives);
    strings::add_to(natives);
    lists::add_to(natives);
    // A set is a map, so its own overloads must be tried first.
    sets::add_to(natives);
    maps::add_to(natives);
    ranges::add_to(natives);
    rectangles::add_to(natives);
    noise::add_to(natives);
    natives.section(HOST_SECTION);
}
