//! Data tables: the files under `data/` that constants are read from. Every format becomes rows of the tree that TOML
//! does, so that a value is written and checked as in a breed.

mod cells;
mod csv;
mod json;
mod numbers;

use indexmap::IndexSet;
use runewheel_lang::{Diagnostic, Diagnostics, Reported, Table, composed};
use runewheel_vm::{Types, Value};

use crate::tree::{Data, Entry, Kind};
use crate::{Package, Reader, Schemas, has_extension};

const FOLDER: &str = "data";
const FORMATS: [&str; 4] = ["csv", "tsv", "json", "toml"];
const WORKBOOKS: [&str; 4] = ["xlsx", "xls", "ods", "numbers"];

/// The rows of one table: its own file's, and then those that mods add.
#[derive(Default)]
pub struct Rows(Vec<Data>);

impl Rows {
    /// Reads the rows of each table. `unread` gains a warning for each file that looks like a table and is not used.
    pub fn read_all<'a>(
        reader: &mut Reader<'a>,
        packages: &[Package<'a>],
        tables: &[Table],
        types: &Types,
        unread: &mut Vec<Diagnostic>,
    ) -> Vec<Self> {
        let mut all = Vec::from_iter(tables.iter().map(|_| Self::default()));
        let owners = tables.iter().map(|it| reader.sources.namespace(it.span.file).owner().map(str::to_owned));
        let owners = Vec::from_iter(owners);
        for package in packages {
            reader.package = package.clone();
            let paths = match tables {
                [] => package.files.list(FOLDER).unwrap_or_default(),
                _ => reader.list(FOLDER, &[FORMATS, WORKBOOKS].concat()),
            };
            let names = IndexSet::<_>::from_iter(paths.iter().map(|it| composed(&it[FOLDER.len() + 1..]).into_owned()));
            let lineage = package.namespace.mods.iter().map(|it| Some(&**it)).chain([None]);
            let declared_by =
                |owner| (0..tables.len()).filter(|&at| owners[at].as_deref() == owner).collect::<Vec<_>>();
            for (path, name) in paths.iter().zip(&names) {
                // A file belongs to the nearest tables that name it, as a name stands for the nearest declaration.
                let naming = |owner| declared_by(owner).into_iter().filter(|&at| tables[at].file == *name).collect();
                let takers: Vec<_> = lineage.clone().map(naming).find(|it: &Vec<_>| !it.is_empty()).unwrap_or_default();
                if takers.is_empty() && has_extension(path, &FORMATS) {
                    let warning = Diagnostic::new(None, format!("`{}` is not read", package.files.show(path)));
                    unread.push(warning.help(format!("read it with `const ROWS: [Row] = table({name:?})`")));
                }
                for at in takers {
                    all[at].0.extend(read(reader, path, &tables[at], types).unwrap_or_default());
                }
            }
            let own = declared_by(package.namespace.owner()).into_iter().map(|at| &tables[at]);
            for Table { file, span, .. } in own.filter(|it| !names.contains(&it.file)) {
                let error = Diagnostic::new(*span, format!("there is no table `{file}`")).suggest_or_list(file, &names);
                reader.errors.push(error.note("tables are the CSV, TSV, JSON and TOML files under data/"));
            }
        }
        all
    }
}

fn read(reader: &mut Reader<'_>, path: &str, table: &Table, types: &Types) -> Result<Vec<Data>, Reported> {
    let top = if has_extension(path, &WORKBOOKS) {
        let error = Diagnostic::new(table.span, "a spreadsheet's own file is not read");
        return Err(reader.errors.push(error.help("save the sheet as CSV in UTF-8, and name that file")));
    } else if has_extension(path, &["toml"]) {
        Kind::Table(reader.toml(path)?)
    } else if has_extension(path, &["json"]) {
        let file = reader.text(path)?;
        json::parse(&reader.sources, file).map_err(|error| reader.errors.push(*error))?.kind
    } else {
        let file = reader.text(path)?;
        return csv::rows(&reader.sources, file, types, &types.structs[table.row.index()], &mut reader.errors);
    };
    let stray = match top {
        Kind::List(rows) => return Ok(rows),
        Kind::Table(entries) => match <[Entry; 1]>::try_from(entries) {
            Ok([Entry { value: Data { kind: Kind::List(rows), .. }, .. }]) => return Ok(rows),
            Err(entries) if entries.is_empty() => return Ok(Vec::new()),
            Ok([only]) => only.span,
            Err(entries) => entries[usize::from(entries[0].value.list().is_ok())].span,
        },
        _ => reader.whole(path),
    };
    let help = match has_extension(path, &["toml"]) {
        true => "start every row with the same heading in double brackets, such as `[[row]]`",
        false => "write an array that has an object for each row",
    };
    Err(reader.errors.push(Diagnostic::new(stray, "a table is one list of rows").help(help)))
}

impl Schemas<'_> {
    /// The list that a table's rows make. Those that have errors are left out.
    pub fn table(&self, table: &Table, Rows(rows): &Rows, errors: &mut Diagnostics) -> Value {
        let ty = runewheel_vm::inner(&self.module.types, self.module.functions[table.init.index()].result);
        let mut values = Vec::new();
        for row in rows {
            if errors.is_cut() || self.room.is_used_up() {
                break;
            }
            values.extend(self.value(row, ty).map_err(|error| errors.push(*error)));
        }
        Value::Parts(values)
    }
}
