//! The canvas of `draw` handlers. Its methods are in the feature `drawing`.

use std::ops::Deref;

use runewheel_draw::DrawList;

use super::View;
use crate::sim::{DrawContext, DrawState};

/// What a `draw` handler draws on. It also has the methods of a [`View`], and cannot change the game.
///
/// Each handler starts at order 100, in world coordinates, with text in the built-in font, aligned left at scale 1.
pub struct Canvas<'a>(pub(crate) View<'a>);

impl<'a> Deref for Canvas<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.0
    }
}

impl Canvas<'_> {
    pub(crate) fn draw_context(&mut self) -> &mut DrawContext {
        self.0.cx.host.draw_context.as_mut().expect("a canvas is only made while a frame is being drawn")
    }

    /// The draw list, set to the handler's style, and the handler's settings.
    pub(crate) fn styled(&mut self) -> (&mut DrawList, &DrawState) {
        let context = self.draw_context();
        context.frame.set_style(context.style(false));
        (&mut context.frame, &context.draw_state)
    }

    pub(crate) fn draw_state(&mut self) -> &mut DrawState {
        &mut self.draw_context().draw_state
    }
}
