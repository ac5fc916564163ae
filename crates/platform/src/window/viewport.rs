//! Where the screen goes in a window. Everything is in the display's own pixels, so it is sharp at any density.

use std::array::from_fn;

/// The part of a window that shows the screen. It is centred, never empty, and the rest is black.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Viewport {
    pub(super) corner: [u32; 2],
    pub(super) size: [u32; 2],
}

impl Viewport {
    /// The largest whole multiple of the screen that fits, or else the screen reduced to fit. No side may be zero.
    pub(super) fn fit(screen: [u32; 2], window: [u32; 2]) -> Self {
        let size = match (window[0] / screen[0]).min(window[1] / screen[1]) {
            0 => from_fn(|axis| (screen[axis] * window[1 - axis] / screen[1 - axis]).clamp(1, window[axis])),
            scale => screen.map(|side| side * scale),
        };
        Self { corner: from_fn(|axis| (window[axis] - size[axis]) / 2), size }
    }

    /// The pixel of the screen that is at a point of the window.
    pub(super) fn pick(&self, screen: [u32; 2], point: [f64; 2]) -> [i16; 2] {
        from_fn(|axis| {
            ((point[axis] - f64::from(self.corner[axis])) * f64::from(screen[axis]) / f64::from(self.size[axis]))
                .floor() as i16
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(window: [u32; 2]) -> ([u32; 2], [u32; 2]) {
        let Viewport { corner, size } = Viewport::fit([320, 240], window);
        (corner, size)
    }

    #[test]
    fn a_large_window_shows_a_whole_multiple() {
        assert_eq!(fit([320, 240]), ([0, 0], [320, 240]));
        assert_eq!(fit([1920, 1080]), ([320, 60], [1280, 960]));
        assert_eq!(fit([639, 2000]), ([159, 880], [320, 240]));
    }

    #[test]
    fn a_small_window_shows_all_of_the_screen_in_proportion() {
        assert_eq!(fit([160, 500]), ([0, 190], [160, 120]));
        assert_eq!(fit([500, 60]), ([210, 0], [80, 60]));
        assert_eq!(fit([1, 1]), ([0, 0], [1, 1]));
    }
}
