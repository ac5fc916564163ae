//! Reads the images under `sprites/`, each with the files that belong to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use runewheel_draw::AtlasId;
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{CompactSort, QUALIFIER, Span};

use super::Sheet;
use super::frames::{Frames, numbered, tags_by_number};
use super::layout::{Layout, Refusal};
use super::plan::ImageSettings;
use crate::assets::name_of;
use crate::files::beside;
use crate::image_file::ImageFile;
use crate::tree::Entry;
use crate::{Assets, AtlasBuilder, Blob, Catalogue, Files, Package, Reader, aseprite, has_extension};

fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(stem, _)| stem)
}

fn is_aseprite(path: &str) -> bool {
    has_extension(path, &["ase", "aseprite"])
}

/// A packer's file, with the paths of its pages.
struct Packed {
    layout: Rc<Layout>,
    pages: Vec<String>,
    span: Span,
}

/// The files of one package's images.
struct Sprites<'a, 'b> {
    reader: &'a mut Reader<'b>,
    art: &'a mut AtlasBuilder,
    /// The paths of the images, by those paths without their extensions.
    stems: HashMap<String, Vec<String>>,
    /// The packers' files, by the path of each one's first page.
    packed: HashMap<String, Packed>,
    /// Each file that has been added to the atlas whole.
    stills: HashMap<String, AtlasId>,
}

/// Reads the images of a game and its mods.
pub(crate) fn read_all<'a>(
    reader: &mut Reader<'a>,
    packages: &[Package<'a>],
    art: &mut AtlasBuilder,
) -> Catalogue<Sheet> {
    let (mut images, mut folders) = (Catalogue::<Sheet>::default(), Vec::new());
    for package in packages {
        reader.package = package.clone();
        let paths = reader.list("sprites", &Assets::IMAGES);
        let layouts = reader.list("sprites", &Layout::EXTENSIONS);
        let mut sprites = Sprites::new(reader, art, &paths);
        layouts.iter().for_each(|path| _ = sprites.read_layout(path));
        for path in &paths {
            let place = images.claim(sprites.reader, path, "");
            let mut sheets = sprites.read(path, place).into_iter();
            *place = sheets.next().map(|(_, sheet)| sheet).unwrap_or_default();
            sheets.for_each(|(part, sheet)| *images.claim(sprites.reader, path, &format!("#{part}")) = sheet);
        }
        folders.push(numbered_folders(&paths));
    }
    // Folders come last, so that they have the frames which mods have replaced.
    for (package, folders) in packages.iter().zip(folders) {
        reader.package = package.clone();
        for (folder, paths) in folders {
            let find = |path: &str| package.namespace.find(&name_of(path), &images.names);
            let frames = paths.iter().map(|path| Some(&images.items[find(path)?].frames[..]));
            let frames = frames.map(|it| it.filter(|it| it.len() == 1).map(|it| it[0])).collect::<Option<_>>();
            if let Some(frames) = frames.filter(|_| find(&folder).is_none()) {
                let sheet = Sprites::new(reader, art, &[]).read_folder(&folder, &paths, frames);
                *images.claim(reader, &folder, "") = sheet.unwrap_or_default();
            }
        }
    }
    reader.each(packages, &["sprites"], &["toml"], |reader, path| {
        if !reader.has_read(path) {
            let warning = Diagnostic::new(reader.whole(path), "this file belongs to no image");
            reader.warn(warning.help("for `hero.png` it is named `hero.toml`, letter for letter"));
            reader.mark_read(path);
        }
    });
    images
}

fn file_stem(path: &str) -> &str {
    stem(path.rsplit('/').next().unwrap_or(path))
}

/// Each folder in `sprites/` that has two images or more whose names end in numbers, with those in order.
pub(crate) fn numbered_folders(paths: &[String]) -> BTreeMap<String, Vec<String>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for path in paths.iter().filter(|path| numbered(file_stem(path)).is_some()) {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        folders.entry(folder.to_owned()).or_default().push(path.clone());
    }
    folders.retain(|folder, paths| folder != "sprites" && paths.len() > 1);
    folders
        .values_mut()
        .for_each(|paths| paths.compact_sort_by(|a, b| numbered(file_stem(a)).cmp(&numbered(file_stem(b)))));
    folders
}

impl Sheet {
    /// Whether a file is a packer's, and no map.
    pub fn is_described_by(files: &dyn Files, path: &str) -> bool {
        let mut reader = Reader::new(files);
        let layout = has_extension(path, &Layout::EXTENSIONS).then(|| reader.text(path).ok()).flatten();
        layout.is_some_and(|it| !matches!(Layout::parse(path, reader.sources.text(it)), Err(Refusal::Foreign(_))))
    }

    /// Reads one image, packer's file or folder of frames by itself, with the files that belong to it.
    pub fn read(reader: &mut Reader<'_>, path: &str, art: &mut AtlasBuilder) -> Option<Self> {
        let inside = reader.package.files.children(path);
        let inside = Vec::from_iter(inside.into_iter().filter(|it| has_extension(it, &Assets::IMAGES)));
        if let Some(paths) = numbered_folders(&inside).remove(path) {
            let mut sprites = Sprites::new(reader, art, &paths);
            let frames = paths.iter().map(|path| sprites.read(path, &Self::default()).first()?.1.frame(0));
            let frames = frames.collect::<Option<_>>()?;
            return sprites.read_folder(path, &paths, frames);
        }
        let siblings = reader.package.files.children(path.rsplit_once('/').map_or("", |(folder, _)| folder));
        let images = Vec::from_iter(siblings.iter().filter(|it| has_extension(it, &Assets::IMAGES)).cloned());
        let mut sprites = Sprites::new(reader, art, &images);
        let layouts = siblings.iter().filter(|it| has_extension(it, &Layout::EXTENSIONS) && stem(it) == stem(path));
        let pages = Vec::from_iter(layouts.filter_map(|it| sprites.read_layout(it)));
        let image = if has_extension(path, &Layout::EXTENSIONS) { pages.first()? } else { path };
        sprites.read(image, &Self::default()).into_iter().next().map(|(_, sheet)| sheet)
    }
}

impl<'a, 'b> Sprites<'a, 'b> {
    fn new(reader: &'a mut Reader<'b>, art: &'a mut AtlasBuilder, paths: &[String]) -> Self {
        let mut stems = HashMap::<_, Vec<_>>::new();
        paths.iter().for_each(|path| stems.entry(composed(stem(path)).into_owned()).or_default().push(path.clone()));
        Self { reader, art, stems, packed: HashMap::new(), stills: HashMap::new() }
    }

    /// The images whose paths differ from this one at most in their extensions.
    fn namesakes(&self, path: &str) -> impl Iterator<Item = &String> + use<'_, 'a, 'b> {
        self.stems.get(&*composed(stem(path))).into_iter().flatten()
    }

    /// Reads a packer's file, and gives the path of its first page.
    fn read_layout(&mut self, path: &str) -> Option<String> {
        let file = self.reader.text(path).ok()?;
        let text = self.reader.sources.text(file);
        let layout = match Layout::parse(path, text) {
            Ok(layout) => layout,
            Err(Refusal::Foreign(cause)) => return self.reader.pass_over(path, cause),
            Err(Refusal::Flawed(message, needle)) => {
                let at = text.find(&needle).map_or(0..0, |at| at..at + needle.len());
                let error = Diagnostic::new(self.reader.sources.span(file, at), message);
                self.reader.errors.push(error.help("export the sheet again"));
                return None;
            }
        };
        // Files are often renamed together, or written with a path of their maker's. Kenney's all name one image.
        let namesake = self.namesakes(path).find(|it| !is_aseprite(it)).filter(|_| layout.pages.len() == 1);
        let find = |written: &String| {
            let name = written.rsplit(['/', '\\']).next().unwrap_or_default();
            let named = [written, name].into_iter().find_map(|it| {
                let wanted = beside(path, it);
                self.namesakes(&wanted).find(|it| composed(it) == composed(&wanted))
            });
            let found = if has_extension(path, &["xml"]) { namesake.or(named) } else { named.or(namesake) };
            found.cloned().ok_or_else(|| format!("its image `{name}` is not beside it"))
        };
        let pages = match layout.pages.iter().map(find).collect::<Result<Vec<_>, _>>() {
            Ok(pages) if self.packed.contains_key(&pages[0]) => {
                return self.reader.pass_over(path, "another file describes its image already".into());
            }
            Ok(pages) => pages,
            Err(cause) => return self.reader.pass_over(path, cause),
        };
        let first = pages[0].clone();
        self.reader.explain(path, format!("it describes `{}`, which is the name to use", name_of(&first)));
        self.packed.insert(first.clone(), Packed { layout: layout.into(), pages, span: Span::start_of(file) });
        Some(first)
    }

    /// The entries of the TOML file that goes with a path, if there is one.
    fn plan_of(&mut self, path: &str) -> Option<Vec<Entry>> {
        let path = format!("{path}.toml");
        let is_absent =
            self.reader.package.files.read(&path).is_err_and(|it| it.kind() == std::io::ErrorKind::NotFound);
        (!is_absent).then(|| self.reader.toml(&path).unwrap_or_default())
    }

    fn plan<'e>(&mut self, entries: &'e [Entry]) -> ImageSettings<'e> {
        let mut plan = ImageSettings::default();
        entries.iter().for_each(|entry| _ = self.reader.keep(plan.set(entry)));
        plan
    }

    fn refuse(&mut self, path: &str, cause: String) {
        self.reader.refuse(path, Diagnostic::new(None, format!("cannot read this image: {cause}")));
    }

    fn read_folder(&mut self, folder: &str, paths: &[String], frames: Vec<AtlasId>) -> Option<Sheet> {
        let entries = self.plan_of(folder).unwrap_or_default();
        let (plan, tags) = (self.plan(&entries), tags_by_number(paths.iter().map(|it| file_stem(it))));
        // An image of the folder's name has the first claim on the plan.
        let sheet = Frames::plain(frames, tags).into_sheet(self.reader, &plan, plan.cell.is_some(), self.art);
        sheet.map_err(|cause| self.refuse(folder, cause)).ok()
    }

    /// Reads the image at a path, and then each layer or frame of it that has a name. Gives none after an error.
    fn read(&mut self, path: &str, replaced: &Sheet) -> Vec<(String, Sheet)> {
        let entries = self.plan_of(stem(path)).unwrap_or_else(|| replaced.plan.clone());
        let plan = self.plan(&entries);
        let Ok(blob) = self.reader.open(path) else { return Vec::new() };
        // Where an export lies beside its source, a plan with a grid is the export's and any other is the source's.
        let is_shared = self.namesakes(path).any(|other| is_aseprite(other) != is_aseprite(path));
        let is_borrowed = is_shared && is_aseprite(path) == plan.cell.is_some();
        let sheets = match aseprite::is_one(&blob) {
            true => self.read_aseprite(path, &blob, &plan, is_borrowed),
            false => self.read_picture(path, blob, &plan, [is_shared, is_borrowed], replaced),
        };
        let mut sheets = sheets.map_err(|cause| self.refuse(path, cause)).unwrap_or_default();
        sheets.iter_mut().take(1).for_each(|(_, sheet)| sheet.plan = entries.clone());
        sheets
    }

    /// The position of each layer that a plan asks for, among those that an image has.
    fn find_layers(&mut self, plan: &ImageSettings<'_>, names: &[&str]) -> Vec<(String, usize)> {
        let find = |(name, span): &(String, Span)| {
            let unknown = || Diagnostic::new(*span, format!("there is no layer `{name}`")).suggest_or_list(name, names);
            let at = names.iter().position(|it| composed(it) == *name).ok_or_else(|| unknown().into());
            Some((name.clone(), self.reader.keep(at)?))
        };
        plan.layers.iter().filter_map(find).collect()
    }

    fn read_aseprite(
        &mut self,
        path: &str,
        blob: &Blob,
        plan: &ImageSettings<'_>,
        is_borrowed: bool,
    ) -> Result<Vec<(String, Sheet)>, String> {
        let bytes = blob.read().map_err(|error| error.to_string())?;
        let file = aseprite::File::parse(&bytes)?;
        for feature in &file.unsupported {
            let warning = Diagnostic::new(self.reader.whole(path), format!("this is drawn without {feature}"));
            self.reader.warn(warning);
        }
        let layers = self.find_layers(plan, &Vec::from_iter(file.layer_names()));
        let layers = [(String::new(), None)].into_iter().chain(layers.into_iter().map(|(name, at)| (name, Some(at))));
        let sheet = |(name, layer)| {
            Ok((
                name,
                Frames::of_aseprite(&file, layer, self.art)?.into_sheet(self.reader, plan, is_borrowed, self.art)?,
            ))
        };
        layers.map(sheet).collect()
    }

    fn still(&mut self, path: &str, file: ImageFile) -> Result<AtlasId, String> {
        let known = self.stills.get(path).copied();
        let image = known.map_or_else(|| self.art.add_file(file, self.reader.package.files.show(path)), Ok)?;
        Ok(*self.stills.entry_ref(path).or_insert(image))
    }

    fn read_picture(
        &mut self,
        path: &str,
        blob: Blob,
        plan: &ImageSettings<'_>,
        [is_shared, is_borrowed]: [bool; 2],
        replaced: &Sheet,
    ) -> Result<Vec<(String, Sheet)>, String> {
        if !is_shared {
            self.find_layers(plan, &[]);
        }
        let file = ImageFile::open(blob)?;
        let inherited = replaced.layout.clone().filter(|it| it.pages.len() == 1);
        let own = self.packed.remove(path).filter(|_| plan.cell.is_none());
        let layout = own.as_ref().map(|it| it.layout.clone()).or(inherited).filter(|_| plan.cell.is_none());
        let frames = match &layout {
            Some(layout) => {
                let mut pages = vec![self.still(path, file)?];
                for page in own.iter().flat_map(|it| &it.pages[1..]) {
                    let blob = self.reader.package.files.open(page).map_err(|error| error.to_string())?;
                    pages.push(self.still(page, ImageFile::open(blob)?)?);
                }
                match (Frames::of_layout(layout, &pages, self.art), &own) {
                    (Err(cause), Some(Packed { span, .. })) => {
                        let error = Diagnostic::new(*span, cause).note(format!("the image is `{}`", name_of(path)));
                        self.reader.errors.push(error.help("export the sheet again"));
                        // The frames keep their names, so that using one is not a second error.
                        Frames::plain(vec![pages[0]; layout.regions.len()], layout.lists.clone())
                    }
                    (frames, _) => frames?,
                }
            }
            None if file.is_animated && plan.cell.is_none() => Frames::of_animation(&file, self.art)?,
            None => {
                let image = self.still(path, file)?;
                Frames::of_grid(self.reader, image, self.art, plan)?
            }
        };
        // After an error in the grid, the tags cannot fit.
        let is_uncut = plan.cell.is_some_and(|(cell, _)| self.art.atlas.size_of(frames.images[0]) != cell);
        let sheet = Sheet { layout, ..frames.into_sheet(self.reader, plan, is_borrowed || is_uncut, self.art)? };

        let (mut sheets, mut seen) = (Vec::new(), HashSet::new());
        for (region, &image) in sheet.layout.iter().flat_map(|it| &it.regions).zip(&sheet.frames) {
            let name = composed(&region.name);
            if !name.is_empty() && !name.contains(QUALIFIER) && seen.insert(name.to_lowercase()) {
                let frames = Frames::plain(vec![image], Vec::new());
                sheets.push((name.into(), frames.into_sheet(self.reader, &ImageSettings::default(), false, self.art)?));
            }
        }
        sheets.insert(0, (String::new(), sheet));
        Ok(sheets)
    }
}
