//! A small host, a way to write modules by hand, and a record of everything that a run shows.

use runewheel_jit::Jit;
use runewheel_vm::*;

/// The natives of a [`Bench`], apart from the standard ones.
pub(crate) const OBSERVE: &str = "observe";
pub(crate) const COLLECT: &str = "collect";
pub(crate) const BODY: &str = "body";
/// The host's components. The fields of each are an int, a `vec2` and an `int?`.
pub(crate) const COMPONENTS: [&str; 2] = ["Body", "Part"];
/// How many owners there are. Each has every component.
pub(crate) const BODIES: usize = 2;

/// A SplitMix64 random number generator.
pub(crate) struct Rng(pub(crate) u64);

impl Rng {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub(crate) fn pick_any<T: Clone>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| self.pick(&choices))
    }
}

#[derive(Default)]
pub(crate) struct TestHost {
    pub(crate) log: Vec<String>,
    pub(crate) fibers: Vec<Fiber>,
    faults: Vec<Fault>,
    /// Whether `collect` does anything.
    pub(crate) collects: bool,
    /// For each owner and each component, a word that marks the slots which have been set, and then the fields.
    bodies: [[[u64; 6]; 2]; BODIES],
    /// Picks the focus. It changes wherever a host's may.
    turn: usize,
}

impl Host for TestHost {
    type Data = Self;
    type NativeCode = Jit<Self>;

    const GUARDED_SLOT: Option<usize> = Some(3);

    fn data(&mut self) -> &mut Self {
        self
    }

    fn fields(&self, component: ComponentId, owner: u64) -> Option<&[u64]> {
        Some(&self.bodies.get(usize::try_from(owner).ok()?)?[component.index()][1..])
    }

    fn fields_mut(&mut self, component: ComponentId, owner: u64, at: usize) -> Option<&mut [u64]> {
        self.turn += 1;
        let [marks, fields @ ..] = &mut self.bodies.get_mut(usize::try_from(owner).ok()?)?[component.index()];
        *marks |= u64::from(component.0 > 0 || Some(at) == Self::GUARDED_SLOT) << at;
        Some(fields)
    }

    fn focus(&mut self) -> Option<Focus<'_>> {
        let (owner, is_writable) = (self.turn % BODIES, !self.turn.is_multiple_of(3));
        let [first, marked] = &mut self.bodies[owner];
        let focus =
            Focus { owner: owner as u64, first: &mut first[1..], component: ComponentId(1), is_writable, marked };
        (self.turn % 7 < 6).then_some(focus)
    }

    fn wants_locals(&self, _: &Program, _: &Fault) -> bool {
        true
    }

    fn caught(&mut self, fault: &Fault) {
        self.log.push(format!("caught {fault}"));
        self.faults.push(fault.clone());
    }

    fn fork(cx: &mut VmContext<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let mut fiber = Fiber::default();
        if let Outcome::Waits(_) = cx.start(function, arguments, &mut fiber)? {
            cx.host.fibers.push(fiber);
        }
        Ok(0)
    }

    fn is_done(&self, _: u64) -> bool {
        self.fibers.is_empty()
    }

    fn cancel(&mut self, _: u64) {
        self.fibers.clear();
    }

    fn trace(&self, _: &Program, tracer: &mut Tracer<'_>) {
        for fiber in &self.fibers {
            tracer.fiber(fiber);
        }
    }
}

/// A host's natives, and what linking sees of them.
pub(crate) struct Bench {
    natives: Natives<TestHost>,
    pub(crate) interface: Interface,
}

impl Default for Bench {
    fn default() -> Self {
        let mut natives = Natives::<TestHost>::default();
        let unit = TypePattern::Basic(TypeId::UNIT);
        natives.add_raw(OBSERVE, "Logs a value.", [TypePattern::T], unit.clone(), |cx, call| {
            let ty = call.import.params[0];
            let value = cx.machine.memory.heap.read(cx.program, ty, cx.slots(call, 0..cx.program.types().width(ty)))?;
            cx.host.log.push(format!("{value:?}"));
            cx.host.turn += 1;
            Ok(())
        });
        natives.add_raw(COLLECT, "Collects garbage now.", [], unit, |cx, _| {
            if cx.host.collects {
                cx.collect();
            }
            Ok(())
        });
        natives.add_raw(
            BODY,
            "The component of this owner.",
            [i64::PATTERN],
            TypePattern::Component("Body"),
            |_, _| Ok(()),
        );
        let fields =
            vec![("mass", i64::PATTERN), ("pos", TypePattern::Basic(TypeId::VEC2)), ("goal", i64::PATTERN.optional())];
        let interface = Interface {
            natives: natives.signatures().to_vec(),
            components: COMPONENTS.map(|name| (name, fields.clone())).into(),
            ..Interface::default()
        };
        Self { natives, interface }
    }
}

/// What a run showed.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    /// What was observed, and each wait with the locals that it kept.
    pub(crate) log: Vec<String>,
    /// The fault's message and line.
    pub(crate) fault: Option<(String, u32)>,
    pub(crate) fuel_left: i64,
}

/// What else a run showed, of which the reference knows nothing.
#[derive(Debug, PartialEq)]
pub(crate) struct Details {
    /// The state hash at each wait and at the end.
    state_hashes: Vec<u64>,
    /// The trace of each fault, with its locals.
    traces: Vec<Vec<String>>,
    allowance_left: usize,
    /// The marks of each component.
    marks: Vec<u64>,
}

/// When garbage is collected, besides when the heap wants that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Collecting {
    Never,
    /// At each wait, and each call of `collect`.
    WhenAsked,
    /// At each allocation too.
    Always,
}

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub(crate) fuel: i64,
    pub(crate) allowance: usize,
    pub(crate) collecting: Collecting,
    pub(crate) native_code: Option<&'a Jit<TestHost>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { fuel: i64::MAX, allowance: usize::MAX, collecting: Collecting::Never, native_code: None }
    }
}

impl Bench {
    pub(crate) fn link(&self, module: &Module) -> Result<Program, Refusal> {
        Program::link(module.clone(), &self.interface, DEFAULT_OPERANDS)
    }

    /// Lends a new machine to `work`.
    pub(crate) fn with<T>(&self, program: &Program, work: impl FnOnce(&mut VmContext<'_, TestHost>) -> T) -> T {
        self.with_code(program, None, work)
    }

    pub(crate) fn with_code<T>(
        &self,
        program: &Program,
        native_code: Option<&Jit<TestHost>>,
        work: impl FnOnce(&mut VmContext<'_, TestHost>) -> T,
    ) -> T {
        let machine = &mut Machine::new(program);
        let host = &mut TestHost::default();
        work(&mut VmContext { program, natives: &self.natives, native_code, machine, host })
    }

    /// Runs the last function to its end, in the interpreter.
    pub(crate) fn run(&self, program: &Program, fuel: i64, collects: bool) -> (Run, Details) {
        let collecting = if collects { Collecting::WhenAsked } else { Collecting::Never };
        self.run_with(program, Options { fuel, collecting, ..Options::default() })
    }

    pub(crate) fn run_with(&self, program: &Program, options: Options<'_>) -> (Run, Details) {
        self.with_code(program, options.native_code, |cx| {
            (cx.machine.fuel.0, *cx.machine.allowance()) = (options.fuel, options.allowance);
            cx.host.collects = options.collecting != Collecting::Never;
            if options.collecting == Collecting::Always {
                cx.machine.memory.heap.collect_always();
            }
            let mut state_hashes = Vec::new();
            let fault = run_main(cx, &mut state_hashes).err();
            state_hashes.push(state_hash(cx));
            let details = Details {
                state_hashes,
                traces: cx.host.faults.iter().chain(&fault).map(|fault| fault.trace(program.module())).collect(),
                allowance_left: *cx.machine.allowance(),
                marks: cx.host.bodies.as_flattened().iter().map(|slots| slots[0]).collect(),
            };
            let fault = fault.map(|fault| (fault.message().into(), fault.span().map_or(0, |span| span.line)));
            (Run { log: std::mem::take(&mut cx.host.log), fault, fuel_left: cx.machine.fuel.0.max(-1) }, details)
        })
    }
}

fn run_main(cx: &mut VmContext<'_, TestHost>, state_hashes: &mut Vec<u64>) -> Result<(), Fault> {
    let (program, mut fiber) = (cx.program, Fiber::default());
    cx.initialise(usize::MAX)?;
    let main = program.module().functions.iter().rposition(|function| function.params.is_empty());
    let mut outcome = cx.start(FunctionId::at(main.ok_or_else(|| Fault::new("nothing to run"))?), &[], &mut fiber)?;
    while let Outcome::Waits(ticks) = outcome {
        let read = |(_, ty, slots)| cx.machine.memory.heap.read(program, ty, slots);
        let locals = fiber.calls(program).flat_map(|call| call.locals).map(read).collect::<Result<Vec<_>, _>>()?;
        cx.host.log.push(format!("wait {ticks} {locals:?}"));
        cx.host.fibers.push(fiber);
        if cx.host.collects {
            cx.collect();
        }
        state_hashes.push(state_hash(cx));
        let resumed = cx.resume(|host| host.fibers.last_mut().expect("just pushed"));
        fiber = cx.host.fibers.pop().expect("just pushed");
        outcome = resumed?;
    }
    Ok(())
}

pub(crate) fn state_hash(cx: &VmContext<'_, TestHost>) -> u64 {
    let mut hasher = StateHasher::new(cx.program, &cx.machine.memory.heap);
    hasher.variables(&cx.machine.memory);
    for fiber in &cx.host.fibers {
        hasher.fiber(fiber);
    }
    hasher.finish()
}

/// The string that every hand-written module starts with, which names its locals.
pub(crate) const NAME: StringId = StringId(0);

/// A module with no functions yet.
pub(crate) fn module() -> Module {
    let strings = ["x", "", "troll"].map(String::from).into();
    Module { files: vec!["test.spell".into()], strings, ..Module::default() }
}

/// Adds a function. An instruction's line is its position, counted from 1, plus 10,000 for each earlier function.
pub(crate) fn function(module: &mut Module, params: &[TypeId], result: TypeId, code: &[Op]) -> FunctionId {
    let id = FunctionId::at(module.functions.len());
    let spans = (10_000 * id.0 + 1..).map(|line| Span { line, ..Span::start_of(FileId(0)) });
    module.functions.push(Function {
        name: format!("f{}", id.0),
        params: params.iter().map(|&ty| (NAME, ty)).collect(),
        result,
        code: code.iter().copied().zip(spans).collect(),
    });
    id
}

/// The instruction that calls a native.
pub(crate) fn native(module: &mut Module, name: &str, params: &[TypeId], result: TypeId) -> Op {
    let import = Import { name: name.into(), params: params.into(), result };
    let known = module.imports.iter().position(|known| *known == import);
    Op::CallNative(ImportId::at(known.unwrap_or_else(|| {
        module.imports.push(import);
        module.imports.len() - 1
    })))
}

/// Adds a struct with fields of these types.
pub(crate) fn structure(module: &mut Module, fields: &[TypeId]) -> TypeId {
    let id = StructId::at(module.types.structs.len());
    let fields = fields.iter().map(|&ty| Field { name: "field".into(), ty, constant: false, default: None }).collect();
    module.types.structs.push(RecordType { name: format!("S{}", id.0), fields, hosted: false });
    module.types.intern(Type::Struct(id))
}

/// Adds an enum with payloads of these types.
pub(crate) fn enumeration(module: &mut Module, payloads: &[&[TypeId]]) -> TypeId {
    let id = EnumId::at(module.types.enums.len());
    let variant = |(tag, payload): (_, &&[_])| (format!("V{tag}"), module.types.intern(Type::Tuple(payload.to_vec())));
    let variants = payloads.iter().enumerate().map(variant).collect();
    module.types.enums.push(Enum { name: format!("E{}", id.0), variants, labels: Vec::new() });
    module.types.intern(Type::Enum(id))
}
