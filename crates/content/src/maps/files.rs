//! Reads the files under `maps/`, each by its kind, and finds the maps of each world.

use glam::DVec2;
use runewheel_lang::{Diagnostic, Reported};
use runewheel_vm::{CompactSort, Span};
use runewheel_world::Projection;
use runewheel_world::builtin::MapId;

use super::document::Document;
use super::{Library, Map, Site};
use crate::assets::name_of;
use crate::files::is_set_aside;
use crate::{Assets, AtlasBuilder, Catalogue, Package, Reader, has_extension};

/// What a file under `maps/` holds.
enum MapFile {
    /// One of Tiled's maps.
    Map(Box<Map>),
    /// The levels of an LDtk project, each with its name.
    Project(Vec<(String, Map, Site)>),
    /// The paths of the maps in one of Tiled's worlds, each with where its origin is.
    World(Vec<(String, DVec2)>),
}

impl Library {
    /// Reads a file. Gives `None` if it holds no map, as a tileset does not.
    fn read_file(
        &mut self,
        reader: &mut Reader<'_>,
        path: &str,
        art: &mut AtlasBuilder,
    ) -> Result<Option<MapFile>, Reported> {
        if has_extension(path, &["world"]) {
            return self.read_world(reader, path).map(|it| Some(MapFile::World(it)));
        } else if has_extension(path, &["ldtk"]) && path.contains("/backups/") && reader.package.files.is_package() {
            return Ok(reader.pass_over(path, "LDtk's backups are passed over".into()));
        }
        let was_read = reader.has_read(path);
        let document = Document::read(reader, path, &self.custom_types)?;
        let has = |key| !document.root().get(key).is_null();
        Ok(match has_extension(path, &["json", "ldtk"]) && !has("orientation") {
            true if has("defs") && (has("levels") || has("worlds")) => {
                Some(MapFile::Project(self.read_project(reader, &document, art)?))
            }
            true if was_read => None,
            true => reader.pass_over(path, "it is neither a map of Tiled's nor a project of LDtk's".into()),
            false => Some(MapFile::Map(self.read_map(reader, &document, art)?.into())),
        })
    }

    /// Takes the custom types of some of Tiled's projects for the maps that are read next.
    fn use_projects(&mut self, reader: &mut Reader<'_>, mut paths: Vec<String>) {
        paths.retain(|it| has_extension(it, &["tiled-project"]) && !is_set_aside(it));
        paths.compact_sort();
        let mut types = super::custom_types::CustomTypes::default();
        for project in paths.iter().filter_map(|path| Document::read(reader, path, &self.custom_types).ok()) {
            types.add(project.root().json, &project.path);
        }
        self.custom_types = types.into();
    }

    fn check_defaults(&self, reader: &mut Reader<'_>, path: &str) -> Result<(), Reported> {
        let excess = Diagnostic::new(None, "the classes of this map's project give it too many properties");
        if self.custom_types.is_spent() { Err(reader.refuse(path, excess)) } else { Ok(()) }
    }
}

/// Reads one map, project or world by itself. Gives each of its maps with its name and where its origin is.
pub fn read_alone(reader: &mut Reader<'_>, path: &str, art: &mut AtlasBuilder) -> Option<Vec<(String, Map, DVec2)>> {
    let mut library = Library::default();
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]).take(3);
    let mut nearby = folders.map(|folder| reader.package.files.children(folder));
    let projects = nearby.find(|paths| paths.iter().any(|it| has_extension(it, &["tiled-project"])));
    library.use_projects(reader, projects.unwrap_or_default());
    Some(match library.read_file(reader, path, art).ok()?? {
        MapFile::Map(map) => vec![(String::new(), *map, DVec2::ZERO)],
        MapFile::Project(mut levels) => {
            levels.compact_sort_by_key(|(_, _, site)| (site.world, site.depth));
            // The worlds of a project share no space, so each is put below the one before.
            let (mut shift, mut bottom, mut world) = (0.0, f64::MIN, 0);
            let tops = Vec::from_iter(levels.iter().map(|(.., it)| (it.world, it.corner.y)));
            let place = |(name, map, site): (String, Map, Site)| {
                if std::mem::replace(&mut world, site.world) != site.world && bottom > f64::MIN {
                    shift =
                        bottom + 16.0 - tops.iter().filter(|it| it.0 == world).fold(f64::MAX, |top, it| top.min(it.1));
                }
                bottom = bottom.max(site.corner.y + site.size.y + shift);
                (name, map, site.corner + DVec2::Y * shift)
            };
            levels.into_iter().map(place).collect()
        }
        MapFile::World(maps) => {
            let mut read = |(path, origin): (String, _)| match library.read_file(reader, &path, art).ok()?? {
                MapFile::Map(map) => Some((path.rsplit('/').next()?.to_owned(), *map, origin)),
                _ => None,
            };
            maps.into_iter().filter_map(&mut read).collect()
        }
    })
}

/// Reads the maps of a game and its mods. Gives the first one's file too.
pub(crate) fn read_all<'a>(
    reader: &mut Reader<'a>,
    packages: &[Package<'a>],
    projection: Projection,
    art: &mut AtlasBuilder,
) -> (Catalogue<Map>, Option<Span>) {
    let (mut maps, mut first, mut worlds) = (Catalogue::<Map>::default(), None, Vec::new());
    let mut library = Library::default();
    library.projection = projection;
    for package in packages {
        reader.package = package.clone();
        let projects = package.files.top().into_iter().chain(package.files.list("maps").unwrap_or_default());
        library.use_projects(reader, projects.collect());
        for path in reader.list("maps", &[&Assets::MAPS[..], &Assets::WORLDS].concat()) {
            let file = library.read_file(reader, &path, art);
            let file = file.and_then(|it| library.check_defaults(reader, &path).map(|()| it));
            let Some(file) = file.unwrap_or_else(|_| Some(MapFile::Map(Box::default()))) else { continue };
            let name = name_of(&path);
            let (map, members) = match file {
                MapFile::Map(map) => (*map, Vec::new()),
                MapFile::World(maps) => {
                    (Map::default(), maps.iter().map(|(it, at)| (name_of(it), *at, None)).collect())
                }
                MapFile::Project(levels) => {
                    let add = |(level, map, site): (String, Map, Site)| {
                        *maps.claim(reader, &path, &format!("#{level}")) = map;
                        (format!("{name}#{level}"), site.corner, Some(site))
                    };
                    (Map::default(), levels.into_iter().map(add).collect())
                }
            };
            *maps.claim(reader, &path, "") = map;
            worlds.push((&package.namespace, name, members));
            first.get_or_insert_with(|| reader.whole(&path));
        }
    }
    // A mod may have replaced a world or any of its maps by now, and the last word counts.
    for (namespace, name, members) in worlds {
        let Some(world) = namespace.find(&name, &maps.names) else { continue };
        let member = |(name, origin, site): (String, DVec2, Option<Site>)| {
            let at = namespace.find(&name, &maps.names)?;
            Some((MapId(at as u32), origin, site.unwrap_or_else(|| Site::of(&maps.items[at], origin))))
        };
        maps.items[world].members = members.into_iter().filter_map(member).collect();
    }
    for world in (0..maps.items.len()).rev() {
        for (position, (member, ..)) in maps.items[world].members.clone().into_iter().enumerate() {
            maps.items[member.index()].world = Some((MapId(world as u32), position));
        }
    }
    (maps, first)
}
