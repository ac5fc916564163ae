//! The engine that plays packed games. It has none of the `runewheel` command's tools or templates.

fn main() -> std::process::ExitCode {
    runewheel::internal::engine()
}
