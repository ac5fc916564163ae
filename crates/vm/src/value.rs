//! Whole values as trees, which is how they pass between the heap and the host's data files.

use crate::heap::Access;
use crate::{Color, Fault, FunctionId, Heap, MAX_VALUE_DEPTH, Program, Scalar, Type, TypeId, Types};

/// The most parts in a value that is read as a tree. Shared parts count each time.
const MAX_TREE_PARTS: usize = 1 << 22;

/// A value that owns its parts. Its type is kept apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An int.
    Int(i64),
    /// A float.
    Float(f64),
    /// A bool.
    Bool(bool),
    /// A string.
    String(String),
    /// A color.
    Color(Color),
    /// A name, a function or another value of one slot that only a table explains.
    Handle(u64),
    /// An optional.
    Optional(Option<Box<Value>>),
    /// A list's elements, a struct's fields, or the members of a tuple or a vector.
    Parts(Vec<Value>),
    /// A map's entries.
    Map(Vec<(Value, Value)>),
    /// An enum's tag and payload.
    Variant(u32, Vec<Value>),
    /// A function, the tuple of what it has captured, and the members of that.
    Closure(FunctionId, TypeId, Vec<Value>),
}

impl Value {
    /// The zero, the empty collection or the `none` of a type, if it has one.
    pub fn empty(types: &Types, ty: TypeId) -> Option<Self> {
        Some(match &types[ty] {
            Type::Int | Type::Float | Type::Bool => Self::Handle(0),
            Type::String => Self::String(String::new()),
            Type::Optional(_) => Self::Optional(None),
            Type::List(_) => Self::Parts(Vec::new()),
            Type::Map(..) => Self::Map(Vec::new()),
            _ => Self::Parts(types.members(ty)?.iter().map(|&ty| Self::empty(types, ty)).collect::<Option<_>>()?),
        })
    }

    /// Some value of a type, for a place that must hold one. A function, or a type of over 200 parts, has none.
    pub fn stand_in(program: &Program, ty: TypeId) -> Option<Self> {
        Self::stand_in_within(program, ty, &mut MAX_VALUE_DEPTH.clone())
    }

    fn stand_in_within(program: &Program, ty: TypeId, room: &mut u32) -> Option<Self> {
        *room = room.checked_sub(1)?;
        let types = program.types();
        let mut parts =
            |ty| part_types(types, ty).map(|ty| Self::stand_in_within(program, ty, room)).collect::<Option<_>>();
        Some(match &types[ty] {
            _ if let Some(empty) = Self::empty(types, ty) => empty,
            Type::Color | Type::Fiber => Self::Handle(0),
            Type::Component(_) => Self::Handle(crate::saved_heap::NOBODY),
            Type::Name(kind) => program.names(kind)?.first().map(|_| Self::Handle(0))?,
            Type::Function(..) => return None,
            Type::Enum(id) => {
                let variants = &types.enums[id.index()].variants;
                let tag = variants.iter().position(|&(_, payload)| payload == TypeId::UNIT).unwrap_or(0);
                Self::Variant(tag as u32, parts(variants[tag].1)?)
            }
            _ => Self::Parts(parts(ty)?),
        })
    }
}

/// The types of the parts of a list, a struct, a tuple or a vector. For a list they repeat without end.
fn part_types(types: &Types, ty: TypeId) -> Box<dyn Iterator<Item = TypeId> + '_> {
    match types[ty] {
        Type::List(element) => Box::new(std::iter::repeat(element)),
        Type::Struct(id) => Box::new(types.structs[id.index()].fields.iter().map(|field| field.ty)),
        _ => Box::new(types.members(ty).unwrap_or_default().iter().copied()),
    }
}

impl Heap {
    /// The value of type `ty` at the start of `slots`, as a tree.
    pub fn read(&self, program: &Program, ty: TypeId, slots: &[u64]) -> Result<Value, Fault> {
        self.read_at(program.types(), ty, slots, 0, &mut MAX_TREE_PARTS.clone())
    }

    fn read_at(&self, types: &Types, ty: TypeId, slots: &[u64], depth: u32, room: &mut usize) -> Result<Value, Fault> {
        let size = if ty == TypeId::STRING { 1 + self.string(slots[0]).len() / 32 } else { 1 };
        *room = room.checked_sub(size).filter(|_| depth < MAX_VALUE_DEPTH).ok_or_else(Fault::endless_value)?;
        let mut read = |ty, slots: &[u64]| self.read_at(types, ty, slots, depth + 1, room);
        let mut parts = |ty, slots: &[u64]| {
            types.side_by_side(part_types(types, ty)).map(|(part, at)| read(part, &slots[at])).collect::<Result<_, _>>()
        };
        Ok(match types[ty] {
            Type::Int => Value::Int(slots[0] as i64),
            Type::Float => Value::Float(f64::from_bits(slots[0])),
            Type::Bool => Value::Bool(slots[0] != 0),
            Type::String => Value::String(self.string(slots[0]).into()),
            Type::Color => Value::Color(Color::from_slot(slots[0])),
            Type::Optional(payload) if slots[types.width(payload)] == 0 => Value::Optional(None),
            Type::Optional(payload) => Value::Optional(Some(Box::new(read(payload, slots)?))),
            Type::List(element) => {
                let elements = self.slots(slots[0]).chunks_exact(types.stride(element));
                Value::Parts(elements.map(|slots| read(element, slots)).collect::<Result<_, _>>()?)
            }
            Type::Map(key, value) => {
                let entries =
                    self.map(slots[0]).entries().map(|entry| Ok((read(key, entry.0)?, read(value, entry.1)?)));
                Value::Map(entries.collect::<Result<_, Fault>>()?)
            }
            Type::Struct(_) => Value::Parts(parts(ty, self.slots(slots[0]))?),
            Type::Enum(id) => {
                let tag = (slots[0] >> 32) as u32;
                Value::Variant(tag, parts(types.enums[id.index()].variants[tag as usize].1, self.slots(slots[0]))?)
            }
            Type::Function(..) if slots[0] as u32 != 0 => {
                let layout = self.layout(slots[0]);
                Value::Closure(FunctionId::of_value(slots[0]), layout, parts(layout, self.slots(slots[0]))?)
            }
            _ if types.members(ty).is_some() => Value::Parts(parts(ty, slots)?),
            _ => Value::Handle(slots[0]),
        })
    }

    /// Appends to `out` the slots of `value`, which must be of type `ty`. It is not [touched](Self::is_touched) yet.
    pub fn write(&mut self, types: &Types, ty: TypeId, value: &Value, out: &mut Vec<u64>) -> Result<(), Fault> {
        let slot = match (value, &types[ty]) {
            (Value::Int(value), _) => value.to_slot(),
            (Value::Float(value), _) => value.to_slot(),
            (Value::Bool(value), _) => value.to_slot(),
            (Value::Color(value), _) => value.to_slot(),
            (Value::Handle(slot), _) => *slot,
            (Value::String(text), _) => self.new_string(text)?,
            (Value::Optional(Some(value)), _) => self.write(types, crate::inner(types, ty), value, out).map(|()| 1)?,
            (Value::Optional(None), _) => {
                out.resize(out.len() + types.width(ty) - 1, 0);
                0
            }
            (Value::Parts(parts), Type::List(_) | Type::Struct(_)) => self.write_object(types, ty, parts)?,
            (Value::Parts(parts), _) => {
                return part_types(types, ty).zip(parts).try_for_each(|(ty, part)| self.write(types, ty, part, out));
            }
            (Value::Variant(tag, parts), Type::Enum(id)) => {
                let payload = types.enums[id.index()].variants[*tag as usize].1;
                u64::from(*tag) << 32 | if parts.is_empty() { 0 } else { self.write_object(types, payload, parts)? }
            }
            (Value::Closure(function, layout, parts), _) => {
                function.to_value() | self.write_object(types, *layout, parts)?
            }
            (Value::Map(entries), &Type::Map(key_type, value_type)) => {
                let map = self.new_map(types, ty)?;
                for (key, value) in entries {
                    let mut slots = Vec::new();
                    self.write(types, key_type, key, &mut slots)?;
                    self.write(types, value_type, value, &mut slots)?;
                    let (key, value) = slots.split_at(types.width(key_type));
                    self.store(types, map, key, value)?;
                }
                self.set_access(types, ty, map, Access::Untouched);
                map
            }
            (Value::Variant(..) | Value::Map(_), _) => return Err(Fault::new("a value does not fit its type")),
        };
        out.push(slot);
        Ok(())
    }

    fn write_object(&mut self, types: &Types, layout: TypeId, parts: &[Value]) -> Result<u64, Fault> {
        let mut slots = Vec::new();
        for (ty, part) in part_types(types, layout).zip(parts) {
            self.write(types, ty, part, &mut slots)?;
            if matches!(types[layout], Type::List(_)) && types.width(ty) == 0 {
                slots.push(0);
            }
        }
        self.new_object(layout, &slots).inspect(|&object| self.set_access(types, layout, object, Access::Untouched))
    }
}
