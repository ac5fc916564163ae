//! A [`Workbench`] in real time, with the disk around it: it is timed, recorded, and reloaded when its files change.

use std::ops::ControlFlow;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use runewheel_content::{Key, Manifest};
use runewheel_draw::{Atlas, Frame};
use runewheel_game::{Report, Timings, Workbench};
use runewheel_platform::{Message, Pads, Playable, Settings};

use super::audio::Audio;
use super::recorder::Recorder;
use super::watch::Watch;
use crate::cli::output::{self, Failure, Outcome};

pub(super) struct Player {
    pub(super) bench: Workbench,
    reports: Receiver<Report>,
    /// Its own messages, until they are asked for.
    notices: Vec<Message>,
    watch: Option<Watch>,
    recorder: Option<Recorder>,
    pub(super) audio: Audio,
    pub(super) pads: Option<Pads>,
    timings: Timings,
    last_frame: Instant,
}

/// Moves an average towards its latest measurement, slowly enough to be read.
fn smooth(average: &mut Duration, latest: Duration) {
    *average = (*average * 15 + latest) / 16;
}

impl Player {
    pub(super) fn new(
        bench: Workbench,
        reports: Receiver<Report>,
        watch: Option<Watch>,
        recorder: Option<Recorder>,
        mut audio: Audio,
    ) -> Self {
        let failure = watch.as_ref().and_then(Watch::failure);
        let warning = failure.map(|cause| Report::Warning(format!("edits will not show while playing: {cause}")));
        let notices = warning.map(output::message).into_iter().chain(audio.prepare(&bench.session.game)).collect();
        Self {
            bench,
            reports,
            notices,
            watch,
            recorder,
            audio,
            pads: None,
            timings: Timings::default(),
            last_frame: Instant::now(),
        }
    }

    /// Plays to the end without a pause or a picture.
    pub(super) fn run_flat_out(&mut self) {
        while self.beat().is_continue() {
            self.pass_on_reports();
            self.record();
        }
    }

    fn beat(&mut self) -> ControlFlow<()> {
        let (position, flow) = (self.bench.session.position(), self.bench.beat());
        self.audio.hear(&self.bench.session.game, self.bench.session.position() == position + 1);
        flow
    }

    pub(super) fn pass_on_reports(&self) {
        self.reports.try_iter().for_each(output::report);
    }

    fn record(&mut self) {
        self.recorder.iter_mut().for_each(|recorder| recorder.keep_up(&mut self.bench.session, Instant::now()));
    }

    /// Ends the run, and tells whether it had to stop.
    pub(super) fn finish(&mut self) -> Outcome {
        let session = &mut self.bench.session;
        let finished = session.finish();
        self.recorder.take().map(|recorder| recorder.finish(session)).transpose()?;
        self.bench.failure.take().map_or(finished, Err).map_err(Failure::error)
    }
}

impl Playable for Player {
    fn settings(&self) -> Settings {
        let Manifest { ref title, size, terminal_cell, tick_rate, .. } = self.bench.session.cartridge().manifest;
        Settings { title: title.clone(), size, terminal_cell, has_mouse: self.bench.binds(Key::is_of_mouse), tick_rate }
    }

    fn key(&mut self, key: Key, down: bool) {
        self.bench.key(key, down);
    }

    fn point(&mut self, at: [i16; 2]) {
        self.bench.point(at);
    }

    fn tick(&mut self) -> ControlFlow<()> {
        self.pads.iter_mut().flat_map(Pads::changes).for_each(|(key, strength)| self.bench.lean(key, strength));
        let (position, began) = (self.bench.session.position(), Instant::now());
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

    /// This is asked for with every frame, shown or not, so it is also when the disk is seen to.
    fn messages(&mut self) -> Vec<Message> {
        if let Some(edited) = self.watch.as_mut().and_then(|watch| watch.poll(Instant::now())) {
            let known = self.bench.session.cartridge().warnings();
            let warnings = edited.iter().flat_map(|it| it.warnings()).filter(|warning| !known.contains(warning));
            self.notices.extend(warnings.map(Message::Notice));
            self.notices.extend(self.bench.reload(edited).map(|error| Message::Notice(error.into())));
        }
        self.notices.extend(self.audio.prepare(&self.bench.session.game));
        self.record();
        for report in self.reports.try_iter() {
            if let Report::Warning(text) | Report::Fault(text) = &report {
                self.bench.announce(text);
            }
            self.notices.push(output::message(report));
        }
        std::mem::take(&mut self.notices)
    }
}
