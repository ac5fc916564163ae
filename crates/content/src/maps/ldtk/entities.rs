//! LDtk's entities as objects, and their fields as properties.

use std::rc::Rc;

use glam::{DVec2, dvec2};
use hashbrown::HashMap;
use runewheel_lang::Reported;
use runewheel_vm::Span;
use serde_json::Value as Json;
use xxhash_rust::xxh3::xxh3_64;

use super::{Project, point, size_of, tile_rect};
use crate::Reader;
use crate::files::beside;
use crate::maps::document::{Document, Node, keep, whole};
use crate::maps::layers::MOST_OBJECTS;
use crate::maps::{Object, Properties, Property, Tile};

/// The id of an entity as an object. It outlasts every edit, as the iid does, and is never 0.
fn id_of(iid: &str) -> u32 {
    (xxh3_64(iid.as_bytes()) as u32).max(1)
}

/// Where each iid stands in a file.
pub(super) struct Places {
    offsets: HashMap<u32, usize>,
}

impl Places {
    pub(super) fn new(reader: &Reader<'_>, document: &Document) -> Self {
        let text = reader.sources.text(document.file);
        let iid = |(at, key): (usize, &str)| Some((id_of(text[at + key.len()..].split('"').nth(1)?), at));
        Self { offsets: text.match_indices("\"iid\"").filter_map(iid).collect() }
    }

    fn span(&self, reader: &Reader<'_>, entity: Node<'_>) -> Span {
        let at = self.offsets.get(&id_of(entity.text("iid")));
        at.map_or(Span::start_of(entity.document.file), |&at| reader.sources.span(entity.document.file, at..at + 5))
    }
}

impl Project<'_, '_> {
    /// The fields of an entity or a level. A point counts in cells of this size, from this origin.
    pub(super) fn fields(&self, node: Node<'_>, cell: DVec2, origin: DVec2) -> Properties {
        let field = |field: Node<'_>| {
            let kind = field.text("__type").trim_start_matches("Array<").trim_end_matches('>');
            let read = |value: &Json| match (kind, value) {
                ("FilePath", Json::String(path)) if !path.is_empty() => {
                    Property::File(beside(&node.document.path, path))
                }
                ("EntityRef", _) if let Some(iid) = value["entityIid"].as_str() => Property::Object(
                    id_of(iid),
                    value["levelIid"].as_str().and_then(|it| self.level_names.get(it)).cloned(),
                ),
                ("Point", _) if let (Some(x), Some(y)) = (value["cx"].as_i64(), value["cy"].as_i64()) => {
                    Property::Point([x, y], origin + (dvec2(x as f64, y as f64) + 0.5) * cell)
                }
                ("Tile", _) => Property::Plain(tile_rect(value).and_then(|it| self.frame_of(it)).into()),
                _ => Property::Plain(value.clone()),
            };
            let value = match field.get("__value") {
                Json::Array(items) => Property::List(items.iter().filter(|it| !it.is_null()).map(read).collect()),
                value => read(value),
            };
            (field.text("__identifier").to_owned(), value)
        };
        node.list("fieldInstances").map(field).collect()
    }

    /// The number that the first tile of a box has in its tileset.
    fn frame_of(&self, [uid, x, y, ..]: [u32; 5]) -> Option<u64> {
        let number = |key| whole(self.definitions.get(&uid)?.get(key)).map(u64::from);
        let (padding, stride) = (number("padding")?, number("tileGridSize")? + number("spacing")?);
        let [column, row] = [x, y].map(|it| u64::from(it).saturating_sub(padding).checked_div(stride));
        Some(row? * number("__cWid")? + column?)
    }

    /// Reads the entities of a layer that lies at some offset.
    pub(super) fn entities(
        &mut self,
        layer: Node<'_>,
        offset: DVec2,
        places: &Places,
    ) -> Result<Vec<Object>, Reported> {
        let cell = DVec2::splat(keep(self.reader, layer.number("__gridSize", 16.0))?);
        if layer.list("entityInstances").nth(MOST_OBJECTS).is_some() {
            let flaw = layer.flaw("", format!("a map cannot have more than {MOST_OBJECTS} objects"));
            return keep(self.reader, Err(flaw.into()));
        }
        let entity = |node: Node<'_>| {
            let numbers = || Ok((point(node, "px")?, point(node, "__pivot")?, node.pair(["width", "height"], 0.0)?));
            let (anchor, pivot, footprint) = keep(self.reader, numbers())?;
            let tile = tile_rect(node.get("__tile")).map(|rect| self.entity_tile(rect)).transpose()?.flatten();
            let mode = self.definition(node, "defUid").map_or("", |it| it.text("tileRenderMode"));
            let size = tile.as_ref().map_or(footprint, |tile| match mode {
                "FitInside" => tile.size * (footprint / tile.size).min_element(),
                "FullSizeCropped" | "FullSizeUncropped" => tile.size,
                _ => footprint,
            });
            let properties = self.fields(node, cell, offset);
            let middle = footprint * (0.5 - pivot);
            self.library.entities += 1;
            Ok(Object {
                id: id_of(node.text("iid")),
                sequence: self.library.entities,
                name: properties.get("name").and_then(Property::as_str).unwrap_or(node.text("__identifier")).into(),
                class: node.text("__identifier").into(),
                corner: -size * pivot,
                size,
                middle,
                pos: self.library.projection.unproject(anchor + middle),
                footprint,
                tile: tile.map(|tile| (tile, 0)),
                properties,
                ..Object::at(anchor, places.span(self.reader, node))
            })
        };
        layer.list("entityInstances").map(entity).collect()
    }

    fn entity_tile(&mut self, rect: [u32; 5]) -> Result<Option<Rc<Tile>>, Reported> {
        if !self.entity_tiles.contains_key(&rect) {
            let tile = self.part(rect)?.map(|image| Tile::plain(image, size_of(rect)).into());
            self.entity_tiles.insert(rect, tile);
        }
        Ok(self.entity_tiles[&rect].clone())
    }
}
