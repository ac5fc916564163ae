//! Numbers and strings.

use runewheel_vm::{Span, WIDEST_FORMAT};

use super::{Parsed, Parser, Place};
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Format, Name};
use crate::lex::{Kind, Token};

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
        self.next();
        let (mut parts, mut has_holes) = (Vec::new(), false);
        while self.peek().kind != Kind::Unquote {
            match self.peek().kind {
                Kind::Text => {
                    let token = self.next();
                    parts.push((Expr { kind: ExprKind::String(self.unescape(token)?), span: token.span }, None));
                }
                Kind::Hole => {
                    has_holes = true;
                    parts.push(self.hole()?);
                }
                _ => return Err(self.unexpected("the end of the string", None)),
            }
        }
        self.next();
        Ok(if has_holes {
            ExprKind::Interpolated(parts)
        } else {
            parts.pop().map_or(ExprKind::String(String::new()), |it| it.0.kind)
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
                "formats look like `:.2`, `:5`, `:05`, `:<8`, `:*^8.1` and `:x`, with numbers up to {WIDEST_FORMAT}"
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
