//! Ordinary closures as natives.

use std::sync::Arc;

use super::{FromSlots, IntoSlots, Schema, Sink, Source, Typed};
use crate::native::{DIRECT_SLOTS, NativeBody};
use crate::{Call, Effect, Fault, Host, TypePattern, VmContext};

/// A closure that can be a native. `Marker` tells the implementations apart, and is inferred.
pub trait NativeFn<H: Host, Marker>: Send + Sync + 'static {
    #[doc(hidden)]
    fn patterns(&self, schema: &mut Schema) -> (Vec<TypePattern>, TypePattern, Effect);

    #[doc(hidden)]
    fn boxed(self) -> NativeBody<H>;
}

impl<H: Host> VmContext<'_, H> {
    /// Reads the arguments of a native as a tuple, and pays for that. They may borrow from the heap, beside the host.
    #[inline]
    pub fn arguments<T: FromSlots>(&mut self, call: Call<'_>) -> Result<(T::Item<'_>, &mut H), Fault> {
        let machine = &mut *self.machine;
        let mut source = Source::new(self.program, &machine.memory.heap, machine.fuel);
        let arguments = T::read_slots(&machine.stack[call.at..][..T::WIDTH], &mut source);
        machine.fuel = source.fuel;
        Ok((arguments?, self.host))
    }

    /// Sets the result of a native from a Rust value.
    #[inline]
    pub fn give_value<T: IntoSlots>(&mut self, call: Call<'_>, result: &T) -> Result<(), Fault> {
        let slots = &mut self.machine.stack[call.at..][..T::WIDTH];
        slots.fill(0);
        result.write_slots(
            call.import.result,
            slots,
            &mut Sink { program: self.program, heap: &mut self.machine.memory.heap },
        )
    }
}

/// Marks a closure that takes no host. `Reading` marks one that takes `&` host, and `Changing` `&mut` host.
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
            fn patterns(&self, schema: &mut Schema) -> (Vec<TypePattern>, TypePattern, Effect) {
                (vec![$($param::declare_pattern(schema)),*], R::declare_pattern(schema), Effect::$effect)
            }

            #[allow(non_snake_case, reason = "each argument is named after its type")]
            fn boxed(self) -> NativeBody<H> {
                let is_direct = R::WRITE_DIRECT.is_some() $(&& $param::READ_DIRECT.is_some())*;
                if is_direct && <($($param,)*)>::WIDTH <= DIRECT_SLOTS {
                    return NativeBody::Direct(Arc::new(move |_host: &mut H, a, b, c, d| {
                        let _rest = &[a, b, c, d][..];
                        $(let ($param, _rest) = _rest.split_at($param::WIDTH);)*
                        let body: &dyn Fn($($host,)? $($param),*) -> R = &self;
                        let result = body($(_host.data() as $host,)? $($param::READ_DIRECT.expect("direct")($param)),*);
                        R::WRITE_DIRECT.expect("direct")(result)
                    }));
                }
                NativeBody::Full(Arc::new(move |cx, call| {
                    let (($($param,)*), _host) = cx.arguments::<($($param,)*)>(call)?;
                    let body: &dyn Fn($($host,)? $($param::Item<'_>),*) -> R = &self;
                    let result = body($(_host.data() as $host,)? $($param),*);
                    cx.give_value(call, &result)
                }))
            }
        }
    };
}

macro_rules! native_fns {
    ($(($($param:ident)*))*) => {$(
        native_fn!(Alone, Pure, [], $($param)*);
        native_fn!(Reading, Reads, [&H::Data], $($param)*);
        native_fn!(Changing, Changes, [&mut H::Data], $($param)*);
    )*};
}
native_fns!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G));
