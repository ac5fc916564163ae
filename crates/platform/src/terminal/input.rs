//! Listens to the terminal, on a thread of its own.
//!
//! That gives each key its true time of arrival, which [`Keyboard`](super::keyboard::Keyboard) needs. It also keeps the
//! game going, and able to stop, when crossterm does not return: on half an escape sequence, or after a hang-up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use crossterm::event::{
    self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, ModifierKeyCode, MouseButton, MouseEventKind,
};
use crossterm::terminal::supports_keyboard_enhancement;
use runewheel_content::Key;

use super::layouts::on_us_keyboard;

/// How often the thread looks up to see whether it is still wanted.
const POLL: Duration = Duration::from_millis(50);

/// Something that the terminal said.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Report {
    /// A key went down or repeated, with these modifiers, this long after the game began.
    Press(Key, Vec<Key>, Duration),
    Release(Key),
    /// A letter came up that lies on no key which is known.
    UnknownRelease,
    /// This was typed or pasted.
    Text(String),
    /// From now on, every press will be followed by a release.
    ReleasesAreReported,
    /// The mouse is at this cell, and a button may have gone down (`true`) or come up there.
    Mouse([u16; 2], Option<(Key, bool)>),
    FocusLost,
    Resized,
    /// Ctrl-C was pressed, which raw mode delivers as a key.
    Interrupt,
}

pub(super) struct Input {
    reports: Receiver<io::Result<Report>>,
    stop: Arc<AtomicBool>,
}

impl Input {
    /// Starts to listen. The terminal must be in raw mode until the result is dropped.
    pub(super) fn listen(started: Instant) -> io::Result<Self> {
        let (sender, reports) = mpsc::channel();
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = Arc::clone(&stop);
        thread::Builder::new().name("terminal input".to_owned()).spawn(move || forward(started, &sender, &stopped))?;
        Ok(Self { reports, stop })
    }

    /// The reports that have arrived since the last call.
    pub(super) fn reports(&self) -> impl Iterator<Item = io::Result<Report>> {
        self.reports.try_iter()
    }
}

impl Drop for Input {
    /// Waits for the thread to end, so that it takes no key meant for the shell, but not for long, as it may be stuck.
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        while self.reports.recv_timeout(4 * POLL).is_ok() {}
    }
}

fn forward(started: Instant, sender: &Sender<io::Result<Report>>, stop: &AtomicBool) {
    let send = |report| _ = sender.send(report);
    // Zellij has only the part of the kitty protocol without releases, and crossterm cannot tell that from the whole.
    if cfg!(windows) || (env::var_os("ZELLIJ").is_none() && supports_keyboard_enhancement().unwrap_or(false)) {
        send(Ok(Report::ReleasesAreReported));
    }
    let mut modifiers = Vec::new();
    while !stop.load(Relaxed) {
        match event::poll(POLL).and_then(|ready| ready.then(event::read).transpose()) {
            Ok(event) => {
                let Some(event) = event.filter(|it| is_news(it, &mut modifiers)) else { continue };
                let text = typed(&event).map(Report::Text);
                interpret(event, started.elapsed()).into_iter().chain(text).map(Ok).for_each(send);
            }
            Err(error) => return send(Err(error)),
        }
    }
}

/// Keeps track of the modifier keys that are `down`. The release of one is no news while its twin is down.
fn is_news(event: &Event, down: &mut Vec<KeyCode>) -> bool {
    match *event {
        Event::Key(KeyEvent { code: code @ KeyCode::Modifier(_), kind, .. }) => {
            down.retain(|&it| it != code);
            down.extend((kind != KeyEventKind::Release).then_some(code));
            kind != KeyEventKind::Release || down.iter().all(|&it| translate(it) != translate(code))
        }
        Event::FocusLost => {
            down.clear();
            true
        }
        _ => true,
    }
}

/// The text that an event types.
fn typed(event: &Event) -> Option<String> {
    match *event {
        Event::Paste(ref text) => Some(text.clone()),
        Event::Key(KeyEvent { code: KeyCode::Char(letter), modifiers, kind, .. }) if kind != KeyEventKind::Release => {
            // Windows has Ctrl and Alt together for AltGr, which types.
            let types = [KeyModifiers::NONE, KeyModifiers::CONTROL | KeyModifiers::ALT]
                [..1 + usize::from(cfg!(windows))]
                .contains(&(modifiers - KeyModifiers::SHIFT));
            types
                .then(|| if modifiers == KeyModifiers::SHIFT { letter.to_uppercase().collect() } else { letter.into() })
        }
        _ => None,
    }
}

fn interpret(event: Event, when: Duration) -> Option<Report> {
    match event {
        Event::Key(KeyEvent { code, kind: KeyEventKind::Release, .. }) => translate(code)
            .map(Report::Release)
            .or(matches!(code, KeyCode::Char(it) if it.is_alphabetic()).then_some(Report::UnknownRelease)),
        Event::Key(KeyEvent { code, modifiers, .. })
            if modifiers.contains(KeyModifiers::CONTROL) && translate(code) == Some(Key::C) =>
        {
            Some(Report::Interrupt)
        }
        Event::Key(key) => Some(Report::Press(translate(key.code)?, modifiers(key), when)),
        Event::Mouse(mouse) => Some(Report::Mouse([mouse.column, mouse.row], button(mouse.kind))),
        Event::FocusLost => Some(Report::FocusLost),
        Event::Resize(..) => Some(Report::Resized),
        _ => None,
    }
}

fn button(kind: MouseEventKind) -> Option<(Key, bool)> {
    let key = |button| match button {
        MouseButton::Left => Key::MouseLeft,
        MouseButton::Right => Key::MouseRight,
        MouseButton::Middle => Key::MouseMiddle,
    };
    match kind {
        MouseEventKind::Down(button) => Some((key(button), true)),
        MouseEventKind::Up(button) => Some((key(button), false)),
        MouseEventKind::ScrollUp => Some((Key::WheelUp, true)),
        MouseEventKind::ScrollDown => Some((Key::WheelDown, true)),
        _ => None,
    }
}

fn modifiers(KeyEvent { code, mut modifiers, .. }: KeyEvent) -> Vec<Key> {
    if matches!(code, KeyCode::Char(typed) if r#"!@#$%^&*()_+<>?|:"~{}"#.contains(typed)) {
        modifiers |= KeyModifiers::SHIFT;
    }
    let all = [(KeyModifiers::CONTROL, Key::Ctrl), (KeyModifiers::SHIFT, Key::Shift), (KeyModifiers::ALT, Key::Alt)];
    all.into_iter().filter(|&(flag, _)| modifiers.contains(flag)).map(|(_, key)| key).collect()
}

/// The key that types a character on a US keyboard. A terminal tells what was typed, and not where.
#[rustfmt::skip]
fn translate(code: KeyCode) -> Option<Key> {
    use {KeyCode::*, ModifierKeyCode::*};
    Some(match code {
        Char(c) if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().to_string().parse().ok()?,
        Char(c) if let Some(own) = on_us_keyboard(c) => return translate(Char(own)),
        F(number) => format!("F{number}").parse().ok()?,

        Left => Key::Left, Right => Key::Right, Up => Key::Up, Down => Key::Down,
        Char(' ') => Key::Space, Enter => Key::Enter, Esc => Key::Escape, Tab | BackTab => Key::Tab,
        Backspace => Key::Backspace, Delete => Key::Delete, Insert => Key::Insert,
        Home => Key::Home, End => Key::End, PageUp => Key::PageUp, PageDown => Key::PageDown,
        Modifier(LeftShift | RightShift) => Key::Shift,
        Modifier(LeftControl | RightControl) => Key::Ctrl,
        Modifier(LeftAlt | RightAlt) => Key::Alt,

        Char('!') => Key::Digit1, Char('@') => Key::Digit2, Char('#') => Key::Digit3, Char('$') => Key::Digit4,
        Char('%') => Key::Digit5, Char('^') => Key::Digit6, Char('&') => Key::Digit7, Char('*') => Key::Digit8,
        Char('(') => Key::Digit9, Char(')') => Key::Digit0,
        Char('-' | '_') => Key::Minus, Char('=' | '+') => Key::Equal, Char(',' | '<') => Key::Comma,
        Char('.' | '>') => Key::Period, Char('/' | '?') => Key::Slash, Char('\\' | '|') => Key::Backslash,
        Char(';' | ':') => Key::Semicolon, Char('\'' | '"') => Key::Quote, Char('`' | '~') => Key::Backquote,
        Char('[' | '{') => Key::LeftBracket, Char(']' | '}') => Key::RightBracket,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_find_their_keys_with_or_without_shift() {
        let keys = ['a', 'A', '7', '&', '?', 'é'].map(|c| translate(KeyCode::Char(c)));
        assert_eq!(keys, [Some(Key::A), Some(Key::A), Some(Key::Digit7), Some(Key::Digit7), Some(Key::Slash), None]);
        assert_eq!([12, 13].map(|n| translate(KeyCode::F(n))), [Some(Key::F12), None]);
    }

    #[test]
    fn only_a_press_of_c_with_ctrl_interrupts() {
        let c = |modifiers, kind| {
            interpret(Event::Key(KeyEvent::new_with_kind(KeyCode::Char('c'), modifiers, kind)), Duration::ZERO)
        };
        assert_eq!(c(KeyModifiers::CONTROL, KeyEventKind::Press), Some(Report::Interrupt));
        assert_eq!(c(KeyModifiers::CONTROL, KeyEventKind::Release), Some(Report::Release(Key::C)));
        assert_eq!(c(KeyModifiers::NONE, KeyEventKind::Press), Some(Report::Press(Key::C, vec![], Duration::ZERO)));
    }
}
