//! The `runewheel` command.

fn main() -> std::process::ExitCode {
    runewheel::internal::main()
}
