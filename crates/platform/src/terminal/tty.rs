//! Takes the terminal over, and gives it back: on return, on a signal, before a panic is reported, and for as long as
//! the process is suspended.

use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Once};

use crossterm::event::{self, KeyboardEnhancementFlags as Flags};
use crossterm::{cursor, execute, queue, style, terminal};

use crate::signals::Signals;

/// The most columns or rows that are used, whatever the terminal claims to have.
const MAX_CELLS: u16 = 2048;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static PANIC_HOOK: Once = Once::new();

/// What the terminal is asked to report.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Modes {
    /// Whether the mouse is reported, which keeps the player from selecting text with it.
    pub(super) has_mouse: bool,
    /// Whether keys arrive as the text that they type. The kitty protocol has releases, but no dead keys or input methods.
    pub(super) is_typing: bool,
}

/// The terminal, in raw mode and on its alternate screen for as long as this lives.
pub(super) struct Tty {
    signals: Signals,
    modes: Modes,
    /// Whether the process has been asked to stop for a while, and whether it has been told to go on.
    jobs: [Arc<AtomicBool>; 2],
}

impl Tty {
    pub(super) fn take() -> io::Result<Self> {
        PANIC_HOOK.call_once(|| {
            let report_panic = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                restore();
                report_panic(info);
            }));
        });
        let tty = Self { signals: Signals::catch(), modes: Modes::default(), jobs: Default::default() };
        #[cfg(unix)]
        for (signal, flag) in [signal_hook::consts::SIGTSTP, signal_hook::consts::SIGCONT].into_iter().zip(&tty.jobs) {
            signal_hook::flag::register(signal, Arc::clone(flag))?;
        }
        tty.enter().map(|()| tty)
    }

    fn enter(&self) -> io::Result<()> {
        IS_TAKEN.store(true, SeqCst);
        // `NO_COLOR` is about decorated text. Half blocks without colour would show nothing at all.
        style::force_color_output(true);
        terminal::enable_raw_mode()?;
        let mut out = io::stdout();
        execute!(
            out,
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide,
            event::EnableFocusChange
        )?;

        // Windows's older consoles refuse this, and then type what is pasted.
        let _ = execute!(out, event::EnableBracketedPaste);
        self.push_keyboard_flags();
        if self.modes.has_mouse { execute!(out, event::EnableMouseCapture) } else { Ok(()) }
    }

    fn push_keyboard_flags(&self) {
        let flags =
            Flags::DISAMBIGUATE_ESCAPE_CODES | Flags::REPORT_EVENT_TYPES | Flags::REPORT_ALL_KEYS_AS_ESCAPE_CODES;
        // A terminal without the kitty protocol ignores this. Windows refuses it, and reports releases anyway.
        let _ = execute!(
            io::stdout(),
            event::PushKeyboardEnhancementFlags(if self.modes.is_typing { Flags::empty() } else { flags })
        );
    }

    /// Changes what the terminal reports, and gives what it did before.
    pub(super) fn set_modes(&mut self, modes: Modes) -> io::Result<Modes> {
        let before = std::mem::replace(&mut self.modes, modes);
        if before.is_typing != modes.is_typing {
            let _ = execute!(io::stdout(), event::PopKeyboardEnhancementFlags);
            self.push_keyboard_flags();
        }
        match (before.has_mouse, modes.has_mouse) {
            (false, true) => execute!(io::stdout(), event::EnableMouseCapture)?,
            (true, false) => execute!(io::stdout(), event::DisableMouseCapture)?,
            _ => {}
        }
        Ok(before)
    }

    /// Lends the terminal to the shell if the process is to be suspended. Tells whether the shell has had it.
    pub(super) fn follow_job_control(&self) -> io::Result<bool> {
        let [is_suspended, is_resumed] = self.jobs.each_ref().map(|flag| flag.swap(false, SeqCst));
        if is_suspended || is_resumed {
            // After a stop that cannot be caught, the shell has changed the line's modes behind crossterm's back.
            restore();
            #[cfg(unix)]
            if is_suspended {
                signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
                self.jobs[1].store(false, SeqCst);
            }
            self.enter()?;
        }
        Ok(is_suspended || is_resumed)
    }

    /// Whether a signal has asked the process to stop, or a panic on another thread has given the terminal back.
    pub(super) fn is_told_to_stop(&self) -> bool {
        self.signals.has_any() || !IS_TAKEN.load(SeqCst)
    }

    /// The terminal's columns and rows, neither of them zero.
    pub(super) fn size(&self) -> io::Result<[u32; 2]> {
        Ok(match terminal::size()? {
            // A serial line or a bare pseudo-terminal does not know.
            (0, _) | (_, 0) => [80, 24],
            (columns, rows) => [columns, rows].map(|cells| cells.min(MAX_CELLS).into()),
        })
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        restore();
    }
}

/// Restores the terminal. Each step is tried even if the last failed: with the terminal gone, nobody is left to tell.
fn restore() {
    if !IS_TAKEN.swap(false, SeqCst) {
        return;
    }
    let mut out = io::stdout();
    let _ = queue!(out, event::PopKeyboardEnhancementFlags);
    let _ = queue!(out, event::DisableBracketedPaste);
    // Windows refuses this unless the mouse was taken.
    let _ = queue!(out, event::DisableMouseCapture);
    let _ = queue!(out, event::DisableFocusChange, style::ResetColor, cursor::Show, terminal::EnableLineWrap);
    let _ = queue!(out, terminal::LeaveAlternateScreen);
    let _ = out.flush();
    let _ = terminal::disable_raw_mode();
}
