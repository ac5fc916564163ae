//! Whether a name is one that players' saves may hold, so that renaming it takes a `was`.

use toml::{Table, Value};

use super::Lock;

/// The parts of a build whose keys are the names of declarations.
const SECTIONS: [&str; 9] =
    ["breeds", "components", "variables", "structs", "enums", "functions", "captures", "closures", "waits"];

fn has_word(text: &str, word: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == word)
}

/// Whether a name is declared in some value, as a field, a variant or a local is.
fn declares(value: &Value, name: &str) -> bool {
    match value {
        Value::String(text) => {
            text.split(['(', ',']).any(|part| part.split([':', ')']).next().is_some_and(|it| it.trim() == name))
        }
        Value::Array(items) => items.iter().any(|it| declares(it, name)),
        Value::Table(entries) => entries.iter().any(|(key, it)| key != "statements" && declares(it, name)),
        _ => false,
    }
}

impl Lock {
    /// Whether any build has a name: inside something that has one of the names of `owners` or, without those, by itself.
    pub fn mentions(&self, owners: &[&str], name: &str) -> bool {
        let builds =
            Vec::from_iter(self.builds.iter().map(|build| Table::try_from(build).expect("a build is a table")));
        let sections = builds.iter().flat_map(|build| SECTIONS.iter().filter_map(|it| build.get(*it)?.as_table()));
        let is_of_owner = |key: &str| owners.is_empty() || owners.iter().any(|owner| has_word(key, owner));
        let is_breed =
            |build: &Table| build.get("names").and_then(|it| it.get("Breed")).is_some_and(|it| declares(it, name));
        let mut entries = sections.flatten().filter(|(key, _)| is_of_owner(key));
        entries.any(|(key, value)| key == name || has_word(key, name) || (!owners.is_empty() && declares(value, name)))
            || (owners.is_empty() && builds.iter().any(is_breed))
    }
}
