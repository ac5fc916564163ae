//! A sprite that moves with the arrow keys.
use runewheel::{Component, Context, Data, Game, embed, vec2};

#[derive(Data, Default)]
struct Walker;

impl Component for Walker {
    fn start(&mut self, cx: &mut Context) {
        cx.set_pos(cx.me(), cx.screen_size() / 2.0);
    }

    fn tick(&mut self, cx: &mut Context) {
        cx.move_by(cx.me(), vec2(cx.axis("left", "right"), cx.axis("up", "down")));
    }
}

fn main() -> std::process::ExitCode {
    Game::new(embed!("examples/walker")).component::<Walker>().run()
}
