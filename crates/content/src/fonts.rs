//! Font files: TrueType and OpenType, alone, in collections or compressed for the web, and BMFont's bitmap fonts.

use std::collections::BTreeMap;
use std::sync::Arc;

use bmfont_rs::{LoadSettings, Packing};
use runewheel_draw::{BitmapFont, BitmapGlyph, Face, Pixmap};
use runewheel_lang::{Diagnostic, Reported};
use xxhash_rust::xxh3::Xxh3Default;

use crate::formats::require_all_formats;
use crate::guard::guarded;
use crate::image_file::ImageFile;
use crate::{Art, Reader, has_extension};

/// The most faces in a collection.
const MOST_FACES: u32 = 64;

/// Adds the faces of a font file to the atlas, and gives their positions there. One that is refused gives none.
pub fn read_font(reader: &mut Reader<'_>, path: &str, art: &mut Art) -> Vec<usize> {
    let Ok(bytes) = reader.bytes(path) else { return Vec::new() };
    art.hasher.update(&bytes);
    let faces = require_all_formats().and_then(|()| match has_extension(path, &["fnt"]) {
        true => bitmap_face(reader, path, &bytes, art).map(Vec::from_iter),
        false => guarded(|| outline_faces(bytes)),
    });
    let refuse = |cause| reader.refuse(path, Diagnostic::new(None, format!("cannot read this font: {cause}")));
    faces.map_err(refuse).into_iter().flatten().map(|face| art.atlas.add_face(face)).collect()
}

fn outline_faces(bytes: Vec<u8>) -> Result<Vec<Face>, String> {
    let bytes = match bytes.first_chunk() {
        Some(b"wOF2") => wuff::decompress_woff2(&bytes).or(Err("it is damaged"))?,
        Some(b"wOFF") => wuff::decompress_woff1(&bytes).or(Err("it is damaged"))?,
        _ => bytes,
    };
    let count = match bytes.first_chunk() {
        Some(&[b't', b't', b'c', b'f', _, _, _, _, a, b, c, d]) => u32::from_be_bytes([a, b, c, d]).max(1),
        _ => 1,
    };
    if count > MOST_FACES {
        return Err(format!("a collection cannot have more than {MOST_FACES} fonts"));
    }
    let bytes = Arc::new(bytes);
    (0..count).map(|index| Ok(Face::from_outlines(Arc::clone(&bytes), index)?)).collect()
}

/// A font in any of BMFont's three forms. It gives none if an error has been reported already.
fn bitmap_face(reader: &mut Reader<'_>, path: &str, bytes: &[u8], art: &mut Art) -> Result<Option<Face>, String> {
    let settings = LoadSettings::default().ignore_counts().ignore_invalid_tags();
    let font = if bytes.starts_with(b"BMF") {
        guarded(|| bmfont_rs::binary::from_bytes_ext(bytes, &settings).map_err(|it| it.to_string()))?
    } else {
        let Ok(file) = reader.text(path) else { return Ok(None) };
        let text = reader.sources.text(file).trim_start();
        let parse = if text.starts_with('<') { bmfont_rs::xml::from_str_ext } else { bmfont_rs::text::from_str_ext };
        parse(text, &settings).map_err(|it| it.to_string())?
    };
    if font.common.packed {
        return Err("its letters are packed into colour channels; export it without that".into());
    }
    let (mut pages, mut hasher) = (Vec::new(), Xxh3Default::new());
    hasher.update(bytes);
    for name in &font.pages {
        let Ok(page) = read_page(reader, path, name, art) else { return Ok(None) };
        let page = with_alpha(page?, font.common.alpha_chnl);
        [&mut hasher, &mut art.hasher].into_iter().for_each(|it| it.update(page.pixels().as_flattened()));
        pages.push(Arc::new(page));
    }

    let mut glyphs = BTreeMap::new();
    for (letter, it) in font.chars.iter().filter_map(|it| Some((char::from_u32(it.id)?, it))) {
        let [corner, size] = [[it.x, it.y], [it.width, it.height]].map(|it| it.map(u32::from));
        let part = (!size.contains(&0)).then_some([corner, size]);
        let holds =
            |page: &&Arc<Pixmap>| part.is_none() || (0..2).all(|axis| corner[axis] + size[axis] <= page.size()[axis]);
        let page = pages.get(usize::from(it.page)).filter(holds);
        let page = Arc::clone(page.ok_or_else(|| format!("its letter {letter:?} lies outside its image"))?);
        glyphs.insert(letter, BitmapGlyph { page, part, offset: [it.xoffset, it.yoffset], advance: it.xadvance });
    }
    if glyphs.values().all(|it| it.part.is_none()) {
        return Err("it has no letters".into());
    }
    let pair = |it: &bmfont_rs::Kerning| Some(([char::from_u32(it.first)?, char::from_u32(it.second)?], it.amount));
    let (line_height, ascent) = (font.common.line_height, font.common.base);
    let size = Some(font.info.size.unsigned_abs()).filter(|&it| it > 0).unwrap_or(line_height);
    let font =
        BitmapFont { size, line_height, ascent, glyphs, kerning: font.kernings.iter().filter_map(pair).collect() };
    Ok(Some(Face::from_bitmaps(font, hasher.digest())))
}

/// An image that a bitmap font names, which lies beside it whatever folder the name has.
fn read_page(
    reader: &mut Reader<'_>,
    font: &str,
    name: &str,
    art: &mut Art,
) -> Result<Result<Pixmap, String>, Reported> {
    let (folder, name) =
        (&font[..font.rfind('/').map_or(0, |at| at + 1)], name.rsplit(['/', '\\']).next().unwrap_or(name));
    let file = ImageFile::open(reader.open(&format!("{folder}{name}"))?);
    let page = file.and_then(|it| art.decode(&it)).and_then(|page| art.charge(page.pixels().len()).map(|()| page));
    Ok(page.map_err(|cause| format!("its image `{name}` cannot be read: {cause}")))
}

/// A page of white on black, as BMFont's 8-bit export is, has its brightness for its opacity.
fn with_alpha(mut page: Pixmap, alpha: Packing) -> Pixmap {
    if alpha == Packing::One || page.pixels().iter().all(|&[r, g, b, a]| a == 255 && r == g && g == b) {
        page.pixels_mut().iter_mut().for_each(|pixel| *pixel = [255, 255, 255, pixel[0].min(pixel[3])]);
    }
    page
}
