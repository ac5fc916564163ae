//! Spell in a Rust program that has no game: name some natives, compile or load a script, and call it.
//!
//! ```
//! use runewheel::spell::Host;
//!
//! let mut host = Host::<Vec<i64>>::new();
//! host.native("record(number)", "Adds a number to the log.", |log: &mut Vec<i64>, number: i64| log.push(number));
//!
//! let program = host.compile("squares.spell", "fn square(n: int) -> int { record(n); return n * n }")?;
//! let square = program.function::<(i64,), i64>("square")?;
//! let mut script = program.start(Vec::new())?;
//! assert_eq!(script.call(&square, (7,))?, 49);
//! assert_eq!(script.data(), &[7]);
//! # Ok::<(), runewheel::Error>(())
//! ```
//!
//! Values pass as `i64`, `f64`, `bool`, `String` (or `&str`, except from a script's result), [`Vec2`](crate::Vec2),
//! [`Vec3`](crate::Vec3), and `Option`s, `Vec`s and tuples of those. A native that returns `Err` faults its caller.

mod fibers;
mod script;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use runewheel_jit::Jit;
use runewheel_lang::{Diagnostic, Diagnostics, Sources};
use runewheel_vm::compiled::Timing;
use runewheel_vm::{
    self as vm, FunctionId, Interface, Module, NativeFn, Natives, Schema, Signature, TypeId, TypePattern, Typed,
};

use self::fibers::Embedder;
use crate::Error;

pub use self::script::Script;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

/// How much a script may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The fuel of one call, or of one fiber from wait to wait. A simple instruction costs 1.
    pub fuel: u64,
    /// The bytes that one call, or one fiber from wait to wait, may allocate.
    pub allocation: usize,
    /// The bytes that may stay reachable. Beyond them, runs fault when they allocate.
    pub memory: usize,
    /// How many fibers may wait at once.
    pub fibers: usize,
    /// How many operands a function may have on its stack. The verifier refuses code that needs more.
    pub operands: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: 50_000_000,
            allocation: 64 << 20,
            memory: 128 << 20,
            fibers: 1_000_000,
            operands: vm::DEFAULT_OPERANDS,
        }
    }
}

/// What scripts may call: the standard library, which touches nothing outside them, and natives that work on a `T`.
pub struct Host<T: 'static> {
    /// The natives. The host's own come first, so that they win over a standard one that a later release adds.
    natives: Natives<Embedder<T>>,
    own: usize,
    is_trusting: bool,
    /// The limits of the programs made from here on.
    pub limits: Limits,
}

impl<T> Default for Host<T> {
    fn default() -> Self {
        Self { natives: Natives::default(), own: 0, is_trusting: false, limits: Limits::default() }
    }
}

impl<T> Host<T> {
    /// A host with no natives of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a native. `usage` shows a call, as in `"heal(wizard, points)"`. The types are those of `body`, which
    /// may take `&T` or `&mut T` first.
    ///
    /// Natives may share a name. A call takes the first that fits, and the standard ones come last.
    ///
    /// # Panics
    /// If `body` takes or gives a type that only a game can have: a derived struct or enum, an actor or a name.
    pub fn native<Marker>(&mut self, usage: &str, doc: &str, body: impl NativeFn<Embedder<T>, Marker>) -> &mut Self {
        let Signature { params, result, .. } = self.natives.add(usage, doc, body);
        if let Some(pattern) = params.iter().map(|(_, pattern)| pattern).chain([&*result]).find(|it| !it.is_plain()) {
            panic!("the native `{usage}` has the type `{pattern}`, which only a game can have");
        }
        self.natives.move_last_to(self.own);
        self.own += 1;
        self
    }

    /// Lets the hot functions of the programs made from here on become native code, which a thread compiles.
    ///
    /// Their results and limits stay the same. But a flaw in the compiler would then be open to whoever writes a script.
    pub fn trust_scripts(&mut self) -> &mut Self {
        self.is_trusting = true;
        self
    }

    /// Compiles one file of source. `name` is what errors call it.
    pub fn compile(&self, name: &str, source: &str) -> Result<Program<T>, Error> {
        let mut sources = Sources::default();
        let mut errors = Diagnostics::default();
        let file = sources.add(name, source);
        let module = runewheel_lang::compile(&mut sources, &[file], &self.interface(), &mut errors).module;
        if errors.is_empty() { self.link(module, sources) } else { Err(Error::new(&errors.into_sorted(), &sources)) }
    }

    /// Verifies and loads what [`Program::to_bytes`] wrote. The bytes need not be trusted.
    pub fn load(&self, bytecode: &[u8]) -> Result<Program<T>, Error> {
        let module =
            Module::from_bytes(bytecode).map_err(|refusal| Error::new(&[refusal.into()], &Sources::default()))?;
        let sources = Sources::named(&module.files);
        self.link(module, sources)
    }

    fn interface(&self) -> Interface {
        Interface { natives: self.natives.signatures().to_vec(), ..Interface::default() }
    }

    fn link(&self, module: Module, sources: Sources) -> Result<Program<T>, Error> {
        match vm::Program::link(module, &self.interface(), self.limits.operands) {
            Ok(code) => {
                let (code, natives) = (Arc::new(code), self.natives.clone());
                let native_code = self.is_trusting.then(|| Jit::new(&code, Timing::Background, |_| true)).flatten();
                Ok(Program(Arc::new(Linked { code, natives, native_code, sources, limits: self.limits })))
            }
            Err(refusal) => Err(Error::new(&[refusal.into()], &sources)),
        }
    }
}

struct Linked<T: 'static> {
    code: Arc<vm::Program>,
    native_code: Option<Jit<Embedder<T>>>,
    natives: Natives<Embedder<T>>,
    sources: Sources,
    limits: Limits,
}

/// Verified code. It is cheap to clone, and any number of [`Script`]s can run it.
pub struct Program<T: 'static>(Arc<Linked<T>>);

impl<T> Clone for Program<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Program<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.0.code.module().files).finish()
    }
}

/// A function of one [`Program`], known to take the tuple `Arguments` and to give `Output`.
pub struct Function<Arguments, Output> {
    id: FunctionId,
    params: Vec<TypeId>,
    /// The program that the function is from. Holding it keeps its address from being used again.
    program: Arc<dyn std::any::Any + Send + Sync>,
    types: PhantomData<fn(Arguments) -> Output>,
}

impl<Arguments, Output> Clone for Function<Arguments, Output> {
    fn clone(&self) -> Self {
        Self { params: self.params.clone(), program: self.program.clone(), ..*self }
    }
}

impl<Arguments, Output> fmt::Debug for Function<Arguments, Output> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.id.0).finish()
    }
}

impl<T> Program<T> {
    /// Finds a function, and checks its types once for all calls.
    pub fn function<Arguments: Typed, Output: Typed>(&self, name: &str) -> Result<Function<Arguments, Output>, Error> {
        let module = self.0.code.module();
        let error = |diagnostic| Error::new(&[diagnostic], &self.0.sources);
        let Some(id) = module.function(name) else {
            let known = module.functions.iter().map(|function| &function.name);
            return Err(error(Diagnostic::new(None, format!("there is no function `{name}`")).suggest(name, known)));
        };
        let function = &module.functions[id.index()];
        let mut types = module.types.clone();
        let params: Vec<_> = function.params.iter().map(|&(_, ty)| ty).collect();
        let tuple = types.intern(vm::Type::Tuple(params.clone()));
        let mut fits = |pattern: TypePattern, ty| pattern.matches(&mut types, ty, &mut [None; 2]);
        let (taken, given) =
            (Arguments::declare_pattern(&mut Schema::default()), Output::declare_pattern(&mut Schema::default()));
        let taken = if taken == TypePattern::UNIT { TypePattern::Tuple(Vec::new()) } else { taken };
        if !(taken.is_plain() && given.is_plain() && fits(taken.clone(), tuple) && fits(given.clone(), function.result))
        {
            let takes = types.name(tuple);
            let gives = types.name(function.result);
            let message = format!("`{name}` takes {takes} and gives {gives}, not {taken} and {given}");
            return Err(error(
                Diagnostic::new(self.0.code.span(id), message).help("arguments are a tuple, even one: `(i64,)`"),
            ));
        }
        Ok(Function { id, params, program: self.0.clone(), types: PhantomData })
    }

    /// Initialises the globals of a new script, whose natives will work on `data`.
    pub fn start(&self, data: T) -> Result<Script<T>, Error> {
        Script::new(self.clone(), data)
    }

    /// The bytecode, for [`Host::load`].
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.code.module().to_bytes()
    }

    /// The bytecode as text.
    pub fn disassemble(&self) -> String {
        self.0.code.disassemble()
    }

    fn report(&self, fault: &vm::Fault) -> Error {
        Error::new(&[Diagnostic::from_fault(fault, self.0.code.module())], &self.0.sources)
    }
}
