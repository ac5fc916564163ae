//! While a game is played, a signal to stop ends it as quitting would, so that what it writes at its end is written.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts as signal;

#[cfg(unix)]
const STOP_SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT];
#[cfg(not(unix))]
const STOP_SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM];

/// Handlers belong to the whole process and cannot be taken out again. So they are put in once, and stand aside while
/// the first of these is true. The second is whether a signal has come.
static FLAGS: LazyLock<[Arc<AtomicBool>; 2]> = LazyLock::new(|| {
    let [idle, signalled] = [true, false].map(|it| Arc::new(AtomicBool::new(it)));
    for &signal in STOP_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&idle))
            .and_then(|_| signal_hook::flag::register(signal, Arc::clone(&signalled)))
            .expect("these signals can be handled");
    }
    [idle, signalled]
});

/// It catches them for as long as it lives.
pub(crate) struct Signals(());

impl Signals {
    pub(crate) fn catch() -> Self {
        FLAGS.iter().rev().for_each(|flag| flag.store(false, SeqCst));
        Self(())
    }

    pub(crate) fn has_any(&self) -> bool {
        FLAGS[1].load(SeqCst)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        FLAGS[0].store(true, SeqCst);
    }
}
