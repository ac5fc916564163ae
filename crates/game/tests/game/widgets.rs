//! The components `Menu` and `Dialogue`.

use crate::{Files, pictured};

fn with_keys(breeds: &str, handlers: &str) -> Files {
    pictured([320, 240], breeds, handlers)
        .and_manifest("input = { up = 'Up', down = 'Down', confirm = 'Enter', click = 'MouseLeft' }")
}

#[test]
fn a_menu_is_worked_by_keys_and_by_the_mouse() {
    let handlers = "on start { actor.pos = vec2(160, 100) } on chosen(index: int) { print(index) }";
    let game = with_keys("main.Menu.items = ['New', 'Load', 'Quit']", handlers);
    let mut run = game.run(1).tap("up", 1).tap("confirm", 1).tap("down", 1).tap("down", 1).tap("confirm", 1);
    assert_eq!((run.printed(), run.texts()), ("2, 1".into(), "New / ▶ / Load / Quit".into()));

    pictured([9, 9], "main.Menu.items = ['New']", "").run(1).assert_fault(&["add the action `confirm`"]);

    // A click beside it does nothing, and a mouse at rest leaves the keys their say.
    let mouse = "2 mouse 20 115\n3 press click\n4 mouse 160 135\n5 press up\n6 press confirm\n7 press click";
    assert_eq!(game.start(0).input(mouse).ticks(8).printed(), "1, 2");
}

#[test]
fn a_menu_can_have_rows_for_fingers() {
    let handlers = "on start { actor.pos = vec2(160, 100) } on chosen(index: int) { print(index) }";
    let game = with_keys("main.Menu = { items = ['New', 'Load'], row_height = 30 }", handlers);
    let taps =
        [139, 140, 169, 170].map(|y| format!("{0} mouse 160 {y}\n{0} press click\n{0} release click\n", y - 130));
    assert_eq!(game.start(0).input(&taps.concat()).ticks(41).printed(), "0, 1, 1");
}

#[test]
fn a_dialogue_types_each_page_and_ends_after_the_last() {
    let handlers = r#"needs it: Dialogue
        on start { it.text = "one two three"; wait_until(it.text == ""); print("read") }"#;
    let mut run = with_keys("main.Dialogue = { width = 50, lines = 2 }", handlers).run(2);
    assert_eq!(run.texts(), "on");
    run = run.tap("confirm", 1);
    assert_eq!(run.texts(), "one\ntwo / ▼");
    run = run.tap("click", 9);
    assert_eq!((run.texts(), run.printed()), ("three / ▼".into(), "".into()));
    run = run.tap("confirm", 2);
    assert_eq!((run.texts(), run.printed()), ("".into(), "read".into()));
}

#[test]
fn a_menu_shows_its_items_in_the_players_language() {
    let game = with_keys("main.Menu.items = ['New game', 'Quit']", "").with("text/en.ftl", "");
    let mut run = game.with("text/ko.ftl", "menu-new-game = 새 게임").start(0).input("1 language ko").ticks(1);
    assert_eq!(run.texts(), "▶ / 새 게임 / Quit");
}
