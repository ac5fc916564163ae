//! Times the loading of many breeds under many mods, and spawning at two depths. Prints tables in Markdown.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use runewheel_game::{Cartridge, RunningGame};
use workloads::{Result, timed};

const RUNS: usize = 7;
const MODS: usize = 50;
const DEPTH: usize = 8;

const SCRIPT: &str = r#"
    struct Purse { gold: int = 1, gems: int = 0 }
    component Health { points: int = 10; regen: float = 0.5; const cry: string = "Ouch" }
    component Loot { drops: [string] = ["rag"]; purse: Purse = Purse {} }
    component Attack { damage: int = 1; reach: float = 1.0; young: Breed? }"#;

type Files = BTreeMap<String, Vec<u8>>;

fn files<const N: usize>(texts: [(&str, String); N]) -> Files {
    texts.map(|(path, text)| (path.into(), text.into())).into()
}

/// Half of the breeds are the game's. Each mod has its share of the rest, and patches as many of the game's.
fn family(count: usize) -> Result<(Files, Vec<Files>)> {
    let mut texts = vec![String::new(); 1 + MODS];
    for at in 0..count {
        let package = if at < count / 2 { 0 } else { 1 + at / DEPTH % MODS };
        let text = &mut texts[package];
        match at % DEPTH {
            0 => writeln!(text, "[b{at}]\nSprite.glyph = 'M'\nCollider.rect = [12, 10]\nAttack.young = 'b0'")?,
            _ => writeln!(text, "[b{at}]\nparent = 'b{}'", at - 1)?,
        }
        writeln!(text, "Health = {{ points.add = 3, cry = 'cry {at}' }}\nLoot.drops.append = ['item {at}']")?;
        if package > 0 {
            writeln!(text, "[b{}]\npatch = true\nAttack.damage.multiply = 1.5\nLoot.purse.gems = 2", at - count / 2)?;
        }
    }
    let game =
        files([("game.toml", String::new()), ("breeds/a.toml", texts.remove(0)), ("scripts/a.spell", SCRIPT.into())]);
    let mods = texts.into_iter().enumerate().map(|(at, breeds)| {
        let depends = at.checked_sub(1).map_or(String::new(), |last| format!("depends = 'm{last}'"));
        files([("mod.toml", format!("name = 'm{at}'\n{depends}")), ("breeds/a.toml", breeds)])
    });
    Ok((game, mods.collect()))
}

fn least(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |least, _| {
        let (result, time) = timed(&mut work);
        result.map(|()| least.min(time.as_secs_f64() * 1000.0))
    })
}

fn load(count: usize) -> Result<f64> {
    let (game, mods) = family(count)?;
    let mods: Vec<_> = mods.into_iter().map(|files| Ok(Box::new(files) as _)).collect();
    least(|| {
        let cartridge = Cartridge::load_with(&game, &mods, &Rc::default()).map_err(|errors| errors.to_string())?;
        (cartridge.breeds.len() == count).then_some(()).ok_or("breeds are missing".into())
    })
}

/// A tick that spawns and releases 50,000 actors of a breed with so many ancestors.
fn spawn(depth: usize) -> Result<f64> {
    let chain = String::from_iter(
        (1..=depth).map(|at| format!("b{at} = {{ parent = 'b{}', Health.points.add = 1 }}\n", at - 1)),
    );
    let files = files([
        ("game.toml", "start = 'main'".into()),
        ("breeds/a.toml", format!("main.Main = {{}}\nb0 = {{ Health = {{}}, Loot = {{}}, Sprite = {{}} }}\n{chain}")),
        (
            "scripts/a.spell",
            format!(
                "{SCRIPT}\ncomponent Main {{ on tick {{ for _ in 0..50000 {{ spawn(\"b{depth}\").destroy() }} }} }}"
            ),
        ),
    ]);
    let mut game = RunningGame::new(Cartridge::load(&files).map_err(|errors| errors.to_string())?, 0)?;
    least(|| if game.step(&[]).has_fault() { Err("the game had a fault".into()) } else { Ok(()) })
}

fn main() -> Result<()> {
    let [few, many, shallow, deep] = [load(5_000)?, load(50_000)?, spawn(0)?, spawn(500)?];
    println!("| Work | Milliseconds | Ratio |\n|---|--:|--:|");
    println!("| Load 5,000 breeds | {few:.0} | |\n| Load 50,000 | {many:.0} | {:.1} |", many / few);
    println!("| Spawn and release 50,000 actors of a breed with no ancestors | {shallow:.1} | |");
    println!("| The same with 500 | {deep:.1} | {:.2} |", deep / shallow);
    Ok(())
}
