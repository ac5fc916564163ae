//! A host that is just enough of a game: one actor with every component, a queue of fibers, and `print`.

use std::sync::Arc;

use runewheel_jit::Jit;
use runewheel_lang::{Diagnostic, Diagnostics, Sources, host_event};
use runewheel_vm::compiled::Timing;
use runewheel_vm::{
    Bound, ComponentId, DEFAULT_OPERANDS, Effect, Fault, Fiber, FunctionId, Host, HostEvent, Interface, Machine,
    Module, Natives, Outcome, Program, Refusal, Rights, Tracer, Type, TypeId, TypePattern, Variable, VmContext,
    Vocabulary,
};

const ACTOR: TypePattern = TypePattern::Component("Actor");
const BREED: TypePattern = TypePattern::Name("Breed");
const STRING: TypePattern = TypePattern::Basic(TypeId::STRING);
const UNIT: TypePattern = TypePattern::Basic(TypeId::UNIT);
const VEC2: TypePattern = TypePattern::Basic(TypeId::VEC2);
/// Scripts that wait for ever are stopped after this tick.
const LAST_TICK: u64 = 100;

#[derive(Default)]
pub(crate) struct TestHost {
    tick: u64,
    printed: Vec<String>,
    /// The fibers by number, with the tick in which each is due, unless it has ended.
    fibers: Vec<(Option<u64>, Fiber)>,
    /// For each component, the slots of its own fields and of its `const` ones.
    components: Vec<[Vec<u64>; 2]>,
}

impl TestHost {
    fn settle(&mut self, number: usize, fiber: Fiber, outcome: Outcome) {
        self.fibers[number] = match (outcome, self.fibers[number].0) {
            (Outcome::Waits(ticks), Some(_)) => (Some(self.tick + ticks), fiber),
            _ => (None, Fiber::default()),
        };
    }
}

impl Host for TestHost {
    type Data = Self;
    type NativeCode = Jit<Self>;

    fn data(&mut self) -> &mut Self {
        self
    }

    fn fields(&self, component: ComponentId, _: u64) -> Option<&[u64]> {
        Some(&self.components.get(component.index())?[0])
    }

    fn fields_mut(&mut self, component: ComponentId, _: u64, _: usize) -> Option<&mut [u64]> {
        Some(&mut self.components.get_mut(component.index())?[0])
    }

    fn constants(&self, component: ComponentId, _: u64) -> Option<&[u64]> {
        Some(&self.components.get(component.index())?[1])
    }

    fn fork(cx: &mut VmContext<'_, Self>, function: FunctionId, arguments: &[u64]) -> Result<u64, Fault> {
        let number = cx.host.fibers.len();
        let mut fiber = Fiber::default();
        cx.host.fibers.push((Some(u64::MAX), Fiber::default()));
        let outcome = cx.start(function, arguments, &mut fiber)?;
        cx.host.settle(number, fiber, outcome);
        Ok(number as u64)
    }

    fn is_done(&self, fiber: u64) -> bool {
        self.fibers[fiber as usize].0.is_none()
    }

    fn cancel(&mut self, fiber: u64) {
        self.fibers[fiber as usize] = (None, Fiber::default());
    }

    fn trace(&self, program: &Program, tracer: &mut Tracer<'_>) {
        for (_, fiber) in &self.fibers {
            tracer.fiber(fiber);
        }
        for (record, slots) in program.types().components.iter().zip(&self.components) {
            for (constant, slots) in [false, true].into_iter().zip(slots) {
                program.types().fields(record, constant).for_each(|(field, at)| tracer.value(field.ty, &slots[at]));
            }
        }
    }
}

/// What scripts are compiled against and run with.
pub(crate) struct Game {
    natives: Natives<TestHost>,
    pub(crate) interface: Interface,
}

impl Game {
    pub(crate) fn new() -> Self {
        let vocabulary = |names: &[&str], open, source| Vocabulary {
            unusable: Default::default(),
            names: names.iter().map(|&name| name.into()).collect(),
            open,
            source,
        };
        let event = |name, params: &[_], rights| HostEvent { name, params: params.to_vec(), rights, is_reserved: true };
        let natives = natives();
        let interface = Interface {
            prelude: "",
            has_tables: false,
            noted: &[],
            natives: natives.signatures().to_vec(),
            vocabularies: [
                ("Breed", vocabulary(&["bullet", "troll"], false, "")),
                ("Action", vocabulary(&["fire"], true, "")),
                ("Sound", vocabulary(&[], false, "put a file under sounds/")),
            ]
            .into(),
            components: vec![
                ("Actor", vec![("pos", VEC2)]),
                ("Sprite", vec![("order", TypePattern::Basic(TypeId::INT))]),
            ],
            events: vec![
                event("start", &[], Rights::Waits),
                event("tick", &[], Rights::Acts),
                event("touch", &[("other", ACTOR)], Rights::Waits),
                event("draw", &[], Rights::Draws),
                event("destroy", &[], Rights::Acts),
            ],
            mentioned: ["named_by_a_breed".into()].into(),
            given: [("glow".into(), "named_by_a_breed".into())].into(),
        };
        Self { natives, interface }
    }

    /// Compiles a script. Every error is also rendered, since that must work whatever its place.
    pub(crate) fn compile(&self, source: &str) -> Result<Module, Vec<Diagnostic>> {
        let mut sources = Sources::default();
        let mut errors = Diagnostics::default();
        let file = sources.add("test.spell", source);
        let module = runewheel_lang::compile(&mut sources, &[file], &self.interface, &mut errors).module;
        let errors = errors.into_sorted();
        for error in &errors {
            assert!(error.render(&sources).starts_with("error"));
        }
        if errors.is_empty() { Ok(module) } else { Err(errors) }
    }

    pub(crate) fn link(&self, module: Module) -> Result<Arc<Program>, Refusal> {
        Program::link(module, &self.interface, DEFAULT_OPERANDS).map(Arc::new)
    }

    /// Runs `main`, every `start` handler and every test as fibers. Returns what they print, up to the first fault.
    pub(crate) fn run(&self, program: &Program, fuel: i64) -> (Vec<String>, Option<Fault>) {
        let (printed, fault, _) = self.run_in(program, None, fuel);
        (printed, fault)
    }

    /// [Runs](Self::run) a program in the interpreter and in native code, which must do the same for the same fuel.
    #[track_caller]
    pub(crate) fn run_both_ways(&self, program: &Arc<Program>, fuel: i64) -> (Vec<String>, Option<Fault>) {
        let native = self.run_in(program, Jit::new(program, Timing::Eager, |_| true).as_ref(), fuel);
        assert_eq!(format!("{native:?}"), format!("{:?}", self.run_in(program, None, fuel)));
        (native.0, native.1)
    }

    fn run_in(
        &self,
        program: &Program,
        native_code: Option<&Jit<TestHost>>,
        fuel: i64,
    ) -> (Vec<String>, Option<Fault>, i64) {
        let mut machine = Machine::new(program);
        let mut host = TestHost::default();
        machine.fuel.0 = fuel;
        *machine.allowance() = 64 << 20;
        let fault = play(&mut VmContext {
            program,
            natives: &self.natives,
            native_code,
            machine: &mut machine,
            host: &mut host,
        });
        (host.printed, fault.err(), machine.fuel.0)
    }
}

fn natives() -> Natives<TestHost> {
    let mut natives = Natives::<TestHost>::default();
    let print = |cx: &mut VmContext<'_, TestHost>, call: runewheel_vm::Call<'_>| {
        let mut line = String::new();
        cx.display(call, 0, call.import.params[0], &mut line)?;
        cx.host.printed.push(line);
        Ok(())
    };
    natives.add_raw("print(value)", "", [TypePattern::T], UNIT, print).with(Effect::Changes);
    natives.add("tick()", "", |host: &TestHost| host.tick as i64);
    natives.add("random(range)", "", |range: std::ops::Range<i64>| range.start).with(Effect::Random);

    // The rest are only there for their types and effects. Each gives zeros: `false`, `none`, or the one actor.
    let component = TypePattern::Variable(Variable::T, Bound::Component);
    let event = TypePattern::Variable(Variable::T, Bound::Event);
    for (usage, params, result, effect) in [
        ("spawn(breed, pos)", vec![BREED, VEC2], ACTOR, Effect::Changes),
        (
            "spawn(breed, pos, settings…)",
            vec![BREED, VEC2, TypePattern::Settings(Variable::T, true)],
            ACTOR,
            Effect::Changes,
        ),
        (
            "actor.get(kind)",
            vec![ACTOR, TypePattern::Settings(Variable::T, false)],
            component.optional(),
            Effect::Reads,
        ),
        ("actor.destroy()", vec![ACTOR], UNIT, Effect::Changes),
        ("actor.send(event)", vec![ACTOR, event.clone()], UNIT, Effect::Changes),
        ("broadcast(event)", vec![event], UNIT, Effect::Changes),
        ("pressed(action)", vec![TypePattern::Name("Action")], TypePattern::Basic(TypeId::BOOL), Effect::Reads),
        ("play(sound)", vec![TypePattern::Name("Sound")], UNIT, Effect::Changes),
        ("shuffle(list)", vec![TypePattern::T.list()], UNIT, Effect::ChangesReceiver),
        ("draw_text(text, pos)", vec![STRING, VEC2], UNIT, Effect::Draws),
    ] {
        let zeros = |cx: &mut VmContext<'_, TestHost>, call: runewheel_vm::Call<'_>| {
            cx.give(call, &vec![0; cx.program.types().width(call.import.result)])
        };
        natives.add_raw(usage, "", params, result, zeros).with(effect);
    }
    natives
}

fn play(cx: &mut VmContext<'_, TestHost>) -> Result<(), Fault> {
    let module = cx.program.module();
    let types = cx.program.types();
    cx.initialise(usize::MAX)?;
    for record in &types.components {
        let mut slots = [Vec::new(), Vec::new()];
        for field in &record.fields {
            slots[usize::from(field.constant)].extend(match field.default {
                Some(default) => cx.call(default, &[])?.to_vec(),
                None if record.hosted => vec![0; types.width(field.ty)],
                None => return Err(Fault::new(format_args!("only a breed could give `{}` a value", field.name))),
            });
        }
        cx.host.components.push(slots);
    }

    cx.host.tick = 1;
    let main = module.function("main").filter(|main| module.functions[main.index()].params.is_empty());
    for function in main.into_iter().chain(module.tests.iter().map(|&(_, body)| body)) {
        TestHost::fork(cx, function, &[])?;
    }
    for &(event, handler) in module.behaviours.iter().flat_map(|behaviour| &behaviour.handlers) {
        if types[event] == Type::Event(host_event("start"), Vec::new()) {
            TestHost::fork(cx, handler, &[0])?;
        }
    }
    while cx.host.tick < LAST_TICK && cx.host.fibers.iter().any(|(due, _)| due.is_some()) {
        cx.host.tick += 1;
        cx.collect();
        for number in 0..cx.host.fibers.len() {
            if cx.host.fibers[number].0 == Some(cx.host.tick) {
                let outcome = cx.resume(|host| &mut host.fibers[number].1)?;
                let fiber = std::mem::take(&mut cx.host.fibers[number].1);
                cx.host.settle(number, fiber, outcome);
            }
        }
    }
    Ok(())
}
