//! Text to tokens. A mistake becomes a token too, so that the parser reports it once and in its place.

use runewheel_vm::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Int,
    Float,
    /// A keyword or punctuation, told apart by its text.
    Symbol,
    /// The quote that opens a string. Then come `Text` and holes, and `Unquote`.
    Quote,
    /// A string's text, with its escapes still in it.
    Text,
    /// The end of a line in a string of several lines.
    LineEnd,
    Hole,
    /// A hole's format, from its colon up to its brace.
    Format,
    Unhole,
    Unquote,
    /// A mistake: what is wrong, and the likely fix.
    Mistake(&'static (&'static str, &'static str)),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) span: Span,
    pub(crate) starts_line: bool,
}

impl Token<'_> {
    pub(crate) fn is_keyword(&self) -> bool {
        self.kind == Kind::Symbol && self.text.starts_with(char::is_alphabetic)
    }
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "and" | "break" | "const" | "continue" | "else" | "enum" | "false" | "fn" | "for" | "if" | "in" | "let" | "loop"
            | "match" | "none" | "not" | "or" | "return" | "struct" | "true" | "var" | "while"
    )
}

/// How many bytes of punctuation `text` starts with.
///
/// Some punctuation belongs to other languages, and is only known so that the parser can say what to write.
pub(crate) fn punctuation_len(text: &[u8]) -> Option<usize> {
    Some(match text {
        [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'=', ..] => 3,
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'~' | b':', b'=', ..] => 2,
        [b'-' | b'=', b'>', ..] | [b'?', b'.', ..] => 2,
        [first, second, ..] if first == second && b".?&|+-:*<>".contains(first) => 2,
        [first, ..] if b"(){}[],.:;=<>+-*/%?|!&^#@".contains(first) => 1,
        _ => return None,
    })
}

pub(crate) const TRIPLE_QUOTE: &str = r#"""""#;

struct Lexer<'a> {
    rest: &'a str,
    /// Where `rest` starts.
    span: Span,
    starts_line: bool,
    /// For each hole that is open, how many brackets are open in it, and whether its string has triple quotes.
    holes: Vec<(u32, bool)>,
    tokens: Vec<Token<'a>>,
}

/// Splits `text` into tokens. `start` is where it is in its file.
pub(crate) fn lex(start: Span, text: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexer { rest: text, span: start, starts_line: true, holes: vec![], tokens: vec![] };
    while let Some(next) = lexer.rest.chars().next() {
        lexer.token(next);
    }
    lexer.end_line();
    // What is missing at the end is reported after the last thing that is there.
    lexer.span =
        lexer.tokens.last().map_or(lexer.span, |last| Span { column: last.span.column + last.span.len, ..last.span });
    lexer.push(Kind::End, 0);
    lexer.tokens
}

impl Lexer<'_> {
    fn push(&mut self, kind: Kind, bytes: usize) {
        let (text, rest) = self.rest.split_at(bytes);
        let span = Span { len: text.chars().count() as u32, ..self.span };
        self.tokens.push(Token { kind, text, span, starts_line: std::mem::take(&mut self.starts_line) });
        self.span.column += span.len;
        self.rest = rest;
    }

    fn skip(&mut self, bytes: usize) {
        let (skipped, rest) = self.rest.split_at(bytes);
        for next in skipped.chars() {
            if next == '\n' {
                self.end_line();
                self.span.line += 1;
                self.span.column = 0;
            }
            self.span.column += 1;
        }
        self.rest = rest;
    }

    fn end_line(&mut self) {
        if !self.holes.is_empty() {
            self.holes.clear();
            self.push(Kind::Mistake(&("a `{` in this string is not closed", "write `{{` for a brace that is text")), 0);
        }
        self.starts_line = true;
    }

    /// How many bytes from `start` on satisfy `test`, plus `start`.
    fn run(&self, start: usize, test: impl Fn(char) -> bool) -> usize {
        self.rest[start..].find(|next| !test(next)).map_or(self.rest.len(), |len| start + len)
    }

    fn token(&mut self, next: char) {
        match next {
            _ if next.is_whitespace() => self.skip(next.len_utf8()),
            '/' if self.rest.starts_with("//") => self.skip(self.run(0, |next| next != '\n')),
            '/' if self.rest.starts_with("/*") => match self.rest[2..].find("*/") {
                Some(len) => self.skip(len + 4),
                None => {
                    self.push(Kind::Mistake(&("this comment is not closed", "end it with `*/`")), 2);
                    self.rest = "";
                }
            },
            '0'..='9' => self.number(),
            '"' => {
                let is_triple = self.rest.starts_with(TRIPLE_QUOTE);
                self.push(Kind::Quote, if is_triple { 3 } else { 1 });
                self.text(is_triple);
            }
            '}' if let Some((_, is_triple)) = self.holes.pop_if(|hole| hole.0 == 0) => {
                self.push(Kind::Unhole, 1);
                self.text(is_triple);
            }
            ':' if matches!(self.holes.last(), Some((0, _))) => {
                self.push(Kind::Format, self.run(1, |next| !"}\"\n".contains(next)))
            }
            _ if next == '_' || unicode_ident::is_xid_start(next) => {
                let len = self.run(0, unicode_ident::is_xid_continue);
                self.push(if is_keyword(&self.rest[..len]) { Kind::Symbol } else { Kind::Name }, len);
            }
            '\'' | '`' | '“' | '”' | '‘' | '’' => {
                self.push(
                    Kind::Mistake(&("a string cannot start with this quote", "use straight double quotes: \"text\"")),
                    next.len_utf8(),
                );
            }
            _ => self.punctuation(next),
        }
    }

    fn punctuation(&mut self, next: char) {
        let Some(len) = punctuation_len(self.rest.as_bytes()) else {
            return self.push(Kind::Mistake(&("this character has no meaning here", "remove it")), next.len_utf8());
        };
        match (self.holes.last_mut(), next) {
            (Some((open, _)), '(' | '[' | '{') => *open += 1,
            (Some((open, _)), ')' | ']' | '}') => *open = open.saturating_sub(1),
            _ => {}
        }
        self.push(Kind::Symbol, len);
    }

    fn number(&mut self) {
        let is_word = |next: char| next.is_ascii_alphanumeric() || next == '_';
        let digit_at = |at: usize| self.rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let whole = self.run(0, is_word);
        // In `pair.0.1` the digits are members, and `0x1e+2` is a sum.
        if self.tokens.last().is_some_and(|last| last.text == ".")
            || self.rest.starts_with("0x")
            || self.rest.starts_with("0b")
        {
            return self.push(Kind::Int, whole);
        }
        let mut len = whole;
        if self.rest[len..].starts_with('.') && digit_at(len + 1) {
            len = self.run(len + 1, is_word);
        }
        if self.rest[..len].ends_with(['e', 'E']) && self.rest[len..].starts_with(['+', '-']) && digit_at(len + 1) {
            len = self.run(len + 1, is_word);
        }
        self.push(if self.rest[..len].contains(['.', 'e', 'E']) { Kind::Float } else { Kind::Int }, len);
    }

    /// Lexes the inside of a string, up to its end or its next hole.
    fn text(&mut self, is_triple: bool) {
        loop {
            let (bytes, mut len) = (self.rest.as_bytes(), 0);
            let (end, width) = loop {
                len += match bytes[len..] {
                    [b'\n', ..] if is_triple => break (Kind::LineEnd, 1),
                    [] | [b'\n', ..] => {
                        break (Kind::Mistake(&("this string is not closed", "end it with `\"` on the same line")), 0);
                    }
                    [b'"', b'"', b'"', ..] if is_triple => break (Kind::Unquote, 3),
                    [b'"', ..] if !is_triple => break (Kind::Unquote, 1),
                    [b'\\', b'u', b'{', ..] => 3,
                    [b'\\', b'\\' | b'"' | b'{', ..] | [b'{', b'{', ..] => 2,
                    [b'{', ..] => break (Kind::Hole, 1),
                    _ => 1,
                };
            };
            if len > 0 {
                self.push(Kind::Text, len);
            }
            self.push(end, width);
            match end {
                Kind::LineEnd => (self.span.line, self.span.column) = (self.span.line + 1, 1),
                Kind::Hole => return self.holes.push((0, is_triple)),
                _ => return,
            }
        }
    }
}
