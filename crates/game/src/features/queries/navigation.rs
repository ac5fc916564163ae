//! Finding the way: a path for one actor, and the `FlowField` component for a crowd that has one goal.

use glam::{DVec2, DVec3, I64Vec2};
use runewheel_derive::Data;
use runewheel_vm::Fault;
use runewheel_world::{Bounds, CharacterController, FlowCell, Grid, Perspective, Projection, SolidBox};

use crate::bind::{Actor, Component, Context, Registry, View};
use crate::features::mover::Mover;
use crate::features::solids::Solids;
use crate::features::tilemap::Tiles;

/// How many cells a path may stray from the box around its ends, off any level.
const MARGIN: i64 = 32;
/// The most cells from a flow field's middle to its edge.
const LONGEST_RANGE: i64 = 128;

/// The cells that a search goes by: a level's, or else squares of a tile.
struct Cells {
    origin: DVec2,
    /// The size of a cell, unless they are a map's that are no rectangles on the ground.
    size: Result<DVec2, (Grid, DVec2)>,
    projection: Projection,
    /// The level's first cell, and one past its last.
    extent: Option<[I64Vec2; 2]>,
}

impl Cells {
    fn at(&self, pos: DVec2) -> I64Vec2 {
        match self.size {
            Ok(size) => ((pos - self.origin) / size).floor().as_ivec2().as_i64vec2(),
            Err((grid, corner)) => grid.cell_at(self.projection.project((pos - self.origin).extend(0.0)) + corner),
        }
    }

    fn middle(&self, cell: I64Vec2) -> DVec2 {
        self.origin
            + self.size.map_or_else(
                |(grid, corner)| self.projection.unproject(grid.center(cell) - corner),
                |size| (cell.as_dvec2() + 0.5) * size,
            )
    }
}

/// Leads a crowd to its actor. One search finds the way from every cell around, and [`flow_from`](View::flow_from)
/// reads it.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(offsets)]
#[non_exhaustive]
pub struct FlowField {
    /// How many cells the field reaches each way, up to 128.
    pub range: i64,
    /// The width and height of the bodies that follow the field.
    pub body: DVec2,
    /// The highest edge that they walk up, in tiles.
    pub step_height: f64,
    /// The ticks from one search to the next.
    pub interval: i64,
    /// The ticks until the next search.
    _wait: i64,
    /// The middle of the field's first cell, and the size of its cells.
    _corner: DVec2,
    _cell: DVec2,
    /// The cells' ways, row by row.
    _ways: String,
}

impl Default for FlowField {
    fn default() -> Self {
        let (_wait, _corner, _cell, _ways) = Default::default();
        Self { range: 24, body: DVec2::splat(8.0), step_height: 0.3, interval: 15, _wait, _corner, _cell, _ways }
    }
}

impl Component for FlowField {
    fn tick(&mut self, cx: &mut Context<'_>) {
        self._wait = self._wait.min(self.interval).saturating_sub(1);
        if self._wait <= 0 {
            self._wait = self.interval;
            cx.spread(self);
            cx.view.burn_fuel(cx.view.fuel_due.take());
        }
    }
}

impl View<'_> {
    /// The cells of the first level that a position is on, or else squares of a tile.
    fn cells(&self, solids: &Solids<'_>, pos: DVec2) -> Cells {
        let projection = self.projection();
        let on_level = solids.levels.iter().find_map(|&level| {
            let tiles = Tiles::of(&self.cx, level).filter(|it| it.map.has_solids)?;
            let (extent @ [first, end], size) =
                (self.extent(&tiles), tiles.map.ground.ok_or((tiles.map.grid, tiles.map.origin)));
            let cells = Cells { origin: self.world().at(level).pos(), size, projection, extent: Some(extent) };
            Some(cells).filter(|it| (it.at(pos).cmpge(first) & it.at(pos).cmplt(end)).all())
        });
        on_level.unwrap_or(Cells {
            origin: DVec2::ZERO,
            size: Ok(DVec2::splat(projection.unit())),
            projection,
            extent: None,
        })
    }

    /// The points that an actor could walk through to a position, which is the last of them. `None` if there is no way.
    #[track_caller]
    pub fn path(&self, actor: Actor, to: DVec2) -> Option<Vec<DVec2>> {
        let (row, projection, solids) = (self.row(actor)?, self.projection(), self.solids());
        let (mover, cells) = (self.get::<Mover>(actor), self.cells(&solids, self.pos(actor)));
        let ends @ [a, b] = [self.pos(actor), to].map(|it| cells.at(it));
        let [first, end] = cells.extent.unwrap_or([a.min(b) - MARGIN, a.max(b) + MARGIN]);
        let place = |pos: DVec2, near: DVec3| projection.upright(pos.extend(near.z));
        let middle =
            |cell: I64Vec2, near| (cell.cmpge(first) & cell.cmplt(end)).all().then(|| place(cells.middle(cell), near));
        let falls = projection.perspective != Perspective::Side && mover.as_ref().is_some_and(|it| it.gravity < 0.0);
        let (_, places) = self.walk(&solids, row, mover.as_ref(), |controller| {
            to.is_finite().then(|| controller.path(ends, falls, middle, |near| place(to, near)))
        })?;
        Some(places??.into_iter().map(|it| projection.from_upright(it).truncate()).chain([to]).collect())
    }

    /// Searches out the flow field of the running actor.
    fn spread(&self, field: &mut FlowField) -> Option<()> {
        let (projection, solids, place) = (self.projection(), self.solids(), self.place(self.me()));
        let is_sound = (1..=LONGEST_RANGE).contains(&field.range)
            && field.body.abs().cmple(DVec2::splat(16.0 * projection.unit())).all()
            && place.abs().cmplt(DVec3::splat(1e9)).all();
        self.require(
            is_sound,
            format_args!("a FlowField needs a range from 1 to {LONGEST_RANGE}, and a body of at most 16 tiles"),
        )?;
        let mut cells = self.cells(&solids, place.truncate());
        let size = cells.size.unwrap_or(DVec2::splat(projection.unit() / 2.0));
        cells.size = Ok(size);
        let own = cells.at(place.truncate());
        let is_side = projection.perspective == Perspective::Side;
        let stand = |pos: DVec2| projection.upright(pos.extend(if is_side { 0.0 } else { self.ground_height(pos) }));
        let reach = Bounds { min: -field.body / 2.0, max: field.body / 2.0 };
        let mut body = SolidBox::region_of(reach, projection, [0.0, projection.unit()]);
        if is_side {
            (body[0].y, body[1].y) = (-1.0, 1.0);
        }
        let mut controller = CharacterController::new(&solids, stand(place.truncate()), body, projection);
        controller.step_height = field.step_height.clamp(0.0, 16.0).max(0.0) * projection.unit();
        controller.ignored.push(self.me);
        let drop = if is_side { 0.0 } else { controller.step_height + projection.unit() };
        let ways = controller.flow(field.range, drop, |cell| stand(cells.middle(own + cell)));
        self.charge_fuel(controller.work + 10 * ways.len());
        (field._corner, field._cell) = (cells.middle(own - field.range), size);
        field._ways = ways.into_iter().map(|it| char::from(it.0)).collect();
        Some(())
    }

    /// The direction, of length 1, in which to walk from a position to an actor that has a [`FlowField`]. Where the field
    /// knows no way, it is straight at the actor.
    #[track_caller]
    pub fn flow_from(&self, goal: Actor, pos: DVec2) -> DVec2 {
        let slots = self.row(goal).map(|row| self.world().fields(row, self.cartridge().id::<FlowField>()));
        let Some(slots) =
            slots.and_then(|it| self.or_fault(it.ok_or_else(|| Fault::new("this actor has no FlowField"))))
        else {
            return DVec2::ZERO;
        };
        self.charge_fuel(30);
        let ways = self.cx.machine.memory.heap.string(FlowField::WAYS.get(slots)).as_bytes();
        let (corner, size, side) =
            (FlowField::CORNER.get(slots), FlowField::CELL.get(slots), ways.len().isqrt() as i64);
        let cell = ((pos - corner) / size + 0.5 + 1e6).as_i64vec2().saturating_sub(I64Vec2::splat(1_000_000));
        let is_inside = cell.min_element() >= 0 && cell.max_element() < side;
        let next = is_inside.then(|| FlowCell(ways[(cell.y * side + cell.x) as usize]).step()).flatten();
        let waypoint =
            next.filter(|&step| step != I64Vec2::ZERO).map(|step| cell + step).map(|it| corner + it.as_dvec2() * size);
        (waypoint.unwrap_or(self.pos(goal)) - pos).normalize_or_zero()
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.component::<FlowField>();
    registry.native("actor.path(to)", "The points that the actor could walk through to get to `to`, which is the last of them.", |it: &View, actor, to| it.path(actor, to));
    registry.native("actor.flow_from(pos)", "The direction in which to walk from a position to this actor, by its `FlowField`.",
        |it: &View, actor, pos| it.flow_from(actor, pos));
}
