//! Plays sound on the system's device, whenever there is one. A thread opens the device, and opens it again once it has
//! stopped asking for samples, which is the one sign of a lost device that every system gives.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use runewheel_content::Soundtrack;

use super::RATE;
use super::device::Device;
use super::mixer::Mixer;
use crate::Error;

/// How long a device may ask for nothing before it counts as lost. It is also the time between attempts to open one.
const TIMEOUT: Duration = Duration::from_secs(2);

/// The system's sound output.
pub struct Speaker {
    source: Source,
    /// Ends the device's thread when it is dropped.
    _stop: Sender<()>,
}

impl Speaker {
    /// Opens the sound output. The error says why there is no sound for now.
    pub fn open() -> (Option<Self>, Option<Error>) {
        let source = Source(Arc::new(Mutex::new(Stream { mixer: Mixer::new(RATE), last_read: Instant::now() })));
        let own = source.clone();
        let ((stop, stopped), (report, reported)) = (channel(), channel());
        _ = thread::Builder::new().name("sound".into()).spawn(move || keep_open(&source, &report, &stopped));
        let is_open = reported.recv_timeout(TIMEOUT) == Ok(true);
        let error = (!is_open).then(|| Error::new("playing without sound", "there is no sound device"));
        (Some(Self { source: own, _stop: stop }), error)
    }

    /// Plays a tick's sounds and music.
    pub fn hear(&mut self, soundtrack: Soundtrack) {
        self.source.lock().mixer.hear(&soundtrack);
    }

    /// What has gone wrong with sounds since this was last called.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.source.lock().mixer.take_warnings()
    }
}

/// Keeps a device open until `stopped` is disconnected, and reports whether each attempt to open one succeeds.
fn keep_open(source: &Source, report: &Sender<bool>, stopped: &Receiver<()>) {
    loop {
        let device = Device::open(source.clone());
        _ = report.send(device.is_some());
        source.lock().last_read = Instant::now();
        while source.lock().last_read.elapsed() < TIMEOUT {
            let began = Instant::now();
            if stopped.recv_timeout(TIMEOUT / 8) != Err(RecvTimeoutError::Timeout) {
                // The process is about to end, and must not meet a device that is half closed.
                return std::mem::forget(device);
            }
            source.skip_unless_read_since(began);
        }
        device.into_iter().for_each(Device::close);
    }
}

/// The mixer's samples, which a device reads on a thread of its own.
#[derive(Clone)]
pub(super) struct Source(Arc<Mutex<Stream>>);

struct Stream {
    mixer: Mixer,
    last_read: Instant,
}

impl Source {
    fn lock(&self) -> MutexGuard<'_, Stream> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fills a device's buffer with interleaved samples.
    pub(super) fn read(&self, samples: &mut [f32], channels: u16, rate: u32) {
        let stream = &mut *self.lock();
        stream.mixer.set_rate(rate);
        stream.last_read = Instant::now();
        let frames = stream.mixer.render(samples.len() / usize::from(channels));
        for (samples, frame) in samples.chunks_mut(channels.into()).zip(frames) {
            match samples {
                [left, right, others @ ..] => (*left, *right, _) = (frame.left, frame.right, others.fill(0.0)),
                only => only.fill(frame.as_mono().left),
            }
        }
    }

    /// Discards the samples of a time that no device has played. Sounds would otherwise pile up, and all start at once.
    fn skip_unless_read_since(&self, began: Instant) {
        let stream = &mut *self.lock();
        if stream.last_read < began {
            let frames = began.elapsed().min(TIMEOUT).as_secs_f64() * f64::from(stream.mixer.rate());
            stream.mixer.render(frames as usize);
        }
    }
}
