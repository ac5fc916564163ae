//! Numbers and strings.

use runewheel_vm::{Span, WIDEST_FORMAT};

use super::{Parsed, Parser, Place};
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Format, Name};
use crate::lex::{Kind, TRIPLE_QUOTE, Token};

/// A piece of a string.
enum Part<'a> {
    Text(Token<'a>),
    Hole((Expr, Option<Format>)),
}

impl Parser<'_> {
    /// Parses a number. The sign is read with the digits, because the least int has no positive twin.
    pub(super) fn number(&mut self, sign: &str) -> Parsed<ExprKind> {
        let token = self.next();
        let (radix, digits) = match token.text.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, token.text),
        };
        let text = format!("{sign}{}", digits.replace('_', ""));
        let is_too_large = match token.kind {
            Kind::Float => match text.parse::<f64>() {
                Ok(value) if value.is_finite() => return Ok(ExprKind::Float(value)),
                other => other.is_ok(),
            },
            _ => match i64::from_str_radix(&text, radix) {
                Ok(value) => return Ok(ExprKind::Int(value)),
                Err(error) => {
                    !matches!(error.kind(), std::num::IntErrorKind::InvalidDigit | std::num::IntErrorKind::Empty)
                }
            },
        };
        Err(self.error(match is_too_large {
            true => Diagnostic::new(token.span, "this number does not fit in 64 bits"),
            false => Diagnostic::new(token.span, "this is not a number")
                .help("numbers look like `12`, `1_000`, `0xff`, `0.5` and `1e6`"),
        }))
    }

    pub(super) fn plain_string(&mut self, expected: &str) -> Parsed<Name> {
        let Token { kind, span, .. } = self.peek();
        if kind != Kind::Quote {
            return Err(self.unexpected(expected, Some("write it in double quotes")));
        }
        match self.string()? {
            ExprKind::String(text) => Ok(Name { text, span: self.since(span) }),
            _ => {
                Err(self
                    .error(Diagnostic::new(self.since(span), format!("{expected} cannot have a `{{value}}` in it"))))
            }
        }
    }

    pub(super) fn string(&mut self) -> Parsed<ExprKind> {
        let open = self.next();
        let mut parts = Vec::new();
        while self.peek().kind != Kind::Unquote {
            parts.push(match self.peek().kind {
                Kind::Text | Kind::LineEnd => Part::Text(self.next()),
                Kind::Hole => Part::Hole(self.hole()?),
                _ if open.text == TRIPLE_QUOTE => {
                    return Err(self.error(
                        Diagnostic::new(open.span, "this string is not closed").help("end it with three double quotes"),
                    ));
                }
                _ => return Err(self.unexpected("the end of the string", None)),
            });
        }
        self.next();
        if open.text == TRIPLE_QUOTE {
            unindent(&mut parts);
        }
        let (mut pieces, mut text, mut span) = (Vec::new(), String::new(), open.span);
        let piece =
            |text: String, span| (!text.is_empty()).then_some((Expr { kind: ExprKind::String(text), span }, None));
        for part in parts {
            match part {
                Part::Text(token) => {
                    text += &self.unescape(token)?;
                    span = token.span;
                }
                Part::Hole(hole) => pieces.extend(piece(std::mem::take(&mut text), span).into_iter().chain([hole])),
            }
        }
        Ok(if pieces.is_empty() {
            ExprKind::String(text)
        } else {
            ExprKind::Interpolated(pieces.into_iter().chain(piece(text, span)).collect())
        })
    }

    fn hole(&mut self) -> Parsed<(Expr, Option<Format>)> {
        self.next();
        let value = self.within(Place::Brackets, Self::expression)?;
        let format = (self.peek().kind == Kind::Format).then(|| self.format()).transpose()?;
        if self.peek().kind != Kind::Unhole {
            return Err(self.unexpected("`}`", Some("write `{{` for a brace that is text")));
        }
        self.next();
        Ok((value, format))
    }

    fn format(&mut self) -> Parsed<Format> {
        let token = self.next();
        read_format(&token.text[1..], token.span).ok_or_else(|| {
            let help = format!(
                "formats look like `:.2`, `:5`, `:05`, `:<8`, `:*^8.1` and `:x`, with numbers up to {WIDEST_FORMAT}; a brace is written `{{{{`"
            );
            self.error(Diagnostic::new(token.span, "this is not a format").help(help))
        })
    }

    fn unescape(&mut self, token: Token<'_>) -> Parsed<String> {
        let (mut text, mut rest) = (String::new(), token.text);
        while let Some(at) = rest.find(['\\', '{', '}']) {
            text += &rest[..at];
            rest = &rest[at..];
            let (meaning, len) = match rest.as_bytes() {
                [b'{', b'{', ..] | [b'\\', b'{', ..] => (Some('{'), 2),
                [b'}', b'}', ..] | [b'\\', b'}', ..] => (Some('}'), 2),
                [b'}', ..] => (Some('}'), 1),
                [b'\\', b'n', ..] => (Some('\n'), 2),
                [b'\\', b't', ..] => (Some('\t'), 2),
                [b'\\', b'r', ..] => (Some('\r'), 2),
                &[b'\\', same @ (b'\\' | b'"' | b'\''), ..] => (Some(same.into()), 2),
                [b'\\', b'u', b'{', ..] => {
                    let digits = rest[3..].split_once('}').map_or("", |(digits, _)| digits);
                    (u32::from_str_radix(digits, 16).ok().and_then(char::from_u32), digits.len() + 4)
                }
                _ => (None, 0),
            };
            let Some(meaning) = meaning else {
                let before = token.text[..token.text.len() - rest.len()].chars().count() as u32;
                let error = Diagnostic::new(
                    Span { column: token.span.column + before, len: 2, ..token.span },
                    "this is not an escape",
                );
                return Err(
                    self.error(error.help(r#"the escapes are `\n`, `\t`, `\r`, `\"`, `\\`, `\{` and `\u{e9}`"#))
                );
            };
            text.push(meaning);
            rest = &rest[len..];
        }
        Ok(text + rest)
    }
}

/// Takes from a string of several lines the indentation that all share, and the lines that only hold its quotes.
fn unindent(parts: &mut Vec<Part<'_>>) {
    let is_line_end = |part: &Part<'_>| matches!(part, Part::Text(Token { kind: Kind::LineEnd, .. }));
    let is_blank =
        |line: &[Part<'_>]| line.iter().all(|part| matches!(part, Part::Text(it) if it.text.trim().is_empty()));
    let indentation = |line: &[Part<'_>]| match line.first() {
        Some(Part::Text(Token { text, .. })) => text.len() - text.trim_start_matches([' ', '\t']).len(),
        _ => 0,
    };
    let Some((first, last)) = parts.iter().position(is_line_end).zip(parts.iter().rposition(is_line_end)) else {
        return;
    };
    let lines = parts[first + 1..].split(is_line_end).filter(|line| !is_blank(line));
    let shared = lines.chain([&parts[last + 1..]]).map(indentation).min().unwrap_or(0);
    for at in first..parts.len() - 1 {
        let own = indentation(&parts[at + 1..]).min(shared);
        if is_line_end(&parts[at])
            && let Part::Text(token) = &mut parts[at + 1]
        {
            (token.text, token.span.column) = (&token.text[own..], token.span.column + own as u32);
        }
    }
    let start = if is_blank(&parts[..first]) { first + 1 } else { 0 };
    parts.truncate(if is_blank(&parts[last + 1..]) { last.max(start) } else { parts.len() });
    parts.drain(..start);
}

/// Reads `[[fill]align][0][width][.decimals][x]`.
fn read_format(text: &str, span: Span) -> Option<Format> {
    let alignment = |symbol: Option<char>| "<^>".find(symbol?).map(|at| at as i64);
    let first = text.chars().next()?;
    let second = text.chars().nth(1);
    let (fill, align, rest) = match (alignment(Some(first)), alignment(second)) {
        (_, Some(align)) => (first, Some(align), &text[first.len_utf8() + 1..]),
        (Some(align), _) => (' ', Some(align), &text[1..]),
        _ => (if first == '0' { '0' } else { ' ' }, None, text),
    };
    let (rest, hex) = rest.strip_suffix('x').map_or((rest, false), |rest| (rest, true));
    let number = |digits: &str| {
        digits.parse().ok().filter(|&it| it <= WIDEST_FORMAT && digits.starts_with(|it: char| it.is_ascii_digit()))
    };
    let (width, decimals) = match rest.split_once('.') {
        Some((width, decimals)) => (width, Some(number(decimals)?)),
        None => (rest, None),
    };
    Some(Format { fill, align, width: if width.is_empty() { 0 } else { number(width)? }, decimals, hex, span })
}
