//! Images, sounds, maps and fonts, each by its path under its folder. A mod's asset replaces one of the same name that
//! the mod can see, and is otherwise its own.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use runewheel_draw::Face;
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{Span, plain_name};
use runewheel_world::Projection;

use crate::maps::{self, Map};
use crate::tree::check_name;
use crate::{Art, Package, Reader, Sheet, Sound, SoundCache};

/// The assets of one kind. A damaged asset keeps its name, so that using it is not a second error.
#[derive(Default)]
pub struct Catalogue<T> {
    /// Each asset's full name.
    pub names: IndexSet<String>,
    /// The assets, in the order of `names`.
    pub items: Vec<T>,
    by_lower_case: HashMap<String, usize>,
    /// The mod that last replaced each asset, with its file.
    replacers: HashMap<usize, (String, String)>,
}

impl<T: Default> Catalogue<T> {
    /// The place of the asset that the file at `path` gives. `suffix` names a part of that file.
    fn claim(&mut self, reader: &mut Reader<'_>, path: &str, suffix: &str) -> &mut T {
        let name = format!("{}{suffix}", composed(path.split_once('/').map_or(path, |(_, name)| name)));
        let namespace = reader.package.namespace.clone();
        let seen = namespace.search(&name, |full| self.by_lower_case.get(&full.to_lowercase()).copied());
        match seen.map(|at| (at, &self.names[at])) {
            Some((at, full)) if plain_name(full) == name => {
                let owner = namespace.owner().unwrap_or_default();
                if let Some((other, file)) = self.replacers.insert(at, (owner.into(), reader.package.files.show(path)))
                {
                    let message = format!("the mods `{other}` and `{owner}` both replace `{name}`");
                    let warning = Diagnostic::new(reader.whole(path), message).note(format!("the other is {file}"));
                    reader.warn(warning.help(format!("`{owner}` loads later, so it has its way")));
                }
                return &mut self.items[at];
            }
            Some((_, full)) if *full != namespace.qualify(plain_name(full)) => {
                let message = format!("this file's name differs from `{}` only in case", plain_name(full));
                let help = "to replace that one, spell it the same; otherwise give it a name of its own";
                reader.refuse(path, Diagnostic::new(None, message).help(help));
            }
            _ => {}
        }
        check_name(&name, None).unwrap_or_else(|error| _ = reader.refuse(path, *error));
        let (at, _) = self.names.insert_full(namespace.qualify(&name));
        self.by_lower_case.insert(self.names[at].to_lowercase(), at);
        self.items.resize_with(self.names.len(), T::default);
        &mut self.items[at]
    }
}

/// All of a game's assets.
#[derive(Default)]
pub struct Assets {
    /// The pixels of all images, and the font faces.
    pub art: Art,
    /// The images under `sprites/`.
    pub images: Catalogue<Sheet>,
    /// The sounds under `sounds/`.
    pub sounds: Catalogue<Sound>,
    /// The maps under `maps/`.
    pub maps: Catalogue<Map>,
    /// The fonts under `fonts/`, as their positions among the atlas's faces.
    pub fonts: Catalogue<usize>,
    /// The first map's file.
    pub first_map: Option<Span>,
    /// The blank map of each image that has been asked for one.
    blank_maps: Vec<OnceCell<Box<Map>>>,
    projection: Projection,
}

impl Assets {
    /// An image's first frame, which is all of one that is no sprite sheet.
    pub fn first_frame(&self, image: runewheel_world::builtin::ImageId) -> Option<runewheel_draw::AtlasId> {
        self.images.items.get(image.index())?.frame(0)
    }

    /// A map with no cells, whose tiles are an image's frames.
    pub fn blank_map(&self, image: runewheel_world::builtin::ImageId) -> Option<&Map> {
        let (map, sheet) = self.blank_maps.get(image.index()).zip(self.images.items.get(image.index()))?;
        Some(map.get_or_init(|| Map::blank(sheet, &self.art.atlas, self.projection).into()))
    }

    /// The extensions of images.
    pub const IMAGES: [&str; 3] = ["png", "aseprite", "ase"];
    /// The extensions of sounds.
    pub const SOUNDS: [&str; 2] = ["wav", "ogg"];
    /// The extensions of maps.
    pub const MAPS: [&str; 3] = ["tmx", "tmj", "json"];
    /// The extensions of fonts.
    pub const FONTS: [&str; 2] = ["ttf", "otf"];

    /// Reads every asset. `cache` spares a hot reload the decoding of sounds that have not changed.
    pub fn read<'a>(
        reader: &mut Reader<'a>,
        packages: &[Package<'a>],
        projection: Projection,
        cache: &SoundCache,
    ) -> Self {
        let mut this = Self { projection, ..Self::default() };
        let mut decoded = cache.renew();
        let mut faces = 0;
        let Self { art, images, sounds, maps, fonts, first_map, .. } = &mut this;
        let mut plans = HashSet::new();
        reader.each(packages, &["sprites"], &Self::IMAGES, |reader, path| {
            plans.insert(reader.package.files.show(&Sheet::plan_of(path)));
            let place = images.claim(reader, path, "");
            let mut sheets = Sheet::read(reader, path, art, place).into_iter();
            *place = sheets.next().map(|(_, sheet)| sheet).unwrap_or_default();
            sheets.for_each(|(layer, sheet)| *images.claim(reader, path, &format!("#{layer}")) = sheet);
        });
        reader.each(packages, &["sprites"], &["toml"], |reader, path| {
            if !plans.contains(&reader.package.files.show(path)) {
                let warning = Diagnostic::new(reader.whole(path), "this file belongs to no image");
                reader.warn(warning.help("for `hero.png` it is named `hero.toml`, letter for letter"));
            }
        });
        reader.each(packages, &["sounds"], &["mp3", "flac", "opus", "m4a", "aiff"], |reader, path| {
            let warning = Diagnostic::new(reader.whole(path), "sounds of this kind are not read");
            reader.warn(warning.help(crate::sound::ADVICE));
        });
        reader.each(packages, &["sounds"], &Self::SOUNDS, |reader, path| {
            *sounds.claim(reader, path, "") = decoded.read(reader, path).unwrap_or_default();
        });
        reader.each(packages, &["fonts"], &Self::FONTS, |reader, path| {
            *fonts.claim(reader, path, "") = faces;
            faces += usize::from(read_font(reader, path, art));
        });
        let mut library = maps::Library::default();
        library.projection = projection;
        reader.each(packages, &["maps"], &Self::MAPS, |reader, path| {
            if let Some(map) = library.read(reader, path, art).unwrap_or(Some(Map::default())) {
                *maps.claim(reader, path, "") = map;
                first_map.get_or_insert_with(|| reader.whole(path));
            }
        });
        this.blank_maps.resize_with(this.images.items.len(), OnceCell::new);
        this
    }

    /// A hash of all assets that are not text, which does not depend on how images are encoded.
    pub fn digest(&self) -> u64 {
        let mut hasher = self.art.hasher.clone();
        let names = [&self.images.names, &self.sounds.names, &self.maps.names, &self.fonts.names];
        names.into_iter().flatten().for_each(|name| hasher.update(name.as_bytes()));
        for sound in &self.sounds.items {
            hasher.update(&sound.digest.to_le_bytes());
        }
        for sheet in &self.images.items {
            hasher.update(format!("{:?}{:?}", sheet.clips, sheet.slices).as_bytes());
        }
        hasher.digest()
    }
}

/// Adds a face to the atlas, and tells whether it could.
pub fn read_font(reader: &mut Reader<'_>, path: &str, art: &mut Art) -> bool {
    let Ok(bytes) = reader.bytes(path) else { return false };
    art.hasher.update(&bytes);
    let face = Face::from_bytes(bytes).ok_or_else(|| {
        reader.refuse(path, Diagnostic::new(None, "cannot read this font: it is damaged, or neither TTF nor OTF"))
    });
    face.map(|face| art.atlas.add_face(face)).is_ok()
}
