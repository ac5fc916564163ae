//! Stands in for the compiler without the feature `cranelift`, and on the systems that the manifest leaves that out of.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

use runewheel_vm::compiled::{CallFrame, Exit, Heat, Timing};
use runewheel_vm::{Batch, FunctionId, Handover, Host, NativeCode, Program, VmContext};

/// The native code that this build never has.
pub struct Jit<H>(Infallible, PhantomData<fn(H)>);

impl<H: Host> Jit<H> {
    /// Gives none.
    pub fn new(_: &Arc<Program>, _: Timing, _: impl Fn(FunctionId) -> bool) -> Option<Self> {
        None
    }
}

impl<H: Host> NativeCode<H> for Jit<H> {
    const EXISTS: bool = false;

    fn heat(&self) -> &Heat {
        match self.0 {}
    }

    fn run(&self, _: &mut VmContext<'_, H>, _: CallFrame, _: u32) -> (Exit, CallFrame) {
        match self.0 {}
    }

    fn run_batch(&self, _: &mut VmContext<'_, H>, _: &mut impl Batch<H>) -> Option<Handover> {
        match self.0 {}
    }

    fn has(&self, _: FunctionId) -> bool {
        match self.0 {}
    }
}
