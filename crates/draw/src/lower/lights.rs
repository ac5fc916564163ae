//! Draws a light map for each lighting: the ambient colour, with each lamp added. Lit batches multiply by it.

use std::f32::consts::PI;

use glam::DAffine2;

use super::Lowering;
use super::shadows::{Occluders, Shadow};
use crate::{Area, Atlas, Blend, Lamp, Material, Modulation, Quad, Shader, Texture};

/// The most lamps that cast shadows in one frame, which is the most rows that any GPU's texture holds.
const MOST_SHADOW_MAPS: usize = 2048;
/// The share of a cone's angle that is fully lit. The rest fades.
const CONE_CORE: f32 = 0.75;

impl Lowering<'_> {
    pub(super) fn draw_light_maps(&mut self) {
        for lighting in &self.list.lightings {
            let [r, g, b, _] = lighting.ambient;
            let target = self.out.new_target(self.grid.cells);
            self.out.begin_pass(target, Some([r, g, b, 255]));
            self.light_maps.push(target);
            let bounds = self.grid.cells_of(lighting.area.grown(self.grid.margin()).within(self.list.screen()));
            let occluders = Occluders::new(&lighting.occluders);
            for lamp in &lighting.lamps {
                self.lamp(lamp, &occluders, bounds);
            }
        }
    }

    fn lamp(&mut self, lamp: &Lamp, occluders: &Occluders, bounds: Area) -> Option<()> {
        let source = self.atlas.region_of(lamp.image.unwrap_or(Atlas::WHITE));
        let half = source.extent() / source.extent().max_element();
        let to_cells = DAffine2::from_scale(self.grid.scale) * lamp.to_screen;
        let onto_cells = to_cells * source.onto(Area { min: -half, max: half });
        let mut quad = Quad::placed(source, onto_cells, 0.0, 0.0, bounds, lamp.color)?;

        let shadow = match lamp.to_ground {
            Some(_) if self.out.shadow_maps.len() == MOST_SHADOW_MAPS => {
                self.out.cut_short();
                return None;
            }
            Some(to_ground) => occluders.cast(to_ground, (lamp.height, lamp.owner), self.out)?,
            None => None,
        };
        if let Some(Shadow { lit, .. }) = shadow {
            // A shadow's edge is blurred over a cell.
            let cell = to_cells.inverse().matrix2.to_cols_array().map(f64::abs).into_iter().sum();
            let Area { min, max } = lit.grown(cell).transformed(to_cells);
            let lit = Area { min: min.floor(), max: max.ceil() };
            quad = Quad::placed(source, onto_cells, 0.0, 0.0, lit.within(bounds), lamp.color)?;
        }
        let half_angle = lamp.spread / 2.0;
        let [edge, core] = [half_angle, half_angle * CONE_CORE].map(libm::cosf);
        let shader = Shader::Lamp {
            intensity: lamp.intensity,
            hardness: 1.0 / lamp.softness.clamp(0.001, 1.0),
            cone: if half_angle >= PI { [-2.0, 1.0] } else { [edge, 1.0 / (core - edge).max(1e-5)] },
            is_textured: lamp.image.is_some(),
        };
        let modulation = shadow.map_or(Modulation::None, |it| Modulation::Shadow(it.row));
        self.out.set_material(Material {
            modulation,
            blend: Blend::Add,
            ..Material::new(Texture::Page(source.page), shader)
        });
        self.out.push(quad);
        Some(())
    }
}
