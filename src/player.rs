//! A [`Workbench`] in real time: it is timed and heard, and takes input from pads.

use std::ops::ControlFlow;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use runewheel_content::{Key, Manifest, Preferences};
use runewheel_draw::{Atlas, Frame};
use runewheel_game::Game;
use runewheel_platform::{Message, Pads, Playable, Settings, Soundtrack, Speaker};
use runewheel_session::{LogEntry, Session, Timings, Workbench};
use runewheel_world::InputEvent;
use web_time::Instant;

/// What is done with the disk while a game is played.
pub(crate) trait Chores {
    /// Called after each tick.
    fn hear(&mut self, _: &Session) {}

    /// Called with every frame, shown or not.
    fn see_to(&mut self, _: &mut Workbench) -> Vec<Message> {
        Vec::new()
    }
}

/// A browser has none.
impl Chores for () {}

pub(crate) struct Player<C> {
    pub(crate) bench: Workbench,
    pub(crate) reports: Receiver<LogEntry>,
    pub(crate) chores: C,
    /// Its own messages, until they are asked for.
    notices: Vec<Message>,
    /// Until the sound device has been tried, which is when the game first has a sound.
    volumes: Option<[f64; 2]>,
    speaker: Option<Speaker>,
    pads: Option<Pads>,
    timings: Timings,
    last_frame: Instant,
}

pub(crate) fn message(report: LogEntry) -> Message {
    match report {
        LogEntry::Print(line) => Message::Print(line),
        LogEntry::Fault(text) => Message::Fault(text),
        LogEntry::Caught(text) => Message::Notice(text),
        LogEntry::Warning(text) => Message::Notice(format!("warning: {text}")),
    }
}

/// What a headless run ends with.
pub(crate) fn last_line(game: &Game) -> String {
    format!("tick {} state {:016x}", game.tick(), game.hash())
}

/// What is to be heard after a game's last tick.
pub(crate) fn soundtrack(session: &Session) -> Soundtrack<'_> {
    let (cues, music) = session.soundtrack();
    let cartridge = session.game.cartridge();
    let sounds = &cartridge.assets.sounds.items;
    let starts = cues.iter().filter_map(|it| Some((sounds.get(it.sound.index())?, [it.volume, it.pitch, it.pan])));
    Soundtrack {
        starts: starts.collect(),
        music: music.sound.and_then(|id| Some((sounds.get(id.index())?, music.volume))),
        fade: f64::from(music.fade) / f64::from(cartridge.manifest.tick_rate),
    }
}

/// Moves an average towards its latest measurement, slowly enough to be read.
fn smooth(average: &mut Duration, latest: Duration) {
    *average = (*average * 15 + latest) / 16;
}

impl<C: Chores> Player<C> {
    /// Without `preferences` nobody is there, and no device is used.
    pub(crate) fn new(
        mut bench: Workbench,
        reports: Receiver<LogEntry>,
        preferences: Option<Preferences>,
        chores: C,
    ) -> Self {
        let volumes = preferences.as_ref().map(|it| [it.volume, it.music_volume]);
        let pads = preferences.as_ref().map(|it| Pads::open(it.dead_zone as f32));
        if let Some(it) = preferences {
            bench.prefer(it);
        }
        let mut this = Self {
            bench,
            reports,
            chores,
            notices: Vec::new(),
            volumes,
            speaker: None,
            pads,
            timings: Timings::default(),
            last_frame: Instant::now(),
        };
        this.open_speaker();
        this
    }

    /// Opens the sound device, if it is time to.
    fn open_speaker(&mut self) {
        let has_sounds = !self.bench.session.cartridge().assets.sounds.items.is_empty();
        match self.volumes.take_if(|_| has_sounds).map(|[volume, music]| Speaker::open(volume, music)).transpose() {
            Ok(opened) => self.speaker = opened.or(self.speaker.take()),
            Err(error) => self.notices.push(Message::Notice(error.to_string())),
        }
    }

    fn read_pads(&mut self) {
        for event in self.pads.iter_mut().flat_map(Pads::changes) {
            self.bench.input(event);
        }
    }

    /// Lets a tick's worth of real time pass.
    pub(crate) fn beat(&mut self) -> ControlFlow<()> {
        let position = self.bench.session.position();
        let flow = self.bench.beat();
        let session = &self.bench.session;
        let is_new = self.bench.session.position() == position + 1;
        if let Some(speaker) = &mut self.speaker {
            let heard = soundtrack(session);
            speaker.hear(&if is_new { heard } else { Soundtrack { starts: Vec::new(), ..heard } });
        }
        if is_new {
            self.chores.hear(session);
        }
        flow
    }

    /// Ends the run, and tells whether it had to stop.
    pub(crate) fn finish(&mut self) -> Result<(), String> {
        let finished = self.bench.session.finish();
        self.bench.failure.take().map_or(finished, Err)
    }
}

impl<C: Chores> Playable for Player<C> {
    fn settings(&self) -> Settings {
        let Manifest { ref title, size, terminal_cell, tick_rate, .. } = self.bench.session.cartridge().manifest;
        let has_mouse =
            self.bench.rebound_manifest().input.values().flatten().any(|it| it.key.is_some_and(Key::is_of_mouse));
        Settings { title: title.clone(), size, terminal_cell, has_mouse, tick_rate }
    }

    fn input(&mut self, event: InputEvent<Key>) {
        self.bench.input(event);
    }

    fn hide(&mut self) {
        self.bench.session.flush();
    }

    fn tick(&mut self) -> ControlFlow<()> {
        self.read_pads();
        let position = self.bench.session.position();
        let began = Instant::now();
        let flow = self.beat();
        if self.bench.session.position() == position + 1 {
            smooth(&mut self.timings.tick, began.elapsed());
        }
        flow
    }

    fn draw(&mut self, alpha: f32) -> (&Frame, &Atlas) {
        let began = Instant::now();
        smooth(&mut self.timings.frame, began - std::mem::replace(&mut self.last_frame, began));
        let picture = self.bench.draw(alpha, self.timings);
        smooth(&mut self.timings.draw, began.elapsed());
        picture
    }

    /// This is asked for with every frame, shown or not, so it is also when the chores are seen to.
    fn messages(&mut self) -> Vec<Message> {
        self.notices.extend(self.chores.see_to(&mut self.bench));
        self.open_speaker();
        // At a low tick rate, a whole tap can fall between two ticks.
        self.read_pads();
        for report in self.reports.try_iter() {
            match &report {
                LogEntry::Warning(text) => self.bench.announce(text),
                // A fault is for the game's maker. A player has it in the log, to send on.
                LogEntry::Fault(text) | LogEntry::Caught(text) if self.bench.has_tools => self.bench.announce(text),
                _ => {}
            }
            self.notices.push(message(report));
        }
        std::mem::take(&mut self.notices)
    }
}
