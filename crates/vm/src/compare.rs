//! Equality and order of whole values. Lists, maps and structs are equal when what they hold is.

use std::cmp::Ordering;

use crate::{BYTES_PER_FUEL, Fault, Fuel, Heap, MAX_VALUE_DEPTH, Type, TypeId, Types};

/// The fuel that comparing one number, or stepping into one container, costs.
pub(crate) const FUEL_PER_PART: usize = 2;

impl Heap {
    /// `a == b`, except that a NaN equals itself and that values which are nested too deeply are unequal.
    /// Comparing takes no longer than walking the smaller value.
    pub fn equal(&self, types: &Types, ty: TypeId, a: &[u64], b: &[u64]) -> bool {
        a == b || Comparer { types, heap: self, fuel: &mut Fuel(i64::MAX) }.equal(ty, a, b).unwrap_or(false)
    }
}

pub(crate) struct Comparer<'a> {
    pub(crate) types: &'a Types,
    pub(crate) heap: &'a Heap,
    pub(crate) fuel: &'a mut Fuel,
}

impl Comparer<'_> {
    /// `a == b`, where each slice starts with a value of type `ty`.
    #[inline]
    pub(crate) fn equal(&mut self, ty: TypeId, a: &[u64], b: &[u64]) -> Result<bool, Fault> {
        match ty {
            TypeId::INT => self.fuel.burn(FUEL_PER_PART).map(|()| a[0] == b[0]),
            TypeId::STRING => self.equal_strings(a[0], b[0]),
            _ => self.equal_at(0, ty, a, b),
        }
    }

    #[inline]
    fn equal_strings(&mut self, a: u64, b: u64) -> Result<bool, Fault> {
        let (are_equal, fuel) = self.heap.equal_strings(a, b);
        self.fuel.burn(fuel).map(|()| are_equal)
    }

    fn equal_at(&mut self, depth: u32, ty: TypeId, a: &[u64], b: &[u64]) -> Result<bool, Fault> {
        let types = self.types;
        let heap = self.heap;
        let depth = depth + 1;
        if depth > MAX_VALUE_DEPTH {
            return Err(Fault::endless_value());
        }
        if ty == TypeId::STRING {
            return self.equal_strings(a[0], b[0]);
        }
        self.fuel.burn(FUEL_PER_PART)?;
        match types[ty] {
            Type::Float => Ok(f64::from_bits(a[0]) == f64::from_bits(b[0])),
            Type::Optional(payload) => match (a[types.width(payload)], b[types.width(payload)]) {
                (1, 1) => self.equal_at(depth, payload, a, b),
                (a, b) => Ok(a == b),
            },
            Type::List(element) => {
                let a = heap.slots(a[0]);
                let b = heap.slots(b[0]);
                let stride = types.stride(element);
                let elements = (0..a.len()).step_by(stride).map(|at| (element, at..at + stride));
                Ok(a.len() == b.len() && self.all_equal(depth, elements, a, b)?)
            }
            Type::Map(_, value) => {
                let (ours, theirs) = (heap.map(a[0]), heap.map(b[0]));
                if ours.len() != theirs.len() {
                    return Ok(false);
                }
                for (key, our_value) in ours.entries() {
                    let search = heap.search(types, b[0], key);
                    self.fuel.burn(search.fuel())?;
                    match theirs.found(&search) {
                        Some(their_value) if self.equal_at(depth, value, our_value, their_value)? => {}
                        _ => return Ok(false),
                    }
                }
                Ok(true)
            }
            Type::Struct(id) => {
                let fields = types.fields(&types.structs[id.index()], false).map(|(field, at)| (field.ty, at));
                self.all_equal(depth, fields, heap.slots(a[0]), heap.slots(b[0]))
            }
            Type::Enum(id) => {
                let payload = types.variant(id, a[0]).1;
                Ok(a[0] >> 32 == b[0] >> 32 && self.equal_at(depth, payload, heap.slots(a[0]), heap.slots(b[0]))?)
            }
            _ => match types.members(ty) {
                Some(members) => self.all_equal(depth, types.side_by_side(members.iter().copied()), a, b),
                None => Ok(a[0] == b[0]),
            },
        }
    }

    fn all_equal(
        &mut self,
        depth: u32,
        parts: impl Iterator<Item = (TypeId, std::ops::Range<usize>)>,
        a: &[u64],
        b: &[u64],
    ) -> Result<bool, Fault> {
        for (ty, at) in parts {
            if !self.equal_at(depth, ty, &a[at.clone()], &b[at])? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The order of two values of an ordered type. It is total: NaN comes after every number.
pub(crate) fn order(types: &Types, heap: &Heap, ty: TypeId, a: &[u64], b: &[u64]) -> Ordering {
    match ty {
        TypeId::INT | TypeId::BOOL => (a[0] as i64).cmp(&(b[0] as i64)),
        TypeId::STRING => heap.string(a[0]).cmp(heap.string(b[0])),
        TypeId::FLOAT => {
            let (a, b) = (f64::from_bits(a[0]), f64::from_bits(b[0]));
            a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
        }
        _ => {
            let members = types.side_by_side(types.members(ty).unwrap_or_default().iter().copied());
            let mut orders = members.map(|(member, at)| order(types, heap, member, &a[at.clone()], &b[at]));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        }
    }
}

/// The most fuel that [`order`] can take over this value, whatever the other is.
pub(crate) fn order_fuel(types: &Types, heap: &Heap, ty: TypeId, value: &[u64]) -> usize {
    match types.members(ty) {
        Some(members) => {
            let members = types.side_by_side(members.iter().copied());
            members.fold(2, |sum, (member, at)| sum + order_fuel(types, heap, member, &value[at]))
        }
        None if ty == TypeId::STRING => 4 + heap.string(value[0]).len() / BYTES_PER_FUEL,
        None => 2,
    }
}
