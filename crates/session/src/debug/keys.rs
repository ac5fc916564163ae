//! The keys of the tools. A game's own keys come first: a tool whose key the game uses moves to a spare one.

use runewheel_content::{Key, Manifest};

/// What one of the debug keys does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the manual's table of debug keys says what each does")]
pub enum DebugKey {
    TextOverlay,
    Pause,
    Back,
    Forward,
    QuickSave,
    Slow,
    Rewind,
    Wind,
    QuickLoad,
    Previous,
    Next,
    Console,
}

/// Each tool with its usual key, and what the overlay calls it.
const TOOLS: [(DebugKey, Key, &str); 12] = [
    (DebugKey::TextOverlay, Key::F1, "hide"),
    (DebugKey::Pause, Key::F2, "pause"),
    (DebugKey::Back, Key::F3, "back"),
    (DebugKey::Forward, Key::F4, "step"),
    (DebugKey::QuickSave, Key::F5, "save"),
    (DebugKey::Slow, Key::F6, "slow"),
    (DebugKey::Rewind, Key::F7, "rewind"),
    (DebugKey::Wind, Key::F8, "wind"),
    (DebugKey::QuickLoad, Key::F9, "load"),
    (DebugKey::Previous, Key::PageUp, "older"),
    (DebugKey::Next, Key::PageDown, "younger"),
    (DebugKey::Console, Key::Backquote, "console"),
];

#[rustfmt::skip]
const SPARE: [Key; 15] = [
    Key::F10, Key::F12, Key::Home, Key::End, Key::Insert, Key::Delete, Key::LeftBracket,
    Key::RightBracket, Key::Backslash, Key::Semicolon, Key::Quote, Key::Comma, Key::Period, Key::Minus, Key::Equal,
];

/// The tools that have keys in a game.
pub(crate) fn bindings(manifest: &Manifest) -> Vec<(DebugKey, Key, &'static str)> {
    let is_free = |key: &Key| {
        !manifest
            .keyboard_parts
            .iter()
            .chain([&manifest.input])
            .flat_map(|it| it.values().flatten())
            .any(|bound| bound.key == Some(*key))
    };
    let mut spare = SPARE.into_iter().filter(is_free);
    let bind = |(tool, key, label)| Some((tool, Some(key).filter(is_free).or_else(|| spare.next())?, label));
    TOOLS.into_iter().filter_map(bind).collect()
}
