//! Every kind of value is the same in Rust, in a script, in a breed and after a save.

use std::collections::{BTreeMap, BTreeSet};

use runewheel::{Breed, Color, Component, Context, Data, Error, Serde, Sprite, Vec2, Vec3, vec2, vec3};

use crate::{assert_says, first, game};

#[derive(Data, Default, Debug, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Chase(Vec2, Option<u8>),
    Torn {
        between: Vec<Mood>,
    },
}

#[derive(Data, Default, Debug, PartialEq)]
struct Item {
    name: String,
    weight: f32,
}

#[derive(Data, Default, Debug, PartialEq)]
struct Bag {
    small: i8,
    large: u64,
    place: (Vec3, bool),
    tint: Color,
    grid: [[u8; 2]; 2],
    items: BTreeMap<(i32, String), Option<Item>>,
    mood: Mood,
    young: Option<Breed>,
    seen: Serde<BTreeSet<char>>,
}

impl Component for Bag {}

fn full_bag() -> Bag {
    Bag {
        small: -128,
        large: 1 << 62,
        place: (vec3(1.0, 2.0, 3.0), true),
        tint: Color::hex(0xff8800),
        grid: [[1, 2], [3, 4]],
        items: [((1, "a".into()), Some(Item { name: "검".into(), weight: 0.5 })), ((2, "b".into()), None)].into(),
        mood: Mood::Torn { between: vec![Mood::Calm, Mood::Chase(vec2(1.0, 2.0), Some(3))] },
        young: Some("main".into()),
        seen: Serde(['x'].into()),
    }
}

#[test]
fn from_a_script_to_rust_and_through_a_save() -> Result<(), Error> {
    let script = r##"component Main {
        needs bag: Bag
        on start {
            bag.place = (vec3(1, 2, 3), true)
            bag.grid[1] = [3, 4]
            bag.items[(2, "b")] = none
            bag.items[(1, "a")] = Item { name: "검", weight: 0.5 }
            bag.mood = Mood.Torn([Mood.Calm, Mood.Chase(vec2(1, 2), 3)])
        }
    }"##;
    let breeds = r##"[main]
        Bag = { small = -128, large = 0x4000000000000000, tint = "#f80", grid = [[1, 2], [0, 0]], young = "main", seen = "['x']" }
        Main = {}"##;
    let start = || game(breeds, script).component::<Bag>().start(0);
    let (mut run, mut other) = (start()?, start()?);
    run.step(3)?;
    other.load(&run.save())?;
    assert_eq!([first::<Bag>(&mut run), first(&mut other)], [full_bag(), full_bag()]);
    Ok(())
}

#[test]
fn from_rust_to_a_script_and_back() -> Result<(), Error> {
    let script = "component Main { needs bag: Bag; on start { fill(); print(bag.items); print(bag.mood) } }";
    let fill = |cx: &mut Context| cx.add(cx.me(), full_bag());
    let mut run =
        game("main = { Bag = {}, Main = {} }", script).component::<Bag>().native("fill()", "", fill).start(0)?;
    run.step(3)?;
    assert_eq!(
        run.printed(),
        [r#"{(1, "a"): Item { name: "검", weight: 0.5 }, (2, "b"): none}"#, "Torn([Calm, Chase(vec2(1.0, 2.0), 3)])"]
    );
    assert_eq!(first::<Bag>(&mut run), full_bag());
    Ok(())
}

#[test]
fn a_list_and_a_map_stay_shared_with_a_script_while_rust_leaves_them_alone() -> Result<(), Error> {
    let script = r#"component Main {
        needs bag: Bag
        on start {
            let (row, items) = (bag.grid[0], bag.items)
            for n in [2, 1, 3] { items[(n, "")] = none; wait(1) }
            row[0] = 9
            print(bag.items.keys())
        }
    }"#;
    let mut run = game("main = { Bag = {}, Main = {} }", script).component::<Bag>().start(0)?;
    run.step(5)?;
    assert_eq!(run.printed(), [r#"[(2, ""), (1, ""), (3, "")]"#]);
    assert_eq!(first::<Bag>(&mut run).grid, [[9, 0], [0, 0]]);
    Ok(())
}

#[test]
fn a_struct_can_have_defaults_and_a_sprite_can_be_a_field() -> Result<(), Error> {
    #[derive(Data, Debug, PartialEq)]
    #[data(default)]
    struct Tool {
        name: String,
        durability: u8,
    }
    impl Default for Tool {
        fn default() -> Self {
            Self { name: String::new(), durability: 100 }
        }
    }
    #[derive(Data, Default)]
    struct Belt {
        tools: Vec<Tool>,
        looks: Vec<Sprite>,
    }
    impl Component for Belt {}

    let breeds = "main.Belt = { tools = [{ name = 'saw' }], looks = [{ glyph = 'b' }] }";
    let belt: Belt = first(&mut game(breeds, "fn look(it: Actor) { it.get(Sprite) }").component::<Belt>().start(0)?);
    assert_eq!((belt.tools, belt.looks[0].order), (vec![Tool { name: "saw".into(), durability: 100 }], 100));
    Ok(())
}

#[test]
fn a_value_that_rust_cannot_hold_is_a_fault() -> Result<(), Error> {
    for (deed, complaint) in [
        ("bag.small = 128", "in Bag: 128 does not fit in `i8`"),
        ("bag.large = -1", "-1 does not fit in `u64`"),
        ("bag.grid.push([])", "does not fit in an array of 2"),
        (r#"bag.seen = "{{""#, "this is not the text of a"),
        ("let all: [Mood] = []; bag.mood = Mood.Torn(all); all.push(bag.mood)", "itself"),
    ] {
        let script = format!("component Main {{ needs bag: Bag; on start {{ {deed} }} }}");
        let mut run = game("main = { Bag = {}, Main = {} }", &script).component::<Bag>().start(0)?;
        assert_says(run.step(2), &[complaint]);
        run.step(2)?;
    }
    assert_says(game("main.Bag.small = 300", "").component::<Bag>().start(0), &["all.toml:1:", "300 does not fit"]);
    Ok(())
}
