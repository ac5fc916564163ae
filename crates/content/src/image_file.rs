//! PNG, JPEG, WebP, BMP and GIF files, which are told apart by their contents.

use std::io::{BufRead, BufReader, Cursor, Seek};

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use runewheel_draw::{LONGEST_IMAGE, Pixmap, PngError};

use crate::Blob;
use crate::clip::DEFAULT_MS;
use crate::formats::require_all_formats;
use crate::guard::guarded;

/// The most pixels in one image.
const MOST_PIXELS: u64 = 1 << 26;
/// The most pixels in one frame of an animation. Its decoder holds several frames at once.
const MOST_ANIMATED: u64 = 1 << 24;

/// An image file of which only the header has been read.
#[derive(Clone)]
pub(crate) struct ImageFile {
    pub(crate) blob: Blob,
    format: ImageFormat,
    /// The width and height, once the image is upright.
    pub(crate) size: [u32; 2],
    /// Whether the file may have more frames than one.
    pub(crate) is_animated: bool,
}

fn damaged(error: impl Into<ImageError>) -> String {
    match error.into() {
        ImageError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => "it ends too early".into(),
        error => error.to_string().trim_end().trim_end_matches('.').into(),
    }
}

fn pixmap(image: RgbaImage) -> Pixmap {
    Pixmap::from_pixels(image.dimensions().into(), bytemuck::cast_vec(image.into_raw()))
}

/// Checks that an image's size is within the limits.
pub(crate) fn check_size(size @ [width, height]: [u32; 2]) -> Result<[u32; 2], String> {
    let limit = match u64::from(width) * u64::from(height) {
        0 => return Err("it has no pixels".into()),
        _ if width.max(height) > LONGEST_IMAGE => format!("is at most {LONGEST_IMAGE} pixels on a side"),
        pixels if pixels > MOST_PIXELS => format!("has at most {MOST_PIXELS} pixels"),
        _ => return Ok(size),
    };
    Err(format!("it is {width}x{height}, and an image {limit}"))
}

fn png_header(file: impl BufRead + Seek) -> Result<([u32; 2], bool), String> {
    let damaged = |error| PngError::from(error).to_string();
    let mut decoder = png::Decoder::new(file);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = check_size(decoder.read_header_info().map_err(damaged)?.size().into())?;
    Ok((size, decoder.read_info().map_err(damaged)?.info().animation_control.is_some_and(|it| it.num_frames > 1)))
}

impl ImageFile {
    pub(crate) fn open(blob: Blob) -> Result<Self, String> {
        use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let start = blob.part(0..64).read().map_err(damaged)?;
        let file = BufReader::new(blob.reader().map_err(damaged)?);
        let format = image::guess_format(&start).map_err(|_| match start.starts_with(b"version https://git-lfs") {
            true => "it is only Git LFS's pointer to the image",
            false => "it is damaged, or none of PNG, JPEG, WebP, BMP, GIF and Aseprite",
        })?;
        let (size, is_animated) = match format {
            _ if blob.size() > crate::LARGEST_FILE => return Err(blob.read().err().map(damaged).unwrap_or_default()),
            ImageFormat::Png => png_header(file)?,
            ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Bmp | ImageFormat::Gif => {
                require_all_formats()?;
                let mut decoder = ImageReader::with_format(file, format).into_decoder().map_err(damaged)?;
                let (width, height) = decoder.dimensions();
                let is_turned = format == ImageFormat::Jpeg
                    && matches!(decoder.orientation(), Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
                let moves = |file| WebPDecoder::new(BufReader::new(file)).is_ok_and(|it| it.has_animation());
                let is_animated =
                    format == ImageFormat::Gif || (format == ImageFormat::WebP && blob.reader().is_ok_and(moves));
                (check_size(if is_turned { [height, width] } else { [width, height] })?, is_animated)
            }
            _ => return Err(format!("it is {}, which is not read", format.extensions_str()[0].to_uppercase())),
        };
        Ok(Self { blob, format, size, is_animated })
    }

    /// Decodes the image, or an animation's first frame.
    pub(crate) fn decode(&self) -> Result<Pixmap, String> {
        let bytes = self.blob.read().map_err(damaged)?;
        // The file may have been replaced since it was opened.
        Self::open(self.blob.clone())?;
        if self.format == ImageFormat::Png {
            return Pixmap::from_png(&bytes).map_err(|error| error.to_string());
        }
        require_all_formats()?;
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), self.format).into_decoder().map_err(damaged)?;
        let orientation = (self.format == ImageFormat::Jpeg).then(|| decoder.orientation().ok()).flatten();
        let mut image =
            DynamicImage::ImageRgba8(guarded(|| DynamicImage::from_decoder(decoder).map_err(damaged))?.into_rgba8());
        orientation.into_iter().for_each(|it| image.apply_orientation(it));
        Ok(pixmap(image.into_rgba8()))
    }

    /// Decodes an animation's frames one by one, each with its milliseconds.
    pub(crate) fn frames(&self) -> Result<impl Iterator<Item = Result<(Pixmap, u32), String>>, String> {
        if u64::from(self.size[0]) * u64::from(self.size[1]) > MOST_ANIMATED {
            return Err(format!("a frame of a GIF or another animation has at most {MOST_ANIMATED} pixels"));
        }
        let file = Cursor::new(self.blob.read().map_err(damaged)?);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(16 * MOST_ANIMATED);
        let frames = match self.format {
            ImageFormat::Png => PngDecoder::with_limits(file, limits).and_then(|it| Ok(it.apng()?.into_frames())),
            _ if let Err(cause) = require_all_formats() => return Err(cause.into()),
            ImageFormat::WebP => WebPDecoder::new(file).map(AnimationDecoder::into_frames),
            _ => GifDecoder::new(file).and_then(|mut it| it.set_limits(limits).map(|()| it.into_frames())),
        };
        let mut frames = frames.map_err(damaged)?;
        let frames = std::iter::from_fn(move || guarded(|| frames.next().transpose().map_err(damaged)).transpose());
        Ok(frames.map(|frame| {
            let frame = frame?;
            let (ms, parts) = frame.delay().numer_denom_ms();
            // Browsers take so short a time to mean none in particular, and files count on that.
            let ms = Some((f64::from(ms) / f64::from(parts)).round() as u32).filter(|&it| it > 10);
            Ok((pixmap(frame.into_buffer()), ms.unwrap_or(DEFAULT_MS)))
        }))
    }
}
