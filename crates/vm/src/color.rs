//! Colours, and how they are written.

/// A colour as red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xffffff);

    /// An opaque colour that is written as in `0xffd23f`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).to_be_bytes())
    }

    /// This colour with another opacity, from 0 for none to 255.
    pub const fn with_alpha(self, alpha: u8) -> Self {
        Self([self.0[0], self.0[1], self.0[2], alpha])
    }
}

impl Default for Color {
    /// White.
    fn default() -> Self {
        Self::WHITE
    }
}

impl std::str::FromStr for Color {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = r##"a color is written "#rgb", "#rrggbb" or "#rrggbbaa""##;
        let digits = text.strip_prefix('#').ok_or(USAGE)?.chars().map(|digit| digit.to_digit(16).map(|it| it as u8));
        match digits.collect::<Option<Vec<_>>>().ok_or(USAGE)?[..] {
            [r, g, b] => Ok(Self([r * 17, g * 17, b * 17, 255])),
            [r, g, b, a] => Ok(Self([r * 17, g * 17, b * 17, a * 17])),
            ref digits if matches!(digits.len(), 6 | 8) => {
                Ok(Self(std::array::from_fn(|at| digits.get(2 * at..2 * at + 2).map_or(255, |it| it[0] * 16 + it[1]))))
            }
            _ => Err(USAGE),
        }
    }
}

impl std::fmt::Display for Color {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown = if self.0[3] == 255 { &self.0[..3] } else { &self.0 };
        f.write_str("#")?;
        shown.iter().try_for_each(|channel| write!(f, "{channel:02x}"))
    }
}
