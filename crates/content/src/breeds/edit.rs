//! What a breed does to a value that it inherits.

use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::arithmetic::to_int;
use runewheel_vm::{ComponentId, RecordType, Span, Type, TypeId, Types, Value};
use runewheel_world::builtin::alternatives;

use super::{Component, CopyBudget, Defaults, Schemas};
use crate::tree::{Data, Entry, Kind, Read};

/// The most elements that `append` may bring a list to.
const LONGEST_LIST: usize = 100_000;

const OPERATORS: [&str; 4] = ["multiply", "add", "remove", "append"];

/// Edits to some fields, each with the field's position.
pub(super) type FieldEdits = Vec<(usize, Edit)>;

pub(super) struct Edit {
    kind: EditKind,
    span: Span,
}

enum EditKind {
    Set(Value),
    Scale {
        multiply: Option<Number>,
        add: Option<Number>,
    },
    Splice {
        remove: Vec<Value>,
        append: Vec<Value>,
    },
    /// Edits to some fields of a struct.
    Merge(FieldEdits),
    /// Edits to some entries of a map, each with its key as written and as a value. The other entries stay.
    Entries(Vec<(String, Value, Edit)>),
    /// An edit to the value inside an optional.
    Inside(Box<Edit>),
}

/// The operand of `multiply` or `add`. Ints are kept apart, since a float holds only the smaller ones exactly.
#[derive(Clone, Copy)]
enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    fn read(data: &Data) -> Read<Self> {
        if let Kind::Int(int) = data.kind { Ok(Self::Int(int)) } else { data.float().map(Self::Float) }
    }

    fn float(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }
}

/// One of the innermost parts of an edit.
pub(super) struct Step {
    /// The fields on the way to the step, as in `.purse.gold`.
    pub(super) path: String,
    pub(super) span: Span,
    /// The names of the step's operators, unless it replaces the value.
    pub(super) operators: Option<String>,
}

/// Roughly how many values there are in a value, itself included.
pub(super) fn size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 32;
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_VALUE,
        Value::Optional(inside) => inside.as_deref().map_or(0, size),
        Value::Parts(parts) | Value::Variant(_, parts) => parts.iter().map(size).sum(),
        Value::Map(entries) => entries.iter().map(|(key, value)| size(key) + size(value)).sum(),
        _ => 0,
    }
}

impl Edit {
    /// The work of applying the edit to a value of some size, in values that are copied.
    pub(super) fn cost(&self, inherited: usize) -> usize {
        match &self.kind {
            EditKind::Set(value) => size(value),
            EditKind::Scale { .. } => 1,
            EditKind::Splice { remove, append } => {
                (1 + remove.len()) * inherited / 16 + append.iter().map(size).sum::<usize>()
            }
            EditKind::Merge(edits) => edits.iter().map(|(_, edit)| edit.cost(inherited)).sum(),
            EditKind::Entries(edits) => edits.iter().map(|(.., edit)| inherited / 16 + edit.cost(inherited)).sum(),
            EditKind::Inside(edit) => edit.cost(inherited),
        }
    }

    /// Where the edit removes something that is not in `value`, if it does.
    pub(super) fn miss(&self, value: &Value) -> Option<Span> {
        match (&self.kind, value) {
            (EditKind::Splice { remove, .. }, Value::Parts(items)) => {
                remove.iter().take(100).any(|it| !items.contains(it)).then_some(self.span)
            }
            (EditKind::Merge(edits), Value::Parts(fields)) => {
                edits.iter().find_map(|(at, edit)| edit.miss(&fields[*at]))
            }
            (EditKind::Inside(edit), Value::Optional(Some(inside))) => edit.miss(inside),
            _ => None,
        }
    }

    /// The edit's steps, for a value of type `ty`.
    pub(super) fn steps(&self, types: &Types, ty: TypeId) -> Vec<Step> {
        let operators = match (&self.kind, &types[ty]) {
            (EditKind::Inside(edit), &Type::Optional(payload)) => return edit.steps(types, payload),
            (EditKind::Merge(edits), Type::Struct(id)) => {
                let steps = |&(at, ref edit): &(usize, Self)| {
                    let field = &types.structs[id.index()].fields[at];
                    let inside = |step: Step| Step { path: format!(".{}{}", field.name, step.path), ..step };
                    Vec::from_iter(edit.steps(types, field.ty).into_iter().map(inside))
                };
                return edits.iter().flat_map(steps).collect();
            }
            (EditKind::Entries(edits), &Type::Map(_, ty)) => {
                let steps = |(key, _, edit): &(String, Value, Self)| {
                    let inside = |step: Step| Step { path: format!(".{key}{}", step.path), ..step };
                    Vec::from_iter(edit.steps(types, ty).into_iter().map(inside))
                };
                return edits.iter().flat_map(steps).collect();
            }
            (EditKind::Scale { multiply, add }, _) => Some([
                multiply.map(|it| format!("multiply {}", it.float())),
                add.map(|it| format!("add {}", it.float())),
            ]),
            (EditKind::Splice { remove, append }, _) => {
                Some([("remove", remove), ("append", append)].map(|(name, it)| (!it.is_empty()).then(|| name.into())))
            }
            _ => None,
        };
        let operators = operators.map(|names| Vec::from_iter(names.into_iter().flatten()).join(", "));
        vec![Step { path: String::new(), span: self.span, operators }]
    }
}

/// The values of the two keys that a table of operators may have.
pub(super) fn operators<'a>(entries: &'a [Entry], names: [&str; 2], ty: &str) -> Read<[Option<&'a Data>; 2]> {
    match entries.iter().find(|entry| !names.contains(&&*entry.key)) {
        Some(entry) => Err(entry.unknown(&format!("{ty} has no operator"), names)),
        None => Ok(names.map(|name| entries.iter().find(|entry| entry.key == name).map(|entry| &entry.value))),
    }
}

impl Schemas<'_> {
    /// Reads an edit to a value of type `ty`. Only a patch can set single entries of a map.
    pub(super) fn edit(&self, data: &Data, ty: TypeId, is_patch: bool) -> Read<Edit> {
        let types = &self.module.types;
        let kind = match (&types[ty], &data.kind) {
            (Type::Int | Type::Float, Kind::Table(entries)) => {
                let [multiply, add] = operators(entries, ["multiply", "add"], &types.name(ty))?
                    .map(|it| it.map(Number::read).transpose());
                EditKind::Scale { multiply: multiply?, add: add? }
            }
            (&Type::List(element), Kind::Table(entries)) => {
                let items = |data: Option<&Data>| data.map_or(Ok(Vec::new()), |data| self.values(data, element));
                let [remove, append] = operators(entries, ["remove", "append"], "a list")?.map(items);
                EditKind::Splice { remove: remove?, append: append? }
            }
            (Type::Struct(id), _) => {
                let record = &types.structs[id.index()];
                EditKind::Merge(
                    data.table()?.iter().map(|entry| self.field_edit(entry, record, is_patch)).collect::<Read<_>>()?,
                )
            }
            (&Type::Optional(payload), Kind::Table(_)) => {
                EditKind::Inside(Box::new(self.edit(data, payload, is_patch)?))
            }
            (&Type::Map(key, value), Kind::Table(entries)) if is_patch && data.is_piecewise => {
                let edit = |it: &Entry| Ok((it.key.clone(), self.key(it, key)?, self.edit(&it.value, value, true)?));
                EditKind::Entries(entries.iter().map(edit).collect::<Read<_>>()?)
            }
            (Type::Map(..) | Type::Enum(_), _) => EditKind::Set(self.value(data, ty)?),
            (_, Kind::Table(entries)) if let Some(entry) = entries.iter().find(|it| OPERATORS.contains(&&*it.key)) => {
                let error = Diagnostic::new(entry.span, format!("{} has no operator `{}`", types.name(ty), entry.key));
                return Err(error.help("give the whole value; only numbers and lists have operators").into());
            }
            _ => EditKind::Set(self.value(data, ty)?),
        };
        Ok(Edit { kind, span: data.span })
    }

    pub(super) fn field_edit(&self, entry: &Entry, record: &RecordType, is_patch: bool) -> Read<(usize, Edit)> {
        let Some(at) = record.position(&composed(&entry.key)) else {
            return Err(
                entry.unknown(&format!("{} has no field", record.name), record.open_fields().map(|(_, it)| &it.name))
            );
        };
        Ok((at, self.edit(&entry.value, record.fields[at].ty, is_patch)?))
    }

    pub(super) fn editor(&self) -> Editor<'_> {
        Editor { types: &self.module.types, defaults: self.defaults, room: &self.room }
    }
}

/// All that it takes to apply an edit.
#[derive(Clone, Copy)]
pub(super) struct Editor<'a> {
    pub(super) types: &'a Types,
    pub(super) defaults: &'a Defaults,
    pub(super) room: &'a CopyBudget,
}

impl Editor<'_> {
    pub(super) fn fresh(self, id: ComponentId) -> Component {
        Component { id, fields: self.defaults.components[id.index()].clone() }
    }

    /// Applies an edit to one field of a component. After an error the field's value is not known.
    pub(super) fn edit_field(self, component: &mut Component, at: usize, edit: &Edit) -> Read<()> {
        let record = &self.types.components[component.id.index()];
        let fields = &mut component.fields;
        let value = self.apply(edit, fields[at].replace(Defaults::UNKNOWN), record.fields[at].ty)?;
        for other in alternatives(record, at).filter(|_| value != Value::Optional(None)) {
            fields[other] = Some(Value::Optional(None));
        }
        fields[at] = Some(value);
        Ok(())
    }

    /// The value that an edit makes of `inherited`.
    pub(super) fn apply(self, edit: &Edit, inherited: Option<Value>, ty: TypeId) -> Read<Value> {
        let error = |message: &str, help: &str| Box::new(Diagnostic::new(edit.span, message).help(help));
        let too_large = || error("the result is too large", "use a smaller factor");
        Ok(match (&edit.kind, inherited) {
            (EditKind::Set(value), _) => value.clone(),
            (_, Some(Defaults::UNKNOWN)) => Defaults::UNKNOWN,
            (EditKind::Inside(edit), inherited) => {
                let inside = if let Some(Value::Optional(inside)) = inherited { inside.map(|it| *it) } else { None };
                Value::Optional(Some(Box::new(self.apply(edit, inside, runewheel_vm::inner(self.types, ty))?)))
            }
            (EditKind::Merge(edits), inherited) => self.merge(edits, inherited, ty, edit.span)?,
            (EditKind::Entries(edits), inherited) => self.set_entries(edits, inherited, ty)?,
            (&EditKind::Scale { multiply, add }, Some(Value::Int(int))) => Value::Int(
                match (multiply.unwrap_or(Number::Int(1)), add.unwrap_or(Number::Int(0))) {
                    (Number::Int(multiply), Number::Int(add)) => {
                        int.checked_mul(multiply).and_then(|it| it.checked_add(add))
                    }
                    (multiply, add) => to_int((int as f64 * multiply.float() + add.float()).round()).ok(),
                }
                .ok_or_else(too_large)?,
            ),
            (&EditKind::Scale { multiply, add }, Some(Value::Float(float))) => {
                let result = float * multiply.map_or(1.0, Number::float) + add.map_or(0.0, Number::float);
                Value::Float(Some(result).filter(|it| it.is_finite()).ok_or_else(too_large)?)
            }
            (EditKind::Splice { remove, append }, Some(Value::Parts(mut items))) => {
                items.retain(|item| !remove.contains(item));
                items.extend_from_slice(append);
                Value::Parts(
                    Some(items)
                        .filter(|items| items.len() <= LONGEST_LIST)
                        .ok_or_else(|| error("the list grows too long", "append less"))?,
                )
            }
            _ => return Err(error("there is no inherited value to work on", "give a plain value")),
        })
    }

    fn set_entries(self, edits: &[(String, Value, Edit)], inherited: Option<Value>, ty: TypeId) -> Read<Value> {
        let Type::Map(_, ty) = self.types[ty] else { unreachable!("only maps have entries") };
        let mut entries = if let Some(Value::Map(entries)) = inherited { entries } else { Vec::new() };
        for (_, key, edit) in edits {
            match entries.iter_mut().find(|(known, _)| known == key) {
                Some((_, value)) => *value = self.apply(edit, Some(std::mem::replace(value, Defaults::UNKNOWN)), ty)?,
                None => entries.push((key.clone(), self.apply(edit, None, ty)?)),
            }
        }
        Ok(Value::Map(entries))
    }

    fn merge(self, edits: &[(usize, Edit)], inherited: Option<Value>, ty: TypeId, span: Span) -> Read<Value> {
        let Type::Struct(id) = self.types[ty] else { unreachable!("only structs merge") };
        let record = &self.types.structs[id.index()];
        let mut fields = match inherited {
            Some(Value::Parts(fields)) => fields.into_iter().map(Some).collect(),
            _ => {
                let defaults = &self.defaults.structs[id.index()];
                self.room.take(defaults.iter().flatten().map(size).sum(), span)?;
                defaults.clone()
            }
        };
        for (at, edit) in edits {
            fields[*at] = Some(self.apply(edit, fields[*at].take(), record.fields[*at].ty)?);
        }
        let lacking = |name: &str| {
            Diagnostic::new(span, format!("this {} lacks `{name}`", record.name))
                .help("give every field that has no default")
        };
        let fields = fields
            .into_iter()
            .zip(&record.fields)
            .map(|(value, field)| value.ok_or_else(|| lacking(&field.name).into()));
        fields.collect::<Read<_>>().map(Value::Parts)
    }
}
