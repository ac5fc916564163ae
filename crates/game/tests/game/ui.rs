//! Widgets, worked by keys, a gamepad and the mouse as a player does.

use runewheel_content::{Key, Preferences};
use runewheel_session::{InputFile, InteractiveSession, Recording, SessionOptions, Start};
use runewheel_world::ui::{UiRect, within_reach};
use runewheel_world::{InputEvent, PlayerId};

use crate::session::Disk;
use crate::{Files, Reports, assert_has, files, texts};

/// A game whose `Main` has these members, and which prints when it is given `fire` or `click`.
fn game(members: &str) -> Files {
    let manifest = "size = [320, 240]\nstart = ['main', 'gun']\n[input]\nfire = ['Space', 'PadSouth']\njump = 'J'\nclick = 'MouseLeft'";
    let gun =
        r#"component Gun { on tick { if pressed("fire") { print("fire") }; if pressed("click") { print("click") } } }"#;
    files(manifest, "main.Main = {}\ngun.Gun = {}", &format!("component Main {{\n{members}\n}}\n{gun}"))
}

/// A game with one panel, which has these widgets. `Main` has the fields `n`, `x`, `is_on` and `name`.
fn panel(widgets: &str) -> Files {
    game(&format!("n: int; x: float; is_on: bool; name: string\non tick {{ ui_panel(\"a\") {{\n{widgets}\n}} }}"))
}

/// Someone at a game's keyboard, mouse and gamepads. Each thing that they do takes two ticks.
pub(crate) struct Hands {
    pub(crate) play: InteractiveSession,
    pub(crate) said: Reports,
}

impl Hands {
    pub(crate) fn on(files: &Files) -> Self {
        Self::with(files, &Disk::default())
    }

    fn with(files: &Files, disk: &Disk) -> Self {
        let options = SessionOptions { verifies: true, preferences: Some(Preferences::default()), ..disk.options() };
        let (session, said) = files.session(Start::Seed(0), options);
        let mut this = Self { play: InteractiveSession::new(session, InputFile::default(), u64::MAX, true), said };
        this.wait(2);
        this
    }

    #[track_caller]
    pub(crate) fn wait(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            assert!(self.play.update().is_continue(), "{:?}", self.play.failure);
        }
        assert_eq!(self.said.faults().join("\n"), "");
        self
    }

    fn give(&mut self, event: InputEvent<Key>) -> &mut Self {
        self.play.input(event);
        self.wait(2)
    }

    /// Taps keys, and buttons of the first gamepad, by their names.
    pub(crate) fn keys(&mut self, names: &str) -> &mut Self {
        self.keys_of(0, names)
    }

    fn keys_of(&mut self, gamepad: usize, names: &str) -> &mut Self {
        for key in names.split(' ').map(|it| it.parse::<Key>().unwrap()) {
            for is_down in [true, false] {
                match key.is_of_gamepad() {
                    true => self.play.gamepad(gamepad, key, if is_down { 255 } else { 0 }),
                    false => self.play.input(InputEvent::button(key, is_down)),
                }
                self.wait(1);
            }
        }
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.give(InputEvent::Text(text.into()))
    }

    /// The part in sight of the foremost widget that has a name.
    #[track_caller]
    fn area(&self, name: &str) -> UiRect {
        let targets =
            within_reach(&self.play.session.game.world().ui.panels, PlayerId::FIRST).flat_map(|it| &it.targets);
        let found = targets.clone().find(|it| it.name == name && !it.visible.is_empty());
        found.unwrap_or_else(|| panic!("{name} in {:?}", Vec::from_iter(targets.map(|it| &it.name)))).visible
    }

    #[track_caller]
    fn middle(&self, name: &str) -> [i16; 2] {
        self.area(name).center().to_array().map(|it| it as i16)
    }

    fn drag_between(&mut self, from: [i16; 2], to: [i16; 2]) -> &mut Self {
        self.give(InputEvent::Mouse(from)).give(InputEvent::Press(Key::MouseLeft));
        self.give(InputEvent::Mouse(to)).give(InputEvent::Release(Key::MouseLeft))
    }

    #[track_caller]
    fn drag(&mut self, from: &str, to: &str) -> &mut Self {
        self.drag_between(self.middle(from), self.middle(to))
    }

    #[track_caller]
    fn click(&mut self, name: &str) -> &mut Self {
        self.drag(name, name)
    }

    pub(crate) fn focus(&self) -> &str {
        let ui = &self.play.session.game.world().ui;
        let focus = ui.user(PlayerId::FIRST).and_then(|it| it.focus());
        ui.panels.iter().flat_map(|it| &it.targets).find(|it| Some(it.id) == focus).map_or("", |it| &it.name)
    }

    pub(crate) fn shown(&mut self) -> String {
        texts(self.play.session.draw(1.0).0)
    }

    fn printed(&self) -> String {
        self.said.printed()
    }
}

const BUTTONS: &str = r#"for it in ["A", "B", "C"] { ui_button(it, enabled: it != "B") { print(it) } }"#;

#[test]
fn a_button_is_pressed_by_every_device_and_the_game_is_given_none_of_it() {
    let mut hands = Hands::on(&panel(BUTTONS));
    hands.keys("Enter Down Space PadUp PadSouth LeftStickDown PadSouth").click("A");
    assert_eq!(hands.printed(), "A, C, A, C, A");
    // The padding of the panel is the interface's too.
    let beside = hands.area("A").min().to_array().map(|it| it as i16 - 1);
    assert_eq!(hands.drag_between(beside, beside).drag("A", "C").printed(), "A, C, A, C, A");
    assert_eq!(hands.drag_between([1, 1], [1, 1]).printed(), "A, C, A, C, A, click");
}

#[test]
fn a_panel_without_the_focus_leaves_the_keys_to_the_game() {
    let mut hands = Hands::on(&panel(BUTTONS).edited(r#"("a")"#, r#"("a", focus: false)"#));
    assert_eq!(hands.keys("Space PadSouth").click("C").keys("Space").printed(), "fire, fire, C, fire");
}

#[test]
fn the_focus_moves_to_what_lies_that_way() {
    let mut hands = Hands::on(&panel(r#"ui_grid(3) { for it in 1..9 { ui_button("{it}") {} } }; ui_button("OK") {}"#));
    let path =
        ["Right", "Down", "Right", "Left", "Down", "Down", "Tab", "End"].map(|it| hands.keys(it).focus().to_owned());
    assert_eq!(path, ["2", "5", "6", "5", "8", "OK", "1", "OK"]);
}

#[test]
fn a_held_direction_on_a_gamepad_repeats() {
    let mut hands = Hands::on(&panel(r#"for it in 0..9 { ui_button("{it}") {} }"#));
    hands.play.gamepad(0, Key::LeftStickDown, 60);
    assert_eq!(hands.wait(9).focus(), "0");
    hands.play.gamepad(0, Key::LeftStickDown, 255);
    assert_eq!([20, 20].map(|ticks| hands.wait(ticks).focus().to_owned()), ["1", "4"]);
}

#[test]
fn toggles_sliders_choices_and_tabs_give_their_values() {
    let widgets = r#"is_on = ui_toggle("On", is_on); x = ui_slider("X", x, 0.0..10.0, step: 2)
        n = ui_choice("N", ["a", "b", "c"], n); ui_label("={is_on} {x} {n}")"#;
    let mut hands = Hands::on(&panel(widgets));
    assert_has(&hands.keys("Enter Down Right PadRight Down Left").shown(), &["=true 4.0 2"]);
    let knob = [hands.area("X").max().x as i16 - 20, hands.middle("X")[1]];
    assert_has(&hands.click("On").drag_between(knob, [319, 0]).shown(), &["=false 10.0 2"]);

    let mut hands = Hands::on(&panel(r#"n = ui_tabs(["a", "b", "c"], n); ui_button("page {n}") {}"#));
    assert_has(&hands.keys("RightBumper RightBumper").shown(), &["page 2"]);
    assert_has(&hands.click("b").shown(), &["page 1"]);
}

const FIELD: &str = r#"name = ui_text_field(name, hint: "Name", max_letters: 6, submit: |it| { print(it); "" })"#;

#[test]
fn a_text_field_edits_whole_letters_and_keeps_its_keys_from_the_game() {
    let mut hands = Hands::on(&panel(FIELD));
    hands.write("ae\u{301}👍🏽한").keys("Space Left Backspace").write("[b]").keys("Home Delete Enter");
    assert_eq!(hands.printed().replace("e\u{301}", "é"), "é[b]한");
    assert_eq!(hands.write("a\u{1b}b\u{fdd0}cdefghij").keys("Enter").printed().split(", ").last(), Some("abcdef"));
}

#[test]
fn a_gamepad_types_on_a_keyboard_on_the_screen() {
    let mut hands = Hands::on(&panel(FIELD));
    hands.keys("PadSouth PadSouth PadRight PadSouth").click("Done");
    assert_eq!((hands.printed(), hands.shown()), ("Ab".into(), "Name / ".into()));
}

#[test]
fn typed_text_arrives_once_and_in_order_even_after_a_freeze() {
    let game = game(r#"on tick { if tick() == 3 { freeze(5) }; if typed() != "" { print(typed()) } }"#);
    assert_eq!(game.start(0).input("2 type a b\n2 type 한\n4 type c\n5 type d").ticks(20).printed(), "a b한, cd");
}

#[test]
fn a_modal_panel_takes_all_input_and_gives_the_focus_back() {
    let members = r#"asks: bool
        on tick {
            ui_panel("a", anchor: "top") { ui_button("A") { print("A") }; ui_button("Quit") { asks = true } }
            if asks { ui_panel("b", modal: true, back: || asks = false) { ui_button("Yes") { print(is_ui_modal()) } } }
        }"#;
    let mut hands = Hands::on(&game(members));
    let behind = hands.middle("A");
    hands.keys("Down Enter").drag_between(behind, behind).drag_between([1, 230], [1, 230]).keys("Enter");
    assert_eq!((hands.printed(), hands.keys("PadEast").focus()), ("true".into(), "Quit"));
}

#[test]
fn cargo_is_dropped_by_the_mouse_by_keys_and_by_a_gamepad() {
    let slots = r#"ui_row() { for at, it in ["a", "b", "c"] {
        ui_slot(drag: ("item", at), drop: |kind, from| print("{kind} {from}>{at}"), tooltip: "tip {it}") { ui_label(it) }
    } }"#;
    let mut hands = Hands::on(&panel(slots));
    hands.drag("a", "c").keys("Space Left Space PadWest PadLeft PadSouth Space Right Escape Left");
    assert_eq!(hands.printed(), "item 0>2, item 2>1, item 1>0");
    assert_eq!([1, 30].map(|ticks| hands.wait(ticks).shown().contains("tip a")), [false, true]);
}

#[test]
fn a_list_declares_only_the_rows_in_sight() {
    let list = r#"n = 0; ui_list(100_000, |at| { n += 1; ui_button("row {at}") { print(at, n < 9) } }, height: 60)"#;
    let mut hands = Hands::on(&panel(list));
    hands.keys("Down Down Down Down Down Down Down Enter End").wait(2).keys("Enter Up Enter");
    assert_eq!(hands.printed(), "7 true, 99999 true, 99998 true");
    assert!(!hands.keys("Home").wait(2).shown().contains("row 9"));
    let [x, y] = hands.middle("row 2");
    assert!(!hands.drag_between([x, y], [x, y - 30]).shown().contains("row 0"));
    assert_has(&hands.give(InputEvent::Mouse([x, y])).keys("WheelUp WheelUp WheelUp").shown(), &["row 0"]);
    assert_eq!(hands.printed().split(", ").count(), 3);
}

#[test]
fn a_log_follows_its_end_until_it_is_scrolled_back() {
    let log = r#"ui_scroll(follow: true, height: 30, width: 90) { for it in 0..tick() { ui_label("<{it}>") } }"#;
    let mut hands = Hands::on(&panel(log));
    assert_has(&hands.wait(48).shown(), &["<49>"]);
    let before = hands.give(InputEvent::Mouse([160, 120])).keys("WheelUp").shown();
    assert_eq!(hands.wait(20).shown(), before);
}

#[test]
fn widgets_are_laid_out_by_anchor_size_and_share() {
    let members = r#"on tick { ui_panel("a", anchor: "bottom_right", width: 200, style: "plain") {
        ui_row(gap: 10) { ui_button("a", width: 40, height: 30) {}; ui_button("b", width: 20, height: 30, grow: 1) {} }
    } }"#;
    let game = game(members).with("text/en.ftl", "").with("text/ar.ftl", "");
    let hands = Hands::on(&game);
    let sides = |hands: &Hands| ["a", "b"].map(|it| hands.area(it)).map(|it| it.size().to_array());
    assert_eq!(sides(&hands), [[40.0, 30.0], [150.0, 30.0]]);
    assert!(hands.area("b").max().cmpge([310.0, 230.0].into()).all());
    let mirrored = Hands::on(&game.edited("on tick { ui", r#"on tick { set_language("ar"); ui"#));
    assert!(mirrored.area("a").min().x > mirrored.area("b").min().x);
}

#[test]
fn on_a_touch_screen_every_control_is_an_eighth_of_its_height() {
    let mut hands = Hands::on(&panel(r#"ui_button("i") {}; is_on = ui_toggle("t", is_on); x = ui_slider("s", x)"#));
    hands.play.set_touch_controls(true);
    hands.wait(2);
    assert!(["i", "t", "s"].iter().all(|it| hands.area(it).size().min_element() >= 30.0));
}

#[test]
fn a_theme_is_data_that_a_mod_can_change() {
    let game = panel(r#"ui_button("a", style: "big") {}"#).with("theme.toml", "[big]\nheight = 50\nwidth = 90");
    let modded = game.clone().with_mod("m", "", "", "").with("mods/m/theme.toml", "big.height = 70");
    assert_eq!([&game, &modded].map(|it| Hands::on(it).area("a").size().to_array()), [[90.0, 50.0], [90.0, 70.0]]);
    game.edited("height = 50", "hieght = 50").is_refused(&["theme.toml:2", "`height`"]);
    game.edited("height = 50", "image = 'no.png'").is_refused(&["theme.toml:2", "no.png"]);
    game.edited("[big]", "[bug]").is_refused(&["all.spell", "`big`"]);
}

#[test]
fn each_player_has_a_focus_and_panels_of_their_own() {
    let members =
        r#"on tick { ui_panel("all") { for it in ["A", "B"] { ui_button(it) { print(it, ui_player()) } } } }"#;
    let game = game(members).edited("size =", "players = 2\nsize =");
    let mut hands = Hands::on(&game);
    hands.keys_of(0, "PadStart").keys_of(1, "PadStart").keys_of(1, "PadDown PadSouth").keys_of(0, "PadSouth");
    assert_eq!(hands.printed(), "B 2, A 1");
    let mut hands = Hands::on(&game.edited(r#"("all")"#, r#"("own", player: player(2))"#));
    hands.keys_of(0, "PadStart").keys_of(1, "PadStart").keys_of(1, "PadSouth").keys_of(0, "PadSouth");
    assert_eq!(hands.printed(), "A 2, fire");
}

#[test]
fn an_interface_is_saved_replayed_and_hot_reloaded_in_the_middle_of_its_use() {
    let game = panel(&format!("{BUTTONS}\n{FIELD}"));
    let mut hands = Hands::on(&game);
    hands.keys("Down Down").write("ac").keys("Left");
    let loaded = game.resume(&hands.play.session.game.save().to_bytes()).unwrap();
    let next = loaded.game.tick() + 1;
    assert_eq!(loaded.input(&format!("{next} type b\n{next} ui accept")).ticks(2).printed(), "abc");

    assert_eq!(hands.play.reload(game.edited("\"Name\"", "\"Who?\"").load()), None);
    assert_eq!(hands.write("x").keys("Enter").printed(), "axc");

    let mut hands = Hands::on(&game);
    let recording = hands.click("C").keys("Down").write("한").keys("Enter").play.session.recording().unwrap();
    let (mut replay, said) =
        game.session(Start::Replay(Recording::from_bytes(&recording.to_bytes()).unwrap()), SessionOptions::default());
    crate::session::idle(&mut replay, hands.play.session.position());
    assert_eq!((said.printed(), replay.game.hash()), ("C, 한".into(), hands.play.session.game.hash()));
}

#[test]
fn a_widget_out_of_place_is_a_fault_that_says_so() {
    game(r#"on start { ui_label("a") }"#).run(1).assert_fault(&["ui_panel", "all.spell:2"]);
    game(r#"on draw { ui_panel("a") {} }"#).is_refused(&["on draw"]);
    let flood = panel(r#"loop { ui_label("a") }"#).run(1);
    flood.assert_fault(&["widgets"]);
}

fn settings(disk: &Disk) -> String {
    String::from_utf8(disk.0.borrow()[Preferences::PATH].clone()).unwrap()
}

#[test]
fn the_options_change_the_settings_file_and_keep_the_players_own_lines() {
    let game = game("on start { open_options() }").with("text/en.ftl", "").with("text/ko.ftl", "action-fire = 발사");
    let disk = Disk::default();
    disk.0.borrow_mut().insert(Preferences::PATH.into(), "# Mine.\n".into());
    let mut hands = Hands::with(&game, &disk);
    hands.keys("PadRight PadDown PadLeft PadLeft").click("전체 화면").keys("RightBumper").click("발사");
    hands.keys("J").keys("Escape").keys("J Space").wait(40);
    assert_eq!(hands.printed(), "fire");
    let preferences = hands.play.session.preferences().clone();
    assert_eq!((preferences.settings.gains(), preferences.settings.is_fullscreen), ([0.8; 3], true));
    hands.play.session.finish().unwrap();
    assert_has(
        &settings(&disk),
        &["# Mine.", "language = \"ko\"", "fullscreen = true", "fire = [\"J\", ", "\"Space\""],
    );
}

#[test]
fn a_script_reads_and_changes_the_settings_and_asks_for_a_key() {
    let members = r#"on start {
        set_player_volume("music", 0.5)
        loop { if let key = captured_key() { set_bindings("fire", [key]); break }; wait(1) }
        print(bindings("fire"), player_volume("music"), player_volume())
    }"#;
    assert_eq!(Hands::on(&game(members)).keys("PadNorth Space PadNorth").printed(), r#"["PadNorth"] 0.5 1.0, fire"#);
    game(r#"on start { set_bindings("fire", ["Spaec"]) }"#).run(1).assert_fault(&["`Spaec`", "`Space`"]);
}

#[test]
fn loading_an_older_save_keeps_the_players_settings() {
    let members = r#"on tick {
        if tick() == 3 { save_game("a") }
        if pressed("jump") { set_player_volume(0.3); load_game("a") }
        if pressed("fire") { print(player_volume()) }
    }"#;
    assert_eq!(Hands::on(&game(members)).wait(5).keys("J").wait(3).keys("Space").printed(), "0.3, fire");
}

#[test]
fn the_save_slots_ask_before_they_overwrite_and_load_what_they_saved() {
    let members = r#"n: int
        on tick {
            if pressed("jump") { n += 1; open_save_slots(2, "lap {n}") }
            if pressed("fire") { open_load_slots(2) }
        }
        on draw { draw_text("n={n}", vec2(0, 0)) }"#;
    let mut hands = Hands::on(&game(members));
    assert_has(&hands.keys("J Enter").wait(3).keys("J Enter").shown(), &["lap 1", "n=2", "Yes"]);
    assert_eq!(hands.keys("Enter Escape Space").wait(2).keys("Enter").wait(3).shown(), "n=1");
}

#[test]
fn a_field_keeps_the_focus_after_enter_and_its_caret_follows_a_script() {
    let mut hands = Hands::on(&panel(&format!("ui_button(\"A\") {{ print(1) }}\n{FIELD}; ui_default_focus()")));
    assert_eq!(hands.write("a").keys("Enter").write("b").keys("Enter").printed(), "a, b");
    let mut hands = Hands::on(&panel(&format!("if tick() == 8 {{ name = \"abc\" }}\n{FIELD}")));
    assert_eq!(hands.write("z").wait(9).write("X").keys("Enter").printed(), "abcX");
}

#[test]
fn a_script_can_open_a_chat_line_in_a_hud() {
    let game = panel(&format!("{FIELD}; if pressed(\"jump\") {{ ui_grab_focus() }}"))
        .edited(r#"("a")"#, r#"("a", focus: false)"#);
    let mut hands = Hands::on(&game);
    assert_eq!(hands.write("no").keys("J").write("yes").keys("Space Enter Space").printed(), "yes, fire");
}

#[test]
fn typing_does_not_work_another_players_part_of_the_keyboard() {
    let game =
        panel(&format!("{FIELD}; ui_label(\"{{players().len()}} here\")")).edited("size =", "players = 2\nsize =");
    let mut hands = Hands::on(&game.and_manifest("[[keyboard]]\nfire = 'F'"));
    assert_has(&hands.keys("A F F").shown(), &["1 here"]);
    assert_eq!(hands.printed(), "");
}

#[test]
fn the_focus_passes_any_number_of_disabled_rows_and_presses_none() {
    let list = r#"ui_button("top") {}; ui_list(40, |at| ui_button("r{at}", enabled: at == 0 or at > 20) { print(at) }, height: 60)"#;
    let mut hands = Hands::on(&panel(list));
    (0..22).for_each(|_| _ = hands.keys("Down Enter"));
    assert_eq!(hands.printed(), "0, 21");
}

#[test]
fn the_focus_reaches_a_panel_that_lies_diagonally() {
    let members = r#"on tick { ui_panel("a", anchor: "top_left") { ui_button("A") {} }; ui_panel("b", anchor: "right") { ui_button("B") {} } }"#;
    let mut hands = Hands::on(&game(members));
    assert_eq!(["Right", "Left"].map(|it| hands.keys(it).focus().to_owned()), ["B", "A"]);
}

#[test]
fn a_long_text_opens_at_its_start() {
    let mut hands = Hands::on(&panel(r#"for it in 0..99 { ui_label("<{it}>") }; ui_button("OK") {}"#));
    assert_has(&hands.wait(3).shown(), &["<0>"]);
}

#[test]
fn a_narrow_row_breaks_between_words_where_it_can_and_its_buttons_stay_level() {
    let mut hands =
        Hands::on(&panel(r#"ui_row(width: 130) { ui_button("Einstellungen") {}; ui_button("a b c d e f g h i") {} }"#));
    assert_has(&hands.shown(), &["Einstellungen", "a b\nc d"]);
    assert_eq!(hands.area("Einstellungen").size().y, hands.area("a b c d e f g h i").size().y);
}

#[test]
fn a_slider_has_its_own_colours() {
    let game = panel("x = ui_slider(\"\", 1)").with("theme.toml", "[slider]\naccent = '#f00'\nfocused.accent = '#f00'");
    assert!(game.run(2).picture().pixels().contains(&[255, 0, 0, 255]));
}

fn for_two(members: &str) -> Files {
    game(members).edited("size =", "players = 2\nsize =")
}

#[test]
fn presses_that_come_in_one_tick_are_each_answered_in_order_and_for_their_player() {
    let lines = "3 type hi\n3 ui accept\n3 type next\n3 ui accept";
    assert_eq!(panel(FIELD).start(0).input(lines).ticks(6).printed(), "hi, next");
    let toast =
        r#"on tick { ui_panel("a") { ui_button("A") { ui_panel("toast") { ui_label("!") }; print(ui_player()) } } }"#;
    let lines = "1 player 2 join\n4 ui accept\n4 player 2 ui accept";
    assert_eq!(for_two(toast).start(0).input(lines).ticks(9).printed(), "1, 2");
}

#[test]
fn a_fault_in_a_panel_leaves_the_next_component_alone() {
    let members = r#"on tick { if players().len() == 2 { ui_panel("a", player: player(2)) { fail("oops") } } }"#;
    let run = for_two(members)
        .edited("Gun { on tick {", "Gun { on tick { print(ui_player());")
        .start(0)
        .input("1 player 2 join")
        .ticks(1);
    assert_eq!((run.faults().len(), run.printed()), (1, "1".into()));
}

#[test]
fn any_handler_can_declare_a_panel() {
    let members = r#"on joined(it: Player) { loop { ui_panel("a", player: it) { ui_label("hello") }; wait(1) } }"#;
    assert_eq!(Hands::on(&game(members)).wait(3).shown(), "hello");
}

#[test]
fn a_mod_has_widgets_and_bindings_of_its_own_and_no_other_setting() {
    let with = |statements: &str| {
        let script = format!("var it = spawn(\"extra\")\ncomponent Extra {{ on tick {{ {statements} }} }}");
        panel(r#"ui_label("hud")"#)
            .with_mod("m", "input.dash = 'D'", "extra.Extra = {}", &script)
            .with("text/en.ftl", "")
            .with("text/ko.ftl", "")
    };
    let mut run = with(r#"ui_panel("b") { for _ in 1..20_000 { ui_space() } }; set_bindings("dash", ["F"])"#).run(2);
    assert_eq!((run.faults(), run.texts()), (vec![], "hud".into()));
    for statement in [r#"set_bindings("fire", [])"#, "set_player_volume(0)", r#"set_language("ko")"#] {
        with(statement).run(1).assert_fault(&["a mod can only change the bindings of its own actions"]);
    }
}

#[test]
fn setting_what_is_set_already_stores_nothing() {
    let (game, disk) = (game("on tick { set_language(language()); set_fullscreen(is_fullscreen()) }"), Disk::default());
    Hands::with(&game.with("text/en.ftl", ""), &disk).play.session.finish().unwrap();
    assert_eq!(disk.names(), [""; 0]);
}

#[test]
fn text_is_only_recorded_while_the_game_asks_for_it() {
    let mut hands = Hands::on(&game(r#"on tick { if tick() > 9 { n += typed().len() } } n: int"#));
    let recording = hands.write("password").wait(9).write("greeting").play.session.recording().unwrap();
    let has = |word: &[u8]| recording.body.windows(word.len()).any(|it| it == word);
    assert_eq!([has(b"password"), has(b"greeting")], [false, true]);
}

#[test]
fn a_click_does_not_become_an_actions_key() {
    let mut hands = Hands::on(&game("on start { open_options() }"));
    hands.click("Controls").click("Jump").drag_between([9, 9], [9, 9]);
    assert!(hands.play.session.preferences().settings.bindings.is_empty() && !hands.shown().contains("Press a key"));
}

#[test]
fn a_drag_ends_when_something_else_takes_its_slot() {
    let slots = r#"ui_slot(drag: ("item", 0)) { ui_label(if tick() < 20 { "axe {tick()}" } else { "bow" }) }
        ui_slot(drop: |_, _| print("sold")) { ui_label("Sell") }"#;
    let sale = |ticks| Hands::on(&panel(slots)).keys("Space Down").wait(ticks).keys("Space").printed();
    assert_eq!([2, 30].map(sale), ["sold", ""]);
}
