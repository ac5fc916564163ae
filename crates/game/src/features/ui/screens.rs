//! The ready-made screens: the options, the save slots, and a keyboard for gamepads. They are declared as a game's are.

use glam::DVec2;
use runewheel_content::{Binding, Key};
use runewheel_draw::{Align, Art, markup};
use runewheel_ui::{Edit, Kind, Response, UiAnchor};
use runewheel_world::Bus;
use runewheel_world::ui::{ReadyScreen, UiKey, UiUser};

use super::Widget;
use crate::bind::{Context, Registry};
use crate::cartridge::Cartridge;
use crate::features::players::Player;
use crate::features::settings::MOST_BINDINGS;
use crate::sim::GAME;

/// The most numbered slots on a screen.
const MOST_SLOTS: u32 = 99;
/// The seconds for which the options wait for a key. A gamepad has no other way to give up.
const PATIENCE: u32 = 5;
const KEYBOARD_COLUMNS: usize = 10;
/// The bytes of a field's text that the keyboard shows.
const ECHO: usize = 28;

impl Context<'_> {
    fn user_mut(&mut self, player: Player) -> &mut UiUser {
        self.world_mut().ui.users.entry(player.0.number()).or_default()
    }

    /// Shows the options to [the player who is using the interface](crate::bind::View::ui_player), until they close them.
    pub fn open_options(&mut self) {
        self.user_mut(self.ui_player()).screen = Some(ReadyScreen::Options { tab: 0, waiting: None });
    }

    /// Lets the player save the game with a note, in one of the slots from `"1"` to `count`.
    #[track_caller]
    pub fn open_save_slots(&mut self, count: u32, note: &str) {
        self.open_slots(count, true, note);
    }

    /// Lets the player load one of the slots from `"1"` to `count`, or any other that holds a save.
    #[track_caller]
    pub fn open_load_slots(&mut self, count: u32) {
        self.open_slots(count, false, "");
    }

    #[track_caller]
    fn open_slots(&mut self, count: u32, saves: bool, note: &str) {
        if self
            .require(self.calling_budget() == GAME, "only the game can open its save slots, and a mod cannot")
            .is_some()
        {
            let note = note[..note.floor_char_boundary(4096)].into();
            self.user_mut(self.ui_player()).screen =
                Some(ReadyScreen::Slots { count: count.min(MOST_SLOTS), saves, asking: None, note });
        }
    }

    fn say(&self, key: &str) -> String {
        self.tr(key, &[])
    }

    /// Declares a button that has one of the engine's texts.
    fn offer(&mut self, key: &str) -> bool {
        let text = self.say(key);
        self.ui().grow(1.0).button(&text)
    }

    fn heading(&mut self, key: &str) {
        let text = self.say(key);
        self.ui().styled(Kind::Title.style()).label(&text);
    }
}

/// A modal panel of a player's, in front of all the game's.
fn sheet<'a, 'b>(cx: &'a mut Context<'b>, player: Player) -> Widget<'a, 'b> {
    let mut sheet = cx.ui().player(player).modal(true).back(true);
    sheet.placement.layer = 1;
    sheet
}

/// Declares the screens that each player has open.
pub(super) fn declare(cx: &mut Context<'_>) {
    for player in Vec::from_iter(cx.world().players.people().map(Player)) {
        let Some(UiUser { screen, keyboard, .. }) = cx.world().ui.user(player.0).cloned() else { continue };
        cx.user_mut(player).screen = match screen {
            Some(ReadyScreen::Options { tab, waiting }) => options(cx, player, tab as usize, waiting),
            Some(ReadyScreen::Slots { count, saves, asking, note }) => {
                slots(cx, player, (count.min(MOST_SLOTS), saves), asking, note)
            }
            None => None,
        };
        cx.user_mut(player).keyboard = keyboard.and_then(|has_capitals| letters(cx, player, has_capitals));
    }
}

fn options(
    cx: &mut Context<'_>,
    player: Player,
    mut tab: usize,
    mut waiting: Option<(String, u32)>,
) -> Option<ReadyScreen> {
    let is_rebindable = |keys: &Vec<Binding>| keys.iter().any(|it| it.key.is_some_and(|key| !key.is_of_mouse()));
    let actions =
        cx.cartridge().manifest.input.iter().filter(|(_, keys)| is_rebindable(keys) && !player.settings(cx).is_touch);
    let (actions, mut is_done) = (Vec::from_iter(actions.map(|(name, _)| name.clone())), false);
    let mut panel = sheet(cx, player);
    panel.options.least_width = 220.0 * panel.cx.cartridge().theme.unit;
    let is_back = panel.panel("ready options", |cx| {
        cx.heading("ui-options");
        let names = ["ui-general", "ui-controls"].map(|it| cx.say(it));
        tab = if actions.is_empty() { 0 } else { cx.ui().tabs(&names, tab) };
        // Both tabs are of one height, so that nothing moves from under the pointer.
        let room = cx.cx.host.ui.tree().map_or(0.0, |it| it.row_pitch(cx.cartridge().look()).iter().sum::<f64>() * 7.0);
        let mut page = cx.ui();
        page.options.height = (!actions.is_empty()).then_some(room);
        page.scroll(false, |cx| {
            if tab == 0 {
                return general(cx);
            }
            let (headings, padding) =
                (["ui-keys", "ui-buttons"].map(|it| cx.say(it)), cx.cartridge().look().padding_of(Kind::Button));
            let mut row = cx.ui().gap(padding.x);
            row.options.padding = Some(padding.with_y(0.0));
            row.row(|cx| binding_columns(cx, "", &headings));
            actions.iter().filter(|it| binding_row(cx, it)).for_each(|it| waiting = Some((it.clone(), 0)));
        });
        cx.ui().row(|cx| {
            is_done = cx.offer("ui-back");
            if tab == 1 && cx.offer("ui-reset") {
                cx.reset_bindings();
            }
        });
    });
    let waiting = waiting.filter(|it| actions.contains(&it.0)).and_then(|it| await_key(cx, player, it));
    (!is_back && !is_done).then_some(ReadyScreen::Options { tab: tab as u32, waiting })
}

/// Whether a game may play anything on the bus for voices.
fn has_voices(Cartridge { rust, program, sources, .. }: &Cartridge) -> bool {
    let mut breeds = sources.names().enumerate().filter(|it| it.1.ends_with(".toml"));
    rust.registry.is_rust_game()
        || program.module().strings.iter().any(|it| &**it == "voice")
        || breeds.any(|(at, _)| sources.text(runewheel_vm::FileId::at(at)).contains("voice"))
}

fn general(cx: &mut Context<'_>) {
    if let tags @ [_, _, ..] = &cx.languages().to_vec()[..] {
        let (names, label) = (Vec::from_iter(tags.iter().map(|it| cx.language_name(it))), cx.say("ui-language"));
        let now = tags.iter().position(|it| it == cx.language()).unwrap_or(0);
        let chosen = cx.ui().choice(&label, &names, now);
        if chosen != now {
            cx.set_language(&tags[chosen]);
        }
    }
    let volumes = [
        ("ui-volume", None),
        ("ui-music", Some(Bus::Music)),
        ("ui-effects", Some(Bus::Effects)),
        ("ui-voice", Some(Bus::Voice)),
    ];

    for (key, bus) in volumes.into_iter().take(if has_voices(cx.cartridge()) { 4 } else { 3 }) {
        let (label, volume) = (cx.say(key), cx.player_volume(bus));
        let volume = cx.ui().slider(&label, volume, 0.0..=1.0, Some(0.1));
        cx.set_player_volume(bus, volume);
    }
    let (label, is_on) = (cx.say("ui-fullscreen"), cx.is_fullscreen());
    let is_on = cx.ui().toggle(&label, is_on);
    cx.set_fullscreen(is_on);
    if cx.cartridge().manifest.art == Art::Pixel {
        let (label, is_on) = (cx.say("ui-whole-scaling"), cx.is_scaling_whole());
        let is_on = cx.ui().toggle(&label, is_on);
        cx.set_scaling_whole(is_on);
    }
}

fn is_of_gamepad(key: &str) -> bool {
    key.parse().is_ok_and(Key::is_of_gamepad)
}

/// Declares an action with its first key and its first gamepad button. Gives whether a player wants to change one.
fn binding_row(cx: &mut Context<'_>, action: &str) -> bool {
    let (keys, name) = (cx.bindings(action), cx.action_name(action));
    let labels = [false, true]
        .map(|side| keys.iter().find(|it| is_of_gamepad(it) == side).map_or("–".into(), |it| cx.key_label(it)));
    cx.ui().button_around(|cx| binding_columns(cx, &name, &labels))
}

fn binding_columns(cx: &mut Context<'_>, name: &str, labels: &[String; 2]) {
    cx.ui().grow(1.0).label(name);
    for (label, width) in labels.iter().zip([60.0, 30.0].map(|it| it * cx.cartridge().theme.unit)) {
        let mut key = cx.ui().align(Align::Center);
        key.options.least_width = width;
        key.label(label);
    }
}

/// Asks for an action's new key. Gives the action and the ticks for which it has waited, for as long as it does.
fn await_key(cx: &mut Context<'_>, player: Player, (action, ticks): (String, u32)) -> Option<(String, u32)> {
    let (patience, mut is_over) = (PATIENCE * cx.cartridge().manifest.tick_rate, false);
    sheet(cx, player).panel("ready key", |cx| {
        let question = cx.tr("ui-press-key", &[("action", cx.action_name(&action).into())]);
        cx.ui().label(&question);
        cx.ui().bar(1.0 - f64::from(ticks) / f64::from(patience));
        if let Some(key) = cx.captured_key() {
            is_over = true;
            if key.parse().is_ok_and(|it: Key| it != Key::Escape && !it.is_of_mouse()) {
                rebind(cx, &action, key);
            }
        }
    });
    (!is_over && ticks < patience).then(|| (action, ticks + 1))
}

/// Makes a key the first of its device for an action. Another action that had it gets the one that it replaces, unless
/// the game itself gives the two a key in common.
fn rebind(cx: &mut Context<'_>, action: &str, key: String) {
    let mut keys = cx.bindings(action);
    let first = keys.iter().position(|it| is_of_gamepad(it) == is_of_gamepad(&key));
    let old = first.map(|at| keys.remove(at));
    let had_it = keys.contains(&key) || old.as_ref() == Some(&key);
    keys.retain(|it| *it != key);
    keys.extend(old.clone().filter(|it| had_it && *it != key));
    keys.insert(first.unwrap_or(0).min(keys.len()), key.clone());
    keys.truncate(cx.cartridge().manifest.input[action].len().max(MOST_BINDINGS));
    cx.set_bindings(action, &keys);
    let input = &cx.cartridge().manifest.input;
    let rivals = input.iter().filter(|(_, own)| !had_it && own.iter().all(|it| !input[action].contains(it)));
    for rival in Vec::from_iter(rivals.map(|(name, _)| name.clone())) {
        let keys = cx.bindings(&rival);
        if keys.contains(&key) {
            cx.set_bindings(
                &rival,
                &Vec::from_iter(keys.into_iter().filter_map(|it| if it == key { old.clone() } else { Some(it) })),
            );
        }
    }
}

fn slots(
    cx: &mut Context<'_>,
    player: Player,
    (count, saves): (u32, bool),
    mut asking: Option<u32>,
    note: String,
) -> Option<ReadyScreen> {
    let mut names = Vec::from_iter((1..=count).map(|it| it.to_string()));
    let others = Vec::from_iter(cx.saved_games().into_iter().filter(|it| !saves && !names.contains(it)));
    names.splice(..0, others);
    let (mut chosen, mut is_done) = (None, false);
    let mut panel = sheet(cx, player);
    panel.options.least_width = 220.0 * panel.cx.cartridge().theme.unit;
    let is_back = panel.panel("ready slots", |cx| {
        cx.heading(if saves { "ui-save" } else { "ui-load" });
        cx.ui().scroll(false, |cx| chosen = (1..).zip(names).filter(|(_, it)| slot_row(cx, it, saves)).last());
        cx.ui().row(|cx| is_done = cx.offer("ui-back"));
    });
    if let Some((number, _)) = chosen.take_if(|(_, slot)| saves && cx.has_save(slot)) {
        asking = Some(number);
    }
    if let Some(number) = asking {
        let is_back = sheet(cx, player).panel("ready overwrite", |cx| {
            let question = cx.tr("ui-overwrite", &[("number", number.into())]);
            cx.ui().label(&question);
            cx.ui().row(|cx| {
                asking.take_if(|_| cx.offer("ui-no"));
                chosen = cx.offer("ui-yes").then(|| (number, number.to_string()));
            });
        });
        asking.take_if(|_| is_back);
    }
    match &chosen {
        Some((_, slot)) if saves => cx.save_game_with_note(slot, &note),
        Some((_, slot)) => cx.load_game(slot),
        None => {}
    }
    (!is_back && !is_done && chosen.is_none()).then_some(ReadyScreen::Slots { count, saves, asking, note })
}

/// Declares a save slot with its picture, note and date. Gives whether a player has chosen it.
fn slot_row(cx: &mut Context<'_>, slot: &str, saves: bool) -> bool {
    let name = match (slot.parse::<u32>(), format!("slot-{slot}")) {
        (_, key) if cx.has_text(&key) => cx.say(&key),
        (Ok(number), _) => cx.tr("ui-slot", &[("number", number.into())]),
        _ => slot.into(),
    };
    let note = cx.save_note(slot).map_or_else(|| cx.say("ui-empty"), |it| markup::plain(it).into());
    let (date, is_enabled) = (cx.save_date(slot).unwrap_or_default().to_owned(), saves || cx.has_save(slot));
    let (screen, height) = (cx.screen_size(), 36.0 * cx.cartridge().theme.unit);
    cx.ui().enabled(is_enabled).button_around(|cx| {
        cx.ui().width((height * screen.x / screen.y).min(2.0 * height)).height(height).thumbnail(slot);
        cx.ui().grow(1.0).label(&Vec::from_iter([name, note, date].into_iter().filter(|it| !it.is_empty())).join("\n"));
    })
}

/// Declares the keyboard that types into a player's text field. Gives whether it has capitals, for as long as it is open.
fn letters(cx: &mut Context<'_>, player: Player, mut has_capitals: bool) -> Option<bool> {
    let field = cx.world().ui.user(player.0)?.editing?;
    let is_low = cx.world().ui.caret(player.0).is_some_and(|it| it.center().y > cx.screen_size().y * 0.55);
    let (mut edit, mut is_done) = (None, false);
    let text = cx.world().ui.edited_text(player.0).unwrap_or_default();
    // The keyboard may hide the field.
    let end = text[text.ceil_char_boundary(text.len().saturating_sub(ECHO))..].to_owned();
    let mut panel = sheet(cx, player).anchor(if is_low { UiAnchor::Top } else { UiAnchor::Bottom }, DVec2::ZERO);
    panel.placement.is_clear = true;
    let is_back = panel.panel("ready keyboard", |cx| {
        cx.ui().align(Align::Center).label(&end);
        let letters = cx.say("ui-keyboard");
        let letters = if has_capitals { letters.to_uppercase() } else { letters };
        cx.ui().grid(KEYBOARD_COLUMNS, |cx| {
            let mut has_default = false;
            for letter in letters.chars().filter(|it| !it.is_whitespace()).map(String::from) {
                let is_letter = letter.starts_with(char::is_alphabetic);
                if cx.ui().button(&letter) {
                    (edit, has_capitals) = (Some(Edit::Insert(letter)), false);
                }
                if is_letter && !std::mem::replace(&mut has_default, true) {
                    cx.ui_default_focus();
                }
            }
        });
        cx.ui().row(|cx| {
            has_capitals ^= cx.ui().grow(1.0).button(if has_capitals { "abc" } else { "ABC" });
            for (text, own) in [("_", Edit::Insert(" ".into())), ("←", Edit::Key(UiKey::Backspace))] {
                edit = cx.ui().grow(1.0).button(text).then_some(own).or(edit.take());
            }
            is_done = cx.offer("ui-done");
        });
    });
    let responses = edit.map(Response::Edit).into_iter().chain(is_done.then_some(Response::Activate));
    cx.view.cx.host.ui.responses.extend(responses.map(|it| (field, player.0, it)));
    (!is_back && !is_done).then_some(has_capitals)
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let count = |count: i64| count.clamp(0, MOST_SLOTS.into()) as u32;
    registry.native("open_options()", "Shows `ui_player()` the options until they close them: language, volumes, display and controls.", |cx: &mut Context| cx.open_options());
    registry.native("open_save_slots(count)", r#"Lets the player save the game in one of the slots from `"1"` to `count`."#, move |cx: &mut Context, it| cx.open_save_slots(count(it), ""));
    registry.native("open_save_slots(count, note)", "Lets the player save the game in a numbered slot, with a note such as the name of the level.",
        move |cx: &mut Context, it, note: String| cx.open_save_slots(count(it), &note));
    registry.native("open_load_slots(count)", r#"Lets the player load one of the slots from `"1"` to `count`, or any other that holds a save."#, move |cx: &mut Context, it| cx.open_load_slots(count(it)));
}
