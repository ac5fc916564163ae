//! The `Sprite` component, and how its fields become an image in the draw list.

mod depths;

pub(crate) use self::depths::{Depths, Strip, front};

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use runewheel_content::Assets;
use runewheel_derive::Data;
use runewheel_draw::{Area, Art, AtlasId, Blend, DrawnImage, Look, Outline, Style, Zoom};
use runewheel_vm::{Color, Heap};
use runewheel_world::Row;
use runewheel_world::builtin::{DEFAULT_ORDER, ImageId};

use crate::bind::{Component, Declaration, Image, Registry};
use crate::features::players::Player;
use crate::sim::{DrawContext, GameHost, ViewTransform, blended, single};

const WIDEST_OUTLINE: i64 = 16;

/// An image that is drawn on its actor.
#[derive(Clone, Debug, Data, PartialEq)]
#[data(default, offsets, struct_name = "SpriteFields")]
#[non_exhaustive]
pub struct Sprite {
    /// The image to show. Without one, nothing is drawn.
    pub image: Option<Image>,
    /// The draw order. Lowest is drawn first, and it is 100 by default.
    pub order: i64,
    /// The text that a small terminal shows for the sprite.
    pub glyph: String,
    /// Multiplies the image's colours and opacity.
    pub tint: Color,
    /// Mirrors the sprite from left to right.
    pub flip_x: bool,
    /// Mirrors the sprite from top to bottom.
    pub flip_y: bool,
    /// Whether the sprite is drawn.
    pub visible: bool,
    /// Which of the image's frames the sprite shows. Their numbers wrap around.
    pub frame: i64,
    /// The offset from the actor to the sprite's middle. It is flipped, scaled and turned with the image.
    pub offset: DVec2,
    /// Whether the actor's position is on the screen, whatever the camera does.
    pub on_screen: bool,
    /// Into how many ways of facing the image's frames are divided. With 1 the sprite is mirrored to face left.
    pub facings: i64,
    /// The radius of a shadow on the ground below the sprite.
    pub shadow: f64,
    /// How the sprite is combined with what lies under it.
    pub blend: Blend,
    /// A colour that replaces the sprite's by its own opacity, as when it is hit.
    pub flash: Color,
    /// The colour of a line around the sprite. It is clear by default.
    pub outline: Color,
    /// The width of the outline, from 1 to 16 of the image's pixels.
    pub outline_width: i64,
    /// An image whose top row has colours of the sprite, and whose other rows have what to replace them with.
    pub palette: Option<Image>,
    /// The row of the palette that gives the colours. Their numbers wrap around.
    pub palette_row: i64,
    /// Whether the ambient light and the lights fall on the sprite.
    pub lit: bool,
    /// The only player who sees the sprite. On a split screen, one that is on the screen goes in their pane.
    pub audience: Option<Player>,
}

impl Sprite {
    /// A sprite that shows this image.
    pub fn new(image: impl Into<Image>) -> Self {
        Self { image: Some(image.into()), ..Self::default() }
    }

    /// The image of a sprite that has these slots, if that is visible.
    #[inline]
    pub(crate) fn shown_image(slots: &[u64]) -> Option<ImageId> {
        Self::IMAGE.get(slots).filter(|_| Self::VISIBLE.get(slots))
    }
}

/// The box that an actor's sprite takes while it is upright, in the screen's plane from where the actor is.
pub(crate) fn sprite_area(GameHost { world, cartridge, .. }: &GameHost, row: Row) -> Option<Area> {
    let (slots, scale) = (world.fields(row, cartridge.id::<Sprite>())?, world.at(row).scale());
    let sheet = cartridge.assets.images.items.get(Sprite::shown_image(slots)?.index())?;
    let size =
        DVec2::from(cartridge.atlas().size_of(sheet.frame(Sprite::FRAME.get(slots))?).map(f64::from)) * scale.abs();
    Some(Area::new(Sprite::OFFSET.get(slots) * scale - size / 2.0, size))
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            image: None,
            order: DEFAULT_ORDER,
            glyph: String::new(),
            tint: Color::WHITE,
            flip_x: false,
            flip_y: false,
            visible: true,
            frame: 0,
            offset: DVec2::ZERO,
            on_screen: false,
            facings: 0,
            shadow: 0.0,
            blend: Blend::Normal,
            flash: Color([0; 4]),
            outline: Color([0; 4]),
            outline_width: 1,
            palette: None,
            palette_row: 1,
            lit: true,
            audience: None,
        }
    }
}

impl Component for Sprite {
    fn declare(this: &mut Declaration<'_, Self>) {
        this.is_only_data();
    }
}

/// A sprite with all but its place worked out.
#[derive(Clone, Copy)]
pub(crate) struct PreparedSprite {
    pub(crate) image: AtlasId,
    look: Look,
    order: i64,
    offset: DVec2,
    on_screen: bool,
}

impl DrawContext {
    /// Prepares a sprite, given its slots and its frame, for an actor's scale and rotation.
    ///
    /// A sprite that has facings shows its rotation by those.
    #[inline]
    pub(crate) fn prepare_sprite(
        &mut self,
        (assets, heap): (&Assets, &Heap),
        (slots, mut frame): (&[u64], i64),
        (scale, mut rotation): (DVec2, f64),
    ) -> Option<PreparedSprite> {
        let sheet = assets.images.items.get(Sprite::shown_image(slots)?.index())?;
        let (on_screen, facings) = (Sprite::ON_SCREEN.get(slots), Sprite::FACINGS.get(slots));
        let transform = self.transform(on_screen);
        let mut flip = [Sprite::FLIP_X.get(slots), Sprite::FLIP_Y.get(slots)];
        if facings > 0 {
            let (facing, is_mirrored) =
                face(frame, facings, std::mem::take(&mut rotation) - transform.projection.yaw(), sheet.frames.len());
            (frame, flip[0]) = (facing, flip[0] ^ is_mirrored);
        }
        let image = sheet.frame(frame)?;
        let mut offset = Sprite::OFFSET.get(slots);
        if offset != DVec2::ZERO {
            offset = DVec2::select(flip.into(), -offset, offset) * scale;
            offset = if rotation == 0.0 { offset } else { DVec2::from_angle(rotation).rotate(offset) };
        }
        // A sprite with facings is a character, which adjoins nothing and would pulse by a pixel as it walks.
        let is_seamless = (transform.zoom != Zoom::ONE || self.frame.art == Art::Smooth) && facings == 0;
        let scale = single(scale * transform.zoom.factor());
        // A glyph is a few characters, and a script must not make every sprite copy a long string.
        let glyph = heap.string(Sprite::GLYPH.get(slots));
        let glyph = &glyph[..glyph.floor_char_boundary(64)];
        let center = [0.0; 2];
        let rotation = rotation as f32;
        let tint = Sprite::TINT.get(slots).0;
        let palette = Sprite::PALETTE.get(slots).and_then(|id| assets.first_frame(id));
        let palette = palette
            .map(|it| (it, Sprite::PALETTE_ROW.get(slots).rem_euclid(assets.art.atlas.size_of(it)[1].into()) as u16));
        let (Color(color), width) = (Sprite::OUTLINE.get(slots), Sprite::OUTLINE_WIDTH.get(slots).min(WIDEST_OUTLINE));
        let outline = (color[3] > 0 && width > 0).then_some(Outline { color, width: width as u8 });
        let style = Style {
            flash: Some(Sprite::FLASH.get(slots).0).filter(|it| it[3] > 0).unwrap_or_default(),
            ..self.style(on_screen)
        };
        let blend = Some(Sprite::BLEND.get(slots)).filter(|&it| it != Blend::Normal).unwrap_or(style.blend);
        self.frame.set_style(blended(style, blend, Sprite::LIT.get(slots)));
        let look = self.frame.look(DrawnImage {
            image,
            center,
            scale,
            rotation,
            tint,
            flip,
            is_seamless,
            palette,
            outline,
            glyph,
        })?;
        Some(PreparedSprite { image, look, order: Sprite::ORDER.get(slots), offset, on_screen })
    }

    /// Adds a prepared sprite to the draw list.
    #[inline(always)]
    pub(crate) fn show(&mut self, prepared: &PreparedSprite, place: DVec3) {
        let transform = self.transform(prepared.on_screen);
        self.frame.place(
            prepared.order,
            prepared.look,
            transform.place(transform.projection.project(place) + prepared.offset),
        );
    }

    #[inline(always)]
    fn transform(&self, is_screen: bool) -> &ViewTransform {
        if is_screen { &ViewTransform::SCREEN } else { &self.draw_state.transform }
    }
}

/// The frame of a sprite with facings for an angle on the screen, and whether that is mirrored.
#[inline(never)]
fn face(frame: i64, facings: i64, angle: f64, frames: usize) -> (i64, bool) {
    let turns = angle / TAU;
    let each = (frames as i64 / facings).max(1);
    let facing = ((turns * facings as f64).round() as i64).rem_euclid(facings);
    (frame.rem_euclid(each) + each * facing, facings == 1 && (turns - turns.round()).abs() > 0.251)
}

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Sprite>();
}
