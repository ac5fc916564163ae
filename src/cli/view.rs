//! `runewheel view`.

use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use runewheel_content::{Blob, Files, Key, Pack, Soundtrack};
use runewheel_draw::{Atlas, DrawList, Scaling};
use runewheel_platform::{self as platform, Message, Playable, Settings, Speaker};
use runewheel_session::Viewer;
use runewheel_world::InputEvent;

use super::files::{FileKind, is_same_file, write};
use super::output::{CliResult, Failure, say};

/// The largest area of an asset that is shown at once, in pixels.
const LARGEST: [f64; 2] = [960.0, 540.0];
const GREY: [u8; 4] = [64, 64, 72, 255];

#[derive(clap::Args)]
pub(super) struct Options {
    /// The file, or a folder of numbered frames
    file: PathBuf,
    /// Write a screenshot, at the file's natural size on a transparent background, and show nothing
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// Only this frame, counting from 0. A map has 60 in a second
    #[arg(long, value_name = "N")]
    frame: Option<u64>,
}

/// The whole disk. Someone who looks at a map has chosen it, wherever its tilesets are.
struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.open(path)?.read()
    }

    fn open(&self, path: &str) -> io::Result<Blob> {
        Blob::of_file(path.as_ref())
    }

    fn children(&self, folder: &str) -> Vec<String> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        let names = entries.filter(|it| it.path().is_file()).filter_map(|it| it.file_name().into_string().ok());
        let names = names.filter(|name| !name.starts_with('.'));
        names.map(|name| if folder.is_empty() { name } else { format!("{folder}/{name}") }).collect()
    }

    fn top(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    fn list(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn is_package(&self) -> bool {
        false
    }
}

pub(super) fn view(options: &Options) -> CliResult {
    let path = options.file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned();
    let (read, viewer) = Pack::gather(&Disk, Vec::new(), false, |disk, _| Viewer::open(disk, &path));
    let mut viewer = viewer?;
    viewer.warnings.drain(..).for_each(|warning| Message::Notice(warning).write());
    if let Some(output) = &options.screenshot {
        if is_same_file(output, &options.file) {
            return Err(Failure::Usage("`--screenshot` would overwrite the file itself".into()));
        } else if read.game.keys().any(|name| is_same_file(output, name.as_ref())) {
            return Err(Failure::Usage(format!(
                "`--screenshot` would overwrite `{}`, which it shows",
                output.display()
            )));
        }
        FileKind::Png.check_replaceable("--screenshot", output)?;
        return write(output, &viewer.screenshot(options.frame.unwrap_or(0)).map_err(Failure::error)?);
    }
    for line in &viewer.describe() {
        say(line);
    }
    let is_shown = platform::has_display() || platform::has_terminal();
    let _speaker = viewer.sound().filter(|_| is_shown).and_then(|sound| {
        let (speaker, error) = Speaker::open();
        error.iter().for_each(|error| Message::Notice(error.to_string()).write());
        let mut speaker = speaker?;
        speaker.hear(Soundtrack::of(sound));
        Some(speaker)
    });
    let show = &mut ViewerApp {
        viewer,
        title: path,
        frame: options.frame,
        tick: 0,
        from: [0.0; 2],
        held: BTreeSet::new(),
        is_over: false,
    };
    if platform::has_display() {
        platform::play_in_window(show, platform::Renderer::Auto)?;
    } else if is_shown {
        platform::play_in_terminal(show)?;
    }
    Ok(())
}

/// Plays an asset's frames. The arrows scroll, and Escape or Q quits.
struct ViewerApp {
    viewer: Viewer,
    title: String,
    frame: Option<u64>,
    tick: u64,
    from: [f64; 2],
    held: BTreeSet<Key>,
    is_over: bool,
}

impl ViewerApp {
    fn size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.viewer.size()[axis].min(LARGEST[axis]) as u32)
    }
}

impl Playable for ViewerApp {
    fn settings(&self) -> Settings {
        let (title, scaling) = (self.title.clone(), Scaling::Fit);
        Settings {
            title,
            size: self.size(),
            terminal_cell: None,
            has_mouse: false,
            tick_rate: 60,
            scaling,
            is_fullscreen: false,
        }
    }

    fn input(&mut self, event: InputEvent<Key>) {
        match event {
            InputEvent::Press(Key::Escape | Key::Q) => self.is_over = true,
            InputEvent::Press(key) => _ = self.held.insert(key),
            InputEvent::Release(key) => _ = self.held.remove(&key),
            _ => {}
        }
    }

    fn tick(&mut self) -> ControlFlow<()> {
        self.tick += 1;
        for (axis, keys) in [[Key::Left, Key::Right], [Key::Up, Key::Down]].into_iter().enumerate() {
            let [back, on] = keys.map(|key| f64::from(u8::from(self.held.contains(&key))));
            self.from[axis] = (self.from[axis] + 8.0 * (on - back))
                .clamp(0.0, self.viewer.size()[axis] - f64::from(self.size()[axis]));
        }
        if self.is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn draw(&mut self, _: f32) -> (&DrawList, &Atlas) {
        let number = self.frame.unwrap_or_else(|| self.viewer.frame_at(self.tick));
        let size = self.size();
        self.viewer.draw(number, self.from, size, GREY)
    }

    fn messages(&mut self) -> Vec<Message> {
        Vec::new()
    }
}
