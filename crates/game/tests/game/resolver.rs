//! The resolver beside a plain restatement of its rule, on random families of breeds under random mods.

use std::fmt::Write;

use runewheel_content::Breed;
use runewheel_world::Rng;
use serde_json::{Map, Value, json};

use crate::files;

const BREEDS: usize = 9;
const MODS: usize = 3;
const SCRIPT: &str = r#"
    struct Purse { gold: int = 1, tags: [string] = ["x"] }
    component A { count: int = 10; speed: float = 0.5; is_on: bool = true; const cry: string = "ouch" }
    component B { drops: [int] = [1, 2, 1]; odds: {string: int} = {"rag": 1}; purse: Purse = Purse {} }
    component C {}"#;

fn defaults(component: &str) -> Value {
    match component {
        "A" => json!({ "count": 10, "speed": 0.5, "is_on": true, "cry": "ouch" }),
        "B" => json!({ "drops": [1, 2, 1], "odds": { "rag": 1 }, "purse": { "gold": 1, "tags": ["x"] } }),
        _ => json!({}),
    }
}

fn pick(rng: &mut Rng, choices: Value) -> Value {
    choices[rng.below(choices.as_array().unwrap().len() as u64) as usize].clone()
}

/// Some of the entries, in any order.
fn some(rng: &mut Rng, entries: Vec<(&str, Value)>) -> Value {
    let mut drawn: Vec<_> = entries.into_iter().map(|entry| (rng.below(100), entry)).filter(|it| it.0 < 55).collect();
    drawn.sort_by_key(|it| it.0);
    drawn.into_iter().map(|(_, entry)| entry).collect()
}

fn random_table(rng: &mut Rng) -> Value {
    let numbers =
        json!([0, 7, -3, { "add": -2 }, { "multiply": 0.5 }, { "add": 1, "multiply": -1.5 }, { "multiply": 2 }]);
    let lists = json!([[], [3], { "append": [1, 3] }, { "remove": [1] }, { "append": [2], "remove": [2, 3] }]);
    let mut one = |choices: &Value| pick(rng, choices.clone());
    let a = vec![
        ("count", one(&numbers)),
        ("speed", one(&numbers)),
        ("is_on", one(&json!([true, false]))),
        ("cry", one(&json!(["", "yo"]))),
    ];
    let purse = vec![("gold", one(&numbers)), ("tags", one(&json!([[], { "append": ["y"] }, { "remove": ["x"] }])))];
    let mut b = vec![("drops", one(&lists)), ("odds", one(&json!([{}, { "add": 2 }])))];
    b.push(("purse", some(rng, purse)));
    let components = [("A", some(rng, a)), ("B", some(rng, b)), ("C", json!({}))];
    let mut entries = components.map(|(name, it)| (name, if rng.below(5) == 0 { json!(false) } else { it })).to_vec();
    entries.push(("group", pick(rng, json!(["x", "y"]))));
    some(rng, entries)
}

fn toml(value: &Value) -> String {
    let entry = |(key, value)| format!("{key} = {}", toml(value));
    value
        .as_object()
        .map_or(value.to_string(), |it| format!("{{ {} }}", Vec::from_iter(it.iter().map(entry)).join(", ")))
}

fn edit(value: &mut Value, field: &str, written: &Value) {
    let number = |key, otherwise| written[key].as_f64().unwrap_or(otherwise);
    let list = |key| written[key].as_array().cloned().unwrap_or_default();
    *value = match (&*value, written.as_object()) {
        (Value::Object(_), Some(fields)) if field != "odds" => {
            return fields.iter().for_each(|(field, written)| edit(&mut value[field], field, written));
        }
        (Value::Number(old), Some(_)) => match old.as_f64().unwrap() * number("multiply", 1.0) + number("add", 0.0) {
            new if old.is_f64() => json!(new),
            new => json!(new.round() as i64),
        },
        (Value::Array(old), Some(_)) => {
            old.iter().filter(|it| !list("remove").contains(it)).cloned().chain(list("append")).collect()
        }
        (Value::Number(old), None) if old.is_f64() => json!(written.as_f64()),
        _ => written.clone(),
    }
}

fn ancestors_and_self(breed: usize, parents: &[Vec<usize>], listed: &mut Vec<usize>) {
    if !listed.contains(&breed) {
        for &parent in &parents[breed] {
            ancestors_and_self(parent, parents, listed);
        }
        listed.push(breed);
    }
}

fn restated(breed: usize, parents: &[Vec<usize>], tables: &[Vec<Value>]) -> Value {
    let mut listed = Vec::new();
    let mut group = Value::Null;
    let mut components = Map::new();
    ancestors_and_self(breed, parents, &mut listed);
    for (key, written) in listed.iter().flat_map(|&it| &tables[it]).flat_map(|table| table.as_object().unwrap()) {
        match written {
            _ if key == "group" => group = written.clone(),
            Value::Bool(false) => _ = components.shift_remove(key),
            _ => edit(components.entry(key).or_insert(defaults(key)), key, written),
        }
    }
    json!({ "group": group, "components": components })
}

#[test]
fn it_agrees_with_the_rule() {
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        // A breed is defined in any package, before or after its parents.
        let random_parents = |breed| Vec::from_iter((0..rng.below(4).min(breed)).map(|_| rng.below(breed) as usize));
        let parents: Vec<_> = (0..BREEDS as u64).map(random_parents).collect();
        let mut texts = vec![String::new(); 1 + MODS];
        let mut tables = vec![Vec::new(); BREEDS];
        for breed in (0..BREEDS).map(|at| at * 4 % BREEDS) {
            let home = rng.below(2 * MODS as u64).saturating_sub(MODS as u64 - 1) as usize;
            for package in [home].into_iter().chain((1..=MODS).filter(|&it| it != home)) {
                if package == home || rng.below(3) == 0 {
                    let mut table = tables[breed].push_mut(random_table(rng)).clone();
                    match package == home {
                        true => table["parent"] = parents[breed].iter().map(|it| format!("b{it}")).collect(),
                        false => table["patch"] = json!(true),
                    }
                    writeln!(texts[package], "b{breed} = {}", toml(&table)).unwrap();
                }
            }
        }
        let add_mod = |game: crate::Files, at: usize| game.with_mod(&format!("m{at}"), "", &texts[at], "");
        let game = (1..=MODS).fold(files("groups = ['x', 'y']", &texts[0], SCRIPT), add_mod).load().unwrap();
        let resolved: Value = serde_json::from_str(&Breed::to_json(&game.breeds, &game.program)).unwrap();
        for breed in 0..BREEDS {
            // As text, so that the order of the components counts.
            let found = &resolved[format!("b{breed}")];
            let expected = restated(breed, &parents, &tables);
            assert_eq!(found.to_string(), expected.to_string(), "b{breed} of seed {seed}:\n{}", texts.join("\n"));
        }
    }
}
