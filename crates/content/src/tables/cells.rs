//! A cell's text as data. Text has no type of its own, so it is read as its column's.

use runewheel_lang::{Diagnostic, composed};
use runewheel_vm::{Span, Type, TypeId, Types};

use super::numbers::Notation;
use crate::maps::loose;
use crate::tree::{Data, Kind, Read};

/// The words for false and for true, with those that spreadsheets write in other languages.
const BOOLS: [&[&str]; 2] = [
    &["false", "no", "0", "falsch", "faux", "falso"],
    &["true", "yes", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero"],
];

/// The position of a name among some, or else of the only one that differs just in case, spaces and punctuation.
pub(super) fn find<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    let name = composed(name);
    names.clone().position(|it| it == name).or_else(|| {
        let wanted = loose(&name);
        let mut alike = names.enumerate().filter(|(_, it)| !wanted.is_empty() && loose(it) == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at)
    })
}

/// Reads the cells of one file.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub(super) types: &'a Types,
    pub(super) notation: Notation,
}

impl Cells<'_> {
    /// What an empty cell holds where its field has no default, if its type has an empty value.
    pub(super) fn empty(self, ty: TypeId) -> Option<Kind> {
        match self.types[ty] {
            Type::String => Some(Kind::String(String::new())),
            Type::List(_) | Type::Map(_, TypeId::UNIT) => Some(Kind::List(Vec::new())),
            Type::Map(..) => Some(Kind::Table(Vec::new())),
            _ => None,
        }
    }

    pub(super) fn read(self, text: &str, span: Span, ty: TypeId) -> Read<Data> {
        let mismatch = |expected: &str, help: &str| {
            Box::new(Diagnostic::new(span, format!("expected {expected}, found `{text:.100}`")).help(help))
        };
        let kind = match &self.types[ty] {
            &Type::Optional(payload) if text == "none" && ![TypeId::STRING, TypeId::BOOL].contains(&payload) => {
                Kind::Bool(false)
            }
            &Type::Optional(payload) => return self.read(text, span, payload),
            Type::Int | Type::Float => {
                let number = self.notation.read(text, ty == TypeId::INT);
                let number = number.map_err(|[message, help]| Diagnostic::new(span, message).help(help))?;
                number.ok_or_else(|| mismatch("a number", "write digits, with no unit and no currency"))?
            }
            Type::Bool => {
                let value = BOOLS.iter().position(|words| words.iter().any(|it| it.eq_ignore_ascii_case(text)));
                Kind::Bool(value.ok_or_else(|| mismatch("a bool", "write `true` or `false`"))? == 1)
            }
            Type::String | Type::Color | Type::Name(_) | Type::Function(..) => Kind::String(text.into()),
            _ if text.starts_with(['[', '{']) => {
                let help = "write it as a breed would, such as `[\"fire\", \"ice\"]` or `{ gold = 3 }`";
                return Data::parse(text, span).ok_or_else(|| mismatch("a TOML value", help));
            }
            Type::Enum(_) if text.ends_with(')') => {
                return Err(mismatch("a variant", "write one with values as a breed would, such as `{ Heal = 2 }`"));
            }
            Type::Enum(id) => {
                let names = self.types.enums[id.index()].variants.iter().map(|(name, _)| &**name);
                Kind::String(find(text, names.clone()).and_then(|at| names.clone().nth(at)).unwrap_or(text).into())
            }
            &(Type::List(element) | Type::Map(element, TypeId::UNIT)) => {
                let are_numbers = matches!(element, TypeId::INT | TypeId::FLOAT) && !text.contains(SEPARATORS);
                if are_numbers && self.notation.may_be_one_number(text, element == TypeId::INT) {
                    let message =
                        format!("`{text}` can be read in two ways, as `,` may part two numbers or be part of one");
                    return Err(Diagnostic::new(span, message)
                        .help("put `|` between the numbers, or after one that is alone")
                        .into());
                }
                Kind::List(items(text).map(|item| self.read(item, span, element)).collect::<Read<_>>()?)
            }
            Type::Vec2 | Type::Vec3 | Type::Tuple(_) => {
                let members = self.types.members(ty).unwrap_or_default();
                let items =
                    Vec::from_iter(items(text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text)));
                if items.len() != members.len() {
                    return Err(mismatch(&format!("{} values", members.len()), "put `,` or `|` between them"));
                }
                Kind::List(items.iter().zip(members).map(|(item, &ty)| self.read(item, span, ty)).collect::<Read<_>>()?)
            }
            Type::Struct(_) | Type::Map(..) => {
                return Err(mismatch(&self.types.name(ty), "write it as a breed would, such as `{ gold = 3 }`"));
            }
            _ => Kind::String(text.into()),
        };
        Ok(Data::new(kind, span))
    }
}

/// What parts the items of a list that may have commas in them.
const SEPARATORS: [char; 2] = ['|', ';'];

fn items(text: &str) -> impl Iterator<Item = &str> {
    let separators: &[char] = if text.contains(SEPARATORS) { &SEPARATORS } else { &[','] };
    text.split(separators).map(str::trim).filter(|item| !item.is_empty())
}
