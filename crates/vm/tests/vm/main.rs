//! Tests of the virtual machine alone. Their bytecode is written out or made at random, never compiled.

mod collector;
mod files;
mod fuel;
mod generate;
mod harness;
mod lowering;
mod reference;
mod verifier;
