//! The constants that are read from data tables.

use hashbrown::HashSet;
use runewheel_vm::{Field, Type, TypeId, Value, inner};

use super::Cartridge;

impl Cartridge {
    /// Every table's rows, each with its type, after the name of its constant.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (&str, TypeId, &[u64])> {
        let tables = self.program.globals(&self.memory);
        let tables = tables.filter(|(global, _)| self.notes.tables.iter().any(|it| it.init == global.init));
        tables.flat_map(|(global, list)| {
            self.memory
                .heap
                .slots(list[0])
                .chunks(1)
                .map(|row| (&*global.name, inner(self.program.types(), global.ty), row))
        })
    }

    /// Each row that is the first of its table with its key, by a name made of that. A save that holds the row finds it
    /// by the name, and so follows edits to its other fields.
    pub(super) fn named_rows(&self) -> Vec<(String, TypeId, &[u64])> {
        let mut seen = HashSet::new();
        let named = self
            .rows()
            .filter_map(|(table, ty, row)| Some((format!("{table}[{}]", self.key_of(ty, row[0])?), ty, row)));
        named.filter(|(name, ..)| seen.insert(name.clone())).collect()
    }

    /// What tells a row from the others: its field `id`, or else `name`, or else its first string. A number that is not
    /// called `id` may well be rebalanced.
    fn key_of(&self, ty: TypeId, row: u64) -> Option<String> {
        let (types, heap) = (self.program.types(), &self.memory.heap);
        let Type::Struct(id) = types[ty] else { return None };
        let fields = || types.fields(&types.structs[id.index()], false);
        let rules: [fn(&Field) -> bool; 3] =
            [|it| it.name == "id", |it| it.name == "name", |it| it.ty == TypeId::STRING];
        let (key, at) = rules.into_iter().find_map(|rule| fields().find(|(field, _)| rule(field)))?;
        match (heap.read(&self.program, key.ty, &heap.slots(row)[at]).ok()?, &types[key.ty]) {
            (Value::String(text), _) => Some(text),
            (Value::Int(number), _) => Some(number.to_string()),
            (Value::Variant(tag, _), Type::Enum(id)) => Some(types.enums[id.index()].variants[tag as usize].0.clone()),
            (Value::Handle(slot), Type::Name(kind)) => Some(self.program.name(kind, slot).into()),
            _ => None,
        }
    }
}
