//! The natives of a game. With the standard library, they are all that a script can reach.

mod actors;
mod chance;
mod components;
mod data;
mod input;
mod run;

use runewheel_vm::{Natives, Shape, TypeId};

pub(crate) use self::components::give_component;
use crate::stage::Stage;

const UNIT: Shape = Shape::Basic(TypeId::UNIT);
const VEC2: Shape = Shape::Basic(TypeId::VEC2);

pub(crate) fn natives() -> Natives<Stage> {
    let mut natives = Natives::default();
    run::add_to(&mut natives);
    input::add_to(&mut natives);
    actors::add_to(&mut natives);
    components::add_to(&mut natives);
    chance::add_to(&mut natives);
    data::add_to(&mut natives);
    crate::rust::kit::add_to(&mut natives);
    natives
}
