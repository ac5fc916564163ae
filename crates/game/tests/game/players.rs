//! Several players at one machine: joining, input, bots, devices, cameras and what each one sees and hears.

use runewheel_content::Key;
use runewheel_session::{InputFile, InteractiveSession, SessionOptions, Start, Timings};
use runewheel_world::{InputEvent, PlayerId};

use crate::{Files, Reports, assert_has, files, shipped, texts};

const MANIFEST: &str = "size = [10, 4]\nbackground = '#00000000'\nplayers = 4\nstart = ['main']
    [input]\nfire = ['Space', 'PadSouth']\nright = ['Right', 'LeftStickRight']\n[[keyboard]]\nfire = 'F'";

fn game(members: &str) -> Files {
    files(MANIFEST, "main.Main = {}\nthing = {}", &format!("component Main {{\n{members}\n}}"))
}

const COMINGS: &str = r#"on joined(player: Player) { print("+{player.name}@{tick()}") }
    on left(player: Player) { print("-{player.number}@{tick()}") }"#;
const SHOTS: &str = r#"on tick { for it in players().filter(|it| it.pressed("fire")) { print("{it} fires") } }"#;

#[test]
fn players_come_and_go_before_the_updates_of_their_tick() {
    let game = game(&format!("{COMINGS}\non tick {{ print(players().map(|it| it.number)) }}"));
    let run = game.start(0).input("2 player 3 join Ada Byron\n2 player 3 join\n3 leave\n3 player 2 leave").ticks(3);
    assert_eq!(run.printed(), "+Player 1@1, [1], +Player 3@2, [1, 3], -1@3, [3]");
    assert_eq!(
        game.start(0).input("1 player 2 join Ada Byron").ticks(1).printed(),
        "+Player 1@1, +Ada Byron@1, [1, 2]"
    );
}

#[test]
fn a_plain_action_is_any_players_and_a_plain_mouse_is_player_ones() {
    let members = r#"on tick { print(held("fire"), strength("fire"), player(1).held("fire"), player(2).released("fire"), mouse().x, player(2).mouse().x) }"#;
    let lines = "1 player 2 join\n1 player 2 press fire\n1 player 2 strength fire 0.2\n1 player 2 mouse 5 0\n2 press fire\n2 mouse 3 0\n2 player 2 release fire";
    assert_eq!(
        game(members).start(0).input(lines).ticks(2).printed(),
        "true 0.2 false false 0.0 5.0, true 1.0 true true 3.0 5.0"
    );
}

#[test]
fn mistakes_about_players_are_named() {
    let cartridge = game("").load().unwrap();
    let error = |line: &str| InputFile::read("in", line.as_bytes(), &cartridge).err().unwrap().to_string();
    assert_has(&error("1 player 5 join"), &["there is no player 5", "`players = 4`"]);
    assert_has(&error("1 player 2"), &["not complete"]);
    game("on tick { print(viewer()) }").is_refused(&["viewer", "draw"]);
    game("on tick { print(ping()) }").is_refused(&["ping", "draw"]);
    game("").edited("players = 4", "players = 17").is_refused(&["16"]);
    game("")
        .edited("players = 4", "players = 1")
        .is_refused(&["the parts of the keyboard are for 2 players", "`players = 2`"]);
    game("").edited("fire = 'F'", "fire = 'Space'").is_refused(&["has this key"]);
    game("").edited("fire = 'F'", "fyre = 'F'").is_refused(&["there is no action", "did you mean `fire`"]);
    game("on start { print(player(5)) }").run(1).assert_fault(&["there is no player 5"]);
    game(r#"on start { player(1).press("fire") }"#).run(1).assert_fault(&["only a bot's input"]);
    game("")
        .with_mod("spy", "start = ['spy']", "spy.Spy = {}", "component Spy { on start { host_match() } }")
        .run(1)
        .assert_fault(&["a mod cannot"]);
    files(MANIFEST, "main.Player = {}", "component Player { on joined(player: Player) {} }")
        .is_refused(&["hides the engine's `Player`", "rename"]);
    let (mut session, said) = game("").session(Start::Seed(0), SessionOptions::default());
    session.tick(vec![InputEvent::Mouse([1, 1]).of(PlayerId(1))]).unwrap();
    assert_eq!(said.warnings(), ["player 2 has input in tick 1, and has not joined"]);
}

#[test]
fn a_bots_input_counts_from_the_next_tick_and_a_person_takes_its_place() {
    let members = format!(
        r#"{COMINGS}
        on start {{ let bot = add_bot().unwrap(); wait(1); bot.hold("fire", true); wait(1); bot.hold("fire", 0.6) }}
        on tick {{ print(player(2).pressed("fire"), player(2).strength("fire")) }}"#
    );
    let expected = "+Player 1@1, false 0.0, +Bot 2@2, false 0.0, true 1.0, false 0.6, -2@5, +Player 2@5, false 0.0";
    assert_eq!(game(&members).start(0).input("5 player 2 join").ticks(5).printed(), expected);
}

#[test]
fn a_freeze_holds_back_each_players_presses_and_a_restart_has_them_join_again() {
    let lines = "1 player 2 join\n2 player 2 press fire\n3 press fire";
    assert_eq!(
        game(&format!("on start {{ freeze(3) }}\n{SHOTS}")).start(0).input(lines).ticks(5).printed(),
        "1 fires, 2 fires"
    );
    let run = game(&format!("{COMINGS}\non tick {{ if tick() == 2 {{ restart_game() }} }}"))
        .start(0)
        .input("1 player 4 join")
        .ticks(3);
    assert_eq!(run.printed(), "+Player 1@1, +Player 4@1, +Player 1@3, +Player 4@3");
}

#[test]
fn all_that_players_have_is_saved_and_hashed() {
    let options = SessionOptions { verifies: true, ..SessionOptions::default() };
    let members = r#"on joined(it: Player) { it.follow(spawn("thing", vec2(it.number, 9)), 0.5); it.shake(3, 50); it.remember("n", tick()) }
        on tick {
            let it = player(random(1..5))
            match random(0..12) {
                0 => { add_bot() }
                1 => { it.leave() }
                2 => { it.set_bot(chance(0.5)) }
                3 => { it.set_zoom(random(0.5..2.0)); it.set_camera_rotation(1) }
                4 => { freeze(2) }
                5 => { if chance(0.1) { restart_game() } }
                _ => { if it.is_bot() { it.hold("fire", random(-1.0..1.0)); it.move_mouse(vec2(tick(), 1)) } }
            }
            print(it.name, it.pressed("fire"), it.to_world(it.mouse()))
        }"#;
    let ((mut session, said), mut rng) = (game(members).session(Start::Seed(1), options), runewheel_world::Rng::new(2));
    for _ in 0..600 {
        let mut input = crate::random_input(&mut rng, 2);
        input.extend((rng.below(8) == 0).then(|| InputEvent::Join("Ada".into())));
        let player = PlayerId(rng.below(4) as u32);
        session.tick(input.into_iter().map(|it| it.of(player)).collect()).unwrap();
    }
    assert_eq!(said.faults(), [""; 0]);
    let hashes = ["", "1 player 2 join", "1 player 3 join", "1 player 3 join\n1 player 3 press fire", "1 leave"];
    let hashes =
        std::collections::BTreeSet::from(hashes.map(|lines| game("").start(0).input(lines).ticks(1).game.hash()));
    assert_eq!(hashes.len(), 5);
}

fn couch(game: &Files) -> (InteractiveSession, Reports) {
    let (session, said) = game.session(Start::Seed(0), SessionOptions::default());
    (InteractiveSession::new(session, InputFile::default(), u64::MAX, true), said)
}

/// Taps a key, or a button of the gamepad that has some number.
fn tap(play: &mut InteractiveSession, gamepad: usize, key: Key) {
    for strength in [255, 0] {
        if key.is_of_gamepad() {
            play.gamepad(gamepad, key, strength)
        } else {
            play.input(InputEvent::button(key, strength > 0))
        }
        assert!(play.update().is_continue());
    }
}

#[test]
fn a_free_gamepad_or_part_of_the_keyboard_joins_by_a_press_that_does_nothing_else() {
    let members = format!(
        r#"on joined(it: Player) {{ print("+{{it}}") }}
        {SHOTS}
        on draw {{ for it in players() {{ draw_text(it.action_label("fire"), vec2(0, 0)) }} }}"#
    );
    let (mut play, said) = couch(&game(&members));
    let taps = [
        (1, Key::PadSouth),
        (0, Key::LeftStickRight),
        (0, Key::PadSouth),
        (0, Key::F),
        (0, Key::PadSouth),
        (0, Key::F),
        (0, Key::Space),
    ];
    taps.into_iter().for_each(|(gamepad, key)| tap(&mut play, gamepad, key));
    assert_eq!(said.printed(), "+1, 1 fires, +2, +3, 2 fires, 3 fires, 1 fires");
    assert_eq!(texts(play.draw(1.0, Timings::default()).0), "Space / A / F");

    // After a load, a gamepad takes a player who has no device before a new one joins.
    let (mut later, said) = couch(&game(&members));
    later.session.load(&play.session.game.save()).unwrap();
    [(0, Key::Space), (0, Key::PadSouth)].into_iter().for_each(|(gamepad, key)| tap(&mut later, gamepad, key));
    assert_eq!(said.printed(), "1 fires, 2 fires");
}

#[test]
fn in_a_game_of_one_player_all_gamepads_work_as_one_and_the_one_in_use_rumbles() {
    let members = r#"on tick { print(strength("right")); rumble(0.5, 30) }"#;
    let (mut play, said) = couch(&game(members).edited("players = 4", "").edited("[[keyboard]]\nfire = 'F'", ""));
    for (gamepad, strength) in [(0, 51), (1, 102), (1, 0)] {
        play.gamepad(gamepad, Key::LeftStickRight, strength);
        assert!(play.update().is_continue());
    }
    play.gamepad(1, Key::PadSouth, 255);
    assert_eq!((&*said.printed(), play.rumble(0), play.rumble(1)), ("0.2, 0.4, 0.2", None, Some((0.5, 0.5))));
}

const VIEWS: &str = r##"on joined(it: Player) { it.follow(spawn("thing", vec2(100 * it.number, 0))) }
    on draw {
        draw_rect(vec2(100, 0), vec2(1, 1), "#fff")
        draw_rect(vec2(199, 0), vec2(2, 1), "#fff")
        draw_on_screen()
        draw_rect(vec2(9, 3), vec2(1, 1), "#fff")
        draw_rect(vec2(0, 0), vec2(viewer().number, 1), "#fff")
    }"##;

/// The white pixels of the screen, with a space between the rows.
fn whites(run: &mut crate::Run) -> String {
    let picture = run.picture();
    let rows = picture
        .pixels()
        .chunks(10)
        .map(|row| String::from_iter(row.iter().map(|&it| if it == [255; 4] { '#' } else { '.' })));
    Vec::from_iter(rows).join(" ")
}

#[test]
fn each_player_has_a_pane_of_a_split_screen_or_online_the_whole() {
    let game = game(VIEWS).edited("players = 4", "players = 4\nsplit_screen = true");
    assert_eq!(whites(&mut game.run(1)), "#......... .......... .....#.... .........#");
    assert_eq!(
        whites(&mut game.start(0).input("1 player 2 join").ticks(1)),
        "#.....##.. .......... ..#....##. .........#"
    );
    let mut online = runewheel_game::RunningGame::new(game.load().unwrap(), 0).unwrap();
    online.step(&[InputEvent::Online(true), InputEvent::Join(String::new()).of(PlayerId(1))]);
    online.local_mut().viewer = Some(PlayerId(1));
    let mut online =
        crate::Run { game: crate::LoggedGame::new(online, runewheel_session::Log::new(true, drop)), ..game.start(0) };
    assert_eq!(whites(&mut online), "##........ .......... ....##.... .........#");

    let spied = game.spied(
        "on tick { print(player(2).screen_size(), player(2).to_world(vec2(8, 2)), player(2).to_screen(vec2(200, 0))) }",
    );
    assert!(
        spied
            .start(0)
            .input("1 player 2 join")
            .ticks(2)
            .printed()
            .ends_with("vec2(4.0, 4.0) vec2(200.0, 0.0) vec2(8.0, 2.0)")
    );
}

#[test]
fn what_has_an_audience_is_only_seen_and_heard_where_that_player_is() {
    let members = r#"on start {
            spawn("thing", vec2(5, 2), Sprite { image: "dot.png", audience: player(2) })
            player(2).play_sound("a.wav")
            set_sound_audience(loop_sound("a.wav"), player(2))
            actor.add(AudioSource { sound: "a.wav", audience: player(2) })
            for it in players() { it.remember("n", 10 * it.number) }
        }
        on draw { draw_text("{recall("n", 0)}", vec2(50, 0)) }"#;
    let dot = runewheel_draw::Pixmap::filled([2, 2], [255; 4]).to_png();
    let game = game(members).edited("thing = {}", "thing.Sprite = {}").with("sprites/dot.png", dot);
    let game = game.with("sounds/a.wav", &shipped("games/ringout").0["sounds/beep.wav"]);
    for (viewer, expected) in [(None, (4, 3, "10")), (Some(0), (0, 0, "10")), (Some(1), (4, 3, "20"))] {
        let (mut session, _) = game.session(Start::Seed(0), SessionOptions::default());
        session.game.local_mut().viewer = viewer.map(PlayerId);
        session.tick(vec![InputEvent::Join(String::new()).of(PlayerId(1))]).unwrap();
        let (heard, picture) =
            (session.soundtrack(), runewheel_draw::Pixmap::from_png(&session.screenshot(None)).unwrap());
        let seen = picture.pixels().iter().filter(|&&it| it == [255; 4]).count();
        assert_eq!((seen, heard.starts.len() + heard.voices.len(), &*texts(session.draw(1.0).0)), expected);
    }
}
