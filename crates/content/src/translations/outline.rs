//! What each message of a Fluent file takes and refers to, with its places, so that it can be checked before it is used.

use std::collections::{BTreeMap, BTreeSet};

use fluent_bundle::FluentResource;
use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey};
use indexmap::IndexMap;
use runewheel_lang::{Diagnostic, Diagnostics};
use runewheel_vm::{FileId, Span};

use crate::Reader;

/// The most brackets in a message. Fluent's parser recurses into each.
const MOST_BRACKETS: usize = 400;
/// The most pairs of braces in one text. Fluent's resolver stops there.
const MOST_PLACEABLES: usize = 100;
const LONGEST_MESSAGE: usize = 1 << 16;
/// The most characters in a number, which is about what a float can hold.
const LONGEST_NUMBER: usize = 16;
const NUMBER_OPTIONS: [&str; 3] = ["minimumFractionDigits", "maximumFractionDigits", "type"];

/// The parts of a message, a term or an attribute.
pub(super) struct Outline {
    pub(super) span: Span,
    /// The names of the values that it takes.
    pub(super) values: Vec<(String, Span)>,
    /// The keys of the messages and terms that it includes. A term's starts with `-`.
    pub(super) references: Vec<(String, Span)>,
    /// The text that is written out in it.
    pub(super) texts: Vec<(String, Span)>,
}

/// The values that a message takes, with those of the messages that it includes.
pub(super) fn values<'a>(outlines: &'a IndexMap<String, Outline>, key: &str) -> BTreeMap<&'a str, Span> {
    let (mut values, mut seen, mut waiting) = (BTreeMap::new(), BTreeSet::new(), Vec::from_iter(outlines.get(key)));
    while let Some(outline) = waiting.pop() {
        values.extend(outline.values.iter().map(|(name, span)| (&**name, *span)));
        // A term only has the values that it is given.
        let included = outline.references.iter().filter(|(key, _)| !key.starts_with('-') && seen.insert(key));
        waiting.extend(included.filter_map(|(key, _)| outlines.get(key)));
    }
    values
}

/// The offset of the first message that is past a limit.
fn find_excess(text: &str) -> Option<usize> {
    let is_key = |key: &str| {
        !key.trim_end().is_empty() && key.trim_end().chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    let (mut start, mut end, mut brackets) = (0, 0, 0);
    text.split_inclusive('\n').find_map(|line| {
        if line.starts_with('#') || line.split_once('=').is_some_and(|(key, _)| is_key(key)) {
            (start, brackets) = (end, 0);
        }
        (end, brackets) = (end + line.len(), brackets + line.matches(['{', '(']).count());
        (brackets > MOST_BRACKETS || end - start > LONGEST_MESSAGE).then_some(start)
    })
}

/// Parses a file, and adds the outline of each of its messages to those of its language.
pub(super) fn read(
    reader: &mut Reader<'_>,
    file: FileId,
    outlines: &mut IndexMap<String, Outline>,
) -> Option<FluentResource> {
    let Reader { sources, errors, .. } = reader;
    let text = sources.text(file);
    if let Some(at) = find_excess(text) {
        let message = format!("a message cannot have more than {MOST_BRACKETS} brackets or {LONGEST_MESSAGE} bytes");
        errors.push(Diagnostic::new(sources.span(file, at..at), message));
        return None;
    }
    let resource = FluentResource::try_new(text.into()).unwrap_or_else(|(resource, mistakes)| {
        errors.extend(mistakes.into_iter().map(|mistake| {
            let at = text.floor_char_boundary(mistake.pos.start);
            let error =
                Diagnostic::new(sources.span(file, at..at), format!("this is not valid Fluent: {}", mistake.kind));
            let line = &text[text[..at].rfind('\n').map_or(0, |it| it + 1)..];
            error.help(match line.trim_start_matches(' ').chars().next() {
                Some('\t') => "Fluent's lines are indented with spaces, and not with tabs",
                Some('[') => r#"a line that starts with `[` is a variant; for markup, put `{""}` before it"#,
                _ => "a message is `key = text`, with values like `{ $name }`, and its further lines are indented",
            })
        }));
        resource
    });
    let place = |part: &str| {
        let start = part.as_ptr().addr() - resource.source().as_ptr().addr();
        sources.span(file, start..start + part.len())
    };
    let mut is_safe = true;
    for entry in resource.entries() {
        let (sign, id, value, attributes) = match entry {
            Entry::Message(it) => ("", it.id.name, it.value.as_ref(), &it.attributes),
            Entry::Term(it) => ("-", it.id.name, Some(&it.value), &it.attributes),
            _ => continue,
        };
        let attributes = attributes.iter().map(|it| (format!("{sign}{id}.{}", it.id.name), it.id.name, &it.value));
        for (key, name, pattern) in value.map(|it| (format!("{sign}{id}"), id, it)).into_iter().chain(attributes) {
            let mut outline =
                Outline { span: place(name), values: Vec::new(), references: Vec::new(), texts: Vec::new() };
            Walk { outline: &mut outline, place: &place, errors, is_safe: &mut is_safe }.pattern(pattern);
            let is_rival = |it: &Outline| sources.namespace(it.span.file).owner() == sources.namespace(file).owner();
            if let Some(first) = outlines.insert(key.clone(), outline).filter(is_rival) {
                let error = Diagnostic::new(place(name), format!("`{key}` is defined twice"));
                errors.push(error.note(format!("the other is at {}", sources.place(first.span))));
            }
        }
    }
    is_safe.then_some(resource)
}

struct Walk<'a> {
    outline: &'a mut Outline,
    /// Gives the place of a part of the file.
    place: &'a dyn Fn(&str) -> Span,
    errors: &'a mut Diagnostics,
    /// Whether Fluent can format all that has been met without a panic or deep recursion.
    is_safe: &'a mut bool,
}

fn literal<'t>(expression: &InlineExpression<&'t str>) -> Option<&'t str> {
    match expression {
        InlineExpression::StringLiteral { value } | InlineExpression::NumberLiteral { value } => Some(value),
        _ => None,
    }
}

/// What to change, if a selector can never choose the variant of a number. Fluent compares the formats of two numbers
/// as well as their values.
fn unreachable_help(selector: &InlineExpression<&str>, number: &str) -> Option<&'static str> {
    let option = |name: &str| match selector {
        InlineExpression::FunctionReference { arguments, .. } => {
            literal(&arguments.named.iter().find(|it| it.name.name == name)?.value)
        }
        _ => None,
    };
    let decimals = option("minimumFractionDigits").and_then(|it| it.parse().ok()).unwrap_or(0);
    if option("type") == Some("ordinal") {
        Some("choose by the plain value first, and by its ordinal inside the default variant")
    } else if number.split_once('.').map_or(0, |(_, fraction)| fraction.len()) != decimals {
        Some("choose by `NUMBER`, with as many `minimumFractionDigits` as this number has decimals")
    } else {
        None
    }
}

impl Walk<'_> {
    fn refuse(&mut self, message: &str) {
        *self.is_safe = false;
        self.errors.push(Diagnostic::new(self.outline.span, message));
    }

    fn pattern(&mut self, pattern: &Pattern<&str>) {
        if pattern.elements.iter().filter(|it| matches!(it, PatternElement::Placeable { .. })).count() > MOST_PLACEABLES
        {
            self.refuse(&format!(
                "a text cannot have more than {MOST_PLACEABLES} pairs of braces; split it into several"
            ));
        }
        for element in &pattern.elements {
            match element {
                PatternElement::TextElement { value } => {
                    self.outline.texts.push(((*value).into(), (self.place)(value)))
                }
                PatternElement::Placeable { expression } => self.expression(expression),
            }
        }
    }

    fn expression(&mut self, expression: &Expression<&str>) {
        match expression {
            Expression::Inline(inline) => self.inline(inline),
            Expression::Select { selector, .. } if literal(selector).is_some() => {
                self.refuse("a variant is chosen by a value, such as `$n`")
            }
            Expression::Select { selector, variants } => {
                self.inline(selector);
                for variant in variants {
                    if let VariantKey::NumberLiteral { value } = variant.key
                        && let Some(help) = unreachable_help(selector, value)
                    {
                        let error = Diagnostic::new((self.place)(value), "this variant would never be chosen");
                        self.errors.push(error.help(help));
                    }
                    self.pattern(&variant.value);
                }
            }
        }
    }

    fn inline(&mut self, inline: &InlineExpression<&str>) {
        let (place, mut arguments) = (self.place, None);
        match inline {
            InlineExpression::VariableReference { id } => self.outline.values.push((id.name.into(), place(id.name))),
            InlineExpression::MessageReference { id, attribute } => {
                let key = attribute.as_ref().map_or(id.name.into(), |it| format!("{}.{}", id.name, it.name));
                self.outline.references.push((key, place(id.name)));
            }
            // A term may lack an attribute that chooses a variant, and the default one is then taken.
            InlineExpression::TermReference { id, arguments: given, .. } => {
                self.outline.references.push((format!("-{}", id.name), place(id.name)));
                arguments = given.as_ref();
            }
            InlineExpression::FunctionReference { id, arguments: given } => {
                let unknown = || Diagnostic::new(place(id.name), format!("there is no function `{}`", id.name));
                self.errors.extend((id.name != "NUMBER").then(|| unknown().help("the only one is `NUMBER`")));
                for name in given.named.iter().map(|it| it.name.name).filter(|it| !NUMBER_OPTIONS.contains(it)) {
                    let error = Diagnostic::new(place(name), format!("`NUMBER` has no option `{name}`"));
                    self.errors.push(error.suggest_or_list(name, NUMBER_OPTIONS));
                }
                arguments = Some(given);
            }
            InlineExpression::NumberLiteral { value } if value.len() > LONGEST_NUMBER => {
                self.errors.push(Diagnostic::new(place(value), "this number has too many digits"));
            }
            InlineExpression::Placeable { .. } => self.refuse("a value takes one pair of braces, as in `{ $name }`"),
            InlineExpression::StringLiteral { .. } | InlineExpression::NumberLiteral { .. } => {}
        }
        let values =
            arguments.into_iter().flat_map(|it| it.positional.iter().chain(it.named.iter().map(|it| &it.value)));
        for value in values {
            if literal(value).is_some() || matches!(value, InlineExpression::VariableReference { .. }) {
                self.inline(value);
            } else {
                self.refuse("an argument is a value such as `$n`, a number or a text in quotes");
            }
        }
    }
}
