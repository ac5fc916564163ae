//! Rust values to and from slots, for natives, for calls from a host and for components that are written in Rust.
//!
//! A value is written over the one that its place had. An object whose contents come out the same is kept, and any other
//! is replaced and never changed. So an idle handler makes no garbage, and none can alter what scripts share or freeze.

mod closures;
mod offsets;
mod schema;
mod values;

pub use self::closures::NativeFn;
pub use self::offsets::{FieldOffset, InPlace};
pub use self::schema::{Definition, Member, RustType, Schema, Variant, WriteDefault, default_slots};

use smallvec::SmallVec;

use crate::{Fault, Fuel, Heap, MAX_VALUE_DEPTH, Program, Type, TypeId, TypePattern, Types};

type ReadDirect<T> = fn(&[u64]) -> T;
type WriteDirect<T> = fn(T) -> Result<u64, Fault>;

/// A Rust type that has a Spell type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a game's state",
    note = "give it `#[derive(runewheel::Data)]`, or wrap it in `runewheel::Serde`"
)]
#[doc(hidden)]
pub trait Typed: Sized {
    /// How many slots a value takes.
    const WIDTH: usize = 1;

    /// The Spell type. `schema` gains each struct and enum that is part of it.
    fn declare_pattern(schema: &mut Schema) -> TypePattern;
}

/// A Rust value that can be read from slots.
#[doc(hidden)]
pub trait FromSlots: Typed {
    /// `Self`, borrowing from the heap.
    type Item<'a>;

    /// How to read the value without the heap, if it can be.
    const READ_DIRECT: Option<ReadDirect<Self>> = None;

    /// Reads the value at the start of `slots`.
    fn read_slots<'a>(slots: &[u64], source: &mut Source<'a>) -> Result<Self::Item<'a>, Fault>;
}

/// A Rust value that can be written to slots.
#[doc(hidden)]
pub trait IntoSlots: Typed {
    /// How to make the value's only slot without the heap, if it can be. A value with no slots gives any.
    const WRITE_DIRECT: Option<WriteDirect<Self>> = None;

    /// Writes the value to exactly its own `slots`, which hold an earlier value of type `ty` or zeros.
    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault>;

    /// The fault that a native means by returning this value, if it is an `Err`.
    #[inline]
    fn slot_error(&self) -> Option<Fault> {
        None
    }
}

/// A type whose values can be part of a game: in a component, an event, or a call of a native.
///
/// | Rust | Spell |
/// |---|---|
/// | `bool`, any integer, `f32` and `f64`, `String` | `bool`, `int`, `float`, `string` |
/// | `Vec2`, `Vec3`, `Color` | `vec2`, `vec3`, `color` |
/// | `Actor`, `Breed`, `Image` and the other names | `Actor`, `Breed`, `Image` and so on |
/// | `Option<T>`, `Vec<T>` and `[T; N]`, `BTreeMap<K, V>`, a tuple of up to six | `T?`, `[T]`, `{K: V}`, a tuple |
/// | A struct or an enum with `#[derive(Data)]` | A struct or an enum of that name |
/// | `Serde<T>` | `string` |
///
/// Derive it; its methods are not public. A value that does not fit, such as 300 for a `u8`, is a fault.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a game's state",
    note = "give it `#[derive(runewheel::Data)]`, or wrap it in `runewheel::Serde`"
)]
pub trait Data: for<'a> FromSlots<Item<'a> = Self> + IntoSlots + 'static {}

/// A struct with `#[derive(Data)]`. It can be a component or an event.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a struct with `#[derive(runewheel::Data)]`")]
pub trait Record: Data {
    #[doc(hidden)]
    const NAME: &'static str;
    /// What scripts call the type when it is a value, and not a component.
    #[doc(hidden)]
    const STRUCT_NAME: &'static str;
    #[doc(hidden)]
    const FORMER_NAMES: &'static [&'static str];
    #[doc(hidden)]
    const SLOTS: usize;
    /// The function that makes the struct's default, if it has `#[data(default)]`.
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

/// A tuple of the arguments of a call.
pub trait Arguments: Typed {
    /// Writes the members, which are of these types, side by side to `slots`.
    fn write_each(&self, members: &[TypeId], slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault>;
}

/// A value that is one slot and refers to nothing.
#[doc(hidden)]
pub trait Scalar: Copy + 'static {
    /// The scalar's Spell type.
    const PATTERN: TypePattern;

    /// The value in a slot.
    fn from_slot(slot: u64) -> Self;

    /// The slot of a value.
    fn to_slot(self) -> u64;
}

/// The element type of a list, or the payload type of an optional.
pub fn inner(types: &Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::List(inner) | Type::Optional(inner) => inner,
        _ => unreachable!("linking matched the type to a list or an optional"),
    }
}

/// Where values are read from. Scripts can make them endless, so reading costs fuel and has a depth.
pub struct Source<'a> {
    /// The program whose types the values have.
    pub program: &'a Program,
    pub(crate) heap: &'a Heap,
    /// The fuel that is left.
    pub fuel: Fuel,
    depth: u32,
}

impl<'a> Source<'a> {
    /// Starts to read with this much fuel.
    #[inline]
    pub fn new(program: &'a Program, heap: &'a Heap, fuel: Fuel) -> Self {
        Self { program, heap, fuel, depth: 0 }
    }

    /// Reads the first of some values that lie side by side, and steps past it.
    #[inline]
    pub fn take<T: FromSlots>(&mut self, slots: &mut &[u64]) -> Result<T::Item<'a>, Fault> {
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
    pub(crate) fn inside<T>(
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
    /// The program whose types the values have.
    pub program: &'a Program,
    /// The heap that strings, lists and structs are allocated in.
    pub heap: &'a mut Heap,
}

impl Sink<'_> {
    /// Writes the first of some values that lie side by side, and steps past it.
    #[inline]
    pub fn put<T: IntoSlots>(&mut self, value: &T, ty: TypeId, slots: &mut &mut [u64]) -> Result<(), Fault> {
        let own;
        (own, *slots) = std::mem::take(slots).split_at_mut(T::WIDTH);
        value.write_slots(ty, own, self)
    }

    /// Makes `reference` lead to an object of `len` slots, as `fill` leaves them.
    pub(crate) fn object(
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

    /// Writes a struct of type `ty`.
    pub fn record<T: Record>(&mut self, value: &T, ty: TypeId, slots: &mut [u64]) -> Result<(), Fault> {
        let types = self.program.types();
        let Type::Struct(id) = types[ty] else { unreachable!("it was declared as a struct") };
        let fields = &types.structs[id.index()].fields;
        self.object(ty, T::SLOTS, &mut slots[0], |slots, sink| value.write_fields(|at| fields[at].ty, slots, sink))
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
