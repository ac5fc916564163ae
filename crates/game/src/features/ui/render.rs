//! Adds what the last tick has laid out to a frame, with the text that a player is composing.

use glam::DVec2;
use runewheel_draw::{Align, Area, DrawList, DrawnImage, Font, Patch, Primitive, Rect, Style, Text};
use runewheel_world::ui::{Paint, UiFont, UiRect};
use runewheel_world::{DataKey, PlayerId};

use crate::features::drawing::nine_slices;
use crate::sim::{GameHost, single};

/// The draw order of the interface.
pub(super) const ORDER: i64 = 1000;

/// Draws the panels that this machine's players see.
pub(crate) fn paint(frame: &mut DrawList, host: &mut GameHost, alpha: f64) {
    frame.depth = f64::MAX;
    for panel in &*host.world.ui.panels.clone() {
        let audience = panel.owner.and_then(|it| PlayerId::numbered(it.into(), PlayerId::MOST));
        let is_left_out = host.local.is_for_thumbnail && panel.is_modal;
        if host.local.is_among(&host.world.players, audience) && !is_left_out {
            add_paints(frame, host, &panel.paints, (ORDER, Style::default()), alpha);
        }
    }
}

fn area_of(rect: UiRect) -> Area {
    Area::new(rect.min(), rect.size())
}

/// Draws some paints at an order and in a style. `alpha` is how far the frame is into its tick.
pub(super) fn add_paints(
    frame: &mut DrawList,
    host: &mut GameHost,
    paints: &[(Paint, Option<UiRect>)],
    (order, style): (i64, Style),
    alpha: f64,
) {
    let time = host.seconds(alpha);
    let GameHost { cartridge, thumbnails, local, world, .. } = host;
    let (assets, atlas) = (&cartridge.assets, cartridge.atlas());
    let image =
        |name: &str, frame: i32| assets.images.items.get(assets.images.names.get_index_of(name)?)?.frame(frame.into());
    let text = |pos: DVec2, (font, scale): &UiFont, color| {
        let font = font.as_ref().and_then(|(name, size)| atlas.named_font(name, (*size).into()));
        Text { font, scale: (*scale).into(), time, ..Text::new(single(pos), color) }
    };
    let stretched = |image, size: [u32; 2], area: UiRect| DrawnImage {
        scale: single(area.size() / DVec2::from(size.map(f64::from))),
        ..DrawnImage::new(image, single(area.center()))
    };
    for (paint, clip) in paints {
        frame.set_style(Style { clip: clip.map(area_of).or(style.clip), ..style });
        match *paint {
            Paint::Fill(area, color) => frame.rect(order, single(area.min()), single(area.size()), color),
            Paint::Image(area, ref name, at, tint) => {
                image(name, at)
                    .into_iter()
                    .for_each(|it| frame.sprite(order, DrawnImage { tint, ..stretched(it, atlas.size_of(it), area) }));
            }
            Paint::NineSlice(area, ref name, borders, color) => {
                let (Some(image), [left, top, right, bottom]) = (image(name, 0), borders.map(f64::from)) else {
                    continue;
                };
                let borders = (DVec2::new(left, top), DVec2::new(right, bottom));
                for (part, area) in nine_slices(atlas.size_of(image).map(f64::from).into(), borders, area_of(area), 1.0)
                {
                    let part = [part.min, part.size()].map(|it| it.to_array().map(|it| it as u16));
                    frame.push(
                        order,
                        Primitive::Patch(Patch {
                            image,
                            part,
                            rect: Rect { top_left: single(area.min), size: single(area.size()), color },
                        }),
                    );
                }
            }
            Paint::Thumbnail(area, ref name) => {
                let found = thumbnails.find(&DataKey { owner: String::new(), name: name.clone() }, atlas);
                found.into_iter().for_each(|(image, size)| frame.sprite(order, stretched(image, size, area)));
            }
            Paint::Text(pos, align, ref string, ref font, color) => {
                let align = [Align::Left, Align::Center, Align::Right][usize::from(align.min(2))];
                frame.text(order, string, Text { align, ..text(pos.map(f64::from).into(), font, color) });
            }
            Paint::Caret(area, number, ref font, color) => {
                let is_own = number == local.main_viewer(&world.players).number();
                let (composing, line) = (if is_own { &*local.composing } else { "" }, text(area.min(), font, color));
                let size = DVec2::new(atlas.measure(composing, line.font)[0], Font::line_height(line.font))
                    * f64::from(line.scale);
                frame.rect(order, single(area.min()), single(size), [0, 0, 0, 255]);
                frame.rect(order, single(area.min() + size.with_x(0.0)), single(size.with_y(area.size().x)), color);
                frame.text(order, composing, line);
                if time.fract() < 0.6 {
                    frame.rect(order, single(area.min() + size.with_y(0.0)), single(area.size()), color);
                }
            }
        }
    }
}
