//! A whole brick-breaker. Like any game, it can be saved (F5), loaded (F9) and rewound (F7).
use runewheel::{Actor, Align, Canvas, Collider, Color, Component, Context, Data, Declaration, Game, Vec2};
use runewheel::{embed, vec2};

const ROWS: [u32; 6] = [0xff5d73, 0xff9f43, 0xffd23f, 0x5ce08a, 0x4cc9f0, 0xb18cff];

/// Keeps the score, and sets up each wall and each ball.
#[derive(Data, Default)]
struct Court {
    score: i64,
    lives: u8,
    wall: u32,
    ball: Option<Actor>,
}

#[derive(Data)]
struct BrickBroken;

impl Component for Court {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|court, _, BrickBroken| court.score += 10).on_press("serve", Self::serve);
    }

    fn tick(&mut self, cx: &mut Context) {
        self.lives -= u8::from(self.ball.take_if(|ball| !cx.is_alive(*ball)).is_some());
        if cx.group("brick").is_empty() {
            self.wall += 1;
            if let Some(ball) = self.ball.take() {
                cx.destroy(ball);
            }
            for (row, column) in (0..ROWS.len()).flat_map(|row| (0..10).map(move |column| (row, column))) {
                let brick = cx.spawn("brick", vec2(16.0 + 32.0 * column as f64, 45.0 + 10.0 * row as f64));
                cx.add(brick, Slab { color: Color::hex(ROWS[row]) });
            }
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        let lives = "♥".repeat(self.lives.into());
        canvas.text(&format!("SCORE {:05}  WALL {}  {lives}", self.score, self.wall), vec2(4.0, 1.0), Color::WHITE);
        if self.ball.is_none() {
            let message = if self.lives == 0 { "SPACE FOR A NEW GAME" } else { "SPACE TO SERVE" };
            canvas.set_text_align(Align::Center);
            canvas.text(message, vec2(160.0, 150.0), Color::WHITE);
        }
    }
}

impl Court {
    fn serve(&mut self, cx: &mut Context) {
        if self.lives == 0 {
            *self = Self { lives: 3, ..Self::default() };
            for brick in cx.group("brick") {
                cx.destroy(brick);
            }
        } else if self.ball.is_none() {
            let ball = cx.spawn("ball", cx.pos(cx.every::<Paddle>()[0]) - vec2(0.0, 8.0));
            let speed = f64::min(2.0 + 0.4 * f64::from(self.wall), 5.0);
            let velocity = vec2(cx.random(-0.6..0.6), -1.0).normalize() * speed;
            cx.add(ball, Ball { velocity });
            self.ball = Some(ball);
        }
    }
}

#[derive(Data, Default)]
struct Paddle {
    speed: f64,
}

impl Component for Paddle {
    fn start(&mut self, cx: &mut Context) {
        cx.set_pos(cx.me(), vec2(160.0, 225.0));
    }

    fn tick(&mut self, cx: &mut Context) {
        let pos = cx.pos(cx.me());
        cx.set_pos(cx.me(), pos.with_x((pos.x + cx.axis("left", "right") * self.speed).clamp(20.0, 300.0)));
    }
}

#[derive(Data, Default)]
struct Ball {
    velocity: Vec2,
}

impl Component for Ball {
    fn tick(&mut self, cx: &mut Context) {
        cx.move_by(cx.me(), self.velocity);
        match cx.pos(cx.me()) {
            Vec2 { x: ..2.0, .. } => self.velocity.x = self.velocity.x.abs(),
            Vec2 { x: 318.0.., .. } => self.velocity.x = -self.velocity.x.abs(),
            Vec2 { y: ..12.0, .. } => self.velocity.y = self.velocity.y.abs(),
            Vec2 { y: 244.0.., .. } => cx.destroy(cx.me()),
            _ => {}
        }
    }

    fn touch(&mut self, cx: &mut Context, other: Actor) {
        let away = cx.pos(cx.me()) - cx.pos(other);
        if cx.is(other, "paddle") {
            // The nearer to the paddle's end, the flatter the bounce.
            self.velocity = vec2(away.x / 14.0, -1.0).normalize() * self.velocity.length();
        } else {
            let side = usize::from((away - self.velocity).y.abs() >= 6.0);
            self.velocity[side] = self.velocity[side].copysign(away[side]);
            cx.destroy(other);
            cx.broadcast(BrickBroken);
        }
    }
}

/// Draws its actor's collider.
#[derive(Data, Default)]
struct Slab {
    color: Color,
}

impl Component for Slab {
    fn declare(this: &mut Declaration<Self>) {
        this.needs::<Collider>();
    }

    fn draw(&self, canvas: &mut Canvas) {
        let size = canvas.get::<Collider>(canvas.me()).and_then(|collider| collider.rect).unwrap_or_default();
        canvas.rect(canvas.pos(canvas.me()) - size / 2.0, size, self.color);
    }
}

pub(crate) fn game() -> Game {
    Game::new(embed!("examples/bricks"))
        .component::<Court>()
        .component::<Paddle>()
        .component::<Ball>()
        .component::<Slab>()
}

fn main() -> std::process::ExitCode {
    game().run()
}
