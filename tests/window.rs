//! The `runewheel` command in a real window, with real keys. Needs Xvfb, xdotool, xprop, IBus, PulseAudio and a GPU or a software driver.

#![cfg(target_os = "linux")]

mod common;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use common::{RUNEWHEEL, SQUADRON, eventually, game, write};
use runewheel_content::Folder;
use runewheel_draw::{Art, FrameBuilder, Output, Pixmap, Rasterizer, Rgba, rasterize};
use runewheel_game::{Cartridge, RunningGame};
use runewheel_platform::OffscreenGpu;
use runewheel_session::InputFile;
use tempfile::TempDir;

/// An X server for one test alone. It has no window manager, so windows open at the top left and take any size.
struct Desktop {
    server: Child,
    display: String,
    /// The folder of the server's frame buffer and log.
    folder: TempDir,
}

impl Desktop {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let log = folder.path().join("log");
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '))
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(File::create(&log).unwrap())
            .spawn()
            .expect("these tests need Xvfb, which is Debian's xvfb");
        let number = BufReader::new(server.stdout.as_mut().unwrap()).lines().next();
        let number = number.unwrap_or_else(|| panic!("Xvfb did not start: {}", fs::read_to_string(log).unwrap()));
        Self { server, display: format!(":{}", number.unwrap()), folder }
    }

    fn try_xdotool(&self, arguments: &str) -> Result<String, String> {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("these tests need xdotool");
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).trim().into())
        } else {
            Err(format!("`xdotool {arguments}` failed: {}", String::from_utf8_lossy(&output.stderr)))
        }
    }

    #[track_caller]
    fn xdotool(&self, arguments: &str) {
        self.try_xdotool(arguments).unwrap();
    }

    /// Starts `runewheel run GAME FLAGS`, which is to choose a window unasked.
    fn play(&self, game: impl AsRef<Path>, flags: &str, env: &[(&str, &str)]) -> Play {
        let logs = TempDir::new().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let mut command = Command::new(RUNEWHEEL);
        command.arg("run").arg(game.as_ref()).args(flags.split(' '));
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").env("DISPLAY", &self.display);
        command.env("XDG_DATA_HOME", logs.path());
        command.envs(env.iter().copied()).stdin(Stdio::null()).stdout(log("out")).stderr(log("err"));
        Play { child: command.spawn().unwrap(), logs }
    }

    /// Waits for the window with this title, gives it the keyboard, and returns its id.
    #[track_caller]
    fn focus(&self, title: &str, play: &Play) -> String {
        let search = format!("search --onlyvisible --name ^{title}$");
        let window = eventually(|| self.try_xdotool(&search).map_err(|error| error + &play.log("err")));
        self.xdotool(&format!("windowfocus --sync {window}"));
        window
    }

    /// The top left of the screen. The frame buffer is an XWD file: a header, a palette, then blue, green, red, spare.
    fn grab(&self, size: [u32; 2]) -> Pixmap {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let header_bytes = field(0);
        let row_bytes = field(12);
        let palette_colors = field(19);
        let rows = file[header_bytes + 12 * palette_colors..].chunks(row_bytes);
        let pixels = rows.flat_map(|row| &row.as_chunks().0[..size[0] as usize]);
        let mut picture = Pixmap::filled(size, [0; 4]);
        for (pixel, &[b, g, r, _]) in picture.pixels_mut().iter_mut().zip(pixels) {
            *pixel = [r, g, b, 255];
        }
        picture
    }

    /// Waits until the screen shows this, to the last pixel.
    #[track_caller]
    fn shows(&self, expected: &Pixmap) {
        eventually(|| match differences(&self.grab(expected.size()), expected) {
            0 => Ok(()),
            wrong => Err(format!("{wrong} pixels of {:?} are wrong", expected.size())),
        });
    }
}

impl Drop for Desktop {
    /// Asks the server to stop, so that it removes its socket, which a killed one does not.
    fn drop(&mut self) {
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status();
        let _ = self.server.wait();
    }
}

/// A running game.
struct Play {
    child: Child,
    logs: TempDir,
}

impl Play {
    fn log(&self, name: &str) -> String {
        fs::read_to_string(self.logs.path().join(name)).unwrap()
    }

    /// Waits until this is all that the game has printed.
    #[track_caller]
    fn prints(&self, expected: &str) {
        eventually(|| match self.log("out") {
            out if out == expected => Ok(()),
            out => Err(format!("it printed {out:?}, not {expected:?}\n{}", self.log("err"))),
        });
    }

    /// Waits for this exit code, and returns what went to standard error.
    #[track_caller]
    fn exits_with(&mut self, code: i32) -> String {
        let status = eventually(|| self.child.try_wait().unwrap().ok_or("the game has not ended".into()));
        assert_eq!(status.code(), Some(code), "{}", self.log("err"));
        self.log("err")
    }
}

impl Drop for Play {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// How many pixels differ by more than 2/255 in some channel.
fn differences(a: &Pixmap, b: &Pixmap) -> usize {
    assert_eq!(a.size(), b.size());
    let differs = |(a, b): &(&Rgba, &Rgba)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    a.pixels().iter().zip(b.pixels()).filter(differs).count()
}

/// A screenshot enlarged by a whole number, in the middle of a black window.
fn letterboxed(picture: &Pixmap, scale: u32, window: [u32; 2]) -> Pixmap {
    let [width, height] = picture.size().map(|side| side * scale);
    let left = (window[0] - width) / 2;
    let top = (window[1] - height) / 2;
    let mut shown = Pixmap::filled(window, [0, 0, 0, 255]);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        shown.pixels_mut()[((top + y) * window[0] + left + x) as usize] = picture.row(y / scale)[(x / scale) as usize];
    }
    shown
}

/// A still scene, in which `fire` moves a sprite.
fn scene() -> TempDir {
    let game = game(
        r##"x: float = 10.0
        on tick {
            if pressed("fire") { x += 20 }
            if pressed("quit") { quit() }
        }
        on draw {
            draw_text("Wheel", vec2(2, 2), "#ffd23f")
            draw_rect(vec2(0, 24), vec2(40, 24), "#ff000080")
            draw_sprite("flag.png", vec2(x, 24))
        }"##,
    );
    write(&game, "sprites/flag.png", Pixmap::from_ascii("rgb#\n#.r.\ngb#g\nrr.b").to_png());
    game
}

/// The screenshot of a headless run with this input.
fn screenshot(game: &TempDir, input: &str, [width, height]: [u32; 2]) -> Pixmap {
    write(game, "input", input);
    let arguments =
        format!("run . --headless --ticks 5 --input input --screenshot shot.png --screenshot-size {width}x{height}");
    let output = Command::new(RUNEWHEEL).current_dir(game).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    Pixmap::from_png(&fs::read(game.path().join("shot.png")).unwrap()).unwrap()
}

/// Holds the window to the headless screenshot as it opens, is resized and takes a key. Returns standard error.
fn play_the_scene(renderer: &str, env: &[(&str, &str)]) -> String {
    let (desktop, game) = (Desktop::start(), scene());
    let before = screenshot(&game, "", [64, 48]);
    let after = screenshot(&game, "1 press fire", [64, 48]);
    assert_ne!(differences(&before, &after), 0);

    let mut play = desktop.play(&game, &format!("--renderer {renderer}"), env);
    let window = desktop.focus("Tiny", &play);
    desktop.shows(&letterboxed(&before, 10, [640, 480]));
    for size @ [width, height] in [[301, 150], [127, 333], [40, 40], [790, 590]] {
        desktop.xdotool(&format!("windowsize {window} {width} {height}"));
        desktop.shows(&screenshot(&game, "", size));
    }
    desktop.xdotool("key space");
    desktop.shows(&screenshot(&game, "1 press fire", [790, 590]));
    desktop.xdotool("key q");
    play.exits_with(0)
}

/// Leaves Vulkan as the only way to a GPU, and Vulkan with no driver.
const NO_GPU: &[(&str, &str)] =
    &[("WGPU_BACKEND", "vulkan"), ("VK_DRIVER_FILES", "/dev/null/none"), ("VK_ICD_FILENAMES", "/dev/null/none")];

const FALLBACK: &str = "drawing with the CPU instead";

#[test]
fn the_gpu_shows_the_screenshot() {
    assert!(!play_the_scene("gpu", &[]).contains(FALLBACK));
}

#[test]
fn the_cpu_shows_the_screenshot_and_needs_no_gpu() {
    assert_eq!(play_the_scene("cpu", NO_GPU), "");
}

#[test]
fn with_no_gpu_auto_falls_back_and_says_so() {
    let errors = play_the_scene("auto", NO_GPU);
    assert_eq!(errors.matches(FALLBACK).count(), 1, "{errors}");
}

#[test]
fn with_no_gpu_asking_for_one_is_an_error() {
    let (desktop, game) = (Desktop::start(), scene());
    let errors = desktop.play(&game, "--renderer gpu", NO_GPU).exits_with(1);
    assert!(errors.contains("error: ") && errors.contains("GPU"), "{errors}");
}

#[test]
fn losing_focus_releases_held_keys() {
    let desktop = Desktop::start();
    let watcher = game(r#"on tick { if pressed("fire") { print("down") }; if released("fire") { print("up") } }"#);
    let other = game("");
    write(&other, "game.toml", r#"title = "Other""#);
    let [watching, bystander] = [&watcher, &other].map(|game| desktop.play(game, "--renderer cpu", &[]));

    desktop.focus("Tiny", &watching);
    desktop.xdotool("keydown space");
    watching.prints("down\n");
    desktop.focus("Other", &bystander);
    watching.prints("down\nup\n");

    desktop.xdotool("keyup space");
    desktop.focus("Tiny", &watching);
    desktop.xdotool("key space");
    watching.prints("down\nup\ndown\nup\n");
}

#[test]
fn squadron_opens_on_the_gpu_unasked_and_quits_by_its_key() {
    let desktop = Desktop::start();
    let mut play = desktop.play(SQUADRON, "--seed 1", &[]);
    desktop.focus("Squadron", &play);
    let black = Pixmap::filled([640, 480], [0, 0, 0, 255]);
    eventually(|| (differences(&desktop.grab([640, 480]), &black) > 0).then_some(()).ok_or("nothing is drawn".into()));
    desktop.xdotool("key q");
    assert!(!play.exits_with(0).contains(FALLBACK));
}

/// The frames take in the title, the battle and the pause panel, each between two ticks.
#[test]
fn squadron_looks_the_same_on_the_gpu_and_the_cpu() {
    let cartridge = Cartridge::load(&Folder(PathBuf::from(SQUADRON))).unwrap_or_else(|errors| panic!("{errors}"));
    let keys = b"100 press fire\n300 press left\n340 release left\n850 press pause";
    let keys = InputFile::read("keys", keys, &cartridge).unwrap_or_else(|errors| panic!("{errors}"));
    let mut game = RunningGame::new(Rc::clone(&cartridge), 1).unwrap();
    let mut gpu = OffscreenGpu::new().expect("this test needs a GPU or a software driver");
    for tick in 1..=900 {
        assert!(!game.step(&keys.at(tick)).has_fault());
        if tick % 20 == 0 {
            let (frame, atlas) = (&*game.draw(0.5).frame, cartridge.atlas());
            let on_cpu = rasterize(frame, atlas);
            let wrong = differences(&gpu.render(frame, atlas, frame.size()).unwrap(), &on_cpu);
            let all = on_cpu.pixels().len();
            assert!(wrong * 1000 <= all * 5, "{wrong} of {all} pixels differ at tick {tick}");
        }
    }
}

#[test]
fn every_scene_of_the_gallery_looks_the_same_on_the_gpu_and_the_cpu() {
    let folder = Folder([env!("CARGO_MANIFEST_DIR"), "tests/gallery"].iter().collect());
    let cartridge = Cartridge::load(&folder).unwrap_or_else(|errors| panic!("{errors}"));
    let keys = InputFile::read("keys", b"1 press next\n1 release next", &cartridge)
        .unwrap_or_else(|errors| panic!("{errors}"));
    let mut game = RunningGame::new(Rc::clone(&cartridge), 1).unwrap();
    let (mut gpu, mut builder) =
        (OffscreenGpu::new().expect("this test needs a GPU or a software driver"), FrameBuilder::default());
    for scene in 0..8 {
        assert!(!game.step(&[]).has_fault() && !game.step(&[]).has_fault());
        for (art, window) in [Art::Pixel, Art::Smooth]
            .into_iter()
            .flat_map(|art| [[240, 135], [811, 500], [100, 70]].map(|it| (art, it)))
        {
            let (frame, atlas) = (game.draw(1.0).frame, cartridge.atlas());
            frame.art = art;
            let on_cpu = Rasterizer::default().picture(builder.build(frame, atlas, Output::Window(window)));
            let on_gpu = gpu.render(frame, atlas, window).unwrap();
            let differs = |(a, b): &(&Rgba, &Rgba)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3);
            let wrong = on_gpu.pixels().iter().zip(&on_cpu).filter(differs).count();
            assert!(
                wrong * 1000 <= on_cpu.len() * 5,
                "{wrong} pixels of scene {scene} differ in {art:?} art at {window:?}"
            );
        }
        assert!(!game.step(&keys.at(1)).has_fault());
    }
}

#[test]
fn the_mouse_and_a_players_own_keys_work_and_no_sound_device_is_one_line() {
    let game = game(r#"on tick { if pressed("fire") { print(mouse()); play_sound("beep.ogg") } }"#);
    write(&game, "sounds/beep.ogg", include_bytes!("cli/sounds/beep.ogg"));
    write(&game, "data/settings.toml", "input.fire = 'MouseLeft'");
    let desktop = Desktop::start();
    let flags = format!("--renderer cpu --data {}/data", game.path().display());
    let no_devices = [("PULSE_SERVER", "unix:/dev/null"), ("ALSA_CONFIG_PATH", "/dev/null")];
    let play = desktop.play(&game, &flags, &no_devices);
    let window = desktop.focus("Tiny", &play);
    desktop.xdotool(&format!("windowsize --sync {window} 148 96"));
    desktop.shows(&letterboxed(&Pixmap::filled([64, 48], [0, 0, 255, 255]), 2, [148, 96]));
    desktop.xdotool("key space mousemove 31 41 click 1");
    play.prints("vec2(10.0, 20.0)\n");
    assert_eq!(play.log("err"), "playing without sound: there is no sound device\n");
}

#[test]
fn an_interrupt_ends_the_run_as_quitting_would() {
    let game = game(r#"on start { print("up") }"#);
    let desktop = Desktop::start();
    let save = game.path().join("a.save");
    let mut play = desktop.play(&game, &format!("--renderer cpu --save {}", save.display()), &[]);
    play.prints("up\n");
    Command::new("sh").args(["-c", &format!("kill -INT {}", play.child.id())]).status().unwrap();
    play.exits_with(0);
    assert!(save.exists());
}

/// A PulseAudio server whose one device plays to nobody.
struct SoundServer(Child, String);

impl SoundServer {
    fn start(socket: &Path) -> Self {
        _ = fs::remove_file(socket);
        let home = socket.parent().unwrap();
        let server = Command::new("pulseaudio")
            .args(["-n", "--use-pid-file=no", "--exit-idle-time=60", "-L", "module-null-sink", "-L"])
            .arg(format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display()))
            .envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, home)))
            .stderr(Stdio::null())
            .spawn()
            .expect("this test needs PulseAudio");
        eventually(|| socket.metadata().map_err(|error| error.to_string()));
        Self(server, format!("unix:{}", socket.display()))
    }

    /// Waits until something loud is played.
    fn hears(&self) {
        let flags = ["--server", &self.1, "--device", "null.monitor", "--latency-msec", "50", "--format", "s16le"];
        let mut recorder = Command::new("parec").args(flags).stdout(Stdio::piped()).spawn().unwrap();
        let mut samples = [0; 1 << 14];
        eventually(|| {
            recorder.stdout.as_mut().unwrap().read_exact(&mut samples).unwrap();
            let is_loud = |&sample| i16::from_le_bytes(sample) > 3000;
            samples.as_chunks().0.iter().any(is_loud).then_some(()).ok_or("silence".into())
        });
        recorder.kill().and_then(|()| recorder.wait()).unwrap();
    }
}

impl Drop for SoundServer {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn sound_comes_and_goes_with_its_server_and_the_game_still_ends() {
    let game = game(r#"on tick { if pressed("fire") { quit() } } on start { play_music("a.wav"); print("up") }"#);
    write(&game, "sounds/a.wav", include_bytes!("../games/starter/sounds/gulp.wav"));
    let desktop = Desktop::start();
    let socket = desktop.folder.path().join("socket");
    let mut play = desktop.play(&game, "--renderer cpu", &[("PULSE_SERVER", &format!("unix:{}", socket.display()))]);
    play.prints("up\n");
    for _ in 0..2 {
        SoundServer::start(&socket).hears();
    }
    desktop.focus("Tiny", &play);
    desktop.xdotool("key space");
    assert_eq!(play.exits_with(0), "playing without sound: there is no sound device\n");
}

#[test]
fn a_window_has_its_games_class_and_icon() {
    let game = game("");
    write(&game, "game.toml", "id = 'org.example.Tiny game'\ntitle = 'Tiny'\nicon = 'icon.png'");
    write(&game, "icon.png", Pixmap::from_ascii("r").to_png());
    let desktop = Desktop::start();
    let play = desktop.play(&game, "--renderer cpu", &[]);
    let window = desktop.focus("Tiny", &play);
    let flags = ["-display", &desktop.display, "-id", &window, "-notype", "32c", "_NET_WM_ICON"];
    let icon = String::from_utf8(Command::new("xprop").args(flags).output().unwrap().stdout).unwrap();
    assert!(icon.starts_with("_NET_WM_ICON = 128, 128, 4294901760, "), "{icon:.80}");
    assert_eq!(desktop.try_xdotool("search --class ^org.example.Tiny-game$"), Ok(window));
}

/// IBus with its Korean input method, as an X input method server of a desktop.
struct InputMethod(Child);

impl InputMethod {
    fn start(desktop: &Desktop) -> Self {
        let command = |program: &str, arguments: &str| {
            let mut command = Command::new(program);
            command.args(arguments.split(' ')).env_clear().env("PATH", "/usr/bin").env("HOME", desktop.folder.path());
            command.env("DISPLAY", &desktop.display).env("LANG", "C.UTF-8").env("GSETTINGS_BACKEND", "memory");
            command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").stderr(Stdio::null());
            command
        };
        let daemon = command(
            "ibus-daemon",
            "--xim --panel=disable --config=/usr/libexec/ibus-memconf --emoji-extension=disable",
        )
        .spawn();
        let this = Self(daemon.expect("this test needs ibus and ibus-hangul"));
        let says = |program, arguments, word| {
            let output = String::from_utf8(command(program, arguments).output().unwrap().stdout).unwrap();
            if output.contains(word) { Ok(()) } else { Err(output) }
        };
        eventually(|| says("xprop", "-root XIM_SERVERS", "ibus"));
        eventually(|| says("ibus", "engine hangul", "").and_then(|()| says("ibus", "engine", "hangul")));
        this
    }
}

impl Drop for InputMethod {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A game with a text field, which prints each line that is entered, and `ready` once it takes text.
fn typewriter() -> TempDir {
    game(
        r#"line: string
        on start { wait(30); print("ready") }
        on tick {
            if pressed("fire") { print("fire") }
            ui_panel("a", style: "plain") { line = ui_text_field(line, width: 60, submit: |it| { print(it); "" }) }
        }"#,
    )
}

#[test]
fn hangul_is_typed_through_an_input_method() {
    let (desktop, game) = (Desktop::start(), typewriter());
    let _method = InputMethod::start(&desktop);
    let play = desktop.play(&game, "--renderer cpu", &[("XMODIFIERS", "@im=ibus"), ("LC_ALL", "C.UTF-8")]);
    desktop.focus("Tiny", &play);
    play.prints("ready\n");
    // The Backspace takes back a consonant that is being composed, and no letter of the field.
    desktop.xdotool("key --delay 100 z shift+space g k s r m f z BackSpace space Return");
    play.prints("ready\nz한글 \n");
}

#[test]
fn text_is_typed_by_the_keyboards_layout_and_keys_repeat() {
    let (desktop, game) = (Desktop::start(), typewriter());
    assert!(Command::new("setxkbmap").args(["-display", &desktop.display, "de"]).status().unwrap().success());
    let play = desktop.play(&game, "--renderer cpu", &[("XMODIFIERS", ""), ("LC_ALL", "C.UTF-8")]);
    desktop.focus("Tiny", &play);
    play.prints("ready\n");
    desktop.xdotool("key --delay 50 a b c d keydown BackSpace sleep 2 keyup BackSpace");
    // By their codes, these are the keys Y and ; of a US keyboard, and = which is a dead accent.
    desktop.xdotool("key --delay 50 29 47 21 e Return");
    play.prints("ready\nzöé\n");
}

#[test]
fn the_panels_pick_an_actor_and_run_spell_and_leave_no_trace() {
    for renderer in ["gpu", "cpu"] {
        let (desktop, game) = (Desktop::start(), scene());
        write(&game, "breeds/main.toml", "[main]\nMain = {}\n[mark]");
        write(&game, "scripts/mark.spell", "var mark = spawn(\"mark\", vec2(32, 24))");
        let plain = letterboxed(&screenshot(&game, "", [64, 48]), 10, [640, 480]);
        let mut play = desktop.play(&game, &format!("--renderer {renderer}"), &[]);
        desktop.focus("Tiny", &play);
        desktop.shows(&plain);
        let until_it_changes = |command| {
            let before = desktop.grab([640, 480]);
            desktop.xdotool(command);
            eventually(|| {
                (differences(&desktop.grab([640, 480]), &before) > 100)
                    .then_some(())
                    .ok_or(format!("no change from `{command}`"))
            });
        };
        // A paused game's panels stand still.
        desktop.xdotool("key F2");
        until_it_changes("key grave");
        eventually(|| {
            (desktop.grab([640, 480]).row(400)[600] == [27, 27, 27, 255])
                .then_some(())
                .ok_or("there are no panels".into())
        });
        desktop.xdotool("key q");
        until_it_changes("mousemove 170 150 click 1");
        eventually(|| {
            desktop.xdotool("mousemove 170 466 click 1 sleep 0.2 key ctrl+a BackSpace");
            desktop.xdotool("type print(actor==mark,random(1..2))");
            desktop.xdotool("key Return sleep 0.2");
            play.log("out").ends_with("true 1\n").then_some(()).ok_or(play.log("out"))
        });
        desktop.xdotool("key F1 F2");
        desktop.shows(&plain);
        desktop.xdotool("key q");
        play.exits_with(0);
    }
}
