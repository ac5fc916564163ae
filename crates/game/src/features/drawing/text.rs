//! Drawing, measuring and wrapping text.

use glam::DVec2;
use runewheel_draw::{Align, Art, Atlas, Primitive, Text, markup};
use runewheel_lang::composed;
use runewheel_vm::{Color, Effect, Passing};

use crate::bind::{AsName, Canvas, Font, Id, Image, Registry, View};
use crate::sim::DrawState;

/// The most bytes of one text that are drawn.
const LONGEST_TEXT: usize = 1 << 16;
const FUEL_PER_SHAPED_BYTE: usize = 160;

impl Canvas<'_> {
    /// Draws text whose top is at `pos`. At scale 1, a built-in Latin letter is 6 pixels wide and a line is 10 high.
    #[doc(alias = "draw_text")]
    pub fn text(&mut self, text: &str, pos: DVec2, color: Color) {
        let DrawState { transform, align, text_scale, font, .. } = *self.draw_state();
        let string = &*composed(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
        let (zoom, is_smooth) = (transform.zoom.factor() as f32, self.draw_context().frame.art == Art::Smooth);
        let scale = text_scale as f32 * if is_smooth { zoom } else { zoom.round().max(1.0) };
        let fraction = self.tick_fraction();
        let time = self.cx.host.seconds(fraction);
        let text = Text { pos: transform.show(pos.extend(0.0)), align, scale, color: color.0, font, time };
        self.add(
            Primitive::Text(string, text),
            string.len() as f64 * text.line_height() * text.line_height(),
            1.0 + string.len() as f64,
        );
    }

    /// Sets which part of a text its position stands for.
    #[doc(alias = "text_align")]
    pub fn set_text_align(&mut self, align: Align) {
        self.draw_state().align = align;
    }

    /// Sets how many times enlarged text is, from 1 to 64.
    #[doc(alias = "text_scale")]
    pub fn set_text_scale(&mut self, scale: u32) {
        self.draw_state().text_scale = scale.clamp(1, 64);
    }

    /// Sets the font of text, with its size from 1 to 256 pixels. `None` is the built-in one.
    #[track_caller]
    #[doc(alias = "text_font")]
    pub fn set_text_font(&mut self, font: Option<(&str, u32)>) {
        self.draw_state().font = self.font(font);
    }
}

impl View<'_> {
    #[track_caller]
    fn font(&self, font: Option<(impl AsName<Font>, u32)>) -> Option<runewheel_draw::Font> {
        let assets = &self.cartridge().assets;
        let (name, size) = font?;
        assets.art.atlas.font(*assets.fonts.items.get(self.id::<Font>(name)?.index())?, size.into())
    }

    /// The width of a text's longest line and the height of all, at scale 1. `font` is as for
    /// [`set_text_font`](Canvas::set_text_font).
    #[track_caller]
    pub fn text_size(&self, text: &str, font: Option<(&str, u32)>) -> DVec2 {
        self.measure(text, self.font(font))
    }

    /// The fuel for laying a text out once.
    pub(crate) fn text_fuel(&self, text: &str, font: Option<runewheel_draw::Font>) -> usize {
        text.len().saturating_mul(if Atlas::is_simple(text, font) { 16 } else { FUEL_PER_SHAPED_BYTE })
    }

    pub(crate) fn measure(&self, text: &str, font: Option<runewheel_draw::Font>) -> DVec2 {
        if !self.affords(self.text_fuel(text, font)) {
            return DVec2::ZERO;
        }
        self.cartridge().atlas().measure(&composed(text), font).into()
    }

    /// A text with its lines broken to fit a width: where Unicode allows it, or else between any two letters.
    #[track_caller]
    pub fn wrap(&self, text: &str, width: f64, font: Option<(&str, u32)>) -> String {
        self.break_lines(text, width, self.font(font))
    }

    pub(crate) fn break_lines(&self, text: &str, width: f64, font: Option<runewheel_draw::Font>) -> String {
        let is_paid = self.affords(self.text_fuel(text, font).saturating_add(text.len().saturating_mul(16)));
        if is_paid { self.cartridge().atlas().wrap(&composed(text), width, font) } else { String::new() }
    }

    /// Makes rich text from markup such as `"[color=#f80]Hot![/color]"`. Join a player's text to the result, and not to
    /// the markup, so that it stays text.
    #[doc(alias = "parse_rich")]
    pub fn rich(&self, markup: &str) -> String {
        markup::parse_markup(markup).into()
    }

    /// A text as rich text in a colour.
    pub fn colored(&self, text: &str, color: Color) -> String {
        [&markup::tag(&format!("color={color}")), text, &markup::tag("/")].concat()
    }

    /// An image's first frame as rich text, to stand among letters.
    #[track_caller]
    pub fn icon(&self, image: impl AsName<Image>) -> String {
        let name = self.id::<Image>(image).and_then(|it| self.cartridge().assets.images.names.get_index(it.index()));
        name.map(|name| markup::tag(&format!("icon={name}"))).unwrap_or_default()
    }

    /// A text without its tags and icons.
    pub fn plain_text(&self, text: &str) -> String {
        markup::plain(text).into()
    }

    /// How many letters and icons a reader sees in a text. A letter with its marks counts as one.
    pub fn letter_count(&self, text: &str) -> usize {
        if self.affords(16 * text.len()) { markup::letter_count(text) } else { 0 }
    }

    /// A text of which only the first `count` letters are drawn. The rest still take their room, so nothing moves.
    pub fn typewriter(&self, text: &str, count: usize) -> String {
        if self.affords(32 * text.len()) { markup::typewriter(text, count) } else { String::new() }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let sized = |size: i64| size.clamp(1, 256) as u32;

    registry.section("Text");
    registry.native("draw_text(text, pos)", "Draws white text, whose top is at `pos`.",
        |it: &mut Canvas, text: String, pos| it.text(&text, pos, Color::WHITE));
    registry.native("draw_text(text, pos, color)", "Draws text in a color, with its top at `pos`.",
        |it: &mut Canvas, text: String, pos, color| it.text(&text, pos, color));
    registry.native("text_align(align)", r#"Whether a text's position is its `"left"`, as at the handler's start, its `"center"` or its `"right"`."#,
        |it: &mut Canvas, align| it.set_text_align(align));
    registry.native("text_scale(scale)", "Sets how many times enlarged text is, from 1 to 64.",
        move |it: &mut Canvas, scale| it.set_text_scale(sized(scale)));
    registry.native("text_font(font, size)", "Sets the font of this handler's text from here on, at 1 to 256 pixels.",
        move |it: &mut Canvas, font: Id<Font>, size| it.draw_state().font = it.font(Some((font, sized(size)))));
    registry.native("text_font()", "Goes back to the built-in font.", |it: &mut Canvas| it.set_text_font(None));
    registry.native("text_size(text)", "The width of the text's longest line and the height of all, in the built-in font at scale 1.",
        |it: &View, text: String| it.text_size(&text, None));
    registry.native("text_size(text, font, size)", "The width of the text's longest line and the height of all, in this font at scale 1.",
        move |it: &View, text: String, font: Id<Font>, size| it.measure(&text, it.font(Some((font, sized(size))))));
    registry.native("wrap(text, width)", "The text with its lines broken to fit a width in pixels, in the built-in font.",
        |it: &View, text: String, width| it.wrap(&text, width, None));
    registry.native("wrap(text, width, font, size)", "The text with its lines broken to fit a width in pixels, in this font.",
        move |it: &View, text: String, width, font: Id<Font>, size| it.break_lines(&text, width, it.font(Some((font, sized(size))))));

    registry.section("Rich text");
    let parse = |it: &View, markup: String| if it.affords(16 * markup.len()) { it.rich(&markup) } else { markup };
    registry.native("rich(markup)", r#"Rich text from a string that is written out, such as `"[wave]Hi, {name}![/wave]"`. The values in it stay text."#, parse)
        .with(Effect::Pure).passing = Passing::Template;
    registry.native("parse_rich(markup)", "Rich text from any string, all of which is read as markup. Do not give it what a player has typed.", parse).with(Effect::Pure);
    registry.native("colored(text, color)", "The text as rich text in a color.", |it: &View, text: String, color| { it.charge_fuel(200); it.colored(&text, color) }).with(Effect::Pure);
    registry.native("icon(image)", "The image's first frame as rich text, to stand among letters.", |it: &View, image: Id<Image>| { it.charge_fuel(100); it.icon(image) });
    registry.native("plain_text(text)", "The text without its tags and icons.", |it: &View, text: String| { it.charge_fuel(4 * text.len()); it.plain_text(&text) }).with(Effect::Pure);
    registry.native("letter_count(text)", "How many letters and icons a reader sees in the text. A letter with its marks counts as one.", |it: &View, text: String| it.letter_count(&text) as i64).with(Effect::Pure);
    registry.native("typewriter(text, count)", "The text with only its first `count` letters drawn. The rest still take their room.",
        |it: &View, text: String, count: i64| it.typewriter(&text, count.clamp(0, i32::MAX.into()) as usize)).with(Effect::Pure);
}
