//! All that scripts declare outside their functions' bodies, read from the syntax tree alone.

use std::collections::BTreeMap;

use runewheel_vm::Span;

use crate::Sources;
use crate::ast::{Field, Function, Item, Name, Param};

/// What kind of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is the manual's word for its kind")]
#[rustfmt::skip]
pub enum SymbolKind {
    Component, Struct, Enum, Alias, Variant, Field, Sibling, Method, Handler, Function, Event, Constant, Variable, Local,
    Parameter, Test, Migration, Keyword, Name,
}

/// Something that a script declares.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// The name.
    pub name: String,
    /// What kind of thing it is.
    pub kind: SymbolKind,
    /// The name's place of what it is declared in.
    pub owner: Option<Span>,
    /// The last token that is known to be part of it.
    pub end: Span,
    /// Its head on one line, as in `fn heal(points: int) -> bool`. A local has none.
    pub head: String,
    /// Each name after `was`, with its place.
    pub former: Vec<(String, Span)>,
    /// The last of its type parameters, if it has any.
    pub last_generic: Option<Span>,
    /// Whether its type is written out.
    pub is_typed: bool,
}

impl Declaration {
    pub(crate) fn local(name: &Name, owner: Option<Span>) -> Self {
        let (kind, head, former) = (SymbolKind::Local, String::new(), Vec::new());
        Self { name: name.text.clone(), kind, owner, end: name.span, head, former, last_generic: None, is_typed: false }
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    declarations: BTreeMap<Span, Declaration>,
}

pub(super) fn of(items: &[Item], sources: &Sources) -> BTreeMap<Span, Declaration> {
    let mut reader = Reader { sources, declarations: BTreeMap::new() };
    items.iter().for_each(|item| reader.item(item));
    reader.declarations
}

impl Reader<'_> {
    /// Adds a declaration whose head is `keyword`, and then the text from its name to the end of `last`.
    fn add(
        &mut self,
        (kind, keyword): (SymbolKind, &str),
        name: &Name,
        owner: Option<&Name>,
        last: Span,
    ) -> &mut Declaration {
        let text = self.sources.between(name.span, last.max(name.span)).unwrap_or_default().trim_end_matches('{');
        let head = Vec::from_iter(keyword.split_whitespace().chain(text.split_whitespace())).join(" ");
        let head = head.replace("( ", "(").replace(", )", ")");
        let owner = owner.map(|it| it.span);
        let mut outer = owner;
        while let Some(declaration) = outer.and_then(|span| self.declarations.get_mut(&span)) {
            (declaration.end, outer) = (declaration.end.max(last), declaration.owner);
        }
        let declaration =
            Declaration { kind, head, end: last.max(name.span), is_typed: true, ..Declaration::local(name, owner) };
        self.declarations.entry(name.span).insert_entry(declaration).into_mut()
    }

    fn renamed(declaration: &mut Declaration, former: &[Name], generics: &[Name]) {
        declaration.former = former.iter().map(|it| (it.text.clone(), it.span)).collect();
        declaration.last_generic = generics.last().map(|it| it.span);
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Global(global) => {
                let kind =
                    if global.constant { (SymbolKind::Constant, "const") } else { (SymbolKind::Variable, "var") };
                let declaration = self.add(kind, &global.name, None, global.value.span);
                declaration.is_typed = global.ty.is_some();
                Self::renamed(declaration, &global.former, &[]);
            }
            Item::Function(function) => self.function((SymbolKind::Function, "fn"), function, None),
            Item::Test(function, _) => self.function((SymbolKind::Test, "test"), function, None),
            Item::Migration(function) => self.function((SymbolKind::Migration, "migration"), function, None),
            Item::Event(event) => {
                let last = event
                    .params
                    .last()
                    .map_or(event.name.span, |it| it.default.as_ref().map_or(it.ty.span, |it| it.span));
                let declaration = self.add((SymbolKind::Event, "event"), &event.name, None, last);
                declaration.head.extend(event.params.last().map(|_| ')'));
                Self::renamed(declaration, &event.former, &[]);
                self.params(&event.params, &event.name);
            }
            Item::Struct(record) | Item::Component(record) => {
                let kind = if let Item::Struct(_) = item {
                    (SymbolKind::Struct, "struct")
                } else {
                    (SymbolKind::Component, "component")
                };
                let name = &record.name;
                Self::renamed(self.add(kind, name, None, name.span), &record.former, &record.generics);
                self.fields(&record.fields, name);
                record
                    .needs
                    .iter()
                    .for_each(|it| _ = self.add((SymbolKind::Sibling, "needs"), &it.name, Some(name), it.ty.span));
                record.methods.iter().for_each(|it| self.function((SymbolKind::Method, "fn"), it, Some(name)));
                record.handlers.iter().for_each(|it| self.function((SymbolKind::Handler, "on"), it, Some(name)));
                self.declarations.entry(name.span).and_modify(|it| it.end = it.end.max(record.end));
            }
            Item::Enum(declaration) => {
                let name = &declaration.name;
                Self::renamed(
                    self.add((SymbolKind::Enum, "enum"), name, None, name.span),
                    &declaration.former,
                    &declaration.generics,
                );
                for variant in &declaration.variants {
                    let last = variant.values.last().map_or(variant.name.span, |it| it.ty.span);
                    let own = self.add((SymbolKind::Variant, ""), &variant.name, Some(name), last);
                    own.head.extend(variant.values.last().map(|_| ')'));
                    Self::renamed(own, &variant.former, &[]);
                    self.fields(&variant.values, &variant.name);
                }
                declaration.methods.iter().for_each(|it| self.function((SymbolKind::Method, "fn"), it, Some(name)));
                self.declarations.entry(name.span).and_modify(|it| it.end = it.end.max(declaration.end));
            }
            Item::Alias(name, ty) => _ = self.add((SymbolKind::Alias, "type"), name, None, ty.span),
            Item::Broken(_) => {}
        }
    }

    fn fields(&mut self, fields: &[Field], owner: &Name) {
        for field in fields.iter().filter(|it| !it.name.text.is_empty()) {
            let (keyword, last) =
                (if field.constant { "const" } else { "" }, field.default.as_ref().map_or(field.ty.span, |it| it.span));
            Self::renamed(self.add((SymbolKind::Field, keyword), &field.name, Some(owner), last), &field.former, &[]);
        }
    }

    fn params(&mut self, params: &[Param], owner: &Name) {
        for Param { name, ty, default } in params {
            self.add((SymbolKind::Parameter, ""), name, Some(owner), default.as_ref().map_or(ty.span, |it| it.span));
        }
    }

    fn function(&mut self, kind: (SymbolKind, &str), function: &Function, owner: Option<&Name>) {
        let (name, body) = (&function.name, function.body.as_ref());
        Self::renamed(
            self.add(kind, name, owner, body.map_or(name.span, |it| it.start)),
            &function.former,
            &function.generics,
        );
        self.params(&function.params, name);
        for span in [Some(name), owner].into_iter().flatten().map(|it| it.span) {
            self.declarations.entry(span).and_modify(|it| it.end = it.end.max(body.map_or(span, |body| body.end)));
        }
    }
}
