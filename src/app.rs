//! An [`InteractiveSession`] in real time: it is timed and heard, and takes input from gamepads.

use std::ops::ControlFlow;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use runewheel_content::{Key, Manifest, Soundtrack};
use runewheel_draw::{Atlas, DrawList, Overlay, Pixmap};
use runewheel_game::RunningGame;
use runewheel_platform::{Gamepads, Message, Playable, Settings, Speaker};
use runewheel_session::{InteractiveSession, LogEntry, OnlinePlay, Session, Timings};
use runewheel_world::ui::UiRect;
use runewheel_world::{InputEvent, as_typed};
use web_time::Instant;

/// The updates without a tick after which a game counts as standing still, and not as slowed down.
const LONGEST_IDLE: u32 = 10;

/// The hooks through which an [`App`] uses the disk or the page while a game is played.
pub(crate) trait AppHooks {
    /// Called after each tick.
    fn on_tick(&mut self, _: &Session) {}

    /// Called with every frame, shown or not.
    fn on_frame(&mut self, _: &mut InteractiveSession) -> Vec<Message> {
        Vec::new()
    }

    /// Called once, when the run has ended.
    fn on_end(&mut self, _: &mut Session) {}
}

/// One of the developer's tools, as a run sees it.
#[expect(unused_variables, reason = "the names are for the documentation")]
pub(crate) trait Tool {
    /// Called before the first update and after each. `flow` is whether the run would go on, and the result whether it does.
    fn update(&mut self, interactive: &mut InteractiveSession, flow: ControlFlow<()>) -> ControlFlow<()>;

    /// Is shown what the game has said, and gives that back unless it is not to be written.
    fn report(&mut self, interactive: &InteractiveSession, entry: LogEntry) -> Option<LogEntry> {
        Some(entry)
    }

    /// Is shown a device's event, and tells whether the game is not to get that.
    fn input(&mut self, event: &InputEvent<Key>, interactive: &mut InteractiveSession) -> bool {
        false
    }

    /// Whether the tool takes text now.
    fn is_typing(&self, interactive: &InteractiveSession) -> bool {
        false
    }

    /// As [`Playable::point`].
    fn point(&mut self, pixel: [f64; 2]) {}

    /// As [`Playable::overlay`].
    fn overlay(
        &mut self,
        interactive: &mut InteractiveSession,
        window: ([u32; 2], f32),
        timings: Timings,
    ) -> Option<Overlay> {
        None
    }

    /// As [`Playable::rendered`].
    fn rendered(&mut self, time: Duration) {}

    /// Called once, when the run of the game of this title has ended.
    fn finish(&mut self, title: &str) -> Result<(), String> {
        Ok(())
    }
}

pub(crate) struct App<H> {
    pub(crate) interactive: InteractiveSession,
    reports: Receiver<LogEntry>,
    /// The reports that the tools have seen, and that are still to be written.
    unwritten: Vec<LogEntry>,
    tools: Vec<Box<dyn Tool>>,
    pub(crate) hooks: H,
    /// The messages that are waiting to be asked for.
    notices: Vec<Message>,
    /// Whether the sound device is still to be tried, which it is when the game first has a sound.
    awaits_sound: bool,
    speaker: Option<Speaker>,
    /// The updates in a row that have played no new tick.
    idle_updates: u32,
    gamepads: Option<Gamepads>,
    timings: Timings,
    last_frame: Instant,
    /// How the run has ended, once it has.
    outcome: Option<Result<(), String>>,
}

pub(crate) fn message(report: LogEntry) -> Message {
    match report {
        LogEntry::Print(line) => Message::Print(line),
        LogEntry::Fault(text) => Message::Fault(text),
        LogEntry::Caught(text) | LogEntry::Note(text) => Message::Notice(text),
        LogEntry::Warning(text) => Message::Notice(format!("warning: {text}")),
    }
}

/// The line that a headless run ends with.
pub(crate) fn last_line(game: &RunningGame) -> String {
    format!("tick {} state {:016x}", game.tick(), game.hash())
}

/// Moves an average towards its latest measurement, slowly enough to be read.
fn smooth(average: &mut Duration, latest: Duration) {
    *average = (*average * 15 + latest) / 16;
}

impl<H: AppHooks> App<H> {
    /// Makes an app. Unless a player `is_present`, no device is used.
    pub(crate) fn new(
        interactive: InteractiveSession,
        reports: Receiver<LogEntry>,
        is_present: bool,
        hooks: H,
    ) -> Self {
        let gamepads = is_present.then(|| Gamepads::open(interactive.session.preferences().dead_zone as f32));
        let mut this = Self {
            interactive,
            reports,
            unwritten: Vec::new(),
            tools: Vec::new(),
            hooks,
            notices: Vec::new(),
            awaits_sound: is_present,
            speaker: None,
            idle_updates: 0,
            gamepads,
            timings: Timings::default(),
            last_frame: Instant::now(),
            outcome: None,
        };
        this.open_speaker();
        this
    }

    /// Gives the run its tools, before it starts.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn equip(&mut self, tools: Vec<Box<dyn Tool>>) {
        self.tools = tools;
        _ = self.update_tools(ControlFlow::Continue(()));
    }

    fn update_tools(&mut self, flow: ControlFlow<()>) -> ControlFlow<()> {
        self.unwritten = self.take_reports();
        self.tools.iter_mut().fold(flow, |flow, tool| tool.update(&mut self.interactive, flow))
    }

    /// Shows a report to the tools, and gives it back unless one has taken it.
    pub(crate) fn offer(&mut self, report: LogEntry) -> Option<LogEntry> {
        self.tools.iter_mut().try_fold(report, |report, tool| tool.report(&self.interactive, report))
    }

    /// What the game has had to say since this was last asked, but for what a tool has taken.
    pub(crate) fn take_reports(&mut self) -> Vec<LogEntry> {
        let mut reports = std::mem::take(&mut self.unwritten);
        while let Ok(report) = self.reports.try_recv() {
            reports.extend(self.offer(report));
        }
        reports
    }

    /// Opens the sound device, if it is time to.
    fn open_speaker(&mut self) {
        let has_sounds = !self.interactive.session.cartridge().assets.sounds.items.is_empty();
        if has_sounds && std::mem::take(&mut self.awaits_sound) {
            let (speaker, error) = Speaker::open();
            self.speaker = speaker;
            self.notices.extend(error.map(|it| Message::Notice(it.to_string())));
        }
    }

    fn read_gamepads(&mut self) {
        for (gamepad, key, strength) in self.gamepads.iter_mut().flat_map(Gamepads::changes) {
            self.interactive.gamepad(gamepad, key, strength);
        }
    }

    /// Lets a tick's worth of real time pass.
    pub(crate) fn update(&mut self) -> ControlFlow<()> {
        let progress = self.interactive.session.progress();
        let flow = self.interactive.update();
        let session = &self.interactive.session;
        let is_new = session.progress() == progress + 1;
        self.idle_updates = if is_new { 0 } else { self.idle_updates.saturating_add(1) };
        let heard = || {
            let mut soundtrack = session.soundtrack();
            soundtrack
                .buses
                .iter_mut()
                .zip(session.preferences().settings.gains())
                .for_each(|(bus, gain)| bus.volume.to *= gain);
            soundtrack
        };
        match (&mut self.speaker, self.idle_updates) {
            (Some(speaker), 0) => speaker.hear(heard()),
            // While the game stands still or is rewound, what it holds is silent. It goes on from where the state then is.
            (Some(speaker), LONGEST_IDLE) => {
                speaker.hear(Soundtrack { starts: Vec::new(), voices: Vec::new(), music_fade: 0.0, ..heard() });
            }
            _ => {}
        }
        if is_new {
            self.hooks.on_tick(session);
            if let Some(gamepads) = &mut self.gamepads {
                let rumbles = gamepads.numbers().filter_map(|number| Some((number, self.interactive.rumble(number)?)));
                rumbles.for_each(|(number, (strength, seconds))| gamepads.rumble(number, strength, seconds));
            }
        }
        self.update_tools(flow)
    }

    /// Ends the run, unless it has been ended, and tells whether it had to stop.
    pub(crate) fn finish(&mut self) -> Result<(), String> {
        let finish = || {
            self.interactive.online.iter_mut().for_each(OnlinePlay::finish);
            let finished = self.interactive.session.finish();
            self.hooks.on_end(&mut self.interactive.session);
            let title = &self.interactive.session.cartridge().manifest.title;
            let written = self.tools.iter_mut().try_for_each(|tool| tool.finish(title));
            self.interactive.failure.take().map_or(finished.and(written), Err)
        };
        self.outcome.get_or_insert_with(finish).clone()
    }
}

impl<H: AppHooks> Playable for App<H> {
    fn settings(&self) -> Settings {
        let Manifest { ref title, size, terminal_cell, .. } = self.interactive.session.cartridge().manifest;
        Settings {
            title: title.clone(),
            size,
            terminal_cell,
            has_mouse: self.interactive.has_mouse(),
            tick_rate: self.interactive.session.game.pace(),
            scaling: self.interactive.scaling(),
            is_fullscreen: self.interactive.session.preferences().settings.is_fullscreen,
        }
    }

    fn app_id(&self) -> String {
        self.interactive.session.cartridge().manifest.app_id()
    }

    fn icon(&self) -> Option<&Pixmap> {
        self.interactive.session.cartridge().manifest.icon.as_deref()
    }

    fn set_touch_controls(&mut self, are_shown: bool) {
        self.interactive.set_touch_controls(are_shown);
    }

    fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.interactive.session.change_preferences(|it| it.settings.is_fullscreen = is_fullscreen);
    }

    fn text_input(&self) -> Option<Option<UiRect>> {
        self.interactive.text_input().or(self.tools.iter().any(|it| it.is_typing(&self.interactive)).then_some(None))
    }

    fn compose(&mut self, text: &str) {
        self.interactive.session.game.local_mut().composing = as_typed(text);
    }

    fn input(&mut self, event: InputEvent<Key>) {
        if !self.tools.iter_mut().any(|tool| tool.input(&event, &mut self.interactive)) {
            self.interactive.input(event);
        }
    }

    fn point(&mut self, pixel: [f64; 2]) {
        self.tools.iter_mut().for_each(|tool| tool.point(pixel));
    }

    fn overlay(&mut self, window: [u32; 2], scale: f32) -> Option<Overlay> {
        self.tools.iter_mut().find_map(|tool| tool.overlay(&mut self.interactive, (window, scale), self.timings))
    }

    fn rendered(&mut self, time: Duration) {
        self.tools.iter_mut().for_each(|tool| tool.rendered(time));
    }

    fn is_online(&self) -> bool {
        self.interactive.is_online()
    }

    fn invitation(&self) -> Option<&str> {
        self.interactive.session.game.local().connection.invitation.as_deref()
    }

    fn hide(&mut self) {
        self.interactive.session.flush();
    }

    fn close(&mut self) {
        _ = self.finish();
    }

    fn tick(&mut self) -> ControlFlow<()> {
        self.read_gamepads();
        let began = Instant::now();
        let flow = self.update();
        if self.idle_updates == 0 {
            smooth(&mut self.timings.tick, began.elapsed());
        }
        flow
    }

    fn draw(&mut self, alpha: f32) -> (&DrawList, &Atlas) {
        let began = Instant::now();
        smooth(&mut self.timings.frame, began - std::mem::replace(&mut self.last_frame, began));
        let drawn = self.interactive.draw(alpha, self.timings);
        smooth(&mut self.timings.draw, began.elapsed());
        drawn
    }

    /// Takes the waiting messages. This is called with every frame, shown or not, so it also runs the frame hook.
    fn messages(&mut self) -> Vec<Message> {
        self.notices.extend(self.hooks.on_frame(&mut self.interactive));
        self.open_speaker();
        // At a low tick rate, a whole tap can fall between two ticks.
        self.read_gamepads();
        let damage = self.speaker.iter_mut().flat_map(Speaker::take_warnings);
        let damage = Vec::from_iter(damage.chain(self.interactive.session.cartridge().atlas().take_failures()));
        for report in self.take_reports().into_iter().chain(damage.into_iter().map(LogEntry::Warning)) {
            match &report {
                LogEntry::Warning(text) => self.interactive.announce(text),
                LogEntry::Fault(text) | LogEntry::Caught(text) if self.interactive.has_tools => {
                    self.interactive.announce(text)
                }
                LogEntry::Fault(_) => self.interactive.announce("The game had a fault."),

                _ => {}
            }
            self.notices.push(message(report));
        }
        std::mem::take(&mut self.notices)
    }
}
