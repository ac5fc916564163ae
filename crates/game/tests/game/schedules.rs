//! Schedules only spare work. A game that has just been loaded has none, so reloading in each tick is the plain way.

use crate::with_main;

const BREEDS: &str = "
    ticker = { group = 'first', Ticker = {} }
    sleeper = { group = 'second', Sleeper = {} }
    both = { Sleeper = {}, Ticker = {} }
    idle = { group = 'first' }";

const SCRIPT: &str = r#"
    var all: [Actor] = []
    event poke

    // Whoever has a turn may meddle with anyone, whose turn is before or after its own.
    fn meddle() {
        all = all.filter(|it| it.alive())
        let (one, other) = (all.pick(), all.pick())
        let it = one else { return }
        match random(0..40) {
            0 | 1 => it.destroy()
            2 => it.active = false
            3 | 4 | 5 => it.active = true
            6 => if it != other.unwrap() and other.unwrap().owner == none { it.attach(other.unwrap()) }
            7 => it.detach()
            8 => { it.add(Ticker {}) }
            9 => { it.add(Sleeper {}) }
            10 => it.remove(Ticker)
            11 => it.remove(Sleeper)
            12 | 13 => it.send(poke)
            14 => if let sleeper = it.get(Sleeper) and let nap = sleeper.nap { nap.cancel() }
            15 => if chance(0.1) { pause(["first", "second"].pick().unwrap()) }
            16 => resume(["first", "second"].pick().unwrap())
            _ => {}
        }
    }

    component Main {
        on tick {
            let breeds: [Breed] = ["ticker", "sleeper", "both", "idle"]
            if all.len() < 40 { all.push(spawn(breeds.pick().unwrap())) }
            meddle()
        }
    }

    component Ticker {
        count: int
        on tick { count += 1; actor.pos.x += 1; if chance(0.1) { meddle() } }
    }

    component Sleeper {
        count: int
        nap: Fiber?
        fn doze() { wait(random(1..30)); count += tick() }
        on start { for _ in 0..random(1..20) { wait(random(1..9)); count += tick(); meddle() } }
        on poke { nap = fork doze() }
    }"#;

#[test]
fn every_tick_ends_as_it_would_without_them() {
    let game = with_main(BREEDS, SCRIPT);
    for seed in 0..8 {
        let mut quick = game.start(seed);
        let mut plain = game.start(seed);
        for tick in 1..400 {
            plain.game.load(&plain.game.save()).unwrap();
            (quick, plain) = (quick.ticks(1), plain.ticks(1));
            assert_eq!(quick.game.hash(), plain.game.hash(), "seed {seed}, tick {tick}");
        }
        assert_eq!(quick.faults(), [""; 0]);
    }
}
