//! Rust and Spell on one actor. They share fields, send each other events, and the script calls a native.
use runewheel::{Actor, Canvas, Color, Component, Context, Data, Declaration, Game, View, embed, vec2};

const GRAVITY: f64 = 0.01;

#[derive(Data, Default)]
struct Rocket {
    thrust: f64,
    fuel: u32,
    is_burning: bool,
    speed: f64,
    /// Where the rocket's fall will end, while it falls.
    ground: Option<f64>,
}

/// An event that the script sends, as `drop_to(ground)`.
#[derive(Data)]
struct DropTo {
    ground: f64,
}

/// An event that the script handles, with `on landed(speed: float)`.
#[derive(Data)]
struct Landed {
    speed: f64,
}

impl Rocket {
    fn has_flame(&self) -> bool {
        self.is_burning && self.fuel > 0 && self.ground.is_some()
    }
}

impl Component for Rocket {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|rocket, _, DropTo { ground }| rocket.ground = Some(ground));
    }

    fn tick(&mut self, cx: &mut Context) {
        let Some(ground) = self.ground else { return };
        self.speed += GRAVITY;
        if self.has_flame() {
            self.speed -= self.thrust;
            self.fuel -= 1;
        }
        let pos = cx.pos(cx.me());
        cx.set_pos(cx.me(), pos.with_y(f64::min(pos.y + self.speed, ground)));
        if pos.y + self.speed >= ground {
            cx.send(cx.me(), Landed { speed: self.speed });
            (self.ground, self.speed) = (None, 0.0);
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        if self.has_flame() {
            let length = 6.0 + (canvas.tick() % 3) as f64;
            canvas.rect(canvas.pos(canvas.me()) + vec2(-1.0, 4.0), vec2(2.0, length), Color::hex(0xff9f43));
        }
    }
}

fn impact_speed(view: &View, actor: Actor) -> f64 {
    let Some(Rocket { speed, ground: Some(ground), .. }) = view.get(actor) else { return 0.0 };
    (speed * speed + 2.0 * GRAVITY * (ground - view.pos(actor).y)).sqrt()
}

pub(crate) fn game() -> Game {
    Game::new(embed!("examples/lander")).component::<Rocket>().event::<Landed>().native(
        "impact_speed(actor)",
        "How fast it will hit the ground if it burns no more.",
        impact_speed,
    )
}

fn main() -> std::process::ExitCode {
    game().run()
}
