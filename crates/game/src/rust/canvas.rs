//! What a `draw` handler can draw, in Rust and in Spell. A script pays for each shape by the pixels that it may cover,
//! which bounds the work of a frame.

use std::ops::Deref;

use glam::{DVec2, DVec3};
use runewheel_draw::{Align, Shape, Text};
use runewheel_lang::composed;
use runewheel_vm::{Color, Fault, Natives};
use runewheel_world::Space;
use runewheel_world::builtin::{self, ImageId};

use super::kit::add;
use super::{Body, Font, Image, Sprite, View};
use crate::picture::{self, Pen, single};
use crate::stage::Stage;

const FUEL_PER_SHAPE: f64 = 64.0;
const PIXELS_PER_FUEL: f64 = 2.0;
const MOST_CORNERS: usize = 4096;
/// The most bytes of one text that are drawn.
const LONGEST_TEXT: usize = 1 << 16;

/// What a `draw` handler draws on. It also has the methods of a [`View`], and cannot change the game.
///
/// Each handler starts at order 100, in the world's coordinates, with text in the built-in font, aligned left at scale 1.
pub struct Canvas<'a>(pub(super) View<'a>);

impl<'a> Deref for Canvas<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.0
    }
}

impl Canvas<'_> {
    fn picture(&mut self) -> &mut picture::Easel {
        self.0.cx.host.easel.as_mut().expect("one is only made while there is a picture")
    }

    fn pen(&mut self) -> &mut Pen {
        &mut self.picture().pen
    }

    /// Adds a shape that covers at most so many of the world's pixels, in so many pieces.
    fn push(&mut self, shape: Shape<'_>, pixels: f64, pieces: f64) {
        let picture::Easel { frame, pen, .. } = self.picture();
        frame.push(pen.order, shape);
        self.pay(pixels, pieces);
    }

    fn pay(&mut self, pixels: f64, pieces: f64) {
        let pixels = pixels.abs() * self.pen().lens.zoom.factor() * self.pen().lens.zoom.factor();
        self.owe(
            (pieces * FUEL_PER_SHAPE + pixels.min(self.screen_size().element_product()) / PIXELS_PER_FUEL) as usize,
        );
    }

    /// The rows of the picture that a figure of some height may cover.
    fn rows(&mut self, height: f64) -> f64 {
        (height.abs() * self.pen().lens.zoom.factor()).min(self.screen_size().y) + 1.0
    }

    /// A filled rectangle.
    pub fn rect(&mut self, top_left: DVec2, size: DVec2, color: Color) {
        let picture::Easel { frame, pen, .. } = self.picture();
        frame.rect(pen.order, pen.lens.show(top_left.extend(0.0)), single(size * pen.lens.zoom.factor()), color.0);
        self.pay(size.element_product(), 1.0);
    }

    /// A bar that is filled from the left by a share from 0 to 1, on a darker one.
    pub fn bar(&mut self, top_left: DVec2, size: DVec2, share: f64, color: Color) {
        let Color([r, g, b, a]) = color;
        self.rect(top_left, size, Color([r / 4, g / 4, b / 4, a]));
        // What is not quite empty never looks it.
        self.rect(top_left, size.with_x((size.x * share.clamp(0.0, 1.0)).ceil().min(size.x)), color);
    }

    /// A line of some width.
    pub fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color) {
        let picture::Easel { frame, pen, .. } = self.picture();
        frame.line(
            pen.order,
            [from, to].map(|end| pen.lens.show(end.extend(0.0))),
            (width * pen.lens.zoom.factor()) as f32,
            color.0,
        );
        let seen = pen.lens.space.project((to - from).extend(0.0));
        let rows = self.rows(seen.y.abs() + width);
        self.pay(from.distance(to) * width, rows);
    }

    /// A disc.
    pub fn circle(&mut self, center: DVec2, radius: f64, color: Color) {
        self.ring(center, radius, radius, color);
    }

    /// A ring that is so thick inwards from its radius.
    pub fn ring(&mut self, center: DVec2, radius: f64, thickness: f64, color: Color) {
        let lens = self.pen().lens;
        let rows = self.rows(2.0 * radius);
        self.push(
            picture::Easel::circle(lens, center.extend(0.0), [radius, thickness], color.0),
            4.0 * radius * thickness.min(radius),
            2.0 * rows,
        );
    }

    /// What lies inside up to 4,096 corners. It may have dents, and cross itself.
    #[track_caller]
    pub fn polygon(&mut self, corners: &[DVec2], color: Color) {
        if corners.len() > MOST_CORNERS {
            self.keep::<()>(Err(Fault::new(format_args!("a polygon cannot have more than {MOST_CORNERS} corners"))));
            return;
        }
        let (min, max) = corners.iter().fold((DVec2::MAX, DVec2::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let lens = self.pen().lens;
        let size = (max - min).max(DVec2::ZERO);
        let size = if lens.space.is_isometric() { DVec2::splat(size.element_sum()) } else { size };
        let placed = Vec::from_iter(corners.iter().map(|&it| lens.show(it.extend(0.0))));
        let rows = self.rows(size.y);
        self.push(Shape::Polygon(&placed, color.0), size.element_product(), rows * (1.0 + corners.len() as f64 / 8.0));
    }

    /// Text whose top is at `pos`. In the built-in font at scale 1, a Latin letter is 6 pixels wide and a line is 10 high.
    pub fn text(&mut self, text: &str, pos: DVec2, color: Color) {
        let Pen { lens, align, text_scale, font, .. } = *self.pen();
        let string = &*composed(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
        let scale = text_scale * lens.zoom.factor().round().max(1.0) as u32;
        let text = Text { pos: lens.show(pos.extend(0.0)), align, scale, color: color.0, font };
        self.push(
            Shape::Text(string, text),
            string.len() as f64 * text.line_height() * text.line_height(),
            1.0 + string.len() as f64,
        );
    }

    /// A sprite at its own order, on a point, or placed, turned and scaled by a whole [`Body`].
    #[track_caller]
    pub fn sprite(&mut self, sprite: &Sprite, place: impl Into<Body>) {
        let &Sprite {
            image: Some(ref name),
            order,
            ref glyph,
            tint,
            flip_x,
            flip_y,
            visible: true,
            frame,
            offset,
            on_screen,
            facings,
            shadow,
        } = sprite
        else {
            return;
        };
        let (Some(image), body) = (self.name(ImageId::KIND, name).map(ImageId), place.into()) else { return };
        let sprite = builtin::Sprite {
            image,
            order,
            glyph: 0,
            tint,
            flip: [flip_x, flip_y],
            frame,
            offset,
            on_screen,
            facings,
            shadow,
        };
        let Stage { easel, cartridge, .. } = &mut *self.0.cx.host;
        let image = easel.as_mut().and_then(|easel| {
            let costume = easel.costume(&cartridge.assets, &sprite, glyph, (body.scale, body.rotation))?;
            easel.show(&costume, body.pos.extend(body.z));
            Some(costume.image)
        });
        let size = image.map(|image| DVec2::from(cartridge.atlas().size_of(image).map(f64::from)));
        self.pay(size.map_or(0.0, |size| (size * body.scale).element_product()), 1.0);
    }

    /// The order of all but sprites from here on. Higher is on top.
    pub fn set_order(&mut self, order: i64) {
        self.pen().order = order;
    }

    /// Whether positions from here on are in the picture, whatever the camera does.
    pub fn set_on_screen(&mut self, is_on_screen: bool) {
        let picture = self.picture();
        picture.pen.lens = if is_on_screen { picture::Lens::SCREEN } else { picture.camera };
    }

    /// From here on, positions are in the world, on ground of this height.
    pub fn set_height(&mut self, z: f64) {
        let picture::Easel { pen, camera, .. } = self.picture();
        pen.lens = picture::Lens { origin: camera.origin - camera.space.project(DVec3::Z * z), ..*camera };
    }

    /// From here on, positions are pixels right and down from where a place is seen, as for a bar over a head.
    pub fn set_anchor(&mut self, place: DVec3) {
        let picture::Easel { pen, camera, .. } = self.picture();
        pen.lens = picture::Lens { origin: camera.origin - camera.space.project(place), space: Space::FLAT, ..*camera };
    }

    /// Which part of a text its position stands for.
    pub fn set_text_align(&mut self, align: Align) {
        self.pen().align = align;
    }

    /// How many times enlarged text is, from 1 to 64.
    pub fn set_text_scale(&mut self, scale: u32) {
        self.pen().text_scale = scale.clamp(1, 64);
    }

    /// The font of text, with its size from 1 to 256 pixels. `None` is the built-in one.
    #[track_caller]
    pub fn set_text_font(&mut self, font: Option<(&str, u32)>) {
        self.pen().font = self.font(font);
    }
}

impl View<'_> {
    #[track_caller]
    fn font(&self, font: Option<(&str, u32)>) -> Option<runewheel_draw::Font> {
        let assets = &self.cx.host.cartridge.assets;
        let (name, size) = font?;
        assets.art.atlas.font(*assets.fonts.items.get(self.name(builtin::FontId::KIND, name)? as usize)?, size.into())
    }

    /// The width of a text's longest line and the height of all, at scale 1. `font` is as for
    /// [`set_text_font`](Canvas::set_text_font).
    #[track_caller]
    pub fn text_size(&self, text: &str, font: Option<(&str, u32)>) -> DVec2 {
        self.owe(16 * text.len());
        self.cx.host.cartridge.atlas().measure(&composed(text), self.font(font)).into()
    }

    /// A text with its lines broken to fit a width: at a space or after a hyphen, or else wherever they must be.
    #[track_caller]
    pub fn wrap(&self, text: &str, width: f64, font: Option<(&str, u32)>) -> String {
        self.owe(32 * text.len());
        self.cx.host.cartridge.atlas().wrap(&composed(text), width, self.font(font))
    }
}

fn sprite(canvas: &mut Canvas<'_>, image: Image, frame: i64, body: Body, tint: Color) {
    let order = canvas.pen().order;
    canvas.sprite(&Sprite { frame, tint, order, ..Sprite::new(image) }, body);
}

#[rustfmt::skip]
pub(super) fn add_to(all: &mut Natives<Stage>) {
    let sized = |size: i64| size.clamp(1, 256) as u32;
    let body = |pos: DVec2, rotation, scale| Body { rotation, scale, ..pos.into() };

    all.section("Drawing");
    add(all, "draw_rect(top_left, size, color)", "A filled rectangle.",
        |it: &mut Canvas, top_left, size, color| it.rect(top_left, size, color));
    add(all, "draw_bar(top_left, size, share, color)", "A bar that is filled by a share from 0 to 1, as for health.",
        |it: &mut Canvas, top_left, size, share, color| it.bar(top_left, size, share, color));
    add(all, "draw_line(from, to, color)", "A line that is 1 wide.",
        |it: &mut Canvas, from, to, color| it.line(from, to, 1.0, color));
    add(all, "draw_line(from, to, color, width)", "A wider one.",
        |it: &mut Canvas, from, to, color, width| it.line(from, to, width, color));
    add(all, "draw_circle(center, radius, color)", "A disc.",
        |it: &mut Canvas, center, radius, color| it.circle(center, radius, color));
    add(all, "draw_circle(center, radius, color, thickness)", "A ring that is so thick inwards.",
        |it: &mut Canvas, center, radius, color, thickness| it.ring(center, radius, thickness, color));
    add(all, "draw_polygon(corners, color)", "What lies inside up to 4,096 corners. It may have dents.",
        |it: &mut Canvas, corners: Vec<DVec2>, color| it.polygon(&corners, color));
    add(all, "draw_sprite(image, center)", "An image.",
        |it: &mut Canvas, image, center: DVec2| sprite(it, image, 0, center.into(), Color::WHITE));
    add(all, "draw_sprite(image, center, frame)", "One of its frames.",
        |it: &mut Canvas, image, center: DVec2, frame| sprite(it, image, frame, center.into(), Color::WHITE));
    add(all, "draw_sprite(image, center, frame, rotation, scale, tint)", "The same, turned, stretched and tinted. A negative scale flips it.",
        move |it: &mut Canvas, image, center, frame, rotation, scale, tint| sprite(it, image, frame, body(center, rotation, scale), tint));
    add(all, "draw_order(order)", "The order of what this handler draws from here on. It starts at 100, and higher is on top.",
        |it: &mut Canvas, order| it.set_order(order));
    add(all, "draw_on_screen()", "From here on, this handler's positions are in the picture, whatever the camera does.",
        |it: &mut Canvas| it.set_on_screen(true));
    add(all, "draw_in_world()", "Goes back to positions in the world, as at the handler's start.",
        |it: &mut Canvas| it.set_on_screen(false));
    add(all, "draw_in_world(z)", "The same, on ground of this height.", |it: &mut Canvas, z| it.set_height(z));
    add(all, "draw_around(place)", "From here on, positions are pixels right and down from where this place is seen.",
        |it: &mut Canvas, place| it.set_anchor(place));

    all.section("Text");
    add(all, "draw_text(text, pos)", "White text, whose top is at `pos`.",
        |it: &mut Canvas, text: String, pos| it.text(&text, pos, Color::WHITE));
    add(all, "draw_text(text, pos, color)", "The same, in a color.",
        |it: &mut Canvas, text: String, pos, color| it.text(&text, pos, color));
    add(all, "text_align(align)", r#"Whether a text's position is its `"left"`, as at the handler's start, its `"center"` or its `"right"`."#,
        |it: &mut Canvas, align| it.set_text_align(align));
    add(all, "text_scale(scale)", "How many times enlarged text is, from 1 to 64.",
        move |it: &mut Canvas, scale| it.set_text_scale(sized(scale)));
    add(all, "text_font(font, size)", "The font of this handler's text from here on, at 1 to 256 pixels.",
        move |it: &mut Canvas, font: Font, size| it.set_text_font(Some((&font, sized(size)))));
    add(all, "text_font()", "Goes back to the built-in font.", |it: &mut Canvas| it.set_text_font(None));
    add(all, "text_size(text)", "The width of its longest line and the height of all, in the built-in font at scale 1.",
        |it: &View, text: String| it.text_size(&text, None));
    add(all, "text_size(text, font, size)", "The same in a font.",
        move |it: &View, text: String, font: Font, size| it.text_size(&text, Some((&font, sized(size)))));
    add(all, "wrap(text, width)", "The text with its lines broken to fit a width in pixels.",
        |it: &View, text: String, width| it.wrap(&text, width, None));
    add(all, "wrap(text, width, font, size)", "The same in a font.",
        move |it: &View, text: String, width, font: Font, size| it.wrap(&text, width, Some((&font, sized(size)))));
}
