//! The first stage of loading: all that scripts are checked against, and their text.

use runewheel_content::{Assets, BreedFiles, Files, Manifest, ModFiles, Package, Reader, Theme};
use runewheel_lang::Reported;
use runewheel_ui::UiStyleId;
use runewheel_vm::{FileId, Interface, Span};
use runewheel_world::builtin::{FontId, ImageId, MapId, SoundId};
use runewheel_world::{ActionId, BreedId, GroupId};

use super::interface;
use crate::bind::Registry;

/// What errors call the declarations of a program's Rust types.
const RUST_SOURCE: &str = "(declared in Rust)";

/// What a game is loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The game is played. `tests/` is not read.
    Play,
    /// The game's tests are run.
    Test,
    /// An editor asks about the game and its tests. Assets are only listed, so the game cannot be run.
    Edit,
}

/// A game of which nothing has been compiled yet.
pub struct Names<'a> {
    /// The text that has been read, and the errors so far.
    pub reader: Reader<'a>,
    /// The game's settings.
    pub manifest: Manifest,
    /// The game and its mods, in the order in which they load.
    pub packages: Vec<Package<'a>>,
    /// The game's assets.
    pub assets: Assets,
    pub(super) theme: Theme,
    pub(super) breeds: BreedFiles,
    /// What scripts can name.
    pub interface: Interface,
    /// Each script, unless it cannot be read.
    pub scripts: Vec<Result<FileId, Reported>>,
}

impl<'a> Names<'a> {
    /// Reads a game with its mods, and with what a Rust program adds to it.
    pub fn read(files: &'a dyn Files, mods: &'a [ModFiles], registry: &Registry, purpose: Purpose) -> Self {
        let mut reader = Reader::new(files);
        let (is_manifest_lost, mut manifest) =
            Manifest::read(&mut reader).map_or((true, Manifest::default()), |it| (false, it));
        let packages = manifest.add_mods(&mut reader, mods);
        let (assets, theme) = match purpose {
            Purpose::Edit => {
                let assets = Assets::list(&mut reader, &packages);
                // Whether a theme fits its images cannot be told from their names.
                let errors = std::mem::take(&mut reader.errors);
                let theme = Theme::read(&mut reader, &packages, &manifest, &assets);
                reader.errors = errors;
                (assets, theme)
            }
            _ => {
                let assets = Assets::read(&mut reader, &packages, &manifest, &registry.sounds);
                let theme = Theme::read(&mut reader, &packages, &manifest, &assets);
                (assets, theme)
            }
        };
        let mut breeds = BreedFiles::read(&mut reader, &packages);
        // Any file will do for the place of a breed that nobody wrote.
        breeds.add_map_breed(assets.first_map.unwrap_or(Span::start_of(FileId(0))));
        let declared = (!registry.source().is_empty()).then(|| reader.sources.add(RUST_SOURCE, registry.source()));
        let mut scripts = Vec::from_iter(declared.map(Ok));
        let folders: &[_] = if purpose == Purpose::Play { &["scripts"] } else { &["scripts", "tests"] };
        reader.each(&packages, folders, &["spell"], |reader, path| scripts.push(reader.text(path)));
        let interface = Interface { has_tables: true, ..interface(registry) };
        let mut this = Self { reader, manifest, packages, assets, theme, breeds, interface, scripts };
        if purpose == Purpose::Edit {
            this.assets.assume_parts(&this.reader.sources);
        }
        this.fill_interface(is_manifest_lost);
        this
    }

    fn fill_interface(&mut self, is_manifest_lost: bool) {
        let Self { reader, manifest, assets, theme, breeds, interface, .. } = self;
        // A file that cannot be read might have defined any name, and its one error is enough.
        let mut fill = |kind, names, open| {
            interface.vocabularies.entry(kind).and_modify(|it| (it.names, it.open) = (names, open)).index()
        };
        let are_groups_unknown = is_manifest_lost || (manifest.groups.is_none() && breeds.is_incomplete);
        fill(BreedId::KIND, breeds.names(), breeds.is_incomplete);
        fill(GroupId::KIND, manifest.all_groups(breeds, &reader.sources), are_groups_unknown);
        fill(ImageId::KIND, assets.images.names.clone(), false);
        fill(SoundId::KIND, assets.sounds.names.clone(), false);
        fill(MapId::KIND, assets.maps.names.clone(), false);
        fill(FontId::KIND, assets.fonts.names.clone(), false);
        fill(UiStyleId::KIND, theme.styles.keys().cloned().collect(), false);
        fill(ActionId::KIND, manifest.input.keys().cloned().collect(), is_manifest_lost);
        for (kind, folder) in
            [(ImageId::KIND, "sprites"), (SoundId::KIND, "sounds"), (MapId::KIND, "maps"), (FontId::KIND, "fonts")]
        {
            let unread = assets.unread.iter().filter(|it| it.folder == folder);
            interface.vocabularies[kind].unusable = unread.map(|it| (it.name.clone(), it.reason.clone())).collect();
        }
        for (key, text, span) in breeds.strings() {
            interface.given.extend(reader.sources.namespace(span.file).owner().is_none().then(|| (key, text.clone())));
            interface.mentioned.insert(text);
        }
    }
}
