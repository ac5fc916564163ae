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
    #[inline]
    fn view(&mut self) -> View<'_> {
        let me = match self.cx.host.fiber_owner {
            FiberOwner::Component(row, _) => self.cx.host.world[row].id,
            FiberOwner::Game => ActorId::NOBODY,
        };
        let mut view = View::new(self.cx, me, None);
        view.call = self.is_built_in.then_some(self.call);
        view
    }

    #[inline(always)]
    fn on_view<R: IntoSlots>(&mut self, body: impl FnOnce(&View<'_>) -> R) -> Result<R, Fault> {
        let mut view = self.view();
        let result = body(&view);
        let outcome = view.take_fault();
        settle(&mut view, outcome).map(|()| result)
    }

    #[inline(always)]
    fn on_canvas<R: IntoSlots>(&mut self, body: impl FnOnce(&mut Canvas<'_>) -> R) -> Result<R, Fault> {
        self.cx.host.draw_context.as_ref().ok_or_else(|| Fault::new("only `on draw` can draw"))?;
        let mut canvas = Canvas(self.view());
        let result = body(&mut canvas);
        let outcome = canvas.0.take_fault();
        settle(&mut canvas.0, outcome).map(|()| result)
    }

    /// What a native has sent is only delivered if it gives no error.
    #[inline(always)]
    fn on_context<R: IntoSlots>(&mut self, body: impl FnOnce(&mut Context<'_>) -> R) -> Result<R, Fault> {
        let mut context = Context::new(self.view());
        let result = body(&mut context);
        let outcome = context.finish(result.slot_error().map_or(Ok(()), Err));
        settle(&mut context.view, outcome).map(|()| result)
    }
}

/// Charges the fuel for a native's work, even if that has ended in a fault.
#[inline]
fn settle(view: &mut View<'_>, outcome: Result<(), Fault>) -> Result<(), Fault> {
    view.cx.machine.fuel.burn(view.fuel_due.get())?;
    outcome.map_err(|fault| if view.call.is_some() { fault.without_caller() } else { fault })
}

/// Lends a context to one of the engine's natives that works on slots, as one must whose types have variables.
pub(crate) fn with_context<R>(
    cx: &mut Cx<'_>,
    call: Call<'_>,
    body: impl FnOnce(&mut Context<'_>) -> R,
) -> Result<R, Fault> {
    let mut result = None;
    Invocation { cx, call, is_built_in: true }.on_context(|context| result = Some(body(context)))?;
    Ok(result.expect("the body has run"))
}

/// Lends a view to one of the engine's natives that works on slots.
#[inline(always)]
pub(crate) fn with_view<R: IntoSlots>(
    cx: &mut Cx<'_>,
    call: Call<'_>,
    body: impl FnOnce(&View<'_>) -> R,
) -> Result<R, Fault> {
    Invocation { cx, call, is_built_in: true }.on_view(body)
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

            #[inline(always)]
            fn call(&self, mut it: Invocation<'_, '_>) -> Result<(), Fault> {
                let (($($param,)*), _) = it.cx.arguments::<($($param,)*)>(it.call)?;
                let result = it.$hold(|_held| self($({ let first: $first = _held; first },)? $($param),*))?;
                it.cx.give_value(it.call, &result)
            }
        }
    };
}

macro_rules! natives {
    ($(($($param:ident)*))*) => {$(
        native!(Alone, Pure, on_view, [], $($param)*);
        native!(Reading, Reads, on_view, [&View<'_>], $($param)*);
        native!(Changing, Changes, on_context, [&mut Context<'_>], $($param)*);
        native!(Drawing, Draws, on_canvas, [&mut Canvas<'_>], $($param)*);
    )*};
}
natives!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G));
