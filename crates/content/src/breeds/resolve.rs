//! Copies values down from ancestors, once, so that spawning never looks at a parent.

use std::cell::Cell;

use runewheel_lang::{Diagnostic, Diagnostics};
use runewheel_vm::{ComponentId, Span};
use runewheel_world::BreedId;
use runewheel_world::builtin::ACTOR;

use super::changes::{Changes, Checker};
use super::conflicts::find_conflicts;
use super::edit::{Edit, size};
use super::{Breed, BreedFiles, Component, Schemas};
use crate::reader::warn;
use crate::tree::Read;

/// The most patches that are named beside one error.
const MOST_NOTES: usize = 10;
/// The most values and ancestors that are copied down in all. A small file can give a long list to many heirs.
const MOST_COPIED: usize = 16_000_000;

/// Counts the values that breeds copy, up to their limit.
#[derive(Default)]
pub struct CopyBudget(Cell<usize>);

impl CopyBudget {
    pub(super) fn take(&self, amount: usize, span: Span) -> Read<()> {
        let error = || Diagnostic::new(span, format!("breeds cannot inherit more than {MOST_COPIED} values in all"));
        self.0.update(|used| used.saturating_add(amount));
        if self.is_used_up() { Err(error().help("keep a long list in a script's `const`").into()) } else { Ok(()) }
    }

    pub(crate) fn is_used_up(&self) -> bool {
        self.0.get() > MOST_COPIED
    }
}

struct Resolver<'a> {
    schemas: &'a Schemas<'a>,
    /// The siblings that each component needs.
    needs: Vec<Vec<ComponentId>>,
    room: &'a CopyBudget,
    warnings: &'a mut Vec<Diagnostic>,
    errors: &'a mut Diagnostics,
}

impl BreedFiles {
    /// Every breed, by [`BreedId`].
    pub fn resolve(
        &self,
        schemas: &Schemas<'_>,
        errors: &mut Diagnostics,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Breed> {
        let mut checker = Checker::new(schemas, errors);
        let mut breeds = Vec::with_capacity(self.breeds.len());
        for (name, written) in &self.breeds {
            let changes: Vec<_> =
                written.tables.iter().enumerate().map(|(at, table)| checker.changes(table, at > 0)).collect();
            find_conflicts(name, &written.tables[1..], &changes[1..], schemas, warnings);
            breeds.push(Breed {
                name: name.clone(),
                span: written.span(),
                is_abstract: written.is_abstract,
                group: None,
                lineage: Vec::new(),
                descendants: Vec::new(),
                components: Vec::new(),
                parents: Vec::new(),
                changes,
            });
        }
        drop(checker);
        let types = &schemas.module.types;
        let mut needs = vec![Vec::new(); types.components.len()];
        for it in &schemas.module.behaviours {
            needs[it.component.index()].clone_from(&it.needs);
        }
        for (id, sibling) in
            schemas.hosted_needs.iter().filter_map(|(it, sibling)| types.hosted(it).zip(types.hosted(sibling)))
        {
            needs[id.index()].push(sibling);
        }
        let mut resolver = Resolver { schemas, needs, room: &schemas.room, warnings, errors };
        if !schemas.room.is_used_up() {
            resolver.resolve(self, &mut breeds).unwrap_or_else(|error| _ = resolver.errors.push(*error));
        }
        breeds
    }
}

impl Resolver<'_> {
    /// Resolves every breed. The only error that is returned is that there is no more room.
    fn resolve(&mut self, files: &BreedFiles, breeds: &mut [Breed]) -> Read<()> {
        let ids = |positions: &[usize]| positions.iter().map(|&at| BreedId(at as u32)).collect();
        for family in files.families(self.room, self.errors)? {
            let id = family.lineage[family.lineage.len() - 1];
            // The first parent's lineage is the start of this one, so its result is the place to go on from.
            let (mut group, mut components, done) = match family.parents.first().filter(|_| family.is_sound) {
                Some(&first) => (breeds[first].group, breeds[first].components.clone(), breeds[first].lineage.len()),
                None => (None, Vec::new(), 0),
            };
            self.room.take(components.iter().map(Component::size).sum(), breeds[id].span)?;
            let mut problems = Vec::new();
            for &ancestor in &family.lineage[done..] {
                for (at, changes) in breeds[ancestor].changes.iter().enumerate() {
                    group = changes.group.map(|(group, _)| group).or(group);
                    if at > 0 && ancestor == id && family.is_sound {
                        self.check_patch(changes, &breeds[id].name, &components);
                    }
                    self.apply(changes, &mut components, &mut problems)?;
                }
            }
            let has_errors = family.lineage.iter().flat_map(|&at| &breeds[at].changes).any(|it| it.has_errors);
            let breed = &mut breeds[id];
            (breed.group, breed.components) = (group, components);
            breed.parents = ids(&family.parents);
            breed.lineage = ids(&family.lineage);
            if family.is_sound && !has_errors && !breed.is_abstract {
                self.check_complete(breed, &mut problems);
            }
            // What fails in the game's own file may be a mod's doing.
            for mut problem in problems.into_iter().take_while(|_| !self.errors.is_cut()).collect::<Vec<_>>() {
                let patches = breeds[id]
                    .lineage
                    .iter()
                    .map(|it| &breeds[it.index()])
                    .flat_map(|it| it.patches(self.schemas.sources));
                problem.notes.extend(patches.rev().take(MOST_NOTES));
                self.errors.push(problem);
            }
        }
        for id in 0..breeds.len() {
            let heir = (!breeds[id].is_abstract).then_some(BreedId(id as u32));
            for ancestor in breeds[id].lineage.clone().into_iter().rev().skip(1) {
                breeds[ancestor.index()].descendants.extend(heir);
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        changes: &Changes,
        components: &mut Vec<Component>,
        problems: &mut Vec<Diagnostic>,
    ) -> Read<()> {
        let editor = self.schemas.editor();
        self.room.take(1 + changes.components.len() * (1 + components.len() / 16), changes.span)?;
        for &(id, span, ref edits) in &changes.components {
            let Some(edits) = edits else {
                components.retain(|component| component.id != id);
                continue;
            };
            let component = match components.iter().position(|component| component.id == id) {
                Some(position) => &mut components[position],
                None => {
                    self.room.take(components.push_mut(editor.fresh(id)).size(), span)?;
                    components.last_mut().expect("it has just been added")
                }
            };
            for (at, edit) in edits {
                self.room.take(edit.cost(component.fields[*at].as_ref().map_or(0, size)), span)?;
                editor.edit_field(component, *at, edit).unwrap_or_else(|error| problems.push(*error));
            }
        }
        Ok(())
    }

    /// Warns of each part of a patch that expects something which the breed does not have.
    fn check_patch(&mut self, patch: &Changes, breed: &str, components: &[Component]) {
        let types = &self.schemas.module.types;
        let mut miss = |span, message: String| {
            warn(
                self.warnings,
                Diagnostic::new(span, message).help("is it misspelt, or has another mod taken it away?"),
            );
        };
        for (id, span, edits) in &patch.components {
            let record = &types.components[id.index()];
            let has_operators = |(at, edit): &(usize, Edit)| {
                edit.steps(types, record.fields[*at].ty).iter().any(|step| step.operators.is_some())
            };
            match (components.iter().find(|it| it.id == *id), edits) {
                (None, None) => miss(*span, format!("`{breed}` has no {} to drop", record.name)),
                (None, Some(edits)) if edits.iter().any(has_operators) => {
                    miss(*span, format!("`{breed}` has no {} to change, so this gives it one", record.name));
                }
                (Some(component), Some(edits)) => {
                    let misses = edits.iter().filter_map(|(at, edit)| edit.miss(component.fields[*at].as_ref()?));
                    misses.for_each(|span| miss(span, format!("this removes something that `{breed}` does not have")));
                }
                _ => {}
            }
        }
    }

    /// Checks that a spawnable breed has a value for every field, and every sibling that its components need.
    fn check_complete(&self, breed: &Breed, problems: &mut Vec<Diagnostic>) {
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
                problems.push(error.help("set it here, or give the field a default"));
            }
            let needs = self.needs[id.index()].iter();
            for &sibling in needs.filter(|&&it| it != ACTOR && !breed.components.iter().any(|other| other.id == it)) {
                let error = Diagnostic::new(
                    breed.span,
                    format!("`{}` lacks {}, which its {} needs", breed.name, name(sibling), name(*id)),
                );
                problems.push(error.help(format!("add `{} = {{}}`", name(sibling))));
            }
        }
    }
}

impl Component {
    pub(super) fn size(&self) -> usize {
        1 + self.fields.iter().flatten().map(size).sum::<usize>()
    }
}
