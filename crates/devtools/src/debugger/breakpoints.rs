//! Breakpoints as the user has set them, and as probes of a program that has their conditions compiled in.

use std::rc::Rc;

use hashbrown::HashMap;
use runewheel_game::Cartridge;
use runewheel_lang::Snippet;
use runewheel_vm::{Address, FileId, FunctionId, Probes, Program, Span, TypeId};

use crate::console::first_error;
use crate::variables::Place;

/// A breakpoint on a line.
#[derive(Clone)]
pub(crate) struct Breakpoint {
    pub(crate) id: u64,
    /// The file's name, as the game's sources have it.
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) condition: Option<String>,
}

/// The breakpoints in one version of a game.
pub(super) struct Build {
    cartridge: Rc<Cartridge>,
    pub(super) program: Rc<Program>,
    /// The id and the condition of each breakpoint at each probe.
    pub(super) probes: HashMap<Address, Vec<(u64, Option<FunctionId>)>>,
    /// The line that each breakpoint has come to lie on, or why it has none.
    lines: Vec<Result<u32, String>>,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    on_lines: Vec<Breakpoint>,
    /// The places whose values are watched.
    pub(crate) on_data: Vec<Place>,
    build: Option<Rc<Build>>,
}

/// A snippet that sees what the code at an instruction does. Its function's arguments are these locals, in this order.
pub(super) fn snippet_among<'a>(text: &str, span: Span, locals: impl Iterator<Item = (&'a str, TypeId)>) -> Snippet {
    Snippet { text: text.into(), file: Some(span.file), locals: locals.map(|(name, ty)| (name.into(), ty)).collect() }
}

impl Breakpoints {
    pub(super) fn is_empty(&self) -> bool {
        self.on_lines.is_empty() && self.on_data.is_empty()
    }

    /// Replaces the breakpoints of a file. Gives the line that each has come to lie on, or why it has none.
    pub(crate) fn set(
        &mut self,
        cartridge: &Rc<Cartridge>,
        file: &str,
        new: Vec<Breakpoint>,
    ) -> Vec<Result<u32, String>> {
        self.on_lines.retain(|it| it.file != file);
        let kept = self.on_lines.len();
        self.on_lines.extend(new);
        self.build = None;
        self.build(cartridge).lines[kept..].to_vec()
    }

    pub(super) fn build(&mut self, cartridge: &Rc<Cartridge>) -> Rc<Build> {
        self.build.take_if(|it| !Rc::ptr_eq(&it.cartridge, cartridge));
        Rc::clone(self.build.get_or_insert_with(|| Build::new(cartridge, &self.on_lines).into()))
    }
}

impl Build {
    fn new(cartridge: &Rc<Cartridge>, breakpoints: &[Breakpoint]) -> Self {
        let instrument = |snippets: &[_]| cartridge.instrument(Probes::Statements(cartridge.statements()), snippets);
        let mut program = instrument(&[]).expect("what links without probes does with them");
        let (plain, mut probes, mut snippets) = (Rc::clone(&program), HashMap::<_, Vec<_>>::new(), Vec::new());
        let place = |breakpoint: &Breakpoint| {
            let statements = statements_for(cartridge, &plain, breakpoint);
            let line = statements.first().ok_or("there is no statement on this line or after it")?.1.line;
            let mut all = snippets.clone();
            let conditions = Vec::from_iter(statements.iter().map(|&(address, span)| {
                let locals = plain.locals_at(address).into_iter().map(|(name, ty, _)| (name, ty));
                all.push(snippet_among(breakpoint.condition.as_ref()?, span, locals));
                Some(cartridge.snippet_function(all.len() - 1))
            }));
            if breakpoint.condition.is_some() {
                let extended = instrument(&all).map_err(first_error)?;
                let mut results = conditions.iter().flatten().map(|it| extended.module().functions[it.index()].result);
                if let Some(other) = results.find(|&ty| ty != TypeId::BOOL) {
                    return Err(format!("a condition is a bool, and this is {}", extended.types().name(other)));
                }
                (program, snippets) = (extended, all);
            }
            for ((address, _), condition) in statements.into_iter().zip(conditions) {
                probes.entry(address).or_default().push((breakpoint.id, condition));
            }
            Ok(line)
        };
        let lines = breakpoints.iter().map(place).collect();
        Self { cartridge: Rc::clone(cartridge), program, probes, lines }
    }
}

/// The first statement of each function on the breakpoint's line or, if that has none, on the next line that has.
fn statements_for(cartridge: &Cartridge, program: &Program, breakpoint: &Breakpoint) -> Vec<(Address, Span)> {
    let file = cartridge.sources.names().position(|name| name == breakpoint.file).map(FileId::at);
    let mut later =
        Vec::from_iter(program.statements().filter(|it| Some(it.2.file) == file && it.2.line >= breakpoint.line));
    let line = later.iter().map(|it| it.2.line).min();
    later.retain(|it| Some(it.2.line) == line);
    later.dedup_by_key(|it| it.1);
    later.into_iter().map(|(address, _, span)| (address, span)).collect()
}
