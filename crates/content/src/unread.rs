//! The files in asset folders that loading has not read, each with the reason.

use indexmap::IndexMap;
use runewheel_lang::Diagnostic;
use runewheel_vm::CompactSort;

use crate::assets::name_of;
use crate::files::is_set_aside;
use crate::{Package, Reader, has_extension, is_games_notice};

/// Each folder of assets, with the reason for a file in it that is of no known kind.
const FOLDERS: [(&str, &str); 5] = [
    ("sprites", "an image is a PNG, JPEG, WebP, BMP, GIF or Aseprite file"),
    ("sounds", "a sound is a WAV, Ogg Vorbis, MP3 or FLAC file"),
    ("maps", "a map is Tiled's or LDtk's, and no map uses such a file"),
    ("fonts", "a font is a TTF, OTF, TTC, WOFF, WOFF2 or FNT file"),
    ("text", "texts are in Fluent files, such as `text/en.ftl`"),
];

/// A file that gives no asset.
pub struct Unread {
    /// The folder at the top that the file is in.
    pub folder: &'static str,
    /// The full name that its asset would have.
    pub name: String,
    /// Why the file gives no asset.
    pub reason: String,
    /// The file's path as errors show it, unless the file has been read for some other asset.
    shown: Option<String>,
}

impl Unread {
    pub(crate) fn find<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>]) -> Vec<Self> {
        let mut all = Vec::new();
        for (package, (folder, usual)) in packages.iter().flat_map(|it| FOLDERS.map(|folder| (it, folder))) {
            reader.package = package.clone();
            let mut paths = package.files.list(folder).unwrap_or_default();
            paths.retain(|path| !is_games_notice(path));
            paths.compact_sort();
            for path in paths {
                let (is_read, explanation) = (reader.has_read(&path), reader.explanation(&path));
                let reason = match explanation {
                    Some(reason) => reason,
                    None if is_read => "it is a part of another asset",
                    None if is_set_aside(&path) => "a name that starts with `#` or `~` is passed over",
                    None if folder == "sounds" && has_extension(&path, &["opus"]) => {
                        "its codec is Opus; export it as Ogg Vorbis"
                    }
                    None if has_extension(&path, &["tiled-session"]) || path.ends_with("/rules.txt") => {
                        "only the map editor uses such a file"
                    }
                    None => usual,
                };
                let (name, shown) = (package.namespace.qualify(&name_of(&path)), package.files.show(&path));
                all.push(Self { folder, name, reason: reason.into(), shown: (!is_read).then_some(shown) });
            }
        }
        all
    }

    /// One warning for each reason, which names the files.
    pub fn warnings(all: &[Self]) -> Vec<Diagnostic> {
        let mut by_reason = IndexMap::<_, Vec<_>>::new();
        for (reason, shown) in all.iter().filter_map(|it| Some((&it.reason, it.shown.clone()?))) {
            by_reason.entry(reason).or_default().push(shown);
        }
        let warning = |(reason, files): (_, Vec<_>)| match &files[..] {
            [only] => Diagnostic::new(None, format!("`{only}` is not read: {reason}")),
            _ => Diagnostic {
                notes: files.clone(),
                ..Diagnostic::new(None, format!("{} files are not read: {reason}", files.len()))
            },
        };
        by_reason.into_iter().map(warning).collect()
    }
}
