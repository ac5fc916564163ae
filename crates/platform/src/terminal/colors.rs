//! Which colours a terminal can show, and the nearest of them to any other.

use crossterm::style::Color;
use runewheel_draw::{Rgba, blend};

/// Red, green and blue: a colour as a terminal shows it.
pub(super) type Rgb = [u8; 3];

/// Blends a colour over black, since a terminal has no alpha.
pub(super) fn over_black(color: Rgba) -> Rgb {
    let [r, g, b, _] = blend([0, 0, 0, 255], color);
    [r, g, b]
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ColorDepth {
    #[default]
    TrueColor,
    /// The palette of 256 colours.
    Indexed,
}

impl ColorDepth {
    /// The depth of the terminal that has set these environment variables. Most terminals have 24 bits, and `ssh` hides
    /// that they do, so only those that are known to lack them get the palette.
    pub(super) fn of_terminal(variable: impl Fn(&str) -> String) -> Self {
        let is_old = |name: String| ["linux", "rxvt", "screen", "vt"].iter().any(|it| name.starts_with(it));
        let is_indexed = match &*variable("COLORTERM") {
            // GNU Screen passes on what the terminal around it has set.
            "truecolor" | "24bit" => !variable("STY").is_empty(),
            "" => variable("TERM_PROGRAM") == "Apple_Terminal" || is_old(variable("TERM")),
            _ => true,
        };
        if is_indexed { Self::Indexed } else { Self::TrueColor }
    }

    pub(super) fn nearest(self, color @ [r, g, b]: Rgb) -> Color {
        match self {
            Self::TrueColor => Color::Rgb { r, g, b },
            Self::Indexed => Color::AnsiValue(palette_index(color)),
        }
    }
}

/// The nearest entry of the palette's colour cube or its greys. The first 16 entries are left out, as themes change them.
fn palette_index(color: Rgb) -> u8 {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let steps = color.map(|level| if level < 48 { 0 } else { (level.saturating_sub(35) / 40).max(1) });
    let mean = color.map(u32::from).iter().sum::<u32>() / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    let distance = |other: Rgb| color.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    if distance([8 + 10 * grey; 3]) < distance(steps.map(|step| LEVELS[usize::from(step)])) {
        232 + grey
    } else {
        16 + 36 * steps[0] + 6 * steps[1] + steps[2]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_that_is_known_to_lack_24_bits_gets_the_palette() {
        let is_indexed = |settings: &str| {
            let value = |name: &str| settings.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
            ColorDepth::of_terminal(|name| value(name).unwrap_or("").into()) == ColorDepth::Indexed
        };
        for settings in ["TERM_PROGRAM=Apple_Terminal", "TERM=linux", "COLORTERM=256", "COLORTERM=truecolor STY=1"] {
            assert!(is_indexed(settings), "{settings}");
        }
        for settings in ["", "TERM=xterm-256color", "TERM_PROGRAM=Apple_Terminal COLORTERM=truecolor"] {
            assert!(!is_indexed(settings), "{settings}");
        }
    }

    #[test]
    fn a_colour_takes_the_nearest_entry() {
        let colors = [[0; 3], [255; 3], [255, 128, 64], [114, 115, 0], [20, 18, 19], [238; 3]];
        assert_eq!(colors.map(palette_index), [16, 231, 209, 64, 233, 255]);
    }
}
