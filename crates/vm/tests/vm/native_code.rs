//! Nobody can tell whether native code ran or the interpreter.

use std::sync::Arc;

use runewheel_jit::Jit;
use runewheel_vm::Op::*;
use runewheel_vm::compiled::Timing;
use runewheel_vm::{FunctionId, Module, NativeCode, Program, Type, TypeId};

use crate::harness::{self, Bench, Collecting, NAME, OBSERVE, Options, function, native};
use crate::lowering::{fuel_for, seeds};
use crate::{generate, reference};

const INT: TypeId = TypeId::INT;
const TOP: runewheel_vm::Label = runewheel_vm::Label(0);

fn linked(bench: &Bench, module: &Module) -> Arc<Program> {
    Arc::new(bench.link(module).unwrap())
}

#[test]
fn random_programs_agree_with_the_reference_and_the_interpreter() {
    let bench = Bench::default();
    for seed in seeds(600) {
        let module = generate::module(seed, &bench.interface);
        let program = linked(&bench, &module);
        // In a third of the programs, some functions are left to the interpreter.
        let is_trusted = |function: FunctionId| !seed.is_multiple_of(3) || ((seed / 3) >> function.0) & 1 == 0;
        let code = Jit::new(&program, Timing::Eager, is_trusted).unwrap();
        for function in (0..module.functions.len()).map(FunctionId::at) {
            assert_eq!(code.has(function), is_trusted(function), "seed {seed}: {function:?}");
        }
        let expected = reference::run(&module, fuel_for(seed));
        let scarce = seed as usize % 2000;
        for (collecting, allowance) in
            [(Collecting::Never, usize::MAX), (Collecting::Always, usize::MAX), (Collecting::Never, scarce)]
        {
            let options = Options { fuel: fuel_for(seed), collecting, allowance, native_code: Option::None };
            let found = bench.run_with(&program, Options { native_code: Some(&code), ..options });
            let listing = || program.disassemble();
            assert!(allowance == scarce || found.0 == expected, "seed {seed}\n{}\n{found:?}\n{expected:?}", listing());
            let interpreted = bench.run_with(&program, options);
            assert!(found == interpreted, "seed {seed}\n{}\n{found:?}\n{interpreted:?}", listing());
        }
    }
}

/// Runs a module's last function both ways, and gives its log and its fault.
#[track_caller]
fn agreed(module: &Module, timing: Timing, fuel: i64) -> (Vec<std::string::String>, Option<std::string::String>) {
    let bench = Bench::default();
    let program = linked(&bench, module);
    let code = Jit::new(&program, timing, |_| true).unwrap();
    let options = Options { fuel, ..Options::default() };
    let found = bench.run_with(&program, Options { native_code: Some(&code), ..options });
    assert_eq!(found, bench.run_with(&program, options));
    assert!(code.has(FunctionId(0)));
    (found.0.log, found.0.fault.map(|it| it.0))
}

#[test]
fn a_loop_that_is_running_becomes_native() {
    let mut module = harness::module();
    let observe = native(&mut module, OBSERVE, &[INT], TypeId::UNIT);
    let add = [Load(0), Load(1), Add, Store(0)];
    let code =
        [&[Int(0), Declare(NAME), Int(0), Int(100_000), Label(TOP)], &add[..], &[Step(TOP), Load(0), observe, Return]];
    function(&mut module, &[], TypeId::UNIT, &code.concat());
    assert_eq!(agreed(&module, Timing::Blocking, i64::MAX).0, ["Int(4999950000)"]);
    assert!(agreed(&module, Timing::Blocking, 400_003).1.unwrap().starts_with("out of fuel"));
}

#[test]
#[expect(clippy::disallowed_types, reason = "only a new thread has a stack of a known size")]
fn recursion_goes_exactly_as_deep_on_a_small_stack() {
    // With many locals it is the machine's stack that runs out, and otherwise the number of calls.
    let fault = |locals: usize, depth: i64| {
        let mut module = harness::module();
        let down = [
            Load(0),
            Int(0),
            Gt,
            JumpIf(TOP),
            Int(0),
            Return,
            Label(TOP),
            Load(0),
            Int(1),
            Sub,
            Call(FunctionId(0)),
            Return,
        ];
        let down = function(&mut module, &[INT], INT, &[[Int(7), Declare(NAME)].repeat(locals), down.into()].concat());
        function(&mut module, &[], INT, &[Int(depth), Call(down), Return]);
        let small = std::thread::Builder::new().stack_size(256 << 10);
        small.spawn(move || agreed(&module, Timing::Eager, i64::MAX).1.is_some()).unwrap().join().unwrap()
    };
    assert_eq!([19_997, 19_998, 19_999].map(|depth| fault(0, depth)), [false, false, true]);
    assert_eq!([5216, 5217].map(|depth| fault(200, depth)), [false, true]);
}

#[test]
fn division_by_any_constant_is_exact() {
    let divisors =
        (1..70).chain([255, 641, 1000, 65_537, 1_000_003, (1 << 31) - 1, (1 << 32) - 1, 1 << 40, i64::MAX - 1]);
    for divisor in divisors {
        let mut module = harness::module();
        let observe = native(&mut module, OBSERVE, &[INT], TypeId::UNIT);
        let divide = function(
            &mut module,
            &[INT, INT],
            TypeId::UNIT,
            &[Load(0), Load(1), Div, observe, Load(0), Load(1), Rem, observe, Return],
        );
        let multiple = i64::MAX / divisor * divisor;
        let numbers =
            [0, 1, divisor - 1, divisor, multiple - 1, multiple, i64::MAX].into_iter().flat_map(|it| [it, -it, !it]);
        let calls = numbers.clone().flat_map(|number| [Int(number), Int(divisor), Call(divide), Pop(1)]);
        function(&mut module, &[], INT, &Vec::from_iter(calls.chain([Int(0), Return])));
        let expected =
            numbers.flat_map(|it| [it.div_euclid(divisor), it.rem_euclid(divisor)]).map(|it| format!("Int({it})"));
        assert_eq!(agreed(&module, Timing::Eager, i64::MAX).0, Vec::from_iter(expected));
    }
}

#[test]
fn a_forged_value_never_leads_outside_the_machine() {
    let bench = Bench::default();
    let mut module = harness::module();
    let record = harness::structure(&mut module, &[TypeId::VEC3; 40]);
    let list = module.types.intern(Type::List(INT));
    let callable = module.types.intern(Type::Function(vec![], INT));
    let map = module.types.intern(Type::Map(INT, INT));
    let get = native(&mut module, "#get", &[map, INT], INT);
    let uses = [
        function(&mut module, &[record], TypeId::VEC3, &[Load(0), GetField(2), Return]),
        function(&mut module, &[record], INT, &[Load(0), GetField(1), Load(0), SetField(39), Int(0), Return]),
        function(&mut module, &[list], INT, &[Load(0), Int(0), GetIndex, Return]),
        function(&mut module, &[list], list, &[Load(0), Int(0), Append, Return]),
        function(&mut module, &[callable], INT, &[Load(0), CallValue, Return]),
        function(&mut module, &[map], INT, &[Load(0), Int(0), get, Return]),
    ];
    let program = linked(&bench, &module);
    let code = Jit::new(&program, Timing::Eager, |_| true).unwrap();
    for (function, forged) in
        uses.into_iter().flat_map(|it| [1 << 20, u32::MAX.into(), u64::MAX].map(|forged| (it, forged)))
    {
        // The interpreter, which checks every index, is handed the value and panics.
        let run = || bench.with_code(&program, Some(&code), |cx| cx.call(function, &[forged]).map(drop));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err(), "{function:?} took {forged}");
    }
}

#[test]
fn a_natives_panic_passes_through_native_code() {
    let bench = Bench::default();
    let mut module = harness::module();
    let len = native(&mut module, ".len", &[TypeId::STRING], INT);
    let inner =
        function(&mut module, &[TypeId::STRING], INT, &[Int(0), Int(2), Label(TOP), Step(TOP), Load(0), len, Return]);
    let outer = function(&mut module, &[TypeId::STRING], INT, &[Load(0), Call(inner), Return]);
    let program = linked(&bench, &module);
    let code = Jit::new(&program, Timing::Eager, |_| true).unwrap();
    let run = || bench.with_code(&program, Some(&code), |cx| cx.call(outer, &[1000]).map(drop));
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_err();
    assert!(payload.downcast_ref::<std::string::String>().unwrap().contains("the index is 1000"));
}
