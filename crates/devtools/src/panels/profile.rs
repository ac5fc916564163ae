//! The profile of the last second, as two tables.

use std::time::Duration;

use egui::{Align, Layout, Rect, RichText, ScrollArea, Ui};
use runewheel_session::{Session, Timings};

use super::COOL;
use crate::Profiler;
use crate::profiler::Share;

/// The most functions that are listed.
const MOST: usize = 40;

pub(super) fn milliseconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1000.0)
}

pub(super) fn show(ui: &mut Ui, profiler: &Profiler, session: &Session, timings: Timings) {
    let world = session.game.world();
    ui.label(format!("{} actors, {} waiting scripts", world.population(), world.waiting()));
    ui.label(format!("{:.1} ms from frame to frame", timings.frame.as_secs_f64() * 1000.0));
    let [phases, functions] = profiler.recent(session.game.pace().into());
    let all: Duration = phases.iter().map(|it| it.total).sum();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (heading, shares) in [("Phase", phases), ("Function", functions)] {
            ui.separator();
            row(ui, RichText::new(heading).strong(), ["ms/tick", "own", "calls"].map(String::from), 0.0);
            for Share { name, total, own, calls } in shares.into_iter().take(MOST) {
                let share = total.div_duration_f32(all.max(Duration::from_nanos(1)));
                row(ui, name.into(), [milliseconds(total), milliseconds(own), format!("{calls:.1}")], share);
            }
        }
    });
}

/// A name and three figures, over a bar that fills some share of the width.
fn row(ui: &mut Ui, name: RichText, figures: [String; 3], share: f32) {
    let size = egui::vec2(ui.available_width() * share, ui.spacing().interact_size.y);
    ui.painter().rect_filled(Rect::from_min_size(ui.cursor().min, size), 0.0, COOL.gamma_multiply(0.25));
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (figure, width) in figures.iter().zip([7, 6, 6]).rev() {
                ui.label(RichText::new(format!("{figure:>width$}")).monospace().size(10.5));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(name).truncate()));
        });
    });
}
