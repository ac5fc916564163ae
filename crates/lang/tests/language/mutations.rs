//! Damages the test scripts at random. The compiler must not panic, and the verifier must accept all that it does.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::chance::{Chance, rounds};
use crate::host::Game;
use crate::scripts::load;

/// Expressions and statements that are awkward wherever they stand.
const AWKWARD: &[&str] = &[
    "return",
    "break",
    "continue",
    "none",
    "()",
    "[]",
    "{}",
    "1",
    "0.5",
    "\"a\"",
    "true",
    "wait(1)",
    "fail(\"\")",
    "loop {}",
    "(return)",
    "(break)",
    "{ wait(1); 1 }",
    "[return]",
    "(1, none)",
    "self",
    "main",
    "_",
    "0..2",
    "if true { return } else { 1 }",
    "if false { 1 } else { none }",
    "match 1 { 1 => break, _ => 2 }",
    "{ let n = 1; n }",
    "[1].first() ?? continue",
    "[1].map(|n| n)",
    "fork main()",
    "[(); 2]",
];

fn is_word(token: &str) -> bool {
    token.starts_with(|it: char| it.is_alphanumeric() || it == '_')
}

/// Splits source into words and single characters, without comments.
fn tokens(source: &str) -> Vec<String> {
    let mut tokens = Vec::<String>::new();
    for next in source.lines().flat_map(|line| line.split("//").next().unwrap_or("").chars().chain(['\n'])) {
        match tokens.last_mut() {
            Some(last) if is_word(last) && is_word(next.encode_utf8(&mut [0; 4])) => last.push(next),
            _ => tokens.push(next.into()),
        }
    }
    tokens
}

/// Changes tokens at random. Most changes put a word for a word, since those may get past the parser.
fn mutate(tokens: &mut Vec<String>, chance: &mut Chance) {
    let words = Vec::from_iter((0..tokens.len()).filter(|&at| is_word(&tokens[at])));
    let ends = Vec::from_iter((0..tokens.len()).filter(|&at| tokens[at] == "\n"));
    if words.is_empty() || ends.is_empty() {
        return;
    }
    let word = *chance.pick(&words);
    let any = chance.below(tokens.len());
    match chance.below(12) {
        0 => _ = tokens.remove(any),
        1 => tokens.insert(any, chance.pick(tokens).clone()),
        2 => tokens.truncate(any),
        3..6 => tokens[word] = tokens[*chance.pick(&words)].clone(),
        6..9 => tokens[word] = (*chance.pick(AWKWARD)).into(),
        9 => tokens[word] = format!("(if true {{ {} }} else {{ {} }})", tokens[word], chance.pick(AWKWARD)),
        10 => tokens.insert(*chance.pick(&ends), format!("; {}", chance.pick(AWKWARD))),
        _ => {
            let line =
                tokens[*chance.pick(&ends) + 1..].iter().take_while(|&it| it != "\n").cloned().collect::<String>();
            tokens.insert(*chance.pick(&ends), format!("\n{line}"));
        }
    }
}

/// Compiles and runs `source`, and tells whether it was accepted.
fn attempt(game: &Game, source: &str) -> bool {
    let Ok(module) = game.compile(source) else { return false };
    game.run(&game.link(module).expect("the verifier refused what the checker accepted"), 20_000);
    true
}

/// Tries mutants of the scripts in `folders`, and returns the share of them that compile.
fn search(folders: &[&str]) -> f64 {
    let rounds = rounds(2500);
    let scripts = Vec::from_iter(folders.iter().flat_map(|folder| load(folder)).map(|script| tokens(&script.source)));
    let (game, mut accepted) = (Game::new(), 0);
    for seed in 0..rounds {
        let mut chance = Chance(seed);
        let mut tokens = chance.pick(&scripts).clone();
        (0..=chance.below(5) / 3).for_each(|_| mutate(&mut tokens, &mut chance));
        let source = tokens.concat();
        let attempt = catch_unwind(AssertUnwindSafe(|| attempt(&game, &source)));
        accepted += u32::from(attempt.unwrap_or_else(|_| panic!("seed {seed} failed:\n{source}")));
    }
    f64::from(accepted) / rounds as f64
}

#[test]
fn mutants_of_good_scripts_are_refused_or_verified() {
    let share = search(&["runs", "library"]);
    assert!(share > 0.05, "only {share} of the mutants reach the verifier");
}

#[test]
fn mutants_of_bad_scripts_are_refused_or_verified() {
    let share = search(&["errors"]);
    assert!(share < 0.5, "{share} of the mutants have lost their mistakes");
}
