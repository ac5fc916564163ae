//! The table of natives: the only way out of the sandbox. Each is declared once, and its types come from its closure.

use std::sync::Arc;

use crate::code::Pc;
use crate::convert::NativeFn;
use crate::signature::Inline;
use crate::{Effect, Fault, Host, Import, Program, Schema, Signature, Span, Style, TypePattern, VmContext};

/// One call of a native.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Where on the stack the arguments start, and where the result goes.
    pub(crate) at: usize,
    /// The instruction after the call.
    pub(crate) pc: Pc,
    /// The types of the arguments and of the result.
    pub import: &'a Import,
}

impl Call<'_> {
    /// Where the call is in the source.
    pub fn span(self, program: &Program) -> Span {
        program.origin(self.pc - 1).1
    }
}

/// The most slots of arguments that a native can be passed by value.
pub(crate) const DIRECT_SLOTS: usize = 4;

type Full<H> = dyn Fn(&mut VmContext<'_, H>, Call<'_>) -> Result<(), Fault> + Send + Sync;
type Direct<H> = dyn Fn(&mut H, u64, u64, u64, u64) -> Result<u64, Fault> + Send + Sync;

/// The code of a native.
pub enum NativeBody<H: Host> {
    /// A native that finds its arguments on the stack, and can allocate, burn fuel and run scripts.
    Full(Arc<Full<H>>),
    /// A native from a few numbers to at most one, so the interpreter has nothing to save or reload around it.
    Direct(Arc<Direct<H>>),
}

impl<H: Host> Clone for NativeBody<H> {
    fn clone(&self) -> Self {
        match self {
            Self::Full(body) => Self::Full(body.clone()),
            Self::Direct(body) => Self::Direct(body.clone()),
        }
    }
}

/// The natives of a host of type `H`.
pub struct Natives<H: Host> {
    signatures: Vec<Signature>,
    pub(crate) bodies: Vec<NativeBody<H>>,
    section: &'static str,
}

impl<H: Host> Default for Natives<H> {
    /// The standard library: maths, vectors, strings, lists and maps.
    fn default() -> Self {
        let mut natives = Self { signatures: Vec::new(), bodies: Vec::new(), section: "" };
        crate::library::add_to(&mut natives);
        natives
    }
}

impl<H: Host> Clone for Natives<H> {
    fn clone(&self) -> Self {
        Self { signatures: self.signatures.clone(), bodies: self.bodies.clone(), section: self.section }
    }
}

impl<H: Host> Natives<H> {
    /// Every native, in the order added.
    pub fn signatures(&self) -> &[Signature] {
        &self.signatures
    }

    /// Starts a heading of the reference page.
    pub fn section(&mut self, title: &'static str) {
        self.section = title;
    }

    /// Adds a native whose types are those of `body`, which may take the host by reference first.
    ///
    /// `usage` shows a call and names the parameters: `distance(a, b)`, `list.push(item)` or `actor.breed`.
    pub fn add<Marker>(&mut self, usage: &str, doc: &str, body: impl NativeFn<H, Marker>) -> &mut Signature {
        let (params, result, effect) = body.patterns(&mut Schema::default());
        self.push(usage, doc, params, result, body.boxed()).with(effect)
    }

    /// Adds a native that works on slots, as one must whose types have variables.
    ///
    /// A last parameter that ends in `…` is variadic. A name that starts with `#` is for the compiler alone.
    pub fn add_raw(
        &mut self,
        usage: &str,
        doc: &str,
        params: impl Into<Vec<TypePattern>>,
        result: TypePattern,
        body: impl Fn(&mut VmContext<'_, H>, Call<'_>) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> &mut Signature {
        self.push(usage, doc, params.into(), result, NativeBody::Full(Arc::new(body)))
    }

    /// States the effect of every native that has been added since there were `first`.
    pub fn mark_from(&mut self, first: usize, effect: Effect) {
        for signature in &mut self.signatures[first..] {
            signature.effect = effect;
        }
    }

    /// Moves the native that was added last to `position`. Of the overloads that fit a call, the first is taken.
    pub fn move_last_to(&mut self, position: usize) -> &mut Signature {
        self.signatures[position..].rotate_right(1);
        self.bodies[position..].rotate_right(1);
        &mut self.signatures[position]
    }

    fn push(
        &mut self,
        usage: &str,
        doc: &str,
        patterns: Vec<TypePattern>,
        result: TypePattern,
        body: NativeBody<H>,
    ) -> &mut Signature {
        let (head, list) = usage.split_once('(').unwrap_or((usage, ""));
        let (receiver, name) = head.split_at(head.find('.').unwrap_or(0));
        let style = match (receiver, list) {
            _ if name.starts_with('#') => Style::Operator,
            ("", _) => Style::Function,
            (_, "") => Style::Property,
            _ => Style::Method,
        };
        let names = [receiver].into_iter().chain(list.split(',')).map(|name| name.trim_matches([' ', ')', '…']));
        let mut names = names.filter(|name| !name.is_empty());
        let params = patterns.into_iter().map(|pattern| (names.next().unwrap_or("_").into(), pattern)).collect();
        let inline = matches!(body, NativeBody::Direct(_)).then_some(Inline::Direct);
        self.bodies.push(body);
        self.signatures.push_mut(Signature {
            name: name.into(),
            style,
            params,
            variadic: list.ends_with("…)"),
            passing: crate::Passing::Plain,
            result,
            effect: Effect::Pure,
            section: self.section,
            doc: doc.into(),
            inline,
        })
    }
}

impl Signature {
    /// States the native's effect, where its closure does not tell it.
    pub fn with(&mut self, effect: Effect) -> &mut Self {
        self.effect = effect;
        self
    }

    pub(crate) fn inline(&mut self, inline: Inline) {
        self.inline = Some(inline);
    }
}
