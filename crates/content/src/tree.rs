//! TOML as a tree in which every key and every value knows its place.

use std::ops::{Range, RangeInclusive};

use runewheel_lang::{Diagnostic, Reported, composed};
use runewheel_vm::{Color, CompactSort, QUALIFIER, Span};
use toml::de::{DeTable, DeValue};

use crate::Reader;

#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
    /// Whether the value is a table that is written key by key, with dots or under a heading, and not in braces.
    pub(crate) is_piecewise: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Int(i64),
    Float(f64),
    Bool(bool),
    String(String),
    List(Vec<Data>),
    /// A table's entries, in the order written.
    Table(Vec<Entry>),
    /// Something that no key takes, in words.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) span: Span,
    pub(crate) value: Data,
}

/// The outcome of reading one value.
pub(crate) type Read<T> = Result<T, Box<Diagnostic>>;

impl Reader<'_> {
    /// The top table of a TOML file.
    pub(crate) fn toml(&mut self, path: &str) -> Result<Vec<Entry>, Reported> {
        let file = self.text(path)?;
        match DeTable::parse(self.sources.text(file)) {
            Ok(table) => {
                let text = self.sources.text(file);
                Ok(entries(table.get_ref(), text, &|range| self.sources.span(file, range)))
            }
            Err(error) => {
                let span = self.sources.span(file, error.span().unwrap_or_default());
                let found = error.span().and_then(|at| self.sources.text(file).get(at.start..)?.chars().next());
                let help = match found.filter(|it| !it.is_ascii()) {
                    _ if error.message().contains("duplicate") => "a key or a [table] can stand only once in a file",
                    Some(it) if it.is_whitespace() => "this is a no-break space or the like; type a plain one",
                    Some('“' | '”' | '‘' | '’') => "use straight quotes, as in `title = \"Pond\"`",
                    Some(_) => "a name with letters other than A to Z goes in quotes, as in `[\"말벌\"]`",
                    _ => "a line is `[table]` or `key = value`, with text in double quotes and lists in `[ ]`",
                };
                Err(self
                    .errors
                    .push(Diagnostic::new(span, format!("this is not valid TOML: {}", error.message())).help(help)))
            }
        }
    }
}

/// Gives the place of some bytes of the text.
type Place<'a> = &'a dyn Fn(Range<usize>) -> Span;

fn entries(table: &DeTable<'_>, text: &str, place: Place<'_>) -> Vec<Entry> {
    let entry = |(key, value): (&toml::Spanned<toml::de::DeString<'_>>, _)| Entry {
        key: key.get_ref().to_string(),
        span: place(key.span()),
        value: data(value, text, place),
    };
    let mut entries: Vec<_> = table.iter().map(entry).collect();
    entries.compact_sort_by_key(|entry| entry.span);
    entries
}

fn data(value: &toml::Spanned<DeValue<'_>>, text: &str, place: Place<'_>) -> Data {
    let kind = match value.get_ref() {
        DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix())
            .map_or(Kind::Other("a number that does not fit in 64 bits"), Kind::Int),
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(float) if float.is_finite() => Kind::Float(float),
            _ => Kind::Other("a number that is not finite"),
        },
        DeValue::Boolean(flag) => Kind::Bool(*flag),
        DeValue::String(text) => Kind::String(text.to_string()),
        DeValue::Datetime(_) => Kind::Other("a date"),
        DeValue::Array(items) => Kind::List(items.iter().map(|item| data(item, text, place)).collect()),
        DeValue::Table(table) => Kind::Table(entries(table, text, place)),
    };
    let is_piecewise = matches!(kind, Kind::Table(_)) && text.as_bytes().get(value.span().start) != Some(&b'{');
    Data { kind, span: place(value.span()), is_piecewise }
}

impl Data {
    pub(crate) fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span, is_piecewise: false }
    }

    /// Parses one TOML value, all of which is given one place.
    pub(crate) fn parse(text: &str, span: Span) -> Option<Self> {
        DeValue::parse(text.trim()).ok().map(|value| data(&value, text.trim(), &|_| span))
    }

    pub(crate) fn mismatch(&self, expected: &str) -> Box<Diagnostic> {
        let found = match &self.kind {
            Kind::Int(int) => format!("the int {int}"),
            Kind::Float(float) => format!("the float {float:?}"),
            Kind::Bool(flag) => format!("`{flag}`"),
            Kind::String(_) => "a string".into(),
            Kind::List(items) => format!("a list of {}", items.len()),
            Kind::Table(_) => "a table".into(),
            Kind::Other(what) => (*what).into(),
        };
        let help = match &self.kind {
            Kind::String(text) if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
                "leave out the quotes".into()
            }
            _ => format!("write {expected} here"),
        };
        Box::new(Diagnostic::new(self.span, format!("expected {expected}, found {found}")).help(help))
    }

    pub(crate) fn string(&self) -> Read<&str> {
        if let Kind::String(text) = &self.kind { Ok(text) } else { Err(self.mismatch("a string")) }
    }

    pub(crate) fn bool(&self) -> Read<bool> {
        if let Kind::Bool(flag) = self.kind { Ok(flag) } else { Err(self.mismatch("`true` or `false`")) }
    }

    pub(crate) fn int(&self) -> Read<i64> {
        if let Kind::Int(int) = self.kind { Ok(int) } else { Err(self.mismatch("an int")) }
    }

    pub(crate) fn float(&self) -> Read<f64> {
        match self.kind {
            Kind::Int(int) => Ok(int as f64),
            Kind::Float(float) => Ok(float),
            _ => Err(self.mismatch("a number")),
        }
    }

    pub(crate) fn within(&self, range: RangeInclusive<u64>) -> Read<u64> {
        match self.kind {
            Kind::Int(int) if int >= 0 && range.contains(&(int as u64)) => Ok(int as u64),
            _ => Err(self.mismatch(&format!("an int from {} to {}", range.start(), range.end()))),
        }
    }

    /// The position of a string among those that it may be.
    pub(crate) fn choice(&self, noun: &str, names: &[&str]) -> Read<usize> {
        let name = self.string()?;
        let unknown =
            || Diagnostic::new(self.span, format!("there is no {noun} `{name}`")).suggest_or_list(name, names);
        Ok(names.iter().position(|it| *it == name).ok_or_else(unknown)?)
    }

    pub(crate) fn size(&self, longest: u32) -> Read<[u32; 2]> {
        let Ok([width, height]) = self.list() else {
            return Err(self.mismatch("a width and a height, such as `[320, 240]`"));
        };
        let side = |side: &Self| side.within(1..=longest.into()).map(|side| side as u32);
        Ok([side(width)?, side(height)?])
    }

    pub(crate) fn color(&self) -> Read<Color> {
        let text = self.string().map_err(|_| self.mismatch("a color, such as \"#ff8000\""))?;
        text.parse().map_err(|usage| Box::new(Diagnostic::new(self.span, "this is not a color").help(usage)))
    }

    pub(crate) fn list(&self) -> Read<&[Data]> {
        if let Kind::List(items) = &self.kind { Ok(items) } else { Err(self.mismatch("a list")) }
    }

    pub(crate) fn table(&self) -> Read<&[Entry]> {
        if let Kind::Table(entries) = &self.kind { Ok(entries) } else { Err(self.mismatch("a table")) }
    }

    /// One name or a list of them, each with its place.
    pub(crate) fn names(&self) -> Read<Vec<(String, Span)>> {
        let items = self.list().unwrap_or(std::slice::from_ref(self));
        items.iter().map(|item| Ok((composed(item.string()?).into(), item.span))).collect()
    }
}

/// Checks that a name which is being declared cannot be taken for a mod's full name.
pub(crate) fn check_name(name: &str, span: impl Into<Option<Span>>) -> Read<()> {
    let error = || Diagnostic::new(span, format!("a name cannot contain `{QUALIFIER}`")).help("use `_` in its place");
    if name.contains(QUALIFIER) { Err(error().into()) } else { Ok(()) }
}

impl Entry {
    /// The entry's key, as the name of something that it declares.
    pub(crate) fn name(&self) -> Read<String> {
        check_name(&self.key, self.span).map(|()| composed(&self.key).into())
    }

    /// The error for a key that is none of `known`.
    pub(crate) fn unknown<T: AsRef<str>>(
        &self,
        what: &str,
        known: impl IntoIterator<Item = T> + Clone,
    ) -> Box<Diagnostic> {
        Box::new(Diagnostic::new(self.span, format!("{what} `{}`", self.key)).suggest_or_list(&self.key, known))
    }
}
