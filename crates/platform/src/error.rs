//! The one error of this crate. Callers can only show it, so it is a sentence and nothing more.

use std::{error, fmt};

/// Why a game could not be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// Makes an error. `problem` is in the player's terms, and `cause` in those of whatever failed.
    pub(crate) fn new(problem: &str, cause: impl fmt::Display) -> Self {
        // Drivers explain themselves over several indented lines.
        let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Self(format!("{problem}: {cause}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for Error {}
