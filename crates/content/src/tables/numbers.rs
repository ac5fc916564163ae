//! Numbers as spreadsheets write them. A point or a comma may be the decimal mark, or may group thousands.

use crate::tree::Kind;

/// What a point or a comma is taken for where a cell does not tell, as in `1,250`.
#[derive(Clone, Copy)]
pub(super) struct Notation {
    /// The decimal mark that goes with the file's delimiter.
    usual: char,
    /// Whether the file's other numbers have a decimal point, and whether they have a decimal comma.
    seen: [bool; 2],
}

const MARKS: [char; 2] = ['.', ','];

fn other(mark: char) -> char {
    MARKS[usize::from(mark == '.')]
}

/// A number with nothing in it but a sign, digits, a point and an exponent. One that is whole is an int.
pub(super) fn plain(text: &str) -> Option<Kind> {
    let float = text.parse::<f64>().ok().filter(|it| it.is_finite())?;
    let is_whole = float.fract() == 0.0 && float.abs() < 1e15;
    Some(text.parse().map_or(if is_whole { Kind::Int(float as i64) } else { Kind::Float(float) }, Kind::Int))
}

/// A number's sign, its digits with their marks, and what follows those.
fn split(text: &str) -> (&str, &str, &str) {
    let unsigned = text.trim_start_matches(['+', '-', '−']);
    let (digits, rest) = unsigned.split_at(unsigned.find(['e', 'E', '%']).unwrap_or(unsigned.len()));
    (&text[..text.len() - unsigned.len()], digits.trim_end(), rest)
}

/// Whether some digits are in groups of three after the first.
fn is_grouped(digits: &str, is_separator: impl Fn(char) -> bool) -> bool {
    let mut groups = digits.split(is_separator);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3)
}

/// The decimal mark that a number's own digits show it to have, if they show one.
fn evident_mark(digits: &str) -> Option<char> {
    let last = digits.chars().rfind(|it| MARKS.contains(it))?;
    match digits.matches(last).count() {
        1 => (digits.contains(other(last)) || !is_grouped(digits, |it| it == last)).then_some(last),
        _ => Some(other(last)),
    }
}

impl Notation {
    /// The notation of a file with this delimiter and these numbers.
    pub(super) fn new<'a>(delimiter: u8, numbers: impl Iterator<Item = &'a str>) -> Self {
        let mut seen = [false; 2];
        numbers.filter_map(|it| evident_mark(split(it).1)).for_each(|mark| seen[usize::from(mark == ',')] = true);
        Self { usual: MARKS[usize::from(delimiter == b';')], seen }
    }

    /// Whether some text that is to be a list may be one number with a comma in it, or have such numbers.
    pub(super) fn may_be_one_number(self, text: &str, is_int: bool) -> bool {
        let is_tight = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit();
        let has_decimal_commas = !is_int && (self.seen[1] || (self.usual == ',' && !self.seen[0]));
        let is_thousands = text.matches(',').count() == 1 && is_grouped(text, |it| it == ',');
        (has_decimal_commas || is_thousands) && text.as_bytes().windows(3).any(is_tight)
    }

    /// Reads a number, unless the text is none. The error is what to say of one that can be read in two ways.
    pub(super) fn read(self, text: &str, is_int: bool) -> Result<Option<Kind>, [String; 2]> {
        let (sign, digits, rest) = split(text);
        let mark = match (evident_mark(digits), digits.chars().find(|it| MARKS.contains(it)), self.seen) {
            (Some(mark), ..) => mark,
            (_, None, _) | (.., [true, false]) => '.',
            (.., [false, true]) => ',',
            (_, Some(mark), [false, false]) if (mark == self.usual) != is_int => self.usual,
            (_, Some(mark), _) => {
                let (whole, fraction) = (digits.replace(mark, ""), digits.replace(mark, "."));
                let fraction = if fraction.ends_with('0') {
                    fraction.trim_end_matches('0').trim_end_matches('.').into()
                } else {
                    fraction + "0"
                };
                return Err([
                    format!("`{text}` can be read in two ways, as `{mark}` may group thousands or start the fraction"),
                    format!("write {sign}{whole}{rest} or {sign}{fraction}{rest}"),
                ]);
            }
        };
        let (whole, fraction) = digits.split_once(mark).map_or((digits, None), |(whole, it)| (whole, Some(it)));
        let is_separator = |it: char| it == other(mark) || it.is_whitespace() || matches!(it, '\'' | '’');
        if whole.contains(is_separator) && !is_grouped(whole, is_separator) {
            return Ok(None);
        }
        let fraction = fraction.map_or(String::new(), |it| format!(".{it}"));
        let exponent = if rest == "%" && !is_int { "e-2" } else { rest };
        Ok(plain(&[&sign.replace('−', "-"), &whole.replace(is_separator, ""), &fraction, exponent].concat()))
    }
}
