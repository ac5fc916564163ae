//! Closures as natives, for the engine's features and for a game's own program.

use runewheel_vm::{Call, Data, Effect, Fault, IntoSlots, Schema, TypePattern};
use runewheel_world::{ActorId, FiberOwner};

use super::{Canvas, Context, View};
use crate::sim::Cx;

/// A closure that scripts can call. It takes up to six values of [`Data`], after a `&View`, a `&mut Context`
/// or a `&mut Canvas` if it wants one. It returns `Data`, or a `Result` of that whose error is a fault of the script.
///
/// The first parameter tells the checker where it may be called: only `on draw` can call one that takes a canvas, and
/// it cannot call one that takes a context. A constant can only call one that takes none. `Marker` is inferred.
pub trait Native<Marker>: Send + Sync + 'static {
    #[doc(hidden)]
    fn declare(&self, schema: &mut Schema) -> (Vec<TypePattern>, TypePattern, Effect);

    #[doc(hidden)]
    fn call(&self, call: Invocation<'_, '_>) -> Result<(), Fault>;
}

/// One call of a native.
pub struct Invocation<'a, 'b> {
    pub(super) cx: &'a mut Cx<'b>,
    pub(super) call: Call<'a>,
    /// Whether the native is the engine's, so that a fault in it is the script's mistake and not the Rust code's.
    pub(super) is_built_in: bool,
}

impl Invocation<'_, '_> {
    /// Runs a native's body on a view, and then delivers what it has sent and charges the fuel that it owes.
    #[inline(always)]
    fn with_view<R>(
        &mut self,
        body: impl for<'v> FnOnce(View<'v>) -> Result<(Context<'v>, R), Fault>,
        error_of: impl FnOnce(&R) -> Option<Fault>,
    ) -> Result<R, Fault> {
        let me = match self.cx.host.fiber_owner {
            FiberOwner::Component(row, _) => self.cx.host.world[row].id,
            FiberOwner::Game => ActorId::NOBODY,
        };
        let mut view = View::new(self.cx, me, None);
        view.call = self.is_built_in.then_some(self.call);
        let (context, result) = body(view)?;
        let fuel_due = context.fuel_due.get();
        let finished = context.finish(error_of(&result).map_or(Ok(()), Err));
        finished.map_err(|fault| if self.is_built_in { fault.without_caller() } else { fault })?;
        self.cx.machine.fuel.burn(fuel_due).map(|()| result)
    }

    #[inline(always)]
    fn run<Arguments: Data, R: IntoSlots>(
        mut self,
        body: impl for<'v> FnOnce(View<'v>, Arguments) -> Result<(Context<'v>, R), Fault>,
    ) -> Result<(), Fault> {
        let (arguments, _) = self.cx.arguments::<Arguments>(self.call)?;
        let result = self.with_view(|view| body(view, arguments), R::slot_error)?;
        self.cx.give_value(self.call, &result)
    }
}

/// Lends a context to one of the engine's natives that works on slots, as one must whose types have variables.
pub(crate) fn with_context<R>(
    cx: &mut Cx<'_>,
    call: Call<'_>,
    body: impl FnOnce(&mut Context<'_>) -> R,
) -> Result<R, Fault> {
    Invocation { cx, call, is_built_in: true }.with_view(|view| as_context(view, body), |_| None)
}

#[inline(always)]
fn as_context<'v, R>(view: View<'v>, body: impl FnOnce(&mut Context<'v>) -> R) -> Result<(Context<'v>, R), Fault> {
    let mut context = Context::new(view);
    let result = body(&mut context);
    Ok((context, result))
}

#[inline(always)]
fn as_canvas<'v, R>(view: View<'v>, body: impl FnOnce(&mut Canvas<'v>) -> R) -> Result<(Context<'v>, R), Fault> {
    view.cx.host.draw_context.as_ref().ok_or_else(|| Fault::new("only `on draw` can draw"))?;
    let mut canvas = Canvas(view);
    let result = body(&mut canvas);
    Ok((Context::new(canvas.0), result))
}

/// The markers of closures that take nothing, a view, a context and a canvas first.
pub struct Alone;
pub struct Reading;
pub struct Changing;
pub struct Drawing;

macro_rules! native {
    ($marker:ident, $effect:ident, $hold:ident, [$($first:ty)?], $($param:ident)*) => {
        #[allow(non_snake_case, reason = "each argument is named after its type")]
        impl<F, R: IntoSlots, $($param: Data),*> Native<($marker, R, $($param),*)> for F
        where
            F: Fn($($first,)? $($param),*) -> R + Send + Sync + 'static,
        {
            fn declare(&self, schema: &mut Schema) -> (Vec<TypePattern>, TypePattern, Effect) {
                (vec![$($param::declare_pattern(schema)),*], R::declare_pattern(schema), Effect::$effect)
            }

            fn call(&self, call: Invocation<'_, '_>) -> Result<(), Fault> {
                call.run(|view, ($($param,)*): ($($param,)*)| {
                    $hold(view, |_held| self($({ let first: $first = _held; first },)? $($param),*))
                })
            }
        }
    };
}

macro_rules! natives {
    ($(($($param:ident)*))*) => {$(
        native!(Alone, Pure, as_context, [], $($param)*);
        native!(Reading, Reads, as_context, [&View<'_>], $($param)*);
        native!(Changing, Changes, as_context, [&mut Context<'_>], $($param)*);
        native!(Drawing, Draws, as_canvas, [&mut Canvas<'_>], $($param)*);
    )*};
}
natives!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G));
