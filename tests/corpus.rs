//! Files from the tools that people use, beside what those tools make of them.
//!
//! The files are not the project's, so this runs only when it is asked for: `CORPUS=FOLDER cargo test --test corpus`.
//! The folder has `png`, `aseprite`, `tiled` and `sound`, each with a JSON list of its files and what they must give.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use runewheel_content::{AtlasBuilder, Folder, Reader, Sheet, SoundCache};
use runewheel_draw::Pixmap;
use serde_json::Value;

/// Checks each entry of a list, and fails with the complaints about all of them.
fn each(folder: &str, list: &str, check: impl Fn(&Path, &Value) -> Result<(), String>) {
    let folder = PathBuf::from(env::var_os("CORPUS").expect("CORPUS names no folder")).join(folder);
    let entries: Vec<Value> = serde_json::from_slice(&fs::read(folder.join(list)).unwrap()).unwrap();
    let name = |entry: &Value| entry.get("file").unwrap_or(&entry["map"]).to_string();
    let complaints = entries.iter().filter_map(|it| Some(format!("{}: {}", name(it), check(&folder, it).err()?)));
    let complaints: Vec<_> = complaints.collect();
    assert!(!entries.is_empty() && complaints.is_empty(), "{}", complaints.join("\n"));
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn view(file: &Path, frame: u64) -> Result<Pixmap, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_runewheel"));
    let path = folder.path().join("a.png");
    let output = command
        .arg("view")
        .arg(file)
        .args(["--frame", &frame.to_string(), "--screenshot"])
        .arg(&path)
        .output()
        .unwrap();
    fs::read(path)
        .map(|bytes| Pixmap::from_png(&bytes).unwrap())
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

/// Requires that `share` of an image's pixels are within `levels` of a reference. All clear pixels are alike. Those
/// in the `ignored` boxes, which are a left, a top, a right and a bottom, do not count.
fn compare(picture: &Pixmap, reference: &Path, (levels, share): (u8, f64), ignored: &[[f64; 4]]) -> Result<(), String> {
    let expected = Pixmap::from_png(&fs::read(reference).unwrap()).unwrap();
    let counts = |at: u32| {
        let [x, y] = [at % expected.size()[0], at / expected.size()[0]].map(f64::from);
        !ignored.iter().any(|it| (it[0]..it[2]).contains(&x) && (it[1]..it[3]).contains(&y))
    };
    let is_alike =
        |a: &[u8; 4], b: &[u8; 4]| (a[3], b[3]) == (0, 0) || (0..4).all(|at| a[at].abs_diff(b[at]) <= levels);
    let pairs = (0..).zip(picture.pixels().iter().zip(expected.pixels())).filter(|&(at, _)| counts(at));
    let alike = pairs.clone().filter(|(_, (a, b))| is_alike(a, b)).count() as f64 / pairs.count() as f64;
    let complaint = || format!("{picture:?} is like {expected:?} in {:.2}% of its pixels", alike * 100.0);
    (picture.size() == expected.size() && alike >= share).then_some(()).ok_or_else(complaint)
}

/// Tiled 1.8's rasteriser, which made the references, reads no templates: it draws a grey box for each object that has
/// one. This copies a map's folder without those objects, and gives the boxes. The engine's own tests draw templates.
fn without_templates(map: &Path, copy: &Path) -> Vec<[f64; 4]> {
    for entry in walkdir::WalkDir::new(map.parent().unwrap()).into_iter().map(Result::unwrap) {
        let to = copy.join(entry.path().strip_prefix(map.parent().unwrap()).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(to)
        } else {
            fs::write(to, fs::read(entry.path()).unwrap())
        }
        .unwrap();
    }
    let source = fs::read_to_string(map).unwrap();
    let document = roxmltree::Document::parse(&source).unwrap();
    let mut rest = source.clone();
    let boxes = document.descendants().filter(|it| it.has_attribute("template")).rev().map(|object| {
        rest.replace_range(object.range(), "");
        let number = |key| object.attribute(key).map_or(0.0, |it| it.parse().unwrap());
        let [x, y, width, height] = ["x", "y", "width", "height"].map(number);
        if width == 0.0 {
            [x - 12.0, y - 12.0, x + 13.0, y + 13.0]
        } else {
            [x - 2.0, y - 2.0, x + width + 3.0, y + height + 3.0]
        }
    });
    let boxes = boxes.collect();
    fs::write(copy.join(map.file_name().unwrap()), rest).unwrap();
    boxes
}

#[test]
fn every_png_has_its_pixels() {
    each("png", "expected.json", |folder, entry| {
        let file = folder.join(text(&entry["file"]));
        let crc = crc32fast::hash(Pixmap::from_png(&fs::read(&file).unwrap()).unwrap().pixels().as_flattened());
        (format!("{crc:08x}") == entry["rgba8_crc32"]).then_some(()).ok_or("its pixels differ")?;
        compare(&view(&file, 0)?, &file, (0, 1.0), &[])
    });
}

#[test]
fn every_aseprite_file_has_its_frames_tags_and_slices() {
    each("aseprite", "expected.json", |folder, entry| {
        for (export, frame) in entry["exports"].as_object().into_iter().flatten() {
            let frame = text(frame).trim_start_matches("frame ").parse().unwrap();
            compare(&view(&folder.join(text(&entry["file"])), frame)?, &folder.join(export), (1, 1.0), &[])?;
        }
        let files = Folder(folder.into());
        let sheet = Sheet::read(&mut Reader::new(&files), text(&entry["file"]), &mut AtlasBuilder::default()).unwrap();
        let list = |key: &str| entry[key].as_array().unwrap().iter();
        let mut start = 0;
        for (frame, ms) in (0..).zip(list("durations_ms").map(|it| it.as_u64().unwrap())) {
            assert_eq!([start, start + ms - 1].map(|at| sheet.clips[0].at(at, true).0), [frame; 2], "{entry}");
            start += ms;
        }
        for tag in list("tags") {
            let first = &tag[if text(&tag["direction"]).contains("reverse") { "to" } else { "from" }];
            assert_eq!(sheet.clips[text(&tag["name"])].at(0, true).0, first.as_u64().unwrap() as u32, "{entry}");
        }
        let has = |slice: &Value| sheet.slices.iter().any(|(name, _)| name == slice.get("name").unwrap_or(slice));
        list("slices").all(has).then_some(()).ok_or("it lacks a slice".into())
    });
}

#[test]
fn every_map_looks_as_it_does_in_tiled() {
    each("tiled", "manifest.json", |folder, entry| {
        let map = folder.join(text(&entry["map"]));
        let references = entry["references"].as_array().unwrap();
        let copy = tempfile::tempdir().unwrap();
        let has_templates = entry["features"].as_array().unwrap().iter().any(|it| it == "templates");
        (references.is_empty() || has_templates).then(|| view(&map, 0)).transpose()?;
        let ignored = if has_templates { without_templates(&map, copy.path()) } else { Vec::new() };
        let map = if has_templates { copy.path().join(map.file_name().unwrap()) } else { map };
        references.iter().try_for_each(|reference| {
            let frame = (reference["ms"].as_u64().unwrap() * 60).div_ceil(1000);
            compare(&view(&map, frame)?, &folder.join(text(&reference["file"])), (4, 0.99), &ignored)
        })
    });
}

#[test]
fn every_sound_has_its_length_and_its_level() {
    each("sound", "expected.json", |folder, entry| {
        let files = Folder(folder.into());
        let mut reader = Reader::new(&files);
        let sound = SoundCache::default().renew().read(&mut reader, text(&entry["file"]));
        let sound = sound.ok_or_else(|| format!("{:?}", reader.errors))?;
        let mut frames = Vec::<[f32; 2]>::new();
        sound.read_through(|part| frames.extend(part))?;
        let samples = frames.as_flattened().iter().map(|&it| f64::from(it));
        let rms = (samples.clone().map(|it| it * it).sum::<f64>() / (2 * frames.len()) as f64).sqrt();
        let peak = samples.fold(0.0, |peak, it| it.abs().max(peak));
        let is_near = |key: &str, found: f64| entry[key].as_f64().is_none_or(|it| (it - found).abs() <= it * 0.001);
        let is_right = sound.info.rate == entry["rate"]
            && frames.len() == entry["frames"]
            && is_near("peak", peak)
            && is_near("rms", rms);
        is_right.then_some(()).ok_or(format!(
            "{} frames at {}, peak {peak} and rms {rms}, not {entry}",
            frames.len(),
            sound.info.rate
        ))
    });
}
