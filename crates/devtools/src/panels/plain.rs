//! The console and the profile as a few lines of the overlay, for a terminal.

use std::cell::RefCell;
use std::rc::Rc;

use runewheel_content::Key;
use runewheel_session::InteractiveSession;
use runewheel_world::InputEvent;

use super::profile::milliseconds;
use crate::Profiler;
use crate::console::Console;

/// How many of the costliest phases and functions are shown, and how many of the console's last lines.
const SHOWN: usize = 3;

/// What the panels are in a terminal.
pub struct PlainPanels {
    profiler: Rc<RefCell<Profiler>>,
    console: Console,
}

impl PlainPanels {
    /// Lines that show the costs of `profiler`.
    pub fn new(profiler: Rc<RefCell<Profiler>>) -> Self {
        Self { profiler, console: Console::default() }
    }

    /// Takes in something that the game has said.
    pub fn report(&mut self, entry: &runewheel_session::LogEntry) {
        self.console.report(entry);
    }

    /// Follows the session, after each of its updates, and gives its overlay the lines.
    pub fn update(&mut self, interactive: &mut InteractiveSession) {
        interactive.wants_console &= interactive.is_inspecting;
        self.profiler.borrow_mut().follow(interactive, interactive.is_inspecting);
        interactive.notes.clear();
        if interactive.wants_console {
            let lines = self.console.lines.iter().skip(self.console.lines.len().saturating_sub(SHOWN));
            interactive.notes.extend(lines.map(|it| it.0.clone()).chain([format!("spell> {}_", self.console.line)]));
        } else if interactive.is_inspecting && interactive.chosen.is_none() {
            for shares in
                self.profiler.borrow().recent(interactive.session.game.pace().into()).iter().filter(|it| !it.is_empty())
            {
                let costliest = shares.iter().take(SHOWN).map(|it| format!("{} {}", it.name, milliseconds(it.total)));
                interactive.notes.push(format!("ms: {}", Vec::from_iter(costliest).join(", ")));
            }
        }
    }

    /// Takes in a device's event, and tells whether that is for the console alone.
    pub fn input(&mut self, event: &InputEvent<Key>, interactive: &mut InteractiveSession) -> bool {
        match *event {
            _ if !interactive.wants_console => return false,
            // The key that opens the console also types its letter.
            InputEvent::Text(ref text) if text == "`" && self.console.line.is_empty() => {}
            InputEvent::Text(ref text) => self.console.line += text,
            InputEvent::Press(key) if (Key::F1..=Key::F12).contains(&key) => return false,
            InputEvent::Press(key) | InputEvent::Hold(key) => match key {
                Key::Enter => self.console.submit(interactive),
                Key::Escape => interactive.wants_console = false,
                Key::Backspace => _ = self.console.line.pop(),
                Key::Up | Key::Down => self.console.recall(key == Key::Up),
                _ => {}
            },
            _ => return false,
        }
        true
    }
}
