//! Brings an image's values into a heap. The image is untrusted: every slot is checked against its type, so whatever
//! comes out is a value that a script could have made.
//!
//! A reference is converted at once, to an object that is still empty. That is filled later, so that cycles and long
//! chains need no recursion, and is repaired on the spot if a part of it no longer fits.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::calls::Route;
use super::{Edits, Image, Landmarks, Loss, NOBODY, Object};
use crate::{FunctionId, Heap, Program, Record, Type, TypeId, Types, Value, validate};

/// Where the value of a field is found in a saved record.
#[derive(Clone)]
pub struct FieldSource {
    /// Among the saved record's own fields.
    pub position: usize,
    /// Among the image's types.
    pub ty: TypeId,
    /// Among the saved record's slots.
    pub slots: Range<usize>,
}

/// Converts what an image holds for a program.
pub struct ImageReader<'a> {
    /// The image's types.
    pub saved: Rc<Types>,
    /// Where values go. They may only be used after [`finish`](Self::finish).
    pub heap: &'a mut Heap,
    /// What could not be kept, each said once.
    pub warnings: IndexSet<String>,
    /// The functions whose waiting calls have been given a blank value for a new local, each with that local.
    pub blanks: BTreeSet<(String, String)>,
    /// The bytes of all messages about misfits so far. Capping them bounds the time spent on writing them.
    misfits: usize,
    pub(super) image: &'a Image,
    pub(super) program: &'a Program,
    pub(super) edits: &'a dyn Edits,
    pub(super) functions: HashMap<&'a str, FunctionId>,
    /// By the image's places.
    pub(super) routes: Vec<Option<Rc<Route>>>,
    landmarks: &'a Landmarks,
    /// What each of the image's strings and objects has become.
    strings: Vec<Option<u64>>,
    objects: Vec<Option<(TypeId, u64)>>,
    unfilled: Vec<(&'a Object, TypeId, u64)>,
    structs: HashMap<(TypeId, TypeId), Rc<[Option<FieldSource>]>>,
}

pub(super) fn ensure(condition: bool, problem: &'static str) -> Result<(), Loss> {
    if condition { Ok(()) } else { Err(Loss::Invalid(problem)) }
}

pub(super) fn look_up<T>(table: &[T], index: u64) -> Result<&T, Loss> {
    usize::try_from(index).ok().and_then(|at| table.get(at)).ok_or(Loss::Invalid("it refers to something it lacks"))
}

pub(super) const WRONG_SIZE: &str = "a value has the wrong size";

impl<'a> ImageReader<'a> {
    /// A reader for a `heap` of which `landmarks` are the fixed part.
    pub fn new(
        image: &'a Image,
        program: &'a Program,
        heap: &'a mut Heap,
        landmarks: &'a Landmarks,
        edits: &'a dyn Edits,
    ) -> Result<Self, Loss> {
        let saved = image.types.clone().into_types().map_err(Loss::Invalid)?;
        validate::types(&saved).map_err(Loss::Invalid)?;
        let functions = program.module().functions.iter().enumerate();
        Ok(Self {
            saved: Rc::new(saved),
            heap,
            warnings: IndexSet::new(),
            blanks: BTreeSet::new(),
            misfits: 0,
            image,
            program,
            edits,
            functions: functions.map(|(id, function)| (&*function.name, FunctionId::at(id))).collect(),
            routes: vec![None; image.places.len()],
            landmarks,
            strings: vec![None; image.strings.len()],
            objects: vec![None; image.objects.len()],
            unfilled: Vec::new(),
            structs: HashMap::new(),
        })
    }

    /// The value of each of the program's variables in turn, or `None` for one whose initialiser must run.
    pub fn variables(&mut self) -> Result<Vec<Option<Vec<u64>>>, Loss> {
        let mut saved: IndexMap<_, _> =
            self.image.variables.iter().map(|(name, ty, slots)| (name, (*ty, slots))).collect();
        let mut values = Vec::new();
        for global in self.program.module().globals.iter().filter(|global| !global.constant) {
            let mut names = [&global.name].into_iter().chain(self.edits.former_names("", &global.name));
            let (mut value, mut is_kept) = (Vec::new(), false);
            if let Some((ty, slots)) = names.find_map(|name| saved.swap_remove(name)) {
                ensure(self.saved.contains(ty) && self.saved.width(ty) == slots.len(), WRONG_SIZE)?;
                is_kept =
                    self.try_value(ty, slots, global.ty, &mut value, || format!("`{}` starts afresh", global.name))?;
            }
            values.push(is_kept.then_some(value));
        }
        saved.keys().for_each(|name| self.note_gone(name));
        Ok(values)
    }

    fn note_gone(&mut self, name: &str) {
        self.warnings.insert(format!("`{name}` is gone, and its value with it; if it was renamed, say so with `was`"));
    }

    /// For each of the own fields of `record`, where it is in a saved one, by its name or a former name.
    pub fn sources(&mut self, saved: &Record, record: &Record) -> Vec<Option<FieldSource>> {
        let find = |name: &String| {
            let (position, (field, slots)) =
                self.saved.fields(saved, false).enumerate().find(|(_, it)| it.0.name == *name)?;
            Some(FieldSource { position, ty: field.ty, slots })
        };
        let fields = record.fields.iter().filter(|field| !field.constant);
        let formerly = |name: &str| self.edits.former_names(&record.name, name).iter().find_map(find);
        let sources: Vec<_> = fields.map(|field| find(&field.name).or_else(|| formerly(&field.name))).collect();
        for (position, field) in saved.fields.iter().filter(|field| !field.constant).enumerate() {
            if sources.iter().flatten().all(|source| source.position != position) {
                self.note_gone(&format!("{}.{}", saved.name, field.name));
            }
        }
        sources
    }

    /// Appends to `out` a saved value as one of type `to`, and tells whether it could. If not, it warns of `outcome`.
    ///
    /// `slots` must be as many as `from` takes.
    pub fn try_value(
        &mut self,
        from: TypeId,
        slots: &[u64],
        to: TypeId,
        out: &mut Vec<u64>,
        outcome: impl FnOnce() -> String,
    ) -> Result<bool, Loss> {
        let start = out.len();
        match self.value(from, slots, to, out) {
            Err(Loss::Misfit(cause)) => {
                self.note_misfit(&cause)?;
                out.truncate(start);
                self.warnings.insert(format!("{}, because {cause}", outcome()));
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }

    pub(super) fn note_misfit(&mut self, cause: &str) -> Result<(), Loss> {
        const MOST: usize = 256 << 20;
        self.misfits += cause.len();
        if self.misfits > MOST { Err(Loss::Refused("too much of it does not fit this game".into())) } else { Ok(()) }
    }

    /// Appends to `out` some value of type `ty`, for a place that has nothing better.
    pub fn stand_in(&mut self, ty: TypeId, out: &mut Vec<u64>, place: &str) -> Result<(), Loss> {
        let lacking = || Loss::Refused(format!("it has no value for `{place}`; give that a default"));
        self.warnings.insert(format!("`{place}` has no default, so it is given a blank value"));
        Ok(self.heap.write(self.program.types(), ty, &Value::stand_in(self.program, ty).ok_or_else(lacking)?, out)?)
    }

    /// Whether values of a saved type are meant as values of type `to`. Some of them may still not fit.
    fn fits(&self, from: TypeId, to: TypeId) -> bool {
        let (old, new) = (&*self.saved, self.program.types());
        match (&old[from], &new[to]) {
            (Type::Int, Type::Float) | (Type::Enum(_), Type::Enum(_)) | (Type::Function(..), Type::Function(..)) => {
                true
            }
            (&Type::Optional(from), &Type::Optional(to)) | (&Type::List(from), &Type::List(to)) => self.fits(from, to),
            (&Type::Optional(from), _) => self.fits(from, to),
            (_, &Type::Optional(to)) => self.fits(from, to),
            (&Type::Range(from), &Type::Range(to)) => self.fits(from, to),
            (&Type::Map(a, b), &Type::Map(key, value)) => self.fits(a, key) && self.fits(b, value),
            (Type::Tuple(from), Type::Tuple(to)) | (Type::Event(_, from), Type::Event(_, to)) => {
                from.len() == to.len() && from.iter().zip(to).all(|(&from, &to)| self.fits(from, to))
            }
            (Type::Struct(from), Type::Struct(to)) => {
                let from = &old.structs[from.index()];
                let to = &new.structs[to.index()];
                from.name == to.name || from.fields.iter().map(|it| &it.name).eq(to.fields.iter().map(|it| &it.name))
            }
            (Type::Component(from), Type::Component(to)) => {
                old.components[from.index()].name == new.components[to.index()].name
            }
            (Type::Settings(from, given), Type::Settings(to, wanted)) => {
                let from = &old.components[from.index()];
                let to = &new.components[to.index()];
                let is_same = |(&(a, old), &(b, new)): (&(u32, _), &(u32, _))| {
                    from.fields.get(a as usize).is_some_and(|it| it.name == to.fields[b as usize].name)
                        && self.fits(old, new)
                };
                from.name == to.name && given.len() == wanted.len() && given.iter().zip(wanted).all(is_same)
            }
            (from, to) => from == to,
        }
    }

    pub(super) fn value(&mut self, from: TypeId, slots: &[u64], to: TypeId, out: &mut Vec<u64>) -> Result<(), Loss> {
        // Every table starts with the same basic types.
        if from == to && matches!(to, TypeId::INT | TypeId::FLOAT | TypeId::VEC2 | TypeId::VEC3 | TypeId::FIBER) {
            out.extend(slots);
            return Ok(());
        }
        let old = Rc::clone(&self.saved);
        let new = self.program.types();
        if !self.fits(from, to) {
            return Err(Loss::Misfit(format!("its type was {} and is now {}", old.name(from), new.name(to))));
        }
        let slot = match (&old[from], &new[to]) {
            (&Type::Optional(payload), target) => match (slots.split_last(), target) {
                (Some((1, slots)), &Type::Optional(to)) => self.value(payload, slots, to, out).map(|()| 1)?,
                (Some((1, slots)), _) => return self.value(payload, slots, to, out),
                (Some((0, _)), Type::Optional(_)) => {
                    out.resize(out.len() + new.width(to) - 1, 0);
                    0
                }
                (Some((0, _)), _) => return Err(Loss::Misfit("it was `none`, and is no longer optional".into())),
                _ => return Err(Loss::Invalid("an optional is neither there nor absent")),
            },
            (_, &Type::Optional(to)) => self.value(from, slots, to, out).map(|()| 1)?,
            (Type::Int, _) => (slots[0] as i64 as f64).to_bits(),
            (Type::Bool, _) => ensure(slots[0] <= 1, "a bool is out of range").map(|()| slots[0])?,
            (Type::Color, _) => ensure(slots[0] >> 32 == 0, "a color is out of range").map(|()| slots[0])?,
            (Type::String, _) => self.string(slots[0])?,
            (Type::Name(kind), _) => self.edits.name(kind, look_up(&self.image.names, slots[0])?)?,
            (Type::Component(_), _) => self.owner(slots[0])?,
            (Type::Function(..), _) => self.function(look_up(&self.image.names, slots[0])?, to)?,
            (Type::List(_) | Type::Map(..) | Type::Struct(_), _) => self.object(from, slots[0], to)?,
            (Type::Enum(from), Type::Enum(to)) => {
                let (name, from) = look_up(&old.enums[from.index()].variants, slots[0] >> 32)?;
                let mut variants = (0..).zip(&new.enums[to.index()].variants);
                match variants.find(|(_, (known, to))| known == name && self.fits(*from, *to)) {
                    Some((tag, (_, TypeId::UNIT))) => tag << 32,
                    Some((tag, &(_, to))) => tag << 32 | self.object(*from, (slots[0] as u32).into(), to)?,
                    None => return Err(Loss::Misfit(format!("the variant `{name}` is gone or has another payload"))),
                }
            }
            _ => {
                let members = old.side_by_side(old.members(from).unwrap_or_default().iter().copied());
                let mut members = members.zip(new.members(to).unwrap_or_default());
                return members.try_for_each(|((from, at), &to)| self.value(from, &slots[at], to, out));
            }
        };
        out.push(slot);
        Ok(())
    }

    fn string(&mut self, number: u64) -> Result<u64, Loss> {
        let (text, was_fixed) = look_up(&self.image.strings, number.wrapping_sub(1))?;
        let known = &mut self.strings[number as usize - 1];
        match known.or_else(|| was_fixed.then(|| self.landmarks.string(self.heap, text)).flatten()) {
            Some(string) => Ok(*known.insert(string)),
            None => Ok(*known.insert(self.heap.new_string(text)?)),
        }
    }

    fn owner(&self, owner: u64) -> Result<u64, Loss> {
        if owner >> 32 == 0 {
            return self.edits.name(self.program.owner_kind(), look_up(&self.image.names, owner)?);
        }
        ensure(owner == NOBODY || self.edits.is_owner(owner), "it refers to an actor that never was").map(|()| owner)
    }

    fn function(&self, name: &str, ty: TypeId) -> Result<u64, Loss> {
        // The checker has only held a call of a value to the effects of the functions that are used as values.
        let found = self.functions.get(name).filter(|&&id| self.has_type(id, ty) && self.program.values.contains(&id));
        found.map(|id| id.0.into()).ok_or_else(|| {
            Loss::Misfit(format!("the function `{name}` is gone, has another type or is no longer used as a value"))
        })
    }

    pub(super) fn has_type(&self, function: FunctionId, ty: TypeId) -> bool {
        let function = &self.program.module().functions[function.index()];
        matches!(&self.program.types()[ty], Type::Function(params, result)
            if *result == function.result && function.params.iter().map(|(_, ty)| ty).eq(params))
    }

    fn object(&mut self, from: TypeId, number: u64, to: TypeId) -> Result<u64, Loss> {
        let object = look_up(&self.image.objects, number.wrapping_sub(1))?;
        let types = self.program.types();
        ensure(object.ty == from, "an object is of the wrong type")?;
        match self.objects[number as usize - 1] {
            Some((ty, reference)) if ty == to => return Ok(reference),
            Some((ty, _)) => return Err(Loss::Misfit(format!("it is shared with a {}", types.name(ty)))),
            None => {}
        }
        let fixed = object.origin.and_then(|it| self.landmarks.object(self.image.names.get(it.root as usize)?, it, to));
        let reference = match (fixed, &types[to]) {
            (Some(fixed), _) => fixed,
            (_, Type::Map(..)) => self.heap.new_map(types, to)?,
            _ => self.heap.new_object(to, &[])?,
        };
        self.unfilled.extend(fixed.is_none().then_some((object, to, reference)));
        self.objects[number as usize - 1] = Some((to, reference));
        Ok(reference)
    }

    /// The slots of an object, as those of type `to`. Elements and entries that do not fit are left out.
    fn contents(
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
            (Type::Struct(_), Type::Struct(_)) => return self.fields(*from, slots, to, out),
            _ => {
                ensure(slots.len() == old.width(*from), WRONG_SIZE)?;
                let is_kept = self.try_value(*from, slots, to, out, || "a variant's payload is lost".into())?;
                return if is_kept { Ok(()) } else { self.stand_in(to, out, &new.name(to)) };
            }
        };
        let stride = columns.iter().map(|&(from, _)| old.width(from)).sum::<usize>().max(1);
        ensure(slots.len() % stride == 0, WRONG_SIZE)?;
        self.heap.check_room((slots.len() / stride) as u64, size_of::<u64>())?;
        for row in slots.chunks_exact(stride) {
            let (start, mut is_kept) = (out.len(), true);
            for ((from, at), &(_, column)) in old.side_by_side(columns.iter().map(|&(from, _)| from)).zip(columns) {
                is_kept &=
                    self.try_value(from, &row[at], column, out, || format!("a {} loses a part", new.name(to)))?;
            }
            out.resize(if is_kept { out.len().max(start + 1) } else { start }, 0);
        }
        Ok(())
    }

    fn fields(&mut self, from: TypeId, slots: &[u64], to: TypeId, out: &mut Vec<u64>) -> Result<(), Loss> {
        let old = Rc::clone(&self.saved);
        let new = self.program.types();
        let (Type::Struct(saved), Type::Struct(id)) = (&old[from], &new[to]) else { unreachable!("both are structs") };
        let saved = &old.structs[saved.index()];
        let record = &new.structs[id.index()];
        ensure(slots.len() == saved.fields.iter().map(|field| old.width(field.ty)).sum(), WRONG_SIZE)?;
        let sources = self.structs.get(&(from, to)).cloned().unwrap_or_else(|| self.sources(saved, record).into());
        for (position, (field, source)) in record.fields.iter().zip(&*sources).enumerate() {
            let name = || format!("{}.{}", record.name, field.name);
            if let Some(FieldSource { ty, slots: at, .. }) = source.clone()
                && self.try_value(ty, &slots[at], field.ty, out, || format!("`{}` starts afresh", name()))?
            {
                continue;
            }
            match self.edits.default(*id, position) {
                Some(default) => self.heap.write(new, field.ty, default, out)?,
                None => self.stand_in(field.ty, out, &name())?,
            }
        }
        self.structs.insert((from, to), sources);
        Ok(())
    }

    /// Fills every object, and gives the warnings.
    pub fn finish(mut self) -> Result<Vec<String>, Loss> {
        let types = self.program.types();
        let mut maps = Vec::new();
        let mut slots = Vec::new();
        while let Some((object, ty, reference)) = self.unfilled.pop() {
            slots.clear();
            self.contents(object, ty, &mut slots)?;
            // A key may have a payload that is still empty, so maps come last.
            if let Type::Map(key, value) = types[ty] {
                maps.push((object, ty, reference, [key, value].map(|ty| types.width(ty)), slots.clone()));
                continue;
            }
            self.heap.grow(reference, slots.len())?.extend(&slots);
            if object.is_frozen {
                self.heap.freeze_one(types, ty, reference);
            }
        }
        for (object, ty, map, [key, value], slots) in maps {
            for entry in slots.chunks_exact((key + value).max(1)) {
                let (key, value) = entry[..key + value].split_at(key);
                self.heap.insert(map, &self.heap.search(types, map, key), key, value)?;
            }
            if object.is_frozen {
                self.heap.freeze_one(types, ty, map);
            }
        }
        Ok(self.warnings.into_iter().collect())
    }
}
