//! What a run sounds like, through `--audio`.

use std::f32::consts::TAU;
use std::io::Cursor;

use runewheel_content::{Blob, Stream};
use tempfile::TempDir;

use crate::common::{game, write};
use crate::run;

/// A beep as an Ogg file: a tenth of a second at 440 Hz and half of the full level, in mono at 22,050 Hz.
pub(crate) const OGG: &[u8] = include_bytes!("sounds/beep.ogg");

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

const RATE: usize = 44_100;

/// A WAV file in mono at the mixer's rate, in which each sample is `level` of its number.
fn wav_of(frames: usize, level: impl Fn(usize) -> i16) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut file = hound::WavWriter::new(&mut bytes, spec).unwrap();
    (0..frames).for_each(|at| file.write_sample(level(at)).unwrap());
    file.finalize().unwrap();
    bytes.into_inner()
}

/// A game with `count.wav`, whose samples are their own numbers, and `flat.wav`, which is a second at a tenth of the full level.
fn counting(start: &str) -> TempDir {
    let folder = noisy(start);
    write(&folder, "sounds/count.wav", wav_of(10_000, |at| at as i16));
    write(&folder, "sounds/flat.wav", wav_of(RATE, |_| 3277));
    folder
}

/// The left channel of a run, given more of its arguments.
#[track_caller]
fn left(folder: &TempDir, arguments: &str) -> Vec<i16> {
    run(folder, &format!("run . --headless {arguments} --audio out.wav"), 0);
    let samples = hound::WavReader::open(folder.path().join("out.wav")).unwrap().into_samples::<i16>();
    samples.step_by(2).map(Result::unwrap).collect()
}

/// The last sample of each of some ticks, in hundredths of the full level.
#[track_caller]
fn ends<const N: usize>(folder: &TempDir, ticks: [usize; N]) -> [i32; N] {
    let samples = left(folder, &format!("--ticks {}", ticks[N - 1]));
    ticks.map(|tick| (f32::from(samples[735 * tick - 1]) / 327.68).round() as i32)
}

#[test]
fn an_intro_and_a_loop_are_exact_to_the_sample() {
    let expected =
        |intro: &[i16]| Vec::from_iter(intro.iter().copied().chain(0..7001).chain((1234..7001).cycle()).take(RATE));
    assert!(left(&counting(r#"play_music("count.wav"); set_music_loop(1234, 7001)"#), "--ticks 60") == expected(&[]));

    let folder = counting(r#"play_music_with_intro("looped.wav", "intro.wav", 1, 0)"#);
    let points = [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1234, 7000, 0, 0].map(u32::to_le_bytes).concat();
    write(&folder, "sounds/looped.wav", [&wav_of(10_000, |at| at as i16)[..], b"smpl<\0\0\0", &points].concat());
    write(&folder, "sounds/intro.wav", wav_of(1001, |_| -5));
    assert!(left(&folder, "--ticks 60") == expected(&[-5; 1001]));
}

/// Eleven seconds of a rising tone in each codec, at 8,000 Hz. The Ogg and the FLAC are tagged to loop from 30,001 to 50,003.
const SWEEPS: [(&str, &[u8]); 4] = [
    ("ogg", include_bytes!("sounds/sweep.ogg")),
    ("flac", include_bytes!("sounds/sweep.flac")),
    ("mp3", include_bytes!("sounds/sweep.mp3")),
    ("wav", include_bytes!("sounds/sweep.wav")),
];

#[test]
fn each_codec_streams_and_seeks_to_the_very_sample() {
    let rest = |mut stream: Stream| {
        std::iter::from_fn(|| Some(stream.next_frames().unwrap().to_vec()).filter(|it| !it.is_empty()))
            .flatten()
            .collect::<Vec<_>>()
    };
    for (extension, bytes) in SWEEPS {
        let all = rest(Stream::open(&Blob::new(bytes)).unwrap());
        assert!(
            (88_000..90_000).contains(&all.len()) && all.iter().any(|it| (0.45..0.55).contains(&it[0])),
            "{extension}"
        );
        for frame in [0, 1, 16_385, 30_001, 87_999, 200_000] {
            let mut stream = Stream::open(&Blob::new(bytes)).unwrap();
            stream.seek(frame as u64).unwrap();
            assert!(rest(stream) == all[frame.min(all.len())..], "{extension} from {frame}");
        }
    }
}

// Other systems always have a display, on which `view` would open a window.
#[test]
#[cfg(target_os = "linux")]
fn view_gives_a_files_own_loop() {
    for (extension, bytes) in &SWEEPS[..2] {
        let folder = noisy("");
        write(&folder, &format!("sounds/a.{extension}"), bytes);
        assert!(run(&folder, &format!("view sounds/a.{extension}"), 0).out.contains("loop: 30001 to 50003"));
    }
}

#[test]
fn music_that_is_damaged_half_way_ends_with_a_warning_and_the_game_goes_on() {
    let cut = SWEEPS.map(|(extension, bytes)| (extension, bytes[..bytes.len() * 3 / 5].to_vec()));
    let mut holed = SWEEPS[0].1.to_vec();
    holed[5200..5300].fill(0);
    for (extension, bytes) in cut.into_iter().chain([("ogg", holed)]) {
        let folder =
            noisy(&format!(r#"play_music("a.{extension}"); set_music_loop(0, 88000); wait(600); print("still here")"#));
        write(&folder, &format!("sounds/a.{extension}"), bytes);
        for command in ["check .", "run . --headless --ticks 660 --audio out.wav"] {
            run(&folder, command, 0).complained(&["warning: the sound", &format!("a.{extension}` ends early")]);
        }
        let samples = left(&folder, "--ticks 660");
        assert!(
            samples[..RATE].iter().any(|&it| it > 15_000) && samples[10 * RATE..].iter().all(|&it| it == 0),
            "{extension}"
        );
    }
}

#[test]
fn a_wav_file_whose_sizes_are_a_little_wrong_plays_whole() {
    let good = wav_of(1000, |at| at as i16);
    let with = |at: usize, size: u32| [&good[..at], &size.to_le_bytes(), &good[at + 4..]].concat();
    let chunk = |chunk: &[u8]| [&good[..36], chunk, &good[36..]].concat();
    let long_format = [&with(16, 20)[..36], &[0; 4], &good[36..]].concat();
    let wrong = [with(4, 0), with(4, 2028), with(40, 2020), with(40, 0), with(40, u32::MAX), long_format];
    let extra = [
        chunk(b"fact\x08\0\0\0........"),
        chunk(b"LIST\x05\0\0\0INFO."),
        chunk(b"junk\x01\0\0\0.\0"),
        [b"RF64", &good[4..]].concat(),
    ];
    for (case, bytes) in wrong.into_iter().chain(extra).enumerate() {
        let folder = noisy(r#"play_sound("a.wav")"#);
        write(&folder, "sounds/a.wav", bytes);
        assert!(left(&folder, "--ticks 2").into_iter().eq((0..1000).chain([0; 470])), "case {case}");
    }
}

#[test]
fn a_codec_that_is_not_read_is_named_and_a_header_cannot_ask_for_gigabytes() {
    let folder = noisy("");
    write(&folder, "sounds/a.ogg", [&OGG[..28], b"OpusHead"].concat());
    write(&folder, "sounds/b.wav", [&wav()[..20], &[0x31], &wav()[21..]].concat());
    // The first codebook gets 65,535 dimensions, and its page a checksum to match.
    let (mut bomb, page) = (OGG.to_vec(), 58);
    let book = bomb.windows(3).position(|it| it == b"BCV").unwrap();
    bomb[book + 3..book + 8].copy_from_slice(&[0xff, 0xff, 0, 0, 1]);
    let end = page + 4 + bomb[page + 4..].windows(4).position(|it| it == b"OggS").unwrap();
    bomb[page + 22..page + 26].fill(0);
    let step = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
    let sum = bomb[page..end].iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, step));
    bomb[page + 22..page + 26].copy_from_slice(&sum.to_le_bytes());
    write(&folder, "sounds/c.ogg", bomb);
    run(&folder, "check .", 1).complained(&["its codec is Opus", "its codec is GSM", "its codebooks have more than"]);
}

#[test]
fn layers_stay_in_step_through_a_pause_and_a_seek() {
    let start = r#"play_music("count.wav"); wait(20); set_music_layer("minus.wav", 1, 0)
        wait(10); pause_music(); wait(10); resume_music(); wait(5); seek_music(0.1); wait(5); set_music_layer("minus.wav", 0, 0)"#;
    let folder = counting(start);
    write(&folder, "sounds/minus.wav", wav_of(10_000, |at| -(at as i16)));
    let samples = left(&folder, "--ticks 53");
    // The layer cancels the music out, sample for sample.
    assert!(samples[735 * 20 - 1] > 0 && samples[735 * 21..735 * 50].iter().all(|&it| it == 0));
    assert_eq!(samples[735 * 52], 4410 + 735 * 7);

    let samples =
        left(&counting(r#"play_music("count.wav"); wait(2); pause_music(); wait(5); resume_music()"#), "--ticks 9");
    assert_eq!([samples[735 * 4], samples[735 * 8]], [0, 735 * 3]);
}

#[test]
fn a_layer_that_joins_after_the_loop_has_changed_is_in_step() {
    for later in ["0, 9000", "10, 500"] {
        let start = format!(
            r#"play_music("count.wav"); set_music_loop(0, 2000); wait(9); set_music_loop({later}); wait(2); set_music_layer("minus.wav", 1, 0)"#
        );
        let folder = counting(&start);
        write(&folder, "sounds/minus.wav", wav_of(10_000, |at| -(at as i16)));
        assert!(left(&folder, "--ticks 30")[735 * 12..].iter().all(|&it| it == 0), "{later}");
    }
}

#[test]
fn a_stream_can_loop_a_few_samples() {
    let folder = noisy(r#"play_music("long.wav"); set_music_loop(5, 8); wait(30); set_music_loop(5, 100_000)"#);
    write(&folder, "sounds/long.wav", wav_of(11 * RATE, |at| at as i16));
    let samples = left(&folder, "--ticks 32");
    assert!(samples[..735 * 30].iter().copied().eq((0..5).chain((5..8).cycle()).take(735 * 30)));
    assert!(samples[735 * 31..].windows(2).all(|it| it[1] == it[0] + 1));
}

#[test]
fn an_mp3_that_does_not_state_its_length_plays_to_its_end_and_a_tag_at_the_end_costs_nothing() {
    let length = |bytes: Vec<u8>| {
        let mut stream = Stream::open(&Blob::new(bytes)).unwrap();
        std::iter::from_fn(|| Some(stream.next_frames().unwrap().len()).filter(|&it| it > 0)).sum::<usize>()
    };
    assert_eq!(length([SWEEPS[1].1, b"TAG", &[0; 125]].concat()), 88_000);
    // It is four seconds at a varying bit rate, of which the first is noise and the others are silent.
    assert!((32_000..34_000).contains(&length(include_bytes!("sounds/headerless.mp3").into())));
}

#[test]
fn a_sound_with_a_handle_loops_changes_and_stops() {
    let start = r#"let it = loop_sound("flat.wav"); wait(70); set_sound_volume(it, 3); wait(2); set_sound_pan(it, 1)
        wait(2); set_sound_pan(it, 0); stop_sound(it, 10); wait(20); set_sound_volume(it, 1)"#;
    assert_eq!(ends(&counting(start), [70, 72, 74, 76, 86, 99]), [10, 30, 0, 30, 0, 0]);
    let samples = left(&counting(r#"let it = start_sound("count.wav"); wait(1); set_sound_pitch(it, 2)"#), "--ticks 9");
    assert_eq!([samples[735], samples[735 + 100], samples[735 * 8]], [735, 935, 0]);
}

#[test]
fn an_actors_sound_follows_it_pauses_with_it_and_ends_with_it() {
    let moves = "it.pos = screen_size() / 2; wait(2); it.pos.x = 0; wait(2); it.pos.x = -screen_size().x / 2; wait(2)
        it.active = false; wait(2); it.active = true; it.pos = screen_size() / 2; wait(2); it.destroy()";
    for sound in [r#"it.loop_sound("flat.wav")"#, r#"it.add(AudioSource { sound: "flat.wav" })"#] {
        let folder = counting(&format!("let it = spawn(\"bee\"); {sound}\n{moves}"));
        write(&folder, "breeds/bee.toml", "[bee]");
        assert_eq!(ends(&folder, [2, 4, 6, 8, 10, 12]), [10, 13, 3, 0, 10, 0], "{sound}");
    }
}

#[test]
fn music_layers_and_loops_go_on_from_the_same_sample_after_a_load() {
    let start = r#"play_music("count.wav"); set_music_loop(100, 9000); set_music_layer("flat.wav", 0.5, 0)
        let it = loop_sound("count.wav"); set_sound_pitch(it, 2); set_bus_volume("effects", 0.5, 0); wait(50); stop_sound(it)"#;
    let folder = counting(start);
    let whole = left(&folder, "--ticks 60");
    run(&folder, "run . --headless --ticks 31 --save a.save --verify", 0);
    assert!(left(&folder, "--ticks 29 --load a.save")[735..] == whole[735 * 32..]);
}

#[test]
fn a_bus_has_a_volume_and_ducks_under_another() {
    let start = r#"play_music("flat.wav"); set_bus_volume("music", 2, 0); set_ducking("music", "voice", 0.25); wait(2)
        let line = start_sound("flat.wav"); set_sound_bus(line, "voice"); set_sound_pan(line, 1)"#;
    assert_eq!(ends(&counting(start), [2, 10, 60, 110]), [20, 5, 5, 20]);
}

#[test]
fn a_low_pass_damps_high_tones_and_a_reverb_rings_on() {
    let loudest = |start: &str, from: usize| {
        let folder = noisy(&format!(r#"{start}; play_sound("beep.wav")"#));
        left(&folder, "--ticks 30")[735 * from..].iter().map(|it| it.abs()).max().unwrap()
    };
    assert!(loudest(r#"set_low_pass("effects", 100, 0)"#, 2) < 2000);
    assert!(loudest(r#"set_low_pass("effects", 5000, 0); set_low_pass("music", 100, 0)"#, 2) > 15_000);
    assert_eq!(
        [loudest(r#"set_reverb("effects", 0.5, 0)"#, 15) > 100, loudest(r#"set_reverb("music", 1, 0)"#, 15) > 0],
        [true, false]
    );
}

#[test]
fn six_loud_sounds_are_turned_down_and_not_clipped() {
    let alone = left(&noisy(r#"play_sound("beep.wav")"#), "--ticks 5");
    let six = left(&noisy(r#"for i in 0..6 { play_sound("beep.wav", 2 + float(i) / 1000) }"#), "--ticks 5");
    // The wave keeps its shape.
    assert!(
        alone.iter().zip(&six).skip(200).all(|(&alone, &six)| (1.98 * f32::from(alone) - f32::from(six)).abs() < 400.0)
    );
    assert!(six.iter().all(|it| it.unsigned_abs() < 32_500));
}
