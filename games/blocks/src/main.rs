//! Plays Blocks.

fn main() -> std::process::ExitCode {
    blocks::game().run()
}
