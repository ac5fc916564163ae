//! The projection: which way is up, and where each place of the world lies in the screen's plane.

use glam::{DVec2, DVec3, dvec2, dvec3};

/// The direction from which a game is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Perspective {
    /// Seen from above. Height lifts things up the screen.
    #[default]
    TopDown,
    /// Seen from the side. Up is towards the top of the screen, and `z` means nothing.
    Side,
    /// Seen from above a corner: x goes down to the right, and y down to the left.
    Isometric,
}

/// A perspective with a scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The direction from which the game is seen.
    pub perspective: Perspective,
    /// The size of the box around a tile on the screen.
    pub tile: DVec2,
}

impl Default for Projection {
    fn default() -> Self {
        Self { perspective: Perspective::TopDown, tile: DVec2::splat(16.0) }
    }
}

impl Projection {
    /// The identity projection, in which each position is its own point of the screen's plane.
    pub const FLAT: Self = Self { perspective: Perspective::Side, tile: DVec2::ONE };

    /// World pixels per tile, along every axis. Tiled measures an isometric map's ground in the same way.
    pub fn unit(self) -> f64 {
        self.tile.y
    }

    /// Whether the game is seen from above a corner.
    pub fn is_isometric(self) -> bool {
        self.perspective == Perspective::Isometric
    }

    /// Where a place is in the screen's plane, which the camera moves over.
    #[inline]
    pub fn project(self, DVec3 { x, y, z }: DVec3) -> DVec2 {
        match self.perspective {
            Perspective::TopDown => dvec2(x, y - z),
            Perspective::Side => dvec2(x, y),
            Perspective::Isometric => dvec2((x - y) * self.tile.x / self.tile.y / 2.0, (x + y) / 2.0 - z),
        }
    }

    /// The point of the ground that a point of the screen's plane shows.
    pub fn unproject(self, point: DVec2) -> DVec2 {
        let across = point.x * self.tile.y / self.tile.x;
        if self.is_isometric() { dvec2(point.y + across, point.y - across) } else { point }
    }

    /// The half width and half height of a circle on the ground, for a radius of 1.
    pub fn ellipse(self) -> DVec2 {
        if self.is_isometric() { self.tile / self.tile.y * std::f64::consts::FRAC_1_SQRT_2 } else { DVec2::ONE }
    }

    /// The angle on the ground that points to the right of the screen.
    pub fn yaw(self) -> f64 {
        if self.is_isometric() { -std::f64::consts::FRAC_PI_4 } else { 0.0 }
    }

    /// A place or a step on the axes that solids and movers use in every perspective: two along the ground, then up.
    pub fn upright(self, it: DVec3) -> DVec3 {
        if self.perspective == Perspective::Side { dvec3(it.x, 0.0, -it.y) } else { it }
    }

    /// The inverse of [`upright`](Self::upright).
    pub fn from_upright(self, it: DVec3) -> DVec3 {
        // Adding zero keeps -0.0 from scripts.
        (if self.perspective == Perspective::Side { dvec3(it.x, -it.z, 0.0) } else { it }) + 0.0
    }

    /// The part of the world's x and y that an upright region covers.
    #[inline]
    pub fn bounds_of(self, region: crate::Region) -> crate::Bounds {
        crate::Bounds::around(region.map(|it| self.from_upright(it).truncate()))
    }

    /// A thing's depth-sorting key, where the greater is in front. `front` is the nearest corner of its footprint.
    ///
    /// An isometric scene is drawn by rows of cells, each from its lowest thing up. A thing goes with the nearest cell
    /// that it stands on, so no floor covers its feet, and a wall in that row covers it only if the wall is higher.
    #[inline]
    pub fn depth(self, front: DVec3) -> f64 {
        const HIGHEST: f64 = 4000.0;
        if !self.is_isometric() {
            return front.y;
        }
        let cell = (front.truncate() - 0.01) / self.unit();
        let row = cell.floor().element_sum();
        let within = (cell - cell.floor()).element_sum();
        row * 4.0 * HIGHEST + front.z.clamp(-HIGHEST, HIGHEST) + within / 8.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_isometric_cell_is_its_tiles_diamond() {
        let projection = Projection { perspective: Perspective::Isometric, tile: dvec2(48.0, 16.0) };
        for (place, point) in [([16.0, 0.0], [24.0, 8.0]), ([0.0, 16.0], [-24.0, 8.0]), ([16.0, 16.0], [0.0, 16.0])] {
            assert_eq!(projection.project(DVec2::from(place).extend(5.0)), DVec2::from(point) - dvec2(0.0, 5.0));
            assert_eq!(projection.unproject(point.into()), place.into());
        }
        assert!(
            projection
                .project(DVec2::from_angle(projection.yaw()).extend(0.0))
                .abs_diff_eq(projection.ellipse() * DVec2::X, 1e-9)
        );
    }
}
