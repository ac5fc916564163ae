//! Rust's types as declarations in Spell.

use std::any::TypeId;
use std::fmt::Write;

use runewheel_vm::{Fault, Field, Shape};

use super::{Collider, Data, Record, Sink, Sprite};
use crate::handlers::host_events;

/// Gives the slots of a default.
pub(super) type WriteDefault = fn(&[Field], &mut Sink<'_>) -> Result<Vec<u64>, Fault>;

pub(super) fn slots_of<T: Record>(value: &T, fields: &[Field], sink: &mut Sink<'_>) -> Result<Vec<u64>, Fault> {
    let mut slots = vec![0; T::SLOTS];
    value.write_fields(|at| fields[at].ty, &mut slots, sink).map(|()| slots)
}

/// A field of a [`Record`].
pub struct Member {
    pub(super) name: &'static str,
    former_names: &'static [&'static str],
    pub(super) shape: Shape,
}

/// A variant of an enum: its name, its old ones, and its values. The name of a value that has none is empty.
pub struct Variant(pub &'static str, pub &'static [&'static str], pub Vec<Member>);

/// A name with each that it has had, as Spell declares those.
fn renamed(name: &str, former_names: &[&str]) -> String {
    former_names.iter().fold(name.into(), |text, old| format!("{text} was {old}"))
}

impl std::fmt::Display for Member {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name {
            "" => self.shape.fmt(f),
            name => write!(f, "{}: {}", renamed(name, self.former_names), self.shape),
        }
    }
}

/// The declarations so far. The compiler finds most of what is wrong with them, such as two types of one name.
#[derive(Default)]
pub struct Schema {
    pub(super) source: String,
    declared: Vec<TypeId>,
    components: Vec<TypeId>,
    /// Of the structs that have them, by name.
    pub(super) defaults: Vec<(&'static str, WriteDefault)>,
    /// The rest of what is wrong, each with its fix.
    pub(super) mistakes: Vec<(String, &'static str)>,
}

impl Schema {
    /// Describes a field, and declares its type.
    pub fn member<T: Data>(&mut self, name: &'static str, former_names: &'static [&'static str]) -> Member {
        Member { name, former_names, shape: T::declare_shape(self) }
    }

    /// Declares a type, unless that has been begun already, as it has when the type contains itself.
    fn once<T: 'static>(&mut self, name: &'static str, declaration: impl FnOnce(&mut Self) -> String) -> Shape {
        if !self.declared.contains(&TypeId::of::<T>()) {
            self.declared.push(TypeId::of::<T>());
            let declaration = declaration(self);
            self.source += &declaration;
        }
        Shape::Declared(name)
    }

    /// Declares an enum.
    pub fn choice<T: 'static>(
        &mut self,
        name: &'static str,
        former_names: &[&str],
        variants: impl FnOnce(&mut Self) -> Vec<Variant>,
    ) -> Shape {
        let line = |Variant(name, former_names, values)| match Vec::from_iter(values.iter().map(Member::to_string)) {
            values if values.is_empty() => format!("    {}\n", renamed(name, former_names)),
            values => format!("    {}({})\n", renamed(name, former_names), values.join(", ")),
        };
        self.once::<T>(name, |schema| {
            let variants = String::from_iter(variants(schema).into_iter().map(line));
            format!("enum {} {{\n{variants}}}\n", renamed(name, former_names))
        })
    }

    fn fields<T: Record>(&mut self) -> String {
        T::members(self).into_iter().map(|member| format!("    {member}\n")).collect()
    }

    pub(super) fn record<T: Record>(&mut self) -> Shape {
        // As values, the engine's components must not take their own names from scripts.
        let name = match TypeId::of::<T>() {
            id if id == TypeId::of::<Sprite>() => "SpriteFields",
            id if id == TypeId::of::<Collider>() => "ColliderFields",
            _ => T::NAME,
        };
        self.check_one_use::<T>(self.components.contains(&TypeId::of::<T>()));
        self.once::<T>(name, |schema| {
            let write: WriteDefault =
                |fields, sink| T::DEFAULT.map_or(Ok(Vec::new()), |it| slots_of(&it(), fields, sink));
            schema.defaults.extend(T::DEFAULT.map(|_| (name, write)));
            format!("struct {} {{\n{}}}\n", renamed(name, T::FORMER_NAMES), schema.fields::<T>())
        })
    }

    fn check_one_use<T: Record>(&mut self, has_other: bool) {
        let message = format!("{} is a component, so it cannot be a field or an argument too", T::NAME);
        self.mistakes.extend(has_other.then_some((message, "pass the `Actor` that has it, or a struct of its own")));
    }

    pub(super) fn component<T: Record>(&mut self, needs: &[&str]) {
        self.check_one_use::<T>(self.declared.contains(&TypeId::of::<T>()));
        self.components.push(TypeId::of::<T>());
        let fields = self.fields::<T>();
        let needs: String = needs.iter().map(|sibling| format!("    needs sibling_{sibling}: {sibling}\n")).collect();
        _ = writeln!(self.source, "component {} {{\n{fields}{needs}}}", renamed(T::NAME, T::FORMER_NAMES));
    }

    /// Declares an event, and gives its name: `PlayerHit` is `player_hit`.
    pub(super) fn event<T: Record>(&mut self) -> String {
        let name = heck::ToSnakeCase::to_snake_case(T::NAME);
        if host_events().iter().any(|event| event.is_reserved && event.name == name) {
            self.mistakes.push((format!("the event {} would hide `on {name}` from scripts", T::NAME), "rename it"));
        }
        let params: Vec<_> = T::members(self).iter().map(|it| format!("{}: {}", it.name, it.shape)).collect();
        let former_names = Vec::from_iter(T::FORMER_NAMES.iter().map(|&it| heck::ToSnakeCase::to_snake_case(it)));
        let former_names = Vec::from_iter(former_names.iter().map(String::as_str));
        _ = writeln!(self.source, "event {}({})", renamed(&name, &former_names), params.join(", "));
        name
    }
}
