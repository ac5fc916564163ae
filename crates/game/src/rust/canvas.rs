//! What Rust code can draw.

use std::ops::Deref;

use glam::DVec2;
use runewheel_draw::{Align, Text};
use runewheel_vm::Color;
use runewheel_world::builtin::ImageId;

use super::{Body, Sprite, View};
use crate::picture::{self, single};

/// What a `draw` handler draws on. It also has the methods of a [`View`], and cannot change the game.
///
/// Each handler starts at order 100, in the world's coordinates, with text aligned left at scale 1.
pub struct Canvas<'a>(pub(super) View<'a>);

impl<'a> Deref for Canvas<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.0
    }
}

impl Canvas<'_> {
    fn picture(&mut self) -> &mut picture::Canvas {
        self.0.cx.host.canvas.as_mut().expect("one is only made while there is a picture")
    }

    /// A filled rectangle.
    pub fn rect(&mut self, top_left: DVec2, size: DVec2, color: Color) {
        let picture::Canvas { frame, pen } = self.picture();
        frame.rect(pen.order, pen.place(top_left), single(size), color.0);
    }

    /// Text whose top is at `pos`. At scale 1, a character is 6 pixels wide and a line is 10 high.
    pub fn text(&mut self, text: &str, pos: DVec2, color: Color) {
        let picture::Canvas { frame, pen } = self.picture();
        frame.text(
            pen.order,
            text,
            Text { pos: pen.place(pos), align: pen.align, scale: pen.text_scale, color: color.0 },
        );
    }

    /// A sprite at its own order, centred on a point, or placed, turned and scaled by a whole [`Body`].
    #[track_caller]
    pub fn sprite(&mut self, sprite: &Sprite, place: impl Into<Body>) {
        let Sprite { image: Some(name), order, glyph, tint, flip_x, flip_y, visible: true } = sprite else { return };
        let Some(id) = self.name(ImageId::KIND, name) else { return };
        let (image, body) = (self.cx.host.cartridge.images.ids[id as usize], place.into());
        let picture::Canvas { frame, pen } = self.picture();
        let (center, scale, rotation) = (pen.place(body.pos), single(body.scale), body.rotation as f32);
        let flip = [*flip_x, *flip_y];
        frame.sprite(*order, runewheel_draw::Sprite { image, center, scale, rotation, tint: tint.0, flip, glyph });
    }

    /// The order of the rectangles and text from here on. Higher is on top.
    pub fn set_order(&mut self, order: i64) {
        self.picture().pen.order = order;
    }

    /// Whether positions from here on are in the picture, whatever the camera does.
    pub fn set_on_screen(&mut self, is_on_screen: bool) {
        self.picture().pen.origin = if is_on_screen { DVec2::ZERO } else { self.camera() };
    }

    /// Which part of a text its position stands for.
    pub fn set_text_align(&mut self, align: Align) {
        self.picture().pen.align = align;
    }

    /// How many times enlarged text is, from 1 to 64.
    pub fn set_text_scale(&mut self, scale: u32) {
        self.picture().pen.set_text_scale(scale.into());
    }
}
