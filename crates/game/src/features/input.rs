//! Reading actions and the mouse, and simulating them in a test.

use glam::DVec2;
use runewheel_world::{ActionState, FiberOwner, InputEvent};

use crate::bind::{Action, AsName, Canvas, Context, Id, Registry, View};
use crate::sim::GameHost;

impl View<'_> {
    #[inline]
    #[track_caller]
    fn action(&self, action: impl AsName<Action>) -> ActionState {
        self.id(action).map(|id| self.world().input.action(id)).unwrap_or_default()
    }

    /// Whether an action is down.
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
        let ActionState { held, pressed, strength, .. } = self.action(action);
        if held || pressed { f64::from(strength) / f64::from(ActionState::FULL) } else { 0.0 }
    }

    /// One action's strength less another's, from -1.0 to 1.0.
    #[track_caller]
    pub fn axis(&self, negative: impl AsName<Action>, positive: impl AsName<Action>) -> f64 {
        let negative = self.strength(negative);
        self.strength(positive) - negative
    }

    /// Where the mouse is on the screen.
    pub fn mouse(&self) -> DVec2 {
        self.world().input.mouse.map(f64::from).into()
    }
}

impl Canvas<'_> {
    /// What the player last used: `"keyboard"`, `"gamepad"` or `"touch"`.
    pub fn input_device(&self) -> &'static str {
        self.cx.host.labels.0.into()
    }

    /// The key, button or touch control that works an action on the device that the player last used, such as `"Space"`,
    /// `"A"` or `"fire"`. It follows the player's own bindings, and is empty if that device has none.
    #[track_caller]
    pub fn action_label(&mut self, action: impl AsName<Action>) -> String {
        let id = self.id(action);
        let GameHost { labels: (device, labels), cartridge, .. } = &mut *self.0.cx.host;
        if labels.is_empty() {
            *labels = device.labels(&cartridge.manifest);
        }
        id.and_then(|id| labels.get(id.index())).cloned().unwrap_or_default()
    }
}

impl Context<'_> {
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
    registry.native("held(action)", "Whether the action is down.", |it: &View, action: Id<Action>| it.held(action));
    registry.native("pressed(action)", "Whether the action went down since the last tick, even if it is up again.",
        |it: &View, action: Id<Action>| it.pressed(action));
    registry.native("released(action)", "Whether the action came up since the last tick.",
        |it: &View, action: Id<Action>| it.released(action));
    registry.native("strength(action)", "The action's strength, from 0.0 to 1.0: a key is either, and a stick anything between. A tap within one tick counts for that tick.",
        |it: &View, action: Id<Action>| it.strength(action));
    registry.native("axis(negative, positive)", "One action's strength less another's, from -1.0 to 1.0.",
        |it: &View, negative: Id<Action>, positive: Id<Action>| it.axis(negative, positive));
    registry.native("mouse()", "Where the mouse is on the screen. `to_world` gives that in the world.", |it: &View| it.mouse());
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
}
