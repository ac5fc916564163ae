//! Passes Rust values to and from slots, so that a native can be an ordinary closure.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::native::{Body, DIRECT_SLOTS};
use crate::{Color, Effect, Fault, Heap, Host, Shape, Type, TypeId, Types};

/// Reading this many bytes of text costs one fuel.
pub(crate) const BYTES_PER_FUEL: usize = 4;

type ReadDirect<T> = fn(&[u64]) -> T;
type WriteDirect<T> = fn(T) -> Result<u64, Fault>;

/// A Rust type that has a Spell type.
pub trait Typed: Sized {
    /// How many slots it takes.
    const WIDTH: usize = 1;

    /// Its Spell type.
    fn shape() -> Shape;
}

/// A Rust value that can be read from slots.
pub trait FromSlots: Typed {
    /// `Self`, borrowing from the heap.
    type Item<'a>;

    /// How to read the value without the heap, if it can be.
    const READ_DIRECT: Option<ReadDirect<Self>> = None;

    /// Reads the value at the start of `slots`.
    fn read<'a>(slots: &[u64], heap: &'a Heap) -> Self::Item<'a>;

    /// The fuel that a native is charged for being given the value.
    fn fuel(_slots: &[u64], _heap: &Heap) -> usize {
        0
    }
}

/// A Rust value that can be written to slots.
pub trait IntoSlots: Typed {
    /// How to make the value's only slot without the heap, if it can be. A value with no slots gives any.
    const WRITE_DIRECT: Option<WriteDirect<Self>> = None;

    /// Writes the value, which is of type `ty`, at the start of `slots`.
    fn write(self, ty: TypeId, slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault>;
}

/// A tuple of the arguments of a call.
pub trait Arguments: Typed {
    /// Writes the members, which are of these types, side by side at the start of `slots`.
    fn write_each(self, members: &[TypeId], slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault>;
}

/// A value that is one slot and refers to nothing.
pub trait Scalar: Copy + 'static {
    /// Its Spell type.
    const SHAPE: Shape;

    /// The value in a slot.
    fn from_slot(slot: u64) -> Self;

    /// The slot of a value.
    fn to_slot(self) -> u64;
}

macro_rules! scalars {
    ($($rust:ty: $basic:ident, $from:expr, $to:expr;)*) => {$(
        impl Scalar for $rust {
            const SHAPE: Shape = Shape::Basic(TypeId::$basic);

            #[inline]
            fn from_slot(slot: u64) -> Self {
                $from(slot)
            }

            #[inline]
            fn to_slot(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

scalars! {
    i64: INT, u64::cast_signed, i64::cast_unsigned;
    f64: FLOAT, f64::from_bits, f64::to_bits;
    bool: BOOL, |slot| slot != 0, u64::from;
    Color: COLOR, |slot| Color((slot as u32).to_be_bytes()), |color: Color| u32::from_be_bytes(color.0).into();
}

impl<T: Scalar> Typed for T {
    fn shape() -> Shape {
        T::SHAPE
    }
}

impl<T: Scalar> FromSlots for T {
    type Item<'a> = T;

    const READ_DIRECT: Option<ReadDirect<T>> = Some(|slots| T::from_slot(slots[0]));

    #[inline]
    fn read(slots: &[u64], _: &Heap) -> T {
        T::from_slot(slots[0])
    }
}

impl<T: Scalar> IntoSlots for T {
    const WRITE_DIRECT: Option<WriteDirect<T>> = Some(|value| Ok(value.to_slot()));

    #[inline]
    fn write(self, _: TypeId, slots: &mut [u64], _: &Types, _: &mut Heap) -> Result<(), Fault> {
        slots[0] = self.to_slot();
        Ok(())
    }
}

#[inline]
fn floats<const N: usize>(slots: &[u64]) -> [f64; N] {
    std::array::from_fn(|at| f64::from_bits(slots[at]))
}

macro_rules! vectors {
    ($($rust:ty: $basic:ident, $width:literal;)*) => {$(
        impl Typed for $rust {
            const WIDTH: usize = $width;

            fn shape() -> Shape {
                Shape::Basic(TypeId::$basic)
            }
        }

        impl FromSlots for $rust {
            type Item<'a> = Self;

            const READ_DIRECT: Option<ReadDirect<Self>> = Some(|slots| Self::from_array(floats(slots)));

            #[inline]
            fn read(slots: &[u64], _: &Heap) -> Self {
                Self::from_array(floats(slots))
            }
        }

        impl IntoSlots for $rust {
            #[inline]
            fn write(self, _: TypeId, slots: &mut [u64], _: &Types, _: &mut Heap) -> Result<(), Fault> {
                slots[..$width].copy_from_slice(&self.to_array().map(f64::to_bits));
                Ok(())
            }
        }
    )*};
}

vectors! {
    DVec2: VEC2, 2;
    DVec3: VEC3, 3;
}

macro_rules! strings {
    ($($rust:ty: $item:ty;)*) => {$(
        impl Typed for $rust {
            fn shape() -> Shape {
                Shape::Basic(TypeId::STRING)
            }
        }

        impl FromSlots for $rust {
            type Item<'a> = $item;

            #[inline]
            fn read<'a>(slots: &[u64], heap: &'a Heap) -> Self::Item<'a> {
                heap.string(slots[0]).into()
            }

            #[inline]
            fn fuel(slots: &[u64], heap: &Heap) -> usize {
                heap.string(slots[0]).len() / BYTES_PER_FUEL
            }
        }

        impl IntoSlots for $rust {
            fn write(self, _: TypeId, slots: &mut [u64], _: &Types, heap: &mut Heap) -> Result<(), Fault> {
                slots[0] = heap.new_string(&self)?;
                Ok(())
            }
        }
    )*};
}

strings! {
    &str: &'a str;
    String: String;
}

impl<T: Scalar> Typed for Range<T> {
    const WIDTH: usize = 2;

    fn shape() -> Shape {
        Shape::Range(Box::new(T::SHAPE))
    }
}

impl<T: Scalar> FromSlots for Range<T> {
    type Item<'a> = Self;

    fn read(slots: &[u64], _: &Heap) -> Self {
        T::from_slot(slots[0])..T::from_slot(slots[1])
    }
}

impl<T: Typed> Typed for Option<T> {
    const WIDTH: usize = T::WIDTH + 1;

    fn shape() -> Shape {
        T::shape().optional()
    }
}

impl<T: FromSlots> FromSlots for Option<T> {
    type Item<'a> = Option<T::Item<'a>>;

    fn read<'a>(slots: &[u64], heap: &'a Heap) -> Self::Item<'a> {
        (slots[T::WIDTH] != 0).then(|| T::read(slots, heap))
    }

    fn fuel(slots: &[u64], heap: &Heap) -> usize {
        T::fuel(slots, heap)
    }
}

impl<T: IntoSlots> IntoSlots for Option<T> {
    fn write(self, ty: TypeId, slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault> {
        slots[..T::WIDTH].fill(0);
        slots[T::WIDTH] = self.is_some().into();
        self.map_or(Ok(()), |value| value.write(inner(types, ty), slots, types, heap))
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn shape() -> Shape {
        T::shape().list()
    }
}

impl<T: FromSlots> FromSlots for Vec<T> {
    type Item<'a> = Vec<T::Item<'a>>;

    fn read<'a>(slots: &[u64], heap: &'a Heap) -> Self::Item<'a> {
        heap.slots(slots[0]).chunks_exact(T::WIDTH.max(1)).map(|item| T::read(item, heap)).collect()
    }

    fn fuel(slots: &[u64], heap: &Heap) -> usize {
        let items = heap.slots(slots[0]).chunks_exact(T::WIDTH.max(1));
        items.fold(0, |sum, item| sum.saturating_add(1 + T::fuel(item, heap)))
    }
}

impl<T: IntoSlots> IntoSlots for Vec<T> {
    fn write(self, ty: TypeId, slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault> {
        let stride = T::WIDTH.max(1);
        let mut items = vec![0; self.len() * stride];
        for (item, slots) in self.into_iter().zip(items.chunks_exact_mut(stride)) {
            item.write(inner(types, ty), slots, types, heap)?;
        }
        slots[0] = heap.new_object(ty, &items)?;
        Ok(())
    }
}

/// The type inside a list's or an optional's.
pub fn inner(types: &Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::List(inner) | Type::Optional(inner) => inner,
        _ => unreachable!("linking matched the type to a list or an optional"),
    }
}

impl<T: Typed, E> Typed for Result<T, E> {
    const WIDTH: usize = T::WIDTH;

    fn shape() -> Shape {
        T::shape()
    }
}

/// An error becomes a fault of the calling script.
impl<T: IntoSlots, E: std::fmt::Display> IntoSlots for Result<T, E> {
    const WRITE_DIRECT: Option<WriteDirect<Self>> = match T::WRITE_DIRECT {
        Some(_) => Some(|result| T::WRITE_DIRECT.expect("matched above")(result.map_err(Fault::new)?)),
        None => None,
    };

    #[inline]
    fn write(self, ty: TypeId, slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault> {
        self.map_err(Fault::new)?.write(ty, slots, types, heap)
    }
}

/// A closure that can be a native. `Marker` tells the implementations apart, and is inferred.
pub trait NativeFn<H: Host, Marker>: Send + Sync + 'static {
    #[doc(hidden)]
    fn shapes(&self) -> (Vec<Shape>, Shape, Effect);

    #[doc(hidden)]
    fn boxed(self) -> Body<H>;
}

/// The markers of closures that take no host, `&` host and `&mut` host.
pub struct Alone;
pub struct Reading;
pub struct Changing;

macro_rules! native_fn {
    ($marker:ident, $effect:ident, [$($host:ty)?], $($param:ident)*) => {
        impl<H: Host, F, R: IntoSlots, $($param: FromSlots),*> NativeFn<H, ($marker, R, $($param),*)> for F
        where
            // The first bound lets the compiler infer the types; the second lets arguments borrow from the heap.
            F: Fn($($host,)? $($param),*) -> R + Fn($($host,)? $($param::Item<'_>),*) -> R + Send + Sync + 'static,
        {
            fn shapes(&self) -> (Vec<Shape>, Shape, Effect) {
                (vec![$($param::shape()),*], R::shape(), Effect::$effect)
            }

            #[allow(non_snake_case, reason = "each argument is named after its type")]
            fn boxed(self) -> Body<H> {
                let is_direct = R::WRITE_DIRECT.is_some() $(&& $param::READ_DIRECT.is_some())*;
                if is_direct && <($($param,)*)>::WIDTH <= DIRECT_SLOTS {
                    return Body::Direct(Arc::new(move |_host: &mut H, a, b, c, d| {
                        let _rest = &[a, b, c, d][..];
                        $(let ($param, _rest) = _rest.split_at($param::WIDTH);)*
                        let body: &dyn Fn($($host,)? $($param),*) -> R = &self;
                        let result = body($(_host.data() as $host,)? $($param::READ_DIRECT.expect("direct")($param)),*);
                        R::WRITE_DIRECT.expect("direct")(result)
                    }));
                }
                Body::Full(Arc::new(move |cx, call| {
                    let machine = &mut *cx.machine;
                    let _rest = &machine.stack[call.at..][..<($($param,)*)>::WIDTH];
                    $(let ($param, _rest) = _rest.split_at($param::WIDTH);)*
                    $(machine.fuel.burn($param::fuel($param, &machine.memory.heap))?;)*
                    let body: &dyn Fn($($host,)? $($param::Item<'_>),*) -> R = &self;
                    let result = body($(cx.host.data() as $host,)? $($param::read($param, &machine.memory.heap)),*);
                    let slots = &mut machine.stack[call.at..];
                    result.write(call.import.result, slots, cx.program.types(), &mut machine.memory.heap)
                }))
            }
        }
    };
}

macro_rules! tuples {
    ($(($($member:ident)*))*) => {$(
        native_fn!(Alone, Pure, [], $($member)*);
        native_fn!(Reading, Reads, [&H::Data], $($member)*);
        native_fn!(Changing, Changes, [&mut H::Data], $($member)*);

        impl<$($member: Typed),*> Typed for ($($member,)*) {
            const WIDTH: usize = 0 $(+ $member::WIDTH)*;

            fn shape() -> Shape {
                let members: Vec<Shape> = vec![$($member::shape()),*];
                if members.is_empty() { Shape::Basic(TypeId::UNIT) } else { Shape::Tuple(members) }
            }
        }

        #[allow(non_snake_case, clippy::unused_unit, reason = "written once for every length")]
        impl<$($member: FromSlots),*> FromSlots for ($($member,)*) {
            type Item<'a> = ($($member::Item<'a>,)*);

            fn read<'a>(_rest: &[u64], _heap: &'a Heap) -> Self::Item<'a> {
                $(let ($member, _rest) = (<$member>::read(_rest, _heap), &_rest[$member::WIDTH..]);)*
                ($($member,)*)
            }

            fn fuel(_rest: &[u64], _heap: &Heap) -> usize {
                $(let ($member, _rest) = (<$member>::fuel(_rest, _heap), &_rest[$member::WIDTH..]);)*
                0usize $(.saturating_add($member))*
            }
        }

        impl<$($member: IntoSlots),*> IntoSlots for ($($member,)*) {
            const WRITE_DIRECT: Option<WriteDirect<Self>> =
                if size_of::<Self>() == 0 && Self::WIDTH == 0 { Some(|_| Ok(0)) } else { None };

            #[inline]
            fn write(self, ty: TypeId, slots: &mut [u64], types: &Types, heap: &mut Heap) -> Result<(), Fault> {
                self.write_each(types.members(ty).unwrap_or_default(), slots, types, heap)
            }
        }

        #[allow(non_snake_case, reason = "each member is named after its type")]
        impl<$($member: IntoSlots),*> Arguments for ($($member,)*) {
            #[inline]
            fn write_each(
                self,
                _members: &[TypeId],
                _rest: &mut [u64],
                _types: &Types,
                _heap: &mut Heap,
            ) -> Result<(), Fault> {
                let (($($member,)*), _at) = (self, 0);
                $(
                    $member.write(_members[_at], _rest, _types, _heap)?;
                    let (_rest, _at) = (&mut _rest[$member::WIDTH..], _at + 1);
                )*
                Ok(())
            }
        }
    )*};
}

tuples!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G));
