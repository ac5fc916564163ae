//! What a game says to the person who runs it. Any mod can write these words, so a terminal must not obey them.

use std::borrow::Cow;

/// Text from a game, without a final newline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// A line that a script printed, for standard output.
    Print(String),
    /// The report of a script's fault, for standard error.
    Fault(String),
    /// Any other message for standard error.
    Notice(String),
}

impl Message {
    /// Writes the message to its stream. A stream that has closed is no reason to stop a game, so failure is ignored.
    #[cfg(not(target_family = "wasm"))]
    pub fn write(&self) {
        use std::io::{self, Write};
        let _ = match self {
            Self::Print(line) => writeln!(io::stdout(), "{}", printable(line)),
            Self::Fault(report) | Self::Notice(report) => writeln!(io::stderr(), "{}", printable(report)),
        };
    }
}

/// Spells out each control character but newline and tab, as in `\u{1b}`, so that a terminal only shows it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_command) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for c in text.chars() {
        if is_command(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    Cow::Owned(safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("\x1b[2J\r\x07\u{9b}\x7f\0"), r"\u{1b}[2J\r\u{7}\u{9b}\u{7f}\u{0}");
    }

    #[test]
    fn ordinary_text_is_untouched() {
        let text = "two\n\tlines \\ \"é\" 글";
        assert_eq!(printable(text), text);
    }
}
