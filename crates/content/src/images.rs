//! The images under `sprites/`. A mod's image replaces one of the same name that it can see, and is otherwise its own.

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_draw::{Atlas, ImageId, Pixmap};
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::plain_name;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::data::check_name;
use crate::{Package, Reader};

const FOLDER: &str = "sprites";
/// The most pixels in all images together, those that are replaced included.
const MOST_PIXELS: usize = 1 << 27;

/// A game's images.
pub struct Images {
    /// Each one's full name: its path under `sprites/`, in its namespace.
    pub names: IndexSet<String>,
    /// Each one's place in the atlas, in the same order.
    pub ids: Vec<ImageId>,
    /// Their pixels.
    pub atlas: Atlas,
    /// A hash of each one's size and pixels, which does not depend on how they are packed.
    pub digests: Vec<u64>,
}

impl Default for Images {
    fn default() -> Self {
        Self { names: IndexSet::new(), ids: Vec::new(), atlas: Atlas::new(), digests: Vec::new() }
    }
}

impl Images {
    /// Reads every PNG. One that is damaged keeps its name, so that using it is not a second error.
    pub fn read<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>]) -> Self {
        let (mut images, mut pixels) = (Self::default(), 0);
        let (mut by_lower_case, mut replacers) = (HashMap::new(), HashMap::new());
        reader.each(packages, &[FOLDER], "png", |reader, path| {
            let (name, namespace) = (composed(&path[FOLDER.len() + 1..]), reader.package.namespace.clone());
            let lower = |name: &str| name.to_lowercase();
            let seen = namespace.search(&name, |full| by_lower_case.get(&lower(full)).copied());
            let at = match seen.map(|at: usize| (at, &images.names[at])) {
                Some((at, full)) if plain_name(full) == name => {
                    let owner = namespace.owner().unwrap_or_default();
                    let earlier = replacers.insert(at, (owner.to_owned(), reader.package.files.show(path)));
                    earlier.inspect(|(other, file)| both_replace(reader, path, [other, owner], file));
                    at
                }
                other => {
                    if let Some((_, full)) = other.filter(|(_, full)| **full != namespace.qualify(plain_name(full))) {
                        let message = format!("this image's name differs from `{}` only in case", plain_name(full));
                        let help = "to replace that one, spell it the same; otherwise give it a name of its own";
                        reader.refuse(path, Diagnostic::new(None, message).help(help));
                    }
                    check_name(&name, None).unwrap_or_else(|error| _ = reader.refuse(path, *error));
                    let (at, _) = images.names.insert_full(namespace.qualify(&name));
                    by_lower_case.insert(lower(&images.names[at]), at);
                    images.ids.resize(images.names.len(), Atlas::WHITE);
                    images.digests.resize(images.names.len(), 0);
                    at
                }
            };
            if let Some(image) = decode(reader, path, &mut pixels) {
                images.digests[at] = xxh3_64_with_seed(image.pixels().as_flattened(), image.size()[0].into());
                images.ids[at] = images.atlas.add(&image);
            }
        });
        images
    }
}

fn both_replace(reader: &mut Reader<'_>, path: &str, [first, second]: [&str; 2], file: &str) {
    let message = format!("the mods `{first}` and `{second}` both replace `{}`", &path[FOLDER.len() + 1..]);
    let warning = Diagnostic::new(reader.whole(path), message).note(format!("the other is {file}"));
    reader.warn(warning.help(format!("`{second}` loads later, so its image is used")));
}

/// `pixels` counts those so far. Once they are too many, nothing more is decoded.
fn decode(reader: &mut Reader<'_>, path: &str, pixels: &mut usize) -> Option<Pixmap> {
    let bytes = (*pixels <= MOST_PIXELS).then(|| reader.bytes(path).ok())??;
    let image =
        Pixmap::from_png(&bytes).map_err(|error| format!("cannot read this image: {error}")).and_then(|image| {
            *pixels += image.pixels().len();
            let message = || format!("the images of a game and its mods cannot have more than {MOST_PIXELS} pixels");
            (*pixels <= MOST_PIXELS).then_some(image).ok_or_else(message)
        });
    image.map_err(|message| reader.refuse(path, Diagnostic::new(None, message))).ok()
}
