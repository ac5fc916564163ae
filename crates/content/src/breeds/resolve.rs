//! Copies values down from ancestors, once, so that spawning never looks at a parent.

use hashbrown::HashMap;
use runewheel_lang::{Diagnostic, Diagnostics};
use runewheel_vm::{ComponentId, Value};
use runewheel_world::builtin::{ACTOR, alternatives};
use runewheel_world::{BreedId, GroupId};

use super::edit::FieldEdits;
use super::{Breed, BreedFiles, Component, Defaults, Schemas, Written};
use crate::data::{Entry, Kind, Read};

/// What one breed says, checked against the components.
#[derive(Default)]
struct Changes {
    group: Option<GroupId>,
    /// Each component with the edits to its fields, or `None` to drop it.
    components: Vec<(ComponentId, Option<FieldEdits>)>,
    has_errors: bool,
}

struct Resolver<'a> {
    schemas: &'a Schemas<'a>,
    /// A script's component hides the engine's of the same name.
    by_name: HashMap<&'a str, ComponentId>,
    errors: &'a mut Diagnostics,
}

impl BreedFiles {
    /// Every breed, by [`BreedId`].
    pub fn resolve(&self, schemas: &Schemas<'_>, errors: &mut Diagnostics) -> Vec<Breed> {
        let lineages = self.lineages(errors);
        let components = schemas.module.types.components.iter().zip((0..).map(ComponentId));
        let by_name = components.filter(|&(_, id)| id != ACTOR).map(|(record, id)| (&*record.name, id)).collect();
        let mut resolver = Resolver { schemas, by_name, errors };
        let changes: Vec<_> = self.breeds.values().map(|written| resolver.changes(written)).collect();

        let blank = |(name, &Written { span, is_abstract, .. }): (&String, _)| Breed {
            name: name.clone(),
            span,
            is_abstract,
            group: None,
            lineage: Vec::new(),
            components: Vec::new(),
        };
        let mut breeds: Vec<_> = self.breeds.iter().map(blank).collect();
        for (lineage, is_sound) in lineages {
            let id = lineage[lineage.len() - 1];
            // The first parent's lineage is the start of this one, so its result is the place to go on from.
            let first = self.breeds[id]
                .parents
                .first()
                .and_then(|(name, _)| self.breeds.get_index_of(name))
                .filter(|_| is_sound);
            let (mut group, mut components, done) = first.map_or((None, Vec::new(), 0), |it| {
                (breeds[it].group, breeds[it].components.clone(), breeds[it].lineage.len())
            });
            for &ancestor in &lineage[done..] {
                group = changes[ancestor].group.or(group);
                resolver.apply(&changes[ancestor], &mut components);
            }
            let is_sound = is_sound && lineage.iter().all(|&ancestor| !changes[ancestor].has_errors);
            let breed = &mut breeds[id];
            (breed.group, breed.components) = (group, components);
            breed.lineage = lineage.into_iter().map(|id| BreedId(id as u32)).collect();
            if is_sound && !breed.is_abstract {
                resolver.check_complete(breed);
            }
        }
        breeds
    }
}

impl Resolver<'_> {
    fn keep<T>(&mut self, read: Read<T>, has_errors: &mut bool) -> Option<T> {
        *has_errors |= read.is_err();
        read.map_err(|error| self.errors.push(*error)).ok()
    }

    fn changes(&mut self, written: &Written) -> Changes {
        let mut changes = Changes::default();
        if let Some((name, span)) = &written.group {
            let group = self.schemas.name(GroupId::KIND, name, *span).map(|id| GroupId(id as u32));
            changes.group = self.keep(group, &mut changes.has_errors);
        }
        for entry in &written.components {
            let Some(&id) = self.by_name.get(&*entry.key) else {
                self.unknown_key(entry);
                changes.has_errors = true;
                continue;
            };
            let edits = match &entry.value.kind {
                Kind::Bool(false) => None,
                Kind::Table(fields) => Some(self.edits(id, fields, &mut changes.has_errors)),
                _ => self.keep(
                    Err(entry.value.mismatch("a table of fields, such as `{}`, or `false`")),
                    &mut changes.has_errors,
                ),
            };
            changes.components.push((id, edits));
        }
        changes
    }

    fn unknown_key(&mut self, entry: &Entry) {
        let (key, mut components) = (&entry.key, Vec::from_iter(self.by_name.keys().copied()));
        components.sort_unstable();
        if key.starts_with(char::is_lowercase) {
            let error = Diagnostic::new(entry.span, format!("a breed has no key `{key}`"));
            let help = "its keys are `parent`, `abstract`, `group` and the names of components";
            self.errors.report(|| {
                error
                    .suggest(key, components.into_iter().chain(["parent", "abstract", "group", "was"]))
                    .or_help(Some(help))
            });
        } else if !(self.schemas.is_unreadable)(key) {
            let note = format!("if it is written in Rust, add `.component::<{key}>()` to the `Game`");
            let notes = Vec::from_iter(self.schemas.is_rust_game.then_some(note));
            self.errors.report(|| Diagnostic { notes, ..*entry.unknown("there is no component", &components) });
        }
    }

    fn edits(&mut self, id: ComponentId, fields: &[Entry], has_errors: &mut bool) -> FieldEdits {
        let (record, mut edits) = (&self.schemas.module.types.components[id.index()], Vec::new());
        for entry in fields {
            let edit = self.schemas.field_edit(entry, record).and_then(|(at, edit)| {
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

    fn apply(&mut self, changes: &Changes, components: &mut Vec<Component>) {
        for &(id, ref edits) in &changes.components {
            let Some(edits) = edits else {
                components.retain(|component| component.id != id);
                continue;
            };
            let position = components.iter().position(|component| component.id == id).unwrap_or_else(|| {
                components.push(Component { id, fields: self.schemas.defaults.components[id.index()].clone() });
                components.len() - 1
            });
            let (record, fields) =
                (&self.schemas.module.types.components[id.index()], &mut components[position].fields);
            for &(at, ref edit) in edits {
                let value = self.schemas.apply(edit, fields[at].take(), record.fields[at].ty);
                let value = self.keep(value, &mut false).unwrap_or(Defaults::UNKNOWN);
                for other in alternatives(record, at).filter(|_| value != Value::Optional(None)) {
                    fields[other] = Some(Value::Optional(None));
                }
                fields[at] = Some(value);
            }
        }
    }

    /// A breed that can be spawned has a value for every field, and every sibling that its components need.
    fn check_complete(&mut self, breed: &Breed) {
        let module = self.schemas.module;
        let name = |id: ComponentId| &module.types.components[id.index()].name;
        for Component { id, fields } in &breed.components {
            let unset =
                module.types.components[id.index()].fields.iter().zip(fields).filter(|(_, value)| value.is_none());
            for (field, _) in unset.filter(|(field, _)| module.types.name(field.ty) != runewheel_lang::UNKNOWN) {
                let error = Diagnostic::new(
                    breed.span,
                    format!("`{}` gives no value for `{}.{}`", breed.name, name(*id), field.name),
                );
                self.errors.push(error.help("set it here, or give the field a default"));
            }
            let needs = module.behaviours.iter().filter(|it| it.component == *id).flat_map(|it| &it.needs);
            for &sibling in needs.filter(|&&it| it != ACTOR && !breed.components.iter().any(|other| other.id == it)) {
                let error = Diagnostic::new(
                    breed.span,
                    format!("`{}` lacks {}, which its {} needs", breed.name, name(sibling), name(*id)),
                );
                self.errors.push(error.help(format!("add `{} = {{}}`", name(sibling))));
            }
        }
    }
}
