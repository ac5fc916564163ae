//! Components in Rust live by the same rules as those in Spell.

use runewheel::{
    Actor, Assets, Body, Canvas, Color, Component, Context, Data, Declaration, Error, Game, Vec2, View, vec2,
};

use crate::{first, game, printed};

#[derive(Data)]
struct TakeHit {
    damage: i64,
}

/// A component that says all that happens to it.
#[derive(Data, Default)]
struct Diary {
    name: String,
}

impl Diary {
    fn note(&self, cx: &mut Context, entry: &str) {
        cx.print(format_args!("{} {} {entry}", cx.tick(), self.name));
    }
}

impl Component for Diary {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|diary, cx, TakeHit { damage }| diary.note(cx, &format!("hit {damage}")))
            .on_press("fire", |diary, cx| diary.note(cx, "press"))
            .on_release("fire", |diary, cx| diary.note(cx, "release"));
    }

    fn start(&mut self, cx: &mut Context) {
        self.note(cx, "start");
    }

    fn tick(&mut self, cx: &mut Context) {
        self.note(cx, "tick");
    }

    fn touch(&mut self, cx: &mut Context, other: Actor) {
        self.note(cx, "touch");
        cx.destroy(other);
    }

    fn destroy(&mut self, cx: &mut Context) {
        self.note(cx, "destroy");
    }
}

#[test]
fn handlers_in_both_languages_run_in_the_breeds_order() {
    let breeds = "
        main = { Before = {}, Diary.name = 'old', After = {}, Collider.circle = 1 }
        other = { Diary.name = 'young', Collider.circle = 1 }";
    let script = r#"
        component Before { on start { spawn("other", actor.pos) }; on tick { print("before") } }
        component After { on tick { print("after") } }"#;
    assert_eq!(
        printed(game(breeds, script).component::<Diary>(), 3).join(", "),
        "before, 1 old start, 1 old tick, after, before, 2 old tick, after, 2 young start, 2 young tick, \
         2 old touch, 2 young touch, 2 old destroy, 2 young destroy"
    );
}

#[test]
fn subscriptions_end_with_their_actor() -> Result<(), Error> {
    let script = r#"
        component Main {
            on start { let it = spawn("other", actor.pos); wait(2); it.destroy() }
            on tick { broadcast(take_hit(tick())) }
        }"#;
    let mut run = game("main.Main = {}\nother.Diary.name = 'it'", script).component::<Diary>().start(0)?;
    for _ in 0..5 {
        run.press("fire")?;
        run.release("fire")?;
        run.step(1)?;
    }
    assert_eq!(
        run.printed().join(", "),
        "1 it hit 1, 2 it hit 2, 2 it start, 2 it press, 2 it release, 2 it tick, 3 it destroy"
    );
    Ok(())
}

#[derive(Data, Default, Debug, PartialEq)]
struct Health {
    points: i64,
}

impl Component for Health {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|health, _, TakeHit { damage }| health.points -= damage);
    }
}

#[derive(Data, Default)]
struct Poison {
    turns: u8,
}

impl Component for Poison {
    fn declare(this: &mut Declaration<Self>) {
        this.needs::<Health>();
    }

    fn tick(&mut self, cx: &mut Context) {
        cx.send(cx.me(), TakeHit { damage: self.turns.into() });
        self.turns -= 1;
        if self.turns == 0 {
            cx.remove::<Self>(cx.me());
        }
    }
}

#[test]
fn scripts_read_write_add_and_hear_what_is_written_in_rust() {
    let script = r#"
        component Main {
            needs health: Health
            on start { health.points *= 2; actor.add(Poison { turns: 2 }); wait(3); print(actor.get(Poison) == none) }
            on take_hit(damage: int) { print("{damage} leaves {health.points}") }
        }"#;
    let game = game("main = { Health.points = 10, Main = {} }", script).component::<Poison>();
    assert_eq!(printed(game, 5), ["2 leaves 18", "1 leaves 17", "true"]);
}

#[test]
fn breeds_start_from_the_default_and_inherit() -> Result<(), Error> {
    #[derive(Data, Debug, PartialEq)]
    struct Loot {
        gold: u32,
        drops: Vec<String>,
    }
    impl Default for Loot {
        fn default() -> Self {
            Self { gold: 10, drops: vec!["rag".into()] }
        }
    }
    impl Component for Loot {}

    let breeds =
        "base.Loot.gold.add = 2\nmain = { parent = 'base', Loot = { gold.multiply = 1.5, drops.append = ['club'] } }";
    let mut run = game(breeds, "").component::<Loot>().start(0)?;
    assert_eq!(first::<Loot>(&mut run), Loot { gold: 18, drops: vec!["rag".into(), "club".into()] });
    Ok(())
}

#[test]
fn natives_take_nothing_a_view_or_a_context() {
    let script = r#"
        const LOUD = shout("hi")
        component Main {
            on start { nudge(vec2(3, 4)); print("{LOUD} {how_far(actor)} {halves([2, 4])} {distance(1)}") }
            on draw { how_far(actor) }
        }"#;
    let game = game("main.Main = {}", script)
        .native("shout(words)", "", |words: String| words.to_uppercase())
        .native("halves(numbers)", "", |numbers: Vec<u8>| {
            numbers.iter().map(|n| (n / 2, n % 2 == 0)).collect::<Vec<_>>()
        })
        .native("how_far(actor)", "", |view: &View, actor: Actor| view.pos(actor).length())
        .native("nudge(step)", "", |cx: &mut Context, step: Vec2| cx.move_by(cx.me(), step))
        .native("distance(n)", "", |n: i64| n + 1);
    assert_eq!(printed(game, 1), ["HI 5.0 [(1, true), (2, true)] 2"]);
}

/// Spawns, owns, edits and destroys at random.
#[derive(Data, Default)]
struct Hive {
    bees: Vec<Actor>,
}

impl Component for Hive {
    fn tick(&mut self, cx: &mut Context) {
        self.bees.retain(|&bee| cx.is_alive(bee));
        let pos = vec2(cx.random(0.0..20.0), cx.random(0..20).into());
        self.bees.push(cx.spawn("bee", pos));
        let bee = self.bees[cx.random(0..self.bees.len())];
        if cx.chance(0.3) {
            cx.destroy(bee);
        } else if cx.chance(0.5) {
            cx.add(bee, Poison { turns: 4 });
        } else {
            cx.attach(bee, cx.me());
            cx.edit(cx.me(), |body: &mut Body| body.pos.x += 0.5);
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        for &bee in &self.bees {
            if canvas.is_alive(bee) {
                canvas.rect(canvas.pos(bee), Vec2::ONE, Color::WHITE);
            }
        }
    }
}

#[test]
fn saving_loading_and_drawing_change_nothing() -> Result<(), Error> {
    let start =
        |seed| game("main.Hive = {}\nbee.Health = {}", "").component::<Hive>().component::<Poison>().start(seed);
    let mut hashes = Vec::new();
    for seed in 0..4 {
        let mut straight = start(seed)?;
        let mut resumed = start(seed)?;
        for ticks in 1..12 {
            let save = resumed.save();
            resumed = start(99)?;
            resumed.load(&save)?;
            resumed.screenshot()?;
            resumed.step(ticks)?;
            straight.step(ticks)?;
            assert_eq!(resumed.hash(), straight.hash());
        }
        assert!(resumed.screenshot()? == straight.screenshot()? && resumed.screenshot()? != start(0)?.screenshot()?);
        assert!(!hashes.contains(&straight.hash()));
        hashes.push(straight.hash());
    }
    Ok(())
}

#[test]
fn a_save_outlives_a_rewrite_from_spell_to_rust_and_a_renamed_field() -> Result<(), Error> {
    #[derive(Data, Default, Debug, PartialEq)]
    struct Purse {
        is_open: bool,
        #[data(was = "gold")]
        coins: u32,
    }
    impl Component for Purse {}

    let mut old = game("main.Purse = {}", "component Purse { gold: int = 0; on tick { gold += 1 } }").start(0)?;
    old.step(7)?;
    let mut new = game("main.Purse.is_open = true", "").component::<Purse>().start(0)?;
    new.load(&old.save())?;
    assert_eq!(first::<Purse>(&mut new), Purse { is_open: true, coins: 7 });
    Ok(())
}

#[test]
fn a_flag_is_part_of_the_state() -> Result<(), Error> {
    let start = |lives: u8| Game::new(Assets::inline([("game.toml", "")])).flag("--lives N", "", lives).start(0);
    let (mut run, other) = (start(3)?, start(9)?);
    assert_ne!(run.hash(), other.hash());
    run.load(&other.save())?;
    run.look(|view| assert_eq!(view.flag::<u8>("lives"), 9))
}

#[test]
fn an_event_reaches_one_that_its_sender_then_destroys_but_not_one_that_an_earlier_event_has() {
    let script = r#"
        component Main { on start { blast(spawn("target"), true); blast(spawn("target"), false) } }
        component Target { on take_hit(damage: int) { print(damage); if damage == 3 { actor.destroy() } } }"#;
    let blast = |cx: &mut Context, target: Actor, destroys: bool| {
        (2..5).for_each(|damage| cx.send(target, TakeHit { damage: if destroys { 0 } else { damage } }));
        if destroys {
            cx.destroy(target);
            cx.send(target, TakeHit { damage: 9 });
        }
    };
    let game =
        game("main.Main = {}\ntarget.Target = {}", script).event::<TakeHit>().native("blast(it, destroys)", "", blast);
    assert_eq!(printed(game, 1), ["0", "0", "0", "2", "3"]);
}

#[test]
fn a_release_and_a_press_in_one_tick_come_in_that_order() -> Result<(), Error> {
    let mut run = game("main.Diary.name = 'it'", "").component::<Diary>().start(0)?;
    run.press("fire").and_then(|()| run.step(1))?;
    run.release("fire").and_then(|()| run.press("fire")).and_then(|()| run.step(1))?;
    assert_eq!(run.printed()[3..], ["2 it release", "2 it press", "2 it tick"]);
    Ok(())
}

#[test]
fn a_native_knows_the_actor_that_is_being_drawn() -> Result<(), Error> {
    let game = game("main.Main = {}", "component Main { on draw { print(me() == actor) } }");
    let mut run = game.native("me()", "", |view: &View| view.me()).start(0)?;
    run.screenshot().map(|_| assert_eq!(run.printed(), ["true"]))
}

/// Mostly just moves, and now and then does something that ends a run of its kind.
#[derive(Data, Default)]
struct Ant {
    steps: i64,
    last: Option<Actor>,
}

impl Component for Ant {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|ant, _, TakeHit { damage }| ant.steps += damage);
    }

    fn tick(&mut self, cx: &mut Context) {
        self.steps += 1;
        cx.move_by(cx.me(), vec2(self.steps as f64, 1.0));
        let ants = cx.every::<Ant>();
        let other = ants[cx.random(0..ants.len())];
        match cx.random(0..100) {
            0 => cx.destroy(other),
            1..4 => self.last = Some(cx.spawn("ant", Vec2::ZERO)),
            4..10 => cx.send(other, TakeHit { damage: self.steps % 7 }),
            10..14 if other != cx.me() => _ = cx.edit(other, |ant: &mut Ant| ant.steps /= 2),
            14 => _ = cx.edit(other, |body: &mut Body| body.rotation += 1.0),
            // It is a fault if that one has gone.
            15..30 => _ = self.last.map(|last| cx.set_pos(last, Vec2::ONE)),
            _ => {}
        }
    }
}

#[test]
fn a_run_of_one_component_ends_as_it_would_one_by_one() -> Result<(), Error> {
    let script = r#"component Main { on start { for _ in 0..30 { spawn("ant") } } }"#;
    let start = || game("main.Main = {}\nant.Ant = {}", script).component::<Ant>().start(3);
    let mut quick = start()?;
    let mut plain = start()?;
    let mut faults = 0;
    for tick in 0..100 {
        // A game that has just been loaded updates every actor in full.
        let save = plain.save();
        plain.load(&save)?;
        faults += usize::from(quick.step(1).is_err());
        _ = plain.step(1);
        assert_eq!(quick.hash(), plain.hash(), "tick {tick}");
    }
    assert!(faults > 0);
    Ok(())
}

#[test]
fn no_amount_of_queries_makes_those_of_a_component_miss() {
    #[derive(Data, Default)]
    struct Lookout {}

    impl Component for Lookout {
        fn tick(&mut self, cx: &mut Context) {
            let hits = (0..500)
                .filter(|_| cx.raycast_flat(vec2(-40.0, 1.0), vec2(40.0, 1.0), Some("walls")).is_some())
                .count();
            cx.print(hits);
        }
    }

    let manifest = "start = ['main', 'wall']\nlimits.fuel = 10000";
    let breeds = "main.Lookout = {}\nwall = { group = 'walls', Collider.polygon = [[0, 0], [20, 0], [0, 20]] }";
    let game = Game::new(Assets::inline([("game.toml", manifest), ("breeds/all.toml", breeds)]));
    assert_eq!(printed(game.component::<Lookout>(), 3), ["500"; 3]);
}
