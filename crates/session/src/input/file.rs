//! Input from a file, whose lines are `TICK press ACTION`, `TICK player N join` and the like.

use std::collections::BTreeMap;

use runewheel_content::Manifest;
use runewheel_game::Errors;
use runewheel_lang::{Diagnostic, Diagnostics, Sources, find_anywhere};
use runewheel_vm::{Span, plain_name};
use runewheel_world::{ActionId, Input, InputEvent, PlayerId};

/// The input that a file gives, by absolute tick.
#[derive(Default)]
pub struct InputFile(BTreeMap<u64, Input>);

impl InputFile {
    /// Reads an input file. Its lines may come in any order, and `#` starts a comment.
    pub fn read(name: &str, bytes: &[u8], manifest: &Manifest) -> Result<Self, Errors> {
        let mut sources = Sources::default();
        let mut errors = Diagnostics::default();
        let mut ticks = BTreeMap::<_, Input>::new();
        if let Ok(file) = sources.decode(name, bytes).map_err(|error| errors.push(error)) {
            let text = sources.text(file);
            let span = |word: &str| {
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                sources.span(file, start..start + word.len())
            };
            let lines =
                text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|line| !line.is_empty());
            for line in lines {
                read_line(line, manifest, span, &mut ticks).unwrap_or_else(|error| _ = errors.push(*error));
            }
        }
        if errors.is_empty() { Ok(Self(ticks)) } else { Err(Errors::new(errors, sources)) }
    }

    /// Whether the file gives no input.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Renumbers the file's actions for an edited game, and drops the lines whose actions are gone.
    pub(crate) fn migrate(&mut self, old: &Manifest, new: &Manifest) {
        let find = |id: ActionId| Some(ActionId(new.input.get_index_of(old.input.get_index(id.index())?.0)? as u32));
        for input in self.0.values_mut() {
            *input = input.drain(..).filter_map(|event| event.map(find)).collect();
        }
    }

    /// Whether any line is of another player than player 1.
    pub fn names_others(&self) -> bool {
        self.0.values().flatten().any(|event| matches!(event, InputEvent::Of(..)))
    }

    /// The input of each tick up to one, in order.
    pub(crate) fn until(&self, tick: u64) -> impl Iterator<Item = &Input> {
        self.0.range(..=tick).map(|(_, input)| input)
    }

    /// The input of one tick.
    pub fn at(&self, tick: u64) -> Input {
        self.0.get(&tick).cloned().unwrap_or_default()
    }
}

fn read_line(
    line: &str,
    manifest: &Manifest,
    span: impl Fn(&str) -> Span,
    ticks: &mut BTreeMap<u64, Input>,
) -> Result<(), Box<Diagnostic>> {
    const USAGE: &str = "a line is `TICK press ACTION`, `TICK release ACTION`, `TICK strength ACTION 0.5`, `TICK mouse X Y`, `TICK date 2030-01-31`, `TICK join` or `TICK leave`, and `player N` may follow its tick";
    let error = |word, message: &str| Diagnostic::new(span(word), message);
    let (tick, rest) = first_word(line);
    let (player, (verb, action)) = match first_word(rest) {
        ("player", rest) => (Some(first_word(rest).0), first_word(first_word(rest).1)),
        words => (None, words),
    };
    if verb.is_empty() || (action.is_empty() && !["join", "leave"].contains(&verb)) {
        return Err(error(line, "this line is not complete").help(USAGE).into());
    }
    let number = tick.parse().ok().filter(|&tick| tick > 0);
    let number =
        number.ok_or_else(|| error(tick, "this is not a tick").help("ticks are whole numbers, and count from 1"))?;
    let player = player.map_or(Ok(PlayerId::FIRST), |word| {
        let help = format!("players count from 1, and game.toml has `players = {}`", manifest.players);
        let found = word.parse().ok().and_then(|it| PlayerId::numbered(it, manifest.players));
        found.ok_or_else(|| Box::new(error(word, &format!("there is no player {word}")).help(help)))
    })?;
    let (first, last) = action.rsplit_once(char::is_whitespace).unwrap_or((action, ""));
    let wrong = |problem| error(action, problem).help(USAGE);
    let event = match verb {
        "press" | "release" => InputEvent::button(find_action(action, manifest, span(action))?, verb == "press"),
        "strength" => {
            let strength = last.parse().ok().filter(|it: &f64| (0.0..=1.0).contains(it));
            let strength = (strength.ok_or_else(|| wrong("a strength is from 0 to 1"))? * 255.0).round() as u8;
            InputEvent::Strength(find_action(first.trim(), manifest, span(first))?, strength)
        }
        "mouse" => {
            let point = first.trim().parse().ok().zip(last.parse().ok());
            InputEvent::Mouse(point.ok_or_else(|| wrong("this is not a point in whole pixels"))?.into())
        }
        "date" => InputEvent::Clock(action.parse().map_err(|problem: String| error(action, &problem))?),
        "join" => InputEvent::Join(action.into()),
        "leave" if action.is_empty() => InputEvent::Leave,
        "leave" => return Err(wrong("nothing can follow `leave`").into()),
        _ => {
            let verbs = ["press", "release", "strength", "mouse", "date", "join", "leave", "player"];
            return Err(error(verb, "expected `press` or `release`").suggest(verb, verbs).or_help(Some(USAGE)).into());
        }
    };
    ticks.entry(number).or_default().push(event.of(player));
    Ok(())
}

/// The first word of some text, and the rest. Both are parts of it, even if they are empty.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn find_action(action: &str, manifest: &Manifest, span: Span) -> Result<ActionId, Box<Diagnostic>> {
    let error = |message: &str| Diagnostic::new(span, message);
    match find_anywhere(action, manifest.input.keys()) {
        Some(id) => Ok(ActionId(id as u32)),
        None if let Some(full) = manifest.input.keys().find(|full| plain_name(full) == action) => {
            Err(error(&format!("several mods have an action `{action}`"))
                .help(format!("say whose, as in `{full}`"))
                .into())
        }
        None => {
            Err(error(&format!("there is no action `{action}`")).suggest_or_list(action, manifest.input.keys()).into())
        }
    }
}
