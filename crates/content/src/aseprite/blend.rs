//! Aseprite's blend modes. They are the usual ones, but an export only matches with that program's own rounding.

use std::array::from_fn;

use aseprite_loader::binary::blend_mode::BlendMode;
use runewheel_draw::Rgba;

type Color = [i32; 4];

/// The product of two fractions of 255.
pub(super) fn times(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    ((product >> 8) + product) >> 8
}

/// Lays `over` on `under`. A mode has its full effect only where both are opaque.
pub(super) fn blend(mode: BlendMode, under: Rgba, over: Rgba, opacity: i32) -> Rgba {
    let under = under.map(i32::from);
    let over = over.map(i32::from);
    let plain = lay(under, over, opacity);
    let result = match (mode, under[3]) {
        (BlendMode::Normal | BlendMode::Unknown(_), _) | (_, 0) => plain,
        _ => {
            let [r, g, b] = mix(mode, under, over);
            let mixed = lay(under, [r, g, b, over[3]], opacity);
            fade(fade(plain, mixed, under[3]), mixed, times(under[3], times(over[3], opacity)))
        }
    };
    result.map(|channel| channel as u8)
}

fn lay(under: Color, over: Color, opacity: i32) -> Color {
    let share = times(over[3], opacity);
    let alpha = share + under[3] - times(under[3], share);
    from_fn(|at| match at {
        3 => alpha,
        _ if under[3] == 0 => over[at],
        _ => under[at] + (over[at] - under[at]) * share / alpha,
    })
}

fn fade(from: Color, to: Color, share: i32) -> Color {
    from_fn(|at| from[at] + times(to[at] - from[at], share))
}

fn mix(mode: BlendMode, under: Color, over: Color) -> [i32; 3] {
    let [below, above] = [under, over].map(|color| from_fn(|at| f64::from(color[at]) / 255.0));
    let mixed = match mode {
        BlendMode::Hue => lit(saturated(above, saturation(below)), lightness(below)),
        BlendMode::Saturation => lit(saturated(below, saturation(above)), lightness(below)),
        BlendMode::Color => lit(above, lightness(below)),
        BlendMode::Luminosity => lit(below, lightness(above)),
        _ => return from_fn(|at| mix_channel(mode, under[at], over[at])),
    };
    mixed.map(|channel| (channel * 255.0) as i32)
}

fn mix_channel(mode: BlendMode, under: i32, over: i32) -> i32 {
    let screen = |a, b| a + b - times(a, b);
    let hard_light = |a, b: i32| if b < 128 { times(a, 2 * b) } else { screen(a, 2 * b - 255) };
    let ratio = |a: i32, b: i32| match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    };
    match mode {
        BlendMode::Multiply => times(under, over),
        BlendMode::Screen => screen(under, over),
        BlendMode::Overlay => hard_light(over, under),
        BlendMode::HardLight => hard_light(under, over),
        BlendMode::Darken => under.min(over),
        BlendMode::Lighten => under.max(over),
        BlendMode::ColorDodge => ratio(under, 255 - over),
        BlendMode::ColorBurn => 255 - ratio(255 - under, over),
        BlendMode::Divide => ratio(under, over),
        BlendMode::Difference => (under - over).abs(),
        BlendMode::Exclusion => under + over - 2 * times(under, over),
        BlendMode::Addition => (under + over).min(255),
        BlendMode::Subtract => (under - over).max(0),
        BlendMode::SoftLight => {
            let a = f64::from(under) / 255.0;
            let b = f64::from(over) / 255.0;
            let lifted = if a <= 0.25 { ((16.0 * a - 12.0) * a + 4.0) * a } else { a.sqrt() };
            let change = if b <= 0.5 { a * (1.0 - a) } else { lifted - a };
            ((a + (2.0 * b - 1.0) * change) * 255.0 + 0.5) as i32
        }
        _ => over,
    }
}

fn extremes([r, g, b]: [f64; 3]) -> (f64, f64) {
    (r.min(g).min(b), r.max(g).max(b))
}

fn lightness([r, g, b]: [f64; 3]) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn saturation(color: [f64; 3]) -> f64 {
    let (least, most) = extremes(color);
    most - least
}

fn lit(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let color = color.map(|channel| channel + (wanted - lightness(color)));
    let middle = lightness(color);
    let (least, most) = extremes(color);
    color.map(|channel| {
        let channel = if least < 0.0 { middle + (channel - middle) * middle / (middle - least) } else { channel };
        if most > 1.0 { middle + (channel - middle) * (1.0 - middle) / (most - middle) } else { channel }
    })
}

/// Sets a colour's saturation.
fn saturated(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let (least, most) = extremes(color);
    color.map(|channel| if most > least { (channel - least) * wanted / (most - least) } else { 0.0 })
}
