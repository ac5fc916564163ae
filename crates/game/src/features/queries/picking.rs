//! What a point of the screen shows, as for the mouse.

use glam::{DVec2, DVec3};
use runewheel_world::{Perspective, SolidBox, cast};

use crate::bind::{Actor, AsName, Group, Id, Registry, View};
use crate::features::players::Player;
use crate::features::sprite::{Depths, Sprite};

impl View<'_> {
    /// The actor of a group that is foremost at a point of the screen, going by the box of its sprite.
    #[track_caller]
    pub fn actor_at(&self, group: impl AsName<Group>, point: DVec2) -> Option<Actor> {
        self.implied_player().actor_at(self, group, point)
    }

    /// The place on the ground, or on a solid that has a top, that a point of the screen shows.
    pub fn ground_at(&self, point: DVec2) -> DVec3 {
        self.implied_player().ground_at(self, point)
    }
}

impl Player {
    /// The actor of a group that the player sees foremost at a point of the screen, going by the box of its sprite.
    #[track_caller]
    pub fn actor_at(self, view: &View<'_>, group: impl AsName<Group>, point: DVec2) -> Option<Actor> {
        let host = &*view.cx.host;
        let depths = Depths::new(&view.cx);
        view.charge_fuel(100 * depths.len());
        let shown = view.members(group, 20).filter_map(|row| {
            let actor = host.world.at(row);
            let slots = host.world.fields(row, host.cartridge.id::<Sprite>())?;
            let (order, offset) = (Sprite::ORDER.get(slots), Sprite::OFFSET.get(slots));
            let image = host.cartridge.assets.first_frame(Sprite::shown_image(slots)?)?;
            let size = DVec2::from(host.cartridge.atlas().size_of(image).map(f64::from));
            let away = if Sprite::ON_SCREEN.get(slots) {
                point - actor.pos()
            } else {
                DVec2::from_angle(self.camera_rotation(view)).rotate(point - self.to_screen(view, actor.place()))
                    / self.zoom(view)
            };
            // A sprite with facings shows its rotation by its frames.
            let rotation = if Sprite::FACINGS.get(slots) > 0 { 0.0 } else { actor.rotation() };
            let inside = DVec2::from_angle(-rotation).rotate(away) / actor.scale();
            let depth =
                if host.cartridge.manifest.deep_orders().contains(&order) { depths.of(&view.cx, row) } else { 0.0 };
            let offset = DVec2::select([Sprite::FLIP_X.get(slots), Sprite::FLIP_Y.get(slots)].into(), -offset, offset);
            (inside - offset).abs().cmple(size / 2.0).all().then_some((order, depth, row))
        });
        shown.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., row)| view.actor(row))
    }

    /// The place on the ground, or on a solid that has a top, that a point of the screen shows to the player.
    pub fn ground_at(self, view: &View<'_>, point: DVec2) -> DVec3 {
        let projection = view.projection();
        let floor = self.to_world(view, point).extend(0.0);
        // The line of sight, from high above.
        let step = -projection.unproject(DVec2::Y).extend(1.0) * 32.0 * projection.unit();
        let has_top = |it: &SolidBox| it.region[1].z < SolidBox::FAR && projection.perspective != Perspective::Side;
        let (contact, work) = cast(&view.solids(), (floor - step, step), projection.unit(), has_top);
        view.charge_fuel(work);
        contact.map_or(floor, |it| floor - step * (1.0 - it.share))
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("actor_at(group, point)", "The actor of a group whose sprite is foremost at a point of the screen.",
        |it: &View, group: Id<Group>, point| it.actor_at(group, point));
    registry.native("ground_at(point)", "The place on the ground, or on a solid that has a top, that a point of the screen shows.", |it: &View, point| it.ground_at(point));
    registry.native("player.actor_at(group, point)", "The actor of a group whose sprite the player sees foremost at a point of the screen.",
        |it: &View, player: Player, group: Id<Group>, point| player.actor_at(it, group, point));
    registry.native("player.ground_at(point)", "The place on the ground, or on a solid that has a top, that a point of the screen shows to the player.",
        |it: &View, player: Player, point| player.ground_at(it, point));
}
