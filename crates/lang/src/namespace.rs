//! Whose a name is. The game's names stand as they are written, and a mod's are kept as `mod::name`.

use std::borrow::Cow;

use indexmap::IndexSet;
use runewheel_vm::{QUALIFIER, plain_name};
use unicode_normalization::UnicodeNormalization;

/// A namespace: the game's, which is the default, or one mod's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Namespace {
    /// The mod and then those that it depends on, in the order in which they are searched. The game comes after them.
    pub mods: Vec<String>,
}

/// A name in its composed spelling (NFC). Systems differ in whether they store Hangul and accents composed.
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

impl Namespace {
    /// The name of the namespace's mod.
    pub fn owner(&self) -> Option<&str> {
        self.mods.first().map(String::as_str)
    }

    /// The full name of something that is declared in this namespace.
    pub fn qualify(&self, name: &str) -> String {
        self.owner().map_or_else(|| name.into(), |owner| [owner, QUALIFIER, name].concat())
    }

    /// What `look_up` gives for the first full name that `name` can stand for in this namespace.
    pub fn search<T>(&self, name: &str, mut look_up: impl FnMut(&str) -> Option<T>) -> Option<T> {
        self.mods.iter().find_map(|owner| look_up(&[owner, QUALIFIER, name].concat())).or_else(|| look_up(name))
    }

    /// The position in `names` of what `name` stands for in this namespace.
    pub fn find(&self, name: &str, names: &IndexSet<String>) -> Option<usize> {
        self.search(&composed(name), |full| names.get_index_of(full)).filter(|_| !name.contains(QUALIFIER))
    }

    /// How a full name is written in this namespace, if it can be seen.
    pub fn spell<'a>(&self, full: &'a str) -> Option<&'a str> {
        let is_seen = full.split_once(QUALIFIER).is_none_or(|(owner, _)| self.mods.iter().any(|it| it == owner));
        is_seen.then(|| plain_name(full))
    }

    /// The help for a name that only another mod has.
    pub fn elsewhere<T: AsRef<str>>(&self, name: &str, known: impl IntoIterator<Item = T>) -> Option<String> {
        known.into_iter().find_map(|full| {
            let (owner, _) = full.as_ref().split_once(QUALIFIER).filter(|&(_, plain)| plain == name)?;
            self.spell(full.as_ref()).is_none().then(|| match self.owner() {
                Some(_) => format!("the mod `{owner}` has one; add that to `depends` in mod.toml"),
                None => format!("the mod `{owner}` has one, but a game does not see its mods' names"),
            })
        })
    }
}

/// The position of a name that comes from outside any namespace: a full one, or a plain one that only one mod has.
pub fn find_anywhere<'a>(name: &str, names: impl Iterator<Item = &'a String> + Clone) -> Option<usize> {
    let name = composed(name);
    let mut alike = names.clone().enumerate().filter(|(_, full)| plain_name(full) == name).map(|(at, _)| at);
    names.into_iter().position(|full| *full == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}
