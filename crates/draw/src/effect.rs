//! Screen effects.

use crate::color::Rgba;

/// A change to all that has been drawn before it. Lengths are in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the manual describes each setting under the same name")]
pub enum Effect {
    /// Makes what is brighter than a threshold glow.
    Bloom { threshold: f32, strength: f32, radius: f32 },
    /// A Gaussian blur.
    Blur { radius: f32 },
    /// Changes each colour by itself. With every number at 1 and a white tint, nothing changes.
    ColorGrade { brightness: f32, contrast: f32, saturation: f32, tint: Rgba },
    /// A ring that bends the picture as a lens does, `within` a part of the screen.
    Shockwave { center: [f32; 2], radius: f32, width: f32, strength: f32, within: crate::Area },
    /// The look of a cathode-ray tube.
    Crt { curvature: f32, scanlines: f32, grille: f32 },
}

impl Effect {
    /// Whether the effect's numbers are finite, and would change anything.
    pub(crate) fn is_drawable(&self) -> bool {
        let finite = |numbers: &[f32]| numbers.iter().all(|it| it.is_finite());
        match *self {
            Self::Bloom { threshold, strength, radius } => {
                finite(&[threshold, strength, radius]) && threshold < 1.0 && strength > 0.0 && radius > 0.0
            }
            Self::Blur { radius } => radius.is_finite() && radius > 0.0,
            Self::ColorGrade { brightness, contrast, saturation, tint } => {
                let factors = [brightness, contrast, saturation];
                finite(&factors) && (factors != [1.0; 3] || tint != [255; 4])
            }
            Self::Shockwave { center: [x, y], radius, width, strength, .. } => {
                finite(&[x, y, radius, width, strength]) && width > 0.0 && strength != 0.0
            }
            Self::Crt { curvature, scanlines, grille } => finite(&[curvature, scanlines, grille]),
        }
    }
}
