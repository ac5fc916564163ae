//! JSON as a tree in which every value knows its place.

use std::fmt;

use runewheel_lang::{Diagnostic, Sources};
use runewheel_vm::FileId;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::tree::{Data, Entry, Kind, Read};

/// The most arrays and objects that lie one inside another.
const DEEPEST: usize = 32;

/// Reads an object's members as they are written, a key that stands twice included.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect()
    }
}

pub(super) fn parse(sources: &Sources, file: FileId) -> Read<Data> {
    let text = sources.text(file);
    let top = serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (line + error.column()).saturating_sub(1).min(text.len());
        Diagnostic::new(sources.span(file, at..at), not_valid(&error))
    })?;
    data(top, sources, file, 0)
}

fn not_valid(error: &serde_json::Error) -> String {
    format!("this is not valid JSON: {}", error.to_string().split(" at line ").next().unwrap_or_default())
}

fn data(raw: &RawValue, sources: &Sources, file: FileId, depth: usize) -> Read<Data> {
    let text = raw.get();
    let start = text.as_ptr().addr() - sources.text(file).as_ptr().addr();
    let span = sources.span(file, start..start + text.len().min(80));
    let invalid = |error| Diagnostic::new(span, not_valid(&error));
    let inner = |raw| data(raw, sources, file, depth + 1);
    let kind = if depth > DEEPEST {
        return Err(Diagnostic::new(span, format!("values cannot lie more than {DEEPEST} deep")).into());
    } else if text.starts_with('[') {
        Kind::List(serde_json::from_str::<Vec<_>>(text).map_err(invalid)?.into_iter().map(inner).collect::<Read<_>>()?)
    } else if text.starts_with('{') {
        let (mut entries, mut keys) = (Vec::new(), hashbrown::HashSet::new());
        for (key, value) in serde_json::Deserializer::from_str(text).deserialize_map(Members).map_err(invalid)? {
            let name = inner(key)?;
            let (key, span) = (name.string()?.to_owned(), name.span);
            if !keys.insert(key.clone()) {
                return Err(Diagnostic::new(span, format!("`{key}` is given twice")).help("remove one of them").into());
            } else if value.get() != "null" {
                entries.push(Entry { key, span, value: inner(value)? });
            }
        }
        Kind::Table(entries)
    } else {
        match serde_json::from_str(text).map_err(invalid)? {
            Json::Bool(flag) => Kind::Bool(flag),
            Json::String(text) => Kind::String(text),
            Json::Number(_) => super::numbers::plain(text).unwrap_or(Kind::Other("a number that is too large")),
            _ => Kind::Other("`null`"),
        }
    };
    Ok(Data::new(kind, span))
}
