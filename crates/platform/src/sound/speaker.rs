//! Plays sound on the system's device, whenever there is one. A thread opens the device, and opens it again once it has
//! stopped asking for samples, which is the one sign of a lost device that every system gives.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use kira::backend::Renderer;

use super::device::Device;
use super::mixer::{Mixer, RATE, render};
use crate::{Error, Soundtrack};

/// How long a device may ask for nothing before it counts as lost. It is also the time between attempts to open one.
const TIMEOUT: Duration = Duration::from_secs(2);

/// The system's sound output.
pub struct Speaker {
    mixer: Mixer,
    /// Ends the device's thread when it is dropped.
    _stop: Sender<()>,
}

impl Speaker {
    /// Opens the sound output. `volume` is of all sound, and `music_volume` of the music on top of that. The error says
    /// why there is no sound for now.
    pub fn open(volume: f64, music_volume: f64) -> (Option<Self>, Option<Error>) {
        let (mixer, renderer) = Mixer::new(volume, music_volume);
        let source = Source(Arc::new(Mutex::new(Stream { renderer, rate: RATE, last_read: Instant::now() })));
        let ((stop, stopped), (report, reported)) = (channel(), channel());
        _ = thread::Builder::new().name("sound".into()).spawn(move || keep_open(&source, &report, &stopped));
        let is_open = reported.recv_timeout(TIMEOUT) == Ok(true);
        let error = (!is_open).then(|| Error::new("playing without sound", "there is no sound device"));
        (Some(Self { mixer, _stop: stop }), error)
    }

    /// Plays a tick's sounds and music.
    pub fn hear(&mut self, soundtrack: &Soundtrack<'_>) {
        self.mixer.hear(soundtrack);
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
    renderer: Renderer,
    /// The sample rate, in frames per second.
    rate: u32,
    last_read: Instant,
}

impl Source {
    fn lock(&self) -> MutexGuard<'_, Stream> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fills a device's buffer with interleaved samples.
    pub(super) fn read(&self, samples: &mut [f32], channels: u16, rate: u32) {
        let stream = &mut *self.lock();
        if std::mem::replace(&mut stream.rate, rate) != rate {
            stream.renderer.on_change_sample_rate(rate);
        }
        stream.last_read = Instant::now();
        render(&mut stream.renderer, samples, channels);
    }

    /// Discards the samples of a time that no device has played. Sounds would otherwise pile up, and all start at once.
    fn skip_unless_read_since(&self, began: Instant) {
        let stream = &mut *self.lock();
        if stream.last_read < began {
            let frames = began.elapsed().min(TIMEOUT).as_secs_f64() * f64::from(stream.rate);
            render(&mut stream.renderer, &mut vec![0.0; 2 * frames as usize], 2);
        }
    }
}
