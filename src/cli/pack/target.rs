//! The systems that a game is packed for.

use std::env::consts::ARCH;
use std::fmt;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Target {
    Windows,
    Linux,
    Macos,
    #[value(skip)]
    Web,
}

impl Target {
    /// The system that this program runs on.
    pub(super) const HOST: Self = cfg_select! {
        windows => Self::Windows,
        target_os = "macos" => Self::Macos,
        _ => Self::Linux,
    };

    /// The processor that an engine is built for: this machine's for its own system, and otherwise the usual one.
    pub(super) fn processor(self) -> &'static str {
        match self {
            _ if self == Self::HOST => ARCH,
            Self::Windows | Self::Linux => "x86_64",
            Self::Macos => "aarch64",
            Self::Web => "wasm32",
        }
    }

    /// Rust's name for the target.
    pub(super) fn triple(self) -> String {
        let system = match self {
            Self::Windows if cfg!(target_env = "msvc") => "pc-windows-msvc",
            Self::Windows => "pc-windows-gnu",
            Self::Linux => "unknown-linux-gnu",
            Self::Macos => "apple-darwin",
            Self::Web => "unknown-unknown",
        };
        format!("{}-{system}", self.processor())
    }

    /// The flag that makes `pack` choose this target.
    pub(super) fn flag(self) -> String {
        if self == Self::Web { "--web".into() } else { format!("--target {self}") }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Windows => "windows",
            Self::Linux => "linux",
            Self::Macos => "macos",
            Self::Web => "web",
        })
    }
}
