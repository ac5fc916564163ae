//! Lowers shapes: rectangles, gradients, circles and polygons.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2};

use super::images::Sampling;
use super::scanline::{self, Span};
use super::snapped::{LEAN, snapped_area};
use super::{Lowering, Pen};
use crate::color::{Rgba, WHITE, premultiply};
use crate::{Area, Atlas, Circle, FillRule, Gradient, Material, Quad, Rect, Shader, Texture, path};

/// The lines across each row of cells by which smooth art measures how much of a cell a shape covers.
const SAMPLES: u32 = 8;

impl Lowering<'_> {
    pub(super) fn rect(&mut self, rect: &Rect, pen: &Pen, adjoins: bool) {
        let Some(transform) = pen.transform else { return self.fill([(snapped_area(rect), rect.color)], pen) };
        let area = rect.area().transformed(transform);
        let is_upright = transform.x_axis.y == 0.0 && transform.y_axis.x == 0.0;
        let is_whole = [area.min, area.max].iter().all(|it| it.abs_diff_eq(it.round(), LEAN));
        if is_upright && (adjoins || is_whole) {
            self.fill([(Area { min: area.min.map(super::snap), max: area.max.map(super::snap) }, rect.color)], pen);
        } else if self.is_smooth && !adjoins && area.size().max_element() < 32.0 {
            let white = self.atlas.region_of(Atlas::WHITE);
            self.image(white, transform * white.onto(rect.area()), Sampling::Soft, rect.color, pen);
        } else {
            let corners = rect.area().corners().map(|it| transform.transform_point2(it));
            self.fill_polygon(&corners, FillRule::NonZero, self.is_smooth && !adjoins, rect.color, pen);
        }
    }

    pub(super) fn gradient(&mut self, &Gradient { rect, end_color, ramp }: &Gradient, pen: &Pen, adjoins: bool) {
        let white = self.atlas.region_of(Atlas::WHITE);
        let to_cells = pen.transform.map_or_else(|| white.onto(snapped_area(&rect)), |it| it * white.onto(rect.area()));
        let is_soft = self.is_smooth && !adjoins;
        let shader = Shader::Gradient { colors: [rect.color, end_color].map(premultiply), ramp, is_soft };
        let quad = Quad::placed(white, to_cells, if is_soft { 0.5 } else { 0.0 }, 0.0, pen.bounds, WHITE);
        self.emit(pen, white, shader, quad);
    }

    pub(super) fn circle(&mut self, circle: &Circle, pen: &Pen) {
        let Some(transform) = pen.transform else {
            let spans = scanline::circle(circle, pen.bounds, self.out);
            return self.fill(spans.into_iter().flatten().map(|span| (span.cells(), circle.color)), pen);
        };
        let scale = transform.matrix2.determinant().abs().sqrt() / self.grid.scale.x;
        let corners = path::arc(DVec2::ZERO, circle.radius.into(), circle.thickness.into(), [0.0, TAU], scale);
        let (center, squash) = (DVec2::from(circle.center.map(f64::from)), DVec2::new(1.0, circle.squash.into()));
        self.polygon(corners.into_iter().map(|it| center + it * squash), FillRule::NonZero, circle.color, pen);
    }

    pub(super) fn polygon(&mut self, corners: impl Iterator<Item = DVec2>, rule: FillRule, color: Rgba, pen: &Pen) {
        let transform = pen.transform.unwrap_or(DAffine2::IDENTITY);
        let corners = Vec::from_iter(corners.map(|it| transform.transform_point2(it)));
        self.fill_polygon(&corners, rule, self.is_smooth, color, pen);
    }

    fn fill_polygon(&mut self, corners: &[DVec2], rule: FillRule, is_soft: bool, color: Rgba, pen: &Pen) {
        let samples = if is_soft { SAMPLES } else { 1 };
        let Some(spans) = scanline::polygon(corners, rule, pen.bounds, samples, self.out) else { return };
        if is_soft {
            let faded = |share: f64| [color[0], color[1], color[2], (f64::from(color[3]) * share + 0.5) as u8];
            let runs = scanline::coverage(&spans, samples, pen.bounds);
            self.fill(runs.into_iter().map(|(cells, share)| (cells, faded(share))), pen);
        } else {
            self.fill(spans.into_iter().map(Span::cells).map(|cells| (cells, color)), pen);
        }
    }

    /// Fills boxes of whole cells, each with a colour.
    fn fill(&mut self, boxes: impl IntoIterator<Item = (Area, Rgba)>, pen: &Pen) {
        let white = self.atlas.region_of(Atlas::WHITE);
        let to_texels = DAffine2::from_cols(DVec2::ZERO, DVec2::ZERO, DVec2::splat(0.5));
        self.out.set_material(Material { texture: Texture::Page(white.page), ..pen.material });
        for (cells, color) in boxes.into_iter().filter(|(_, color)| color[3] > 0) {
            if let Some(quad) = Quad::spanning(white, to_texels, 0.0, cells.within(pen.bounds), color) {
                self.out.push(quad);
            }
        }
    }
}
