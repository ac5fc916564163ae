//! Brings a saved heap's values into a live heap. The saved heap is untrusted: every slot is checked against its type,
//! so whatever comes out is a value that a script could have made.
//!
//! A reference is converted at once, to an object that is still empty. That is filled later, so that cycles and long
//! chains need no recursion, and is repaired on the spot if a part of it no longer fits.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::audit::Audit;
use super::calls::Route;
use super::records::{Plan, Plans};
use super::{Cause, Change, ConstantIndex, Edits, Harm, Kind, Loss, NOBODY, Object, Origin, SavedHeap, Subject};
use crate::heap::Access;
use crate::{FunctionId, Heap, Program, Type, TypeId, Types, Value};

/// Converts the values of a saved heap for a program.
pub struct HeapReader<'a> {
    /// The saved heap's types.
    pub saved: Rc<Types>,
    /// The heap that values go to. Use them only after [`fill`](Self::fill), and never if a harm refuses the save.
    pub heap: &'a mut Heap,
    /// The harms: what could not be kept, each listed once.
    pub harms: IndexSet<Harm>,
    /// The functions whose waiting calls have been given a placeholder for a new local, each with that local.
    pub placeholder_locals: BTreeSet<(String, String)>,
    pub(super) is_lenient: bool,
    /// The bytes of all messages about harms so far. Capping them bounds the time spent on writing them.
    harm_bytes: usize,
    pub(super) saved_heap: &'a SavedHeap,
    pub(super) program: &'a Program,
    pub(super) edits: &'a dyn Edits,
    functions: OnceCell<HashMap<&'a str, FunctionId>>,
    /// The route of each of the saved heap's wait sites, once it has been needed.
    pub(super) routes: Vec<Option<Rc<Route>>>,
    pub(super) plans: Plans<'a>,
    pub(super) audit: Option<Audit<'a>>,
    constant_index: &'a ConstantIndex,
    /// What each of the saved heap's names has become as a value of some type.
    names: HashMap<(u64, TypeId), Result<u64, Loss>>,
    /// What each of the saved heap's strings and objects has become.
    strings: Vec<Option<u64>>,
    objects: Vec<Option<(TypeId, u64)>>,
    /// The positions of the objects that have been converted, in that order.
    converted: Vec<usize>,
    unfilled: Vec<Unfilled<'a>>,
    /// The variable, field or function whose value is being read, if the edits declare that anything is gone.
    pub(super) holder: Option<Rc<Subject>>,
}

/// An object that has been made, and is still empty.
struct Unfilled<'a> {
    saved: &'a Object,
    ty: TypeId,
    reference: u64,
    /// How the fields are converted, for a struct or a payload.
    plan: Option<Rc<Plan<'a>>>,
    holder: Option<Rc<Subject>>,
}

pub(super) fn ensure(condition: bool, problem: &'static str) -> Result<(), Loss> {
    if condition { Ok(()) } else { Err(Loss::Invalid(problem)) }
}

pub(super) fn look_up<T>(table: &[T], index: u64) -> Result<&T, Loss> {
    usize::try_from(index).ok().and_then(|at| table.get(at)).ok_or(Loss::Invalid("it refers to something it lacks"))
}

pub(super) fn no_longer_optional() -> Loss {
    Cause::new(None, Change::Retyped, "it was `none`, and is no longer optional").into()
}

pub(super) const WRONG_SIZE: &str = "a value has the wrong size";

impl<'a> HeapReader<'a> {
    /// A reader into `heap`, whose fixed part `constant_index` describes.
    pub fn new(
        saved_heap: &'a SavedHeap,
        program: &'a Program,
        heap: &'a mut Heap,
        constant_index: &'a ConstantIndex,
        edits: &'a dyn Edits,
    ) -> Result<Self, Loss> {
        let saved = saved_heap.types()?;
        let is_sound = |(_, ty, slots): &(_, _, Vec<_>)| saved.contains(*ty) && saved.width(*ty) == slots.len();
        ensure(saved_heap.variables.iter().all(is_sound), WRONG_SIZE)?;
        Ok(Self {
            saved: Rc::new(saved),
            heap,
            harms: IndexSet::new(),
            placeholder_locals: BTreeSet::new(),
            is_lenient: false,
            harm_bytes: 0,
            saved_heap,
            program,
            edits,
            functions: OnceCell::new(),
            routes: vec![None; saved_heap.places.len()],
            plans: Plans::default(),
            audit: None,
            constant_index,
            names: HashMap::new(),
            strings: vec![None; saved_heap.strings.len()],
            objects: vec![None; saved_heap.objects.len()],
            converted: Vec::new(),
            unfilled: Vec::new(),
            holder: None,
        })
    }

    /// Sets whether values convert to types that need no declaration: a struct to a tuple, and a variant or a name to
    /// its text. What is read from now on shares nothing with what has been.
    pub fn set_lenient(&mut self, is_lenient: bool) {
        (self.is_lenient, self.plans) = (is_lenient, Plans::default());
        self.converted.drain(..).for_each(|at| self.objects[at] = None);
        self.audit.iter_mut().for_each(Audit::forget);
    }

    /// Notes a harm.
    pub fn harm(&mut self, harm: Harm) -> Result<(), Loss> {
        const MOST: usize = 256 << 20;
        self.harm_bytes += harm.cause.text.len() + harm.outcome.len();
        self.harms.insert(harm);
        if self.harm_bytes > MOST { Err(Loss::Refused("too much of it does not fit this game".into())) } else { Ok(()) }
    }

    pub(super) fn note_holder(&mut self, holder: &Subject) {
        self.holder = self.edits.has_drops().then(|| holder.clone().into());
    }

    /// Notes that a replacement makes two keys of a map one, so that only the first entry stays.
    pub(super) fn note_merged_keys(&mut self, map: TypeId) -> Result<(), Loss> {
        let holder = self.holder.clone();
        let change = if holder.as_ref().is_some_and(|it| it.kind == Kind::Function) {
            Change::Rewritten
        } else {
            Change::Merged
        };
        let cause = Cause::new(None, change, "what `[gone]` puts in the place of one key is another of its keys");
        let place = holder.as_ref().map_or(String::new(), |it| format!(" in `{}`", it.path));
        let outcome = format!("a {}{place} loses an entry", self.program.types().name(map));
        self.harm(Harm::new(&cause, holder.as_deref(), outcome))
    }

    /// Whether a harm has made the saved heap as a whole unusable.
    pub fn is_refused(&self) -> bool {
        self.harms.iter().any(|harm| harm.cause.refuses)
    }

    /// Appends to `out` the saved value of a variable or a field as one of type `to`, and tells whether it could.
    ///
    /// `slots` must be as many as `from` takes.
    pub fn keep(
        &mut self,
        (from, slots): (TypeId, &[u64]),
        to: TypeId,
        place: &Subject,
        out: &mut Vec<u64>,
    ) -> Result<bool, Loss> {
        let start = out.len();
        self.note_holder(place);
        match self.value(from, slots, to, out) {
            Ok(()) => return Ok(true),
            Err(Loss::Misfit(cause)) => {
                self.harm(Harm::new(&cause, Some(place), format!("`{}` starts afresh", place.path)))?
            }
            Err(Loss::Dropped) => {}
            Err(loss) => return Err(loss),
        }
        out.truncate(start);
        Ok(false)
    }

    /// Reads a saved value as type `to` and fills it at once, if it can be had at all. Repairs to it are no harm.
    ///
    /// Call it when all else has been [filled](Self::fill), so that nothing whose harms count shares what it repairs.
    pub fn salvage(&mut self, (from, slots): (TypeId, &[u64]), to: TypeId) -> Result<Option<Vec<u64>>, Loss> {
        let (harms, known, mut out) = (std::mem::take(&mut self.harms), self.converted.len(), Vec::new());
        let is_kept = match self.value(from, slots, to, &mut out) {
            Ok(()) => self.fill().map(|()| !self.is_refused())?,
            Err(Loss::Misfit(_) | Loss::Dropped) => false,
            Err(loss) => return Err(loss),
        };
        if !is_kept {
            self.unfilled.clear();
            self.converted.drain(known..).for_each(|at| self.objects[at] = None);
        }
        self.harms = harms;
        Ok(is_kept.then_some(out))
    }

    /// Appends to `out` a value for a place that has neither a saved one nor a default.
    pub fn invent(&mut self, ty: TypeId, place: &Subject, out: &mut Vec<u64>) -> Result<(), Loss> {
        if let Some(empty) = Value::empty(self.program.types(), ty) {
            return Ok(self.heap.write(self.program.types(), ty, &empty, out)?);
        }
        let cause = Cause::new(Some(place.clone()), Change::Added, format!("it has no value for `{}`", place.path));
        self.stand_in(ty, Harm::new(&cause, Some(place), format!("`{}` is given a blank value", place.path)), out)
    }

    /// Appends some value of type `ty` to `out`, and notes the harm. If the type has none, the harm refuses the save.
    fn stand_in(&mut self, ty: TypeId, mut harm: Harm, out: &mut Vec<u64>) -> Result<(), Loss> {
        match Value::stand_in(self.program, ty) {
            Some(value) => self.heap.write(self.program.types(), ty, &value, out)?,
            None => {
                out.resize(out.len() + self.program.types().width(ty), 0);
                harm.cause.refuses = true;
            }
        }
        self.harm(harm)
    }

    pub(super) fn value(&mut self, from: TypeId, slots: &[u64], to: TypeId, out: &mut Vec<u64>) -> Result<(), Loss> {
        // Every table starts with the same basic types.
        if from == to && matches!(to, TypeId::INT | TypeId::FLOAT | TypeId::VEC2 | TypeId::VEC3 | TypeId::FIBER) {
            out.extend(slots);
            return Ok(());
        }
        let old = Rc::clone(&self.saved);
        let new = self.program.types();
        self.check_fit(from, to)?;
        if self.audit.is_some() {
            return self.audit_type(from, to).map(|()| out.resize(out.len() + new.width(to), 0));
        }
        let slot = match (&old[from], &new[to]) {
            (&Type::Optional(payload), target) => match (slots.split_last(), target) {
                (Some((1, slots)), &Type::Optional(to)) => return self.optional(Some((payload, slots)), to, out),
                (Some((1, slots)), _) => return self.value(payload, slots, to, out),
                (Some((0, _)), &Type::Optional(to)) => return self.optional(None, to, out),
                (Some((0, _)), _) => return Err(no_longer_optional()),
                _ => return Err(Loss::Invalid("an optional is neither there nor absent")),
            },
            (_, &Type::Optional(to)) => return self.optional(Some((from, slots)), to, out),
            (saved, plain) if self.is_lenient && self.fits_plainly(saved, plain) => {
                return self.plain_value(from, slots[0], to, out);
            }
            (Type::Int, _) => (slots[0] as i64 as f64).to_bits(),
            (Type::Bool, _) => ensure(slots[0] <= 1, "a bool is out of range").map(|()| slots[0])?,
            (Type::Color, _) => ensure(slots[0] >> 32 == 0, "a color is out of range").map(|()| slots[0])?,
            (Type::String, _) => self.string(slots[0])?,
            (Type::Component(_), _) if slots[0] >> 32 != 0 => {
                let is_possible = slots[0] == NOBODY || self.edits.is_owner(slots[0]);
                ensure(is_possible, "it refers to an actor that never was").map(|()| slots[0])?
            }
            (Type::Name(_) | Type::Component(_), _) => self.named(slots[0], to)?,
            (Type::Function(..), _) => self.function_value(slots[0], to)?,
            (Type::List(_) | Type::Map(..), _) => self.object(from, slots[0], to, None)?,
            (Type::Struct(_), _) => {
                let plan = self.struct_plan(from, to);
                self.object(from, slots[0], to, Some(plan))?
            }
            (Type::Enum(_), _) => self.variant(from, slots[0], to)?,
            _ => {
                let members = old.side_by_side(old.members(from).unwrap_or_default().iter().copied());
                let mut members = members.zip(new.members(to).unwrap_or_default());
                return members.try_for_each(|((from, at), &to)| self.value(from, &slots[at], to, out));
            }
        };
        out.push(slot);
        Ok(())
    }

    /// Appends an optional of the payload `to`. It is `none` if the saved value is absent or has been dropped.
    fn optional(&mut self, saved: Option<(TypeId, &[u64])>, to: TypeId, out: &mut Vec<u64>) -> Result<(), Loss> {
        let start = out.len();
        match saved.map_or(Err(Loss::Dropped), |(from, slots)| self.value(from, slots, to, out)) {
            Ok(()) => out.push(1),
            Err(Loss::Dropped) => {
                out.truncate(start);
                out.resize(start + self.program.types().width(to) + 1, 0);
            }
            Err(loss) => return Err(loss),
        }
        Ok(())
    }

    fn string(&mut self, number: u64) -> Result<u64, Loss> {
        let (text, was_fixed) = look_up(&self.saved_heap.strings, number.wrapping_sub(1))?;
        let known = &mut self.strings[number as usize - 1];
        match known.or_else(|| was_fixed.then(|| self.constant_index.string(self.heap, text)).flatten()) {
            Some(string) => Ok(*known.insert(string)),
            None => Ok(*known.insert(self.heap.new_string(text)?)),
        }
    }

    /// The saved name at `position` as a value of type `to`.
    pub(super) fn named(&mut self, position: u64, to: TypeId) -> Result<u64, Loss> {
        if !self.names.contains_key(&(position, to)) {
            let value = self.by_name(look_up(&self.saved_heap.names, position)?, to);
            self.names.insert((position, to), value);
        }
        self.names[&(position, to)].clone()
    }

    /// The name, the function or the owner of type `to` that had this name.
    pub(super) fn by_name(&self, name: &str, to: TypeId) -> Result<u64, Loss> {
        let kind = match &self.program.types()[to] {
            Type::Name(kind) => kind,
            Type::Function(..) => return self.function_of_type(name, to).map(FunctionId::to_value),
            _ => self.program.owner_kind(),
        };
        let position = |name: &str| self.program.names(kind)?.get_index_of(name);
        let found = self.edits.find(&Kind::Name(kind.into()).named(name), &|name| position(name).is_some())?;
        Ok(position(&found.path).unwrap_or_default() as u64)
    }

    /// The function that had this name, among those that pass `test`.
    pub(super) fn function(&self, name: &str, test: impl Fn(FunctionId) -> bool) -> Result<FunctionId, Loss> {
        let functions = self.functions.get_or_init(|| {
            (0..).map(FunctionId).zip(&self.program.module().functions).map(|(id, it)| (&*it.name, id)).collect()
        });
        let exists = |name: &str| functions.get(name).is_some_and(|&id| test(id));
        self.edits.find(&Kind::Function.named(name), &exists).map(|found| functions[&*found.path])
    }

    /// The saved object with this number, which must have the layout `from`.
    pub(super) fn saved_object(&self, from: TypeId, number: u64) -> Result<&'a Object, Loss> {
        let object = look_up(&self.saved_heap.objects, number.wrapping_sub(1))?;
        ensure(object.ty == from, "an object is of the wrong type").map(|()| object)
    }

    pub(super) fn object(
        &mut self,
        from: TypeId,
        number: u64,
        to: TypeId,
        plan: Option<Rc<Plan<'a>>>,
    ) -> Result<u64, Loss> {
        let (saved, at) = (self.saved_object(from, number)?, number as usize - 1);
        let types = self.program.types();
        match self.objects[at] {
            Some((ty, reference)) if ty == to => return Ok(reference),
            Some((ty, _)) if !self.is_lenient => {
                return Err(Cause::new(None, Change::Retyped, format!("it is shared with a {}", types.name(ty))).into());
            }
            _ => {}
        }
        if plan.as_ref().is_some_and(|plan| self.is_dropped(plan, number, 0)) {
            return Err(Loss::Dropped);
        }
        // A payload's origin goes by the positions of its values.
        let origin = saved.origin.filter(|_| plan.as_ref().is_none_or(|plan| !plan.is_rearranged_payload));
        let fixed = match origin.map_or(Ok(None), |it| self.constant(it, to)) {
            Err(Loss::Misfit(_) | Loss::Dropped) if self.is_lenient => None,
            Err(Loss::Misfit(cause)) => self.harm(Harm::to_row(&cause)).map(|()| None)?,
            found => found?,
        };
        let reference = match (fixed, &types[to]) {
            (Some(fixed), _) => fixed,
            (_, Type::Map(..)) => self.heap.new_map(types, to)?,
            _ => self.heap.new_object(to, &[])?,
        };
        self.unfilled.extend(fixed.is_none().then(|| Unfilled {
            saved,
            ty: to,
            reference,
            plan,
            holder: self.holder.clone(),
        }));
        self.objects[at] = Some((to, reference));
        self.converted.push(at);
        Ok(reference)
    }

    /// The program's own object that a saved one was, if it still has that. A table's row is found by its key, in any table.
    pub(super) fn constant(&self, origin: Origin, to: TypeId) -> Result<Option<u64>, Loss> {
        let Some(root) = self.saved_heap.names.get(origin.root as usize) else { return Ok(None) };
        let find = |root| self.constant_index.object(root, origin, to, self.edits);
        let key = root.strip_suffix(']').and_then(|it| it.split_once('[')).filter(|_| origin.content_hash == 0);
        match (find(root), key) {
            (None, Some((_, key))) => Ok(self.edits.row(key, to)?.and_then(find)),
            (found, _) => Ok(found),
        }
    }

    /// The slots of a list or a map, as those of type `to`. Only what is declared to be gone is left out.
    fn elements(
        &mut self,
        Object { ty: from, slots, .. }: &Object,
        to: TypeId,
        out: &mut Vec<u64>,
    ) -> Result<(), Loss> {
        let old = Rc::clone(&self.saved);
        let new = self.program.types();
        let columns: &[_] = match (&old[*from], &new[to]) {
            (&Type::List(from), &Type::List(to)) => &[(from, to)],
            (&Type::Map(a, b), &Type::Map(key, value)) => &[(a, key), (b, value)],
            _ => unreachable!("other objects have plans"),
        };
        let stride = columns.iter().map(|&(from, _)| old.width(from)).sum::<usize>().max(1);
        ensure(slots.len() % stride == 0, WRONG_SIZE)?;
        self.heap.check_room((slots.len() / stride) as u64, size_of::<u64>())?;
        'rows: for row in slots.chunks_exact(stride) {
            let start = out.len();
            let cells = old.side_by_side(columns.iter().map(|&(from, _)| from)).zip(columns);
            for (position, ((from, at), &(_, column))) in cells.enumerate() {
                let cell = out.len();
                match self.value(from, &row[at], column, out) {
                    Ok(()) => {}
                    Err(Loss::Misfit(cause)) => {
                        out.truncate(cell);
                        let mut harm = Harm::new(&cause, None, format!("a {} gets a blank element", new.name(to)));
                        // Two placeholder keys would be one entry.
                        harm.cause.refuses |= position + 1 < columns.len();
                        self.stand_in(column, harm, out)?;
                    }
                    Err(Loss::Dropped) => {
                        out.truncate(start);
                        continue 'rows;
                    }
                    Err(loss) => return Err(loss),
                }
            }
            out.resize(out.len().max(start + 1), 0);
        }
        Ok(())
    }

    /// Fills every object that has been made so far.
    pub fn fill(&mut self) -> Result<(), Loss> {
        self.finish_audit()?;
        let types = self.program.types();
        let mut maps = Vec::new();
        let mut slots = Vec::new();
        while let Some(Unfilled { saved, ty, reference, plan, holder }) = self.unfilled.pop() {
            slots.clear();
            self.holder.clone_from(&holder);
            match plan {
                Some(plan) => self.record(&plan, &saved.slots, &mut slots)?,
                None => self.elements(saved, ty, &mut slots)?,
            }
            let access = if saved.is_frozen && !self.is_lenient { Access::Frozen } else { self.heap.new_access };
            // A key may have a payload that is still empty, so maps come last.
            if let Type::Map(key, value) = types[ty] {
                maps.push((ty, reference, access, [key, value].map(|ty| types.width(ty)), slots.clone(), holder));
                continue;
            }
            self.heap.extend(reference, &slots)?;
            self.heap.set_access(types, ty, reference, access);
        }
        if !maps.is_empty() && self.is_refused() {
            return Ok(());
        }
        for (ty, map, access, [key, value], slots, holder) in maps {
            self.holder = holder;
            for entry in slots.chunks_exact((key + value).max(1)) {
                let (key, value) = entry[..key + value].split_at(key);
                let search = self.heap.search(types, map, key);
                if search.is_found() {
                    self.note_merged_keys(ty)?;
                } else {
                    self.heap.insert_any(types, map, &search, key, value)?;
                }
            }
            self.heap.set_access(types, ty, map, access);
        }
        Ok(())
    }
}
