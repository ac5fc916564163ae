//! Tests of the virtual machine alone. Their bytecode is written out or made at random, never compiled.

mod collector;
mod files;
mod fuel;
mod generate;
mod harness;
mod lowering;
#[cfg(all(target_arch = "x86_64", not(target_vendor = "apple")))]
mod native_code;
mod reference;
mod verifier;
