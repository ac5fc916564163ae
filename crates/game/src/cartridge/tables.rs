//! The constants that are read from data tables.

use hashbrown::HashMap;
use runewheel_vm::{TypeId, Value, inner};

use super::Cartridge;

impl Cartridge {
    /// Each row that its first field tells from the rest of its table, with a name made of that. A save that holds the
    /// row finds it by the name, and so follows edits to its other fields.
    pub(super) fn named_rows(&self) -> Vec<(String, TypeId, &[u64])> {
        let (program, types, heap) = (&self.program, self.program.types(), &self.memory.heap);
        let mut named = Vec::new();
        for (global, list) in program.globals(&self.memory) {
            let Some(table) = self.notes.tables.iter().find(|it| it.init == global.init) else { continue };
            let Some(key) = types.structs[table.row.index()].fields.first() else { continue };
            let name = |row: &[u64]| match heap.read(program, key.ty, &heap.slots(row[0])[..types.width(key.ty)]) {
                Ok(Value::String(text)) => Some(format!("{}[{text}]", global.name)),
                Ok(Value::Int(number)) => Some(format!("{}[{number}]", global.name)),
                _ => None,
            };
            let rows = Vec::from_iter(heap.slots(list[0]).chunks(1).filter_map(|row| Some((name(row)?, row))));
            let mut counts = HashMap::<_, u32>::new();
            rows.iter().for_each(|(name, _)| *counts.entry(name.clone()).or_default() += 1);
            let unique = rows.into_iter().filter(|(name, _)| counts[name] == 1);
            named.extend(unique.map(|(name, row)| (name, inner(types, global.ty), row)));
        }
        named
    }
}
