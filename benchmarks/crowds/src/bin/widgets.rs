//! Times an interface of 1,000 widgets that are all in sight, and lists of very different lengths.

use std::collections::BTreeMap;
use std::time::Duration;

use runewheel_draw::{FrameBuilder, Output};
use runewheel_game::{Cartridge, RunningGame};
use runewheel_world::InputEvent;
use runewheel_world::ui::{UiInput, UiKey};
use workloads::{Result, timed};

const SIZE: [u32; 2] = [1920, 1080];
const THEME: &str =
    "control = { height = 18, padding = [6, 2], gap = 6 }\nbar = { width = 40, height = 6 }\ngrid.gap = 2";
const TICKS: usize = 300;

/// A quarter each of buttons, labels that change in every tick, toggles and bars.
const GRID: &str = r#"ui_grid(28) { for at in 0..250 {
    ui_button("Item {at}") { print(at) }
    ui_label("{tick() + at} gold")
    ui_toggle("On", at % 2 == 0)
    ui_bar(at / 250.0)
} }"#;

fn list(count: usize) -> String {
    format!(r#"ui_list({count}, |at| ui_button("Row {{at % 100}}") {{ print(at) }}, height: 400)"#)
}

/// The median times of a tick that declares some widgets and moves the focus, and of a frame up to where it would be
/// submitted, with the quads in that.
fn measure(widgets: &str, font: &str) -> Result<([Duration; 2], usize)> {
    let files = BTreeMap::from([
        ("game.toml".to_owned(), format!("size = {SIZE:?}\nstart = ['main']").into_bytes()),
        ("theme.toml".into(), format!("text = {{ {font} }}\n{THEME}").into()),
        ("fonts/a.ttf".into(), include_bytes!("../../../../examples/regatta/fonts/Quicksand-Bold.ttf").into()),
        ("breeds/all.toml".into(), "main.Main = {}".into()),
        (
            "scripts/all.spell".into(),
            format!("component Main {{ on tick {{ ui_panel(\"a\") {{ {widgets} }} }} }}").into(),
        ),
    ]);
    let mut game = RunningGame::new(Cartridge::load(&files).map_err(|it| it.to_string())?, 0)?;
    let (mut builder, mut times, mut quads) = (FrameBuilder::default(), [Vec::new(), Vec::new()], 0);
    for tick in 0..TICKS {
        let key = if tick / 50 % 2 == 0 { UiKey::Down } else { UiKey::Up };
        let (output, time) = timed(|| game.step(&[InputEvent::Ui(UiInput::Key(key))]));
        if !output.reports.is_empty() {
            return Err("the script has faulted".into());
        }
        if widgets == GRID && !game.world().ui.scrolls.is_empty() {
            return Err("some widgets are out of sight".into());
        }
        times[0].push(time);
        times[1].push(
            timed(|| {
                let drawn = game.draw(0.5);
                quads = builder.build(drawn.frame, drawn.atlas, Output::Window(SIZE)).quads.len();
            })
            .1,
        );
    }
    Ok((times.map(|mut it| *it.select_nth_unstable(TICKS / 2).1), quads))
}

fn main() -> Result<()> {
    println!("| Interface | Tick | Frame | Both | Quads |\n|---|--:|--:|--:|--:|");
    let (built_in, shaped) = ("scale = 1", "font = 'a.ttf', size = 10");
    for (name, widgets, font) in [
        ("1,000 widgets", GRID.into(), built_in),
        ("1,000 widgets in a TrueType font", GRID.into(), shaped),
        ("A list of 100 rows", list(100), built_in),
        ("A list of 100,000 rows", list(100_000), built_in),
    ] {
        let (times, quads) = measure(&widgets, font)?;
        let [tick, frame] = times.map(|it| it.as_secs_f64() * 1e3);
        println!("| {name} | {tick:.3} ms | {frame:.3} ms | {:.3} ms | {quads} |", tick + frame);
    }
    Ok(())
}
