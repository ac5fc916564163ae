//! Colour arithmetic. It works on sRGB bytes without linearising them, as the tools that make pixel art do.

/// Red, green, blue and straight (not premultiplied) alpha.
pub type Rgba = [u8; 4];

pub(crate) const CLEAR: Rgba = [0; 4];
pub(crate) const WHITE: Rgba = [255; 4];

/// Multiplies two colours channel by channel, alpha included. White changes nothing.
#[inline]
pub fn tint(color: Rgba, by: Rgba) -> Rgba {
    let channel = |i: usize| div_255(u32::from(color[i]) * u32::from(by[i]));
    [channel(0), channel(1), channel(2), channel(3)]
}

/// A colour with its red, green and blue multiplied by its alpha.
#[inline]
pub(crate) fn premultiply(color: Rgba) -> Rgba {
    tint(color, [color[3], color[3], color[3], 255])
}

/// The inverse of [`premultiply`]. Light that was added where nothing is opaque gets the least alpha that can hold it.
pub(crate) fn unpremultiply(color: Rgba) -> Rgba {
    let alpha = u32::from(color.into_iter().max().unwrap_or(0));
    let [r, g, b, _] = color.map(|it| ((u32::from(it) * 255 + alpha / 2) / alpha.max(1)) as u8);
    [r, g, b, alpha as u8]
}

/// Lays `over` on top of `under`.
#[inline]
pub fn blend(under: Rgba, over: Rgba) -> Rgba {
    let alpha = u32::from(over[3]);
    match (alpha, under[3]) {
        (0, _) => under,
        (255, _) => over,
        (_, 255) => {
            let channel = |i: usize| div_255(u32::from(over[i]) * alpha + u32::from(under[i]) * (255 - alpha));
            [channel(0), channel(1), channel(2), 255]
        }
        _ => blend_translucent(under, over),
    }
}

/// The general case of [`blend`], which needs a true division. `over` must not be wholly transparent.
fn blend_translucent(under: Rgba, over: Rgba) -> Rgba {
    let over_share = u32::from(over[3]) * 255;
    let under_share = u32::from(under[3]) * u32::from(255 - over[3]);
    let total = over_share + under_share;
    let channel = |i: usize| (u32::from(over[i]) * over_share + u32::from(under[i]) * under_share + total / 2) / total;
    [channel(0) as u8, channel(1) as u8, channel(2) as u8, div_255(total)]
}

/// The opaque colour that a person would call these pixels, or white if none of them shows.
///
/// Similar shades vote together, and bright ones get more votes, or every sprite would be the colour of its outline.
pub(crate) fn dominant(pixels: &[Rgba]) -> Rgba {
    #[derive(Clone, Copy, Default)]
    struct Shade {
        votes: u64,
        sum: [u64; 3],
    }

    let mut shades = [Shade::default(); 8 * 8 * 8];
    for &[r, g, b, a] in pixels {
        let votes = u64::from(a) * (1 + u64::from(r.max(g).max(b)));
        let shade = &mut shades[usize::from(r / 32) * 64 + usize::from(g / 32) * 8 + usize::from(b / 32)];
        shade.votes += votes;
        for (sum, channel) in shade.sum.iter_mut().zip([r, g, b]) {
            *sum += votes * u64::from(channel);
        }
    }
    let winner = shades.iter().filter(|shade| shade.votes > 0).max_by_key(|shade| shade.votes);
    winner.map_or(WHITE, |shade| {
        let [r, g, b] = shade.sum.map(|sum| (sum / shade.votes) as u8);
        [r, g, b, 255]
    })
}

/// Divides a product of two bytes by 255, rounding to nearest as a GPU does.
#[inline]
fn div_255(product: u32) -> u8 {
    ((product + 127) / 255) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tint_multiplies_and_white_changes_nothing() {
        assert_eq!(tint([200, 100, 50, 255], [255, 128, 0, 128]), [200, 50, 0, 128]);
        assert!((0..=255).all(|n| tint([n; 4], WHITE) == [n; 4]));
    }

    #[test]
    fn blending_mixes_bytes_by_alpha() {
        assert_eq!(blend([0, 0, 200, 255], [255, 0, 0, 128]), [128, 0, 100, 255]);
    }

    #[test]
    fn a_colour_laid_on_nothing_is_itself() {
        assert!((1..=255).all(|alpha| blend(CLEAR, [13, 77, 201, alpha]) == [13, 77, 201, alpha]));
    }

    #[test]
    fn two_veils_are_thicker_than_one() {
        assert_eq!(blend([0, 0, 255, 128], [255, 0, 0, 128]), [170, 0, 85, 192]);
    }

    #[test]
    fn the_body_outvotes_a_dark_outline_and_a_highlight() {
        let outline = [20, 10, 30, 255];
        let body = [200, 40, 40, 255];
        let pixels = [[outline; 9].as_slice(), &[body; 4], &[WHITE; 2], &[[0, 255, 0, 0]; 50]].concat();
        assert_eq!(dominant(&pixels), body);
        assert_eq!(dominant(&[CLEAR]), WHITE);
    }
}
