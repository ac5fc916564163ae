//! Keeps what moves together from jittering. Two things that are each rounded to a pixel part and meet again as they move.
//! So for one frame, an actor that others move with is put exactly on a pixel, and the others are shifted as far as it is.
//! Those others are its attached actors, its riders, and the camera while that keeps pace with it.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use runewheel_draw::Zoom;
use runewheel_world::{Row, World};

use crate::features::mover::Mover;
use crate::features::solids::Solid;
use crate::features::sprite::Sprite;
use crate::sim::{GameHost, TIE};

/// The most actors that one is carried through. Movers can stand on each other in a ring.
const LONGEST_CHAIN: u32 = 64;

/// The true positions of what has been shifted.
pub(super) struct Unsnapped {
    places: Vec<(Row, DVec3)>,
    camera: DVec2,
}

impl Unsnapped {
    pub(super) fn restore(self, world: &mut World) {
        self.places.into_iter().for_each(|(row, place)| world.set_place(row, place));
        world.camera.position = self.camera;
    }
}

/// An actor that moves with another, or that something moves with.
#[derive(Clone, Copy, Default)]
struct Link {
    carrier: Option<Row>,
    is_carrier: bool,
    /// How far the actor is shifted in the screen's plane, once that is known.
    shift: Option<DVec2>,
}

/// Shifts actors and the camera, each by half a pixel at most for each carrier.
pub(super) fn snap(host: &mut GameHost) -> Unsnapped {
    let (world, cartridge) = (&host.world, &host.cartridge);
    let riders = world.instances_of(cartridge.id::<Mover>()).filter_map(|(row, instance)| {
        let ground = world.row(Mover::GROUND.get(world.instance_fields(instance))?.0)?;
        world.fields(ground, cartridge.id::<Solid>()).map(|_| (row, ground))
    });
    let is_in_world = |row| !world.fields(row, cartridge.id::<Sprite>()).is_some_and(|it| Sprite::ON_SCREEN.get(it));
    let mut links = BTreeMap::<Row, Link>::new();
    for (row, carrier) in world.attachments().chain(riders).filter(|&(a, b)| is_in_world(a) && is_in_world(b)) {
        links.entry(row).or_default().carrier = Some(carrier);
        links.entry(carrier).or_default().is_carrier = true;
    }
    let target = world.camera.target.and_then(|(id, _)| world.row(id));
    target.into_iter().for_each(|row| links.entry(row).or_default().is_carrier = true);

    let rows = Vec::from_iter(links.keys().copied());
    let shifts = Vec::from_iter(rows.into_iter().map(|row| (row, shift(host, &mut links, row, LONGEST_CHAIN))));
    let (world, projection) = (&mut host.world, host.cartridge.manifest.projection());
    let mut unsnapped = Unsnapped { places: Vec::new(), camera: world.camera.position };
    for (row, shift) in shifts.into_iter().filter(|&(_, shift)| shift != DVec2::ZERO) {
        let place = world.at(row).place();
        unsnapped.places.push((row, place));
        world.set_place(row, place + projection.unproject(shift).extend(0.0));
        if target == Some(row) {
            world.camera.position += DVec2::select(world.cosmetics.camera_keeps_pace.into(), shift, DVec2::ZERO);
        }
    }
    unsnapped
}

fn shift(host: &GameHost, links: &mut BTreeMap<Row, Link>, row: Row, chain: u32) -> DVec2 {
    let link = links[&row];
    link.shift.unwrap_or_else(|| {
        let carried = link.carrier.filter(|_| chain > 0).map_or(DVec2::ZERO, |it| shift(host, links, it, chain - 1));
        let shift = carried + link.is_carrier.then(|| to_pixel(host, row, carried)).flatten().unwrap_or_default();
        links.insert(row, Link { shift: Some(shift), ..link });
        shift
    })
}

/// The step that takes the corner of an actor's sprite to the pixel that it is drawn on, after an earlier shift.
fn to_pixel(GameHost { world, cartridge, .. }: &GameHost, row: Row, shift: DVec2) -> Option<DVec2> {
    let actor = world.at(row);
    let corner = world.fields(row, cartridge.id::<Sprite>()).and_then(|slots| {
        let sheet = cartridge.assets.images.items.get(Sprite::shown_image(slots)?.index())?;
        let size = DVec2::from(cartridge.atlas().size_of(sheet.frame(Sprite::FRAME.get(slots))?).map(f64::from));
        Some(Sprite::OFFSET.get(slots) * actor.scale() - size * actor.scale().abs() / 2.0)
    });
    let (projection, zoom) = (cartridge.manifest.projection(), Zoom::new(world.camera.zoom).factor());
    let corner = (projection.project(actor.place()) + shift + corner.unwrap_or_default()) * zoom;
    Some(((corner + (0.5 + TIE)).floor() - corner) / zoom).filter(|step| step.is_finite())
}
