//! Breeds for people to read: the family tree, and where each value of one breed came from.

use runewheel_lang::{Notes, Sources};
use runewheel_vm::{ComponentId, Program, Scalar, Span, Value, plain_name};
use runewheel_world::GroupId;

use super::changes::Changes;
use super::edit::Editor;
use super::{Breed, CopyBudget, Defaults, json};

/// A game that has loaded, as far as its breeds are concerned.
pub struct Explainer<'a> {
    /// All of the game's breeds.
    pub breeds: &'a [Breed],
    /// The game's compiled scripts.
    pub program: &'a Program,
    /// The default of each field.
    pub defaults: &'a Defaults,
    /// Where the components and their fields are declared.
    pub notes: &'a Notes,
    /// The game's source files.
    pub sources: &'a Sources,
}

/// Lines of a place, who wrote there, and what came of it.
type Steps = Vec<[String; 3]>;

impl Explainer<'_> {
    fn owner(&self, span: Span) -> Option<&str> {
        self.sources.namespace(span.file).owner()
    }

    /// A breed's name, with what else there is to say in a line.
    fn heading(&self, breed: &Breed) -> String {
        let list = |words: &str, names: Vec<&str>| (!names.is_empty()).then(|| format!("{words} {}", names.join(", ")));
        let mut patchers: Vec<_> =
            breed.changes[1..].iter().map(|it| self.owner(it.span).unwrap_or("the game")).collect();
        patchers.dedup();
        let remarks = [
            breed.is_abstract.then(|| "abstract".into()),
            list("also a child of", breed.parents.iter().skip(1).map(|id| &*self.breeds[id.index()].name).collect()),
            list("from the mod", self.owner(breed.span).into_iter().collect()),
            list("patched by", patchers),
        ];
        match Vec::from_iter(remarks.into_iter().flatten()).join("; ") {
            remarks if remarks.is_empty() => breed.name.clone(),
            remarks => format!("{} ({remarks})", breed.name),
        }
    }

    /// Every breed, under its first parent.
    pub fn tree(&self) -> Vec<String> {
        let mut children = vec![Vec::new(); self.breeds.len()];
        let mut pending = Vec::new();
        for (id, breed) in self.breeds.iter().enumerate().rev().filter(|(_, it)| it.name != Breed::OF_MAPS) {
            match breed.parents.first() {
                Some(parent) => children[parent.index()].push(id),
                None => pending.push((id, String::new(), ["", ""])),
            }
        }
        let mut lines = Vec::new();
        while let Some((id, indent, [branch, trunk])) = pending.pop() {
            lines.push(format!("{indent}{branch}{}", self.heading(&self.breeds[id])));
            let joint = |from_last| if from_last == 0 { ["└─ ", "   "] } else { ["├─ ", "│  "] };
            pending
                .extend(children[id].iter().enumerate().map(|(at, &id)| (id, format!("{indent}{trunk}"), joint(at))));
        }
        lines
    }

    /// Each value of a breed, with every step that made it.
    pub fn provenance(&self, breed: &Breed) -> Vec<String> {
        let names: Vec<_> = breed.lineage.iter().map(|id| &*self.breeds[id.index()].name).collect();
        let mut sections = vec![(format!("{} at {}", self.heading(breed), self.line(breed.span)), Steps::new())];
        sections.extend((names.len() > 1).then(|| (format!("lineage: {}", names.join(", ")), Steps::new())));
        let group = |id: GroupId| format!("{:?}", plain_name(self.program.name(GroupId::KIND, id.to_slot())));
        let steps =
            self.tables(breed).filter_map(|(who, it)| it.group.map(|(id, span)| [self.line(span), who, group(id)]));
        sections.extend(breed.group.map(|id| (format!("group = {}", group(id)), steps.collect())));

        let named = self.tables(breed).flat_map(|(_, changes)| &changes.components).map(|&(id, ..)| id.0);
        let ids: indexmap::IndexSet<_> = breed.components.iter().map(|it| it.id.0).chain(named).collect();
        for id in ids {
            self.component(breed, ComponentId(id), &mut sections);
        }

        let width = |column: usize| sections.iter().flat_map(|it| &it.1).map(|it| it[column].chars().count()).max();
        let [places, authors] = [0, 1].map(|column| width(column).unwrap_or(0).min(100));
        let step = |[place, who, what]: [String; 3]| format!("    {place:places$}  {who:authors$}  {what}");
        sections
            .into_iter()
            .flat_map(|(heading, steps)| [heading].into_iter().chain(steps.into_iter().map(step)))
            .collect()
    }

    fn line(&self, span: Span) -> String {
        format!("{}:{}", self.sources.name(span.file), span.line)
    }

    /// All that applies to a breed, in order, each with who says it.
    fn tables<'a>(&'a self, breed: &'a Breed) -> impl Iterator<Item = (String, &'a Changes)> {
        breed.lineage.iter().map(|id| &self.breeds[id.index()]).flat_map(move |ancestor| {
            ancestor.changes.iter().enumerate().map(move |(at, changes)| match self.owner(changes.span) {
                owner if at > 0 => (format!("{}, patched by {}", ancestor.name, owner.unwrap_or("the game")), changes),
                _ => (ancestor.name.clone(), changes),
            })
        })
    }

    /// Resolves one component again, and notes each step.
    fn component(&self, breed: &Breed, id: ComponentId, sections: &mut Vec<(String, Steps)>) {
        let room = &CopyBudget::default();
        let editor = Editor { types: self.program.types(), defaults: self.defaults, room };
        let types = self.program.types();
        let record = &types.components[id.index()];
        let show = |at: usize, value: &Option<Value>| match value
            .as_ref()
            .map(|it| json::value(self.program, record.fields[at].ty, it))
        {
            Some(serde_json::Value::Null) => "none".into(),
            Some(value) => value.to_string(),
            None => "not set".into(),
        };
        let mut state = None;
        let mut comings = Steps::new();
        let mut fields = Vec::<Steps>::new();
        let mentions =
            self.tables(breed).filter_map(|(who, it)| Some((who, it.components.iter().find(|it| it.0 == id)?)));
        for (who, (_, span, edits)) in mentions {
            let Some(edits) = edits else {
                comings.extend(state.take().map(|_| [self.line(*span), who, "drops it".into()]));
                continue;
            };
            let component = state.get_or_insert_with(|| {
                let fresh = editor.fresh(id);
                comings.push([self.line(*span), who.clone(), "adds it".into()]);
                let place = |at: usize| record.fields[at].default.map(|it| self.line(self.program.span(it)));
                let default =
                    |at| [place(at).unwrap_or("built in".into()), "default".into(), show(at, &fresh.fields[at])];
                let steps = |at: usize| Vec::from_iter(fresh.fields[at].is_some().then(|| default(at)));
                fields = (0..record.fields.len()).map(steps).collect();
                fresh
            });
            for &(at, ref edit) in edits {
                let before = component.fields.clone();
                editor.edit_field(component, at, edit).expect("the game has loaded");
                let steps = edit.steps(types, record.fields[at].ty);
                for (number, step) in (1..).zip(&steps) {
                    let path = step.path.strip_prefix('.').map(|path| format!("{path}:"));
                    let deed = step.operators.clone().or(path.is_some().then(|| "set".into()));
                    let arrow = if deed.is_some() { "-> " } else { "" };
                    let result = (number == steps.len()).then(|| format!("{arrow}{}", show(at, &component.fields[at])));
                    let what = Vec::from_iter([path, deed, result].into_iter().flatten()).join(" ");
                    fields[at].push([self.line(step.span), who.clone(), what]);
                }
                for other in (0..before.len()).filter(|&other| other != at && before[other] != component.fields[other])
                {
                    let what = format!("none, as `{}` takes its place", record.fields[at].name);
                    fields[other].push([self.line(*span), who.clone(), what]);
                }
            }
        }
        let doc = |span: Option<Span>| {
            span.and_then(|it| self.sources.doc(it)).map_or(String::new(), |it| format!("  /// {it}"))
        };
        let fate = if state.is_some() { doc(self.notes.declaration(id)) } else { " is dropped".into() };
        sections.push((format!("{}{fate}", record.name), comings));
        for (at, (value, steps)) in state.iter().flat_map(|it| &it.fields).zip(fields).enumerate() {
            let (owner, name) = (&record.name, &record.fields[at].name);
            let place = self.notes.places.get(&runewheel_vm::Kind::Field.inside(owner, name)).copied();
            let heading = format!("{owner}.{name} = {}{}", show(at, value), doc(place));
            sections.extend(record.position(&record.fields[at].name).map(|_| (heading, steps)));
        }
    }
}
