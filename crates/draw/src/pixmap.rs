//! A rectangle of pixels, and its PNG and text forms. Each side is always between 1 and [`LONGEST_IMAGE`].

use std::{error, fmt, io};

use crate::color::{CLEAR, Rgba, WHITE};

/// The longest side of a texture or of the screen, in pixels. Any GPU in use can hold a texture this large.
pub const MAX_SIDE: u32 = 4096;
/// The longest side of an image, in pixels.
pub const LONGEST_IMAGE: u32 = 16_384;

/// An image in memory, stored row by row from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixmap {
    size: [u32; 2],
    pixels: Vec<Rgba>,
}

impl Pixmap {
    /// An image of one colour.
    ///
    /// # Panics
    /// If a side is zero or above [`LONGEST_IMAGE`].
    pub fn filled(size: [u32; 2], color: Rgba) -> Self {
        Self::from_pixels(size, vec![color; size.map(|side| side.min(LONGEST_IMAGE) as usize).iter().product()])
    }

    /// An image of these pixels, row by row.
    ///
    /// # Panics
    /// If they are not as many as the size says, or a side is zero or above [`LONGEST_IMAGE`].
    pub fn from_pixels(size: [u32; 2], pixels: Vec<Rgba>) -> Self {
        assert!(size.iter().all(|side| (1..=LONGEST_IMAGE).contains(side)), "an image cannot measure {size:?}");
        assert_eq!(pixels.len(), (size[0] * size[1]) as usize);
        Self { size, pixels }
    }

    /// The image's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[Rgba] {
        &self.pixels
    }

    /// Every pixel, row by row, for writing.
    pub fn pixels_mut(&mut self) -> &mut [Rgba] {
        &mut self.pixels
    }

    /// Row `y`, which must exist.
    #[inline]
    pub fn row(&self, y: u32) -> &[Rgba] {
        let width = self.size[0] as usize;
        &self.pixels[y as usize * width..][..width]
    }

    /// Copies `image` in, with its top left at `corner`. It must fit.
    pub fn paste(&mut self, image: &Pixmap, corner: [u32; 2]) {
        for y in 0..image.size[1] {
            let start = (corner[1] + y) * self.size[0] + corner[0];
            self.pixels[start as usize..][..image.size[0] as usize].copy_from_slice(image.row(y));
        }
    }

    /// A copy that is so many times smaller.
    pub fn shrunk(&self, factor: u32) -> Self {
        self.resampled(self.size.map(|side| side.div_ceil(factor)), self.size)
    }

    /// A square copy with the image in its middle, as large as fits.
    pub fn fitted(&self, side: u32) -> Self {
        let longest = self.size[0].max(self.size[1]);
        self.resampled([side; 2], [longest; 2])
    }

    /// A copy of another size, which shows a box of `span` pixels about the image's middle. Each of its pixels is the
    /// average of the area that it covers.
    pub(crate) fn resampled(&self, size: [u32; 2], span: [u32; 2]) -> Self {
        // Along an axis, lengths are in units of which a source pixel has `2 * size`, and a new pixel has `2 * span`.
        let overlaps = |axis: usize, at: u32| {
            let [source, new, count] = [2 * size[axis], 2 * span[axis], self.size[axis]].map(i64::from);
            let from = i64::from(at) * new - (new / 2 - count) * source / 2;
            let covered = (from / source).max(0)..((from + new) / source + 1).min(count);
            let overlap = move |it: i64| (from + new).min((it + 1) * source) - from.max(it * source);
            Vec::from_iter(covered.map(|it| (it as u32, overlap(it))).filter(|it| it.1 > 0))
        };
        let [columns, rows] = [0, 1].map(|axis| Vec::from_iter((0..size[axis]).map(|at| overlaps(axis, at))));
        let average = |columns: &[(u32, i64)], rows: &[(u32, i64)]| {
            let mut sums = [0; 4];
            for &(row, height) in rows {
                for &(column, width) in columns {
                    let [r, g, b, a] = self.row(row)[column as usize].map(i64::from);
                    sums = std::array::from_fn(|channel| sums[channel] + [r, g, b, 1][channel] * a * width * height);
                }
            }
            let [r, g, b, a] = sums;
            [r / a.max(1), g / a.max(1), b / a.max(1), a / (4 * i64::from(span[0] * span[1]))].map(|it| it as u8)
        };
        Self { size, pixels: rows.iter().flat_map(|rows| columns.iter().map(|it| average(it, rows))).collect() }
    }

    /// A copy of a box of the image, which must lie inside it.
    pub fn part(&self, corner: [u32; 2], size: [u32; 2]) -> Self {
        let rows =
            (corner[1]..corner[1] + size[1]).flat_map(|y| &self.row(y)[corner[0] as usize..][..size[0] as usize]);
        Self { size, pixels: rows.copied().collect() }
    }

    /// A copy that is turned by a quarter.
    pub fn turned(&self, is_clockwise: bool) -> Self {
        let [width, height] = self.size;
        let at = |x: u32, y: u32| match is_clockwise {
            true => self.row(height - 1 - x)[y as usize],
            false => self.row(x)[(width - 1 - y) as usize],
        };
        Self { size: [height, width], pixels: (0..width).flat_map(|y| (0..height).map(move |x| at(x, y))).collect() }
    }

    /// Makes every pixel of one colour transparent.
    pub fn make_clear(&mut self, color: [u8; 3]) {
        self.pixels.iter_mut().filter(|pixel| pixel[..3] == color).for_each(|pixel| *pixel = CLEAR);
    }

    /// Decodes a PNG of any colour type and depth. One that is too large is refused before its pixels are allocated.
    pub fn from_png(bytes: &[u8]) -> Result<Self, PngError> {
        let mut decoder = png::Decoder::new(io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);

        let size: [u32; 2] = decoder.read_header_info()?.size().into();
        if size.iter().any(|&side| side > LONGEST_IMAGE) {
            return Err(PngError::TooLarge(size));
        }

        // The transformations leave two layouts: grey with alpha, and RGBA.
        let mut reader = decoder.read_info()?;
        let channels = reader.output_color_type().0.samples();
        let mut pixels = vec![CLEAR; (size[0] * size[1]) as usize];
        reader.next_frame(pixels.as_flattened_mut())?;
        if channels == 2 {
            let pairs = pixels.as_flattened().as_chunks().0.iter().take(pixels.len());
            pixels = pairs.map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
        }
        Ok(Self { size, pixels })
    }

    /// Encodes the image as an 8-bit RGBA PNG.
    pub fn to_png(&self) -> Vec<u8> {
        encode_png(self.size, &self.pixels)
    }

    /// Draws an image from text: `#` is white, `r`, `g` and `b` are red, green and blue, and the rest is clear.
    ///
    /// # Panics
    /// If the text is empty or larger than [`LONGEST_IMAGE`].
    pub fn from_ascii(art: &str) -> Self {
        let width = art.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let mut image = Self::filled([width as u32, art.lines().count() as u32], CLEAR);
        for (row, line) in image.pixels.chunks_mut(width).zip(art.lines()) {
            for (pixel, mark) in row.iter_mut().zip(line.chars()) {
                *pixel = MARKS.iter().find(|entry| entry.0 == mark).map_or(CLEAR, |entry| entry.1);
            }
        }
        image
    }

    /// The reverse of [`from_ascii`](Self::from_ascii), for tests. Clear or black is `.`, and other colours are `+`.
    pub fn to_ascii(&self) -> String {
        let mark = |pixel: &Rgba| match pixel {
            [_, _, _, 0] | [0, 0, 0, _] => '.',
            _ => MARKS.iter().find(|entry| entry.1 == *pixel).map_or('+', |entry| entry.0),
        };
        (0..self.size[1]).flat_map(|y| self.row(y).iter().map(mark).chain(['\n'])).collect()
    }
}

/// Encodes pixels, row by row, as an 8-bit RGBA PNG. They may be more than a [`Pixmap`] holds.
pub fn encode_png(size: [u32; 2], pixels: &[Rgba]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels.as_flattened()).and_then(|()| writer.finish()))
        .expect("an image of a valid size can be encoded into memory");
    bytes
}

const MARKS: [(char, Rgba); 4] =
    [('#', WHITE), ('r', [255, 0, 0, 255]), ('g', [0, 255, 0, 255]), ('b', [0, 0, 255, 255])];

impl fmt::Debug for Pixmap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Pixmap({}x{})", self.size[0], self.size[1])
    }
}

/// Why a PNG file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PngError {
    /// The image has this width and height, and one of them is above [`LONGEST_IMAGE`].
    TooLarge([u32; 2]),
    /// The bytes are not a whole, valid PNG, for this reason.
    Damaged(String),
}

impl From<png::DecodingError> for PngError {
    fn from(error: png::DecodingError) -> Self {
        Self::Damaged(match error {
            png::DecodingError::IoError(_) => "the file ends too early".to_owned(),
            other => other.to_string().trim_end_matches('.').to_owned(),
        })
    }
}

impl fmt::Display for PngError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge([width, height]) => {
                write!(f, "the image is {width}x{height} pixels, and the limit is {LONGEST_IMAGE}x{LONGEST_IMAGE}")
            }
            Self::Damaged(reason) => write!(f, "not a readable PNG image: {reason}"),
        }
    }
}

impl error::Error for PngError {}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};

    use super::*;

    /// A PNG of one row. Indexed ones get a palette of two colours, of which the first is translucent.
    fn png_row(width: u32, color: ColorType, depth: BitDepth, row: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(&[1, 2, 3, 4, 5, 6]);
            encoder.set_trns(&[7]);
        }
        encoder.write_header().unwrap().write_image_data(row).unwrap();
        bytes
    }

    #[test]
    fn a_fitted_image_is_centred_and_gets_no_dark_edge() {
        assert_eq!(Pixmap::from_ascii("rg").fitted(4).to_ascii(), "....\nrrgg\nrrgg\n....\n");
        assert_eq!(Pixmap::from_ascii("r.\nr.").fitted(1).pixels(), [[255, 0, 0, 127]]);
    }

    #[test]
    fn every_colour_type_decodes() {
        let decode = |color, depth, row: &[u8]| Pixmap::from_png(&png_row(2, color, depth, row)).unwrap().pixels;
        let one = BitDepth::One;
        let eight = BitDepth::Eight;
        let sixteen = BitDepth::Sixteen;

        assert_eq!(decode(ColorType::Grayscale, one, &[0b0100_0000]), [[0, 0, 0, 255], WHITE]);
        assert_eq!(decode(ColorType::Grayscale, sixteen, &[9, 9, 255, 255]), [[9, 9, 9, 255], WHITE]);
        assert_eq!(decode(ColorType::GrayscaleAlpha, eight, &[1, 2, 3, 4]), [[1, 1, 1, 2], [3, 3, 3, 4]]);
        assert_eq!(decode(ColorType::Indexed, one, &[0b0100_0000]), [[1, 2, 3, 7], [4, 5, 6, 255]]);
        assert_eq!(decode(ColorType::Rgb, eight, &[1, 2, 3, 4, 5, 6]), [[1, 2, 3, 255], [4, 5, 6, 255]]);
        assert_eq!(decode(ColorType::Rgba, sixteen, &[[8; 8], [9; 8]].concat()), [[8; 4], [9; 4]]);
    }

    #[test]
    fn an_image_survives_png_and_ascii() {
        let image = Pixmap::from_ascii("#r.\n.gb\n");
        assert_eq!(Pixmap::from_png(&image.to_png()), Ok(image.clone()));
        assert_eq!(image.to_ascii(), "#r.\n.gb\n");
    }

    #[test]
    fn the_size_limit_is_read_from_the_header_alone() {
        let wide = |width| png_row(width, ColorType::Grayscale, BitDepth::Eight, &vec![0; width as usize]);
        let header = &wide(LONGEST_IMAGE + 1)[..33];
        let error = Pixmap::from_png(header).unwrap_err();
        assert_eq!(error.to_string(), "the image is 16385x1 pixels, and the limit is 16384x16384");
        assert!(Pixmap::from_png(&wide(LONGEST_IMAGE)).is_ok());
    }

    #[test]
    fn damage_is_an_error() {
        let message = |bytes: &[u8]| Pixmap::from_png(bytes).unwrap_err().to_string();
        assert_eq!(message(b"GIF89a and so on"), "not a readable PNG image: Invalid PNG signature");
        assert_eq!(
            message(&Pixmap::from_ascii("#").to_png()[..45]),
            "not a readable PNG image: the file ends too early"
        );
    }
}
