//! Lowers images: sprites, tiles, patches and textured triangles.

use glam::{DAffine2, DMat2, DVec2};

use super::derived::Derivation;
use super::snapped::{FLOAT_ERROR, LEAN, Placement, snapped_area, tile_quad};
use super::{Lowering, Pen, scanline};
use crate::color::{Rgba, tint};
use crate::{Area, AtlasId, DrawnImage, FillRule, Patch, Quad, Shader, Texels, TileSprite};

/// How an image is sampled in smooth art.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sampling {
    /// Filtered, with anti-aliased edges.
    Soft,
    /// Filtered, with hard edges that leave no seam to a neighbour's.
    Seamless,
    /// As anti-aliased squares.
    Squares,
}

impl Lowering<'_> {
    pub(super) fn sprite(&mut self, sprite: &DrawnImage, pen: &Pen, adjoins: bool) {
        let image = self.atlas.region_of(sprite.image);
        let recolored = sprite.palette.and_then(|(palette, row)| {
            let palette = self.atlas.region_of(palette);
            self.derive(image, Derivation::Recolored { palette, row })
        });
        let source = recolored.unwrap_or(image);
        let outline = sprite.outline.and_then(|outline| {
            let color = tint(outline.color, [255, 255, 255, sprite.tint[3]]);
            Some((self.derive(image, Derivation::Outline(outline.width))?, color))
        });
        let layers = outline.into_iter().chain([(source, sprite.tint)]);

        let Some(transform) = pen.transform else {
            let placement = Placement::of_sprite(sprite, source);
            for (source, tint) in layers {
                self.emit(pen, source, Shader::Nearest, placement.around(source, tint).quad(pen.bounds));
            }
            return;
        };
        let scale =
            DVec2::from(sprite.scale.map(f64::from)) * DVec2::select(sprite.flip.into(), -DVec2::ONE, DVec2::ONE);
        let center = sprite.center.map(f64::from).into();
        let to_cells = transform * DAffine2::from_scale_angle_translation(scale, sprite.rotation.into(), center);
        let sampling = if adjoins { Sampling::Seamless } else { Sampling::Soft };
        for (source, tint) in layers {
            self.image(source, to_cells * DAffine2::from_translation(-source.extent() / 2.0), sampling, tint, pen);
        }
    }

    pub(super) fn tile(&mut self, tile: &TileSprite, pen: &Pen) {
        let source = self.atlas.region_of(tile.image);
        let Some(transform) = pen.transform else {
            return self.emit(pen, source, Shader::Nearest, tile_quad(tile, source, pen.bounds));
        };
        let scale = DVec2::from(tile.scale.map(f64::from));
        let swap = if tile.is_transposed { DMat2::from_cols(DVec2::Y, DVec2::X) } else { DMat2::IDENTITY };
        let size = swap * (source.extent() * scale);
        let flip = DVec2::select(tile.flip.into(), -DVec2::ONE, DVec2::ONE);
        let linear = DMat2::from_diagonal(flip) * swap * DMat2::from_diagonal(scale);
        let in_world = DAffine2::from_mat2_translation(linear, DVec2::from(tile.corner) + size * (1.0 - flip) / 2.0);
        let to_cells = transform * DAffine2::from_scale(DVec2::splat(tile.zoom.factor())) * in_world;
        self.image(source, to_cells, Sampling::Seamless, tile.tint, pen);
    }

    pub(super) fn patch(&mut self, Patch { image, part: [offset, size], rect }: &Patch, pen: &Pen) {
        let whole = self.atlas.region_of(*image);
        let source = Texels { corner: [0, 1].map(|axis| whole.corner[axis] + offset[axis]), size: *size, ..whole };
        let to_cells = match pen.transform {
            Some(transform) => transform * source.onto(rect.area()),
            None => source.onto(snapped_area(rect)),
        };
        self.image(source, to_cells, Sampling::Seamless, rect.color, pen);
    }

    /// Draws each triangle as a quad for each of its rows, so that neighbours neither overlap nor part.
    pub(super) fn triangles(&mut self, corners: &[[f32; 2]], image: AtlasId, tint: Rgba, pen: &Pen) {
        let (transform, whole) = (pen.transform.unwrap_or(DAffine2::IDENTITY), self.atlas.region_of(image));
        let frame_of = |[a, b, c]: [DVec2; 3]| DAffine2::from_cols(b - a, c - a, a);
        let (shader, lean) = self.shader(Sampling::Seamless);
        for corners in corners.as_chunks::<6>().0 {
            let [a, a_texel, b, b_texel, c, c_texel] = corners.map(|it| DVec2::from(it.map(f64::from)));
            let cells = [a, b, c].map(|it| transform.transform_point2(it));
            // A triangle may take its colours from the image's very edge, which is no texel's.
            let texels = [a_texel, b_texel, c_texel].map(|it| it.min(whole.extent() - FLOAT_ERROR));
            let (source, to_texels) = self.mipmap(whole, frame_of(texels) * frame_of(cells).inverse());
            let Some(spans) = scanline::polygon(&cells, FillRule::NonZero, pen.bounds, 1, self.out) else { return };
            for cells in spans.into_iter().map(scanline::Span::cells) {
                self.emit(pen, source, shader, Quad::spanning(source, to_texels, lean, cells.within(pen.bounds), tint));
            }
        }
    }

    /// Draws texels that a transform brings onto the cells.
    pub(super) fn image(&mut self, source: Texels, to_cells: DAffine2, sampling: Sampling, tint: Rgba, pen: &Pen) {
        let whole = Area::new(DVec2::ZERO, source.extent());
        if whole.transformed(to_cells).grown(1.0).within(pen.bounds).is_empty() {
            return;
        }
        let (source, to_cells) = if self.is_smooth {
            let (mipmap, _) = self.mipmap(source, to_cells.inverse());
            (mipmap, to_cells * mipmap.onto(whole))
        } else {
            // Neighbours overlap by a hair, or a float's error could leave a pixel to neither.
            (source, to_cells * source.onto(whole.grown(FLOAT_ERROR)))
        };
        let (shader, lean) = self.shader(sampling);
        let reach = if self.is_smooth && sampling != Sampling::Seamless { 0.5 } else { FLOAT_ERROR };
        self.emit(pen, source, shader, Quad::placed(source, to_cells, reach, lean, pen.bounds, tint));
    }

    /// The shader for some sampling, and the lean with which it looks places up.
    fn shader(&self, sampling: Sampling) -> (Shader, f64) {
        let (is_sharp, is_soft) = (sampling == Sampling::Squares, sampling != Sampling::Seamless);
        if self.is_smooth { (Shader::Filtered { is_sharp, is_soft }, 0.0) } else { (Shader::Nearest, LEAN) }
    }

    /// In smooth art, a copy of some texels that is about as large as they are drawn, with the transform to its texels.
    fn mipmap(&mut self, source: Texels, to_texels: DAffine2) -> (Texels, DAffine2) {
        // A little aliasing looks better than the blur of a copy that is always smaller than the picture.
        const BIAS: f64 = 1.25;
        let per_cell = to_texels.matrix2.transpose().to_cols_array_2d().map(|it| DVec2::from(it).length());
        let size = [0, 1].map(|axis| {
            let level = ((per_cell[axis] * BIAS) as u16).max(1).ilog2();
            source.size[axis].div_ceil(1 << level)
        });
        let mipmap = (self.is_smooth && size != source.size).then(|| self.derive(source, Derivation::Reduced(size)));
        let mipmap = mipmap.flatten().unwrap_or(source);
        (mipmap, DAffine2::from_scale(mipmap.extent() / source.extent()) * to_texels)
    }
}
