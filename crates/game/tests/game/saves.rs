//! Saving and loading changes nothing.

use runewheel_draw::rasterize;
use runewheel_game::Save;
use runewheel_session::{SessionOptions, Start};
use runewheel_world::Rng;

use crate::{Files, LoggedGame, Run, menagerie, random_use, shipped, with_main};

fn picture(game: &mut LoggedGame) -> Vec<[u8; 4]> {
    let cartridge = game.cartridge().clone();
    rasterize(game.draw(1.0), cartridge.atlas()).pixels().to_vec()
}

/// N ticks, a save, a load and M ticks are N + M ticks, for N and M at random.
fn holds_over_random_play(files: &Files, actions: u64, seeds: u64, most_ticks: u64) {
    for seed in 0..seeds {
        let mut rng = Rng::new(seed);
        let mut whole = files.start(seed);
        (0..rng.below(most_ticks)).for_each(|_| whole.game.step(&random_use(&mut rng, actions)));
        let mut resumed = files.resume(&whole.saved()).unwrap();
        whole.reports.0.borrow_mut().clear();
        assert!(resumed.saved() == whole.saved(), "seed {seed}: the save of a loaded save differs");
        assert!(picture(&mut resumed.game) == picture(&mut whole.game), "seed {seed}");
        for _ in 0..rng.below(most_ticks) {
            let input = random_use(&mut rng, actions);
            for run in [&mut whole, &mut resumed] {
                run.game.step(&input);
            }
        }
        assert_eq!(whole.game.difference(&resumed.game), None, "seed {seed}");
        assert_eq!((resumed.printed(), resumed.reports.warnings()), (whole.printed(), vec![]), "seed {seed}");
        assert!(picture(&mut resumed.game) == picture(&mut whole.game), "seed {seed}");
    }
}

#[test]
fn save_and_load_changes_nothing_in_any_kind_of_state() {
    holds_over_random_play(&menagerie(), 4, 60, 400);
}

#[test]
fn save_and_load_changes_nothing_in_the_games() {
    holds_over_random_play(&shipped("games/squadron"), 3, 8, 1500);
    holds_over_random_play(&crate::lantern(), 5, 8, 1500);
}

#[test]
fn a_save_at_every_tick_misses_nothing() {
    for (files, actions) in [
        (menagerie(), 4),
        (shipped("games/squadron"), 3),
        (shipped("games/ringout"), 7),
        (crate::lantern(), 5),
        (shipped("examples/delve"), 4),
        (shipped("examples/cellars"), 4),
        (shipped("examples/cliffs"), 4),
    ] {
        let (mut session, _) =
            files.session(Start::Seed(5), SessionOptions { verifies: true, ..SessionOptions::default() });
        let mut rng = Rng::new(5);
        (0..500).for_each(|_| session.tick(random_use(&mut rng, actions)).unwrap());
        session.finish().unwrap();
    }
}

#[test]
fn a_difference_is_named_by_actor_component_and_field() {
    let script = r#"var gold = 0
        component Main { on tick { if held("fire") { CHANGE } } }
        component Health { points: int; bag: [int] }"#;
    for (change, name) in [
        ("every(Health)[0].points = 1", "`Health.points` of troll #"),
        ("every(Health)[0].bag.push(1)", "`Health.bag` of troll #"),
        ("every(Health)[0].actor.pos.x = 1", "`Actor.pos` of troll #"),
        ("gold = 1", "`gold`"),
    ] {
        let files =
            with_main("troll.Health = {}", &script.replace("CHANGE", change)).edited("['main']", "['main', 'troll']");
        let changed = files.start(0).input("1 press fire\n2 release fire").ticks(3);
        let difference = changed.game.difference(&files.run(3).game).unwrap();
        assert!(difference.contains(name), "{difference}");
    }
}

#[test]
fn a_chain_of_any_length_is_saved() {
    let script = "struct Link { next: Link? }
        var chain: Link? = none
        component Main {
            on start { for _ in 0..200000 { chain = Link { next: chain } }; wait(2)
                var count = 0
                while let link = chain { chain = link.next; count += 1 }
                print(count)
            }
        }";
    let files = with_main("", script);
    assert_eq!(files.resume(&files.run(1).saved()).unwrap().ticks(2).printed(), "200000");
}

#[test]
fn settings_and_the_deepest_calls_are_saved() {
    let script = "fn down(n: int) { if n > 0 { down(n - 1) } else { wait(2) } }
        component Health { points: int }
        component Main { on start { let kit = Health { points: 3 }; down(19998); print(actor.add(kit).points) } }";
    let files = with_main("", script);
    let resumed = files.resume(&files.run(1).saved()).unwrap().ticks(2);
    assert_eq!((resumed.printed(), resumed.reports.warnings()), ("3".into(), vec![]));
}

#[test]
fn a_constant_stays_frozen_and_initialisers_do_not_run_again() {
    let script = r#"const ROW = [1]
        var alias = ROW
        var noisy = greet()
        fn greet() -> int { print("hello"); 1 }
        component Main { on tick { if tick() == 2 { alias.push(2) } } }"#;
    let files = with_main("", script);
    let resumed = files.resume(&files.run(1).saved()).unwrap().ticks(1);
    resumed.assert_fault(&["constant"]);
    assert_eq!(resumed.printed(), "");
}

#[test]
fn a_damaged_foreign_or_newer_save_is_refused_with_its_cause() {
    let bytes = menagerie().spied("on start { remember(\"a\", 1) }").run(30).saved();
    let refusal = |bytes: &[u8]| Save::from_bytes(bytes).err().unwrap();
    for len in 0..bytes.len() {
        assert_eq!(refusal(&bytes[..len]), "the save is damaged or cut short");
    }
    for at in 12..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert_eq!(refusal(&altered), "the save is damaged or cut short");
    }
    assert_eq!(refusal(b"title = 'Menagerie'"), "this is not a Runewheel save");
    let newer = crate::forged::forge(&bytes, |bytes| bytes[8] = 3);
    assert_eq!(refusal(&newer), "the save is of format 3, from a newer Runewheel; this one reads format 2");
    let at = bytes.windows(6).rposition(|it| it == b"labels" || it == b"player" || it == b"limits").unwrap();
    assert!(refusal(&crate::forged::forge(&bytes, |bytes| bytes[at] = b'x')).contains("newer Runewheel"));
    let foreign = shipped("games/squadron").resume(&bytes).err().unwrap();
    assert!(foreign.contains("Menagerie") && foreign.contains("Squadron"), "{foreign}");
    let renamed = menagerie().spied("").edited(r#"title = "Menagerie""#, "title = 'Zoo'\nid = 'Menagerie'");
    assert_eq!(renamed.resume(&bytes).map(|Run { game, .. }| game.tick()), Ok(30));
}
