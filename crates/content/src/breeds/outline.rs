//! The shape that a map's object gives to a `Collider` that has none.

use glam::{DVec2, Vec2Swizzles};
use runewheel_vm::{RecordType, Value};
use runewheel_world::builtin::{COLLIDER_POINTS, COLLIDER_SHAPES};
use runewheel_world::{Circle, outline};

use crate::maps::{Figure, Object};

pub(super) fn vector(it: DVec2) -> Value {
    Value::Parts(it.to_array().map(Value::Float).into())
}

/// Gives an object's shape to the fields of a collider, unless they have one. A trigger gets the box around the object,
/// and a solid or a `concave` collider what was drawn.
pub(super) fn give(
    object: &Object,
    collider: &RecordType,
    fields: &mut [Option<Value>],
    is_solid: bool,
) -> Result<(), String> {
    let has = |name, value| collider.position(name).is_some_and(|at| fields[at] == Some(value));
    if !COLLIDER_SHAPES.iter().all(|name| has(name, Value::Optional(None))) {
        return Ok(());
    } else if (is_solid || has("concave", Value::Bool(true))) && object.points.len() > COLLIDER_POINTS {
        return Err(format!(
            "this object has {} points, and a collider has at most {COLLIDER_POINTS}",
            object.points.len()
        ));
    }
    let [is_concave, rotates, scales] = ["concave", "rotates", "scales"].map(|name| has(name, Value::Bool(true)));
    let scale = object.scale.filter(|_| scales).unwrap_or(DVec2::ONE);
    let (turn, size) = (DVec2::from_angle(object.rotation), object.footprint / scale);
    // Rounding keeps a quarter turn exact.
    let DVec2 { x: cos, y: sin } = (turn.abs() * 1e9).round() / 1e9;
    let list = |points: &mut dyn Iterator<Item = DVec2>| Value::Parts(points.map(vector).collect());
    let drawn = || list(&mut object.points.iter().map(|&it| (turn * DVec2::new(1.0, -1.0)).rotate(it - object.pos)));
    let tile = object.tile_outline().filter(|_| object.footprint == object.size);
    let shape = match (object.figure, tile) {
        _ if !is_solid && !is_concave => None,
        (_, Some(hull)) => Some(("polygon", list(&mut hull.corners().iter().map(|&it| it / scale)))),
        (Figure::Rectangle, _) => (cos * sin != 0.0).then(|| ("rect", vector(size))),
        (Figure::Ellipse, _) if size.x == size.y => Some(("circle", Value::Float(size.x / 2.0))),
        (Figure::Ellipse, _) => {
            Some(("polygon", list(&mut outline(&Circle { radius: 0.5 }).into_iter().map(|it| it * size))))
        }
        (Figure::Capsule, _) => Some(("capsule", vector(size))),
        (Figure::Polygon, _) => Some(("polygon", drawn())),
        (Figure::Polyline, _) => Some(("polyline", drawn())),
    };
    let mut set =
        |name, value| collider.position(name).into_iter().zip([value]).for_each(|(at, it)| fields[at] = Some(it));
    if shape.is_some() && object.rotation != 0.0 {
        set("rotates", Value::Bool(true));
    }
    let (name, value) =
        shape.unwrap_or_else(|| ("rect", vector(if rotates { size } else { size * cos + size.yx() * sin })));
    set(name, Value::Optional(Some(value.into())));
    Ok(())
}
