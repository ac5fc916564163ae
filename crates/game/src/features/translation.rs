//! Each player's language, and the game's texts in it.

use runewheel_content::{Binding, TextValue, lint_letters, lint_markup};
use runewheel_lang::{Diagnostic, NotedCall};
use runewheel_vm::{Call, Effect, Fault, Passing, Scalar, TypeId, TypePattern, plain_name};
use runewheel_world::PlayerId;

use crate::bind::{Context, Registry, View, unknown, with_view};
use crate::cartridge::Cartridge;
use crate::features::players::Player;
use crate::sim::Cx;

/// The most bytes of text that the values of one message have.
const LONGEST_VALUES: usize = 1 << 16;
const FUEL_PER_TEXT: usize = 400;

impl Player {
    /// The tag of the player's language, such as `"en"` or `"pt-BR"`.
    pub fn language<'a>(self, view: &'a View<'_>) -> &'a str {
        let players = &view.world().players;
        view.cartridge().assets.texts.tag_or_default(&players[players.settings_owner(self.0)].input.language)
    }

    /// Changes the player's language, at once and for their later runs. A language that the game lacks is a fault.
    #[track_caller]
    pub fn set_language(self, cx: &mut Context<'_>, tag: &str) {
        let texts = &cx.cartridge().assets.texts;
        let found = texts.tags().iter().find(|it| *it == tag).map(String::as_str).or(texts.nearest([tag]));
        let found = found.or((tag == self.language(cx)).then_some(tag)).map(String::from);
        cx.charge_fuel(FUEL_PER_TEXT + 16 * texts.tags().len() + tag.len());
        let Some(tag) = cx.or_fault(found.ok_or_else(|| unknown("language", tag, texts.tags()))) else { return };
        if tag == self.language(cx) || cx.may_change_settings(None).is_none() {
            return;
        }
        let owner = cx.world().players.settings_owner(self.0);
        cx.world_mut().players[owner].input.language.clone_from(&tag);
        cx.output().chosen_languages.insert(owner, tag);
    }

    /// The text of a key in the player's language, with some values filled in.
    #[track_caller]
    pub fn tr(self, view: &View<'_>, key: &str, values: &[(&str, TextValue)]) -> String {
        let texts = &view.cartridge().assets.texts;
        let length =
            values.iter().map(|it| if let TextValue::Text(text) = &it.1 { text.len() } else { 0 }).sum::<usize>();
        let text = match length {
            ..=LONGEST_VALUES => texts.text(self.language(view), key, values).ok_or_else(|| {
                view.charge_fuel(1000 * texts.keys().count());
                unknown("text", key, texts.keys())
            }),
            _ => Err(Fault::new(format_args!("the values of a text cannot have more than {LONGEST_VALUES} bytes"))),
        };
        // Fluent writes a value that it lacks as `{$name}`.
        let text =
            text.and_then(|text| match text.contains("{$").then(|| texts.missing_value(key, values)).flatten() {
                Some(name) => Err(Fault::new(format_args!("the text `{key}` needs `{name}`"))),
                None => Ok(text),
            });
        let text = view.or_fault(text).unwrap_or_default();
        view.charge_fuel(FUEL_PER_TEXT * (1 + values.len()) + key.len() + 8 * text.len());
        text
    }
}

impl View<'_> {
    /// The player whom a text is for: the viewer while drawing, the owner inside a player's panel, and otherwise player 1.
    pub(crate) fn reader(&self) -> Player {
        self.cx.host.ui.tree().and_then(|it| it.placement.owner).map_or_else(|| self.implied_player(), Player)
    }

    /// The text of a key in the reader's language, with some values filled in: `view.tr("coins", &[("n", 4.into())])`.
    ///
    /// The reader is the viewer while drawing, the owner inside a player's panel, and otherwise player 1.
    #[track_caller]
    pub fn tr(&self, key: &str, values: &[(&str, TextValue)]) -> String {
        self.reader().tr(self, key, values)
    }

    /// Whether the game has a text of this key.
    pub fn has_text(&self, key: &str) -> bool {
        let text = self.cartridge().assets.texts.text(self.language(), key, &[]);
        self.charge_fuel(FUEL_PER_TEXT + key.len() + 8 * text.as_ref().map_or(0, String::len));
        text.is_some()
    }

    /// The tag of the reader's language, such as `"en"` or `"pt-BR"`.
    pub fn language(&self) -> &str {
        self.reader().language(self)
    }

    /// The tag of each of the game's languages. The first is the default.
    pub fn languages(&self) -> &[String] {
        let tags = self.cartridge().assets.texts.tags();
        self.charge_fuel(16 * tags.len());
        tags
    }

    /// What a language calls itself: its text `language-name`, or else its tag.
    pub fn language_name(&self, tag: &str) -> String {
        let name = self.cartridge().assets.texts.name(tag);
        self.charge_fuel(FUEL_PER_TEXT + 8 * name.len());
        name
    }

    /// What the reader is told an action is: the text `action-NAME` if there is one, or else its name.
    pub(crate) fn action_name(&self, action: &str) -> String {
        let (name, key) = (plain_name(action), format!("action-{}", plain_name(action)));
        let (first, rest) = name.split_at(name.ceil_char_boundary(1));
        if self.has_text(&key) { self.tr(&key, &[]) } else { [first.to_uppercase(), rest.replace('_', " ")].concat() }
    }

    /// What a player is told a binding is, such as `"Ctrl+←"` for `"Ctrl+Left"` and `"A"` for `"PadSouth"`.
    #[track_caller]
    pub fn key_label(&self, key: &str) -> String {
        self.binding(key).map(|it| it.label()).unwrap_or_default()
    }

    /// A binding as `game.toml` spells it. Any other text is a fault.
    #[track_caller]
    pub(crate) fn binding(&self, key: &str) -> Option<Binding> {
        let key = &key[..key.floor_char_boundary(64)];
        let binding = key.parse().map_err(|error: Box<Diagnostic>| {
            Fault::new(format_args!("{}; {}", error.message, error.help.unwrap_or_default()))
        });
        self.charge_fuel(if binding.is_ok() { 200 } else { 50_000 });
        self.or_fault(binding)
    }
}

impl Context<'_> {
    /// Changes the language of [the player who is using the interface](View::ui_player).
    #[track_caller]
    pub fn set_language(&mut self, tag: &str) {
        self.ui_player().set_language(self, tag);
    }
}

impl Cartridge {
    fn noted_calls(&self, natives: &'static [&str]) -> impl Iterator<Item = (&str, &NotedCall)> {
        // A game's own native may have the name of one of the engine's.
        let calls = self.notes.calls.iter().map(|(_, call)| call).filter(|it| natives.contains(&&*it.native));
        calls
            .filter(|it| !self.rust.registry.has_own_native(&it.native))
            .filter_map(|call| Some((call.literal.as_deref()?, call)))
    }

    /// An error for each call of `tr` whose key is written out and has no text, or other values than that takes.
    pub(crate) fn misused_texts(&self) -> impl Iterator<Item = Diagnostic> {
        self.noted_calls(&["tr", ".tr"])
            .filter_map(|(key, call)| self.assets.texts.check_use(key, &call.names, call.span, &self.sources))
    }

    /// The warnings about translations, markup and letters that no font has.
    pub fn text_lints(&self) -> Vec<Diagnostic> {
        let (assets, atlas, module) = (&self.assets, self.atlas(), self.program.module());
        // A font only helps if something asks for it. What Rust asks for cannot be told.
        let is_named = |name: &str| {
            let is_in = |file| self.sources.text(runewheel_vm::FileId::at(file)).contains(plain_name(name));
            self.rust.registry.is_rust_game() || (0..self.sources.names().count()).any(is_in)
        };
        let faces = Vec::from_iter(
            assets.fonts.names.iter().zip(&assets.fonts.items).filter(|it| is_named(it.0)).map(|it| *it.1),
        );
        let can_draw = |letter| atlas.can_draw(letter, &faces);
        let has_ready_screens = module.imports.iter().any(|it| it.name.starts_with("open_"));
        let mut lints = assets.texts.lints(atlas, has_ready_screens, can_draw);
        lints.extend(
            self.noted_calls(&["rich", "parse_rich"]).flat_map(|(text, call)| lint_markup(text, call.span, atlas)),
        );
        lints.extend(lint_letters(
            self.noted_calls(&["rich", "draw_text"]).map(|(text, call)| (text, call.span)),
            can_draw,
        ));
        lints
    }
}

/// `tr(key, name, value, …)`, with a player before those if it is called as a method.
fn translate(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let is_method = call.import.name.starts_with('.');
    let player = is_method.then(|| cx.get::<Player>(call, 0));
    let mut values = Vec::new();
    for (ty, slots) in cx.program.types().side_by_side(call.import.params.iter().copied()).skip(is_method.into()) {
        values.push(match ty {
            TypeId::INT => TextValue::from(cx.get::<i64>(call, slots.start)),
            TypeId::FLOAT => TextValue::from(cx.get::<f64>(call, slots.start)),
            _ => {
                let mut text = String::new();
                cx.display(call, slots.start, ty, &mut text)?;
                TextValue::Text(text)
            }
        });
    }
    let word = |at: usize| if let TextValue::Text(text) = &values[at] { &**text } else { "" };
    let named = Vec::from_iter((2..values.len()).step_by(2).map(|at| (word(at - 1), values[at].clone())));
    let text = with_view(cx, call, |view| player.unwrap_or_else(|| view.reader()).tr(view, word(0), &named))?;
    cx.give_value(call, &text)
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    let text = || TypePattern::Basic(TypeId::STRING);
    registry.section("Translation");
    registry.generic("tr(key, values…)", r#"The key's text in the reader's language, with named values filled in: `tr("coins", n: 4)`. The reader is the viewer while drawing, the owner inside a player's panel, and otherwise player 1."#,
        ([text(), TypePattern::T], text(), Effect::Reads), translate).passing = Passing::Named;
    registry.generic("player.tr(key, values…)", "The key's text in the player's language, with named values filled in.",
        ([PlayerId::PATTERN, text(), TypePattern::T], text(), Effect::Reads), translate).passing = Passing::Named;
    registry.native("has_text(key)", "Whether the game has a text of this key.", |it: &View, key: String| it.has_text(&key));
    registry.native("language()", r#"The tag of the reader's language, such as `"en"` or `"pt-BR"`."#, |it: &View| it.language().to_owned());
    registry.native("player.language()", "The tag of the player's language.", |it: &View, player: Player| player.language(it).to_owned());
    registry.native("languages()", "The tag of each of the game's languages. The first is the default.", |it: &View| it.languages().to_vec());
    registry.native("language_name(tag)", "What a language calls itself: its text `language-name`, or else its tag.", |it: &View, tag: String| it.language_name(&tag));
    registry.native("set_language(tag)", "Changes the language of `ui_player()`, at once and for their later runs.", |cx: &mut Context, tag: String| cx.set_language(&tag));
    registry.native("player.set_language(tag)", "Changes the player's language, at once and for their later runs.",
        |cx: &mut Context, player: Player, tag: String| player.set_language(cx, &tag));
}
