//! Colour arithmetic for eight pixels at once.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u32x8};

use crate::color::{CLEAR, Rgba, WHITE, blend, premultiply, tint};
use crate::{Blend, Material, Modulation};

pub(super) const LANES: usize = 8;

/// Eight pixels. Red and blue share a vector of 16-bit lanes, as do green and alpha.
#[derive(Clone, Copy)]
struct Pixels<S: Simd>([u16x16<S>; 2]);

/// Divides a product of two bytes by 255, rounding to nearest.
#[inline(always)]
fn div_255<S: Simd>(product: u16x16<S>) -> u16x16<S> {
    let product = product + 128;
    (product + (product >> 8)) >> 8
}

impl<S: Simd> Pixels<S> {
    #[inline(always)]
    fn of_words(words: u32x8<S>) -> Self {
        let pairs = words.bitcast::<u16x16<S>>();
        Self([pairs & 0xff, pairs >> 8])
    }

    #[inline(always)]
    fn words(simd: S, pixels: &[Rgba; LANES]) -> u32x8<S> {
        u8x32::from_slice(simd, pixels.as_flattened()).bitcast()
    }

    #[inline(always)]
    fn load(simd: S, pixels: &[Rgba; LANES]) -> Self {
        Self::of_words(Self::words(simd, pixels))
    }

    #[inline(always)]
    fn splat(simd: S, color: Rgba) -> Self {
        Self::of_words(u32x8::splat(simd, u32::from_le_bytes(color)))
    }

    #[inline(always)]
    fn store(self, pixels: &mut [Rgba; LANES]) {
        (self.0[0] | self.0[1] << 8).bitcast::<u8x32<S>>().store_slice(pixels.as_flattened_mut());
    }

    /// Each pixel's alpha, in all of its channels.
    #[inline(always)]
    fn alpha(self) -> Self {
        let alpha = self.0[1].bitcast::<u32x8<S>>() >> 16;
        Self([(alpha | alpha << 16).bitcast(); 2])
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        Self([self.0[0], (self.0[1].bitcast::<u32x8<S>>() | 0x00ff_0000).bitcast()])
    }

    #[inline(always)]
    fn without_alpha(self) -> Self {
        Self([self.0[0], (self.0[1].bitcast::<u32x8<S>>() & 0xff).bitcast()])
    }

    #[inline(always)]
    fn with_inverse_alpha(self) -> Self {
        Self([self.0[0], (self.0[1].bitcast::<u32x8<S>>() ^ 0x00ff_0000).bitcast()])
    }

    /// With a mean of red, green and blue as alpha, in which green counts twice.
    #[inline(always)]
    fn with_grey_alpha(self) -> Self {
        let (red_and_blue, green) = (self.0[0].bitcast::<u32x8<S>>(), self.0[1].bitcast::<u32x8<S>>() & 0xff);
        let grey = ((red_and_blue & 0xff) + (red_and_blue >> 16) + green + green + 2) >> 2;
        Self([self.0[0], (green | grey << 16).bitcast()])
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        Self([self.0[0] ^ 0xff, self.0[1] ^ 0xff])
    }

    #[inline(always)]
    fn times(self, by: Self) -> Self {
        Self([div_255(self.0[0] * by.0[0]), div_255(self.0[1] * by.0[1])])
    }

    /// The sum, up to 255.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self([(self.0[0] + other.0[0]).min(0xff), (self.0[1] + other.0[1]).min(0xff)])
    }

    /// So much of `other`, and the rest of these.
    #[inline(always)]
    fn mix(self, other: Self, share: Self) -> Self {
        let rest = share.inverse();
        Self([
            div_255(other.0[0] * share.0[0] + self.0[0] * rest.0[0]),
            div_255(other.0[1] * share.0[1] + self.0[1] * rest.0[1]),
        ])
    }
}

/// What is left to do to a shader's colours.
#[derive(Clone, Copy)]
pub(super) struct Unfinished {
    pub(super) is_straight: bool,
    pub(super) tint: Rgba,
}

/// Premultiplies, tints, flashes and modulates a row of a shader's colours. `modulation` is the row of the second picture.
#[inline(always)]
pub(super) fn finish<S: Simd>(
    simd: S,
    [shaded, modulation]: [&[Rgba]; 2],
    finished: &mut [Rgba],
    material: &Material,
    Unfinished { is_straight, tint }: Unfinished,
) {
    let (by, flash) = (Pixels::splat(simd, premultiply(tint)), Pixels::splat(simd, material.flash));
    let rows = finished.as_chunks_mut().0.iter_mut().zip(shaded.as_chunks().0).zip(modulation.as_chunks().0);
    for ((finished, shaded), modulation) in rows {
        let mut color = Pixels::load(simd, shaded);
        if is_straight {
            color = color.opaque().times(color.alpha());
        }
        if tint != WHITE {
            color = color.times(by);
        }
        if material.flash[3] > 0 {
            color = color.mix(flash.opaque().times(color.alpha()), flash.alpha());
        }
        match material.modulation {
            Modulation::Light(_) => color = color.times(Pixels::load(simd, modulation).opaque()),
            Modulation::Mask(_) => color = color.times(Pixels::load(simd, modulation).alpha()),
            Modulation::None | Modulation::Shadow(_) => {}
        }
        color.store(finished);
    }
}

/// Blends rows of one width onto a target. What follows a row in either slice may be read, and is left as it is.
pub(super) struct Brush<S: Simd> {
    simd: S,
    width: usize,
    /// A mask that is all ones in the lanes of a row's last, partial vector.
    rest: u32x8<S>,
    /// Whether the target is in straight alpha, so that blending takes a true division.
    is_on_straight: bool,
}

impl<S: Simd> Brush<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, width: usize, is_on_straight: bool) -> Self {
        const STEP: [u32; 2 * LANES] = [!0, !0, !0, !0, !0, !0, !0, !0, 0, 0, 0, 0, 0, 0, 0, 0];
        Self { simd, width, rest: u32x8::from_slice(simd, &STEP[LANES - width % LANES..][..LANES]), is_on_straight }
    }

    /// Lays a row of tinted texels in straight alpha over the target. On an opaque one, that is just [`blend`].
    #[inline(always)]
    pub(super) fn lay_straight(&self, under: &mut [Rgba], over: &[Rgba], tint: Rgba) {
        if self.is_on_straight {
            return lay_one_by_one(&mut under[..self.width], over, tint);
        }
        let by = Pixels::splat(self.simd, tint);
        self.combine(
            under,
            over,
            #[inline(always)]
            |under, over| {
                let over = if tint == WHITE { over } else { over.times(by) };
                under.mix(over.opaque(), over.alpha())
            },
        );
    }

    /// Blends a row of premultiplied colours with the target.
    #[inline(always)]
    pub(super) fn lay(&self, under: &mut [Rgba], over: &[Rgba], blend: Blend) {
        self.combine(
            under,
            over,
            #[inline(always)]
            |under, over| match blend {
                Blend::Normal => over.plus(under.times(over.alpha().inverse())),
                Blend::Add => over.without_alpha().plus(under),
                Blend::Multiply => under
                    .with_inverse_alpha()
                    .times(over.plus(over.alpha().inverse()).with_grey_alpha())
                    .with_inverse_alpha(),
                Blend::Screen => over.without_alpha().plus(under.times(over.without_alpha().inverse())),
            },
        );
    }

    /// Replaces each pixel by a function of it and of the colour over it, which must keep it where that is clear.
    #[inline(always)]
    fn combine(&self, under: &mut [Rgba], over: &[Rgba], function: impl Fn(Pixels<S>, Pixels<S>) -> Pixels<S>) {
        let (simd, whole) = (self.simd, self.width / LANES * LANES);
        for (under, over) in under[..whole].as_chunks_mut().0.iter_mut().zip(over[..whole].as_chunks().0) {
            function(Pixels::load(simd, under), Pixels::load(simd, over)).store(under);
        }
        if whole == self.width {
            return;
        }
        let (under, over) = (&mut under[whole..], &over[whole..]);
        let over = over.first_chunk().copied().unwrap_or_else(|| padded(over));
        let over = Pixels::of_words(Pixels::words(simd, &over) & self.rest);
        if let Some(under) = under.first_chunk_mut() {
            function(Pixels::load(simd, under), over).store(under);
        } else {
            let mut last = padded(under);
            function(Pixels::load(simd, &last), over).store(&mut last);
            under.copy_from_slice(&last[..under.len()]);
        }
    }
}

#[cold]
fn padded(pixels: &[Rgba]) -> [Rgba; LANES] {
    std::array::from_fn(|at| pixels.get(at).copied().unwrap_or(CLEAR))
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
            dispatch!(Level::new(), simd => Brush::new(simd, over.len(), false).lay_straight(&mut quick, &over, color));
            lay_one_by_one(&mut plain, &over, color);
            assert!(quick == plain);
        }
    }
}
