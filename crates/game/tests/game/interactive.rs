//! An interactive session's tools, worked by their keys.

use runewheel_content::{Key, Preferences, Reader};
use runewheel_session::{InputFile, InteractiveSession, Recording, SessionOptions, Start, Timings};
use runewheel_world::InputEvent;

use crate::session::Disk;
use crate::{Files, Reports, texts, with_main};

const SCRIPT: &str = r#"component Main {
    shots: int
    on start { for lap in 0..9 { wait(1000) } }
    on tick { if held("fire") { shots += 1 } }
    on draw { draw_text("{tick()}/{shots}", vec2(0, 100)) }
}"#;

fn game() -> Files {
    with_main("main.Collider.rect = [8, 8]", SCRIPT)
}

struct Tester(InteractiveSession, Reports);

impl Tester {
    fn new(files: &Files) -> Self {
        let (session, reports) = files.session(Start::Seed(0), Disk::default().options());
        Self(InteractiveSession::new(session, InputFile::default(), u64::MAX, true), reports)
    }

    fn updates(&mut self, count: u32) -> &mut Self {
        (0..count).for_each(|_| assert!(self.0.update().is_continue()));
        self
    }

    fn key(&mut self, key: Key, is_down: bool) -> &mut Self {
        self.0.input(InputEvent::button(key, is_down));
        self
    }

    fn tap(&mut self, key: Key) -> &mut Self {
        self.key(key, true).key(key, false)
    }

    fn shown(&mut self) -> String {
        texts(self.0.draw(1.0, Timings::default()).0)
    }

    /// What the game itself draws: its tick and its shots.
    fn score(&mut self) -> String {
        texts(self.0.session.draw(1.0).0)
    }
}

#[test]
fn pauses_steps_both_ways_and_plays_on_from_there() {
    let mut tester = Tester::new(&game());
    assert_eq!(tester.updates(10).tap(Key::F2).updates(50).shown(), "10/0 / Paused at tick 10; F2 plays on");
    assert_eq!(tester.tap(Key::F4).tap(Key::F4).updates(50).score(), "12/0");
    assert_eq!(tester.tap(Key::F3).tap(Key::F3).tap(Key::F3).updates(50).score(), "9/0");
    assert_eq!(tester.key(Key::Space, true).tap(Key::F2).updates(5).shown(), "14/5");
}

#[test]
fn slow_motion_goes_round() {
    let mut tester = Tester::new(&game());
    let scores = [(); 3].map(|()| tester.tap(Key::F6).updates(32).score());
    assert_eq!(scores, ["8/0", "10/0", "42/0"]);
}

#[test]
fn scrubs_through_more_than_a_minute() {
    let mut tester = Tester::new(&game());
    assert_eq!(tester.updates(20_000).tap(Key::F7).score(), "19940/0");
    tester.key(Key::F7, true).updates(3000).key(Key::F7, false);
    assert!((12_000..=12_800).contains(&tester.0.session.game.tick()), "{}", tester.shown());
    assert_eq!(tester.key(Key::F8, true).updates(3000).score(), "20000/0");
}

#[test]
fn a_replay_can_be_wound_to_its_end_and_looked_at_there() {
    let bytes = Tester::new(&game()).updates(100).0.session.recording().unwrap().to_bytes();
    let (session, reports) = game()
        .session(Start::Replay(runewheel_session::Recording::from_bytes(&bytes).unwrap()), Disk::default().options());
    let mut tester = Tester(InteractiveSession::new(session, InputFile::default(), u64::MAX, true), reports);
    assert_eq!([Key::F8, Key::F8, Key::F7].map(|key| tester.tap(key).updates(5).score()), ["60/0", "100/0", "40/0"]);
}

#[test]
fn no_key_is_stuck_or_lost_after_a_load_or_a_rewind() {
    let mut tester = Tester::new(&game());
    tester.key(Key::Space, true).updates(5).tap(Key::F5).updates(5).key(Key::Space, false).updates(5);
    assert_eq!(tester.tap(Key::F9).updates(20).score(), "25/5");
    tester.key(Key::Space, true).updates(70).key(Key::Space, false).updates(1);
    assert_eq!(tester.tap(Key::F7).tap(Key::F2).updates(20).score(), "56/16");
    assert_eq!(
        tester.key(Key::Space, true).updates(1).tap(Key::F3).tap(Key::F3).tap(Key::F2).updates(4).score(),
        "59/20"
    );
}

#[test]
fn a_load_by_the_game_frees_the_keys_too() {
    let files = game()
        .edited("on tick {", r#"on tick { if tick() == 3 { save_game("a") } else if tick() == 9 { load_game("a") };"#);
    assert_eq!(Tester::new(&files).key(Key::Space, true).updates(5).key(Key::Space, false).updates(8).score(), "7/3");
}

#[test]
fn a_key_that_loads_does_so_once_however_long_it_is_down() {
    let files = game().edited(
        "on tick {",
        r#"on tick { if tick() == 3 { save_game("a") } else if pressed("fire") { load_game("a") };"#,
    );
    let mut tester = Tester::new(&files);
    assert_eq!(tester.updates(9).key(Key::Space, true).updates(6).score(), "8/5");
    let recording =
        runewheel_session::Recording::from_bytes(&tester.0.session.recording().unwrap().to_bytes()).unwrap();
    let mut replay = InteractiveSession::new(
        files.session(Start::Replay(recording), Default::default()).0,
        InputFile::default(),
        99,
        true,
    );
    while replay.update().is_continue() {}
    assert_eq!((replay.failure, texts(replay.session.draw(1.0).0)), (None, "8/5".into()));
}

#[test]
fn a_quick_load_with_nothing_saved_says_so() {
    let mut tester = Tester::new(&game());
    assert_eq!(tester.updates(3).tap(Key::F9).updates(1).score(), "4/0");
    assert_eq!(tester.1.warnings(), ["cannot load the quick save: nothing has been saved there"]);
}

#[test]
fn a_tool_gives_up_a_key_that_the_game_uses() {
    let mut tester = Tester::new(&game().edited("'Space'", "['F2', 'F10']"));
    assert_eq!(tester.key(Key::F2, true).updates(3).shown(), "3/3");
    assert_eq!(tester.tap(Key::F12).updates(3).shown(), "3/3 / Paused at tick 3; F12 plays on");
}

#[test]
fn the_overlay_shows_costs_and_the_chosen_actor_and_changes_nothing() {
    let mut tester = Tester::new(&game());
    let shown = tester.updates(10).tap(Key::F1).tap(Key::PageDown).shown();
    for part in [
        "tick 10: 1 actors, 1 waiting",
        "frame 0.0 ms",
        "fuel: Main=",
        "main #",
        "Main: shots=0",
        "Main.on start, line 3, waits 991 lap=0",
    ] {
        assert!(shown.contains(part), "no {part:?} in {shown}");
    }
    assert_eq!(tester.tap(Key::F1).shown(), "10/0");
    assert_eq!(tester.0.session.game.hash(), game().run(10).game.hash());
}

#[test]
fn a_broken_edit_shows_over_the_game_until_it_is_mended() {
    let mut tester = Tester::new(&game());
    tester.key(Key::Space, true).updates(2);
    assert!(tester.0.reload(game().edited("shots += 1", "shot += 1").load()).unwrap().contains("all.spell:4:"));
    let shown = tester.updates(1000).shown();
    assert!(shown.starts_with("1002/1002 / error: there is no variable `shot`"), "{shown}");
    let mended = game().edited("shots += 1", "shots -= 1").edited("fire = ", "jump = 'J'\nfire = ");
    assert_eq!(tester.0.reload(mended.load()), None);
    assert_eq!(tester.updates(2).key(Key::Space, false).updates(1).shown(), "1005/1000 / Reloaded");
}

#[test]
fn sticks_and_the_mouse_reach_scripts_and_replays() {
    let script = r#"component Main { on tick { print("{strength("go"):.1} {pressed("go")} {mouse().x}") } }"#;
    let game = with_main("", script).and_manifest("go = ['D', 'LeftStickRight']");
    let (session, reports) =
        game.session(Start::Seed(0), SessionOptions { records: true, ..SessionOptions::default() });
    let mut tester = Tester(InteractiveSession::new(session, InputFile::default(), u64::MAX, true), reports);
    tester.0.input(InputEvent::Strength(Key::LeftStickRight, 51));
    tester.updates(1).0.input(InputEvent::Strength(Key::LeftStickRight, 153));
    tester.updates(1).0.input(InputEvent::Mouse([7, 9]));
    tester
        .key(Key::D, true)
        .updates(1)
        .key(Key::D, false)
        .updates(1)
        .0
        .input(InputEvent::Strength(Key::LeftStickRight, 0));
    let expected = "0.2 true 0.0, 0.6 false 0.0, 1.0 false 7.0, 0.6 false 7.0, 0.0 false 7.0";
    assert_eq!(tester.updates(1).1.printed(), expected);

    let recording = Recording::from_bytes(&tester.0.session.recording().unwrap().to_bytes()).unwrap();
    let (mut replay, reports) = game.session(Start::Replay(recording), SessionOptions::default());
    (0..5).for_each(|_| replay.tick(Default::default()).unwrap());
    assert_eq!((replay.finish(), reports.printed()), (Ok(()), expected.into()));
}

#[test]
fn a_players_settings_rebind_and_a_mistake_in_them_costs_only_itself() {
    for (settings, errors, shots) in
        [("input.fire = 'X'\nvolume = 7", 1, "3/2"), ("input.fire = 'Ex'", 1, "3/1"), ("input.fire = []", 0, "3/0")]
    {
        let mut tester = Tester::new(&game());
        let folder = game().with("settings.toml", settings);
        let mut reader = Reader::new(&folder.0);
        let preferences = Preferences::read(&mut reader, &tester.0.session.cartridge().manifest);
        assert_eq!((preferences.settings.gains(), reader.errors.into_sorted().len()), ([1.0; 3], errors));
        tester.0.session.change_preferences(|it| *it = preferences);
        assert_eq!(
            tester.key(Key::Space, true).updates(1).key(Key::Space, false).key(Key::X, true).updates(2).score(),
            shots
        );
    }
}

#[test]
fn labels_follow_the_device_and_the_players_own_keys_and_are_only_for_drawing() {
    let manifest = "start = ['main']\ninput.fire = ['Space', 'PadSouth']";
    let script = r#"component Main { on draw { draw_text("{input_device()} {action_label("fire")}", vec2(0, 0)) } }"#;
    let files = with_main("", script).with("game.toml", manifest);
    let mut tester = Tester::new(&files);
    assert_eq!((tester.updates(1).score(), tester.shown()), ("keyboard Space".into(), "keyboard Space".into()));
    tester.0.input(InputEvent::Strength(Key::LeftStickUp, 9));
    assert_eq!(tester.shown(), "gamepad A");
    tester.0.set_touch_controls(true);
    assert_eq!(tester.tap(Key::MouseLeft).shown(), "touch fire");

    tester.0.set_touch_controls(false);
    let settings = runewheel_content::Contents::from([(Preferences::PATH.to_owned(), "input.fire = 'J'".into())]);
    let preferences = Preferences::read(&mut Reader::new(&settings), tester.0.rebound_manifest());
    tester.0.session.change_preferences(|it| *it = preferences);
    assert_eq!(tester.shown(), "keyboard J");
    with_main("", r#"component Main { on tick { print(input_device()) } }"#).is_refused(&["on draw"]);
}
