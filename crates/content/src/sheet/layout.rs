//! The files in which packers say where a sheet's frames are: JSON from Aseprite and TexturePacker, XML from Kenney and
//! Starling, and libGDX's `.atlas`.

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::frames::tags_by_number;
use crate::clip::{Run, Slice};
use crate::{Assets, has_extension};

/// One frame's place on a page.
#[derive(Debug, Default)]
pub(super) struct Region {
    /// The frame's name, without an image's extension.
    pub(super) name: String,
    pub(super) page: usize,
    pub(super) corner: [u32; 2],
    /// The size of what is left after trimming, when that is upright.
    pub(super) size: [u32; 2],
    /// If the frame lies on its side, whether a clockwise turn sets it upright.
    pub(super) turn: Option<bool>,
    /// The margins that were trimmed off the left and the top.
    pub(super) offset: [u32; 2],
    /// The size before trimming.
    pub(super) whole: [u32; 2],
    pub(super) ms: Option<u32>,
}

/// What a packer's file says.
#[derive(Default)]
pub(super) struct Layout {
    /// The images that the frames are on, as the file names them.
    pub(super) pages: Vec<String>,
    pub(super) regions: Vec<Region>,
    pub(super) runs: Vec<Run>,
    pub(super) lists: Vec<(String, Vec<u32>)>,
    pub(super) slices: Vec<(String, Slice)>,
    pub(super) is_premultiplied: bool,
}

/// Why a file gives no layout.
pub(super) enum Refusal {
    /// It is a file of another kind, for this reason.
    Foreign(String),
    /// It is a packer's and has a flaw. The second text is where that is.
    Flawed(String, String),
}

const NO_SHEET: &str = "it lists no frames, as a sprite sheet's file does";

fn incomplete(name: &str) -> Refusal {
    Refusal::Flawed(format!("the frame `{name}` has no proper place and size"), name.into())
}

fn without_extension(name: &str) -> String {
    name.rsplit_once('.').filter(|_| has_extension(name, &Assets::IMAGES)).map_or(name, |(stem, _)| stem).into()
}

fn whole(json: &Json) -> Option<u32> {
    let number = json.as_f64().or_else(|| json.as_str()?.trim().parse().ok());
    number.filter(|it| (0.0..=f64::from(u16::MAX)).contains(it)).map(|it| it.round() as u32)
}

fn pair(json: &Json, [x, y]: [&str; 2]) -> Option<[u32; 2]> {
    Some([whole(&json[x])?, whole(&json[y])?])
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

impl Layout {
    /// The extensions of packers' files.
    pub(super) const EXTENSIONS: [&str; 3] = ["json", "xml", "atlas"];

    pub(super) fn parse(path: &str, text: &str) -> Result<Self, Refusal> {
        let mut this = match path {
            _ if has_extension(path, &["json"]) => Self::from_json(text),
            _ if has_extension(path, &["xml"]) => Self::from_xml(text),
            _ => Self::from_atlas(text),
        }?;
        if this.regions.is_empty() {
            return Err(Refusal::Foreign(NO_SHEET.into()));
        }
        for it in &mut this.regions {
            // Packers that pad their frames leave the first size as it was.
            it.whole = [0, 1].map(|axis| it.whole[axis].max(it.offset[axis] + it.size[axis]));
        }
        if this.regions.iter().all(|it| it.ms.is_none()) {
            this.lists.extend(tags_by_number(this.regions.iter().map(|it| &*it.name)));
        }
        Ok(this)
    }

    fn from_json(source: &str) -> Result<Self, Refusal> {
        let root: Json =
            serde_json::from_str(source).map_err(|it| Refusal::Foreign(format!("it is not valid JSON: {it}")))?;
        let (mut this, meta) = (Self::default(), &root["meta"]);
        let pages = items(&root["textures"]).map(|it| (&it["image"], &it["frames"]));
        for (image, frames) in pages.chain(root.get("frames").map(|frames| (&meta["image"], frames))) {
            let named = frames.as_object().into_iter().flatten().map(|(name, frame)| (&**name, frame));
            let frames = named.chain(items(frames).map(|it| (text(&it["filename"]), it)));
            for (name, frame) in frames.filter(|(_, it)| it["frame"].is_object()) {
                let place = pair(&frame["frame"], ["x", "y"]).zip(pair(&frame["frame"], ["w", "h"]));
                let (corner, size) = place.ok_or_else(|| incomplete(name))?;
                this.regions.push(Region {
                    name: without_extension(name),
                    page: this.pages.len(),
                    corner,
                    size,
                    turn: (frame["rotated"] == true).then_some(false),
                    offset: pair(&frame["spriteSourceSize"], ["x", "y"]).unwrap_or_default(),
                    whole: pair(&frame["sourceSize"], ["w", "h"]).unwrap_or(size),
                    ms: whole(&frame["duration"]).filter(|&it| it > 0),
                });
            }
            this.pages.push(text(image).into());
        }

        let lacking = |tag: &str| Refusal::Flawed(format!("the tag `{tag}` has a frame that is not there"), tag.into());
        for tag in items(&meta["frameTags"]) {
            let (name, direction) = (text(&tag["name"]), text(&tag["direction"]));
            let ends = pair(tag, ["from", "to"]).filter(|&[from, to]| from <= to && (to as usize) < this.regions.len());
            let [from, to] = ends.ok_or_else(|| lacking(name))?;
            this.runs.push(Run {
                name: name.into(),
                frames: from..=to,
                is_reversed: direction.ends_with("reverse"),
                is_ping_pong: direction.starts_with("pingpong"),
                passes: whole(&tag["repeat"]).unwrap_or(0),
            });
        }
        let positions = HashMap::<_, _>::from_iter(this.regions.iter().map(|it| it.name.clone()).zip(0..));
        for (name, frames) in root["animations"].as_object().into_iter().flatten() {
            let frames = items(frames).map(|it| positions.get(&without_extension(text(it))).copied());
            let frames = frames.collect::<Option<Vec<u32>>>().filter(|it| !it.is_empty());
            this.lists.push((name.clone(), frames.ok_or_else(|| lacking(name))?));
        }
        for (slice, key) in items(&meta["slices"]).flat_map(|slice| items(&slice["keys"]).map(move |key| (slice, key)))
        {
            let point = |json: &Json, keys: [&str; 2]| keys.map(|key| json[key].as_f64().unwrap_or_default());
            let [corner, size] = [["x", "y"], ["w", "h"]].map(|keys| point(&key["bounds"], keys));
            let pivot = key.get("pivot").map(|it| point(it, ["x", "y"]));
            let name = text(&slice["name"]).chars().take(255).collect();
            this.slices.push((name, Slice { frame: whole(&key["frame"]).unwrap_or(0), corner, size, pivot }));
        }
        Ok(this)
    }

    fn from_xml(source: &str) -> Result<Self, Refusal> {
        let document =
            roxmltree::Document::parse(source).map_err(|it| Refusal::Foreign(format!("it is not valid XML: {it}")))?;
        let root = document.root_element();
        let region = |node: roxmltree::Node<'_, '_>| {
            let name = node.attribute("name").or(node.attribute("n")).unwrap_or_default();
            // Starling's offsets are negative.
            let number = |key| whole(&node.attribute(key)?.trim_start_matches('-').into());
            let pair =
                |keys: [[&'static str; 2]; 2]| keys.into_iter().find_map(|[x, y]| Some([number(x)?, number(y)?]));
            let place = pair([["x", "y"]; 2]).zip(pair([["width", "height"], ["w", "h"]]));
            let (corner, [width, height]) = place.ok_or_else(|| incomplete(name))?;
            let is_turned = node.attribute("rotated") == Some("true") || node.attribute("r") == Some("y");
            let size = if is_turned { [height, width] } else { [width, height] };
            Ok(Region {
                name: without_extension(name),
                corner,
                size,
                turn: is_turned.then_some(false),
                offset: pair([["frameX", "frameY"], ["oX", "oY"]]).unwrap_or_default(),
                whole: pair([["frameWidth", "frameHeight"], ["oW", "oH"]]).unwrap_or(size),
                ..Region::default()
            })
        };
        let frames = root.children().filter(|it| it.has_tag_name("SubTexture") || it.has_tag_name("sprite"));
        Ok(Self {
            pages: vec![root.attribute("imagePath").unwrap_or_default().into()],
            regions: frames.filter(|_| root.has_tag_name("TextureAtlas")).map(region).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    /// Reads libGDX's text. After a blank line comes a page's name, and then those of its frames, each with its keys.
    fn from_atlas(source: &str) -> Result<Self, Refusal> {
        let (mut this, mut is_page) = (Self::default(), true);
        let mut lines = source.lines().map(str::trim).peekable();
        while let Some(name) = lines.next() {
            if name.is_empty() || name.contains(':') {
                is_page = true;
                continue;
            }
            let keys = std::iter::from_fn(|| lines.next_if(|it| it.contains(':'))?.split_once(':'));
            let keys = HashMap::<_, _>::from_iter(keys.map(|(key, value)| (key.trim(), value.trim())));
            if std::mem::take(&mut is_page) {
                this.is_premultiplied |= keys.get("pma") == Some(&"true");
                this.pages.push(name.into());
                continue;
            }
            let pair = |choices: [(&str, usize); 2]| {
                choices.into_iter().find_map(|(key, skipped)| {
                    let mut numbers = keys.get(key)?.split(',').skip(skipped).map(|it| whole(&it.into()));
                    Some([numbers.next()??, numbers.next()??])
                })
            };
            let place = pair([("bounds", 0), ("xy", 0)]).zip(pair([("bounds", 2), ("size", 0)]));
            let (corner, size) = place.ok_or_else(|| incomplete(name))?;
            let [left, bottom] = pair([("offsets", 0), ("offset", 0)]).unwrap_or_default();
            let whole = pair([("offsets", 2), ("orig", 0)]).unwrap_or(size);
            let turn = match keys.get("rotate").copied() {
                None | Some("false" | "0") => None,
                Some("true" | "90") => Some(true),
                Some("270") => Some(false),
                Some(angle) => {
                    return Err(Refusal::Flawed(format!("the frame `{name}` is turned by {angle}"), name.into()));
                }
            };
            this.regions.push(Region {
                name: keys.get("index").filter(|&&it| it != "-1").map_or(name.into(), |it| format!("{name}_{it}")),
                page: this.pages.len() - 1,
                corner,
                size,
                turn,
                offset: [left, whole[1].saturating_sub(size[1] + bottom)],
                whole,
                ms: None,
            });
        }
        Ok(this)
    }
}
