//! The simulation's core: the host that scripts run in, the order of a tick, budgets and faults.

mod budget;
mod draw_context;
mod faults;
mod handlers;
mod host;
mod local;
mod memory;
mod observer;
mod output;
mod snapshot;
mod spawn;
mod thumbnails;
mod tick;
mod update;

pub(crate) use self::budget::{GAME, Ledger, Owners, Resource};
pub(crate) use self::draw_context::{DrawContext, DrawState, Pushed, ShotKind, about, blended, nearest_pixel};
pub use self::draw_context::{Shot, ViewTransform, single};
pub(crate) use self::faults::fail;
pub(crate) use self::handlers::{
    Arguments, Cx, Handler, Handlers, Lifecycle, announce, at_wait, close, core_events, deliver, event_types, guarded,
    metered, notify, open,
};
pub(crate) use self::host::{GameHost, OldValues, Restart};
pub use self::local::{Connection, ConnectionState, Local};
pub(crate) use self::memory::excess_memory;
pub(crate) use self::observer::observe;
pub use self::observer::{Inspection, Observation, Observer, Phase, SharedObserver};
pub use self::output::{
    Explanation, FaultReport, FaultSite, MatchRequest, Output, Report, Rumble, SaveRequest, ScreenCheck, SoundCue,
};
pub use self::snapshot::Snapshot;
pub(crate) use self::spawn::{BYTES_PER_INSTANCE, give_component, spawn};
pub(crate) use self::tick::{Pipeline, System};
