//! The spatial index answers as a plain scan does, in the same order, whatever has just been done to the actors.

use crate::files;

const BREEDS: &str = "
    main.Main = {}
    ball = { group = 'all', Collider.circle = 5, Restless = {} }
    box = { group = 'all', Collider.rect = [9, 30], Solid = {} }
    slab = { group = 'all', Collider.rect = [400, 70] }
    wedge = { group = 'all', Collider.polygon = [[0, 0], [20, 0], [0, 20]] }
    bare.group = 'all'
    probe.Collider = {}";

/// The scan is written with `overlap_with`, which asks of one pair and uses no index.
const SCRIPT: &str = r#"
var probe: Actor? = none
var found = 0

fn anywhere() -> vec2 { vec2(random(-150.0..150.0), random(-150.0..150.0)) }

fn disturb(it: Actor) {
    let breeds: [Breed] = ["ball", "box", "slab", "wedge", "bare"]
    let roll = random(0..12)
    if roll == 0 { it.pos = anywhere() }
    if roll == 1 { it.pos.x += 3 }
    if roll == 9 and let collider = it.get(Collider) and collider.circle != none { collider.circle = random(1.0..40.0) }
    if roll == 2 { it.active = not it.active }
    if roll == 3 { it.destroy() }
    if roll == 4 { for _ in 0..2 { spawn(breeds.pick().unwrap(), anywhere()) } }
    if roll == 5 { it.add(Collider { offset: anywhere() / 9 }) }
    if roll >= 9 and let points = it.get(Collider)?.polygon { points[1] = anywhere() / 3 }
    if roll == 6 { it.add(Collider { rotates: true, scales: true }); it.rotation += 1; it.scale.x = random(0.5..2.0) }
    if roll == 7 and not it.has(Solid) { it.remove(Collider) }
    if roll == 8 and let other = group("all").pick() and other != it and other.owner == none { it.attach(other) }
}

fn compare(at: vec2) {
    let (own, all, reach) = (probe.unwrap(), group("all"), [2.0, 20.0, 300.0].pick().unwrap())
    own.pos = at
    own.add(Collider { circle: reach })
    let scanned = all.filter(|it| own.overlap_with(it) != none)
    assert(overlapping("all", at, reach) == scanned and own.touching("all") == scanned)
    own.add(Collider { rect: vec2(reach, 7) })
    assert(overlapping("all", at, vec2(reach, 7)) == all.filter(|it| own.overlap_with(it) != none))
    assert(nearest("all", at * reach) == all.min_by(|it| distance(it.pos, at * reach)))
    let to = anywhere()
    own.add(Collider { polyline: [vec2(0, 0), to - at] })
    let crossed = all.filter(|it| own.overlap_with(it) != none)
    own.add(Collider { circle: 0.000001 })
    assert(solid_at(at) == all.find(|it| it.has(Solid) and own.overlap_with(it) != none))
    let entered = crossed.filter(|it| own.overlap_with(it) == none and not it.has(Solid))
    if let (end, _, it) = raycast(at, to, "all") {
        own.add(Collider { polyline: [vec2(0, 0), (end - at) * 0.999] })
        assert(crossed.contains(it) and entered.all(|it| own.overlap_with(it) == none))
    } else {
        assert(entered.is_empty())
    }
    found += scanned.len()
}

// Its own fields are written without a note to the index.
component Restless {
    on tick {
        if not chance(0.1) { return }
        for _ in 0..2 { actor.pos = anywhere(); compare(actor.pos + vec2(1, 1)) }
        actor.pos = anywhere()
    }
}

component Main {
    on start {
        probe = spawn("probe")
        let (known, breeds): ([Actor], [Breed]) = ([], ["ball", "box", "wedge"])
        for _ in 0..15 { for breed in breeds { known.push(spawn(breed, anywhere())) } }
        for round in 0..40 {
            for _ in 0..8 {
                if let it = (if chance(0.5) { known } else { group("all") }).filter(|it| it.alive()).pick() { disturb(it) }
                compare(anywhere())
            }
            // A layer that is not searched for long is dropped.
            if round == 30 { pause("all"); wait(130); resume("all") }
            wait(1)
        }
        print(found > 2000)
    }
}"#;

#[test]
fn every_query_answers_as_a_scan_does_and_costs_the_same_after_a_load() {
    for seed in 0..6 {
        let game = files(
            "start = ['main']",
            BREEDS,
            &SCRIPT.replace("probe = spawn", &format!("reseed({seed}); probe = spawn")),
        );
        assert_eq!(game.prints(200), "true", "seed {seed}");
        let mut run = game.run(20);
        let mut resumed = game.resume(&run.saved()).unwrap();
        for _ in 0..9 {
            run.picture();
            (run, resumed) = (run.ticks(1), resumed.ticks(1));
            assert!(run.game.fuel_used().eq(resumed.game.fuel_used()) && run.game.hash() == resumed.game.hash());
        }
    }
}

#[test]
fn the_fuel_of_a_query_does_not_grow_with_the_crowd() {
    let fuel = |side: u64| {
        let script = format!(
            r#"component Main {{ on start {{ for x in 0..{side} {{ for y in 0..{side} {{ spawn("ball", vec2(x, y) * 40); spawn("box", vec2(x + 0.5, y) * 40) }} }} }} }}
            component Restless {{ on tick {{ overlapping("all", actor.pos, 9); actor.nearest("all"); raycast(actor.pos, actor.pos + vec2(50, 9), "all"); actor.probe(vec2(1, 0)) }} }}"#
        );
        let run = files("start = ['main']", BREEDS, &script).run(3);
        assert_eq!(run.faults(), [""; 0]);
        run.game.fuel_used().map(|(_, fuel)| fuel).sum::<u64>() / (side * side)
    };
    assert!(fuel(100) < fuel(20) * 5 / 4, "{} {}", fuel(100), fuel(20));
}

#[test]
fn a_box_that_only_follows_its_actor_still_goes_when_that_does() {
    let script = r#"component Restless {}
    component Main { on start {
        let all = (0..5).list().map(|_| spawn("ball", vec2(0, 0)))
        let count = || print(overlapping("all", vec2(0, 0), 1).len(), nearest("all", vec2(0, 0)) == all[4])
        count()
        all[0].destroy()
        all[1].active = false
        all[2].pos.x = sqrt(-1.0)
        all[3].pos.x = 1e308
        count()
        all[1].active = true
        all[2].pos.x = 0
        all[3].pos.x = 0
        count()
    } }"#;
    assert_eq!(files("start = ['main']", BREEDS, script).prints(2), "5 false, 1 true, 4 false");
}

#[test]
fn a_list_of_too_many_groups_hides_no_collider_from_an_index_that_is_new() {
    let script = r#"component Restless {}
    component Main { on start {
        let groups: [Group] = ["all"; 65]
        let it = spawn("ball", vec2(0, 0), Collider { circle: 5.0, touches: groups })
        print(overlapping("all", vec2(0, 0), 1).len())
        it.get(Collider)?.touches?.clear()
        print(overlapping("all", vec2(0, 0), 1).len())
    } }"#;
    assert_eq!(files("start = ['main']", BREEDS, script).prints(2), "1, 1");
}

#[test]
fn moving_a_crowd_to_and_fro_between_queries_is_paid_for_and_moving_it_once_is_free() {
    let fuel = |rounds: u64, distance: u64| {
        let script = format!(
            r#"component Restless {{}}
            component Main {{
                on start {{ for _ in 0..2000 {{ spawn("ball", vec2(0, 0)) }} }}
                on tick {{
                    overlapping("all", vec2(0, 900), 1)
                    for _ in 0..{rounds} {{
                        for it in group("all") {{ it.pos.x = {distance} - it.pos.x }}
                        nearest("other", vec2(0, 900))
                    }}
                }}
            }}"#
        );
        let game = files("start = ['main']", &format!("{BREEDS}\nother.group = 'other'"), &script);
        let run = game.run(3);
        let resumed = game.resume(&run.saved()).unwrap().ticks(1);
        let run = run.ticks(1);
        assert!(run.faults().is_empty() && run.game.fuel_used().eq(resumed.game.fuel_used()));
        run.game.fuel_used().map(|(_, fuel)| fuel).sum::<u64>()
    };
    assert!(fuel(1, 500) < fuel(1, 0) * 2, "{} {}", fuel(1, 500), fuel(1, 0));
    assert!(fuel(9, 500) > fuel(9, 0) * 5, "{} {}", fuel(9, 500), fuel(9, 0));
}
