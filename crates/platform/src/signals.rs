//! While a game is played, a signal to stop ends it as quitting would, so that what it writes at its end is written.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts as signal, flag};

const HANG_UP: c_int = 1;
#[cfg(unix)]
const STOP_SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM, HANG_UP, signal::SIGQUIT];
#[cfg(not(unix))]
const STOP_SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM];

#[derive(Default)]
struct Flags {
    /// Whether the handlers stand aside. They belong to the whole process, and cannot be taken out again.
    is_idle: Arc<AtomicBool>,
    /// Whether Ctrl-C has come. A second one ends the process at once, in case it is stuck.
    is_interrupted: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    caught: Arc<AtomicUsize>,
}

/// Whether the process was started by `nohup` or the like. A handler would undo that. Only Linux can be asked without `unsafe`.
fn ignores_hang_ups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (HANG_UP - 1) != 0)
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { is_idle: Arc::new(true.into()), ..Flags::default() };
    let mut wanted = STOP_SIGNALS.iter().filter(|&&signal| signal != HANG_UP || !ignores_hang_ups());
    let registered = wanted.try_for_each(|&signal| {
        flag::register_conditional_default(signal, Arc::clone(&flags.is_idle))?;
        flag::register_usize(signal, Arc::clone(&flags.caught), signal as usize).map(drop)
    });
    registered
        .and_then(|()| flag::register_conditional_default(signal::SIGINT, Arc::clone(&flags.is_interrupted)))
        .and_then(|_| flag::register(signal::SIGINT, Arc::clone(&flags.is_interrupted)))
        .expect("these signals can be handled");
    flags
});

/// A guard that catches the signals to stop for as long as it lives.
pub struct Signals {
    was_idle: bool,
}

impl Signals {
    /// Starts to catch the signals to stop.
    pub fn catch() -> Self {
        Self { was_idle: FLAGS.is_idle.swap(false, SeqCst) }
    }

    /// Whether a signal to stop has come.
    pub fn has_any(&self) -> bool {
        FLAGS.caught.load(SeqCst) != 0
    }

    /// Ends the process as the caught signal, if any, would have, so that whoever started the process can tell.
    pub fn pass_on(self) {
        if self.has_any() {
            _ = signal_hook::low_level::emulate_default_handler(FLAGS.caught.load(SeqCst) as c_int);
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        FLAGS.is_idle.store(self.was_idle, SeqCst);
    }
}
