//! A mistake gives an error that says where it is and what to do.

use runewheel::{Actor, Component, Context, Data, Declaration, Error, Sprite, Vec2};

use crate::{assert_says, first, game};

#[derive(Data, Default)]
struct Forgotten;

impl Component for Forgotten {}

type Deed = fn(&mut Context, Actor);

const DEEDS: [(Deed, &str); 10] = [
    (|cx, gone| cx.move_by(gone, Vec2::ONE), "this actor has been released; ask `is_alive`"),
    (|cx, gone| cx.add(gone, Sprite::default()), "this actor has been released"),
    (|cx, _| _ = cx.get::<Forgotten>(cx.me()), "Forgotten is not registered; add `.component::<Forgotten>()`"),
    (|cx, _| cx.broadcast(Forgotten), "add `.event::<Forgotten>()`"),
    (|cx, _| _ = cx.get::<Clumsy>(cx.me()), "use `self`"),
    (|cx, _| _ = cx.spawn("mian", Vec2::ZERO), "there is no breed `mian`; did you mean `main`"),
    (|cx, _| _ = cx.held("fier"), "there is no action `fier`; did you mean `fire`"),
    (|cx, _| cx.add(cx.me(), Sprite::new("hero.png")), "there is no image `hero.png`"),
    (|cx, _| _ = cx.random(3..3), "there is no int in 3..3"),
    (|cx, _| _ = cx.flag::<u8>("lives"), "there is no flag `lives`"),
];

/// Does one of the deeds in its third tick.
#[derive(Data, Default)]
struct Clumsy {
    deed: usize,
    gone: Option<Actor>,
    ticks: u32,
}

impl Component for Clumsy {
    fn start(&mut self, cx: &mut Context) {
        let actor = cx.spawn("other", Vec2::ZERO);
        cx.destroy(*self.gone.insert(actor));
    }

    fn tick(&mut self, cx: &mut Context) {
        self.ticks += 1;
        if let (3, Some(gone)) = (self.ticks, self.gone) {
            DEEDS[self.deed].0(cx, gone);
        }
    }
}

#[test]
fn a_fault_names_its_line_and_ends_one_call() -> Result<(), Error> {
    let source = include_str!("mistakes.rs");
    let first_line = source.lines().position(|line| line.starts_with("const DEEDS")).unwrap() + 2;
    for (deed, (_, complaint)) in DEEDS.iter().enumerate() {
        let breeds = format!("main = {{ Clumsy.deed = {deed}, Clock = {{}} }}\nother = {{}}");
        let mut run = game(&breeds, "component Clock { on tick { print(tick()) } }").component::<Clumsy>().start(0)?;
        assert_says(run.step(5), &[complaint, &format!("mistakes.rs:{}:", first_line + deed), "Clumsy"]);
        run.step(2)?;
        assert_eq!((first::<Clumsy>(&mut run).ticks, run.printed().len()), (5, 5));
    }
    Ok(())
}

#[test]
fn a_breed_that_names_a_forgotten_component_says_how_to_register_it() {
    assert_says(game("main.Forgotten = {}", "").start(0), &["all.toml:1:6", ".component::<Forgotten>()"]);
}

#[test]
fn what_a_declaration_names_must_be_there() {
    #[derive(Data, Default)]
    struct Needy;
    impl Component for Needy {
        fn declare(this: &mut Declaration<Self>) {
            this.needs::<Forgotten>();
        }
    }
    assert_says(game("main.Needy = {}", "").component::<Needy>().start(0), &["all.toml:1:", "needs", "Forgotten"]);

    #[derive(Data, Default)]
    struct Jumpy;
    impl Component for Jumpy {
        fn declare(this: &mut Declaration<Self>) {
            this.on_press("jump", |_, _| {});
        }
    }
    assert_says(game("main = {}", "").component::<Jumpy>().start(0), &["Jumpy", "there is no action `jump`"]);
}

#[test]
fn a_script_cannot_take_a_rust_types_name() {
    let game = game("main = {}", "component Forgotten {}").component::<Forgotten>();
    assert_says(game.start(0), &["all.spell:1:11", "Forgotten", "declared in Rust"]);
}

#[test]
fn a_natives_error_and_its_effect_are_the_scripts_to_answer_for() -> Result<(), Error> {
    let start = |body| {
        game("main.Main = {}", &format!("component Main {{\n{body}\n}}"))
            .native("parse(text)", "", |text: String| text.parse::<u8>())
            .native("leave()", "", |cx: &mut Context| cx.quit())
            .start(0)
    };
    assert_says(start(r#"on tick { print(parse("x")) }"#)?.step(1), &["all.spell:2:", "invalid digit"]);
    assert_says(start("on tick { print(parse(1)) }"), &["all.spell:2:", "expected string"]);
    assert_says(start("on draw { leave() }"), &["all.spell:2:", "draw"]);
    Ok(())
}

#[test]
fn an_endless_exchange_of_events_is_a_fault() -> Result<(), Error> {
    #[derive(Data, Default)]
    struct Echo;
    #[derive(Data)]
    struct Ping;
    impl Component for Echo {
        fn declare(this: &mut Declaration<Self>) {
            this.on(|_, cx, Ping| cx.send(cx.me(), Ping));
        }

        fn start(&mut self, cx: &mut Context) {
            cx.broadcast(Ping);
        }
    }
    assert_says(game("main.Echo = {}", "").component::<Echo>().start(0)?.step(1), &["too deep"]);
    Ok(())
}

#[test]
fn a_run_refuses_an_unknown_action_and_a_damaged_save() -> Result<(), Error> {
    let mut run = game("main = {}", "").start(0)?;
    let (hash, save) = (run.hash(), run.save());
    assert_says(run.press("fier"), &["did you mean `fire`"]);
    assert_says(run.load(&save[..save.len() - 1]), &["cannot load the save"]);
    assert_eq!(run.hash(), hash);
    Ok(())
}

#[test]
fn a_start_that_had_a_fault_does_not_run_again_after_a_load() -> Result<(), Error> {
    let mut before = game("main.Clumsy = {}", "").component::<Clumsy>().start(0)?;
    let mut after = game("main.Clumsy = {}\nother = {}", "").component::<Clumsy>().start(0)?;
    assert_says(before.step(1), &["there is no breed `other`"]);
    after.load(&before.save()).and_then(|()| after.step(1))?;
    let clumsy = first::<Clumsy>(&mut after);
    // A second `start` would have spawned an `other` in place of the blank answer that the first was given.
    assert_eq!((clumsy.ticks, clumsy.gone), (2, first::<Clumsy>(&mut before).gone));
    Ok(())
}

#[test]
fn a_declaration_that_would_mislead_is_refused() {
    #[derive(Data)]
    struct Start;
    #[derive(Data, Default)]
    struct Twice {
        inner: Forgotten,
    }
    impl Component for Twice {
        fn declare(this: &mut Declaration<Self>) {
            this.needs::<Forgotten>().on(|_, _, Start| {}).on(|_, _, Start| {});
        }
    }
    let complaints = ["would hide `on start`", "Twice has two handlers for Start", "Forgotten is a component, so"];
    assert_says(game("main = {}", "").component::<Twice>().start(0), &complaints);
}
