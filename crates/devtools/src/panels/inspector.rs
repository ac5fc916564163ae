//! The tree of actors, and the fields of one or the globals, to be read, changed and written back to their files.

use std::cell::Cell;

use egui::collapsing_header::CollapsingState;
use egui::{Align, DragValue, Id, Layout, RichText, ScrollArea, TextEdit, Ui, UiBuilder};
use hashbrown::HashMap;
use runewheel_game::Inspection;
use runewheel_session::{InteractiveSession, Session};
use runewheel_vm::TypeId;
use runewheel_world::builtin::ACTOR;
use runewheel_world::{ActorId, Life, Row};

use super::ACCENT;
use crate::console::Console;
use crate::tuning::{self, EditFile};
use crate::variables::{Node, Place, TypedValue, Variable};

/// The most parts of one value that are listed.
const MOST_PARTS: usize = 200;

/// What the user has asked of a value.
enum Edit {
    /// Set it to this expression.
    Set(Place, String),
    /// Write it, or else this expression, to its file.
    WriteBack(Place, Option<String>),
}

pub(super) struct Inspector {
    edit_file: EditFile,
    search: String,
    /// The value that is being dragged or typed, as text. The game only gets it in the end.
    draft: Option<(Place, String)>,
    /// The value whose control had the keyboard in the last frame.
    typed_in: Option<Place>,
    /// The fields and globals that have been changed here, and not yet written back.
    tuned: Vec<Place>,
    edit: Option<Edit>,
}

impl Inspector {
    pub(super) fn new(edit_file: EditFile) -> Self {
        Self { edit_file, search: String::new(), draft: None, typed_in: None, tuned: Vec::new(), edit: None }
    }

    pub(super) fn actors(&mut self, ui: &mut Ui, interactive: &mut InteractiveSession, console: &mut Console) {
        ui.add(
            TextEdit::singleline(&mut self.search)
                .hint_text("Search by breed, id or component")
                .desired_width(f32::INFINITY),
        );
        let game = interactive.session.shown().inspect();
        let (lines, chosen) =
            (tree(&game, &self.search.to_lowercase()), interactive.chosen.filter(|&it| game.world().row(it).is_some()));
        let height = if chosen.is_some() { ui.available_height() * 0.22 } else { ui.available_height() };
        let area = ScrollArea::vertical().id_salt("tree").auto_shrink([false, true]).max_height(height);
        area.show_rows(ui, ui.spacing().interact_size.y, lines.len(), |ui, shown| {
            for &(row, depth) in &lines[shown] {
                let id = game.world()[row].id;
                ui.horizontal(|ui| {
                    ui.add_space(12.0 * depth as f32);
                    if ui.selectable_label(chosen == Some(id), game.describe(id)).clicked() {
                        interactive.chosen = Some(id).filter(|_| chosen != Some(id));
                    }
                });
            }
        });
        if let Some(actor) = chosen {
            ui.separator();
            ui.label(RichText::new(game.describe(actor)).color(ACCENT));
            ScrollArea::vertical().id_salt("fields").auto_shrink(false).show(ui, |ui| self.actor(ui, &game, actor));
        }
        self.apply(&mut interactive.session, console);
    }

    fn actor(&mut self, ui: &mut Ui, game: &Inspection<'_>, actor: ActorId) {
        self.node(ui, game, &Node::Actor(actor), Id::unique("actor"));
        let waiting = Node::Waiting { only: Some(actor), resumed: None };
        if waiting.variables(game).next().is_some() {
            ui.separator();
            ui.label("Waiting scripts");
            self.node(ui, game, &waiting, Id::unique("waiting"));
        }
    }

    pub(super) fn globals(&mut self, ui: &mut Ui, session: &mut Session, console: &mut Console) {
        let game = session.shown().inspect();
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| self.node(ui, &game, &Node::Globals, Id::unique("globals")));
        self.apply(session, console);
    }

    fn node(&mut self, ui: &mut Ui, game: &Inspection<'_>, node: &Node, id: Id) {
        let most = if let Node::Globals = node { usize::MAX } else { MOST_PARTS };
        let mut variables = node.variables(game);
        for (position, make) in variables.by_ref().take(most).enumerate() {
            let variable = make();
            let id = id.with((position, &variable.name));
            if variable.len == 0 {
                ui.horizontal(|ui| {
                    ui.add_space(ui.spacing().indent);
                    self.line(ui, game, &variable, id);
                });
                continue;
            }
            // A script's own components are what is tuned most.
            let is_open = matches!(variable.node, Node::Component(_, it) if game.cartridge().is_scripted(it));
            CollapsingState::load_with_default_open(ui.ctx(), id, is_open)
                .show_header(ui, |ui| self.line(ui, game, &variable, id))
                .body(|ui| self.node(ui, game, &variable.node, id));
        }
        if let more @ 1.. = variables.count() {
            ui.weak(format!("and {more} more"));
        }
    }

    /// A variable's name and value and, if it is tuned or pointed at, the button that writes it to its file.
    fn line(&mut self, ui: &mut Ui, game: &Inspection<'_>, variable: &Variable, id: Id) {
        let name = RichText::new(&variable.name);
        let (Node::Value(value, Some(place)), text) = (&variable.node, &variable.text) else {
            ui.label(if let Node::Component(..) = variable.node { name.strong() } else { name });
            ui.add(egui::Label::new(RichText::new(&variable.text).weak()).truncate());
            return;
        };
        let is_tuned = self.tuned.contains(place);
        ui.label(if is_tuned { name.color(ACCENT) } else { name }).on_hover_text(&variable.type_name);
        let is_of_actor =
            place.owner.as_ref().is_some_and(|it| it.1 == game.program().types().components[ACTOR.index()].name);
        let can_be_kept = place.path.is_empty() && !is_of_actor && !variable.is_constant;
        let hint = format!("Write this value to its {}", if place.owner.is_some() { "breed's file" } else { "script" });
        if can_be_kept
            && (is_tuned || ui.rect_contains_pointer(ui.max_rect()))
            && ui.button("Keep").on_hover_text(hint).clicked()
        {
            self.edit = Some(Edit::WriteBack(place.clone(), None));
        }
        // The control keeps its id, and so a drag, whether the button shows or not.
        ui.scope_builder(
            UiBuilder::new().scope_id(id.with("value")).layout(Layout::right_to_left(Align::Center)),
            |ui| {
                if let Some(new) = self.editor(ui, (value, text), place, id) {
                    let place = place.clone();
                    self.edit = Some(if variable.is_constant {
                        Edit::WriteBack(place, Some(new))
                    } else {
                        Edit::Set(place, new)
                    });
                }
            },
        );
    }

    /// The control for a value. Gives the Spell for a new one, once the user has finished with that.
    fn editor(&mut self, ui: &mut Ui, (value, shown): (&TypedValue, &str), place: &Place, id: Id) -> Option<String> {
        let shown = &if value.ty == TypeId::COLOR { format!("{shown:?}") } else { shown.into() };
        let mut text = self.draft.as_ref().filter(|it| it.0 == *place).map_or(shown, |it| &it.1).to_owned();
        // What is typed in a number's place is Spell, of which a number's control would only read the start.
        let typed = Cell::new(None);
        let parse = |text: &str| {
            typed.set(Some(text.trim().to_owned()).filter(|it| !it.is_empty()));
            None
        };
        let response = match (value.ty, text.parse::<i64>(), text.parse::<f64>(), text.parse::<bool>()) {
            (TypeId::BOOL, .., Ok(mut flag)) => return ui.checkbox(&mut flag, "").changed().then(|| flag.to_string()),
            (TypeId::INT, Ok(mut int), ..) => {
                let response =
                    ui.add(DragValue::new(&mut int).speed(0.2).update_while_editing(false).custom_parser(parse));
                text = if response.changed() { int.to_string() } else { text };
                response
            }
            (TypeId::FLOAT, _, Ok(mut float), _) => {
                let speed = (f64::from_bits(value.slots[0]).abs() / 200.0).max(0.002);
                let control = DragValue::new(&mut float).speed(speed).update_while_editing(false).custom_parser(parse);
                let response = ui.add(control.custom_formatter(|_, _| text.clone()));
                text = if response.changed() { format!("{float:?}") } else { text };
                response
            }
            _ => ui.add(TextEdit::singleline(&mut text).id(id.with("text")).desired_width(ui.available_width())),
        };
        // The control reads its text in the frame in which it loses the keyboard, and again in the next.
        let was_typed_in = self.typed_in.take_if(|it| it == place).is_some();
        self.typed_in = response.has_focus().then(|| place.clone()).or(self.typed_in.take());
        if let Some(new) = typed.take().filter(|it| was_typed_in && it != shown).or(response.changed().then_some(text))
        {
            self.draft = Some((place.clone(), new));
        }
        let is_done = !response.dragged() && !response.has_focus();
        let (_, new) = self.draft.take_if(|it| it.0 == *place && is_done)?;
        Some(new).filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape)))
    }

    fn apply(&mut self, session: &mut Session, console: &mut Console) {
        let outcome = match self.edit.take() {
            None => return,
            Some(Edit::Set(place, expression)) => tuning::set(session, &place, &expression).map(|()| {
                self.tuned.push(Place { path: Vec::new(), ..place.clone() });
                format!("{place} = {expression}")
            }),
            Some(Edit::WriteBack(place, expression)) => {
                tuning::write_back(session, &place, expression.as_deref(), self.edit_file).map(|file| {
                    self.tuned.retain(|it| *it != place);
                    format!("{place} is written to {file}")
                })
            }
        };
        console.say(outcome);
    }
}

/// The actors that a search finds or, without one, all of them under their owners. Each has its depth in the tree.
fn tree(game: &Inspection<'_>, search: &str) -> Vec<(Row, usize)> {
    let (world, components) = (game.world(), &game.program().types().components);
    let rows = world.rows().filter(|&row| world[row].life() != Life::Released);
    if !search.is_empty() {
        let fitting = Vec::from_iter(components.iter().map(|it| it.name.to_lowercase().contains(search)));
        let has_one = |row| world.at(row).instances().iter().any(|it| fitting[it.component.index()]);
        return rows
            .filter(|&row| has_one(row) || game.describe(world[row].id).to_lowercase().contains(search))
            .map(|row| (row, 0))
            .collect();
    }
    let mut owned = HashMap::<_, Vec<_>>::new();
    rows.for_each(|row| owned.entry(world[row].owner().and_then(|it| world.row(it))).or_default().push(row));
    let mut pending = Vec::from_iter(owned.remove(&None).into_iter().flatten().rev().map(|row| (row, 0)));
    let mut lines = Vec::new();
    while let Some((row, depth)) = pending.pop() {
        lines.push((row, depth));
        pending.extend(owned.remove(&Some(row)).into_iter().flatten().rev().map(|row| (row, depth + 1)));
    }
    lines
}

#[cfg(test)]
mod tests {
    use egui::{Context, Event, Key, Modifiers, RawInput};

    use super::*;
    use crate::console::run_snippet;
    use crate::testing::{edit_file, pond};

    #[test]
    fn what_is_typed_in_a_numbers_place_is_spell() {
        for (typed, score, said) in
            [("2 * 4", "8", "score = 2 * 4"), ("score + 1", "1", "score = score + 1"), ("3 apples", "0", "expected")]
        {
            let (mut session, context) = (pond().session, Context::default());
            let (mut inspector, mut console) = (Inspector::new(edit_file), Console::default());
            let key =
                |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
            for event in
                [None, Some(key(Key::Tab)), None, Some(Event::Text(typed.into())), Some(key(Key::Enter)), None, None]
            {
                let input = RawInput { events: Vec::from_iter(event), ..RawInput::default() };
                context.run_ui(input, |ui| inspector.globals(ui, &mut session, &mut console)).textures_delta.clear();
            }
            assert_eq!(run_snippet(&mut session, "score", None, None).unwrap(), [score]);
            assert!(console.lines.len() == 1 && console.lines[0].0.contains(said), "{:?}", console.lines);
        }
    }
}
