//! The order of a tick. Each test is laid out so that the likeliest other order gives another answer.

use crate::{files, with_main};

const SAY: &str = "component Say { word: string; on tick { print(word) } }";

#[test]
fn groups_update_in_the_manifests_order_and_actors_without_one_last() {
    let breeds = "none.Say.word = 'none'\na = { group = 'a', Say.word = 'a' }\nz = { group = 'z', Say.word = 'z' }";
    assert_eq!(files("groups = ['z', 'a']\nstart = ['none', 'a', 'z']", breeds, SAY).prints(1), "z, a, none");
}

#[test]
fn actors_update_in_spawn_order_though_slots_are_reused() {
    let script = r#"component Main { on start {
        let early = [spawn("say"); 3]
        spawn("say", vec2(0, 0), Say { word: "old" })
        for it in early { it.unload() }
        wait(1)
        for word in ["a", "b", "c"] { spawn("say", vec2(0, 0), Say { word }) }
    } }"#;
    assert_eq!(with_main("say.Say = {}", &format!("{script}\n{SAY}")).prints(3), "old, old, a, b, c");
}

#[test]
fn components_update_in_their_breeds_order_one_actor_at_a_time() {
    let script = "component A { on tick { print(\"A\") } }\ncomponent B { on tick { print(\"B\") } }";
    assert_eq!(
        files("start = ['ba', 'ab']", "ab = { A = {}, B = {} }\nba = { B = {}, A = {} }", script).prints(1),
        "B, A, A, B"
    );
}

#[test]
fn start_runs_to_its_first_wait_and_fibers_run_before_tick() {
    let script = r#"component Main {
        on tick { print("tick {tick()}") }
        on start { print("start"); wait(2); print("resumed {tick()}") }
    }"#;
    assert_eq!(with_main("", script).prints(3), "start, tick 1, tick 2, resumed 3, tick 3");
}

#[test]
fn due_fibers_resume_oldest_first_whenever_they_began_to_wait() {
    let script = r#"component Main {
        on start { fork say("second", 3); fork nest(); wait(2); wait(1); print("first") }
        fn nest() { fork say("fourth", 3); wait(3); print("third") }
        fn say(word: string, ticks: int) { wait(ticks); print(word) }
    }"#;
    assert_eq!(with_main("", script).prints(4), "first, second, third, fourth");
}

#[test]
fn a_wait_counts_from_its_tick_even_if_the_component_updates_later_in_it() {
    let script = r#"event ping
    component Main { on start { broadcast(ping) } }
    component Late { on ping { wait(1); print(tick()) } }"#;
    assert_eq!(files("start = ['main', 'late']", "main.Main = {}\nlate.Late = {}", script).prints(3), "2");
}

#[test]
fn wait_until_checks_at_once_and_then_in_each_tick() {
    let script =
        "component Main { on start { wait_until(true); print(tick()); wait_until(tick() == 4); print(tick()) } }";
    assert_eq!(with_main("", script).prints(5), "1, 4");
}

#[test]
fn input_is_latched_before_updates_and_reaches_one_tick() {
    let script =
        r#"component Main { on tick { print("{int(pressed("fire"))}{int(held("fire"))}{int(released("fire"))}") } }"#;
    let run =
        with_main("", script).start(0).input("2 press fire\n4 release fire\n5 press fire\n5 release fire").ticks(6);
    assert_eq!(run.printed(), "000, 110, 010, 001, 101, 000");
}

const TOUCHY: &str = r#"component Touchy {
    name: string
    kills: bool
    on touch(other: Actor) {
        print("{name}>{other.get(Touchy).unwrap().name}")
        if kills { other.destroy(); actor.destroy() }
    }
}
fn put(name: string, x: float, kills: bool) -> Actor { return spawn("box", vec2(x, 0), Touchy { name, kills }) }
"#;

fn touches(main: &str, ticks: u64) -> String {
    with_main(
        "box = { group = 'first', Touchy = {}, Collider.rect = [10, 10] }",
        &format!("{TOUCHY}component Main {{ {main} }}"),
    )
    .prints(ticks)
}

#[test]
fn pairs_go_by_older_then_younger_and_not_by_place() {
    let main = r#"on start { put("a", 104, false); put("b", 2, false); put("c", 0, false); put("d", 102, false); put("e", 100, false) }"#;
    assert_eq!(touches(main, 2), "a>d, d>a, a>e, e>a, b>c, c>b, d>e, e>d");
}

#[test]
fn one_bullet_kills_one_monster_and_the_victim_still_gets_its_touch() {
    assert_eq!(
        touches(r#"on start { put("bullet", 0, true); put("a", 8, false); put("b", -8, false) }"#, 3),
        "bullet>a, a>bullet"
    );
}

#[test]
fn a_shared_edge_is_no_overlap_and_an_overlap_repeats() {
    assert_eq!(
        touches(r#"on start { put("a", 0, false); put("b", 10, false); put("c", -9.99, false) }"#, 3),
        "a>c, c>a, a>c, c>a"
    );
}

#[test]
fn touches_follow_all_updates_and_are_found_once() {
    let script = r#"component Main { on start {
        spawn("box"); let late = spawn("box", vec2(50, 0)); spawn("box", vec2(100, 0))
        wait(1)
        late.pos.x = 1
        print("updated")
    } }
    component Jumpy { on touch { print("{tick()} at {actor.pos.x}"); actor.pos.x = 100 } }"#;
    let run = with_main("box = { group = 'first', Jumpy = {}, Collider.circle = 4 }", script).run(2);
    assert_eq!(run.printed(), "updated, 2 at 0.0, 2 at 1.0");
}

#[test]
fn attached_actors_follow_before_touches_are_found() {
    let main =
        r#"on start { put("wall", 100, false); put("child", 0, false).attach(actor); wait(1); actor.pos.x = 100 }"#;
    assert_eq!(touches(main, 2), "wall>child, child>wall");
}

#[test]
fn a_new_actor_is_listed_at_once_and_updated_and_touched_from_the_next_tick() {
    let script = r#"component Main { on start { spawn("late"); spawn("late"); print(group("second").len()) } }
    component Late { on start { print("start {tick()}") } on touch { print("touch {tick()}") } }"#;
    let breeds = "main = { group = 'first', Main = {} }\nlate = { group = 'second', Late = {}, Collider.circle = 1 }";
    assert_eq!(
        files("groups = ['first', 'second']\nstart = ['main']", breeds, script).prints(2),
        "2, start 2, start 2, touch 2, touch 2"
    );
}

const MORTAL: &str = r#"component Mortal {
    name: string
    victim: Actor?
    on destroy { print("{name} {tick()}"); if let it = victim { it.destroy() } }
}
fn mortal(name: string, victim: Actor?) -> Actor { return spawn("mortal", vec2(0, 0), Mortal { name, victim }) }
"#;

#[test]
fn release_is_last_in_spawn_order_and_what_it_destroys_goes_in_the_next_tick() {
    let script = r#"component Main { on start {
        let a = mortal("a", none)
        let b = mortal("b", mortal("younger", none))
        let c = mortal("c", a)
        c.destroy(); b.destroy(); b.destroy()
        print("updated")
    } }"#;
    assert_eq!(
        with_main("mortal.Mortal = {}", &format!("{MORTAL}{script}")).prints(3),
        "updated, b 1, c 1, a 2, younger 2"
    );
}

#[test]
fn release_follows_touches() {
    let script = r#"component Main { on start { spawn("box"); spawn("box"); wait(1); mortal("gone", none).destroy() } }
    component Touchy { on touch { print("touch") } }"#;
    let breeds = "mortal.Mortal = {}\nbox = { Touchy = {}, Collider.circle = 1 }";
    assert_eq!(with_main(breeds, &format!("{MORTAL}{script}")).prints(2), "touch, touch, gone 2");
}

#[test]
fn quit_lets_its_tick_finish() {
    let script =
        r#"component Main { on start { quit(); mortal("released", none).destroy() } on tick { print("tick") } }"#;
    let run = with_main("mortal.Mortal = {}", &format!("{MORTAL}{script}")).run(1);
    assert_eq!((run.printed().as_str(), run.game.has_quit()), ("tick, released 1", true));
}

#[test]
fn an_added_component_starts_in_the_next_tick_after_the_others() {
    let script = r#"component Main { on start { actor.add(Extra) } on tick { print("main") } }
    component Extra { on start { print("extra {tick()}") } }"#;
    let game = files("start = ['main']", "main = { Main = {}, Say.word = 'say' }", &format!("{script}\n{SAY}"));
    assert_eq!(game.prints(2), "main, say, main, say, extra 2");
}

#[test]
fn a_removed_component_stays_until_release() {
    let script = r#"component Main { on tick { actor.remove(Say); print(actor.has(Say)) } }"#;
    let game = files("start = ['main']", "main = { Main = {}, Say.word = 'say' }", &format!("{script}\n{SAY}"));
    assert_eq!(game.prints(2), "true, say, false");
}

#[test]
fn send_runs_handlers_at_once_and_broadcast_goes_in_spawn_order() {
    let script = r#"event ping(n: int)
    component Ear { name: string; on ping(n: int) { print("{name}{n}"); wait(1); print("later") } }
    component Main { on start {
        let young = [spawn("second", vec2(0, 0), Ear { name: "a" }), spawn("first", vec2(0, 0), Ear { name: "b" })][1]
        young.send(ping(1)); print("sent"); broadcast(ping(2))
    } }"#;
    let breeds = "first = { group = 'first', Ear = {} }\nsecond = { group = 'second', Ear = {} }";
    assert_eq!(with_main(breeds, script).prints(1), "b1, sent, a2, b2");
}

#[test]
fn variables_start_in_the_order_of_their_files_paths_before_the_start_breeds() {
    let script = |name: &str| format!("var {name} = noisy(\"{name}\")");
    let game = with_main(
        "",
        "fn noisy(word: string) -> int { print(word, tick()); return 0 }\ncomponent Main { on start { print(\"main\") } }",
    );
    let game = game.with("scripts/b.spell", script("b")).with("scripts/a/z.spell", script("z") + "\n" + &script("y"));
    assert_eq!(game.prints(1), "z 0, y 0, b 0, main");
}
