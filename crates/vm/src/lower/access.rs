//! Making values, and reaching into them: members, fields, elements and globals.

use std::ops::Range;

use super::{Lowering, Operand, Source, Verified, look_up};
use crate::code::{Instr, Reg};
use crate::program::FunctionValue;
use crate::{ComponentId, FunctionId, GlobalId, Op, Type, TypeId};

/// A field, or a member of one.
struct Place {
    owner: TypeId,
    /// The component that has the field, or `None` in a struct.
    component: Option<ComponentId>,
    constant: bool,
    ty: TypeId,
    slots: Range<usize>,
}

impl Lowering<'_, '_> {
    pub(super) fn load_global(&mut self, id: GlobalId) -> Verified {
        let ty = look_up(self.globals, id.0, "global")?.ty;
        for (dst, at) in (self.top()..).zip(self.links.global_slots[id.index()]..).take(self.types.stride(ty)) {
            self.emit(Instr::LoadGlobal { dst, at });
        }
        self.push_result(ty)
    }

    pub(super) fn store_global(&mut self, id: GlobalId) -> Verified {
        let global = look_up(self.globals, id.0, "global")?;
        if global.constant {
            return Err("a constant cannot be set".into());
        }
        let first = self.pop_run(global.ty)?;
        for (src, at) in (first..).zip(self.links.global_slots[id.index()]..).take(self.types.stride(global.ty)) {
            self.emit(Instr::StoreGlobal { src, at });
        }
        Ok(())
    }

    pub(super) fn pack(&mut self, ty: TypeId) -> Verified {
        match (self.known(ty)?, self.types.members(ty).map(<[_]>::to_vec)) {
            (Type::Optional(payload), _) => self.gather(&[payload], ty, Some(Source::Const(1))),
            (_, Some(members)) => self.gather(&members, ty, None),
            _ => self.mismatch("a type with members", ty),
        }
    }

    /// Joins values of these types, and perhaps one more slot, into one value.
    pub(super) fn gather(&mut self, members: &[TypeId], ty: TypeId, last: Option<Source>) -> Verified {
        let operands = self.pop_detached(members.len())?;
        members.iter().zip(&operands).try_for_each(|(&member, operand)| self.expect(member, operand.ty))?;
        self.push(Operand { ty, sources: operands.into_iter().flat_map(|it| it.sources).chain(last).collect() })
    }

    fn locate_member(&self, ty: TypeId, member: u32) -> Verified<(TypeId, Range<usize>)> {
        let members = self.types.members(ty).unwrap_or_default().iter().copied();
        let found = self.types.side_by_side(members).nth(member as usize);
        found.ok_or_else(|| format!("{} has no such member", self.types.name(ty)))
    }

    pub(super) fn member(&mut self, member: u32) -> Verified {
        let whole = self.pop()?;
        let (ty, slots) = self.locate_member(whole.ty, member)?;
        self.push(Operand { ty, sources: whole.sources[slots].into() })
    }

    pub(super) fn with(&mut self, member: u32) -> Verified {
        let [whole, value] = &mut self.pop_detached(2)?[..] else { unreachable!("two were popped") };
        let (ty, slots) = self.locate_member(whole.ty, member)?;
        self.expect(ty, value.ty)?;
        whole.sources[slots].copy_from_slice(&value.sources);
        self.push(whole.clone())
    }

    pub(super) fn new_struct(&mut self, ty: TypeId) -> Verified {
        let Type::Struct(id) = self.known(ty)? else { return self.mismatch("a struct", ty) };
        let fields: Vec<_> = self.types.structs[id.index()].fields.iter().map(|field| field.ty).collect();
        self.new_object(&fields, ty, 0)?;
        self.push_result(ty)
    }

    fn payload_type(&self, ty: TypeId, tag: u32) -> Verified<TypeId> {
        let Type::Enum(id) = self.known(ty)? else { return self.mismatch("an enum", ty) };
        Ok(look_up(&self.types.enums[id.index()].variants, tag, "variant")?.1)
    }

    pub(super) fn new_variant(&mut self, ty: TypeId, tag: u32) -> Verified {
        let payload = self.payload_type(ty, tag)?;
        if payload == TypeId::UNIT {
            return self.constant(ty, u64::from(tag) << 32);
        }
        let members = self.types.members(payload).unwrap_or_default().to_vec();
        self.new_object(&members, payload, tag)?;
        self.push_result(ty)
    }

    pub(super) fn closure(&mut self, id: FunctionId, ty: TypeId) -> Verified {
        let function = look_up(self.functions, id.0, "function")?;
        let Type::Function(params, result) = self.known(ty)? else { return self.mismatch("a function", ty) };
        let all = Vec::from_iter(function.params.iter().map(|&(_, ty)| ty));
        let members = all.strip_prefix(&params[..]).filter(|rest| !rest.is_empty() && result == function.result);
        let members = members.ok_or("the closure does not have that type")?;
        let captures = self.types.intern(Type::Tuple(members.to_vec()));
        if self.types.is_oversized(captures) {
            return Err("this closure captures too much; put some into a struct".into());
        }
        self.out.values.insert(id, FunctionValue { ty, captures });
        self.new_object(members, captures, id.0)?;
        self.push_result(ty)
    }

    fn new_object(&mut self, members: &[TypeId], layout: TypeId, tag: u32) -> Verified {
        let top = self.top();
        let base = self.pop_arguments(members.iter().copied())?;
        self.emit(Instr::NewObject { base, width: top - base, layout, tag });
        Ok(())
    }

    pub(super) fn tag(&mut self) -> Verified {
        let ty = self.peek(0)?;
        self.payload_type(ty, 0)?;
        let lhs = self.pop_reg(ty)?;
        self.compute(TypeId::INT, |dst| Instr::ShiftRight { dst, lhs, bits: 32 })
    }

    pub(super) fn payload(&mut self, tag: u32) -> Verified {
        let ty = self.peek(0)?;
        let payload = self.payload_type(ty, tag)?;
        let src = self.pop_reg(ty)?;
        self.emit(Instr::ExpectTag { src, tag });
        let (ty, slots) = self.narrow(payload, 0..self.types.width(payload))?;
        self.get_slots(src, ty, slots)
    }

    /// Reads only one member of a value, if that is all that the next instruction keeps.
    fn narrow(&mut self, ty: TypeId, slots: Range<usize>) -> Verified<(TypeId, Range<usize>)> {
        match self.fuse(|next| if let Op::Member(member) = next { Some(member) } else { None }) {
            Some(member) => self.within(ty, slots, member),
            None => Ok((ty, slots)),
        }
    }

    fn within(&self, ty: TypeId, slots: Range<usize>, member: u32) -> Verified<(TypeId, Range<usize>)> {
        let (ty, inner) = self.locate_member(ty, member)?;
        Ok((ty, slots.start + inner.start..slots.start + inner.end))
    }

    fn get_slots(&mut self, object: Reg, ty: TypeId, slots: Range<usize>) -> Verified {
        let (at, width) = (slots.start as u16, slots.len() as u16);
        self.compute(ty, |dst| match width {
            1 => Instr::GetSlot { dst, object, at },
            _ => Instr::GetSlotWide { dst, object, at, width },
        })
    }

    /// A field of the value at the top of the stack.
    fn place(&self, field: u32) -> Verified<Place> {
        let owner = self.peek(0)?;
        let (record, component) = match self.types[owner] {
            Type::Struct(id) => (&self.types.structs[id.index()], None),
            Type::Component(id) => (&self.types.components[id.index()], Some(id)),
            _ => return self.mismatch("a struct or a component", owner),
        };
        let &crate::Field { ty, constant, .. } = look_up(&record.fields, field, "field")?;
        Ok(Place { owner, component, constant, ty, slots: self.types.slots(record, field as usize) })
    }

    pub(super) fn get_field(&mut self, field: u32) -> Verified {
        let place = self.place(field)?;
        let (ty, slots) = self.narrow(place.ty, place.slots)?;
        let owner = self.pop_reg(place.owner)?;
        let Some(component) = place.component else { return self.get_slots(owner, ty, slots) };
        let (at, width) = (slots.start as u16, slots.len() as u16);
        self.compute(ty, |dst| match width {
            _ if place.constant => Instr::GetConstant { dst, owner, component, at, width },
            1 => Instr::GetField { dst, owner, component, at },
            2 => Instr::GetFieldPair { dst, owner, component, at },
            _ => Instr::GetFieldWide { dst, owner, component, at, width },
        })
    }

    pub(super) fn set_field(&mut self, field: u32, member: Option<u32>) -> Verified {
        let place = self.place(field)?;
        if place.constant {
            return Err("a constant cannot be set".into());
        }
        let (ty, slots) = match member {
            Some(member) => self.within(place.ty, place.slots, member)?,
            None => (place.ty, place.slots),
        };
        let owner = self.pop_reg(place.owner)?;
        let src = self.pop_run(ty)?;
        let (at, width) = (slots.start as u16, slots.len() as u16);
        self.emit(match (place.component, width) {
            (Some(component), 1) => Instr::SetField { src, owner, component, at },
            (Some(component), 2) => Instr::SetFieldPair { src, owner, component, at },
            (Some(component), _) => Instr::SetFieldWide { src, owner, component, at, width },
            (None, 1) => Instr::SetSlot { src, object: owner, at },
            (None, _) => Instr::SetSlotWide { src, object: owner, at, width },
        });
        Ok(())
    }

    pub(super) fn sibling(&mut self, component: ComponentId) -> Verified {
        let Operand { ty, sources } = self.pop()?;
        let Type::Component(_) = self.types[ty] else { return self.mismatch("a component", ty) };
        let ty = self.types.find(&Type::Component(component)).ok_or("there is no such component")?;
        self.push(Operand { ty, sources })
    }

    pub(super) fn element(&self, list: TypeId) -> Verified<TypeId> {
        if let Type::List(element) = self.known(list)? { Ok(element) } else { self.mismatch("a list", list) }
    }

    pub(super) fn new_list(&mut self, layout: TypeId) -> Verified {
        let width = self.types.stride(self.element(layout)?) as u16;
        let len = self.pop_reg(TypeId::INT)?;
        self.compute(layout, |dst| Instr::NewList { dst, len, width, layout })
    }

    pub(super) fn len(&mut self) -> Verified {
        let ty = self.peek(0)?;
        let stride = self.types.stride(self.element(ty)?);
        let (list, dst) = (self.pop_reg(ty)?, self.top());
        self.emit(Instr::Len { dst, list });
        if let Some(rhs) = std::num::NonZeroU32::new(stride as u32).filter(|_| stride > 1) {
            self.emit(Instr::DivIntImm { dst, lhs: dst, rhs });
        }
        self.push_result(TypeId::INT)
    }

    /// Pops a list's element into as many consecutive registers as its stride.
    fn pop_element(&mut self, element: TypeId) -> Verified<(Reg, u16)> {
        // An element without slots stores whatever is in the register at the top, and nothing ever reads it.
        Ok((self.pop_run(element)?, self.types.stride(element) as u16))
    }

    pub(super) fn append(&mut self, keep_list: bool) -> Verified {
        let ty = self.peek(1)?;
        let (src, width) = self.pop_element(self.element(ty)?)?;
        let list = self.pop_reg(ty)?;
        self.emit(if width == 1 { Instr::Append { src, list } } else { Instr::AppendWide { src, list, width } });
        if keep_list { self.push(Operand { ty, sources: smallvec::smallvec![Source::Reg(list)] }) } else { Ok(()) }
    }

    pub(super) fn get_index(&mut self) -> Verified {
        let ty = self.peek(1)?;
        let element = self.element(ty)?;
        let index = self.pop_reg(TypeId::INT)?;
        let list = self.pop_reg(ty)?;
        let width = self.types.stride(element) as u16;
        self.compute(element, |dst| match width {
            1 => Instr::GetIndex { dst, list, index },
            _ => Instr::GetIndexWide { dst, list, index, width },
        })
    }

    pub(super) fn set_index(&mut self) -> Verified {
        let ty = self.peek(1)?;
        let element = self.element(ty)?;
        let index = self.pop_reg(TypeId::INT)?;
        let list = self.pop_reg(ty)?;
        let instr = match self.types.width(element) {
            1 => match self.pop_scalar(element)? {
                Source::Reg(src) => Instr::SetIndex { src, list, index },
                Source::Const(bits) => Instr::SetIndexImm { bits, list, index },
            },
            _ => {
                let (src, width) = self.pop_element(element)?;
                Instr::SetIndexWide { src, list, index, width }
            }
        };
        self.emit(instr);
        Ok(())
    }
}
