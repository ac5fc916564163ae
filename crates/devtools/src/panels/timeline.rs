//! The past as a bar to scrub, with a mark for each fault, print and edit. After an edit in the past it compares two takes.

use std::collections::VecDeque;

use egui::{Button, Color32, Rect, Sense, Shape, Ui, pos2, vec2};
use glam::DVec3;
use runewheel_session::{DebugKey, InteractiveSession, LogEntry, Session};
use runewheel_world::ActorId;

use super::{ACCENT, ALARM, COOL, Stage};

/// The most marks that are kept.
const MOST_MARKS: usize = 4000;
/// How near a mark the pointer must be to show its text, in points.
const NEAR: f32 = 4.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    Print,
    Edit,
    Fault,
}

struct Mark {
    position: u64,
    kind: Kind,
    text: String,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The marks, in the order of their positions.
    marks: VecDeque<Mark>,
    /// The session's count of edits, and the end of its history, at the last update.
    seen: (u64, u64),
    /// An actor's path before the last edit in the past and after it, with the count of edits that those are for.
    paths: Option<(ActorId, u64, [Vec<DVec3>; 2])>,
}

impl Timeline {
    fn mark(&mut self, position: u64, kind: Kind, text: &str) {
        let is_marked = self.marks.iter().rev().take_while(|it| it.position == position).any(|it| it.kind == kind);
        let at = self.marks.partition_point(|it| it.position <= position);
        if !is_marked {
            self.marks.insert(at, Mark { position, kind, text: text.lines().next().unwrap_or_default().into() });
        }
        // Prints give way first, since a game may print in every tick.
        if self.marks.len() > MOST_MARKS {
            self.marks.remove(self.marks.iter().position(|it| it.kind == Kind::Print).unwrap_or(0));
        }
    }

    pub(super) fn report(&mut self, position: u64, entry: &LogEntry) {
        match entry {
            LogEntry::Print(line) => self.mark(position, Kind::Print, line),
            LogEntry::Fault(text) | LogEntry::Caught(text) => self.mark(position, Kind::Fault, text),
            _ => {}
        }
    }

    /// Drops the marks of ticks that are no longer in the history, and marks an edit. It comes before a tick's reports.
    pub(super) fn update(&mut self, session: &Session) {
        let (start, end) = session.reach().into_inner();
        let (edits, last_end) = std::mem::replace(&mut self.seen, (session.edits(), end));
        let is_edited = edits != session.edits();
        // Playing on from the past has replaced the last tick, and an edit only what came after it.
        let kept = if end < last_end && !is_edited { end.saturating_sub(1) } else { end };
        while self
            .marks
            .pop_back_if(|it| it.position > kept)
            .or_else(|| self.marks.pop_front_if(|it| it.position < start))
            .is_some()
        {}
        if is_edited {
            self.mark(session.position(), Kind::Edit, "an edit");
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, interactive: &mut InteractiveSession) {
        let buttons = egui::ScrollArea::vertical().id_salt("buttons").min_scrolled_height(0.0).max_height(46.0);
        buttons.show(ui, |ui| ui.horizontal_wrapped(|ui| Self::buttons(ui, interactive)));
        self.bar(ui, interactive);
    }

    fn buttons(ui: &mut Ui, interactive: &mut InteractiveSession) {
        let pause = if interactive.is_paused { "Play" } else { "Pause" };
        let speed = format!("Speed 1/{}", interactive.slowness());
        let tools = [
            (DebugKey::Pause, pause),
            (DebugKey::Back, "Back"),
            (DebugKey::Forward, "Step"),
            (DebugKey::Slow, speed.trim_end_matches(" 1/1")),
        ];
        for (tool, name) in tools.into_iter().chain([(DebugKey::QuickSave, "Save"), (DebugKey::QuickLoad, "Load")]) {
            let key = interactive.key_of(tool).map_or("", |key| key.name());
            if ui.add(Button::new(name).shortcut_text(key)).clicked() {
                interactive.apply(tool);
            }
        }
        let hint = "Play the input again that came after the last edit in the past";
        let again = ui.add_enabled(interactive.session.take().is_some(), Button::new("Again"));
        if again.on_hover_text(hint).on_disabled_hover_text(hint).clicked() {
            interactive.repeat_take();
        }
        let session = &interactive.session;
        let behind =
            (session.reach().end() - session.position()) as f32 / session.cartridge().manifest.tick_rate as f32;
        ui.label(format!(
            "Tick {}{}",
            session.game.tick(),
            if behind > 0.0 { format!(", {behind:.1} s back") } else { String::new() }
        ));
    }

    fn bar(&self, ui: &mut Ui, interactive: &mut InteractiveSession) {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::click_and_drag());
        let ((start, end), take) = (interactive.session.reach().into_inner(), interactive.session.take());
        let last = take.as_ref().map_or(end, |it| it.end.max(end));
        let step = area.width() / (last - start).max(1) as f32;
        let x = |position: u64| area.left() + position.saturating_sub(start) as f32 * step;
        let stretch = |from: u64, to: u64| Rect::from_x_y_ranges(x(from)..=x(to), area.y_range());
        let painter = ui.painter_at(area.expand(1.0));
        painter.rect_filled(area, 0.0, Color32::from_gray(12));
        painter.rect_filled(stretch(start, end), 0.0, Color32::from_gray(58));
        if let Some(take) = take {
            painter.rect_filled(stretch(take.start, take.end).with_min_y(area.bottom() - 4.0), 0.0, COOL);
        }
        for kind in [Kind::Print, Kind::Edit, Kind::Fault] {
            let (color, inset) = [(Color32::from_gray(170), 8.0), (COOL, 3.0), (ALARM, 3.0)][kind as usize];
            let mut places =
                Vec::from_iter(self.marks.iter().filter(|it| it.kind == kind).map(|it| x(it.position).round()));
            places.dedup();
            for x in places {
                painter.rect_filled(
                    Rect::from_x_y_ranges(x - 1.0..=x + 1.0, area.y_range()).shrink2(vec2(0.0, inset)),
                    0.0,
                    color,
                );
            }
        }
        let now = x(interactive.session.position());
        painter.line_segment([pos2(now, area.top()), pos2(now, area.bottom())], (2.0, ACCENT));

        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let near = self.marks.iter().filter(|it| (x(it.position) - pointer.x).abs() <= NEAR);
        let mark = near.min_by_key(|it| (std::cmp::Reverse(it.kind as u8), (x(it.position) - pointer.x).abs() as u32));
        let position = start + ((pointer.x - area.left()) / step).round().max(0.0) as u64;
        if response.clicked() || response.dragged() {
            interactive.go_to(mark.filter(|_| response.clicked()).map_or(position, |it| it.position));
        } else if let Some(mark) = mark {
            response.on_hover_text_at_pointer(&mark.text);
        }
    }

    /// Draws where an actor went with the input after the last edit in the past: before that edit, and now.
    pub(super) fn draw_paths(&mut self, ui: &Ui, session: &mut Session, actor: ActorId, stage: Stage) {
        let key = (actor, session.edits());
        self.paths.take_if(|it| (it.0, it.1) != key || session.take().is_none());
        if self.paths.is_none() {
            self.paths = session.paths_of_take(actor).map(|paths| (actor, key.1, paths));
        }
        for (path, color) in self.paths.iter().flat_map(|it| it.2.iter().zip([Color32::WHITE, COOL])) {
            let dots = path.iter().map(|&place| Rect::from_center_size(stage.place(session, place), vec2(3.0, 3.0)));
            ui.painter().extend(dots.map(|dot| Shape::rect_filled(dot, 0.0, color)));
        }
    }
}
