//! Drawing shapes and gradients.

use glam::DVec2;
use runewheel_draw::{Area, FillRule, Gradient, Primitive, Ramp, Rect, path};
use runewheel_vm::Color;

use crate::bind::{Canvas, Registry};
use crate::sim::{nearest_pixel, single};

impl Canvas<'_> {
    /// Draws a filled rectangle.
    #[doc(alias = "draw_rect")]
    pub fn rect(&mut self, top_left: DVec2, size: DVec2, color: Color) {
        let (frame, draw_state) = self.styled();
        frame.rect(
            draw_state.order,
            draw_state.transform.show(top_left.extend(0.0)),
            single(size * draw_state.transform.zoom.factor()),
            color.0,
        );
        self.pay(size.element_product(), 1.0);
    }

    /// Draws a bar that is filled from the left by a share from 0 to 1, on a darker one.
    #[doc(alias = "draw_bar")]
    pub fn bar(&mut self, top_left: DVec2, size: DVec2, share: f64, color: Color) {
        let Color([r, g, b, a]) = color;
        self.rect(top_left, size, Color([r / 4, g / 4, b / 4, a]));
        // What is not quite empty never looks it.
        self.rect(top_left, size.with_x((size.x * share.clamp(0.0, 1.0)).ceil().min(size.x)), color);
    }

    /// Draws a line of some width.
    #[doc(alias = "draw_line")]
    pub fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color) {
        let (frame, draw_state) = self.styled();
        frame.line(
            draw_state.order,
            [from, to].map(|end| draw_state.transform.show(end.extend(0.0))),
            (width * draw_state.transform.zoom.factor()) as f32,
            color.0,
        );
        let seen = draw_state.transform.projection.project((to - from).extend(0.0));
        let rows = self.rows(seen.y.abs() + width);
        self.pay(from.distance(to) * width, rows);
    }

    /// Draws a filled circle.
    #[doc(alias = "draw_circle")]
    pub fn circle(&mut self, center: DVec2, radius: f64, color: Color) {
        self.ring(center, radius, radius, color);
    }

    /// Draws a ring that is so thick inwards from its radius.
    pub fn ring(&mut self, center: DVec2, radius: f64, thickness: f64, color: Color) {
        let transform = self.draw_state().transform;
        let rows = self.rows(2.0 * radius);
        self.add(
            transform.circle(center.extend(0.0), [radius, thickness], color.0),
            4.0 * radius * thickness.min(radius),
            2.0 * rows,
        );
    }

    /// Draws a filled polygon of up to 4,096 corners. It may be concave, and cross itself.
    #[track_caller]
    #[doc(alias = "draw_polygon")]
    pub fn polygon(&mut self, corners: &[DVec2], color: Color) {
        if self.allows("a polygon", corners.len()) {
            let placed = self.placed(corners);
            self.fill(&placed, FillRule::EvenOdd, color);
        }
    }

    /// Draws a line of some width through up to 4,096 points, with round joints and ends.
    #[track_caller]
    #[doc(alias = "draw_polyline")]
    pub fn polyline(&mut self, points: &[DVec2], width: f64, color: Color) {
        if self.allows("a polyline", points.len()) {
            let (points, scale) = (self.placed(points), self.local_scale());
            let (frame, draw_state) = self.styled();
            let outline = frame.stroke(&points, width * draw_state.transform.zoom.factor(), scale);
            self.fill(&outline, FillRule::NonZero, color);
        }
    }

    /// Draws the part of a ring between two angles, so thick inwards from its radius. As thick as that, it is a sector.
    #[doc(alias = "draw_arc")]
    pub fn arc(&mut self, center: DVec2, radius: f64, thickness: f64, angles: (f64, f64), color: Color) {
        let scale = self.local_scale() * self.draw_state().transform.zoom.factor();
        let placed = self.placed(&path::arc(center, radius, thickness, angles.into(), scale));
        self.fill(&placed, FillRule::NonZero, color);
    }

    /// Draws a rectangle with round corners. With a thickness, it is a frame that is so thick inwards.
    #[doc(alias = "draw_rounded_rect")]
    pub fn rounded_rect(&mut self, top_left: DVec2, size: DVec2, radius: f64, thickness: Option<f64>, color: Color) {
        let (zoom, mut area) = (self.draw_state().transform.zoom.factor(), self.area(top_left, size));
        if self.styled().0.is_snapping() {
            area = Area { min: nearest_pixel(area.min), max: nearest_pixel(area.max) };
        }
        let thickness = thickness.map_or(area.size().max_element(), |it| it * zoom);
        let outline = path::rounded_rect(area, radius * zoom, thickness, self.local_scale());
        self.fill(&outline, FillRule::NonZero, color);
    }

    /// Fills a rectangle with a colour that passes into another along an angle, at which 0 is from left to right.
    #[doc(alias = "draw_gradient")]
    pub fn gradient(&mut self, top_left: DVec2, size: DVec2, colors: (Color, Color), angle: f64) {
        // The corners that are first and last along the angle have the two colours.
        let slope = DVec2::from_angle(angle) * size;
        let area = self.area(top_left, size);
        self.shade(area, colors, Ramp::Linear(single(slope / slope.abs().element_sum())));
    }

    /// Fills a circle with a colour at its middle that passes into another at its edge.
    #[doc(alias = "draw_radial_gradient")]
    pub fn radial_gradient(&mut self, center: DVec2, radius: f64, colors: (Color, Color)) {
        let half = self.draw_state().transform.projection.ellipse() * radius;
        let Area { min, max } = self.area(center, half);
        self.shade(Area { min: 2.0 * min - max, max }, colors, Ramp::Radial);
    }

    fn shade(&mut self, area: Area, (Color(color), Color(end_color)): (Color, Color), ramp: Ramp) {
        let rect = Rect { top_left: single(area.min), size: single(area.size()), color };
        let zoom = self.draw_state().transform.zoom.factor();
        self.add(Primitive::Gradient(Gradient { rect, end_color, ramp }), (area.size() / zoom).element_product(), 4.0);
    }

    /// Where some points are on the screen, before any rotation or scale.
    fn placed(&mut self, points: &[DVec2]) -> Vec<DVec2> {
        let transform = self.draw_state().transform;
        points.iter().map(|it| transform.show(it.extend(0.0)).map(f64::from).into()).collect()
    }

    /// How much the handler's own scale enlarges things.
    fn local_scale(&mut self) -> f64 {
        self.draw_state().local.map_or(1.0, |it| it.x_axis.length().max(it.y_axis.length()))
    }

    fn fill(&mut self, placed: &[DVec2], rule: FillRule, color: Color) {
        let size =
            Area::around(placed.iter().copied()).size().max(DVec2::ZERO) / self.draw_state().transform.zoom.factor();
        // The work of a drawn outline goes with its length, but a polygon's every side may cross every row.
        let (rows, corners) = (self.rows(size.y), placed.len() as f64);
        let pieces = if rule == FillRule::NonZero { 2.0 * rows + corners } else { rows * (1.0 + corners / 8.0) };
        let placed = Vec::from_iter(placed.iter().map(|&it| single(it)));
        self.add(Primitive::Polygon(&placed, rule, color.0), size.element_product(), pieces);
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("draw_rect(top_left, size, color)", "Draws a filled rectangle.",
        |it: &mut Canvas, top_left, size, color| it.rect(top_left, size, color));
    registry.native("draw_bar(top_left, size, share, color)", "Draws a bar that is filled by a share from 0 to 1, as for health.",
        |it: &mut Canvas, top_left, size, share, color| it.bar(top_left, size, share, color));
    registry.native("draw_line(from, to, color)", "Draws a line that is 1 wide.",
        |it: &mut Canvas, from, to, color| it.line(from, to, 1.0, color));
    registry.native("draw_line(from, to, color, width)", "Draws a line of this width.",
        |it: &mut Canvas, from, to, color, width| it.line(from, to, width, color));
    registry.native("draw_circle(center, radius, color)", "Draws a filled circle.",
        |it: &mut Canvas, center, radius, color| it.circle(center, radius, color));
    registry.native("draw_circle(center, radius, color, thickness)", "Draws a ring that is so thick inwards from its radius.",
        |it: &mut Canvas, center, radius, color, thickness| it.ring(center, radius, thickness, color));
    registry.native("draw_polygon(corners, color)", "Draws a filled polygon of up to 4,096 corners. It may be concave.",
        |it: &mut Canvas, corners: Vec<DVec2>, color| it.polygon(&corners, color));
    registry.native("draw_polyline(points, color, width)", "Draws a line of this width through up to 4,096 points, with round joints and ends.",
        |it: &mut Canvas, points: Vec<DVec2>, color, width| it.polyline(&points, width, color));
    registry.native("draw_arc(center, radius, from, to, color)", "Draws the sector of a circle between two angles.",
        |it: &mut Canvas, center, radius, from, to, color| it.arc(center, radius, radius, (from, to), color));
    registry.native("draw_arc(center, radius, from, to, color, thickness)", "Draws the part of a ring between two angles, so thick inwards from its radius.",
        |it: &mut Canvas, center, radius, from, to, color, thickness| it.arc(center, radius, thickness, (from, to), color));
    registry.native("draw_rounded_rect(top_left, size, radius, color)", "Draws a filled rectangle with round corners.",
        |it: &mut Canvas, top_left, size, radius, color| it.rounded_rect(top_left, size, radius, None, color));
    registry.native("draw_rounded_rect(top_left, size, radius, color, thickness)", "Draws a frame with round corners, so thick inwards from its edge.",
        |it: &mut Canvas, top_left, size, radius, color, thickness| it.rounded_rect(top_left, size, radius, Some(thickness), color));
    registry.native("draw_gradient(top_left, size, top, bottom)", "Fills a rectangle with one color that passes into another from top to bottom.",
        |it: &mut Canvas, top_left, size, top, bottom| it.gradient(top_left, size, (top, bottom), std::f64::consts::FRAC_PI_2));
    registry.native("draw_gradient(top_left, size, from, to, angle)", "Fills a rectangle with one color that passes into another along an angle. At 0 that is from left to right.",
        |it: &mut Canvas, top_left, size, from, to, angle| it.gradient(top_left, size, (from, to), angle));
    registry.native("draw_radial_gradient(center, radius, inner, outer)", "Fills a circle with one color at its middle that passes into another at its edge.",
        |it: &mut Canvas, center, radius, inner, outer| it.radial_gradient(center, radius, (inner, outer)));
}
