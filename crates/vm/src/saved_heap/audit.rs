//! Reading every value that a saved heap could hold, in place of those that it does. It finds the harms of an edit
//! before any save has met them, by the very rules that a load follows.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashSet;

use super::read::no_longer_optional;
use super::{Harm, HeapReader, Loss};
use crate::{Type, TypeId};

/// How far into a key that contains its own type an audit looks.
const MOST_NESTING: u32 = 6;

/// The values that a saved heap could hold, as far as its types do not tell.
#[derive(Default)]
pub struct Possible {
    /// The names that could be held, by the name of their type.
    pub names: BTreeMap<String, Vec<String>>,
    /// The functions that were used as values.
    pub functions: Vec<PossibleFunction>,
}

/// A function that was used as a value. Its types are the saved heap's.
pub struct PossibleFunction {
    /// The function's name.
    pub name: String,
    /// The type of the value.
    pub ty: TypeId,
    /// The name and the type of each local that it captured.
    pub captures: Vec<(String, TypeId)>,
}

pub(super) struct Audit<'a> {
    possible: &'a Possible,
    /// Each saved type with a type of the program's that it has been read as.
    seen: HashSet<(TypeId, TypeId)>,
    /// The structs and the enums in `seen` whose fields have yet to be read.
    pending: Vec<(TypeId, TypeId)>,
}

impl Audit<'_> {
    pub(super) fn forget(&mut self) {
        self.seen.clear();
    }
}

impl<'a> HeapReader<'a> {
    /// Starts an audit: from now on, reading a value notes the harms that any of its type would come to. Its slots are
    /// ignored, and what comes out is no value at all.
    pub fn audit(&mut self, possible: &'a Possible) {
        self.audit = Some(Audit { possible, seen: HashSet::new(), pending: Vec::new() });
    }

    /// Notes the harms of reading any value of the saved type `from` as `to`. The two types must fit.
    pub(super) fn audit_type(&mut self, from: TypeId, to: TypeId) -> Result<(), Loss> {
        let (old, new) = (Rc::clone(&self.saved), self.program.types());
        if let (&Type::Map(saved_key, _), &Type::Map(key, _)) = (&old[from], &new[to])
            && self.may_merge(saved_key, key, 0)
        {
            self.note_merged_keys(to)?;
        }
        let is_plain = self.is_lenient && self.fits_plainly(&old[from], &new[to]);
        let Some(audit) = self.audit.as_mut().filter(|_| !is_plain) else { return Ok(()) };
        let possible = audit.possible;
        let names: Vec<_> = match (&old[from], &new[to]) {
            (&Type::Optional(from), &Type::Optional(to)) => return self.audit_type(from, to),
            (Type::Optional(_), _) => return Err(no_longer_optional()),
            (_, &Type::Optional(to)) => return self.audit_type(from, to),
            (Type::Struct(_) | Type::Enum(_), _) => {
                audit.pending.extend(audit.seen.insert((from, to)).then_some((from, to)));
                return Ok(());
            }
            (Type::Name(_) | Type::Component(_) | Type::Function(..), _) if !audit.seen.insert((from, to)) => {
                return Ok(());
            }
            (Type::Component(_), _) => possible.names.get(self.program.owner_kind()).into_iter().flatten().collect(),
            (Type::Name(kind), _) => possible.names.get(kind).into_iter().flatten().collect(),
            (Type::Function(..), _) => {
                return possible
                    .functions
                    .iter()
                    .filter(|it| it.ty == from)
                    .try_for_each(|it| self.audit_function(it, to));
            }
            (from, to) => {
                return from.parts().into_iter().zip(to.parts()).try_for_each(|(from, to)| self.audit_type(from, to));
            }
        };
        names.into_iter().try_for_each(|name| self.note_possible(self.by_name(name, to)).map(drop))
    }

    fn audit_function(
        &mut self,
        PossibleFunction { name, captures, .. }: &PossibleFunction,
        to: TypeId,
    ) -> Result<(), Loss> {
        let captures = Vec::from_iter(captures.iter().map(|(name, ty)| (&**name, *ty)));
        let plan = self.function_of_type(name, to).and_then(|id| self.captures_plan(TypeId::UNIT, &captures, id));
        self.note_possible(plan)?.map_or(Ok(()), |plan| self.record(&plan, &vec![0; plan.width], &mut Vec::new()))
    }

    /// Whether two saved keys of a type can become the same key.
    fn may_merge(&mut self, from: TypeId, to: TypeId, depth: u32) -> bool {
        let (old, new) = (Rc::clone(&self.saved), self.program.types());
        let Some(possible) = self.audit.as_ref().map(|audit| audit.possible) else { return false };
        let mut seen = HashSet::new();
        match (&old[from], &new[to]) {
            _ if depth > MOST_NESTING || !self.edits.has_drops() => false,
            (&Type::Optional(from), _) => self.may_merge(from, to, depth + 1),
            (_, &Type::Optional(to)) => self.may_merge(from, to, depth + 1),
            (Type::Name(kind), Type::Name(_)) => {
                let names = possible.names.get(kind).into_iter().flatten();
                names.filter_map(|name| self.by_name(name, to).ok()).any(|slot| !seen.insert(slot))
            }
            (Type::Enum(id), Type::Enum(_)) => (0..old.enums[id.index()].variants.len()).any(|tag| {
                let Ok((new_tag, payload, _)) = self.variant_plan(from, tag as u64, to) else { return false };
                !seen.insert(new_tag) || self.may_merge(old.enums[id.index()].variants[tag].1, payload, depth + 1)
            }),
            (from, to) => {
                from.parts().into_iter().zip(to.parts()).any(|(from, to)| self.may_merge(from, to, depth + 1))
            }
        }
    }

    fn note_possible<T>(&mut self, converted: Result<T, Loss>) -> Result<Option<T>, Loss> {
        match converted {
            Err(Loss::Misfit(cause)) => self.harm(Harm::new(&cause, None, "a value is lost")).map(|()| None),
            Err(Loss::Dropped) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(super) fn finish_audit(&mut self) -> Result<(), Loss> {
        while let Some((from, to)) = self.audit.as_mut().and_then(|audit| audit.pending.pop()) {
            let mut plans = Vec::new();
            if let Type::Enum(id) = self.saved[from] {
                for tag in 0..self.saved.enums[id.index()].variants.len() {
                    let variant = self.variant_plan(from, tag as u64, to);
                    plans.extend(self.note_possible(variant)?.map(|(.., plan)| plan));
                }
            } else {
                plans.push(self.struct_plan(from, to));
            }
            plans.iter().try_for_each(|plan| self.record(plan, &vec![0; plan.width], &mut Vec::new()))?;
        }
        Ok(())
    }
}
