//! The `runewheel` command in a real pseudo-terminal, watched through a terminal emulator.

#![cfg(unix)]

mod common;

use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use common::{RUNEWHEEL, SQUADRON, eventually, game};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::{Color, Screen};

const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const CTRL_C: &str = "\x03";
const FOCUS_LOST: &str = "\x1b[O";
const Z_DOWN: &str = "\x1b[122;1:1u";
const Z_UP: &str = "\x1b[122;1:3u";

/// Too few cells for a tiny game's pixels, so its text is real characters.
const SMALL: [u16; 2] = [24, 10];

/// Which keyboard protocol the terminal speaks.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    PressesOnly,
    Kitty,
}

struct Terminal {
    pty: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    emulator: Arc<Mutex<Emulator>>,
    reader: JoinHandle<()>,
    /// The line's modes before the game began.
    modes: String,
}

struct Emulator {
    parser: vt100::Parser,
    received: Vec<u8>,
    keyboard: Box<dyn Write + Send>,
}

impl Terminal {
    /// Starts `runewheel run GAME FLAGS` with no display, in so many columns and rows.
    fn play(game: impl AsRef<Path>, flags: &[&str], [cols, rows]: [u16; 2], keys: Keys) -> Self {
        let pair = native_pty_system().openpty(PtySize { cols, rows, ..PtySize::default() }).unwrap();
        let (pty, mut command) = (pair.master, CommandBuilder::new(RUNEWHEEL));
        command.args(["run".as_ref(), game.as_ref()]);
        command.args(flags);
        // Other systems always have a display, so only Linux chooses the terminal unasked.
        command.args(cfg!(not(target_os = "linux")).then_some("--terminal"));
        command.env_clear();
        command.env("TERM", "xterm-256color");

        let (parser, keyboard) = (vt100::Parser::new(rows, cols, 0), pty.take_writer().unwrap());
        let emulator = Arc::new(Mutex::new(Emulator { parser, received: Vec::new(), keyboard }));
        let (output, shared, modes) = (pty.try_clone_reader().unwrap(), Arc::clone(&emulator), modes(&*pty));
        let reader = thread::spawn(move || emulate(output, &shared, keys));
        Self { child: pair.slave.spawn_command(command).unwrap(), pty, emulator, reader, modes }
    }

    fn send(&self, keys: &str) {
        self.emulator.lock().unwrap().keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn resize(&self, cols: u16, rows: u16) {
        self.emulator.lock().unwrap().parser.screen_mut().set_size(rows, cols);
        self.pty.resize(PtySize { cols, rows, ..PtySize::default() }).unwrap();
    }

    /// Waits until `find` finds something on the screen, which may be half drawn at any time.
    #[track_caller]
    fn find<T>(&self, find: impl Fn(&Screen) -> Option<T>) -> T {
        eventually(|| {
            let screen = self.emulator.lock().unwrap().parser.screen().clone();
            find(&screen).ok_or_else(|| format!("the screen shows:\n{}", screen.contents()))
        })
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        self.find(|screen| column_of(screen, text));
    }

    /// Waits for the game to end well and give the terminal back. Returns all that it wrote.
    #[track_caller]
    fn ends_restored(&mut self) -> String {
        let status = eventually(|| self.child.try_wait().unwrap().ok_or("the game has not ended".into()));
        eventually(|| self.reader.is_finished().then_some(()).ok_or("the terminal is still open".into()));
        let emulator = self.emulator.lock().unwrap();
        let (screen, received) = (emulator.parser.screen(), String::from_utf8(emulator.received.clone()).unwrap());
        assert!(status.success(), "{status}:\n{}", screen.contents());

        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!((screen.fgcolor(), screen.bgcolor()), (Color::Default, Color::Default));
        assert_eq!(modes(&*self.pty), self.modes);
        // The emulator does not track line wrap, focus reports or the keyboard protocol.
        for (set, undo) in [("\x1b[?7l", "\x1b[?7h"), ("\x1b[?1004h", "\x1b[?1004l"), ("\x1b[>", "\x1b[<")] {
            assert!(received.rfind(undo) > received.rfind(set), "{set:?} was not undone");
        }
        received
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

fn modes(pty: &dyn MasterPty) -> String {
    format!("{:?}", pty.get_termios().unwrap())
}

/// Shows what the game writes until it closes the terminal, and answers its question about the keyboard.
fn emulate(mut output: impl Read, emulator: &Mutex<Emulator>, keys: Keys) {
    let (mut buffer, mut has_answered) = ([0; 1 << 16], false);
    while let Ok(len @ 1..) = output.read(&mut buffer) {
        let emulator = &mut *emulator.lock().unwrap();
        emulator.parser.process(&buffer[..len]);
        emulator.received.extend(&buffer[..len]);
        if !has_answered && emulator.received.windows(3).any(|bytes| bytes == b"\x1b[c") {
            let answer = if keys == Keys::Kitty { "\x1b[?11u\x1b[?62c" } else { "\x1b[?62c" };
            has_answered = emulator.keyboard.write_all(answer.as_bytes()).is_ok();
        }
    }
}

fn column_of(screen: &Screen, text: &str) -> Option<usize> {
    screen.rows(0, screen.size().1).find_map(|row| row.find(text).map(|at| row[..at].chars().count()))
}

#[test]
fn squadron_plays_at_80_by_24() {
    let mut terminal = Terminal::play(SQUADRON, &["--seed", "1"], [80, 24], Keys::PressesOnly);
    terminal.shows("SQUADRON");
    terminal.send(" ");
    terminal.shows("SCORE");

    let ship = |screen: &Screen| column_of(screen, r"/A\");
    let start = terminal.find(ship);
    // A key is sent each time that the screen is looked at, as a held one repeats.
    for (key, goal) in [(RIGHT, start + 3..80), (LEFT, 0..start - 3)] {
        terminal.find(|screen| {
            terminal.send(key);
            ship(screen).filter(|column| goal.contains(column))
        });
    }

    terminal.send("p");
    terminal.shows("PAUSED");
    terminal.send("q");
    terminal.ends_restored();
}

const HELLO: &str = r#"on draw { draw_text("hello", vec2(0, 0)) }"#;

#[test]
fn ctrl_c_restores_the_terminal_with_either_protocol() {
    for (keys, ctrl_c) in [(Keys::PressesOnly, CTRL_C), (Keys::Kitty, "\x1b[99;5u")] {
        let game = game(HELLO);
        let mut terminal = Terminal::play(&game, &[], SMALL, keys);
        terminal.shows("hello");
        terminal.find(|screen| (screen.alternate_screen() && screen.hide_cursor()).then_some(()));
        assert_ne!(modes(&*terminal.pty), terminal.modes);
        terminal.send(ctrl_c);
        terminal.ends_restored();
    }
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let game = game(HELLO);
        let mut terminal = Terminal::play(&game, &[], SMALL, Keys::PressesOnly);
        terminal.shows("hello");
        let kill = format!("kill -{signal} {}", terminal.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        terminal.ends_restored();
    }
}

#[test]
fn a_large_terminal_shows_every_pixel_and_a_resize_changes_the_picture() {
    let game = game(
        r##"on draw {
            draw_text("hello", vec2(0, 0))
            draw_rect(vec2(10, 40), vec2(1, 1), "#ff0000")
            draw_rect(vec2(10, 41), vec2(1, 1), "#00ff00")
        }"##,
    );
    let terminal = Terminal::play(&game, &[], SMALL, Keys::PressesOnly);
    let (red, green, blue) = (Color::Rgb(255, 0, 0), Color::Rgb(0, 255, 0), Color::Rgb(0, 0, 255));
    let has_pixels = |screen: &Screen, row, column, wanted| {
        let cell = screen.cell(row, column)?;
        let top_and_bottom = match cell.contents() {
            "▀" => [cell.fgcolor(), cell.bgcolor()],
            "▄" => [cell.bgcolor(), cell.fgcolor()],
            _ => [cell.bgcolor(); 2],
        };
        (top_and_bottom == wanted).then_some(())
    };
    terminal.shows("hello");

    terminal.resize(64, 24);
    terminal.find(|screen| has_pixels(screen, 20, 10, [red, green]).and(has_pixels(screen, 20, 11, [blue; 2])));
    // Twice the size, with a margin of 6 columns and 1 row.
    terminal.resize(140, 50);
    terminal.find(|screen| has_pixels(screen, 41, 26, [red; 2]).and(has_pixels(screen, 42, 27, [green; 2])));
    terminal.resize(20, 8);
    terminal.find(|screen| column_of(screen, "hello").filter(|_| !screen.contents().contains(['▀', '▄'])));
}

/// Shows whether `fire` is down, and has been for a second, which is longer than any guess would hold it.
const KEY_WATCH: &str = r#"
    ticks: int
    ups: int
    on tick {
        ticks = if held("fire") { ticks + 1 } else { 0 }
        if released("fire") { ups += 1 }
    }
    on draw { draw_text(if ticks > 60 { "held" } else { "ups {ups}" }, vec2(0, 0)) }
"#;

#[test]
fn without_release_reports_a_tap_comes_up_by_itself() {
    let game = game(KEY_WATCH);
    let terminal = Terminal::play(&game, &[], SMALL, Keys::PressesOnly);
    terminal.shows("ups 0");
    for (key, ups) in [("z", "ups 1"), ("Z", "ups 2"), (" ", "ups 3")] {
        terminal.send(key);
        terminal.shows(ups);
    }
}

#[test]
fn with_release_reports_a_key_is_down_until_it_comes_up_or_focus_is_lost() {
    let game = game(KEY_WATCH);
    let terminal = Terminal::play(&game, &[], SMALL, Keys::Kitty);
    terminal.shows("ups 0");
    for (end, ups) in [(Z_UP, "ups 1"), (FOCUS_LOST, "ups 2")] {
        terminal.send(Z_DOWN);
        terminal.shows("held");
        terminal.send(end);
        terminal.shows(ups);
    }
}

/// A frame runs six ticks at most, so these sixty take ten frames or more on any machine.
#[test]
fn a_still_picture_is_written_once() {
    let game = game(HELLO);
    let received = Terminal::play(&game, &["--ticks", "60"], SMALL, Keys::PressesOnly).ends_restored();
    assert_eq!((received.matches("hello").count(), received.matches("\x1b[?2026h").count()), (1, 1));
}

#[test]
fn prints_and_faults_wait_until_the_end_and_stay_text() {
    let game = game("on start { print(\"said \x1b[2J\"); loop {} }");
    let mut terminal = Terminal::play(&game, &[], [200, 50], Keys::PressesOnly);
    terminal.shows("1 fault");
    terminal.send(CTRL_C);
    terminal.ends_restored();
    terminal.shows(r"said \u{1b}[2J");
    terminal.shows("fuel");
}
