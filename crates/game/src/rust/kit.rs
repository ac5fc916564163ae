//! What the engine gives to Rust and to Spell alike. Each module has one topic: its components, its methods on a view
//! or a context, and the natives that forward to those.

mod animation;
mod camera;
mod maps;
mod mover;
mod particles;
mod queries;
mod sound;
mod widgets;

use runewheel_vm::{Fault, Natives};

pub use self::animation::{Animation, AnimationEnd};
pub(crate) use self::maps::{Tilemap, Tiles};
pub(crate) use self::mover::move_all;
pub use self::mover::{Mover, Solid};
pub use self::particles::Particles;
pub use self::queries::Hit;
pub use self::sound::Playback;
pub use self::widgets::{Chosen, Dialogue, Menu};
use super::native::Invocation;
use super::{Extension, Loaded, Native, Saved, Schema};
use crate::stage::Stage;

/// Adds one of the engine's own natives.
pub(super) fn add<Marker>(natives: &mut Natives<Stage>, usage: &str, doc: &str, body: impl Native<Marker>) {
    let (params, result, effect) = body.declare(&mut Schema::default());
    natives
        .add_raw(usage, doc, params, result, move |cx, call| {
            body.call(Invocation(cx, call)).map_err(Fault::without_caller)
        })
        .with(effect);
}

pub(crate) fn add_to(natives: &mut Natives<Stage>) {
    super::canvas::add_to(natives);
    camera::add_to(natives);
    animation::add_to(natives);
    particles::add_to(natives);
    maps::add_to(natives);
    mover::add_to(natives);
    queries::add_to(natives);
    sound::add_to(natives);
}

/// Bytecode names a field by its position, so a new field goes at the end of its component.
pub(super) fn register(extension: &mut Extension) {
    extension.event::<AnimationEnd>();
    extension.event::<Chosen>();
    extension.event::<Saved>();
    extension.event::<Loaded>();
    extension.component::<Animation>();
    extension.component::<Particles>();
    extension.component::<Tilemap>();
    extension.component::<Menu>();
    extension.component::<Dialogue>();
    extension.component::<Mover>();
    extension.component::<Solid>();
}
