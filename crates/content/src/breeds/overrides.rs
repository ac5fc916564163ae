//! What a map's objects spawn: each object's class as a breed, and its properties as values of the breed's fields.

use glam::{DVec2, Vec2Swizzles};
use runewheel_lang::{Diagnostic, Diagnostics, composed};
use runewheel_vm::{Color, Span, Type, TypeId, Value};
use runewheel_world::BreedId;
use runewheel_world::builtin::{ACTOR, COLLIDER_SHAPES};
use serde_json::Value as Json;

use super::{Breed, Component, Schemas};
use crate::maps::{self, Content, FLIPS, Map, Object, Spawn};
use crate::reader::warn;
use crate::tree::{Data, Entry, Kind, Read};

impl Schemas<'_> {
    /// Finds the spawn of each of a map's objects.
    pub fn populate(&self, map: &mut Map, breeds: &[Breed], errors: &mut Diagnostics, warnings: &mut Vec<Diagnostic>) {
        let names = &self.interface.vocabularies[BreedId::KIND].names;
        let mut doubted = hashbrown::HashSet::new();
        let layers = map
            .layers
            .iter_mut()
            .filter_map(|it| if let Content::Objects(all) = &mut it.content { Some(all) } else { None });
        for object in layers.flatten().filter(|it| !it.class.is_empty() && !errors.is_cut()).collect::<Vec<_>>() {
            let Some(id) = names.get_index_of(&*composed(&object.class)) else {
                // A class may mean anything, so it is only doubted when it is nearly a breed.
                let doubt = Diagnostic::new(
                    object.span,
                    format!("there is no breed `{}`, so this spawns nothing", object.class),
                );
                let doubt = (doubted.len() < 100 && doubted.insert(object.class.clone()))
                    .then(|| doubt.suggest(&object.class, names));
                if let Some(it) = doubt.filter(|it| it.help.is_some()) {
                    warn(warnings, it);
                }
                continue;
            };
            let about = format!("in the object {} of the class `{}`", object.id, object.class);
            match self.spawn(object, BreedId(id as u32), &breeds[id], &mut |it| warn(warnings, it.note(&about))) {
                Ok(spawn) => object.spawn = Some(spawn),
                Err(error) => _ = errors.push(error.note(about)),
            }
        }
        let spawning = || map.objects().filter_map(|(_, object)| Some((object, object.spawn.as_ref()?)));
        let ids: hashbrown::HashSet<_> = spawning().map(|(object, _)| object.id).chain([0]).collect();
        for (object, spawn) in spawning().filter(|_| errors.is_empty()) {
            for (.., other) in spawn.links.iter().filter(|(.., other)| !ids.contains(other)) {
                let message = format!("the object {} refers to the object {other}, which spawns nothing", object.id);
                warn(warnings, Diagnostic::new(object.span, message).help("give that one a breed as its class"));
            }
        }
    }

    fn spawn(&self, object: &Object, id: BreedId, breed: &Breed, warn: &mut dyn FnMut(Diagnostic)) -> Read<Spawn> {
        let (types, span) = (&self.module.types, object.span);
        if breed.is_abstract {
            let error = Diagnostic::new(span, format!("`{}` is abstract, so it cannot be spawned", breed.name));
            return Err(error.help("name one of its children").into());
        }
        let mut components: Vec<_> =
            [self.editor().fresh(ACTOR)].into_iter().chain(breed.components.iter().cloned()).collect();
        self.room.take(components.iter().map(Component::size).sum(), span)?;
        let (before, mut links, mut given) = (components.clone(), Vec::new(), Vec::new());
        let record = |component: &Component| &types.components[component.id.index()];

        let vector = |it: glam::DVec2| Value::Parts(it.to_array().map(Value::Float).into());
        for component in &mut components {
            let record = &types.components[component.id.index()];
            let fields = &mut component.fields;
            let is_bare = fields.iter().take(COLLIDER_SHAPES.len()).all(|it| *it == Some(Value::Optional(None)));
            let mut set = |name, value| record.position(name).map(|at| fields[at] = Some(value));
            match (record.hosted.then_some(&*record.name), &object.tile) {
                // A trigger that has no shape of its own takes the object's.
                (Some("Collider"), _) if is_bare => {
                    _ = set("rect", Value::Optional(Some(vector(upright_box(object)).into())))
                }
                (Some("Actor"), Some((tile, _))) => _ = set("scale", vector(object.size / tile.size)),
                (Some("Sprite"), Some((_, cell))) => {
                    let flips = ["flip_x", "flip_y"].into_iter().zip(FLIPS).filter(|(_, bit)| cell & bit != 0);
                    flips.for_each(|(name, _)| _ = set(name, Value::Bool(true)));
                }
                _ => {}
            }
        }

        let all =
            before.iter().enumerate().flat_map(|(at, it)| record(it).open_fields().map(move |(field, _)| (at, field)));
        let name = |(at, field): (usize, usize)| {
            format!("{}.{}", record(&before[at]).name, record(&before[at]).fields[field].name)
        };
        let properties = object.properties.iter().flat_map(|(key, value)| match value.as_object() {
            Some(fields) if before.iter().any(|it| record(it).name == *key) => {
                fields.iter().map(|(field, value)| (format!("{key}.{field}"), value)).collect()
            }
            _ => vec![(key.clone(), value)],
        });
        for (key, value) in properties {
            let is_meant = |&it: &(usize, usize)| name(it) == key || record(&before[it.0]).fields[it.1].name == key;
            let unknown = || Diagnostic::new(span, format!("`{}` has no field `{key}`", breed.name));
            let (at, position) = match Vec::from_iter(all.clone().filter(is_meant))[..] {
                [only] => only,
                [] if key.contains('.') => return Err(unknown().suggest_or_list(&key, all.map(name)).into()),
                [] => {
                    let fields = before.iter().flat_map(|it| record(it).open_fields()).map(|(_, it)| &it.name);
                    warn(unknown().suggest(&key, fields).or_help(Some("the property has no effect")));
                    continue;
                }
                [first, second, ..] => {
                    let error = Diagnostic::new(span, format!("`{key}` is a field of two components"));
                    return Err(error.help(format!("write `{}` or `{}`", name(first), name(second))).into());
                }
            };
            let field = &record(&before[at]).fields[position];
            let inner = if let Type::Optional(inner) = types[field.ty] { inner } else { field.ty };
            if field.constant {
                let error = Diagnostic::new(span, format!("`{key}` is `const`, so it is shared by the whole breed"));
                return Err(error.help("make a breed for this object, or remove `const`").into());
            } else if let (Type::Component(ACTOR), Some(other)) = (&types[inner], value.as_u64()) {
                links.push((before[at].id, position, other as u32));
            } else if types[inner] != Type::Color || value != "" {
                let edit = self
                    .edit(&self.data(value, inner, span), field.ty, false)
                    .map_err(|it| it.note(format!("in the property `{key}`")))?;
                self.editor().edit_field(&mut components[at], position, &edit)?;
                given.push((at, position));
            }
        }
        // A property counts even if it says what the breed does, so that the field stays when the breed is edited.
        let changed = all.filter(|&(at, field)| {
            given.contains(&(at, field)) || components[at].fields[field] != before[at].fields[field]
        });
        let fields =
            changed.filter_map(|(at, field)| Some((before[at].id, field, components[at].fields[field].clone()?)));
        Ok(Spawn { breed: id, fields: fields.collect(), links })
    }

    /// A property as a breed's file would have it. Text that is not wanted as text is read as a value of TOML's.
    fn data(&self, json: &Json, ty: TypeId, span: Span) -> Data {
        let types = &self.module.types;
        let inner = |key: &str| match &types[ty] {
            Type::Struct(id) => {
                types.structs[id.index()].fields.iter().find(|it| it.name == key).map_or(TypeId::STRING, |it| it.ty)
            }
            &Type::List(inner) | &Type::Map(_, inner) => inner,
            _ => TypeId::FLOAT,
        };
        let kind = match (json, &types[ty]) {
            (_, &Type::Optional(inner)) => return self.data(json, inner, span),
            (Json::String(text), Type::Color) => {
                Kind::String(maps::color(text).map_or(text.clone(), |it| Color(it).to_string()))
            }
            // Tiled writes the path of a file from the map's folder.
            (Json::String(text), Type::Name(_)) if text.starts_with("../") => {
                Kind::String(text.trim_start_matches("../").split_once('/').map_or(&**text, |(_, name)| name).into())
            }
            (Json::String(text), Type::String | Type::Name(_) | Type::Function(..)) => Kind::String(text.clone()),
            (Json::String(text), _) => Data::parse(text, span).map_or(Kind::String(text.clone()), |it| it.kind),
            (Json::Bool(flag), _) => Kind::Bool(*flag),
            (Json::Number(number), _) => {
                number.as_i64().map_or(Kind::Float(number.as_f64().unwrap_or_default()), Kind::Int)
            }
            (Json::Array(items), _) => Kind::List(items.iter().map(|it| self.data(it, inner(""), span)).collect()),
            (Json::Object(members), _) => Kind::Table(
                members
                    .iter()
                    .map(|(key, it)| Entry { key: key.clone(), span, value: self.data(it, inner(key), span) })
                    .collect(),
            ),
            (Json::Null, _) => Kind::Other("nothing"),
        };
        Data::new(kind, span)
    }
}

/// The size of the box around what an object covers. Colliders are not turned with their actors.
fn upright_box(object: &Object) -> DVec2 {
    // Rounding keeps a quarter turn exact.
    let DVec2 { x: cos, y: sin } = (DVec2::from_angle(object.rotation).abs() * 1e9).round() / 1e9;
    object.footprint * cos + object.footprint.yx() * sin
}
