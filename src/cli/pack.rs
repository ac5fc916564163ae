//! `runewheel pack`. A packed game is a copy of the running program with the game's files after its end, so making
//! one takes no compiler.

cfg_select! {
    feature = "web" => {
        mod engine;
        mod site;

        pub(super) use self::engine::build_web;
        use self::site::write_site;
    }
    _ => {
        pub(super) fn build_web(_: Option<&Path>) -> CliResult {
            Err(Failure::error("this was built without Runewheel's feature `web`"))
        }

        fn write_site(_: &GameSource, _: &Pack, _: &str, _: &Path) -> CliResult {
            build_web(None)
        }
    }
}

use std::env::{self, consts::EXE_EXTENSION};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use runewheel_content::{PARTS, Pack};
use runewheel_game::Lock;
use runewheel_platform::Message;

use super::GameSource;
use super::files::{Replacement, cannot, make_folder, sweep};
use super::lock::LockFile;
use super::output::{CliResult, Failure, say};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The program to write or, with `--web`, the folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Pack the game for browsers
    #[arg(long)]
    web: bool,
    /// Mark the build as not for players, and record nothing of it in game.lock
    #[arg(long)]
    draft: bool,
}

pub(super) fn pack(game: &GameSource, options: &Options) -> CliResult {
    if game.packed.is_some() {
        return Err(Failure::Usage("this game has been packed already".into()));
    }
    let (mut pack, loaded) = game.gather(options.web);
    let cartridge = loaded?;
    for warning in cartridge.warning_reports() {
        Message::Notice(warning).write();
    }
    let path = if options.web { options.output.clone() } else { program_path(&options.output)? };
    check_output(game, &pack, &path)?;
    let lock = LockFile::of(game)?;
    lock.admit(game, &cartridge, options.draft)?;
    // The saves that tests start from may be a player's own.
    for files in pack.mods.iter_mut().chain([&mut pack.game]) {
        files.retain(|name, _| !name.ends_with(".save"));
    }
    if options.web {
        write_site(game, &pack, &cartridge.manifest.title, &path)?;
    } else {
        pack_program(game, pack, &path)?;
    }
    if options.draft { Ok(()) } else { lock.record(&cartridge) }
}

fn program_path(output: &Path) -> CliResult<PathBuf> {
    let mut path = output.to_owned();
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        let folder = path.display();
        return Err(Failure::Usage(format!("`{folder}` is a folder; give `-o` the name of the program to write")));
    } else if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case(EXE_EXTENSION)) {
        path.add_extension(EXE_EXTENSION);
    }
    Ok(path)
}

fn pack_program(game: &GameSource, mut pack: Pack, path: &Path) -> CliResult {
    if path.metadata().is_ok_and(|it| it.len() > 0) && File::open(path).ok().and_then(Pack::from_tail).is_none() {
        return Err(Failure::Usage(format!("this would overwrite `{}`, which is not a packed game", path.display())));
    }
    if game.assets.on_disk().is_none() {
        pack.game.clear();
    }
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    make_folder(&folder)?;
    sweep(&folder);
    let size = write_program(&pack, path).map_err(|error| cannot("write", path, error))?;
    if cfg!(debug_assertions) {
        Message::Notice("warning: this is a debug build, which is large and slow; pack from a release build".into())
            .write();
    }
    say(&format!(
        "Packed into `{}`, a program for {} on {} ({})",
        path.display(),
        env::consts::OS,
        env::consts::ARCH,
        megabytes(size)
    ));
    Ok(())
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

/// Refuses to write over what is being packed, or where the next load would take the result for a part of the game.
fn check_output(game: &GameSource, pack: &Pack, output: &Path) -> CliResult {
    let real = |path: &Path| {
        let whole = std::path::absolute(path).ok()?;
        whole.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(whole.strip_prefix(above).ok()?)))
    };
    let own = PARTS.iter().copied().chain([Lock::PATH]).chain(pack.game.keys().map(String::as_str));
    let own = own.filter_map(|name| Some(game.assets.on_disk()?.0.join(name)));
    let mut sources = own.chain(game.mods.iter().cloned()).chain(env::current_exe());
    match sources.find(|source| real(output).zip(real(source)).is_some_and(|(output, it)| output.starts_with(it))) {
        Some(it) => {
            Err(Failure::Usage(format!("`-o` would write over or into `{}`, which is being packed", it.display())))
        }
        None => Ok(()),
    }
}

/// Writes the packed program, and returns its size in bytes.
fn write_program(pack: &Pack, path: &Path) -> io::Result<u64> {
    let mut engine = File::open(env::current_exe()?)?;
    let replacement = Replacement::open(path)?;
    let mut program = replacement.file();
    io::copy(&mut engine, &mut program)?;
    program.write_all(&pack.to_tail()?)?;
    #[cfg(unix)]
    program.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    let size = program.metadata()?.len();
    replacement.commit().map(|()| size)
}
