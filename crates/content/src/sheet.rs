//! An image as frames, with the clips that play them. An Aseprite file has its own; a PNG is one frame, unless a TOML
//! file of the same name cuts it up.

use indexmap::IndexMap;
use runewheel_draw::{AtlasId, MAX_SIDE};
use runewheel_lang::{Diagnostic, composed};

use crate::art::PIXELS_PER_PART;
use crate::clip::{Clip, DEFAULT_MS, Slice, Tag};
use crate::tree::{Data, Entry, Read};
use crate::{Art, Reader, aseprite, has_extension};

/// The most steps in all the clips of one image.
const MOST_STEPS: usize = 1 << 20;

/// An image, as a sprite sheet: its frames, clips and slices.
#[derive(Clone, Default)]
pub struct Sheet {
    /// The image's frames. There are none only after an error.
    pub frames: Vec<AtlasId>,
    /// The image's clips, by their tags. The clip of the tag `""` plays every frame.
    pub clips: IndexMap<String, Clip>,
    /// The image's slices, each with its name, in the order of their frames.
    pub slices: Vec<(String, Slice)>,
    /// The TOML that cut the image up. A mod's image that has none of its own is cut up as the one that it replaces.
    plan: Vec<Entry>,
}

/// What an image's TOML file says.
#[derive(Default)]
struct Plan<'a> {
    cell: Option<([u32; 2], &'a Data)>,
    margin: u32,
    spacing: u32,
    ms: Option<u32>,
    tags: &'a [Entry],
    layers: Vec<(String, runewheel_vm::Span)>,
}

impl<'a> Plan<'a> {
    fn set(&mut self, entry: &'a Entry) -> Read<()> {
        let side = |data: &Data| data.within(0..=MAX_SIDE.into()).map(|it| it as u32);
        match &*entry.key {
            "frame_size" => self.cell = Some((entry.value.size()?, &entry.value)),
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
fn read_tag(tag: &Entry, durations: &[u32]) -> Read<Tag> {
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

impl Sheet {
    /// The path of the TOML file that an image may have.
    pub(crate) fn plan_of(path: &str) -> String {
        format!("{}.toml", path.rsplit_once('.').map_or(path, |(stem, _)| stem))
    }

    /// Reads the image at a path, and then each layer that is asked for, with its name. Gives none after an error.
    pub fn read(reader: &mut Reader<'_>, path: &str, art: &mut Art, replaced: &Self) -> Vec<(String, Self)> {
        let beside = Self::plan_of(path);
        let is_absent = reader.package.files.read(&beside).is_err_and(|it| it.kind() == std::io::ErrorKind::NotFound);
        let entries = if is_absent { replaced.plan.clone() } else { reader.toml(&beside).unwrap_or_default() };
        let mut plan = Plan::default();
        entries.iter().for_each(|entry| _ = reader.keep(plan.set(entry)));
        let sheets = reader.bytes(path).map(|bytes| Self::decode(reader, path, &bytes, art, &plan));
        let sheets = sheets.map(|it| {
            it.map_err(|it| reader.refuse(path, Diagnostic::new(None, format!("cannot read this image: {it}"))))
        });
        let mut sheets = sheets.flatten().unwrap_or_default();
        if let Some((_, sheet)) = sheets.first_mut() {
            sheet.plan = entries.clone();
        }
        sheets
    }

    fn decode(
        reader: &mut Reader<'_>,
        path: &str,
        bytes: &[u8],
        art: &mut Art,
        plan: &Plan<'_>,
    ) -> Result<Vec<(String, Self)>, String> {
        let file = (!has_extension(path, &["png"])).then(|| aseprite::File::parse(bytes)).transpose()?;
        for feature in file.iter().flat_map(|file| &file.unsupported) {
            let warning = Diagnostic::new(reader.whole(path), format!("this is drawn without {feature}"));
            reader.warn(warning);
        }
        let mut layers = vec![(String::new(), None)];
        for (name, span) in &plan.layers {
            let names = || file.iter().flat_map(aseprite::File::layer_names);
            match names().position(|it| composed(it) == *name) {
                Some(at) => layers.push((name.clone(), Some(at))),
                None => {
                    _ = reader.errors.push(
                        Diagnostic::new(*span, format!("there is no layer `{name}`"))
                            .suggest_or_list(name, Vec::from_iter(names())),
                    )
                }
            }
        }
        let mut sheets = Vec::new();
        for (name, layer) in layers {
            let (frames, durations) = match &file {
                Some(file) => (file.render(layer, art)?, file.durations.clone()),
                None => {
                    let frames = art
                        .decode(bytes)
                        .and_then(|image| art.add(&image))
                        .and_then(|it| cut(reader, it, art, plan))?;
                    let durations = vec![plan.ms.unwrap_or(DEFAULT_MS); frames.len()];
                    (frames, durations)
                }
            };
            let all = Tag {
                name: String::new(),
                frames: (0..).zip(durations.iter().copied()).collect(),
                is_reversed: false,
                is_ping_pong: false,
                passes: 0,
            };
            let is_cut = file.is_some() || plan.cell.is_none_or(|(cell, _)| art.atlas.size_of(frames[0]) == cell);
            let tags = if is_cut { plan.tags } else { &[] };
            let written = tags.iter().filter_map(|tag| reader.keep(read_tag(tag, &durations)));
            let (mut clips, mut steps) = (IndexMap::new(), 0);
            for tag in [all].into_iter().chain(file.iter().flat_map(aseprite::File::tags)).chain(written) {
                steps += tag.frames.len();
                (steps <= MOST_STEPS).then_some(()).ok_or("its tags have too many frames")?;
                clips.insert(composed(&tag.name).into_owned(), Clip::new(tag));
            }
            let slices = file.as_ref().map(|file| file.slices.clone()).unwrap_or_default();
            art.charge(steps + slices.iter().map(|(name, _)| PIXELS_PER_PART + name.len()).sum::<usize>())?;
            sheets.push((name, Self { frames, clips, slices, plan: Vec::new() }));
        }
        Ok(sheets)
    }

    /// The frame with this number. Numbers outside the range wrap around.
    #[inline]
    pub fn frame(&self, number: i64) -> Option<AtlasId> {
        let at = || number.checked_rem_euclid(self.frames.len() as i64).and_then(|at| self.frames.get(at as usize));
        self.frames.get(number as usize).or_else(at).copied()
    }

    /// A slice as it is in a frame, unless it is not there.
    pub fn slice(&self, name: &str, frame: i64) -> Option<&Slice> {
        let frame = frame.checked_rem_euclid(self.frames.len() as i64)?;
        let (_, slice) = self.slices.iter().rfind(|(it, slice)| it == name && i64::from(slice.frame) <= frame)?;
        Some(slice).filter(|slice| !slice.size.contains(&0.0))
    }
}

fn cut(reader: &mut Reader<'_>, image: AtlasId, art: &mut Art, plan: &Plan<'_>) -> Result<Vec<AtlasId>, String> {
    let Some((cell, data)) = plan.cell else { return Ok(vec![image]) };
    let frames = art.cut(image, cell, plan.margin, plan.spacing)?;
    let [width, height] = art.atlas.size_of(image);
    if frames.is_empty() {
        let error = Diagnostic::new(data.span, format!("no such frame fits in an image of {width}x{height}"));
        reader.errors.push(error.help("give the size of one frame"));
        return Ok(vec![image]);
    }
    let spare = |axis: usize| ([width, height][axis] + plan.spacing - plan.margin) % (cell[axis] + plan.spacing);
    if spare(0).max(spare(1)) > plan.margin + plan.spacing {
        let warning = Diagnostic::new(data.span, format!("such frames do not fill an image of {width}x{height}"));
        reader.warn(warning.help("check the size, `margin` and `spacing`"));
    }
    Ok(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frame in each of the first ten milliseconds, with `!` from where it has ended.
    fn play(is_reversed: bool, is_ping_pong: bool, passes: u32, loops: Option<bool>) -> String {
        let clip = Clip::new(Tag {
            name: String::new(),
            frames: vec![(1, 1), (2, 1), (3, 1)],
            is_reversed,
            is_ping_pong,
            passes,
        });
        let show = |(frame, has_ended)| format!("{frame}{}", if has_ended { "!" } else { "" });
        (0..10).map(|ms| show(clip.at(ms, loops.unwrap_or(clip.loops)))).collect()
    }

    #[test]
    fn directions_and_repeats_are_as_in_aseprite() {
        assert_eq!(play(false, false, 0, None), "1231231231");
        assert_eq!(play(true, false, 2, None), "3213211!1!1!1!");
        assert_eq!(play(false, true, 0, None), "1232123212");
        assert_eq!(play(true, true, 3, None), "32123211!1!1!");
        assert_eq!(play(false, true, 0, Some(false)), "123211!1!1!1!1!");
        assert_eq!(play(false, false, 1, Some(true)), "1231231231");
    }
}
