//! The music: one piece at a time, with an intro, a loop and layers.

use runewheel_vm::Fault;
use runewheel_world::builtin::SoundId;
use runewheel_world::{Fader, Music};

use super::loudness;
use super::soundtrack::loop_of;
use crate::bind::{AsName, Context, Id, Registry, Sound};
use crate::features::clamped;

pub(crate) const MOST_LAYERS: usize = 16;

/// Gives music another loop. Its position is first taken back by the laps of the old one, which would not fit the new.
fn change_loop(music: &mut Music, new: (u64, u64), sounds: &[runewheel_content::Sound]) -> Option<()> {
    let sound = sounds.get(music.sound.index()).filter(|_| music.loop_points != Some(new))?;
    let seconds = |frame: u64| frame as f64 / f64::from(sound.info.rate);
    let intro = music.intro.and_then(|it| sounds.get(it.index())?.seconds()).unwrap_or(0.0);
    let (start, end) = loop_of(music, sound);
    if let Some(end) = end.or(sound.frames()).filter(|&end| end > start && music.position > intro + seconds(end)) {
        music.position = intro + seconds(start) + (music.position - intro - seconds(start)) % seconds(end - start);
    }
    if music.position >= intro + seconds(new.1) {
        music.position = intro + seconds(new.0);
    }
    music.loop_points = Some(new);
    Some(())
}

impl Context<'_> {
    /// Loops a sound as the music, fading to it over some ticks. If it is playing already it goes on, at this volume.
    #[track_caller]
    pub fn play_music(&mut self, sound: impl AsName<Sound>, volume: f64, fade: u32) {
        self.id(sound).into_iter().for_each(|sound| self.begin_music(sound, None, loudness(volume, fade)));
    }

    /// Plays an intro once, and then loops a sound as [`play_music`](Self::play_music) does, with no gap between them.
    #[track_caller]
    pub fn play_music_with_intro(
        &mut self,
        sound: impl AsName<Sound>,
        intro: impl AsName<Sound>,
        volume: f64,
        fade: u32,
    ) {
        if let Some((sound, intro)) = self.id(sound).zip(self.id(intro)) {
            self.begin_music(sound, Some(intro), loudness(volume, fade));
        }
    }

    fn begin_music(&mut self, sound: SoundId, intro: Option<SoundId>, volume: Fader) {
        let audio = self.audio();
        audio.music_fade = volume.ticks;
        let new =
            Music { sound, intro, volume, layers: Vec::new(), loop_points: None, position: 0.0, is_paused: false };
        let mut going_on = audio.music.take().filter(|it| it.sound == sound);
        // The layers' levels are shares of the music's, so they fade with it.
        let layers = going_on.iter_mut().filter(|it| it.volume.to != volume.to).flat_map(|it| &mut it.layers);
        layers.for_each(|(_, layer)| layer.ticks = volume.ticks);
        audio.music = Some(going_on.map_or(new, |it| Music { volume, is_paused: false, ..it }));
    }

    /// Fades the music out over some ticks.
    pub fn stop_music(&mut self, fade: u32) {
        (self.audio().music, self.audio().music_fade) = (None, fade);
    }

    /// Changes the music, if there is any.
    fn change_music(&mut self, change: impl FnOnce(&mut Music)) {
        self.audio().music.as_mut().map(change);
    }

    /// Holds the music where it is.
    pub fn pause_music(&mut self) {
        self.change_music(|music| music.is_paused = true);
    }

    /// Lets paused music go on.
    pub fn resume_music(&mut self) {
        self.change_music(|music| music.is_paused = false);
    }

    /// Makes the music go on from so many seconds after its start.
    pub fn seek_music(&mut self, seconds: f64) {
        self.change_music(|music| music.position = clamped(seconds, 0.0, 1e9));
    }

    /// Loops the music from one sample up to but not including another, whatever its file says.
    #[track_caller]
    pub fn set_music_loop(&mut self, start: i64, end: i64) {
        let problem = format_args!("a loop starts at 0 or later and ends after that, unlike {start} to {end}");
        if self.require((0..end).contains(&start), problem).is_some() {
            let cartridge = std::rc::Rc::clone(&self.cx.host.cartridge);
            self.change_music(|music| {
                _ = change_loop(music, (start as u64, end as u64), &cartridge.assets.sounds.items)
            });
        }
    }

    /// Fades a layer of the music to a volume. It plays in step with the music, and ends with it.
    #[track_caller]
    pub fn set_music_layer(&mut self, sound: impl AsName<Sound>, volume: f64, fade: u32) {
        let Some((sound, music)) = self.id(sound).zip(self.audio().music.as_mut()) else { return };
        let (volume, is_full) = (loudness(volume, fade), music.layers.len() == MOST_LAYERS);
        match music.layers.iter_mut().find(|(it, _)| *it == sound) {
            Some((_, old)) => *old = volume,
            None if is_full => {
                _ = self.or_fault::<()>(Err(Fault::new(format_args!("music has at most {MOST_LAYERS} layers"))))
            }
            None => music.layers.push((sound, volume)),
        }
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("play_music(sound)", "Loops the sound in place of any other music. If it is playing already, it goes on.",
        |cx: &mut Context, sound: Id<Sound>| cx.play_music(sound, 1.0, 0));
    registry.native("play_music(sound, volume)", "Loops the sound in place of any other music, at this volume.",
        |cx: &mut Context, sound: Id<Sound>, volume| cx.play_music(sound, volume, 0));
    registry.native("play_music(sound, volume, fade)", "Loops the sound in place of any other music, fading to this volume over some ticks.",
        |cx: &mut Context, sound: Id<Sound>, volume, fade| cx.play_music(sound, volume, fade));
    registry.native("play_music_with_intro(sound, intro, volume, fade)", "Plays the intro once, and then loops the sound as the music, with no gap between them.",
        |cx: &mut Context, sound: Id<Sound>, intro: Id<Sound>, volume, fade| cx.play_music_with_intro(sound, intro, volume, fade));
    registry.native("stop_music()", "Stops the music.", |cx: &mut Context| cx.stop_music(0));
    registry.native("stop_music(fade)", "Fades the music out over some ticks.", |cx: &mut Context, fade| cx.stop_music(fade));
    registry.native("pause_music()", "Holds the music where it is.", |cx: &mut Context| cx.pause_music());
    registry.native("resume_music()", "Lets paused music go on.", |cx: &mut Context| cx.resume_music());
    registry.native("seek_music(seconds)", "Makes the music go on from so many seconds after its start.", |cx: &mut Context, seconds| cx.seek_music(seconds));
    registry.native("set_music_loop(start, end)", "Loops the music that is playing from one sample up to but not including another, whatever its file says.",
        |cx: &mut Context, start, end| cx.set_music_loop(start, end));
    registry.native("set_music_layer(sound, volume, fade)", "Fades a layer of the music that is playing to this volume over some ticks. It stays in step with the music, and ends with it.",
        |cx: &mut Context, sound: Id<Sound>, volume, fade| cx.set_music_layer(sound, volume, fade));
}
