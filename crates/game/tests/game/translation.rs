//! A game's texts in each player's language.

use runewheel_session::{InputFile, Recording, SessionOptions, Start};

use crate::session::{Disk, idle};
use crate::{Files, assert_has, texts, with_main};

const ENGLISH: &str = "language-name = English
hello = Hello, { $name }!
coins = { $n ->
    [one] one coin
   *[other] { $n } coins
  }
sword = Sword
    .hint = It cuts";
const RUSSIAN: &str = "language-name = Русский
hello = Привет, { $name }!
coins = { $n ->
    [one] { $n } монета
    [few] { $n } монеты
   *[other] { $n } монет
  }";

fn game(members: &str) -> Files {
    with_main("", &format!("component Main {{ {members} }}")).with("text/en.ftl", ENGLISH).with("text/ru.ftl", RUSSIAN)
}

fn lints(game: &Files) -> String {
    Vec::from_iter(game.load().unwrap().text_lints().into_iter().map(|it| it.message)).join("\n")
}

fn wishing(languages: &[&str]) -> SessionOptions {
    SessionOptions { languages: languages.iter().map(|&it| it.into()).collect(), ..Disk::default().options() }
}

#[test]
fn a_number_chooses_its_form_by_the_language() {
    let game = game(
        r#"on tick { print([1, 3, 11, 21].map(|n| tr("coins", n: n)).join("/"), tr("sword.hint")); set_language("ru") }"#,
    );
    let expected = "one coin/3 coins/11 coins/21 coins It cuts, 1 монета/3 монеты/11 монет/21 монета It cuts";
    assert_eq!(game.prints(2), expected);
}

#[test]
fn a_value_in_a_text_is_neither_markup_nor_fluent() {
    let game = game(r#"on start { print(plain_text(tr("hello", name: "[wave]\{ $x }"))) }"#);
    assert_eq!(game.edited("Hello,", "[shake]Hello[/],").prints(1), "Hello, [wave]{ $x }!");
}

#[test]
fn a_file_as_windows_saves_it_is_read_alike() {
    let text = format!("\u{feff}{}", ENGLISH.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(game(r#"on start { print(tr("coins", n: 2)) }"#).with("text/en.ftl", bytes).prints(1), "2 coins");
    }
}

#[test]
fn a_game_starts_in_the_nearest_language_to_the_systems() {
    let game = game("on start { print(language()) }").with("text/pt-BR.ftl", "").with("text/zh-Hant/all.ftl", "");
    let game = game.with("text/zh-Hans.ftl", "");
    let cases: [(&[&str], _); 6] = [
        (&[], "en"),
        (&["fr"], "en"),
        (&["fr", "ru-RU"], "ru"),
        (&["pt"], "pt-BR"),
        (&["zh-TW"], "zh-Hant"),
        (&["zh-CN"], "zh-Hans"),
    ];
    for (wishes, expected) in cases {
        let (mut session, said) = game.session(Start::Seed(0), wishing(wishes));
        idle(&mut session, 1);
        assert_eq!(said.printed(), expected, "{wishes:?}");
    }
}

#[test]
fn a_replay_and_a_save_keep_their_language() {
    let game =
        game(r#"said: string; on tick { said = tr("coins", n: tick()) } on draw { draw_text(said, vec2(0, 0)) }"#);
    let (mut session, _) = game.session(Start::Seed(0), wishing(&["ru"]));
    idle(&mut session, 2);
    let recording = Recording::from_bytes(&session.recording().unwrap().to_bytes()).unwrap();
    let (mut replay, _) = game.session(Start::Replay(recording), wishing(&["en"]));
    idle(&mut replay, 2);
    assert_eq!((replay.game.hash(), texts(replay.draw(1.0).0)), (session.game.hash(), "2 монеты".into()));
    assert_eq!(game.resume(&session.game.save().to_bytes()).unwrap().ticks(3).texts(), "5 монет");
}

#[test]
fn a_language_that_is_only_drawn_leaves_the_hash_alone() {
    let game = game(r#"on draw { draw_text(tr("coins", n: 2), vec2(0, 0)) }"#);
    let [mut english, mut russian] = ["", "1 language ru"].map(|input| game.start(0).input(input).ticks(3));
    assert_eq!((english.texts(), russian.texts()), ("2 coins".into(), "2 монеты".into()));
    assert_eq!(english.game.hash(), russian.game.hash());
}

#[test]
fn a_mod_adds_texts_and_languages_and_replaces_some() {
    let game = game(r#"on start { print(languages(), tr("sword"), tr("coins", n: 2), has_text("axe")) }"#)
        .with_mod("more", "", "", "")
        .with("mods/more/text/en.ftl", "sword = Blade\naxe = Axe")
        .with("mods/more/text/de.ftl", "sword = Schwert");
    assert_eq!(game.prints(1), r#"["en", "ru", "de"] Blade 2 coins true"#);
}

#[test]
fn texts_hot_reload() {
    let game = game(r#"on draw { draw_text(tr("sword"), vec2(0, 0)) }"#);
    let (mut session, _) = game.session(Start::Seed(0), Disk::default().options());
    idle(&mut session, 2);
    session.reload(game.edited("Sword", "Sabre").load().unwrap()).unwrap();
    assert_eq!(texts(session.draw(1.0).0), "Sabre");
}

#[test]
fn a_misspelt_key_or_value_is_an_error() {
    let calling = |call: &str| game(&format!("on start {{ print({call}) }}"));
    calling(r#"tr("coin", n: 1)"#).is_refused(&["all.spell:1", "there is no text `coin`", "`coins`"]);
    calling(r#"tr("hello", nmae: 1)"#).is_refused(&["takes no `nmae`", "`name`"]);
    calling(r#"player(1).tr("hello")"#).is_refused(&["the text `hello` needs `name`"]);
    calling(r#"tr("hello", "Ann")"#).is_refused(&["name"]);
    calling(r#"tr("hel" + "lo".lower())"#).run(1).assert_fault(&["the text `hello` needs `name`"]);
    calling(r#"tr("sword-{tick()}")"#).run(1).assert_fault(&["there is no text `sword-"]);
    game(r#"on start { set_language("fr") }"#).run(1).assert_fault(&["there is no language `fr`"]);
}

#[test]
fn a_mistake_in_a_file_is_located() {
    let with = |text: &str| game("").with("text/de.ftl", text);
    with("a = 1\nb 2").is_refused(&["text/de.ftl:2"]);
    with("a = 1\na = 2").is_refused(&["text/de.ftl:2", "`a`"]);
    with("hello = { name }").is_refused(&["text/de.ftl:1", "a value is written with `$`"]);
    with("a = { a }").is_refused(&["text/de.ftl:1", "includes itself"]);
    with("a = { NUMBER($n, minimumFractionDigit: 1) }").is_refused(&["text/de.ftl:1", "`minimumFractionDigits`"]);
    for (text, problem) in [
        ("a = {{ $n }}".into(), "one pair of braces"),
        ("a = { 1 ->\n *[one] x\n }".into(), "chosen by a value"),
        ("a = { NUMBER(NUMBER($n)) }".into(), "an argument is a value"),
        (format!("a = {}", "{ $n }".repeat(101)), "more than 100 pairs"),
        ("a = { $n }\n".repeat(750_001), "more than 1500000 lines and pairs of braces"),
        (format!("a = x\n{}", "  = { $n ->\n *[x] y\n".repeat(20_000)), "more than 400 brackets"),
    ] {
        with(&text).is_refused(&["text/de.ftl:1", problem]);
    }
    with("a = one\n  [wave]two").is_refused(&["text/de.ftl:2", r#"put `{""}` before it"#]);
    game("").with("text/german language.ftl", "").is_refused(&["text/german language.ftl"]);
}

#[test]
fn check_finds_what_is_not_translated_and_letters_that_no_font_has() {
    assert_eq!(lints(&game("")), "the language `ru` has no translation of `sword`, `sword.hint`");
    let japanese = game("on start { open_options() }").with("text/ja.ftl", "swrod = 剣\nhello = { $nmae }");
    assert_has(
        &lints(&japanese),
        &["no font has `剣` (U+5263)", "`ui-options`", "has no text `swrod`", "`hello` takes no `$nmae`"],
    );
}

#[test]
fn a_mods_text_need_not_use_a_value_and_is_itself_at_fault_for_a_wrong_one() {
    let game = with_main("", r#"component Main { on start { print(tr("price", n: 2)) } }"#)
        .with("text/en.ftl", "price = { $n } coins")
        .with_mod("m", "", "", "");
    assert_eq!(game.clone().with("mods/m/text/en.ftl", "price = Cheap").prints(1), "Cheap");
    game.with("mods/m/text/en.ftl", "\nprice = { $cost }").is_refused(&["text/en.ftl:2", "is given no `$cost`"]);
}

#[test]
fn a_value_does_not_reorder_the_words_around_it() {
    let game = game(r#"on draw { draw_text(tr("says", who: "Bob", what: "שלום Al!"), vec2(0, 0)) }"#);
    let game = ["en", "he"]
        .iter()
        .fold(game, |game, tag| game.with(&format!("text/{tag}/chat.ftl"), "says = { $who }: { $what }"));
    let [english, hebrew] = ["", "1 language he"].map(|input| game.start(0).input(input).ticks(1).texts());
    assert_eq!([english, hebrew], ["Bob: \u{2068}שלום Al!\u{2069}", "\u{200f}Bob: \u{2068}שלום Al!\u{2069}"]);
}

#[test]
fn numbers_keep_their_digits() {
    let game = game(r#"on start { print(tr("coins", n: 9223372036854775807), tr("n", n: -0.001), tr("n", n: 2)) }"#);
    let game = game.with("text/en/more.ftl", "n = { NUMBER($n, minimumFractionDigits: 1, maximumFractionDigits: 2) }");
    assert_eq!(game.prints(1), "9223372036854775807 coins 0.0 2.0");
}

#[test]
fn input_can_give_each_player_a_language() {
    let game = game("on tick { if tick() == 3 { print(players().map(|it| it.language())) } }")
        .edited("start = [", "players = 2\nstart = [");
    let (mut session, said) = game.session(Start::Seed(0), wishing(&["ru"]));
    let file = InputFile::read("input", b"1 player 2 join\n1 player 2 language en", session.cartridge()).unwrap();
    (1..=3).for_each(|tick| session.tick(file.at(tick)).unwrap());
    assert_eq!(said.printed(), r#"["ru", "en"]"#);
}

#[test]
fn a_rounded_number_chooses_its_variant() {
    let text = "place = { NUMBER($n, maximumFractionDigits: 0) ->\n [1] first\n *[other] later\n }";
    assert_eq!(game(r#"on start { print(tr("place", n: 1.2)) }"#).with("text/en/more.ftl", text).prints(1), "first");
}

#[test]
fn a_variant_of_a_number_is_chosen_or_else_refused() {
    let placed = |selector: &str, key: &str, others: &str| {
        let text = format!("place = {{ {selector} ->\n [{key}] exact\n *[other] {others}\n }}");
        game(r#"on start { print(tr("place", n: 1), tr("place", n: 22)) }"#).with("text/en/more.ftl", &text)
    };
    let (ordinal, padded) = (r#"NUMBER($n, type: "ordinal")"#, "NUMBER($n, minimumFractionDigits: 1)");
    for (selector, key) in [(ordinal, "1"), (padded, "1"), ("$n", "1.0")] {
        placed(selector, key, "later").is_refused(&["text/en/more.ftl:2", "would never be chosen"]);
    }
    assert_eq!(placed(padded, "1.0", "later").prints(1), "exact later");
    let by_ordinal = format!("{{ {ordinal} ->\n [two] {{ $n }}nd\n *[other] {{ $n }}th\n }}");
    assert_eq!(placed("$n", "1", &by_ordinal).prints(1), "exact 22nd");
}

#[test]
fn a_text_of_the_engines_is_held_to_its_own_values() {
    let said = lints(&game("").with("text/de.ftl", "ui-slot = Platz { $n }\nui-overwrite = Platz { $number }?"));
    assert!(said.contains("`ui-slot` takes no `$n`") && !said.contains("`ui-overwrite` takes"), "{said}");
}
