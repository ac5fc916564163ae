//! The state hash: what changes it, and what must not.

use crate::{Files, with_main};

const BUSY: &str = r#"var log: [string] = []
struct Node { next: Node?, tags: {string: int} }
component Main {
    ring: Node?
    on start {
        let node = Node { next: none, tags: {"a": 1} }
        node.next = node
        ring = node
        loop { log.push("{random(0..1000)}"); spawn("moth", vec2(random(0.0..50.0), 0)); wait(random(1..4)) }
    }
    on tick { if held("fire") { actor.pos.x += 1 } }
    on draw { for _ in 0..50 { draw_text("{[0; 2000].len()} {log.len()}", actor.pos) } }
}
component Moth {
    on start { let trail = ["born {tick()}"]; wait(20); log.push(trail[0]); actor.destroy() }
    on tick { actor.pos.y += sin(actor.pos.x) }
    on touch { actor.rotation += 1 }
}"#;

fn busy(script: &str) -> Files {
    with_main("moth = { Moth = {}, Collider.circle = 3 }", script)
}

#[test]
fn follows_the_seed_and_the_input() {
    let hash = |seed, input| busy(BUSY).start(seed).input(input).ticks(100).game.hash();
    assert_eq!(hash(1, "5 press fire"), hash(1, "5 press fire"));
    assert_ne!(hash(1, "5 press fire"), hash(2, "5 press fire"));
    assert_ne!(hash(1, "5 press fire"), hash(1, "6 press fire"));
}

#[test]
fn is_the_same_drawn_or_not() {
    let mut drawn = busy(BUSY).start(3);
    for tick in 0..100 {
        drawn = drawn.ticks(1);
        drawn.game.draw(tick as f32 / 100.0);
    }
    assert_eq!((drawn.game.hash(), drawn.faults()), (busy(BUSY).start(3).ticks(100).game.hash(), vec![]));
}

#[test]
fn ignores_garbage_comments_and_unused_declarations() {
    let edited = BUSY.replace("on tick { if held", "on tick { let junk = [\"{tick()}\"; 9000]\nif held");
    let edited = format!("// A comment.\nfn unused() {{ print(\"new\") }}\ncomponent Unused {{}}\n{edited}");
    assert_eq!(busy(&edited).run(100).game.hash(), busy(BUSY).run(100).game.hash());
}

#[test]
fn sees_every_part_of_the_state() {
    let hash = |start: &str| {
        let script = format!(
            "var a = [1]\nvar b = [1]\ncomponent Main {{ n: int; on start {{ var local = 0\n{start}\nwait(9) }} }}"
        );
        with_main("main.Sprite = {}\nother = {}", &script).run(2).game.hash()
    };
    let changes = [
        "",
        "n = 1",
        "local = 1",
        "a[0] = 2",
        "b = a",
        "wait(8)",
        "actor.z = 1",
        "actor.get(Sprite).unwrap().flip_x = true",
        "actor.remove(Sprite)",
        "pause(\"first\")",
        "set_camera(vec2(1, 0))",
        "random(0..2)",
        "spawn(\"other\")",
        "spawn(\"other\").unload()",
        "spawn(\"other\").attach(actor)",
        "fail(\"off\")",
    ];
    let hashes: std::collections::BTreeSet<_> = changes.map(hash).into();
    assert_eq!(hashes.len(), changes.len());
}

#[test]
fn ignores_which_variants_share_their_values_and_what_the_compiler_keeps() {
    let hash = |start: &str| {
        let script = format!(
            "enum Tree {{ Leaf([int]), Fork(Tree, Tree) }}\nvar seeds = [1]\nvar tree = Tree.Leaf(seeds)
            component Main {{ on start {{ let leaf = tree\n{start} }} }}"
        );
        with_main("", &script).run(2).game.hash()
    };
    let shared = hash("tree = Fork(leaf, leaf)");
    assert_eq!(shared, hash("tree = Fork(Leaf(seeds), Leaf(seeds))"));
    assert_ne!(shared, hash("tree = Fork(leaf, Leaf([1]))"));
    let doubled = |times| hash(&format!("for _ in 0..{times} {{ tree = Fork(tree, tree) }}"));
    assert_ne!(doubled(100_000), doubled(100_001));
    assert_eq!(hash("match seeds.len() { 1 => wait(9), _ => {} }"), hash("if seeds.len() == 1 { wait(9) }"));
}
