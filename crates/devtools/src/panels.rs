//! The panels of a game's window: its actors and globals, its profile, its timeline and a console.

mod input;
mod inspector;
mod painter;
mod plain;
mod profile;
mod timeline;

use std::cell::RefCell;
use std::rc::Rc;

use egui::{CentralPanel, Color32, Context, Panel, Pos2, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};
use glam::{DVec2, DVec3};
use runewheel_content::Key;
use runewheel_draw::{Letterbox, Overlay};
use runewheel_session::{InteractiveSession, LogEntry, Session, Timings};
use runewheel_world::InputEvent;

use self::input::Input;
use self::inspector::Inspector;
use self::painter::Painter;
pub use self::plain::PlainPanels;
use self::timeline::Timeline;
use crate::console::Console;
use crate::{Clock, EditFile, Profiler};

const ACCENT: Color32 = Color32::from_rgb(255, 220, 90);
const ALARM: Color32 = Color32::from_rgb(255, 110, 100);
const COOL: Color32 = Color32::from_rgb(110, 180, 255);
/// How far from an actor's position a click picks it, in the screen's pixels.
const REACH: f64 = 24.0;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Actors,
    Globals,
    Profile,
}

/// The panels of one window. They show while the session's overlay is switched on.
pub struct Panels {
    context: Context,
    input: Input,
    painter: Painter,
    clock: Clock,
    tab: Tab,
    inspector: Inspector,
    timeline: Timeline,
    console: Console,
    profiler: Rc<RefCell<Profiler>>,
    /// The room that the panels have left to the game in the last frame.
    view: Rect,
}

/// Where the game's screen is among the panels.
#[derive(Clone, Copy)]
struct Stage {
    corner: Pos2,
    /// The points that a pixel of the screen takes.
    scale: f32,
}

impl Stage {
    fn place(self, session: &mut Session, place: DVec3) -> Pos2 {
        let on_screen = session.shown().shot().to_screen(place);
        self.corner + vec2(on_screen.x as f32, on_screen.y as f32) * self.scale
    }
}

impl Panels {
    /// Panels that show the costs of `profiler`, and write tuned values with `edit_file`.
    pub fn new(profiler: Rc<RefCell<Profiler>>, clock: Clock, edit_file: EditFile) -> Self {
        let context = Context::default();
        Painter::configure(&context);
        Self {
            context,
            input: Input::default(),
            painter: Painter::default(),
            clock,
            tab: Tab::Actors,
            inspector: Inspector::new(edit_file),
            timeline: Timeline::default(),
            console: Console::default(),
            profiler,
            view: Rect::EVERYTHING,
        }
    }

    /// Takes in something that the game has said just now.
    pub fn report(&mut self, session: &Session, entry: &LogEntry) {
        self.timeline.update(session);
        self.timeline.report(session.position(), entry);
        self.console.report(entry);
    }

    /// Follows the session, after each of its updates.
    pub fn update(&mut self, interactive: &mut InteractiveSession) {
        interactive.has_panels = true;
        self.timeline.update(&interactive.session);
        let is_shown = interactive.is_inspecting && self.tab == Tab::Profile;
        self.profiler.borrow_mut().follow(interactive, is_shown);
    }

    /// Whether one of the panels' text fields has the keyboard.
    pub fn is_typing(&self, interactive: &InteractiveSession) -> bool {
        interactive.is_inspecting && self.context.egui_wants_keyboard_input()
    }

    /// Notes where the pointer is, in the window's pixels.
    pub fn point(&mut self, pixel: [f64; 2]) {
        self.input.point(Pos2::new(pixel[0] as f32, pixel[1] as f32) / self.context.pixels_per_point());
    }

    /// Takes in a device's event, and tells whether that is for the panels alone.
    pub fn input(&mut self, event: &InputEvent<Key>, interactive: &InteractiveSession) -> bool {
        let is_over_panels = !self.view.contains(self.input.pointer);
        self.input.take(event, interactive.is_inspecting, [self.is_typing(interactive), is_over_panels])
    }

    /// Lays out the panels for a window of some pixels, with so many to a point, and acts on their input.
    pub fn frame(
        &mut self,
        interactive: &mut InteractiveSession,
        (window, scale): ([u32; 2], f32),
        timings: Timings,
    ) -> Option<Overlay> {
        interactive.has_panels = true;
        if !interactive.is_inspecting {
            self.input.forget();
            return None;
        }
        let input = self.input.gathered(window, scale, (self.clock)());
        let output = self.context.clone().run_ui(input, |ui| self.lay_out(ui, interactive, timings));
        Some(self.painter.paint(&self.context, output, self.view, window))
    }

    fn lay_out(&mut self, ui: &mut Ui, interactive: &mut InteractiveSession, timings: Timings) {
        let room = ui.available_size();
        Panel::right("side").default_size(300.0).size_range(180.0..=(room.x * 0.7).max(180.0)).show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                for (tab, name) in [(Tab::Actors, "Actors"), (Tab::Globals, "Globals"), (Tab::Profile, "Profile")] {
                    ui.selectable_value(&mut self.tab, tab, name);
                }
            });
            ui.separator();
            match self.tab {
                Tab::Actors => self.inspector.actors(ui, interactive, &mut self.console),
                Tab::Globals => self.inspector.globals(ui, &mut interactive.session, &mut self.console),
                Tab::Profile => profile::show(ui, &self.profiler.borrow(), &interactive.session, timings),
            }
            ui.take_available_space();
        });
        Panel::bottom("bottom").resizable(true).default_size(180.0).size_range(110.0..=(room.y * 0.7).max(110.0)).show(
            ui,
            |ui| {
                ui.add_space(4.0);
                self.timeline.show(ui, interactive);
                self.show_console(ui, interactive);
            },
        );
        CentralPanel::no_frame().show(ui, |ui| self.show_view(ui, interactive));
    }

    fn show_console(&mut self, ui: &mut Ui, interactive: &mut InteractiveSession) {
        ui.with_layout(egui::Layout::bottom_up(egui::Align::LEFT), |ui| {
            ui.add_space(4.0);
            let hint = if interactive.chosen.is_some() {
                "Spell, such as: actor.pos"
            } else {
                "Spell, such as: print(tick())"
            };
            let field = TextEdit::singleline(&mut self.console.line).code_editor().hint_text(hint).lock_focus(false);
            let field = ui.add(field.desired_width(f32::INFINITY));
            let is_pressed = |key| ui.input(|input| input.key_pressed(key));
            if field.lost_focus() && is_pressed(egui::Key::Enter) {
                self.console.submit(interactive);
                field.request_focus();
            } else if field.has_focus() && (is_pressed(egui::Key::ArrowUp) || is_pressed(egui::Key::ArrowDown)) {
                self.console.recall(is_pressed(egui::Key::ArrowUp));
            } else if std::mem::take(&mut interactive.wants_console) {
                field.request_focus();
            }
            ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| {
                let (lines, height) = (&self.console.lines, ui.text_style_height(&egui::TextStyle::Monospace));
                ui.spacing_mut().item_spacing.y = 0.0;
                let area = ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true);
                area.show_rows(ui, height, lines.len(), |ui, rows| {
                    for (line, is_error) in lines.range(rows) {
                        let color = if *is_error { ALARM } else { ui.visuals().text_color() };
                        ui.add(egui::Label::new(RichText::new(line).monospace().color(color)).extend());
                    }
                });
            });
        });
    }

    /// The room of the game's screen, in which a click picks an actor.
    fn show_view(&mut self, ui: &mut Ui, interactive: &mut InteractiveSession) {
        let response = ui.allocate_rect(ui.max_rect(), egui::Sense::click());
        self.view = response.rect;
        let (screen, scale) = (interactive.session.cartridge().manifest.size, ui.ctx().pixels_per_point());
        let [origin, size] = painter::pixels(self.view, scale);
        let Letterbox { corner, size } = Letterbox::new(screen, size, interactive.scaling());
        let corner = Pos2::new((origin[0] + corner[0]) as f32, (origin[1] + corner[1]) as f32) / scale;
        let stage = Stage { corner, scale: size[0] as f32 / screen[0] as f32 / scale };
        let game = interactive.session.shown();
        if let Some(point) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let (point, shot, world) = ((point - stage.corner) / stage.scale, game.shot(), game.world());
            let distance =
                |row| shot.to_screen(world.at(row).place()).distance(DVec2::new(point.x.into(), point.y.into()));
            let near = world.rows().filter(|&row| world.is_present(row) && distance(row) <= REACH);
            interactive.chosen = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).map(|row| world[row].id);
            self.tab = if interactive.chosen.is_some() { Tab::Actors } else { self.tab };
        }
        let Some(actor) = interactive.chosen else { return };
        self.timeline.draw_paths(ui, &mut interactive.session, actor, stage);
        let world = interactive.session.shown().world();
        if let Some(place) = world.row(actor).map(|row| world.at(row).place()) {
            let mark = Rect::from_center_size(
                stage.place(&mut interactive.session, place),
                egui::Vec2::splat(20.0 * stage.scale.max(1.0)),
            );
            ui.painter().rect_stroke(mark, 0.0, (2.0, ACCENT), egui::StrokeKind::Outside);
        }
    }
}
