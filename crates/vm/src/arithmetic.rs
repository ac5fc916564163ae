//! The operations on numbers that differ from Rust's. The interpreter and constant folding share them.

use crate::Fault;

/// `lhs / rhs`, rounding down.
#[inline]
pub fn div_int(lhs: i64, rhs: i64) -> Result<i64, Fault> {
    let quotient =
        lhs.checked_div(rhs).ok_or_else(|| if rhs == 0 { Fault::division_by_zero() } else { Fault::overflow() })?;
    Ok(quotient - i64::from(quotient * rhs != lhs && (lhs < 0) != (rhs < 0)))
}

/// `lhs % rhs`, with the sign of `rhs`.
#[inline]
pub fn rem_int(lhs: i64, rhs: i64) -> Result<i64, Fault> {
    if rhs == 0 {
        return Err(Fault::division_by_zero());
    }
    let remainder = lhs.wrapping_rem(rhs);
    Ok(if remainder != 0 && (remainder < 0) != (rhs < 0) { remainder + rhs } else { remainder })
}

/// `lhs / rhs`.
#[inline]
pub fn div_float(lhs: f64, rhs: f64) -> Result<f64, Fault> {
    if rhs == 0.0 { Err(Fault::division_by_zero()) } else { Ok(lhs / rhs) }
}

/// `lhs % rhs`, with the sign of `rhs`.
pub fn rem_float(lhs: f64, rhs: f64) -> Result<f64, Fault> {
    if rhs == 0.0 {
        return Err(Fault::division_by_zero());
    }
    let remainder = libm::fmod(lhs, rhs);
    Ok(if remainder != 0.0 && (remainder < 0.0) != (rhs < 0.0) { remainder + rhs } else { remainder })
}

/// The lesser of two floats, or else `lhs`. `f64::min` may give either zero.
#[inline]
pub(crate) fn min_float(lhs: f64, rhs: f64) -> f64 {
    if rhs < lhs { rhs } else { lhs }
}

/// The greater of two floats, or else `lhs`.
#[inline]
pub(crate) fn max_float(lhs: f64, rhs: f64) -> f64 {
    if rhs > lhs { rhs } else { lhs }
}

/// One member of a vector that has some length, once the vector is scaled to length 1. It is 0 where that cannot be done.
#[inline]
pub(crate) fn normalize(member: f64, length: f64) -> f64 {
    let scale = 1.0 / length;
    if scale > 0.0 && scale < f64::INFINITY { member * scale } else { 0.0 }
}

/// `value` without its fraction.
#[inline]
pub fn to_int(value: f64) -> Result<i64, Fault> {
    // `i64::MIN` is a float exactly, and so is its negation, the first value that is too large.
    const LOWEST: f64 = i64::MIN as f64;
    if (LOWEST..-LOWEST).contains(&value) {
        Ok(value as i64)
    } else {
        Err(Fault::new(format_args!("{value:?} does not fit in an int")))
    }
}

/// The bits of `value`, with one pattern for every NaN, because processors differ in which they make.
pub fn canonical_bits(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits() }
}
