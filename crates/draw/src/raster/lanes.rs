//! [`tint`] and [`blend`] for eight pixels at once. Red and blue share a vector of 16-bit lanes, as do green and alpha.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u32x8};

use crate::color::{Rgba, WHITE, blend, tint};

pub(super) const LANES: usize = 8;

/// Blends rows of one width onto a frame, in one tint.
pub(super) struct Brush<S: Simd> {
    simd: S,
    tint: Rgba,
    width: usize,
    /// A mask that is all ones in the lanes of a row's last, partial vector.
    rest: u32x8<S>,
    /// Whether the pixels underneath are opaque. Only then can blending do without a true division.
    is_on_opaque: bool,
}

#[inline(always)]
fn halves<S: Simd>(pixels: u16x16<S>) -> [u16x16<S>; 2] {
    [pixels & 0xff, pixels >> 8]
}

/// Divides a product of two bytes by 255, rounding to nearest.
#[inline(always)]
fn div_255<S: Simd>(product: u16x16<S>) -> u16x16<S> {
    let product = product + 128;
    (product + (product >> 8)) >> 8
}

impl<S: Simd> Brush<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, tint: Rgba, width: usize, is_on_opaque: bool) -> Self {
        const STEP: [u32; 2 * LANES] = [!0, !0, !0, !0, !0, !0, !0, !0, 0, 0, 0, 0, 0, 0, 0, 0];
        Self { simd, tint, width, rest: u32x8::from_slice(simd, &STEP[LANES - width % LANES..][..LANES]), is_on_opaque }
    }

    /// Blends a row of `over` onto `under`. What follows the row in either slice may be read, and is left as it is.
    #[inline(always)]
    pub(super) fn lay(&self, under: &mut [Rgba], over: &[Rgba]) {
        let whole = self.width / LANES;
        let padded = self.width.next_multiple_of(LANES);
        let (true, Some(pixels), Some(texels)) = (self.is_on_opaque, under.get_mut(..padded), over.get(..padded))
        else {
            return lay_one_by_one(&mut under[..self.width], over, self.tint);
        };
        let pixels = pixels.as_chunks_mut().0;
        let texels = texels.as_chunks().0;
        for (under, over) in pixels[..whole].iter_mut().zip(texels) {
            self.lay_lanes(under, self.load(over));
        }
        if let (Some(under), Some(over)) = (pixels.get_mut(whole), texels.get(whole)) {
            self.lay_lanes(under, self.load(over) & self.rest.bitcast::<u16x16<S>>());
        }
    }

    #[inline(always)]
    fn load(&self, pixels: &[Rgba; LANES]) -> u16x16<S> {
        u8x32::from_slice(self.simd, pixels.as_flattened()).bitcast()
    }

    #[inline(always)]
    fn lay_lanes(&self, under: &mut [Rgba; LANES], over: u16x16<S>) {
        let [mut red_blue, mut green_alpha] = halves(over);
        if self.tint != WHITE {
            let by = halves(u32x8::splat(self.simd, u32::from_le_bytes(self.tint)).bitcast());
            red_blue = div_255(red_blue * by[0]);
            green_alpha = div_255(green_alpha * by[1]);
        }
        let alpha = green_alpha.bitcast::<u32x8<S>>() >> 16;
        let alpha = (alpha | alpha << 16).bitcast::<u16x16<S>>();
        let below = halves(self.load(under));
        let low = div_255(red_blue * alpha + below[0] * (alpha ^ 0xff));
        let high = div_255(green_alpha * alpha + below[1] * (alpha ^ 0xff));
        let opaque = (low | high << 8).bitcast::<u32x8<S>>() | 0xff00_0000;
        opaque.bitcast::<u8x32<S>>().store_slice(under.as_flattened_mut());
    }
}

#[inline(never)]
fn lay_one_by_one(under: &mut [Rgba], over: &[Rgba], color: Rgba) {
    under.iter_mut().zip(over).for_each(|(pixel, &texel)| *pixel = blend(*pixel, tint(texel, color)));
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn every_product_is_rounded_as_for_one_pixel() {
        let over = Vec::from_iter((0..=u16::MAX).map(u16::to_le_bytes).map(|[byte, alpha]| [byte, !byte, 7, alpha]));
        for (under, color) in [([0, 255, 99, 255], WHITE), ([254, 1, 128, 255], [255, 128, 3, 254])] {
            let mut quick = vec![under; over.len()];
            let mut plain = vec![under; over.len()];
            dispatch!(Level::new(), simd => Brush::new(simd, color, over.len(), true).lay(&mut quick, &over));
            lay_one_by_one(&mut plain, &over, color);
            assert!(quick == plain);
        }
    }
}
