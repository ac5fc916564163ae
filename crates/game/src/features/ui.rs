//! The user interface's part in the tick. The crate `runewheel_ui` lays widgets out, and works them.

mod builder;
mod controls;
pub(crate) mod menu;
mod natives;
mod render;
mod screens;
mod testing;

use std::rc::Rc;

use runewheel_ui::{FocusWish, Look, Tree};
use runewheel_vm::Fault;
use runewheel_world::ui::{WidgetId, within_reach};
use runewheel_world::{ActorId, FiberOwner};

pub use self::builder::Widget;
pub use self::controls::SlotEvent;
pub(crate) use self::render::paint;
use crate::bind::{Context, Registry, View};
use crate::cartridge::Cartridge;
use crate::features::players::Player;
use crate::sim::{Cx, GameHost, System, guarded};

/// The widgets as scripts declare them.
pub const PRELUDE: &str = include_str!("ui/widgets.spell");

impl Cartridge {
    pub(crate) fn look(&self) -> Look<'_> {
        Look { theme: &self.theme, atlas: self.atlas() }
    }
}

impl View<'_> {
    /// The player who is using the interface: the one who has just worked a widget, or else the owner of the panel that
    /// is being declared. Elsewhere it is the viewer while drawing, and otherwise player 1.
    pub fn ui_player(&self) -> Player {
        self.cx.host.ui.last_player.map_or_else(|| self.reader(), Player)
    }

    /// The `title` in `game.toml`.
    pub fn game_title(&self) -> &str {
        &self.cartridge().manifest.title
    }

    /// Whether any player has a modal panel or a ready-made screen before them. A game of one machine pauses for that.
    pub fn is_ui_modal(&self) -> bool {
        let ui = &self.world().ui;
        self.charge_fuel(ui.panels.len());
        ui.panels.iter().any(|it| it.is_modal) || ui.users.values().any(|it| it.screen.is_some())
    }

    /// Whether the reader's mouse is over the interface, which then takes its clicks.
    pub fn is_over_ui(&self) -> bool {
        let (player, ui) = (self.reader(), &self.world().ui);
        self.charge_fuel(within_reach(&ui.panels, player.0).map(|it| 1 + it.solid.len() + it.targets.len()).sum());
        ui.covers(player.0, player.state(self).input.mouse.map(f64::from).into())
    }
}

impl Context<'_> {
    #[track_caller]
    fn wish_focus(&mut self, wish: impl FnOnce(WidgetId) -> FocusWish) {
        let frame = &self.view.cx.host.ui;
        self.charge_fuel(100 + frame.widgets.values().sum::<usize>() + 4 * frame.wishes.len());
        let id = frame.tree().and_then(Tree::last_control);
        let id = self.or_fault(id.ok_or_else(|| Fault::new("this has to follow a control, inside its panel")));
        let wishes = &mut self.view.cx.host.ui.wishes;
        wishes.extend(id.map(wish).filter(|it| !wishes.contains(it)));
    }

    /// Makes the control that has just been declared the first to have the focus when its panel comes.
    #[track_caller]
    pub fn ui_default_focus(&mut self) {
        self.wish_focus(FocusWish::Default);
    }

    /// Gives the control that has just been declared the focus of [the player who is using the interface](View::ui_player).
    #[track_caller]
    pub fn ui_grab_focus(&mut self) {
        let player = self.ui_player().0;
        self.wish_focus(|id| FocusWish::Grab(id, player));
    }
}

#[derive(Default)]
struct UiSystem;

impl System for UiSystem {
    fn before_input(&mut self, cx: &mut Cx<'_>) {
        cx.host.ui.is_open = true;
    }

    fn before_update(&mut self, cx: &mut Cx<'_>) {
        let GameHost { ui, world, cartridge, .. } = &mut *cx.host;
        let tick = world.tick();
        ui.begin(&mut world.ui, &mut world.players, cartridge.theme.unit, tick);
        if world.ui.users.values().any(|it| it.screen.is_some() || it.keyboard.is_some()) {
            guarded(cx, FiberOwner::Game, |cx| {
                let mut context = Context::new(View::new(cx, ActorId::NOBODY, None));
                screens::declare(&mut context);
                context.finish(Ok(()))
            });
        }
    }

    fn end_tick(&mut self, cx: &mut Cx<'_>) {
        let cartridge = Rc::clone(&cx.host.cartridge);
        let GameHost { ui, world, .. } = &mut *cx.host;
        ui.finish(&mut world.ui, &world.players, cartridge.look(), cartridge.manifest.tick_rate * 2 / 5);
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.system::<UiSystem>();
    menu::register(registry);

    registry.section("Interface");
    registry.native("ui_player()", "The player who has just worked a widget, or else the owner of the panel that is being declared, or else player 1.", |it: &View| it.ui_player());
    registry.native("is_ui_modal()", "Whether any player has a modal panel or a ready-made screen before them.", |it: &View| it.is_ui_modal());
    registry.native("is_over_ui()", "Whether the mouse is over the interface, which then takes its clicks.", |it: &View| it.is_over_ui());
    registry.native("ui_default_focus()", "Makes the control that has just been declared the first to have the focus when its panel comes.", |cx: &mut Context| cx.ui_default_focus());
    registry.native("ui_grab_focus()", "Gives the control that has just been declared the focus of `ui_player()`. A text field then takes their typing.", |cx: &mut Context| cx.ui_grab_focus());
    registry.native("game_title()", "The `title` in `game.toml`.", |it: &View| it.game_title().to_owned());
    screens::register(registry);
    natives::register(registry);
    testing::register(registry);
}
