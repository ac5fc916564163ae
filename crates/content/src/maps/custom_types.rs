//! The classes and enums of a `.tiled-project`, and reading Tiled's properties with them.
//!
//! A map holds only what differs from a class's defaults, and in JSON not even the types of a class's members.

use std::cell::Cell;

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::document::whole;
use super::property::{Properties, Property, overlay};
use crate::files::beside;

/// The deepest that classes are followed into one another, and the most defaults that they give in all.
const DEEPEST: usize = 16;
const MOST_DEFAULTS: usize = 1_000_000;

/// A project's custom types.
#[derive(Default)]
pub(super) struct CustomTypes {
    /// Each type as the project has it, with the path of that project.
    types: HashMap<String, (Json, String)>,
    defaults_given: Cell<usize>,
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn name(entry: &Json) -> &str {
    entry["name"].as_str().unwrap_or_default()
}

impl CustomTypes {
    pub(super) fn add(&mut self, project: &Json, path: &str) {
        self.types.extend(items(&project["propertyTypes"]).map(|it| (name(it).into(), (it.clone(), path.into()))));
    }

    /// Whether classes have given so many defaults that some have been left out.
    pub(super) fn is_spent(&self) -> bool {
        self.defaults_given.get() > MOST_DEFAULTS
    }

    /// The members of a class with their defaults, if Tiled offers the class for a `use`, such as `"object"`.
    pub(super) fn defaults(&self, class: &str, uses: &[&str]) -> Properties {
        let is_offered = |class: &Json| {
            class.get("useAs").is_none() || items(&class["useAs"]).any(|it| uses.iter().any(|wanted| it == wanted))
        };
        self.types.get(class).filter(|it| is_offered(&it.0)).map(|_| self.members(class, 0)).unwrap_or_default()
    }

    fn members(&self, class: &str, depth: usize) -> Properties {
        let Some((class, path)) = self.types.get(class).filter(|_| depth < DEEPEST) else { return Properties::new() };
        let members = items(&class["members"]).take_while(|_| !self.is_spent()).map(|it| {
            let value = self.value(it, &it["value"], path, depth + 1);
            self.defaults_given.set(self.defaults_given.get() + 1 + (name(it).len() + value.weight()) / 256);
            (name(it).to_owned(), value)
        });
        members.collect()
    }

    /// Reads a list of properties that stands in the file at `holder`.
    pub(super) fn properties(&self, list: &Json, holder: &str) -> Properties {
        let named = items(list).filter(|it| it["name"].is_string());
        named.map(|it| (name(it).to_owned(), self.value(it, &it["value"], holder, 0))).collect()
    }

    /// Reads a value, of the type that a `declaration` gives.
    fn value(&self, declaration: &Json, value: &Json, holder: &str, depth: usize) -> Property {
        let custom = declaration["propertytype"].as_str().or(declaration["propertyType"].as_str()).unwrap_or_default();
        let definition = self.types.get(custom).map_or(&Json::Null, |(it, _)| it);
        let typed = |it: &Json| self.value(it, it.get("value").unwrap_or(it), holder, depth);
        match (declaration["type"].as_str().unwrap_or_default(), value) {
            ("file", Json::String(path)) if path.is_empty() => Property::File(String::new()),
            ("file", Json::String(path)) => Property::File(beside(holder, path)),
            ("object", _) if let Some(id) = whole(value) => Property::Object(id, None),
            ("int", Json::Number(number))
                if let (Some(number), true) = (number.as_i64(), definition["type"] == "enum") =>
            {
                let is_meant = |&(at, _): &(i64, _)| match definition["valuesAsFlags"] == true {
                    true => at < 63 && number >> at & 1 == 1,
                    false => at == number,
                };
                let names = (0..).zip(items(&definition["values"])).filter(is_meant);
                Property::Enum(number, names.filter_map(|(_, it)| it.as_str().map(String::from)).collect())
            }
            ("class", _) | (_, Json::Object(_)) => {
                let declared = |key: &str| items(&definition["members"]).find(|it| name(it) == key);
                let untyped = value.as_object().into_iter().flatten();
                let untyped = untyped.map(|(key, it)| {
                    (key.clone(), self.value(declared(key).unwrap_or(&Json::Null), it, holder, depth))
                });
                let mut members = self.members(custom, depth);
                overlay(&mut members, untyped.chain(items(value).map(|it| (name(it).into(), typed(it)))).collect());
                Property::Class(members)
            }
            (_, Json::Array(items)) => Property::List(items.iter().map(typed).collect()),
            _ => Property::Plain(value.clone()),
        }
    }
}
