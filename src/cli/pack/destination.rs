//! Where a packed game goes: into one program, a folder or a zip. It only ever replaces another packed game.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use runewheel_content::{Blob, Manifest, PARTS, Pack, Sound, Zip, has_extension};
use runewheel_game::Lock;
use runewheel_platform::Message;

use super::Target;
use crate::cli::GameSource;
use crate::cli::files::{Replacement, cannot, folder_of, make_folder, sweep};
use crate::cli::output::{CliResult, Failure};

/// The text that ends a zip which `pack` has written.
const ZIP_COMMENT: &str = "Packed by Runewheel";

/// One file of a packed game. The first of a game's files is the one that holds its pack.
pub(super) struct PackedFile {
    /// The file's path in a zip.
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
    is_program: bool,
}

impl PackedFile {
    pub(super) fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), is_program: false }
    }

    pub(super) fn program(path: String, bytes: Vec<u8>) -> Self {
        Self { path, bytes, is_program: true }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Program,
    Site,
    App,
    Zip,
}

pub(super) struct Destination {
    pub(super) path: PathBuf,
    form: Form,
}

impl Destination {
    /// Works out what `-o` means for a target, and refuses what is not to be written over.
    pub(super) fn choose(output: &Path, target: Target, game: &GameSource, pack: &Pack) -> CliResult<Self> {
        let has =
            |extension| has_extension(output.to_string_lossy().trim_end_matches(std::path::is_separator), &[extension]);
        let (form, extension) = match target {
            _ if has("zip") => (Form::Zip, ""),
            Target::Web => (Form::Site, ""),
            Target::Macos => (Form::App, "app"),
            Target::Windows => (Form::Program, "exe"),
            Target::Linux => (Form::Program, ""),
        };
        let path =
            if extension.is_empty() || has(extension) { output.into() } else { output.with_added_extension(extension) };
        let ends_as_folder =
            output.file_name().is_none() || output.to_string_lossy().ends_with(std::path::is_separator);
        if (path.is_dir() || ends_as_folder)
            && form != Form::Site
            && !(form == Form::App && (has("app") || !ends_as_folder))
        {
            let folder = output.display();
            return Err(Failure::Usage(format!("`{folder}` is a folder; give `-o` the name of the file to write")));
        }
        check_output(game, pack, &path)?;
        if form == Form::Program && target != Target::Windows && has("exe") {
            let text = format!(
                "warning: `{}` will be a program for {target}; for Windows, add `--target windows`",
                path.display()
            );
            Message::Notice(text).write();
        }
        let refusal = match form {
            Form::Site if path.is_file() || path.join(Manifest::PATH).exists() || has("html") => {
                let what = if path.is_dir() { "holds a game's source" } else { "names a file" };
                format!("`{}` {what}; give `--web` a folder of its own, as in `-o site`", path.display())
            }
            Form::Site
                if let Some(page) =
                    Some(path.join("index.html")).filter(|it| it.exists() && !path.join(super::PACK_FILE).exists()) =>
            {
                format!("this would overwrite `{}`; give `-o` a folder of its own", page.display())
            }
            Form::Program | Form::Zip | Form::App if !is_replaceable(&path, form) => {
                format!("this would overwrite `{}`, which is not a packed game", path.display())
            }
            Form::Program if target != Target::Windows && is_for_windows(&path) => {
                format!("this would overwrite `{}`, which is for Windows; add `--target windows`", path.display())
            }
            _ => return Ok(Self { path, form }),
        };
        Err(Failure::Usage(refusal))
    }

    pub(super) fn is_zip(&self) -> bool {
        self.form == Form::Zip
    }

    /// Writes what this form has room for, and returns its size in bytes. A program and an app hold their own notices.
    pub(super) fn write(&self, files: &[PackedFile]) -> CliResult<usize> {
        let zip;
        let placed: Vec<(PathBuf, &PackedFile)> = match self.form {
            Form::Program => vec![(self.path.clone(), &files[0])],
            Form::Site => files.iter().map(|file| (self.path.join(&file.path), file)).collect(),
            Form::App => {
                files.iter().filter_map(|file| Some((self.path.join(file.path.split_once('/')?.1), file))).collect()
            }
            Form::Zip => {
                let bytes =
                    Zip::encode(files.iter().map(|file| (&*file.path, &*file.bytes, file.is_program)), ZIP_COMMENT);
                zip = PackedFile::new("", bytes.map_err(|error| cannot("write", &self.path, error))?);
                vec![(self.path.clone(), &zip)]
            }
        };
        if let Some((path, _)) = placed.iter().find(|(path, _)| path.exists()).filter(|_| !placed[0].0.exists()) {
            return Err(Failure::Usage(format!(
                "this would overwrite `{}`; give `-o` a folder of its own",
                path.display()
            )));
        }
        for (path, file) in &placed {
            make_folder(folder_of(path))?;
            sweep(folder_of(path));
            replace(path, file).map_err(|error| cannot("write", path, error))?;
        }
        // A site's long sounds are named by their contents, so those of an earlier build would stay for ever.
        let beside = self.path.read_dir().into_iter().filter(|_| self.form == Form::Site).flatten().flatten();
        for path in beside.filter(|it| it.file_name().to_str().is_some_and(Sound::is_remote_name)).map(|it| it.path()) {
            if placed.iter().all(|(own, _)| *own != path) {
                fs::remove_file(&path).map_err(|error| cannot("remove", &path, error))?;
            }
        }
        Ok(placed.iter().map(|(_, file)| file.bytes.len()).sum())
    }
}

/// Whether there is nothing at a path, or else a packed game of this form.
fn is_replaceable(path: &Path, form: Form) -> bool {
    let has_comment = |mut file: File| {
        let mut end = String::new();
        _ = file.seek(SeekFrom::End(-(ZIP_COMMENT.len() as i64))).and_then(|_| file.read_to_string(&mut end));
        end == ZIP_COMMENT
    };
    match form {
        _ if fs::metadata(path).ok().is_none_or(|it| it.is_file() && it.len() == 0) => true,
        Form::App => path.join("Contents/Resources").join(super::PACK_FILE).exists(),
        Form::Zip => File::open(path).is_ok_and(has_comment),
        _ => Blob::of_file(path).is_ok_and(|it| Pack::from_tail(&it).is_some()),
    }
}

fn is_for_windows(program: &Path) -> bool {
    let mut magic = [0; 2];
    File::open(program).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"MZ"
}

fn replace(path: &Path, file: &PackedFile) -> io::Result<()> {
    let replacement = Replacement::open(path)?;
    replacement.file().write_all(&file.bytes)?;
    #[cfg(unix)]
    if file.is_program {
        replacement.file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    replacement.commit()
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
