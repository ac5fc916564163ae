//! The asset viewer, which shows one file by itself as the engine sees it.

use glam::{DVec2, dvec2};
use runewheel_content::maps::{Content, Library, Map};
use runewheel_content::{Art, Assets, Files, Reader, Sheet, Sound, SoundCache, has_extension, read_font};
use runewheel_draw::{Atlas, DrawList, Font, MAX_SIDE, Primitive, Text, TileSprite, Zoom, encode_png, rasterize};
use runewheel_game::{Errors, MapRenderer, Shot, ViewTransform};
use runewheel_lang::Diagnostic;

/// The most pixels in a screenshot.
const LARGEST: f64 = (1 << 28) as f64;
const SPECIMEN: &str = "The quick brown fox jumps over the lazy dog\n0123456789 déjà vu, 다람쥐 헌 쳇바퀴";
const WAVE_SIZE: DVec2 = dvec2(480.0, 120.0);
const INK: [u8; 4] = [255; 4];

enum Subject {
    Image(Sheet),
    Map(Box<Map>),
    /// One font at several sizes.
    Font(Vec<Font>),
    Sound(Sound),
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
        let mut art = Art::default();
        let subject = if has_extension(path, &Assets::IMAGES) {
            Sheet::read(&mut reader, path, &mut art, &Sheet::default())
                .into_iter()
                .next()
                .map(|it| Subject::Image(it.1))
        } else if has_extension(path, &Assets::MAPS) {
            Library::default().read(&mut reader, path, &mut art).ok().flatten().map(|it| Subject::Map(it.into()))
        } else if has_extension(path, &Assets::SOUNDS) {
            SoundCache::default().renew().read(&mut reader, path).map(Subject::Sound)
        } else {
            let is_font = has_extension(path, &Assets::FONTS) && read_font(&mut reader, path, &mut art);
            is_font
                .then(|| Subject::Font([10, 16, 24].into_iter().filter_map(|size| art.atlas.font(0, size)).collect()))
        };
        let Reader { sources, mut errors, warnings, .. } = reader;
        if subject.is_none() && errors.is_empty() {
            let kinds = [&Assets::IMAGES[..], &Assets::MAPS, &Assets::FONTS, &Assets::SOUNDS].concat().join(", ");
            let error = Diagnostic::new(None, format!("`{path}` is not an image, a map, a font or a sound"));
            errors.push(error.help(format!("those end in {kinds}")));
        }
        let warnings = warnings.iter().map(|warning| warning.render_warning(&sources)).collect();
        match subject.filter(|_| errors.is_empty()) {
            Some(subject) => Ok(Self { subject, atlas: art.atlas, frame: DrawList::new([1, 1], [0; 4]), warnings }),
            None => Err(Errors::new(errors, sources)),
        }
    }

    /// The top left and the bottom right of all that the viewer shows.
    fn bounds(&self) -> [DVec2; 2] {
        let size = match &self.subject {
            Subject::Map(map) => return map.canvas(),
            Subject::Image(sheet) => self.atlas.size_of(sheet.frames[0]).map(f64::from).into(),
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
        if let Subject::Sound(sound) = &self.subject { Some(sound) } else { None }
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
            Subject::Map(map) => vec![
                Some(format!(
                    "size: {width}x{height}\ncells: {0}x{1}",
                    map.extent[1].x - map.extent[0].x,
                    map.extent[1].y - map.extent[0].y
                )),
                listed("layers", map.layers.iter().map(|it| &*it.path).collect()),
                Some(format!("objects: {}", map.objects().count())),
            ],
            Subject::Font(_) => vec![Some("a font, shown at 10, 16 and 24 pixels".into())],
            Subject::Sound(Sound { rate, frames, .. }) => {
                let peak = frames.as_flattened().iter().fold(0.0, |peak: f32, it| peak.max(it.abs()));
                vec![Some(format!("rate: {rate}\nframes: {}\npeak: {peak}", frames.len()))]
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
            Subject::Map(map) => {
                let ms = number.saturating_mul(1000) / 60;
                let room = &mut (1 << 25);
                let shot = Shot::new(transform, frame.screen());
                let mut renderer =
                    MapRenderer { frame, atlas, map, extent: map.extent, shot, ms, is_playing: false, room };
                for layer in map.layers.iter().filter(|layer| layer.style.is_visible) {
                    renderer.layer(layer, DVec2::ZERO, 0, layer.overhang, |at| {
                        if let Content::Tiles(cells) = &layer.content { cells.get(at) } else { 0 }
                    });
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
            Subject::Sound(sound) => {
                for (x, frames) in
                    (0..).zip(sound.frames.chunks(sound.frames.len().div_ceil(WAVE_SIZE.x as usize).max(1)))
                {
                    let (low, high) = frames
                        .as_flattened()
                        .iter()
                        .fold((0.0, 0.0), |(low, high): (f32, f32), &it| (low.min(it), high.max(it)));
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
        let [width, height] = self.size();
        if let Subject::Image(Sheet { frames, .. }) = &self.subject
            && number >= frames.len() as u64
        {
            return Err(format!("there is no frame {number}: they count from 0, and the last is {}", frames.len() - 1));
        } else if width * height > LARGEST {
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
