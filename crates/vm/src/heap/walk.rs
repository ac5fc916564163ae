//! Following the references in values, to freeze all that they lead to or to ask whether any of it has changed.

use super::Access;
use crate::{Heap, Type, TypeId, Types};

impl Heap {
    /// Makes a value, and everything that it refers to, refuse changes.
    pub fn freeze(&mut self, types: &Types, ty: TypeId, slots: &[u64]) {
        self.restrict(types, ty, slots, Access::Frozen);
    }

    /// Makes a value count as unchanged from now on, as one from [`write`](Self::write) does.
    pub fn mark_untouched(&mut self, types: &Types, ty: TypeId, slots: &[u64]) {
        self.restrict(types, ty, slots, Access::Untouched);
    }

    fn restrict(&mut self, types: &Types, ty: TypeId, slots: &[u64], access: Access) {
        let mut pending = Vec::new();
        references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot)));
        while let Some((ty, slot)) = pending.pop() {
            if ty != TypeId::STRING && ![access, Access::Frozen].contains(&self.access(types, ty, slot)) {
                self.set_access(types, ty, slot, access);
                self.contents(types, ty, slot, |ty, slots| {
                    references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot)))
                });
            }
        }
    }

    /// Whether anything that a value refers to was made by a script, or has been changed since it was marked untouched.
    pub fn is_touched(&self, types: &Types, ty: TypeId, slots: &[u64]) -> bool {
        let mut is_touched = false;
        // What is untouched is still the tree that the host's data gave, so the recursion ends.
        references(types, ty, slots, &mut |ty, slot| match ty {
            _ if is_touched || ty == TypeId::STRING => {}
            _ => match self.access(types, ty, slot) {
                Access::Open | Access::Scratch => is_touched = true,
                Access::Untouched => {
                    self.contents(types, ty, slot, |ty, slots| is_touched |= self.is_touched(types, ty, slots))
                }
                Access::Frozen => {}
            },
        });
        is_touched
    }

    /// Whether what a reference of type `ty` leads to refuses changes.
    pub(crate) fn is_frozen(&self, types: &Types, ty: TypeId, reference: u64) -> bool {
        self.access(types, ty, reference) == Access::Frozen
    }

    fn access(&self, types: &Types, ty: TypeId, reference: u64) -> Access {
        if let Type::Map(..) = types[ty] { self.map(reference).access } else { self.objects.header(reference).access }
    }

    /// Sets the access of one object or map, but not of what it refers to.
    pub(crate) fn set_access(&mut self, types: &Types, ty: TypeId, reference: u64, access: Access) {
        match types[ty] {
            Type::Map(..) => self.maps.items[reference as usize].access = access,
            _ => self.objects.header_mut(reference).access = access,
        }
    }

    /// Visits the elements, entries, fields, payload or captures that a reference of type `ty` leads to.
    #[inline]
    pub(crate) fn contents(&self, types: &Types, ty: TypeId, reference: u64, mut visit: impl FnMut(TypeId, &[u64])) {
        match types[ty] {
            Type::List(element) => {
                self.slots(reference).chunks_exact(types.stride(element)).for_each(|it| visit(element, it))
            }
            Type::Map(key, value) => self.map(reference).entries().for_each(|entry| {
                visit(key, entry.0);
                visit(value, entry.1);
            }),
            Type::Struct(id) => {
                let slots = self.slots(reference);
                types.fields(&types.structs[id.index()], false).for_each(|(field, at)| visit(field.ty, &slots[at]));
            }
            _ => visit(self.layout(reference), self.slots(reference)),
        }
    }
}

/// Visits the references in a value itself, each with its type.
pub(crate) fn references(types: &Types, ty: TypeId, slots: &[u64], visit: &mut impl FnMut(TypeId, u64)) {
    match (&types[ty], types.members(ty)) {
        _ if !types.holds_references(ty) => {}
        // The slots of `none` are zeros, which refer to nothing.
        (&Type::Optional(payload), _) => references(types, payload, slots, visit),
        (_, Some(members)) => {
            types
                .side_by_side(members.iter().copied())
                .for_each(|(member, at)| references(types, member, &slots[at], visit));
        }
        _ if slots[0] as u32 == 0 => {}
        _ => visit(ty, slots[0]),
    }
}
