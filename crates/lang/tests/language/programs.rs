//! Random programs, each written twice: as Spell, and as Rust closures that say what it must print.
//!
//! They mix every kind of control flow into expressions, where the code generator has the most to keep count of.

use crate::chance::{Chance, rounds};
use crate::host::Game;

/// The places that programs read and set. One of each kind is declared in `PRELUDE`.
const PLACES: [&str; 8] = ["a", "b", "global", "pair.1", "list[1]", "cell.n", "cell.pair.0", "map[(1, 2)].1"];
const PRELUDE: &str = "
    struct Cell { n: int = 0, pair: (int, int) = (0, 0) }
    enum Kind { Zero, One(int), Two(int, int) }
    var global = 0
    fn show(n: int) -> int { print(n); n }
    fn slowly(n: int) -> int { wait(1); n }
    fn odd(n: int) -> int? { if n % 2 == 1 { n } else { none } }
    fn second<T, U>(first: T, other: U) -> U { other }
    fn call<T>(f: fn(int) -> T, with: int) -> T { f(with) }
    fn cell_if_odd(n: int) -> Cell? { if n % 2 == 1 { Cell { n } } else { none } }
    fn kind(n: int) -> Kind { match n % 3 { 0 => Zero, 1 => One(n), _ => Two(n, 1) } }
    fn main() { let n = body(0); print(n) }
    fn body(a: int) -> int {
        var (b, pair, list, cell, map) = (0, (0, 0), [0, 0], Cell {}, {(1, 2): (0, 0)})
";

enum Leave {
    Break,
    Continue,
    Return(i64),
}

#[derive(Default)]
struct State {
    places: [i64; PLACES.len()],
    /// The value of each name that a pattern or a loop binds, by its depth.
    bound: [i64; 8],
    printed: Vec<String>,
}

type Run = Box<dyn Fn(&mut State) -> Result<i64, Leave>>;

/// Source, and what it does. A condition gives 0 or 1, and a statement 0.
type Code = (String, Run);

fn code(text: String, run: impl Fn(&mut State) -> Result<i64, Leave> + 'static) -> Code {
    (text, Box::new(run))
}

/// What may stand in the code that is being made.
#[derive(Clone, Copy)]
struct Where {
    depth: usize,
    /// The depth of the innermost bound name.
    bound: Option<usize>,
    may_break: bool,
    may_return: bool,
    may_wait: bool,
}

impl Where {
    fn inner(self) -> Self {
        Self { depth: self.depth - 1, ..self }
    }

    fn operand(self) -> Self {
        Self { may_wait: false, ..self.inner() }
    }

    fn binding(self) -> Self {
        Self { bound: Some(self.depth), ..self }
    }
}

fn leaf(chance: &mut Chance, at: Where) -> Code {
    match (chance.below(PLACES.len() + 4), at.bound) {
        (place, _) if place < PLACES.len() => code(PLACES[place].into(), move |s| Ok(s.places[place])),
        (n, Some(depth)) if n % 2 == 0 => code(format!("v{depth}"), move |s| Ok(s.bound[depth])),
        (n, _) => code(n.to_string(), move |_| Ok(n as i64)),
    }
}

fn value(chance: &mut Chance, at: Where) -> Code {
    if at.depth == 0 || chance.below(6) == 0 {
        return leaf(chance, at);
    }
    let d = at.depth;
    let (x, run_x) = value(chance, at.operand());
    match chance.below(14) {
        0 => code(format!("show({x})"), move |s| run_x(s).inspect(|n| s.printed.push(n.to_string()))),
        1 => {
            let (y, run_y) = value(chance, at.operand());
            code(format!("(({x}) * 3 - ({y})) % 17"), move |s| Ok((run_x(s)? * 3 - run_y(s)?).rem_euclid(17)))
        }
        2 => {
            let (y, run_y) = value(chance, at.operand());
            code(format!("(({x}, vec2(1, 2)), [{y}]).0.0"), move |s| run_x(s).and_then(|n| run_y(s).map(|_| n)))
        }
        3 => {
            let (y, run_y) = value(chance, at.operand());
            code(format!("(odd({x}) ?? {y})"), move |s| {
                run_x(s).and_then(|n| if n % 2 == 1 { Ok(n) } else { run_y(s) })
            })
        }
        4 => {
            let (c, run_c) = condition(chance, at.operand());
            let (y, run_y) = value(chance, at.inner());
            code(format!("if {c} {{ {y} }} else {{ {x} }}"), move |s| if run_c(s)? == 1 { run_y(s) } else { run_x(s) })
        }
        5 => {
            let (c, run_c) = condition(chance, at.binding().operand());
            let (y, run_y) = value(chance, at.binding().inner());
            let (z, run_z) = value(chance, at.inner());
            code(format!("if let v{d} = odd({x}) and {c} {{ {y} }} else {{ {z} }}"), move |s| {
                s.bound[d] = run_x(s)?;
                if s.bound[d] % 2 == 1 && run_c(s)? == 1 { run_y(s) } else { run_z(s) }
            })
        }
        6 => {
            let (c, run_c) = condition(chance, at.binding().operand());
            let (y, run_y) = value(chance, at.binding().inner());
            let (z, run_z) = value(chance, at.inner());
            let text = format!("match kind({x}) {{ Two(v{d}, 1) if {c} => {y}, Zero | One(4) => {z}, _ => 5 }}");
            code(text, move |s| {
                let n = run_x(s)?;
                s.bound[d] = n;
                match n {
                    n if n % 3 == 2 && run_c(s)? == 1 => run_y(s),
                    n if n % 3 == 0 || n == 4 => run_z(s),
                    _ => Ok(5),
                }
            })
        }
        7 => {
            let (y, run_y) = value(chance, Where { may_break: false, may_return: false, ..at.binding().operand() });
            code(format!("[{x}, 2].map(|v{d}| {y}).sum() % 17"), move |s| {
                [run_x(s)?, 2].into_iter().try_fold(0, |sum, n| {
                    s.bound[d] = n;
                    Ok((sum + run_y(s)?) % 17)
                })
            })
        }
        8 => {
            let (y, run_y) = value(chance, at.operand());
            code(format!("second(other: {x}, first: ({y}, 0.5) + (1, 1))"), move |s| {
                run_x(s).and_then(|n| run_y(s).map(|_| n))
            })
        }
        9 => {
            // The closure copies what it captures before its argument is evaluated, unless that is shared.
            let (y, run_y) = leaf(chance, at);
            let is_copied = !["global", "list", "cell", "map"].iter().any(|it| y.starts_with(it));
            code(format!("call(|n| (n + {y}) % 17, {x})"), move |s| {
                let copy = run_y(s)?;
                Ok((run_x(s)? + if is_copied { copy } else { run_y(s)? }) % 17)
            })
        }
        10 => {
            let (y, run_y) = value(chance, at.operand());
            code(format!("(cell_if_odd({x})?.n ?? ({y}))"), move |s| {
                run_x(s).and_then(|n| if n % 2 == 1 { Ok(n) } else { run_y(s) })
            })
        }
        11 => code(format!("int(({x}) * 0.5 + [Cell {{}}, Cell {{}}].to_set().len())"), move |s| Ok(run_x(s)? / 2 + 1)),
        _ => {
            let (first, run_first) = statement(chance, at.inner());
            code(format!("{{\n{first}\n{x}\n}}"), move |s| run_first(s).and_then(|_| run_x(s)))
        }
    }
}

fn condition(chance: &mut Chance, at: Where) -> Code {
    if at.depth == 0 || chance.below(2) == 0 {
        let (x, run_x) = value(chance, at);
        let (y, run_y) = leaf(chance, at);
        return match chance.below(3) {
            0 => code(format!("odd({x}) == none"), move |s| Ok(1 - run_x(s)? % 2)),
            1 => code(format!("({x}) != {y}"), move |s| Ok((run_x(s)? != run_y(s)?).into())),
            _ => code(format!("{y} < ({x})"), move |s| Ok((run_y(s)? < run_x(s)?).into())),
        };
    }
    let (x, run_x) = condition(chance, at.inner());
    let (y, run_y) = condition(chance, at.inner());
    match chance.below(4) {
        0 => code(format!("({x} and {y})"), move |s| Ok((run_x(s)? == 1 && run_y(s)? == 1).into())),
        1 => code(format!("({x} or {y})"), move |s| Ok((run_x(s)? == 1 || run_y(s)? == 1).into())),
        2 => code(format!("(({x}) == ({y}))"), move |s| Ok((run_x(s)? == run_y(s)?).into())),
        _ => code(format!("(not {x})"), move |s| Ok(1 - run_x(s)?)),
    }
}

fn statement(chance: &mut Chance, at: Where) -> Code {
    let place = chance.below(PLACES.len());
    let name = PLACES[place];
    let d = at.depth;
    let (x, run_x) = value(chance, Where { may_wait: false, ..at });
    let set = move |s: &mut State, n| Ok(std::mem::replace(&mut s.places[place], n));
    match if d == 0 { 0 } else { chance.below(9) } {
        1 => code(format!("{name} += {x}\n{name} %= 17"), move |s| {
            run_x(s).and_then(|n| set(s, (s.places[place] + n) % 17))
        }),
        2 if at.may_wait => code(format!("{name} = slowly({x})"), move |s| run_x(s).and_then(|n| set(s, n))),
        3 if at.may_break || at.may_return => {
            let (keyword, leave): (_, fn() -> Leave) = match chance.below(5) {
                0 | 1 if at.may_break => ("break", || Leave::Break),
                _ if at.may_break => ("continue", || Leave::Continue),
                _ => ("return 3", || Leave::Return(3)),
            };
            let forms =
                [format!("let w = odd({x}) else {{ {keyword} }}"), format!("if ({x}) % 2 == 0 {{ {keyword} }}")];
            code(chance.pick(&forms).clone(), move |s| if run_x(s)? % 2 == 1 { Ok(0) } else { Err(leave()) })
        }
        4 | 5 => {
            let (body, run_body) = statement(chance, Where { may_break: true, ..at.binding().inner() });
            let heads = [
                format!("for v{d} in 0..({x}) % 3 {{"),
                format!("for v{d}, _ in [(); ({x}) % 3] {{"),
                format!("let left{d} = (0..({x}) % 3).reversed()\nwhile let v{d} = left{d}.pop() {{"),
            ];
            code(format!("{}\n{body}\n}}", chance.pick(&heads)), move |s| {
                for n in 0..run_x(s)? % 3 {
                    s.bound[d] = n;
                    match run_body(s) {
                        Err(Leave::Break) => break,
                        Err(leave @ Leave::Return(_)) => return Err(leave),
                        _ => {}
                    }
                }
                Ok(0)
            })
        }
        6 | 7 => {
            let (first, run_first) = statement(chance, at.inner());
            let (second, run_second) = statement(chance, at.inner());
            code(format!("{first}\n{second}"), move |s| run_first(s).and_then(|_| run_second(s)))
        }
        _ => {
            let (x, run_x) = value(chance, at);
            code(format!("{name} = {x}"), move |s| run_x(s).and_then(|n| set(s, n)))
        }
    }
}

#[test]
fn random_programs_print_what_their_model_does() {
    let game = Game::new();
    for seed in 0..rounds(500) {
        let mut chance = Chance(seed);
        let mut state = State::default();
        let at = Where { depth: 4, bound: None, may_break: false, may_return: true, may_wait: true };
        let (texts, runs): (Vec<_>, Vec<_>) = (0..3).map(|_| statement(&mut chance, at)).unzip();
        let source = format!("{PRELUDE}{}\nprint([{}])\n0\n}}", texts.join("\n"), PLACES.join(", "));
        match runs.iter().try_for_each(|run| run(&mut state).map(drop)) {
            Err(Leave::Return(n)) => state.printed.push(n.to_string()),
            _ => state.printed.extend([format!("{:?}", state.places), "0".into()]),
        }

        let module = game.compile(&source).unwrap_or_else(|errors| panic!("seed {seed}: {errors:?}\n{source}"));
        let program = game.link(module).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal:?}\n{source}"));
        let (printed, fault) = game.run(&program, i64::MAX);
        assert!(printed == state.printed, "seed {seed}: {printed:?} {fault:?}, not {:?}\n{source}", state.printed);
    }
}
