//! The `runewheel` command. Built for a browser, it is the engine that plays packed games there.

use runewheel::embed;

fn main() -> std::process::ExitCode {
    runewheel::internal::main(|| [embed!("games/starter"), embed!("games/squadron"), embed!("games/arena")])
}
