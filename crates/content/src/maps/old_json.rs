//! The JSON of Tiled before 1.2, in which properties and tiles were tables by name and not lists.

use serde_json::{Value as Json, json};

/// Rewrites a file, or a part of one, in today's form.
pub(super) fn upgrade(node: &mut Json) {
    let Some(this) = node.as_object_mut() else { return };
    if ["tiles", "tileproperties"].iter().any(|&key| this.get(key).is_some_and(Json::is_object)) {
        let mut tiles = this.get("tiles").and_then(Json::as_object).cloned().unwrap_or_default();
        for (table, key) in [("tileproperties", "properties"), ("tilepropertytypes", "propertytypes")] {
            for (id, value) in this.get(table).and_then(Json::as_object).into_iter().flatten() {
                tiles.entry(id).or_insert(json!({})).as_object_mut().map(|tile| tile.insert(key.into(), value.clone()));
            }
        }
        tiles.iter_mut().for_each(|(id, tile)| _ = tile.as_object_mut().map(|it| it.insert("id".into(), json!(id))));
        this.insert("tiles".into(), tiles.into_values().collect());
    }
    if let Some(Json::Object(properties)) = this.get("properties") {
        let kind = |name: &str| this.get("propertytypes").map(|types| &types[name]);
        let list = properties.iter().map(|(name, value)| json!({ "name": name, "type": kind(name), "value": value }));
        this.insert("properties".into(), list.collect());
    }
    for (key, inner) in this {
        match (&**key, inner) {
            ("layers" | "objects" | "tilesets" | "tiles", Json::Array(items)) => items.iter_mut().for_each(upgrade),
            ("objectgroup" | "object", inner) => upgrade(inner),
            _ => {}
        }
    }
}
