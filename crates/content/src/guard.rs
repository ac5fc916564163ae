//! Keeps a decoder's panic from ending the game. Some decoders panic at some damaged files.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs a part of a decoder, and takes a panic for damage to the file.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it is damaged".into()))
}
