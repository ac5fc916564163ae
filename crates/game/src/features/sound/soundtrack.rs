//! The state as it is heard. This is to sound what `render` is to the screen, and changes nothing.

use glam::DVec2;
use runewheel_content::{Sound, Soundtrack, Track, Voice, VoiceId};
use runewheel_vm::{CompactSort, Scalar};
use runewheel_world::builtin::SoundId;
use runewheel_world::{Bus, Fader, Music, PlayerId, PlayingSound, Row, World};

use super::{AudioSource, loudness, pan_within_range, pitch_within_range};
use crate::cartridge::Cartridge;
use crate::features::clamped;
use crate::features::players::pane;
use crate::sim::{GameHost, SoundCue};

/// The most `AudioSource`s that are heard. They are the loudest.
const MOST_SOURCES: usize = 32;
/// How far to one side an actor at the screen's edge is heard.
const WIDEST_PAN: f64 = 0.7;
/// The seconds by which a layer may differ from its music, and count as being as long.
const SAME_LENGTH: f64 = 0.1;

struct Listener<'a> {
    host: &'a GameHost,
    world: &'a World,
    cartridge: &'a Cartridge,
    heard: Soundtrack,
}

/// What is to be heard of a world, after a tick that has started these sounds.
pub(crate) fn soundtrack(host: &GameHost, cues: &[SoundCue]) -> Soundtrack {
    let (world, cartridge) = (&host.world, &*host.cartridge);
    let (audio, step) = (&world.cosmetics.audio, 1.0 / f64::from(world.tempo.pace(cartridge.manifest.tick_rate)));
    let music_fade = if audio.music.as_ref().is_some_and(|it| it.is_paused) { 0 } else { audio.music_fade };
    let heard =
        Soundtrack { music_fade: f64::from(music_fade) * step, buses: audio.buses, step, ..Soundtrack::default() };
    let mut listener = Listener { host, world, cartridge, heard };
    for &SoundCue { sound, volume, pitch, pan, bus, .. } in
        cues.iter().filter(|it| host.local.is_among(&world.players, it.audience))
    {
        let tracks = Vec::from_iter(listener.track(sound, Fader::at(volume), false));
        listener.heard.starts.push(Voice { tracks, position: 0.0, pitch, pan, bus, nearness: 1.0 });
    }
    audio.music.iter().filter(|it| !it.is_paused).for_each(|music| _ = listener.add_music(music));
    audio.sounds.iter().for_each(|sound| _ = listener.add_sound(sound));
    listener.add_sources();
    listener.heard
}

/// The first frame of the music's loop, and the frame after its last unless that is the end of its sound.
pub(super) fn loop_of(music: &Music, sound: &Sound) -> (u64, Option<u64>) {
    let is_inside = |frame: u64| sound.info.frames.is_none_or(|frames| frame < frames);
    let given = music.loop_points.filter(|&(start, _)| is_inside(start)).map(|(start, end)| (start, Some(end)));
    let (start, end) = given.or(sound.info.loop_points).unwrap_or((0, None));
    (start, end.filter(|&end| is_inside(end)))
}

impl<'a> Listener<'a> {
    fn sound(&self, id: SoundId) -> Option<&'a Sound> {
        self.cartridge.assets.sounds.items.get(id.index())
    }

    fn track(&mut self, id: SoundId, volume: Fader, is_looping: bool) -> Option<Track> {
        let (sound, fade) = (self.sound(id)?, f64::from(volume.ticks) * self.heard.step);
        let loop_points = is_looping.then(|| sound.info.loop_points.unwrap_or((0, None)));
        Some(Track { fade, loop_points, ..self.heard.track(sound, volume.to) })
    }

    fn add_music(&mut self, music: &Music) -> Option<()> {
        let piece @ Sound { info, key, .. } = self.sound(music.sound)?;
        let mut tracks = Vec::from_iter(music.intro.and_then(|it| self.track(it, music.volume, false)));
        let delay = music.intro.and_then(|it| self.sound(it)?.seconds()).unwrap_or(0.0);
        let (start, end) = loop_of(music, piece);
        tracks.push(Track { delay, loop_points: Some((start, end)), ..self.track(music.sound, music.volume, true)? });
        for &(id, Fader { to, ticks }) in &music.layers {
            let layer @ Sound { info: own, .. } = self.sound(id)?;
            let track = self.track(id, Fader { to: to * music.volume.to, ticks }, true)?;
            let is_as_long = layer.seconds().zip(piece.seconds()).is_some_and(|(a, b)| (a - b).abs() < SAME_LENGTH);
            let convert = |frame: u64| (frame as f64 * f64::from(own.rate) / f64::from(info.rate)).round() as u64;
            tracks.push(match is_as_long {
                true => {
                    Track { delay, loop_points: Some((convert(start), end.or(piece.frames()).map(convert))), ..track }
                }
                false if own.loop_points.is_some() => Track { delay, ..track },
                false => Track { delay: delay + start as f64 / f64::from(info.rate), ..track },
            });
        }
        let voice = Voice { tracks, position: music.position, pitch: 1.0, pan: 0.0, bus: Bus::Music, nearness: 1.0 };
        self.heard.voices.push((VoiceId::Music(*key), voice));
        Some(())
    }

    fn hears(&self, audience: Option<PlayerId>) -> bool {
        self.host.local.is_among(&self.world.players, audience)
    }

    /// How loud an actor is and from which side it is heard by the nearest player at this machine, unless it is paused.
    fn place(&self, row: Row, range: Option<f64>) -> Option<(f64, f64)> {
        let heard = self.host.local.viewers(&self.world.players).map(|player| self.place_for(player, row, range));
        heard.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| !self.world.is_paused(row))
    }

    /// How loud an actor is to a player, and from which side they hear it.
    ///
    /// It fades out over `range` from the screen's middle or, without that, from the screen's edge to a screen's width beyond.
    fn place_for(&self, player: PlayerId, row: Row, range: Option<f64>) -> (f64, f64) {
        let (camera, manifest) = (self.world.players.camera(player), &self.cartridge.manifest);
        let half = pane(self.host, player).size() / 2.0 / camera.zoom;
        let away = manifest.projection().project(self.world.at(row).place()) - camera.position - half;
        let away = DVec2::from_angle(-camera.rotation).rotate(away);
        let distance =
            range.map_or((away.abs() - half).max(DVec2::ZERO).length() / (2.0 * half.x), |it| away.length() / it);
        let volume = clamped(1.0 - distance, 0.0, 1.0);
        (volume * volume, WIDEST_PAN * pan_within_range(away.x / half.x))
    }

    fn add_sound(&mut self, sound: &PlayingSound) -> Option<()> {
        let &PlayingSound { handle, volume, pitch, bus, position, .. } =
            Some(sound).filter(|it| self.hears(it.audience))?;
        let (nearness, side) = sound.owner.map_or(Some((1.0, 0.0)), |it| self.place(self.world.row(it)?, None))?;
        let tracks = vec![self.track(sound.sound, volume, sound.is_looping)?];
        let voice = Voice { tracks, position, pitch, pan: pan_within_range(sound.pan + side), bus, nearness };
        self.heard.voices.push((VoiceId::Handle(handle), voice));
        Some(())
    }

    fn add_sources(&mut self) {
        let (world, id) = (self.world, self.cartridge.id::<AudioSource>());
        let audible = |row| {
            let slots = world.fields(row, id).filter(|slots| {
                AudioSource::PLAYING.get(slots) && self.hears(AudioSource::AUDIENCE.get(slots).map(|it| it.0))
            })?;
            let (nearness, pan) = self.place(row, AudioSource::RANGE.get(slots))?;
            let volume = loudness(AudioSource::VOLUME.get(slots), 0);
            (volume.to * nearness > 0.0).then_some((row, slots, AudioSource::SOUND.get(slots)?, volume, nearness, pan))
        };
        let mut sources = Vec::from_iter(world.having(id).into_iter().filter_map(audible));
        sources.compact_sort_by(|a, b| (b.3.to * b.4).total_cmp(&(a.3.to * a.4)));
        for (row, slots, sound, volume, nearness, pan) in sources.into_iter().take(MOST_SOURCES) {
            let (pitch, bus) = (pitch_within_range(AudioSource::PITCH.get(slots)), AudioSource::BUS.get(slots));
            let tracks = Vec::from_iter(self.track(sound, volume, true));
            let voice = Voice { tracks, position: 0.0, pitch, pan, bus, nearness };
            self.heard.voices.push((VoiceId::Source(world[row].id.to_slot()), voice));
        }
    }
}
