//! The register code does what the stack code says: the same values, waits, faults and fuel.

use std::collections::BTreeSet;

use crate::harness::Bench;
use crate::{generate, reference};

/// How many programs are tried, unless `RUNEWHEEL_SEEDS` says otherwise.
pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("RUNEWHEEL_SEEDS").map_or(usual, |count| count.parse().expect("a number"))
}

#[test]
fn random_programs_agree_with_the_reference() {
    let bench = Bench::default();
    let mut endings = BTreeSet::new();
    for seed in seeds(4000) {
        let module = generate::module(seed, &bench.interface);
        let program = bench.link(&module).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal:?}"));
        let fuel = if seed % 8 == 0 { seed as i64 % 1000 } else { 10_000 };
        let expected = reference::run(&module, fuel);
        let (found, _) = bench.run(&program, fuel, true);
        assert!(found == expected, "seed {seed}\n{}\nfound    {found:?}\nexpected {expected:?}", program.disassemble());
        endings.insert(found.fault.map_or("no fault".into(), |(message, _)| message));
    }
    // The programs are only worth running if they reach every way to end.
    let faults = ["overflow", "by zero", "fuel", "index", "constant", "initialised", "variant", "wait here", "ticks"];
    for ending in faults.into_iter().chain(["components", "fit in an int", "reached", "no key", "none", "no fault"]) {
        assert!(endings.iter().any(|found| found.contains(ending)), "no program ended with `{ending}`");
    }
}
