//! Reading actions and the mouse, giving them for a bot or in a test, and rumble.

use glam::DVec2;
use runewheel_vm::Fault;
use runewheel_world::{ActionId, ActionState, FiberOwner, InputEvent};

use crate::bind::{Action, AsName, Canvas, Context, Id, Registry, View};
use crate::features::clamped;
use crate::features::players::Player;
use crate::sim::{GameHost, Rumble};

fn strength_of(ActionState { held, pressed, strength, .. }: ActionState) -> f64 {
    if held || pressed { f64::from(strength) / f64::from(ActionState::FULL) } else { 0.0 }
}

impl View<'_> {
    #[inline]
    #[track_caller]
    fn action(&self, action: impl AsName<Action>) -> ActionState {
        self.id(action).map(|id| self.world().players.action(id)).unwrap_or_default()
    }

    /// Whether an action is down, for any player.
    #[inline]
    #[track_caller]
    pub fn held(&self, action: impl AsName<Action>) -> bool {
        self.action(action).held
    }

    /// Whether an action went down since the last tick, even if it is up again.
    #[inline]
    #[track_caller]
    pub fn pressed(&self, action: impl AsName<Action>) -> bool {
        self.action(action).pressed
    }

    /// Whether an action came up since the last tick.
    #[inline]
    #[track_caller]
    pub fn released(&self, action: impl AsName<Action>) -> bool {
        self.action(action).released
    }

    /// An action's strength, from 0.0 to 1.0: a key is either, and a stick anything between. A tap within one tick
    /// counts for that tick.
    #[track_caller]
    pub fn strength(&self, action: impl AsName<Action>) -> f64 {
        strength_of(self.action(action))
    }

    /// One action's strength less another's, from -1.0 to 1.0.
    #[track_caller]
    pub fn axis(&self, negative: impl AsName<Action>, positive: impl AsName<Action>) -> f64 {
        let negative = self.strength(negative);
        self.strength(positive) - negative
    }

    /// Where the mouse is on the screen. While drawing it is the viewer's, and otherwise player 1's.
    pub fn mouse(&self) -> DVec2 {
        self.implied_player().mouse(self)
    }

    /// The text that player 1 has typed, pasted or composed since the last tick, unless a text field has taken it.
    ///
    /// For as long as this is called in each tick, input methods work and a phone shows its keyboard.
    pub fn typed(&self) -> String {
        self.reader().typed(self)
    }
}

impl Player {
    #[inline]
    #[track_caller]
    fn action(self, view: &View<'_>, action: impl AsName<Action>) -> ActionState {
        view.id(action).map(|id| self.state(view).input.action(id)).unwrap_or_default()
    }

    /// Whether the player holds an action down.
    #[track_caller]
    pub fn held(self, view: &View<'_>, action: impl AsName<Action>) -> bool {
        self.action(view, action).held
    }

    /// Whether the player has pressed an action since the last tick, even if it is up again.
    #[track_caller]
    pub fn pressed(self, view: &View<'_>, action: impl AsName<Action>) -> bool {
        self.action(view, action).pressed
    }

    /// Whether the player has released an action since the last tick.
    #[track_caller]
    pub fn released(self, view: &View<'_>, action: impl AsName<Action>) -> bool {
        self.action(view, action).released
    }

    /// The strength that the player gives an action, from 0.0 to 1.0.
    #[track_caller]
    pub fn strength(self, view: &View<'_>, action: impl AsName<Action>) -> f64 {
        strength_of(self.action(view, action))
    }

    /// The strength that the player gives one action less that of another, from -1.0 to 1.0.
    #[track_caller]
    pub fn axis(self, view: &View<'_>, negative: impl AsName<Action>, positive: impl AsName<Action>) -> f64 {
        let negative = self.strength(view, negative);
        self.strength(view, positive) - negative
    }

    /// Where the player's mouse is on the screen.
    pub fn mouse(self, view: &View<'_>) -> DVec2 {
        DVec2::from(self.state(view).input.mouse.map(f64::from)) - view.screen_origin()
    }

    /// The text that the player has typed since the last tick, as [`View::typed`] gives it.
    pub fn typed(self, view: &View<'_>) -> String {
        view.cx.host.output.typists.update(|it| it | 1 << (self.0.index() % u16::BITS as usize));
        view.charge_fuel(self.state(view).input.queue.len());
        self.state(view).input.typed().collect()
    }

    /// What the player last used at this machine: `"keyboard"`, `"gamepad"` or `"touch"`.
    pub fn input_device(self, canvas: &Canvas<'_>) -> &'static str {
        canvas.cx.host.local.labels.get(&self.0).map(|it| it.0).unwrap_or_default().into()
    }

    /// The key, button or touch control that works an action for the player, as [`Canvas::action_label`] gives it.
    #[track_caller]
    pub fn action_label(self, canvas: &mut Canvas<'_>, action: impl AsName<Action>) -> String {
        let id = canvas.id(action);
        let GameHost { local, cartridge, .. } = &mut *canvas.0.cx.host;
        let keyboard = runewheel_content::InputDevice::Keyboard;
        let (_, labels) =
            local.labels.entry(self.0).or_insert_with(|| (keyboard, keyboard.labels(&cartridge.manifest)));
        id.and_then(|id| labels.get(id.index())).cloned().unwrap_or_default()
    }

    /// Makes a bot's action go down in the next tick.
    #[track_caller]
    pub fn press(self, cx: &mut Context<'_>, action: impl AsName<Action>) {
        let Some(id) = cx.id(action) else { return };
        self.give(cx, InputEvent::Press(id));
    }

    /// Makes a bot's action come up in the next tick.
    #[track_caller]
    pub fn release(self, cx: &mut Context<'_>, action: impl AsName<Action>) {
        let Some(id) = cx.id(action) else { return };
        self.give(cx, InputEvent::Release(id));
    }

    /// Gives a bot's action a strength from the next tick on, and presses or releases it if that takes it. 0.0 is up.
    #[track_caller]
    pub fn hold(self, cx: &mut Context<'_>, action: impl AsName<Action>, strength: f64) {
        let Some(id) = cx.id(action) else { return };
        let strength = (clamped(strength, 0.0, 1.0) * f64::from(ActionState::FULL)).round() as u8;
        if self.will_hold(cx, id) != (strength > 0) {
            self.give(cx, InputEvent::button(id, strength > 0));
        }
        self.give(cx, InputEvent::Strength(id, strength));
    }

    /// Whether an action is down in the next tick, by what has been given so far.
    fn will_hold(self, view: &View<'_>, id: ActionId) -> bool {
        let given = view.cx.host.output.test_input.iter().map(InputEvent::split).filter(|it| it.0 == self.0);
        view.charge_fuel(view.cx.host.output.test_input.len());
        let last = given
            .rev()
            .find_map(|(_, event)| [true, false].into_iter().find(|&it| *event == InputEvent::button(id, it)));
        last.unwrap_or_else(|| self.state(view).next_input.as_ref().unwrap_or(&self.state(view).input).action(id).held)
    }

    /// Puts a bot's mouse at a pixel of the screen in the next tick.
    #[track_caller]
    pub fn move_mouse(self, cx: &mut Context<'_>, pos: DVec2) {
        self.give(cx, InputEvent::Mouse(pos.to_array().map(|it| it as i16)));
    }

    /// Adds to the player's input of the next tick, if they are a bot or the caller is a test.
    #[track_caller]
    fn give(self, cx: &mut Context<'_>, event: InputEvent) {
        if self.is_bot(cx) {
            return cx.world_mut().players[self.0].next_input_mut().apply(&event);
        }
        let given =
            cx.simulate(event.of(self.0), "only a bot's input can be given, except by a test; ask `is_bot` first");
        cx.or_fault(given.map_err(Fault::new));
    }

    /// Shakes the player's gamepad for some ticks, with a strength from 0.0 to 1.0.
    pub fn rumble(self, cx: &mut Context<'_>, strength: f64, ticks: u32) {
        let (rumbles, strength) = (&mut cx.output().rumbles, clamped(strength, 0.0, 1.0));
        rumbles.retain(|it| it.player != self.0 || it.strength > strength);
        if rumbles.iter().all(|it| it.player != self.0) {
            rumbles.push(Rumble { player: self.0, strength, ticks });
        }
    }
}

impl Canvas<'_> {
    /// The text that an input method is composing at this machine, and has not yet committed.
    pub fn composing(&self) -> &str {
        &self.cx.host.local.composing
    }

    /// What the viewer last used: `"keyboard"`, `"gamepad"` or `"touch"`.
    pub fn input_device(&self) -> &'static str {
        self.implied_player().input_device(self)
    }

    /// The key, button or touch control that works an action on the device that the viewer last used, such as `"Space"`,
    /// `"A"` or `"fire"`. It follows the player's own bindings, and is empty if that device has none.
    #[track_caller]
    pub fn action_label(&mut self, action: impl AsName<Action>) -> String {
        self.implied_player().action_label(self, action)
    }
}

impl Context<'_> {
    /// Shakes player 1's gamepad for some ticks, with a strength from 0.0 to 1.0.
    pub fn rumble(&mut self, strength: f64, ticks: u32) {
        Player::FIRST.rumble(self, strength, ticks);
    }
    /// Adds to the next tick's input, if the caller is a test. Tests in Rust give input through their `Run`.
    pub(super) fn simulate(&mut self, event: InputEvent, refusal: &'static str) -> Result<(), &'static str> {
        let is_test = self.cx.host.is_testing && self.cx.host.fiber_owner == FiberOwner::Game;
        is_test.then(|| self.output().test_input.push(event)).ok_or(refusal)
    }
}

const ONLY_A_TEST: &str = "only a test can press and release actions";

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Input");
    registry.native("held(action)", "Whether the action is down, for any player.", |it: &View, action: Id<Action>| it.held(action));
    registry.native("pressed(action)", "Whether the action went down since the last tick, even if it is up again.",
        |it: &View, action: Id<Action>| it.pressed(action));
    registry.native("released(action)", "Whether the action came up since the last tick.",
        |it: &View, action: Id<Action>| it.released(action));
    registry.native("strength(action)", "The action's strength, from 0.0 to 1.0: a key is either, and a stick anything between. A tap within one tick counts for that tick.",
        |it: &View, action: Id<Action>| it.strength(action));
    registry.native("axis(negative, positive)", "One action's strength less another's, from -1.0 to 1.0.",
        |it: &View, negative: Id<Action>, positive: Id<Action>| it.axis(negative, positive));
    registry.native("mouse()", "Where the mouse is on the screen. `to_world` gives that in the world.", |it: &View| it.mouse());
    registry.native("typed()", "The text that has been typed, pasted or composed since the last tick. For as long as this is called in each tick, input methods work and a phone shows its keyboard.",
        |it: &View| it.typed());
    registry.native("composing()", "The text that an input method is composing at this machine, and has not yet committed.", |it: &mut Canvas| it.composing().to_owned());
    registry.native("input_device()", r#"What the player last used: `"keyboard"`, `"gamepad"` or `"touch"`."#,
        |it: &mut Canvas| it.input_device().to_owned());
    registry.native("action_label(action)", r#"The key, button or touch control that works the action on the device that the player last used, such as `"Space"`, `"A"` or `"fire"`. It is empty if that device has none."#,
        |it: &mut Canvas, action: Id<Action>| it.action_label(action));
    registry.native("move_mouse(pos)", "In a test, puts the mouse there before the next tick.",
        |cx: &mut Context, pos: DVec2| cx.simulate(InputEvent::Mouse(pos.to_array().map(|it| it as i16)), "only a test can move the mouse"));
    registry.native("press(action)", "In a test, makes the action go down before the next tick.",
        |cx: &mut Context, action| cx.simulate(InputEvent::Press(action), ONLY_A_TEST));
    registry.native("release(action)", "In a test, makes the action come up before the next tick.",
        |cx: &mut Context, action| cx.simulate(InputEvent::Release(action), ONLY_A_TEST));
    registry.native("rumble(strength, ticks)", "Shakes player 1's gamepad, with a strength from 0.0 to 1.0.", |cx: &mut Context, strength, ticks| cx.rumble(strength, ticks));

    registry.section("A player's input");
    registry.native("player.held(action)", "Whether the player holds the action down.", |it: &View, player: Player, action: Id<Action>| player.held(it, action));
    registry.native("player.pressed(action)", "Whether the player has pressed the action since the last tick, even if it is up again.",
        |it: &View, player: Player, action: Id<Action>| player.pressed(it, action));
    registry.native("player.released(action)", "Whether the player has released the action since the last tick.",
        |it: &View, player: Player, action: Id<Action>| player.released(it, action));
    registry.native("player.strength(action)", "The strength that the player gives the action, from 0.0 to 1.0.",
        |it: &View, player: Player, action: Id<Action>| player.strength(it, action));
    registry.native("player.axis(negative, positive)", "The strength that the player gives one action less that of another, from -1.0 to 1.0.",
        |it: &View, player: Player, negative: Id<Action>, positive: Id<Action>| player.axis(it, negative, positive));
    registry.native("player.mouse()", "Where the player's mouse is on the screen.", |it: &View, player: Player| player.mouse(it));
    registry.native("player.typed()", "The text that the player has typed since the last tick.", |it: &View, player: Player| player.typed(it));
    registry.native("player.input_device()", r#"What the player last used at this machine: `"keyboard"`, `"gamepad"` or `"touch"`."#,
        |it: &mut Canvas, player: Player| player.input_device(it).to_owned());
    registry.native("player.action_label(action)", "The key, button or touch control that works the action for the player.",
        |it: &mut Canvas, player: Player, action: Id<Action>| player.action_label(it, action));
    registry.native("player.rumble(strength, ticks)", "Shakes the player's gamepad, with a strength from 0.0 to 1.0.",
        |cx: &mut Context, player: Player, strength, ticks| player.rumble(cx, strength, ticks));
    registry.native("player.press(action)", "For a bot or in a test, makes the player's action go down in the next tick.",
        |cx: &mut Context, player: Player, action: Id<Action>| player.press(cx, action));
    registry.native("player.release(action)", "For a bot or in a test, makes the player's action come up in the next tick.",
        |cx: &mut Context, player: Player, action: Id<Action>| player.release(cx, action));
    registry.native("player.hold(action, is_down)", "For a bot or in a test, presses or releases the player's action, unless it is so already.",
        |cx: &mut Context, player: Player, action: Id<Action>, is_down: bool| player.hold(cx, action, is_down.into()));
    registry.native("player.hold(action, strength)", "For a bot or in a test, gives the player's action a strength from the next tick on. 0.0 is up.",
        |cx: &mut Context, player: Player, action: Id<Action>, strength: f64| player.hold(cx, action, strength));
    registry.native("player.move_mouse(pos)", "For a bot or in a test, puts the player's mouse there in the next tick.",
        |cx: &mut Context, player: Player, pos| player.move_mouse(cx, pos));
}
