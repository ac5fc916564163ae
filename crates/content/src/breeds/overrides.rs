//! What a map's objects spawn: each object's class as a breed, and its properties as values of the breed's fields.

use hashbrown::{HashMap, HashSet};
use runewheel_lang::{Diagnostic, Diagnostics, composed};
use runewheel_vm::{Type, Value, plain_name};
use runewheel_world::BreedId;
use runewheel_world::builtin::ACTOR;

use super::properties::SourceMap;
use super::{Breed, Component, Schemas};
use crate::maps::{FLIPS, Map, Object, Property, Spawn};
use crate::reader::{warn, warn_once};
use crate::tree::Read;

impl Schemas<'_> {
    /// Finds the spawn of each of a map's objects. `name` is the map's.
    pub fn populate(
        &self,
        (name, map): (&str, &mut Map),
        breeds: &[Breed],
        errors: &mut Diagnostics,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let names = &self.interface.vocabularies[BreedId::KIND].names;
        let (mut doubted, mut twins, mut found) = (HashSet::new(), HashMap::<_, u32>::new(), HashMap::new());
        let holder = SourceMap { name: plain_name(name), is_loose: map.ldtk_size.is_some() };
        for object in map.objects_mut().filter(|it| !it.class.is_empty()) {
            if errors.is_cut() {
                return;
            }
            let find = || {
                let (class, namespace) = (composed(&object.class), self.sources.namespace(object.span.file));
                let is_alike = |it: &String| namespace.spell(it).is_some_and(|it| holder.matches(it, &class));
                names.get_index_of(&*class).or_else(|| names.iter().position(is_alike))
            };
            let Some(id) = *found.entry_ref(&object.class).or_insert_with(find) else {
                // A class may mean anything, so it is only doubted when it is nearly a breed.
                let doubt = Diagnostic::new(
                    object.span,
                    format!("there is no breed `{}`, so this spawns nothing", object.class),
                );
                let doubt = (doubted.len() < 100 && doubted.insert(object.class.clone()))
                    .then(|| doubt.suggest(&object.class, names));
                if let Some(it) = doubt.filter(|it| it.help.is_some()) {
                    warn_once(warnings, it);
                }
                continue;
            };
            let about = format!("in {}", holder.describe(object));
            match self
                .spawn(object, BreedId(id as u32), &breeds[id], holder, &mut |it| warn_once(warnings, it.note(&about)))
            {
                Ok(spawn) => {
                    let count = twins.entry(object.id).or_default();
                    object.spawn = Some(Spawn { twin: std::mem::replace(count, *count + 1), ..spawn });
                }
                Err(error) => _ = errors.push(error.note(about)),
            }
        }
        let spawning = || map.objects().filter_map(|(_, object)| Some((object, object.spawn.as_ref()?)));
        let mut doubts = 0..200;
        let ids: HashSet<_> = spawning().map(|(object, _)| object.id).chain([0]).collect();
        for (object, spawn) in spawning().filter(|_| errors.is_empty()) {
            for other in spawn
                .links
                .iter()
                .flat_map(|(.., others)| others)
                .filter(|it| !ids.contains(*it) && doubts.next().is_some())
            {
                let (target, help) = match (map.objects().find(|(_, it)| it.id == *other), holder.is_loose) {
                    (Some((_, target)), true) => (holder.describe(target), "add a breed of that one's name"),
                    (None, true) => ("an entity that has been deleted".into(), "choose another in LDtk"),
                    (_, false) => (format!("the object {other}"), "give that one a breed as its class"),
                };
                let message = format!("{} refers to {target}, which spawns nothing", holder.describe(object));
                warn(warnings, Diagnostic::new(object.span, message).help(help));
            }
        }
    }

    fn spawn(
        &self,
        object: &Object,
        id: BreedId,
        breed: &Breed,
        holder: SourceMap<'_>,
        warn: &mut dyn FnMut(Diagnostic),
    ) -> Read<Spawn> {
        let (types, span) = (&self.module.types, object.span);
        if breed.is_abstract {
            let error = Diagnostic::new(span, format!("`{}` is abstract, so it cannot be spawned", breed.name));
            return Err(error.help("name one of its children").into());
        }
        let mut components: Vec<_> =
            [self.editor().fresh(ACTOR)].into_iter().chain(breed.components.iter().cloned()).collect();
        self.room.take(components.iter().map(Component::size).sum(), span)?;
        let (before, mut links, mut given, mut points) = (components.clone(), Vec::new(), Vec::new(), Vec::new());
        let record = |component: &Component| &types.components[component.id.index()];

        for component in &mut components {
            let record = &types.components[component.id.index()];
            let fields = &mut component.fields;
            let mut set = |name, value| record.position(name).map(|at| fields[at] = Some(value));
            match (record.hosted.then_some(&*record.name), &object.tile) {
                (Some("Collider"), _) => {
                    let is_solid = before.iter().any(|it| types.hosted("Solid") == Some(it.id));
                    super::outline::give(object, record, fields, is_solid).map_err(|it| Diagnostic::new(span, it))?;
                }
                (Some("Actor"), _) if let Some(scale) = object.scale => _ = set("scale", super::outline::vector(scale)),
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
        let properties = object.properties.iter().flat_map(|(key, value)| match value {
            Property::Class(fields) if before.iter().any(|it| record(it).name == *key) => {
                fields.iter().map(|(field, value)| (format!("{key}.{field}"), value)).collect()
            }
            _ => vec![(key.clone(), value)],
        });
        for (key, value) in properties {
            let is_meant = |&it: &(usize, usize)| {
                holder.matches(&name(it), &key) || holder.matches(&record(&before[it.0]).fields[it.1].name, &key)
            };
            let unknown = || Diagnostic::new(span, format!("`{}` has no field `{key}`", breed.name));
            let (at, position) = match Vec::from_iter(all.clone().filter(is_meant))[..] {
                [only] => only,
                [] if holder.is_loose && key == "name" => continue,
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
            } else if let Some(others) = self.linked(value, inner) {
                let (here, elsewhere): (Vec<_>, Vec<_>) =
                    others.into_iter().partition(|it| it.1.is_none_or(|it| it == holder.name));
                if !elsewhere.is_empty() {
                    let warning =
                        Diagnostic::new(span, format!("`{key}` refers to an entity in another level, and is left out"));
                    warn(warning.help("give the field the type `(Map, int)`, for that level and the entity's id"));
                }
                links.push((before[at].id, position, here.into_iter().map(|(id, _)| id).collect()));
            } else if let Some(data) = self.property(value, field.ty, holder, span) {
                let edit =
                    self.edit(&data, field.ty, false).map_err(|it| it.note(format!("in the property `{key}`")))?;
                points.extend((value.has_point() && self.holds_points(field.ty)).then_some((before[at].id, position)));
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
        Ok(Spawn { breed: id, twin: 0, fields: fields.collect(), links, points })
    }
}
