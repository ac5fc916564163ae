//! What is only there to be seen or heard.

use runewheel::{AnimationEnd, Body, Component, Context, Data, Declaration, Playback};

use crate::picture::Grid;
use crate::rules::{self, Event, Key, State};

/// The flash of a cleared block, which goes when its animation has ended.
#[derive(Data, Default)]
pub(crate) struct Flash;

impl Component for Flash {
    fn declare(this: &mut Declaration<Self>) {
        this.on(|_, cx, AnimationEnd { .. }| cx.destroy(cx.me()));
    }
}

/// Plays the sound of a key that has changed the board.
pub(crate) fn of_key(key: Key, cx: &mut Context) {
    match key {
        Key::Left | Key::Right => cx.play_sound("move.wav"),
        Key::Turn | Key::TurnClockwise | Key::TurnRandomly => cx.play_sound("turn.wav"),
        Key::Drop => cx.play_sound("drop.wav"),
        _ => {}
    }
}

/// Plays an event's sound and flashes. `full` lists the rows that were full before the event.
pub(crate) fn of_event(event: Event, game: &rules::Game, full: &[usize], cx: &mut Context) {
    match event {
        Event::Score(1..) => cx.play_sound("settle.wav"),
        Event::Level(2..) => cx.play_sound("level.wav"),
        Event::State(State::Over) => cx.play_sound("over.wav"),
        Event::Lines(_) => {
            // More rows at once ring higher.
            cx.play_sound(Playback::new("line.wav").pitch(0.875 + 0.125 * full.len() as f64));
            let grid = Grid::of_board(game.size());
            for (x, y) in full.iter().flat_map(|&y| (0..game.size().columns()).map(move |x| (x, y))) {
                flash(grid.block(x, y), cx);
            }
        }
        _ => {}
    }
}

fn flash(block: Body, cx: &mut Context) {
    let flash = cx.spawn("flash", block.pos);
    cx.edit(flash, |body: &mut Body| body.scale = block.scale);
    cx.spawn_particles("flash", block.pos, None);
}
