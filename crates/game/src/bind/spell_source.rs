//! A game's Rust types as declarations in Spell. The compiler finds most of what is wrong with them, such as two types
//! of one name.

use std::fmt::Write;

use heck::ToSnakeCase;
use runewheel_vm::{Definition, Member, Record, RustType, Schema, Variant, WriteDefault};

/// The Spell declarations of the Rust types that have been registered so far.
#[derive(Default)]
pub(super) struct SpellSource {
    pub(super) text: String,
    pub(super) schema: Schema,
    /// How many of the schema's types the text has.
    written: usize,
}

/// A name with a `was` for each of its former names, as Spell declares those.
fn renamed(name: &str, former_names: impl IntoIterator<Item: std::fmt::Display>) -> String {
    former_names.into_iter().fold(name.into(), |text, old| format!("{text} was {old}"))
}

fn member(Member { name, former_names, pattern }: &Member) -> String {
    if name.is_empty() { pattern.to_string() } else { format!("{}: {pattern}", renamed(name, *former_names)) }
}

fn fields(members: &[Member]) -> String {
    members.iter().map(|it| format!("    {}\n", member(it))).collect()
}

fn variant(Variant(name, former_names, values): &Variant) -> String {
    match &Vec::from_iter(values.iter().map(member))[..] {
        [] => format!("    {}\n", renamed(name, *former_names)),
        values => format!("    {}({})\n", renamed(name, *former_names), values.join(", ")),
    }
}

impl SpellSource {
    /// Runs what may add structs and enums to the schema, and declares those.
    pub(super) fn with_schema<T>(&mut self, describe: impl FnOnce(&mut Schema) -> T) -> T {
        let described = describe(&mut self.schema);
        self.write_new_types();
        described
    }

    fn write_new_types(&mut self) {
        for RustType { name, former_names, definition, .. } in &self.schema.types[self.written..] {
            let (keyword, body) = match definition {
                Definition::Struct(members, _) => ("struct", fields(members)),
                Definition::Enum(variants) => ("enum", variants.iter().map(variant).collect()),
            };
            _ = writeln!(self.text, "{keyword} {} {{\n{body}}}", renamed(name, *former_names));
        }
        self.written = self.schema.types.len();
    }

    pub(super) fn component<T: Record>(&mut self, needs: &[&str]) {
        let fields = fields(&self.with_schema(T::members));
        let needs: String = needs.iter().map(|sibling| format!("    needs sibling_{sibling}: {sibling}\n")).collect();
        _ = writeln!(self.text, "component {} {{\n{fields}{needs}}}", renamed(T::NAME, T::FORMER_NAMES));
    }

    /// Declares an event, and gives its name: `PlayerHit` is `player_hit`.
    pub(super) fn event<T: Record>(&mut self) -> String {
        let params =
            Vec::from_iter(self.with_schema(T::members).iter().map(|it| format!("{}: {}", it.name, it.pattern)));
        let (name, former_names) = (T::NAME.to_snake_case(), T::FORMER_NAMES.iter().map(|it| it.to_snake_case()));
        _ = writeln!(self.text, "event {}({})", renamed(&name, former_names), params.join(", "));
        name
    }

    /// What writes the default of the struct that has this name, if it has `#[data(default)]`.
    pub(super) fn struct_default(&self, name: &str) -> Option<WriteDefault> {
        self.schema.types.iter().find_map(|it| match it.definition {
            Definition::Struct(_, default) if it.name == name => default,
            _ => None,
        })
    }
}
