//! A project's tiles: those of its tilesets, one for each IntGrid value, and a level's background.

use std::rc::Rc;

use glam::{DVec2, dvec2};
use hashbrown::HashMap;
use runewheel_draw::{AtlasId, Pixmap};
use runewheel_lang::Reported;
use serde_json::Value as Json;

use super::{Project, point, tile_rect};
use crate::maps::document::{Node, keep, whole};
use crate::maps::tilesets::Tileset;
use crate::maps::{Content, Layer, LayerStyle, NUMBER, Object, Properties, Property, Tile, TileCollider};

/// The most copies of a background that repeats.
const MOST_COPIES: usize = 10_000;

/// The properties that a tile's custom data gives: `data`, and each member if that is a JSON object.
fn custom_data(data: &str) -> Properties {
    let members = serde_json::from_str::<serde_json::Map<_, _>>(data).unwrap_or_default();
    let all = [("data".to_owned(), Json::from(data))].into_iter().chain(members);
    all.map(|(name, value)| (name, Property::Plain(value))).collect()
}

impl Project<'_, '_> {
    /// The image of a tileset, unless it is the icons that are built into LDtk.
    fn sheet(&mut self, tileset: Node<'_>) -> Result<Option<AtlasId>, Reported> {
        let has_file = !tileset.text("relPath").is_empty();
        has_file.then(|| self.library.image(self.reader, tileset, "relPath", self.art)).transpose()
    }

    /// The image of a box of a tileset, if there is one.
    pub(super) fn part(&mut self, [uid, x, y, width, height]: [u32; 5]) -> Result<Option<AtlasId>, Reported> {
        let Some(&tileset) = self.definitions.get(&uid) else { return Ok(None) };
        let part = self.sheet(tileset)?.map(|sheet| self.art.part(sheet, [x, y], [width, height])).transpose();
        keep(self.reader, part.map(Option::flatten).map_err(|cause| tileset.flaw("", cause).into()))
    }

    /// The tiles of a tileset or of an IntGrid layer, with the uid of that.
    pub(super) fn tileset(&mut self, definition: Node<'_>) -> Result<(u32, Rc<Tileset>), Reported> {
        let uid = whole(definition.get("uid")).unwrap_or_default();
        if !self.tilesets.contains_key(&uid) {
            let mut tileset = Tileset { name: definition.text("identifier").into(), ..Tileset::default() };
            let read = match definition.get("intGridValues").is_array() {
                true => self.add_values(definition, &mut tileset),
                false => self.add_tiles(definition, &mut tileset),
            };
            self.tilesets.insert(uid, read.map(|()| tileset.into()));
        }
        self.tilesets[&uid].clone().map(|it| (uid, it))
    }

    fn add_values(&mut self, layer: Node<'_>, tileset: &mut Tileset) -> Result<(), Reported> {
        let groups = layer.list("intGridValuesGroups").map(|it| (whole(it.get("uid")), it.text("identifier")));
        let groups = HashMap::<_, _>::from_iter(groups);
        for (node, position) in layer.list("intGridValues").zip(1..) {
            let value = whole(node.get("value")).unwrap_or(position).clamp(1, NUMBER / 1024);
            let icon = tile_rect(node.get("tile")).map(|rect| self.part(rect)).transpose()?.flatten();
            let color = Pixmap::filled([1, 1], node.color("color").unwrap_or([255; 4]));
            let image = icon.map_or_else(|| self.art.add(&color), Ok);
            let image = keep(self.reader, image.map_err(|cause| layer.flaw("", cause).into()))?;
            let group = groups.get(&whole(node.get("groupUid"))).copied().unwrap_or_default();
            let names = [node.text("identifier"), group, layer.text("identifier")];
            let tile = Tile {
                stretch: Some(false),
                class: node.text("identifier").into(),
                properties: [("value".into(), Property::Plain(value.into()))].into(),
                colliders: names.into_iter().find_map(TileCollider::named),
                ..Tile::plain(image, DVec2::ONE)
            };
            tileset.insert(value - 1, tile);
        }
        Ok(())
    }

    fn add_tiles(&mut self, node: Node<'_>, tileset: &mut Tileset) -> Result<(), Reported> {
        let Some(sheet) = self.sheet(node)? else {
            let warning = node.flaw(&tileset.name, "the tiles that are built into LDtk are not drawn");
            self.reader.warn(warning.help("give the tileset an image").locate(&self.reader.sources));
            return Ok(());
        };
        let numbers = || Ok([node.whole("tileGridSize", 1)?, node.whole("padding", 0)?, node.whole("spacing", 0)?]);
        let [side, padding, spacing] = keep(self.reader, numbers())?;
        let [size, stride] = [side, side.saturating_add(spacing)];
        // LDtk counts a column or a row that the image has only a part of.
        let [width, height] = self.art.atlas.size_of(sheet);
        if whole(node.get("pxWid")) > Some(width) || whole(node.get("pxHei")) > Some(height) {
            let warning = node.flaw(
                node.text("relPath"),
                format!("this image has shrunk to {width}x{height}, so some tiles are not drawn"),
            );
            self.reader
                .warn(warning.help("restore it, or open the project in LDtk and save it").locate(&self.reader.sources));
        }
        let [columns, rows] = [width, height].map(|it| it.saturating_sub(padding.saturating_mul(2)).div_ceil(stride));
        tileset.columns = whole(node.get("__cWid")).unwrap_or(columns).clamp(1, 1 << 14);

        let columns = columns.min(tileset.columns);
        let mut tags = HashMap::<_, Vec<_>>::new();
        for tag in node.list("enumTags") {
            for id in tag.list("tileIds").filter_map(|it| whole(it.json)) {
                tags.entry(id).or_default().push(tag.text("enumValueId"));
            }
        }
        let data = node.list("customData").filter_map(|it| Some((whole(it.get("tileId"))?, it.text("data"))));
        let data = HashMap::<_, _>::from_iter(data);
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
            let (id, corner) = (y * tileset.columns + x, [x, y].map(|it| padding + it * stride));
            let cut = [size.min(width - corner[0]), size.min(height - corner[1])];
            let image = self.art.part(sheet, corner, cut).map_err(|cause| node.flaw(&tileset.name, cause).into());
            let Some(image) = keep(self.reader, image)? else { continue };
            let tags = tags.get(&id).map_or(&[][..], |it| it);
            let mut properties = data.get(&id).map(|it| custom_data(it)).unwrap_or_default();
            properties.extend(tags.iter().map(|&tag| (tag.to_owned(), Property::Plain(true.into()))));
            let tile = Tile {
                class: tags.first().copied().unwrap_or_default().into(),
                properties,
                colliders: tags.iter().find_map(|it| TileCollider::named(it)),
                ..Tile::plain(image, cut.map(f64::from).into())
            };
            tileset.insert(id, tile);
        }
        Ok(())
    }

    /// The layer of a level's background image, if it has one. LDtk has worked out how that is cut and scaled.
    pub(super) fn backdrop(&mut self, level: Node<'_>, size: DVec2) -> Result<Option<Layer>, Reported> {
        let placing = level.child("__bgPos");
        if level.text("bgRelPath").is_empty() || placing.json.is_null() {
            return Ok(None);
        }
        let image = self.library.backdrop(self.reader, level, "bgRelPath", self.art)?;
        let whole = DVec2::from(self.art.atlas.size_of(image).map(f64::from));
        let (corner, scale) =
            keep(self.reader, point(placing, "topLeftPx").and_then(|it| Ok((it, point(placing, "scale")?))))?;
        let crop = |at: usize| placing.get("cropRect")[at].as_f64().unwrap_or_default();
        let (from, cropped) = (dvec2(crop(0), crop(1)), dvec2(crop(2), crop(3)));
        // Each copy is where it starts in the image, its size there, and its corner in the level.
        let mut copies = vec![(from, cropped, corner)];
        if level.text("bgPos") == "Repeat" {
            let pivot = keep(self.reader, level.pair(["bgPivotX", "bgPivotY"], 0.5))?;
            let first = -(-((size - whole) * pivot).floor()).rem_euclid(whole);
            let starts = |axis: usize| {
                (0..).map(move |it| first[axis] + f64::from(it) * whole[axis]).take_while(move |&it| it < size[axis])
            };
            let corners = starts(1).flat_map(|y| starts(0).map(move |x| dvec2(x, y))).take(MOST_COPIES);
            let clip =
                |at: DVec2| ((-at).max(DVec2::ZERO), (at + whole).min(size) - at.max(DVec2::ZERO), at.max(DVec2::ZERO));
            copies = corners.map(clip).collect();
        }
        let mut objects = Vec::new();
        for (from, cut, anchor) in copies {
            let (start, end) = (from.round().clamp(DVec2::ZERO, whole), (from + cut).round().min(whole));
            let part = self.art.part(
                image,
                start.to_array().map(|it| it as u32),
                (end - start).to_array().map(|it| it as u32),
            );
            let part = keep(self.reader, part.map_err(|cause| level.flaw(level.text("bgRelPath"), cause).into()))?;
            objects.extend(part.map(|part| Object {
                size: (cut * scale).clamp(DVec2::ZERO, size),
                tile: Some((Tile::plain(part, end - start).into(), 0)),
                ..Object::at(anchor, level.flaw("", "").span(&self.reader.sources))
            }));
        }
        let (style, content) = (LayerStyle::default(), Content::Objects(objects));
        Ok(Some(Layer { path: "background_image".into(), overhang: DVec2::ZERO, style, content }))
    }
}
