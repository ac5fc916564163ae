//! Internal to Runewheel: what a frame is made of, and how it becomes pixels without a GPU.
//!
//! A game fills a [`DrawList`] with [`Primitive`]s whose images live in an [`Atlas`]. Each lowers to [`Quad`]s, the one
//! thing that a renderer has to know how to draw; [`rasterize`] is the renderer that all others are held to.
//!
//! Nothing here touches a clock, a thread or the disk, so one draw list gives the same pixels on every platform.

#![forbid(unsafe_code)]

mod atlas;
mod color;
mod draw_list;
mod font;
mod pixmap;
mod primitive;
mod quad;
mod raster;
mod scanline;
mod text;

pub use atlas::{Atlas, AtlasId, Page, Texels};
pub use color::{Rgba, blend, tint};
pub use draw_list::{DrawList, Look};
pub use font::{Face, LINE_HEIGHT, text_width};
pub use pixmap::{MAX_SIDE, Pixmap, PngError, encode_png};
pub use primitive::{Align, Circle, DrawnImage, Primitive, Rect, Text, TileSprite, Zoom};
pub use quad::Quad;
pub use raster::{Band, rasterize, rasterize_with};
pub use text::Font;
