//! Each way in which the verifier refuses a module, with the smallest module that shows it.

use runewheel_vm::Op::*;
use runewheel_vm::{
    Behaviour, ComponentId, EnumId, Field, FileId, FunctionId, Global, GlobalId, ImportId, MAX_FIELDS, Module, Op,
    Program, RecordType, StringId, StructId, Type, TypeId,
};

use crate::harness::{self, Bench, NAME, enumeration, function, native, structure};

const INT: TypeId = TypeId::INT;
const UNIT: TypeId = TypeId::UNIT;
const NO_TYPE: TypeId = TypeId(999_999);
const L: runewheel_vm::Label = runewheel_vm::Label(0);
const F: FunctionId = FunctionId(0);

/// The module that `build` makes is refused with a message that has `expected` in it.
#[track_caller]
fn refused<T>(expected: &str, build: impl FnOnce(&mut Module) -> T) {
    let mut module = harness::module();
    build(&mut module);
    let refusal = Bench::default().link(&module).expect_err("the module was accepted");
    assert!(refusal.message.contains(expected), "`{}` does not say `{expected}`", refusal.message);
}

/// The code that `code` gives is refused as the body of a function from nothing to an int.
#[track_caller]
fn refused_with<const N: usize>(expected: &str, code: impl FnOnce(&mut Module) -> [Op; N]) {
    refused(expected, |module| {
        let code = code(module);
        function(module, &[], INT, &code)
    });
}

#[track_caller]
fn refused_code<const N: usize>(expected: &str, code: [Op; N]) {
    refused_with(expected, |_| code);
}

fn list_of(module: &mut Module, element: TypeId) -> TypeId {
    module.types.intern(Type::List(element))
}

fn tuple_of(module: &mut Module, member: TypeId, count: usize) -> TypeId {
    module.types.intern(Type::Tuple(vec![member; count]))
}

/// A script's component with one int.
fn component(module: &mut Module, constant: bool) -> TypeId {
    let field = Field { name: "points".into(), ty: INT, constant, default: Option::None };
    module.types.components.push(RecordType { name: "Health".into(), fields: vec![field], hosted: false });
    module.types.intern(Type::Component(ComponentId(0)))
}

fn global(module: &mut Module, ty: TypeId, constant: bool) {
    let init = function(module, &[], INT, &[Int(1), Return]);
    module.globals.push(Global { name: "g".into(), ty, constant, init });
}

#[test]
fn a_refusal_names_the_function_and_the_line() {
    let mut module = harness::module();
    function(&mut module, &[], INT, &[Int(1), Bool(true), Add, Return]);
    let refusal = Bench::default().link(&module).unwrap_err();
    assert_eq!(refusal.message, "in `f0`: Add does not take int and bool");
    assert_eq!(refusal.span.map(|span| span.line), Some(3));
}

#[test]
fn the_stack_cannot_underflow() {
    refused_code("the stack is empty", [Return]);
    refused_code("the stack is empty", [Int(1), Add]);
    refused_code("the stack is empty", [Int(1), Pop(u32::MAX)]);
    refused_code("the stack is empty", [Int(1), Slide(1)]);
    refused_code("the stack is empty", [Declare(NAME)]);
    refused_code("no such entry", [Int(1), Load(1)]);
    refused_code("no such entry", [Int(1), Store(1)]);
    refused_code("stored in itself", [Int(1), Store(0)]);
}

#[test]
fn operands_are_held_to_the_limit_and_locals_do_not_count() {
    let bench = Bench::default();
    let mut module = harness::module();
    function(&mut module, &[INT; 3], INT, &[Int(1), Declare(NAME), Int(2), Int(3), Add, Return]);
    assert!(Program::link(module.clone(), &bench.interface, 2).is_ok());
    let refusal = Program::link(module, &bench.interface, 1).unwrap_err();
    assert!(refusal.message.contains("more than 1 operands"), "{refusal:?}");
    refused_code("more than 128 operands", [Int(1); 129]);
}

#[test]
fn a_frame_has_a_bounded_size() {
    refused("too many locals", |it| function(it, &[], INT, &[Int(1), Declare(NAME)].repeat(4097)));
    refused("too many locals", |it| function(it, &[], INT, &[Pack(UNIT), Declare(NAME)].repeat(4097)));
}

#[test]
fn a_small_module_cannot_lower_to_a_huge_program() {
    refused("too many large values", |it| {
        let wide = tuple_of(it, INT, 250);
        function(it, &[wide, wide], INT, &[Load(0), Store(1)].repeat(10_000))
    });
}

#[test]
fn every_id_in_an_instruction_exists() {
    refused_code("no such string", [String(StringId(9))]);
    refused_code("no such string", [Int(1), Declare(StringId(9))]);
    refused_code("no such string", [Name(INT, StringId(9))]);
    refused_code("no such global", [LoadGlobal(GlobalId(0))]);
    refused_code("no such global", [Int(1), StoreGlobal(GlobalId(0))]);
    refused_code("no such native", [CallNative(ImportId(0))]);
    for op in [Function, Call, CallWaiting, Fork] {
        refused_code("no such function", [op(FunctionId(9))]);
    }
    for op in [None, Pack, Struct, List, Map, |ty| Variant(ty, 0), |ty| Name(ty, NAME)] {
        refused_code("no such type", [Int(1), op(NO_TYPE)]);
    }
    refused_code("the function's type is not in the table", [Function(F)]);
    refused_with("no such variant", |it| [Variant(enumeration(it, &[&[]]), 1)]);
    refused_with("no such variant", |it| [Variant(enumeration(it, &[&[]]), 0), Payload(1)]);
    refused_with("no such field", |it| [Struct(structure(it, &[])), GetField(0)]);
    refused_code("has no such member", [Int(1), Member(0)]);
    refused_code("has no such member", [Pack(UNIT), Int(1), With(0)]);
    refused_with("has no such member", |it| [Int(1), Int(1), Struct(structure(it, &[INT])), SetFieldMember(0, 0)]);
    refused_with("this host has no type `Breed`", |it| [Name(it.types.intern(Type::Name("Breed".into())), NAME)]);
    refused("no such component", |it| {
        let health = component(it, false);
        function(it, &[health], INT, &[Load(0), Sibling(ComponentId(9))])
    });
}

#[test]
fn a_number_cannot_be_taken_for_a_reference() {
    refused_code("expected a list, found int", [Int(1), Int(0), GetIndex]);
    refused_code("expected a list, found int", [Int(1), Int(1), Int(0), SetIndex]);
    refused_code("expected a list, found int", [Int(1), Int(0), Append]);
    refused_code("expected a list, found int", [Int(1), Int(0), Each(L)]);
    refused_code("expected a struct or a component", [Int(1), GetField(0)]);
    refused_code("expected a struct or a component", [Int(1), Int(1), SetField(0)]);
    refused_code("expected an enum", [Int(1), Tag]);
    refused_code("expected an enum", [Int(1), Payload(0)]);
    refused_code("expected a function", [Int(1), CallValue]);
    refused_code("expected a component", [Int(1), Sibling(ComponentId(0))]);
    refused_code("expected an optional", [Int(1), JumpIfNone(L)]);
    refused_code("expected string, found int", [String(NAME), Int(1), Store(0)]);
    refused_code("expected int, found string", [String(NAME), Return]);
}

#[test]
fn an_instruction_that_makes_a_value_names_its_kind_of_type() {
    refused_code("expected an optional", [None(INT)]);
    refused_code("expected a type with members", [Pack(INT)]);
    refused_code("expected a struct", [Struct(INT)]);
    refused_code("expected an enum", [Variant(INT, 0)]);
    refused_code("expected a list", [Int(0), List(INT)]);
    refused_code("expected a map", [Map(INT)]);
    refused_code("expected a type of names", [Name(INT, NAME)]);
}

#[test]
fn parts_and_arguments_have_their_declared_types() {
    const WRONG: &str = "expected int, found bool";
    refused_with(WRONG, |it| [Bool(true), Pack(tuple_of(it, INT, 1))]);
    refused_with(WRONG, |it| [Int(1), Pack(tuple_of(it, INT, 1)), Bool(true), With(0)]);
    refused_with(WRONG, |it| [Bool(true), Struct(structure(it, &[INT]))]);
    refused_with(WRONG, |it| [Bool(true), Int(1), Struct(structure(it, &[INT])), SetField(0)]);
    refused_with(WRONG, |it| [Bool(true), Variant(enumeration(it, &[&[INT]]), 0)]);
    refused_with(WRONG, |it| [Bool(true), List(list_of(it, INT))]);
    refused_with(WRONG, |it| [Int(0), List(list_of(it, INT)), Bool(true), Append]);
    refused_with(WRONG, |it| [Int(0), List(list_of(it, INT)), Bool(true), GetIndex]);
    refused_with(WRONG, |it| [Bool(true), Int(0), List(list_of(it, INT)), Int(0), SetIndex]);
    refused_with(WRONG, |it| [Bool(true), native(it, "abs", &[INT], INT)]);
    refused_with(WRONG, |it| [Bool(true), native(it, "string", &[INT], TypeId::STRING)]);
    refused_with(WRONG, |it| [Bool(true), Call(function(it, &[INT], INT, &[Return]))]);
    refused_with(WRONG, |it| [Bool(true), Fork(function(it, &[INT], INT, &[Return]))]);
    refused_code(WRONG, [Bool(true), Wait]);
    refused_code(WRONG, [Int(1), Bool(true), Label(L), Step(L)]);
}

#[test]
fn operators_take_only_their_types() {
    refused_code("Add does not take int and float", [Int(1), Float(1.0), Add]);
    refused_code("Rem does not take vec2 and vec2", [Float(1.0), Float(1.0), Pack(TypeId::VEC2), Load(0), Rem]);
    refused_code("Add does not take vec2 and float", [Float(1.0), Float(1.0), Pack(TypeId::VEC2), Float(1.0), Add]);
    refused_code("expected a number or a vector", [Bool(true), Neg]);
    refused_code("expected bool", [Int(1), Not]);
    refused_code("expected bool", [Int(1), JumpIf(L)]);
    refused_code("Lt does not take bool", [Bool(true), Bool(true), Lt]);
    refused_code("Eq does not take string", [String(NAME), String(NAME), Eq]);
    refused_code("expected int, found float", [Float(1.0), Int(1), Eq]);
}

#[test]
fn constants_cannot_be_set() {
    refused("a constant cannot be set", |it| {
        global(it, INT, true);
        function(it, &[], INT, &[Int(1), StoreGlobal(GlobalId(0))])
    });
    refused("a constant cannot be set", |it| {
        let health = component(it, true);
        function(it, &[health], INT, &[Int(1), Load(0), SetField(0)])
    });
}

#[test]
fn control_cannot_go_astray() {
    refused_code("has no code", []);
    refused_code("runs past its end", [Int(1)]);
    refused_code("a jump has no label", [Jump(L)]);
    refused_code("a label stands twice", [Label(L), Label(L)]);
    refused_code("cannot go back", [Label(L), Bool(true), JumpIf(L)]);
    refused_code("a step must go back", [Int(0), Int(1), Step(L), Label(L)]);
    let (start, skipped) = (L, runewheel_vm::Label(1));
    refused_code("cannot go back", [Jump(start), Label(skipped), Label(start), Jump(skipped)]);
}

#[test]
fn every_way_to_a_label_has_the_same_stack() {
    const DIFFERS: &str = "the stack differs";
    refused_code(DIFFERS, [Label(L), Int(1), Jump(L)]);
    refused_code(DIFFERS, [Bool(true), JumpIf(L), Int(1), Label(L)]);
    refused_code(DIFFERS, [Bool(true), JumpIf(L), Int(1), Jump(L)]);
    refused_code(DIFFERS, [Int(1), Bool(true), JumpIf(L), Pop(1), String(NAME), Label(L)]);
    refused_code(DIFFERS, [Int(1), Bool(true), JumpIf(L), Declare(NAME), Label(L)]);
}

#[test]
fn only_locals_live_across_a_wait() {
    refused_code("only locals", [Int(1), Int(1), Wait]);
    refused_code("only locals", [Int(1), CallWaiting(F)]);
}

#[test]
fn natives_and_components_are_the_hosts() {
    refused("no native `launch() -> nothing`", |it| native(it, "launch", &[], UNIT));
    refused("no native `abs(int) -> string`", |it| native(it, "abs", &[INT], TypeId::STRING));
    refused("no native `abs(int, int) -> int`", |it| native(it, "abs", &[INT, INT], INT));
    let hosted = |name: &str, ty| {
        let field = Field { name: "mass".into(), ty, constant: false, default: Option::None };
        RecordType { name: name.into(), fields: vec![field], hosted: true }
    };
    refused("no component `Wings`", |it| it.types.components.push(hosted("Wings", INT)));
    refused("no component `Body`", |it| it.types.components.push(hosted("Body", TypeId::STRING)));
}

#[test]
fn every_id_in_a_table_exists() {
    for ty in [Type::Struct(StructId(0)), Type::Enum(EnumId(0)), Type::Component(ComponentId(0))] {
        refused("a type has no declaration", |it| it.types.intern(ty));
    }
    refused("a type does not exist", |it| structure(it, &[NO_TYPE]));
    refused("a type does not exist", |it| function(it, &[], NO_TYPE, &[Trap]));
    refused("a type does not exist", |it| native(it, "abs", &[NO_TYPE], INT));
    refused("a type does not exist", |it| global(it, NO_TYPE, false));
    refused("a name does not exist", |it| {
        function(it, &[INT], INT, &[Return]);
        it.strings.clear();
    });
    refused("a file does not exist", |it| {
        function(it, &[], INT, &[Trap]);
        it.functions[0].code[0].1.file = FileId(1);
    });
}

#[test]
fn declarations_have_bounded_sizes() {
    refused("is too long", |it| structure(it, &[INT; MAX_FIELDS + 1]));
    refused("is too wide", |it| {
        let wide = tuple_of(it, INT, 200);
        structure(it, &[wide; 21])
    });
    refused("the structs are too wide", |it| {
        let wide = tuple_of(it, INT, 256);
        (0..1025).for_each(|_| _ = structure(it, &[wide; 16]));
    });
    refused("a type is too large", |it| tuple_of(it, INT, 257));
    refused("a type is too large", |it| (0..100).fold(UNIT, |ty, _| tuple_of(it, ty, 2)));
    refused("too many types", |it| (0..20_000).for_each(|_| _ = structure(it, &[])));
}

#[test]
fn declarations_are_well_formed() {
    refused("an enum has no variants", |it| enumeration(it, &[]));
    refused("a payload is not a tuple", |it| {
        enumeration(it, &[&[]]);
        it.types.enums[0].variants[0].1 = INT;
    });
    refused("a struct has a const field", |it| {
        structure(it, &[INT]);
        it.types.structs[0].fields[0].constant = true;
    });
    refused("a map's key can change", |it| {
        let key = list_of(it, INT);
        it.types.intern(Type::Map(key, INT))
    });
    refused("settings do not fit", |it| {
        component(it, false);
        it.types.intern(Type::Settings(ComponentId(0), vec![(0, TypeId::STRING)]))
    });
}

#[test]
fn what_the_host_calls_has_the_right_signature() {
    const WRONG: &str = "has the wrong signature";
    let behave = |it: &mut Module, needs: &[u32], events: &[TypeId]| {
        let needs = needs.iter().map(|&id| ComponentId(id));
        let handlers = events.iter().map(|&event| (event, F));
        function(it, &[], UNIT, &[Trap]);
        it.behaviours.push(Behaviour {
            component: ComponentId(0),
            needs: needs.collect(),
            handlers: handlers.collect(),
        });
    };
    refused(WRONG, |it| global(it, TypeId::STRING, false));
    refused(WRONG, |it| it.tests.push(("missing".into(), F)));
    refused(WRONG, |it| {
        structure(it, &[INT]);
        it.types.structs[0].fields[0].default = Some(function(it, &[], UNIT, &[Trap]));
    });
    refused(WRONG, |it| {
        let _ = component(it, false);
        let event = it.types.intern(Type::Event("hit".into(), vec![]));
        behave(it, &[], &[event]);
    });
    refused("a behaviour has no component of its own", |it| behave(it, &[], &[]));
    refused("a behaviour has no component of its own", |it| {
        (component(it, false), behave(it, &[], &[]), behave(it, &[], &[]))
    });
    refused("a sibling does not exist", |it| (component(it, false), behave(it, &[9], &[])));
    refused("a handler has no event", |it| (component(it, false), behave(it, &[], &[INT])));
}

#[test]
fn a_guarded_stretch_must_lie_ahead_and_keep_what_was_on_the_stack() {
    refused_code("a label of its own", [Label(L), Try(L), Int(1), Return]);
    refused_code("that a `try` needs", [Int(1), Try(L), Pop(1), Int(2), Return, Label(L), Return]);
    let mut module = harness::module();
    function(&mut module, &[], INT, &[Int(7), Try(L), Int(1), Int(0), Div, Return, Label(L), Return]);
    assert!(Bench::default().link(&module).is_ok());
}
