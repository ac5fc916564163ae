//! The mistakes in texts and in their uses that can be found before a game runs.

use indexmap::IndexSet;
use runewheel_draw::Atlas;
use runewheel_draw::markup::{Piece, TAG_NAMES, Tag, markup_pieces};
use runewheel_lang::{Diagnostic, Diagnostics, Sources};
use runewheel_vm::Span;

use super::{Language, Translations, outline};

/// The most keys or letters that one warning lists.
const MOST_LISTED: usize = 12;
/// The codes of countries that are often written for those of their languages.
const COUNTRIES: [(&str, &str); 8] =
    [("jp", "ja"), ("kr", "ko"), ("cn", "zh"), ("cz", "cs"), ("dk", "da"), ("gr", "el"), ("ua", "uk"), ("vn", "vi")];

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(MOST_LISTED).filter(|&it| it > 0).map(|it| format!("and {it} more"));
    Vec::from_iter(items.take(MOST_LISTED).chain(more)).join(", ")
}

/// A warning for each thing in some markup that looks like a tag and does not work as one.
pub fn lint_markup<'a>(markup: &'a str, span: Span, atlas: &'a Atlas) -> impl Iterator<Item = Diagnostic> {
    let tags = markup_pieces(markup).filter_map(|it| if let Piece::Tag(inside) = it { Some(inside) } else { None });
    tags.filter_map(move |inside| match Tag::parse(inside) {
        Some(Tag::Font(name, _)) if atlas.named_font(name, 1).is_none() => {
            Some(Diagnostic::new(span, format!("there is no font `{name}`")))
        }
        Some(Tag::Icon(name, _)) if atlas.icon(name).is_none() => {
            Some(Diagnostic::new(span, format!("there is no image `{name}`")))
        }
        None if inside.starts_with('/') || inside.contains('=') => {
            let help = format!("the tags are {}, and a colour is like `#f80`; `[[` is a bracket", TAG_NAMES.join(", "));
            Some(Diagnostic::new(span, format!("`[{inside}]` is no tag, so it is shown as it is")).help(help))
        }
        _ => None,
    })
}

/// A warning of the letters in some texts that would be drawn as boxes, at the first text that has one.
pub fn lint_letters<'a>(
    texts: impl Iterator<Item = (&'a str, Span)>,
    can_draw: impl Fn(char) -> bool,
) -> Option<Diagnostic> {
    let (mut missing, mut place) = (IndexSet::new(), None);
    for (text, span) in texts {
        missing.extend(runewheel_lang::composed(text).chars().filter(|&letter| !can_draw(letter)));
        place = place.or((!missing.is_empty()).then_some(span));
    }
    let letters = listed(missing.iter().map(|&it| format!("`{it}` (U+{:04X})", u32::from(it))));
    let warning = Diagnostic::new(place?, format!("no font has {letters}"));
    Some(warning.help("put a font that does under fonts/, and list it in `fallback_fonts` in game.toml"))
}

/// The English of one of the engine's own texts.
fn engines_text(key: &str) -> Option<&'static str> {
    super::BUILT_IN[0].1.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "))
}

impl Translations {
    /// Reports each reference to a message or a term that its language lacks, and each that includes itself.
    pub(super) fn check_references(&self, errors: &mut Diagnostics) {
        for language in &self.languages {
            for (key, outline) in &language.outlines {
                let own = outline.references.iter().filter(|it| it.0 == *key && !key.starts_with('-'));
                errors.extend(own.map(|it| Diagnostic::new(it.1, format!("`{key}` includes itself"))));
            }
            for (key, span) in
                language.outlines.values().flat_map(|it| &it.references).filter(|it| !language.has(&it.0))
            {
                errors.report(|| {
                    let error =
                        Diagnostic::new(*span, format!("there is no `{key}` in the language `{}`", language.id));
                    error
                        .suggest(key, language.outlines.keys())
                        .or_help(Some("a value is written with `$`, as in `{ $name }`"))
                });
            }
        }
    }

    /// What is wrong with asking for a key's text with the values of these names. A text that a mod has put in the place of
    /// the caller's own need not use them all, and is itself at fault if it needs more.
    pub fn check_use(&self, key: &str, given: &[(String, Span)], span: Span, sources: &Sources) -> Option<Diagnostic> {
        let default = self.languages.first()?;
        if !default.chain.iter().any(|&at| self.languages[at].has(key)) {
            let error = match self.languages.iter().find(|it| it.outlines.contains_key(key)) {
                Some(_) => Diagnostic::new(
                    span,
                    format!("there is no text `{key}` in `{}`, which other languages fall back to", default.id),
                ),
                None => Diagnostic::new(span, format!("there is no text `{key}`")).suggest(key, self.keys()),
            };
            return Some(error.or_help(Some(format!("add `{key} = …` to text/{}.ftl", default.id))));
        }
        let (taken, own) = (self.values_of(key), outline::values(&default.outlines, key));
        let is_callers = |place: Span| {
            sources.namespace(place.file).owner().is_none_or(|it| Some(it) == sources.namespace(span.file).owner())
        };
        let is_as_written = default.outlines.get(key).is_some_and(|it| is_callers(it.span));
        let is_given = |name: &str| given.iter().any(|it| it.0 == name);
        if let Some((name, span)) = given.iter().find(|it| is_as_written && !taken.contains_key(&*it.0)) {
            return Some(
                Diagnostic::new(*span, format!("the text `{key}` takes no `{name}`"))
                    .suggest_or_list(name, taken.keys()),
            );
        }
        let (name, place) = taken.into_iter().find(|(name, _)| !is_given(name))?;
        Some(match is_as_written && own.contains_key(name) {
            true => Diagnostic::new(span, format!("the text `{key}` needs `{name}`"))
                .help(format!("give it as `{name}: …`")),
            false => Diagnostic::new(place, format!("the text `{key}` is given no `${name}`"))
                .suggest_or_list(name, given.iter().map(|it| &it.0)),
        })
    }

    /// The warnings about every language. With `has_ready_screens`, the engine's own texts have to be translated too.
    pub fn lints(&self, atlas: &Atlas, has_ready_screens: bool, can_draw: impl Fn(char) -> bool) -> Vec<Diagnostic> {
        let mut lints = Vec::new();
        for language in &self.languages[..self.tags.len()] {
            let texts = language.outlines.values().flat_map(|it| &it.texts).map(|(text, span)| (&**text, *span));
            lints.extend(texts.clone().flat_map(|(text, span)| lint_markup(text, span, atlas)));
            lints.extend(lint_letters(texts, &can_draw));
            lints.extend(self.untranslated(language, has_ready_screens));
            lints.extend(self.strays(language));
            lints.extend(COUNTRIES.iter().find(|it| language.id.language == it.0).map(|(country, meant)| {
                let warning = Diagnostic::new(language.span, format!("`{country}` is the code of a country"));
                warning.help(format!("that of its language is `{meant}`"))
            }));
        }
        lints
    }

    fn untranslated(&self, language: &Language, has_ready_screens: bool) -> Option<Diagnostic> {
        let engines = super::BUILT_IN[0].1.lines().filter_map(|line| Some(line.split_once(" =")?.0));
        let keys = self.languages[0].outlines.keys().map(String::as_str).chain(engines.filter(|_| has_ready_screens));
        let kin = Vec::from_iter(
            language.chain.iter().map(|&at| &self.languages[at]).filter(|it| it.id.language == language.id.language),
        );
        let missing =
            IndexSet::<_>::from_iter(keys.filter(|key| !key.starts_with('-') && !kin.iter().any(|it| it.has(key))));
        let keys = listed(missing.iter().map(|it| format!("`{it}`")));
        (!missing.is_empty()).then(|| {
            Diagnostic::new(language.span, format!("the language `{}` has no translation of {keys}", language.id))
        })
    }

    /// Warnings of the keys and the values in a translation that the default language does not have.
    fn strays(&self, language: &Language) -> Vec<Diagnostic> {
        let (default, mut lints) = (&self.languages[0], Vec::new());
        let is_included = |key: &str| language.outlines.values().flat_map(|it| &it.references).any(|it| it.0 == key);
        for (key, outline) in
            language.outlines.iter().filter(|(key, _)| !key.starts_with(['-']) && !key.starts_with("action-"))
        {
            if lints.len() == Diagnostics::MOST {
                break;
            }
            let known = outline::values(&default.outlines, key);
            if !default.chain.iter().any(|&at| self.languages[at].has(key)) && !is_included(key) {
                let warning =
                    Diagnostic::new(outline.span, format!("the language `{}` has no text `{key}`", default.id));
                lints.push(warning.suggest(key, default.outlines.keys()));
            } else if let Some(own) = engines_text(key) {
                let unknown = outline.values.iter().filter(|(name, _)| !own.contains(&format!("{{ ${name} }}")));
                lints.extend(unknown.map(|(name, span)| {
                    Diagnostic::new(*span, format!("`{key}` takes no `${name}`"))
                        .help(format!("in English it is `{own}`"))
                }));
            } else if let Some((name, span)) = outline.values.iter().find(|it| !known.contains_key(&*it.0))
                && default.outlines.contains_key(key)
            {
                let warning =
                    Diagnostic::new(*span, format!("`{key}` takes no `${name}` in the language `{}`", default.id));
                // A translation may well need a value that the original does not, such as a gender.
                lints.extend(Some(warning.suggest(name, known.keys())).filter(|it| it.help.is_some()));
            }
        }
        lints
    }
}
