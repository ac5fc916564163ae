//! State of any type that has serde.

use std::any::type_name;
use std::ops::{Deref, DerefMut};

use runewheel_vm::{Fault, TypeId, impl_data};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Makes [`Data`](runewheel_vm::Data) of any type that has serde, as from a crate that knows nothing of Runewheel.
///
/// The value is kept as a RON string, which is parsed and written again for each handler. So it is slower than a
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

impl_data!(
    [T: Serialize + DeserializeOwned + 'static] for Serde<T>, 1, |_| runewheel_vm::TypePattern::Basic(TypeId::STRING),
    |slots, source| ron::from_str(<&str>::read_slots(slots, source)?).map(Self).map_err(|error| {
        Fault::new(format_args!("this is not the text of a `{}`: {error}", type_name::<T>()))
    }),
    |value, ty, sink| ron::to_string(&value.0).map_err(Fault::new)?.write_slots(ty, slots, sink)?,
);
