//! Knows other languages' constructs by the tokens around a syntax error, and says what to write for them.

use super::Parser;
use crate::Diagnostic;
use crate::habits::help_for_keyword;
use crate::lex::Kind;

const LAMBDA: &str = "a lambda is written `|item| item.price`";
const COUNTING: &str = "write `for i in 0..count`, which leaves out `count`, or `0..=last`; other steps take a `while`";
const PARAMETER: &str = "a parameter is written `name: int`, and can always be set";

fn is_type(word: &str) -> bool {
    ["int", "float", "double", "bool", "string"].contains(&word)
}

impl Parser<'_> {
    /// Explains a statement such as `local x = 1`, whose first word passes for a name until something after it fails.
    pub(super) fn foreign_statement(&self) -> Option<Diagnostic> {
        let [first, second, ..] = self.tokens[self.start..] else { return None };
        let is_operator = second.kind == Kind::Symbol && !second.is_keyword() && !["(", "{"].contains(&second.text);
        if first.kind != Kind::Name || second.starts_line || is_operator {
            None
        } else if let Some(help) = help_for_keyword(first.text) {
            let message = if first.text == "private" {
                "`private` cannot stand here".into()
            } else {
                format!("Spell has no `{}`", first.text)
            };
            Some(Diagnostic::new(first.span, message).help(help))
        } else if is_type(first.text) && second.kind == Kind::Name {
            let help = format!(
                "write `var {0} = …` for a variable, `{0}: {1}` for a field, or `fn {0}(…) -> …`",
                second.text,
                first.text.replace("double", "float")
            );
            Some(Diagnostic::new(first.span, "a declaration does not start with its type").help(help))
        } else {
            None
        }
    }

    /// The help for a next token that is not `expected`, if it and its neighbours make a known construct.
    pub(super) fn foreign_construct(&self, expected: &str) -> Option<&'static str> {
        let first = self.tokens[self.start];
        let token = self.peek();
        let after = self.ahead(1);
        let before = self.tokens[self.at.saturating_sub(1)];
        let in_call = expected == "`,` or `)`";
        let in_block_head = expected == "`{`";
        let is_operand = matches!(token.kind, Kind::Name | Kind::Int | Kind::Float | Kind::Quote);
        // The statement's first word is all that there is of it so far.
        let is_second = self.at == self.start + 1;
        Some(match (first.text, before.text, token.text) {
            (_, _, "typedef" | "using") if self.at == self.start => "write `type Cell = (int, int)`",
            (_, _, "async") => "leave it out: any function may wait",
            _ if self.at == self.start && token.kind == Kind::Name && after.text == "=" => {
                "declare a global with `const` or `var`"
            }
            _ if token.starts_line => return None,

            ("struct" | "component", _, ":" | "extends") if in_block_head => {
                "types do not inherit; a breed can, with `parent`, and a component can say what it `needs`"
            }
            ("struct", _, "(") if in_block_head => "every field has a name: `struct Point { x: int }`",

            ("fn", ")", _) if in_block_head && token.kind == Kind::Name => "a function's result follows `->`",
            ("fn", _, ",") if in_block_head => "several results make a tuple: `-> (int, int)`",
            ("fn" | "on" | "event", "(" | ",", "var" | "let") => PARAMETER,
            ("fn" | "on" | "event", _, _) if expected == "`:` and a type" && token.kind == Kind::Name => PARAMETER,
            ("const" | "var" | "let", ty, _) if is_type(ty) && token.kind == Kind::Name => {
                "the type follows the name, as in `count: int`, and can usually be left out"
            }
            (_, _, "&" | "*") if expected == "a type" => "leave it out: lists, maps and structs are always shared",
            (_, _, ";") if expected == "`]`" => "a list's type has no length: `[int]`",

            (_, "lambda", _) => LAMBDA,
            (_, _, "=>" | "->") if in_call => LAMBDA,

            (_, _, "=") if in_call && before.kind == Kind::Name => "an argument is named with a colon: `name: value`",
            (_, "new", _) if token.kind == Kind::Name => "a struct is made with `Name { field: value }`",
            (_, _, "for") if expected == "`,` or `]`" => "write `list.map(|item| …)` or `list.filter(|item| …)`",
            (_, _, "if") if expected == "the end of the line" || in_call => "write `if condition { a } else { b }`",
            (_, _, "is") => "compare with `==` or `!=`",
            (_, _, "not") if after.text == "in" => "write `not collection.contains(item)`",
            ("for", _, "to" | "step" | "by") | ("for", "..", ".") => COUNTING,
            (_, "[", "..") | (_, "..", "]") => "take a part with `.slice(a..b)`, which needs both ends",

            (_, "case", _) if expected == "`=>`" => "an arm is written `pattern => result`",
            (_, _, "{") if expected == "`=>`" => "a struct has no pattern; bind it to a name, and add `if condition`",
            (_, "{" | ",", "else") if expected.ends_with("pattern") => "the arm for all the rest is `_ => …`",
            (_, _, ";") if expected == "`,` or `}`" => "write `,`, or start a new line",

            _ if expected != "the end of the line" => return None,
            (_, _, "->") => "write `.`",
            (_, _, ":") if after.kind == Kind::Name && self.ahead(2).text == "(" => "write `.`",
            (_, _, ":") if is_second => "declare a variable with `var name: int = 0`",
            (_, _, "=") if !is_second && self.tokens[self.start..self.at].iter().any(|it| it.text == "=") => {
                "set each variable in a statement of its own"
            }
            (_, "break" | "continue", _) if is_operand => {
                "to leave an outer loop, label it: `rows: for … { … break rows }`"
            }
            ("global" | "nonlocal", ..) if is_second => "leave it out: every function sees the globals",
            ("del" | "delete", ..) if is_second => "write `list.remove_at(index)` or `map.remove(key)`",
            ("print" | "assert" | "wait" | "wait_until", ..) if is_second && is_operand => {
                "a call's arguments stand in parentheses"
            }
            _ => return None,
        })
    }
}
