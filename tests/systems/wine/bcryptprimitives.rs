//! The one function of `bcryptprimitives.dll` that Rust's standard library imports. Windows 10 has it, and Wine 8 does not.

#![no_std]

#[link(name = "advapi32")]
unsafe extern "system" {
    fn SystemFunction036(bytes: *mut u8, count: u32) -> u8;
}

/// Fills a buffer with random bytes.
///
/// # Safety
/// `bytes` must have room for `count` of them.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn ProcessPrng(bytes: *mut u8, count: usize) -> i32 {
    // SAFETY: the caller vouches for the buffer.
    unsafe { SystemFunction036(bytes, count as u32).into() }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
