//! The command line: what each command takes, and the small ones in full.

mod check;
mod files;
mod fmt;
mod lock;
mod new;
mod output;
pub(crate) mod own;
mod pack;
mod run;
mod serve;
mod source;
mod test;
mod toolbox;
#[cfg_attr(feature = "tools", path = "cli/tools/mod.rs")]
#[cfg_attr(not(feature = "tools"), path = "cli/tools/absent.rs")]
mod tools;
mod view;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use clap::{CommandFactory, Parser, Subcommand};
use runewheel_content::{Breed, Manifest, Pack};
use runewheel_game::Cartridge;
use runewheel_lang::Diagnostic;
use runewheel_platform::run_main;
use runewheel_session::{Session, SessionOptions, Start};
use runewheel_vm::compiled::Timing;

use self::files::{FileKind, is_same_file, read, write};
use self::output::{CliResult, Failure, say, say_json};
use self::source::{GameSource, Named, own_pack};
use self::toolbox::Servers;
use crate::Assets;

const EXIT_CODES: &str = "Exits with 0 on success, 1 for bad content or a fault, and 2 for bad usage.";

const EXAMPLES: &str = "Examples:
  runewheel new pond                      Start a game in the folder `pond`
  runewheel run pond                      Play it. Edits to its files show at once
  runewheel test pond                     Run its tests
  runewheel pack pond -o pond-game        Make one program to give to players
  runewheel pack pond -o site --web       Make a folder to put on a website
  runewheel pack pond -o pond.zip --target windows
                                          Make a zip for another system, ready for itch.io";

const RUN_EXAMPLES: &str = "Examples:
  runewheel run pond --terminal
  runewheel run pond --record bug.replay
  runewheel run pond --headless --replay bug.replay --screenshot bug.png";

const SERVE_EXAMPLES: &str = "Examples:
  runewheel serve pond                    Host a match that only this machine can join
  runewheel serve pond --bind 0.0.0.0     Host a match for friends on other machines
  runewheel run pond --join LINK          Join it. So does opening the link in a browser";

const COMPLETIONS_EXAMPLES: &str = "Examples:
  runewheel completions bash > ~/.local/share/bash-completion/completions/runewheel
  runewheel completions fish > ~/.config/fish/completions/runewheel.fish
  echo 'source <(runewheel completions zsh)' >> ~/.zshrc
  echo 'eval (runewheel completions elvish | slurp)' >> ~/.config/elvish/rc.elv
  runewheel completions powershell >> $PROFILE";

/// An engine for 2D and isometric games, in which the whole running game is a value.
#[derive(Parser)]
#[command(version, after_help = format!("{EXAMPLES}\n\n{EXIT_CODES}"))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a game in a new folder. It already plays, and has tests
    New(new::Options),
    /// Play a game in a window, in the terminal or headless
    #[command(after_help = RUN_EXAMPLES)]
    Run {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: Box<run::Options>,
    },
    /// Host online matches of a game. The first line that it prints is the invitation link
    #[command(after_help = SERVE_EXAMPLES)]
    Serve {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: serve::Options,
    },
    /// List every error in a game, and every edit that would harm its players' saves, without running it
    Check {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: check::Options,
    },
    /// Run a game's `test` blocks, each on a fresh headless game
    Test {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: test::Options,
    },
    /// Lay out a game's scripts in the one style
    Fmt(fmt::Options),
    /// Serve an editor as its language server, on standard input and output
    Lsp,
    /// Serve an editor as its debug adapter, on standard input and output
    Dap,
    /// Export a game as a program for this system or another or, with `--web`, as a folder for a website
    Pack {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: pack::Options,
    },
    /// Build the engine for browsers, which `pack --web` needs. It takes Rust. A release archive has it built
    BuildWeb(pack::BuildOptions),
    /// Build the engine for a system, which `pack --target` needs. It takes Rust. A release archive has it built
    BuildEngine {
        /// The system to build for
        #[arg(long, value_name = "SYSTEM")]
        target: pack::Target,
        #[command(flatten)]
        options: pack::BuildOptions,
    },
    /// Show the family tree of a game's breeds, or where each value of one comes from
    Breeds {
        #[command(flatten)]
        game: Named,
        #[command(flatten)]
        options: BreedsOptions,
    },
    /// Show an image, an Aseprite file, a map, a font or a sound as the engine sees it
    View(view::Options),
    /// Run the `fn main()` of one file of Spell source or bytecode
    Script {
        /// The script
        file: PathBuf,
        /// Fault after this much work. A simple instruction costs 1
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
        fuel: Option<u64>,
        #[command(flatten)]
        interpret: Interpret,
    },
    /// Turn one file of Spell source into bytecode
    Compile {
        /// The source
        file: PathBuf,
        /// Where to write the bytecode
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// List the bytecode of one file of Spell source or bytecode
    Disasm {
        /// The script
        file: PathBuf,
    },
    /// Print the script that makes a shell complete these commands
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
struct Lag {
    /// Learn each input this many milliseconds late, so that the game mispredicts and rolls back as it does online
    #[arg(id = "lag", long, value_name = "MS", value_parser = clap::value_parser!(u32).range(..=2000))]
    milliseconds: Option<u32>,
}

#[derive(clap::Args)]
struct Interpret {
    /// Run every script in the interpreter, and compile none to native code. The results are the same
    #[arg(id = "interpret", long)]
    is_wanted: bool,
}

impl Interpret {
    /// When scripts are compiled, if the flag lets them be.
    fn or(&self, timing: Timing) -> Option<Timing> {
        (!self.is_wanted).then_some(timing)
    }
}

#[derive(clap::Args)]
struct BreedsOptions {
    /// The breed to explain
    breed: Option<String>,
    /// Print every field of every component as JSON
    #[arg(long)]
    json: bool,
}

/// The `runewheel` command. `templates` gives the starter, Squadron and Arena, which only this command holds.
pub fn main(templates: fn() -> [Assets; 3]) -> ExitCode {
    run_main(|| own_pack().map_or_else(|| command(templates), play_packed))
}

/// The `main` of the engine, which plays the game that it has been packed with.
pub fn engine() -> ExitCode {
    let empty = || Err(Failure::error("this program holds no game; get a new copy of it"));
    run_main(|| play_packed(own_pack().unwrap_or_else(empty)))
}

fn play_packed(pack: CliResult<Pack>) -> ExitCode {
    own::play_packed(GameSource::new(Assets::folder("")), pack)
}

fn command(templates: fn() -> [Assets; 3]) -> ExitCode {
    let find = |game: &Named| game.find().map_err(Failure::from);
    let load = |game: &Named| find(game)?.load();
    let outcome = match Arguments::parse().command {
        Command::New(options) => new::new(&options, templates()),
        Command::Run { game, options } => {
            find(&game).and_then(|game| run::run(&GameSource { tools: tools::ALL, ..game }, &options, [].into(), None))
        }
        Command::Serve { game, options } => {
            find(&game).and_then(|game| serve::serve(&game, &options, [].into(), pack::server_site))
        }
        Command::Check { game, options } => check::check(game.find(), Some(&game.game), &options),
        Command::Test { game, options } => find(&game).and_then(|game| test::test(&game, &options)),
        Command::Fmt(options) => fmt::fmt(&options),
        Command::Lsp => Servers::of(tools::ALL).and_then(|it| (it.lsp)(None)),
        Command::Dap => Servers::of(tools::ALL).and_then(|it| (it.dap)(None)),
        Command::Pack { game, options } => find(&game).and_then(|game| pack::pack(&game, &options)),
        Command::BuildWeb(options) => pack::build_engine(pack::Target::Web, &options),
        Command::BuildEngine { target, options } => pack::build_engine(target, &options),
        Command::Breeds { game, options } => load(&game).and_then(|game| breeds(&game, &options)),
        Command::View(options) => view::view(&options),
        Command::Script { file, fuel, interpret } => {
            load_script(&file, fuel, interpret.or(Timing::Blocking)).and_then(run_script)
        }
        Command::Compile { file, output } => compile(&file, &output),
        Command::Disasm { file } => inspect(&file).map(|script| say(script.program.disassemble().trim_end())),
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> CliResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "runewheel", &mut script);
    say(String::from_utf8(script).map_err(Failure::error)?.trim_end());
    Ok(())
}

fn load_script(path: &Path, fuel: Option<u64>, timing: Option<Timing>) -> CliResult<Rc<Cartridge>> {
    Ok(Cartridge::script(&path.display().to_string(), &read(path)?, fuel, timing)?)
}

/// Loads a script that is not going to run. Working out its constants gets a game's fuel and no more.
fn inspect(path: &Path) -> CliResult<Rc<Cartridge>> {
    load_script(path, Some(Manifest::default().limits.tick_fuel), None)
}

fn run_script(script: Rc<Cartridge>) -> CliResult {
    let started = Session::new(script, Start::Seed(0), SessionOptions::default(), output::report);
    let mut session = started.map_err(|cause| Failure::Content(cause.into_text()))?;
    session.run_main().map_err(Failure::error)?;
    if session.log.has_faulted() { Err(Failure::Reported) } else { Ok(()) }
}

fn compile(file: &Path, output: &Path) -> CliResult {
    let bytecode = inspect(file)?.program.module().to_bytes();
    if is_same_file(file, output) {
        return Err(Failure::Usage("the bytecode would overwrite its source; give `-o` another name".into()));
    }
    FileKind::Bytecode.check_replaceable("-o", output)?;
    write(output, &bytecode)
}

fn breeds(game: &Cartridge, options: &BreedsOptions) -> CliResult {
    let only = options.breed.as_deref();
    let listed = game.breeds.iter().filter(|breed| breed.name != Breed::OF_MAPS);
    let chosen: Vec<_> = listed.clone().filter(|breed| only.is_none_or(|name| breed.name == name)).collect();
    if let (Some(name), []) = (only, &chosen[..]) {
        let names = listed.map(|breed| &breed.name);
        return Err(Diagnostic::new(None, format!("there is no breed `{name}`")).suggest_or_list(name, names).into());
    } else if options.json {
        say_json(&Breed::to_json(chosen, &game.program));
        return Ok(());
    }
    let lines = if only.is_some() { game.explainer().provenance(chosen[0]) } else { game.explainer().tree() };
    for line in &lines {
        say(line);
    }
    Ok(())
}
