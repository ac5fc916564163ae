//! What the main camera, each player's pane and each viewport see in one frame.
//!
//! Pixel art's cameras move by whole logical pixels, so that nothing in the world moves against the rest. What is left
//! over is the shift, by which a larger window scrolls smoothly.

use std::collections::BTreeMap;

use glam::{BVec2, DAffine2, DVec2};
use runewheel_draw::{Area, Art, CanvasGroupId, DrawList, Patch, Primitive, Rect, Style, Zoom, blend};
use runewheel_vm::Color;
use runewheel_world::{Camera, PlayerId, Row};

use super::snapping::Snapped;
use crate::features::players::pane;
use crate::features::viewport::Viewport;
use crate::sim::{GameHost, Shot, ShotKind, ViewTransform, about, nearest_pixel, single};

/// The most viewports that are drawn. Each draws the whole world again.
const MOST_VIEWPORTS: usize = 8;

/// The main camera or a viewport's, and where its picture goes.
pub(crate) struct Lens {
    pub(super) camera: Camera,
    /// The actor that the camera follows.
    pub(super) target: Option<Row>,
    /// The axes along which the camera moves more with its target than with the scenery.
    keeps_pace: BVec2,
    /// How far a shake moves the view, in the screen's pixels.
    shake: DVec2,
    area: Area,
    /// The actor that has the viewport.
    viewport: Option<Row>,
    viewer: PlayerId,
    kind: ShotKind,
    /// Whether the lens is the main camera that shows the world, or a pane that takes its place.
    pub(super) is_primary: bool,
    /// The group that the world is drawn into.
    pub(super) group: CanvasGroupId,
    /// Whether the world is left out, as it is for the main camera behind a split screen.
    is_hidden: bool,
    pub(super) is_lit: bool,
    /// The colour behind a viewport's world.
    background: Option<Color>,
}

/// A shift without the errors of floats, which would pass for one.
fn rounded_shift(shift: DVec2) -> [f32; 2] {
    single((shift * 4096.0).round() / 4096.0)
}

/// Lays a new group on a part of the screen.
fn lay_group(frame: &mut DrawList, area: Area, order: i64, opacity: f64) -> CanvasGroupId {
    let group = frame.new_group((opacity * 255.0).round() as u8);
    frame.set_style(Style { clip: Some(area), ..Style::default() });
    frame.push(order, Primitive::Group(group));
    group
}

fn opaque_background(host: &GameHost) -> Color {
    Color(blend([0, 0, 0, 255], host.cartridge.manifest.background.0))
}

impl Lens {
    /// The main camera's lens.
    pub(crate) fn main(host: &GameHost) -> Self {
        Self::of_player(host, host.local.main_viewer(&host.world.players))
    }

    /// The lens of a player's camera.
    fn of_player(host: &GameHost, viewer: PlayerId) -> Self {
        let (world, camera) = (&host.world, host.world.players.camera(viewer));
        Self {
            camera,
            target: camera.target.and_then(|(id, _)| world.row(id)),
            keeps_pace: world.players[world.players.camera_owner(viewer)].camera_keeps_pace.into(),
            shake: world.shaken(viewer),
            area: pane(host, viewer),
            viewer,
            kind: ShotKind::Whole,
            viewport: None,
            is_primary: true,
            group: CanvasGroupId::SCREEN,
            is_hidden: false,
            is_lit: true,
            background: None,
        }
    }

    /// The main camera's lens, and then each pane's and each viewport's, whose groups are laid on the screen.
    pub(super) fn all(host: &GameHost, frame: &mut DrawList) -> Vec<Self> {
        let (world, id) = (&host.world, host.cartridge.id::<Viewport>());
        let mut viewports = world.having(id).into_iter().filter(|&row| world.is_present(row));
        let lenses = viewports.clone().filter_map(|row| Self::of_viewport(host, frame, row, world.fields(row, id)?));
        let mut lenses = Vec::from_iter(lenses.take(MOST_VIEWPORTS));
        let is_pane = |row| world.fields(row, id).is_some_and(|it| Viewport::SPLIT.get(it));
        let main = Self::main(host);
        let has_panes = main.area != frame.screen();
        let is_split = has_panes || viewports.any(is_pane);
        let kind = if has_panes { ShotKind::OverPanes } else { ShotKind::Whole };
        let main = Self { is_hidden: is_split, is_lit: !is_split, is_primary: !is_split, kind, ..main };
        if has_panes {
            frame.set_style(Style::default());
            frame.rect(i64::MIN, [0.0; 2], single(frame.screen().size()), [0, 0, 0, 255]);
        }
        let panes = world.players.people().filter(|_| has_panes).map(|viewer| {
            let lens = Self::of_player(host, viewer);
            let (group, background) = (lay_group(frame, lens.area, 0, 1.0), Some(opaque_background(host)));
            Self { kind: ShotKind::Pane, group, background, ..lens }
        });
        lenses.splice(..0, [main].into_iter().chain(panes));
        lenses
    }

    fn of_viewport(host: &GameHost, frame: &mut DrawList, row: Row, slots: &[u64]) -> Option<Self> {
        let GameHost { world, cartridge, .. } = host;
        let Area { min, max } = Area::new(Viewport::TOP_LEFT.get(slots), Viewport::SIZE.get(slots));
        let (area, opacity) = (Area { min: nearest_pixel(min), max: nearest_pixel(max) }, Viewport::OPACITY.get(slots));
        (area.size().is_finite() && !area.within(frame.screen()).is_empty() && opacity > 0.0).then_some(())?;

        let (group, main) = (lay_group(frame, area, Viewport::order_in(slots), opacity), Self::main(host));
        if let Some(image) = Viewport::MASK.get(slots).and_then(|it| cartridge.assets.first_frame(it)) {
            frame.group = frame.new_group(u8::MAX);
            frame[group].mask = Some(frame.group);
            let part = [[0; 2], cartridge.atlas().size_of(image).map(|it| it as u16)];
            let rect = Rect { top_left: single(area.min), size: single(area.size()), color: [u8::MAX; 4] };
            frame.push(0, Primitive::Patch(Patch { image, part, rect }));
            frame.group = CanvasGroupId::SCREEN;
        }

        let (zoom, rotation) = (Camera::zoom_near(Viewport::ZOOM.get(slots)), Viewport::ROTATION.get(slots));
        let view = area.size() / Zoom::new(zoom).factor();
        let position = cartridge.manifest.projection().project(world.at(row).place()) - view / 2.0;
        let bounds = main.camera.bounds.filter(|_| Viewport::BOUNDED.get(slots));
        let camera = Camera { position, zoom, rotation, bounds, target: None };
        let held = camera.within_bounds(position, view);
        Some(Self {
            camera: Camera { position: held, ..camera },
            target: Some(row),
            keeps_pace: held.cmpeq(position),
            shake: if Viewport::SPLIT.get(slots) { main.shake } else { DVec2::ZERO },
            area,
            viewport: Some(row),
            viewer: main.viewer,
            kind: ShotKind::Viewport,
            is_primary: Viewport::SPLIT.get(slots),
            group,
            is_hidden: false,
            is_lit: Viewport::LIT.get(slots),
            background: Viewport::BACKGROUND.get(slots).or(Some(opaque_background(host))),
        })
    }

    /// How far the camera moves with its target when that is snapped.
    pub(super) fn carried(&self, snapped: &Snapped) -> DVec2 {
        DVec2::select(self.keeps_pace, self.target.map_or(DVec2::ZERO, |row| snapped.shift(row)), DVec2::ZERO)
    }

    /// What the lens sees, once it has been [`carried`](Self::carried) some way.
    pub(crate) fn shot(&self, GameHost { world, cartridge, .. }: &GameHost, carried: DVec2) -> Shot {
        let (Self { camera, area, .. }, manifest) = (self, &cartridge.manifest);
        let zoom = Zoom::new(camera.zoom);
        let factor = zoom.factor();
        let shaken = |position: DVec2| camera.within_bounds(position + self.shake / factor, area.size() / factor);
        let position = shaken(camera.position);
        let turn = (camera.rotation != 0.0)
            .then(|| about(area.min.midpoint(area.max), DAffine2::from_angle(-camera.rotation)));
        let corner = match (manifest.art, turn) {
            // A tie goes left and up, so that the world goes right and down, as a sprite does.
            (Art::Pixel, None) => -nearest_pixel(-shaken(camera.position + carried) * factor) / factor,
            _ => position,
        };
        let shift = rounded_shift((corner - position) * factor);
        Shot {
            transform: ViewTransform { origin: corner - area.min / factor, zoom, projection: manifest.projection() },
            area: *area,
            style: Style { transform: turn, shift, is_hidden: self.is_hidden, ..Style::default() },
            viewport: self.viewport.map(|row| world[row].id),
            viewer: self.viewer,
            kind: self.kind,
        }
    }

    /// The camera that `draw` handlers see in a shot. With it, `to_screen` gives where they draw.
    pub(super) fn camera_in(&self, shot: &Shot, carried: DVec2) -> Camera {
        let position = if self.viewport.is_some() { shot.transform.origin } else { self.camera.position + carried };
        Camera { position, ..self.camera }
    }

    /// The shift of each actor that moves with the camera's target, where that is not the world's.
    pub(super) fn shifts(&self, host: &GameHost, shot: &Shot, snapped: &Snapped) -> BTreeMap<Row, [f32; 2]> {
        let world = DVec2::from(shot.style.shift.map(f64::from));
        let shift = |(row, rest)| (row, rounded_shift(world + DVec2::select(self.keeps_pace, rest, DVec2::ZERO)));
        let remainders = self.target.map(|target| snapped.remainders(host, target, shot.transform.zoom.factor()));
        remainders.into_iter().flatten().map(shift).filter(|it| it.1 != shot.style.shift).collect()
    }

    /// Makes the lens's group the draw list's current one, and draws its background in a shot's light.
    pub(super) fn begin(&self, frame: &mut DrawList, shot: &Shot) {
        frame.group = self.group;
        if let Some(Color(background)) = self.background {
            frame.set_style(Style { lighting: shot.style.lighting, ..Style::default() });
            frame.rect(i64::MIN, single(self.area.min), single(self.area.size()), background);
        } else {
            frame.background_lighting = shot.style.lighting;
        }
    }
}
