//! The keys that a manifest can bind. A variant's name is its spelling in `game.toml`.

/// A key, named by what it shows on a US keyboard. A window reports keys by position, so WASD is a cluster on any layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::VariantNames)]
#[expect(missing_docs, reason = "each variant is the name of its key")]
#[rustfmt::skip]
pub enum Key {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    #[strum(serialize = "0")] Digit0,
    #[strum(serialize = "1")] Digit1,
    #[strum(serialize = "2")] Digit2,
    #[strum(serialize = "3")] Digit3,
    #[strum(serialize = "4")] Digit4,
    #[strum(serialize = "5")] Digit5,
    #[strum(serialize = "6")] Digit6,
    #[strum(serialize = "7")] Digit7,
    #[strum(serialize = "8")] Digit8,
    #[strum(serialize = "9")] Digit9,
    Left, Right, Up, Down,
    Space, Enter, Escape, Tab, Backspace, Delete, Insert, Home, End, PageUp, PageDown,
    Shift, Ctrl, Alt,
    Minus, Equal, Comma, Period, Slash, Backslash, Semicolon, Quote, Backquote, LeftBracket, RightBracket,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
}
