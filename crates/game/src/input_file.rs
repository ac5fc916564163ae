//! Input from a file, whose lines are `TICK press ACTION` or `TICK release ACTION`.

use std::collections::BTreeMap;

use runewheel_content::Manifest;
use runewheel_lang::{Diagnostic, Diagnostics, Sources, find_anywhere};
use runewheel_vm::{Span, plain_name};
use runewheel_world::{ActionId, Input};

use crate::Errors;

/// Input by absolute tick.
#[derive(Default)]
pub struct InputFile(BTreeMap<u64, Input>);

impl InputFile {
    /// Reads a file. Its lines may come in any order, and `#` starts a comment.
    pub fn read(name: &str, bytes: &[u8], manifest: &Manifest) -> Result<Self, Errors> {
        let (mut sources, mut errors, mut ticks) =
            (Sources::default(), Diagnostics::default(), BTreeMap::<_, Input>::new());
        if let Ok(file) = sources.decode(name, bytes).map_err(|error| errors.push(error)) {
            let text = sources.text(file);
            let span = |word: &str| {
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                sources.span(file, start..start + word.len())
            };
            let lines =
                text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|line| !line.is_empty());
            for line in lines {
                match read_line(line, manifest, span) {
                    Ok((tick, change)) => ticks.entry(tick).or_default().actions.push(change),
                    Err(error) => _ = errors.push(*error),
                }
            }
        }
        if errors.is_empty() { Ok(Self(ticks)) } else { Err(Errors::new(errors, sources)) }
    }

    /// Whether it has no lines.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same lines for an edited game, less those whose actions are gone.
    pub(crate) fn migrate(&mut self, old: &Manifest, new: &Manifest) {
        let find = |id: ActionId| new.input.get_index_of(old.input.get_index(id.index())?.0);
        for input in self.0.values_mut() {
            input.actions =
                input.actions.iter().filter_map(|&(id, it)| Some((ActionId(find(id)? as u32), it))).collect();
        }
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
) -> Result<(u64, (ActionId, bool)), Box<Diagnostic>> {
    const USAGE: &str = "a line is `TICK press ACTION` or `TICK release ACTION`";
    let error = |word, message: &str| Diagnostic::new(span(word), message);
    let words = line
        .split_once(char::is_whitespace)
        .and_then(|(tick, rest)| Some((tick, rest.trim().split_once(char::is_whitespace)?)));
    let Some((tick, (verb, action))) = words else {
        return Err(error(line, "this line is not complete").help(USAGE).into());
    };
    let (number, action) = (tick.parse().ok().filter(|&tick| tick > 0), action.trim());
    let number =
        number.ok_or_else(|| error(tick, "this is not a tick").help("ticks are whole numbers, and count from 1"))?;
    if !matches!(verb, "press" | "release") {
        return Err(error(verb, "expected `press` or `release`")
            .suggest(verb, ["press", "release"])
            .or_help(Some(USAGE))
            .into());
    }
    match find_anywhere(action, manifest.input.keys()) {
        Some(id) => Ok((number, (ActionId(id as u32), verb == "press"))),
        None if let Some(full) = manifest.input.keys().find(|full| plain_name(full) == action) => {
            Err(error(action, &format!("several mods have an action `{action}`"))
                .help(format!("say whose, as in `{full}`"))
                .into())
        }
        None => Err(error(action, &format!("there is no action `{action}`"))
            .suggest_or_list(action, manifest.input.keys())
            .into()),
    }
}
