//! Lowers text to an image for each glyph.

use glam::{DAffine2, DMat2, DVec2};

use super::derived::Derivation;
use super::images::Sampling;
use super::snapped::{Placement, snap};
use super::{Lowering, Pen};
use crate::markup::{RichText, TextStyle};
use crate::text::built_in;
use crate::text::layout::Symbol;
use crate::{Atlas, Font, Rgba, Shader, Texels, Text, tint};

/// The largest size, in pixels to the em, at which glyphs are drawn from a font. Larger text enlarges those.
const LARGEST_DRAWN: f64 = 384.0;
const LETTER_WORK: i64 = 250;
const SHAPED_LETTER_WORK: i64 = 600;

/// One glyph, or the outline around it, as it is to be drawn.
#[derive(Clone, Copy)]
struct Stroke {
    symbol: Symbol,
    color: Rgba,
    /// The width of the outline that is drawn in place of the glyph, in the font's pixels. It is 0 for the glyph itself.
    outline: f64,
}

/// How far a wave or a shake moves the glyph at some position in its line, for a font of some size.
fn motion(style: &TextStyle<'_>, index: usize, size: f64, seconds: f64) -> DVec2 {
    let mut shift = DVec2::ZERO;
    if style.waves {
        shift.y += libm::sin(index as f64 * 0.7 - seconds * 7.0) * size * 0.15;
    }
    if style.shakes {
        let mut rng = runewheel_vm::Rng::new(((seconds * 20.0) as u64) << 16 ^ index as u64);
        shift += DVec2::from([(); 2].map(|()| rng.below(3) as f64 - 1.0)) * size / 14.0;
    }
    shift
}

impl Lowering<'_> {
    pub(super) fn text(&mut self, string: &str, text: &Text, pen: &Pen) {
        let (atlas, scale) = (self.atlas, f64::from(text.scale));
        let work = if Atlas::is_simple(string, text.font) { LETTER_WORK } else { SHAPED_LETTER_WORK };
        if !self.out.afford(string.len() as i64 * work) {
            return;
        }
        let ([x, mut top], rich) = (text.pos.map(f64::from), RichText::parse(string));
        let size = f64::from(text.font.unwrap_or(Font::BUILT_IN).size);
        for line in atlas.lay_out(&rich, text.font) {
            let origin = DVec2::new(text.align.left_edge(x, line.width.round() * scale), top + line.ascent * scale);
            // Outlines go first, so that none covers a neighbour's letter.
            for is_outline in [true, false] {
                for (index, glyph) in line.glyphs.iter().enumerate() {
                    let style = rich.style_at(glyph.cluster);
                    let faded = |color| tint(color, [255, 255, 255, text.color[3]]);
                    let (color, outline) = match (is_outline, style.outline, glyph.symbol) {
                        _ if style.is_hidden => continue,
                        (true, None, _) => continue,
                        (true, Some(color), _) => (faded(color), (size / 16.0).max(1.0)),
                        (false, _, Symbol::Icon(..)) => (faded([255; 4]), 0.0),
                        (false, ..) => (style.color_in(text.color), 0.0),
                    };
                    let place =
                        DVec2::from(glyph.offset) + DVec2::X * glyph.x + motion(&style, index, size, text.time.into());
                    let stroke = Stroke { symbol: glyph.symbol, color, outline };
                    match pen.transform {
                        None => self.snapped_glyph(
                            stroke,
                            origin.with_x(snap(origin.x)) + place.round() * scale,
                            scale,
                            pen,
                        ),
                        Some(transform) => {
                            let placed = DAffine2::from_scale_angle_translation(
                                DVec2::splat(scale),
                                0.0,
                                origin + place * scale,
                            );
                            self.free_glyph(stroke, transform * placed, pen)
                        }
                    };
                }
            }
            top += line.height * scale;
        }
    }

    /// Draws a glyph whose pen is at a point of the screen, on whole pixels.
    fn snapped_glyph(&mut self, stroke: Stroke, at: DVec2, scale: f64, pen: &Pen) -> Option<()> {
        let (source, offset, enlargement) = self.glyph(stroke)?;
        let (corner, scale) = ((at + offset * enlargement * scale).map(snap).into(), [scale * enlargement; 2]);
        let placement = Placement { source, corner, scale, rotation: 0.0, tint: stroke.color };
        self.emit(pen, source, Shader::Nearest, placement.quad(pen.bounds));
        Some(())
    }

    /// Draws a glyph that is not snapped. A font's glyphs are drawn at the size at which they are seen.
    fn free_glyph(&mut self, mut stroke: Stroke, mut to_cells: DAffine2, pen: &Pen) -> Option<()> {
        let mut sampling = Sampling::Squares;
        if let Symbol::Letter(font, _) = &mut stroke.symbol
            && !font.is_built_in()
        {
            let wanted = f64::from(font.size) * to_cells.matrix2.determinant().abs().sqrt();
            let drawn = wanted.round().clamp(1.0, LARGEST_DRAWN);
            let factor = f64::from(font.size) / drawn;
            (font.size, stroke.outline, sampling) = (drawn as u16, stroke.outline / factor, Sampling::Soft);
            to_cells *= DAffine2::from_scale(DVec2::splat(factor));
            // Upright letters are crisper on whole cells, just as they were drawn.
            if to_cells.matrix2.abs_diff_eq(DMat2::IDENTITY, 0.5 / drawn.max(8.0)) {
                to_cells = DAffine2::from_translation(to_cells.translation.map(snap));
            }
        }
        let (source, offset, enlargement) = self.glyph(stroke)?;
        to_cells *= DAffine2::from_scale(DVec2::splat(enlargement)) * DAffine2::from_translation(offset);
        self.image(source, to_cells, sampling, stroke.color, pen);
        Some(())
    }

    /// A glyph's texels, their offset from the pen, and how many times both are enlarged. A blank glyph has none.
    fn glyph(&mut self, Stroke { symbol, outline, .. }: Stroke) -> Option<(Texels, DVec2, f64)> {
        let ((source, offset), enlargement) = match symbol {
            Symbol::Icon(image, scale) => ((self.atlas.region_of(image), DVec2::ZERO), scale),
            Symbol::Letter(font, id) if font.is_built_in() => {
                let letter = char::from_u32(id).filter(|&it| it != ' ')?;
                let common = self.atlas.latin.get(&letter).map(|&it| (it, DVec2::NEG_Y * f64::from(built_in::ASCENT)));
                (common.or_else(|| self.derive_glyph(Font::BUILT_IN, id))?, built_in::scale(font.size).into())
            }
            Symbol::Letter(font, id) => (self.derive_glyph(font, id)?, 1.0),
        };
        if outline == 0.0 {
            return Some((source, offset, enlargement));
        }
        let width = (outline / enlargement).round().clamp(1.0, 16.0);
        Some((self.derive(source, Derivation::Outline(width as u8))?, offset - width, enlargement))
    }
}
