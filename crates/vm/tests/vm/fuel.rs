//! Fuel to the unit. A limit must strike at the same place in every release, however the code is lowered.

use runewheel_vm::Op::*;
use runewheel_vm::{FunctionId, Module, Op, Type, TypeId};

use crate::harness::{self, Bench, NAME, function, native};

const INT: TypeId = TypeId::INT;
const TOP: runewheel_vm::Label = runewheel_vm::Label(0);

/// The last function ends with exactly `expected` fuel, and faults with one less.
#[track_caller]
fn costs<const N: usize>(expected: i64, code: impl FnOnce(&mut Module) -> [Op; N]) {
    let bench = Bench::default();
    let mut module = harness::module();
    let code = code(&mut module);
    function(&mut module, &[], INT, &code);
    let program = bench.link(&module).unwrap();
    let (enough, _) = bench.run(&program, expected + 1000, false);
    assert_eq!((enough.fault, expected + 1000 - enough.fuel_left), (Option::None, expected));
    assert_eq!(bench.run(&program, expected, false).0.fault, Option::None);
    let (message, _) = bench.run(&program, expected - 1, false).0.fault.expect("a fault");
    assert!(message.starts_with("out of fuel"), "{message}");
}

#[test]
fn a_call_costs_all_of_the_function_even_what_it_skips() {
    costs(2, |_| [Int(1), Return]);
    costs(6, |_| [Bool(true), JumpIf(TOP), Int(1), Return, Label(TOP), Int(2), Declare(NAME), Return]);
    costs(4 + 2 * 2, |it| {
        let one = function(it, &[], INT, &[Int(1), Return]);
        [Call(one), Call(one), Add, Return]
    });
}

#[test]
fn a_backward_jump_costs_what_it_goes_back_over() {
    costs(6 + 9 * 3, |_| [Int(0), Int(10), Label(TOP), Int(1), Pop(1), Step(TOP), Return]);
}

#[test]
fn resuming_costs_every_waiting_call_again() {
    costs(2 * (4 + 2), |it| [CallWaiting(function(it, &[], INT, &[Int(1), Wait, Int(7), Return])), Return]);
}

#[test]
fn natives_and_allocations_cost_eight_and_a_fork_thirty_two() {
    costs(2 + 8, |it| [Int(-1), native(it, "abs", &[INT], INT), Return]);
    costs(2 + 8 + 8, |it| {
        let list = it.types.intern(Type::List(INT));
        [Int(0), List(list), native(it, ".len", &[list], INT), Return]
    });
    costs(2 + 32 + 2, |it| [Fork(function(it, &[], INT, &[Int(1), Return])), Int(0), Return]);
}

#[test]
fn a_native_pays_for_the_text_that_it_reads() {
    costs(2 + 8 + 50, |it| {
        it.strings[NAME.index()] = "x".repeat(400);
        [String(NAME), native(it, ".len", &[TypeId::STRING], INT), Return]
    });
}

#[test]
fn endless_code_ends_in_a_located_fault() {
    let ending = |code: &[Op]| {
        let bench = Bench::default();
        let mut module = harness::module();
        function(&mut module, &[], TypeId::FIBER, code);
        bench.run(&bench.link(&module).unwrap(), 1_000_000, false).0.fault.expect("a fault")
    };
    let too_deep = "calls are nested too deeply: is this an endless recursion?".to_owned();
    assert_eq!(ending(&[Label(TOP), Jump(TOP)]), ("out of fuel: the script ran too long without waiting".into(), 2));
    assert_eq!(ending(&[Call(FunctionId(0)), Return]), (too_deep.clone(), 1));
    assert_eq!(ending(&[Fork(FunctionId(0)), Return]), (too_deep, 1));
}
