//! What `on draw` can do. Each shape costs fuel by the pixels that it may cover, which bounds the work of a frame.

use glam::DVec2;
use runewheel_draw::{Align, LINE_HEIGHT, Sprite, Text, text_width};
use runewheel_vm::{Call, Color, Effect, Fault, Natives, Scalar, Shape, TypeId};
use runewheel_world::builtin::ImageId;

use super::{UNIT, VEC2};
use crate::handlers::Cx;
use crate::picture::{Canvas, Pen, single};
use crate::stage::Stage;

runewheel_world::name_id! {
    /// Which part of a text its position stands for.
    AlignId, "Align"
}

impl AlignId {
    pub(crate) const NAMES: [&str; 3] = ["left", "center", "right"];
    const MEANINGS: [Align; 3] = [Align::Left, Align::Center, Align::Right];
}

const FUEL_PER_SHAPE: usize = 64;
const PIXELS_PER_FUEL: f64 = 2.0;

fn canvas(canvas: &mut Option<Canvas>) -> Result<&mut Canvas, Fault> {
    canvas.as_mut().ok_or_else(|| Fault::new("only `on draw` can draw"))
}

fn pen(stage: &mut Stage) -> Result<&mut Pen, Fault> {
    canvas(&mut stage.canvas).map(|canvas| &mut canvas.pen)
}

fn pay(cx: &mut Cx<'_>, pixels: f64) -> Result<(), Fault> {
    let [width, height] = cx.host.cartridge.manifest.size.map(f64::from);
    cx.machine.fuel.burn(FUEL_PER_SHAPE + (pixels.abs().min(width * height) / PIXELS_PER_FUEL) as usize)
}

fn vec2(cx: &Cx<'_>, call: Call<'_>, offset: usize) -> DVec2 {
    DVec2::new(cx.get(call, offset), cx.get(call, offset + 1))
}

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    const STRING: Shape = Shape::Basic(TypeId::STRING);
    natives.section("Drawing");
    let doc = "How many pixels wide its longest line is, at scale 1. A line is 10 high.";
    natives.add("text_width(text)", doc, |text: &str| f64::from(text_width(text)));

    let first = natives.signatures().len();
    natives.add_raw(
        "draw_rect(top_left, size, color)",
        "A filled rectangle.",
        [VEC2, VEC2, Color::SHAPE],
        UNIT,
        |cx, call| {
            let (top_left, size, Color(color)) = (vec2(cx, call, 0), vec2(cx, call, 2), cx.get(call, 4));
            pay(cx, size.element_product())?;
            canvas(&mut cx.host.canvas)
                .map(|Canvas { frame, pen }| frame.rect(pen.order, pen.place(top_left), single(size), color))
        },
    );
    natives.add_raw("draw_text(text, pos)", "White text, whose top is at `pos`.", [STRING, VEC2], UNIT, |cx, call| {
        text(cx, call, Color::WHITE)
    });
    natives.add_raw(
        "draw_text(text, pos, color)",
        "The same, in a color.",
        [STRING, VEC2, Color::SHAPE],
        UNIT,
        |cx, call| text(cx, call, cx.get(call, 3)),
    );
    natives.add_raw("draw_sprite(image, center)", "An image.", [ImageId::SHAPE, VEC2], UNIT, |cx, call| {
        sprite(cx, call, 0.0, DVec2::ONE, Color::WHITE)
    });
    let (doc, params) = (
        "An image, turned, stretched and tinted. A negative scale flips it.",
        [ImageId::SHAPE, VEC2, f64::SHAPE, VEC2, Color::SHAPE],
    );
    natives.add_raw("draw_sprite(image, center, rotation, scale, tint)", doc, params, UNIT, |cx, call| {
        sprite(cx, call, cx.get(call, 3), vec2(cx, call, 4), cx.get(call, 6))
    });

    let doc = "The order of what this handler draws from here on. It starts at 100, and higher is on top.";
    natives.add("draw_order(order)", doc, |stage: &mut Stage, order: i64| pen(stage).map(|pen| pen.order = order));
    let doc = "From here on, this handler's positions are in the picture, whatever the camera does.";
    natives.add("draw_on_screen()", doc, |stage: &mut Stage| pen(stage).map(|pen| pen.origin = DVec2::ZERO));
    natives.add(
        "draw_in_world()",
        "Goes back to positions in the world, as at the handler's start.",
        |stage: &mut Stage| {
            let camera = stage.world.camera;
            pen(stage).map(|pen| pen.origin = camera)
        },
    );
    let doc =
        "Whether a text's position is its `\"left\"`, as at the handler's start, its `\"center\"` or its `\"right\"`.";
    natives.add("text_align(align)", doc, |stage: &mut Stage, align: AlignId| {
        pen(stage).map(|pen| pen.align = *AlignId::MEANINGS.get(align.index()).unwrap_or(&Align::Left))
    });
    natives.add(
        "text_scale(scale)",
        "How many times enlarged text is, from 1 to 64.",
        |stage: &mut Stage, scale: i64| pen(stage).map(|pen| pen.set_text_scale(scale)),
    );
    natives.mark_from(first, Effect::Draws);
}

fn text(cx: &mut Cx<'_>, call: Call<'_>, Color(color): Color) -> Result<(), Fault> {
    let (string, pos, pen) = (cx.slot(call, 0), vec2(cx, call, 1), *pen(cx.host)?);
    let len = cx.machine.memory.heap.string(string).len();
    cx.machine.fuel.burn(len.saturating_mul(FUEL_PER_SHAPE))?;
    let height = f64::from(LINE_HEIGHT * pen.text_scale);
    pay(cx, len as f64 * height * height)?;
    let text = Text { pos: pen.place(pos), align: pen.align, scale: pen.text_scale, color };
    canvas(&mut cx.host.canvas).map(|canvas| canvas.frame.text(pen.order, cx.machine.memory.heap.string(string), text))
}

fn sprite(cx: &mut Cx<'_>, call: Call<'_>, rotation: f64, scale: DVec2, Color(tint): Color) -> Result<(), Fault> {
    let (images, pen) = (&cx.host.cartridge.images, canvas(&mut cx.host.canvas)?.pen);
    let Some(&image) = images.ids.get(cx.get::<ImageId>(call, 0).index()) else { return Ok(()) };
    let size = DVec2::from(images.atlas.size_of(image).map(f64::from));
    pay(cx, (size * scale).element_product())?;
    let sprite = Sprite {
        scale: single(scale),
        rotation: rotation as f32,
        tint,
        ..Sprite::new(image, pen.place(vec2(cx, call, 1)))
    };
    canvas(&mut cx.host.canvas).map(|canvas| canvas.frame.sprite(pen.order, sprite))
}
