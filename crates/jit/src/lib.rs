//! Internal to Runewheel: compiles a program's hot functions to native code, with Cranelift.
//!
//! A function and the small ones that it calls become a `Unit`, which is analysed, translated to Cranelift's IR and
//! compiled. [`runewheel_vm::compiled`] says how that code and the interpreter take turns.
//!
//! The code trusts no value. It checks each reference, index and function against the array that it leads into, so it
//! stays inside the machine's memory whatever a save, a mod or the network has put there.

cfg_select! {
    all(feature = "cranelift", target_arch = "x86_64", not(target_vendor = "apple")) => {
        mod analysis;
        mod backend;
        mod codegen;
        mod helpers;
        mod operands;
        mod runtime;
        mod translate;
        mod unit;

        pub use backend::Jit;
    }
    _ => {
        mod absent;

        pub use absent::Jit;
    }
}
