//! The register code does what the stack code says: the same values, waits, faults and fuel.

use std::collections::BTreeSet;

use crate::harness::Bench;
use crate::{generate, reference};

/// The seeds of the programs that are tried, unless `RUNEWHEEL_SEEDS` gives others, as a count or as `FIRST..END`.
pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("RUNEWHEEL_SEEDS") else { return 0..usual };
    let (first, end) = given.split_once("..").unwrap_or(("0", &given));
    first.parse().expect("a number")..end.parse().expect("a number")
}

/// The fuel that a seed's program is given. Now and then it is too little.
pub(crate) fn fuel_for(seed: u64) -> i64 {
    if seed.is_multiple_of(8) { seed as i64 % 1000 } else { 10_000 }
}

#[test]
fn random_programs_agree_with_the_reference() {
    let bench = Bench::default();
    let mut endings = BTreeSet::new();
    for seed in seeds(4000) {
        let module = generate::module(seed, &bench.interface);
        let program = bench.link(&module).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal:?}"));
        let fuel = fuel_for(seed);
        let expected = reference::run(&module, fuel);
        let (found, _) = bench.run(&program, fuel, true);
        assert!(found == expected, "seed {seed}\n{}\nfound    {found:?}\nexpected {expected:?}", program.disassemble());
        endings.insert(found.fault.map_or("no fault".into(), |(message, _)| message));
    }
    // The programs are only worth running if they reach every way to end.
    let faults = ["overflow", "by zero", "fuel", "index", "constant", "initialised", "variant", "wait here", "ticks"];
    for ending in
        faults.into_iter().chain(["components", "shift", "fit in an int", "reached", "no key", "none", "no fault"])
    {
        assert!(endings.iter().any(|found| found.contains(ending)), "no program ended with `{ending}`");
    }
}
