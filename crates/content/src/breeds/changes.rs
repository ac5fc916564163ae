//! What one table of a breed says, checked against the components.

use hashbrown::HashMap;
use runewheel_lang::{Diagnostic, Diagnostics, composed};
use runewheel_vm::{CompactSort, ComponentId, Span};
use runewheel_world::GroupId;
use runewheel_world::builtin::{ACTOR, alternatives};

use super::Schemas;
use super::edit::FieldEdits;
use super::written::{KEYS, Table};
use crate::tree::{Entry, Kind, Read};

pub(super) struct Changes {
    /// The place of the table's heading.
    pub(super) span: Span,
    pub(super) group: Option<(GroupId, Span)>,
    /// Each component with the edits to its fields, or `None` to drop it.
    pub(super) components: Vec<(ComponentId, Span, Option<FieldEdits>)>,
    pub(super) has_errors: bool,
}

pub(super) struct Checker<'a> {
    schemas: &'a Schemas<'a>,
    /// The components of each name. Where a script's and one of the engine's share a name, the engine's comes first.
    by_name: HashMap<&'a str, Vec<ComponentId>>,
    errors: &'a mut Diagnostics,
}

impl<'a> Checker<'a> {
    pub(super) fn new(schemas: &'a Schemas<'a>, errors: &'a mut Diagnostics) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (record, id) in schemas.module.types.components.iter().zip((0..).map(ComponentId)) {
            if id != ACTOR {
                by_name.entry(&*record.name).or_default().push(id);
            }
        }
        Self { schemas, by_name, errors }
    }

    fn keep<T>(&mut self, read: Read<T>, has_errors: &mut bool) -> Option<T> {
        *has_errors |= read.is_err();
        read.map_err(|error| self.errors.push(*error)).ok()
    }

    /// The component that a key names. A script's hides the engine's of the same name, wherever that script is seen.
    fn component(&self, entry: &Entry) -> Option<ComponentId> {
        let Schemas { sources, notes, .. } = self.schemas;
        let is_seen = |id: &&ComponentId| {
            let owner = notes.declaration(**id).and_then(|span| sources.namespace(span.file).owner());
            owner.is_none_or(|owner| sources.namespace(entry.span.file).mods.iter().any(|it| it == owner))
        };
        let alike = self.by_name.get(&*composed(&entry.key))?;
        alike[1..].iter().rfind(is_seen).or(alike.first()).copied()
    }

    pub(super) fn changes(&mut self, table: &Table, is_patch: bool) -> Changes {
        let mut changes = Changes { span: table.span, group: None, components: Vec::new(), has_errors: false };
        if self.errors.is_cut() || self.schemas.room.is_used_up() {
            return Changes { has_errors: true, ..changes };
        }
        if let Some((name, span)) = &table.group {
            let group = self.schemas.name(GroupId::KIND, name, *span).map(|id| (GroupId(id as u32), *span));
            changes.group = self.keep(group, &mut changes.has_errors);
        }
        for entry in &table.components {
            let Some(id) = self.component(entry) else {
                self.unknown_key(entry);
                changes.has_errors = true;
                continue;
            };
            let edits = match &entry.value.kind {
                Kind::Bool(false) => None,
                Kind::Table(fields) => Some(self.edits(id, fields, is_patch, &mut changes.has_errors)),
                _ => self.keep(
                    Err(entry.value.mismatch("a table of fields, such as `{}`, or `false`")),
                    &mut changes.has_errors,
                ),
            };
            changes.components.push((id, entry.span, edits));
        }
        changes
    }

    fn unknown_key(&mut self, entry: &Entry) {
        let key = &entry.key;
        let mut components = Vec::from_iter(self.by_name.keys().copied());
        components.compact_sort();
        if key.starts_with(char::is_lowercase) {
            let error = Diagnostic::new(entry.span, format!("a breed has no key `{key}`"));
            let help = "its keys are `parent`, `abstract`, `group`, `patch`, `was` and the names of components";
            self.errors.report(|| error.suggest(key, components.into_iter().chain(KEYS)).or_help(Some(help)));
        } else if !(self.schemas.is_unreadable)(key) {
            let note = format!("if it is written in Rust, add `.component::<{key}>()` to the `Game`");
            let notes = Vec::from_iter(self.schemas.is_rust_game.then_some(note));
            self.errors.report(|| Diagnostic { notes, ..*entry.unknown("there is no component", &components) });
        }
    }

    fn edits(&mut self, id: ComponentId, fields: &[Entry], is_patch: bool, has_errors: &mut bool) -> FieldEdits {
        let record = &self.schemas.module.types.components[id.index()];
        let mut edits = Vec::new();
        for entry in fields {
            let edit = self.schemas.field_edit(entry, record, is_patch).and_then(|(at, edit)| {
                let is_given = |other: usize| {
                    fields
                        .iter()
                        .any(|it| it.key == record.fields[other].name && !matches!(it.value.kind, Kind::Bool(false)))
                };
                match alternatives(record, at).find(|&other| other < at && is_given(other) && is_given(at)) {
                    Some(other) => {
                        let message = format!(
                            "a {} cannot have both `{}` and `{}`",
                            record.name, record.fields[other].name, entry.key
                        );
                        Err(Diagnostic::new(entry.span, message).help("remove one of them").into())
                    }
                    None => Ok((at, edit)),
                }
            });
            edits.extend(self.keep(edit, has_errors));
        }
        edits
    }
}
