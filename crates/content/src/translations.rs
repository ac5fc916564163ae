//! A game's texts in each of its languages, from the Fluent files under `text/`.

mod lints;
mod outline;

use std::collections::BTreeMap;
use std::rc::Rc;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use fluent_langneg::{NegotiationStrategy, negotiate_languages};
use indexmap::IndexMap;
use runewheel_draw::is_right_to_left;
use runewheel_draw::markup::{parse_markup, plain};
use runewheel_lang::Diagnostic;
use runewheel_vm::Span;
use unic_langid::{CharacterDirection, LanguageIdentifier};

pub use self::lints::{lint_letters, lint_markup};
use self::outline::Outline;
use crate::{Package, Reader};

/// The texts of the engine's own screens. The first language has them all.
const BUILT_IN: [(&str, &str); 2] =
    [("en", include_str!("translations/en.ftl")), ("ko", include_str!("translations/ko.ftl"))];
const MOST_LANGUAGES: usize = 256;
/// The most decimals that `NUMBER` shows.
const MOST_DECIMALS: usize = 9;

/// A value that fills a place in a text.
#[derive(Clone, Debug, PartialEq)]
pub enum TextValue {
    /// A number, which can also choose a plural form.
    Number(f64),
    /// Text, which is never read as markup.
    Text(String),
}

impl TextValue {
    /// A whole number, which is text if a float cannot hold all its digits.
    fn whole(number: i128) -> Self {
        if number.abs() <= 1 << f64::MANTISSA_DIGITS {
            Self::Number(number as f64)
        } else {
            Self::Text(number.to_string())
        }
    }
}

macro_rules! text_value_from {
    ($($ty:ty => $make:expr),*) => {$(
        impl From<$ty> for TextValue {
            fn from(value: $ty) -> Self {
                ($make)(value)
            }
        }
    )*};
}

text_value_from!(
    i32 => |it| Self::Number(f64::from(it)), u32 => |it| Self::Number(f64::from(it)), i64 => |it| Self::whole(i128::from(it)),
    u64 => |it| Self::whole(i128::from(it)), usize => |it| Self::whole(it as i128), f64 => Self::Number,
    String => Self::Text, &str => |it: &str| Self::Text(it.into())
);

struct Language {
    id: LanguageIdentifier,
    bundle: FluentBundle<Rc<FluentResource>>,
    /// The game's and its mods' own messages and terms, by their keys. An attribute's is `message.attribute`.
    outlines: IndexMap<String, Outline>,
    /// The start of the language's first file.
    span: Option<Span>,
    /// The positions of the languages that are tried for a message, of which this one is the first.
    chain: Vec<usize>,
}

/// Every text in every language.
#[derive(Default)]
pub struct Translations {
    /// Each language's tag, such as `en` or `pt-BR`. The first is the default: English, or else the game's first.
    tags: Vec<String>,
    /// The languages of `tags`, and after them the engine's English.
    languages: Vec<Language>,
}

/// `NUMBER`, which rounds to its `maximumFractionDigits` and pads to its `minimumFractionDigits`.
fn number<'a>(values: &[FluentValue<'a>], options: &FluentArgs<'_>) -> FluentValue<'a> {
    let Some(FluentValue::Number(number)) = values.first() else { return FluentValue::Error };
    let mut number = number.clone();
    number.options.merge(options);
    number.options.minimum_fraction_digits =
        number.options.minimum_fraction_digits.filter(|&it| it > 0).map(|it| it.min(MOST_DECIMALS));
    if let Some(decimals) = number.options.maximum_fraction_digits.take() {
        number.value = format!("{:.*}", decimals.min(MOST_DECIMALS), number.value).parse().unwrap_or(number.value);
        // What is rounded to nothing has no sign.
        number.value += 0.0;
    }
    FluentValue::Number(number)
}

fn has_right_to_left(text: &str) -> bool {
    text.split_inclusive(|_| true).any(is_right_to_left)
}

impl Language {
    /// A language that has only the engine's texts, if there are any in it.
    fn new(id: LanguageIdentifier, span: Option<Span>) -> Self {
        let mut bundle = FluentBundle::new(vec![id.clone()]);
        bundle.set_use_isolating(false);

        bundle.set_transform(Some(parse_markup));
        bundle.add_function("NUMBER", number).expect("the bundle is new");
        for (_, text) in BUILT_IN.iter().filter(|(tag, _)| id.language == *tag) {
            bundle.add_resource_overriding(
                FluentResource::try_new((*text).into()).expect("it is the crate's own").into(),
            );
        }
        Self { id, bundle, outlines: IndexMap::new(), span, chain: Vec::new() }
    }

    /// A value as Fluent takes it. Text that could reorder the words around it is set apart, unless it could be a variant's key.
    fn value<'a>(&self, value: &'a TextValue) -> FluentValue<'a> {
        let is_key = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
        match value {
            TextValue::Number(number) => number.into(),
            TextValue::Text(text) if !is_key(text) && (self.is_right_to_left() || has_right_to_left(text)) => {
                format!("\u{2068}{text}\u{2069}").into()
            }
            TextValue::Text(text) => text.into(),
        }
    }

    fn format(&self, key: &str, values: &[(&str, TextValue)]) -> Option<String> {
        let (id, attribute) = key.split_once('.').map_or((key, None), |(id, attribute)| (id, Some(attribute)));
        let message = self.bundle.get_message(id)?;
        let pattern = attribute.map_or(message.value(), |it| Some(message.get_attribute(it)?.value()))?;
        let values = FluentArgs::from_iter(values.iter().map(|(name, value)| (*name, self.value(value))));
        let text = self.bundle.format_pattern(pattern, Some(&values), &mut Vec::new());
        // A text has the direction of its first letter, which may be that of a Latin name.
        let is_misread = self.is_right_to_left() && has_right_to_left(&text) && !is_right_to_left(&plain(&text));
        Some(if is_misread { format!("\u{200f}{text}") } else { text.into() })
    }

    fn is_right_to_left(&self) -> bool {
        self.id.character_direction() == CharacterDirection::RTL
    }

    fn has(&self, key: &str) -> bool {
        self.outlines.contains_key(key) || self.format(key, &[]).is_some()
    }
}

/// A language as a file, a flag or a system names it: `pt-BR`, `pt_BR` or `pt_BR.UTF-8`.
fn parse_tag(tag: &str) -> Option<LanguageIdentifier> {
    let id: LanguageIdentifier = tag.split(['.', '@']).next()?.parse().ok()?;
    (!id.language.is_empty() && id.language.as_str().len() <= 3).then_some(id)
}

/// Chinese with the script that its region implies. `fluent-langneg` only knows that with large tables.
fn with_script(mut id: LanguageIdentifier) -> LanguageIdentifier {
    if let ("zh", None, Some(region)) = (id.language.as_str(), id.script, id.region) {
        id.script = if ["TW", "HK", "MO"].contains(&region.as_str()) { "Hant" } else { "Hans" }.parse().ok();
    }
    id
}

impl Translations {
    /// Reads `text/en.ftl` and `text/en/*.ftl`, and so on for each language. A mod's message replaces one of its key.
    pub fn read<'a>(reader: &mut Reader<'a>, packages: &[Package<'a>]) -> Self {
        let mut all = IndexMap::<LanguageIdentifier, Language>::new();
        let mut of_game = 0;
        reader.each(packages, &["text"], &["ftl"], |reader, path| {
            let name = path["text/".len()..path.len() - ".ftl".len()].split('/').next().unwrap_or_default();
            let Some(id) = parse_tag(name).filter(|id| all.len() < MOST_LANGUAGES || all.contains_key(id)) else {
                let error = Diagnostic::new(None, format!("`{name}` is not the tag of a language"));
                reader.refuse(path, error.help("name it like `text/en.ftl`, `text/pt-BR.ftl` or `text/ko/items.ftl`"));
                return;
            };
            let Ok(file) = reader.text(path) else { return };
            let language = all.entry(id.clone()).or_insert_with(|| Language::new(id, Some(Span::start_of(file))));
            if let Some(resource) = outline::read(reader, file, &mut language.outlines) {
                language.bundle.add_resource_overriding(resource.into());
            }
            of_game = if reader.package.namespace.owner().is_none() { all.len() } else { of_game };
        });
        let mut languages = Vec::from_iter(all.into_values());
        let own = &languages[..if of_game > 0 { of_game } else { languages.len() }];
        if let Some(english) =
            own.iter().position(|it| it.id == "en").or_else(|| own.iter().position(|it| it.id.language == "en"))
        {
            languages[..=english].rotate_right(1);
        }
        let mut this = Self { tags: languages.iter().map(|it| it.id.to_string()).collect(), languages };
        this.languages.push(Language::new(parse_tag(BUILT_IN[0].0).unwrap_or_default(), None));
        for at in 0..this.languages.len() {
            let general = this.tags.iter().position(|it| *it == this.languages[at].id.language.as_str());
            this.languages[at].chain = [at].into_iter().chain(general).chain([0, this.tags.len()]).collect();
        }
        this.check_references(&mut reader.errors);
        this
    }

    /// The tag of each of the game's languages. The first is the default.
    pub fn tags(&self) -> &[String] {
        &self.tags
    }

    /// The game's language that is nearest to the first of some wishes that any is near to.
    pub fn nearest<T: AsRef<str>>(&self, wishes: impl IntoIterator<Item = T>) -> Option<&str> {
        let wishes = wishes.into_iter().filter_map(|it| parse_tag(it.as_ref()));
        let wishes = Vec::from_iter(wishes.flat_map(|it| [with_script(it.clone()), it]));
        let ids = Vec::from_iter(self.languages[..self.tags.len()].iter().map(|it| with_script(it.id.clone())));
        let found = *negotiate_languages(&wishes, &ids, None, NegotiationStrategy::Lookup).first()?;
        Some(&self.tags[ids.iter().position(|it| it == found)?])
    }

    /// The language of a tag, or the default one if the game lacks that.
    fn language(&self, tag: &str) -> Option<&Language> {
        self.languages.get(self.tags.iter().position(|it| it == tag).unwrap_or(0))
    }

    /// A tag if the game has its language, or else the default one's.
    pub fn tag_or_default<'a>(&'a self, tag: &'a str) -> &'a str {
        if self.tags.iter().any(|it| it == tag) { tag } else { self.tags.first().map_or(BUILT_IN[0].0, |it| it) }
    }

    /// Whether a language is written from right to left.
    pub fn is_right_to_left(&self, tag: &str) -> bool {
        self.language(tag).is_some_and(Language::is_right_to_left)
    }

    /// What a language calls itself: its message `language-name`, or else its tag.
    pub fn name(&self, tag: &str) -> String {
        let own = self.language(tag).filter(|it| it.id == tag || self.tags.is_empty());
        let is_own = |it: &&Language| it.outlines.contains_key("language-name") || it.id.region.is_none();
        own.filter(is_own).and_then(|it| it.format("language-name", &[])).unwrap_or_else(|| tag.into())
    }

    /// The text of a key in a language or, if that lacks it, in the default one.
    pub fn text(&self, tag: &str, key: &str, values: &[(&str, TextValue)]) -> Option<String> {
        self.language(tag)?.chain.iter().find_map(|&at| self.languages[at].format(key, values))
    }

    /// The name of a value that a key's text needs in the default language, and that is not among some.
    pub fn missing_value(&self, key: &str, given: &[(&str, TextValue)]) -> Option<&str> {
        outline::values(&self.languages.first()?.outlines, key)
            .into_keys()
            .find(|name| given.iter().all(|it| it.0 != *name))
    }

    /// The key of every message that the game or a mod has written, in any language.
    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.languages.iter().flat_map(|it| it.outlines.keys()).map(String::as_str).filter(|it| !it.starts_with('-'))
    }

    /// Each name of a value that a key's text takes in any language, with a place where it does.
    fn values_of(&self, key: &str) -> BTreeMap<&str, Span> {
        self.languages.iter().rev().flat_map(|it| outline::values(&it.outlines, key)).collect()
    }
}
