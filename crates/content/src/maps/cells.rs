//! The cells of a tile layer, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use glam::{DVec2, I64Vec2};
use hashbrown::HashMap;
use serde_json::Value as Json;

use super::document::{Node, Parsed, whole};

/// The side of the squares that cells are kept in, as Tiled keeps them. Only squares with tiles are stored.
const SIDE: i64 = 16;
/// The most cells in all the layers of a game's maps.
pub(super) const MOST_CELLS: usize = 1 << 25;

/// The cells of one layer.
#[derive(Default)]
pub struct Cells {
    squares: HashMap<I64Vec2, Box<[u32; (SIDE * SIDE) as usize]>>,
    /// What is drawn in each cell, from the back, if the layer says that apart from what its cells hold.
    stacks: Option<HashMap<I64Vec2, Vec<Piece>>>,
}

/// One of the tiles that are drawn in a cell.
pub struct Piece {
    /// The tile's number, with its flips.
    pub cell: u32,
    /// The tile's top left, measured from the cell's.
    pub offset: DVec2,
    /// The tile's opacity, from 0 to 1.
    pub opacity: f64,
}

fn place(cell: I64Vec2) -> (I64Vec2, usize) {
    let within = cell.rem_euclid(I64Vec2::splat(SIDE));
    (cell - within, (within.y * SIDE + within.x) as usize)
}

impl Cells {
    /// The tile number in a cell, with its flips, or 0 if the cell is empty.
    #[inline]
    pub fn get(&self, cell: I64Vec2) -> u32 {
        let (square, at) = place(cell);
        self.squares.get(&square).map_or(0, |cells| cells[at])
    }

    /// What is drawn in a cell for as long as it `holds` what the file says, unless that is simply its tile.
    #[inline]
    pub fn stack_at(&self, cell: I64Vec2, holds: u32) -> Option<&[Piece]> {
        self.stacks.as_ref().filter(|_| self.get(cell) == holds).map(|it| it.get(&cell).map_or(&[][..], |it| it))
    }

    pub(super) fn begin_stacks(&mut self) {
        self.stacks.get_or_insert_default();
    }

    pub(super) fn stack(&mut self, cell: I64Vec2, piece: Piece) {
        self.stacks.get_or_insert_default().entry(cell).or_default().push(piece);
    }

    /// Fills a cell, unless that takes the `count` of all cells past the limit.
    pub(super) fn set(&mut self, cell: I64Vec2, tile: u32, count: &mut usize) -> Option<()> {
        let (square, at) = place(cell);
        let new = || {
            *count += (SIDE * SIDE) as usize;
            Box::new([0; _])
        };
        self.squares.entry(square).or_insert_with(new)[at] = tile;
        (*count <= MOST_CELLS).then_some(())
    }

    /// The first cell of each square that has tiles, and one past its last.
    pub(super) fn extents(&self) -> impl Iterator<Item = [I64Vec2; 2]> {
        self.squares.keys().map(|&first| [first, first + SIDE])
    }

    /// Reads a layer's cells. `count` has the cells so far, and `is_known` tells whether a cell's tile exists.
    pub(super) fn read(layer: Node<'_>, count: &mut usize, mut is_known: impl FnMut(u32) -> bool) -> Parsed<Self> {
        let mut this = Self::default();
        let name = layer.text("name");
        let flaw = |problem: String| layer.flaw(name, format!("the layer `{name}` {problem}"));
        let too_many = || flaw(format!("takes the game's maps past {MOST_CELLS} cells")).help("make it smaller");
        let has_data =
            layer.get("data").as_str().is_none_or(|it| !it.trim().is_empty()) && !layer.get("data").is_null();
        for chunk in layer.list("chunks").chain(has_data.then_some(layer)) {
            let first = chunk.pair(["x", "y"], 0.0)?.as_i64vec2();
            let width = chunk.whole("width", 0)? as usize;
            let len = width.saturating_mul(chunk.whole("height", 0)? as usize);
            *count = Some(count.saturating_add(len)).filter(|&it| it <= MOST_CELLS).ok_or_else(too_many)?;
            let method = layer.choice("compression", &["", "zlib", "gzip", "zstd"])?;
            let cells = match chunk.get("data") {
                Json::String(text) if layer.choice("encoding", &["csv", "base64"])? == 1 => unpack(text, method, len),
                Json::String(text) => {
                    text.trim().trim_end_matches(',').split(',').map(|it| it.trim().parse().ok()).collect()
                }
                other => other.as_array().and_then(|cells| cells.iter().map(whole).collect()),
            };
            let damaged =
                || flaw(format!("is damaged: it does not hold {len} tiles")).help("save the map again from Tiled");
            let cells = cells.filter(|it: &Vec<u32>| it.len() == len).ok_or_else(damaged)?;
            // A square counts in full, however few of its cells there are.
            let (squares, before) = (this.squares.len(), *count - len);
            for (at, &cell) in cells.iter().enumerate().filter(|&(_, &cell)| cell != 0) {
                let position = first + I64Vec2::new((at % width) as i64, (at / width) as i64);
                if !is_known(cell) {
                    let number = cell & super::NUMBER;
                    let help = "paint over it, or restore its tileset";
                    return Err(flaw(format!("has the tile {number} at {position}, which no tileset has")).help(help));
                }
                let (square, at) = place(position);
                this.squares.entry(square).or_insert_with(|| Box::new([0; _]))[at] = cell;
                *count = before + len.max((this.squares.len() - squares) * (SIDE * SIDE) as usize);
                if *count > MOST_CELLS {
                    return Err(too_many());
                }
            }
        }
        Ok(this)
    }
}

fn unpack(text: &str, method: usize, len: usize) -> Option<Vec<u32>> {
    let packed = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    let source: Box<dyn Read> = match method {
        0 => Box::new(&packed[..]),
        1 => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        2 => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        _ => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).ok()?),
    };
    let mut bytes = Vec::new();
    source.take(4 * (len as u64 + 1)).read_to_end(&mut bytes).ok()?;
    Some(bytes.as_chunks().0.iter().map(|&cell| u32::from_le_bytes(cell)).collect())
}
