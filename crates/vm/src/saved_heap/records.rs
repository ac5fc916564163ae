//! Structs, the values of variants and the captures of closures, whose fields go by name.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::read::{WRONG_SIZE, ensure, look_up};
use super::{Cause, Change, Harm, HeapReader, Kind, Loss, Subject};
use crate::{Enum, FunctionId, MAX_VALUE_DEPTH, Type, TypeId, Types, Value};

/// How the fields of a saved struct or variant become those of the program's.
pub(super) struct Plan<'a> {
    /// The layout of the saved object, and how many slots that has.
    pub(super) from: TypeId,
    pub(super) width: usize,
    fields: Vec<Target<'a>>,
    /// A harm for each saved field that has nowhere to go.
    harms: Vec<Harm>,
    pub(super) is_rearranged_payload: bool,
}

struct Target<'a> {
    subject: Subject,
    ty: TypeId,
    source: Option<(TypeId, Range<usize>)>,
    default: Option<&'a Value>,
}

/// A variant's tag in the program, the layout of its payload there, and the plan that converts the payload.
type Variant<'a> = (u64, TypeId, Rc<Plan<'a>>);

/// A function of the program, and the plan that converts its captures.
pub(super) type Closure<'a> = (FunctionId, Rc<Plan<'a>>);

/// The plans that have been needed, by the saved type and the program's.
#[derive(Default)]
pub(super) struct Plans<'a> {
    structs: HashMap<(TypeId, TypeId), Rc<Plan<'a>>>,
    variants: HashMap<(TypeId, u64, TypeId), Result<Variant<'a>, Loss>>,
    /// By the saved name or site of the function, the layout of its saved captures, and its type now.
    pub(super) closures: HashMap<(u64, TypeId, TypeId), Result<Closure<'a>, Loss>>,
    /// Whether each saved object is [dropped](HeapReader::is_dropped), by its number.
    dropped: HashMap<u64, bool>,
}

/// Each field's name, or `""` for a variant's value that has none, and its type.
pub(super) type Fields<'a> = Vec<(&'a str, TypeId)>;

fn values_of<'a>(types: &'a Types, declaration: &'a Enum, tag: usize) -> Fields<'a> {
    let members = types.members(declaration.variants[tag].1).unwrap_or_default();
    members.iter().enumerate().map(|(at, &ty)| (declaration.label(tag, at), ty)).collect()
}

impl<'a> HeapReader<'a> {
    pub(super) fn struct_plan(&mut self, from: TypeId, to: TypeId) -> Rc<Plan<'a>> {
        if !self.plans.structs.contains_key(&(from, to)) {
            let (old, new) = (&*self.saved, self.program.types());
            let (Type::Struct(saved), Type::Struct(id)) = (&old[from], &new[to]) else { unreachable!("they fit") };
            let (saved, record) = (&old.structs[saved.index()], &new.structs[id.index()]);
            let fields = [saved, record].map(|it| it.fields.iter().map(|field| (&*field.name, field.ty)).collect());
            let plan = self.plan(from, &record.name, fields, self.is_lenient);
            self.plans.structs.insert((from, to), Rc::new(Plan { is_rearranged_payload: false, ..plan }));
        }
        Rc::clone(&self.plans.structs[&(from, to)])
    }

    pub(super) fn variant_plan(&mut self, from: TypeId, tag: u64, to: TypeId) -> Result<Variant<'a>, Loss> {
        if !self.plans.variants.contains_key(&(from, tag, to)) {
            let (old, new) = (&*self.saved, self.program.types());
            let (Type::Enum(saved), Type::Enum(id)) = (&old[from], &new[to]) else { unreachable!("they fit") };
            let (saved, declaration) = (&old.enums[saved.index()], &new.enums[id.index()]);
            let (name, payload) = look_up(&saved.variants, tag)?;
            let position = |path: &str| {
                let name = path.strip_prefix(&declaration.name)?.strip_prefix('.')?;
                declaration.variants.iter().position(|(known, _)| known == name)
            };
            let found = self.edits.find(&Kind::Variant.inside(&declaration.name, name), &|it| position(it).is_some());
            let variant = found.map(|found| {
                let at = position(&found.path).unwrap_or_default();
                let fields = [values_of(old, saved, tag as usize), values_of(new, declaration, at)];
                let plan = self.plan(*payload, &found.path, fields, found.is_replacement);
                (at as u64, declaration.variants[at].1, Rc::new(plan))
            });
            self.plans.variants.insert((from, tag, to), variant);
        }
        self.plans.variants[&(from, tag, to)].clone()
    }

    /// Matches the `saved` captures of a closure to those that it has now. One that it no longer needs is no harm.
    pub(super) fn captures_plan(
        &self,
        from: TypeId,
        saved: &Fields<'_>,
        function: FunctionId,
    ) -> Result<Plan<'a>, Loss> {
        let owner = &self.program.module().functions[function.index()].name;
        let sources = Vec::from_iter(self.saved.side_by_side(saved.iter().map(|&(_, ty)| ty)));
        let target = |(name, ty): (&str, TypeId)| {
            let subject = Kind::Local.inside(owner, name);
            let is_renamed =
                |old: &str| self.edits.find(&Kind::Local.inside(owner, old), &|path| path == subject.path).is_ok();
            let at = saved.iter().position(|it| it.0 == name).or_else(|| saved.iter().position(|it| is_renamed(it.0)));
            let (source, default) = (at.map(|at| sources[at].clone()), self.edits.default(&subject));
            let (change, problem) = match &source {
                Some((from, _)) if !self.fits(*from, ty) => (Change::Retyped, "has another type"),
                None if default.is_none() => (Change::Added, "is new to it"),
                _ => return Ok(Target { subject, ty, source, default }),
            };
            Err(Cause::new(Some(subject), change, format!("the local `{name}` that `{owner}` captures {problem}"))
                .into())
        };
        let fields = self.program.captures(function).map(target).collect::<Result<Vec<_>, Loss>>()?;
        let is_rearranged_payload = !fields.iter().map(|it| it.source.clone()).eq(sources.iter().cloned().map(Some));
        Ok(Plan {
            from,
            width: sources.last().map_or(0, |(_, at)| at.end),
            fields,
            harms: Vec::new(),
            is_rearranged_payload,
        })
    }

    /// Matches saved fields to declared ones. With `may_lose`, a saved field that has nowhere to go is no harm.
    fn plan(&self, from: TypeId, owner: &str, [saved, declared]: [Fields<'_>; 2], may_lose: bool) -> Plan<'a> {
        let subject = |at: usize, name: &str| match name {
            "" => Kind::Field.inside(owner, &at.to_string()),
            _ => Kind::Field.inside(owner, name),
        };
        let target = |(at, &(name, ty)): (usize, &(&str, TypeId))| {
            let subject = subject(at, name);
            Target { default: self.edits.default(&subject), subject, ty, source: None }
        };
        let mut fields: Vec<_> = declared.iter().enumerate().map(target).collect();
        let mut harms = Vec::new();
        let by_position = self.positions(&saved, &fields, owner, &mut harms);
        let sources = self.saved.side_by_side(saved.iter().map(|&(_, ty)| ty));
        let mut is_rearranged_payload = saved.len() != fields.len();
        for (at, (&(name, _), source)) in saved.iter().zip(sources).enumerate() {
            let position = |path: &str| fields.iter().position(|it| it.subject.path == path && it.source.is_none());
            let subject = subject(at, name);
            let by_name = self.edits.find(&subject, &|path| !name.is_empty() && position(path).is_some());
            let is_unnamed = |&other: &usize| name.is_empty() || declared[other].0.is_empty();
            let found = match (by_name, by_position.get(at).copied().filter(is_unnamed)) {
                (Ok(found), _) => position(&found.path),
                (Err(Loss::Misfit(_)), Some(other)) => Some(other),
                (Err(Loss::Misfit(cause)), _) => {
                    harms.push(Harm::new(&cause, Some(&subject), "a value is lost"));
                    None
                }
                _ => None,
            };
            is_rearranged_payload |= found != Some(at);
            if let Some(found) = found.filter(|&it| !may_lose || self.fits(source.0, fields[it].ty)) {
                fields[found].source = Some(source);
            }
        }
        harms.retain(|_| !may_lose);
        let width = saved.iter().map(|&(_, ty)| self.saved.width(ty)).sum();
        Plan { from, width, fields, harms, is_rearranged_payload }
    }

    /// Where a variant's saved values go if they have no names. Fields with defaults are taken for the new ones.
    fn positions(&self, saved: &Fields<'_>, fields: &[Target<'_>], owner: &str, harms: &mut Vec<Harm>) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..fields.len());
        if saved.is_empty() || saved.iter().any(|(name, _)| !name.is_empty()) {
            return positions;
        }
        for (at, field) in fields.iter().enumerate().rev() {
            let has_default = field.default.is_some() || matches!(self.program.types()[field.ty], Type::Optional(_));
            if has_default && positions.len() > saved.len() {
                positions.remove(at);
            }
        }
        if let Some(&last) = positions.get(saved.len()) {
            let text = format!("`{owner}` has more values than it had, and no default tells which are new");
            let cause = Cause::new(Some(fields[last].subject.clone()), Change::Added, text);
            harms.push(Harm::new(&cause, None, "values may be mixed up"));
        }
        positions
    }

    /// The slot of a saved enum as one of type `to`.
    pub(super) fn variant(&mut self, from: TypeId, slot: u64, to: TypeId) -> Result<u64, Loss> {
        let (tag, payload, plan) = self.variant_plan(from, slot >> 32, to)?;
        let reference = match (plan.from, payload) {
            (_, TypeId::UNIT) => plan.harms.iter().try_for_each(|harm| self.harm(harm.clone())).map(|()| 0)?,
            (TypeId::UNIT, _) => {
                let mut slots = Vec::new();
                self.record(&plan, &[], &mut slots)?;
                self.heap.new_object(payload, &slots)?
            }
            (from, _) => self.object(from, (slot as u32).into(), payload, Some(plan))?,
        };
        Ok(tag << 32 | reference)
    }

    /// Appends to `out` the fields of a struct or a payload, from the saved `slots`.
    pub(super) fn record(&mut self, plan: &Plan<'a>, slots: &[u64], out: &mut Vec<u64>) -> Result<(), Loss> {
        ensure(slots.len() == plan.width, WRONG_SIZE)?;
        plan.harms.iter().try_for_each(|harm| self.harm(harm.clone()))?;
        for Target { subject, ty, source, default } in &plan.fields {
            if let Some((from, at)) = source.clone()
                && self.keep((from, &slots[at]), *ty, subject, out)?
            {
                continue;
            }
            match default {
                Some(default) => self.heap.write(self.program.types(), *ty, default, out)?,
                None => self.invent(*ty, subject, out)?,
            }
        }
        Ok(())
    }

    /// Whether a saved struct or payload is dropped whole, since a field with no default holds what is declared gone.
    pub(super) fn is_dropped(&mut self, plan: &Plan<'a>, number: u64, depth: u32) -> bool {
        if !self.edits.has_drops() || depth > MAX_VALUE_DEPTH {
            return false;
        } else if let Err(known) = self.plans.dropped.try_insert(number, false) {
            return *known.entry.get();
        }
        let Some(object) = self.saved_object(plan.from, number).ok().filter(|it| it.slots.len() == plan.width) else {
            return false;
        };
        let mut needed = plan.fields.iter().filter(|field| field.default.is_none());
        let is_dropped = needed.any(|field| {
            field.source.clone().is_some_and(|(from, at)| self.holds_dropped(from, &object.slots[at], field.ty, depth))
        });
        self.plans.dropped.insert(number, is_dropped);
        is_dropped
    }

    /// Whether converting a value would give [`Loss::Dropped`]. An optional, a list and a map do without what is gone.
    fn holds_dropped(&mut self, from: TypeId, slots: &[u64], to: TypeId, depth: u32) -> bool {
        let (old, new) = (Rc::clone(&self.saved), self.program.types());
        match (&old[from], &new[to]) {
            _ if !self.fits(from, to) => false,
            (_, Type::Optional(_) | Type::String) => false,
            (&Type::Optional(from), _) => slots.last() == Some(&1) && self.holds_dropped(from, slots, to, depth + 1),
            (Type::Function(..), _) => match self.closure_plan(slots[0], to) {
                Ok((_, plan)) => slots[0] >> 32 != 0 && self.is_dropped(&plan, slots[0] >> 32, depth + 1),
                Err(loss) => matches!(loss, Loss::Dropped),
            },
            (Type::Name(_) | Type::Component(_), _) => {
                slots[0] >> 32 == 0 && matches!(self.named(slots[0], to), Err(Loss::Dropped))
            }
            (Type::Struct(_), Type::Struct(_)) => {
                let (plan, origin) =
                    (self.struct_plan(from, to), self.saved_object(from, slots[0]).ok().and_then(|it| it.origin));
                origin.is_some_and(|it| matches!(self.constant(it, to), Err(Loss::Dropped)))
                    || self.is_dropped(&plan, slots[0], depth + 1)
            }
            (Type::Enum(_), Type::Enum(_)) => match self.variant_plan(from, slots[0] >> 32, to) {
                Ok((.., plan)) => {
                    plan.from != TypeId::UNIT && self.is_dropped(&plan, (slots[0] as u32).into(), depth + 1)
                }
                Err(loss) => matches!(loss, Loss::Dropped),
            },
            _ => {
                let members = old.side_by_side(old.members(from).unwrap_or_default().iter().copied());
                let mut members = members.zip(new.members(to).unwrap_or_default());
                members.any(|((from, at), &to)| self.holds_dropped(from, &slots[at], to, depth + 1))
            }
        }
    }

    /// Appends a name or a variant as its text, a struct as a tuple of its fields, or a variant as a tuple of its text
    /// and its values. In such a tuple, a value that the variant lacks, or that is of another type, is empty.
    pub(super) fn plain_value(&mut self, from: TypeId, slot: u64, to: TypeId, out: &mut Vec<u64>) -> Result<(), Loss> {
        let (old, new) = (Rc::clone(&self.saved), self.program.types());
        let (text, layout, fields) = match old[from] {
            Type::Struct(id) => (None, from, old.structs[id.index()].fields.iter().map(|field| field.ty).collect()),
            Type::Enum(id) => {
                let (name, payload) = look_up(&old.enums[id.index()].variants, slot >> 32)?;
                (Some(name), *payload, old.members(*payload).unwrap_or_default().to_vec())
            }
            Type::Function(..) if slot >> 32 != 0 => {
                (Some(&look_up(&self.saved_heap.places, (slot as u32).into())?.function), TypeId::UNIT, Vec::new())
            }
            _ => (Some(look_up(&self.saved_heap.names, slot)?), TypeId::UNIT, Vec::new()),
        };
        out.extend(text.map(|text| self.heap.new_string(text)).transpose()?);
        let slots =
            if layout == TypeId::UNIT { &[] } else { &self.saved_object(layout, (slot as u32).into())?.slots[..] };
        ensure(slots.len() == fields.iter().map(|&ty| old.width(ty)).sum(), WRONG_SIZE)?;
        let mut fields = old.side_by_side(fields);
        for &member in new.members(to).unwrap_or_default().iter().skip(text.is_some().into()) {
            match fields.next().filter(|&(from, _)| self.fits(from, member)) {
                Some((from, at)) => self.value(from, &slots[at], member, out)?,
                None => self.heap.write(new, member, &Value::empty(new, member).ok_or(Loss::Dropped)?, out)?,
            }
        }
        Ok(())
    }

    /// The field of a saved struct, or of an optional one, for which `is_meant(struct_name, field_name)` holds.
    ///
    /// In an audit the field's slots are zeros.
    pub fn member(
        &self,
        (ty, slots): (TypeId, &[u64]),
        is_meant: &dyn Fn(&str, &str) -> bool,
    ) -> Option<(Subject, TypeId, Vec<u64>)> {
        match self.saved[ty] {
            Type::Optional(payload) if self.audit.is_some() || slots.last() == Some(&1) => {
                self.member((payload, &slots[..slots.len() - 1]), is_meant)
            }
            Type::Struct(id) => {
                let record = &self.saved.structs[id.index()];
                let (field, at) =
                    self.saved.fields(record, false).find(|(field, _)| is_meant(&record.name, &field.name))?;
                let slots = match self.audit {
                    Some(_) => vec![0; at.len()],
                    None => self.saved_object(ty, slots[0]).ok()?.slots.get(at)?.to_vec(),
                };
                Some((Kind::Field.inside(&record.name, &field.name), field.ty, slots))
            }
            _ => None,
        }
    }
}
