//! Fluent files and themes, and the widgets that show them, worked by the file's own bytes.

#![no_main]

use runewheel_content::Contents;
use runewheel_fuzz::{accepted, load};
use runewheel_game::RunningGame;
use runewheel_world::InputEvent;
use runewheel_world::ui::{UiInput, UiKey};

const SCRIPT: &str = r#"component Main {
    name: string
    on tick {
        if tick() == 20 { open_options() }
        ui_panel("a") {
            let text = if has_text("a") { try tr("a".lower(), n: tick(), name: name) } else { none } ?? name
            ui_row() { ui_label(text, tooltip: text); ui_choice(text, [text, ""], 0); ui_slider(text, 0.5) }
            name = ui_text_field(name, hint: text)
            ui_grid(3) { for at in 0..5 { ui_slot(drag: ("a", at), drop: |_, _| {}) { ui_label(typewriter(text, at)) } } }
            ui_list(99, |at| ui_button(text, enabled: at % 3 == 0) {}, height: 50)
        }
    }
}"#;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let texts = [
        ("game.toml", "start = ['main']\ninput.a = 'A'"),
        ("breeds/a.toml", "main.Main = {}"),
        ("scripts/a.spell", SCRIPT),
    ];
    let mut files = Contents::from_iter(texts.map(|(path, text)| (path.into(), text.into())));
    let path = if file.starts_with(b"[") { "theme.toml" } else { ["text/en.ftl", "text/ar.ftl"][file.len() % 2] };
    files.insert(path.into(), file.into());
    let Some(cartridge) = accepted(load(&files, &[])) else { return };
    cartridge.text_lints();
    let Ok(mut game) = RunningGame::new(cartridge, 0) else { return };
    for &[kind, x, y] in file.as_rchunks().1.iter().rev().take(30) {
        let at = [i16::from(x) * 2, i16::from(y) * 2];
        let event = match kind % 8 {
            0 => InputEvent::Ui(UiInput::Press(at)),
            1 => InputEvent::Ui(UiInput::Release(at)),
            2 => InputEvent::Mouse(at),
            3 => InputEvent::Text(String::from_utf8_lossy(&file[..file.len().min(x.into())]).into()),
            _ => InputEvent::Ui(UiInput::Key(UiKey::named(UiKey::NAMES[usize::from(x) % UiKey::NAMES.len()]).unwrap())),
        };
        game.step(&[event]);
    }
    game.draw(1.0);
});
