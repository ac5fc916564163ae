//! One of a map editor's files, and reading its values with errors that have a place.

use std::rc::Rc;

use glam::DVec2;
use runewheel_draw::Rgba;
use runewheel_lang::{Diagnostic, Reported, Sources};
use runewheel_vm::{Color, FileId, Span, inserted};
use serde_json::Value as Json;

use super::custom_types::CustomTypes;
use super::property::overlay;
use super::{Properties, old_json, xml};
use crate::files::beside;
use crate::{LARGEST_FILE, Reader, has_extension};

/// The largest position or offset in a map, so that nothing that is worked out from one overflows.
const LARGEST: f64 = 1e9;

pub(super) struct Document {
    pub(super) path: String,
    pub(super) file: FileId,
    root: Json,
    custom_types: Rc<CustomTypes>,
}

impl Document {
    pub(super) fn read(reader: &mut Reader<'_>, path: &str, custom_types: &Rc<CustomTypes>) -> Result<Self, Reported> {
        let file = reader.text(path)?;
        let text = reader.sources.text(file);
        let root = match text.trim_start().starts_with('<') {
            true => xml::parse(text),
            false => serde_json::from_str(text).map_err(|it| (it.to_string(), [it.line() as u32, it.column() as u32])),
        };
        let mut root = root.map_err(|(cause, [line, column])| {
            let span = Span { file, line: line.max(1), column: column.max(1), len: 1 };
            let editor = if has_extension(path, &["ldtk", "ldtkl"]) { "LDtk" } else { "Tiled" };
            let error = Diagnostic::new(span, format!("this is not a file of {editor}'s: {cause}"));
            reader.errors.push(error.help(format!("save it again from {editor}")))
        })?;
        old_json::upgrade(&mut root);
        Ok(Self { path: path.into(), file, root, custom_types: custom_types.clone() })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { json: &self.root, template: None, document: self }
    }
}

/// An XML element or a JSON object in an editor's file.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) json: &'a Json,
    /// The template in which the node's missing keys are looked for.
    pub(super) template: Option<&'a Document>,
    pub(super) document: &'a Document,
}

/// What is wrong with a node, before it has a place.
pub(super) struct Flaw {
    message: String,
    help: Option<String>,
    file: FileId,
    /// Where the node's element starts, in XML.
    start: usize,
    /// The text that the flaw is about, which is searched for from `start` on.
    needle: String,
}

impl Flaw {
    pub(super) fn help(self, help: impl Into<String>) -> Box<Self> {
        Box::new(Self { help: Some(help.into()), ..self })
    }

    pub(super) fn span(&self, sources: &Sources) -> Span {
        let rest = sources.text(self.file).get(self.start..).unwrap_or_default();
        // JSON may write `/` as `\/`.
        let needle = self.needle.rsplit('/').next().unwrap_or_default();
        let (at, len) = rest.find(needle).map_or((0, 1), |at| (at, needle.len().max(1)));
        sources.span(self.file, self.start + at..self.start + at + len)
    }

    pub(super) fn locate(&self, sources: &Sources) -> Diagnostic {
        Diagnostic::new(self.span(sources), &self.message).or_help(self.help.clone())
    }
}

pub(super) type Parsed<T> = Result<T, Box<Flaw>>;

impl<'a> Node<'a> {
    pub(super) fn flaw(self, needle: &str, message: impl Into<String>) -> Flaw {
        let start = self.json["@"].as_u64().filter(|&at| at <= LARGEST_FILE).unwrap_or(0) as usize;
        Flaw { message: message.into(), help: None, file: self.document.file, start, needle: needle.into() }
    }

    pub(super) fn get(self, key: &str) -> &'a Json {
        self.json.get(key).or_else(|| self.template?.root["object"].get(key)).unwrap_or(&Json::Null)
    }

    pub(super) fn child(self, key: &str) -> Self {
        Self { json: self.get(key), template: None, ..self }
    }

    pub(super) fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).as_array().into_iter().flatten().map(move |json| Self { json, template: None, ..self })
    }

    pub(super) fn text(self, key: &str) -> &'a str {
        self.get(key).as_str().unwrap_or_default()
    }

    pub(super) fn flag(self, key: &str, default: bool) -> bool {
        self.get(key).as_bool().unwrap_or_else(|| {
            if self.get(key).is_null() { default } else { !["0", "false"].contains(&self.text(key)) }
        })
    }

    fn mismatch(self, key: &str, expected: &str) -> Box<Flaw> {
        self.flaw(key, format!("`{key}` is {:.40}, and must be {expected}", self.get(key).to_string()))
            .help("save the file again from its editor")
    }

    pub(super) fn number(self, key: &str, default: f64) -> Parsed<f64> {
        let number = if self.get(key).is_null() { Some(default) } else { number(self.get(key)) };
        number.filter(|it| it.abs() <= LARGEST).ok_or_else(|| self.mismatch(key, "a number within a billion"))
    }

    /// Reads a whole number of at least `least`. A missing key counts as 0.
    pub(super) fn whole(self, key: &str, least: u32) -> Parsed<u32> {
        let number = if self.get(key).is_null() { Some(0) } else { whole(self.get(key)) };
        number.filter(|&it| it >= least).ok_or_else(|| self.mismatch(key, &format!("a whole number from {least}")))
    }

    pub(super) fn pair(self, [x, y]: [&str; 2], default: f64) -> Parsed<DVec2> {
        Ok(DVec2::new(self.number(x, default)?, self.number(y, default)?))
    }

    /// Reads a colour. As in Tiled, one that cannot be read is none.
    pub(super) fn color(self, key: &str) -> Option<Rgba> {
        color(self.text(key))
    }

    /// The position of a key's value among `choices`, of which the first is the default.
    pub(super) fn choice(self, key: &str, choices: &[&str]) -> Parsed<usize> {
        let text = self.text(key);
        let unknown = || {
            self.flaw(text, format!("the {key} `{text}` is not supported"))
                .help(format!("choose from {}", choices.join(", ")))
        };
        choices.iter().position(|it| *it == text || text.is_empty()).ok_or_else(unknown)
    }

    /// The node's class, which Tiled writes as either `type` or `class`.
    pub(super) fn class(self) -> &'a str {
        let keys = [self.json]
            .into_iter()
            .chain(self.template.map(|it| &it.root["object"]))
            .flat_map(|it| [&it["class"], &it["type"]]);
        keys.filter_map(Json::as_str).find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The defaults of a class, if that is offered for one of these `uses`.
    pub(super) fn defaults(self, class: &str, uses: &[&str]) -> Properties {
        self.document.custom_types.defaults(class, uses)
    }

    /// The node's own properties, over its template's, over some others.
    pub(super) fn properties(self, mut under: Properties) -> Properties {
        let template = self.template.map(|it| (&it.root["object"], it));
        for (json, document) in template.into_iter().chain([(self.json, self.document)]) {
            overlay(&mut under, document.custom_types.properties(&json["properties"], &document.path));
        }
        under
    }

    /// The path of the file that a key names, from the top of the game.
    pub(super) fn path(self, key: &str) -> String {
        beside(&self.document.path, self.text(key))
    }

    /// A warning for each property whose name is nearly one that the engine reads.
    pub(super) fn misspellings(self, known: &[&str]) -> impl Iterator<Item = Flaw> {
        self.list("properties").filter_map(move |it| {
            let name = it.text("name");
            // Words that differ by one letter, as `weight` and `border` do, are meant.
            let is_slip = |known: &str| super::loose(name) == super::loose(known) || is_garbled(name, known);
            let meant = known.iter().find(|it| !known.contains(&name) && is_slip(it))?;
            let flaw = self.flaw(&format!("\"{name}\""), format!("the property `{name}` has no effect"));
            Some(*flaw.help(format!("did you mean `{meant}`?")))
        })
    }
}

/// Whether a name is another with two letters exchanged, or with one lost or doubled.
fn is_garbled(name: &str, other: &str) -> bool {
    let letters = |name: &str| inserted::<_, std::collections::BTreeSet<_>>(name.to_lowercase().chars());
    strsim::osa_distance(&name[..name.floor_char_boundary(32)].to_lowercase(), other) == 1
        && letters(name).is_subset(&letters(other))
        && name.len() > 4
}

fn number(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json.as_str()?.trim().parse().ok())
}

pub(super) fn whole(json: &Json) -> Option<u32> {
    number(json).filter(|it| it.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(it)).map(|it| it as u32)
}

/// A colour as Tiled writes it, with any opacity first.
pub fn color(text: &str) -> Option<Rgba> {
    let Color(mut color) = text.parse().ok()?;
    if text.len() == 9 {
        color.rotate_left(1);
    }
    Some(color)
}

/// Reports a flaw, and goes on without the value.
pub(super) fn keep<T>(reader: &mut Reader<'_>, parsed: Parsed<T>) -> Result<T, Reported> {
    parsed.map_err(|flaw| reader.errors.report(|| flaw.locate(&reader.sources)))
}
