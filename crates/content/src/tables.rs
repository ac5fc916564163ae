//! Data tables: the files under `data/` that constants are read from. Every format becomes rows of the tree that TOML
//! does, so that a value is written and checked as in a breed.

mod cells;
mod csv;
mod json;
mod numbers;

use indexmap::IndexSet;
use runewheel_lang::{Diagnostic, Diagnostics, Reported, Table, composed};
use runewheel_vm::{RecordType, Span, Types, Value};

use crate::tree::{Data, Entry, Kind};
use crate::{Package, Reader, Schemas, has_extension};

const FOLDER: &str = "data";
const FORMATS: [&str; 4] = ["csv", "tsv", "json", "toml"];
const WORKBOOKS: [&str; 4] = ["xlsx", "xls", "ods", "numbers"];

/// The most cells in all the tables of a game and its mods.
const MOST_CELLS: usize = 2_000_000;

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
        let (owners, mut count) = (Vec::from_iter(owners), 0);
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
                    let rows = read(reader, path, &tables[at], types).unwrap_or_default();
                    count += rows.len() * cells_of(&types.structs[tables[at].row.index()]);
                    if count > MOST_CELLS {
                        reader.refuse(path, too_many_rows(None));
                        return all;
                    }
                    all[at].0.extend(rows);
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

    /// Shows each key and each string in the rows to a visitor. `row` is what it expects of a row.
    pub fn visit<V: RowVisitor>(&self, visitor: &mut V, row: &V::Expected) {
        self.0.iter().for_each(|data| visit(data, visitor, row));
    }

    /// Every string in the rows, any of which may be the name of a function.
    pub fn strings(&self) -> Vec<String> {
        let (mut pending, mut strings) = (Vec::from_iter(&self.0), Vec::new());
        while let Some(data) = pending.pop() {
            match &data.kind {
                Kind::String(text) => strings.push(composed(text).into()),
                Kind::List(items) => pending.extend(items),
                Kind::Table(entries) => pending.extend(entries.iter().map(|entry| &entry.value)),
                _ => {}
            }
        }
        strings
    }
}

/// What follows the values of a table from the outside in, knowing what it expects of each.
pub trait RowVisitor {
    /// What is expected of a value.
    type Expected;

    /// Takes in a key of some value, and gives what is expected under that.
    fn key(&mut self, outer: &Self::Expected, key: &str, span: Span) -> Self::Expected;

    /// What is expected at a position of some list.
    fn element(&self, outer: &Self::Expected, position: usize) -> Self::Expected;

    /// Takes in a string. In a CSV file, its place is its whole cell's.
    fn string(&mut self, expected: &Self::Expected, text: &str, span: Span);
}

fn visit<V: RowVisitor>(data: &Data, visitor: &mut V, expected: &V::Expected) {
    match &data.kind {
        Kind::String(text) => visitor.string(expected, &composed(text), data.span),
        Kind::List(items) => items.iter().enumerate().for_each(|(at, item)| {
            let inner = visitor.element(expected, at);
            visit(item, visitor, &inner);
        }),
        Kind::Table(entries) => entries.iter().for_each(|entry| {
            let inner = visitor.key(expected, &composed(&entry.key), entry.span);
            visit(&entry.value, visitor, &inner);
        }),
        _ => {}
    }
}

fn read(reader: &mut Reader<'_>, path: &str, table: &Table, types: &Types) -> Result<Vec<Data>, Reported> {
    let record = &types.structs[table.row.index()];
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
        return csv::rows(&reader.sources, file, types, record, &mut reader.errors);
    };
    let is_rows = |it: &Entry| it.value.list().is_ok_and(|rows| rows.iter().all(|row| row.table().is_ok()));
    let stray = match top {
        Kind::List(rows) => return Ok(without_notes(rows, record)),
        // Plain values beside the rows, such as a version, are left alone.
        Kind::Table(entries) => {
            let mut parts = entries
                .into_iter()
                .filter(|it| it.value.list().is_ok() || it.value.table().is_ok() || record.position(&it.key).is_some());
            match (parts.next(), parts.next()) {
                (None, _) => return Ok(Vec::new()),
                (Some(Entry { value: Data { kind: Kind::List(rows), .. }, .. }), None) => {
                    return Ok(without_notes(rows, record));
                }
                (Some(first), second) => second.filter(|_| is_rows(&first)).unwrap_or(first).span,
            }
        }
        _ => reader.whole(path),
    };
    let help = match has_extension(path, &["toml"]) {
        true => "start every row with the same heading in double brackets, such as `[[row]]`",
        false => "write an array that has an object for each row",
    };
    Err(reader.errors.push(Diagnostic::new(stray, "a table is one list of rows").help(help)))
}

fn too_many_rows(span: Option<Span>) -> Diagnostic {
    Diagnostic::new(span, format!("a game's tables cannot have more than {MOST_CELLS} cells in all"))
        .note("a row has one for each field, and counts as eight at least")
}

/// The cells that a row counts as.
fn cells_of(record: &RecordType) -> usize {
    record.fields.len().max(8)
}

/// Whether a column or a key is a note, which is not read.
fn is_note(name: &str, record: &RecordType) -> bool {
    name.starts_with(['#', '_']) && record.fields.iter().all(|field| field.name != name)
}

fn without_notes(mut rows: Vec<Data>, record: &RecordType) -> Vec<Data> {
    for row in &mut rows {
        if let Kind::Table(entries) = &mut row.kind {
            entries.retain(|entry| !is_note(&entry.key, record));
        }
    }
    rows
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
