//! Data as values of Spell's types.

use runewheel_lang::{Diagnostic, UNKNOWN, composed};
use runewheel_vm::{EnumId, Function, Span, Type, TypeId, Value};
use runewheel_world::GroupId;

use super::{Defaults, Schemas};
use crate::tree::{Data, Entry, Kind, Read};

impl Schemas<'_> {
    pub(crate) fn value(&self, data: &Data, ty: TypeId) -> Read<Value> {
        let types = &self.module.types;
        Ok(match (&types[ty], &data.kind) {
            (Type::Int, _) => Value::Int(data.int()?),
            (Type::Float, _) => Value::Float(data.float()?),
            (Type::Bool, _) => Value::Bool(data.bool()?),
            (Type::String, _) => Value::String(data.string()?.into()),
            (Type::Color, _) => Value::Color(data.color()?),
            (Type::Name(kind), _) if kind == UNKNOWN => Defaults::UNKNOWN,
            (Type::Name(kind), _) if kind == runewheel_world::PlayerId::KIND => {
                Value::Handle(data.within(1..=runewheel_world::PlayerId::MOST.into())? - 1)
            }
            (Type::Name(kind), _) => Value::Handle(self.name(kind, data.string()?, data.span)?),
            (&Type::Optional(payload), _) if self.is_none(data, payload) => Value::Optional(None),
            (&Type::Optional(payload), _) => Value::Optional(Some(Box::new(self.value(data, payload)?))),
            (&Type::List(element), _) => Value::Parts(self.values(data, element)?),
            (&Type::Map(member, TypeId::UNIT), _) => {
                Value::Map(self.values(data, member)?.into_iter().map(|it| (it, Value::Parts(Vec::new()))).collect())
            }
            (&Type::Map(key, value), _) => {
                let entry = |entry: &Entry| Ok((self.key(entry, key)?, self.value(&entry.value, value)?));
                Value::Map(data.table()?.iter().map(entry).collect::<Read<_>>()?)
            }
            (Type::Struct(_), _) => self.editor().apply(&self.edit(data, ty, false)?, None, ty)?,
            (Type::Enum(_), _) => self.variant(data, ty)?,
            (Type::Function(..), _) => self.function(data, ty)?,
            (Type::Vec2 | Type::Vec3 | Type::Tuple(_), _) => Value::Parts(self.members(data, ty)?),
            _ => {
                let error = Diagnostic::new(
                    data.span,
                    format!("a breed or a table cannot give a value of type {}", types.name(ty)),
                );
                return Err(error.help("make the field optional, and set it from a script").into());
            }
        })
    }

    /// Whether some data means `none`. TOML has no such value, so `false` stands for it wherever no bool is wanted.
    pub(super) fn is_none(&self, data: &Data, payload: TypeId) -> bool {
        matches!(data.kind, Kind::Bool(false)) && payload != TypeId::BOOL
    }

    pub(super) fn values(&self, data: &Data, element: TypeId) -> Read<Vec<Value>> {
        data.list()?.iter().map(|item| self.value(item, element)).collect()
    }

    fn members(&self, data: &Data, ty: TypeId) -> Read<Vec<Value>> {
        let members = self.module.types.members(ty).unwrap_or_default();
        match data.list() {
            Ok(items) if items.len() == members.len() => {
                items.iter().zip(members).map(|(item, &ty)| self.value(item, ty)).collect()
            }
            _ => Err(data.mismatch(&format!("a list of {} for {}", members.len(), self.module.types.name(ty)))),
        }
    }

    /// The position of a name, such as a breed's or an image's, among those of its kind.
    pub fn name(&self, kind: &str, name: &str, span: Span) -> Result<u64, Box<Diagnostic>> {
        let vocabulary = &self.interface.vocabularies[kind];
        let namespace = self.sources.namespace(span.file);
        match namespace.find(name, &vocabulary.names) {
            Some(position) => Ok(position as u64),
            None if vocabulary.open => Ok(u64::MAX),
            None => {
                let error = Diagnostic::unknown_name(span, kind, name, vocabulary, namespace);
                let is_new_group = kind == GroupId::KIND && namespace.owner().is_some();
                Err(if is_new_group { error.note("a mod lists its own in `groups` in mod.toml") } else { error }.into())
            }
        }
    }

    /// Reads a map's key. TOML's keys are all strings, so a key of another type is parsed from its text.
    pub(super) fn key(&self, entry: &Entry, ty: TypeId) -> Read<Value> {
        let parsed = match ty {
            TypeId::INT => entry.key.parse().map(Kind::Int).ok(),
            TypeId::BOOL => entry.key.parse().map(Kind::Bool).ok(),
            _ => None,
        };
        self.value(&Data::new(parsed.unwrap_or_else(|| Kind::String(entry.key.clone())), entry.span), ty)
    }

    /// Reads an enum's variant: `"Idle"`, `{ Chase = 2.5 }`, `{ Patrol = [1, 2] }` or `{ Patrol = { from = 1, to = 2 } }`.
    fn variant(&self, data: &Data, ty: TypeId) -> Read<Value> {
        let types = &self.module.types;
        let Type::Enum(id) = types[ty] else { unreachable!("only called for enums") };
        let (name, span, payload) = match &data.kind {
            Kind::String(name) => (name, data.span, None),
            Kind::Table(entries) if let [only] = &entries[..] => (&only.key, only.span, Some(&only.value)),
            _ => return Err(data.mismatch(&format!("a variant of {} in quotes", types.name(ty)))),
        };
        let variants = &types.enums[id.index()].variants;
        let Some(tag) = variants.iter().position(|(variant, _)| *variant == composed(name)) else {
            let error = Diagnostic::new(span, format!("{} has no variant `{name}`", types.name(ty)));
            return Err(error.suggest_or_list(name, variants.iter().map(|(variant, _)| variant)).into());
        };
        let parts = match (types.members(variants[tag].1).unwrap_or_default(), payload) {
            ([], None) => Vec::new(),
            (members, Some(Data { kind: Kind::Table(entries), .. })) if self.is_by_name(id, tag, members, entries) => {
                self.named_values(id, tag, members, entries, span)?
            }
            (&[only], Some(payload)) => vec![self.value(payload, only)?],
            (_, Some(payload)) => self.members(payload, variants[tag].1)?,
            (_, None) => {
                return Err(Diagnostic::new(span, format!("`{name}` needs its payload"))
                    .help(format!("write `{{ {name} = … }}`"))
                    .into());
            }
        };
        Ok(Value::Variant(tag as u32, parts))
    }

    /// Whether a table names a variant's values. For a variant with one, it may be that value instead.
    fn is_by_name(&self, id: EnumId, tag: usize, members: &[TypeId], entries: &[Entry]) -> bool {
        let types = &self.module.types;
        let label = types.enums[id.index()].label(tag, 0);
        let is_named = matches!(entries, [only] if composed(&only.key) == label);
        match members {
            &[mut only] if !label.is_empty() => {
                while let Type::Optional(payload) = types[only] {
                    only = payload;
                }
                match types[only] {
                    Type::Struct(id) => is_named && types.structs[id.index()].position(label).is_none(),
                    Type::Enum(id) => is_named && types.enums[id.index()].variants.iter().all(|it| it.0 != label),
                    Type::Map(..) => false,
                    _ => true,
                }
            }
            _ => members.len() > 1,
        }
    }

    fn named_values(
        &self,
        id: EnumId,
        tag: usize,
        members: &[TypeId],
        entries: &[Entry],
        span: Span,
    ) -> Read<Vec<Value>> {
        let declaration = &self.module.types.enums[id.index()];
        let (name, labels) = (
            &declaration.variants[tag].0,
            Vec::from_iter((0..members.len()).map(|at| declaration.label(tag, at).to_owned())),
        );
        if let Some(entry) = entries.iter().find(|it| !labels.contains(&composed(&it.key).into())) {
            return Err(entry.unknown(&format!("`{name}` has no value"), labels.iter().filter(|it| !it.is_empty())));
        }
        let value = |(label, &ty): (&String, _)| {
            let subject = runewheel_vm::Kind::Field.inside(&format!("{}.{name}", declaration.name), label);
            match entries.iter().find(|it| composed(&it.key) == *label) {
                Some(entry) => self.value(&entry.value, ty),
                None if self.notes.defaults.iter().any(|it| it.0 == subject) => {
                    Ok(self.defaults.values.get(&subject).cloned().unwrap_or(Defaults::UNKNOWN))
                }
                None if label.is_empty() => Err(Diagnostic::new(span, format!("`{name}` has a value without a name"))
                    .help("give its values as a list")
                    .into()),
                None => Err(Diagnostic::new(span, format!("this `{name}` lacks `{label}`"))
                    .help("give every value that has no default")
                    .into()),
            }
        };
        labels.iter().zip(members).map(value).collect()
    }

    fn function(&self, data: &Data, ty: TypeId) -> Read<Value> {
        let name = data.string()?;
        let types = &self.module.types;
        let namespace = self.sources.namespace(data.span.file);
        let fits = |function: &Function| {
            let signature = Type::Function(function.params.iter().map(|&(_, ty)| ty).collect(), function.result);
            types[ty] == signature
        };
        let functions = &self.module.functions;
        let found = namespace.search(&composed(name), |full| self.notes.function(full));
        found.filter(|id| fits(&functions[id.index()])).map(|id| Value::Handle(id.to_value())).ok_or_else(|| {
            let fitting = functions.iter().filter(|it| fits(it) && self.notes.function(&it.name).is_some());
            let names = fitting.map(|function| &*function.name);
            Diagnostic::new(data.span, format!("there is no function `{name}` of type {}", types.name(ty)))
                .or_help(namespace.elsewhere(name, names.clone()))
                .suggest_or_list(name, names.filter_map(|full| namespace.spell(full)))
                .into()
        })
    }
}
