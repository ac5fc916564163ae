//! The world as a draw list. Drawing never changes the state: even a fault in `draw` only ends that one call.

mod snapping;
mod sprites;

use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_content::Manifest;
use runewheel_draw::{Atlas, DrawList};
use runewheel_vm::{ComponentId, Fault, Scalar, Severity};
use runewheel_world::{FiberOwner, Rest, Row, Scope, World};

use self::sprites::SpriteCache;
use crate::Cartridge;
use crate::bind::Linked;
use crate::features::sprite::{Depths, Sprite};
use crate::features::tilemap::Tilemap;
use crate::features::{particles, tilemap};
use crate::sim::{Cx, DrawContext, DrawState, GameHost, Handler, Handlers, Lifecycle, ViewTransform};

/// What moves further in one tick than this share of the screen's width has jumped, and is not interpolated.
const JUMP: f64 = 0.125;

pub(crate) struct SceneRenderer {
    frame: DrawList,
    /// The game's atlas, with the letters that have been needed. It is made for the first frame.
    atlas: Option<Atlas>,
    /// Whether interpolation has ever been asked for. Until then, no positions need be remembered.
    is_watched: bool,
    /// The `draw` handlers that have passed a limit. Frames are no part of the state, so neither are these rests.
    pub(crate) rests: BTreeMap<(ComponentId, Scope), Rest>,
}

impl SceneRenderer {
    pub(crate) fn new(manifest: &Manifest) -> Self {
        let mut frame = DrawList::new(manifest.size, manifest.background.0);
        frame.deep_orders = manifest.deep_orders();
        Self { frame, atlas: None, is_watched: false, rests: BTreeMap::new() }
    }

    /// Remembers positions for interpolation, before each tick.
    pub(crate) fn remember(&self, world: &mut World) {
        if self.is_watched {
            world.remember_places();
        }
    }

    pub(crate) fn paint(&mut self, cx: &mut Cx<'_>, alpha: f64) -> (&mut DrawList, &mut Atlas) {
        self.is_watched |= alpha < 1.0;
        let camera = (alpha < 1.0).then(|| cx.host.world.displace(alpha, f64::from(self.frame.size()[0]) * JUMP));
        let unsnapped = snapping::snap(cx.host);
        self.frame.clear();
        self.rests.retain(|_, rest| rest.is_remembered(cx.host.world.tick(), cx.host.cartridge.manifest.tick_rate));
        let frame = std::mem::replace(&mut self.frame, DrawList::new([1, 1], [0; 4]));
        let transform = ViewTransform::of(cx.host);
        let is_deep = !frame.deep_orders.is_empty();
        cx.host.draw_context =
            Some(DrawContext { frame, camera: transform, draw_state: DrawState::new(transform), tick_fraction: alpha });
        let cartridge = Rc::clone(&cx.host.cartridge);
        let depths = is_deep.then(|| Depths::new(cx));
        self.paint_actors(cx, &cartridge, depths);
        self.frame = cx.host.draw_context.take().expect("it was set above").frame;
        particles::paint(&mut self.frame, &cx.host.world, &cx.host.cartridge.assets, transform, alpha);
        self.frame.sort();
        unsnapped.restore(&mut cx.host.world);
        if let Some(camera) = camera {
            cx.host.world.put_places_back(camera);
        }
        self.atlas = cx.host.thumbnails.atlas.take().or(self.atlas.take());
        let atlas = self.atlas.get_or_insert_with(|| cx.host.cartridge.atlas().clone());
        atlas.prepare(&self.frame);
        (&mut self.frame, atlas)
    }

    /// Draws every actor. There are `depths` if any order is sorted by them.
    #[inline(never)]
    fn paint_actors(&mut self, cx: &mut Cx<'_>, cartridge: &Cartridge, depths: Option<Depths>) {
        let mut fuel = cx.host.limits.tick_fuel as i64;
        let mut tiles = tilemap::MOST_IN_A_FRAME;
        let mut sprite_cache = SpriteCache::new();
        let drawn @ [sprite, tilemap] = [cartridge.id::<Sprite>(), cartridge.id::<Tilemap>()];
        let mut rows = cx.host.world.rows();
        loop {
            let GameHost { world, draw_context, .. } = &mut *cx.host;
            let next = match draw_context {
                Some(draw_context) if depths.is_none() => {
                    paint_crowd(world, (drawn, &cartridge.handlers), &sprite_cache, draw_context, &mut rows)
                }
                _ => rows.find(|&row| world.is_present(row)).map(|row| (row, 0)),
            };
            let Some((row, from)) = next else { return };
            let depth = depths.as_ref().map_or(0.0, |depths| depths.of(cx, row));
            for at in from..cx.host.world.at(row).instances().len() {
                let instance = cx.host.world.at(row).instances()[at];
                if instance.component == sprite {
                    sprite_cache.paint(cx, row, &instance, depth);
                } else if instance.component == tilemap {
                    tilemap::paint(cx, row, at, &mut tiles);
                } else if let Some(handler) = cartridge.handlers[instance.component.index()].of(Lifecycle::Draw) {
                    self.run_handler(cx, handler, (row, at, depth), &mut fuel);
                }
            }
        }
    }

    /// Runs a `draw` handler. `fuel` is what is left for this frame.
    #[inline(never)]
    fn run_handler(
        &mut self,
        cx: &mut Cx<'_>,
        handler: Handler,
        (row, instance, depth): (Row, usize, f64),
        fuel: &mut i64,
    ) {
        let actor = cx.host.world[row].id;
        let state = cx.host.world.at(row).instances()[instance];
        let rests = |scope| self.rests.get(&(state.component, scope)).is_some_and(|it| it.until > cx.host.world.tick());
        if state.is_resting || rests(Scope::Everyone) || rests(Scope::Actor(actor)) {
            return;
        }
        let (granted, allowance) = cx.host.grant();
        if let Some(draw_context) = &mut cx.host.draw_context {
            draw_context.frame.depth = depth;
        }
        cx.machine.fuel.0 = granted;
        *cx.machine.allowance() = allowance;
        cx.host.fiber_owner = FiberOwner::Component(row, instance);
        let drawn = match handler {
            Handler::Script(function) => cx.call(function, &[actor.to_slot()]).map(drop),
            Handler::Rust(handler) => Linked::run(cx, handler, row, instance, &[]),
        };
        if let Some(draw_context) = &mut cx.host.draw_context {
            draw_context.draw_state = DrawState::new(draw_context.camera);
        }
        if let Err(fault) = drawn {
            let rest =
                (fault.severity() >= Severity::Limit).then(|| self.rest(cx.host, state.component, Scope::Actor(actor)));
            let consequence = rest.map_or(String::new(), |seconds| format!(", which is not drawn for {seconds} s"));
            cx.host.report_fault(FiberOwner::Component(row, instance), &fault, Some(&consequence));
        }
        *fuel -= granted - cx.machine.fuel.0;
        if *fuel < 0 {
            *fuel = cx.host.limits.tick_fuel as i64;
            let seconds = self.rest(cx.host, state.component, Scope::Everyone);
            let mut fault = Fault::new("drawing took too long (limits.tick_fuel)");
            if let Some(function) = handler.script() {
                fault.pass_through(function, cx.program.span(function));
            }
            cx.host.report_fault(
                FiberOwner::Component(row, instance),
                &fault,
                Some(&format!("; it is not drawn on any for {seconds} s")),
            );
        }
    }

    /// Begins a rest of a `draw` handler, and gives its seconds.
    #[cold]
    fn rest(&mut self, host: &GameHost, component: ComponentId, scope: Scope) -> u32 {
        let last = self.rests.get(&(component, scope));
        let rest = Rest::after(last, host.world.tick(), host.cartridge.manifest.tick_rate);
        self.rests.insert((component, scope), rest);
        rest.seconds
    }
}

/// Draws on for as long as the sprite cache has all that it takes. Gives the first component for which it has not, so
/// it must stop at every kind that `paint_actors` draws.
#[inline(never)]
fn paint_crowd(
    world: &World,
    ([sprite, tilemap], handlers): ([ComponentId; 2], &[Handlers]),
    sprite_cache: &SpriteCache,
    draw_context: &mut DrawContext,
    rows: &mut impl Iterator<Item = Row>,
) -> Option<(Row, usize)> {
    for row in rows.filter(|&row| world.is_present(row)) {
        let actor = world.at(row);
        for (at, instance) in actor.instances().iter().enumerate() {
            if instance.component == sprite {
                let Some(prepared) = sprite_cache.find(actor, instance) else { return Some((row, at)) };
                draw_context.show(prepared, actor.place());
            } else if instance.component == tilemap
                || handlers[instance.component.index()].of(Lifecycle::Draw).is_some()
            {
                return Some((row, at));
            }
        }
    }
    None
}
