//! From a unit to executable memory. No page is ever writable and executable at once.

use std::sync::LazyLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, Context};
use memmap2::{Mmap, MmapMut};

use crate::translate::{Links, translate};
use crate::unit::Unit;

/// The most bytes of the processor's stack that one call takes. It is less than a page, so no call can step over the stack's
/// guard page. With the limit on depth, all calls together take at most half a megabyte.
const LARGEST_FRAME: u32 = 4000;

/// Why a function has no code.
pub(crate) enum NoCode {
    /// This function is too much for the compiler or for the processor.
    Unsupported,
    /// The system gives no executable memory.
    Refused,
}

/// This machine's processor. Cranelift's own optimiser is off, since it costs time and gains none here.
static PROCESSOR: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [("opt_level", "none"), ("unwind_info", "false"), ("enable_verifier", verifies)] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
});

pub(crate) fn compile(unit: &Unit, links: Links<'_>) -> Result<Mmap, NoCode> {
    let processor = PROCESSOR.as_deref().ok_or(NoCode::Unsupported)?;
    let mut context = Context::for_function(translate(unit, links, processor.default_call_conv()));
    let code = context.compile(processor, &mut Default::default()).map_err(|error| {
        assert!(!matches!(error.inner, CodegenError::Verifier(_)), "{error:?}");
        NoCode::Unsupported
    })?;
    // A relocation would be a call in place of an instruction that an old processor lacks.
    let is_small = code.buffer.frame_layout().is_some_and(|frame| frame.frame_to_fp_offset <= LARGEST_FRAME);
    if !is_small || !code.buffer.relocs().is_empty() {
        return Err(NoCode::Unsupported);
    }
    let mut memory = MmapMut::map_anon(code.code_buffer().len()).map_err(|_| NoCode::Refused)?;
    memory.copy_from_slice(code.code_buffer());
    memory.make_exec().map_err(|_| NoCode::Refused)
}
