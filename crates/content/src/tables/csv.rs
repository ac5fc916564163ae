//! CSV and TSV as spreadsheets save them. The delimiter and the header are those that name the most of a row's fields.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};
use runewheel_lang::{Diagnostic, Diagnostics, Reported, Sources};
use runewheel_vm::{Field, FileId, RecordType, Span, Type, TypeId, Types};

use super::cells::{Cells, find};
use super::numbers::Notation;
use crate::tree::{Data, Entry, Kind, Read};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The delimiter of a file that has one column. No text has it.
const NO_DELIMITER: u8 = 0;
/// The most rows above the header, and the most columns that are searched for it.
const MOST_SEARCHED: usize = 1000;

struct Cell {
    /// The cell's text, without its quotes and the spaces at its ends.
    text: String,
    bytes: Range<usize>,
}

/// The rows of a text that are not empty.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Vec<Cell>> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    let (mut at, mut output) = (0, vec![0; text.len() + 1]);
    let records = std::iter::from_fn(move || {
        let mut record = Vec::new();
        loop {
            // People type a space after a comma, even before a quote.
            let blanks: &[char] = if record.is_empty() { &[' ', '\n'] } else { &[' '] };
            at = text.len() - text[at..].trim_start_matches(blanks).len();
            let (mut result, read, written) = reader.read_field(&text.as_bytes()[at..], &mut output);
            let bytes = at..at + read - usize::from(read > 0 && matches!(result, ReadFieldResult::Field { .. }));
            at += read;
            if result == ReadFieldResult::InputEmpty {
                result = reader.read_field(&[], &mut output[written..]).0;
            }
            let ReadFieldResult::Field { record_end } = result else { return None };
            record.push(Cell { text: String::from_utf8_lossy(&output[..written]).trim().into(), bytes });
            if record_end {
                return Some(record);
            }
        }
    });
    records.filter(|record| record.iter().any(|cell| !cell.text.is_empty()))
}

/// One file, and the struct that each of its rows is.
struct Sheet<'a> {
    sources: &'a Sources,
    file: FileId,
    record: &'a RecordType,
}

/// What a column's header makes of its cells.
#[derive(Clone, Copy)]
enum Column<'a> {
    Field(&'a Field),
    /// The column is not read.
    Notes,
    Unnamed,
}

impl<'a> Sheet<'a> {
    fn span(&self, cell: &Cell) -> Span {
        self.sources.span(self.file, cell.bytes.clone())
    }

    fn names(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.record.fields.iter().map(|field| &*field.name)
    }

    fn column(&self, header: &str) -> Option<Column<'a>> {
        match header {
            "" => Some(Column::Unnamed),
            _ if super::is_note(header, self.record) => Some(Column::Notes),
            _ => find(header, self.names()).map(|at| Column::Field(&self.record.fields[at])),
        }
    }

    /// The delimiter, and how many rows are above the header.
    fn layout(&self) -> Option<(u8, usize)> {
        let (mut best, mut most) = (None, 0);
        for delimiter in DELIMITERS {
            for (above, cells) in records(self.sources.text(self.file), delimiter).take(MOST_SEARCHED / 20).enumerate()
            {
                let columns = cells.iter().take(MOST_SEARCHED).filter_map(|cell| self.column(&cell.text));
                let named = columns.filter(|it| matches!(it, Column::Field(_))).count();
                if named > most {
                    (best, most) = (Some((if cells.len() == 1 { NO_DELIMITER } else { delimiter }, above)), named);
                }
            }
        }
        best
    }

    fn columns(&self, header: &[Cell], errors: &mut Diagnostics) -> Result<Vec<Column<'a>>, Reported> {
        let (mut columns, mut outcome, owner) = (Vec::new(), Ok(()), &self.record.name);
        let has = |columns: &[Column<'_>], field: &Field| {
            columns.iter().any(|&it| matches!(it, Column::Field(it) if it.name == field.name))
        };
        // An unknown column can only be a misspelt one while some field has none.
        let named = Vec::from_iter(header.iter().filter_map(|cell| self.column(&cell.text)));
        let is_complete = self.record.fields.iter().all(|field| has(&named, field));
        for cell in header {
            let error = |message| Diagnostic::new(self.span(cell), message);
            match self.column(&cell.text) {
                _ if errors.is_cut() => return Err(Reported),
                Some(Column::Field(field)) if has(&columns, field) => {
                    outcome =
                        Err(errors.push(error(format!("`{}` has two columns", field.name)).help("remove one of them")));
                }
                Some(column) => columns.push(column),
                None if is_complete => columns.push(Column::Notes),
                None => {
                    let error = error(format!("{owner} has no field `{}`", cell.text))
                        .suggest_or_list(&cell.text, self.names());
                    outcome = Err(errors.push(error.note("a column whose header starts with `#` is not read")));
                }
            }
        }
        outcome?;
        for field in self.record.fields.iter().filter(|it| it.default.is_none() && !has(&columns, it)) {
            let error = Diagnostic::new(self.span(&header[0]), format!("there is no column `{}`", field.name));
            outcome = Err(errors.push(error.help(format!("add one, or give that field of {owner} a default"))));
        }
        outcome.map(|()| columns)
    }

    /// Refuses a row whose quotes or delimiters may have moved text into the wrong cell.
    fn check_shape(&self, row: &[Cell], columns: &[Column<'_>]) -> Read<()> {
        for (at, cell) in row.iter().enumerate() {
            let (raw, error) =
                (self.sources.text(self.file)[cell.bytes.clone()].trim(), |it| Diagnostic::new(self.span(cell), it));
            let inside = raw.strip_prefix('"').map(|rest| rest.strip_suffix('"'));
            if inside.is_some_and(|inside| inside.is_none_or(|it| it.replace("\"\"", "").contains('"'))) {
                let help = "put the whole cell in quotes, and write each quote inside it twice";
                return Err(error("this cell's quotes do not close at its end").help(help).into());
            } else if !cell.text.is_empty() && matches!(columns.get(at), None | Some(Column::Unnamed)) {
                let help = "give its column a header, or put quotes around a cell that has the delimiter in it";
                return Err(error("this cell is in no column").help(help).into());
            }
        }
        Ok(())
    }

    fn row(
        &self,
        row: &[Cell],
        (header, columns): (&[Cell], &[Column<'_>]),
        cells: Cells<'_>,
        errors: &mut Diagnostics,
    ) -> Option<Data> {
        self.check_shape(row, columns).map_err(|error| errors.push(*error)).ok()?;
        let (mut entries, mut is_whole) = (Vec::new(), true);
        for (at, column) in columns.iter().enumerate() {
            let Column::Field(Field { name, ty, default, .. }) = column else { continue };
            let span = self.span(&row[at.min(row.len() - 1)]);
            let value = match row.get(at).map_or("", |cell| &cell.text) {
                "" if default.is_some() => continue,
                "" => cells.empty(*ty).map(|kind| Data::new(kind, span)).ok_or_else(|| {
                    Diagnostic::new(span, format!("this row has no `{name}`"))
                        .help("fill the cell, or give the field a default")
                        .into()
                }),
                text => cells
                    .read(text, span, *ty)
                    .map_err(|error| Box::new(error.note(format!("that is in the column `{name}`")))),
            };
            is_whole &= value.is_ok();
            entries.extend(
                value
                    .map(|value| Entry { key: name.clone(), span: self.span(&header[at]), value })
                    .map_err(|error| errors.push(*error)),
            );
        }
        is_whole.then(|| Data::new(Kind::Table(entries), self.span(&row[0])))
    }
}

/// The rows of a file, each as a table of the fields of `record`.
pub(super) fn rows(
    sources: &Sources,
    file: FileId,
    types: &Types,
    record: &RecordType,
    errors: &mut Diagnostics,
) -> Result<Vec<Data>, Reported> {
    let sheet = Sheet { sources, file, record };
    let Some((delimiter, above)) = sheet.layout() else {
        let help = format!("above the rows, name the columns: {}", Vec::from_iter(sheet.names()).join(", "));
        return Err(errors.push(Diagnostic::new(Span::start_of(file), "this table has no header").help(help)));
    };
    let mut records = records(sources.text(file), delimiter).skip(above);
    let header = records.next().unwrap_or_default();
    let most_rows = super::MOST_CELLS / super::cells_of(record);
    let (columns, records) = (sheet.columns(&header, errors)?, Vec::from_iter(records.take(most_rows + 1)));
    if let Some(extra) = records.get(most_rows) {
        return Err(errors.push(super::too_many_rows(Some(sheet.span(&extra[0])))));
    }

    let is_number = |ty: TypeId| matches!(ty, TypeId::INT | TypeId::FLOAT);
    let holds_numbers = |column: &Column<'_>| matches!(column, Column::Field(it) if is_number(it.ty) || matches!(types[it.ty], Type::Optional(ty) if is_number(ty)));
    let numbers = records.iter().flat_map(|row| row.iter().zip(&columns)).filter(|(_, column)| holds_numbers(column));
    let cells = Cells { types, notation: Notation::new(delimiter, numbers.map(|(cell, _)| &*cell.text)) };

    let mut rows = Vec::new();
    for row in records {
        if errors.is_cut() {
            break;
        } else if header.len() > 1 && row.iter().map(|it| &it.text).eq(header.iter().map(|it| &it.text)) {
            errors.push(Diagnostic::new(sheet.span(&row[0]), "this row repeats the header").help("remove it"));
        } else if row
            .iter()
            .enumerate()
            .any(|(at, it)| !it.text.is_empty() && !matches!(columns.get(at), Some(Column::Notes)))
        {
            rows.extend(sheet.row(&row, (&header, &columns), cells, errors));
        }
    }
    Ok(rows)
}
