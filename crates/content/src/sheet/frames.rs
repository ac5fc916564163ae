//! An image's frames from each kind of source, before they become a sheet.

use indexmap::IndexMap;
use runewheel_draw::{Atlas, AtlasId, Pixmap};
use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::CompactSort;

use super::Sheet;
use super::layout::{Layout, Region};
use super::plan::{ImageSettings, read_tag};
use crate::art::PIXELS_PER_PART;
use crate::clip::{Clip, DEFAULT_MS, MOST_STEPS, Run, Slice, TOO_MANY_STEPS, Tag};
use crate::image_file::{ImageFile, check_size};
use crate::{AtlasBuilder, Reader, aseprite};

/// Frames, with all that their source says of them.
#[derive(Default)]
pub(super) struct Frames {
    pub(super) images: Vec<AtlasId>,
    /// The milliseconds of each frame that has its own.
    durations: Vec<Option<u32>>,
    /// The tags that are runs of frames.
    runs: Vec<Run>,
    /// The tags that list their frames.
    lists: Vec<(String, Vec<u32>)>,
    slices: Vec<(String, Slice)>,
}

/// A name as what comes before its last number, and that number: `walk_03` is `walk` and 3.
pub(super) fn numbered(name: &str) -> Option<(&str, u64)> {
    let name = name.strip_suffix(')').unwrap_or(name);
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    Some((stem.trim_end_matches([' ', '_', '-', '.', '/', '(']), name[stem.len()..].parse().ok()?))
}

/// A tag for each set of names that differ only in their numbers, with their positions in the order of those numbers.
pub(super) fn tags_by_number<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(String, Vec<u32>)> {
    let mut sets = IndexMap::<_, Vec<_>>::new();
    for ((stem, number), at) in names.zip(0..).filter_map(|(name, at)| Some((numbered(name)?, at))) {
        sets.entry(stem).or_default().push((number, at));
    }
    sets.values_mut().for_each(|set| set.compact_sort());
    sets.into_iter().map(|(stem, set)| (stem.into(), set.into_iter().map(|(_, at)| at).collect())).collect()
}

impl Frames {
    /// Frames that have no durations, and tags that list them.
    pub(super) fn plain(images: Vec<AtlasId>, lists: Vec<(String, Vec<u32>)>) -> Self {
        Self { images, lists, ..Self::default() }
    }

    /// The frames of an Aseprite file, or of `only` one of its layers.
    pub(super) fn of_aseprite(
        file: &aseprite::File<'_>,
        only: Option<usize>,
        art: &mut AtlasBuilder,
    ) -> Result<Self, String> {
        Ok(Self {
            images: file.render(only, art)?,
            durations: file.durations.iter().copied().map(Some).collect(),
            runs: file.tags().collect(),
            lists: Vec::new(),
            slices: file.slices.clone(),
        })
    }

    pub(super) fn of_animation(file: &ImageFile, art: &mut AtlasBuilder) -> Result<Self, String> {
        let frames = file.frames()?.map(|frame| frame.and_then(|(image, ms)| Ok((art.add(&image)?, Some(ms)))));
        let (images, durations): (Vec<_>, _) = frames.collect::<Result<_, String>>()?;
        if images.is_empty() {
            Err("it has no frames".into())
        } else {
            Ok(Self { images, durations, ..Self::default() })
        }
    }

    /// The cells of the grid that a plan gives an image. After an error, that is the whole image.
    pub(super) fn of_grid(
        reader: &mut Reader<'_>,
        image: AtlasId,
        art: &mut AtlasBuilder,
        plan: &ImageSettings<'_>,
    ) -> Result<Self, String> {
        let whole = || Ok(Self::plain(vec![image], Vec::new()));
        let Some((cell, data)) = plan.cell else { return whole() };
        let frames = art.cut(image, cell, plan.margin, plan.spacing)?;
        let [width, height] = art.atlas.size_of(image);
        if frames.is_empty() {
            let error = Diagnostic::new(data.span, format!("no such frame fits in an image of {width}x{height}"));
            reader.errors.push(error.help("give the size of one frame"));
            return whole();
        }
        let spare = |axis: usize| ([width, height][axis] + plan.spacing - plan.margin) % (cell[axis] + plan.spacing);
        if spare(0).max(spare(1)) > plan.margin + plan.spacing {
            let warning = Diagnostic::new(data.span, format!("such frames do not fill an image of {width}x{height}"));
            reader.warn(warning.help("check the size, `margin` and `spacing`"));
        }
        Ok(Self::plain(frames, Vec::new()))
    }

    /// The frames that a packer has put on some pages, each as it was before it was trimmed and turned.
    pub(super) fn of_layout(layout: &Layout, pages: &[AtlasId], art: &mut AtlasBuilder) -> Result<Self, String> {
        let images = layout.regions.iter().map(|region| {
            let &Region { page, corner, size, turn, offset, whole, .. } = region;
            let packed = art.part(pages[page], corner, if turn.is_some() { [size[1], size[0]] } else { size })?;
            let packed = packed.ok_or_else(|| format!("the frame `{}` reaches outside its image", region.name))?;
            if turn.is_none() && whole == size && !layout.is_premultiplied {
                return Ok(packed);
            }
            let is_premultiplied = layout.is_premultiplied;
            art.derive(check_size(whole)?, &format!("{region:?}"), move |atlas: &Atlas| {
                let mut part = atlas.pixels_of(packed);
                for pixel in part.pixels_mut().iter_mut().filter(|it| is_premultiplied && it[3] > 0) {
                    (0..3).for_each(|at| pixel[at] = (255 * u32::from(pixel[at]) / u32::from(pixel[3])).min(255) as u8);
                }
                let mut frame = Pixmap::filled(whole, [0; 4]);
                frame.paste(&turn.map(|is_clockwise| part.turned(is_clockwise)).unwrap_or(part), offset);
                frame
            })
        });
        Ok(Self {
            images: images.collect::<Result<_, _>>()?,
            durations: layout.regions.iter().map(|it| it.ms).collect(),
            runs: layout.runs.clone(),
            lists: layout.lists.clone(),
            slices: layout.slices.clone(),
        })
    }

    /// Makes the sheet. If the plan `is_borrowed` from a file of the same name, its tags only count where they fit.
    pub(super) fn into_sheet(
        self,
        reader: &mut Reader<'_>,
        plan: &ImageSettings<'_>,
        is_borrowed: bool,
        art: &mut AtlasBuilder,
    ) -> Result<Sheet, String> {
        let Self { images: frames, durations, runs, lists, slices } = self;
        let duration = |at| durations.get(at).copied().flatten().or(plan.ms).unwrap_or(DEFAULT_MS);
        let durations = Vec::from_iter((0..frames.len()).map(duration));
        let listed = |(name, frames): (String, Vec<u32>)| {
            Ok(Tag::forward(name, frames.into_iter().map(|it| (it, durations[it as usize])).collect()))
        };
        let all = listed((String::new(), (0..frames.len() as u32).collect()));
        let room = &mut MOST_STEPS.clone();
        let own = runs.iter().map(|run| run.to_tag(&runs, &durations, room)).chain(lists.into_iter().map(listed));
        let written = plan.tags.iter().map(|tag| read_tag(tag, &durations)).filter(|it| it.is_ok() || !is_borrowed);
        // Of a file's own tags that share a name, the first counts. One that is written takes its place.
        let tags = [all].into_iter().chain(own).map(|tag| (tag, false));
        let (mut clips, mut steps) = (IndexMap::new(), 0);
        for (tag, replaces) in tags.chain(written.filter_map(|tag| Some((Ok(reader.keep(tag)?), true)))) {
            let tag: Tag = tag?;
            steps += tag.frames.len();
            (steps <= MOST_STEPS).then_some(()).ok_or(TOO_MANY_STEPS)?;
            let name = composed(&tag.name).into_owned();
            if replaces || !clips.contains_key(&name) {
                clips.insert(name, Clip::new(tag));
            }
        }
        art.charge(steps + slices.iter().map(|(name, _)| PIXELS_PER_PART + name.len()).sum::<usize>())?;
        Ok(Sheet { frames, clips, slices, ..Sheet::default() })
    }
}
