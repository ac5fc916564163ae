//! Engine files. Each holds the program that plays packed games on one system, and names the build of Runewheel that it
//! belongs to: another build may read a game otherwise than the one that has checked it.

use std::env;
use std::path::{Path, PathBuf};

use runewheel_content::{Pack, read_limited};
use runewheel_lang::Diagnostic;
use runewheel_platform::Message;
use runewheel_vm::Format;
use serde_bytes::Bytes;

use super::{Target, compile};
use crate::cli::files::{cannot, make_folder, write};
use crate::cli::output::{CliResult, Failure};
use crate::network::BUILD;

const FORMAT: Format = Format { magic: b"\x89RWENG\r\n", version: 1, noun: "engine file" };
const LARGEST_ENGINE: u64 = 1 << 30;

pub(super) struct Engine {
    pub(super) processor: String,
    /// The executable or, for browsers, the WebAssembly module.
    pub(super) program: Vec<u8>,
    /// For browsers, the JavaScript through which the page calls the module.
    pub(super) bindings: Vec<u8>,
}

/// Runewheel's folder among the user's caches.
pub(super) fn cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("runewheel"))
}

/// The folder of the engines that have been built on this machine, for this build.
pub(super) fn cached_engines() -> Option<PathBuf> {
    Some(cache()?.join("engines").join(BUILD))
}

/// The folder of the engines that came with this program, in a release archive.
fn bundled_engines() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    // A link on the `PATH` leads to the archive's folder.
    let program = if program.is_symlink() { program.canonicalize().ok()? } else { program };
    Some(program.with_file_name("engines"))
}

/// `is_small` asks for the engine for browsers that has only the common formats.
fn file_name(target: Target, is_small: bool) -> String {
    format!("{target}{}.engine", if is_small { "-small" } else { "" })
}

impl Engine {
    /// The engine for games that have no Rust. On this system, the running program serves if there is no other.
    pub(super) fn find(target: Target, pack: &Pack) -> CliResult<Self> {
        let name = file_name(target, target == Target::Web && !pack.needs_all_formats());
        let paths = [bundled_engines(), cached_engines()].map(|folder| Some(folder?.join(&name)));
        if let Some(path) = paths.iter().flatten().find(|path| path.exists()) {
            return Self::read(path, target);
        } else if target == Target::HOST {
            return Self::running();
        }
        let build = if target == Target::Web { "build-web".into() } else { format!("build-engine {}", target.flag()) };
        let place = paths[0].as_deref().unwrap_or(Path::new("engines")).display();
        let error = Diagnostic::new(None, format!("there is no engine for `{}`: `{place}` is missing", target.flag()));
        Err(error.help(format!("use a release archive that has it or, with Rust, run `runewheel {build}` once")).into())
    }

    /// The engine of the running game in Rust. For another system it is built anew. Cargo tells a program that it runs
    /// where its crate is.
    pub(super) fn of_own_crate(target: Target) -> CliResult<Self> {
        if target == Target::HOST {
            return Self::running();
        }
        let Some((package, program)) = env::var_os("CARGO_MANIFEST_DIR").zip(env::current_exe().ok()) else {
            let error =
                Diagnostic::new(None, "a game in Rust is built anew for another system, which takes its source");
            return Err(error.help(format!("in its crate, run `cargo run -- pack -o OUT {}`", target.flag())).into());
        };
        compile::build_game(package.as_ref(), &program, target)
    }

    fn running() -> CliResult<Self> {
        let program = env::current_exe().and_then(std::fs::read);
        let program = program.map_err(|error| Failure::error(format_args!("cannot read this program: {error}")))?;
        let warn = |text: &str| Message::Notice(format!("warning: {text}")).write();
        if cfg!(debug_assertions) {
            warn("this is a debug build, which is large and slow; pack from a release build");
        }
        if cfg!(all(target_env = "msvc", not(target_feature = "crt-static"))) {
            warn("this build needs Microsoft's runtime DLL; pack from one built with `-C target-feature=+crt-static`");
        }
        Ok(Self { processor: Target::HOST.processor().into(), program, bindings: Vec::new() })
    }

    fn read(path: &Path, target: Target) -> CliResult<Self> {
        let bytes = read_limited(path, LARGEST_ENGINE).map_err(|error| cannot("read", path, error))?;
        Self::decode(&bytes, target).map_err(|cause| {
            let error = Diagnostic::new(None, format!("cannot use the engine `{}`: {cause}", path.display()));
            error.help("take `runewheel` and its folder `engines` from one release archive").into()
        })
    }

    fn decode(bytes: &[u8], target: Target) -> Result<Self, String> {
        let (_, body) = FORMAT.unwrap_file(bytes)?;
        let (build, system, processor, program, bindings): (&str, &str, String, &[u8], &[u8]) = FORMAT.decode(body)?;
        if build != BUILD {
            Err(format!("it belongs to Runewheel {build}, and this is {BUILD}"))
        } else if system != target.to_string() {
            Err(format!("it is for {system}, and not for {target}"))
        } else {
            Ok(Self { processor, program: program.into(), bindings: bindings.into() })
        }
    }

    /// Writes the engine's file into a folder, and gives its path.
    pub(super) fn write(&self, folder: &Path, target: Target, is_small: bool) -> CliResult<PathBuf> {
        let path = folder.join(file_name(target, is_small));
        make_folder(folder)?;
        write(&path, &self.encode(BUILD, target)).map(|()| path)
    }

    fn encode(&self, build: &str, target: Target) -> Vec<u8> {
        let [program, bindings] = [&self.program, &self.bindings].map(|bytes| Bytes::new(bytes));
        FORMAT.encode_file(&(build, target.to_string(), &self.processor, program, bindings))
    }
}
