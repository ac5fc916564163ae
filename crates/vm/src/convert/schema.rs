//! The structs and enums of a Rust program, described so that they can be declared to scripts.

use std::any;

use super::{Record, Sink, Typed};
use crate::{Fault, Field, TypePattern};

/// Gives the slots of a struct's default, whose fields are these.
pub type WriteDefault = fn(&[Field], &mut Sink<'_>) -> Result<Vec<u64>, Fault>;

/// Writes all the fields of a struct to new slots.
pub fn default_slots<T: Record>(value: &T, fields: &[Field], sink: &mut Sink<'_>) -> Result<Vec<u64>, Fault> {
    let mut slots = vec![0; T::SLOTS];
    value.write_fields(|at| fields[at].ty, &mut slots, sink).map(|()| slots)
}

/// A field of a struct, or a value of a variant.
pub struct Member {
    /// The member's name, which is empty for a variant's unnamed value.
    pub name: &'static str,
    /// The names that the member has had.
    pub former_names: &'static [&'static str],
    /// The member's Spell type.
    pub pattern: TypePattern,
}

/// A variant of an enum: its name, the names that it has had, and its values.
pub struct Variant(pub &'static str, pub &'static [&'static str], pub Vec<Member>);

/// What a Rust type is made of.
pub enum Definition {
    /// The fields of a struct, and its default if it has `#[data(default)]`.
    Struct(Vec<Member>, Option<WriteDefault>),
    /// The variants of an enum.
    Enum(Vec<Variant>),
}

/// A struct or an enum that derives `Data`.
pub struct RustType {
    /// Rust's own id of the type.
    pub id: any::TypeId,
    /// The type's name in scripts.
    pub name: &'static str,
    /// The names that the type has had.
    pub former_names: &'static [&'static str],
    /// The type's fields or variants.
    pub definition: Definition,
}

/// The Rust structs and enums that have been declared so far.
#[derive(Default)]
pub struct Schema {
    /// The declared types, each after those that are part of it.
    pub types: Vec<RustType>,
    begun: Vec<any::TypeId>,
}

impl Schema {
    /// Describes a field, and adds its type.
    pub fn member<T: Typed>(&mut self, name: &'static str, former_names: &'static [&'static str]) -> Member {
        Member { name, former_names, pattern: T::declare_pattern(self) }
    }

    /// Adds a type, unless that has been begun already, as it has when the type contains itself.
    pub fn add<T: 'static>(
        &mut self,
        name: &'static str,
        former_names: &'static [&'static str],
        define: impl FnOnce(&mut Self) -> Definition,
    ) -> TypePattern {
        let id = any::TypeId::of::<T>();
        if !self.begun.contains(&id) {
            self.begun.push(id);
            let definition = define(self);
            self.types.push(RustType { id, name, former_names, definition });
        }
        TypePattern::Declared(name)
    }

    /// Adds a struct.
    pub fn record<T: Record>(&mut self) -> TypePattern {
        let write: WriteDefault =
            |fields, sink| T::DEFAULT.map_or(Ok(Vec::new()), |it| default_slots(&it(), fields, sink));
        self.add::<T>(T::STRUCT_NAME, T::FORMER_NAMES, |schema| {
            Definition::Struct(T::members(schema), T::DEFAULT.map(|_| write))
        })
    }
}
