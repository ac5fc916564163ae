//! Internal to Runewheel: bytecode, its verifier and its interpreter. It knows nothing of games.
//!
//! A [`Module`] of stack bytecode is linked against a host's [`Interface`]. That one pass verifies it and lowers it to
//! the register code of a [`Program`], which a [`VmContext`] runs on a [`Machine`].

#![forbid(unsafe_code)]

pub mod arithmetic;
mod batch;
mod bytecode;
mod catch;
pub mod code;
mod color;
mod compact;
mod compare;
pub mod compiled;
mod convert;
mod disassemble;
mod display;
mod fault;
mod fiber;
mod file;
mod format;
mod frames;
mod heap;
mod id;
mod interpret;
mod library;
mod lower;
mod machine;
mod native;
mod probe;
mod program;
mod rng;
mod saved_heap;
mod signature;
mod span;
mod state_hasher;
mod type_table;
mod types;
mod validate;
mod value;

pub use batch::{Batch, Handover, Job};
pub use bytecode::{Behaviour, Function, Global, Import, Module, Op};
pub use color::Color;
pub use compact::{CompactSort, inserted};
pub use compiled::{Focus, NativeCode};
pub use convert::{
    Arguments, Data, Definition, FieldOffset, FromSlots, InPlace, IntoSlots, Member, NativeFn, Record, RustType,
    Scalar, Schema, Sink, Source, Typed, Variant, WriteDefault, default_slots, inner,
};
pub use fault::{Fault, Severity};
pub use fiber::{Fiber, WaitSite, WaitingCall};
pub use format::{Format, Sections};
pub use heap::{Heap, Tracer};
pub use id::{ComponentId, EnumId, FileId, FunctionId, GlobalId, ImportId, Label, StringId, StructId, TypeId};
pub use library::{HOST_SECTION, TAG_MARKS, weighted_at};
pub use machine::{Fuel, Host, MAX_NESTING, Machine, Memory, Outcome, VmContext};
pub use native::{Call, Natives};
pub use probe::{Address, LocalValue, Probe, Probes, RunningCall, Statements};
pub use program::{DEFAULT_OPERANDS, FieldUse, Program, Refusal};
pub use rng::Rng;
pub use saved_heap::{
    Cause, Change, ConstantIndex, Edits, Harm, HeapReader, HeapWriter, Kind, Labels, Loss, Possible, PossibleFunction,
    Revived, SavedHeap, SavedSite, Slots, Subject, Successor, UsedFunctions,
};
pub use signature::{
    Bindings, Bound, Effect, Effects, HostEvent, Interface, PRIVATE, Passing, QUALIFIER, Rights, Signature, Style,
    TypePattern, Variable, Vocabulary, plain_name,
};
pub use span::Span;
pub use state_hasher::StateHasher;
pub use types::{Enum, Field, RecordType, Type, Types};
pub use validate::{MAX_FIELDS, MAX_VARIANTS};
pub use value::Value;

/// What the code of `#[derive(Data)]` refers to, as `runewheel::internal`.
pub mod derive_support {
    pub use crate::{
        Data, Definition, Fault, FieldOffset, FromSlots, IntoSlots, Member, Record, Schema, Sink, Source, TypeId,
        TypePattern, Typed, Variant,
    };
}

/// How many bytes of text can be worked through for one fuel.
const BYTES_PER_FUEL: usize = 4;
/// How deep a value may be nested when it is compared, printed or copied whole.
pub const MAX_VALUE_DEPTH: u32 = 200;
/// The most padding, or decimals, that a format can ask for.
pub const WIDEST_FORMAT: i64 = 1000;

/// Copies `from` to the start of `to`.
///
/// A few slots go one by one. They have mostly just been written that way, and the wide loads of `memcpy` would have
/// to wait for those writes to reach the cache.
#[inline(always)]
pub fn copy_slots(to: &mut [u64], from: &[u64]) {
    let to = &mut to[..from.len()];
    // A loop would be made of those wide loads too.
    macro_rules! copy {
        ($($at:literal)*) => {$(
            let Some(&slot) = from.get($at) else { return };
            to[$at] = slot;
        )*};
    }
    if from.len() > 6 {
        return to.copy_from_slice(from);
    }
    copy!(0 1 2 3 4 5);
}
