//! Builds the other programs that the benchmark runs, and runs them.

use std::env::{self, consts::EXE_EXTENSION};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use wait4::Wait4;

use crate::Result;

/// The folder of all the benchmarks.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// What a command has printed, and what its whole process took.
pub struct Ended {
    pub printed: String,
    pub processor: Duration,
    pub elapsed: Duration,
    /// The most bytes that were resident.
    pub memory: u64,
}

/// The `runewheel` command, as a release has it.
pub fn engine() -> Result<PathBuf> {
    build("runewheel", "timed", &["--manifest-path", "../Cargo.toml"])
}

/// Gives a copy of the binary with `suffix` in its name, which the next build does not replace.
pub fn build(binary: &str, suffix: &str, arguments: &[&str]) -> Result<PathBuf> {
    let folder = env::current_exe()?.parent().map(Path::to_owned).ok_or("the binary is in no folder")?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--quiet", "--bin", binary, "--target-dir"]).arg(folder.join(".."));
    run(cargo.args(arguments).current_dir(FOLDER))?;
    let copy = folder.join(format!("{binary}-{suffix}")).with_extension(EXE_EXTENSION);
    fs::copy(folder.join(binary).with_extension(EXE_EXTENSION), &copy)?;
    Ok(copy)
}

/// Runs a command to its end, which must be a success.
pub fn run(command: &mut Command) -> Result<Ended> {
    let start = Instant::now();
    let mut child =
        command.stdout(Stdio::piped()).spawn().map_err(|cause| format!("cannot run {command:?}: {cause}"))?;
    let printed = child.stdout.take().map(io::read_to_string).transpose()?.unwrap_or_default().trim().into();
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    let used = ended.rusage;
    Ok(Ended { printed, processor: used.utime + used.stime, elapsed: start.elapsed(), memory: used.maxrss })
}
