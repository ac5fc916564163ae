//! The one error of the public API.

use std::fmt;

use runewheel_lang::{Diagnostic, Sources};

/// Why something could not be loaded or run. It displays as a report with the place and the likely fix.
#[derive(Clone)]
pub struct Error {
    report: String,
}

impl Error {
    pub(crate) fn new(diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let reports: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.render(sources)).collect();
        Self::reported(reports.join("\n\n"))
    }

    pub(crate) fn reported(report: impl fmt::Display) -> Self {
        Self { report: report.to_string() }
    }

    pub(crate) fn saying(message: impl fmt::Display) -> Self {
        Self::reported(format_args!("error: {message}"))
    }

    /// What went wrong first, in one line and without its place.
    pub fn message(&self) -> &str {
        self.report.trim_start_matches("error: ").lines().next().unwrap_or_default()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// Writes the report, as that is what `unwrap` and `main` should show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
