//! Decides what to compile and when, and keeps the code for as long as its program is in use.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Arc, OnceLock, mpsc};

use memmap2::Mmap;
use runewheel_vm::code::Pc;
use runewheel_vm::compiled::{CallFrame, Exit, HOT, Heat, Timing};
use runewheel_vm::{Batch, FunctionId, Handover, Host, NativeCode, Program, VmContext};

use crate::codegen::{self, NoCode};
use crate::helpers::Helpers;
use crate::runtime::Code;
use crate::translate::Links;
use crate::unit::Unit;

/// A function is compiled once it has burnt the fuel of so many calls of it. That has taken the interpreter a fraction
/// of the time that compiling will. A function whose call costs more than `LARGE` must have had more, in proportion.
const CALLS_BEFORE_COMPILING: u64 = 1500;
const LARGE: u32 = 500;

/// The native code of a program, and the compiler that adds to it.
pub struct Jit<H> {
    cache: Arc<CodeCache>,
    /// How many slots each component's own fields take.
    widths: Box<[usize]>,
    timing: Timing,
    /// Leads to the thread that compiles, which starts with the first hot function and ends when this is dropped.
    queue: OnceLock<mpsc::Sender<FunctionId>>,
    host: PhantomData<fn(H)>,
}

#[derive(Default)]
struct FunctionState {
    is_trusted: bool,
    /// Roughly the fuel that the function has burnt in the interpreter.
    fuel: AtomicU64,
    is_requested: AtomicBool,
    code: OnceLock<Option<Mmap>>,
}

/// The code of one program. None is freed before all is.
struct CodeCache {
    program: Arc<Program>,
    heat: Heat,
    /// For each instruction, the code that can be entered there, or null.
    entries: Box<[AtomicPtr<u8>]>,
    functions: Box<[FunctionState]>,
    helpers: Helpers,
    guarded_slot: Option<usize>,
    /// Whether the system has refused executable memory.
    is_refused: AtomicBool,
}

impl CodeCache {
    fn compile(&self, function: FunctionId) {
        let is_trusted = |function: FunctionId| self.functions[function.index()].is_trusted;
        if self.is_refused.load(Relaxed) || !is_trusted(function) {
            return;
        }
        let Some(unit) = Unit::new(&self.program, function, &is_trusted) else { return };
        let entries = self.entries.as_ptr().expose_provenance();
        let links = Links { helpers: &self.helpers, entries, guarded_slot: self.guarded_slot };
        let code = self.functions[function.index()].code.get_or_init(|| {
            let code = codegen::compile(&unit, links);
            self.is_refused.fetch_or(matches!(code, Err(NoCode::Refused)), Relaxed);
            code.ok()
        });
        let Some(code) = code else { return };
        // The function's start comes first, because its own calls of itself take that for granted.
        for pc in unit.entries.iter().map(|&node| unit.nodes[node].pc) {
            self.entries[pc as usize].store(code.as_ptr().cast_mut(), Release);
            self.heat.set(pc, true);
        }
    }
}

impl<H: Host> Jit<H> {
    /// Native code for those of a program's functions that `is_trusted` accepts. No other is compiled or inlined.
    pub fn new(program: &Arc<Program>, timing: Timing, is_trusted: impl Fn(FunctionId) -> bool) -> Option<Self> {
        let functions = (0..program.module().functions.len()).map(FunctionId::at);
        let state = |function| FunctionState { is_trusted: is_trusted(function), ..FunctionState::default() };
        let cache = Arc::new(CodeCache {
            program: Arc::clone(program),
            heat: Heat::new(program),
            functions: functions.clone().map(state).collect(),
            entries: (0..program.code_of(functions.clone().next_back()?).end).map(|_| AtomicPtr::default()).collect(),
            helpers: Helpers::of::<H>(),
            guarded_slot: H::GUARDED_SLOT,
            is_refused: AtomicBool::new(false),
        });
        if timing == Timing::Eager {
            functions.for_each(|function| cache.compile(function));
        }
        let types = program.types();
        let widths = types.components.iter().map(|it| types.fields(it, false).map(|(_, slots)| slots.len()).sum());
        Some(Self { cache, widths: widths.collect(), timing, queue: OnceLock::new(), host: PhantomData })
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "it vouches for native code")]
    fn code(&self) -> Code<'_, H> {
        // SAFETY: `compile` stores only code that it has made of this program with the helpers of `H`, and keeps it mapped.
        unsafe { Code::new(&self.cache.program, &self.cache.entries, &self.widths) }
    }

    /// Books the heat of a place that has no code to its function, and has that compiled once it is worth it.
    #[cold]
    fn warm(&self, pc: Pc) {
        let CodeCache { program, heat, functions, .. } = &*self.cache;
        let id = program.function_at(pc);
        let function = &functions[id.index()];
        heat.set(pc, false);
        let size = program.fuel_of(id);
        let calls = CALLS_BEFORE_COMPILING * u64::from(size.div_ceil(LARGE));
        let is_hot = function.fuel.fetch_add(HOT.max(size).into(), Relaxed) >= calls.saturating_mul(size.into());
        if is_hot && function.is_trusted && !function.is_requested.swap(true, Relaxed) {
            match self.timing {
                // Without a thread, the function stays with the interpreter.
                Timing::Background => _ = self.queue.get_or_init(|| self.start_thread()).send(id),
                Timing::Blocking | Timing::Eager => self.cache.compile(id),
            }
        }
    }

    fn start_thread(&self) -> mpsc::Sender<FunctionId> {
        let (sender, requests) = mpsc::channel();
        let cache = Arc::downgrade(&self.cache);
        let work = move || requests.iter().try_for_each(|function| cache.upgrade().map(|it| it.compile(function)));
        _ = std::thread::Builder::new().name("native code".into()).spawn(work);
        sender
    }
}

impl<H: Host> NativeCode<H> for Jit<H> {
    const EXISTS: bool = true;

    #[inline(always)]
    fn heat(&self) -> &Heat {
        &self.cache.heat
    }

    #[inline(always)]
    fn run(&self, cx: &mut VmContext<'_, H>, at: CallFrame, fuel: u32) -> (Exit, CallFrame) {
        let code = self.code();
        if code.at(at.pc).is_none() && self.cache.heat.add(at.pc, fuel) {
            self.warm(at.pc);
        }
        code.run(cx, at)
    }

    #[inline(always)]
    fn run_batch(&self, cx: &mut VmContext<'_, H>, batch: &mut impl Batch<H>) -> Option<Handover> {
        self.code().run_batch(cx, batch)
    }

    fn has(&self, function: FunctionId) -> bool {
        self.code().at(self.cache.program.code_of(function).start).is_some()
    }
}
