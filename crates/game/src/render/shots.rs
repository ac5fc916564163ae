//! What the main camera and each viewport see in one frame.
//!
//! Pixel art's cameras move by whole logical pixels, so that nothing in the world moves against the rest. What is left
//! over is the shift, by which a larger window scrolls smoothly.

use std::collections::BTreeMap;

use glam::{BVec2, DAffine2, DVec2};
use runewheel_draw::{Area, Art, DrawList, GroupId, Patch, Primitive, Rect, Style, Zoom};
use runewheel_vm::Color;
use runewheel_world::{Camera, Row};

use super::snapping::Snapped;
use crate::features::viewport::Viewport;
use crate::sim::{GameHost, Shot, ViewTransform, about, nearest_pixel, single};

/// The most viewports that are drawn. Each draws the whole world again.
const MOST_VIEWPORTS: usize = 8;

/// A shot, with what it takes to draw it.
pub(super) struct Take {
    pub(super) shot: Shot,
    /// The camera that `draw` handlers see.
    pub(super) camera: Camera,
    /// The actor that the camera follows, and the axes along which it keeps pace with that.
    target: Option<(Row, BVec2)>,
    /// The actor that has the viewport.
    viewport: Option<Row>,
}

/// A shift without the errors of floats, which would pass for one.
fn rounded_shift(shift: DVec2) -> [f32; 2] {
    single((shift * 4096.0).round() / 4096.0)
}

/// The shot of a camera whose view has its top left at `position`. `snapped` is near that, and on a whole pixel.
fn shot(host: &GameHost, camera: &Camera, area: Area, [position, snapped]: [DVec2; 2]) -> Shot {
    let manifest = &host.cartridge.manifest;
    let zoom = Zoom::new(camera.zoom);
    let turn =
        (camera.rotation != 0.0).then(|| about(area.min.midpoint(area.max), DAffine2::from_angle(-camera.rotation)));
    let corner = if manifest.art == Art::Pixel && turn.is_none() { snapped } else { position };
    let transform =
        ViewTransform { origin: corner - area.min / zoom.factor(), zoom, projection: manifest.projection() };
    let shift = rounded_shift((corner - position) * zoom.factor());
    Shot { style: Style { transform: turn, shift, ..Style::default() }, ..Shot::new(transform, area) }
}

/// The main camera's shot. `carried` is how far snapping has moved the actor that it keeps pace with.
pub(crate) fn main_shot(host: &GameHost, carried: DVec2) -> Shot {
    let (camera, screen) = (&host.world.camera, DVec2::from(host.cartridge.manifest.size.map(f64::from)));
    let zoom = Zoom::new(camera.zoom).factor();
    let shaken = |position: DVec2| camera.within_bounds(position + host.world.shaken() / zoom, screen / zoom);
    // A tie goes left and up, so that the world goes right and down, as a sprite does.
    let snapped = (shaken(camera.position + carried) * zoom - (0.5 + 1.0 / 128.0)).ceil() / zoom;
    shot(host, camera, Area::new(DVec2::ZERO, screen), [shaken(camera.position), snapped])
}

/// The main camera's take, and then each viewport's.
pub(super) fn takes(host: &GameHost, snapped: &Snapped) -> Vec<Take> {
    let (world, id) = (&host.world, host.cartridge.id::<Viewport>());
    let keeps_pace = world.cosmetics.camera_keeps_pace.into();
    let target = world.camera.target.and_then(|(id, _)| world.row(id));
    let carried = DVec2::select(keeps_pace, target.map_or(DVec2::ZERO, |row| snapped.shift(row)), DVec2::ZERO);
    let camera = Camera { position: world.camera.position + carried, ..world.camera };
    let target = target.map(|row| (row, keeps_pace));
    let mut takes = vec![Take { shot: main_shot(host, carried), camera, target, viewport: None }];

    let viewports = world.having(id).into_iter().filter(|&row| world.is_present(row));
    takes.extend(
        viewports.filter_map(|row| viewport_take(host, snapped, row, world.fields(row, id)?)).take(MOST_VIEWPORTS),
    );
    let is_pane = |row| world.fields(row, id).is_some_and(|it| Viewport::SPLIT.get(it));
    takes[0].shot.style.is_hidden = takes.iter().filter_map(|it| it.viewport).any(is_pane);
    takes
}

fn viewport_take(host: &GameHost, snapped: &Snapped, row: Row, slots: &[u64]) -> Option<Take> {
    let (world, projection) = (&host.world, host.cartridge.manifest.projection());
    let Area { min, max } = Area::new(Viewport::TOP_LEFT.get(slots), Viewport::SIZE.get(slots));
    let area = Area { min: nearest_pixel(min), max: nearest_pixel(max) };
    let screen = Area::new(DVec2::ZERO, host.cartridge.manifest.size.map(f64::from).into());
    (!area.is_empty()
        && !area.within(screen).is_empty()
        && area.size().is_finite()
        && Viewport::OPACITY.get(slots) > 0.0)
        .then_some(())?;

    let (zoom, rotation) = (Camera::zoom_near(Viewport::ZOOM.get(slots)), Viewport::ROTATION.get(slots));
    let bounds = world.camera.bounds.filter(|_| Viewport::BOUNDED.get(slots));
    let camera = Camera { zoom, rotation, bounds, ..world.camera };
    let (zoom, shift) = (Zoom::new(zoom).factor(), snapped.shift(row));
    let shake = if Viewport::SPLIT.get(slots) { world.shaken() / zoom } else { DVec2::ZERO };
    let wanted = projection.project(world.at(row).place()) - shift + shake - area.size() / zoom / 2.0;
    let position = camera.within_bounds(wanted, area.size() / zoom);
    // The actor is drawn by the corner of its sprite, so that corner keeps one pixel of the viewport.
    let corner = super::snapping::corner(host, row) * zoom;
    let steady = nearest_pixel(corner) - nearest_pixel(corner - (shift + position) * zoom);
    let keeps_pace = position.cmpeq(wanted);
    let on_pixel = DVec2::select(keeps_pace, steady, nearest_pixel(position * zoom)) / zoom;
    let shot = Shot { viewport: Some(world[row].id), ..shot(host, &camera, area, [position, on_pixel]) };
    let camera = Camera { position: shot.transform.origin, ..camera };
    Some(Take {
        shot: Shot { area: area.within(screen), ..shot },
        camera,
        target: Some((row, keeps_pace)),
        viewport: Some(row),
    })
}

impl Take {
    /// The shift of each actor that moves with the camera's target, where that is not the world's.
    pub(super) fn shifts(&self, host: &GameHost, snapped: &Snapped) -> BTreeMap<Row, [f32; 2]> {
        let (style, zoom) = (self.shot.style, self.shot.transform.zoom.factor());
        let Some((target, keeps_pace)) = self.target.filter(|_| style.transform.is_none()) else {
            return BTreeMap::new();
        };
        let world = DVec2::from(style.shift.map(f64::from));
        let shift = |(row, rest)| (row, rounded_shift(world + DVec2::select(keeps_pace, rest, DVec2::ZERO)));
        snapped.remainders(host, target, zoom).into_iter().map(shift).filter(|it| it.1 != style.shift).collect()
    }

    /// Whether the ambient light and the lights count in this take.
    pub(super) fn is_lit(&self, host: &GameHost) -> bool {
        !self.shot.style.is_hidden && self.slots(host).is_none_or(|it| Viewport::LIT.get(it))
    }

    fn slots<'a>(&self, host: &'a GameHost) -> Option<&'a [u64]> {
        host.world.fields(self.viewport?, host.cartridge.id::<Viewport>())
    }

    /// Gives the group that the take is drawn into, with its background. A viewport's is laid on the screen.
    pub(super) fn begin(&self, host: &GameHost, frame: &mut DrawList) -> GroupId {
        let Some(slots) = self.slots(host) else {
            frame.background_lighting = self.shot.style.lighting;
            return GroupId::SCREEN;
        };
        let area = self.shot.area;
        let group = frame.new_group((Viewport::OPACITY.get(slots) * 255.0).round() as u8);
        frame.group = GroupId::SCREEN;
        frame.set_style(Style { clip: Some(area), ..Style::default() });
        frame.push(Viewport::order_in(slots), Primitive::Group(group));

        frame.group = group;
        frame.set_style(Style { lighting: self.shot.style.lighting, ..Style::default() });
        let Color(background) = Viewport::BACKGROUND.get(slots).unwrap_or(host.cartridge.manifest.background);
        frame.rect(i64::MIN, single(area.min), single(area.size()), background);
        if let Some(image) =
            Viewport::MASK.get(slots).and_then(|it| host.cartridge.assets.images.items.get(it.index())?.frame(0))
        {
            frame.group = frame.new_group(u8::MAX);
            frame[group].mask = Some(frame.group);
            let (top_left, size) = (single(Viewport::TOP_LEFT.get(slots)), single(Viewport::SIZE.get(slots)));
            let part = [[0; 2], host.cartridge.atlas().size_of(image).map(|it| it as u16)];
            frame.push(0, Primitive::Patch(Patch { image, part, rect: Rect { top_left, size, color: [u8::MAX; 4] } }));
        }
        group
    }
}
