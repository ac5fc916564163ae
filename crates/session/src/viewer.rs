//! The asset viewer, which shows one file by itself as the engine sees it.

use glam::{DVec2, dvec2};
use runewheel_content::maps::{self, Content, Map};
use runewheel_content::{Assets, AtlasBuilder, Files, Reader, Sheet, Sound, SoundCache, has_extension, read_font};
use runewheel_draw::{Atlas, DrawList, Font, MAX_SIDE, Primitive, Text, TileSprite, Zoom, encode_png, rasterize};
use runewheel_game::{Errors, MapRenderer, Shot, ViewTransform, single};
use runewheel_lang::Diagnostic;

/// The most pixels in a screenshot.
const LARGEST: f64 = (1 << 28) as f64;
const SPECIMEN: &str = "The quick brown fox jumps over the lazy dog\n0123456789 déjà vu, 다람쥐 헌 쳇바퀴";
const WAVE_SIZE: DVec2 = dvec2(480.0, 120.0);
const INK: [u8; 4] = [255; 4];

enum Subject {
    Image(Sheet),
    /// One map, or those of a world, each with its name and where its origin is.
    Maps(Vec<(String, Map, DVec2)>),
    /// One font at several sizes.
    Font(Vec<Font>),
    Sound(Box<Waveform>),
}

/// A sound, with what decoding all of it shows.
struct Waveform {
    sound: Sound,
    frames: usize,
    /// The lowest and the highest level in each run of frames.
    runs: Vec<[f32; 2]>,
}

impl Waveform {
    fn of(sound: Sound, reader: &mut Reader<'_>) -> Self {
        let length = (sound.info.frames.unwrap_or(1 << 20) as usize).div_ceil(WAVE_SIZE.x as usize).max(1);
        let (mut frames, mut runs) = (0, Vec::new());
        let read = sound.read_through(|part| {
            for &[left, right] in part {
                runs.extend((frames % length == 0).then_some([0.0f32; 2]));
                let run = &mut runs[frames / length];
                *run = [run[0].min(left.min(right)), run[1].max(left.max(right))];
                frames += 1;
            }
        });
        reader.warnings.extend(read.err().map(|cause| Diagnostic::new(None, sound.failure(&cause))));
        Self { sound, frames, runs }
    }
}

/// A viewer of one asset: an image, a map, a font or a sound.
pub struct Viewer {
    subject: Subject,
    atlas: Atlas,
    frame: DrawList,
    /// The warnings about whatever in the asset is not drawn.
    pub warnings: Vec<String>,
}

impl Viewer {
    /// Reads an asset's file, and the files that it names.
    pub fn open(files: &dyn Files, path: &str) -> Result<Self, Errors> {
        let mut reader = Reader::new(files);
        let mut art = AtlasBuilder::default();
        let is_sheet = || Sheet::is_described_by(files, path);
        let subject = if has_extension(path, &Assets::IMAGES) || !files.children(path).is_empty() || is_sheet() {
            Sheet::read(&mut reader, path, &mut art).map(Subject::Image)
        } else if has_extension(path, &Assets::MAPS) || has_extension(path, &Assets::WORLDS) {
            maps::read_alone(&mut reader, path, &mut art).filter(|it| !it.is_empty()).map(Subject::Maps)
        } else if has_extension(path, &Assets::SOUNDS) {
            SoundCache::default()
                .renew()
                .read(&mut reader, path)
                .map(|it| Subject::Sound(Waveform::of(it, &mut reader).into()))
        } else {
            let is_font = has_extension(path, &Assets::FONTS) && !read_font(&mut reader, path, &mut art).is_empty();
            is_font
                .then(|| Subject::Font([10, 16, 24].into_iter().filter_map(|size| art.atlas.font(0, size)).collect()))
        };
        let explanation = reader.explanation(path).map(String::from);
        let Reader { sources, mut errors, warnings, .. } = reader;
        if subject.is_none() && errors.is_empty() {
            let kinds = [&Assets::IMAGES[..], &Assets::MAPS, &Assets::WORLDS, &Assets::FONTS, &Assets::SOUNDS]
                .concat()
                .join(", ");
            let error = Diagnostic::new(None, format!("`{path}` is not an image, a map, a font or a sound"));
            errors.push(error.help(explanation.unwrap_or(format!("those end in {kinds}"))));
        }
        errors.extend(art.atlas.try_deferred().into_iter().map(|it| Diagnostic::new(None, it)));
        let warnings = warnings.iter().map(|warning| warning.render_warning(&sources)).collect();
        match subject.filter(|_| errors.is_empty()) {
            Some(subject) => Ok(Self { subject, atlas: art.atlas, frame: DrawList::new([1, 1], [0; 4]), warnings }),
            None => Err(Errors::new(errors, sources)),
        }
    }

    /// The top left and the bottom right of all that the viewer shows.
    fn bounds(&self) -> [DVec2; 2] {
        let size = match &self.subject {
            Subject::Maps(maps) => {
                let boxes = maps.iter().map(|(_, map, origin)| map.canvas().map(|it| it + origin.floor()));
                return boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
            }
            Subject::Image(sheet) => {
                sheet.frames.iter().fold(DVec2::ONE, |size, &it| size.max(self.atlas.size_of(it).map(f64::from).into()))
            }
            Subject::Font(fonts) => fonts.iter().fold(DVec2::ONE, |size, &font| {
                let [width, height] = self.atlas.measure(SPECIMEN, Some(font));
                dvec2(size.x.max(width), size.y + height)
            }),
            Subject::Sound(_) => WAVE_SIZE,
        };
        [DVec2::ZERO, size]
    }

    /// The asset's natural width and height.
    pub fn size(&self) -> [f64; 2] {
        let [min, max] = self.bounds();
        (max - min).into()
    }

    /// The asset, if it is a sound.
    pub fn sound(&self) -> Option<&Sound> {
        if let Subject::Sound(waveform) = &self.subject { Some(&waveform.sound) } else { None }
    }

    /// Lines that describe the asset.
    pub fn describe(&self) -> Vec<String> {
        let [width, height] = self.size();
        let listed = |what: &str, mut names: Vec<&str>| {
            names.dedup();
            (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
        };
        let lines = match &self.subject {
            Subject::Image(sheet) => vec![
                Some(format!("size: {width}x{height}\nframes: {}", sheet.frames.len())),
                listed("tags", sheet.clips.keys().skip(1).map(String::as_str).collect()),
                listed("slices", sheet.slices.iter().map(|(name, _)| &**name).collect()),
            ],
            Subject::Maps(maps) => {
                let describe = |(name, map, _): &(String, Map, _)| {
                    let cells = map.extent[1] - map.extent[0];
                    [
                        (!name.is_empty()).then(|| format!("map: {name}")),
                        Some(format!("cells: {}x{}", cells.x, cells.y)),
                        listed("layers", map.layers.iter().map(|it| &*it.path).collect()),
                        listed("solid", map.solid_classes()),
                        Some(format!("objects: {}", map.objects().count())),
                    ]
                };
                [Some(format!("size: {width}x{height}"))].into_iter().chain(maps.iter().flat_map(describe)).collect()
            }
            Subject::Font(_) => vec![Some("a font, shown at 10, 16 and 24 pixels".into())],
            Subject::Sound(waveform) => {
                let Waveform { sound: Sound { info, .. }, frames, runs } = &**waveform;
                let peak = runs.as_flattened().iter().fold(0.0, |peak: f32, it| peak.max(it.abs()));
                let looped =
                    info.loop_points.map(|(start, end)| format!("loop: {start} to {}", end.unwrap_or(*frames as u64)));
                vec![Some(format!("rate: {}\nframes: {frames}\npeak: {peak}", info.rate)), looped]
            }
        };
        lines.into_iter().flatten().collect()
    }

    /// The number of the frame that shows after some sixtieths of a second. A map has 60 frames in a second.
    pub fn frame_at(&self, tick: u64) -> u64 {
        if let Subject::Image(sheet) = &self.subject {
            sheet.clips[0].at(tick * 1000 / 60, true).0.into()
        } else {
            tick
        }
    }

    /// Draws one frame of the asset, with its point `from` at the top left.
    pub fn draw(&mut self, number: u64, from: [f64; 2], size: [u32; 2], background: [u8; 4]) -> (&DrawList, &Atlas) {
        let transform = ViewTransform { origin: self.bounds()[0] + DVec2::from(from), ..ViewTransform::SCREEN };
        self.frame = DrawList::new(size, background);
        let Self { subject, atlas, frame, .. } = self;
        match subject {
            Subject::Image(sheet) => {
                let image = sheet.frames[number as usize % sheet.frames.len()];
                let corner = (-transform.origin).into();
                frame.push(0, Primitive::TileSprite(TileSprite::new(image, corner, Zoom::ONE)));
            }
            Subject::Maps(maps) => {
                let ms = number.saturating_mul(1000) / 60;
                let room = &mut (1 << 25);
                let shot = Shot::new(transform, frame.screen());
                for (_, map, origin) in &*maps {
                    // LDtk shows a level on its colour, and Tiled exports a map without.
                    if let Some(color) = map.background.filter(|_| map.ldtk_size.is_some()) {
                        let [min, max] = map.canvas();
                        frame.rect(0, transform.place(origin + min), single(max - min), color);
                    }
                    let mut renderer =
                        MapRenderer { frame, atlas, map, extent: map.extent, shot, ms, poses: None, room };
                    for layer in map.layers.iter().filter(|layer| layer.style.is_visible) {
                        renderer.layer(layer, *origin, 0, layer.overhang, |at| {
                            if let Content::Tiles(cells) = &layer.content { cells.get(at) } else { 0 }
                        });
                    }
                }
            }
            Subject::Font(fonts) => {
                fonts.iter().fold(0.0, |y, &font| {
                    frame.text(
                        0,
                        SPECIMEN,
                        Text { font: Some(font), ..Text::new(transform.place(dvec2(0.0, y)), INK) },
                    );
                    y + atlas.measure(SPECIMEN, Some(font))[1]
                });
            }
            Subject::Sound(waveform) => {
                for (x, &[low, high]) in (0..WAVE_SIZE.x as u32).zip(&waveform.runs) {
                    let point =
                        |level: f32| transform.place(dvec2(x.into(), f64::from(1.0 - level) * WAVE_SIZE.y / 2.0));
                    frame.line(0, [point(low), point(high)], 1.0, INK);
                }
            }
        }

        (frame, atlas)
    }

    /// One frame at its natural size on a clear background, as a PNG file. Layers keep the file's order, as in Tiled.
    pub fn screenshot(&mut self, number: u64) -> Result<Vec<u8>, String> {
        let [width, height] = match &self.subject {
            Subject::Image(Sheet { frames, .. }) => {
                let lacking =
                    || format!("there is no frame {number}: they count from 0, and the last is {}", frames.len() - 1);
                self.atlas.size_of(*frames.get(number as usize).ok_or_else(lacking)?).map(f64::from)
            }
            _ => self.size(),
        };
        if width * height > LARGEST {
            return Err(format!("it is {width}x{height}, and a screenshot has at most {LARGEST} pixels"));
        }
        let whole = [width as u32, height as u32];
        let side = MAX_SIDE as usize;
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        for (left, top) in
            (0..whole[1]).step_by(side).flat_map(|top| (0..whole[0]).step_by(side).map(move |left| (left, top)))
        {
            let (frame, atlas) =
                self.draw(number, [left.into(), top.into()], [whole[0] - left, whole[1] - top], [0; 4]);
            let piece = rasterize(frame, atlas);
            for (y, row) in (top as usize..).zip(piece.pixels().chunks(piece.size()[0] as usize)) {
                pixels[y * whole[0] as usize + left as usize..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(encode_png(whole, &pixels))
    }
}
