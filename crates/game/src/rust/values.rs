//! [`Data`] for the types of the standard library, and for any that has serde.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};

use glam::{DVec2, DVec3};
use runewheel_vm::{Color, Fault, Fuel, Scalar, Shape, Type, TypeId, inner};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Data, Schema, Sink, Source};

/// Implements [`Data`] from a shape, a way to read slots and a way to write them.
macro_rules! data {
    ($ty:ty, $width:expr, $shape:expr, |$slots:ident, $source:pat_param| $read:expr, |$value:ident, $sink:pat_param| $write:expr) => {
        impl Data for $ty {
            const WIDTH: usize = $width;

            fn declare_shape(_: &mut Schema) -> Shape {
                $shape
            }

            #[inline]
            fn read_slots($slots: &[u64], $source: &mut Source<'_>) -> Result<Self, Fault> {
                $read
            }

            #[inline]
            fn write_slots(&self, _: TypeId, $slots: &mut [u64], $sink: &mut Sink<'_>) -> Result<(), Fault> {
                let $value = self;
                $write;
                Ok(())
            }
        }
    };
}
pub(super) use data;

macro_rules! scalars {
    ($($ty:ty)*) => {$(
        data!($ty, 1, <$ty>::SHAPE, |slots, _| Ok(<$ty>::from_slot(slots[0])), |value, _| slots[0] = value.to_slot());
    )*};
}
scalars!(bool i64 f64 Color);

macro_rules! integers {
    ($($ty:ty)*) => {$(
        data!($ty, 1, i64::SHAPE, |slots, _| fit(slots[0] as i64), |value, _| slots[0] = fit::<_, i64>(*value)? as u64);
    )*};
}
integers!(i8 i16 i32 isize u8 u16 u32 u64 usize);

#[inline]
fn fit<T: Copy + std::fmt::Display, U: TryFrom<T>>(number: T) -> Result<U, Fault> {
    U::try_from(number).map_err(|_| Fault::new(format_args!("{number} does not fit in `{}`", type_name::<U>())))
}

// A float that has only been rounded on its way here has not been changed.
data!(f32, 1, f64::SHAPE, |slots, _| Ok(f64::from_slot(slots[0]) as f32), |value, _| {
    if (f64::from_slot(slots[0]) as f32).to_bits() != value.to_bits() {
        slots[0] = f64::from(*value).to_slot();
    }
});

macro_rules! vectors {
    ($($ty:ty: $basic:ident, $width:literal;)*) => {$(
        data!(
            $ty,
            $width,
            Shape::Basic(TypeId::$basic),
            |slots, _| Ok(Self::from_array(std::array::from_fn(|at| f64::from_bits(slots[at])))),
            |value, _| slots.copy_from_slice(&value.to_array().map(f64::to_bits))
        );
    )*};
}
vectors! { DVec2: VEC2, 2; DVec3: VEC3, 3; }

data!(
    String,
    1,
    Shape::Basic(TypeId::STRING),
    |slots, source| source.text(slots[0]).map(String::from),
    |value, sink| { sink.text(value, &mut slots[0])? }
);

impl<'a> Source<'a> {
    fn text(&mut self, string: u64) -> Result<&'a str, Fault> {
        let text = self.heap.string(string);
        self.fuel.burn(text.len() / size_of::<u64>()).map(|()| text)
    }
}

impl Sink<'_> {
    fn text(&mut self, text: &str, string: &mut u64) -> Result<(), Fault> {
        if *string == 0 || self.heap.string(*string) != text {
            *string = self.heap.new_string(text)?;
        }
        Ok(())
    }

    fn list<T: Data>(&mut self, items: &[T], ty: TypeId, list: &mut u64) -> Result<(), Fault> {
        let element = inner(self.program.types(), ty);
        let stride = T::WIDTH.max(1);
        self.object(ty, items.len() * stride, list, |slots, sink| {
            let mut places = items.iter().zip(slots.chunks_exact_mut(stride));
            places.try_for_each(|(item, mut slots)| sink.put(item, element, &mut slots))
        })
    }
}

impl<T: Data> Data for Option<T> {
    const WIDTH: usize = T::WIDTH + 1;

    fn declare_shape(schema: &mut Schema) -> Shape {
        T::declare_shape(schema).optional()
    }

    #[inline]
    fn read_slots(mut slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        (slots[T::WIDTH] != 0).then(|| source.take(&mut slots)).transpose()
    }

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

impl<T: Data> Data for Vec<T> {
    fn declare_shape(schema: &mut Schema) -> Shape {
        T::declare_shape(schema).list()
    }

    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        source.object(slots[0], |slots, source| {
            slots.chunks_exact(T::WIDTH.max(1)).map(|mut slots| source.take(&mut slots)).collect()
        })
    }

    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        sink.list(self, ty, &mut slots[0])
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn declare_shape(schema: &mut Schema) -> Shape {
        T::declare_shape(schema).list()
    }

    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        let misfit =
            |items: Vec<T>| Fault::new(format_args!("a list of {} does not fit in an array of {N}", items.len()));
        Vec::read_slots(slots, source)?.try_into().map_err(misfit)
    }

    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        sink.list(self, ty, &mut slots[0])
    }
}

impl<K: Data + Ord, V: Data> Data for BTreeMap<K, V> {
    fn declare_shape(schema: &mut Schema) -> Shape {
        Shape::Map(K::declare_shape(schema).into(), V::declare_shape(schema).into())
    }

    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        let entries = source.heap.entries(slots[0]);
        entries
            .map(|(key, value)| source.inside(1, |it| Ok((K::read_slots(key, it)?, V::read_slots(value, it)?))))
            .collect()
    }

    fn write_slots(&self, ty: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        let types = sink.program.types();
        let Type::Map(key_type, value_type) = types[ty] else { unreachable!("it was declared as a map") };
        let mut source = Source::new(sink.program, sink.heap, Fuel(i64::MAX));
        let (mut old, mut new, mut kept) = (Vec::<u64>::new(), Vec::new(), BTreeSet::new());
        // The entries that stay keep their order, which scripts can see, and new ones follow.
        let mut entries = Vec::new();
        for (key, value) in sink.heap.entries(slots[0]) {
            old.extend(key.iter().chain(value));
            if let Some((own, it)) = self.get_key_value(&K::read_slots(key, &mut source)?)
                && kept.insert(own)
            {
                new.extend(key.iter().chain(value));
                entries.push((own, it));
            }
        }
        entries.extend(self.iter().filter(|(key, _)| !kept.contains(key)));
        new.resize(self.len() * (K::WIDTH + V::WIDTH), 0);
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
}

data!((), 0, Shape::Basic(TypeId::UNIT), |_slots, _| Ok(()), |_value, _| {});

macro_rules! tuples {
    ($(($($member:ident $at:tt)*))*) => {$(
        impl<$($member: Data),*> Data for ($($member,)*) {
            const WIDTH: usize = 0 $(+ $member::WIDTH)*;

            fn declare_shape(schema: &mut Schema) -> Shape {
                Shape::Tuple(vec![$($member::declare_shape(schema)),*])
            }

            #[inline]
            fn read_slots(mut slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
                Ok(($(source.take::<$member>(&mut slots)?,)*))
            }

            #[inline]
            fn write_slots(&self, ty: TypeId, mut slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
                let members = sink.program.types().members(ty).unwrap_or_default();
                $(sink.put(&self.$at, members[$at], &mut slots)?;)*
                Ok(())
            }
        }
    )*};
}
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

/// Makes [`Data`] of any type that has serde, such as one from a crate that knows nothing of Runewheel.
///
/// It is kept as a string in the notation RON, which is parsed and written again for each handler. So it is slower than a
/// derived type, and scripts cannot see into it. Equal values must give equal text, which a `HashMap` does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T> Deref for Serde<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Serde<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Data for Serde<T> {
    fn declare_shape(_: &mut Schema) -> Shape {
        Shape::Basic(TypeId::STRING)
    }

    fn read_slots(slots: &[u64], source: &mut Source<'_>) -> Result<Self, Fault> {
        let misfit = |error| Fault::new(format_args!("this is not the text of a `{}`: {error}", type_name::<T>()));
        ron::from_str(source.text(slots[0])?).map(Self).map_err(misfit)
    }

    fn write_slots(&self, _: TypeId, slots: &mut [u64], sink: &mut Sink<'_>) -> Result<(), Fault> {
        sink.text(&ron::to_string(&self.0).map_err(Fault::new)?, &mut slots[0])
    }
}
