//! Breeds as JSON, with values in the forms that their files take.

use runewheel_vm::{FunctionId, Program, RecordType, Scalar, Type, TypeId, Value, plain_name};
use runewheel_world::GroupId;
use serde_json::{Value as Json, json};

use super::Breed;

impl Breed {
    /// The JSON of `breeds` by name, each with its group and every field of its components.
    pub fn to_json<'a>(breeds: impl IntoIterator<Item = &'a Self>, program: &Program) -> String {
        let breeds = breeds.into_iter().filter(|breed| breed.name != Self::OF_MAPS).map(|breed| {
            let components = breed.components.iter().map(|component| {
                let record = &program.types().components[component.id.index()];
                (&record.name, fields(program, record, component.fields.iter().map(Option::as_ref)))
            });
            let group = breed.group.map(|group| plain_name(program.name(GroupId::KIND, group.to_slot())));
            (&breed.name, json!({ "group": group, "components": Json::from_iter(components) }))
        });
        format!("{:#}", Json::from_iter(breeds))
    }
}

fn fields<'a>(program: &Program, record: &RecordType, values: impl Iterator<Item = Option<&'a Value>>) -> Json {
    let values = Vec::from_iter(values);
    let shown = |at: usize, ty| values[at].map_or(Json::Null, |it| value(program, ty, it));
    record.open_fields().map(|(at, field)| (&field.name, shown(at, field.ty))).collect()
}

pub(super) fn value(program: &Program, ty: TypeId, it: &Value) -> Json {
    let types = program.types();
    let members = |ty, parts: &[Value]| {
        types.members(ty).unwrap_or_default().iter().zip(parts).map(|(&ty, it)| value(program, ty, it)).collect()
    };
    let function = |id: FunctionId| json!(plain_name(&program.module().functions[id.index()].name));
    match (it, &types[ty]) {
        (Value::Int(int), _) => json!(int),
        (Value::Float(float), _) => json!(float),
        (Value::Bool(flag), _) => json!(flag),
        (Value::String(text), _) => json!(text),
        (Value::Color(color), _) => json!(color.to_string()),
        (&Value::Handle(slot), Type::Name(kind)) if kind == runewheel_world::PlayerId::KIND => json!(slot + 1),
        (&Value::Handle(slot), Type::Name(kind)) => json!(plain_name(program.name(kind, slot))),
        (&Value::Handle(slot), Type::Function(..)) => function(FunctionId::of_value(slot)),
        (&Value::Closure(id, ..), _) => function(id),
        (Value::Map(entries), &Type::Map(member, TypeId::UNIT)) => {
            entries.iter().map(|it| value(program, member, &it.0)).collect()
        }
        (Value::Optional(Some(inside)), &Type::Optional(payload)) => value(program, payload, inside),
        (Value::Parts(items), &Type::List(element)) => items.iter().map(|item| value(program, element, item)).collect(),
        (Value::Parts(parts), Type::Struct(id)) => fields(program, &types.structs[id.index()], parts.iter().map(Some)),
        (Value::Parts(parts), _) => members(ty, parts),
        (Value::Map(entries), &Type::Map(key, inside)) => {
            let text = |key: Json| key.as_str().map_or_else(|| key.to_string(), Into::into);
            entries
                .iter()
                .map(|entry| (text(value(program, key, &entry.0)), value(program, inside, &entry.1)))
                .collect()
        }
        (Value::Variant(tag, parts), Type::Enum(id)) => {
            let (name, payload) = &types.enums[id.index()].variants[*tag as usize];
            match (parts.len(), members(*payload, parts)) {
                (0, _) => json!(name),
                (1, only) => json!({ name: only[0] }),
                (_, all) => json!({ name: all }),
            }
        }
        _ => Json::Null,
    }
}
