//! Numbers. Everything goes through `libm` or exact operations, so that every platform gives the same bits.

use std::f64::consts::{PI, TAU};

use crate::arithmetic::{max_float as max, min_float as min, to_int};
use crate::signature::Inline;
use crate::{Fault, Host, Natives};

pub(super) fn clamp<T: PartialOrd + std::fmt::Debug>(value: T, low: T, high: T) -> Result<T, String> {
    match () {
        () if low > high => {
            Err(format!("cannot clamp between {low:?} and {high:?}: the bounds are the wrong way round"))
        }
        () if value < low => Ok(low),
        () if value > high => Ok(high),
        () => Ok(value),
    }
}

fn unit(t: f64) -> f64 {
    min(max(t, 0.0), 1.0)
}

fn shift(bits: i64) -> Result<u32, String> {
    u32::try_from(bits).ok().filter(|&bits| bits < 64).ok_or_else(|| format!("cannot shift by {bits} bits"))
}

pub(super) fn add_to<H: Host>(natives: &mut Natives<H>) {
    natives.section("Numbers");
    natives.add("float(i)", "The float nearest to `i`.", |i: i64| i as f64).inline(Inline::ToFloat);
    natives.add("float(f)", "`f` itself.", |f: f64| f).inline(Inline::Pack);
    natives.add("int(i)", "`i` itself.", |i: i64| i).inline(Inline::Pack);
    natives
        .add("int(f)", "`f` without its fraction. Faults on NaN and on what does not fit.", to_int)
        .inline(Inline::ToInt);
    natives.add("int(b)", "1 for `true`, 0 for `false`.", |b: bool| i64::from(b)).inline(Inline::Pack);
    let abs = |i: i64| i.checked_abs().ok_or_else(Fault::overflow);
    natives.add("abs(i)", "`i` without its sign.", abs).inline(Inline::Abs);
    natives.add("abs(f)", "`f` without its sign.", f64::abs).inline(Inline::Abs);
    natives.add("sign(i)", "The sign of `i`: -1, 0 or 1.", i64::signum);
    natives.add("sign(f)", "The sign of `f`: -1.0, 0.0 or 1.0.", sign);
    natives.add("min(a, b)", "The lesser of `a` and `b`.", |a: i64, b: i64| a.min(b)).inline(Inline::Min);
    natives.add("min(a, b)", "The lesser of `a` and `b`.", min).inline(Inline::Min);
    natives.add("max(a, b)", "The greater of `a` and `b`.", |a: i64, b: i64| a.max(b)).inline(Inline::Max);
    natives.add("max(a, b)", "The greater of `a` and `b`.", max).inline(Inline::Max);
    natives.add(
        "clamp(i, low, high)",
        "`i`, kept from `low` to `high` inclusive. Faults if `low` is the greater.",
        clamp::<i64>,
    );
    natives.add(
        "clamp(f, low, high)",
        "`f`, kept from `low` to `high` inclusive. Faults if `low` is the greater.",
        clamp::<f64>,
    );
    natives.add("floor(f)", "Rounds `f` down.", libm::floor).inline(Inline::Floor);
    natives.add("ceil(f)", "Rounds `f` up.", libm::ceil);
    natives.add("round(f)", "Rounds `f` to the nearest whole number, halves away from zero.", libm::round);
    natives.add("sqrt(f)", "The square root of `f`; NaN below zero.", f64::sqrt).inline(Inline::Sqrt);
    natives.add(
        "pow(base, exponent)",
        "`base` to the power of `exponent`. Faults on a negative exponent.",
        |base: i64, exponent: i64| {
            // Beyond 64 only the exponent's parity matters, or else the result overflows anyway.
            let exponent =
                u32::try_from(exponent.min(64 + exponent % 2)).map_err(|_| Fault::new("the exponent is negative"))?;
            base.checked_pow(exponent).ok_or_else(Fault::overflow)
        },
    );
    natives.add("pow(base, exponent)", "`base` to the power of `exponent`.", libm::pow);
    natives.add("exp(f)", "e to the power of `f`.", libm::exp);
    natives.add("ln(f)", "The natural logarithm of `f`.", libm::log);
    natives.add("is_nan(f)", "Whether `f` is not a number.", f64::is_nan);
    natives
        .add("bit_and(a, b)", "The bits that are set in both `a` and `b`.", |a: i64, b: i64| a & b)
        .inline(Inline::BitAnd);
    natives.add("bit_or(a, b)", "The bits that are set in `a` or `b`.", |a: i64, b: i64| a | b).inline(Inline::BitOr);
    natives
        .add("bit_xor(a, b)", "The bits that are set in just one of `a` and `b`.", |a: i64, b: i64| a ^ b)
        .inline(Inline::BitXor);
    natives
        .add(
            "shift_left(i, bits)",
            "Shifts `i` left, losing the bits that leave the top. Faults unless `bits` is from 0 to 63.",
            |i: i64, bits: i64| shift(bits).map(|by| i << by),
        )
        .inline(Inline::ShiftLeft);
    natives
        .add("shift_right(i, bits)", "Shifts `i` right, keeping its sign.", |i: i64, bits: i64| {
            shift(bits).map(|by| i >> by)
        })
        .inline(Inline::ShiftRight);

    natives.section("Angles");
    natives.add("sin(angle)", "The sine of an angle in radians.", libm::sin);
    natives.add("cos(angle)", "The cosine of an angle in radians.", libm::cos);
    natives.add("tan(angle)", "The tangent of an angle in radians.", libm::tan);
    natives.add("asin(f)", "The angle in radians with this sine.", libm::asin);
    natives.add("acos(f)", "The angle in radians with this cosine.", libm::acos);
    natives.add("atan2(y, x)", "The angle of the point (`x`, `y`), from `-PI` to `PI`.", libm::atan2);
    natives.add("radians(degrees)", "Degrees as radians.", |degrees: f64| degrees * (PI / 180.0));
    natives.add("degrees(radians)", "Radians as degrees.", |radians: f64| radians * (180.0 / PI));
    natives.add(
        "turn_between(from, to)",
        "The shortest turn between two angles, from `-PI` to `PI`.",
        // The first step is exact, and spares the second a round for each bit of a huge angle.
        |from: f64, to: f64| libm::remainder(libm::fmod(to - from, 2.0 * TAU), TAU),
    );

    natives.section("Easing");
    natives.add("lerp(from, to, t)", "`from` at 0.0, `to` at 1.0, and on a straight line elsewhere.", lerp);
    natives.add(
        "approach(from, to, step)",
        "`from`, moved at most `step` towards `to`.",
        |from: f64, to: f64, step: f64| {
            if from < to { min(from + step, to) } else { max(from - step, to) }
        },
    );
    let mut easing = |usage, doc, curve: fn(f64) -> f64| _ = natives.add(usage, doc, move |t: f64| curve(unit(t)));
    easing(
        "ease_in(t)",
        "An easing that starts slowly. Every easing keeps `t` from 0.0 to 1.0, and goes from 0.0 to 1.0.",
        |t| t * t,
    );
    easing("ease_out(t)", "An easing that ends slowly.", |t| t * (2.0 - t));
    easing("ease_in_out(t)", "An easing that starts and ends slowly.", |t| t * t * (3.0 - 2.0 * t));
    easing("ease_back(t)", "An easing that overshoots by a tenth, and settles.", |t| {
        1.0 + (t - 1.0) * (t - 1.0) * (2.7 * t - 1.0)
    });
    easing("ease_elastic(t)", "An easing that swings around the end like a spring.", |t| {
        1.0 - (1.0 - t) * (1.0 - t) * (1.0 - t) * libm::cos(t * 3.0 * TAU)
    });
    easing("ease_bounce(t)", "An easing that bounces at the end like a ball.", |t| {
        1.0 - (1.0 - t) * (1.0 - t) * libm::cos(t * 3.5 * PI).abs()
    });
}

pub(super) fn lerp(from: f64, to: f64, t: f64) -> f64 {
    from * (1.0 - t) + to * t
}

pub(super) fn sign(f: f64) -> f64 {
    f64::from(i8::from(f > 0.0) - i8::from(f < 0.0))
}
