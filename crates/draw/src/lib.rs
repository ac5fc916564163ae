//! Internal to Runewheel: what a frame is made of, and how it becomes pixels without a GPU.
//!
//! A game fills a [`DrawList`] with [`Primitive`]s whose images live in an [`Atlas`]. A [`FrameBuilder`] lowers that,
//! for one size of window, to a [`Frame`]: passes of batches of [`Quad`]s. A renderer only executes a frame, and the
//! [`Rasterizer`] is the renderer that all others are held to.
//!
//! Nothing here touches a clock, a thread or the disk, so one draw list gives the same pixels on every platform.

#![forbid(unsafe_code)]

mod atlas;
mod color;
mod draw_list;
mod effect;
mod frame;
mod letterbox;
mod lighting;
mod lower;
pub mod path;
mod pixmap;
mod primitive;
mod raster;
mod style;
mod text;

pub use atlas::{Atlas, AtlasId, Page, Texels};
pub use color::{Rgba, blend, tint};
pub use draw_list::{Art, CanvasGroupId, DEEPEST_GROUP, DrawList, Group, Look};
pub use effect::Effect;
pub use frame::{Batch, Frame, Material, Modulation, Pass, Quad, Ramp, SHADOW_BINS, Shader, Texture};
pub use letterbox::{LARGEST_WINDOW, Letterbox, Scaling};
pub use lighting::{Lamp, Lighting, LightingId, Occluder};
pub use lower::{FrameBuilder, Output, Overlay, Processor};
pub use pixmap::{LONGEST_IMAGE, MAX_SIDE, Pixmap, PngError, encode_png};
pub use primitive::{
    Align, Circle, DrawnImage, FillRule, Gradient, Outline, Patch, Primitive, Rect, Text, TileSprite, Zoom,
};
pub use raster::{Band, Rasterizer, rasterize};
pub use style::{Area, Blend, Style};
pub use text::{BitmapFont, BitmapGlyph, Face, Font, LINE_HEIGHT, is_right_to_left, markup, text_width};
