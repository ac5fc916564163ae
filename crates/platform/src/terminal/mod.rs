//! Plays a game in a terminal: as pixels in half blocks where there is room for them, and otherwise as glyphs.
//!
//! While the game runs, [`Screen`] alone writes to the terminal. What the game prints waits in a [`Backlog`].

mod backlog;
mod blocks;
mod colors;
mod glyphs;
mod grid;
mod input;
mod keyboard;
mod layouts;
mod screen;
mod sketch;
mod tty;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};
use std::{env, thread};

use runewheel_content::Key;
use runewheel_draw::{Atlas, DrawList};
use runewheel_world::InputEvent;

use self::backlog::Backlog;
use self::grid::Grid;
use self::input::{Input, Report};
use self::keyboard::Keyboard;
use self::screen::Screen;
use self::tty::{Modes, Tty};
use crate::clock::Clock;
use crate::pace::FrameLimiter;
use crate::{Error, Playable};

const FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Whether standard input and output are a terminal that can show a game.
pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Plays until the game ends, Ctrl-C is pressed or a signal asks the process to stop. However it ends, the terminal is
/// restored, and then the game's messages are written.
pub fn play_in_terminal(game: &mut impl Playable) -> Result<(), Error> {
    if !has_terminal() {
        let cause = "standard input and output must both be a terminal, and TERM must not be \"dumb\"";
        return Err(Error::new("cannot play in the terminal", cause));
    }
    let mut backlog = Backlog::default();
    let outcome = play(game, &mut backlog);
    backlog.extend(game.messages());
    outcome.map_err(|cause| Error::new("the terminal failed", cause))
}

fn play(game: &mut dyn Playable, backlog: &mut Backlog) -> io::Result<()> {
    let mut tty = Tty::take()?;
    let started = Instant::now();
    let input = Input::listen(started)?;
    let mut clock = Clock::new(game.settings().tick_rate);
    let mut pace = FrameLimiter::default();
    let mut keyboard = Keyboard::default();
    let mut screen = Screen::new(colors::ColorDepth::of_terminal(|name| env::var(name).unwrap_or_default()));
    // The sizes of the game's screen and of the terminal, in cells, and the mouse's buttons that are down.
    let mut sizes = [[1; 2]; 2];
    let mut buttons = BTreeSet::new();
    let mut has_releases = false;

    while !tty.is_told_to_stop() {
        let now = started.elapsed();
        if !pace.start_frame(now, FRAME_INTERVAL) {
            thread::sleep(pace.next_frame() - now);
            continue;
        }

        let modes = Modes { has_mouse: game.settings().has_mouse, is_typing: game.text_input().is_some() };
        if tty.set_modes(modes)?.is_typing != modes.is_typing && !cfg!(windows) {
            keyboard.set_guessing(modes.is_typing || !has_releases);
        }
        let lent = tty.follow_job_control()?.then_some([Ok(Report::FocusLost), Ok(Report::Resized)]);
        for report in lent.into_iter().flatten().chain(input.reports()) {
            match report? {
                Report::Press(key, modifiers, when) => {
                    let is_repeat = keyboard.press_with(key, &modifiers, when);
                    is_repeat.then(|| game.input(InputEvent::Hold(key)));
                }
                Report::Release(key) => keyboard.release(key),
                Report::UnknownRelease => keyboard.release_letters(),
                Report::Text(text) => game.input(InputEvent::Text(text)),
                Report::ReleasesAreReported => {
                    has_releases = true;
                    keyboard.set_guessing(modes.is_typing && !cfg!(windows));
                }
                Report::Mouse(cell, change) => {
                    game.input(InputEvent::Mouse(pick(cell, sizes, game.settings().size)));
                    match change {
                        Some((key @ (Key::WheelUp | Key::WheelDown), _)) => {
                            [true, false].into_iter().for_each(|it| game.input(InputEvent::button(key, it)))
                        }
                        Some((key, true)) if buttons.insert(key) => game.input(InputEvent::Press(key)),
                        Some((key, false)) if buttons.remove(&key) => game.input(InputEvent::Release(key)),
                        _ => {}
                    }
                }
                Report::FocusLost => {
                    keyboard.release_all();
                    for key in std::mem::take(&mut buttons) {
                        game.input(InputEvent::Release(key));
                    }
                }
                Report::Resized => screen.forget(),
                Report::Interrupt => return Ok(()),
            }
            // Text and keys keep their order.
            keyboard.changes().for_each(|(key, down)| game.input(InputEvent::button(key, down)));
        }
        keyboard.expire(now);
        keyboard.changes().for_each(|(key, down)| game.input(InputEvent::button(key, down)));

        let settings = game.settings();
        clock.set_rate(settings.tick_rate);
        if clock.run_ticks(now, || game.tick()).is_break() {
            break;
        }
        backlog.extend(game.messages());

        let (frame, atlas) = game.draw(clock.alpha());
        let size = tty.size()?;
        let picture = compose(frame, atlas, settings.terminal_cell, size);
        let mut grid = picture.centered_in(size);
        sizes = [picture.size(), size];
        backlog.flag_faults(&mut grid);
        let mut stdout = io::stdout().lock();
        stdout.write_all(&screen.update(grid)?)?;
        stdout.flush()?;
    }
    Ok(())
}

/// The best likeness of a frame that a terminal of this size can show.
fn compose(frame: &DrawList, atlas: &Atlas, cell: Option<[u32; 2]>, size: [u32; 2]) -> Grid {
    blocks::draw(frame, atlas, size).unwrap_or_else(|| glyphs::draw(frame, atlas, cell, size))
}

/// The pixel at the middle of a cell.
fn pick(cell: [u16; 2], [picture, terminal]: [[u32; 2]; 2], pixels: [u32; 2]) -> [i16; 2] {
    std::array::from_fn(|axis| {
        let within = f64::from(cell[axis]) + 0.5 - f64::from(terminal[axis].saturating_sub(picture[axis]) / 2);
        (within * f64::from(pixels[axis]) / f64::from(picture[axis])).floor() as i16
    })
}
