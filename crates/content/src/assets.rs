//! Images, sounds, maps and fonts, each by its path under its folder. A mod's asset replaces one of the same name that
//! the mod can see, and is otherwise its own.

mod listing;

use std::cell::OnceCell;

use hashbrown::HashMap;
use indexmap::IndexSet;
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{Span, plain_name};
use runewheel_world::Projection;
use runewheel_world::builtin::{ImageId, MapId};

use crate::maps::{self, Map};
use crate::tree::{Read, check_name};
use crate::{
    AtlasBuilder, Manifest, Package, Reader, Sheet, Sound, SoundCache, Translations, Unread, read_font, sheet,
};

/// The name that a game's file has as an asset: its path under its top folder.
pub(crate) fn name_of(path: &str) -> String {
    composed(path.split_once('/').map_or(path, |(_, name)| name)).into()
}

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

impl<T> Catalogue<T> {
    /// The position of the asset that a name stands for in the file where it is written.
    pub(crate) fn find(&self, reader: &Reader<'_>, noun: &str, name: &str, span: Span) -> Read<usize> {
        let unknown =
            || Diagnostic::new(span, format!("there is no {noun} `{name}`")).suggest_or_list(name, &self.names);
        reader.sources.namespace(span.file).find(name, &self.names).ok_or_else(|| unknown().into())
    }
}

impl<T: Default> Catalogue<T> {
    /// The place of the asset that the file at `path` gives. `suffix` names a part of that file.
    pub(crate) fn claim(&mut self, reader: &mut Reader<'_>, path: &str, suffix: &str) -> &mut T {
        let name = format!("{}{suffix}", name_of(path));
        let namespace = reader.package.namespace.clone();
        let seen = namespace.search(&name, |full| self.by_lower_case.get(&full.to_lowercase()).copied());
        match seen.map(|at| (at, &self.names[at])) {
            Some((at, full)) if plain_name(full) == name => {
                let owner = namespace.owner().unwrap_or_default();
                if let Some((other, file)) = self.replacers.insert(at, (owner.into(), reader.package.files.show(path)))
                    && suffix.is_empty()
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
    pub art: AtlasBuilder,
    /// The images under `sprites/`.
    pub images: Catalogue<Sheet>,
    /// The sounds under `sounds/`.
    pub sounds: Catalogue<Sound>,
    /// The maps under `maps/`.
    pub maps: Catalogue<Map>,
    /// The fonts under `fonts/`, as their positions among the atlas's faces.
    pub fonts: Catalogue<usize>,
    /// The texts under `text/`.
    pub texts: Translations,
    /// The files in the folders of assets that give none.
    pub unread: Vec<Unread>,
    /// The first map's file.
    pub first_map: Option<Span>,
    /// The blank map of each image that has been asked for one.
    blank_maps: Vec<OnceCell<Box<Map>>>,
    projection: Projection,
}

impl Assets {
    /// An image's first frame, which is all of one that is no sprite sheet.
    pub fn first_frame(&self, image: ImageId) -> Option<runewheel_draw::AtlasId> {
        self.images.items.get(image.index())?.frame(0)
    }

    /// The map that a name stands for, with its id. For a world that is its first.
    pub fn map(&self, id: MapId) -> Option<(MapId, &Map)> {
        let id = self.maps.items.get(id.index())?.members.first().map_or(id, |&(first, ..)| first);
        Some((id, &self.maps.items[id.index()]))
    }

    /// A map with no cells, whose tiles are an image's frames.
    pub fn blank_map(&self, image: ImageId) -> Option<&Map> {
        let (map, sheet) = self.blank_maps.get(image.index()).zip(self.images.items.get(image.index()))?;
        Some(map.get_or_init(|| Map::blank(sheet, &self.art.atlas, self.projection).into()))
    }

    /// The extensions of images.
    pub const IMAGES: [&str; 9] = ["png", "apng", "jpg", "jpeg", "webp", "bmp", "gif", "aseprite", "ase"];
    /// The extensions of sounds.
    pub const SOUNDS: [&str; 5] = ["wav", "ogg", "oga", "mp3", "flac"];
    /// The extensions of maps.
    pub const MAPS: [&str; 3] = ["tmx", "tmj", "json"];
    /// The extensions of files that hold several maps.
    pub const WORLDS: [&str; 2] = ["ldtk", "world"];
    /// The extensions of fonts.
    pub const FONTS: [&str; 7] = ["ttf", "otf", "ttc", "otc", "woff", "woff2", "fnt"];

    /// Reads every asset. `cache` spares a hot reload the decoding of sounds that have not changed.
    pub fn read<'a>(
        reader: &mut Reader<'a>,
        packages: &[Package<'a>],
        manifest: &Manifest,
        cache: &SoundCache,
    ) -> Self {
        let projection = manifest.projection();
        let mut this = Self { projection, ..Self::default() };
        let mut decoded = cache.renew();
        let Self { art, images, sounds, maps, fonts, first_map, .. } = &mut this;
        *images = sheet::read_all(reader, packages, art);
        reader.each(packages, &["sounds"], &Self::SOUNDS, |reader, path| {
            // Such a file only keeps a place, until there is a sound to put there.
            if reader.package.files.open(path).is_ok_and(|it| it.size() == 0) {
                return reader.explain(path, "it is empty".into());
            }
            *sounds.claim(reader, path, "") = decoded.read(reader, path).unwrap_or_default();
        });
        reader.each(packages, &["fonts"], &Self::FONTS, |reader, path| {
            let faces = read_font(reader, path, art);
            *fonts.claim(reader, path, "") = faces.first().copied().unwrap_or(usize::MAX);
            for (index, &face) in faces.iter().enumerate().filter(|_| faces.len() > 1) {
                *fonts.claim(reader, path, &format!("#{index}")) = face;
            }
        });
        (*maps, *first_map) = maps::read_all(reader, packages, projection, art);
        this.texts = Translations::read(reader, packages);
        this.name_for_text(reader, manifest);
        this.unread = Unread::find(reader, packages);
        this.blank_maps.resize_with(this.images.items.len(), OnceCell::new);
        this
    }

    /// Tells the atlas which fonts to fall back through, and the fonts and images that rich text can name.
    fn name_for_text(&mut self, reader: &mut Reader<'_>, manifest: &Manifest) {
        let Self { art: AtlasBuilder { atlas, .. }, fonts, images, .. } = self;
        for (name, span) in &manifest.fallback_fonts {
            let found = fonts.find(reader, "font", name, *span);
            reader.keep(found).into_iter().for_each(|at| atlas.add_fallback(fonts.items[at]));
        }
        // Markup does not know which mod it is from, so a mod's asset also has its plain name if that is free.
        let spellings: [fn(&str) -> &str; 2] = [|name| name, plain_name];
        for spell in spellings {
            fonts.names.iter().zip(&fonts.items).for_each(|(name, &face)| atlas.name_face(spell(name), face));
            let frames = images.names.iter().zip(&images.items).filter_map(|(name, it)| Some((name, it.frame(0)?)));
            frames.for_each(|(name, image)| atlas.name_icon(spell(name), image));
        }
    }

    /// A hash that changes when a file is edited of which [`digest`](Self::digest) covers only a sample.
    pub fn edition(&self) -> u64 {
        self.sounds.items.iter().fold(self.art.edition, |hash, sound| hash.rotate_left(1) ^ sound.key)
    }

    /// Reads what loading has left for later. Gives an error for each image, and a warning for each sound, that is damaged.
    pub fn verify(&self) -> [Vec<Diagnostic>; 2] {
        let sounds = self.sounds.items.iter().filter_map(|it| it.verify().err());
        let diagnostic = |message| Diagnostic::new(None, message);
        [self.art.atlas.try_deferred().into_iter().map(diagnostic).collect(), sounds.map(diagnostic).collect()]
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
