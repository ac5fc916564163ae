//! What a program must do to start and fail on Windows as it does elsewhere.

#![expect(unsafe_code, reason = "it calls Windows")]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE};
use windows_sys::Win32::System::Threading::{ConvertFiberToThread, ConvertThreadToFiber, CreateFiberEx, SwitchToFiber};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

/// The size of the stack, which is only reserved until it is used. The engine's limits are set for the 8 MB of Linux,
/// and a debug build takes more.
const STACK_BYTES: usize = 64 << 20;

/// Runs a program's `main` on a stack that is large enough. A program that opens no console of its own writes to the
/// one that it was started from.
pub fn run_main<T>(main: impl FnOnce() -> T) -> T {
    if !has_standard_error() {
        // SAFETY: this takes no pointer, and fails if there is no such console.
        unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
    }
    // Windows gives the main thread 1 MB, which only a linker flag can change, and a game in Rust is linked by its own crate.
    let (mut main, mut outcome) = (Some(main), None);
    on_fiber(&mut || outcome = main.take().map(|main| catch_unwind(AssertUnwindSafe(main))));
    outcome.expect("the closure has run").unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs a closure on this thread with a new stack or, if Windows refuses one, with the present stack.
fn on_fiber(body: &mut dyn FnMut()) {
    struct Call<'a> {
        body: &'a mut dyn FnMut(),
        caller: *mut c_void,
    }

    unsafe extern "system" fn start(call: *mut c_void) {
        // SAFETY: `call` is the `Call` below. Its fiber is suspended until this switches back to it, once and for all.
        unsafe {
            let call = &mut *call.cast::<Call<'_>>();
            (call.body)();
            SwitchToFiber(call.caller);
        }
    }

    // SAFETY: the fiber is only switched to if both it and the caller's fiber exist, and `call` outlives its run.
    unsafe {
        let mut call = Call { body, caller: ConvertThreadToFiber(null()) };
        let fiber = CreateFiberEx(0, STACK_BYTES, 0, Some(start), (&raw mut call).cast());
        if call.caller.is_null() || fiber.is_null() {
            return (call.body)();
        }
        SwitchToFiber(fiber);
        ConvertFiberToThread();
    }
}

fn has_standard_error() -> bool {
    // SAFETY: this takes no pointer.
    !unsafe { GetStdHandle(STD_ERROR_HANDLE) }.is_null()
}

/// Shows why the program has to stop, if standard error leads nowhere, as after a double click.
pub fn alert(report: &str) {
    if !has_standard_error() {
        let text = Vec::from_iter(report.encode_utf16().take(2000).chain([0]));
        // SAFETY: `text` ends in a zero, and outlives the call.
        unsafe { MessageBoxW(null_mut(), text.as_ptr(), null(), MB_ICONERROR) };
    }
}
