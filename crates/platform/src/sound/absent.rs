//! The stand-in for sound in a build that has none. Neither type can be made.

use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;

use runewheel_content::Soundtrack;

use crate::Error;

const CAUSE: &str = "this was built without Runewheel's feature `sound`";

/// The stand-in for the sound device.
pub struct Speaker(Infallible);

#[expect(missing_docs, reason = "see the real one")]
impl Speaker {
    pub fn open() -> (Option<Self>, Option<Error>) {
        (None, Some(Error::new("playing without sound", CAUSE)))
    }

    pub fn hear(&mut self, _: Soundtrack) {
        match self.0 {}
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        match self.0 {}
    }
}

/// The stand-in for the WAV writer.
pub struct WavWriter<W>(Infallible, PhantomData<W>);

#[expect(missing_docs, reason = "see the real one")]
impl<W> WavWriter<W> {
    pub fn new(_: W) -> io::Result<Self> {
        Err(io::Error::other(CAUSE))
    }

    pub fn hear(&mut self, _: &Soundtrack) -> io::Result<()> {
        match self.0 {}
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        match self.0 {}
    }

    pub fn finish(self) -> io::Result<()> {
        match self.0 {}
    }
}
