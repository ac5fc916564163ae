//! Spell that is typed while a game runs. It runs on a copy of the game, which only takes the game's place if all went well.

use std::collections::VecDeque;

use runewheel_game::Report;
use runewheel_lang::{Diagnostic, Snippet};
use runewheel_session::{InteractiveSession, LogEntry, Session};
use runewheel_vm::{ComponentId, Effects, FileId, FunctionId, Op, Probes, Program, Scalar, Type};
use runewheel_world::ActorId;
use runewheel_world::builtin::ACTOR;

/// The most lines that a console keeps.
const MOST_LINES: usize = 1000;

/// A console's text: the line that is being typed, those before it, and all that has been said.
#[derive(Default)]
pub(crate) struct Console {
    pub(crate) line: String,
    /// Each line that has been said, with whether it is an error's.
    pub(crate) lines: VecDeque<(String, bool)>,
    history: Vec<String>,
    /// How far back in the history the line was taken from.
    recalled: usize,
}

impl Console {
    pub(crate) fn say(&mut self, outcome: Result<String, String>) {
        let is_error = outcome.is_err();
        let (Ok(text) | Err(text)) = outcome;
        self.lines.extend(text.lines().map(|line| (line.into(), is_error)));
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
    }

    pub(crate) fn report(&mut self, entry: &LogEntry) {
        self.say(match entry.clone() {
            LogEntry::Print(text) | LogEntry::Note(text) => Ok(text),
            LogEntry::Fault(text) | LogEntry::Caught(text) | LogEntry::Warning(text) => Err(text),
        });
    }

    /// Runs the line. In it, `actor` is the actor that is being inspected.
    pub(crate) fn submit(&mut self, interactive: &mut InteractiveSession) {
        // The key that opens the console also types its letter.
        let line = std::mem::take(&mut self.line).trim_start_matches('`').to_owned();
        if line.trim().is_empty() {
            return;
        }
        self.say(Ok(format!("> {line}")));
        let name = interactive.session.cartridge().program.types().components[ACTOR.index()].name.clone();
        let outcome =
            run_snippet(&mut interactive.session, &line, None, interactive.chosen.map(|actor| (actor, &*name)));
        self.say(outcome.map(|lines| lines.join("\n")));
        self.history.push(line);
        self.recalled = 0;
    }

    /// Takes the line before from the history, or the line after.
    pub(crate) fn recall(&mut self, is_earlier: bool) {
        self.recalled =
            if is_earlier { self.history.len().min(self.recalled + 1) } else { self.recalled.saturating_sub(1) };
        self.line = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
    }
}

/// The first of a snippet's errors, on one line.
pub(crate) fn first_error(errors: Vec<Diagnostic>) -> String {
    let line =
        |Diagnostic { message, help, .. }| [Some(message), help].into_iter().flatten().collect::<Vec<_>>().join("; ");
    errors.into_iter().next().map(line).unwrap_or_default()
}

/// Runs some Spell between two ticks, and gives what it has printed and then its value, line by line.
///
/// It sees the names that `file` does. With `subject` it runs as in a method of that component of that actor.
pub(crate) fn run_snippet(
    session: &mut Session,
    text: &str,
    file: Option<FileId>,
    subject: Option<(ActorId, &str)>,
) -> Result<Vec<String>, String> {
    let mut copy = session.copy_to_change();
    let cartridge = copy.cartridge().clone();
    let types = cartridge.program.types();
    let this = subject.and_then(|(actor, name)| {
        let component = ComponentId::at(types.components.iter().position(|it| it.name == name)?);
        let name = if component == ACTOR { "actor" } else { "self" };
        Some(((name.into(), types.find(&Type::Component(component))?), actor.to_slot()))
    });
    let (locals, arguments): (Vec<_>, Vec<_>) = this.into_iter().unzip();
    let program =
        cartridge.instrument(Probes::None, &[Snippet { text: text.into(), file, locals }]).map_err(first_error)?;
    let (function, hash) = (cartridge.snippet_function(0), copy.hash());
    if outlives(&program, function) {
        return Err(
            "a closure or a `fork` that is typed here could outlive this code; put it in a script's function".into()
        );
    }
    let acts = program.module().effects[function.index()].meets(Effects::ACTING);
    copy.run_on(Some(program));
    let value = copy.run_snippet(function, &arguments)?;
    copy.run_on(None);
    let mut lines = Vec::from_iter(copy.inspect().reports().iter().filter_map(|report| match report {
        Report::Print(line) => Some(line.clone()),
        _ => None,
    }));
    if acts || copy.hash() != hash {
        session.why_unchangeable().map_or(Ok(()), Err)?;
        // The session's log has them.
        lines.clear();
        session.change(copy);
    }
    lines.extend(value);
    Ok(lines)
}

/// Whether the game could come to hold one of the functions from `first` on, which its own program lacks.
fn outlives(program: &Program, first: FunctionId) -> bool {
    let mut added = program.module().functions[first.index()..].iter().flat_map(|function| &function.code);
    added.any(|&(op, _)| matches!(op, Op::Function(it) | Op::Closure(it, _) | Op::Fork(it) if it >= first))
}

#[cfg(test)]
mod tests {
    use runewheel_content::Key;
    use runewheel_session::{Recording, SessionOptions, Start};
    use runewheel_world::InputEvent;

    use super::*;
    use crate::testing::{play, pond};

    fn run(interactive: &mut InteractiveSession, text: &str) -> Result<String, String> {
        run_snippet(&mut interactive.session, text, None, None).map(|lines| lines.join("\n"))
    }

    #[test]
    fn a_change_is_recorded_and_rewound_and_a_look_is_neither() {
        let mut pond = pond();
        play(&mut pond, 3);
        assert_eq!(run(&mut pond, "print(tick()); score + 1").unwrap(), "3\n1");
        assert_eq!(pond.session.edits(), 0);
        run(&mut pond, "score = 7; spawn(\"fly\")").unwrap();
        play(&mut pond, 3);

        let recording = Recording::from_bytes(&pond.session.recording().unwrap().to_bytes()).unwrap();
        let cartridge = pond.session.cartridge().clone();
        let mut replay = Session::new(cartridge, Start::Replay(recording), SessionOptions::default(), drop).unwrap();
        (0..6).for_each(|_| replay.tick(Vec::new()).unwrap());
        assert_eq!(replay.game.hash(), pond.session.game.hash());
        assert_eq!(run_snippet(&mut replay, "score", None, None).unwrap(), ["7"]);
        assert!(run_snippet(&mut replay, "score = 1", None, None).unwrap_err().contains("a replay"));
        pond.go_to(2);
        assert_eq!(run(&mut pond, "score").unwrap(), "0");
    }

    #[test]
    fn nothing_is_kept_of_code_that_fails() {
        let mut pond = pond();
        let hash = pond.session.game.hash();
        for (text, error) in [
            ("score = 9; fails()", "out of"),
            ("score = 9; loop {}", "out of fuel"),
            ("score = 9; wait(1)", "this code cannot wait"),
            ("scor", "`score`"),
            ("score = (", "expected"),
        ] {
            let found = run(&mut pond, text).unwrap_err();
            assert!(found.contains(error), "{found}");
            assert_eq!(pond.session.game.hash(), hash);
        }
    }

    #[test]
    fn natives_that_ask_who_calls_them_work() {
        let mut pond = pond();
        for text in ["remember(\"best\", [(1, \"a\", 2.5)])", "save_game(\"one\")", "try fails()", "try int(1e300)"] {
            run(&mut pond, text).unwrap();
            play(&mut pond, 2);
        }
        assert_eq!(run(&mut pond, "recall(\"best\", [(0, \"\", 0.0)])[0].2").unwrap(), "2.5");
        assert_eq!(run(&mut pond, "has_save(\"one\")").unwrap(), "true");
    }

    #[test]
    fn after_an_edit_in_the_past_the_same_input_plays_again() {
        let mut pond = pond();
        play(&mut pond, 5);
        pond.input(InputEvent::Press(Key::Space));
        play(&mut pond, 5);
        let world = pond.session.game.world();
        let frog = world[world.rows().next().unwrap()].id;
        pond.go_to(2);
        run_snippet(&mut pond.session, "height = 10", None, Some((frog, "Hop"))).unwrap();
        let ends = pond.session.paths_of_take(frog).unwrap().map(|path| path.last().unwrap().y);
        assert_eq!(ends, [1.0, 5.0]);

        pond.repeat_take();
        play(&mut pond, 20);
        assert!(pond.is_paused && pond.session.position() == 10);
        assert_eq!(run_snippet(&mut pond.session, "actor.pos.y", None, Some((frog, "Hop"))).unwrap(), ["5.0"]);
    }
}
