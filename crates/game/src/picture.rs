//! The world as a frame. Drawing never changes the state: even a fault in `draw` only stops that from being drawn.

use std::collections::BTreeSet;

use glam::DVec2;
use runewheel_content::Manifest;
use runewheel_draw::{Align, Frame};
use runewheel_vm::{ComponentId, Fault, Scalar};
use runewheel_world::builtin::Sprite;
use runewheel_world::{ActorId, Keeper, Row, World};

use crate::handlers::{Cx, Handler, Moment};
use crate::rust::Linked;

/// What moves further in one tick than this share of the picture's width has jumped, and is not shown on the way.
const JUMP: f64 = 0.125;

/// The frame, and how the running `draw` handler adds to it.
pub(crate) struct Canvas {
    pub(crate) frame: Frame,
    pub(crate) pen: Pen,
}

/// Each call of a `draw` handler starts with a new one.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) order: i64,
    /// The point that lands on the picture's top left.
    pub(crate) origin: DVec2,
    pub(crate) align: Align,
    pub(crate) text_scale: u32,
}

impl Pen {
    fn new(origin: DVec2) -> Self {
        Self { order: Sprite::DEFAULT_ORDER, origin, align: Align::Left, text_scale: 1 }
    }

    pub(crate) fn set_text_scale(&mut self, scale: i64) {
        self.text_scale = scale.clamp(1, 64) as u32;
    }

    /// Where in the picture a point is.
    pub(crate) fn place(&self, point: DVec2) -> [f32; 2] {
        single(point - self.origin)
    }
}

pub(crate) fn single(vector: DVec2) -> [f32; 2] {
    vector.to_array().map(|member| member as f32)
}

pub(crate) struct Painter {
    frame: Frame,
    /// Whether a moment between ticks has ever been asked for. Until then, nothing need be remembered.
    is_watched: bool,
    /// Where the camera and each actor were before the last tick.
    camera: Option<DVec2>,
    previous: Vec<(ActorId, DVec2)>,
    /// Where those that are being shown elsewhere really are.
    displaced: Vec<(Row, DVec2)>,
    /// The `draw` handlers that have had a fault: on one actor, or with `None` on all.
    muted: BTreeSet<(ComponentId, Option<ActorId>)>,
}

impl Painter {
    pub(crate) fn new(manifest: &Manifest) -> Self {
        let frame = Frame::new(manifest.size, manifest.background.0);
        Self { frame, is_watched: false, camera: None, previous: vec![], displaced: vec![], muted: BTreeSet::new() }
    }

    /// Called when the state has jumped, so that nothing is shown on its way there.
    pub(crate) fn forget(&mut self) {
        self.camera = None;
        self.previous.clear();
    }

    /// Called before each tick.
    pub(crate) fn remember(&mut self, world: &World) {
        if self.is_watched {
            self.camera = Some(world.camera);
            self.previous.clear();
            self.previous
                .extend(world.rows().filter(|&row| world.is_present(row)).map(|row| (world[row].id, world[row].pos())));
        }
    }

    pub(crate) fn paint(&mut self, cx: &mut Cx<'_>, alpha: f64) -> &mut Frame {
        let camera = cx.host.world.camera;
        if alpha < 1.0 {
            self.is_watched = true;
            self.displace(&mut cx.host.world, alpha);
        }
        self.frame.clear();
        let frame = std::mem::replace(&mut self.frame, Frame::new([1, 1], [0; 4]));
        cx.host.canvas = Some(Canvas { frame, pen: Pen::new(cx.host.world.camera) });
        let mut fuel = cx.host.limits.tick_fuel as i64;
        for row in cx.host.world.rows() {
            if cx.host.world.is_present(row) {
                (0..cx.host.world[row].parts().len()).for_each(|part| self.paint_part(cx, row, part, &mut fuel));
            }
        }
        self.frame = cx.host.canvas.take().expect("it was set above").frame;
        self.frame.sort();
        self.displaced.drain(..).for_each(|(row, pos)| cx.host.world[row].set_pos(pos));
        cx.host.world.camera = camera;
        &mut self.frame
    }

    /// Moves things back along their last step, in the world itself, so that `draw` handlers move with the sprites.
    fn displace(&mut self, world: &mut World, alpha: f64) {
        let longest = f64::from(self.frame.size()[0]) * JUMP;
        let between = |from: DVec2, to: DVec2| if from.distance(to) <= longest { from.lerp(to, alpha) } else { to };
        world.camera = between(self.camera.unwrap_or(world.camera), world.camera);
        for &(id, previous) in &self.previous {
            if let Some((row, pos)) =
                world.row(id).map(|row| (row, world[row].pos())).filter(|&(_, pos)| pos != previous)
            {
                self.displaced.push((row, pos));
                world[row].set_pos(between(previous, pos));
            }
        }
    }

    /// `fuel` is what is left for this frame.
    fn paint_part(&mut self, cx: &mut Cx<'_>, row: Row, part: usize, fuel: &mut i64) {
        let (actor, state) = (cx.host.world[row].id, cx.host.world[row].parts()[part]);
        if state.component == cx.host.cartridge.sprite {
            return paint_sprite(cx, row, part);
        }
        let Some(handler) = cx.host.cartridge.handlers[state.component.index()].of(Moment::Draw) else { return };
        if state.is_off || [None, Some(actor)].iter().any(|&on| self.muted.contains(&(state.component, on))) {
            return;
        }
        let (granted, allowance) = cx.host.grant();
        (cx.machine.fuel.0, *cx.machine.allowance(), cx.host.keeper) = (granted, allowance, Keeper::Part(row, part));
        cx.host.canvas.iter_mut().for_each(|canvas| canvas.pen = Pen::new(cx.host.world.camera));
        let drawn = match handler {
            Handler::Script(function) => cx.call(function, &[actor.to_slot()]).map(drop),
            Handler::Rust(handler) => Linked::run(cx, handler, row, part, &[]),
        };
        if let Err(fault) = drawn {
            self.muted.insert((state.component, Some(actor)));
            cx.host.report_fault(Keeper::Part(row, part), &fault, "is no longer drawn");
        }
        *fuel -= granted - cx.machine.fuel.0;
        if *fuel < 0 {
            *fuel = cx.host.limits.tick_fuel as i64;
            self.muted.insert((state.component, None));
            let mut fault = Fault::new("drawing took too long (limits.tick_fuel)");
            handler.script().inspect(|&function| fault.pass_through(function, cx.program.span(function)));
            cx.host.report_fault(Keeper::Part(row, part), &fault, "is no longer drawn on any actor; it ran out");
        }
    }
}

fn paint_sprite(cx: &mut Cx<'_>, row: Row, part: usize) {
    let (stage, heap) = (&mut *cx.host, &cx.machine.memory.heap);
    let actor = &stage.world[row];
    let (Some(sprite), Some(canvas)) = (Sprite::read(stage.world.part_fields(&actor.parts()[part])), &mut stage.canvas)
    else {
        return;
    };
    let Some(&image) = stage.cartridge.images.ids.get(sprite.image.index()) else { return };
    let (center, scale) = (single(actor.pos() - stage.world.camera), single(actor.scale()));
    let (rotation, tint, flip, glyph) =
        (actor.rotation() as f32, sprite.tint.0, sprite.flip, heap.string(sprite.glyph));
    canvas.frame.sprite(
        sprite.order,
        runewheel_draw::Sprite { image, center, scale, rotation, tint, flip, glyph: excerpt(glyph) },
    );
}

/// A glyph is a few characters, and a script must not make every sprite copy a long string.
fn excerpt(glyph: &str) -> &str {
    &glyph[..glyph.floor_char_boundary(64)]
}
