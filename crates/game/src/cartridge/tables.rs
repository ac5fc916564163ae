//! The constants that are read from data tables.

use hashbrown::{HashMap, HashSet};
use runewheel_lang::Diagnostic;
use runewheel_vm::{Field, Type, TypeId, Value, inner};

use super::Cartridge;

/// The fields that tell a row from the others, the best first. A number that is not called `id` may well be rebalanced.
const KEYS: [fn(&Field) -> bool; 3] = [|it| it.name == "id", |it| it.name == "name", |it| it.ty == TypeId::STRING];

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
        let named = self.rows().filter_map(|(table, ty, row)| {
            Some((format!("{table}[{}]", self.keys_of(ty, row[0], &KEYS).next()?), ty, row))
        });
        named.filter(|(name, ..)| seen.insert(name.clone())).collect()
    }

    /// The type and the key of each row that has an `id` or a `name`. An update has to say what becomes of those.
    pub(crate) fn identified_rows(&self) -> impl Iterator<Item = (TypeId, String)> {
        self.rows().filter_map(|(_, ty, row)| Some((ty, self.keys_of(ty, row[0], &KEYS[..2]).next()?)))
    }

    /// The name of each row, by its type and by each value that could have been its key in an earlier version.
    pub(super) fn row_names(&self) -> HashMap<(TypeId, String), String> {
        let (rows, mut names) = (self.named_rows(), HashMap::new());
        for rule in KEYS {
            for (name, ty, row) in &rows {
                self.keys_of(*ty, row[0], &[rule]).for_each(|key| _ = names.try_insert((*ty, key), name.clone()));
            }
        }
        names
    }

    /// A warning for each table in which two rows have one `id`.
    pub(crate) fn repeated_ids(&self) -> Vec<Diagnostic> {
        let (mut seen, mut tables) = (HashSet::new(), HashSet::new());
        let ids =
            self.rows().filter_map(|(table, ty, row)| Some((table, self.keys_of(ty, row[0], &KEYS[..1]).next()?)));
        let warn = |(table, id): (&str, String)| {
            let place = self.notes.places.get(&runewheel_vm::Kind::Variable.named(table)).copied();
            Diagnostic::new(place, format!("two rows of `{table}` have the id {id:?}"))
                .help("both are in the table, but only the first follows updates in a save")
        };
        ids.filter(|it| !seen.insert(it.clone()) && tables.insert(it.0)).map(warn).collect()
    }

    /// A row's values of the fields that some rules pick, as text.
    fn keys_of(&self, ty: TypeId, row: u64, rules: &[fn(&Field) -> bool]) -> impl Iterator<Item = String> {
        let (types, heap) = (self.program.types(), &self.memory.heap);
        rules.iter().filter_map(move |rule| {
            let Type::Struct(id) = types[ty] else { return None };
            let (key, at) = types.fields(&types.structs[id.index()], false).find(|(field, _)| rule(field))?;
            match (heap.read(&self.program, key.ty, &heap.slots(row)[at]).ok()?, &types[key.ty]) {
                (Value::String(text), _) => Some(text),
                (Value::Int(number), _) => Some(number.to_string()),
                (Value::Variant(tag, _), Type::Enum(id)) => {
                    Some(types.enums[id.index()].variants[tag as usize].0.clone())
                }
                (Value::Handle(slot), Type::Name(kind)) => Some(self.program.name(kind, slot).into()),
                _ => None,
            }
        })
    }
}
