//! A voice as it is being played: its tracks, which share one playhead.

use kira::{Frame, Panning};
use runewheel_content::{Track, Voice};
use runewheel_world::Bus;

use super::Library;
use super::player::Player;
use super::ramp::{Ramp, between};

struct TrackMixer {
    track: Track,
    volume: Ramp,
    /// There is none before the track is first heard, nor while it is silent.
    player: Option<Player>,
}

pub(super) struct VoiceMixer {
    /// What the last soundtrack said, but for the tracks.
    told: Voice,
    tracks: Vec<TrackMixer>,
    /// The seconds that have been played, by the device's clock.
    playhead: f64,
    /// The levels of the left and the right.
    sides: [Ramp; 2],
    is_ending: bool,
}

fn sides_of(voice: &Voice) -> [f64; 2] {
    let Frame { left, right } = Frame::from_mono(1.0).panned(Panning(voice.pan as f32));
    [left, right].map(|it| f64::from(it) * voice.nearness)
}

impl TrackMixer {
    /// A track that is joined at some position. Only at its very start can it be loud at once.
    fn new(track: &Track, position: f64) -> Self {
        let mut volume = Ramp::at(if position > 0.0 || track.fade > 0.0 { 0.0 } else { track.volume });
        volume.glide(track.volume, track.fade);
        Self { track: track.clone(), volume, player: None }
    }

    fn is_over(&self) -> bool {
        self.volume.rests_at(0.0) || self.player.as_ref().is_some_and(Player::has_ended)
    }
}

impl VoiceMixer {
    pub(super) fn new(voice: &Voice) -> Self {
        // Music that goes on from a pause or a seek has faded in before.
        let fade = |track: &Track| if voice.position > 0.0 { 0.0 } else { track.fade };
        let tracks =
            voice.tracks.iter().map(|it| TrackMixer::new(&Track { fade: fade(it), ..it.clone() }, voice.position));
        let told = Voice { tracks: Vec::new(), ..*voice };
        Self {
            told,
            tracks: tracks.collect(),
            playhead: voice.position,
            sides: sides_of(voice).map(Ramp::at),
            is_ending: false,
        }
    }

    pub(super) fn bus(&self) -> Bus {
        self.told.bus
    }

    /// Whether any of the voice's tracks is the sound that has this key.
    pub(super) fn plays(&self, key: u64) -> bool {
        self.tracks.iter().any(|it| it.track.sound == key)
    }

    pub(super) fn is_over(&self) -> bool {
        self.tracks.iter().all(TrackMixer::is_over)
    }

    /// Whether a voice is this one a tick of `step` seconds later, and has not jumped by a seek, a load or a rewind.
    pub(super) fn leads_to(&self, voice: &Voice, step: f64) -> bool {
        (0.0..=1.5 * step * self.told.pitch.max(voice.pitch)).contains(&(voice.position - self.told.position))
    }

    pub(super) fn updated(mut self, voice: &Voice) -> Self {
        let mut earlier = std::mem::take(&mut self.tracks);
        for track in &voice.tracks {
            let own = earlier.iter().position(|it| (it.track.sound, it.track.delay) == (track.sound, track.delay));
            let mut own = own.map_or_else(|| TrackMixer::new(track, self.playhead), |at| earlier.remove(at));
            own.volume.glide(track.volume, track.fade);
            own.player.iter_mut().for_each(|it| it.set_loop(track.loop_points));
            self.tracks.push(TrackMixer { track: track.clone(), ..own });
        }
        earlier.iter_mut().for_each(|it| it.volume.glide(0.0, 0.0));
        self.tracks.extend(earlier.into_iter().filter(|it| it.player.is_some() && !it.is_over()));
        self.sides.iter_mut().zip(sides_of(voice)).for_each(|(side, level)| side.glide(level, 0.0));
        Self { told: Voice { tracks: Vec::new(), ..*voice }, ..self }
    }

    /// The voice as it fades out over some seconds. What has not been heard yet never is.
    pub(super) fn ended(mut self, fade: f64) -> Self {
        self.tracks.retain(|it| it.player.is_some());
        self.tracks.iter_mut().filter(|it| it.volume.target() > 0.0).for_each(|it| it.volume.glide(0.0, fade));
        Self { is_ending: true, ..self }
    }

    /// Adds the voice's next frames to a block, and tells whether it is playing and not about to end.
    pub(super) fn add_to(&mut self, block: &mut [Frame], rate: u32, library: &mut Library) -> bool {
        let (seconds, step) = (block.len() as f64 / f64::from(rate), self.told.pitch / f64::from(rate));
        for it in &mut self.tracks {
            let start = || Player::new(library.sounds.get(&it.track.sound)?, &it.track, self.playhead);
            it.player = if it.volume.rests_at(0.0) { None } else { it.player.take().or_else(start) };
        }
        // A voice waits for a sound that is still on its way, so that its start is not missed.
        if self.tracks.first().is_some_and(|it| it.player.is_none() && !it.is_over()) {
            return false;
        }
        let [left, right] = self.sides.each_mut().map(|it| it.advance(seconds));
        for TrackMixer { track, volume, player } in &mut self.tracks {
            let Some(player) = player.as_mut().filter(|it| !it.has_ended()) else {
                // A layer that is still on its way has its fade ahead of it.
                volume.advance(if player.is_some() || volume.target() == 0.0 { seconds } else { 0.0 });
                continue;
            };
            let [from, to] = volume.advance(seconds);
            let [left, right] = [left, right].map(|side| between([side[0] * from, side[1] * to], block.len()));
            for (sum, (left, right)) in block.iter_mut().zip(left.zip(right)) {
                let frame = player.play(step);
                *sum += Frame { left: frame.left * left, right: frame.right * right };
            }
            if let Some(cause) = player.failure.as_ref().filter(|_| !library.failed.contains(&track.sound)) {
                library.failed.push(track.sound);
                library.warnings.extend(library.sounds.get(&track.sound).map(|it| it.failure(cause)));
            }
        }
        self.playhead += step * block.len() as f64;
        !self.is_ending && !self.is_over()
    }
}
