//! The old names that fields and globals state with `was`. Each must lead to one place, for a save to follow it.

use hashbrown::{HashMap, HashSet};

use super::Checker;
use crate::ast::{Item, Name};
use crate::notes::FormerNames;

impl Checker<'_> {
    pub(super) fn former_names(&mut self, items: &[Item]) -> FormerNames {
        let mut owners = FormerNames::new();
        let mut globals = Vec::new();
        for item in items {
            match item {
                Item::Global(global) => globals.push((&global.name, &global.former[..])),
                Item::Struct(record) | Item::Component(record) => {
                    let fields = Vec::from_iter(record.fields.iter().map(|field| (&field.name, &field.former[..])));
                    let is_global = matches!(item, Item::Component(_));
                    let owner = if is_global { record.name.text.clone() } else { self.qualified(&record.name) };
                    owners.insert(owner, self.renamed(&fields, "field", |_, name| name.text.clone()));
                }
                _ => {}
            }
        }
        owners.insert(String::new(), self.renamed(&globals, "global", Self::qualified));
        owners
    }

    /// The old names of those of one owner's fields that have any. `full` gives what a save calls each.
    fn renamed(
        &mut self,
        fields: &[(&Name, &[Name])],
        what: &str,
        full: fn(&Self, &Name) -> String,
    ) -> HashMap<String, Vec<String>> {
        let present: HashSet<_> = fields.iter().map(|(name, _)| full(self, name)).collect();
        let mut renamed = HashMap::<_, Vec<_>>::new();
        let mut claims = HashMap::new();
        for &(name, former) in fields {
            for old @ Name { text, span } in former {
                if present.contains(&full(self, old)) {
                    let help = "a save could not tell the two apart; remove the old name, or choose another new one";
                    self.error_with(*span, format!("there is still a {what} `{text}`"), help);
                } else if let Some(other) = claims.insert(full(self, old), &name.text) {
                    let message = format!("`{text}` is already an old name of `{other}`");
                    self.error_with(*span, message, "a saved value goes to one place; remove one of them");
                }
                renamed.entry(full(self, name)).or_default().push(full(self, old));
            }
        }
        renamed
    }
}
