//! Players' persistent values and the host's saves in a match.

use super::*;

#[test]
fn only_declared_values_follow_a_player_and_a_match_replaces_no_other() {
    let members = r#"on tick {
        if not is_online() { remember("best", 7); remember("secret", 8); return }
        for it in players().filter(|it| it.pressed("fire")) {
            print(it.remembered_keys(), it.recall("best", 0))
            for key in ["best", "secret", "new"] { it.remember(key, it.recall(key, 0) + 1) }
        }
    }"#;
    let (mut it, disk) = (Match::of(game(members), 1), Disk::default());
    let (mut alone, _) = it.files.session(Start::Seed(0), disk.options());
    alone.tick(Vec::new()).and_then(|()| alone.finish()).unwrap();
    it.join_with(disk.options()).updates(60).clients[1].tap(Key::Space);
    it.updates(30).clients[0].tap(Key::Space);
    assert_eq!(it.updates(30).said.printed(), r#"["best"] 7, [] 0"#);
    it.clients[1].play.session.finish().unwrap();
    let kept = r#"component Main { on start { print(remembered_keys().map(|key| (key, recall(key, 0))), player(2).remembered_keys()) } }"#;
    let (mut later, said) = files(MANIFEST, "main.Main = {}", kept).session(Start::Seed(0), disk.options());
    later.tick(Vec::new()).unwrap();
    assert_eq!(said.printed(), r#"[("best", 8), ("new", 1), ("secret", 8)] []"#);
    assert_has(&it.clients[1].said.warnings().concat(), &["\"secret\" is not kept", "`[online]`"]);
}

#[test]
fn the_host_alone_saves_and_its_save_is_loaded_into_the_match() {
    let members = r#"count: int
        on tick {
            count += int(pressed("right"))
            if pressed("fire") { if has_save("a") { load_game("a") } else { save_game("a") } }
        }
        on saved(slot: string, error: string?) { print("saved", error) }
        on loaded(slot: string, error: string?) { print("loaded", error, count, players()) }"#;
    let (mut it, disks) = (Match::of(game(members), 0), [(); 2].map(|()| Disk::default()));
    disks.iter().for_each(|disk| _ = it.join_with(disk.options()).updates(40));
    for key in [Key::Right, Key::Space, Key::Right] {
        it.clients[1].tap(key);
        it.updates(40);
    }
    it.join().updates(40).clients[1].tap(Key::Space);
    assert_eq!(it.updates(60).said.printed(), r#"saved none, loaded none 1 ["1", "2", "3"]"#);
    let slots = |disk: &Disk| it.files.session(Start::Seed(0), disk.options()).0.game.world().data.slots().len();
    assert_eq!(disks.each_ref().map(slots), [1, 0]);
    it.quit(0);
    it.updates(20).clients[0].tap(Key::Space);
    assert!(
        it.updates(40).said.printed().ends_with(r#"loaded the host has left the match 1 ["2", "3"]"#),
        "{}",
        it.said.printed()
    );
    it.assert_agreement();
}

/// The persistent values that a disk has, once a client has written all of its own.
fn stored(it: &mut Match, client: usize, disk: &Disk) -> String {
    it.clients[client].play.session.finish().unwrap();
    let (session, _) = it.files.session(Start::Seed(0), disk.options());
    Vec::from_iter(session.game.world().data.values().iter().map(|(key, value)| format!("{}={value:?}", key.name)))
        .join(" ")
}

#[test]
fn a_cut_goes_unnoticed_and_a_longer_absence_loses_no_stored_value() {
    let members = r#"on left(it: Player) { print("left") }
        on tick { for it in players().filter(|it| it.pressed("fire")) { it.remember("coins", it.recall("coins", 0) + 1) } }"#;
    let (mut it, disk) = (Match::of(game(members), 1), Disk::default());
    it.join_with(disk.options()).updates(50).clients[1].play.input(InputEvent::Press(Key::Right));
    for _ in 0..3 {
        it.clients[1].tap(Key::Space);
        it.updates(30).cut().updates(60);
    }
    assert!(it.game().world().players[PlayerId(1)].input.action(runewheel_world::ActionId(1)).held);
    assert_eq!((&*it.said.printed(), &*stored(&mut it, 1, &disk)), ("", "coins=Int(3)"));
    it.clients[1].is_asleep = true;
    it.updates(700).clients[1].is_asleep = false;
    it.updates(90).clients[1].tap(Key::Space);
    assert_eq!((&*it.updates(30).said.printed(), &*stored(&mut it, 1, &disk)), ("left", "coins=Int(3)"));
    it.assert_agreement();
}

#[test]
fn a_bot_that_gives_way_leaves_nothing_to_the_person_who_comes() {
    let members = r#"on start { add_bot(); add_bot() }
        on left(it: Player) { print(it.name); it.remember("best", 0); it.remember("losses", 1); add_bot() }"#;
    let (mut it, disk) = (Match::of(game(members), 1), Disk::default());
    let (mut alone, _) = game(r#"on start { remember("best", 99) }"#).session(Start::Seed(0), disk.options());
    alone.tick(Vec::new()).and_then(|()| alone.finish()).unwrap();
    assert_eq!((it.join_with(disk.options()).updates(50).numbers(), &*it.said.printed()), (vec![1, 2], "Bot 2"));
    assert_eq!(stored(&mut it, 1, &disk), "best=Int(99)");
}

#[test]
fn a_match_knows_its_hosts_saves_from_the_start_and_an_empty_room_gets_a_new_host() {
    let members = r#"level: int = 1
        ballast: [int]
        on start { ballast = (0..100000).list(); if has_save("a") { load_game("a") } else { level = 50; save_game("a") } }
        on tick { if held("fire") { load_game("a") } }
        on loaded(slot: string, error: string?) { print(error ?? "level {level}") }"#;
    let (mut it, disk) = (Match::of(game(members), 0), Disk::default());
    let (mut alone, _) = it.files.session(Start::Seed(0), disk.options());
    alone.tick(Vec::new()).and_then(|()| alone.finish()).unwrap();
    let before = disk.0.borrow().clone();
    assert_eq!(it.join_with(disk.options()).updates(90).said.printed(), "level 50");
    assert!(*disk.0.borrow() == before);

    // A held key asks for many loads before the first has come.
    it.quit(0).updates(30).join_with(disk.options()).updates(60).clients[0].play.input(InputEvent::Press(Key::Space));
    it.updates(8).clients[0].play.input(InputEvent::Release(Key::Space));
    assert_eq!((it.updates(120).numbers(), it.wires.connections.borrow().len()), (vec![1], 2));
    assert!(
        it.said.printed().starts_with("level 50, level 50") && !it.said.printed().contains("host"),
        "{}",
        it.said.printed()
    );
    it.assert_agreement();
}

#[test]
fn each_save_is_answered_though_the_host_has_a_desync() {
    let members = r#"score: int
        unanswered: [string]
        on tick {
            score += recall("bonus", 0)
            if tick() < 150 { save_game("s{tick()}"); unanswered.push("s{tick()}") }
            if tick() == 200 { print(unanswered) }
        }
        on saved(slot: string, error: string?) { unanswered = unanswered.filter(|it| it != slot) }"#;
    let (mut it, disk) = (Match::of(game(members), 0), Disk::default());
    it.join_with(disk.options()).updates(50).desync(0);
    assert_eq!(it.updates(200).said.printed(), "[]");
    assert_has(&it.clients[0].said.warnings().concat(), &["a desync has been repaired"]);
}

#[test]
fn a_load_before_the_first_tick_fails_and_only_the_last_load_of_a_tick_is_awaited() {
    let members = r#"on tick {
            if tick() == 30 { save_game("a"); save_game("b") }
            if tick() == 60 { load_game("a"); load_game("b") }
        }
        on loaded(slot: string, error: string?) { print(slot, error); actor.remove(Main); actor.add(Listener {}) } }
        var _early = load_early()
        fn load_early() -> bool { if has_save("a") { load_game("a") }; return true }
        component Listener { on loaded(slot: string, error: string?) { print(slot, error) }"#;
    let (mut it, disk) = (Match::of(game(members), 0), Disk::default());
    it.join_with(disk.options()).updates(20).join().updates(120).quit(0).updates(200);
    assert_eq!(it.said.printed(), "b none");

    let mut again = Match::of(game(members), 0);
    again.join_with(disk.options()).updates(60);
    assert_eq!(again.said.printed(), "a a match cannot save or load before its first tick");
}
