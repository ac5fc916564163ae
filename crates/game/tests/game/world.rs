//! Destroying, listing, pausing, owning and changing actors.

use crate::with_main;

const BREEDS: &str = "thing = { group = 'first', Thing = {} }\nfree.Thing = {}";
const THING: &str = r#"event poke
component Thing {
    ticks: int
    items: [int] = [1]
    const cry: string = "ouch"
    on start { wait(3); print("woke {tick()}") }
    on tick { ticks += 1 }
    on poke { print("poked") }
    on destroy { print("destroyed") }
}
fn ticks_of(it: Actor) -> int { return it.get(Thing).unwrap().ticks }
"#;

fn game(start: &str) -> crate::Files {
    with_main(BREEDS, &format!("{THING}component Main {{ on start {{\n{start}\n}} }}"))
}

#[test]
fn a_destroyed_actor_can_only_be_read_until_release() {
    let start = r#"let it = spawn("thing", vec2(1, 2)); wait(2)
        it.destroy(); it.send(poke)
        print(it.alive(), it.pos, ticks_of(it), group("first").len())
        wait(1)
        it.destroy()
        print(it.alive(), it.get(Thing))"#;
    assert_eq!(game(start).prints(9), "false vec2(1.0, 2.0) 2 0, destroyed, false none");
}

#[test]
fn a_released_actor_is_not_the_one_that_takes_its_slot() {
    let run = game("let old = spawn(\"thing\"); old.unload(); wait(1)\nprint(spawn(\"thing\") == old)\nprint(old.pos)")
        .run(2);
    assert_eq!(run.printed(), "false");
    run.assert_fault(&["has been released", "all.spell:15:7", "in Main on main"]);
}

#[test]
fn a_handler_that_destroys_its_actor_goes_on_to_its_next_wait() {
    let script = r#"component Main { on start { actor.destroy(); print("on"); wait(1); print("never") } on tick { print("never") } }"#;
    assert_eq!(with_main("", script).prints(3), "on");
}

#[test]
fn a_listing_is_a_copy() {
    let start = r#"for _ in 0..3 { spawn("thing") }
        var seen = 0
        for it in group("first") { it.unload(); spawn("thing"); spawn("thing"); seen += 1 }
        let name = "fir" + "st"
        print(seen, group(name).len(), every(Thing).len())"#;
    assert_eq!(game(start).prints(1), "3 6 6");
}

#[test]
fn pausing_stops_updates_and_countdowns_but_not_events() {
    let start = r#"let it = spawn("thing"); wait(2)
        pause("first"); it.send(poke); wait(10)
        print(ticks_of(it), group("first").len(), paused("first")); resume("first")"#;
    assert_eq!(game(start).prints(20), "poked, 2 1 true, woke 15");
}

#[test]
fn an_inactive_actor_is_paused_and_unlisted() {
    let start = r#"let it = spawn("thing"); it.active = false; wait(5)
        print(ticks_of(it), group("first").len(), it.alive()); it.active = true"#;
    assert_eq!(game(start).prints(20), "0 0 true, woke 10");
}

#[test]
fn paused_and_inactive_actors_touch_nothing() {
    let script = r#"component Main {
        on start { let other = spawn("box"); pause("first"); wait(2); resume("first"); other.active = false; wait(2); other.active = true }
        on touch { print(tick()) }
    }"#;
    assert_eq!(
        with_main("main.Collider.circle = 1\nbox = { group = 'first', Collider.circle = 1 }", script).prints(5),
        "5"
    );
}

#[test]
fn shapes_touch_by_their_outlines_and_not_by_their_boxes() {
    let script = r#"component Main {
        on start {
            for pos in [vec2(8, 8), vec2(6, 8), vec2(6, 7.9)] { spawn("ball", pos) }
            for pos in [vec2(-9, -9), vec2(-8, -8)] { spawn("ball", pos, Collider { rect: vec2(10, 10) }) }
            spawn("ball", vec2(sqrt(-1), 0))
        }
        on touch(other: Actor) { print(other.pos) }
    }"#;
    assert_eq!(
        with_main("main.Collider.circle = 5\nball.Collider.circle = 5", script).prints(2),
        "vec2(6.0, 7.9), vec2(-8.0, -8.0)"
    );
}

#[test]
fn what_is_attached_follows_pauses_and_dies_with_its_owner() {
    let start = r#"let owner = spawn("thing"); let grandchild = spawn("free", vec2(0, 2)); let child = spawn("free", vec2(1, 0))
        grandchild.attach(child); child.attach(owner)
        owner.pos = vec2(10, 10); wait(2)
        print(child.pos, grandchild.pos, child.owner == owner)
        pause("first"); wait(5)
        print(ticks_of(grandchild))
        owner.destroy(); print(grandchild.alive())"#;
    assert_eq!(
        game(start).prints(9),
        "vec2(11.0, 10.0) vec2(10.0, 12.0) true, 1, false, destroyed, destroyed, destroyed"
    );
}

#[test]
fn unloading_runs_no_handlers_and_spares_what_was_detached() {
    let start = r#"let owner = spawn("free"); let child = spawn("free"); let freed = spawn("free")
        child.attach(owner); freed.attach(owner); freed.detach(); owner.unload()
        print(child.alive(), freed.alive())"#;
    assert_eq!(game(start).prints(2), "false true");
}

#[test]
fn owners_form_no_cycle_and_no_endless_chain() {
    game("let it = spawn(\"free\"); it.attach(actor); actor.attach(it)").run(1).assert_fault(&["attached to itself"]);
    let chain = "var last = actor\nloop { let next = spawn(\"free\"); last.attach(next); last = next }";
    game(chain).run(1).assert_fault(&["more than 32 owners"]);
}

#[test]
fn each_actor_has_its_own_copy_and_a_breed_can_be_read_but_not_changed() {
    let start = r#"spawn("free").get(Thing).unwrap().items.push(2)
        let breed: Breed = "free"
        let model = breed.get(Thing).unwrap()
        print(spawn("free").get(Thing).unwrap().items, model.items, model.cry, breed.get(Sprite))
        model.ticks = 1"#;
    let run = game(start).run(1);
    assert_eq!(run.printed(), "[1] [1] ouch none");
    run.assert_fault(&["can only be read"]);
}

#[test]
fn adding_a_component_again_sets_its_fields_and_keeps_it() {
    let start = "actor.add(Thing { ticks: 5 }).items.push(2); actor.remove(Thing)\n\
        let again = actor.add(Thing { ticks: 7 }); wait(1); print(again.ticks, again.items)";
    assert_eq!(game(start).prints(2), "7 [1, 2]");
}

#[test]
fn a_component_cannot_be_added_without_what_it_needs() {
    let fault = |declaration: &str, expected| {
        let script =
            format!("component Main {{ on start {{ actor.add(Extra) }} }}\ncomponent Extra {{ {declaration} }}");
        with_main("", &script).run(1).assert_fault(&[expected]);
    };
    fault("needs sprite: Sprite", "Extra needs Sprite");
    fault("kind: Breed", "`Extra.kind` has no default");
}

#[test]
fn spawning_refuses_an_abstract_breed_and_settings_for_a_component_that_it_lacks() {
    with_main("idea.abstract = true", "component Main { on start { spawn(\"idea\") } }")
        .run(1)
        .assert_fault(&["`idea` is abstract"]);
    game("spawn(\"free\", vec2(0, 0), Sprite { order: 1 })").run(1).assert_fault(&["`free` has no Sprite"]);
}

#[test]
fn settings_can_be_for_the_actor_itself() {
    assert_eq!(game("print(spawn(\"free\", vec2(1, 2), Actor { rotation: 3 }).rotation)").prints(1), "3.0");
}

#[test]
fn forked_fibers_can_be_awaited_and_cancelled() {
    let script = r#"var own: Fiber? = none
    component Main {
        on start {
            let (short, long) = (fork count(2), fork count(100))
            wait_until(short.done())
            print("done {tick()}", long.done(), (fork count(0)).done())
            long.cancel()
            own = fork resign()
            wait(3)
            print(long.done(), own.unwrap().done())
        }
        fn count(ticks: int) { for i in 0..ticks { wait(1); if i > 2 { print("late") } } }
        fn resign() { wait(1); own.unwrap().cancel(); print("on"); wait(1); print("never") }
    }"#;
    assert_eq!(with_main("", script).prints(20), "done 4 false true, on, true true");
}

#[test]
fn a_scripts_names_shadow_the_engines() {
    let script = "component Sprite { word: string = \"mine\" }\nfn tick() -> int { return 99 }\n\
        component Main { needs sprite: Sprite; on start { print(sprite.word, tick()) } }";
    assert_eq!(with_main("main.Sprite = {}", script).prints(1), "mine 99");
}

#[test]
fn adding_to_a_field_in_one_step_is_the_same_as_in_three() {
    let script = r#"component Main {
        size: float = 1
        on start {
            let (step, other) = (float(tick()) / 4.0, spawn("thing"))
            size += step; actor.pos.x += step; other.pos.y += size; size += size
            print("{size} {actor.pos} {other.pos}")
            other.destroy(); wait(1)
            other.pos.x += step
        }
    }"#;
    let run = with_main("thing = {}", script).run(2);
    assert!(run.printed().starts_with("2.5 vec2(0.25, 0.0) vec2(0.0, 1.25)"));
    run.assert_fault(&["has been released", "all.spell:8:"]);
}
