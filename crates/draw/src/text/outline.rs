//! TrueType and OpenType fonts, which are shaped by HarfBuzz's rules.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use ab_glyph::{Font as _, FontRef, GlyphId, PxScale};
use harfrust::{Buffer, Direction, Script, ShapeOptions, ShapePlan, ShaperFont};

use super::face::{Face, LARGEST_GLYPH, Picture, Shaped, Typeface};
use crate::Pixmap;
use crate::color::CLEAR;

/// The most bytes of text whose glyphs a face remembers.
const CACHED_BYTES: usize = 1 << 16;

/// A font file's bytes. The faces of a collection share them.
type Bytes = Arc<Vec<u8>>;

struct OutlineFace {
    bytes: Bytes,
    /// The face's position in a collection.
    index: u32,
    font: harfrust::Font,
    /// The font's units to the em, and in those its ascent, its height and its line gap.
    metrics: [f32; 4],
    cache: Mutex<Cache>,
}

/// What shaping has worked out before. Most text is the same from one frame to the next.
#[derive(Default)]
struct Cache {
    plans: HashMap<(Option<Script>, bool), ShapePlan>,
    /// The glyphs of each run in the font's units, for each direction.
    runs: [HashMap<Box<str>, Vec<Shaped>>; 2],
    bytes: usize,
}

impl Face {
    /// Reads a TTF or an OTF file, or the face at some index of a collection. The error says why it is of no use.
    pub fn from_outlines(bytes: Bytes, index: u32) -> Result<Self, &'static str> {
        let damaged = "it is damaged, or none of TTF, OTF, TTC, WOFF and WOFF2";
        let outlines = FontRef::try_from_slice_and_index(&bytes, index).or(Err(damaged))?;
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = Arc::clone(&bytes) as _;
        let font = harfrust::Font::new(shared, index).ok_or(damaged)?;
        let height = Some(outlines.height_unscaled()).filter(|&it| it > 0.0).ok_or("its lines have no height")?;

        let is_drawn = |id: u32| outlines.outline(GlyphId(id as u16)).is_some();
        if !(1..font.num_glyphs()).any(is_drawn) {
            return Err("it has no outlines; a font of only bitmaps or colour emoji has to be exported as `.fnt`");
        }
        let shaper = ShaperFont::new(&font);
        let mut mapped = ('!'..=char::MAX).filter_map(|letter| shaper.nominal_glyph(letter.into()));
        if !mapped.any(|id| id.to_u32() > 0 && is_drawn(id.to_u32())) {
            return Err("it does not say which Unicode characters its glyphs are; export it with a Unicode encoding");
        }
        drop(shaper);
        let em = outlines.units_per_em().unwrap_or(height);
        let metrics = [em, outlines.ascent_unscaled(), height, outlines.line_gap_unscaled()];
        let face = OutlineFace { bytes: Arc::clone(&bytes), index, font, metrics, cache: Mutex::default() };
        Ok(Self::new((bytes, index), face))
    }
}

/// Splits a run where its script changes. Spaces, digits and marks go with the letters before them.
fn by_script(run: &str) -> Vec<(usize, Option<Script>)> {
    let mut parts = vec![(0, None)];
    let scripts = run.char_indices().map(|(at, letter)| (at, harfrust::unicode::script(letter.into())));
    for (at, script) in scripts.filter(|(_, it)| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(it)) {
        if parts.last_mut().is_some_and(|(_, last)| *last.get_or_insert(script) != script) {
            parts.push((at, Some(script)));
        }
    }
    parts
}

impl OutlineFace {
    /// The pixels to one of the font's units.
    fn unit(&self, size: u16) -> f32 {
        f32::from(size) / self.metrics[0]
    }

    fn shape_in_units(&self, run: &str, is_right_to_left: bool, cache: &mut Cache) -> Vec<Shaped> {
        let direction = if is_right_to_left { Direction::RightToLeft } else { Direction::LeftToRight };
        let (shaper, mut end, mut parts) = (ShaperFont::new(&self.font), run.len(), Vec::new());
        for (start, script) in by_script(run).into_iter().rev() {
            let mut buffer = Buffer::new();
            buffer.push_str(&run[start..std::mem::replace(&mut end, start)]);
            buffer.set_direction(direction);
            buffer.set_script(script);
            let plan = cache.plans.entry((script, is_right_to_left));
            let plan = plan.or_insert_with(|| ShapePlan::new(&self.font, direction, script, None, &[]));
            if harfrust::shape(&shaper, &mut buffer, ShapeOptions::new().plan(Some(plan))).is_ok() {
                let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(info, place)| Shaped {
                    id: info.glyph_id,
                    cluster: start + info.cluster as usize,
                    advance: place.x_advance.into(),
                    offset: [place.x_offset.into(), -f64::from(place.y_offset)],
                });
                parts.push(Vec::from_iter(glyphs));
            }
        }
        if !is_right_to_left {
            parts.reverse();
        }
        parts.concat()
    }
}

impl Typeface for OutlineFace {
    fn ascent(&self, size: u16) -> f64 {
        (self.metrics[1] * self.unit(size)).round().into()
    }

    fn line_height(&self, size: u16) -> u16 {
        ((self.metrics[2] + self.metrics[3]) * self.unit(size)).round() as u16
    }

    fn has(&self, letter: char) -> bool {
        ShaperFont::new(&self.font).nominal_glyph(letter.into()).is_some_and(|id| id.to_u32() > 0)
    }

    fn shape(&self, run: &str, is_right_to_left: bool, size: u16, each: &mut dyn FnMut(Shaped)) {
        let (mut cache, way) =
            (self.cache.lock().unwrap_or_else(PoisonError::into_inner), usize::from(is_right_to_left));
        if !cache.runs[way].contains_key(run) {
            if cache.bytes > CACHED_BYTES {
                (cache.runs, cache.bytes) = Default::default();
            }
            let glyphs = self.shape_in_units(run, is_right_to_left, &mut cache);
            cache.bytes += run.len();
            cache.runs[way].insert(run.into(), glyphs);
        }
        let pixels = |units: f64| units * f64::from(size) / f64::from(self.metrics[0]);
        for glyph in &cache.runs[way][run] {
            each(Shaped { advance: pixels(glyph.advance), offset: glyph.offset.map(pixels), ..*glyph });
        }
    }

    fn picture(&self, glyph: u32, size: u16) -> Option<Picture> {
        let font = FontRef::try_from_slice_and_index(&self.bytes, self.index).ok()?;
        let scale = PxScale::from(self.metrics[2] * self.unit(size));
        let outline = font.outline_glyph(GlyphId(glyph.try_into().ok()?).with_scale(scale))?;
        let bounds = outline.px_bounds();
        let fits = |side: &f32| (1.0..=LARGEST_GLYPH as f32).contains(side);
        let size = Some([bounds.width(), bounds.height()]).filter(|size| size.iter().all(fits))?.map(|it| it as u32);
        let mut picture = Pixmap::filled(size, CLEAR);
        outline.draw(|x, y, share| {
            picture.pixels_mut()[(y * size[0] + x) as usize] = [255, 255, 255, (share * 255.0).round() as u8]
        });
        Some((picture, [bounds.min.x as i16, bounds.min.y as i16]))
    }
}
