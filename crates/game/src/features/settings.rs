//! A player's settings: volumes, the display and key bindings.
//!
//! They are input, of which the state has a copy. A script changes that copy, and the machine then follows it.

use runewheel_content::Binding;
use runewheel_draw::Scaling;
use runewheel_vm::{QUALIFIER, plain_name};
use runewheel_world::ui::UiInput;
use runewheel_world::{Bus, Queued, Settings};

use crate::bind::{Action, AsName, Context, Id, Registry, View};
use crate::cartridge::Cartridge;
use crate::features::clamped;
use crate::features::players::Player;

/// The most bindings that a script can give one action.
pub(super) const MOST_BINDINGS: usize = 16;
/// The sections of the natives that tell a player's settings, or are laid out by them.
const SECTIONS: [&str; 2] = ["Settings", "Interface"];

impl Cartridge {
    /// Whether the game may read a player's settings. Only then need those be input, and reach the others in a match.
    pub fn reads_settings(&self) -> bool {
        let mut natives = self.natives.signatures().iter().filter(|it| SECTIONS.contains(&it.section));
        self.rust.registry.is_rust_game()
            || natives.any(|native| self.program.module().imports.iter().any(|it| it.name == native.name))
    }
}

impl Player {
    pub(crate) fn settings<'a>(self, view: &'a View<'_>) -> &'a Settings {
        let players = &view.world().players;
        &players[players.settings_owner(self.0)].input.settings
    }
}

/// These tell the settings of [the player who is using the interface](View::ui_player).
impl View<'_> {
    fn settings(&self) -> &Settings {
        self.ui_player().settings(self)
    }

    /// The volume that the player has set for a bus or, with `None`, for all sound. It is from 0.0 to 1.0.
    pub fn player_volume(&self, bus: Option<Bus>) -> f64 {
        Settings::share_of(bus.map_or(self.settings().volume, |it| self.settings().bus_volumes[it as usize]))
    }

    /// Whether the game fills the player's display.
    pub fn is_fullscreen(&self) -> bool {
        self.settings().is_fullscreen
    }

    /// Whether the player's window only enlarges the screen by whole numbers.
    pub fn is_scaling_whole(&self) -> bool {
        self.settings().is_scaling_whole.unwrap_or(self.cartridge().manifest.scaling == Scaling::Whole)
    }

    /// The keys and buttons that work an action for the player, as `game.toml` spells them.
    #[track_caller]
    pub fn bindings(&self, action: impl AsName<Action>) -> Vec<String> {
        let Some((name, own)) = self.id(action).and_then(|id| self.cartridge().manifest.input.get_index(id.index()))
        else {
            return Vec::new();
        };
        // Another machine's settings may hold any text.
        let chosen = self.settings().bindings.get(name);
        let keys = chosen.map_or_else(
            || own.clone(),
            |it| it.iter().take(own.len().max(MOST_BINDINGS)).filter_map(|it| it.parse().ok()).collect(),
        );
        self.charge_fuel(
            100 + 300 * keys.len() + 50_000 * chosen.map_or(0, |it| (it.len() - keys.len()).min(MOST_BINDINGS)),
        );
        keys.iter().map(Binding::to_string).collect()
    }
}

/// These change the settings of [the player who is using the interface](View::ui_player), at once and for their later runs.
impl Context<'_> {
    /// Faults if the caller is a mod, unless it binds an action of its own. A setting would outlast the mod.
    pub(crate) fn may_change_settings(&self, action: Option<&str>) -> Option<()> {
        let owner = action.and_then(|it| it.strip_suffix(plain_name(it))?.strip_suffix(QUALIFIER));

        let refusal = "a mod can only change the bindings of its own actions, and no other setting";
        self.require(self.calling_mod().is_none_or(|it| Some(it) == owner), refusal)
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        self.change_settings_of(None, change);
    }

    fn change_settings_of(&mut self, action: Option<&str>, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings().clone();
        self.charge_fuel(200 + 200 * settings.bindings.values().map(|it| 1 + it.len()).sum::<usize>());
        change(&mut settings);
        if settings != *self.settings() && self.may_change_settings(action).is_some() {
            let owner = self.world().players.settings_owner(self.ui_player().0);
            let before = std::mem::replace(&mut self.world_mut().players[owner].input.settings, settings.clone());
            self.output().chosen_settings.entry(owner).or_insert([before, Settings::DEFAULT])[1] = settings;
        }
    }

    /// Sets the player's volume for a bus or, with `None`, for all sound. It is from 0.0 to 1.0.
    pub fn set_player_volume(&mut self, bus: Option<Bus>, volume: f64) {
        let volume = Settings::volume_of(clamped(volume, 0.0, 1.0));
        self.change_settings(|it| *bus.map_or(&mut it.volume, |bus| &mut it.bus_volumes[bus as usize]) = volume);
    }

    /// Makes the game fill the player's display, or ends that.
    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.change_settings(|it| it.is_fullscreen = is_fullscreen);
    }

    /// Sets whether the player's window only enlarges the screen by whole numbers.
    pub fn set_scaling_whole(&mut self, is_whole: bool) {
        if is_whole != self.is_scaling_whole() {
            self.change_settings(|it| it.is_scaling_whole = Some(is_whole));
        }
    }

    /// Gives an action up to 16 other keys and buttons for the player, as `game.toml` spells them.
    #[track_caller]
    pub fn set_bindings(&mut self, action: impl AsName<Action>, keys: &[impl AsRef<str>]) {
        let action = self.id(action).and_then(|id| self.cartridge().manifest.input.get_index(id.index()));
        let most = action.map_or(0, |(_, own)| own.len()).max(MOST_BINDINGS);
        let is_few =
            self.require(keys.len() <= most, format_args!("an action cannot be given more than {most} bindings"));
        let keys = is_few.and_then(|()| Option::<Vec<_>>::from_iter(keys.iter().map(|it| self.binding(it.as_ref()))));
        let Some(((name, own), keys)) = action.zip(keys) else { return };
        let (name, keys) = (name.clone(), (keys != *own).then(|| keys.iter().map(Binding::to_string).collect()));
        self.change_settings_of(Some(&name.clone()), |it| match keys {
            Some(keys) => _ = it.bindings.insert(name, keys),
            None => _ = it.bindings.remove(&name),
        });
    }

    /// Gives the player the game's own bindings again.
    pub fn reset_bindings(&mut self) {
        self.change_settings(|it| it.bindings.clear());
    }

    /// Waits for the player to press any key or button, and gives its name in the tick in which they have. For as long as
    /// this is called in each tick, their keys do nothing else.
    pub fn captured_key(&mut self) -> Option<String> {
        let player = self.ui_player();
        let name = |it: &Queued| {
            if let Queued::Ui(UiInput::Captured(name)) = it { name.parse::<Binding>().ok() } else { None }
        };
        self.charge_fuel(20 + 20 * player.state(self).input.queue.len());
        let key = player.state(self).input.queue.iter().find_map(name).map(|it| it.to_string());
        let frame = &mut self.view.cx.host.ui;
        if key.is_none() && frame.is_open && !frame.capturing.contains(&player.0) {
            frame.capturing.push(player.0);
        }
        key
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section(SECTIONS[0]);
    registry.native("player_volume()", "The volume that `ui_player()` has set for all sound, from 0.0 to 1.0.", |it: &View| it.player_volume(None));
    registry.native("player_volume(bus)", "The volume that the player has set for a bus, from 0.0 to 1.0.", |it: &View, bus| it.player_volume(Some(bus)));
    registry.native("set_player_volume(volume)", "Sets the player's volume for all sound. Like each setting, it is kept for their later runs.",
        |cx: &mut Context, volume| cx.set_player_volume(None, volume));
    registry.native("set_player_volume(bus, volume)", "Sets the player's volume for a bus.", |cx: &mut Context, bus, volume| cx.set_player_volume(Some(bus), volume));
    registry.native("is_fullscreen()", "Whether the game fills the player's display.", |it: &View| it.is_fullscreen());
    registry.native("set_fullscreen(is_fullscreen)", "Makes the game fill the player's display, or ends that.", |cx: &mut Context, it| cx.set_fullscreen(it));
    registry.native("is_scaling_whole()", "Whether the player's window only enlarges the screen by whole numbers.", |it: &View| it.is_scaling_whole());
    registry.native("set_scaling_whole(is_whole)", "Sets whether the player's window only enlarges the screen by whole numbers.", |cx: &mut Context, it| cx.set_scaling_whole(it));
    registry.native("bindings(action)", "The keys and buttons that work the action for the player, as `game.toml` spells them.",
        |it: &View, action: Id<Action>| it.bindings(action));
    registry.native("set_bindings(action, keys)", "Gives the action up to 16 other keys and buttons for the player.",
        |cx: &mut Context, action: Id<Action>, keys: Vec<String>| cx.set_bindings(action, &keys));
    registry.native("reset_bindings()", "Gives the player the game's own bindings again.", |cx: &mut Context| cx.reset_bindings());
    registry.native("captured_key()", "The name of the key or button that the player has just pressed. For as long as this is called in each tick, their keys do nothing else.",
        |cx: &mut Context| cx.captured_key());
    registry.native("key_label(key)", r#"What a player is told a binding is, such as `"Ctrl+←"` for `"Ctrl+Left"` and `"A"` for `"PadSouth"`."#, |it: &View, key: String| it.key_label(&key));
}
