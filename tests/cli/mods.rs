//! Mods on the disk: folders, zips and links, and what `breeds` says of them.

use std::fs;
use std::io::Write;

use runewheel_draw::Pixmap;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::common::{game, write};
use crate::run;

const PLAY: &str = "run . --headless --ticks 1";

fn counting_game() -> TempDir {
    game("points: int = 1\non start { print(points) }")
}

/// A mod that appends a digit to the points.
fn digit(name: &str, digit: u8) -> Vec<(String, Vec<u8>)> {
    let patch = format!("[main]\npatch = true\nMain.points = {{ multiply = 10, add = {digit} }}\n");
    vec![("mod.toml".into(), format!("name = '{name}'\n").into()), ("breeds/patch.toml".into(), patch.into())]
}

fn unpacked(game: &TempDir, folder: &str, files: &[(String, Vec<u8>)]) {
    for (path, bytes) in files {
        write(game, &format!("{folder}/{path}"), bytes);
    }
}

fn zipped(files: &[(String, Vec<u8>)], rename: impl Fn(&str) -> String) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, bytes) in files {
        let method = if bytes.is_empty() { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        zip.start_file(rename(path), SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn those_in_the_folder_come_first_and_then_those_that_are_given() {
    let game = counting_game();
    unpacked(&game, "mods/b/unzipped twice", &digit("b", 3));
    write(&game, "mods/a.ZIP", zipped(&digit("a", 2), str::to_owned));
    write(&game, "mods/README.txt", "not a mod");
    write(&game, "mods/__MACOSX/._a.ZIP", "litter");
    unpacked(&game, "x", &digit("x", 4));
    unpacked(&game, "y", &digit("y", 5));
    let said = run(&game, &format!("{PLAY} --mod y/mod.toml --mod x --mod mods/b"), 0);
    assert_eq!((said.ended_at(1).0, &*said.err), (vec!["12354"], ""));

    write(&game, "x/breeds/broken.toml", "lost.patch = true");
    for command in [PLAY, "check .", "test .", "breeds ."] {
        let said = run(&game, &format!("{command} --mod x --mod nowhere --mod scripts --mod game.toml"), 1);
        said.complained(&["x/breeds/broken.toml:1:1", "`nowhere`", "`scripts`: it has no mod.toml", "not a zip"]);
    }
}

#[test]
fn a_mod_is_the_same_however_it_was_saved_and_zipped() {
    const DECOMPOSED: &str = "\u{110b}\u{116d}\u{11bc}";
    let mut files = digit("용", 2);
    files[0].1.extend("start = '용'\n".bytes());
    files.push(("breeds/용.toml".into(), "['용']\nSprite.image = '용.png'\n'용'.'힘' = 3\n".into()));
    files.push(("scripts/용.spell".into(), "component 용 {\n    힘: int\n    on start { print(힘) }\n}\n".into()));
    files.push(("sprites/용.png".into(), Pixmap::filled([1, 1], [255; 4]).to_png()));
    let game = counting_game();
    let play = |path: &str| run(&game, &format!("{PLAY} --mod {path}"), 0).out;
    unpacked(&game, "clean", &files);
    let clean = play("clean");
    assert!(clean.starts_with("12\n3\n"), "{clean}");

    for (_, bytes) in files.iter_mut().filter(|(path, _)| !path.ends_with("png")) {
        let text = str::from_utf8(bytes).unwrap().trim_end().replace('\n', "\r\n").replace("    ", "\t");
        *bytes = format!("\u{feff}{text}").into();
    }
    files.extend([".DS_Store", "breeds/._용.toml", "breeds/patch.toml~"].map(|path| (path.into(), vec![0, 255])));
    let renames: [fn(&str) -> String; 4] = [
        |path| format!("./{path}"),
        |path| format!("my mod 1.0/{path}"),
        |path| format!("용\\{}", path.replace('/', "\\")),
        |path| {
            if path.starts_with('.') {
                "__MACOSX/mod.toml".into()
            } else {
                format!("용/{path}").replace('용', DECOMPOSED)
            }
        },
    ];
    for rename in renames {
        write(&game, "mod.zip", zipped(&files, rename));
        assert_eq!(play("mod.zip"), clean, "{}", rename("breeds/용.toml"));
    }
    for (path, _) in &mut files {
        *path = path.replace('용', DECOMPOSED);
    }
    unpacked(&game, "saved", &files);
    assert_eq!(play("saved"), clean);
}

#[test]
fn a_zip_that_is_unsafe_too_large_or_damaged_is_refused() {
    let game = counting_game();
    let refused = |zip: Vec<u8>, complaint: &str| {
        write(&game, "bad.zip", zip);
        run(&game, "check . --mod bad.zip", 1).complained(&["bad.zip", complaint]);
    };
    let with = |names: Vec<String>| {
        zipped(&[digit("a", 1), names.into_iter().map(|it| (it, vec![])).collect()].concat(), str::to_owned)
    };
    for name in ["../x.txt", "breeds/../../x.toml", "/etc/x", "C:\\x", "..\\x", ".git/../../x"] {
        refused(with(vec![name.into()]), "leads outside the zip");
    }
    refused(with(vec!["breeds\\patch.toml".into()]), "is there twice");
    let mut twice = with(vec!["first".into(), "other".into()]);
    while let Some(at) = twice.windows(5).position(|name| name == b"other") {
        twice[at..at + 5].copy_from_slice(b"first");
    }
    refused(twice, "is there twice");
    refused(with((0..10_000).map(|at| at.to_string()).collect()), "more entries than the limit of 10000");
    refused(zipped(&digit("a", 1), |path| format!("a/b/{path}")), "it has no mod.toml");
    refused(with(vec![])[..100].into(), "not a zip, or is damaged");

    let mut linked = ZipWriter::new_append(std::io::Cursor::new(with(vec![]))).unwrap();
    linked.add_symlink("scripts/a.spell", "../../game.toml", SimpleFileOptions::default()).unwrap();
    refused(linked.finish().unwrap().into_inner(), "is a symbolic link");

    // The directory states each unpacked size, 24 bytes into its entry.
    let stating = |size: u32| {
        let mut zip = with((0..4).map(|at| at.to_string()).collect());
        let entries: Vec<_> = (0..zip.len()).filter(|&at| zip[at..].starts_with(b"PK\x01\x02")).collect();
        for at in entries {
            zip[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
        }
        zip
    };
    refused(stating(1 << 30), "larger than the limit of 64 MB");
    refused(stating(60 << 20), "past the limit of 256 MB");
    refused(stating(3), "the zip is damaged");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_its_game_or_mod() {
    let outside = counting_game();
    unpacked(&outside, "other", &digit("secret", 7));
    write(&outside, "secret.txt", "secret");
    for (link, target) in [
        ("scripts/a.spell", "secret.txt"),
        ("scripts/more", "other"),
        ("sprites", "other"),
        ("mods/b", "other"),
        ("mods/a/breeds/b.toml", "secret.txt"),
        ("mods/a/scripts", "scripts"),
    ] {
        let game = counting_game();
        unpacked(&game, "mods/a", &digit("a", 2));
        std::os::unix::fs::symlink(outside.path().join(target), game.path().join(link)).unwrap();
        let said = run(&game, "check .", 1);
        said.complained(&[link, "leads outside its game or mod"]);
        assert!(!said.err.contains("secret"), "{said:?}");
    }

    let game = counting_game();
    fs::rename(game.path().join("scripts"), game.path().join("kept")).unwrap();
    std::os::unix::fs::symlink("kept", game.path().join("scripts")).unwrap();
    assert_eq!(run(&game, PLAY, 0).ended_at(1).0, ["1"]);
    std::os::unix::fs::symlink(".", game.path().join("kept/again")).unwrap();
    run(&game, "check .", 1).complained(&["loop"]);
}

#[test]
fn breeds_says_where_each_value_came_from() {
    let game = game("points: int = 10\ndrops: [string]");
    let breeds = "[main]\nabstract = false\ngroup = 'foe'\nMain.points = 48\nCollider.circle = 2
        [winged]\nabstract = true\nMain.drops.append = ['feather']
        [imp]\nparent = ['main', 'winged']\nMain.points = { multiply = 1.5, add = -2 }\nCollider = false
        [orc]\nparent = 'main'";
    write(&game, "breeds/main.toml", breeds);
    for (name, points) in [("easy", 2), ("hard", 100)] {
        write(&game, &format!("mods/{name}/mod.toml"), format!("name = '{name}'"));
        write(&game, &format!("mods/{name}/breeds/a.toml"), format!("main.patch = true\nmain.Main.points = {points}"));
    }
    write(&game, "mods/hard/breeds/b.toml", "demon.parent = 'imp'");

    let tree = run(&game, "breeds .", 0);
    tree.complained(&["warning: the mods `easy` and `hard` both set `Main.points` of `main`"]);
    let expected = "\
main (patched by easy, hard)
├─ imp (also a child of winged)
│  └─ demon (from the mod hard)
└─ orc
winged (abstract)
";
    assert_eq!(tree.out, expected);
    let expected = r#"imp (also a child of winged) at ./breeds/main.toml:9
lineage: main, winged, imp
group = "foe"
    ./breeds/main.toml:3         main                   "foe"
Main
    ./breeds/main.toml:4         main                   adds it
Main.points = 148
    ./scripts/main.spell:2       default                10
    ./breeds/main.toml:4         main                   48
    ./mods/easy/breeds/a.toml:2  main, patched by easy  2
    ./mods/hard/breeds/a.toml:2  main, patched by hard  100
    ./breeds/main.toml:11        imp                    multiply 1.5, add -2 -> 148
Main.drops = ["feather"]
    ./scripts/main.spell:3       default                []
    ./breeds/main.toml:8         winged                 append -> ["feather"]
Collider is dropped
    ./breeds/main.toml:5         main                   adds it
    ./breeds/main.toml:12        imp                    drops it
"#;
    assert_eq!(run(&game, "breeds . imp", 0).out.replace('\\', "/"), expected);
}

#[test]
fn squadron_passes_its_tests_and_its_mods_and_a_save_needs_the_mod() {
    let folder = TempDir::new().unwrap();
    let with_mod = |arguments: &str| format!("{arguments} --mod SQUADRON/../../examples/hornets");
    assert!(run(&folder, &with_mod("test SQUADRON"), 0).out.contains("ok     hornets::hornets join"));
    write(&folder, "keys", "1 press fire");
    run(&folder, &with_mod("run SQUADRON --headless --ticks 700 --input keys --verify --save a --record b"), 0);
    run(&folder, &with_mod("run SQUADRON --headless --replay b"), 0);
    for stored in ["--load a", "--replay b"] {
        run(&folder, &format!("run SQUADRON --headless {stored}"), 1).complained(&["it needs the mod `hornets` 1.0"]);
    }
}
