//! Drawing images: whole, in part, as nine slices, tiled, and on triangles.

use glam::{DVec2, dvec2};
use runewheel_draw::{Area, AtlasId, Patch, Primitive, Rect};
use runewheel_vm::{Color, Fault, Record, Sink};
use runewheel_world::Body;

use crate::bind::{AsName, Canvas, Id, Image, Registry};
use crate::features::sprite::Sprite;
use crate::sim::{Cx, GameHost, single};

/// The most copies of a tiled image that can be in sight.
const MOST_TILES: f64 = 262_144.0;

/// The parts of an image of some size, each with the part of an area that it is stretched over. `borders` are the sizes
/// of its top left and bottom right corners, which are only enlarged by `zoom`.
pub(crate) fn nine_slices(
    whole: DVec2,
    borders: (DVec2, DVec2),
    area: Area,
    zoom: f64,
) -> impl Iterator<Item = (Area, Area)> {
    let [near, far] = [borders.0, borders.1].map(|it| it.round().max(DVec2::ZERO).min(whole));
    let near = (near * whole / (near + far).max(whole)).floor();
    let far = far.min(whole - near);
    // Corners shrink where the rectangle is too small for them.
    let scale = (area.size() / (near + far).max(DVec2::ONE)).min(DVec2::splat(zoom));
    let cuts = [
        [DVec2::ZERO, near, whole - far, whole],
        [area.min, area.min + near * scale, area.max - far * scale, area.max],
    ];
    (0..3).flat_map(|y| (0..3).map(move |x| (x, y))).filter(move |_| !area.is_empty()).filter_map(move |(x, y)| {
        let [part, area] =
            cuts.map(|cuts| Area { min: dvec2(cuts[x].x, cuts[y].y), max: dvec2(cuts[x + 1].x, cuts[y + 1].y) });
        // Where the corners leave nothing between them, the pixels before their seam are stretched.
        let min = part.min.min(part.max - 1.0).max(DVec2::ZERO);
        (!area.is_empty()).then_some((Area { min, max: part.max.max(min + 1.0) }, area))
    })
}

impl Canvas<'_> {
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

    /// Stretches a part of an image's first frame over a rectangle. The part is a top left and a size, in whole pixels.
    #[track_caller]
    #[doc(alias = "draw_image_part")]
    pub fn image_part(
        &mut self,
        image: impl AsName<Image>,
        top_left: DVec2,
        size: DVec2,
        part: (DVec2, DVec2),
        tint: Color,
    ) {
        let Some(image) = self.first_frame(image) else { return };
        let area = self.area(top_left, size);
        self.patch(image, Area::new(part.0, part.1), area, tint);
    }

    /// Fills a rectangle with an image whose corners keep their size, and whose edges and middle stretch. `borders` are
    /// the sizes of the top left corner and of the bottom right one.
    #[track_caller]
    #[doc(alias = "draw_nine_slice")]
    pub fn nine_slice(
        &mut self,
        image: impl AsName<Image>,
        top_left: DVec2,
        size: DVec2,
        borders: (DVec2, DVec2),
        tint: Color,
    ) {
        let Some(image @ (_, whole)) = self.first_frame(image) else { return };
        for (part, area) in
            nine_slices(whole, borders, self.area(top_left, size), self.draw_state().transform.zoom.factor())
        {
            self.patch(image, part, area, tint);
        }
    }

    /// Fills a rectangle with copies of an image. `offset` is the image's pixel that lies at the top left.
    #[track_caller]
    #[doc(alias = "draw_tiled")]
    pub fn tiled(&mut self, image: impl AsName<Image>, top_left: DVec2, size: DVec2, offset: DVec2, tint: Color) {
        let Some(image @ (_, whole)) = self.first_frame(image) else { return };
        let area = self.area(top_left, size);
        let (frame, draw_state) = self.styled();
        let (zoom, screen) = (draw_state.transform.zoom.factor(), frame.screen().grown(runewheel_draw::Style::MARGIN));
        let seen = frame.style().transform.map_or(screen, |it| screen.transformed(it.inverse())).within(area);
        let (origin, step) = (area.min - offset.round().rem_euclid(whole) * zoom, whole * zoom);
        let first = ((seen.min - origin) / step).floor();
        let counts = ((seen.max - origin) / step).ceil() - first;
        if seen.is_empty() || !counts.is_finite() {
            return;
        }
        let problem = format_args!("no more than {MOST_TILES} copies of a tiled image can be in sight");
        let Some(()) = self.require(counts.element_product() <= MOST_TILES, problem) else { return };
        for (x, y) in (0..counts.y as u32).flat_map(|y| (0..counts.x as u32).map(move |x| (x, y))) {
            let corner = origin + (first + dvec2(x.into(), y.into())) * step;
            let shown = Area::new(corner, step).within(area);
            self.patch(image, Area { min: (shown.min - corner) / zoom, max: (shown.max - corner) / zoom }, shown, tint);
        }
    }

    /// Draws a triangle for each three of up to 4,096 corners. Each corner shows the image's pixel that `pixels` gives for it.
    #[track_caller]
    #[doc(alias = "draw_triangles")]
    pub fn triangles(&mut self, image: impl AsName<Image>, corners: &[DVec2], pixels: &[DVec2], tint: Color) {
        if !corners.len().is_multiple_of(3) || corners.len() != pixels.len() {
            let (corners, pixels) = (corners.len(), pixels.len());
            let message = format!(
                "triangles need three corners each and a pixel for each corner, not {corners} corners and {pixels} pixels"
            );
            self.or_fault::<()>(Err(Fault::new(message)));
            return;
        }
        let Some((image, _)) = self.first_frame(image).filter(|_| self.allows("a mesh", corners.len())) else { return };
        let transform = self.draw_state().transform;
        let placed =
            corners.iter().zip(pixels).flat_map(|(&at, &pixel)| [transform.show(at.extend(0.0)), single(pixel)]);
        let sizes = corners.chunks(3).map(|it| Area::around(it.iter().copied()).size());
        let (pixels, rows) =
            sizes.fold((0.0, 0.0), |sums, size| (sums.0 + size.element_product(), sums.1 + self.rows(size.y)));
        self.add(Primitive::Triangles(&Vec::from_iter(placed), image, tint.0), pixels, rows);
    }

    /// An image's first frame, with its size.
    #[track_caller]
    fn first_frame(&self, image: impl AsName<Image>) -> Option<(AtlasId, DVec2)> {
        let frame = self.cartridge().assets.first_frame(self.id::<Image>(image)?)?;
        Some((frame, self.cartridge().atlas().size_of(frame).map(f64::from).into()))
    }

    /// Stretches a part of an image over an area of the screen. What lies outside the image is left clear.
    fn patch(&mut self, (image, whole): (AtlasId, DVec2), part: Area, area: Area, Color(color): Color) {
        let part = Area { min: part.min.round(), max: part.max.round() };
        let inside = part.within(Area::new(DVec2::ZERO, whole));
        let [min, max] = [inside.min, inside.max].map(|it| area.min + (it - part.min) / part.size() * area.size());
        let rect = Rect { top_left: single(min), size: single(max - min), color };
        let zoom = self.draw_state().transform.zoom.factor();
        if !part.is_empty() && !inside.is_empty() {
            let part = [inside.min, inside.size()].map(|it| it.to_array().map(|it| it as u16));
            self.add(Primitive::Patch(Patch { image, part, rect }), ((max - min) / zoom).element_product(), 1.0);
        }
    }
}

fn sprite(canvas: &mut Canvas<'_>, image: Image, frame: i64, body: Body, tint: Color) {
    let order = canvas.draw_state().order;
    canvas.sprite(&Sprite { frame, tint, order, ..Sprite::new(image) }, body);
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let body = |pos: DVec2, rotation, scale| {
        let mut body = Body::from(pos);
        (body.rotation, body.scale) = (rotation, scale);
        body
    };

    registry.native("draw_sprite(image, center)", "Draws an image.",
        |it: &mut Canvas, image, center: DVec2| sprite(it, image, 0, center.into(), Color::WHITE));
    registry.native("draw_sprite(image, center, frame)", "Draws one of an image's frames.",
        |it: &mut Canvas, image, center: DVec2, frame| sprite(it, image, frame, center.into(), Color::WHITE));
    registry.native("draw_sprite(image, center, frame, rotation, scale, tint)", "Draws one of an image's frames, turned, stretched and tinted. A negative scale flips it.",
        move |it: &mut Canvas, image, center, frame, rotation, scale, tint| sprite(it, image, frame, body(center, rotation, scale), tint));
    registry.native("draw_image_part(image, top_left, part_top_left, part_size)", "Draws a box of an image's pixels.",
        |it: &mut Canvas, image: Id<Image>, top_left, from, size| it.image_part(image, top_left, size, (from, size), Color::WHITE));
    registry.native("draw_image_part(image, top_left, size, part_top_left, part_size, tint)", "Stretches a box of an image's pixels over a rectangle, tinted.",
        |it: &mut Canvas, image: Id<Image>, top_left, size, from, part, tint| it.image_part(image, top_left, size, (from, part), tint));
    registry.native("draw_nine_slice(image, top_left, size, border)", "Fills a rectangle with an image. Corners of `border` pixels keep their size, and the edges and the middle stretch.",
        |it: &mut Canvas, image: Id<Image>, top_left, size, border| it.nine_slice(image, top_left, size, [DVec2::splat(border); 2].into(), Color::WHITE));
    registry.native("draw_nine_slice(image, top_left, size, first_corner, last_corner, tint)", "Draws a nine-slice, tinted, whose top left and bottom right corners have these sizes.",
        |it: &mut Canvas, image: Id<Image>, top_left, size, near, far, tint| it.nine_slice(image, top_left, size, (near, far), tint));
    registry.native("draw_tiled(image, top_left, size)", "Fills a rectangle with copies of an image.",
        |it: &mut Canvas, image: Id<Image>, top_left, size| it.tiled(image, top_left, size, DVec2::ZERO, Color::WHITE));
    registry.native("draw_tiled(image, top_left, size, offset, tint)", "Fills a rectangle with tinted copies of an image, starting from its pixel `offset`.",
        |it: &mut Canvas, image: Id<Image>, top_left, size, offset, tint| it.tiled(image, top_left, size, offset, tint));
    registry.native("draw_triangles(image, corners, pixels)", "Draws a textured triangle for each three corners. `pixels` says which point of the image each corner shows.",
        |it: &mut Canvas, image: Id<Image>, corners: Vec<DVec2>, pixels: Vec<DVec2>| it.triangles(image, &corners, &pixels, Color::WHITE));
    registry.native("draw_triangles(image, corners, pixels, tint)", "Draws textured triangles, tinted.",
        |it: &mut Canvas, image: Id<Image>, corners: Vec<DVec2>, pixels: Vec<DVec2>, tint| it.triangles(image, &corners, &pixels, tint));
}
