//! Builds the other programs that the benchmark runs, and runs them.

use std::env::{self, consts::EXE_EXTENSION};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use runewheel_benchmarks::Result;
use wait4::Wait4;

/// The `runewheel` command, as a release has it.
pub fn engine() -> Result<PathBuf> {
    build("runewheel", "timed", &["--manifest-path", "../Cargo.toml"])
}

/// The Lua that this feature of `peer` links.
pub fn peer(feature: &str) -> Result<PathBuf> {
    build("peer", feature, &["--package", "peer", "--features", feature])
}

pub fn footprint() -> Result<PathBuf> {
    build("footprint", "counted", &[])
}

/// Gives a copy of the binary with `suffix` in its name, which the next build does not replace.
fn build(binary: &str, suffix: &str, arguments: &[&str]) -> Result<PathBuf> {
    let folder = env::current_exe()?.parent().map(Path::to_owned).ok_or("the binary is in no folder")?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--quiet", "--bin", binary, "--target-dir"]).arg(folder.join(".."));
    run(cargo.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")))?;
    let copy = folder.join(format!("{binary}-{suffix}")).with_extension(EXE_EXTENSION);
    fs::copy(folder.join(binary).with_extension(EXE_EXTENSION), &copy)?;
    Ok(copy)
}

/// What a command prints, and the processor time of its whole process.
pub fn run(command: &mut Command) -> Result<(String, Duration)> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let printed = child.stdout.take().map(io::read_to_string).transpose()?.unwrap_or_default();
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok((printed.trim().into(), ended.rusage.utime + ended.rusage.stime))
}
