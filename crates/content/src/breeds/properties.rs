//! A map's custom properties as values of the types that fields have.

use runewheel_vm::{Color, Span, Type, TypeId};
use runewheel_world::builtin::{ACTOR, MapId};
use serde_json::Value as Json;

use super::Schemas;
use crate::assets::name_of;
use crate::maps::{Object, Property, color, loose};
use crate::tree::{Data, Entry, Kind};

/// The map that holds some properties.
#[derive(Clone, Copy)]
pub(super) struct SourceMap<'a> {
    pub(super) name: &'a str,
    /// Whether the map's names need not match in their capitals and underscores.
    pub(super) is_loose: bool,
}

impl SourceMap<'_> {
    /// An object in the words of its editor.
    pub(super) fn describe(self, Object { id, class, anchor, .. }: &Object) -> String {
        match self.is_loose {
            true => format!("the entity `{class}` at ({}, {}) of `{}`", anchor.x, anchor.y, self.name),
            false => format!("the object {id} of the class `{class}`"),
        }
    }

    /// Whether a name in the map stands for one of the game's.
    pub(super) fn matches(self, own: &str, written: &str) -> bool {
        own == written || (self.is_loose && loose(own) == loose(written))
    }
}

impl Schemas<'_> {
    /// If a field holds an actor or a list of them: the id of each object that a property gives it, with any map's name.
    pub(super) fn linked<'p>(&self, property: &'p Property, ty: TypeId) -> Option<Vec<(u32, Option<&'p str>)>> {
        let types = &self.module.types;
        let one = |property: &'p Property| match property {
            Property::Object(id, map) => Some((*id, map.as_deref())),
            Property::Plain(json) => Some((json.as_u64()? as u32, None)),
            _ => None,
        };
        match (&types[ty], property) {
            (Type::Component(ACTOR), _) => Some(vec![one(property)?]),
            (&Type::List(inner), _) if types[inner] == Type::Component(ACTOR) => match property {
                Property::List(items) => items.iter().map(one).collect(),
                _ => Some(vec![one(property)?]),
            },
            _ => None,
        }
    }

    /// Whether a type is a `vec2`, or holds nothing but those.
    pub(super) fn holds_points(&self, ty: TypeId) -> bool {
        match self.module.types[ty] {
            Type::Optional(inner) | Type::List(inner) => self.holds_points(inner),
            _ => ty == TypeId::VEC2,
        }
    }

    /// A property as a breed's file would have it, unless it has not been set.
    pub(super) fn property(&self, property: &Property, ty: TypeId, holder: SourceMap<'_>, span: Span) -> Option<Data> {
        let types = &self.module.types;
        let within = |property: &Property, ty| self.property(property, ty, holder, span);
        let list = |kinds: Vec<Kind>| Kind::List(kinds.into_iter().map(|it| Data::new(it, span)).collect());
        let part = |key: &str, at: usize| match &types[ty] {
            Type::Struct(id) => {
                types.structs[id.index()].fields.iter().find(|it| it.name == key).map_or(TypeId::STRING, |it| it.ty)
            }
            &Type::Map(member, TypeId::UNIT) | &Type::List(member) | &Type::Map(_, member) => member,
            _ => types.members(ty).and_then(|it| it.get(at).copied()).unwrap_or(TypeId::FLOAT),
        };
        let names = |names: &mut dyn Iterator<Item = &str>| {
            Kind::List(names.filter_map(|it| within(&Property::Plain(it.trim().into()), part("", 0))).collect())
        };
        let kind = match (property, &types[ty]) {
            (Property::Plain(Json::Null), _) => return None,
            (Property::File(path), Type::Optional(_)) if path.is_empty() => Kind::Bool(false),
            (_, &Type::Optional(inner)) => return within(property, inner),
            (_, ty) if property.is_blank() && *ty != Type::String => return None,
            (Property::File(path), _) => Kind::String(name_of(path)),

            (Property::Object(0, _), Type::Name(_) | Type::Tuple(_)) => return None,
            (Property::Object(_, map), Type::Name(kind)) if **kind == *MapId::KIND => {
                Kind::String(map.as_deref().unwrap_or(holder.name).into())
            }
            (Property::Object(id, map), Type::Tuple(_)) => {
                list(vec![Kind::String(map.as_deref().unwrap_or(holder.name).into()), Kind::Int((*id).into())])
            }
            (&Property::Object(id, _), _) => Kind::Int(id.into()),
            (Property::Point(cell, _), Type::Tuple(_)) => list(cell.map(Kind::Int).into()),
            (Property::Point(_, middle), _) => list(middle.to_array().map(Kind::Float).into()),

            (Property::Enum(_, all), Type::List(_) | Type::Map(..)) => names(&mut all.iter().map(String::as_str)),
            (Property::Enum(_, all), Type::Enum(_) | Type::String | Type::Name(_)) if !all.is_empty() => {
                return within(&Property::Plain(all.join(",").into()), ty);
            }
            (&Property::Enum(number, _), _) => Kind::Int(number),
            (Property::Plain(json), Type::Enum(id)) => {
                let variants = || types.enums[id.index()].variants.iter().map(|(name, _)| name);
                let by_name = |text: &str| {
                    variants().find(|it| *it == text).or_else(|| variants().find(|it| loose(it) == loose(text)))
                };
                let found = json.as_str().and_then(by_name).or_else(|| variants().nth(json.as_u64()?.try_into().ok()?));
                found.map_or_else(|| plain(json, span), |name| Kind::String(name.clone()))
            }

            (Property::Plain(Json::String(text)), ty) => match ty {
                Type::Color => Kind::String(color(text).map_or(text.clone(), |it| Color(it).to_string())),
                // A file in a class has no type of its own where the project is not at hand.
                Type::Name(_) if text.starts_with("../") => Kind::String(name_of(text.trim_start_matches("../"))),
                Type::Name(kind) if holder.is_loose => {
                    let known = &self.interface.vocabularies[&**kind].names;
                    let alike = || known.iter().find(|it| holder.matches(it, text));
                    Kind::String(known.get(text).or_else(alike).unwrap_or(text).clone())
                }
                Type::String | Type::Name(_) | Type::Function(..) => Kind::String(text.clone()),
                // Tiled writes the flags of an enum with commas between.
                Type::List(_) | Type::Map(_, TypeId::UNIT)
                    if Data::parse(text, span).is_none() && !text.starts_with('[') =>
                {
                    names(&mut text.split(','))
                }
                _ => plain(&property.to_json(), span),
            },
            (Property::Plain(json), _) => plain(json, span),
            (Property::List(items), _) => {
                Kind::List(items.iter().enumerate().filter_map(|(at, it)| within(it, part("", at))).collect())
            }
            // A class of `x` and `y` is how Tiled's users write a vector.
            (Property::Class(members), Type::Vec2 | Type::Vec3) => {
                let axes = ["x", "y", "z"].into_iter().take(types.members(ty).map_or(2, <[_]>::len));
                list(axes.map(|it| members.get(it).map_or(Kind::Float(0.0), |it| plain(&it.to_json(), span))).collect())
            }
            (Property::Class(members), _) => {
                let entry =
                    |(key, it): (&String, _)| Some(Entry { key: key.clone(), span, value: within(it, part(key, 0))? });
                Kind::Table(members.iter().filter_map(entry).collect())
            }
        };
        Some(Data::new(kind, span))
    }
}

/// A bool or a number, or a text that is read as a value of TOML's if it is one.
fn plain(json: &Json, span: Span) -> Kind {
    match json {
        Json::String(text) => Data::parse(text, span).map_or(Kind::String(text.clone()), |it| it.kind),
        Json::Bool(flag) => Kind::Bool(*flag),
        Json::Number(number) => number.as_i64().map_or(Kind::Float(number.as_f64().unwrap_or_default()), Kind::Int),
        _ => Kind::Other("nothing"),
    }
}
