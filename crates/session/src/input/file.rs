//! Input from a file, whose lines are `TICK press ACTION`, `TICK player N join` and the like.

use std::collections::BTreeMap;

use runewheel_content::Manifest;
use runewheel_game::{Cartridge, Errors};
use runewheel_lang::{Diagnostic, Diagnostics, Sources, find_anywhere};
use runewheel_vm::{Span, plain_name};
use runewheel_world::ui::{UiInput, UiKey};
use runewheel_world::{ActionId, Input, InputEvent, LONGEST_TYPED, PlayerId, Settings};

/// The input that a file gives, by absolute tick.
#[derive(Default)]
pub struct InputFile(BTreeMap<u64, Input>);

impl InputFile {
    /// Reads an input file. Its lines may come in any order, and `#` starts a comment.
    pub fn read(name: &str, bytes: &[u8], cartridge: &Cartridge) -> Result<Self, Errors> {
        let mut sources = Sources::default();
        let mut errors = Diagnostics::default();
        let mut ticks = BTreeMap::<_, Input>::new();
        if let Ok(file) = sources.decode(name, bytes).map_err(|error| errors.push(error)) {
            let text = sources.text(file);
            let span = |word: &str| {
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                sources.span(file, start..start + word.len())
            };
            for line in text.lines().map(without_comment).map(str::trim).filter(|line| !line.is_empty()) {
                read_line(line, cartridge, span, &mut ticks).unwrap_or_else(|error| _ = errors.push(*error));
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
        let find = |id: ActionId| Some(ActionId(new.find_action(old.input.get_index(id.index())?.0)? as u32));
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

/// A line up to its comment. In text that is typed, only a `#` that stands alone starts one, and none in quotes.
fn without_comment(line: &str) -> &str {
    let code = line.split('#').next().unwrap_or(line);
    let Some(verb) = code.split_whitespace().take(4).find(|&it| it == "type") else { return code };
    let text = line[verb.as_ptr().addr() - line.as_ptr().addr() + verb.len()..].trim_start();
    let (start, quoted) = (line.len() - text.len(), text.strip_prefix('"').and_then(|it| it.rfind('"')).unwrap_or(0));
    let is_alone = |&(at, _): &(usize, &str)| {
        at > quoted
            && text[..at].ends_with(char::is_whitespace)
            && text[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    &line[..start + text.match_indices('#').find(is_alone).map_or(text.len(), |it| it.0)]
}

fn read_line(
    line: &str,
    cartridge: &Cartridge,
    span: impl Fn(&str) -> Span,
    ticks: &mut BTreeMap<u64, Input>,
) -> Result<(), Box<Diagnostic>> {
    const USAGE: &str = "a line is `TICK press ACTION`, `TICK release ACTION`, `TICK strength ACTION 0.5`, `TICK mouse X Y`, `TICK type TEXT`, `TICK ui KEY`, `TICK tap X Y`, `TICK touch`, `TICK language TAG`, `TICK date 2030-01-31`, `TICK join` or `TICK leave`, and `player N` may follow its tick";
    let (manifest, texts) = (&cartridge.manifest, &cartridge.assets.texts);
    let error = |word, message: &str| Diagnostic::new(span(word), message);
    let (tick, rest) = first_word(line);
    let (player, (verb, action)) = match first_word(rest) {
        ("player", rest) => (Some(first_word(rest).0), first_word(first_word(rest).1)),
        words => (None, words),
    };
    if verb.is_empty() || (action.is_empty() && !["join", "leave", "touch"].contains(&verb)) {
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
    let wrong = |problem: &str| error(action, problem).help(USAGE);
    let point = || {
        first
            .trim()
            .parse()
            .ok()
            .zip(last.parse().ok())
            .map(<[i16; 2]>::from)
            .ok_or_else(|| Box::new(wrong("this is not a point in whole pixels")))
    };
    let event = match verb {
        "press" | "release" => InputEvent::button(find_action(action, manifest, span(action))?, verb == "press"),
        "strength" => {
            let strength = last.parse().ok().filter(|it: &f64| (0.0..=1.0).contains(it));
            let strength = (strength.ok_or_else(|| wrong("a strength is from 0 to 1"))? * 255.0).round() as u8;
            InputEvent::Strength(find_action(first.trim(), manifest, span(first))?, strength)
        }
        "mouse" => InputEvent::Mouse(point()?),
        "tap" => {
            ticks.entry(number).or_default().extend(
                [InputEvent::Mouse(point()?), InputEvent::Ui(UiInput::Press(point()?))].map(|it| it.of(player)),
            );
            InputEvent::Ui(UiInput::Release(point()?))
        }
        "type" if action.len() > LONGEST_TYPED => {
            return Err(error(action, &format!("one tick takes at most {LONGEST_TYPED} bytes of text")).into());
        }
        "type" => InputEvent::Text(
            action
                .strip_prefix('"')
                .and_then(|it| it.strip_suffix('"'))
                .filter(|it| !it.contains('"'))
                .unwrap_or(action)
                .into(),
        ),
        "ui" => {
            let unknown =
                || error(action, &format!("the interface has no key `{action}`")).suggest_or_list(action, UiKey::NAMES);
            InputEvent::Ui(UiInput::Key(UiKey::named(action).ok_or_else(unknown)?))
        }
        "language" => {
            let unknown =
                || error(action, &format!("there is no language `{action}`")).suggest_or_list(action, texts.tags());
            InputEvent::Language(texts.nearest([action]).ok_or_else(unknown)?.into())
        }
        "date" => InputEvent::Clock(action.parse().map_err(|problem: String| error(action, &problem))?),
        "join" => InputEvent::Join(action.into()),
        "leave" if action.is_empty() => InputEvent::Leave,
        "touch" if action.is_empty() => InputEvent::Settings(Settings { is_touch: true, ..Settings::DEFAULT }.into()),
        "leave" | "touch" => return Err(wrong(&format!("nothing can follow `{verb}`")).into()),
        _ => {
            let verbs = [
                "press", "release", "strength", "mouse", "type", "ui", "tap", "touch", "language", "date", "join",
                "leave", "player",
            ];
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
