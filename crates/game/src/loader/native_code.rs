//! Which of a game's functions may become native code.

use std::sync::Arc;

use runewheel_jit::Jit;
use runewheel_lang::Notes;
use runewheel_vm::{FileId, Function, FunctionId, Module, NativeCode, Op, Program};

use crate::bind::NativeCodePolicy;
use crate::sim::GameHost;

/// The native code of a program, if this build has a compiler and the policy wants it used.
pub(super) fn compile(
    program: &Arc<Program>,
    policy: NativeCodePolicy,
    notes: &Notes,
    is_own: impl Fn(FileId) -> bool,
) -> Option<Jit<GameHost>> {
    let timing = policy.timing.filter(|_| Jit::<GameHost>::EXISTS)?;
    let own = own_functions(program.module(), notes, is_own);
    Jit::new(program, timing, |function| policy.trusts_mods || own[function.index()])
}

/// For each function, whether the game's makers wrote it. An instance of a generic function, or of the prelude, takes its
/// shape from where it is used, so it only counts if the game's own code leads to it.
fn own_functions(module: &Module, notes: &Notes, is_own: impl Fn(FileId) -> bool) -> Vec<bool> {
    let own_files = Vec::from_iter((0..module.files.len()).map(FileId::at).map(is_own));
    let mut own = vec![false; module.functions.len()];
    let declared = (0..own.len()).map(FunctionId::at).filter(|it| notes.instances.binary_search(it).is_err());
    let mut pending = Vec::from_iter(declared);
    while let Some(function) = pending.pop() {
        // Code that cannot be reached has not been verified, and may name anything.
        let Some(Function { code, .. }) = module.functions.get(function.index()) else { continue };
        if !own[function.index()] && code.iter().all(|(_, span)| own_files.get(span.file.index()) == Some(&true)) {
            own[function.index()] = true;
            pending.extend(code.iter().filter_map(|&(op, _)| match op {
                Op::Call(to) | Op::CallWaiting(to) | Op::Fork(to) | Op::Function(to) | Op::Closure(to, _) => Some(to),
                _ => None,
            }));
        }
    }
    own
}
