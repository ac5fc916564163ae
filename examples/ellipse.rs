//! A new shape, from outside the engine: it is measured, it collides and it is saved.
use std::f64::consts::PI;

use runewheel::{Assets, Component, Data, Error, Game, Shape, Vec2};

#[derive(Data, Default)]
struct Ellipse {
    radii: Vec2,
}

impl Shape for Ellipse {
    fn area(&self) -> f64 {
        PI * self.radii.element_product()
    }

    /// An ellipse is a stretched circle, so the direction is stretched too.
    fn furthest(&self, direction: Vec2) -> Vec2 {
        (direction * self.radii).normalize_or_zero() * self.radii
    }
}

impl Component for Ellipse {}

const BREEDS: &str = "
    pond = { Ellipse.radii = [40, 10], Collider = {} }
    stone = { Stone = {}, Collider.circle = 1 }";

const SCRIPT: &str = r#"
    component Stone {
        on start { actor.pos = vec2(32, -30) }
        on tick { actor.pos.y += 1 }
        on touch(other: Actor) {
            if let pond = other.get(Ellipse) { print("splash at {actor.pos}, in a pond of {pond.radii}") }
            actor.destroy()
        }
    }"#;

fn game() -> Game {
    let files =
        [("game.toml", "start = ['pond', 'stone']"), ("breeds/all.toml", BREEDS), ("scripts/all.spell", SCRIPT)];
    Game::new(Assets::inline(files)).shape::<Ellipse>()
}

pub(crate) fn story() -> Result<Vec<String>, Error> {
    let mut run = game().start(0)?;
    run.step(10)?;

    // The stone is still in the air. Another run takes over from a save.
    let mut later = game().start(0)?;
    later.load(&run.save())?;
    later.step(30)?;
    let pond: Option<Ellipse> = later.look(|view| view.get(view.every::<Ellipse>()[0]))?;
    Ok(pond.map(|pond| format!("the pond covers {:.1}", pond.area())).into_iter().chain(later.printed()).collect())
}

fn main() -> Result<(), Error> {
    story().map(|lines| println!("{}", lines.join("\n")))
}
