//! Games from files in memory, played through the crate's API.

mod architecture;
mod arena;
mod art;
mod breeds;
mod camera;
mod content;
mod drawing;
mod edits;
mod faults;
mod forged;
mod graphics;
mod images;
mod interactive;
mod isometric;
mod jitter;
mod language;
mod lantern;
mod ldtk;
mod lights;
mod lock;
mod logged;
mod maps;
mod mods;
mod mover;
#[cfg(all(target_arch = "x86_64", not(target_vendor = "apple")))]
mod native_code;
mod network;
mod online;
mod order;
mod player_data;
mod players;
mod queries;
mod random_edits;
mod random_games;
mod resolver;
mod sandbox;
mod saves;
mod scaling;
mod schedules;
mod session;
mod solids;
mod spatial_index;
mod squadron;
mod state;
mod stored;
mod tables;
mod text;
mod tiled;
mod time;
mod touches;
mod translation;
mod ui;
mod updates;
mod views;
mod widgets;
mod world;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use runewheel_draw::markup::RichText;
use runewheel_draw::{DrawList, Pixmap, Primitive};
use runewheel_game::{Cartridge, Errors, Registry, RunningGame, Save};
use runewheel_session::{InputFile, Log, LogEntry, Session, SessionOptions, Start};
use runewheel_vm::compiled::Timing;
use runewheel_world::ui::{UiInput, UiKey};
use runewheel_world::{ActionId, Input, InputEvent, Rng};

use self::logged::LoggedGame;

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

/// A game with a clear screen of this size, whose one actor's `Main` has these handlers.
fn pictured(size: [u32; 2], breeds: &str, handlers: &str) -> Files {
    let manifest = format!("size = {size:?}\nbackground = '#00000000'\nstart = ['main']");
    files(&manifest, &format!("main.Main = {{}}\n{breeds}"), &format!("component Main {{\n{handlers}\n}}"))
}

/// A game of this repository.
fn shipped(folder: &str) -> Files {
    use runewheel_content::Files as _;
    let folder = runewheel_content::Folder([env!("CARGO_MANIFEST_DIR"), "../..", folder].iter().collect());
    let paths = runewheel_content::PARTS
        .iter()
        .chain(&["icon.png"])
        .flat_map(|&part| [part.into()].into_iter().chain(folder.list(part).unwrap()));
    Files(paths.filter_map(|path: String| Some((path.clone(), folder.read(&path).ok()?))).collect())
}

/// A game that holds every kind of state, and has a fault now and then.
fn menagerie() -> Files {
    shipped("crates/game/tests/stored/1/menagerie/game")
}

/// The input of a tick, in which some of the first `actions` go down or come up at random.
fn random_input(rng: &mut Rng, actions: u64) -> Input {
    let change = (rng.below(4) == 0).then(|| (ActionId(rng.below(actions) as u32), rng.below(2) == 0));
    change.into_iter().map(|(action, is_down)| InputEvent::button(action, is_down)).collect()
}

/// Random input of the first `actions`, and now and then a key, a tap or a word for the interface.
fn random_use(rng: &mut Rng, actions: u64) -> Input {
    let mut input = random_input(rng, actions);
    let at = [320, 240].map(|side| rng.below(side) as i16 >> rng.below(3));
    input.extend(match rng.below(24) {
        0..4 => UiKey::named(UiKey::NAMES[rng.below(UiKey::NAMES.len() as u64) as usize])
            .map(UiInput::Key)
            .map(InputEvent::Ui),
        4 => Some(InputEvent::Ui(UiInput::Press(at))),
        5 => Some(InputEvent::Ui(UiInput::Release(at))),
        6 => Some(InputEvent::Ui(UiInput::Wheel(at[0] % 2 == 0))),
        7 => Some(InputEvent::Text("한e\u{301}".into())),
        _ => None,
    });
    input
}

/// Lantern, with an actor that leads past the title and the opening.
fn lantern() -> Files {
    let skip =
        "var skipper = spawn(\"skipper\")\ncomponent Skipper { on start { wait(2); begin(); wait(4); scene = none } }";
    shipped("examples/lantern").with("breeds/skipper.toml", "skipper.Skipper = {}").with("scripts/skipper.spell", skip)
}

/// All that a game has said.
#[derive(Clone, Default)]
struct Reports(Rc<RefCell<Vec<LogEntry>>>);

impl Reports {
    fn listener(&self) -> impl Fn(LogEntry) + 'static {
        let heard = self.clone();
        move |report| heard.0.borrow_mut().push(report)
    }

    fn texts(&self, pick: impl Fn(LogEntry) -> Option<String>) -> Vec<String> {
        self.0.borrow().iter().cloned().filter_map(pick).collect()
    }

    fn printed(&self) -> String {
        self.texts(|report| if let LogEntry::Print(line) = report { Some(line) } else { None }).join(", ")
    }

    fn faults(&self) -> Vec<String> {
        self.texts(|report| if let LogEntry::Fault(text) = report { Some(text) } else { None })
    }

    fn caught(&self) -> Vec<String> {
        self.texts(|report| if let LogEntry::Caught(text) = report { Some(text) } else { None })
    }

    fn warnings(&self) -> Vec<String> {
        self.texts(|report| if let LogEntry::Warning(text) = report { Some(text) } else { None })
    }
}

#[track_caller]
fn assert_has(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} in\n{said}");
}

/// The letters that show of each text in a draw list, with ` / ` between the texts.
fn texts(frame: &DrawList) -> String {
    let texts =
        frame.primitives().filter_map(|shape| if let Primitive::Text(text, _) = shape { Some(text) } else { None });
    let shown = |text| {
        let text = RichText::parse(text);
        String::from_iter(text.runs(0..text.letters.len()).filter(|it| !it.1.is_hidden).map(|it| it.0))
    };
    texts.map(shown).collect::<Vec<_>>().join(" / ")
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

    /// Replaces a text, which must be there, in whichever files have it.
    #[track_caller]
    fn edited(&self, old: &str, new: &str) -> Self {
        let edit = |bytes: &Vec<u8>| str::from_utf8(bytes).map_or(bytes.clone(), |text| text.replace(old, new).into());
        let edited = Self(self.0.iter().map(|(path, bytes)| (path.clone(), edit(bytes))).collect());
        assert!(edited.0 != self.0, "no file has {old:?}");
        edited
    }

    fn session(&self, start: Start, options: SessionOptions) -> (Session, Reports) {
        self.session_with(Timing::Background, start, options)
    }

    fn session_with(&self, timing: Timing, start: Start, options: SessionOptions) -> (Session, Reports) {
        let reports = Reports::default();
        (Session::new(self.compiled(Some(timing)), start, options, reports.listener()).unwrap(), reports)
    }

    /// Goes on from a save file.
    fn resume(&self, bytes: &[u8]) -> Result<Run, String> {
        let reports = Reports::default();
        let start = Start::Save(Save::from_bytes(bytes)?.into());
        let session = Session::new(self.load().unwrap(), start, SessionOptions::default(), reports.listener());
        let Session { game, log, .. } = session.map_err(|cause| format!("{cause:?}"))?;
        Ok(Run { game: LoggedGame::new(game, log), reports, input: InputFile::default() })
    }

    fn load(&self) -> Result<Rc<Cartridge>, Errors> {
        self.load_with(Registry::default())
    }

    /// Loads the game, whose scripts become native code at some time or never.
    fn compiled(&self, timing: Option<Timing>) -> Rc<Cartridge> {
        let registry = Registry::default();
        registry.set_timing(timing);
        self.load_with(registry).unwrap()
    }

    fn load_with(&self, registry: Registry) -> Result<Rc<Cartridge>, Errors> {
        let mut mods = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (path, bytes) in &self.0 {
            if let Some((place, path)) = path.strip_prefix("mods/").and_then(|path| path.split_once('/')) {
                mods.entry(place).or_default().insert(path.to_owned(), bytes.clone());
            }
        }
        let mods: Vec<_> = mods.into_values().map(|files| Ok(Box::new(files) as _)).collect();
        Cartridge::load_with_tests(&self.0, &mods, &Rc::new(registry))
    }

    /// Asserts that the game does not load, and that its errors have each of `parts`.
    #[track_caller]
    fn is_refused(&self, parts: &[&str]) {
        let Err(errors) = self.load() else { panic!("it loads, in spite of {parts:?}") };
        assert_has(&errors.to_string(), parts);
    }

    /// Asserts that the game loads, and that its warnings have each of `parts`.
    #[track_caller]
    fn warns(&self, parts: &[&str]) {
        assert_has(&self.load().unwrap().warning_reports().join("\n"), parts);
    }

    /// Adds a mod. Mods are given in the order of their names.
    fn with_mod(self, name: &str, manifest: &str, breeds: &str, script: &str) -> Self {
        self.with(&format!("mods/{name}/mod.toml"), format!("name = '{name}'\n{manifest}"))
            .with(&format!("mods/{name}/breeds/{name}.toml"), breeds)
            .with(&format!("mods/{name}/scripts/{name}.spell"), script)
    }

    fn start(&self, seed: u64) -> Run {
        let reports = Reports::default();
        let game =
            LoggedGame::new(RunningGame::new(self.load().unwrap(), seed).unwrap(), Log::new(true, reports.listener()));
        Run { game, reports, input: InputFile::default() }
    }

    fn run(&self, ticks: u64) -> Run {
        self.start(0).ticks(ticks)
    }

    /// The screen after the first tick. The game must not fault, and drawing must not change its hash.
    #[track_caller]
    fn picture(&self) -> Pixmap {
        let mut run = self.run(1);
        let (hash, picture) = (run.game.hash(), run.picture());
        assert_eq!((run.faults().join("\n"), run.game.hash()), (String::new(), hash));
        picture
    }

    /// The [`picture`](Self::picture) as text, with a space between the rows.
    #[track_caller]
    fn rows(&self) -> String {
        self.picture().to_ascii().trim().replace('\n', " ")
    }

    /// What the game prints, with `, ` between the lines. It must not fault.
    #[track_caller]
    fn prints(&self, ticks: u64) -> String {
        let run = self.run(ticks);
        assert_eq!(run.faults().join("\n"), "");
        run.printed()
    }
}

struct Run {
    game: LoggedGame,
    reports: Reports,
    input: InputFile,
}

impl Run {
    fn input(mut self, lines: &str) -> Self {
        self.input = InputFile::read("input", lines.as_bytes(), self.game.cartridge()).unwrap();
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

    fn texts(&mut self) -> String {
        texts(self.game.draw(1.0))
    }

    fn picture(&mut self) -> Pixmap {
        Pixmap::from_png(&self.game.screenshot()).unwrap()
    }

    fn saved(&self) -> Vec<u8> {
        self.game.save().to_bytes()
    }

    /// Presses and releases `actions` at random for that many ticks.
    fn mash(mut self, actions: &[&str], seed: u64, ticks: u64) -> Self {
        let mut rng = Rng::new(seed);
        let start = self.game.tick();
        let lines = (start + 1..start + ticks).step_by(5).map(|tick| {
            let verb = ["press", "release"][rng.below(2) as usize];
            let action = actions[rng.below(actions.len() as u64) as usize];
            format!("{tick} {verb} {action}\n")
        });
        self = self.input(&lines.collect::<String>());
        self.ticks(ticks)
    }

    fn printed(&self) -> String {
        self.reports.printed()
    }

    fn faults(&self) -> Vec<String> {
        self.reports.faults()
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
