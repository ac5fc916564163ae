//! Builds engines with Cargo. A game in Rust is built anew each time that it is packed for another system. All other
//! games share the engine files that `build-engine` and `build-web` write.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use runewheel_lang::Diagnostic;
use serde_json::Value;
use toml_writer::ToTomlValue;

use super::Target;
use super::engine::{Engine, cache, cached_engines};
use crate::cli::files::cannot;
use crate::cli::output::{CliResult, Failure, say};

/// The profile for browsers, which builds for size. It is given from outside, so that no game has to declare it.
const WEB_PROFILE: [&str; 5] =
    ["inherits = 'release'", "opt-level = 'z'", "lto = true", "codegen-units = 1", "strip = 'debuginfo'"];

/// Even for size, LLVM inlines an `#[inline]` function up to a cost of 325, and the standard library has many of those.
const WEB_INLINING: &str = "-Cllvm-args=-inlinehint-threshold=90";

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

#[derive(clap::Args)]
pub(crate) struct BuildOptions {
    /// The source of this version of Runewheel [default: where this program was built from]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// The folder to write the engine file into [default: the user's cache, where `pack` finds it]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

/// `runewheel build-engine` and `runewheel build-web`.
pub(crate) fn build_engine(target: Target, options: &BuildOptions) -> CliResult {
    let source = options.source.as_deref().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")));
    let version = env!("CARGO_PKG_VERSION");
    let lines = ["name = \"runewheel\"".into(), format!("version = \"{version}\"")];
    let manifest = fs::read_to_string(source.join("Cargo.toml")).unwrap_or_default();
    if !lines.iter().all(|wanted| manifest.lines().any(|line| line == wanted)) {
        let error =
            Diagnostic::new(None, format!("the source of Runewheel {version} is not in `{}`", source.display()));
        return Err(error.help("give a copy of it with `--source DIR`").into());
    }
    let homeless = || Failure::error("this user has no folder for caches");
    let folder = options.output.clone().or_else(cached_engines).ok_or_else(homeless)?;
    // Most games need no shaper and few decoders, which are much of what a browser would have to download.
    for is_small in [false, true].into_iter().filter(|&it| !it || target == Target::Web) {
        let mut cargo = cargo(source, target, "dist");
        cargo.args([
            "--locked",
            "--features",
            if is_small { "small-engine" } else { "engine" },
            "--bin",
            "runewheel-engine",
        ]);
        if env::var_os("CARGO_TARGET_DIR").is_none() {
            cargo.arg("--target-dir").arg(cache().ok_or_else(homeless)?.join("target"));
        }
        let path = build(cargo, target)?.write(&folder, target, is_small)?;
        say(&format!(
            "Built `{}`, {} for `pack {}`",
            path.display(),
            if is_small { "the smaller engine" } else { "the engine" },
            target.flag()
        ));
    }
    Ok(())
}

/// Builds the game in Rust that is running as `program`, whose crate is in `package`.
pub(super) fn build_game(package: &Path, program: &Path, target: Target) -> CliResult<Engine> {
    let is_example = program.parent().is_some_and(|folder| folder.ends_with("examples"));
    let mut cargo = cargo(package, target, "release");
    cargo.arg(if is_example { "--example" } else { "--bin" }).arg(program.file_stem().unwrap_or_default());
    build(cargo, target)
}

/// The command that builds a package for a target, with `profile` unless that is the web.
fn cargo(package: &Path, target: Target, profile: &str) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--target", &target.triple(), "--message-format", "json-render-diagnostics"]);
    cargo.arg("--manifest-path").arg(package.join("Cargo.toml"));
    // Panics name their files, which would give players the builder's user name. Cargo puts the user's own flags first.
    let private = dirs::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display()));
    let runtime = target.triple().ends_with("msvc").then(|| "-Ctarget-feature=+crt-static".into());
    let inlining = (target == Target::Web).then(|| WEB_INLINING.into());
    let flags: Vec<String> = private.into_iter().chain(runtime).chain(inlining).collect();
    cargo.arg("--config").arg(format!("build.rustflags = {}", flags.to_toml_value()));
    // Cargo takes that variable in place of any configured flags.
    if let Ok(own) = std::env::var("RUSTFLAGS") {
        let all = Vec::from_iter(own.split_whitespace().chain(flags.iter().map(String::as_str)));
        cargo.env("CARGO_ENCODED_RUSTFLAGS", all.join("\x1f"));
    }
    cargo.args(["--profile", if target == Target::Web { "web" } else { profile }]);
    let small = OFTEN_RUN.map(|name| format!("package.{name}.opt-level = 's'"));
    for setting in WEB_PROFILE.into_iter().chain(small.iter().map(String::as_str)).filter(|_| target == Target::Web) {
        cargo.arg("--config").arg(format!("profile.web.{setting}"));
    }
    cargo
}

fn build(mut cargo: Command, target: Target) -> CliResult<Engine> {
    if target == Target::Web {
        // The stack is as large as a desktop program's on Linux.
        cargo.args(["--", "-C", "link-arg=-zstack-size=8388608"]);
    }
    let said = cargo.stderr(Stdio::inherit()).output().map_err(|error| {
        Diagnostic::new(None, format!("cannot run `cargo`: {error}")).help("building an engine takes Rust")
    })?;
    let messages = serde_json::Deserializer::from_slice(&said.stdout).into_iter::<Value>().map_while(Result::ok);
    let built = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    let Some(built) = built.filter(|_| said.status.success()) else {
        let error = Diagnostic::new(None, format!("Cargo could not build the engine for `{}`", target.flag()));
        let linker = if target == Target::Web { "" } else { "; it also needs that system's linker" };
        return Err(error
            .help(format!("if Rust lacks the target, run `rustup target add {}`{linker}", target.triple()))
            .into());
    };
    let (program, bindings) = match target {
        Target::Web => bind(&built)?,
        _ => (fs::read(&built).map_err(|error| cannot("read", &built, error))?, Vec::new()),
    };
    Ok(Engine { processor: target.processor().into(), program, bindings })
}

/// A WebAssembly module as a browser can load it, and its JavaScript bindings.
#[cfg(feature = "web")]
fn bind(module: &Path) -> CliResult<(Vec<u8>, Vec<u8>)> {
    use wasm_bindgen_cli_support::Bindgen;

    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).remove_name_section(true).remove_producers_section(true).omit_default_module_path(true);
    let bound = bindgen.web(true).and_then(Bindgen::generate_output);
    let mut bound = bound.map_err(|error| cannot("make the bindings of", module, error))?;
    Ok((bound.wasm_mut().emit_wasm(), bound.js().into()))
}

#[cfg(not(feature = "web"))]
fn bind(_: &Path) -> CliResult<(Vec<u8>, Vec<u8>)> {
    Err(Failure::error("this was built without Runewheel's feature `web`"))
}
