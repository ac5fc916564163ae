//! The command line of a game that is a program of its own: one in Rust, or one that has been packed.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use runewheel_content::{Manifest, Pack, Reader};
use runewheel_game::Flag;
use runewheel_platform::run_main;

use super::output::{CliResult, Failure, say};
use super::pack::NOTICES;
use super::source::{Mods, own_pack};
use super::{BreedsOptions, EXIT_CODES, GameSource, Servers, breeds, check, pack, run, serve, test, tools};

const NO_PAGE: &str = "this program holds none; a site that is packed from the same game joins with `?join=LINK`";

pub(super) type Values = BTreeMap<String, String>;

/// Plays the game in a window, in the terminal or headless.
#[derive(Parser)]
#[command(after_help = EXIT_CODES, args_conflicts_with_subcommands = true, mut_arg("paths", |it| it.global(true)))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: run::Options,
    #[command(flatten)]
    mods: Mods,
    /// Print the game's title and version
    #[arg(long, short = 'V')]
    version: bool,
    /// Print the licence notices of all that is in this program
    #[arg(long)]
    licenses: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Host online matches of the game. The first line that it prints is the invitation link
    Serve(serve::Options),
    /// List every error in the game's files, without running it
    Check(check::Options),
    /// Run the game's `test` blocks, each on a fresh headless game
    Test(test::Options),
    /// Show the family tree of the game's breeds, or where each value of one comes from
    Breeds(BreedsOptions),
    /// Write a program for the game's players or, with `--web`, a folder for a website
    Pack(pack::Options),
    /// Serve an editor as its language server, which knows the game's Rust components
    Lsp,
    /// Serve an editor as its debug adapter
    Dap,
}

/// The id that clap knows a game's flag by. No flag of the engine's can have it.
fn id(flag: &Flag) -> String {
    format!("--{}", flag.name)
}

/// Adds a game's flag. It takes its name from the engine's, so that one which a later release adds breaks nothing.
fn add(command: clap::Command, flag: &Flag) -> clap::Command {
    let yield_name = |other: Arg| match other.get_long() {
        Some(name) if name == flag.name => other.long(format!("engine-{}", flag.name)),
        _ => other,
    };
    let own = Arg::new(id(flag)).long(&flag.name).help(&flag.help).help_heading("This game's options");
    let own = match &flag.value_name {
        Some(name) => own.value_name(name).default_value(&flag.default).allow_negative_numbers(true),
        None => own.action(ArgAction::SetTrue),
    };
    command.mut_args(yield_name).arg(own.value_parser(flag.parse))
}

/// The arguments, and the values that they give to the game's own flags.
fn parse(game: &GameSource, words: impl Iterator<Item = OsString>) -> clap::error::Result<(Arguments, Values)> {
    let hide = |command: clap::Command, name| command.mut_subcommand(name, |it| it.hide(game.packed.is_some()));
    let command = ["pack", "lsp", "dap"].into_iter().fold(Arguments::command(), hide);
    let flags = &game.registry.flags;
    let command = command.mut_subcommand("serve", |it| flags.iter().fold(it, add));
    let matches = flags.iter().fold(command, add).try_get_matches_from(words)?;
    let own = matches.subcommand_matches("serve").unwrap_or(&matches);
    let given = flags.iter().filter(|flag| own.value_source(&id(flag)) == Some(ValueSource::CommandLine));
    let values = given.filter_map(|flag| Some((flag.name.clone(), own.get_one::<String>(&id(flag))?.clone())));
    Ok((Arguments::from_arg_matches(&matches)?, values.collect()))
}

/// The flags of `run` among some words, and the values that those give to the game's own. The game gets their mods.
#[cfg(feature = "tools")]
pub(super) fn parse_run(
    game: &mut GameSource,
    words: impl Iterator<Item = OsString>,
) -> clap::error::Result<(run::Options, Values)> {
    let (Arguments { options, mods, .. }, flags) = parse(game, words)?;
    game.mods.extend(mods.paths);
    Ok((options, flags))
}

/// The `main` of a game in Rust.
pub(crate) fn main(game: GameSource) -> ExitCode {
    run_main(|| match own_pack() {
        Some(pack) => play_packed(game, pack),
        None => play(GameSource { tools: tools::OF_OWN_PROGRAM, ..game }, NOTICES, pack::pack),
    })
}

/// Plays a packed game. It never names the real `pack`, so an engine that only plays is linked without that.
pub(super) fn play_packed(game: GameSource, pack: CliResult<Pack>) -> ExitCode {
    pack.map_or_else(Failure::report, |mut pack| {
        let notices = std::mem::take(&mut pack.notices);
        play(game.unpack(pack), &notices, |_, _| Err(Failure::Usage("this game has been packed already".into())))
    })
}

fn play(mut game: GameSource, notices: &str, pack: fn(&GameSource, &pack::Options) -> CliResult) -> ExitCode {
    let (arguments, flags) = parse(&game, env::args_os()).unwrap_or_else(|error| error.exit());
    game.mods.clone_from(&arguments.mods.paths);
    let outcome = match &arguments.command {
        None if arguments.version => version(&game),
        None if arguments.licenses => {
            say(notices.trim_end());
            Ok(())
        }
        None => run::run(&game, &arguments.options, flags, None),
        Some(Command::Lsp) => Servers::of(game.tools).and_then(|it| (it.lsp)(Some(&game))),
        Some(Command::Dap) => Servers::of(game.tools).and_then(|it| (it.dap)(Some(&game))),
        Some(Command::Check(options)) => check::check(Ok(game.clone()), None, options),
        Some(Command::Serve(options)) => serve::serve(&game, options, flags, |_| Err(NO_PAGE.into())),
        Some(Command::Test(options)) => test::test(&game, options),
        Some(Command::Breeds(options)) => game.load().and_then(|game| breeds(&game, options)),
        Some(Command::Pack(options)) => pack(&game, options),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn version(game: &GameSource) -> CliResult {
    let mut reader = Reader::new(game.assets.files());
    let Some(Manifest { title, version, .. }) = Manifest::read(&mut reader) else {
        return Err(Failure::errors(&reader.errors.into_sorted(), &reader.sources));
    };
    say(&format!("{} (Runewheel {})", format!("{title} {version}").trim_end(), env!("CARGO_PKG_VERSION")));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Assets, Game};

    fn values(line: &str) -> Result<String, i32> {
        let game = Game::new(Assets::folder("")).switch("--hard", "").flag("--seed WORD", "", String::new());
        let parsed = parse(&game.flag("--tilt=N", "", 0i8).into(), line.split(' ').map(OsString::from));
        parsed.map(|(_, values)| format!("{values:?}")).map_err(|error| error.exit_code())
    }

    #[test]
    fn a_flag_is_checked_and_kept_in_one_spelling() {
        assert_eq!(values("game --ticks 3"), Ok("{}".into()));
        assert_eq!(values("game --hard --tilt -007"), Ok(r#"{"hard": "true", "tilt": "-7"}"#.into()));
        assert_eq!(values("game --tilt 200"), Err(2));
    }

    #[test]
    fn a_games_flag_wins_over_the_engines() {
        assert_eq!(values("game --seed acorn --engine-seed 3"), Ok(r#"{"seed": "acorn"}"#.into()));
    }
}
