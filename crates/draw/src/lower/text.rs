//! Lowers text to an image for each letter.

use glam::{DAffine2, DVec2};

use super::derived::Derivation;
use super::images::Sampling;
use super::snapped::{Placement, snap};
use super::{Lowering, Pen};
use crate::font::MISSING;
use crate::{Font, Shader, Texels, Text};

/// The largest size, in pixels to the em, at which letters are drawn from a font. Larger text enlarges those.
const LARGEST_DRAWN: f64 = 384.0;
const LETTER_WORK: i64 = 250;

impl Lowering<'_> {
    pub(super) fn text(&mut self, string: &str, text: &Text, pen: &Pen) {
        let (atlas, scale) = (self.atlas, f64::from(text.scale));
        if !self.out.afford(string.len() as i64 * LETTER_WORK) {
            return;
        }
        let [x, y] = text.pos.map(f64::from);
        for (row, line) in string.lines().enumerate() {
            let left = text.align.left_edge(x, atlas.measure(line, text.font)[0] * scale);
            let top = y + row as f64 * text.line_height();
            for (letter, [start, _]) in atlas.lay_out(line, text.font).filter(|(letter, _)| !letter.is_whitespace()) {
                let Some(transform) = pen.transform else {
                    let Some((source, offset)) = self.letter(letter, text.font) else { continue };
                    let corner = DVec2::new(snap(left), top) + (offset + DVec2::X * start.round()) * scale;
                    let corner = corner.map(snap).into();
                    let placement = Placement { source, corner, scale: [scale; 2], rotation: 0.0, tint: text.color };
                    self.emit(pen, source, Shader::Nearest, placement.quad(pen.bounds));
                    continue;
                };
                let corner = DVec2::new(left + start * scale, top);
                let to_cells = transform * DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, corner);
                self.free_letter(letter, text, to_cells, pen);
            }
        }
    }

    /// Draws a letter that is not snapped. A font's letters are drawn at the size at which they are seen.
    fn free_letter(&mut self, letter: char, text: &Text, mut to_cells: DAffine2, pen: &Pen) -> Option<()> {
        let Some(font) = text.font else {
            let (source, _) = self.letter(letter, None)?;
            self.image(source, to_cells, Sampling::Squares, text.color, pen);
            return Some(());
        };
        let enlargement = to_cells.matrix2.determinant().abs().sqrt();
        let wanted = f64::from(font.size) * enlargement;
        let drawn = Font { size: wanted.round().clamp(1.0, LARGEST_DRAWN) as u16, ..font };
        let face = &self.atlas.faces[usize::from(font.face)];
        let baseline = |font: Font| DVec2::Y * face.ascent(font.size);
        let factor = DVec2::splat(f64::from(font.size) / f64::from(drawn.size));
        to_cells *= DAffine2::from_scale_angle_translation(factor, 0.0, baseline(font));
        // Upright letters are crisper on whole cells, just as they were drawn.
        if to_cells.matrix2.abs_diff_eq(glam::DMat2::IDENTITY, 0.5 / f64::from(drawn.size).max(8.0)) {
            to_cells = DAffine2::from_translation(to_cells.translation.map(snap));
        }
        let (source, offset) = self.letter(letter, Some(drawn))?;
        to_cells *= DAffine2::from_translation(offset - baseline(drawn));
        self.image(source, to_cells, Sampling::Soft, text.color, pen);
        Some(())
    }

    /// A letter's texels and their offset, unless it is blank. The built-in font has a box for letters that it lacks.
    fn letter(&mut self, letter: char, font: Option<Font>) -> Option<(Texels, DVec2)> {
        let latin = &self.atlas.latin;
        match (font, latin.get(&letter)) {
            (Some(font), _) => self.derive_letter(Derivation::Letter(letter, font)),
            (None, Some(&source)) => Some((source, DVec2::ZERO)),
            (None, None) => self.derive_letter(Derivation::Hangul(letter)).or(Some((latin[&MISSING], DVec2::ZERO))),
        }
    }
}
