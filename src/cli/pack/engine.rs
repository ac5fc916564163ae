//! The engine for browsers, which is this same program built for WebAssembly.
//!
//! A game in Rust is built anew each time that it is packed. All other games share the engine that `build-web` keeps.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use runewheel_lang::Diagnostic;
use serde_json::Value;
use wasm_bindgen_cli_support::Bindgen;
use xxhash_rust::xxh3::xxh3_64;

use crate::cli::files::{cannot, make_folder, read, write};
use crate::cli::output::{CliResult, Failure, say};

const TARGET: &str = "wasm32-unknown-unknown";

/// A profile of Cargo's that builds for size. It is given from outside, so that no game has to declare it.
const PROFILE: [&str; 5] =
    ["inherits = 'release'", "opt-level = 'z'", "lto = true", "codegen-units = 1", "strip = 'debuginfo'"];

/// The crates that are made small, but not at any cost: scripts and drawing lean on them, or the time to load does.
const OFTEN_RUN: [&str; 12] = [
    "fdeflate",
    "glam",
    "hashbrown",
    "indexmap",
    "libm",
    "png",
    "runewheel-draw",
    "runewheel-game",
    "runewheel-vm",
    "runewheel-world",
    "symphonia-codec-vorbis",
    "xxhash-rust",
];

pub(super) struct Engine {
    /// The JavaScript bindings through which the page calls the engine.
    pub(super) script: Vec<u8>,
    pub(super) module: Vec<u8>,
}

/// The folder in which `build-web` works.
fn cache() -> CliResult<PathBuf> {
    let folder = dirs::cache_dir().ok_or_else(|| Failure::error("this user has no folder for caches"))?;
    Ok(folder.join("runewheel").join("web"))
}

/// The folder of the engine that goes with this very program. Another build may read games otherwise.
fn shelf() -> CliResult<PathBuf> {
    let program = env::current_exe().and_then(std::fs::read);
    let program = program.map_err(|error| Failure::error(format_args!("cannot read this program: {error}")))?;
    Ok(cache()?.join(format!("{}-{:016x}", env!("CARGO_PKG_VERSION"), xxh3_64(&program))))
}

/// `runewheel build-web`.
pub(crate) fn build_web(source: Option<&Path>) -> CliResult {
    let source = source.unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
    let version = env!("CARGO_PKG_VERSION");
    let manifest = std::fs::read_to_string(source.join("Cargo.toml"));
    if !manifest
        .is_ok_and(|it| it.contains("name = \"runewheel\"") && it.contains(&format!("\nversion = \"{version}\"")))
    {
        let error =
            Diagnostic::new(None, format!("the source of Runewheel {version} is not in `{}`", source.display()));
        return Err(error.help("give a copy of it with `runewheel build-web --source DIR`").into());
    }
    let shelf = shelf()?;
    let mut cargo = cargo(source, "runewheel".as_ref());
    let engine = Engine::build(cargo.arg("--locked").arg("--target-dir").arg(cache()?.join("target")))?;
    make_folder(&shelf)?;
    write(&shelf.join(Engine::SCRIPT), &engine.script)?;
    write(&shelf.join(Engine::MODULE), &engine.module)?;
    say(&format!("The engine for browsers is in `{}`, and `runewheel pack --web` will use it", shelf.display()));
    Ok(())
}

/// The command that builds one program of a package for browsers.
fn cargo(package: &Path, program: &OsStr) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--target", TARGET, "--profile", "web", "--message-format", "json-render-diagnostics"]);
    let small = OFTEN_RUN.map(|name| format!("package.{name}.opt-level = 's'"));
    for setting in PROFILE.into_iter().chain(small.iter().map(String::as_str)) {
        cargo.arg("--config").arg(format!("profile.web.{setting}"));
    }
    cargo.arg("--manifest-path").arg(package.join("Cargo.toml"));
    cargo.arg(if is_example() { "--example" } else { "--bin" }).arg(program);
    cargo
}

fn is_example() -> bool {
    env::current_exe().is_ok_and(|program| program.parent().is_some_and(|folder| folder.ends_with("examples")))
}

impl Engine {
    pub(super) const SCRIPT: &str = "engine.js";
    pub(super) const MODULE: &str = "engine.wasm";

    /// The engine that `build-web` has built.
    pub(super) fn kept() -> CliResult<Self> {
        let shelf = shelf()?;
        if !shelf.join(Self::MODULE).exists() {
            let error = Diagnostic::new(None, "the engine for browsers has not been built yet");
            return Err(error.help("run `runewheel build-web` once, and then pack again").into());
        }
        Ok(Self { script: read(&shelf.join(Self::SCRIPT))?, module: read(&shelf.join(Self::MODULE))? })
    }

    /// Builds the engine of the running game in Rust. Cargo tells a program that it runs where its package is.
    pub(super) fn build_own() -> CliResult<Self> {
        let Some((package, program)) = env::var_os("CARGO_MANIFEST_DIR").zip(env::current_exe().ok()) else {
            let error = Diagnostic::new(None, "a game in Rust is built anew for browsers, which takes its source");
            return Err(error.help("in its crate, run `cargo run -- pack -o OUT --web`").into());
        };
        Self::build(&mut cargo(package.as_ref(), program.file_stem().unwrap_or_default()))
    }

    fn build(cargo: &mut Command) -> CliResult<Self> {
        // The stack is as large as a desktop program's on Linux.
        cargo.args(["--", "-C", "link-arg=-zstack-size=8388608"]);
        let said = cargo.stderr(Stdio::inherit()).output().map_err(|error| {
            Diagnostic::new(None, format!("cannot run `cargo`: {error}")).help("building for browsers takes Rust")
        })?;
        let messages = serde_json::Deserializer::from_slice(&said.stdout).into_iter::<Value>().map_while(Result::ok);
        let built = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
        let Some(built) = built.filter(|_| said.status.success()) else {
            let error = Diagnostic::new(None, "Cargo could not build the engine for browsers");
            return Err(error.help(format!("if Rust lacks the target, run `rustup target add {TARGET}`")).into());
        };
        let mut bindgen = Bindgen::new();
        bindgen
            .input_path(&built)
            .remove_name_section(true)
            .remove_producers_section(true)
            .omit_default_module_path(true);
        let bound = bindgen.web(true).and_then(Bindgen::generate_output);
        let mut bound = bound.map_err(|error| cannot("make the bindings of", &built, error))?;
        Ok(Self { script: bound.js().into(), module: bound.wasm_mut().emit_wasm() })
    }
}
