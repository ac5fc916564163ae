//! How a breed gets its values.

use runewheel_content::Breed;
use serde_json::{Value, json};

use crate::files;

const SCRIPT: &str = r##"
component Health { points: int = 10; regen: float = 0.5; is_undead: bool = true; const cry: string = "Ouch" }
component Loot { drops: [string] = ["rag"]; odds: {string: int} = {"rag": 1}; purse: Purse = Purse { gold: 1 }; spare: Purse? }
component Brain { mood: Mood = Mood.Idle; kin: Breed?; home: (int, vec2); skin: color = "#123"; plan: (fn() -> int)? }
component Attack {}
struct Purse { gold: int, gems: int = 2 }
enum Mood { Idle, Chase(float), Patrol(int, int) }
fn flee() -> int { return 1 }
"##;

fn resolve(breeds: &str) -> Value {
    let game = files("", breeds, SCRIPT).load().unwrap();
    serde_json::from_str(&Breed::to_json(&game.breeds, &game.program)).unwrap()
}

/// One field of the breed `it`.
fn field(breeds: &str, component: &str, field: &str) -> Value {
    resolve(breeds)["it"]["components"][component][field].clone()
}

#[test]
fn a_child_copies_down_all_but_abstract() {
    let breeds = "base = { abstract = true, group = 'foe', Health.points = 3 }\nit = { parent = 'base', Health.regen = 2 }\nbare = {}";
    let health = |regen| json!({ "Health": { "points": 3, "regen": regen, "is_undead": true, "cry": "Ouch" } });
    let expected = json!({
        "base": { "group": "foe", "components": health(0.5) },
        "it": { "group": "foe", "components": health(2.0) },
        "bare": { "group": null, "components": {} },
    });
    assert_eq!(resolve(breeds), expected);
    assert!(files("start = ['it']", breeds, SCRIPT).load().is_ok());
}

#[test]
fn zero_false_and_empty_are_real_overrides() {
    let health = &resolve("it.Health = { points = 0, is_undead = false, cry = '' }")["it"]["components"]["Health"];
    assert_eq!(*health, json!({ "points": 0, "regen": 0.5, "is_undead": false, "cry": "" }));
}

#[test]
fn a_shared_ancestor_applies_once_and_parents_from_the_left() {
    let breeds = "it.parent = ['left', 'right']\nroot.Health.points.add = 1\n\
        left = { parent = 'root', Health.points.multiply = 10 }\nright = { parent = 'root', Health.points.add = 5 }";
    assert_eq!(field(breeds, "Health", "points"), 115);
}

#[test]
fn multiply_comes_before_add_and_halves_round_away_from_zero() {
    let points = |edit| field(&format!("it.Health.points = {edit}"), "Health", "points");
    assert_eq!(points("{ add = -2, multiply = 1.5 }"), 13);
    assert_eq!([points("{ multiply = 0.25 }"), points("{ multiply = -0.25 }")], [3, -3]);
    assert_eq!(points("{ add = 9007199254740983 }"), 9_007_199_254_740_993i64);
}

#[test]
fn remove_drops_every_match_before_append() {
    let breeds =
        "base.Loot.drops = ['a', 'b', 'a']\nit = { parent = 'base', Loot.drops = { append = ['a'], remove = ['a'] } }";
    assert_eq!(field(breeds, "Loot", "drops"), json!(["b", "a"]));
}

#[test]
fn lists_and_maps_replace_and_structs_merge() {
    let loot = &resolve("it.Loot = { drops = [], odds = { club = 2 }, purse.gems.add = 1, spare.gold = 7 }")["it"]["components"]
        ["Loot"];
    assert_eq!(
        *loot,
        json!({ "drops": [], "odds": { "club": 2 }, "purse": { "gold": 1, "gems": 3 }, "spare": { "gold": 7, "gems": 2 } })
    );
}

#[test]
fn fields_of_other_types_come_back_as_they_were_written() {
    let brain = "it.Brain = { mood = { Patrol = [1, 2] }, kin = 'it', home = [1, [2.5, 3]], skin = '#ff800080', plan = 'flee' }";
    let expected = json!({ "mood": { "Patrol": [1, 2] }, "kin": "it", "home": [1, [2.5, 3.0]], "skin": "#ff800080", "plan": "flee" });
    assert_eq!(resolve(brain)["it"]["components"]["Brain"], expected);
    assert_eq!(field("it.Brain.mood.Chase = 2", "Brain", "mood"), json!({ "Chase": 2.0 }));
    assert_eq!(
        field("base.Brain.kin = 'it'\nit = { parent = 'base', Brain.kin = false }", "Brain", "kin"),
        json!(null)
    );
}

#[test]
fn components_keep_their_first_place_unless_dropped_and_named_again() {
    let breeds = "base = { Loot.drops = [], Health.points = 1, Attack = {} }\nmid = { parent = 'base', Loot = false }\n\
        it = { parent = 'mid', Loot = {}, Health = {} }";
    let components = resolve(breeds)["it"]["components"].clone();
    assert_eq!(components.as_object().unwrap().keys().collect::<Vec<_>>(), ["Health", "Attack", "Loot"]);
    assert_eq!((&components["Health"]["points"], &components["Loot"]["drops"]), (&json!(1), &json!(["rag"])));
}

#[test]
fn a_colliders_new_shape_replaces_the_old() {
    let collider = &resolve("base.Collider.circle = 6\nit = { parent = 'base', Collider.rect = [1, 2] }")["it"]["components"]
        ["Collider"];
    let shapes = ["rect", "circle", "polygon", "capsule", "polyline"].map(|shape| &collider[shape]);
    assert_eq!(json!(shapes), json!([[1.0, 2.0], null, null, null, null]));
}

#[test]
fn a_built_in_component_needs_its_sibling() {
    crate::files("", "wall.Solid = {}", "").is_refused(&["`wall` lacks Collider, which its Solid needs"]);
}
