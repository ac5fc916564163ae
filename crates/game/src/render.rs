//! The world as a draw list. Drawing never changes the state: even a fault in `draw` only ends that one call.

mod shots;
mod snapping;
mod sprites;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use runewheel_content::Manifest;
use runewheel_draw::{Atlas, CanvasGroupId, DrawList};
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Effects, Scalar, Severity, inserted};
use runewheel_world::{FiberOwner, Rest, Row, Scope, World};

pub(crate) use self::shots::Lens;
use self::sprites::SpriteCache;
use crate::bind::Linked;
use crate::features::canvas_group::Members;
use crate::features::sprite::{Depths, Sprite};
use crate::features::tilemap::Tilemap;
use crate::features::{effects, lights, particles, tilemap, ui};
use crate::sim::{Cx, DrawContext, DrawState, GameHost, Handler, Handlers, Lifecycle, Shot};

/// What moves further in one tick than this share of the screen's width has jumped, and is not interpolated.
const JUMP: f64 = 0.125;

pub(crate) struct SceneRenderer {
    frame: DrawList,
    /// The game's atlas, with any thumbnails that have been drawn. It is made for the first frame.
    atlas: Option<Atlas>,
    /// Whether interpolation has ever been asked for. Until then, no positions need be remembered.
    is_watched: bool,
    /// The `draw` handlers that have passed a limit. Frames are no part of the state, so neither are these rests.
    pub(crate) rests: BTreeMap<(ComponentId, Scope), Rest>,
}

/// What the shots of one frame share.
struct Scene {
    /// The depths of sprites, if any order is sorted by them.
    depths: Option<Depths>,
    members: Members,
    sprites: SpriteCache,
    fuel: DrawFuel,
    /// How many more tiles the frame may have.
    tiles: usize,
    /// The work that may still go into finding what casts shadows.
    shadow_work: usize,
    /// How far the frame is from the tick before last to the last.
    alpha: f64,
}

/// The fuel of one frame's `draw` handlers.
struct DrawFuel {
    left: i64,
    /// What each component's handler has burnt.
    burnt: Vec<i64>,
}

impl SceneRenderer {
    pub(crate) fn new(manifest: &Manifest) -> Self {
        let mut frame = DrawList::new(manifest.size, manifest.background.0);
        (frame.deep_orders, frame.art, frame.scaling) = (manifest.deep_orders(), manifest.art, manifest.scaling);
        Self { frame, atlas: None, is_watched: false, rests: BTreeMap::new() }
    }

    /// The longest step that is interpolated or smoothed.
    pub(crate) fn longest_step(&self) -> f64 {
        f64::from(self.frame.size()[0]) * JUMP
    }

    /// Remembers positions for interpolation, before each tick.
    pub(crate) fn remember(&self, world: &mut World) {
        if self.is_watched {
            world.remember_places();
        }
    }

    pub(crate) fn paint(&mut self, cx: &mut Cx<'_>, alpha: f64) -> (&mut DrawList, &Atlas) {
        self.is_watched |= alpha < 1.0;
        let real_cameras = (alpha < 1.0).then(|| cx.host.world.displace(alpha, self.longest_step()));
        self.frame.clear();
        self.rests.retain(|_, rest| rest.is_remembered(cx.host.world.tick(), cx.host.cartridge.manifest.tick_rate));

        let lenses = Lens::all(cx.host, &mut self.frame);
        let mut scene = Scene {
            depths: (!self.frame.deep_orders.is_empty()).then(|| Depths::new(cx)),
            members: Members::new(cx.host),
            sprites: SpriteCache::new(),
            fuel: DrawFuel { left: cx.host.limits.tick_fuel as i64, burnt: vec![0; cx.host.cartridge.handlers.len()] },
            tiles: tilemap::MOST_IN_A_FRAME,
            shadow_work: lights::MOST_SHADOW_WORK,
            alpha,
        };
        // Whatever function a value turns out to be, drawing must change nothing.
        let forbidden = std::mem::replace(&mut cx.machine.forbidden, Effects::ACTING);
        cx.machine.memory.heap.set_sealed(true);
        let shots =
            lenses.iter().filter_map(|lens| Some(self.paint_shot(cx, &mut scene, lens)).filter(|_| lens.is_primary));
        let primary_shots = Vec::from_iter(shots);
        cx.machine.forbidden = forbidden;
        cx.machine.memory.heap.set_sealed(false);
        self.frame.group = CanvasGroupId::SCREEN;
        ui::paint(&mut self.frame, cx.host, alpha);
        effects::paint(&mut self.frame, cx.host, &primary_shots);
        self.frame.sort();

        real_cameras.into_iter().for_each(|cameras| cx.host.world.put_places_back(cameras));
        self.atlas = cx.host.thumbnails.atlas.take().or(self.atlas.take());
        (&mut self.frame, self.atlas.get_or_insert_with(|| cx.host.cartridge.atlas().clone()))
    }

    /// Draws the whole world through one lens.
    fn paint_shot(&mut self, cx: &mut Cx<'_>, scene: &mut Scene, lens: &Lens) -> Shot {
        let snapped = snapping::snap(cx.host, &lens.camera, lens.target);
        let carried = lens.carried(&snapped);
        let mut shot = lens.shot(cx.host, carried);
        let lighting = lens.is_lit.then(|| lights::lighting(cx, &shot, &mut scene.shadow_work)).flatten();
        shot.style.lighting = lighting.map(|it| self.frame.add_lighting(it));
        lens.begin(&mut self.frame, &shot);

        let (frame, draw_state) =
            (std::mem::replace(&mut self.frame, DrawList::new([1, 1], [0; 4])), DrawState::new(shot.transform));

        cx.host.draw_context = Some(DrawContext {
            frame,
            shot,
            camera: lens.camera_in(&shot, carried),
            is_personal: false,
            draw_state,
            handler_depth: 0.0,
            pushed: Vec::new(),
            tick_fraction: scene.alpha,
        });
        self.paint_actors(cx, scene, &lens.shifts(cx.host, &shot, &snapped));
        self.frame = cx.host.draw_context.take().expect("it was set above").frame;
        self.frame.group = lens.group;
        particles::paint(&mut self.frame, &cx.host.world, &cx.host.cartridge.assets, &shot, scene.alpha);
        snapped.restore(&mut cx.host.world);
        shot
    }

    /// Draws every actor in one shot. `shifts` has those that lie their own way between pixels.
    #[inline(never)]
    fn paint_actors(&mut self, cx: &mut Cx<'_>, scene: &mut Scene, shifts: &BTreeMap<Row, [f32; 2]>) -> Option<()> {
        let cartridge = Rc::clone(&cx.host.cartridge);
        let drawn @ [sprite, tilemap] = [cartridge.id::<Sprite>(), cartridge.id::<Tilemap>()];
        let (style, group) = cx.host.draw_context.as_ref().map(|it| (it.shot.style, it.frame.group))?;
        // These are drawn in a style or a group of their own, and so never as part of a crowd.
        let mut apart = inserted::<_, BTreeSet<_>>(shifts.keys().copied().chain(scene.members.rows()));
        let (mut rows, mut groups) = (cx.host.world.rows(), BTreeMap::new());
        scene.sprites.clear();
        loop {
            let GameHost { world, draw_context, .. } = &mut *cx.host;
            let context = draw_context.as_mut()?;
            (context.shot.style, context.frame.group) = (style, group);
            let (row, from) = match scene.depths {
                None => paint_crowd(
                    world,
                    (drawn, &cartridge.handlers),
                    &scene.sprites,
                    context,
                    (&mut rows, apart.first().copied()),
                )?,
                Some(_) => (rows.next()?, 0),
            };
            scene.sprites.is_on = apart.first() != Some(&row);
            if !scene.sprites.is_on {
                apart.pop_first();
            }
            if !world.is_present(row) {
                continue;
            }
            let (depth, strips) = scene.depths.as_ref().map_or((0.0, &[][..]), |it| (it.of(cx, row), it.strips(row)));
            if !scene.sprites.is_on {
                let context = cx.host.draw_context.as_mut()?;
                (context.shot.style.shift, context.frame.depth) =
                    (shifts.get(&row).copied().unwrap_or(style.shift), depth);
                scene.members.enter(cx.host, row, &mut groups);
            }
            for at in from..cx.host.world.at(row).instances().len() {
                let instance = cx.host.world.at(row).instances()[at];
                if instance.component == sprite {
                    scene.sprites.paint(cx, row, &instance, (depth, strips));
                } else if instance.component == tilemap && !style.is_hidden {
                    tilemap::paint(cx, row, at, &mut scene.tiles);
                } else if let Some(handler) = cartridge.handlers[instance.component.index()].of(Lifecycle::Draw) {
                    self.run_handler(cx, handler, (row, at, depth), &mut scene.fuel);
                }
            }
        }
    }

    /// Runs a `draw` handler.
    #[inline(never)]
    fn run_handler(
        &mut self,
        cx: &mut Cx<'_>,
        handler: Handler,
        (row, instance, depth): (Row, usize, f64),
        fuel: &mut DrawFuel,
    ) {
        let actor = cx.host.world[row].id;
        let state = cx.host.world.at(row).instances()[instance];
        let rests = |scope| self.rests.get(&(state.component, scope)).is_some_and(|it| it.until > cx.host.world.tick());
        if state.is_resting || rests(Scope::Everyone) || rests(Scope::Actor(actor)) {
            return;
        }
        let (granted, allowance) = cx.host.grant();
        if let Some(draw_context) = &mut cx.host.draw_context {
            (draw_context.frame.depth, draw_context.handler_depth) = (depth, depth);
        }
        cx.machine.fuel.0 = granted;
        *cx.machine.allowance() = allowance;
        cx.host.fiber_owner = FiberOwner::Component(row, instance);
        let drawn = match handler {
            Handler::Script(function) => cx.call(function, &[actor.to_slot()]).map(drop),
            Handler::Rust(handler) => Linked::run(cx, handler, row, instance, &[]),
        };
        if let Some(draw_context) = &mut cx.host.draw_context {
            draw_context.reset();
        }
        if let Err(fault) = drawn {
            let rest =
                (fault.severity() >= Severity::Limit).then(|| self.rest(cx.host, state.component, Scope::Actor(actor)));
            let consequence = rest.map_or(String::new(), |seconds| format!(", which is not drawn for {seconds} s"));
            cx.host.report_fault(FiberOwner::Component(row, instance), &fault, Some(&consequence));
        }
        fuel.left -= granted - cx.machine.fuel.0;
        fuel.burnt[state.component.index()] += granted - cx.machine.fuel.0;
        if fuel.left < 0 {
            self.rest_costliest(cx.host, fuel);
        }
    }

    /// Stops drawing the component that has burnt most of the frame's fuel, and gives that fuel back to the others.
    #[cold]
    fn rest_costliest(&mut self, host: &mut GameHost, fuel: &mut DrawFuel) {
        let Some((at, burnt)) = fuel.burnt.iter_mut().enumerate().max_by_key(|(_, burnt)| **burnt) else { return };
        fuel.left += std::mem::take(burnt);
        let (component, cartridge) = (ComponentId::at(at), Rc::clone(&host.cartridge));
        let seconds = self.rest(host, component, Scope::Everyone);
        let function = cartridge.handlers[at].of(Lifecycle::Draw).and_then(Handler::script);
        let error =
            Diagnostic::new(function.map(|it| cartridge.program.span(it)), "drawing took too long (limits.tick_fuel)");
        host.report(error.note(format!("{} is not drawn on any actor for {seconds} s", cartridge.describe(component))));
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
/// it must stop at every kind that `paint_actors` draws. It also stops at the row `until`.
#[inline(never)]
fn paint_crowd(
    world: &World,
    ([sprite, tilemap], handlers): ([ComponentId; 2], &[Handlers]),
    sprite_cache: &SpriteCache,
    draw_context: &mut DrawContext,
    (rows, until): (&mut impl Iterator<Item = Row>, Option<Row>),
) -> Option<(Row, usize)> {
    for row in rows {
        if Some(row) == until {
            return Some((row, 0));
        } else if !world.is_present(row) {
            continue;
        }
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
