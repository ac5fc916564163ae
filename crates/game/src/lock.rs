//! The lock file: what saves from each packed build of a game can hold.
//!
//! `survey` takes a game down as a [`Build`]. To check a later game against that, `witness` makes one save that stands
//! for all that the build could write, and has the loader audit it. So the lock refuses just what a load would harm.

mod build;
mod lineage;
mod mentions;
mod notation;
mod outside;
mod reach;
mod survey;
mod witness;

use std::rc::Rc;

use indexmap::IndexMap;
use runewheel_lang::Diagnostic;
use toml::{Table, Value};

use self::build::Build;
use crate::Cartridge;

const FORMAT: i64 = 1;

const PREFACE: &str = "\
# What saves from each packed build of this game can hold. `runewheel pack` adds to it, and refuses an edit that would
# harm any of that. Keep it under version control.
#
# Each build lists only what differs from the one before it, and `false` marks what it no longer has.
";

/// The builds of a game that players may have.
#[derive(Default)]
pub struct Lock {
    /// The builds, oldest first.
    builds: Vec<Build>,
}

impl Lock {
    /// The lock's file, beside `game.toml`.
    pub const PATH: &str = "game.lock";

    /// Reads the text of a lock file.
    pub fn from_text(text: &str) -> Result<Self, String> {
        let mut file: Table = text.parse().map_err(|error: toml::de::Error| error.to_string().trim_end().to_owned())?;
        match file.get("format").and_then(Value::as_integer) {
            Some(FORMAT) => {}
            Some(2..) => return Err("it was written by a later release of Runewheel".into()),
            _ => return Err(format!("it has no line `format = {FORMAT}`")),
        }
        let changes = file.remove("build").map_or(Ok(Vec::new()), Value::try_into::<Vec<Table>>);
        let (mut whole, mut builds) = (Table::new(), Vec::new());
        for (number, change) in (1..).zip(changes.map_err(|error| error.message().to_owned())?) {
            apply(&mut whole, change);
            let build = whole.clone().try_into().map_err(|error| error.to_string().trim_end().replace('\n', " "));
            builds.push(build.map_err(|cause| format!("in its build {number}: {cause}"))?);
        }
        Ok(Self { builds })
    }

    /// The text of the lock file.
    pub fn to_text(&self) -> String {
        let tables = self.builds.iter().map(|build| Table::try_from(build).expect("a build is a table"));
        let tables = Vec::from_iter([Table::new()].into_iter().chain(tables));
        let builds = tables.array_windows().map(|[before, after]| Value::Table(difference(before, after)));
        let file =
            Table::from_iter([("format".into(), FORMAT.into()), ("build".into(), Value::Array(builds.collect()))]);
        format!("{PREFACE}\n{}", toml::to_string_pretty(&file).expect("a table can be written"))
    }

    /// Adds a build that is being packed. Tells whether it is unlike all that were there.
    pub fn record(&mut self, cartridge: &Cartridge) -> bool {
        let build = Build::of(cartridge);
        let is_new = !self.builds.contains(&build);
        self.builds.extend(is_new.then_some(build));
        is_new
    }

    /// An error for each edit that would harm a save from any build, with the declaration that would settle it.
    pub fn check(&self, cartridge: &Rc<Cartridge>) -> Vec<Diagnostic> {
        let mut errors = IndexMap::new();
        // What is said of the latest build comes first, since its remedy also serves for the earlier ones.
        for (at, build) in self.builds.iter().enumerate().rev() {
            let version = if build.version.is_empty() { String::new() } else { format!(", version {}", build.version) };
            let note = format!("such a save can come from build {} in {}{version}", at + 1, Self::PATH);
            let damaged = |cause| {
                let error =
                    Diagnostic::new(None, format!("{} is damaged, in its build {}: {cause}", Self::PATH, at + 1));
                vec![error.help("get it back from version control")]
            };
            let found = build.check(cartridge).map(|found| found.into_iter().map(|it| it.note(&note)).collect());
            for error in found.unwrap_or_else(damaged) {
                errors.entry(error.message.clone()).or_insert(error);
            }
        }
        let reused = lineage::reused_names(&self.builds, cartridge);
        errors.into_values().chain(reused).chain(lineage::unknown_reads(&self.builds, cartridge)).collect()
    }
}

/// A build's own values, and those entries of its tables that differ from the ones of the build before.
fn difference(before: &Table, after: &Table) -> Table {
    let of_entry = |(key, value): (&String, &Value)| {
        let Value::Table(new) = value else { return Some((key.clone(), value.clone())) };
        let old = before.get(key).and_then(Value::as_table);
        let gone = old.into_iter().flat_map(Table::keys).filter(|name| !new.contains_key(*name));
        let changed = new.iter().filter(|(name, it)| old.and_then(|old| old.get(*name)) != Some(it));
        let changed = changed.map(|(name, it)| (name.clone(), it.clone()));
        let entries = Table::from_iter(changed.chain(gone.map(|name| (name.clone(), false.into()))));
        (!entries.is_empty()).then(|| (key.clone(), entries.into()))
    };
    after.iter().filter_map(of_entry).collect()
}

/// Turns the table of one build into that of the next, given their [`difference`].
fn apply(whole: &mut Table, change: Table) {
    for (key, value) in change {
        match (whole.get_mut(&key), value) {
            (Some(Value::Table(table)), Value::Table(entries)) => {
                table.extend(entries);
                table.retain(|_, it| it.as_bool().is_none());
            }
            (_, value) => _ = whole.insert(key, value),
        }
    }
}
