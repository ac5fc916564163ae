//! How errors look, and what the compiler makes of several files and of a host that is no game.

use runewheel_lang::{Diagnostic, Diagnostics, Sources, compile};
use runewheel_vm::Interface;

use crate::host::Game;

fn rendered(files: &[(&str, &str)], interface: &Interface) -> String {
    let mut sources = Sources::default();
    let mut errors = Diagnostics::default();
    let files = Vec::from_iter(files.iter().map(|&(name, text)| sources.add(name, text)));
    compile(&mut sources, &files, interface, &mut errors);
    errors.into_sorted().iter().map(|error| error.render(&sources) + "\n").collect()
}

#[test]
fn an_error_quotes_its_line_and_marks_its_place() {
    let files = [("a.spell", "\u{feff}var santé = 1\r\n"), ("b.spell", "fn f() {\r\n    print(\"é\" + sante)\r\n}")];
    let expected = r#"error: there is no name `sante`
 --> b.spell:2:17
  |
2 |     print("é" + sante)
  |                 ^^^^^
  |
  = help: did you mean `santé`?
"#;
    assert_eq!(rendered(&files, &Game::new().interface), expected);
}

#[test]
fn what_is_missing_is_marked_at_the_end_of_its_line() {
    let report = rendered(&[("a.spell", "fn f() {\n    print(1\n    print(2)\n}")], &Game::new().interface);
    assert!(
        report.starts_with("error: expected `,` or `)`, found the end of the line\n --> a.spell:2:12\n"),
        "{report}"
    );
}

#[test]
fn a_comment_must_be_closed() {
    let report = rendered(&[("a.spell", "fn f() {}\n/* fn g() {")], &Game::new().interface);
    assert!(report.starts_with("error: this comment is not closed\n --> a.spell:2:1\n"), "{report}");
    assert!(report.contains("help: end it with `*/`"), "{report}");
}

#[test]
fn files_share_one_namespace() {
    let report =
        rendered(&[("a.spell", "fn f() { g() }"), ("b.spell", "fn g() {}\nfn f() {}")], &Game::new().interface);
    assert!(report.starts_with("error: `f` is declared twice\n --> b.spell:2:4\n"), "{report}");
    assert!(report.contains("note: the other is at a.spell:1:4"), "{report}");
}

#[test]
fn components_need_a_game() {
    let interface = Interface { natives: Game::new().interface.natives, ..Interface::default() };
    let report = rendered(&[("a.spell", "component Health {}\nfn f(health: Health) {}")], &interface);
    assert!(report.starts_with("error: there are no components outside a game\n"), "{report}");
    assert!(report.contains("help: use a `struct`"), "{report}");
    assert_eq!(report.matches("error").count(), 1, "{report}");
}

#[test]
fn files_are_utf8_or_marked_utf16() {
    let mut sources = Sources::default();
    let utf16 = Vec::from_iter("\u{feff}é\n".encode_utf16().flat_map(u16::to_le_bytes));
    let file = sources.decode("a.spell", &utf16).unwrap();
    assert_eq!(sources.text(file), "é\n");
    let error = sources.decode("b.spell", b"//\ncaf\xe9").unwrap_err();
    assert_eq!(
        (&*error.message, error.span.map(|it| (it.line, it.column))),
        ("this file is not UTF-8 text", Some((2, 4)))
    );
    assert_eq!(error.help.as_deref(), Some("save it with the encoding UTF-8"));
}

#[test]
fn suggestions_forgive_case_folders_and_extensions() {
    let known = ["ships/drone.png", "Health", "x"];
    let help = |wrong| Diagnostic::new(None, "").suggest(wrong, known).help;
    assert_eq!(help("drone").as_deref(), Some("did you mean `ships/drone.png`?"));
    assert_eq!(help("drone.png").as_deref(), Some("did you mean `ships/drone.png`?"));
    assert_eq!(help("HEALHT").as_deref(), Some("did you mean `Health`?"));
    assert_eq!([help("y"), help("wealthier"), help("")], [None, None, None]);
}
