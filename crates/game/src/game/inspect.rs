//! Looking into a game from outside, for tests and the developer's tools. Looking changes nothing.

use glam::{DVec2, DVec3};
use runewheel_vm::{ComponentId, TypeId};
use runewheel_world::{ActorId, Bounds, Perspective, SolidBox, Terrain, outline};

use super::RunningGame;
use crate::bind::View;
use crate::features::collision::collider_of;
use crate::features::solids::Solids;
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
        let game = self.inspect();
        game.fields(actor, component)
            .map(|(field, slots)| (field.name.clone(), game.glimpse(field.ty, slots)))
            .collect()
    }

    /// The start of the text of a value of the game's.
    pub fn glimpse(&mut self, ty: TypeId, slots: &[u64]) -> String {
        self.context().glimpse(ty, slots)
    }

    /// The corners of each convex part of the collider of each living, active actor.
    pub fn colliders(&mut self) -> Vec<Vec<DVec3>> {
        let (cx, mut all) = (&self.context(), Vec::new());
        let world = &cx.host.world;
        for collider in world.rows().filter(|&row| world.is_present(row)).filter_map(|row| collider_of(cx, row)) {
            let place = |it: DVec2| (it + collider.center).extend(world.at(collider.row).place().z);
            all.extend(collider.geometry.parts().map(|part| outline(part).into_iter().map(place).collect()));
        }
        all
    }

    /// The corners of each convex part of the solids that the main camera may see. From above they are of its top, or of
    /// its foot if it has none.
    pub fn solids(&mut self) -> Vec<Vec<DVec3>> {
        let (shot, transform) = (self.shot(), self.shot().transform);
        let projection = transform.projection;
        let corners = shot
            .seen()
            .grown(shot.area.size().max_element() / 4.0)
            .corners()
            .map(|it| projection.unproject(transform.origin + it / transform.zoom.factor()));
        let region = SolidBox::region_of(Bounds::around(corners), projection, [1e-9, SolidBox::FAR]);
        let mut boxes = Vec::new();
        Solids::new(&self.context()).gather(region, &mut boxes);
        let corners = |solid: SolidBox| {
            let shape = solid.sectioned(projection, 0.0).section.map(|it| outline(&it.convex)).unwrap_or_default();
            let height = |it: DVec2| match solid.top_under([it.extend(0.0); 2]) {
                _ if projection.perspective == Perspective::Side => 0.0,
                SolidBox::FAR.. => solid.region[0].z.max(0.0),
                top => top,
            };
            shape.into_iter().map(|it| it.extend(height(it))).collect()
        };
        boxes.into_iter().map(corners).collect()
    }

    /// What the main camera sees.
    pub fn shot(&self) -> Shot {
        Lens::main(&self.host).shot(&self.host, DVec2::ZERO)
    }
}
