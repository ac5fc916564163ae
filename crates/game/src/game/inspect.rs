//! Looking into a game from outside, for tests and the developer's tools. Looking changes nothing.

use runewheel_vm::{ComponentId, Host, Scalar, TypeId};
use runewheel_world::{ActorId, PlacedCollider};

use super::RunningGame;
use crate::bind::View;
use crate::features::collision::collider_of;
use crate::render::Lens;
use crate::sim::Shot;

impl RunningGame {
    /// Looks at the game from outside. The error is the report of a fault.
    pub fn look<T>(&mut self, look: impl FnOnce(&View<'_>) -> T) -> Result<T, String> {
        let cx = &mut self.context();
        let view = View::new(cx, ActorId::NOBODY, None);
        let seen = look(&view);
        view.finish().map(|()| seen).map_err(|fault| self.render(&fault))
    }

    /// The fuel that each component has used in the last tick.
    pub fn fuel_used(&self) -> impl Iterator<Item = (ComponentId, u64)> {
        self.host.ledger.fuel()
    }

    /// The name of each field of an actor's component, its constants last, with a glimpse of its value.
    pub fn glimpse_fields(&mut self, actor: ActorId, component: ComponentId) -> Vec<(String, String)> {
        let cx = &self.context();
        let (types, owner) = (cx.program.types(), actor.to_slot());
        let kinds = [(false, cx.host.fields(component, owner)), (true, cx.host.constants(component, owner))];
        let fields = kinds.into_iter().flat_map(|(is_constant, slots)| {
            let fields = types.fields(&types.components[component.index()], is_constant);
            fields.map(move |(field, at)| (field.name.clone(), cx.glimpse(field.ty, &slots.unwrap_or_default()[at])))
        });
        fields.collect()
    }

    /// The start of the text of a value of the game's.
    pub fn glimpse(&mut self, ty: TypeId, slots: &[u64]) -> String {
        self.context().glimpse(ty, slots)
    }

    /// The collider of each living, active actor that has one.
    pub fn colliders(&mut self) -> Vec<PlacedCollider> {
        let cx = &self.context();
        cx.host
            .world
            .rows()
            .filter(|&row| cx.host.world.is_present(row))
            .filter_map(|row| collider_of(cx, row))
            .collect()
    }

    /// What the main camera sees.
    pub fn shot(&self) -> Shot {
        Lens::main(&self.host).shot(&self.host, glam::DVec2::ZERO)
    }
}
