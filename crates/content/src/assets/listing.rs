//! The names of a game's assets alone, for an editor. No image, sound, map or font is opened.

use runewheel_lang::{Sources, composed};
use runewheel_vm::FileId;

use super::{Assets, Catalogue};
use crate::sheet::numbered_folders;
use crate::{Package, Reader, Translations};

impl Assets {
    /// Assets that have their names, and are all blank. The texts are whole.
    pub fn list<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>]) -> Self {
        let mut this = Self::default();
        for package in packages {
            reader.package = package.clone();
            let images = reader.list("sprites", &Self::IMAGES);
            images
                .iter()
                .chain(numbered_folders(&images).keys())
                .for_each(|path| _ = this.images.claim(reader, path, ""));
        }
        reader.each(packages, &["sounds"], &Self::SOUNDS, |reader, path| _ = this.sounds.claim(reader, path, ""));
        reader.each(packages, &["fonts"], &Self::FONTS, |reader, path| _ = this.fonts.claim(reader, path, ""));
        reader.each(packages, &["maps"], &[&Self::MAPS[..], &Self::WORLDS].concat(), |reader, path| {
            _ = this.maps.claim(reader, path, "")
        });
        Self { texts: Translations::read(reader, packages), ..this }
    }

    /// Takes it that a listed file has each part that some text names, as in `"hero.aseprite#shadow"`.
    pub fn assume_parts(&mut self, sources: &Sources) {
        for file in (0..sources.names().count()).map(FileId::at).filter(|&it| sources.text(it).contains('#')) {
            for (name, part) in sources
                .text(file)
                .split(['"', '\''])
                .filter_map(|it| it.split_once('#'))
                .filter(|it| !it.0.contains('\n'))
            {
                let owner = sources.namespace(file);
                self.images.assume_part(owner.find(name, &self.images.names), part);
                self.maps.assume_part(owner.find(name, &self.maps.names), part);
                self.fonts.assume_part(owner.find(name, &self.fonts.names), part);
            }
        }
    }
}

impl<T: Default> Catalogue<T> {
    fn assume_part(&mut self, whole: Option<usize>, part: &str) {
        self.names.extend(whole.map(|at| format!("{}#{}", self.names[at], composed(part))));
        self.items.resize_with(self.names.len(), T::default);
    }
}
