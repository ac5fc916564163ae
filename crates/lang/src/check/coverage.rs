//! Whether the arms of a `match` cover every value, and if not, an example that they miss.

use runewheel_vm::{Type, TypeId, Types};

/// The most steps of the search, which can take exponential time. Past these, or `DEEPEST`, it asks for a `_`.
const MOST_STEPS: usize = 2_000_000;
const DEEPEST: usize = 500;

/// The values that a pattern matches.
pub(super) enum Covers {
    Any,
    /// Some values of a type that has too many to list.
    Some,
    /// One of the type's [`cases`], with these parts.
    Case(u32, Vec<Covers>),
    Either(Vec<Covers>),
}

/// The forms that a value can take, each with its name and the types of its parts.
fn cases(types: &Types, ty: TypeId) -> Vec<(&str, &[TypeId])> {
    match &types[ty] {
        Type::Bool => vec![("false", &[]), ("true", &[])],
        Type::Optional(payload) => vec![("none", &[]), ("", std::slice::from_ref(payload))],
        Type::Tuple(members) => vec![("", members)],
        Type::Enum(id) => {
            let variants = types.enums[id.index()].variants.iter();
            variants.map(|(name, payload)| (&**name, types.members(*payload).unwrap_or_default())).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn missing(types: &Types, arms: &[Covers], ty: TypeId) -> Option<String> {
    if arms.iter().any(|arm| matches!(arm, Covers::Any)) {
        return None;
    }
    Search { types, steps: 0 }.missing(arms.iter().map(|arm| vec![arm]).collect(), &[ty], 0)?.pop()
}

struct Search<'a> {
    types: &'a Types,
    steps: usize,
}

impl Search<'_> {
    /// Values of `columns` that no row matches. Rows, columns and the answer all have their first column last.
    fn missing(&mut self, mut pending: Vec<Vec<&Covers>>, columns: &[TypeId], depth: usize) -> Option<Vec<String>> {
        self.steps += pending.len() * columns.len();
        if pending.is_empty() || self.steps > MOST_STEPS || depth > DEEPEST {
            return Some(vec!["_".into(); columns.len()]);
        }
        let (&ty, rest) = columns.split_last()?;
        let cases = cases(self.types, ty);
        self.steps += cases.len();
        let mut general = Vec::new();
        let mut by_case = vec![Vec::new(); cases.len()];
        while let Some(mut row) = pending.pop() {
            match row.pop()? {
                Covers::Any => general.push(row),
                Covers::Some => {}
                Covers::Case(case, parts) => {
                    by_case[*case as usize].push(row.into_iter().chain(parts.iter().rev()).collect())
                }
                Covers::Either(choices) => pending.extend(choices.iter().map(|choice| [&row[..], &[choice]].concat())),
            }
        }
        if by_case.iter().all(Vec::is_empty) {
            return self.missing(general, rest, depth + 1).map(|example| [example, vec!["_".into()]].concat());
        }
        cases.into_iter().zip(by_case).find_map(|((name, parts), mut rows)| {
            rows.extend(
                general.iter().map(|row| row.iter().copied().chain(parts.iter().map(|_| &Covers::Any)).collect()),
            );
            let columns: Vec<_> = rest.iter().chain(parts.iter().rev()).copied().collect();
            let mut example = self.missing(rows, &columns, depth + 1)?;
            let parts = example.drain(rest.len()..).rev().collect::<Vec<_>>();
            example.push(match (name, parts.len()) {
                (_, 0) => name.into(),
                ("", 1) => parts.concat(),
                _ => format!("{name}({})", parts.join(", ")),
            });
            Some(example)
        })
    }
}
