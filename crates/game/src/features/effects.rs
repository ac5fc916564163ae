//! Screen effects. Each is a component, and changes all that is drawn below its order.

use runewheel_derive::Data;
use runewheel_draw::{DrawList, Effect, Gradient, Primitive, Ramp, Rect, Style, tint};
use runewheel_vm::Color;
use runewheel_world::ActorRef;

use crate::bind::{Component, Declaration, Registry};
use crate::sim::{GameHost, Shot, single};

/// The order of an effect on the world. Menus and dialogue lie over it.
const UNDER_MENUS: i64 = 900;
const OVER_ALL: i64 = 10_000;
const BLACK: Color = Color([0, 0, 0, 255]);

/// Declares each effect's component, with its fields' defaults, and registers them all.
macro_rules! effects {
    ($($(#[$doc:meta])* $name:ident at $order:expr, { $($(#[$field_doc:meta])* $field:ident: $ty:ty = $default:expr,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Data, PartialEq)]
            #[data(offsets)]
            #[non_exhaustive]
            pub struct $name {
                /// The draw order. All that is drawn below it is changed.
                pub order: i64,
                $($(#[$field_doc])* pub $field: $ty,)*
            }

            impl Default for $name {
                fn default() -> Self {
                    Self { order: $order, $($field: $default,)* }
                }
            }

            impl Component for $name {
                fn declare(this: &mut Declaration<'_, Self>) {
                    this.is_only_data();
                }
            }
        )*

        pub(super) fn register(registry: &mut Registry) {
            $(registry.component::<$name>();)*
        }
    };
}

effects! {
    /// Covers the screen with a colour.
    Fade at OVER_ALL, {
        /// The colour to fade to.
        color: Color = BLACK,
        /// How far the fade has gone, from 0 to 1.
        amount: f64 = 1.0,
    }
    /// Makes bright things glow.
    Bloom at UNDER_MENUS, {
        /// How bright a red, a green or a blue must be to glow, from 0 to 1.
        threshold: f64 = 0.6,
        /// How bright the glow is, up to 16.
        strength: f64 = 1.0,
        /// How far the glow reaches, in pixels.
        radius: f64 = 8.0,
    }
    /// Darkens or colours the screen towards its corners.
    Vignette at UNDER_MENUS, {
        /// The colour at the corners.
        color: Color = BLACK,
        /// How much the colour covers the corners, from 0 to 1.
        strength: f64 = 0.6,
        /// The share of the way from the middle to the corners that stays clear.
        radius: f64 = 0.4,
    }
    /// Changes every colour alike. At its defaults it changes nothing.
    ColorGrade at UNDER_MENUS, {
        /// The factor on every colour.
        brightness: f64 = 1.0,
        /// The factor on each colour's distance from middle grey.
        contrast: f64 = 1.0,
        /// The factor on each colour's distance from the grey that is as bright. At 0 the screen is grey.
        saturation: f64 = 1.0,
        /// Multiplies every colour, last of all.
        tint: Color = Color::WHITE,
    }
    /// Blurs the screen.
    Blur at UNDER_MENUS, {
        /// How far each pixel spreads.
        radius: f64 = 4.0,
    }
    /// Bends the screen in a ring around its actor.
    Shockwave at UNDER_MENUS, {
        /// The radius of the ring's middle, in the world's pixels.
        radius: f64 = 32.0,
        /// The width of the ring.
        width: f64 = 24.0,
        /// The most pixels by which anything is moved.
        strength: f64 = 4.0,
    }
    /// Shows the screen as a cathode-ray tube does.
    Crt at OVER_ALL, {
        /// How much the screen bulges, from 0 to 1.
        curvature: f64 = 0.2,
        /// How dark the gaps between rows are, from 0 to 1.
        scanlines: f64 = 0.35,
        /// How strong the columns of red, green and blue are, from 0 to 1.
        grille: f64 = 0.1,
    }
}

/// Adds every effect to the draw list. Those of one order are applied in the sequence below. A shockwave is drawn in each of the shots.
pub(crate) fn paint(frame: &mut DrawList, host: &GameHost, shots: &[Shot]) {
    let size = single(frame.screen().size());
    let screen = |color| Rect { top_left: [0.0; 2], size, color };
    let faded = |Color(color), share: f64| tint(color, [255, 255, 255, (share * 255.0).round() as u8]);
    frame.set_style(Style::default());
    frame.depth = f64::MAX;
    for shot in shots {
        each::<Shockwave>(frame, host, |actor, it| {
            let lengths = [Shockwave::RADIUS, Shockwave::WIDTH, Shockwave::STRENGTH];
            let [radius, width, strength] = lengths.map(|field| (field.get(it) * shot.transform.zoom.factor()) as f32);
            Primitive::Effect(Effect::Shockwave {
                center: single(shot.to_screen(actor.place())),
                radius,
                width,
                strength,
                within: shot.area,
            })
        });
    }
    each::<Bloom>(frame, host, |_, it| {
        let [threshold, strength, radius] =
            [Bloom::THRESHOLD, Bloom::STRENGTH, Bloom::RADIUS].map(|field| field.get(it) as f32);
        Primitive::Effect(Effect::Bloom { threshold, strength, radius })
    });
    each::<Blur>(frame, host, |_, it| Primitive::Effect(Effect::Blur { radius: Blur::RADIUS.get(it) as f32 }));
    each::<ColorGrade>(frame, host, |_, it| {
        let factors = [ColorGrade::BRIGHTNESS, ColorGrade::CONTRAST, ColorGrade::SATURATION];
        let [brightness, contrast, saturation] = factors.map(|field| field.get(it) as f32);
        Primitive::Effect(Effect::ColorGrade { brightness, contrast, saturation, tint: ColorGrade::TINT.get(it).0 })
    });
    each::<Vignette>(frame, host, |_, it| {
        let end_color = faded(Vignette::COLOR.get(it), Vignette::STRENGTH.get(it));
        let ramp = Ramp::Vignette(Vignette::RADIUS.get(it).max(0.0) as f32);
        Primitive::Gradient(Gradient { rect: screen([0; 4]), end_color, ramp })
    });
    each::<Fade>(frame, host, |_, it| Primitive::Rect(screen(faded(Fade::COLOR.get(it), Fade::AMOUNT.get(it)))));
    each::<Crt>(frame, host, |_, it| {
        let [curvature, scanlines, grille] =
            [Crt::CURVATURE, Crt::SCANLINES, Crt::GRILLE].map(|field| field.get(it) as f32);
        Primitive::Effect(Effect::Crt { curvature, scanlines, grille })
    });
}

/// Adds the primitive of each component of one type.
fn each<T: Component>(
    frame: &mut DrawList,
    host: &GameHost,
    make: impl Fn(ActorRef<'_>, &[u64]) -> Primitive<'static>,
) {
    let (world, id) = (&host.world, host.cartridge.id::<T>());
    for row in world.having(id).into_iter().filter(|&row| world.is_present(row)) {
        // Every effect has its order first.
        world.fields(row, id).into_iter().for_each(|it| frame.push(Fade::ORDER.get(it), make(world.at(row), it)));
    }
}
