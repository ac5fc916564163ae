//! Tiled's XML in the form of its JSON. Attributes stay strings, since all who read them take a number as either.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Value as Json, json};

/// The deepest nesting of elements, because reading a map recurses as its elements do.
const DEEPEST: usize = 100;

/// Parses Tiled's XML into the form of its JSON. An error comes with its line and column.
pub(super) fn parse(text: &str) -> Result<Json, (String, [u32; 2])> {
    // Old versions name a DTD, and none defines anything.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|it| (it.to_string(), [it.pos().row, it.pos().col]))?;
    if let Some(node) = document.descendants().find(|node| node.is_element() && node.ancestors().count() > DEEPEST + 1)
    {
        let place = document.text_pos_at(node.range().start);
        return Err(("it is nested too deeply".into(), [place.row, place.col]));
    }
    let mut root = element(document.root_element());
    root["type"] = document.root_element().tag_name().name().into();
    Ok(root)
}

fn children<'a, 'b>(node: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(Node::is_element)
}

fn element(node: Node<'_, '_>) -> Json {
    let mut this: Json = node.attributes().map(|it| (it.name(), it.value())).collect();
    this["@"] = node.range().start.into();
    for child in children(node) {
        let mut push = |list: &str, item| match &mut this[list] {
            Json::Array(items) => items.push(item),
            other => *other = Json::Array(vec![item]),
        };
        match child.tag_name().name() {
            name @ ("tileset" | "object") if node.has_tag_name("template") => this[name] = element(child),
            name @ ("tileset" | "object" | "tile") => push(&format!("{name}s"), element(child)),
            name @ ("layer" | "objectgroup" | "imagelayer" | "group") => {
                let mut layer = element(child);
                layer["type"] = if name == "layer" { "tilelayer" } else { name }.into();
                push("layers", layer);
            }
            "properties" => this["properties"] = children(child).map(property).collect(),
            "animation" => this["animation"] = children(child).map(element).collect(),
            "image" => {
                this["image"] = child.attribute("source").unwrap_or_default().into();
                this["embedded"] = children(child).next().and_then(|data| data.text()).into();
                this["imagewidth"] = child.attribute("width").into();
                this["transparentcolor"] =
                    child.attribute("trans").map(|it| format!("#{}", it.trim_start_matches('#'))).into();
            }
            "data" => {
                for key in ["encoding", "compression"] {
                    this[key] = child.attribute(key).into();
                }
                let chunks = children(child).filter(|it| it.has_tag_name("chunk")).map(|chunk| {
                    let entries = chunk.attributes().map(|it| (it.name(), it.value().into()));
                    entries.chain([("data", data(chunk))]).collect::<Json>()
                });
                match Vec::from_iter(chunks) {
                    chunks if chunks.is_empty() => this["data"] = data(child),
                    chunks => this["chunks"] = chunks.into(),
                }
            }
            name @ ("polygon" | "polyline") => {
                let points = child.attribute("points").unwrap_or_default().split_whitespace();
                this[name] =
                    points.filter_map(|it| it.split_once(',')).map(|(x, y)| json!({ "x": x, "y": y })).collect();
            }
            name @ ("ellipse" | "capsule") => this[name] = true.into(),
            name @ ("tileoffset" | "text") => this[name] = element(child),
            _ => {}
        }
    }
    this
}

fn data(node: Node<'_, '_>) -> Json {
    match node.first_element_child() {
        Some(_) => children(node).map(|tile| tile.attribute("gid").unwrap_or("0")).collect(),
        None => node.text().unwrap_or_default().into(),
    }
}

fn property(node: Node<'_, '_>) -> Json {
    let kind = node.attribute("type").unwrap_or("string");
    let text = node.attribute("value").or(node.text()).unwrap_or_default();
    let value: Json = match kind {
        "class" => children(node).flat_map(children).map(property).collect(),
        "list" => children(node).map(property).collect(),
        "int" | "float" | "bool" | "object" => text.parse().unwrap_or(text.into()),
        _ => text.into(),
    };
    json!({ "name": node.attribute("name"), "type": kind, "propertytype": node.attribute("propertytype"), "value": value })
}
