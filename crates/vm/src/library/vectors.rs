//! Vectors and colors.

use glam::{DVec2, DVec3};

use super::maths::{clamp, lerp, sign};
use crate::arithmetic::{max_float, min_float};
use crate::signature::Inline;
use crate::{Color, Fault, Host, Natives, Scalar, TypeId, TypePattern, VmContext};

const VEC2: TypePattern = TypePattern::Basic(TypeId::VEC2);

fn direction(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

fn channel(value: i64) -> u8 {
    value.clamp(0, 255) as u8
}

/// Adds the natives that `vec2` and `vec3` share.
macro_rules! add_vector {
    ($natives:ident, $vector:ty) => {
        $natives.add("v.length()", "The vector's length.", |v: $vector| v.length()).inline(Inline::Length);
        $natives
            .add("v.normalized()", "The vector scaled to length 1, or zero.", <$vector>::normalize_or_zero)
            .inline(Inline::Normalized);
        $natives.add("v.limited(length)", "The vector, shortened to at most `length`.", |v: $vector, length: f64| {
            if v.length() > length { v.normalize_or_zero() * length } else { v }
        });
        $natives.add("a.dot(b)", "The dot product of two vectors.", <$vector>::dot).inline(Inline::Dot);
        $natives
            .add("distance(a, b)", "Length of the line between two points.", <$vector>::distance)
            .inline(Inline::Distance);
        $natives.add(
            "lerp(from, to, t)",
            "The point `t` of the way from `from` to `to`.",
            |from: $vector, to: $vector, t: f64| from * (1.0 - t) + to * t,
        );
        let doc = "`from`, moved at most `step` towards `to`.";
        $natives.add("approach(from, to, step)", doc, |from: $vector, to: $vector, step: f64| {
            if from.distance(to) <= step { to } else { from + (to - from).normalize_or_zero() * step }
        });
        $natives.add("floor(v)", "Rounds each member down.", |v: $vector| v.map(libm::floor)).inline(Inline::Floor);
        $natives.add("ceil(v)", "Rounds each member up.", |v: $vector| v.map(libm::ceil));
        $natives.add("round(v)", "Rounds each member to the nearest whole number.", |v: $vector| v.map(libm::round));
        $natives.add("abs(v)", "Each member without its sign.", |v: $vector| v.map(f64::abs));
        $natives.add("sign(v)", "The sign of each member.", |v: $vector| v.map(sign));
        $natives.add("min(a, b)", "The lesser of each pair of members.", |a: $vector, b: $vector| {
            <$vector>::from_array(std::array::from_fn(|at| min_float(a[at], b[at])))
        });
        $natives.add("max(a, b)", "The greater of each pair of members.", |a: $vector, b: $vector| {
            <$vector>::from_array(std::array::from_fn(|at| max_float(a[at], b[at])))
        });
        let doc = "Each member, kept between those of `low` and `high`. Faults if one of `low` is the greater.";
        let clamp_each = |mut v: $vector, low: $vector, high: $vector| {
            (0..v.to_array().len()).try_for_each(|at| clamp(v[at], low[at], high[at]).map(|it| v[at] = it)).map(|()| v)
        };
        $natives.add("clamp(v, low, high)", doc, clamp_each).inline(Inline::Clamp);
    };
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Vectors");
    natives.add("vec2(x, y)", "A vector with the members `x` and `y`.", DVec2::new).inline(Inline::Pack);
    let doc = "The vector of length 1 at this angle. 0 is right, and a quarter turn is down.";
    natives.add_raw("direction(angle)", doc, [f64::PATTERN], VEC2, |cx, call| {
        let turn = metered_direction(cx, cx.get(call, 0))?;
        cx.give_value(call, &turn)
    });
    natives.add("v.angle()", "The vector's angle, as `direction` takes it.", |v: DVec2| libm::atan2(v.y, v.x));
    let doc = "The vector, turned clockwise on the screen by `angle`.";
    natives.add_raw("v.rotated(angle)", doc, [VEC2, f64::PATTERN], VEC2, |cx, call| {
        let turned = metered_direction(cx, cx.get(call, 2))?.rotate(DVec2::new(cx.get(call, 0), cx.get(call, 1)));
        cx.give_value(call, &turned)
    });
    add_vector!(natives, DVec2);
    natives.add("vec3(x, y, z)", "A vector with the members `x`, `y` and `z`.", DVec3::new).inline(Inline::Pack);
    natives.add("a.cross(b)", "The cross product of two vectors.", DVec3::cross);
    add_vector!(natives, DVec3);

    natives.section("Colors");
    natives.add("rgb(r, g, b)", "An opaque color. Channels are kept from 0 to 255.", |r: i64, g: i64, b: i64| {
        Color([r, g, b, 255].map(channel))
    });
    natives.add("rgba(r, g, b, a)", "A color with an opacity.", |r: i64, g: i64, b: i64, a: i64| {
        Color([r, g, b, a].map(channel))
    });
    natives
        .add("color(text)", "Reads a color from `#rgb`, `#rrggbb` or `#rrggbbaa`.", |text: &str| text.parse::<Color>());
    for (at, (usage, doc)) in [
        ("c.r", "The red channel."),
        ("c.g", "The green channel."),
        ("c.b", "The blue channel."),
        ("c.a", "The opacity."),
    ]
    .into_iter()
    .enumerate()
    {
        natives.add(usage, doc, move |color: Color| i64::from(color.0[at]));
    }
    natives.add(
        "c.faded(opacity)",
        "The color with its opacity multiplied by `opacity`.",
        |Color([r, g, b, a]): Color, opacity: f64| Color([r, g, b, libm::round(f64::from(a) * opacity) as u8]),
    );
    natives.add("lerp(from, to, t)", "A mix of two colors.", |from: Color, to: Color, t: f64| {
        Color(std::array::from_fn(|at| libm::round(lerp(from.0[at].into(), to.0[at].into(), t)) as u8))
    });
}

/// The direction at an angle. Past a million radians, taking the whole turns out of that is slow.
fn metered_direction<H: Host>(cx: &mut VmContext<'_, H>, angle: f64) -> Result<DVec2, Fault> {
    cx.machine.fuel.burn(if angle.abs() > 1e6 { 150 } else { 0 }).map(|()| direction(angle))
}
