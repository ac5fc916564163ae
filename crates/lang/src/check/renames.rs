//! The names by which a save knows things, and the old ones that `was` states. Each must lead to one place, for a save
//! to follow it.

use hashbrown::HashMap;
use runewheel_vm::{FunctionId, Kind, PRIVATE, Subject, TypeId};

use super::Checker;
use super::scope::Variable;
use super::units::Code;
use crate::Rename;
use crate::ast::{self, Former, Item, Name};
use crate::effects::Role;

/// The names that each event has had, by its name now.
type FormerEvents<'a> = HashMap<String, &'a [Name]>;

impl<'a> Checker<'a> {
    /// Adds the function that gives `subject` its value where a save has none.
    pub(super) fn add_default(&mut self, subject: Subject, ty: TypeId, code: Code<'a>) -> FunctionId {
        let function = self.add_unit(format!("default {}", subject.path), Vec::new(), ty, code, Role::Constant);
        self.notes.defaults.push((subject, function));
        function
    }

    /// Adds the defaults that `was` gives the locals of the function that has just been checked, or of a closure in it.
    pub(super) fn add_local_defaults(
        &mut self,
        id: FunctionId,
        function: &'a ast::Function,
        variables: &[Variable<'a>],
    ) {
        for (local, former) in &function.former_locals {
            let Former::Value(value) = former else { continue };
            let subject = Kind::Local.inside(&self.module.functions[id.index()].name, &local.text);
            let name = Some(self.string_id(&local.text));
            let mut types = variables.iter().filter(|it| it.name == name).map(|it| it.ty).peekable();
            if types.peek().is_none() {
                continue;
            }
            match types.next().filter(|&first| types.all(|ty| ty == first)) {
                Some(ty) if self.notes.defaults.iter().all(|(known, _)| *known != subject) => {
                    self.add_default(subject, ty, Code::Local(local, value));
                }
                _ => {
                    let message = format!("a save could not tell which `{}` this value is for", local.text);
                    self.error_with(value.span, message, "give the new local a name of its own");
                }
            }
        }
    }

    /// Notes where everything is declared and what it used to be called.
    pub(super) fn note_names(&mut self, items: &'a [Item]) {
        let events = items.iter().filter_map(|item| if let Item::Event(event) = item { Some(event) } else { None });
        let events: FormerEvents<'_> = events.map(|event| (self.qualified(&event.name), &event.former[..])).collect();
        for item in items {
            match item {
                Item::Global(global) => _ = self.note_global(Kind::Variable, &global.name, &global.former),
                Item::Event(event) => _ = self.note_global(Kind::Type, &event.name, &event.former),
                Item::Function(function) => {
                    let path = self.note_global(Kind::Function, &function.name, &function.former);
                    self.note_locals(&path, function);
                }
                Item::Struct(record) => {
                    let owner = self.note_global(Kind::Type, &record.name, &record.former);
                    self.note_record(&owner, record, &events);
                }
                Item::Component(record) => {
                    let owner = self.note(Kind::Component, &record.name, &record.former, str::to_owned);
                    self.note_record(&owner, record, &events);
                }
                Item::Enum(declaration) => {
                    let owner = self.note_global(Kind::Type, &declaration.name, &declaration.former);
                    for ast::Variant { name, former, values } in &declaration.variants {
                        let variant = self.note(Kind::Variant, name, former, |name| format!("{owner}.{name}"));
                        self.note_fields(&variant, values);
                    }
                    self.note_methods(&owner, &declaration.methods);
                }
                Item::Alias(..) | Item::Test(..) | Item::Migration(_) | Item::Broken(_) => {}
            }
        }
        self.check_renames();
    }

    /// Notes one declaration, and gives its path. `path` makes a path from a name.
    fn note(&mut self, kind: Kind, name: &Name, former: &[Name], path: impl Fn(&str) -> String) -> String {
        let new = path(&name.text);
        let rename = |old: &Name| Rename { old: kind.clone().named(path(&old.text)), new: new.clone(), span: old.span };
        self.notes.renames.extend(former.iter().map(rename));
        self.notes.places.insert(kind.named(&new), name.span);
        new
    }

    fn note_global(&mut self, kind: Kind, name: &Name, former: &[Name]) -> String {
        let (namespace, new) = (self.namespace(name.span), self.qualified(name));
        let suffix = &new[namespace.qualify(&name.text).len()..];
        // A private name's own name, after `was`, means that it used not to be private.
        let path = |old: &Name| {
            namespace.qualify(&old.text) + if old.text == name.text || old.text.contains(PRIVATE) { "" } else { suffix }
        };
        self.notes.renames.extend(former.iter().map(|old| Rename {
            old: kind.clone().named(path(old)),
            new: new.clone(),
            span: old.span,
        }));
        self.notes.places.insert(kind.named(&new), name.span);
        new
    }

    fn note_fields(&mut self, owner: &str, fields: &[ast::Field]) {
        let path = |name: &str| if name.contains('.') { name.into() } else { format!("{owner}.{name}") };
        for field in fields.iter().filter(|field| !field.name.text.is_empty()) {
            self.note(Kind::Field, &field.name, &field.former, path);
        }
    }

    fn note_methods(&mut self, owner: &str, methods: &[ast::Function]) {
        for method in methods {
            let path = self.note(Kind::Function, &method.name, &method.former, |name| format!("{owner}.{name}"));
            self.note_locals(&path, method);
        }
    }

    fn note_record(&mut self, owner: &str, record: &ast::RecordDeclaration, events: &FormerEvents<'_>) {
        self.note_fields(owner, &record.fields);
        self.note_methods(owner, &record.methods);
        for handler in &record.handlers {
            let of_event = self.namespace(handler.name.span).search(&handler.name.text, |name| events.get(name));
            let former = [&handler.former[..], of_event.map_or(&[], |names| names)].concat();
            let path = self.note(Kind::Function, &handler.name, &former, |name| format!("{owner}.on {name}"));
            self.note_locals(&path, handler);
        }
    }

    fn note_locals(&mut self, owner: &str, function: &ast::Function) {
        for (local, former) in &function.former_locals {
            if let Former::Name(old) = former {
                let new = Kind::Local.inside(owner, &local.text).path;
                self.notes.renames.push(Rename { old: Kind::Local.inside(owner, &old.text), new, span: old.span });
            }
        }
    }

    fn check_renames(&mut self) {
        let mut claims = HashMap::new();
        let last = |path: &str| runewheel_vm::plain_name(path.rsplit('.').next().unwrap_or(path)).to_owned();
        for Rename { old, new, span } in self.notes.renames.clone() {
            let text = last(&old.path);
            if self.notes.places.contains_key(&old) {
                let noun = if old.kind == Kind::Variable { "global".into() } else { old.kind.noun() };
                let help = "a save could not tell the two apart; give the one that has the old name now another";
                self.error_with(span, format!("there is still a {noun} `{text}`"), help);
            } else if let Some(other) = claims.insert(old, new.clone()).filter(|other| *other != new) {
                let message = format!("`{text}` is already an old name of `{}`", last(&other));
                self.error_with(span, message, "a saved value goes to one place; remove one of them");
            }
        }
    }
}
