//! Font files: TrueType and OpenType, alone, in collections or compressed for the web, and BMFont's bitmap fonts.

mod bitmap;

use std::sync::Arc;

use runewheel_draw::Face;
use runewheel_lang::Diagnostic;

use crate::formats::require_all_formats;
use crate::guard::guarded;
use crate::{AtlasBuilder, Reader, has_extension};

/// The most faces in a collection.
const MOST_FACES: u32 = 64;

/// Adds the faces of a font file to the atlas, and gives their positions there. One that is refused gives none.
pub fn read_font(reader: &mut Reader<'_>, path: &str, art: &mut AtlasBuilder) -> Vec<usize> {
    let Ok(bytes) = reader.bytes(path) else { return Vec::new() };
    art.hasher.update(&bytes);
    let faces = match require_all_formats() {
        Err(cause) => Err(refusal(None, cause)),
        Ok(()) if has_extension(path, &["fnt"]) => bitmap::read(reader, path, &bytes, art).map(Vec::from_iter),
        Ok(()) => guarded(|| outline_faces(bytes)).map_err(|it| refusal(None, it)),
    };
    faces
        .map_err(|error| reader.refuse(path, *error))
        .into_iter()
        .flatten()
        .map(|face| art.atlas.add_face(face))
        .collect()
}

fn refusal(span: impl Into<Option<runewheel_vm::Span>>, cause: impl std::fmt::Display) -> Box<Diagnostic> {
    Diagnostic::new(span.into(), format!("cannot read this font: {cause}")).into()
}

/// The bytes that the tables of a WOFF file unpack to. `wuff` sets no limit on that.
fn unpacked_size(woff: &[u8]) -> u64 {
    let count = woff.get(12..14).map_or(0, |it| usize::from(it[0]) << 8 | usize::from(it[1]));
    let tables = woff.get(44..).unwrap_or_default().as_chunks::<20>().0.iter().take(count);
    let size = |table: &[u8; 20], at: usize| u64::from(u32::from_be_bytes(table.as_chunks().0[at]));
    tables.map(|it| size(it, 2).max(size(it, 3))).sum()
}

fn outline_faces(bytes: Vec<u8>) -> Result<Vec<Face>, String> {
    let bytes = match bytes.first_chunk() {
        Some(b"wOF2") => wuff::decompress_woff2(&bytes).or(Err("it is damaged"))?,
        Some(b"wOFF") if unpacked_size(&bytes) > crate::LARGEST_FILE => {
            return Err("it is too large once it is unpacked".into());
        }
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
