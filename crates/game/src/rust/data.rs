//! Rust values to and from slots.
//!
//! A value is written over the one that its place had. An object whose contents come out the same is kept, and any other
//! is replaced and never changed. So an idle handler makes no garbage, and none can alter what scripts share or freeze.

use runewheel_vm::{Fault, Fuel, Heap, MAX_VALUE_DEPTH, Program, Shape, Type, TypeId};
use smallvec::SmallVec;

use super::{Member, Schema};

/// A type whose values can be part of a game: in a component, an event, or a call of a native.
///
/// | Rust | Spell |
/// |---|---|
/// | `bool`, any integer, `f32` and `f64`, `String` | `bool`, `int`, `float`, `string` |
/// | `Vec2`, `Vec3`, `Color` | `vec2`, `vec3`, `color` |
/// | [`Actor`](super::Actor), [`Breed`](super::Breed), [`Image`](super::Image) | The same |
/// | `Option<T>`, `Vec<T>` and `[T; N]`, `BTreeMap<K, V>`, a tuple of up to four | `T?`, `[T]`, `{K: V}`, a tuple |
/// | A struct or an enum with `#[derive(Data)]` | One of the same name |
/// | [`Serde<T>`](super::Serde) | `string` |
///
/// Derive it; its methods are not public. A value that does not fit, such as 300 for a `u8`, is a fault.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a game's state",
    note = "give it `#[derive(runewheel::Data)]`, or wrap it in `runewheel::Serde`"
)]
pub trait Data: Sized + 'static {
    #[doc(hidden)]
    const WIDTH: usize = 1;

    #[doc(hidden)]
    fn declare_shape(schema: &mut Schema) -> Shape;

    #[doc(hidden)]
    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault>;

    /// `slots` are exactly its own, and hold an earlier value of type `ty` or zeros.
    #[doc(hidden)]
    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault>;
}

/// A struct with `#[derive(Data)]`. It can be a component or an event.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a struct with `#[derive(runewheel::Data)]`")]
pub trait Record: Sized + 'static {
    #[doc(hidden)]
    const NAME: &'static str;
    #[doc(hidden)]
    const FORMER_NAMES: &'static [&'static str];
    #[doc(hidden)]
    const SLOTS: usize;
    /// With `#[data(default)]`.
    #[doc(hidden)]
    const DEFAULT: Option<fn() -> Self>;

    #[doc(hidden)]
    fn members(schema: &mut Schema) -> Vec<Member>;

    #[doc(hidden)]
    fn read_fields(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault>;

    #[doc(hidden)]
    fn write_fields(
        &self,
        types: impl Fn(usize) -> TypeId,
        slots: &mut [u64],
        sink: &mut Sink<'_>,
    ) -> Result<(), Fault>;
}

#[diagnostic::do_not_recommend]
impl<T: Record> Data for T {
    fn declare_shape(schema: &mut Schema) -> Shape {
        schema.record::<T>()
    }

    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        source.object(slots[0], T::read_fields)
    }

    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        let types = sink.program.types();
        let Type::Struct(id) = types[ty] else { unreachable!("it was declared as a struct") };
        let fields = &types.structs[id.index()].fields;
        sink.object(ty, T::SLOTS, &mut slots[0], |slots, sink| self.write_fields(|at| fields[at].ty, slots, sink))
    }
}

/// Where values are read from. Scripts can make them endless, so reading costs fuel and has a depth.
pub struct Source<'a> {
    pub(super) program: &'a Program,
    pub(super) heap: &'a Heap,
    pub(super) fuel: Fuel,
    depth: u32,
}

impl<'a> Source<'a> {
    #[inline]
    pub(super) fn new(program: &'a Program, heap: &'a Heap, fuel: Fuel) -> Self {
        Self { program, heap, fuel, depth: 0 }
    }

    /// Reads the first of some values that lie side by side, and steps past it.
    #[inline]
    pub fn take<T: Data>(&mut self, slots: &mut &[u64]) -> Result<T, Fault> {
        let own;
        (own, *slots) = slots.split_at(T::WIDTH);
        T::read_slots(own, self)
    }

    /// Reads the slots that a reference leads to.
    #[inline]
    pub fn object<T>(
        &mut self,
        reference: u64,
        read: impl FnOnce(&[u64], &mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let slots = self.heap.slots(reference);
        self.inside(slots.len(), |source| read(slots, source))
    }

    #[inline]
    pub(super) fn inside<T>(
        &mut self,
        size: usize,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.fuel.burn(size)?;
        if self.depth >= MAX_VALUE_DEPTH {
            return Err(Fault::endless_value());
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }
}

/// Where values are written to.
pub struct Sink<'a> {
    pub(super) program: &'a Program,
    pub(super) heap: &'a mut Heap,
}

impl Sink<'_> {
    /// Writes the first of some values that lie side by side, and steps past it.
    #[inline]
    pub fn put<T: Data>(&mut self, value: &T, ty: TypeId, slots: &mut &mut [u64]) -> Result<(), Fault> {
        let own;
        (own, *slots) = std::mem::take(slots).split_at_mut(T::WIDTH);
        value.write_slots(ty, own, self)
    }

    /// Makes `reference` lead to an object of `len` slots, as `fill` leaves them.
    pub(super) fn object(
        &mut self,
        layout: TypeId,
        len: usize,
        reference: &mut u64,
        fill: impl FnOnce(&mut [u64], &mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut slots = SmallVec::<[u64; 16]>::from_slice(self.heap.slots(*reference));
        slots.resize(len, 0);
        fill(&mut slots, self)?;
        if *reference == 0 || *self.heap.slots(*reference) != *slots {
            *reference = self.heap.new_object(layout, &slots)?;
        }
        Ok(())
    }

    /// Writes a variant of the enum `ty`. `fill` is given the types of its values.
    pub fn variant(
        &mut self,
        ty: TypeId,
        tag: u64,
        slots: &mut [u64],
        fill: impl FnOnce(&[TypeId], &mut [u64], &mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let types = self.program.types();
        let Type::Enum(id) = types[ty] else { unreachable!("it was declared as an enum") };
        let payload = types.enums[id.index()].variants[tag as usize].1;
        let mut reference = if slots[0] >> 32 == tag { u64::from(slots[0] as u32) } else { 0 };
        if payload != TypeId::UNIT {
            let members = types.members(payload).unwrap_or_default();
            self.object(payload, types.width(payload), &mut reference, |slots, sink| fill(members, slots, sink))?;
        }
        slots[0] = tag << 32 | reference;
        Ok(())
    }
}
