//! Fonts, and the measuring of text. That depends on the fonts alone, so a game's state may depend on it.
//!
//! Text is [parsed](markup) into plain letters and their styles, and then [laid out](layout) line by line. A
//! [`Face`] shapes each run of letters that it has into glyphs.

mod bitmap;
pub(crate) mod built_in;
mod face;
pub(crate) mod layout;
pub mod markup;
mod outline;
mod wrap;

use std::collections::BTreeMap;

pub use self::bitmap::{BitmapFont, BitmapGlyph};
use self::built_in::BuiltIn;
pub use self::built_in::{LINE_HEIGHT, text_width};
pub use self::face::Face;
pub(crate) use self::face::{Picture, Typeface};
pub use self::layout::is_right_to_left;
use self::markup::RichText;
use crate::{Atlas, AtlasId};

/// The largest size of a font, in pixels to the em.
const LARGEST: i64 = 256;

/// One of an atlas's faces, at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Font {
    pub(crate) face: u16,
    pub(crate) size: u16,
    pub(crate) line_height: u16,
}

impl Font {
    /// The built-in font at its own size.
    pub(crate) const BUILT_IN: Self =
        Self { face: u16::MAX, size: LINE_HEIGHT as u16, line_height: LINE_HEIGHT as u16 };

    pub(crate) fn is_built_in(self) -> bool {
        self.face == Self::BUILT_IN.face
    }

    /// The font's size, in pixels to the em.
    pub fn size(self) -> u16 {
        self.size
    }

    /// The pixels from one line to the next, in a font or else in the built-in one.
    pub fn line_height(font: Option<Self>) -> f64 {
        font.unwrap_or(Self::BUILT_IN).line_height.into()
    }
}

/// An atlas's faces, and what rich text can name.
#[derive(Clone, Default)]
pub(crate) struct Fonts {
    faces: Vec<Face>,
    /// The faces that are tried, in order, for a letter that a font lacks.
    fallbacks: Vec<u16>,
    face_names: BTreeMap<String, u16>,
    icons: BTreeMap<String, AtlasId>,
}

impl Atlas {
    /// Adds a face, and gives the position by which [`font`](Self::font) finds it.
    pub fn add_face(&mut self, face: Face) -> usize {
        self.fonts.faces.push(face);
        self.fonts.faces.len() - 1
    }

    /// Adds a face to the end of those that are tried for a letter that a font lacks.
    pub fn add_fallback(&mut self, face: usize) {
        self.fonts.fallbacks.extend(self.font(face, 1).map(|it| it.face));
    }

    /// Lets rich text name a face, unless the name is taken.
    pub fn name_face(&mut self, name: &str, face: usize) {
        if let Some(font) = self.font(face, 1) {
            self.fonts.face_names.entry(name.into()).or_insert(font.face);
        }
    }

    /// Lets rich text name an image as an icon, unless the name is taken.
    pub fn name_icon(&mut self, name: &str, image: AtlasId) {
        self.fonts.icons.entry(name.into()).or_insert(image);
    }

    /// A face, by its position among those that have been added, at a size from 1 to 256.
    pub fn font(&self, face: usize, size: i64) -> Option<Font> {
        let size = size.clamp(1, LARGEST) as u16;
        let line_height = self.fonts.faces.get(face)?.typeface.line_height(size);
        Some(Font { face: face.try_into().ok().filter(|&it| it != Font::BUILT_IN.face)?, size, line_height })
    }

    /// A face that has been [named](Self::name_face), at a size.
    pub fn named_font(&self, name: &str, size: i64) -> Option<Font> {
        self.font((*self.fonts.face_names.get(name)?).into(), size)
    }

    /// An image that has been [named](Self::name_icon).
    pub fn icon(&self, name: &str) -> Option<AtlasId> {
        self.fonts.icons.get(name).copied()
    }

    pub(crate) fn typeface(&self, font: Font) -> &dyn Typeface {
        self.fonts.faces.get(usize::from(font.face)).map_or(&BuiltIn, |it| &*it.typeface)
    }

    /// A hash of a font's files, by which the glyphs that have been drawn from it are known.
    pub(crate) fn fingerprint(&self, font: Font) -> u64 {
        self.fonts.faces.get(usize::from(font.face)).map_or(0, |it| it.fingerprint)
    }

    /// Whether one of some faces, a fallback or the built-in font shows a character as it should be.
    pub fn can_draw(&self, letter: char, faces: &[usize]) -> bool {
        let faces = faces.iter().copied().chain(self.fonts.fallbacks.iter().map(|&it| it.into()));
        let mut faces = faces.filter_map(|at| self.fonts.faces.get(at));
        layout::is_blank(letter) || BuiltIn.has(letter) || faces.any(|it| it.typeface.has(letter))
    }

    /// Whether a text has only letters of the built-in font and is to be set in that, so that it needs no shaping.
    pub fn is_simple(text: &str, font: Option<Font>) -> bool {
        font.is_none() && text.chars().all(|letter| letter == '\n' || BuiltIn.has(letter))
    }

    /// The width of a text's longest line and the height of all, in whole pixels at scale 1.
    pub fn measure(&self, text: &str, font: Option<Font>) -> [f64; 2] {
        if Self::is_simple(text, font) {
            return [text_width(text).into(), text.lines().count() as f64 * f64::from(LINE_HEIGHT)];
        }
        let text = RichText::parse(text);
        self.lay_out(&text, font)
            .fold([0.0; 2], |[width, height], it| [it.width.round().max(width), height + it.height])
    }
}
