//! Harms as a game's maker is told of them: where the edit is, and the declaration that would settle it.

use std::rc::Rc;

use hashbrown::HashSet;
use runewheel_content::{Manifest, Topic, version_order};
use runewheel_lang::{CLOSURE, Diagnostic};
use runewheel_vm::{Cause, Change, FileId, Harm, Kind, QUALIFIER, Span, Subject, plain_name};

use super::{Arrival, Refusal, Save};
use crate::cartridge::closures_key;
use crate::sim::Explanation;
use crate::{Cartridge, RunningGame};

/// The most causes that the refusal of one save lists.
const MOST_CAUSES: usize = 5;

pub(crate) struct Adviser<'a> {
    cartridge: &'a Cartridge,
    save: &'a Save,
    /// The declarations that the save knows of. Another may be what one that is gone is called now.
    known: std::cell::OnceCell<HashSet<Subject>>,
}

/// The mod whose own name a path is, if it is a mod's.
fn mod_of(path: &str) -> Option<&str> {
    Some(path.split_once(QUALIFIER)?.0)
}

impl Refusal {
    /// The refusal's cause in a line, with the remedy if there is an adviser to give that.
    pub(crate) fn explain(&self, adviser: Option<&Adviser<'_>>) -> String {
        match (self, adviser) {
            (Self::Harms(harms), _) => {
                let line = |harm: &Harm| adviser.map_or_else(|| harm.to_string(), |it| it.line(harm));
                // A place that is left without a value has often lost one, and why it has is the real cause.
                let victims = |refuses| {
                    HashSet::<_>::from_iter(
                        harms.iter().filter(|it| it.cause.refuses == refuses).filter_map(|it| it.victim.as_ref()),
                    )
                };
                let explained = &victims(true) & &victims(false);
                let is_told = |harm: &&Harm| match harm.victim.as_ref().is_some_and(|it| explained.contains(it)) {
                    true => harm.cause.change != Change::Added || !harm.cause.refuses,
                    false => harm.cause.refuses,
                };
                let lines = indexmap::IndexSet::<_>::from_iter(harms.iter().filter(is_told).map(line));
                Vec::from_iter(lines.into_iter().take(MOST_CAUSES)).join("; and ")
            }
            (Self::Other(cause, Some(report)), Some(_)) => format!("{cause}\n{report}"),
            (Self::Other(cause, _), _) => cause.clone(),
        }
    }
}

impl Save {
    pub(super) fn is_from_later_version(&self, manifest: &Manifest) -> bool {
        self.core.game == manifest.id() && version_order(&self.summary.info.version) > version_order(&manifest.version)
    }
}

impl Cartridge {
    /// All that loading a save would lose, restart or be refused for, each with the declaration that would settle it.
    pub fn check_save(self: &Rc<Self>, save: &Save) -> Vec<Diagnostic> {
        let mut game = RunningGame::blank(Rc::clone(self));
        Adviser::new(self, save).diagnose_all(game.try_load(Rc::clone(self), save, None, Arrival::Stored))
    }
}

impl<'a> Adviser<'a> {
    pub(crate) fn new(cartridge: &'a Cartridge, save: &'a Save) -> Self {
        Self { cartridge, save, known: Default::default() }
    }

    /// The kind of a subject whose path is a game's `id`.
    pub(crate) fn game_kind() -> Kind {
        Kind::Name("Game".into())
    }

    /// Why the save is refused.
    pub(crate) fn explain_refusal(&self, refusal: &Refusal) -> Explanation {
        let for_maker = refusal.explain(Some(self));
        if matches!(refusal, Refusal::Harms(_)) && self.save.is_from_later_version(&self.cartridge.manifest) {
            let for_players =
                format!("it was saved by a later version of the game, {}", self.save.summary.info.version);
            let for_maker = if for_maker.is_empty() { for_players.clone() } else { for_maker };
            return Explanation { for_players, for_maker };
        }
        Explanation { for_players: refusal.explain(None), for_maker }
    }

    /// A harm and its remedy in one line.
    pub(crate) fn line(&self, harm: &Harm) -> String {
        self.remedy(harm).map_or_else(|| harm.to_string(), |remedy| format!("{harm}; {remedy}"))
    }

    /// An error for each cause in the outcome of a load.
    pub(crate) fn diagnose_all(&self, outcome: Result<Vec<Harm>, Refusal>) -> Vec<Diagnostic> {
        let harms = match outcome {
            Ok(harms) | Err(Refusal::Harms(harms)) => harms,
            Err(other) => {
                return vec![Diagnostic::new(None, format!("a save is refused: {}", other.explain(Some(self))))];
            }
        };
        // One edit harms many values, and one declaration mends them all. Each script that starts again needs its own.
        let mut seen = HashSet::new();
        let is_new = |harm: &&Harm| {
            let script = harm.victim.clone().filter(|_| harm.cause.change == Change::Rewritten);
            seen.insert((
                harm.cause.subject.clone(),
                harm.cause.subject.is_none().then(|| harm.cause.text.clone()),
                script,
            ))
        };
        harms.iter().filter(is_new).map(|harm| self.diagnose(harm)).collect()
    }

    fn diagnose(&self, harm: &Harm) -> Diagnostic {
        let message =
            if harm.cause.refuses { format!("a save is refused: {harm}") } else { format!("in a save, {harm}") };
        let subjects = [&harm.cause.subject, &harm.victim].into_iter().flatten();
        let place = subjects.into_iter().find_map(|subject| self.place(subject));
        // The manifest is the first file.
        Diagnostic::new(place.unwrap_or(Span::start_of(FileId(0))), message).or_help(self.remedy(harm))
    }

    /// Where a subject is declared or, if it is gone, what may be its new name or else what it was in.
    fn place(&self, subject: &Subject) -> Option<Span> {
        let places = &self.cartridge.notes.places;
        if let Kind::Name(_) = subject.kind {
            return self.place_of_call(subject);
        }
        let owner = |path: &str| path.rsplit_once('.').map(|(owner, _)| owner.to_owned());
        if let Some((owner, _)) = subject.path.split_once(CLOSURE) {
            let module = self.cartridge.program.module();
            return module.function(owner).map(|id| self.cartridge.program.span(id));
        }
        let path = self.cartridge.declarations.with_present_owner(&subject.path);
        let is_candidate = |other: &Subject| {
            other.kind == subject.kind
                && owner(&other.path) == owner(&path)
                && mod_of(&other.path) == mod_of(&path)
                && self.is_new(other)
        };
        let of_owner = || {
            let owner = owner(&path)?;
            let declared = places.iter().find(|(it, _)| it.path == owner).map(|(_, span)| *span);
            declared.or_else(|| Some(self.cartridge.breeds.iter().find(|it| it.name == owner)?.span))
        };
        // Among several that are new, pointing at one would be a guess, unless all lie in one declaration.
        let mut candidates = places.iter().filter(|(it, _)| is_candidate(it)).map(|(_, span)| span);
        let declared = places
            .get(subject)
            .or_else(|| candidates.next().filter(|_| owner(&path).is_some() || candidates.next().is_none()));
        declared.copied().or_else(of_owner)
    }

    /// The last call of `old` or `recall` that names a subject, if that is what one of those reads.
    fn place_of_call(&self, Subject { kind, path }: &Subject) -> Option<Span> {
        let last_word =
            |path: &str| plain_name(path.trim_end_matches("\")").rsplit(['.', '"']).next().unwrap_or(path)).to_owned();
        let calls = self.cartridge.notes.calls.iter().map(|(_, call)| call).filter(|call| match &*call.native {
            "recall" | ".recall" => *kind == Topic::Values.kind(),
            native => native.ends_with("old") && path.starts_with("old("),
        });
        calls
            .filter(|call| call.literal.as_ref().is_some_and(|it| last_word(it) == last_word(path)))
            .map(|call| call.span)
            .next_back()
    }

    fn is_new(&self, subject: &Subject) -> bool {
        let known = self.known.get_or_init(|| {
            let types = self.save.core.saved_heap.types().unwrap_or_default();
            let mut known = HashSet::<_>::from_iter(
                self.save.core.saved_heap.variables.iter().map(|it| Kind::Variable.named(&it.0)),
            );
            known.extend(types.components.iter().map(|it| Kind::Component.named(&it.name)));
            let functions =
                self.save.core.wait_maps.iter().map(|(name, _)| name).chain(self.save.core.saved_heap.names());
            known.extend(functions.map(|name| Kind::Function.named(name)));
            for record in types.structs.iter().chain(&types.components) {
                known.extend(record.fields.iter().map(|field| Kind::Field.inside(&record.name, &field.name)));
            }
            for declaration in &types.enums {
                known
                    .extend(declaration.variants.iter().map(|(name, _)| Kind::Variant.inside(&declaration.name, name)));
            }
            known
        });
        let is_constant =
            || self.cartridge.program.module().globals.iter().any(|it| it.constant && it.name == subject.path);
        let has_past = self.cartridge.notes.renames.iter().any(|it| it.new == subject.path);
        // A save only knows the functions that can wait or be values.
        let could_be_known = || {
            let (program, id) = (&self.cartridge.program, self.cartridge.program.module().function(&subject.path));
            id.is_some_and(|id| program.can_wait(id) || program.function_values().any(|(value, _)| value == id))
        };
        !known.contains(subject) && !has_past && !is_constant() && (subject.kind != Kind::Function || could_be_known())
    }

    /// The declarations that would settle a harm.
    fn remedy(&self, Harm { cause: Cause { subject, change, .. }, victim, .. }: &Harm) -> Option<String> {
        let Subject { kind, path } = subject.as_ref()?;
        let name =
            if matches!(kind, Kind::Name(_)) { path } else { plain_name(path.rsplit('.').next().unwrap_or(path)) };

        let read = match kind {
            Kind::Variable => Some(format!("`old(\"{}\", …)`", plain_name(path))),
            Kind::Field if self.is_of_component(path) => Some(format!("`actor.old(\"{path}\", …)`")),
            Kind::Field => Some("`old`, from every variable and every component's field that can hold one,".into()),
            _ => None,
        };
        let read = read.map(|call| format!("to carry its value over, read it with {call} in {}", self.migration()));
        let restart = victim.as_ref().filter(|it| it.kind == Kind::Function);
        let restart = restart
            .filter(|it| !it.path.contains(CLOSURE) && self.cartridge.program.module().function(&it.path).is_some());
        let restart = restart.map(|it| {
            let (name, migration) = (plain_name(&it.path), self.migration());
            format!("to let it start again, which drops its locals and repeats all before its wait, call `restart_if_lost({name:?})` in {migration}")
        });
        let remedies = match (change, kind) {
            (Change::Gone, _) if *kind == Self::game_kind() => {
                vec![Some(format!("if this game was renamed, put `id = {path:?}` in its game.toml"))]
            }
            (Change::Gone, Kind::Function) if path.contains(CLOSURE) => {
                let (owner, number) = path.rsplit_once(CLOSURE)?;
                let list = self.save.core.wait_maps.iter().find(|(name, _)| *name == closures_key(owner));
                let body = list.and_then(|(_, list)| list.closure_body(number.parse::<usize>().ok()?.checked_sub(1)?));
                let was = body.map_or(String::new(), |body| format!("it was `{:.100}`; ", body.replace('\'', "")));
                vec![
                    Some(format!("{was}keep its body, or else its label and what it is given to")),
                    self.gone(kind, path),
                    restart,
                ]
            }
            (Change::Retyped, Kind::Local) => vec![Some(format!(
                "give the local another name, and say what a saved closure has for it, as in `{name}_2 was 0`"
            ))],
            (Change::Gone, _) => vec![self.rename(kind, path, name), self.gone(kind, path), read, restart],
            (Change::Retyped | Change::Merged, _) if *kind == Topic::Values.kind() => {
                let pattern = "remember its new shape under another key, and fall back on the old one, as in \
                               `recall(\"best 2\", convert(recall(\"best\", 0)))`";
                vec![Some(pattern.into()), self.gone(kind, path)]
            }
            (Change::Merged, _) if read.is_some() => vec![read, Some("there the keys can be read as strings".into())],
            (Change::Retyped | Change::Merged, Kind::Name(_)) => {
                vec![
                    Some("give `old` a second argument of a type that can hold the value; if that has had several, call it once for each".into()),
                ]
            }
            (Change::Retyped | Change::Merged, _) => {
                vec![read, Some("to drop its value, rename it and list the old name under `[gone]`".into())]
            }
            (Change::Moved, _) => vec![Some("give that component to each breed that had this one".into()), read],
            (Change::Added, Kind::Local) => vec![
                Some(format!("if it was renamed, write `{name} was OLD_NAME` where it is declared")),
                Some(format!("if it is new, say what a waiting call has for it, as in `{name} was 0`")),
                restart,
            ],
            (Change::Added, _) => vec![Some("give that a default".into())],
            (Change::Rewritten, _) => vec![restart.or_else(|| self.gone(&Kind::Function, &victim.as_ref()?.path))],
        };
        Some(Vec::from_iter(remedies.into_iter().flatten()).join("; ")).filter(|it| !it.is_empty())
    }

    fn is_of_component(&self, field: &str) -> bool {
        let field = self.cartridge.declarations.with_present_owner(field);
        self.cartridge.program.types().components.iter().any(|it| field.starts_with(&format!("{}.", it.name)))
    }

    /// The migration in which the save's harms could be settled.
    fn migration(&self) -> String {
        let (then, now) = (version_order(&self.save.summary.info.version), &self.cartridge.manifest.version);
        match then < version_order(now) {
            true => format!("`migration \"{now}\" {{ … }}`"),
            false => {
                let next = then.first().map_or(1, |it| it.saturating_add(1));
                format!("`migration {next} {{ … }}`, with `version = {next}` in game.toml")
            }
        }
    }

    fn rename(&self, kind: &Kind, path: &str, name: &str) -> Option<String> {
        Some(match Topic::of(kind) {
            Some(Topic::Breeds) => format!("if that was renamed, give it `was = {path:?}`"),
            Some(topic) if topic.is_renamed_in_manifest() => {
                let (path, file) = self.written(path);
                format!("if it was renamed, add `\"NEW_NAME\" = {path:?}` under `[was.{}]` in {file}", topic.key())
            }
            Some(Topic::Values) => {
                format!("if it has a new key, fall back on this one: `recall(\"NEW_KEY\", recall({name:?}, …))`")
            }
            Some(Topic::Fields) if self.is_of_component(path) => {
                format!(
                    "if it was renamed, write `was {name}` after its new name, or `was {path}` if that is in another component"
                )
            }
            Some(Topic::Components) if path.contains('.') => return None,
            _ => format!("if it was renamed, write `was {}` after its new name", name.trim_start_matches("on ")),
        })
    }

    fn gone(&self, kind: &Kind, path: &str) -> Option<String> {
        let topic = Topic::of(kind)?;
        let has_replacements = topic.has_replacements() && !(topic == Topic::Components && path.contains('.'));
        let or = if has_replacements { ", or name what takes its place there" } else { "" };
        let with = if has_replacements
            && !matches!(topic, Topic::Breeds | Topic::Components | Topic::Layers | Topic::Tilesets | Topic::Tiles)
        {
            "; `false` also drops each struct that holds it in a field with no default"
        } else {
            ""
        };
        let (path, file) = self.written(path);
        Some(format!(
            "if it is gone on purpose, add `{path:?} = false` under `[gone.{}]` in {file}{or}{with}",
            topic.key()
        ))
    }

    /// How a path is written in the manifest that has to declare its fate, and that manifest's name.
    fn written<'p>(&self, path: &'p str) -> (&'p str, &'static str) {
        let is_of_mod = self.cartridge.manifest.mods.iter().any(|it| Some(&*it.name) == mod_of(path));
        if is_of_mod { (plain_name(path), "mod.toml") } else { (path, "game.toml") }
    }
}
