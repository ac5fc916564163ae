//! Following the references in values, and freezing all that they lead to.

use crate::{Heap, Type, TypeId, Types};

impl Heap {
    /// Makes a value, and everything that it refers to, refuse changes.
    pub fn freeze(&mut self, types: &Types, ty: TypeId, slots: &[u64]) {
        let mut pending = Vec::new();
        references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot)));
        while let Some((ty, slot)) = pending.pop() {
            if ty != TypeId::STRING && !self.is_frozen(types, ty, slot) {
                self.freeze_one(types, ty, slot);
                self.contents(types, ty, slot, |ty, slots| {
                    references(types, ty, slots, &mut |ty, slot| pending.push((ty, slot)))
                });
            }
        }
    }

    /// Whether what a reference of type `ty` leads to refuses changes.
    pub(crate) fn is_frozen(&self, types: &Types, ty: TypeId, reference: u64) -> bool {
        if let Type::Map(..) = types[ty] { self.map(reference).frozen } else { self.object(reference).frozen }
    }

    /// Makes it so, but not what it refers to.
    pub(crate) fn freeze_one(&mut self, types: &Types, ty: TypeId, reference: u64) {
        match types[ty] {
            Type::Map(..) => *self.map_frozen(reference) = true,
            _ => self.objects.items[reference as u32 as usize].frozen = true,
        }
    }

    /// Visits the elements, entries, fields or payload that a reference of type `ty` leads to.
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
            _ => visit(self.object(reference).layout, self.slots(reference)),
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
