//! Rust's types as declarations in Spell.

use std::any::TypeId;
use std::fmt::Write;

use runewheel_vm::Shape;

use super::{Data, Record};

/// A field of a [`Record`].
pub struct Member {
    name: &'static str,
    former_names: &'static [&'static str],
    shape: Shape,
}

/// The declarations so far. The compiler finds what is wrong with them, such as two types of one name.
#[derive(Default)]
pub struct Schema {
    pub(super) source: String,
    declared: Vec<TypeId>,
}

impl Schema {
    /// Describes a field, and declares its type.
    pub fn member<T: Data>(&mut self, name: &'static str, former_names: &'static [&'static str]) -> Member {
        Member { name, former_names, shape: T::declare(self) }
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
        variants: impl FnOnce(&mut Self) -> Vec<(&'static str, Vec<Shape>)>,
    ) -> Shape {
        let line = |(name, values): (_, Vec<_>)| match values.is_empty() {
            true => format!("    {name}\n"),
            false => format!("    {name}{}\n", Shape::Tuple(values)),
        };
        self.once::<T>(name, |schema| {
            format!("enum {name} {{\n{}}}\n", String::from_iter(variants(schema).into_iter().map(line)))
        })
    }

    fn fields<T: Record>(&mut self) -> String {
        let line = |Member { name, former_names, shape }| match former_names {
            [] => format!("    {name}: {shape}\n"),
            names => format!("    {name} was {}: {shape}\n", names.join(", ")),
        };
        T::members(self).into_iter().map(line).collect()
    }

    pub(super) fn record<T: Record>(&mut self) -> Shape {
        self.once::<T>(T::NAME, |schema| format!("struct {} {{\n{}}}\n", T::NAME, schema.fields::<T>()))
    }

    pub(super) fn component<T: Record>(&mut self, needs: &[&str]) {
        let fields = self.fields::<T>();
        let needs: String = needs.iter().map(|sibling| format!("    needs sibling_{sibling}: {sibling}\n")).collect();
        _ = writeln!(self.source, "component {} {{\n{fields}{needs}}}", T::NAME);
    }

    /// Declares an event, and gives its name: `PlayerHit` is `player_hit`.
    pub(super) fn event<T: Record>(&mut self) -> String {
        let name = heck::ToSnakeCase::to_snake_case(T::NAME);
        let params: Vec<_> = T::members(self).iter().map(|it| format!("{}: {}", it.name, it.shape)).collect();
        _ = writeln!(self.source, "event {name}({})", params.join(", "));
        name
    }
}
