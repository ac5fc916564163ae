//! The draw list while `draw` handlers add to it, and how points of the world come onto the screen.

use glam::{DAffine2, DVec2, DVec3};
use runewheel_draw::{Align, Area, Blend, CanvasGroupId, Circle, DrawList, Font, Primitive, Style, Zoom};
use runewheel_world::builtin::DEFAULT_ORDER;
use runewheel_world::{ActorId, Camera, PlayerId, Projection};

/// The nearest whole pixel. A position that is about halfway between two goes right or down, whatever the last bits of its float.
pub(crate) fn nearest_pixel(position: DVec2) -> DVec2 {
    (position + (0.5 + 1.0 / 128.0)).floor()
}

/// How points of the world come onto the screen.
#[derive(Clone, Copy)]
pub struct ViewTransform {
    /// The projected point that lands on the screen's top left.
    pub origin: DVec2,
    /// How much the world is enlarged.
    pub zoom: Zoom,
    /// How the world is projected on the plane.
    pub projection: Projection,
}

impl ViewTransform {
    /// The transform of what is placed in the screen's own pixels.
    pub const SCREEN: Self = Self { origin: DVec2::ZERO, zoom: Zoom::ONE, projection: Projection::FLAT };

    /// A ring on the ground, in the world's pixels.
    pub(crate) fn circle(self, center: DVec3, [radius, thickness]: [f64; 2], color: [u8; 4]) -> Primitive<'static> {
        let ellipse = self.projection.ellipse();
        let [radius, thickness] = [radius, thickness].map(|it| (it * ellipse.x * self.zoom.factor()) as f32);
        Primitive::Circle(Circle {
            center: self.show(center),
            radius,
            thickness,
            squash: (ellipse.y / ellipse.x) as f32,
            color,
        })
    }

    /// From the ground at some height to the screen.
    pub(crate) fn of_ground(&self, z: f64) -> DAffine2 {
        let [x, y, up] = [DVec3::X, DVec3::Y, DVec3::Z * z].map(|it| self.projection.project(it));
        DAffine2::from_scale(DVec2::splat(self.zoom.factor())) * DAffine2::from_cols(x, y, up - self.origin)
    }

    /// Where a place of the world is on the screen.
    #[inline]
    pub(crate) fn show(&self, place: DVec3) -> [f32; 2] {
        self.place(self.projection.project(place))
    }

    /// Where on the screen a point is, of the plane that the world is projected on.
    #[inline(always)]
    pub fn place(&self, point: DVec2) -> [f32; 2] {
        single((point - self.origin) * self.zoom.factor())
    }
}

/// A transform that works about a point in place of the origin.
pub(crate) fn about(point: DVec2, transform: DAffine2) -> DAffine2 {
    DAffine2::from_translation(point) * transform * DAffine2::from_translation(-point)
}

/// What one camera sees of the world in one frame.
#[derive(Clone, Copy)]
pub struct Shot {
    /// How the world comes onto the screen, before the camera's rotation.
    pub transform: ViewTransform,
    /// The part of the screen that shows the world.
    pub area: Area,
    /// The style of the world's things. Its transform is the camera's rotation.
    pub style: Style,
    /// The actor whose `Viewport` the shot is for, unless it is the main camera's.
    pub viewport: Option<ActorId>,
    /// The player whom the shot is for.
    pub(crate) viewer: PlayerId,
    pub(crate) kind: ShotKind,
}

/// What a shot shows of the things that are drawn on the screen, and not in the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ShotKind {
    /// The main camera's shot, which shows them all.
    Whole,
    /// A viewport's shot, which shows none.
    Viewport,
    /// A player's pane of a split screen, which shows those that are for its viewer.
    Pane,
    /// The main camera's shot of a screen that is split into panes, which shows those that are for everyone.
    OverPanes,
}

impl Shot {
    /// The shot of a whole screen, by a camera that is not turned.
    pub fn new(transform: ViewTransform, area: Area) -> Self {
        Self {
            transform,
            area,
            style: Style::default(),
            viewport: None,
            viewer: PlayerId::FIRST,
            kind: ShotKind::Whole,
        }
    }

    /// All that can come into sight, in the screen's coordinates before the camera's rotation.
    pub(crate) fn seen(&self) -> Area {
        let area = self.style.transform.map_or(self.area, |it| self.area.transformed(it.inverse()));
        let shift = DVec2::from(self.style.shift.map(f64::from));
        Area::around([area.min, area.max, area.min - shift, area.max - shift])
    }

    /// Where a place of the world is on the screen, after the camera's rotation.
    pub fn to_screen(&self, place: DVec3) -> DVec2 {
        let point = self.transform.of_ground(place.z).transform_point2(place.truncate());
        self.style.transform.map_or(point, |it| it.transform_point2(point))
    }
}

/// The draw list, and how the running `draw` handler adds to it.
pub(crate) struct DrawContext {
    pub(crate) frame: DrawList,
    pub(crate) shot: Shot,
    /// The camera that handlers see. With it, `to_screen` gives where they draw.
    pub(crate) camera: Camera,
    /// Whether what is being drawn is for the viewer alone.
    pub(crate) is_personal: bool,
    pub(crate) draw_state: DrawState,
    /// The depth of the actor whose handler is running.
    pub(crate) handler_depth: f64,
    /// The draw states to go back to, from the outermost in.
    pub(crate) pushed: Vec<Pushed>,
    /// How far the frame is from the tick before last, at 0, to the last, at 1.
    pub(crate) tick_fraction: f64,
}

/// What a handler has set aside for a while.
#[derive(Clone, Copy)]
pub(crate) struct Pushed {
    pub(crate) draw_state: DrawState,
    /// The group that was being drawn into.
    pub(crate) group: CanvasGroupId,
    /// The group whose beginning set these aside, unless a push did.
    pub(crate) begun: Option<CanvasGroupId>,
}

/// A `draw` handler's settings. Each call of a handler starts with a new draw state.
#[derive(Clone, Copy)]
pub(crate) struct DrawState {
    pub(crate) order: i64,
    pub(crate) transform: ViewTransform,
    pub(crate) is_on_screen: bool,
    /// The handler's own rotation and scale, which come after `transform`.
    pub(crate) local: Option<DAffine2>,
    pub(crate) clip: Option<Area>,
    pub(crate) blend: Blend,
    pub(crate) is_lit: bool,
    pub(crate) align: Align,
    pub(crate) text_scale: u32,
    pub(crate) font: Option<Font>,
}

impl DrawState {
    pub(crate) fn new(transform: ViewTransform) -> Self {
        Self {
            order: DEFAULT_ORDER,
            transform,
            is_on_screen: false,
            local: None,
            clip: None,
            blend: Blend::Normal,
            is_lit: true,
            align: Align::Left,
            text_scale: 1,
            font: None,
        }
    }
}

/// A style with another blend. Only what is blended normally can be lit: a glow is a light itself, and a shade lies on what is lit already.
pub(crate) fn blended(style: Style, blend: Blend, is_lit: bool) -> Style {
    Style { blend, lighting: style.lighting.filter(|_| is_lit && blend == Blend::Normal), ..style }
}

impl DrawContext {
    /// The style of what is drawn now, in the world or on the screen.
    #[inline]
    pub(crate) fn style(&self, is_on_screen: bool) -> Style {
        let DrawState { local, clip, blend, is_lit, .. } = self.draw_state;
        let on_screen = match (self.shot.kind, self.is_personal) {
            (ShotKind::Whole, _) | (ShotKind::OverPanes, false) => Style::default(),
            (ShotKind::Pane, true) => {
                Style { transform: Some(DAffine2::from_translation(self.shot.area.min)), ..Style::default() }
            }
            _ => Style { is_hidden: true, ..Style::default() },
        };
        let style = if is_on_screen || self.draw_state.is_on_screen { on_screen } else { self.shot.style };
        let transform = style.transform.zip(local).map(|(camera, local)| camera * local).or(style.transform).or(local);
        blended(Style { transform, clip, ..style }, blend, is_lit)
    }

    /// Forgets all that a handler has set, and ends the groups that it has left open.
    pub(crate) fn reset(&mut self) {
        self.frame.group = self.pushed.first().map_or(self.frame.group, |it| it.group);
        self.pushed.clear();
        self.is_personal = false;
        self.draw_state = DrawState::new(self.shot.transform);
    }

    /// Gives what the handler draws next its depth. What is on the screen is in front of all the world at its order.
    pub(crate) fn set_depth(&mut self) {
        self.frame.depth = if self.draw_state.is_on_screen { f64::MAX } else { self.handler_depth };
    }
}

/// A vector in single precision, as a draw list has it.
pub fn single(vector: DVec2) -> [f32; 2] {
    vector.to_array().map(|member| member as f32)
}
