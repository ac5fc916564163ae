//! Lowers a draw list to a frame. All placing, rounding and clipping happens here, once, so renderers cannot disagree.
//!
//! The screen is drawn on a grid of cells. In smooth art a cell is a pixel of the window. In pixel art it is a logical
//! pixel, which takes a square of the target's pixels where something lies between two cells.

mod derived;
mod effects;
mod images;
mod lights;
mod overlay;
mod recorder;
mod resident;
mod scanline;
mod seams;
mod shadows;
mod shapes;
mod snapped;
mod text;

use glam::{DAffine2, DVec2};

use self::derived::DerivedImages;
use self::recorder::Recorder;
use self::resident::ResidentPages;
use self::snapped::{PlainLook, snap};
use crate::color::{CLEAR, Rgba, WHITE};
use crate::{
    Area, Art, Atlas, CanvasGroupId, DEEPEST_GROUP, DrawList, Effect, Frame, Letterbox, Material, Modulation,
    Primitive, Quad, Rect, Shader, Style, Texels, Texture, blend,
};

const BLACK: Rgba = [0, 0, 0, 255];

pub use self::overlay::Overlay;

/// What a frame is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    /// The screen at its logical size, as translucent as its background.
    Screen,
    /// A window of this size, in which the screen is shown over black. No side may be zero.
    Window([u32; 2]),
}

/// What will execute a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Processor {
    /// The rasteriser.
    #[default]
    Cpu,
    /// A GPU. It is allowed more pixels, and its output is written only by the last pass.
    Gpu,
    /// A terminal's glyphs. They look at few of a quad's pixels, and meter those themselves.
    Glyphs,
}

/// Makes frames of draw lists. It keeps its memory, and the images that it has derived, from one to the next.
#[derive(Default)]
pub struct FrameBuilder {
    recorder: Recorder,
    derived: DerivedImages,
    resident: ResidentPages,
    /// Whether pixel art has ever needed more pixels than cells. It keeps them, so that targets keep their sizes.
    needs_fine_pixels: bool,
    /// What is drawn over a window, until that is changed.
    pub overlay: Option<Overlay>,
}

/// The cells that the screen is drawn on.
#[derive(Clone, Copy)]
struct Grid {
    cells: [u32; 2],
    /// The side of a cell, in a target's pixels.
    grain: u16,
    /// The cells to a logical pixel.
    scale: DVec2,
}

impl Grid {
    fn new(list: &DrawList, cells: [u32; 2], grain: u32) -> Self {
        Self { cells, grain: grain as u16, scale: DVec2::from(cells.map(f64::from)) / list.screen().size() }
    }

    fn pixels(self) -> [u32; 2] {
        self.cells.map(|side| side * u32::from(self.grain))
    }

    /// The cells that a shift may bring into sight past the edge of an area.
    fn margin(self) -> f64 {
        if self.grain > 1 { Style::MARGIN } else { 0.0 }
    }

    /// The whole cells of an area of the screen.
    fn cells_of(self, Area { min, max }: Area) -> Area {
        let [min, max] = [min, max].map(|it| (it * self.scale).map(snap));
        Area { min, max }
    }
}

/// A style, as it works out on a grid.
#[derive(Clone, Copy)]
struct Pen {
    /// The cells that may be drawn on.
    bounds: Area,
    /// From a primitive's coordinates to cells, unless it is snapped to them.
    transform: Option<DAffine2>,
    /// The material, but for its texture and its shader.
    material: Material,
}

/// The lowering of one draw list.
struct Lowering<'a> {
    list: &'a DrawList,
    atlas: &'a Atlas,
    derived: &'a mut DerivedImages,
    out: &'a mut Recorder,
    grid: Grid,
    is_smooth: bool,
    /// For each lighting, the target that holds its light.
    light_maps: Vec<u32>,
    /// For each look, what places its sprites quickly, if they are plain.
    plain_looks: Vec<Option<PlainLook>>,
}

impl FrameBuilder {
    /// Says what will execute the frames that follow. At first it is the CPU.
    pub fn set_processor(&mut self, processor: Processor) {
        self.recorder.processor = processor;
    }

    /// The frame of a sorted draw list.
    pub fn build<'a>(&'a mut self, list: &DrawList, atlas: &'a Atlas, output: Output) -> Frame<'a> {
        let (window, background) = match output {
            Output::Screen => (list.size(), list.background()),
            Output::Window(size) => (size, blend(BLACK, list.background())),
        };
        let has_overlay = self.overlay.is_some();
        let letterbox = self.letterbox(list.size(), window, list.scaling);
        self.needs_fine_pixels |= list.styles.iter().any(|style| style.shift != [0.0; 2])
            || list.effects().any(|effect| matches!(effect, Effect::Shockwave { .. } | Effect::Crt { .. }));
        let whole_scale = (letterbox.size[0] / list.size()[0]).min(letterbox.size[1] / list.size()[1]);
        let grid = match list.art {
            Art::Smooth => Grid::new(list, letterbox.size, 1),
            Art::Pixel => Grid::new(list, list.size(), if self.needs_fine_pixels { whole_scale.max(1) } else { 1 }),
        };

        let mut lowering = self.begin(list, atlas, grid, list.art == Art::Smooth);
        lowering.plain_looks = PlainLook::of_all(list, atlas);
        lowering.draw_light_maps();
        let screen = lowering.screen(background);
        if lowering.out.processor == Processor::Gpu || grid.pixels() != window || has_overlay {
            lowering.present(screen, &letterbox, window);
        }
        let derived = self.derived.pages();
        self.overlay.iter().for_each(|it| it.record(atlas.pages().len() + derived.len(), &mut self.recorder));
        Frame {
            overlay: self.overlay.as_ref().map(|it| &it.page),
            ..self.recorder.finish(atlas, derived, &mut self.resident)
        }
    }

    /// The part of a window that shows a screen.
    pub fn letterbox(&self, screen: [u32; 2], window: [u32; 2], scaling: crate::Scaling) -> Letterbox {
        self.overlay
            .as_ref()
            .map_or_else(|| Letterbox::new(screen, window, scaling), |it| it.letterbox(screen, scaling))
    }

    /// The frame of one primitive of a draw list, as unlit pixel art at the logical size.
    pub fn build_one<'a>(
        &'a mut self,
        list: &DrawList,
        atlas: &'a Atlas,
        (primitive, style): (Primitive<'_>, &Style),
    ) -> Frame<'a> {
        let mut lowering = self.begin(list, atlas, Grid::new(list, list.size(), 1), false);
        let target = lowering.out.target(list.size());
        lowering.out.begin_pass(target, Some(CLEAR));
        lowering.primitive(primitive, &lowering.pen(style, list.screen()), false);
        self.recorder.finish(atlas, self.derived.pages(), &mut self.resident)
    }

    fn begin<'a>(&'a mut self, list: &'a DrawList, atlas: &'a Atlas, grid: Grid, is_smooth: bool) -> Lowering<'a> {
        let Self { recorder: out, derived, .. } = self;
        out.clear();
        derived.make_room();
        Lowering { list, atlas, derived, out, grid, is_smooth, light_maps: Vec::new(), plain_looks: Vec::new() }
    }
}

impl Lowering<'_> {
    /// Draws the screen, and gives the target that holds it.
    fn screen(&mut self, background: Rgba) -> u32 {
        let target = self.out.target(self.grid.pixels());
        let bounds = self.grid.cells_of(self.list.screen()).grown(self.grid.margin());
        let lighting = self.list.background_lighting;
        self.out.begin_pass(target, Some(if lighting.is_some() { CLEAR } else { background }));
        if lighting.is_some() {
            let rect = Rect { top_left: [0.0; 2], size: self.list.size().map(|it| it as f32), color: background };
            self.out.next_share();
            self.rect(&rect, &self.pen(&Style { lighting, ..Style::default() }, bounds), true);
        }
        self.entries(CanvasGroupId::SCREEN, bounds, 0);
        self.out.current_target()
    }

    /// Draws a group's primitives within some cells. `depth` is how many groups it lies in.
    fn entries(&mut self, group: CanvasGroupId, bounds: Area, depth: usize) {
        let list = self.list;
        let entries = &list[group].entries[..];
        let adjoins = if self.is_smooth { seams::adjoining(list, self.atlas, entries) } else { Vec::new() };
        let (mut style, mut pen) = (0, self.pen(&list.styles[0], bounds));
        let (mut at, mut order) = (0, None);
        while let Some(entry) = entries.get(at) {
            if depth == 0 && order.replace(entry.order) != Some(entry.order) {
                self.out.next_share();
            }
            let (primitive, its_style) = list.primitive(entry);
            if its_style != style {
                (style, pen) = (its_style, self.pen(&list.styles[its_style as usize], bounds));
            }
            if self.plain_looks.get(entry.at as usize).is_some_and(Option::is_some) {
                at += self.plain_sprites(&entries[at..], &pen);
                continue;
            }
            match primitive {
                Primitive::Group(inner) if depth < DEEPEST_GROUP => self.group(inner, &pen, depth + 1),
                Primitive::Effect(effect) if depth == 0 => self.effect(effect),
                _ => self.primitive(primitive, &pen, adjoins.get(at) == Some(&true)),
            }
            at += 1;
        }
    }

    /// Draws a primitive that needs no pass of its own. If it `adjoins` another, its edges are hard.
    fn primitive(&mut self, primitive: Primitive<'_>, pen: &Pen, adjoins: bool) {
        match primitive {
            _ if pen.bounds.is_empty() || self.out.is_spent() => {}
            Primitive::DrawnImage(sprite) => self.sprite(&sprite, pen, adjoins),
            Primitive::TileSprite(tile) => self.tile(&tile, pen),
            Primitive::Patch(patch) => self.patch(&patch, pen),
            Primitive::Triangles(corners, image, tint) => self.triangles(corners, image, tint, pen),
            Primitive::Rect(rect) => self.rect(&rect, pen, adjoins),
            Primitive::Gradient(gradient) => self.gradient(&gradient, pen, adjoins),
            Primitive::Circle(circle) => self.circle(&circle, pen),
            Primitive::Polygon(corners, rule, color) => {
                self.polygon(corners.iter().map(|it| it.map(f64::from).into()), rule, color, pen);
            }
            Primitive::Text(string, text) => self.text(string, &text, pen),
            Primitive::Group(_) | Primitive::Effect(_) => {}
        }
    }

    fn pen(&self, style: &Style, bounds: Area) -> Pen {
        let Grid { grain, scale, .. } = self.grid;
        let transform = style.transform.or(self.is_smooth.then_some(DAffine2::IDENTITY));
        let light_map = style.lighting.and_then(|id| self.light_maps.get(usize::from(id.0)));
        let to_pixels = |shift: f32| snap(f64::from(shift).clamp(-Style::MARGIN, Style::MARGIN) * f64::from(grain));
        Pen {
            bounds: style.clip.map_or(bounds, |clip| self.grid.cells_of(clip).within(bounds)),
            transform: transform.map(|it| DAffine2::from_scale(scale) * it),
            material: Material {
                flash: style.flash,
                modulation: light_map.map_or(Modulation::None, |&it| Modulation::Light(it)),
                blend: style.blend,
                grain,
                shift: if grain > 1 { style.shift.map(|it| to_pixels(it) as i16) } else { [0; 2] },
                ..Material::new(Texture::Page(0), Shader::Nearest)
            },
        }
    }

    /// Draws a group on a target of its own, and lays that on the current one.
    fn group(&mut self, id: CanvasGroupId, pen: &Pen, depth: usize) {
        let group = &self.list[id];
        if group.entries.is_empty() || group.opacity == 0 || pen.bounds.is_empty() || !self.out.afford_passes(3) {
            return;
        }
        let (outer, size, grain) = (self.out.current_target(), self.grid.pixels(), f64::from(self.grid.grain));
        let whole = Area::new(DVec2::ZERO, size.map(f64::from).into());
        let bounds = pen.bounds.grown(self.grid.margin());
        let mut draw = |id| {
            let target = self.out.target(size);
            let pass = self.out.begin_pass(target, Some(CLEAR));
            self.entries(id, bounds, depth);
            (target, pass)
        };
        let ((target, pass), mask) = (draw(id), group.mask.map(draw));
        let shift = DVec2::from(pen.material.shift.map(f64::from));
        let clip = Area { min: pen.bounds.min * grain + shift, max: pen.bounds.max * grain + shift };
        let area = self.out.area_drawn(pass).within(clip).within(whole);
        [pass].into_iter().chain(mask.map(|it| it.1)).for_each(|pass| self.out.clear_only(pass, area));

        self.out.begin_pass(outer, None);
        let modulation = mask.map_or(Modulation::None, |it| Modulation::Mask(it.0));
        let material = Material::new(Texture::Target(target), Shader::Nearest);
        self.out.set_material(Material { modulation, blend: pen.material.blend, ..material });
        let quad = Quad::placed(
            self.out.texels_of(target),
            DAffine2::IDENTITY,
            0.0,
            0.0,
            area,
            [255, 255, 255, group.opacity],
        );
        quad.into_iter().for_each(|quad| self.out.push_anyway(quad));
        [target].into_iter().chain(mask.map(|it| it.0)).for_each(|target| self.out.release(target));
    }

    /// Scales the screen onto a window.
    fn present(&mut self, mut screen: u32, letterbox: &Letterbox, window: [u32; 2]) {
        while self.out.size_of(screen)[0] > 2 * letterbox.size[0] {
            screen = self.halved(screen);
        }
        let output = self.out.new_target(window);
        self.out.begin_pass(output, Some(BLACK));
        let area = Area::new(letterbox.corner.map(f64::from).into(), letterbox.size.map(f64::from).into());
        let size = self.out.size_of(screen);
        let is_whole = (0..2).all(|axis| letterbox.size[axis].is_multiple_of(size[axis]));
        let shader = if is_whole { Shader::Nearest } else { Shader::Filtered { is_sharp: true, is_soft: false } };
        self.stretch(Material::new(Texture::Target(screen), shader), screen, area);
    }

    /// Draws all of a target over some cells of the current one, whatever work is left.
    fn stretch(&mut self, material: Material, source: u32, area: Area) {
        let source = self.out.texels_of(source);
        self.out.set_material(material);
        let quad = Quad::placed(source, source.onto(area), 0.0, 0.0, area, WHITE);
        quad.into_iter().for_each(|quad| self.out.push_anyway(quad));
    }

    /// Adds a quad, if there is one.
    #[inline]
    fn emit(&mut self, pen: &Pen, source: Texels, shader: Shader, quad: Option<Quad>) {
        match quad {
            Some(quad) if self.atlas.is_in_pieces(source.page) => self.emit_pieces(pen, source, shader, quad),
            Some(quad) => {
                self.out.set_material(Material { texture: Texture::Page(source.page), shader, ..pen.material });
                self.out.push(quad);
            }
            None => {}
        }
    }

    /// Draws a quad once for each piece of a long image that it shows.
    #[cold]
    fn emit_pieces(&mut self, pen: &Pen, source: Texels, shader: Shader, quad: Quad) {
        let corners = [[0, 0], [1, 0], [0, 1], [1, 1]];
        let ends = [quad.min.map(i32::from), quad.max.map(|it| i32::from(it) - 1)];
        let places = corners.map(|[x, y]| quad.place([ends[x][0], ends[y][1]]));
        let shader = match shader {
            // Soft edges would show as seams.
            Shader::Filtered { is_sharp, .. } if self.atlas.pieces(source).count() > 1 => {
                Shader::Filtered { is_sharp, is_soft: false }
            }
            _ => shader,
        };
        for (piece, offset) in self.atlas.pieces(source) {
            let is_seen = (0..2).all(|axis| {
                let [start, end] = [offset[axis], offset[axis] + piece.size[axis]].map(f32::from);
                places.iter().any(|it| it[axis] >= start) && places.iter().any(|it| it[axis] < end)
            });
            let origin = [0, 1].map(|axis| quad.origin[axis] - f32::from(offset[axis]));
            self.emit(
                pen,
                piece,
                shader,
                is_seen.then_some(Quad { corner: piece.corner, size: piece.size, origin, ..quad }),
            );
        }
    }
}

impl Texels {
    fn extent(self) -> DVec2 {
        self.size.map(f64::from).into()
    }

    /// The transform that stretches these texels over an area.
    fn onto(self, area: Area) -> DAffine2 {
        DAffine2::from_translation(area.min) * DAffine2::from_scale(area.size() / self.extent())
    }
}

impl Quad {
    /// The quad of texels that a transform brings onto the cells, if any of it lies within the bounds. It takes the
    /// cells whose middles are within `reach` of the texels, and looks up each `lean` right of and below its middle.
    fn placed(source: Texels, to_cells: DAffine2, reach: f64, lean: f64, bounds: Area, tint: Rgba) -> Option<Self> {
        let area = Area::new(DVec2::ZERO, source.extent()).transformed(to_cells).grown(reach);
        let [min, max] = [area.min, area.max].map(|edge| (edge - 0.5 - snapped::LEAN).ceil());
        let cells = Some(Area { min, max }).filter(|it| !it.is_empty())?;
        Self::spanning(source, to_cells.inverse(), lean, cells.within(bounds), tint)
    }

    /// The quad of some whole cells, given the transform from cells to texels.
    fn spanning(source: Texels, to_texels: DAffine2, lean: f64, cells: Area, tint: Rgba) -> Option<Self> {
        // A GPU must be able to square each number. What has larger ones is too thin to be seen.
        const LARGEST: f64 = 1e12;
        let numbers = [to_texels.transform_point2(cells.min + 0.5 + lean), to_texels.x_axis, to_texels.y_axis];
        let [origin, step_x, step_y] = numbers.map(|it| it.to_array().map(|it| it as f32));
        let [min, max] = [cells.min, cells.max].map(|it| it.to_array().map(|it| it as i16));
        (!cells.is_empty() && numbers.iter().all(|it| it.abs().cmplt(DVec2::splat(LARGEST)).all())).then_some(Self {
            min,
            max,
            corner: source.corner,
            size: source.size,
            origin,
            step_x,
            step_y,
            tint,
        })
    }
}
