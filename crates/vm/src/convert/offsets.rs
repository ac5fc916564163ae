//! Reading and writing one field of a struct where it lies, for loops that cannot afford to convert the whole.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use glam::{DVec2, DVec3};

use super::{Scalar, Typed};

/// A type whose slots can be used without the heap.
#[doc(hidden)]
pub trait InPlace {
    /// What the slots hold: the value itself, or a reference to it.
    type Raw;

    /// Reads the start of `slots`.
    fn load(slots: &[u64]) -> Self::Raw;

    /// Writes the start of `slots`.
    fn store(raw: Self::Raw, slots: &mut [u64]);
}

/// Implements [`InPlace`] for a type of one slot, which holds a [`Scalar`].
#[macro_export]
macro_rules! impl_in_place {
    ($([$($generics:tt)*])? for $ty:ty, $raw:ty, $from:expr, $to:expr) => {
        impl<$($($generics)*)?> $crate::InPlace for $ty {
            type Raw = $raw;

            #[inline]
            fn load(slots: &[u64]) -> $raw {
                $from(slots[0])
            }

            #[inline]
            fn store(raw: $raw, slots: &mut [u64]) {
                slots[0] = $to(raw);
            }
        }
    };
}

impl_in_place!([T: Scalar] for T, T, T::from_slot, T::to_slot);
impl_in_place!(for String, u64, u64::from, u64::from);
impl_in_place!([T] for Vec<T>, u64, u64::from, u64::from);
impl_in_place!([K, V] for BTreeMap<K, V>, u64, u64::from, u64::from);

macro_rules! vectors {
    ($($ty:ty)*) => {$(
        impl InPlace for $ty {
            type Raw = Self;

            #[inline]
            fn load(slots: &[u64]) -> Self {
                Self::from_array(std::array::from_fn(|at| f64::from_bits(slots[at])))
            }

            #[inline]
            fn store(raw: Self, slots: &mut [u64]) {
                slots[..Self::WIDTH].copy_from_slice(&raw.to_array().map(f64::to_bits));
            }
        }
    )*};
}
vectors!(DVec2 DVec3);

impl<T: InPlace + Typed> InPlace for Option<T> {
    type Raw = Option<T::Raw>;

    #[inline]
    fn load(slots: &[u64]) -> Self::Raw {
        (slots[T::WIDTH] != 0).then(|| T::load(slots))
    }

    #[inline]
    fn store(raw: Self::Raw, slots: &mut [u64]) {
        slots[T::WIDTH] = raw.is_some().into();
        match raw {
            Some(raw) => T::store(raw, slots),
            None => slots[..T::WIDTH].fill(0),
        }
    }
}

/// Where a field of type `T` is in its struct. `#[data(offsets)]` gives a struct one constant for each field.
pub struct FieldOffset<T> {
    /// The field's position among the struct's fields.
    pub index: usize,
    /// The field's first slot.
    pub slot: usize,
    /// The field's Rust type.
    pub ty: PhantomData<fn() -> T>,
}

impl<T: InPlace> FieldOffset<T> {
    /// Reads the field, given the slots of the whole struct.
    #[inline(always)]
    pub fn get(self, slots: &[u64]) -> T::Raw {
        T::load(&slots[self.slot..])
    }

    /// Writes the field, given the slots of the whole struct.
    #[inline(always)]
    pub fn set(self, slots: &mut [u64], raw: T::Raw) {
        T::store(raw, &mut slots[self.slot..]);
    }
}
