//! The TOML file that an image may have beside it.

use runewheel_draw::LONGEST_IMAGE;
use runewheel_lang::Diagnostic;
use runewheel_vm::Span;

use crate::clip::Tag;
use crate::tree::{Data, Entry, Read};

/// What an image's TOML file says.
#[derive(Default)]
pub(super) struct ImageSettings<'a> {
    pub(super) cell: Option<([u32; 2], &'a Data)>,
    pub(super) margin: u32,
    pub(super) spacing: u32,
    pub(super) ms: Option<u32>,
    pub(super) tags: &'a [Entry],
    pub(super) layers: Vec<(String, Span)>,
}

impl<'a> ImageSettings<'a> {
    pub(super) fn set(&mut self, entry: &'a Entry) -> Read<()> {
        let side = |data: &Data| data.within(0..=LONGEST_IMAGE.into()).map(|it| it as u32);
        match &*entry.key {
            "frame_size" => self.cell = Some((entry.value.size(LONGEST_IMAGE)?, &entry.value)),
            "margin" => self.margin = side(&entry.value)?,
            "spacing" => self.spacing = side(&entry.value)?,
            "ms" => self.ms = Some(milliseconds(&entry.value)?),
            "tags" => self.tags = entry.value.table()?,
            "layers" => self.layers = entry.value.names()?,
            _ => {
                let keys = ["frame_size", "margin", "spacing", "ms", "tags", "layers"];
                return Err(entry.unknown("an image has no key", keys));
            }
        }
        Ok(())
    }
}

fn milliseconds(data: &Data) -> Read<u32> {
    data.within(1..=u16::MAX.into()).map(|it| it as u32)
}

/// Reads one tag of an image's TOML file. `durations` has the milliseconds of each of the image's frames.
pub(super) fn read_tag(tag: &Entry, durations: &[u32]) -> Read<Tag> {
    const DIRECTIONS: [&str; 4] = ["forward", "reverse", "ping_pong", "ping_pong_reverse"];
    let frame = |data: &Data| data.within(0..=durations.len() as u64 - 1).map(|it| it as u32);
    let mut from = 0;
    let mut to = durations.len() as u32 - 1;
    let mut listed = None;
    let mut ms = None;
    let mut direction = 0;
    let mut passes = 0;
    for entry in tag.value.table()? {
        match (&*entry.key, &entry.value) {
            ("from", value) => from = frame(value)?,
            ("to", value) => to = frame(value)?,
            ("frames", value) => listed = Some(value.list()?.iter().map(frame).collect::<Read<Vec<_>>>()?),
            ("ms", value) => ms = Some(milliseconds(value)?),
            ("repeat", value) => passes = value.within(0..=u16::MAX.into())? as u32,
            ("direction", value) => direction = value.choice("direction", &DIRECTIONS)?,
            _ => return Err(entry.unknown("a tag has no key", ["from", "to", "frames", "ms", "direction", "repeat"])),
        }
    }
    let frames = listed.unwrap_or_else(|| (from..=to).collect()).into_iter();
    let frames: Vec<_> = frames.map(|frame| (frame, ms.unwrap_or(durations[frame as usize]))).collect();
    if frames.is_empty() {
        let error = Diagnostic::new(tag.span, "this tag has no frames");
        return Err(error.help("to play them backwards, use `direction = \"reverse\"`").into());
    }
    Ok(Tag { name: tag.key.clone(), frames, is_reversed: direction % 2 == 1, is_ping_pong: direction >= 2, passes })
}
