//! Rust's methods do what the natives of the same names do.

use runewheel::{Actor, Assets, Breed, Component, Context, Data, Game, Sprite, Vec2};

use crate::printed;

const BREEDS: &str = "
    twin.Twin.kind = 'pup'
    dog = { group = 'pack', Sprite.order = 7, Mourner = {} }
    pup.parent = 'dog'";

const MOURNER: &str = r#"component Mourner { on destroy { print("destroyed") } }"#;

fn game(script: &str) -> Game {
    let manifest = "start = ['twin']\ngroups = ['pack']";
    let script = format!("{MOURNER}\n{script}");
    Game::new(Assets::inline([("game.toml", manifest), ("breeds/all.toml", BREEDS), ("scripts/all.spell", &script)]))
}

#[derive(Data, Default)]
struct Twin {
    kind: Option<Breed>,
}

impl Component for Twin {
    fn start(&mut self, cx: &mut Context) {
        let (me, kind) = (cx.me(), self.kind.clone().unwrap());
        let pup = cx.spawn(&kind, Vec2::ZERO);
        cx.attach(pup, me);
        cx.print(cx.owner(pup) == Some(me));
        cx.detach(pup);
        cx.print(cx.owner(pup).is_none());
        cx.print(format!("{} {}", cx.in_group(pup, "pack"), cx.in_group(me, String::from("pack"))));
        cx.set_paused("pack", true);
        cx.print(cx.paused("pack"));
        cx.print(format!("{} {}", cx.has::<Sprite>(pup), cx.has::<Sprite>(me)));
        cx.print(format!("{} {}", cx.breed_is(&kind, "dog"), cx.breed_is("dog", &kind)));
        cx.print(cx.get_of_breed::<Sprite>(kind).unwrap().order);
        let mut cards = [1, 2, 3, 4, 5, 6, 7, 8];
        cx.shuffle(&mut cards);
        let card = *cx.pick(&cards).unwrap();
        cx.print(format!("{cards:?} {card}"));
        cx.unload(pup);
    }
}

const TWIN: &str = r#"component Twin {
    kind: Breed?
    on start {
        let kind = kind.unwrap()
        let pup = spawn(kind)
        pup.attach(actor)
        print(pup.owner == actor)
        pup.detach()
        print(pup.owner == none)
        print(pup.in_group("pack"), actor.in_group("pack"))
        pause("pack")
        print(paused("pack"))
        print(pup.has(Sprite), actor.has(Sprite))
        let dog: Breed = "dog"
        print(kind.is(dog), dog.is(kind))
        print(kind.get(Sprite).unwrap().order)
        let cards = [1, 2, 3, 4, 5, 6, 7, 8]
        cards.shuffle()
        print(cards, cards.pick().unwrap())
        pup.unload()
    }
}"#;

#[test]
fn a_component_in_rust_and_its_twin_in_spell_do_the_same() {
    let in_rust = printed(game("").component::<Twin>(), 2);
    assert_eq!(in_rust[..7], ["true", "true", "true false", "true", "true false", "true false", "7"]);
    assert_eq!((in_rust.len(), in_rust), (8, printed(game(TWIN), 2)));
}

#[test]
fn a_name_from_one_game_means_the_same_in_another() {
    let mut first = game("component Twin { kind: Breed? }\nvar pup = spawn(\"pup\")").start(0).unwrap();
    let pup = first.look(|view| view.breed(view.group("pack")[0])).unwrap();
    let files = [("game.toml", "start = ['pup', 'a']"), ("breeds/all.toml", "pup = {}\na = {}\nb = {}\nc = {}")];
    let mut second = Game::new(Assets::inline(files)).start(0).unwrap();
    let are_pups = |view: &runewheel::View| {
        Vec::from_iter(view.every::<runewheel::Body>().into_iter().map(|actor: Actor| view.is(actor, &pup)))
    };
    assert_eq!(second.look(are_pups).unwrap(), [true, false]);
}
