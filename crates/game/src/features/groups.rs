//! Listing and pausing groups.

use runewheel_vm::{Data, Fault, TypePattern, impl_data};
use runewheel_world::{GroupId, Life, Row};

use crate::bind::{Actor, AsName, Context, Group, Id, Registry, View};

impl View<'_> {
    /// The living, active actors of a group, in spawn order.
    #[track_caller]
    pub fn group(&self, group: impl AsName<Group>) -> Vec<Actor> {
        self.members(group, self.built_in_fuel(4)).map(|row| self.actor(row)).collect()
    }

    /// The rows of a group's living, active actors, for some fuel each.
    #[track_caller]
    pub(crate) fn members(&self, group: impl AsName<Group>, fuel: usize) -> impl Iterator<Item = Row> {
        let world = self.world();
        let members = self.id(group).map(|id| world.members(Some(id)));
        let members = members.into_iter().flatten().filter(|&row| world[row].life() != Life::Released);
        let charge = move |&row: &Row| self.charge_fuel(if fuel > 0 { fuel + self.presence_work(row) } else { 0 });
        members.inspect(charge).filter(|&row| world.is_present(row))
    }

    /// The work of asking whether each of an actor's owners is active.
    #[inline]
    pub(crate) fn presence_work(&self, row: Row) -> usize {
        self.world()[row].owner().map_or(0, |_| 6 * self.world().with_owners(row).count())
    }

    /// Whether an actor belongs to a group.
    #[inline]
    #[track_caller]
    pub fn in_group(&self, actor: Actor, group: impl AsName<Group>) -> bool {
        self.row(actor).zip(self.id(group)).is_some_and(|(row, id)| self.world()[row].group() == Some(id))
    }

    /// Whether a group is paused.
    #[inline]
    #[track_caller]
    pub fn paused(&self, group: impl AsName<Group>) -> bool {
        self.id(group).is_some_and(|id| self.world().is_group_paused(id))
    }
}

impl Context<'_> {
    /// Stops a group's updates, touches and waits, or lets them go on.
    #[track_caller]
    #[doc(alias = "pause", alias = "resume")]
    pub fn set_paused(&mut self, group: impl AsName<Group>, is_paused: bool) {
        if let Some(id) = self.id(group) {
            self.world_mut().set_paused(id, is_paused);
        }
    }
}

/// A group's name that a script has worked out as it runs.
struct Computed(String);

impl_data!(
    for Computed, 1, |_| TypePattern::STRING,
    |slots, source| String::read_slots(slots, source).map(Self),
    |name, ty, sink| name.0.write_slots(ty, slots, sink)?,
);

impl AsName<Group> for Computed {
    fn name_id(&self, view: &View<'_>) -> Result<GroupId, Fault> {
        let Self(name) = self;
        view.find_computed(GroupId::KIND, name)
            .map(|id| GroupId(id as u32))
            .ok_or_else(|| Fault::new(format_args!("there is no group `{name:.100}`")))
    }
}

/// Adds the natives that take a group as an `N`. `note` ends what is said of each.
#[rustfmt::skip]
fn register_by<N: AsName<Group> + Data>(registry: &mut Registry, note: &str) {
    registry.native("group(name)", &format!("A new list of the group's living, active actors, in spawn order.{note}"),
        |it: &View, group: N| it.group(group));
    registry.native("pause(group)", &format!("Stops the updates, touches and waits of the group's actors. They are still drawn, and still get events.{note}"),
        |cx: &mut Context, group: N| cx.set_paused(group, true));
    registry.native("resume(group)", &format!("Lets a paused group go on.{note}"), |cx: &mut Context, group: N| cx.set_paused(group, false));
    registry.native("paused(group)", &format!("Whether the group is paused.{note}"), |it: &View, group: N| it.paused(group));
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Groups");
    register_by::<Id<Group>>(registry, "");
    register_by::<Computed>(registry, " A name that is no group's is a fault.");
    registry.native("actor.in_group(group)", "Whether the actor belongs to this group.",
        |it: &View, actor, group: Id<Group>| it.in_group(actor, group));
}
