//! Aseprite files. The crate `aseprite-loader` takes their chunks apart, and this puts their frames together.

mod blend;
mod palette;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunk::{Chunk, parse_chunk};
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::chunks::tags::AnimationDirection::{PingPong, PingPongReverse, Reverse};
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::header::{Header, parse_header};
use flate2::read::ZlibDecoder;
use runewheel_draw::{AtlasId, Pixmap, Rgba};
use runewheel_vm::CompactSort;

use self::blend::{blend, times};
use crate::clip::{DEFAULT_MS, Run};
use crate::image_file::check_size;
use crate::{AtlasBuilder, Blob, Slice};

const DAMAGED: &str = "it is damaged, or not an Aseprite file";
/// The longest name of a slice, in bytes. Each of the slice's keys has a copy.
const LONGEST_SLICE_NAME: usize = 255;
const CLEAR: Rgba = [0; 4];
/// The most groups inside one another, where each is put together by itself.
const DEEPEST_GROUP: usize = 32;

// Flags of a layer, and then of the header.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_ARE_BLENDED: u32 = 2;

pub(crate) struct File<'a> {
    header: Header,
    layers: Vec<LayerChunk<'a>>,
    /// The cels of each frame, by layer.
    cels: Vec<BTreeMap<usize, CelChunk<'a>>>,
    /// For each frame, the colours that change there.
    palettes: Vec<Vec<(usize, Rgba)>>,
    tilesets: Vec<TilesetChunk<'a>>,
    tags: Vec<aseprite_loader::binary::chunks::tags::Tag<'a>>,
    /// The duration of each frame, in milliseconds.
    pub(crate) durations: Vec<u32>,
    pub(crate) slices: Vec<(String, Slice)>,
    /// The features in the file that are not drawn.
    pub(crate) unsupported: BTreeSet<&'static str>,
}

/// Whether a file starts as an Aseprite file does.
pub(crate) fn is_one(file: &Blob) -> bool {
    let is_other = |start: &[u8]| image::guess_format(start).is_ok();
    file.part(0..32).read().is_ok_and(|start| start.get(4..6) == Some(&[0xe0, 0xa5]) && !is_other(&start))
}

/// Takes a frame or a chunk off the front. Each starts with its length.
fn take<'a>(bytes: &mut &'a [u8], least: usize) -> Result<&'a [u8], &'static str> {
    let length = bytes.first_chunk().map(|&it| u32::from_le_bytes(it) as usize).filter(|&it| it >= least);
    length.and_then(|length| bytes.split_off(..length)).ok_or(DAMAGED)
}

/// Decompresses exactly `len` bytes.
fn inflate(data: &[u8], len: usize, art: &mut AtlasBuilder) -> Result<Vec<u8>, String> {
    art.charge(len / 16)?;
    let mut bytes = Vec::new();
    let read = ZlibDecoder::new(data).take(len as u64).read_to_end(&mut bytes);
    if read.is_ok_and(|read| read == len) { Ok(bytes) } else { Err(DAMAGED.into()) }
}

impl<'a> File<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (mut rest, header) = parse_header(bytes).map_err(|_| DAMAGED)?;
        let Header { width, height, frames, .. } = header;
        if width == 0 || height == 0 || frames == 0 || header.color_depth.pixel_size().is_none() {
            return Err(DAMAGED.into());
        }
        check_size([width, height].map(u32::from))?;
        let mut file = Self {
            header,
            layers: Vec::new(),
            cels: Vec::new(),
            palettes: Vec::new(),
            tilesets: Vec::new(),
            tags: Vec::new(),
            durations: Vec::new(),
            slices: Vec::new(),
            unsupported: BTreeSet::new(),
        };
        if header.pixel_width != header.pixel_height && header.pixel_width.min(header.pixel_height) > 0 {
            file.unsupported.insert("its pixel ratio");
        }
        for _ in 0..frames {
            let (heading, mut chunks) = take(&mut rest, 16)?.split_at(16);
            let duration = u16::from_le_bytes([heading[8], heading[9]]);
            file.durations.push(if duration == 0 { DEFAULT_MS } else { duration.into() });
            file.cels.push(BTreeMap::new());
            file.palettes.push(Vec::new());
            while !chunks.is_empty() {
                file.add(take(&mut chunks, 6)?)?;
            }
        }
        let is_sound = file.tags.iter().all(|tag| !tag.frames.is_empty() && *tag.frames.end() < frames);
        if is_sound { Ok(file) } else { Err(DAMAGED.into()) }
    }

    /// Takes in one chunk. Only what the image needs is parsed, so that no other chunk can cause an error.
    fn add(&mut self, chunk: &'a [u8]) -> Result<(), &'static str> {
        let frame = self.cels.len() - 1;
        match u16::from_le_bytes([chunk[4], chunk[5]]) {
            0x2004 | 0x2005 | 0x2018 | 0x2022 | 0x2023 => {}
            kind @ (0x0004 | 0x0011 | 0x2019) if self.header.color_depth == ColorDepth::Indexed => {
                // The old forms have no alpha, so the new one wins wherever it stands.
                let (changes, colors) = (&mut self.palettes[frame], palette::read(kind, &chunk[6..]).ok_or(DAMAGED)?);
                let at = if kind == 0x2019 { changes.len() } else { 0 };
                changes.splice(at..at, colors.into_iter().filter(|&(index, _)| index < 256));
                return Ok(());
            }
            _ => return Ok(()),
        }
        match parse_chunk(chunk).map_err(|_| DAMAGED)?.1 {
            Chunk::Layer(layer) => {
                self.unsupported
                    .extend(matches!(layer.blend_mode, BlendMode::Unknown(_)).then_some("a new blend mode"));
                self.layers.push(layer);
            }
            Chunk::Cel(cel) => {
                self.unsupported
                    .extend(matches!(cel.content, CelContent::Unknown { .. }).then_some("a new kind of cel"));
                self.cels[frame].insert(cel.layer_index.into(), cel);
            }
            Chunk::Tileset(tileset) => {
                self.unsupported.extend(tileset.tiles.is_none().then_some("a tileset that is in another file"));
                self.tilesets.push(tileset);
            }
            Chunk::Tags(tags) => self.tags.extend(tags.tags),
            Chunk::Slice(slice) if slice.name.len() > LONGEST_SLICE_NAME => return Err("a slice's name is too long"),
            Chunk::Slice(slice) => self.slices.extend(slice.slice_keys.iter().map(|key| {
                let corner = [key.x, key.y].map(f64::from);
                let size = [key.width, key.height].map(f64::from);
                let pivot = key.pivot.as_ref().map(|it| [it.x, it.y].map(f64::from));
                (slice.name.into(), Slice { frame: key.frame_number, corner, size, pivot })
            })),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn layer_names(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().map(|layer| layer.name)
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = Run> {
        self.tags.iter().map(|tag| Run {
            name: tag.name.into(),
            frames: (*tag.frames.start()).into()..=(*tag.frames.end()).into(),
            is_reversed: matches!(tag.animation_direction, Reverse | PingPongReverse),
            is_ping_pong: matches!(tag.animation_direction, PingPong | PingPongReverse),
            passes: tag.animation_repeat.into(),
        })
    }

    /// Whether each layer is drawn: in the whole image, or in the image of `only` one layer or group.
    fn shown(&self, only: Option<usize>) -> Vec<bool> {
        let mut groups = Vec::new();
        let shown = self.layers.iter().enumerate().map(|(at, layer)| {
            groups.truncate(layer.child_level.into());
            let is_inside = groups.last().copied().unwrap_or(only.is_none());
            *groups.push_mut(only == Some(at) || (is_inside && layer.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE))
        });
        shown.collect()
    }

    /// For each layer, the groups around it that are put together by themselves, from the outermost.
    fn isolating_groups(&self) -> Result<Vec<Vec<usize>>, &'static str> {
        let (mut around, is_isolated) = (Vec::new(), self.header.flags & GROUPS_ARE_BLENDED != 0);
        let groups = self.layers.iter().enumerate().map(|(at, layer)| {
            around.truncate(layer.child_level.into());
            let own = (around.len() <= DEEPEST_GROUP).then(|| around.clone());
            around.extend((is_isolated && layer.layer_type == LayerType::Group).then_some(at));
            own.ok_or("its groups are nested too deeply")
        });
        groups.collect()
    }

    /// Adds the first frame to the atlas.
    pub(crate) fn first_frame(mut self, art: &mut AtlasBuilder) -> Result<AtlasId, String> {
        self.palettes.truncate(1);
        Ok(self.render(None, art)?[0])
    }

    /// Adds every frame to the atlas.
    pub(crate) fn render(&self, only: Option<usize>, art: &mut AtlasBuilder) -> Result<Vec<AtlasId>, String> {
        let (shown, mut palette) = (self.shown(only), [CLEAR; 256]);
        let (groups, mut tiles) = (self.isolating_groups()?, BTreeMap::new());
        for (tileset, data) in self.tilesets.iter().filter_map(|it| Some((it, it.tiles.as_ref()?.data))) {
            let pixels = usize::from(tileset.width) * usize::from(tileset.height);
            let len = (pixels * self.depth()).saturating_mul(tileset.number_of_tiles as usize);
            tiles.insert(tileset.id, ([tileset.width, tileset.height].map(usize::from), inflate(data, len, art)?));
        }
        let frames = self.cels.iter().zip(&self.palettes).map(|(cels, colors)| {
            for &(at, color) in colors {
                if let Some(it) = palette.get_mut(at) {
                    *it = color;
                }
            }
            let mut canvas = Canvas::new([self.header.width, self.header.height].map(u32::from));
            let mut cels: Vec<_> = cels.iter().filter(|(layer, _)| shown.get(**layer) == Some(&true)).collect();
            cels.compact_sort_by_key(|&(&layer, cel)| {
                let outer = groups[layer].iter().map(|&group| (group as i32, 0));
                Vec::from_iter(outer.chain([(layer as i32 + i32::from(cel.z_index), cel.z_index)]))
            });
            for (&layer, mut cel) in cels {
                if let CelContent::LinkedCel { frame_position } = cel.content {
                    cel = self.cels.get(usize::from(frame_position)).and_then(|it| it.get(&layer)).ok_or(DAMAGED)?;
                }
                let picture = canvas.enter(&groups[layer], &self.layers, art)?;
                let layer = &self.layers[layer];
                let tiles = layer.tileset_index.and_then(|id| tiles.get(&id));
                self.paint(picture, Brush { layer, cel, palette: &palette }, tiles, art)?;
            }
            canvas.enter(&[], &self.layers, art).and_then(|picture| art.add(picture))
        });
        frames.collect()
    }

    /// The bytes of a pixel.
    fn depth(&self) -> usize {
        self.header.color_depth.pixel_size().unwrap_or(1)
    }

    fn paint(
        &self,
        picture: &mut Pixmap,
        brush: Brush<'_>,
        tiles: Option<&([usize; 2], Vec<u8>)>,
        art: &mut AtlasBuilder,
    ) -> Result<(), String> {
        match (&brush.cel.content, tiles) {
            (CelContent::Image(image), _) => {
                let size = [image.width, image.height].map(usize::from);
                let len = size[0] * size[1] * self.depth();
                let bytes = if image.compressed {
                    inflate(image.data, len, art)?
                } else {
                    image.data.get(..len).ok_or(DAMAGED)?.into()
                };
                art.charge(size[0] * size[1] / 4)?;
                self.stamp(picture, brush, &bytes, size[0], |x, y| [x, y]);
            }
            // The crate has the masks of the two flips under each other's names.
            (
                &CelContent::CompressedTilemap {
                    width,
                    height,
                    bits_per_tile,
                    bitmask_tile_id,
                    bitmask_y_flip: flip_x,
                    bitmask_x_flip: flip_y,
                    bitmask_diagonal_flip,
                    data,
                },
                Some((size @ [tile_width, tile_height], pixels)),
            ) => {
                let width = usize::from(width);
                let stride = usize::from(bits_per_tile / 8).clamp(1, 4);
                let cells = inflate(data, width * usize::from(height) * stride, art)?;
                let len = size[0] * size[1] * self.depth();
                art.charge((cells.len() / stride).saturating_mul(len / self.depth()) / 4)?;
                for (at, cell) in cells.chunks(stride).enumerate() {
                    let cell = cell.iter().rev().fold(0, |cell, &byte| cell << 8 | u32::from(byte));
                    let tile = pixels.chunks(len.max(1)).nth((cell & bitmask_tile_id) as usize).unwrap_or_default();
                    self.stamp(picture, brush, tile, *tile_width, |x, y| {
                        let [x, y] = if cell & bitmask_diagonal_flip != 0 { [y, x] } else { [x, y] };
                        let mirror = |at: usize, side: usize, mask| {
                            if cell & mask != 0 { (side - 1).saturating_sub(at) } else { at }
                        };
                        [
                            at % width * tile_width + mirror(x, *tile_width, flip_x),
                            at / width * tile_height + mirror(y, *tile_height, flip_y),
                        ]
                    });
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Blends rows of pixels into the image. `place` tells where in the cel each pixel goes.
    fn stamp(
        &self,
        picture: &mut Pixmap,
        brush: Brush<'_>,
        bytes: &[u8],
        width: usize,
        place: impl Fn(usize, usize) -> [usize; 2],
    ) {
        let Brush { layer, cel, palette } = brush;
        let [columns, rows] = picture.size().map(i64::from);
        let opacity = times(
            cel.opacity.into(),
            if self.header.flags & LAYERS_HAVE_OPACITY != 0 { layer.opacity.into() } else { 255 },
        );
        for (at, pixel) in bytes.chunks_exact(self.depth()).enumerate() {
            let color = match *pixel {
                [index] if index == self.header.transparent_index && layer.flags.bits() & BACKGROUND == 0 => continue,
                [index] => palette[usize::from(index)],
                [grey, alpha] => [grey, grey, grey, alpha],
                _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
            };
            let [x, y] = place(at % width, at / width);
            let x = x as i64 + i64::from(cel.x);
            let y = y as i64 + i64::from(cel.y);
            if (0..columns).contains(&x) && (0..rows).contains(&y) && color != CLEAR {
                let under = &mut picture.pixels_mut()[(y * columns + x) as usize];
                *under = blend(layer.blend_mode, *under, color, opacity);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Brush<'a> {
    layer: &'a LayerChunk<'a>,
    cel: &'a CelChunk<'a>,
    palette: &'a [Rgba; 256],
}

/// A frame that is being put together, with a picture for each group that is open.
struct Canvas {
    frame: Pixmap,
    groups: Vec<(usize, Pixmap)>,
}

impl Canvas {
    fn new(size: [u32; 2]) -> Self {
        Self { frame: Pixmap::filled(size, CLEAR), groups: Vec::new() }
    }

    fn top(&mut self) -> &mut Pixmap {
        self.groups.last_mut().map_or(&mut self.frame, |(_, picture)| picture)
    }

    /// The picture of the innermost of these groups. Any other group that is open is first laid on what lies under it.
    fn enter(
        &mut self,
        groups: &[usize],
        layers: &[LayerChunk<'_>],
        art: &mut AtlasBuilder,
    ) -> Result<&mut Pixmap, String> {
        let kept = self.groups.iter().zip(groups).take_while(|((open, _), wanted)| open == *wanted).count();
        while self.groups.len() > kept
            && let Some((group, picture)) = self.groups.pop()
        {
            let LayerChunk { blend_mode, opacity, .. } = layers[group];
            for (under, &over) in self.top().pixels_mut().iter_mut().zip(picture.pixels()).filter(|it| it.1[3] > 0) {
                *under = blend(blend_mode, *under, over, opacity.into());
            }
        }
        for &group in &groups[kept..] {
            // Pictures that are open together take memory. One after another, they only take time.
            art.charge(self.frame.pixels().len() / if self.groups.is_empty() { 8 } else { 1 })?;
            self.groups.push((group, Pixmap::filled(self.frame.size(), CLEAR)));
        }
        Ok(self.top())
    }
}
