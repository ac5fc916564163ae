//! Data tables: every way in which people save one, what is refused, and how they are edited and added to.

use crate::{Files, assert_has, with_main};

const SCRIPT: &str = r#"
enum Rarity { Common, VeryRare }
struct Card { name: string, max_cost: int, power: float = BASE, rarity: Rarity = Common, is_free: bool = false, tags: [string] = [] }
const CARDS: [Card] = table("cards.csv")
const BASE = [0.5][0]
component Main { on start { for it in CARDS { print(it.name, it.max_cost, it.power, it.rarity == VeryRare, it.is_free, it.tags) } } }"#;
const PRINTED: &str = r#"Axe, big 1200 1.25 true true ["a", "b"], Épée -2 0.5 false false []"#;
const CLEAN: &str = "name,max_cost,power,rarity,is_free,tags\n\"Axe, big\",1200,1.25,VeryRare,true,a|b\nÉpée,-2,,,,\n";

fn cards(extension: &str, text: impl AsRef<[u8]>) -> Files {
    let name = format!("cards.{extension}");
    with_main("", &SCRIPT.replace("cards.csv", &name)).with(&format!("data/{name}"), text)
}

/// What the cells of one column come to, or the errors.
fn column(ty: &str, delimiter: char, cells: &[&str]) -> String {
    let script = format!(
        "enum Effect {{ Heal(points: int), Rest }}\nstruct Row {{ id: int, it: {ty} }}\nconst ROWS: [Row] = table(\"t.csv\")
        fn half(n: int) -> int {{ n / 2 }}\ncomponent Main {{ on start {{ for row in ROWS {{ print(row.it) }} }} }}"
    );
    let rows = String::from_iter(cells.iter().map(|cell| format!("\n1{delimiter}\"{}\"", cell.replace('"', "\"\""))));
    let game = with_main("", &script).with("data/t.csv", format!("id{delimiter}it{rows}"));
    game.load().map_or_else(|errors| errors.to_string(), |_| game.prints(1))
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let utf16 =
        |text: String| Vec::from_iter([0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes));
    let saved: [(&str, Vec<u8>); 12] = [
        ("csv", CLEAN.into()),
        ("csv", CLEAN.trim_end().into()),
        ("csv", format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into()),
        ("csv", format!("Cards of the first set,,\n,,\nName: draft\n\n{}\n,,,,,\n", CLEAN.replace("\nÉ", "\n\n,,,\nÉ")).into()),
        ("csv", "sep=;\nName;Max Cost;POWER;Rarity;isFree;Tags\nAxe, big;1.200;1,25;very rare;WAHR;a, b\nÉpée;−2".into()),
        ("csv", "tags, # notes, power, name, is_free, max_cost, rarity,\n\"a;b\", hm, 125%, \"Axe, big\", TRUE, \"1,200\", VeryRare,\n,,,Épée,no,-2.00\n,only a note".into()),
        ("tsv", "name\tmax_cost\tpower\trarity\tis_free\ttags\tArtist\nAxe, big\t1 200\t1.25E+00\tVeryRare\t1\ta,b\tnobody\nÉpée\t-2\t\t\t\t".into()),
        ("tsv", utf16("name\tmax_cost\tpower\trarity\tis_free\ttags\r\nAxe, big\t1200\t1,25\tVeryRare\tyes\ta|b\r\nÉpée\t-2\r\n".into())),
        ("json", r#"[{"name": "Axe, big", "max_cost": 1200.0, "power": 1.25, "rarity": "VeryRare", "is_free": true, "tags": ["a", "b"]}, {"name": "Épée", "max_cost": -2, "power": null}]"#.into()),
        ("json", "\u{feff}{\"version\": 3, \"cards\": [{\"_note\": 1, \"name\": \"Axe, big\", \"max_cost\": 1200, \"power\": 1.25, \"rarity\": \"VeryRare\",\r\n\"is_free\": true, \"tags\": [\"a\", \"b\"]}, {\"name\": \"\\u00c9p\\u00e9e\", \"max_cost\": -2}]}".into()),
        ("toml", "[[card]]\nname = 'Axe, big'\nmax_cost = 1200\npower = 1.25\nrarity = 'VeryRare'\nis_free = true\ntags = ['a', 'b']\n[[card]]\nname = 'Épée'\nmax_cost = -2".into()),
        ("CSV", CLEAN.replace("a|b", "\"[\"\"a\"\", \"\"b\"\"]\"").into()),
    ];
    for (extension, text) in saved {
        assert_eq!(cards(extension, &text).prints(1), PRINTED, "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_number_is_read_by_the_evidence_or_not_at_all() {
    assert_eq!(column("float", ',', &["1.250", "0.125", "1,234.5", "2,000"]), "1.25, 0.125, 1234.5, 2000.0");
    assert_eq!(column("float", ';', &["1,250"]), "1.25");
    assert_eq!(column("float", ',', &["1,250", "0,5", "1.000"]), "1.25, 0.5, 1000.0");
    assert_eq!(column("float", ';', &["1.250", "2.5", "7 %"]), "1.25, 2.5, 0.07");
    assert_eq!(column("int", ',', &["1,250", "9007199254740993", "1'000", "+007"]), "1250, 9007199254740993, 1000, 7");
    assert_eq!(column("int", ';', &["1.250", "1.000.000"]), "1250, 1000000");
    for (ty, delimiter, cell) in
        [("float", ',', "1,250"), ("float", ';', "1.250"), ("int", ',', "1.000"), ("int", ';', "1,000")]
    {
        assert_has(&column(ty, delimiter, &[cell]), &["can be read in two ways", "data/t.csv:2:3"]);
    }
    assert_has(&column("float", ',', &["1.5", "1,5", "1.250"]), &["`1.250` can be read", "write 1250 or 1.25"]);
    assert_has(&column("[float]", ';', &["1,5"]), &["can be read in two ways"]);
    assert_has(&column("[int]", ',', &["1,200"]), &["can be read in two ways"]);
    for cell in ["$3", "1,2,3", "12 kg", "NaN", "inf", "1e999", "--1", "1 2", "#REF!", "2030-01-31"] {
        assert_has(&column("float", ',', &[cell]), &["expected a number", "in the column `it`"]);
    }
    assert_has(&column("int", ',', &["1.5"]), &["expected an int, found the float 1.5"]);
}

#[test]
fn a_cell_holds_what_a_breed_can_give() {
    assert_eq!(column("vec2", ',', &["1,2", "(3.5, 4)", "[5, 6]"]), "vec2(1.0, 2.0), vec2(3.5, 4.0), vec2(5.0, 6.0)");
    assert_eq!(column("[float]", ';', &["1,5 | 2", "3, 4", ""]), "[1.5, 2.0], [3.0, 4.0], []");
    assert_eq!(column("{int}", ',', &["1, 2, 1"]), "{1, 2}");
    assert_eq!(column("int?", ',', &["", "none", "0"]), "none, none, 0");
    assert_eq!(column("string", ',', &["a \"b\"\nc", "007", "false"]), "a \"b\"\nc, 007, false");
    assert_eq!(column("Effect", ',', &["rest", "{ Heal = { points = 2 } }"]), "Rest, Heal(2)");
    assert_eq!(column("Breed", ',', &["main"]), "main");
    assert_has(&column("fn(int) -> int", ',', &["half"]), &["half"]);
    assert_has(&column("Breed", ',', &["mian"]), &["there is no breed `mian`", "did you mean `main`?"]);
    assert_has(&column("Effect", ',', &["Rset"]), &["Effect has no variant `Rset`"]);
}

#[test]
fn a_mistake_is_reported_at_its_cell() {
    let refused = |old, new, parts: &[&str]| cards("csv", CLEAN.replace(old, new)).is_refused(parts);
    refused("-2", "two", &["expected a number, found `two`", "data/cards.csv:3:6"]);
    refused("-2", "", &["this row has no `max_cost`", "data/cards.csv:3:6"]);
    refused("power", "powr", &["Card has no field `powr`", "did you mean `power`?", "data/cards.csv:1:15"]);
    refused("power", "NAME", &["`name` has two columns"]);
    refused("max_cost", "#cost", &["there is no column `max_cost`"]);
    refused("\"Axe, big\"", "Axe, big", &["this cell is in no column", "data/cards.csv:2:"]);
    refused("big\"", "big", &["quotes do not close", "data/cards.csv:2:1"]);
    refused("Épée", "\"Big\" one", &["quotes do not close", "data/cards.csv:3:1"]);
    refused("name,max_cost,power,rarity,is_free,tags\n", "", &["this table has no header"]);
    cards("csv", CLEAN.repeat(2)).is_refused(&["this row repeats the header", "data/cards.csv:4:1"]);
    cards("csv", b"name,max_cost\n\xc9p\xe9e,1").is_refused(&["not UTF-8", "data/cards.csv:2:1"]);
    cards("json", "[{\"name\": \"a\",\n \"max_cost\": \"3\"}]")
        .is_refused(&["expected an int", "data/cards.json:2:14"]);
    cards("json", "[{\"name\": \"a\", \"name\": \"b\"}]").is_refused(&["`name` is given twice"]);
    cards("json", "[{\"name\": \"a\"},\n]").is_refused(&["not valid JSON", "data/cards.json:2:1"]);
    cards("json", "[".repeat(9999) + &"]".repeat(9999)).is_refused(&["more than 32 deep"]);
    cards("toml", "[axe]\nname = 'a'").is_refused(&["a table is one list of rows", "[[row]]"]);
    cards("csv", CLEAN.to_owned() + &"a\n".repeat(250_000)).is_refused(&["more than 2000000 cells"]);
    cards("xlsx", "").is_refused(&["save the sheet as CSV"]);

    let game = cards("csv", CLEAN);
    game.edited("cards.csv", "card.csv").is_refused(&["there is no table `card.csv`", "did you mean `cards.csv`?"]);
    game.edited("CARDS: [Card]", "CARDS").is_refused(&["a table's type must be stated"]);
    game.edited("const CARDS", "var CARDS").is_refused(&["a table is the whole value of a constant"]);
    game.edited("in CARDS", "in table(\"cards.csv\")").is_refused(&["a table is the whole value of a constant"]);
    // A table's errors come with the scripts'.
    game.edited("-2", "x").edited("print", "prnt").is_refused(&["`prnt`", "found `x`"]);
    let lints = &game.with("data/spare.csv", "").load().unwrap().lints;
    assert_eq!(Vec::from_iter(lints.iter().map(|it| &it.message)), ["`data/spare.csv` is not read"]);
}

#[test]
fn constants_are_made_of_tables_and_a_script_may_have_a_table_of_its_own() {
    let game = cards("csv", CLEAN).edited("const CARDS", "const COSTS = CARDS.map(|it| it.max_cost)\nconst CARDS");
    assert!(game.edited("on start {", "on start { print(COSTS)\n").prints(1).starts_with("[1200, -2]"));
    let own = "fn table(name: string) -> [string] { [name] }\nconst T = table(\"a\")\ncomponent Main { on start { print(T) } }";
    assert_eq!(with_main("", own).prints(1), r#"["a"]"#);
}

#[test]
fn mods_add_rows_in_load_order_unless_they_have_a_table_of_that_name() {
    let own = "struct Own { n: int }\nconst OWN: [Own] = table(\"cards.csv\")\nvar said = print_own()\nfn print_own() -> int { OWN[0].n }";
    let game = cards("csv", CLEAN)
        .with_mod("a", "", "", "")
        .with("mods/a/data/cards.csv", "Max cost;Name\n3;Sting")
        .with_mod("b", "", "", own)
        .with("mods/b/data/cards.csv", "n\n1");
    assert_eq!(game.prints(1), format!("{PRINTED}, Sting 3 0.5 false false []"));
}

#[test]
fn a_row_that_is_held_follows_edits_by_its_key() {
    let script = "var hand = [CARDS[1]]\ncomponent Main { on tick { print(hand[0].max_cost, CARDS.contains(hand[0])) }";
    let game = cards("csv", CLEAN).edited("component Main {", script).edited("on start", "on destroy");
    let (saved, edited) = (game.run(1).saved(), game.edited("Épée,-2", "Bow,1\nÉpée,7"));
    assert_eq!(edited.resume(&saved).unwrap().ticks(1).printed(), "7 true");
    let renamed = edited.edited("CARDS", "DECK").edited("const DECK", "const DECK was CARDS");
    let reordered = edited.edited("name: string, max_cost: int", "max_cost: int, name: string");
    for edited in [renamed, edited.edited("CARDS", "DECK"), reordered, edited.edited("Épée,7", "Épée,7\nÉpée,8")]
    {
        assert_eq!(edited.resume(&saved).unwrap().ticks(1).printed(), "7 true");
    }
    assert_eq!(game.edited("Épée", "Foil").resume(&saved).unwrap().ticks(1).printed(), "-2 false");
    let mut run = game.run(1);
    run.game.reload(edited.load().unwrap()).unwrap();
    assert_eq!(run.ticks(1).printed(), "-2 true, 7 true");
}

#[test]
fn the_lock_knows_what_rows_name() {
    let script = "struct Card { name: string, play: fn(), image: Image }\nconst CARDS: [Card] = table(\"cards.csv\")
        var hand = CARDS.copy()\nfn hit() {}\nfn zap() {}\ncomponent Main { on tick { hand[0].play() } }";
    let dot = runewheel_draw::Pixmap::from_ascii("#").to_png();
    let game = with_main("", script).with("data/cards.csv", "name,play,image\nHit,hit,a.png\nZap,zap,b.png");
    let game = game.with("sprites/a.png", &dot).with("sprites/b.png", &dot);
    let held = game.edited("var hand", "var chosen = CARDS[1].play\nvar hand");
    assert_eq!(held.resume(&held.run(1).saved()).unwrap().reports.warnings(), [""; 0]);
    let mut cut = game.edited("\nZap,zap,b.png", "").edited("fn hit", "const _CUT = [zap]\nfn hit");
    assert_has(&crate::lock::refusals(&game, &cut), &["the row `Zap` is gone", "[was.rows]", "[gone.rows]"]);
    cut = cut.and_manifest("[gone.rows]\nZap = false");
    assert_eq!(crate::lock::refusals(&game, &cut), "");
    assert_has(&crate::lock::refusals(&game, &cut.edited("fn zap() {}", "").edited("[zap]", "0")), &["`zap` is gone"]);
    cut.0.remove("sprites/b.png");
    assert_has(&crate::lock::refusals(&game, &cut), &["`b.png` is gone"]);
}

#[test]
fn a_row_can_be_renamed_replaced_dropped_and_given_an_id() {
    let script = "struct Card { name: string, power: int }\nconst CARDS: [Card] = table(\"cards.csv\")
        struct Held { card: Card }\nvar hand = CARDS.map(|card| Held { card })
        component Main { on tick { print(hand.map(|it| it.card.power)) } }";
    let game = with_main("", script).with("data/cards.csv", "name,power\nHit,1\nZap,2");
    let saved = game.run(1).saved();
    for (fields, rows, declared, expected) in [
        ("", "name,power\nHit,3\nBolt,4", "[was.rows]\nBolt = 'Zap'", "[3, 4]"),
        ("", "name,power\nHit,3", "[gone.rows]\nZap = 'Hit'", "[3, 3]"),
        ("", "name,power\nHit,3", "[gone.rows]\nZap = false", "[3]"),
        ("id: int = 0, ", "id,name,power\n7,Hit,3\n8,Zap,4", "", "[3, 4]"),
    ] {
        let edited = with_main("", &script.replace("name: ", &format!("{fields}name: ")))
            .with("data/cards.csv", rows)
            .and_manifest(declared);
        let run = edited.resume(&saved).unwrap().ticks(1);
        assert_eq!(
            (run.printed(), run.reports.warnings(), crate::lock::refusals(&game, &edited)),
            (expected.into(), vec![], "".into())
        );
    }
    let unsaid = game.edited("Zap", "Bolt").resume(&saved).unwrap();
    assert_has(&unsaid.reports.warnings().concat(), &["the row `Zap` is gone"]);

    let twice = game.edited("name", "id").edited("Zap", "Hit").load().unwrap();
    assert!(twice.lints.iter().any(|it| it.message == r#"two rows of `CARDS` have the id "Hit""#));
}
