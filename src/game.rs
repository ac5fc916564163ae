//! A game that is a Rust program: what it is made of, and the two ways to start it.

use std::env;
use std::fmt::Display;
use std::process::ExitCode;
use std::str::FromStr;
use std::time::UNIX_EPOCH;

use runewheel_game::{Cartridge, Flag, NativeCodePolicy, Registry};

use crate::{Assets, Component, Error, Native, Record, Run, Shape};

/// A game's files, with the Rust types and functions that they can name.
///
/// ```
/// use runewheel::{Assets, Component, Context, Data, Game};
///
/// #[derive(Data, Default)]
/// struct Counter {
///     count: i64,
/// }
///
/// impl Component for Counter {
///     fn tick(&mut self, _: &mut Context) {
///         self.count += 1;
///     }
/// }
///
/// let files = [("game.toml", "start = ['clock']"), ("breeds/clock.toml", "clock.Counter.count = 100")];
/// let game = Game::new(Assets::inline(files)).component::<Counter>();
///
/// // A program would end with `game.run()`. A test plays it tick by tick.
/// let mut run = game.start(0)?;
/// run.step(20)?;
/// let counter = run.look(|view| view.get::<Counter>(view.every::<Counter>()[0]))?;
/// assert_eq!(counter.unwrap().count, 120);
/// # Ok::<(), runewheel::Error>(())
/// ```
#[must_use = "a game does nothing until it is run or started"]
pub struct Game {
    pub(crate) assets: Assets,
    pub(crate) registry: Registry,
}

impl Game {
    /// A game of these files, to which nothing has been added yet.
    pub fn new(assets: Assets) -> Self {
        let built = env::current_exe().and_then(|program| program.metadata()?.modified()).unwrap_or(UNIX_EPOCH);
        let build = built.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        Self { assets, registry: Registry::of_program(build) }
    }

    /// Adds a component, with the siblings and events that it [declares](Component::declare).
    pub fn component<T: Component>(mut self) -> Self {
        self.registry.component::<T>();
        self
    }

    /// Adds an event that no Rust component handles. Scripts know `PlayerHit` as `player_hit`.
    pub fn event<T: Record>(mut self) -> Self {
        self.registry.event::<T>();
        self
    }

    /// Adds a component that is a shape. An actor that has it and a [`Collider`](crate::Collider) collides as that shape.
    pub fn shape<T: Component + Shape>(mut self) -> Self {
        self.registry.shape::<T>();
        self
    }

    /// Adds a function for scripts. `usage` names it and its parameters; their types are the closure's.
    ///
    /// ```
    /// # use runewheel::{Assets, Context, Game, Vec2};
    /// # let game = Game::new(Assets::inline([("game.toml", "")]));
    /// let game = game
    ///     .native("shout(words)", "The words in capitals.", |words: String| words.to_uppercase())
    ///     .native("nudge(step)", "Moves the caller.", |cx: &mut Context, step: Vec2| cx.move_by(cx.me(), step));
    /// ```
    pub fn native<Marker>(mut self, usage: &str, doc: &str, body: impl Native<Marker>) -> Self {
        self.registry.native(usage, doc, body);
        self
    }

    /// Lets mods' scripts become native code, as the game's own do. Otherwise only the interpreter runs them.
    ///
    /// Their results and limits stay the same. But a flaw in the compiler would then be open to whoever writes a mod.
    pub fn trust_mods(self) -> Self {
        self.registry.native_code.update(|policy| NativeCodePolicy { trusts_mods: true, ..policy });
        self
    }

    /// Adds a flag that takes a value. `usage` is as in `"--size WxH"`.
    ///
    /// A value that `T` refuses is a usage error. Saves and replays keep the values, and [`View::flag`](crate::View::flag)
    /// gives them. Adding a flag again replaces it, which is how a test gives one another value.
    pub fn flag<T: FromStr<Err: Display> + Display>(self, usage: &str, help: &str, default: T) -> Self {
        let (name, value_name) = usage.split_once([' ', '=']).unwrap_or((usage, "VALUE"));
        self.add_flag(name, Some(value_name), help, default)
    }

    /// Adds a flag that takes no value, as in `"--hard"`. It is a `bool`, which is true if it is given.
    pub fn switch(self, name: &str, help: &str) -> Self {
        self.add_flag(name, None, help, false)
    }

    fn add_flag<T>(mut self, name: &str, value_name: Option<&str>, help: &str, default: T) -> Self
    where
        T: FromStr<Err: Display> + Display,
    {
        let name = name.trim_start_matches('-').to_owned();
        let value_name = value_name.map(String::from);
        let parse = |text: &str| text.parse::<T>().map(|value| value.to_string()).map_err(|error| error.to_string());
        self.registry.flags.retain(|flag| flag.name != name);
        self.registry.flags.push(Flag { name, value_name, help: help.into(), default: default.to_string(), parse });
        self
    }

    /// Does what the command line says, and gives the code for `main` to return.
    ///
    /// The program takes every flag of `runewheel run`, and has the commands `check`, `test`, `breeds`, `serve` and `pack`.
    #[must_use = "return it from `main`, or the program reports success whatever has happened"]
    pub fn run(self) -> ExitCode {
        cfg_select! {
            target_family = "wasm" => crate::web::play(self.registry),
            _ => crate::cli::own::main(self.into()),
        }
    }

    /// Starts the game headless with a random seed, for the caller to play. The player's data and mods are left alone.
    pub fn start(self, seed: u64) -> Result<Run, Error> {
        let cartridge = Cartridge::load_with(self.assets.files(), &[], &self.registry.into());
        Run::new(cartridge.map_err(Error::reported)?, seed)
    }
}
