//! Keeps what moves together from jittering. Two things that are each rounded to a pixel part and meet again as they move.
//! So for one shot, an actor that others move with is put exactly on a pixel, and the others are shifted as far as it is.
//! Those others are its attached actors, its riders, and the camera while that keeps pace with it.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use runewheel_draw::{Art, Zoom};
use runewheel_world::{Camera, Row, World};

use crate::features::mover::Mover;
use crate::features::solids::Solid;
use crate::features::sprite::{Sprite, sprite_area};

use crate::sim::{GameHost, nearest_pixel};

/// The most actors that one is carried through. Movers can stand on each other in a ring.
const LONGEST_CHAIN: u32 = 64;

/// The actors that have been shifted.
#[derive(Default)]
pub(super) struct Snapped {
    /// Their true positions.
    places: Vec<(Row, DVec3)>,
    links: BTreeMap<Row, Link>,
}

impl Snapped {
    pub(super) fn restore(self, world: &mut World) {
        self.places.into_iter().for_each(|(row, place)| world.set_place(row, place));
    }

    /// How far an actor has been shifted, in the screen's plane.
    pub(super) fn shift(&self, row: Row) -> DVec2 {
        self.links.get(&row).and_then(|link| link.shift).unwrap_or_default()
    }

    /// Each actor that moves with a camera's target, with how far its true place is from the pixel that it is drawn on.
    /// A window that scrolls by less than a pixel puts them there, or they would shake against its frame.
    pub(super) fn remainders(&self, host: &GameHost, target: Row, zoom: f64) -> Vec<(Row, DVec2)> {
        let root = |row| self.chain(row).last();
        let remainder = |row| {
            let carrier = self.chain(row).find(|it| self.links[it].is_carrier)?;
            // A sprite of odd size lies half a pixel off even at a whole position, and stays so.
            let offset = sprite_area(host, carrier).map_or(DVec2::ZERO, |it| it.min) * zoom;
            Some((row, nearest_pixel(offset) - offset - self.shift(carrier) * zoom))
        };
        let family = root(target);
        self.links.keys().copied().filter(|&row| root(row) == family).filter_map(remainder).collect()
    }

    /// An actor that has a link, and then each one that carries it.
    fn chain(&self, row: Row) -> impl Iterator<Item = Row> {
        let first = self.links.contains_key(&row).then_some(row);
        std::iter::successors(first, |row| self.links[row].carrier).take(LONGEST_CHAIN as usize)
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

/// Shifts actors, each by half a pixel at most for each carrier. Smooth art and a turned camera have no pixels to snap to.
pub(super) fn snap(host: &mut GameHost, camera: &Camera, target: Option<Row>) -> Snapped {
    let (world, cartridge) = (&host.world, &host.cartridge);
    if cartridge.manifest.art == Art::Smooth || camera.rotation != 0.0 {
        return Snapped::default();
    }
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
    target.into_iter().for_each(|row| links.entry(row).or_default().is_carrier = true);

    let (rows, zoom) = (Vec::from_iter(links.keys().copied()), Zoom::new(camera.zoom).factor());
    let shifts = Vec::from_iter(rows.into_iter().map(|row| (row, shift((host, zoom), &mut links, row, LONGEST_CHAIN))));
    let (world, projection) = (&mut host.world, host.cartridge.manifest.projection());
    let mut places = Vec::new();
    for (row, shift) in shifts.into_iter().filter(|&(_, shift)| shift != DVec2::ZERO) {
        let place = world.at(row).place();
        places.push((row, place));
        world.set_place(row, place + projection.unproject(shift).extend(0.0));
    }
    Snapped { places, links }
}

fn shift((host, zoom): (&GameHost, f64), links: &mut BTreeMap<Row, Link>, row: Row, chain: u32) -> DVec2 {
    let link = links[&row];
    link.shift.unwrap_or_else(|| {
        let carried =
            link.carrier.filter(|_| chain > 0).map_or(DVec2::ZERO, |it| shift((host, zoom), links, it, chain - 1));
        let shift = carried + link.is_carrier.then(|| to_pixel(host, row, carried, zoom)).flatten().unwrap_or_default();
        links.insert(row, Link { shift: Some(shift), ..link });
        shift
    })
}

/// Where the top left corner of an actor's sprite is in the screen's plane, or the actor itself if it shows none.
fn corner(host: &GameHost, row: Row) -> DVec2 {
    host.cartridge.manifest.projection().project(host.world.at(row).place())
        + sprite_area(host, row).map_or(DVec2::ZERO, |it| it.min)
}

/// The step that takes the corner of an actor's sprite to the pixel that it is drawn on, after an earlier shift.
fn to_pixel(host: &GameHost, row: Row, shift: DVec2, zoom: f64) -> Option<DVec2> {
    let corner = (corner(host, row) + shift) * zoom;
    Some((nearest_pixel(corner) - corner) / zoom).filter(|step| step.is_finite())
}
