//! Reads one sound at any speed: after its delay, through its intro and round its loop.

use std::sync::Arc;

use kira::{Frame, interpolate_frame};
use runewheel_content::{Samples, Sound, Stream, Track};

/// The most frames in a stream's loop that is kept in memory. Seeking for each lap of a short one would take too long.
const LONGEST_LAP: usize = 1 << 16;

/// A sound's frames, one after another.
enum Source {
    Decoded(Arc<[[f32; 2]]>),
    /// A stream, with its frames that have been decoded and not yet played, last first.
    Stream(Box<Stream>, Vec<[f32; 2]>),
}

pub(super) struct Player {
    source: Source,
    /// The number of the next frame to read. It is negative during the delay.
    next: i64,
    loop_points: Option<(u64, Option<u64>)>,
    /// The frames of a stream from its loop's start on, as far as they are kept.
    lap: Vec<[f32; 2]>,
    /// Whether `lap` has all of the loop, so that the stream is no longer read.
    is_lap_whole: bool,
    rate: f64,
    /// The four frames around the place that is being played, which is `fraction` of the way from the second to the third.
    window: [Frame; 4],
    fraction: f64,
    /// How many frames have been read past the end.
    overrun: usize,
    /// Why the sound has ended early, if it has.
    pub(super) failure: Option<String>,
}

impl Player {
    /// Starts to play a track at a position of its voice, unless its samples are not at hand.
    pub(super) fn new(sound: &Sound, track: &Track, position: f64) -> Option<Self> {
        let rate = f64::from(sound.info.rate);
        // Sums of seconds come out a hair short of the frame that they mean.
        let place = ((position - track.delay) * rate * 1024.0).round() / 1024.0;
        let (source, failure) = match &sound.samples {
            Samples::Decoded(frames) => (Source::Decoded(frames.clone()), None),
            Samples::Encoded(blob) => match Stream::open(blob) {
                Ok(stream) => (Source::Stream(stream.into(), Vec::new()), None),
                Err(cause) => (Source::Decoded([].into()), Some(cause)),
            },
            Samples::Remote(_) => return None,
            Samples::Absent => (Source::Decoded([].into()), None),
        };
        let (loop_points, window, fraction) = (track.loop_points, [Frame::ZERO; 4], place - place.floor());
        let mut this = Self {
            source,
            next: 0,
            loop_points,
            lap: Vec::new(),
            is_lap_whole: false,
            rate,
            window,
            fraction,
            overrun: 0,
            failure,
        };
        let mut first = place.floor() as i64 - 1;
        if let Some((start, end)) =
            loop_points.and_then(|(start, end)| Some((start, end.or_else(|| sound.frames().filter(|_| first > 0))?)))
        {
            let [start, end] = [start, end.max(start + 1)].map(|it| it.min(1 << 60) as i64);
            first = if first < end { first } else { start + (first - start) % (end - start).max(1) };
        }
        if first > 0 {
            this.seek(first as u64)
        } else {
            this.next = first
        }
        this.window = std::array::from_fn(|_| this.read());
        Some(this)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.overrun >= self.window.len()
    }

    pub(super) fn set_loop(&mut self, loop_points: Option<(u64, Option<u64>)>) {
        if std::mem::replace(&mut self.loop_points, loop_points) != loop_points {
            self.lap.clear();
            if std::mem::take(&mut self.is_lap_whole) {
                self.seek(self.next as u64);
            }
        }
    }

    fn seek(&mut self, frame: u64) {
        self.next = frame as i64;
        if let Source::Stream(stream, waiting) = &mut self.source {
            waiting.clear();
            self.failure = self.failure.take().or_else(|| stream.seek(frame).err());
        }
    }

    /// The frame that `next` is the number of, unless the sound has none.
    fn take(&mut self) -> Option<[f32; 2]> {
        match &mut self.source {
            _ if self.failure.is_some() => None,
            Source::Decoded(frames) => frames.get(usize::try_from(self.next).ok()?).copied(),
            Source::Stream(stream, waiting) => waiting.pop().or_else(|| {
                waiting.extend(stream.next_frames().map_err(|cause| self.failure = Some(cause)).ok()?.iter().rev());
                waiting.pop()
            }),
        }
    }

    /// The frame that `next` is the number of, unless the loop has ended there.
    fn take_looping(&mut self, start: u64, end: Option<u64>) -> Option<[f32; 2]> {
        let within = (self.next as u64).checked_sub(start).and_then(|it| usize::try_from(it).ok());
        let frame = match end {
            _ if self.is_lap_whole => return self.lap.get(within?).copied(),
            // A sound that is a little shorter than its loop is filled up, so that it stays in step with others.
            Some(end) => ((self.next as u64) < end).then(|| self.take().unwrap_or_default()),
            None => self.take(),
        };
        let is_kept =
            matches!(self.source, Source::Stream(..)) && within == Some(self.lap.len()) && self.lap.len() < LONGEST_LAP;
        frame.filter(|_| self.failure.is_none()).inspect(|&frame| self.lap.extend(is_kept.then_some(frame)))
    }

    fn read(&mut self) -> Frame {
        let frame = match self.loop_points {
            _ if self.next < 0 => Some([0.0; 2]),
            _ if self.overrun > 0 => None,
            Some((start, end)) => self.take_looping(start, end).or_else(|| {
                let has_all = !self.lap.is_empty() && start + self.lap.len() as u64 == self.next as u64;
                self.is_lap_whole |= has_all && self.failure.is_none();
                if self.is_lap_whole {
                    self.next = start as i64
                } else {
                    self.seek(start)
                }
                self.take_looping(start, end)
            }),
            None => self.take(),
        };
        (self.next, self.overrun) = (self.next + 1, self.overrun + usize::from(frame.is_none()));
        frame.map_or(Frame::ZERO, |[left, right]| Frame { left, right })
    }

    /// Gives the next frame, and moves on by some seconds of the sound.
    #[inline]
    pub(super) fn play(&mut self, seconds: f64) -> Frame {
        let [before, from, to, after] = self.window;
        let frame = interpolate_frame(before, from, to, after, self.fraction as f32);
        self.fraction += seconds * self.rate;
        while self.fraction > 1.0 - 1e-9 {
            self.fraction = (self.fraction - 1.0).max(0.0);
            self.window = [self.window[1], self.window[2], self.window[3], self.read()];
        }
        frame
    }
}
