//! Where the screen goes in a window. Everything is in the display's own pixels, so it is sharp at any density.

use std::array::from_fn;

/// The longest side of a window that a screenshot can stand for.
pub const LARGEST_WINDOW: u32 = 8192;

/// How large the screen is shown in a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scaling {
    /// As large as fits.
    #[default]
    Fit,
    /// At the largest whole multiple of its size that fits, if any does.
    Whole,
}

/// The part of a window that shows the screen. It is centred, never empty, and the rest is black.
#[derive(Debug, PartialEq, Eq)]
pub struct Letterbox {
    /// The top left pixel.
    pub corner: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

impl Letterbox {
    /// Places a screen in a window, keeping its proportions. No side may be zero.
    pub fn new(screen: [u32; 2], window: [u32; 2], scaling: Scaling) -> Self {
        let in_proportion = |axis: usize| (screen[axis] * window[1 - axis] + screen[1 - axis] / 2) / screen[1 - axis];
        let size = match (scaling, (window[0] / screen[0]).min(window[1] / screen[1])) {
            (Scaling::Whole, scale @ 1..) => screen.map(|side| side * scale),
            _ => from_fn(|axis| in_proportion(axis).clamp(1, window[axis])),
        };
        Self { corner: from_fn(|axis| (window[axis] - size[axis]) / 2), size }
    }

    /// The pixel of the screen that is at a point of the window.
    pub fn pick(&self, screen: [u32; 2], point: [f64; 2]) -> [i16; 2] {
        from_fn(|axis| {
            ((point[axis] - f64::from(self.corner[axis])) * f64::from(screen[axis]) / f64::from(self.size[axis]))
                .floor() as i16
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(window: [u32; 2], scaling: Scaling) -> ([u32; 2], [u32; 2]) {
        let Letterbox { corner, size } = Letterbox::new([320, 240], window, scaling);
        (corner, size)
    }

    #[test]
    fn the_screen_fills_a_window_along_one_side() {
        assert_eq!(place([1920, 1080], Scaling::Fit), ([240, 0], [1440, 1080]));
        assert_eq!(place([639, 2000], Scaling::Fit), ([0, 760], [639, 479]));
    }

    #[test]
    fn whole_scaling_shows_a_whole_multiple() {
        assert_eq!(place([320, 240], Scaling::Whole), ([0, 0], [320, 240]));
        assert_eq!(place([1920, 1080], Scaling::Whole), ([320, 60], [1280, 960]));
        assert_eq!(place([639, 2000], Scaling::Whole), ([159, 880], [320, 240]));
    }

    #[test]
    fn a_small_window_shows_all_of_the_screen_in_proportion() {
        for scaling in [Scaling::Fit, Scaling::Whole] {
            assert_eq!(place([160, 500], scaling), ([0, 190], [160, 120]));
            assert_eq!(place([500, 60], scaling), ([210, 0], [80, 60]));
            assert_eq!(place([1, 1], scaling), ([0, 0], [1, 1]));
        }
    }
}
