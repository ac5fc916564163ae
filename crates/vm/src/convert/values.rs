//! The conversions of the standard library's types and of vectors.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;

use glam::{DVec2, DVec3};

use super::{
    Arguments, Data, FromSlots, IntoSlots, ReadDirect, Scalar, Schema, Sink, Source, Typed, WriteDirect, inner,
};
use crate::{Color, Fault, Fuel, Type, TypeId, TypePattern};

/// Implements [`Data`] from a Spell type, a way to read slots and a way to write them.
#[macro_export]
macro_rules! impl_data {
    (
        $([$($generics:tt)*])? for $ty:ty, $width:expr, |$schema:pat_param| $pattern:expr,
        |$slots:ident, $source:pat_param| $read:expr,
        |$value:ident, $id:pat_param, $sink:pat_param| $write:expr $(, $direct:expr)? $(,)?
    ) => {
        impl<$($($generics)*)?> $crate::Typed for $ty {
            const WIDTH: usize = $width;

            fn declare_pattern($schema: &mut $crate::Schema) -> $crate::TypePattern {
                $pattern
            }
        }

        impl<$($($generics)*)?> $crate::FromSlots for $ty {
            type Item<'a> = Self;

            $(const READ_DIRECT: Option<fn(&[u64]) -> Self> = Some($direct);)?

            #[inline]
            fn read_slots($slots: &[u64], $source: &mut $crate::Source<'_>) -> Result<Self, $crate::Fault> {
                $read
            }
        }

        impl<$($($generics)*)?> $crate::IntoSlots for $ty {
            #[inline]
            fn write_slots(
                &self,
                $id: $crate::TypeId,
                $slots: &mut [u64],
                $sink: &mut $crate::Sink<'_>,
            ) -> Result<(), $crate::Fault> {
                let $value = self;
                $write;
                Ok(())
            }
        }

        impl<$($($generics)*)?> $crate::Data for $ty {}
    };
}

macro_rules! scalars {
    ($($rust:ty: $basic:ident, $from:expr, $to:expr;)*) => {$(
        impl Scalar for $rust {
            const PATTERN: TypePattern = TypePattern::Basic(TypeId::$basic);

            #[inline]
            fn from_slot(slot: u64) -> Self {
                $from(slot)
            }

            #[inline]
            fn to_slot(self) -> u64 {
                $to(self)
            }
        }

        impl Data for $rust {}
    )*};
}

scalars! {
    i64: INT, u64::cast_signed, i64::cast_unsigned;
    f64: FLOAT, f64::from_bits, f64::to_bits;
    bool: BOOL, |slot| slot != 0, u64::from;
    Color: COLOR, |slot| Color((slot as u32).to_be_bytes()), |color: Color| u32::from_be_bytes(color.0).into();
}

impl<T: Scalar> Typed for T {
    fn declare_pattern(_: &mut Schema) -> TypePattern {
        T::PATTERN
    }
}

impl<T: Scalar> FromSlots for T {
    type Item<'a> = T;

    const READ_DIRECT: Option<ReadDirect<T>> = Some(|slots| T::from_slot(slots[0]));

    #[inline]
    fn read_slots(slots: &[u64], _: &mut Source<'_>) -> Result<T, Fault> {
        Ok(T::from_slot(slots[0]))
    }
}

impl<T: Scalar> IntoSlots for T {
    const WRITE_DIRECT: Option<WriteDirect<T>> = Some(|value| Ok(value.to_slot()));

    #[inline]
    fn write_slots(&self, _: TypeId, slots: &mut [u64], _: &mut Sink<'_>) -> Result<(), Fault> {
        slots[0] = self.to_slot();
        Ok(())
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl_data!(for $ty, 1, |_| i64::PATTERN, |slots, _| fit(slots[0] as i64), |value, _, _| {
            slots[0] = fit::<_, i64>(*value)? as u64
        });
    )*};
}
integers!(i8 i16 i32 isize u8 u16 u32 u64 usize);

#[inline]
fn fit<T: Copy + Display, U: TryFrom<T>>(number: T) -> Result<U, Fault> {
    U::try_from(number).map_err(|_| Fault::new(format_args!("{number} does not fit in `{}`", type_name::<U>())))
}

// A float that has only been rounded on its way here has not been changed.
impl_data!(for f32, 1, |_| f64::PATTERN, |slots, _| Ok(f64::from_slot(slots[0]) as f32), |value, _, _| {
    if (f64::from_slot(slots[0]) as f32).to_bits() != value.to_bits() {
        slots[0] = f64::from(*value).to_slot();
    }
});

macro_rules! vectors {
    ($($ty:ty: $basic:ident, $width:literal;)*) => {$(
        impl_data!(
            for $ty, $width, |_| TypePattern::Basic(TypeId::$basic),
            |slots, _| Ok(<Self as super::InPlace>::load(slots)),
            |value, _, _| <Self as super::InPlace>::store(*value, slots),
            <Self as super::InPlace>::load,
        );
    )*};
}
vectors! { DVec2: VEC2, 2; DVec3: VEC3, 3; }

impl_data!(
    [T: Scalar] for Range<T>, 2, |_| TypePattern::Range(T::PATTERN.into()),
    |slots, _| Ok(T::from_slot(slots[0])..T::from_slot(slots[1])),
    |range, _, _| slots.copy_from_slice(&[range.start, range.end].map(T::to_slot)),
);

impl_data!(
    for String, 1, |_| TypePattern::Basic(TypeId::STRING),
    |slots, source| <&str>::read_slots(slots, source).map(String::from),
    |text, ty, sink| text.as_str().write_slots(ty, slots, sink)?,
);

impl Typed for &str {
    fn declare_pattern(_: &mut Schema) -> TypePattern {
        TypePattern::Basic(TypeId::STRING)
    }
}

impl FromSlots for &str {
    type Item<'a> = &'a str;

    #[inline]
    fn read_slots<'a>(slots: &[u64], source: &mut Source<'a>) -> Result<&'a str, Fault> {
        let text = source.heap.string(slots[0]);
        source.fuel.burn(text.len() / size_of::<u64>()).map(|()| text)
    }
}

impl IntoSlots for &str {
    #[inline]
    fn write_slots(&self, _: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        if slots[0] == 0 || sink.heap.string(slots[0]) != *self {
            slots[0] = sink.heap.new_string(self)?;
        }
        Ok(())
    }
}

impl<T: Data> Data for Option<T> {}

impl<T: Typed> Typed for Option<T> {
    const WIDTH: usize = T::WIDTH + 1;

    fn declare_pattern(schema: &mut Schema) -> TypePattern {
        T::declare_pattern(schema).optional()
    }
}

impl<T: FromSlots> FromSlots for Option<T> {
    type Item<'a> = Option<T::Item<'a>>;

    #[inline]
    fn read_slots<'a>(mut slots: &[u64], source: &mut Source<'a>) -> Result<Self::Item<'a>, Fault> {
        (slots[T::WIDTH] != 0).then(|| source.take::<T>(&mut slots)).transpose()
    }
}

impl<T: IntoSlots> IntoSlots for Option<T> {
    #[inline]
    fn write_slots(&self, ty: TypeId, mut slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        match self {
            Some(value) => sink.put(value, inner(sink.program.types(), ty), &mut slots)?,
            None => slots.fill(0),
        }
        slots[0] = self.is_some().into();
        Ok(())
    }
}

impl<T: Data> Data for Vec<T> {}

impl<T: Typed> Typed for Vec<T> {
    fn declare_pattern(schema: &mut Schema) -> TypePattern {
        T::declare_pattern(schema).list()
    }
}

impl<T: FromSlots> FromSlots for Vec<T> {
    type Item<'a> = Vec<T::Item<'a>>;

    fn read_slots<'a>(slots: &[u64], source: &mut Source<'a>) -> Result<Self::Item<'a>, Fault> {
        let items = source.heap.slots(slots[0]).chunks_exact(T::WIDTH.max(1));
        source.inside(items.len(), |source| items.map(|mut slots| source.take::<T>(&mut slots)).collect())
    }
}

impl<T: IntoSlots> IntoSlots for Vec<T> {
    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        write_list(self, ty, &mut slots[0], sink)
    }
}

fn write_list<T: IntoSlots>(items: &[T], ty: TypeId, list: &mut u64, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let (element, stride) = (inner(sink.program.types(), ty), T::WIDTH.max(1));
    sink.object(ty, items.len() * stride, list, |slots, sink| {
        let mut places = items.iter().zip(slots.chunks_exact_mut(stride));
        places.try_for_each(|(item, mut slots)| sink.put(item, element, &mut slots))
    })
}

impl_data!(
    [T: Data, const N: usize] for [T; N], 1, |schema| T::declare_pattern(schema).list(),
    |slots, source| Vec::<T>::read_slots(slots, source)?.try_into().map_err(|items: Vec<T>| {
        Fault::new(format_args!("a list of {} does not fit in an array of {N}", items.len()))
    }),
    |items, ty, sink| write_list(items, ty, &mut slots[0], sink)?,
);

impl_data!(
    [K: Data + Ord, V: Data] for BTreeMap<K, V>, 1,
    |schema| TypePattern::Map(K::declare_pattern(schema).into(), V::declare_pattern(schema).into()),
    |slots, source| {
        let entries = source.heap.entries(slots[0]);
        entries.map(|(key, value)| source.inside(1, |it| Ok((K::read_slots(key, it)?, V::read_slots(value, it)?)))).collect()
    },
    |map, ty, sink| write_map(map, ty, slots, sink)?,
);

fn write_map<K: Data + Ord, V: Data>(
    map: &BTreeMap<K, V>,
    ty: TypeId,
    slots: &mut [u64],
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    let types = sink.program.types();
    let Type::Map(key_type, value_type) = types[ty] else { unreachable!("it was declared as a map") };
    let mut source = Source::new(sink.program, sink.heap, Fuel(i64::MAX));
    let (mut old, mut new, mut kept) = (Vec::<u64>::new(), Vec::new(), BTreeSet::new());
    // The entries that stay keep their order, which scripts can see, and new ones follow.
    let mut entries = Vec::new();
    for (key, value) in sink.heap.entries(slots[0]) {
        old.extend(key.iter().chain(value));
        if let Some((own, it)) = map.get_key_value(&K::read_slots(key, &mut source)?)
            && kept.insert(own)
        {
            new.extend(key.iter().chain(value));
            entries.push((own, it));
        }
    }
    entries.extend(map.iter().filter(|(key, _)| !kept.contains(key)));
    new.resize(map.len() * (K::WIDTH + V::WIDTH), 0);
    let mut rest = &mut new[..];
    for (key, value) in entries {
        sink.put(key, key_type, &mut rest)?;
        sink.put(value, value_type, &mut rest)?;
    }
    if slots[0] == 0 || new != old {
        slots[0] = sink.heap.map_of(types, ty, &new)?;
    }
    Ok(())
}

impl<T: Typed, E> Typed for Result<T, E> {
    const WIDTH: usize = T::WIDTH;

    fn declare_pattern(schema: &mut Schema) -> TypePattern {
        T::declare_pattern(schema)
    }
}

/// An error becomes a fault of the calling script.
impl<T: IntoSlots, E: Display> IntoSlots for Result<T, E> {
    const WRITE_DIRECT: Option<WriteDirect<Self>> = match T::WRITE_DIRECT {
        Some(_) => Some(|result| T::WRITE_DIRECT.expect("matched above")(result.map_err(Fault::new)?)),
        None => None,
    };

    #[inline]
    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        self.as_ref().map_err(Fault::new)?.write_slots(ty, slots, sink)
    }

    #[inline]
    fn slot_error(&self) -> Option<Fault> {
        self.as_ref().err().map(Fault::new)
    }
}

macro_rules! tuples {
    ($(($($member:ident $at:tt)*))*) => {$(
        impl<$($member: Data),*> Data for ($($member,)*) {}

        impl<$($member: Typed),*> Typed for ($($member,)*) {
            const WIDTH: usize = 0 $(+ $member::WIDTH)*;

            fn declare_pattern(_schema: &mut Schema) -> TypePattern {
                let members: Vec<TypePattern> = vec![$($member::declare_pattern(_schema)),*];
                if members.is_empty() { TypePattern::Basic(TypeId::UNIT) } else { TypePattern::Tuple(members) }
            }
        }

        impl<$($member: FromSlots),*> FromSlots for ($($member,)*) {
            type Item<'a> = ($($member::Item<'a>,)*);

            #[inline]
            fn read_slots<'a>(mut _slots: &[u64], _source: &mut Source<'a>) -> Result<Self::Item<'a>, Fault> {
                Ok(($(_source.take::<$member>(&mut _slots)?,)*))
            }
        }

        impl<$($member: IntoSlots),*> IntoSlots for ($($member,)*) {
            const WRITE_DIRECT: Option<WriteDirect<Self>> =
                if size_of::<Self>() == 0 && Self::WIDTH == 0 { Some(|_| Ok(0)) } else { None };

            #[inline]
            fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
                self.write_each(sink.program.types().members(ty).unwrap_or_default(), slots, sink)
            }
        }

        impl<$($member: IntoSlots),*> Arguments for ($($member,)*) {
            #[inline]
            fn write_each(&self, _types: &[TypeId], mut _slots: &mut [u64], _sink: &mut Sink<'_>) -> Result<(), Fault> {
                $(_sink.put(&self.$at, _types[$at], &mut _slots)?;)*
                Ok(())
            }
        }
    )*};
}
tuples!(() (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));

/// Declares an enum whose variants scripts and breeds name with strings.
#[macro_export]
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// The name of the type in Spell.
            #[doc(hidden)]
            pub const KIND: &str = stringify!($name);
            /// What scripts call each variant, in order.
            #[doc(hidden)]
            pub const NAMES: &[&str] = &[$($text),*];
        }

        impl $crate::Data for $name {}

        impl $crate::Scalar for $name {
            const PATTERN: $crate::TypePattern = $crate::TypePattern::Name(Self::KIND);

            fn from_slot(slot: u64) -> Self {
                [$(Self::$variant),*].get(slot as usize).copied().unwrap_or_default()
            }

            fn to_slot(self) -> u64 {
                self as u64
            }
        }
    };
}
