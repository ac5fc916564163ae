//! How a test works the interface, and finds out what it shows.

use runewheel_draw::markup;
use runewheel_vm::Fault;
use runewheel_world::InputEvent;
use runewheel_world::ui::{Paint, Ui, UiInput, UiKey, within_reach};

use crate::bind::{Context, Registry, View, unknown};
use crate::features::players::Player;

impl Player {
    /// The middle of the foremost widget in sight that the player can work, and whose first text or else tooltip is `name`, or
    /// starts with those words.
    /// A name that none has is a fault.
    #[doc(alias = "ui_tap", alias = "ui_drag")]
    #[track_caller]
    pub fn ui_position(self, view: &View<'_>, name: &str) -> glam::DVec2 {
        let targets = within_reach(&view.world().ui.panels, self.0).flat_map(|it| &it.targets);
        let targets =
            targets.filter(|it| !it.visible.is_empty() && !matches!(it.role, runewheel_world::ui::Role::Scroll(_)));
        view.charge_fuel(work(&view.world().ui));
        let starting =
            || targets.clone().find(|it| it.name.strip_prefix(name).is_some_and(|rest| rest.starts_with(' ')));
        let found = targets.clone().find(|it| it.name == name).or_else(starting).map(|it| it.visible.center().floor());
        view.or_fault(found.ok_or_else(|| match targets.clone().next() {
            Some(_) => unknown("control in sight called", name, targets.map(|it| &it.name)),
            None => Fault::new("no control is in sight; `wait` until a panel has been declared"),
        }))
        .unwrap_or_default()
    }

    /// The first text or the tooltip of the widget that has the player's focus.
    pub fn ui_focus<'a>(self, view: &'a View<'_>) -> Option<&'a str> {
        let ui = &view.world().ui;
        view.charge_fuel(work(ui));
        let focus = ui.user(self.0)?.focus()?;
        within_reach(&ui.panels, self.0).flat_map(|it| &it.targets).find(|it| it.id == focus).map(|it| &*it.name)
    }

    /// Whether a widget that the player sees has a text in it, where a line break counts as a space.
    pub fn ui_shows(self, view: &View<'_>, text: &str) -> bool {
        let mut paints = view.world().ui.panels.iter().filter(|it| it.is_for(self.0)).flat_map(|it| &it.paints);
        view.charge_fuel(work(&view.world().ui));
        paints.any(|(paint, _)| {
            let Paint::Text(_, _, shown, ..) = paint else { return false };
            view.charge_fuel(50 + 4 * shown.len() + text.len());
            markup::plain(shown).replace('\n', " ").contains(text)
        })
    }

    /// Gives the interface input in the next tick, if the caller is a test.
    fn simulate(self, cx: &mut Context<'_>, events: impl IntoIterator<Item = InputEvent>) -> Result<(), Fault> {
        events
            .into_iter()
            .try_for_each(|it| cx.simulate(it.of(self.0), "only a test can work the interface or type"))
            .map_err(Fault::new)
    }

    /// Presses the pointer on one widget and lets go of it on another, in the next tick.
    fn drag(self, cx: &mut Context<'_>, names: [&str; 2]) -> Result<(), Fault> {
        let [from, to] = names.map(|it| self.ui_position(cx, it).to_array().map(|it| it as i16));
        self.simulate(
            cx,
            [InputEvent::Ui(UiInput::Press(from)), InputEvent::Ui(UiInput::Release(to)), InputEvent::Mouse(to)],
        )
    }
}

/// The fuel for looking through all that is shown.
fn work(ui: &Ui) -> usize {
    ui.panels.iter().map(|it| 4 * (1 + it.targets.len()) + it.paints.len()).sum()
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let press = |cx: &mut Context, player: Player, key| player.simulate(cx, [InputEvent::Ui(UiInput::Key(key))]);
    let write = |cx: &mut Context, player: Player, text| player.simulate(cx, [InputEvent::Text(text)]);
    registry.section("Testing the interface");
    registry.native("type_text(text)", "In a test, types the text in the next tick.", move |cx: &mut Context, text: String| write(cx, Player::FIRST, text));
    registry.native("ui_press(key)", r#"In a test, gives the interface a key in the next tick, such as `"down"`, `"accept"` or `"back"`."#,
        move |cx: &mut Context, key: UiKey| press(cx, Player::FIRST, key));
    registry.native("ui_tap(name)", "In a test, clicks in the next tick on the widget whose first text or tooltip this is. Faults if none is in sight.",
        |cx: &mut Context, name: String| Player::FIRST.drag(cx, [&name; 2].map(String::as_str)));
    registry.native("ui_drag(from, to)", "In a test, drags from one widget to another in the next tick.", |cx: &mut Context, from: String, to: String| Player::FIRST.drag(cx, [&from, &to]));
    registry.native("ui_position(name)", "The middle of the widget that `ui_tap` would click on, in pixels of the screen.", |it: &View, name: String| Player::FIRST.ui_position(it, &name));
    registry.native("ui_focus()", "The first text or the tooltip of the widget that has player 1's focus.", |it: &View| Player::FIRST.ui_focus(it).map(String::from));
    registry.native("ui_shows(text)", "Whether a widget that player 1 sees has this in its text.", |it: &View, text: String| Player::FIRST.ui_shows(it, &text));
    registry.native("player.type_text(text)", "In a test, makes the player type the text in the next tick.", move |cx: &mut Context, player, text: String| write(cx, player, text));
    registry.native("player.ui_press(key)", "In a test, gives the interface a key of the player's in the next tick.", move |cx: &mut Context, player, key: UiKey| press(cx, player, key));
    registry.native("player.ui_focus()", "The first text or the tooltip of the widget that has the player's focus.", |it: &View, player: Player| player.ui_focus(it).map(String::from));
    registry.native("player.ui_shows(text)", "Whether a widget that the player sees has this in its text.", |it: &View, player: Player, text: String| player.ui_shows(it, &text));
}
