//! Bytecode files: format 1 stays as it is, and no damage or forgery gets further than a refusal or a fault.

use runewheel_vm::{
    Behaviour, ComponentId, Field, FunctionId, Global, GlobalId, ImportId, Label, Module, Op, RecordType, StringId,
    Type, TypeId,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::generate;
use crate::harness::{self, Bench, NAME, OBSERVE, Rng, enumeration, function, native, structure};
use crate::lowering::seeds;

/// [`one_of_everything`], as the first release wrote it. It never changes; a new format gets a new file.
const FORMAT_1: &[u8] = include_bytes!("format-1.spellc");

/// Every instruction of format 1, with this in each operand.
#[rustfmt::skip]
fn first_ops(n: u32) -> Vec<Op> {
    use Op::*;
    let ty = TypeId(n);
let id = FunctionId(n);
let global = GlobalId(n);
let label = runewheel_vm::Label(n);
    vec![
        Int(-i64::from(n)), Float(n.into()), Bool(n > 0), String(StringId(n)), Color(n), Name(ty, StringId(n)),
        Function(id), None(ty), Declare(StringId(n)), Load(n), Store(n), Pop(n), Slide(n), LoadGlobal(global),
        StoreGlobal(global), Add, Sub, Mul, Div, Rem, Neg, Not, Eq, Ne, Lt, Le, Gt, Ge, Pack(ty), Member(n), With(n),
        Struct(ty), Variant(ty, n), Tag, Payload(n), GetField(n), SetField(n), SetFieldMember(n, n),
        Sibling(ComponentId(n)), List(ty), Append, GetIndex, SetIndex, Map(ty), Label(label), Jump(label),
        JumpIf(label), JumpUnless(label), JumpIfNone(label), Step(label), Each(label), Call(id), CallValue,
        CallWaiting(id), CallValueWaiting, CallNative(ImportId(n)), Fork(id), Wait, Return, Trap,
    ]
}

fn every_op(n: u32) -> Vec<Op> {
    [first_ops(n), vec![Op::Try(Label(n)), Op::Closure(FunctionId(n), TypeId(n))]].concat()
}

/// A module with every instruction of the first release, every kind of type and an entry in every table. It observes 54.
fn one_of_everything() -> Module {
    let mut module = harness::module();
    let int = TypeId::INT;
    let unit = TypeId::UNIT;
    let health = ComponentId(0);
    let init = function(&mut module, &[], int, &[Op::Int(45), Op::Return]);
    module.globals.push(Global { name: "health".into(), ty: int, constant: true, init });
    let field = Field { name: "points".into(), ty: int, constant: false, default: Some(init) };
    module.types.components.push(RecordType { name: "Health".into(), fields: vec![field], hosted: false });
    structure(&mut module, &[int]);
    enumeration(&mut module, &[&[], &[int]]);
    let [this, event, ..] = [
        Type::Component(health),
        Type::Event("hit".into(), vec![int]),
        Type::Range(int),
        Type::Optional(int),
        Type::List(int),
        Type::Map(int, unit),
        Type::Function(vec![int], unit),
        Type::Name("Breed".into()),
        Type::Settings(health, vec![(0, int)]),
    ]
    .map(|ty| module.types.intern(ty));
    // What follows a `Trap` is stored but not verified.
    let unreachable = first_ops(300).into_iter().filter(|op| !matches!(op, Op::Label(_)));
    let code: Vec<_> = [Op::Label(Label(0)), Op::Trap].into_iter().chain(unreachable).collect();
    let handler = function(&mut module, &[this, int], unit, &code);
    module.behaviours.push(Behaviour { component: health, needs: vec![health], handlers: vec![(event, handler)] });
    let observe = native(&mut module, OBSERVE, &[int], unit);
    let code = [Op::LoadGlobal(GlobalId(0)), Op::Declare(NAME), Op::Load(0), Op::Int(9), Op::Add, observe, Op::Return];
    let main = function(&mut module, &[], unit, &code);
    module.tests.push(("it heals".into(), main));
    module
}

/// Gives changed bytes the checksum that they should have.
fn reseal(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.len() - 8);
    bytes.extend(xxh3_64(bytes).to_le_bytes());
}

fn refusal(bytes: &[u8]) -> String {
    Module::from_bytes(bytes).expect_err("the file was read").message
}

#[test]
fn format_1_is_still_read_and_run() {
    let bench = Bench::default();
    let module = Module::from_bytes(FORMAT_1).unwrap();
    let program = bench.link(&module).unwrap();
    assert_eq!(bench.run(&program, 100, false).0.log, ["Int(54)"]);
    assert_eq!(program.disassemble(), bench.link(&one_of_everything()).unwrap().disassemble());
}

#[test]
fn format_1_is_still_what_is_written() {
    assert_eq!(one_of_everything().to_bytes(), FORMAT_1);
}

#[test]
fn the_manual_lists_every_instruction_under_its_code() {
    let manual = include_str!("../../../../docs/bytecode.md");
    for op in every_op(0).into_iter().chain([Op::Try(Label(0)), Op::Closure(FunctionId(0), TypeId(0))]) {
        let code = postcard::to_allocvec(&op).unwrap()[0];
        let debug = format!("{op:?}");
        let row = format!("\n| {code} | `{}`", debug.split('(').next().unwrap());
        assert!(manual.contains(&row), "no row starts with {row}");
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_noticed() {
    for at in 0..FORMAT_1.len() {
        assert!(Module::from_bytes(&FORMAT_1[..at]).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut bytes = FORMAT_1.to_vec();
            bytes[at] ^= 1 << bit;
            assert!(Module::from_bytes(&bytes).is_err(), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn a_refusal_says_what_is_wrong_with_the_file() {
    let forged = |change: fn(&mut Vec<u8>)| {
        let mut bytes = harness::module().to_bytes();
        change(&mut bytes);
        reseal(&mut bytes);
        refusal(&bytes)
    };
    assert_eq!(refusal(b"fn main() {}"), "this is not Spell bytecode");
    assert_eq!(refusal(&FORMAT_1[..100]), "the bytecode is damaged or cut short");
    assert_eq!(
        forged(|bytes| bytes[8] = 2),
        "the bytecode is of format 2, from a newer Runewheel; this one reads format 1"
    );
    assert_eq!(forged(|bytes| bytes.push(0)), "the bytecode is invalid: it cannot be decoded");
    // A count of 2^62 files must not be allocated for.
    let huge_count = |bytes: &mut Vec<u8>| _ = bytes.splice(12..13, [0xff; 8].into_iter().chain([0x3f]));
    assert_eq!(forged(huge_count), "the bytecode is invalid: it cannot be decoded");
    let float_first = |bytes: &mut Vec<u8>| {
        let types = bytes.windows(4).position(|it| it == [9, 0, 1, 2]).expect("the nine basic types");
        bytes.swap(types + 1, types + 2);
    };
    assert_eq!(forged(float_first), "the bytecode is invalid: its types are out of order");
}

/// Links and runs a module that may be anything, and tells whether it got as far as running.
fn try_to_run(bench: &Bench, module: &Module) -> bool {
    let Ok(program) = bench.link(module) else { return false };
    assert!(program.disassemble().ends_with('\n'));
    let collected = bench.run(&program, 5000, true);
    let kept = bench.run(&program, 5000, false);
    assert_eq!(collected, kept);
    true
}

#[test]
fn a_forged_file_is_refused_or_runs_safely() {
    let bench = Bench::default();
    let mut ran = 0;
    let mut refused = 0;
    for seed in seeds(500) {
        let original =
            if seed % 4 == 0 { FORMAT_1.into() } else { generate::module(seed, &bench.interface).to_bytes() };
        let mut rng = Rng(seed);
        for _ in 0..20 {
            let mut bytes = original.clone();
            for _ in 0..1 + rng.below(2) {
                // The tables come first and are short, so they get a share of their own.
                let reach = if rng.one_in(2) { 200 } else { usize::MAX };
                let at = 12 + rng.below(reach.min(bytes.len() - 20));
                match rng.below(8) {
                    0 => _ = bytes.remove(at),
                    1 => bytes.insert(at, rng.below(256) as u8),
                    2 => bytes[at] = rng.below(256) as u8,
                    _ => bytes[at] = rng.below(16) as u8,
                }
            }
            reseal(&mut bytes);
            let runs = Module::from_bytes(&bytes).is_ok_and(|module| try_to_run(&bench, &module));
            *if runs { &mut ran } else { &mut refused } += 1;
        }
    }
    assert!(ran > 500 && refused > 500, "{ran} ran and {refused} were refused");
}

#[test]
fn forged_code_is_refused_or_runs_safely() {
    let bench = Bench::default();
    let mut ran = 0;
    let mut refused = 0;
    for seed in seeds(500) {
        let original = generate::module(seed, &bench.interface);
        let mut rng = Rng(seed);
        for _ in 0..20 {
            let mut module = original.clone();
            let function = rng.below(module.functions.len());
            let code = &mut module.functions[function].code;
            let at = rng.below(code.len());
            let other = rng.below(code.len());
            let operand = if rng.one_in(20) { u32::MAX } else { rng.below(14) as u32 };
            match rng.below(6) {
                0 => _ = code.remove(at),
                1 => code.swap(at, other),
                2 => code[at] = code[other],
                3 => code.insert(at, (rng.pick(&every_op(operand)), code[at].1)),
                _ => {
                    let same_kind = |op: &Op| std::mem::discriminant(op) == std::mem::discriminant(&code[at].0);
                    code[at].0 = every_op(operand).into_iter().find(same_kind).expect("every instruction is there");
                }
            }
            *if try_to_run(&bench, &module) { &mut ran } else { &mut refused } += 1;
        }
    }
    assert!(ran > 500 && refused > 500, "{ran} ran and {refused} were refused");
}
