//! A game's own natives.

use std::fmt::Display;

use runewheel_vm::{Call, Effect, Fault, Scalar, Shape};
use runewheel_world::{ActorId, Keeper};
use smallvec::SmallVec;

use super::view::NOBODY;
use super::{Canvas, Context, Data, Schema, Sink, Source, View};
use crate::handlers::Cx;

/// A closure that scripts can call. It takes up to six values of [`Data`], after a `&View`, a `&mut Context`
/// or a `&mut Canvas` if it wants one. It returns `Data`, or a `Result` of that whose error is a fault of the script.
///
/// The first parameter tells the checker where it may be called: only `on draw` can call one that takes a canvas,
/// and it cannot call one that takes a context. A constant can only call one that takes none of them. `Marker` is inferred.
pub trait Native<Marker>: Send + Sync + 'static {
    #[doc(hidden)]
    fn declare(&self, schema: &mut Schema) -> (Vec<Shape>, Shape, Effect);

    #[doc(hidden)]
    fn call(&self, call: Invocation<'_, '_>) -> Result<(), Fault>;
}

/// One call of a native.
pub struct Invocation<'a, 'b>(pub(super) &'a mut Cx<'b>, pub(super) Call<'a>);

/// What a native can return.
pub trait Outcome {
    type Value: Data;

    fn value(self) -> Result<Self::Value, Fault>;
}

impl<T: Data> Outcome for T {
    type Value = T;

    fn value(self) -> Result<T, Fault> {
        Ok(self)
    }
}

impl<T: Data, E: Display> Outcome for Result<T, E> {
    type Value = T;

    fn value(self) -> Result<T, Fault> {
        self.map_err(Fault::new)
    }
}

impl Invocation<'_, '_> {
    fn run<Arguments, R: Outcome>(
        self,
        width: usize,
        read: impl FnOnce(&[u64], &mut Source<'_>) -> Result<Arguments, Fault>,
        body: impl for<'v> FnOnce(View<'v>, Arguments) -> Result<(Context<'v>, R), Fault>,
    ) -> Result<(), Fault> {
        let Self(cx, call) = self;
        let mut source = Source::new(cx.program, &cx.machine.memory.heap, cx.machine.fuel);
        let arguments = read(cx.slots(call, 0..width), &mut source);
        cx.machine.fuel = source.fuel;
        let me = match cx.host.keeper {
            Keeper::Part(row, _) => cx.host.world[row].id,
            Keeper::Game => ActorId::from_slot(NOBODY),
        };
        let (context, result) = body(View::new(cx, me, None), arguments?)?;
        let (result, owed) = (result.value(), context.owed.get());
        context.finish(result.as_ref().map(drop).map_err(Fault::clone))?;
        cx.machine.fuel.burn(owed)?;
        let mut slots = SmallVec::<[u64; 8]>::from_elem(0, R::Value::WIDTH);
        result?.write_slots(
            call.import.result,
            &mut slots,
            &mut Sink { program: cx.program, heap: &mut cx.machine.memory.heap },
        )?;
        cx.give(call, &slots)
    }
}

/// The markers of closures that take nothing, a view, a context and a canvas first.
pub struct Alone;
pub struct Reading;
pub struct Changing;
pub struct Drawing;

fn with_context<'v, R>(view: View<'v>, body: impl FnOnce(&mut Context<'v>) -> R) -> Result<(Context<'v>, R), Fault> {
    let mut context = Context::new(view);
    let result = body(&mut context);
    Ok((context, result))
}

fn with_canvas<'v, R>(view: View<'v>, body: impl FnOnce(&mut Canvas<'v>) -> R) -> Result<(Context<'v>, R), Fault> {
    view.cx.host.easel.as_ref().ok_or_else(|| Fault::new("only `on draw` can draw"))?;
    let mut canvas = Canvas(view);
    let result = body(&mut canvas);
    Ok((Context::new(canvas.0), result))
}

macro_rules! native {
    ($marker:ident, $effect:ident, $hold:ident, [$($first:ty)?], $($param:ident)*) => {
        #[allow(non_snake_case, unused_mut, reason = "each argument is named after its type, and there may be none")]
        impl<F, R: Outcome, $($param: Data),*> Native<($marker, R, $($param),*)> for F
        where
            F: Fn($($first,)? $($param),*) -> R + Send + Sync + 'static,
        {
            fn declare(&self, schema: &mut Schema) -> (Vec<Shape>, Shape, Effect) {
                (vec![$($param::declare_shape(schema)),*], R::Value::declare_shape(schema), Effect::$effect)
            }

            fn call(&self, call: Invocation<'_, '_>) -> Result<(), Fault> {
                call.run(
                    0 $(+ $param::WIDTH)*,
                    |mut _slots, _source| Ok(($(_source.take::<$param>(&mut _slots)?,)*)),
                    |view, ($($param,)*)| $hold(view, |_held| self($({ let first: $first = _held; first },)? $($param),*)),
                )
            }
        }
    };
}

macro_rules! natives {
    ($(($($param:ident)*))*) => {$(
        native!(Alone, Pure, with_context, [], $($param)*);
        native!(Reading, Reads, with_context, [&View<'_>], $($param)*);
        native!(Changing, Changes, with_context, [&mut Context<'_>], $($param)*);
        native!(Drawing, Draws, with_canvas, [&mut Canvas<'_>], $($param)*);
    )*};
}
natives!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G));
