//! What a run sounds like, through `--audio`.

use std::f32::consts::TAU;
use std::io::Cursor;

use tempfile::TempDir;

use crate::common::{game, write};
use crate::run;

/// A beep as an Ogg file: a tenth of a second at 440 Hz and half of the full level, in mono at 22,050 Hz.
pub(crate) const OGG: &[u8] = include_bytes!("beep.ogg");

/// The beep of [`OGG`] as a WAV file.
pub(crate) fn wav() -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 22_050,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut file = hound::WavWriter::new(&mut bytes, spec).unwrap();
    (0..2205).for_each(|at| file.write_sample(((at as f32 * 440.0 * TAU / 22_050.0).sin() * 16384.0) as i16).unwrap());
    file.finalize().unwrap();
    bytes.into_inner()
}

fn noisy(start: &str) -> TempDir {
    let folder = game(&format!("on start {{ {start} }}"));
    write(&folder, "sounds/beep.wav", wav());
    write(&folder, "sounds/beep.ogg", OGG);
    folder
}

/// The left and right channels of 18 ticks. Each has a digit for each tick: its peak in tenths, or `+` for all.
#[track_caller]
fn levels(start: &str) -> [String; 2] {
    let folder = noisy(start);
    run(&folder, "run . --headless --ticks 18 --audio out.wav", 0);
    let samples = hound::WavReader::open(folder.path().join("out.wav")).unwrap().into_samples::<i16>();
    let samples: Vec<_> = samples.map(|it| f32::from(it.unwrap()).abs() / 3276.8).collect();
    assert_eq!(samples.len(), 2 * 44_100 * 18 / 60);
    // The edges of a tick are left out, as resampling is a few frames late.
    let peak = |tick: &[f32], side: usize| tick[40 + side..].iter().step_by(2).fold(0.0, |peak: f32, &it| peak.max(it));
    let digit = |peak: f32| char::from_digit(peak.round() as u32, 10).unwrap_or('+');
    [0, 1].map(|side| samples.chunks(2 * 735).map(|tick| digit(peak(tick, side))).collect())
}

#[test]
fn a_sound_starts_at_its_tick_with_its_volume_pitch_and_pan() {
    assert_eq!(levels(r#"wait(2); play_sound("beep.wav")"#), ["005555550000000000"; 2]);
    assert_eq!(levels(r#"wait(2); play_sound("beep.ogg", 0.4)"#), ["002222220000000000"; 2]);
    assert_eq!(levels(r#"play_sound("beep.wav", 1, 2, -1)"#), ["777000000000000000", "000000000000000000"]);
}

#[test]
fn music_loops_and_fades() {
    assert_eq!(levels(r#"play_music("beep.wav"); wait(8); play_music("beep.wav")"#), ["555555555555555555"; 2]);
    let [faded, _] = levels(r#"play_music("beep.wav", 1, 6); wait(9); stop_music(6)"#);
    assert!(faded.starts_with('0') && faded[6..9] == *"555" && faded.ends_with("000"), "{faded}");
    let [crossed, _] = levels(r#"play_music("beep.wav"); wait(3); play_music("beep.ogg", 1, 12)"#);
    assert!(crossed.chars().all(|level| level >= '3'), "{crossed}");
}

#[test]
fn a_crowd_of_sounds_is_limited_to_its_voices() {
    let crowd = r#"for i in 0..500 { play_sound("beep.wav", 0.05 + float(i) * 0.000001) }"#;
    assert_eq!(levels(crowd), ["888888000000000000"; 2]);
}

#[test]
fn sound_leaves_the_state_alone_and_music_goes_on_after_a_load() {
    let hash = |start| run(&noisy(start), "run . --headless --ticks 3", 0).out;
    assert_eq!(hash(r#"play_sound("beep.wav"); play_music("beep.ogg")"#), hash(""));

    let folder = noisy(r#"play_music("beep.wav")"#);
    run(&folder, "run . --headless --ticks 3 --save a.save", 0);
    run(&folder, "run . --headless --ticks 3 --load a.save --audio out.wav", 0);
    let mut samples = hound::WavReader::open(folder.path().join("out.wav")).unwrap().into_samples::<i16>();
    assert!(samples.any(|it| it.unwrap() > 16_000));
}

#[test]
fn a_damaged_or_misspelt_sound_is_an_error() {
    let folder = noisy(r#"play_sound("bep.wav")"#);
    write(&folder, "sounds/song.ogg", &OGG[..100]);
    write(&folder, "sounds/short.wav", &wav()[..1000]);
    run(&folder, "check .", 1).complained(&[
        "sounds/song.ogg",
        "sounds/short.wav",
        "cannot read this sound",
        "did you mean `beep.wav`?",
    ]);
}
