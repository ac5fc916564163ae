//! What a `draw` handler can draw, in Rust and in Spell. A script pays for each primitive by the pixels that it may
//! cover, which bounds the work of a frame.

use glam::{DVec2, DVec3};
use runewheel_draw::{Align, Primitive, Text};
use runewheel_lang::composed;
use runewheel_vm::{Color, Fault, Record, Sink};
use runewheel_world::{Body, Projection};

use crate::bind::{AsName, Canvas, Font, Id, Image, Registry, View};
use crate::features::sprite::Sprite;
use crate::sim::{Cx, DrawContext, DrawState, GameHost, ViewTransform, single};

const FUEL_PER_PRIMITIVE: f64 = 64.0;
const PIXELS_PER_FUEL: f64 = 2.0;
const MOST_CORNERS: usize = 4096;
/// The most bytes of one text that are drawn.
const LONGEST_TEXT: usize = 1 << 16;

impl Canvas<'_> {
    /// Adds a primitive that covers at most so many of the world's pixels, in so many pieces.
    fn push(&mut self, primitive: Primitive<'_>, pixels: f64, pieces: f64) {
        let DrawContext { frame, draw_state, .. } = self.draw_context();
        frame.push(draw_state.order, primitive);
        self.pay(pixels, pieces);
    }

    fn pay(&mut self, pixels: f64, pieces: f64) {
        let pixels =
            pixels.abs() * self.draw_state().transform.zoom.factor() * self.draw_state().transform.zoom.factor();
        self.charge_fuel(
            (pieces * FUEL_PER_PRIMITIVE + pixels.min(self.screen_size().element_product()) / PIXELS_PER_FUEL) as usize,
        );
    }

    /// The rows of the screen that a primitive of some height may cover.
    fn rows(&mut self, height: f64) -> f64 {
        (height.abs() * self.draw_state().transform.zoom.factor()).min(self.screen_size().y) + 1.0
    }

    /// Draws a filled rectangle.
    #[doc(alias = "draw_rect")]
    pub fn rect(&mut self, top_left: DVec2, size: DVec2, color: Color) {
        let DrawContext { frame, draw_state, .. } = self.draw_context();
        frame.rect(
            draw_state.order,
            draw_state.transform.show(top_left.extend(0.0)),
            single(size * draw_state.transform.zoom.factor()),
            color.0,
        );
        self.pay(size.element_product(), 1.0);
    }

    /// Draws a bar that is filled from the left by a share from 0 to 1, on a darker one.
    #[doc(alias = "draw_bar")]
    pub fn bar(&mut self, top_left: DVec2, size: DVec2, share: f64, color: Color) {
        let Color([r, g, b, a]) = color;
        self.rect(top_left, size, Color([r / 4, g / 4, b / 4, a]));
        // What is not quite empty never looks it.
        self.rect(top_left, size.with_x((size.x * share.clamp(0.0, 1.0)).ceil().min(size.x)), color);
    }

    /// Draws a line of some width.
    #[doc(alias = "draw_line")]
    pub fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color) {
        let DrawContext { frame, draw_state, .. } = self.draw_context();
        frame.line(
            draw_state.order,
            [from, to].map(|end| draw_state.transform.show(end.extend(0.0))),
            (width * draw_state.transform.zoom.factor()) as f32,
            color.0,
        );
        let seen = draw_state.transform.projection.project((to - from).extend(0.0));
        let rows = self.rows(seen.y.abs() + width);
        self.pay(from.distance(to) * width, rows);
    }

    /// Draws a filled circle.
    #[doc(alias = "draw_circle")]
    pub fn circle(&mut self, center: DVec2, radius: f64, color: Color) {
        self.ring(center, radius, radius, color);
    }

    /// Draws a ring that is so thick inwards from its radius.
    pub fn ring(&mut self, center: DVec2, radius: f64, thickness: f64, color: Color) {
        let transform = self.draw_state().transform;
        let rows = self.rows(2.0 * radius);
        self.push(
            transform.circle(center.extend(0.0), [radius, thickness], color.0),
            4.0 * radius * thickness.min(radius),
            2.0 * rows,
        );
    }

    /// Draws a filled polygon of up to 4,096 corners. It may be concave, and cross itself.
    #[track_caller]
    #[doc(alias = "draw_polygon")]
    pub fn polygon(&mut self, corners: &[DVec2], color: Color) {
        if corners.len() > MOST_CORNERS {
            self.or_fault::<()>(Err(Fault::new(format_args!(
                "a polygon cannot have more than {MOST_CORNERS} corners"
            ))));
            return;
        }
        let (min, max) = corners.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let transform = self.draw_state().transform;
        let size = (max - min).max(DVec2::ZERO);
        let size = if transform.projection.is_isometric() { DVec2::splat(size.element_sum()) } else { size };
        let placed = Vec::from_iter(corners.iter().map(|&it| transform.show(it.extend(0.0))));
        let rows = self.rows(size.y);
        self.push(
            Primitive::Polygon(&placed, color.0),
            size.element_product(),
            rows * (1.0 + corners.len() as f64 / 8.0),
        );
    }

    /// Draws text whose top is at `pos`. At scale 1, a built-in Latin letter is 6 pixels wide and a line is 10 high.
    #[doc(alias = "draw_text")]
    pub fn text(&mut self, text: &str, pos: DVec2, color: Color) {
        let DrawState { transform, align, text_scale, font, .. } = *self.draw_state();
        let string = &*composed(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
        let scale = text_scale * transform.zoom.factor().round().max(1.0) as u32;
        let text = Text { pos: transform.show(pos.extend(0.0)), align, scale, color: color.0, font };
        self.push(
            Primitive::Text(string, text),
            string.len() as f64 * text.line_height() * text.line_height(),
            1.0 + string.len() as f64,
        );
    }

    /// Draws a sprite at its own order, on a point, or placed, turned and scaled by a whole [`Body`].
    #[track_caller]
    #[doc(alias = "draw_sprite")]
    pub fn sprite(&mut self, sprite: &Sprite, place: impl Into<Body>) {
        if sprite.image.is_none() || !sprite.visible {
            return;
        }
        let (body, Cx { program, machine, host, .. }) = (place.into(), &mut self.0.cx);
        let GameHost { draw_context, cartridge, .. } = &mut **host;
        let (id, heap) = (cartridge.id::<Sprite>(), &mut machine.memory.heap);
        // Written over the defaults, a sprite that has no glyph allocates nothing.
        let mut slots =
            cartridge.templates[id.0].fields.first_chunk::<{ Sprite::SLOTS }>().copied().unwrap_or_default();
        let fields = &program.types().components[id.index()].fields;
        let size = sprite.write_fields(|at| fields[at].ty, &mut slots, &mut Sink { program, heap }).map(|()| {
            let draw_context = draw_context.as_mut()?;
            let prepared = draw_context.prepare_sprite(
                (&cartridge.assets, heap),
                (&slots, sprite.frame),
                (body.scale, body.rotation),
            )?;
            draw_context.show(&prepared, body.pos.extend(body.z));
            Some(DVec2::from(cartridge.atlas().size_of(prepared.image).map(f64::from)))
        });
        let size = self.or_fault(size).flatten();
        self.pay(size.map_or(0.0, |size| (size * body.scale).element_product()), 1.0);
    }

    /// How far this frame is from the tick before last, at 0, to the last, at 1. Actors are drawn so far along their steps.
    pub fn tick_fraction(&mut self) -> f64 {
        self.draw_context().tick_fraction
    }

    /// Sets the draw order of all but sprites from here on. Higher is on top.
    #[doc(alias = "draw_order")]
    pub fn set_order(&mut self, order: i64) {
        self.draw_state().order = order;
    }

    /// Sets whether positions from here on are on the screen, whatever the camera does.
    #[doc(alias = "draw_on_screen")]
    pub fn set_on_screen(&mut self, is_on_screen: bool) {
        let context = self.draw_context();
        context.draw_state.transform = if is_on_screen { ViewTransform::SCREEN } else { context.camera };
    }

    /// From here on, positions are in the world, on ground of this height.
    #[doc(alias = "draw_in_world")]
    pub fn set_height(&mut self, z: f64) {
        let DrawContext { draw_state, camera, .. } = self.draw_context();
        draw_state.transform =
            ViewTransform { origin: camera.origin - camera.projection.project(DVec3::Z * z), ..*camera };
    }

    /// From here on, positions are pixels right and down from where a place is seen, as for a bar over a head.
    #[doc(alias = "draw_around")]
    pub fn set_anchor(&mut self, place: DVec3) {
        let DrawContext { draw_state, camera, .. } = self.draw_context();
        draw_state.transform = ViewTransform {
            origin: camera.origin - camera.projection.project(place),
            projection: Projection::FLAT,
            ..*camera
        };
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

    fn measure(&self, text: &str, font: Option<runewheel_draw::Font>) -> DVec2 {
        self.charge_fuel(16 * text.len());
        self.cartridge().atlas().measure(&composed(text), font).into()
    }

    /// A text with its lines broken to fit a width: at a space or after a hyphen, or else wherever they must be.
    #[track_caller]
    pub fn wrap(&self, text: &str, width: f64, font: Option<(&str, u32)>) -> String {
        self.break_lines(text, width, self.font(font))
    }

    fn break_lines(&self, text: &str, width: f64, font: Option<runewheel_draw::Font>) -> String {
        self.charge_fuel(32 * text.len());
        self.cartridge().atlas().wrap(&composed(text), width, font)
    }
}

fn sprite(canvas: &mut Canvas<'_>, image: Image, frame: i64, body: Body, tint: Color) {
    let order = canvas.draw_state().order;
    canvas.sprite(&Sprite { frame, tint, order, ..Sprite::new(image) }, body);
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let sized = |size: i64| size.clamp(1, 256) as u32;
    let body = |pos: DVec2, rotation, scale| {
        let mut body = Body::from(pos);
        (body.rotation, body.scale) = (rotation, scale);
        body
    };

    registry.section("Drawing");
    registry.native("draw_rect(top_left, size, color)", "Draws a filled rectangle.",
        |it: &mut Canvas, top_left, size, color| it.rect(top_left, size, color));
    registry.native("draw_bar(top_left, size, share, color)", "Draws a bar that is filled by a share from 0 to 1, as for health.",
        |it: &mut Canvas, top_left, size, share, color| it.bar(top_left, size, share, color));
    registry.native("draw_line(from, to, color)", "Draws a line that is 1 wide.",
        |it: &mut Canvas, from, to, color| it.line(from, to, 1.0, color));
    registry.native("draw_line(from, to, color, width)", "Draws a line of this width.",
        |it: &mut Canvas, from, to, color, width| it.line(from, to, width, color));
    registry.native("draw_circle(center, radius, color)", "Draws a filled circle.",
        |it: &mut Canvas, center, radius, color| it.circle(center, radius, color));
    registry.native("draw_circle(center, radius, color, thickness)", "Draws a ring that is so thick inwards from its radius.",
        |it: &mut Canvas, center, radius, color, thickness| it.ring(center, radius, thickness, color));
    registry.native("draw_polygon(corners, color)", "Draws a filled polygon of up to 4,096 corners. It may be concave.",
        |it: &mut Canvas, corners: Vec<DVec2>, color| it.polygon(&corners, color));
    registry.native("draw_sprite(image, center)", "Draws an image.",
        |it: &mut Canvas, image, center: DVec2| sprite(it, image, 0, center.into(), Color::WHITE));
    registry.native("draw_sprite(image, center, frame)", "Draws one of an image's frames.",
        |it: &mut Canvas, image, center: DVec2, frame| sprite(it, image, frame, center.into(), Color::WHITE));
    registry.native("draw_sprite(image, center, frame, rotation, scale, tint)", "Draws one of an image's frames, turned, stretched and tinted. A negative scale flips it.",
        move |it: &mut Canvas, image, center, frame, rotation, scale, tint| sprite(it, image, frame, body(center, rotation, scale), tint));
    registry.native("tick_fraction()", "How far this frame is from the tick before last, at 0, to the last, at 1. Actors are drawn so far along their steps.",
        |it: &mut Canvas| it.tick_fraction());
    registry.native("draw_order(order)", "Sets the order of what this handler draws from here on. It starts at 100, and higher is on top.",
        |it: &mut Canvas, order| it.set_order(order));
    registry.native("draw_on_screen()", "From here on, this handler's positions are on the screen, whatever the camera does.",
        |it: &mut Canvas| it.set_on_screen(true));
    registry.native("draw_in_world()", "Goes back to positions in the world, as at the handler's start.",
        |it: &mut Canvas| it.set_on_screen(false));
    registry.native("draw_in_world(z)", "From here on, this handler's positions are in the world, on ground of this height.", |it: &mut Canvas, z| it.set_height(z));
    registry.native("draw_around(place)", "From here on, positions are pixels right and down from where this place is seen.",
        |it: &mut Canvas, place| it.set_anchor(place));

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
}
