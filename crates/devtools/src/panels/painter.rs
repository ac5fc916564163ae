//! egui's triangles as the quads that every renderer draws. Nearly all come in pairs that are a box or a letter.

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{Color32, Context, CornerRadius, FullOutput, Rect, Shadow, TextureId};
use runewheel_draw::{Overlay, Page, Pixmap, Quad};

pub(super) struct Painter {
    /// egui's letters, with the white texel that all else is drawn from.
    image: Pixmap,
    page: Page,
}

impl Default for Painter {
    fn default() -> Self {
        let image = Pixmap::filled([1, 1], [255; 4]);
        Self { page: Page::private(&image), image }
    }
}

/// The top left pixel and the size of a box of points. It is never empty.
pub(super) fn pixels(area: Rect, scale: f32) -> [[u32; 2]; 2] {
    let [min, max] = [area.min, area.max].map(|it| [it.x, it.y].map(|it| (it * scale).round() as u32));
    [min, [0, 1].map(|axis| max[axis].saturating_sub(min[axis]).max(1))]
}

impl Painter {
    /// Gives egui a style that is made of boxes: no round corners, shadows or soft edges.
    pub(super) fn configure(context: &Context) {
        context.set_theme(egui::Theme::Dark);
        context.tessellation_options_mut(|options| options.feathering = false);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.global_style_mut(|style| {
            let (visuals, square) = (&mut style.visuals, CornerRadius::ZERO);
            let widgets = &mut visuals.widgets;
            for widget in [
                &mut widgets.noninteractive,
                &mut widgets.inactive,
                &mut widgets.hovered,
                &mut widgets.active,
                &mut widgets.open,
            ] {
                widget.corner_radius = square;
            }
            widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
            widgets.inactive.fg_stroke.color = Color32::from_gray(225);
            (visuals.menu_corner_radius, visuals.window_corner_radius, visuals.popup_shadow) =
                (square, square, Shadow::NONE);
            style.spacing.scroll =
                egui::style::ScrollStyle { fade: Default::default(), ..egui::style::ScrollStyle::solid() };
            style.spacing.scroll.fade.strength = 0.0;
            style.interaction.selectable_labels = false;
        });
    }

    /// The overlay of a window, in which the game has the box `view`.
    pub(super) fn paint(&mut self, context: &Context, mut output: FullOutput, view: Rect, window: [u32; 2]) -> Overlay {
        for change in output.textures_delta.set.remove(&TextureId::default()).into_iter().flatten() {
            let ImageData::Color(image) = &change.image;
            let texels = image.pixels().iter().map(Color32::to_srgba_unmultiplied).collect();
            let image = Pixmap::from_pixels(image.resolution().map(|side| side as u32), texels);
            match change.pos {
                Some(corner) => self.image.paste(&image, corner.map(|it| it as u32)),
                None => self.image = image,
            }
            self.page = Page::private(&self.image);
        }
        output.textures_delta.clear();
        let (scale, mut quads) = (output.pixels_per_point, Vec::new());
        let all = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(window[0] as f32, window[1] as f32));
        for clipped in context.tessellate(output.shapes, scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let clip = (clipped.clip_rect * scale).intersect(all);
            let vertex = |&index: &u32| mesh.vertices[index as usize];
            let vertices =
                Vec::from_iter(mesh.indices.iter().map(vertex).map(|it| Vertex { pos: it.pos * scale, ..it }));
            let mut rest = &vertices[..];
            while let Some(triangle) = rest.first_chunk::<3>() {
                match rest.first_chunk::<6>().and_then(as_box) {
                    Some((area, source)) => {
                        quads.extend(self.quad(area, source, triangle[0].color, clip));
                        rest = &rest[6..];
                    }
                    None => {
                        let source = Rect::from_pos(triangle[0].uv);
                        quads.extend(
                            rows(triangle, clip).filter_map(|row| self.quad(row, source, triangle[0].color, clip)),
                        );
                        rest = &rest[3..];
                    }
                }
            }
        }
        let [corner, size] = pixels(view, scale);
        let corner = [0, 1].map(|axis| corner[axis].min(window[axis] - 1));
        Overlay {
            view: [corner, [0, 1].map(|axis| size[axis].min(window[axis] - corner[axis]))],
            page: self.page.clone(),
            quads,
        }
    }

    /// The quad that shows a part of the image, which is given in shares of that, in a box of pixels.
    fn quad(&self, area: Rect, source: Rect, color: Color32, clip: Rect) -> Option<Quad> {
        let shown = area.intersect(clip);
        let [min, max] = [shown.min, shown.max].map(|it| [it.x, it.y].map(|it| it.round() as i16));
        let size = self.image.size();
        let texels = egui::vec2(size[0] as f32, size[1] as f32);
        let step = source.size() * texels / area.size();
        let first = egui::pos2(min[0].into(), min[1].into()) + egui::Vec2::splat(0.5);
        let origin = source.min.to_vec2() * texels + (first - area.min) * step;
        (min[0] < max[0] && min[1] < max[1] && color.a() > 0).then(|| Quad {
            min,
            max,
            corner: [0; 2],
            size: size.map(|side| side as u16),
            origin: origin.max(egui::Vec2::splat(0.5)).into(),
            step_x: [step.x, 0.0],
            step_y: [0.0, step.y],
            tint: color.to_srgba_unmultiplied(),
        })
    }
}

/// The upright box that two triangles make, if they do, and its part of the image.
fn as_box(vertices: &[Vertex; 6]) -> Option<(Rect, Rect)> {
    let area = Rect::from_points(&vertices.map(|it| it.pos));
    let corners = [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom()];
    let bit = |it: &Vertex| corners.iter().position(|&corner| corner == it.pos).map(|at| 1u8 << at);
    let [first, second] =
        [&vertices[..3], &vertices[3..]].map(|half| half.iter().try_fold(0, |all, it| Some(all | bit(it)?)));
    // Each lacks one corner, and those are opposite.
    let is_box = [0b0101, 0b1010].contains(&(first? ^ second?)) && first?.count_ones() == 3;
    (is_box && vertices[0].color == vertices[3].color).then(|| (area, Rect::from_points(&vertices.map(|it| it.uv))))
}

/// The part of each row of pixels within a clip that a triangle covers.
fn rows(triangle: &[Vertex; 3], clip: Rect) -> impl Iterator<Item = Rect> {
    let corners = triangle.map(|it| it.pos);
    let area = Rect::from_points(&corners).intersect(clip);
    (area.top().round() as i32..area.bottom().round() as i32).filter_map(move |row| {
        let y = row as f32 + 0.5;
        let edges = (0..3).map(|at| (corners[at], corners[(at + 1) % 3])).filter(|(a, b)| (a.y <= y) != (b.y <= y));
        let mut crossings = edges.map(|(a, b)| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x));
        let (a, b) = crossings.next().zip(crossings.next())?;
        Some(Rect::from_x_y_ranges(a.min(b)..=a.max(b), y - 0.5..=y + 0.5))
    })
}
