//! Blocks, a game of falling blocks. [`rules`] knows nothing of the engine, and the rest puts it on a screen.

mod effects;
mod keyboard;
mod picture;
mod play;
pub mod rules;
mod size;

use runewheel::{Game, embed};

pub use self::play::Blocks;
use self::size::SizeFlag;

/// The whole game, ready to run.
pub fn game() -> Game {
    let help = "The board's columns and rows, from 4x1 to 100x100";
    Game::new(embed!("assets")).component::<Blocks>().component::<effects::Flash>().flag(
        "--size WxH",
        help,
        SizeFlag::default(),
    )
}
