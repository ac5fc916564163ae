//! Types as the lock file writes them. That is as in Spell, but each says all of itself and has one meaning:
//! `event hit(int)`, `settings Shot(speed: float)`, and `engine.Image` where a script has an `Image` of its own.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use runewheel_vm::{CompactSort, ComponentId, Enum, EnumId, Field, RecordType, StructId, Type, TypeId, Types};

use super::build::Build;

const ENGINE: &str = "engine.";
/// The marks that end a name. Only a mod's name can hold any of these, and has them percent-encoded.
const MARKS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'%').add(b'(').add(b')').add(b'[').add(b']').add(b'{').add(b'}').add(b',').add(b'?');
const DEEPEST: u32 = 512;

pub(super) struct Printer<'a> {
    types: &'a Types,
    /// The names that scripts have given to types.
    declared: BTreeSet<&'a str>,
    /// The structs, the enums and the components that have been named, in that order.
    pub(super) named: IndexSet<Type>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        let records = types.structs.iter().chain(&types.components).filter(|it| !it.hosted).map(|it| &*it.name);
        Self {
            types,
            declared: records.chain(types.enums.iter().map(|it| &*it.name)).collect(),
            named: IndexSet::new(),
        }
    }

    fn engines(&self, name: &str) -> String {
        [if self.declared.contains(name) { ENGINE } else { "" }, name].concat()
    }

    /// A component's key in a build.
    pub(super) fn component(&mut self, id: ComponentId) -> String {
        let RecordType { name, hosted, .. } = &self.types.components[id.index()];
        self.named.insert(Type::Component(id));
        if *hosted { self.engines(name) } else { name.clone() }
    }

    /// Types with commas between them, each after its name if it has one.
    pub(super) fn list<'b>(&mut self, members: impl IntoIterator<Item = (&'b str, TypeId)>) -> String {
        let member = |(name, ty): (&str, _)| [name, if name.is_empty() { "" } else { ": " }, &self.ty(ty)].concat();
        Vec::from_iter(members.into_iter().map(member)).join(", ")
    }

    pub(super) fn ty(&mut self, ty: TypeId) -> String {
        let (types, word) = (self.types, |name: &str| utf8_percent_encode(name, MARKS).to_string());
        let unnamed = |members: &[TypeId]| Vec::from_iter(members.iter().map(|&ty| ("", ty)));
        match &types[ty] {
            Type::Tuple(members) => format!("({})", self.list(unnamed(members))),
            Type::Optional(payload) => format!("{}?", self.ty(*payload)),
            Type::List(element) => format!("[{}]", self.ty(*element)),
            Type::Map(key, value) => format!("{{{}: {}}}", self.ty(*key), self.ty(*value)),
            Type::Function(params, result) => format!("fn({} -> {})", self.list(unnamed(params)), self.ty(*result)),
            Type::Event(name, params) => format!("event {}({})", word(name), self.list(unnamed(params))),
            Type::Settings(id, given) => {
                let field = |&(at, ty): &(u32, _)| (&*types.components[id.index()].fields[at as usize].name, ty);
                format!("settings {}({})", word(&self.component(*id)), self.list(given.iter().map(field)))
            }
            Type::Component(id) => word(&self.component(*id)),
            declared @ (Type::Struct(_) | Type::Enum(_)) => {
                self.named.insert(declared.clone());
                word(&types.name(ty))
            }
            _ => self.engines(&types.name(ty)),
        }
    }
}

/// Reads the types of one build.
pub(super) struct Parser<'a> {
    pub(super) types: Types,
    build: &'a Build,
    declared: BTreeMap<&'a str, Type>,
    /// The keys of the components, by their ids.
    components: Vec<&'a String>,
    /// What is left of the text at hand.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Reads all of a build's declarations.
    pub(super) fn new(build: &'a Build) -> Result<Self, String> {
        let plain = |key: &'a str| key.strip_prefix(ENGINE).unwrap_or(key);
        let mut components = Vec::from_iter(build.components.keys());
        // `Actor` is the first in every program.
        components.compact_sort_by_key(|&key| !(build.components[key].engine && plain(key) == "Actor"));
        let structs = build.structs.keys().zip((0..).map(|id| Type::Struct(StructId(id))));
        let enums = build.enums.keys().zip((0..).map(|id| Type::Enum(EnumId(id))));
        let declared = components.iter().copied().zip((0..).map(|id| Type::Component(ComponentId(id))));
        let declared = declared.chain(structs).chain(enums).map(|(name, ty)| (&**name, ty)).collect();
        let mut this = Self { types: Types::default(), build, declared, components: components.clone(), rest: "" };
        for (name, fields) in &build.structs {
            let record = this.record(name, fields, false)?;
            this.types.structs.push(record);
        }
        for (key, component) in components.into_iter().map(|key| (key, &build.components[key])) {
            let record = this.record(plain(key), &component.fields, component.engine)?;
            this.types.components.push(record);
        }
        for (name, variants) in &build.enums {
            let mut declaration = Enum { name: name.clone(), ..Enum::default() };
            for variant in variants {
                let (name, values) =
                    variant.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((variant, ""));
                let (labels, members) = this.list(values)?.into_iter().unzip();
                declaration.variants.push((name.into(), this.types.intern(Type::Tuple(members))));
                declaration.labels.push(labels);
            }
            this.types.enums.push(declaration);
        }
        Ok(this)
    }

    fn record(&mut self, name: &str, fields: &'a [String], hosted: bool) -> Result<RecordType, String> {
        let fields = fields.iter().map(|field| self.list(field)).collect::<Result<Vec<_>, _>>()?;
        let fields = fields.into_iter().flatten().map(|(name, ty)| Field { name, ty, constant: false, default: None });
        Ok(RecordType { name: name.into(), fields: fields.collect(), hosted })
    }

    pub(super) fn component(&self, key: &str) -> Result<ComponentId, String> {
        match self.declared.get(key) {
            Some(Type::Component(id)) => Ok(*id),
            _ => Err(format!("it does not list the component `{key}`")),
        }
    }

    /// Reads what [`Printer::list`] writes.
    pub(super) fn list(&mut self, text: &'a str) -> Result<Vec<(String, TypeId)>, String> {
        self.rest = text;
        self.members("", 0).filter(|_| self.rest.is_empty()).ok_or_else(|| format!("`{text}` cannot be read"))
    }

    pub(super) fn ty(&mut self, text: &'a str) -> Result<TypeId, String> {
        self.rest = text;
        self.next_type(0).filter(|_| self.rest.is_empty()).ok_or_else(|| format!("`{text}` is not a type"))
    }

    fn skip(&mut self, mark: &str) -> Option<()> {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest)
    }

    fn word(&mut self) -> Option<String> {
        let end = self.rest.find([' ', '(', ')', '[', ']', '{', '}', ',', '?']).unwrap_or(self.rest.len());
        let word = self.rest[..end].trim_end_matches(':');
        self.rest = &self.rest[word.len()..];
        percent_decode_str(word).decode_utf8().ok().filter(|it| !it.is_empty()).map(String::from)
    }

    /// Reads members up to and with `end`, which is empty for the end of the text.
    fn members(&mut self, end: &str, depth: u32) -> Option<Vec<(String, TypeId)>> {
        let mut members = Vec::new();
        while !(if end.is_empty() { self.rest.is_empty() } else { self.skip(end).is_some() }) {
            self.skip(if members.is_empty() { "" } else { ", " })?;
            let start = self.rest;
            let name = self.word().filter(|_| self.skip(": ").is_some());
            self.rest = if name.is_some() { self.rest } else { start };
            members.push((name.unwrap_or_default(), self.next_type(depth)?));
        }
        Some(members)
    }

    fn next_type(&mut self, depth: u32) -> Option<TypeId> {
        let depth = Some(depth + 1).filter(|&it| it <= DEEPEST)?;
        let unnamed = |members: Vec<(String, TypeId)>| members.into_iter().map(|(_, ty)| ty).collect();
        let ty = if self.skip("(").is_some() {
            Type::Tuple(unnamed(self.members(")", depth)?))
        } else if self.skip("[").is_some() {
            Type::List(self.type_before("]", depth)?)
        } else if self.skip("{").is_some() {
            Type::Map(self.type_before(": ", depth)?, self.type_before("}", depth)?)
        } else if self.skip("fn(").is_some() {
            Type::Function(unnamed(self.members(" -> ", depth)?), self.type_before(")", depth)?)
        } else if self.skip("event ").is_some() {
            Type::Event(self.word().filter(|_| self.skip("(").is_some())?, unnamed(self.members(")", depth)?))
        } else if self.skip("settings ").is_some() {
            let key = self.word().filter(|_| self.skip("(").is_some())?;
            let id = self.component(&key).ok()?;
            let fields = &self.build.components[self.components[id.index()]].fields;
            let position = |name: &str| fields.iter().position(|it| it.split(':').next() == Some(name));
            let given = self.members(")", depth)?.into_iter().map(|(name, ty)| Some((position(&name)? as u32, ty)));
            Type::Settings(id, given.collect::<Option<_>>()?)
        } else {
            let word = self.word()?;
            self.declared.get(&*word).cloned().unwrap_or_else(|| engines(word.strip_prefix(ENGINE).unwrap_or(&word)))
        };
        let mut ty = self.types.intern(ty);
        while self.skip("?").is_some() {
            ty = self.types.intern(Type::Optional(ty));
        }
        Some(ty).filter(|&ty| !self.types.is_oversized(ty))
    }

    fn type_before(&mut self, end: &str, depth: u32) -> Option<TypeId> {
        self.next_type(depth).filter(|_| self.skip(end).is_some())
    }
}

/// The type of the engine's that has this name.
fn engines(name: &str) -> Type {
    let mut basic = Types::default();
    _ = [TypeId::INT, TypeId::FLOAT].map(|bound| basic.intern(Type::Range(bound)));
    basic.iter().find(|&(id, _)| basic.name(id) == name).map_or_else(|| Type::Name(name.into()), |(_, ty)| ty.clone())
}
