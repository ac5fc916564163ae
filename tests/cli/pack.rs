//! `pack`. The tests under `tests/node` take packs to a browser, and those under `tests/systems` to Windows.

use std::env::consts::{EXE_SUFFIX, OS};
use std::fs;
use std::io::{Cursor, Read};

use runewheel_content::Pack;
use runewheel_vm::Format;
use serde_bytes::Bytes;
use tempfile::TempDir;

use crate::common::{RUNEWHEEL, SQUADRON, game, write};
use crate::ship::files;
use crate::{run, run_program};

const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("RUNEWHEEL_SOURCE_HASH"));

#[test]
fn a_packed_game_plays_as_its_folder_did_once_that_is_gone() {
    let folder = TempDir::new().unwrap();
    let elsewhere = TempDir::new().unwrap();
    run(&folder, "new game --from arena", 0);
    write(&folder, "game/notes.txt", "the secret ending");
    write(&folder, "game/sprites/sketch.psd", "the secret ending");
    write(&folder, "keys", "5 press fire");
    let flags = "--headless --seed 3 --ticks 200 --input keys --screenshot last.png";
    let played = run(&folder, &format!("run game {flags}"), 0);
    let picture = fs::read(folder.path().join("last.png"));

    run(&folder, "pack game -o out/arena.bin", 0);
    fs::rename(folder.path().join("game"), elsewhere.path().join("moved")).unwrap();
    assert_eq!(run_program(&folder, "out/arena.bin", flags, 0).out, played.out);
    assert!(fs::read(folder.path().join("last.png")).unwrap() == picture.unwrap());

    run(&elsewhere, "pack moved -o again.bin", 0);
    let program = fs::read(folder.path().join(file_of("out/arena.bin"))).unwrap();
    assert!(
        program == fs::read(elsewhere.path().join(file_of("again.bin"))).unwrap(),
        "the same input gave other bytes"
    );
    let pack = pack_of(&folder, "out/arena.bin");
    assert!(
        pack.game.contains_key("maps/floor.png")
            && !pack.game.values().any(|it| it.read().unwrap() == b"the secret ending")
    );
}

fn write_mod(folder: &TempDir, path: &str, name: &str) {
    write(folder, &format!("{path}/mod.toml"), format!("name = '{name}'\nstart = ['{name}']"));
    write(folder, &format!("{path}/breeds/a.toml"), format!("{name}.Says.word = '{name}'"));
}

#[test]
fn a_packed_game_holds_its_mods_and_takes_more() {
    let folder = game("} component Says { word: string; on start { print(word) }");
    write_mod(&folder, "mods/a", "own");
    write_mod(&folder, "extra", "given");
    run(&folder, "pack . --mod extra -o tiny.bin", 0);
    fs::remove_dir_all(folder.path().join("extra")).unwrap();
    write_mod(&folder, "mods/b", "beside");
    write_mod(&folder, "late", "late");
    let said = run_program(&folder, "tiny.bin", "--headless --ticks 1 --mod late", 0);
    assert_eq!(said.ended_at(1).0, ["own", "given", "beside", "late"]);
    write(&folder, "mods/a/breeds/a.toml", "own.Says.word = 'newer'");
    run_program(&folder, "tiny.bin", "check", 1).complained(&["two mods named `own`"]);
    run(&folder, "pack . -o tiny.bin", 1).complained(&["it needs the mod `given`", "[gone.mods]"]);
    write(&folder, "mods/a/mod.toml", "name = 'own'\ngone.mods.given = false");
    run(&folder, "pack . -o tiny.bin", 0);
}

#[test]
fn what_cannot_be_packed_is_refused_and_nothing_is_written() {
    let folder = game("");
    let before = files(folder.path());
    run(&folder, "pack . -o scripts --target linux", 2).complained(&["is a folder"]);
    run(&folder, "pack . -o game.toml --target linux", 2).complained(&["game.toml", "being packed"]);
    run(&folder, "pack . -o sprites/site --web", 2).complained(&["sprites", "being packed"]);
    run(&folder, "pack . -o out/", 2).complained(&["is a folder"]);
    for output in [".", "site.html"] {
        run(&folder, &format!("pack . -o {output} --web"), 2).complained(&["a folder of its own"]);
    }
    assert!(files(folder.path()) == before);
    let in_the_way = if OS == "macos" { "notes.txt.app".into() } else { file_of("notes.txt") };
    write(&folder, &in_the_way, "mine");
    run(&folder, "pack . -o notes.txt", 2).complained(&["not a packed game"]);
    write(&folder, "site/index.html", "my home page");
    run(&folder, "pack . -o site --web", 2).complained(&["would overwrite", "index.html"]);
    write(&folder, "scripts/main.spell", "component Main { on tick { spawn(\"nobody\") } }");
    run(&folder, "pack . -o tiny.bin", 1).complained(&["main.spell:1:34"]);
    assert!(!folder.path().join(file_of("tiny.bin")).exists());
}

#[test]
fn a_damaged_program_says_so() {
    let folder = game("");
    run(&folder, "pack . -o tiny.bin", 0);
    let mut program = fs::read(folder.path().join(file_of("tiny.bin"))).unwrap();
    *program.iter_mut().nth_back(50).unwrap() ^= 1;
    write(&folder, &file_of("tiny.bin"), program);
    run_program(&folder, "tiny.bin", "--headless", 1).complained(&["the packed game is damaged", "new copy"]);
}

#[test]
fn a_packed_game_has_its_version_and_all_licence_notices() {
    let folder = game("");
    write(&folder, "game.toml", "id = 'a'\ntitle = 'Tiny'\nversion = '1.10'");
    write(&folder, "LICENSE", "All is mine");
    write(&folder, "fonts/OFL.txt", "\u{feff}The font is free\r\n");
    write(&folder, "licenses/tiles.txt", "The tiles are free");
    write(&folder, "art-credits.txt", b"Zo\xeb");
    write(&folder, "license-game", "not a notice, but a program\0");
    write(
        &folder,
        "LICENSES.txt",
        format!("not a notice, but an earlier pack's\n{}", include_str!("../../NOTICES.txt")),
    );
    for name in ["licence-ideas.docx", "TowerOfLight-design.md", "notice-to-self.txt"] {
        write(&folder, name, "not a notice");
    }
    write_mod(&folder, "mods/a", "own");
    write(&folder, "mods/a/breeds/a.toml", "[own]");
    write(&folder, "mods/a/CREDITS.md", "The mod is theirs");
    let said = run(&folder, "pack . -o tiny.bin", 0);
    said.complained(&["`art-credits.txt` loses some letters"]);
    assert!(said.out.contains("Adding `licenses/tiles.txt`"), "{said:?}");
    let version = run_program(&folder, "tiny.bin", "--version", 0).out;
    assert_eq!(version, format!("Tiny 1.10 (Runewheel {})\n", env!("CARGO_PKG_VERSION")));
    let notices = run_program(&folder, "tiny.bin", "--licenses", 0).out;
    for part in
        ["All is mine", "\nThe font is free\n", "The mod is theirs", "Galmuri", "Mozilla Public License", "* winit "]
    {
        assert!(notices.contains(part), "{part}");
    }
    assert!(!notices.contains("not a notice"));
}

#[test]
fn a_program_for_linux_does_not_replace_one_for_windows() {
    let folder = game("");
    let mut program = b"MZ".to_vec();
    Pack::default().append_to(&mut program).unwrap();
    write(&folder, "a.exe", program);
    run(&folder, "pack . -o a.exe --target linux", 2).complained(&["which is for Windows"]);
}

#[test]
fn an_icon_lies_in_its_game() {
    let folder = game("");
    for path in ["/tmp/icon.png", "../icon.png", "C:\\icon.png"] {
        write(&folder, "game.toml", format!("icon = '{path}'"));
        run(&folder, "check .", 1).complained(&["game.toml:1:8", "does not start in the game's folder"]);
    }
}

#[test]
fn an_icon_that_cannot_be_read_is_an_error_at_its_key() {
    let folder = game("");
    write(&folder, "icon.ico", "not a PNG");
    for icon in ["icon.ico", "none.png", "../outside.png"] {
        write(&folder, "game.toml", format!("\nicon = '{icon}'"));
        run(&folder, "check .", 1).complained(&["game.toml:2:8", "cannot read the icon"]);
    }
    write(&folder, "sprites/ship.png", fs::read(format!("{SQUADRON}/icon.png")).unwrap());
    for icon in ["sprites/ship.png", "ship.png", r".\sprites\ship.png"] {
        write(&folder, "game.toml", format!("icon = '{icon}'"));
        run(&folder, "check .", 0);
    }
}

#[test]
fn tests_are_no_part_of_the_game_that_is_played_or_packed() {
    let folder = game("");
    write(&folder, "tests/a.spell", "var tries = 3\nfn cheat() {}\ntest \"secret\" { assert(tries == 3) }");
    assert!(run(&folder, "test .", 0).out.contains("1 passed"));
    let played = run(&folder, "run . --headless --ticks 40 --record a.replay", 0);
    run(&folder, "pack . -o tiny.bin", 0);
    let replayed = run_program(&folder, "tiny.bin", "--headless --replay a.replay", 0);
    assert_eq!((replayed.out, replayed.err), (played.out, String::new()));
    assert!(pack_of(&folder, "tiny.bin").game.keys().all(|name| !name.starts_with("tests/")));

    write(&folder, "scripts/main.spell", "component Main { on tick { cheat() } }");
    for command in ["check .", "run . --headless --ticks 1", "pack . -o tiny.bin"] {
        run(&folder, command, 1).complained(&["main.spell:1:28", "move it to scripts/"]);
    }
}

/// The file that holds the pack of a game that has been packed for this system with `-o NAME`.
fn file_of(name: &str) -> String {
    if OS == "macos" { format!("{name}.app/Contents/Resources/game.pack") } else { format!("{name}{EXE_SUFFIX}") }
}

pub(crate) fn pack_of(folder: &TempDir, name: &str) -> Pack {
    let file = runewheel_content::Blob::new(fs::read(folder.path().join(file_of(name))).unwrap());
    Pack::from_tail(&file).unwrap_or_else(|| Pack::open(&file)).unwrap()
}

/// A copy of Squadron in `game`, beside a copy of the command that has no engines yet.
fn archive() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::copy(RUNEWHEEL, folder.path().join(format!("command{EXE_SUFFIX}"))).unwrap();
    run(&folder, "new game --from squadron", 0);
    folder
}

fn engine_file(build: &str, system: &str, program: &[u8]) -> Vec<u8> {
    let format = Format { magic: b"\x89RWENG\r\n", version: 1, noun: "" };
    format.encode_file(&(build, system, "z80", Bytes::new(program), Bytes::new(b"bindings")))
}

#[test]
fn a_missing_or_mismatched_engine_is_a_clear_error() {
    let folder = archive();
    let other = if OS == "windows" { "linux" } else { "windows" };
    let pack = || run_program(&folder, "command", &format!("pack game -o out --target {other}"), 1);
    let path = format!("engines/{other}.engine");
    pack().complained(&[&format!("{other}.engine` is missing"), &format!("`runewheel build-engine --target {other}`")]);
    for (engine, cause) in [
        (engine_file("0.1.0+1234", other, b""), &*format!("belongs to Runewheel 0.1.0+1234, and this is {BUILD}")),
        (engine_file(BUILD, "macos", b""), "it is for macos"),
        (engine_file(BUILD, other, &[7; 99])[..60].into(), "damaged or cut short"),
        (b"MZ".into(), "not a Runewheel engine file"),
    ] {
        write(&folder, &path, engine);
        pack().complained(&[cause, "from one release archive"]);
    }
    assert!(!folder.path().join("game/game.lock").exists());
}

#[test]
fn a_zip_is_ready_to_upload_and_replaces_only_its_own_kind() {
    let folder = archive();
    for (system, flag, expected) in [
        ("linux", "--target linux", "Squadron 755, LICENSES.txt 644"),
        ("macos", "--target macos", "Squadron.app/Contents/MacOS/game 755"),
        ("web", "--web", ".ogg 644, index.html 644, LICENSES.txt 644"),
    ] {
        let name = system.replace("web", "web-small");
        write(&folder, &format!("engines/{name}.engine"), engine_file(BUILD, system, b"machine code"));
        let [first, again] = [(); 2].map(|()| {
            run_program(&folder, "command", &format!("pack game -o out/Game.ZIP {flag}"), 0);
            fs::read(folder.path().join("out/Game.ZIP")).unwrap()
        });
        assert!(first == again, "the same input gave other bytes");
        let mut zip = zip::ZipArchive::new(Cursor::new(first)).unwrap();
        let count = zip.len();
        let describe = |at| {
            let mut file = zip.by_index(at).unwrap();
            file.read_to_end(&mut Vec::new()).unwrap();
            format!("{} {:o}", String::from_utf8_lossy(file.name_raw()), file.unix_mode().unwrap() & 0o777)
        };
        let listed = Vec::from_iter((0..count).map(describe)).join(", ");
        assert!(listed.contains(expected), "{listed}");
    }
    write(&folder, "photos.zip", "PK my own");
    run_program(&folder, "command", "pack game -o photos.zip --web", 2).complained(&["not a packed game"]);
}

/// This system's program stands in for that of macOS, since it finds an app's pack in the same way.
#[test]
fn a_game_for_macos_is_an_app_whose_program_is_unchanged() {
    let folder = archive();
    let engine = fs::read(RUNEWHEEL).unwrap();
    write(&folder, "engines/macos.engine", engine_file(BUILD, "macos", &engine));
    let manifest = fs::read_to_string(folder.path().join("game/game.toml")).unwrap();
    write(&folder, "game/game.toml", manifest.replace("title = \"Squadron\"", "title = '<A & B>'\nversion = '2.1'"));
    for output in ["Fleet", "Fleet.app/"] {
        run_program(&folder, "command", &format!("pack game -o {output} --target macos"), 0);
    }
    let app = files(&folder.path().join("Fleet.app/Contents"));
    assert_eq!(Vec::from_iter(app.keys()), ["Info.plist", "MacOS/game", "Resources/game.pack", "Resources/icon.icns"]);
    assert!(app["MacOS/game"] == engine && app["Resources/icon.icns"].starts_with(b"icns"));
    let list = roxmltree::Document::parse(str::from_utf8(&app["Info.plist"]).unwrap()).unwrap();
    let value = |key| list.descendants().find(|it| it.text() == Some(key))?.next_sibling_element()?.text();
    assert_eq!([value("CFBundleName"), value("CFBundleVersion")], [Some("<A & B>"), Some("2.1")]);

    write(&folder, "mods/broken/mod.toml", "name = 7");
    run_program(&folder, "Fleet.app/Contents/MacOS/game", "check", 1).complained(&["broken/mod.toml"]);
    fs::remove_dir_all(folder.path().join("mods")).unwrap();
    let played = run_program(&folder, "Fleet.app/Contents/MacOS/game", "--headless --ticks 9", 0);
    assert_eq!(played.out, run(&folder, "run game --headless --ticks 9", 0).out);
    write(&folder, "Mine.app/Contents/Info.plist", "");
    run_program(&folder, "command", "pack game -o Mine --target macos", 2).complained(&["not a packed game"]);
}
