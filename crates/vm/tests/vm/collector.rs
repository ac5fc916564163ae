//! No script and no state hash can tell when garbage was collected.

use runewheel_vm::Op::*;
use runewheel_vm::{Fiber, Global, GlobalId, Module, Op, Outcome, Type, TypeId};

use crate::generate;
use crate::harness::{self, Bench, COLLECT, NAME, OBSERVE, enumeration, function, native, structure};
use crate::lowering::seeds;

const INT: TypeId = TypeId::INT;
const UNIT: TypeId = TypeId::UNIT;
const TOP: runewheel_vm::Label = runewheel_vm::Label(0);

/// The type of a value that has one of every kind of reference, each inside the last, and the code that makes it.
fn nest(module: &mut Module, letter: char) -> (TypeId, Vec<Op>) {
    let string = TypeId::STRING;
    let map = module.types.intern(Type::Map(string, string));
    let optional = module.types.intern(Type::Optional(map));
    let variant = enumeration(module, &[&[], &[INT, optional]]);
    let record = structure(module, &[TypeId::UNIT, variant]);
    let list = module.types.intern(Type::List(record));
    let text = [Int(letter as i64), native(module, "character", &[INT], string)];
    let set = native(module, "#set", &[string, map, string], UNIT);
    let maker = [&[Map(map)], &text[..], &[Load(0)], &text, &[set, Pop(1), Pack(optional), Return]].concat();
    let maker = function(module, &[], optional, &maker);
    (list, vec![Int(0), List(list), Pack(UNIT), Int(7), Call(maker), Variant(variant, 1), Struct(record), Append])
}

/// What `nest` makes of `A`.
const NEST: &str =
    r#"Parts([Parts([Parts([]), Variant(1, [Int(7), Optional(Some(Map([(String("A"), String("A"))])))])])])"#;

/// Makes a nest, runs `between` and makes another where the first would lie if it were freed. Gives the first.
fn survivor(between: impl FnOnce(&mut Module, TypeId) -> Vec<Op>) -> std::string::String {
    let bench = Bench::default();
    let mut module = harness::module();
    let (ty, kept) = nest(&mut module, 'A');
    let (_, other) = nest(&mut module, 'B');
    let between = between(&mut module, ty);
    let observe = native(&mut module, OBSERVE, &[ty], UNIT);
    function(&mut module, &[], UNIT, &[kept, between, other, vec![Pop(1), observe, Return]].concat());
    let (mut run, _) = bench.run(&bench.link(&module).unwrap(), 1000, true);
    assert_eq!(run.fault, Option::None);
    run.log.pop().expect("the nest was observed")
}

#[test]
fn what_only_a_register_holds_survives() {
    assert_eq!(survivor(|it, _| vec![native(it, COLLECT, &[], UNIT), Pop(1)]), NEST);
}

#[test]
fn what_only_a_caller_holds_survives() {
    let in_a_call = |it: &mut Module, _| {
        let collect = native(it, COLLECT, &[], UNIT);
        vec![Call(function(it, &[], UNIT, &[collect, Return])), Pop(1)]
    };
    assert_eq!(survivor(in_a_call), NEST);
}

#[test]
fn what_only_a_waiting_fiber_holds_survives() {
    assert_eq!(survivor(|_, _| vec![Declare(NAME), Int(1), Wait]), NEST);
}

#[test]
fn what_only_a_global_holds_survives() {
    let in_a_global = |it: &mut Module, ty| {
        let init = function(it, &[], ty, &[Int(0), List(ty), Return]);
        it.globals.push(Global { name: "kept".into(), ty, constant: false, init });
        vec![StoreGlobal(GlobalId(0)), Int(1), Wait, LoadGlobal(GlobalId(0))]
    };
    assert_eq!(survivor(in_a_global), NEST);
}

#[test]
fn collecting_changes_no_run_and_no_state_hash() {
    let bench = Bench::default();
    for seed in seeds(1000) {
        let program = bench.link(&generate::module(!seed, &bench.interface)).unwrap();
        assert_eq!(bench.run(&program, 10_000, true), bench.run(&program, 10_000, false), "seed {seed}");
    }
}

#[test]
fn a_long_run_collects_by_itself_and_keeps_what_it_holds() {
    let bench = Bench::default();
    let mut module = harness::module();
    let (ty, kept) = nest(&mut module, 'A');
    let (_, garbage) = nest(&mut module, 'B');
    let code = [kept, vec![Int(0), Int(50_000), Label(TOP)], garbage, vec![Pop(1), Step(TOP), Pop(2), Return]];
    let main = function(&mut module, &[], ty, &code.concat());
    let program = bench.link(&module).unwrap();
    bench.with(&program, |cx| {
        let result = cx.call(main, &[]).unwrap().to_vec();
        assert_eq!(format!("{:?}", cx.machine.memory.heap.read(&program, ty, &result).unwrap()), NEST);
        assert!(usize::MAX - *cx.machine.allowance() > 16 << 20);
        assert!(cx.machine.memory.heap.size() < 2 << 20);
    });
}

#[test]
fn between_runs_exactly_what_is_reachable_is_left() {
    let bench = Bench::default();
    let mut module = harness::module();
    let list = module.types.intern(Type::List(INT));
    let one = [Int(0), List(list), Int(5), Append];
    let main =
        function(&mut module, &[], INT, &[&one[..], &[Declare(NAME)], &one, &[Pop(1), Int(1), Wait, Trap]].concat());
    bench.with(&bench.link(&module).unwrap(), |cx| {
        let mut fiber = Fiber::default();
        assert_eq!(cx.start(main, &[], &mut fiber).unwrap(), Outcome::Waits(1));
        cx.host.fibers.push(fiber);
        assert_eq!(cx.machine.memory.heap.size(), 2 * (32 + 8));
        cx.collect();
        assert_eq!(cx.machine.memory.heap.size(), 32 + 8);
        cx.host.fibers.clear();
        cx.collect();
        assert_eq!(cx.machine.memory.heap.size(), 0);
    });
}

#[test]
fn a_large_waiting_fiber_counts_as_allocated() {
    let bench = Bench::default();
    let mut module = harness::module();
    let main =
        function(&mut module, &[], INT, &[[Int(0), Declare(NAME)].repeat(106), vec![Int(1), Wait, Trap]].concat());
    bench.with(&bench.link(&module).unwrap(), |cx| {
        *cx.machine.allowance() = 800;
        assert_eq!(cx.start(main, &[], &mut Fiber::default()).unwrap(), Outcome::Waits(1));
        let fault = cx.start(main, &[], &mut Fiber::default()).unwrap_err();
        assert!(fault.message().starts_with("out of memory"), "{fault}");
    });
}
