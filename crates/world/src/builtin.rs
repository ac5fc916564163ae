//! The components that the engine declares. They are stored, inherited and read exactly as a script's are.
//!
//! Bytecode names a field by its position, so a new field goes at the end of its component.

use glam::DVec2;
use runewheel_vm::{Color, ComponentId, Record, Scalar, Shape, TypeId, Value};

use crate::GroupId;

crate::name_id! {
    /// An image under `sprites/`.
    ImageId, "Image"
}

crate::name_id! {
    /// A sound under `sounds/`.
    SoundId, "Sound"
}

crate::name_id! {
    /// A map under `maps/`.
    MapId, "Map"
}

crate::name_id! {
    /// A font under `fonts/`.
    FontId, "Font"
}

/// The component that every actor is. The compiler takes the host's first for that.
pub const ACTOR: ComponentId = ComponentId(0);

/// Where the fields of `Actor` lie.
pub(crate) mod body {
    pub(crate) const POS: usize = 0;
    pub(crate) const Z: usize = 2;
    pub(crate) const ROTATION: usize = 3;
    pub(crate) const SCALE: usize = 4;
    pub(crate) const ACTIVE: usize = 6;
    pub(crate) const WIDTH: usize = 7;
    pub(crate) const DEFAULT: [u64; WIDTH] = [0, 0, 0, 0, 1f64.to_bits(), 1f64.to_bits(), 1];

    #[inline]
    pub(crate) fn place(body: &[u64; WIDTH]) -> glam::DVec3 {
        glam::DVec3::from_array([POS, POS + 1, Z].map(|at| f64::from_bits(body[at])))
    }

    #[inline]
    pub(crate) fn set_place(body: &mut [u64; WIDTH], place: glam::DVec3) {
        body[POS..=Z].copy_from_slice(&place.to_array().map(f64::to_bits));
    }
}

/// A field's name, type and default.
pub type Field = (&'static str, Shape, Value);

/// Those that the world itself reads.
pub fn components() -> [(&'static str, Vec<Field>); 3] {
    const VEC2: Shape = Shape::Basic(TypeId::VEC2);
    let vec2 = |both| Value::Parts(vec![Value::Float(both); 2]);
    let float = |name| (name, f64::SHAPE, Value::Float(0.0));
    let flag = |name, default| (name, bool::SHAPE, Value::Bool(default));
    let optional = |name, shape: Shape| (name, shape.optional(), Value::Optional(None));
    let actor =
        vec![("pos", VEC2, vec2(0.0)), float("z"), float("rotation"), ("scale", VEC2, vec2(1.0)), flag("active", true)];
    let sprite = vec![
        optional("image", ImageId::SHAPE),
        ("order", i64::SHAPE, Value::Int(Sprite::DEFAULT_ORDER)),
        ("glyph", Shape::Basic(TypeId::STRING), Value::String(String::new())),
        ("tint", Color::SHAPE, Value::Color(Color([255; 4]))),
        flag("flip_x", false),
        flag("flip_y", false),
        flag("visible", true),
        ("frame", i64::SHAPE, Value::Int(0)),
        ("offset", VEC2, vec2(0.0)),
        flag("on_screen", false),
        ("facings", i64::SHAPE, Value::Int(0)),
        float("shadow"),
    ];
    let collider = vec![
        optional("rect", VEC2),
        optional("circle", f64::SHAPE),
        optional("polygon", VEC2.list()),
        ("offset", VEC2, vec2(0.0)),
        float("height"),
        optional("touches", GroupId::SHAPE.list()),
        flag("fast", false),
    ];
    [("Actor", actor), (Sprite::NAME, sprite), (Collider::NAME, collider)]
}

/// The optional fields that become `none` when `field` is given a value: a collider has only one shape.
pub fn alternatives(component: &Record, field: usize) -> impl Iterator<Item = usize> + use<> {
    let shapes = if component.hosted && component.name == Collider::NAME && field < Collider::SHAPES {
        0..Collider::SHAPES
    } else {
        0..0
    };
    shapes.filter(move |&other| other != field)
}

/// The fields of a `Sprite` that is to be drawn.
#[expect(missing_docs, reason = "the manual describes each field under the same name")]
pub struct Sprite {
    pub image: ImageId,
    pub order: i64,
    /// A reference to a string.
    pub glyph: u64,
    pub tint: Color,
    pub flip: [bool; 2],
    pub frame: i64,
    pub offset: DVec2,
    pub on_screen: bool,
    pub facings: i64,
    pub shadow: f64,
}

impl Sprite {
    /// As scripts and breeds write it.
    pub const NAME: &str = "Sprite";
    /// The order of whatever does not state one.
    pub const DEFAULT_ORDER: i64 = 100;

    /// The slot of its field `frame`.
    pub const FRAME: usize = 8;

    /// Its image, whether or not it is visible.
    pub fn image(fields: &[u64]) -> Option<ImageId> {
        (fields[1] != 0).then(|| ImageId::from_slot(fields[0]))
    }

    /// `None` if it is invisible or has no image.
    #[inline]
    pub fn read(fields: &[u64]) -> Option<Self> {
        let &[image, 1, order, glyph, tint, flip_x, flip_y, 1, frame, x, y, on_screen, facings, shadow] = fields else {
            return None;
        };
        let offset = DVec2::from([x, y].map(f64::from_bits));
        let image = ImageId::from_slot(image);
        let tint = Color::from_slot(tint);
        Some(Self {
            image,
            order: order as i64,
            glyph,
            tint,
            flip: [flip_x != 0, flip_y != 0],
            frame: frame as i64,
            offset,
            on_screen: on_screen != 0,
            facings: facings as i64,
            shadow: f64::from_bits(shadow),
        })
    }
}

/// The fields of a `Collider`. It is placed on its actor, and is neither scaled nor rotated.
#[expect(missing_docs, reason = "the manual describes each field under the same name")]
pub struct Collider {
    pub rect: Option<DVec2>,
    pub circle: Option<f64>,
    /// A reference to a list.
    pub polygon: Option<u64>,
    pub offset: DVec2,
    pub height: f64,
    /// A reference to a list.
    pub touches: Option<u64>,
    pub fast: bool,
}

impl Collider {
    /// As scripts and breeds write it.
    pub const NAME: &str = "Collider";
    /// How many of its first fields are shapes.
    pub const SHAPES: usize = 3;

    /// Reads its slots.
    #[inline]
    pub fn read(fields: &[u64]) -> Self {
        let fields: &[u64; 13] = fields.first_chunk().expect("they are a collider's");
        let float = |at: usize| f64::from_bits(fields[at]);
        let given = |at: usize| fields[at] != 0;
        Self {
            rect: given(2).then(|| DVec2::new(float(0), float(1))),
            circle: given(4).then(|| float(3)),
            polygon: given(6).then(|| fields[5]),
            offset: DVec2::new(float(7), float(8)),
            height: float(9),
            touches: given(11).then(|| fields[10]),
            fast: given(12),
        }
    }
}
