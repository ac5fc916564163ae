//! Draws the world's bursts.

use glam::DVec2;
use runewheel_content::Assets;
use runewheel_draw::{Art, Atlas, Blend, DrawList, DrawnImage};
use runewheel_vm::Scalar;
use runewheel_world::{Burst, World};

use crate::sim::{Shot, blended};

/// The most particles in a frame. Past this the older bursts are left out, and past [`MOST_PIXELS`] the newer.
const MOST_PARTICLES: usize = 200_000;
const MOST_PIXELS: f64 = 1e8;

/// Draws the bursts, interpolated between the tick before last (`alpha` 0) and the last (`alpha` 1).
pub(crate) fn paint(frame: &mut DrawList, world: &World, assets: &Assets, shot: &Shot, alpha: f64) {
    let transform = shot.transform;
    let bursts = &world.cosmetics.bursts;
    let mut count = 0;
    let mut pixels = 0.0;
    let screen = DVec2::from(frame.size().map(f64::from)).element_product();
    let fitting = bursts.iter().rev().take_while(|burst| {
        count += burst.params.count as usize;
        count <= MOST_PARTICLES
    });
    for Burst { params, image, group, blend } in bursts.range(bursts.len() - fitting.count()..) {
        frame.set_style(blended(shot.style, Blend::from_slot((*blend).into()), true));
        let lag = if group.is_some_and(|it| world.is_group_paused(it)) { 0.0 } else { 1.0 - alpha };
        let sheet = image.and_then(|it| assets.images.items.get(it.index()));
        for (pos, share) in params.particles((f64::from(params.age) - lag).max(0.0)) {
            let between = |from: f64, to: f64| from + (to - from) * share;
            let tint = std::array::from_fn(|at| {
                between(params.colors[0][at].into(), params.colors[1][at].into()).round() as u8
            });
            let center = transform.place(pos);
            let size = between(params.size.x, params.size.y) * transform.zoom.factor();
            let image = sheet.and_then(|sheet| sheet.frame((share * sheet.frames.len() as f64) as i64));
            let [width, height] = image.map_or([1; 2], |it| assets.art.atlas.size_of(it));
            pixels += (size * size * f64::from(width * height)).min(screen);
            frame.depth = transform.projection.depth(transform.projection.unproject(pos).extend(0.0));
            match (image.or((frame.art == Art::Smooth && size > 0.0).then_some(Atlas::WHITE)), size as f32) {
                _ if pixels > MOST_PIXELS => return,
                (Some(image), scale) => {
                    frame.sprite(params.order, DrawnImage { scale: [scale; 2], tint, ..DrawnImage::new(image, center) })
                }
                (None, side) => {
                    let side = if side > 0.0 { side.round().max(1.0) } else { 0.0 };
                    frame.rect(params.order, center.map(|it| it - side / 2.0), [side; 2], tint)
                }
            }
        }
    }
}
