//! Games from files in memory, played through the crate's API.

mod breeds;
mod content;
mod drawing;
mod lantern;
mod order;
mod sandbox;
mod squadron;
mod state;
mod world;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_game::{Cartridge, Errors, Game, InputFile, Report};

/// A game's files.
#[derive(Clone)]
struct Files(BTreeMap<String, Vec<u8>>);

fn files(manifest: &str, breeds: &str, script: &str) -> Files {
    Files(BTreeMap::new()).with("game.toml", manifest).with("breeds/all.toml", breeds).with("scripts/all.spell", script)
}

/// A game in which one actor has the component `Main`.
fn with_main(breeds: &str, script: &str) -> Files {
    let manifest = "start = ['main']\ngroups = ['first', 'second']\n[input]\nfire = 'Space'";
    files(manifest, &format!("main.Main = {{}}\n{breeds}"), script)
}

/// A game of this repository.
fn shipped(folder: &str) -> Files {
    use runewheel_content::Files as _;
    let folder = runewheel_content::Folder([env!("CARGO_MANIFEST_DIR"), "../..", folder].iter().collect());
    Files(folder.list("").unwrap().into_iter().map(|path| (path.clone(), folder.read(&path).unwrap())).collect())
}

impl Files {
    /// Adds an actor whose component has these handlers.
    fn spied(self, handlers: &str) -> Self {
        let spy = format!("var spy = spawn(\"spy\")\ncomponent Spy {{\n{handlers}\n}}");
        self.with("breeds/spy.toml", "spy.Spy = {}").with("scripts/spy.spell", spy)
    }

    fn with(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.0.insert(path.into(), contents.as_ref().into());
        self
    }

    /// Adds lines to the manifest.
    fn and_manifest(mut self, lines: &str) -> Self {
        self.0.get_mut("game.toml").unwrap().extend(format!("\n{lines}").bytes());
        self
    }

    fn load(&self) -> Result<Rc<Cartridge>, Errors> {
        Cartridge::load(&self.0)
    }

    fn start(&self, seed: u64) -> Run {
        let reports = Rc::new(RefCell::new(Vec::new()));
        let heard = Rc::clone(&reports);
        let game = Game::new(self.load().unwrap(), seed, move |report| heard.borrow_mut().push(report));
        Run { game: game.unwrap(), reports, input: InputFile::default() }
    }

    fn run(&self, ticks: u64) -> Run {
        self.start(0).ticks(ticks)
    }

    /// What it prints, with `, ` between the lines. It must not fault.
    #[track_caller]
    fn prints(&self, ticks: u64) -> String {
        let run = self.run(ticks);
        assert_eq!(run.faults().join("\n"), "");
        run.printed()
    }
}

struct Run {
    game: Game,
    reports: Rc<RefCell<Vec<Report>>>,
    input: InputFile,
}

impl Run {
    fn input(mut self, lines: &str) -> Self {
        self.input = InputFile::read("input", lines.as_bytes(), &self.game.cartridge().manifest).unwrap();
        self
    }

    fn ticks(mut self, count: u64) -> Self {
        for _ in 0..count {
            self.game.step(&self.input.at(self.game.tick() + 1));
        }
        self
    }

    /// Taps an action, and lets that many ticks pass.
    fn tap(self, action: &str, ticks: u64) -> Self {
        let next = self.game.tick() + 1;
        self.input(&format!("{next} press {action}\n{next} release {action}")).ticks(ticks)
    }

    /// The texts in the picture, with ` / ` between them.
    fn texts(&mut self) -> String {
        let shapes = self.game.draw(1.0).shapes();
        let texts =
            shapes.filter_map(|shape| if let runewheel_draw::Shape::Text(text, _) = shape { Some(text) } else { None });
        texts.collect::<Vec<_>>().join(" / ")
    }

    /// Presses and releases `actions` at random for that many ticks.
    fn mash(mut self, actions: &[&str], seed: u64, ticks: u64) -> Self {
        let (mut chance, start) = (runewheel_world::Chance::new(seed), self.game.tick());
        let lines = (start + 1..start + ticks).step_by(5).map(|tick| {
            let (verb, action) =
                (["press", "release"][chance.below(2) as usize], actions[chance.below(actions.len() as u64) as usize]);
            format!("{tick} {verb} {action}\n")
        });
        self = self.input(&lines.collect::<String>());
        self.ticks(ticks)
    }

    fn printed(&self) -> String {
        let reports = self.reports.borrow();
        let lines =
            reports.iter().filter_map(|report| if let Report::Print(line) = report { Some(&**line) } else { None });
        lines.collect::<Vec<_>>().join(", ")
    }

    fn faults(&self) -> Vec<String> {
        let reports = self.reports.borrow();
        reports
            .iter()
            .filter_map(|report| if let Report::Fault(text) = report { Some(text.clone()) } else { None })
            .collect()
    }

    /// Asserts that there was one fault, and that its report has each of `parts`.
    #[track_caller]
    fn assert_fault(&self, parts: &[&str]) {
        let faults = self.faults();
        assert!(
            faults.len() == 1 && parts.iter().all(|part| faults[0].contains(part)),
            "{parts:?} in\n{}",
            faults.join("\n")
        );
    }
}
