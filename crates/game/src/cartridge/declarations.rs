//! All that a game says of its past, in one table: each `was`, each entry of `[gone]`, and the defaults of what is new.

use indexmap::IndexMap;
use runewheel_content::{Declaration, Topic};
use runewheel_lang::{Diagnostic, Diagnostics, Namespace, Rename};
use runewheel_vm::{Kind, Span, Subject, Value, plain_name};

use super::Cartridge;

/// What has become of something that a save names.
#[derive(Clone)]
pub(crate) enum Fate {
    /// Renamed to this path.
    Renamed(String),
    /// Gone, and replaced by what has this path.
    Replaced(String),
    Dropped,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub(crate) fates: IndexMap<Subject, Fate>,
    /// For each word of a script that a rename has changed, one that stands for it on both sides of that.
    words: IndexMap<String, String>,
    /// The default of each struct field, variant value and local that has one.
    pub(crate) defaults: IndexMap<Subject, Value>,
}

impl Declarations {
    /// Takes in each `was` of the scripts and the breeds, which have been checked, and checks the manifest's own.
    pub(crate) fn declare(&mut self, cartridge: &Cartridge, breeds: &[Rename], errors: &mut Diagnostics) {
        for Rename { old, new, .. } in cartridge.notes.renames.iter().chain(breeds) {
            self.add(old.clone(), Fate::Renamed(new.clone()));
        }
        for declaration in &cartridge.manifest.declarations {
            if let Err(error) = self.add_declared(cartridge, declaration) {
                errors.push(*error);
            }
        }
    }

    fn add(&mut self, old: Subject, fate: Fate) {
        if let Fate::Renamed(new) = &fate {
            let [old, new] = [&old.path, new].map(|path| match old.kind {
                Kind::Name(_) => format!("'{}", plain_name(path)),
                _ => plain_name(path.rsplit('.').next().unwrap_or(path)).into(),
            });
            let [old, new] = [old, new].map(|word| self.common_word(&word).map_or(word, String::from));
            self.words.extend((old != new).then_some((old, new)));
        }
        self.fates.insert(old, fate);
    }

    /// Each old name, with the path that has taken its place.
    pub(crate) fn renames(&self) -> impl Iterator<Item = (&Subject, &String)> {
        self.fates.iter().filter_map(|(old, fate)| if let Fate::Renamed(new) = fate { Some((old, new)) } else { None })
    }

    /// The word that stands for this one in wait maps that are to be compared, if that is another.
    pub(crate) fn common_word(&self, word: &str) -> Option<&str> {
        std::iter::successors(self.words.get(word), |word| self.words.get(*word)).last().map(String::as_str)
    }

    /// The path of a member, with the type or the component that it is in by the name which that has now.
    pub(crate) fn with_present_owner(&self, path: &str) -> String {
        let renamed = |(owner, rest): (&str, &str)| {
            [Kind::Component, Kind::Type].into_iter().find_map(|kind| match self.fates.get(&kind.named(owner))? {
                Fate::Renamed(new) | Fate::Replaced(new) => Some(format!("{new}.{rest}")),
                Fate::Dropped => None,
            })
        };
        split_owner(path).and_then(renamed).unwrap_or_else(|| path.into())
    }

    fn add_declared(&mut self, cartridge: &Cartridge, declaration: &Declaration) -> Result<(), Box<Diagnostic>> {
        let &Declaration { topic, old: (ref old, span), ref new, is_gone } = declaration;
        let (kind, namespace) = (topic.kind(), cartridge.sources.namespace(span.file));
        let is_member = matches!(topic, Topic::Variants | Topic::Fields);
        if is_member && !old.contains('.') {
            let example = if topic == Topic::Fields { "Bag.gold" } else { "Soil.Moss" };
            let error = Diagnostic::new(span, format!("this does not say whose {} `{old}` was", kind.noun()));
            return Err(error.help(format!("write it like `{example}`")).into());
        }
        let known = names_of(cartridge, topic);
        let fate = match new {
            None => Fate::Dropped,
            Some((new, span)) => {
                let owner = old.rsplit_once('.').filter(|_| is_member && !new.contains('.'));
                let new = self.with_present_owner(&owner.map_or(new.clone(), |(owner, _)| format!("{owner}.{new}")));
                let found = namespace.search(&new, |full| known.contains_key(full).then(|| full.to_owned()));
                let unknown = || Diagnostic::new(*span, format!("there is no {} `{new}`", kind.noun()));
                // A mod that has another name need not be there.
                let found = found.or((topic == Topic::Mods).then(|| new.clone()));
                let found = found.ok_or_else(|| unknown().suggest_or_list(&new, known.keys()))?;
                if topic == Topic::Breeds && cartridge.breeds.iter().any(|it| it.name == found && it.is_abstract) {
                    let error = Diagnostic::new(*span, format!("`{found}` is abstract, so it can have no actors"));
                    return Err(error.help("name one of its children").into());
                }
                if is_gone { Fate::Replaced(found) } else { Fate::Renamed(found) }
            }
        };
        for path in old_paths(topic, old, namespace) {
            let path = if matches!(kind, Kind::Name(_)) { path } else { self.with_present_owner(&path) };
            // Another map may have a layer of that name, and a function may only have stopped being a value.
            let may_remain = matches!(
                topic,
                Topic::Layers | Topic::Tilesets | Topic::Tiles | Topic::Rows | Topic::Functions | Topic::Mods
            );
            let is_theirs =
                |place: &Option<Span>| place.is_none_or(|it| cartridge.sources.namespace(it.file) == namespace);
            if !may_remain && known.get(&path).is_some_and(is_theirs) {
                let error = Diagnostic::new(span, format!("there is still a {} `{old}`", kind.noun()));
                return Err(error
                    .help("a save could not tell the two apart; remove this line, or rename that one")
                    .into());
            } else if self.fates.contains_key(&kind.clone().named(&path)) {
                let error = Diagnostic::new(span, format!("what became of `{old}` has been said already"));
                return Err(error.help("a saved value goes to one place; remove one of them").into());
            }
            self.add(kind.clone().named(path), fate.clone());
        }
        Ok(())
    }
}

/// The type or the component that a path starts with, and the rest. A mod's name may have points in it.
pub(crate) fn split_owner(path: &str) -> Option<(&str, &str)> {
    let point = path.len() - plain_name(path).len() + plain_name(path).find('.')?;
    Some((&path[..point], &path[point + 1..]))
}

/// What a save may call a thing that is written in a namespace. A mod's components are global, and its types are not.
fn old_paths(topic: Topic, name: &str, namespace: &Namespace) -> Vec<String> {
    match topic {
        _ if namespace.owner().is_none() => vec![name.into()],
        Topic::Fields | Topic::Functions if name.contains('.') => vec![namespace.qualify(name), name.into()],
        Topic::Breeds
        | Topic::Components
        | Topic::Layers
        | Topic::Tilesets
        | Topic::Tiles
        | Topic::Rows
        | Topic::Mods => {
            vec![name.into()]
        }
        _ => vec![namespace.qualify(name)],
    }
}

/// All of a game's names of one topic, each with its place if the name does not tell whose it is.
fn names_of(cartridge: &Cartridge, topic: Topic) -> IndexMap<String, Option<Span>> {
    let (kind, maps) = (topic.kind(), cartridge.assets.maps.items.iter());
    let unplaced = |name: &str| (name.to_owned(), None);
    match (topic, &kind) {
        (Topic::Breeds, _) => cartridge.breeds.iter().map(|it| (it.name.clone(), Some(it.span))).collect(),
        (Topic::Layers, _) => maps.flat_map(|map| &map.layers).map(|layer| unplaced(&layer.path)).collect(),
        (Topic::Tilesets, _) => maps.flat_map(|map| map.tileset_names()).map(unplaced).collect(),
        (Topic::Tiles, _) => maps.flat_map(|map| map.classes()).map(|(_, class)| unplaced(class)).collect(),
        (Topic::Rows, _) => cartridge.identified_rows().map(|(_, key)| (key, None)).collect(),
        (_, Kind::Name(kind)) => cartridge.program.names(kind).into_iter().flatten().map(|it| unplaced(it)).collect(),
        _ => {
            let places = cartridge.notes.places.iter().filter(|(subject, _)| subject.kind == kind);
            places.map(|(subject, &span)| (subject.path.clone(), Some(span))).collect()
        }
    }
}
