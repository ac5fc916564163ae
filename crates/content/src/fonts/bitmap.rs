//! BMFont's bitmap fonts, as text, XML or binary. The tools that write them add keys, signs and decimals that the format
//! does not have, so only what is needed is looked at.

use std::collections::BTreeMap;
use std::sync::Arc;

use runewheel_draw::{BitmapFont, BitmapGlyph, Face, Pixmap};
use runewheel_lang::Diagnostic;
use runewheel_vm::Span;
use xxhash_rust::xxh3::Xxh3Default;

use super::refusal;
use crate::image_file::ImageFile;
use crate::{AtlasBuilder, Reader};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// A number in the binary form: its key, its offset and its bytes, which are negative if it has a sign.
type Field = (&'static str, usize, isize);

/// The tags of the binary form's blocks, from type 1, each with the fields that are needed.
#[rustfmt::skip]
const BLOCKS: [(&str, &[Field]); 5] = [
    ("info", &[("size", 0, -2)]),
    ("common", &[("lineHeight", 0, 2), ("base", 2, 2), ("alphaChnl", 11, 1)]),
    ("page", &[]),
    ("char", &[("id", 0, 4), ("x", 4, 2), ("y", 6, 2), ("width", 8, 2), ("height", 10, 2),
        ("xoffset", 12, -2), ("yoffset", 14, -2), ("xadvance", 16, -2), ("page", 18, 1), ("chnl", 19, 1)]),
    ("kerning", &[("first", 0, 4), ("second", 4, 4), ("amount", 8, -2)]),
];
/// The value of `alphaChnl` for an opaque page.
const ALPHA_IS_ONE: i64 = 4;

/// A line of the text form, an element of the XML, or a record of the binary form.
struct Record {
    tag: String,
    values: BTreeMap<String, String>,
    span: Option<Span>,
}

impl Record {
    /// A key's value, rounded. It is 0 if there is none.
    fn number<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        let number = self.values.get(key).map_or(Some(0.0), |it| it.parse().ok().filter(|it: &f64| it.is_finite()));
        let number = number.and_then(|it| T::try_from(it.round() as i64).ok());
        number.ok_or_else(|| refusal(self.span, format_args!("its `{key}` is no number, or is out of range")))
    }

    /// The letter that a key has the code of. BMFont gives -1 to its glyph for missing ones.
    fn letter(&self, key: &str) -> Result<Option<char>> {
        Ok(u32::try_from(self.number::<i64>(key)?).ok().and_then(char::from_u32))
    }
}

fn text_record(line: &str, span: Span) -> Record {
    let (tag, mut rest) = line.trim().split_once([' ', '\t']).unwrap_or((line, ""));
    let mut values = BTreeMap::new();
    while let Some((key, after)) = rest.split_once('=') {
        let split = after.strip_prefix('"').map_or_else(|| after.split_once([' ', '\t']), |it| it.split_once('"'));
        let value;
        (value, rest) = split.unwrap_or((after, ""));
        values.entry(key.rsplit([' ', '\t']).next().unwrap_or(key).into()).or_insert(value.into());
    }
    Record { tag: tag.into(), values, span: Some(span) }
}

fn binary_records(mut bytes: &[u8]) -> Option<Vec<Record>> {
    let mut records = Vec::new();
    while let Some((&[kind, a, b, c, d], rest)) = bytes.split_first_chunk() {
        let block;
        (block, bytes) = rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)?;
        let (tag, keys) = *BLOCKS.get(usize::from(kind).checked_sub(1)?)?;
        let record = |values| Record { tag: tag.into(), values, span: None };
        if tag == "page" {
            let names = block.split(|&it| it == 0).filter(|it| !it.is_empty()).map(String::from_utf8_lossy);
            let pages =
                names.enumerate().map(|(id, file)| [("id".into(), id.to_string()), ("file".into(), file.into())]);
            records.extend(pages.map(|it| record(it.into())));
            continue;
        }
        let size = if kind > 3 { keys.last().map(|it| it.1 + it.2.unsigned_abs())? } else { block.len().max(1) };
        for part in block.chunks(size) {
            let value = |&(key, at, size): &Field| {
                let number =
                    part.get(at..at + size.unsigned_abs())?.iter().rfold(0, |sum, &it| sum << 8 | i64::from(it));
                Some((key.into(), if size < 0 { i64::from(number as i16) } else { number }.to_string()))
            };
            records.push(record(keys.iter().map(value).collect::<Option<_>>()?));
        }
    }
    Some(records)
}

/// A font in any of the three forms. It gives none if an error has been reported already.
pub(super) fn read(reader: &mut Reader<'_>, path: &str, bytes: &[u8], art: &mut AtlasBuilder) -> Result<Option<Face>> {
    let records = if let Some(blocks) = bytes.strip_prefix(b"BMF\x03") {
        binary_records(blocks).ok_or_else(|| refusal(None, "it is damaged"))?
    } else {
        let Ok(file) = reader.text(path) else { return Ok(None) };
        let (text, span) = (reader.sources.text(file), |at| reader.sources.span(file, at..at));
        if text.trim_start().starts_with('<') {
            let document = roxmltree::Document::parse(text).map_err(|cause| refusal(None, cause))?;
            let record = |it: roxmltree::Node<'_, '_>| Record {
                tag: it.tag_name().name().into(),
                values: it.attributes().map(|it| (it.name().into(), it.value().into())).collect(),
                span: Some(span(it.range().start)),
            };
            document.descendants().map(record).collect()
        } else {
            text.lines().map(|line| text_record(line, span(line.as_ptr().addr() - text.as_ptr().addr()))).collect()
        }
    };
    let all = |tag| records.iter().filter(move |it| it.tag == tag);
    let common = all("common").next().ok_or_else(|| refusal(None, "it is no BMFont file"))?;
    let (mut pages, mut hasher) = (BTreeMap::<u32, _>::new(), Xxh3Default::new());
    hasher.update(bytes);
    for record in all("page") {
        let page = with_alpha(read_page(reader, path, record, art)?, common.number("alphaChnl")?);
        [&mut hasher, &mut art.hasher].into_iter().for_each(|it| it.update(page.pixels().as_flattened()));
        pages.insert(record.number::<u32>("id")?, Arc::new(page));
    }

    let mut glyphs = BTreeMap::<char, BitmapGlyph>::new();
    for record in all("char") {
        let Some(letter) = record.letter("id")? else { continue };
        glyphs.insert(letter, glyph(record, &pages)?);
    }
    if glyphs.values().all(|it| it.part.is_none()) {
        return Err(refusal(None, "it has no letters"));
    }
    let mut kerning = BTreeMap::<[char; 2], i16>::new();
    for record in all("kerning") {
        let pair = record.letter("first")?.zip(record.letter("second")?);
        kerning.extend(pair.map(<[char; 2]>::from).zip(Some(record.number::<i16>("amount")?)));
    }
    let (line_height, ascent) = (common.number("lineHeight")?, common.number("base")?);
    let size = all("info").next().map_or(Ok(0), |it| it.number::<i16>("size"))?.unsigned_abs();
    let size = if size > 0 { size } else { line_height };
    Ok(Some(Face::from_bitmaps(BitmapFont { size, line_height, ascent, glyphs, kerning }, hasher.digest())))
}

fn glyph(record: &Record, pages: &BTreeMap<u32, Arc<Pixmap>>) -> Result<BitmapGlyph> {
    let pair =
        |[x, y]: [&str; 2]| -> Result<[u32; 2]> { Ok([record.number::<u16>(x)?, record.number(y)?].map(u32::from)) };
    let (corner, size) = (pair(["x", "y"])?, pair(["width", "height"])?);
    let part = (!size.contains(&0)).then_some([corner, size]);
    if part.is_some() && [1, 2, 4].contains(&record.number::<i64>("chnl")?) {
        return Err(refusal(record.span, "its letters are packed into colour channels; export it without that"));
    }
    let holds =
        |page: &&Arc<Pixmap>| part.is_none() || (0..2).all(|axis| corner[axis] + size[axis] <= page.size()[axis]);
    let page = pages.get(&record.number("page")?).filter(holds).cloned();
    let page = page.ok_or_else(|| refusal(record.span, "one of its letters lies outside its image"))?;
    let offset = [record.number("xoffset")?, record.number("yoffset")?];
    Ok(BitmapGlyph { page, part, offset, advance: record.number("xadvance")? })
}

/// An image that a font names, which lies beside it whatever folder the name has.
fn read_page(reader: &mut Reader<'_>, font: &str, record: &Record, art: &mut AtlasBuilder) -> Result<Pixmap> {
    let name = record.values.get("file").and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or_default();
    let path = format!("{}{name}", &font[..font.rfind('/').map_or(0, |at| at + 1)]);
    let file = match crate::has_extension(name, &["tga", "dds"]) {
        true => Err("export it as PNG".into()),
        false => reader.open(&path).or(Err("it has to lie beside the font".into())).and_then(ImageFile::open),
    };
    let page = file.and_then(|it| art.decode(&it)).and_then(|page| art.charge(page.pixels().len()).map(|()| page));
    page.map_err(|cause| refusal(record.span, format_args!("its image `{name}` cannot be read: {cause}")))
}

/// A page of white on black, as BMFont's 8-bit export is, has its brightness for its opacity.
fn with_alpha(mut page: Pixmap, alpha: i64) -> Pixmap {
    if alpha == ALPHA_IS_ONE || page.pixels().iter().all(|&[r, g, b, a]| a == 255 && r == g && g == b) {
        page.pixels_mut().iter_mut().for_each(|pixel| *pixel = [255, 255, 255, pixel[0].min(pixel[3])]);
    }
    page
}
