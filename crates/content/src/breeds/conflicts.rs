//! Warns where one mod's patch undoes another's. Operators build on what came before, so they undo nothing.

use std::collections::BTreeMap;

use runewheel_lang::Diagnostic;
use runewheel_vm::{Span, Types};
use runewheel_world::builtin::alternatives;

use super::Schemas;
use super::changes::Changes;
use super::written::Table;
use crate::reader::warn;

/// Something that a patch does.
struct Write {
    /// The path of what is written to, as in `Loot.purse.gold`.
    path: String,
    span: Span,
    replaces: bool,
}

fn writes(table: &Table, changes: &Changes, types: &Types) -> Vec<Write> {
    let mut writes: Vec<_> =
        table.keys.iter().cloned().map(|(path, span)| Write { path, span, replaces: true }).collect();
    for (id, span, edits) in &changes.components {
        let record = &types.components[id.index()];
        writes.push(Write { path: record.name.clone(), span: *span, replaces: edits.is_none() });
        for &(at, ref edit) in edits.iter().flatten() {
            let field = &record.fields[at];
            let name = if alternatives(record, at).next().is_some() { "shape" } else { &field.name };
            writes.extend(edit.steps(types, field.ty).into_iter().map(|step| Write {
                path: format!("{}.{name}{}", record.name, step.path),
                span: step.span,
                replaces: step.operators.is_none(),
            }));
        }
    }
    writes
}

/// Warns of conflicts among one breed's patches. `tables` are the patches, and `changes` are what they say.
pub(super) fn find_conflicts(
    breed: &str,
    tables: &[Table],
    changes: &[Changes],
    schemas: &Schemas<'_>,
    warnings: &mut Vec<Diagnostic>,
) {
    let owner = |span: Span| schemas.sources.namespace(span.file).owner();
    let patches = tables.iter().zip(changes).filter(|(table, _)| tables.len() > 1 && owner(table.span).is_some());
    // The latest write to each path, and whether it drops a component. The paths inside a path follow it directly, as
    // `.` comes before any letter.
    let mut latest = BTreeMap::<String, (Span, bool)>::new();
    for Write { path, span, replaces } in patches.flat_map(|(table, it)| writes(table, it, &schemas.module.types)) {
        let inside = path.clone()..format!("{path}/");
        // To name a component that has been dropped is to bring it back.
        let undone = latest.extract_if(inside, |other, &mut (_, is_drop)| replaces || (is_drop && *other == path));
        if let Some(other) = undone.map(|(_, (other, _))| other).filter(|&other| owner(other) != owner(span)).last() {
            let [first, second] = [other, span].map(|span| owner(span).unwrap_or_default());
            let warning =
                Diagnostic::new(span, format!("the mods `{first}` and `{second}` both set `{path}` of `{breed}`"))
                    .note(format!("the other is at {}", schemas.sources.place(other)))
                    .help(format!("`{second}` loads later, so it has its way"));
            warn(warnings, warning);
        }
        let is_drop = replaces && !path.contains('.');
        latest.insert(path, (span, is_drop));
    }
}
