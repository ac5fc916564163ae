//! The `runewheel` command.

fn main() -> std::process::ExitCode {
    cfg_select! {
        target_family = "wasm" => runewheel::internal::engine(),
        _ => {
            use runewheel::internal::{main, template};

            main(|| [template!("games/starter"), template!("games/squadron"), template!("games/arena")])
        }
    }
}
