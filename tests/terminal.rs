//! The `runewheel` command in a real pseudo-terminal, watched through a terminal emulator.

#![cfg(unix)]

mod common;

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use common::{RUNEWHEEL, SQUADRON, eventually, game, write};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;
use vt100::{Color, Screen};

const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const CTRL_C: &str = "\x03";
const FOCUS_LOST: &str = "\x1b[O";
const Z_DOWN: &str = "\x1b[122;1:1u";
const Z_UP: &str = "\x1b[122;1:3u";

/// A terminal size with too few cells for a tiny game's pixels, so its text is real characters.
const SMALL: [u16; 2] = [24, 10];

/// Which keyboard protocol the terminal speaks.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    PressesOnly,
    Kitty,
    /// A terminal that answers as `Kitty` does, and sends no releases.
    Zellij,
}

struct Terminal {
    pty: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    emulator: Arc<Mutex<Emulator>>,
    reader: JoinHandle<()>,
    /// The line's modes before the game began.
    modes: String,
    home: TempDir,
}

struct Emulator {
    parser: vt100::Parser,
    received: Vec<u8>,
    keyboard: Box<dyn Write + Send>,
}

impl Terminal {
    /// Starts `runewheel run GAME FLAGS` with no display, in so many columns and rows.
    fn play(game: impl AsRef<Path>, flags: &[&str], size: [u16; 2], keys: Keys) -> Self {
        let mut command = CommandBuilder::new(RUNEWHEEL);
        command.args(["run".as_ref(), game.as_ref()]);
        Self::start(command, flags, size, keys)
    }

    fn start(mut command: CommandBuilder, flags: &[&str], [cols, rows]: [u16; 2], keys: Keys) -> Self {
        let pair = native_pty_system().openpty(PtySize { cols, rows, ..PtySize::default() }).unwrap();
        let pty = pair.master;
        command.args(flags);
        // Other systems always have a display, so only Linux chooses the terminal unasked.
        command.args(cfg!(not(target_os = "linux")).then_some("--terminal"));
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        command.env_remove("STY");
        if keys == Keys::Zellij {
            command.env("ZELLIJ", "0");
        }
        let home = TempDir::new().unwrap();
        command.env("HOME", home.path());

        let parser = vt100::Parser::new(rows, cols, 0);
        let keyboard = pty.take_writer().unwrap();
        let emulator = Arc::new(Mutex::new(Emulator { parser, received: Vec::new(), keyboard }));
        let output = pty.try_clone_reader().unwrap();
        let shared = Arc::clone(&emulator);
        let modes = modes(&*pty);
        let reader = thread::spawn(move || emulate(output, &shared, keys));
        Self { child: pair.slave.spawn_command(command).unwrap(), pty, emulator, reader, modes, home }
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
        let screen = emulator.parser.screen();
        let received = String::from_utf8(emulator.received.clone()).unwrap();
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
            let answer = if keys != Keys::PressesOnly { "\x1b[?11u\x1b[?62c" } else { "\x1b[?62c" };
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
    let red = Color::Rgb(255, 0, 0);
    let green = Color::Rgb(0, 255, 0);
    let blue = Color::Rgb(0, 0, 255);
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
fn so_it_does_in_zellij_which_claims_the_kitty_protocol() {
    let game = game(KEY_WATCH);
    let terminal = Terminal::play(&game, &[], SMALL, Keys::Zellij);
    terminal.shows("ups 0");
    terminal.send("z");
    terminal.shows("ups 1");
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

const COUNTER: &str = r#"
    shots: int
    const word: string = "shots"
    on tick { if pressed("fire") { shots += 1; remember("shots", shots) } }
    on draw { draw_text("{word} {shots}", vec2(0, 0)) }
"#;

#[test]
fn an_edit_shows_however_it_is_saved_and_the_state_is_kept() {
    let game = game(COUNTER);
    write(&game, "game.toml", "start = ['main']\ninput.fire = 'Z'");
    let script = game.path().join("scripts/main.spell");
    let mut terminal = Terminal::play(&game, &[], [80, 24], Keys::Kitty);
    let original = fs::read_to_string(&script).unwrap();
    terminal.shows("shots 0");
    terminal.send(&[Z_DOWN, Z_UP].concat());
    terminal.shows("shots 1");

    fs::write(&script, original.replace("{word} ", "{word}: ")).unwrap();
    terminal.shows("shots: 1");
    for mark in ["=", "+"] {
        write(&game, "scripts/.main.spell.tmp", original.replace("{word} ", &format!("{{word}}{mark}")));
        fs::rename(game.path().join("scripts/.main.spell.tmp"), &script).unwrap();
        terminal.shows(&format!("shots{mark}1"));
    }
    write(&game, "breeds/new/broken.toml", "[main2]\nMian = {}");
    terminal.shows("did you mean `Main`?");
    fs::remove_dir_all(game.path().join("breeds/new")).unwrap();
    write(&game, "breeds/main.toml", "main.Main.word = 'hits'");
    terminal.find(|screen| column_of(screen, "hits+1").filter(|_| !screen.contents().contains("Mian")));

    terminal.send(CTRL_C);
    assert!(terminal.ends_restored().contains("broken.toml:2:1"));
}

#[test]
fn edits_still_show_through_a_link_and_after_the_whole_folder_is_replaced() {
    let (game, elsewhere) = (game(HELLO), game(HELLO));
    let [script, target] = ["main.spell", "draft.txt"].map(|name| game.path().join("scripts").join(name));
    let original = fs::read_to_string(&script).unwrap();
    fs::rename(&script, &target).and_then(|()| std::os::unix::fs::symlink(&target, &script)).unwrap();
    let terminal = Terminal::play(&game, &[], SMALL, Keys::Kitty);
    terminal.shows("hello");
    fs::write(&target, original.replace("hello", "linked")).unwrap();
    terminal.shows("linked");

    fs::remove_dir_all(&game).unwrap();
    terminal.shows("error");
    fs::rename(&elsewhere, &game).unwrap();
    for word in ["moved", "again"] {
        fs::write(&script, original.replace("hello", word)).unwrap();
        terminal.shows(word);
    }
}

/// The pauses are about as long as the watcher waits before it reads, so that some deletions fall inside a reload.
#[test]
fn files_that_are_deleted_during_reloads_lose_nothing() {
    let game = game(COUNTER);
    write(&game, "game.toml", "start = ['main']\ninput.fire = 'Z'");
    let read = |path| (path, fs::read_to_string(game.path().join(path)).unwrap());
    let files = ["scripts/main.spell", "breeds/main.toml", "game.toml"].map(read);
    let mut terminal = Terminal::play(&game, &[], [80, 24], Keys::Kitty);
    terminal.shows("shots 0");
    terminal.send(&[Z_DOWN, Z_UP].concat());
    terminal.shows("shots 1");

    for ((path, text), pause) in files.iter().cycle().zip(35..65) {
        let part = game.path().join(path.split('/').next().unwrap());
        if part.is_dir() { fs::remove_dir_all(part) } else { fs::remove_file(part) }.unwrap();
        thread::sleep(Duration::from_millis(pause % 2 * pause));
        write(&game, path, text);
        thread::sleep(Duration::from_millis(pause));
    }
    write(&game, files[0].0, files[0].1.replace("{word} ", "{word}: "));
    terminal.shows("shots: 1");
    terminal.send(CTRL_C);
    terminal.ends_restored();
}

#[test]
fn a_mod_shows_as_soon_as_it_is_added_or_edited() {
    let body = r#"word: string = "plain"; on draw { draw_text(word, vec2(0, 0)) }"#;
    let (game, given) = (game(body), TempDir::new().unwrap());
    let patch = |word: &str| format!("main = {{ patch = true, Main.word = '{word}' }}");
    write(&given, "inner/mod.toml", "name = 'given'");
    let terminal = Terminal::play(&game, &["--mod", given.path().to_str().unwrap()], SMALL, Keys::Kitty);
    terminal.shows("plain");
    write(&game, "mods/new/mod.toml", "name = 'new'");
    for (folder, path, word) in [
        (&game, "mods/new", "added"),
        (&game, "mods/new", "edited"),
        (&given, "inner", "later"),
        (&given, "inner", "last"),
    ] {
        write(folder, &format!("{path}/breeds/a.toml"), patch(word));
        terminal.shows(word);
    }
}

#[test]
fn the_function_keys_save_rewind_and_load_and_the_data_goes_to_the_users_folder() {
    let [f2, f5, f7, f9] =
        ["\x1b[Q\x1b[1;1:3Q", "\x1b[15~\x1b[15;1:3~", "\x1b[18~\x1b[18;1:3~", "\x1b[20~\x1b[20;1:3~"];
    let game = game(COUNTER);
    write(&game, "game.toml", "title = 'A/b'\nstart = ['main']\ninput.fire = 'Z'");
    let mut terminal = Terminal::play(&game, &[], [80, 24], Keys::Kitty);
    let shot = [Z_DOWN, Z_UP].concat();
    for (keys, text) in
        [("", "shots 0"), (&shot, "shots 1"), (f5, "Saved"), (&shot, "shots 2"), (f9, "shots 1"), (f7, "s back")]
    {
        terminal.send(keys);
        terminal.shows(text);
    }
    terminal.send(f2);
    terminal.find(|screen| (!screen.contents().contains("s back")).then_some(()));
    terminal.send(CTRL_C);
    terminal.ends_restored();
    let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let folder = terminal.home.path().join(data).join("runewheel").join(runewheel_session::folder_name("A/b"));
    assert!(folder.join("quick.save").is_file() && folder.join("values.data").is_file());
}

#[test]
fn a_recording_survives_a_kill_and_replays_in_the_terminal() {
    let game = game(COUNTER);
    let path = game.path().join("run.replay");
    let mut terminal = Terminal::play(&game, &["--record", path.to_str().unwrap()], SMALL, Keys::PressesOnly);
    terminal.shows("shots 0");
    terminal.send("z");
    terminal.shows("shots 1");
    // The next write may have been under way already. The one after it cannot have been.
    for _ in 0..2 {
        let seen = fs::read(&path).ok();
        eventually(|| (fs::read(&path).ok() != seen).then_some(()).ok_or("the recording is not rewritten".into()));
    }
    let kill = format!("kill -KILL {}", terminal.child.process_id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert!(!terminal.child.wait().unwrap().success());

    let mut replay = Terminal::play(&game, &["--replay", path.to_str().unwrap()], SMALL, Keys::PressesOnly);
    replay.shows("shots 1");
    replay.ends_restored();
    assert_eq!(fs::read_dir(&replay.home).unwrap().count(), 0);
}

#[test]
fn hangul_is_real_wide_characters_and_a_click_comes_with_its_place() {
    let game = game(
        r#"clicked: bool
        on tick { if pressed("fire") { clicked = distance(mouse(), vec2(32, 24)) < 6 } }
        on draw { draw_text(if clicked { "맞다!" } else { "한글|" }, vec2(0, 10)) }"#,
    );
    write(&game, "game.toml", "size = [64, 48]\nstart = ['main']\ninput.fire = 'MouseLeft'");
    let mut terminal = Terminal::play(&game, &[], SMALL, Keys::PressesOnly);
    terminal.shows("한글|");
    terminal
        .find(|screen| (0..10).find(|&row| (0..24).filter(|&at| screen.cell(row, at).unwrap().is_wide()).count() == 2));
    terminal.send("\x1b[<0;13;6M\x1b[<0;13;6m");
    terminal.shows("맞다!");
    terminal.send(CTRL_C);
    let received = terminal.ends_restored();
    assert!(received.rfind("\x1b[?1003l") > received.rfind("\x1b[?1003h") && received.contains("\x1b[?1003h"));
}

#[test]
fn a_packed_game_has_no_tools_and_keeps_the_players_data() {
    let folder = game(
        r#"presses: int
        on tick { if pressed("fire") { presses += 1; save_game("first") } }
        on draw { draw_text("n{presses}", vec2(8, 8)) }"#,
    );
    assert!(Command::new(RUNEWHEEL).args(["pack", ".", "-o", "tiny"]).current_dir(&folder).status().unwrap().success());
    let mut terminal = Terminal::start(CommandBuilder::new(folder.path().join("tiny")), &[], SMALL, Keys::Kitty);
    terminal.shows("n0");
    // F5 would make a quick save, and F2 would pause.
    terminal.send(&["\x1b[15~", "\x1bOQ", Z_DOWN, Z_UP].concat());
    terminal.shows("n1");
    terminal.send(CTRL_C);
    terminal.ends_restored();
    let kept = walkdir::WalkDir::new(&terminal.home).into_iter().map(|entry| entry.unwrap().into_path());
    let kept: Vec<_> = kept.filter(|path| path.is_file()).collect();
    assert!(kept.iter().all(|path| path.to_string_lossy().contains("/runewheel/tiny-")), "{kept:?}");
    let mut names: Vec<_> = kept.iter().filter_map(|path| path.file_name()).collect();
    names.sort();
    assert_eq!(names, ["backup-slot-first.save", "lock", "slot-first.save"]);
}

#[test]
fn a_suspended_game_gives_the_terminal_back_until_it_goes_on() {
    let game = game(HELLO);
    let mut terminal = Terminal::play(&game, &[], SMALL, Keys::Kitty);
    let signal = |name: &str| {
        let kill = format!("kill -{name} {}", terminal.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    };
    terminal.shows("hello");
    signal("TSTP");
    terminal.find(|screen| (!screen.alternate_screen() && modes(&*terminal.pty) == terminal.modes).then_some(()));
    // It may not have stopped quite yet.
    terminal.find(|screen| {
        signal("CONT");
        column_of(screen, "hello")
    });
    terminal.find(|_| (modes(&*terminal.pty) != terminal.modes).then_some(()));
    signal("TERM");
    terminal.ends_restored();
}

#[test]
fn text_is_typed_and_pasted_and_shown_with_its_marks() {
    let game = game(
        r#"line: string
        on tick {
            if pressed("quit") { quit() }
            ui_panel("a", style: "plain") { line = ui_text_field(line, hint: "Name", width: 64) }
        }"#,
    );
    for keys in [Keys::PressesOnly, Keys::Kitty] {
        let mut terminal = Terminal::play(&game, &[], SMALL, keys);
        terminal.shows("Name");
        terminal.send("qx\x7f한\x1b[200~ก\u{e34}\x1b[201~");
        terminal.find(|screen| screen.contents().contains("q한ก\u{e34}").then_some(()));
        terminal.send(CTRL_C);
        terminal.ends_restored();
    }
}

#[test]
fn keys_work_by_their_place_in_any_layout() {
    let game = game(r#"on draw { draw_text(if held("fire") { "down" } else { "up" }, vec2(8, 8)) }"#);
    let mut terminal = Terminal::play(&game, &[], SMALL, Keys::Kitty);
    terminal.shows("up");
    // The key Z of a Russian layout, and then Ctrl+C.
    terminal.send("\x1b[1103::122;1:1u");
    terminal.shows("down");
    terminal.send(Z_UP);
    terminal.shows("up");
    terminal.send("\x1b[1089::99;5u");
    terminal.ends_restored();
}

#[test]
fn the_console_runs_spell_and_keeps_its_keys_from_the_game() {
    let game = game(r#"on tick { if pressed("quit") { quit() } }"#);
    write(&game, "game.toml", "size = [320, 180]\nstart = ['main']\ninput.quit = 'Q'");
    let mut terminal = Terminal::play(&game, &[], [80, 24], Keys::PressesOnly);
    terminal.find(|screen| screen.alternate_screen().then_some(()));
    terminal.send("`");
    terminal.shows("spell>");
    terminal.send("\"q\".len() + 1233\r");
    terminal.shows("1234");
    terminal.send("quit()\r");
    terminal.ends_restored();
}
