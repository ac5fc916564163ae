//! `serve`, `--join` and `--lag`, with real sockets on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, ChildStderr, ChildStdout, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::common::{game, write};
use crate::{Said, command, run};

const SCRIPT: &str = r#"on joined(player: Player) { print("{player.name} is {player}") }
    on tick { for it in players().filter(|it| it.pressed("fire")) { print("{it} fires"); it.remember("shots", 1) } }"#;

fn duel() -> TempDir {
    let folder = game(SCRIPT);
    let manifest = std::fs::read_to_string(folder.path().join("game.toml")).unwrap();
    write(&folder, "game.toml", manifest + "players = 2");
    folder
}

/// A `runewheel` that is running. It is ended with the test, or after two minutes.
struct Running {
    child: Arc<Mutex<Child>>,
    out: BufReader<ChildStdout>,
    err: BufReader<ChildStderr>,
}

impl Running {
    fn start(folder: &TempDir, arguments: &str) -> Self {
        let mut command = command(folder, arguments);
        let piped =
            command.env("XDG_CACHE_HOME", folder.path().join(".cache")).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (out, err) = (BufReader::new(child.stdout.take().unwrap()), BufReader::new(child.stderr.take().unwrap()));
        let child = Arc::new(Mutex::new(child));
        let watched = Arc::clone(&child);
        thread::spawn(move || {
            thread::sleep(Duration::from_secs(120));
            _ = watched.lock().unwrap().kill();
        });
        Self { child, out, err }
    }

    fn line(&mut self) -> String {
        (&mut self.out).lines().next().expect("it has ended").unwrap()
    }

    /// All else that the process says, which must then exit with 0.
    #[track_caller]
    fn finish(mut self) -> Said {
        let out = io::read_to_string(&mut self.out).unwrap();
        let said = Said { out, err: io::read_to_string(&mut self.err).unwrap() };
        let status = self.child.lock().unwrap().wait().unwrap();
        assert!(status.success(), "{said:?}");
        said
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let mut child = self.child.lock().unwrap();
        _ = child.kill().and_then(|()| child.wait());
    }
}

/// The address and the path of a link.
fn parts(link: &str) -> (&str, &str) {
    let rest = link.strip_prefix("http://").unwrap();
    rest.split_at(rest.find('/').unwrap())
}

/// A link that leads where another does, through a proxy on another port that takes one connection.
fn proxied(link: &str) -> String {
    let (port, (address, path)) = (TcpListener::bind("127.0.0.1:0").unwrap(), parts(link));
    let (own, address) = (format!("http://{}{path}", port.local_addr().unwrap()), address.to_owned());
    thread::spawn(move || {
        let (near, far) = (port.accept().unwrap().0, TcpStream::connect(address).unwrap());
        let pass = |mut from: &TcpStream, mut to: &TcpStream| {
            _ = io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write))
        };
        thread::scope(|scope| {
            scope.spawn(|| pass(&near, &far));
            pass(&far, &near);
        });
    });
    own
}

fn connect(address: &str) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

#[test]
fn two_clients_the_server_and_its_replay_end_in_one_state() {
    let folder = duel();
    write(&folder, "first.txt", "1 press fire");
    write(&folder, "second.txt", "200 press fire");
    let mut server = Running::start(&folder, "serve . --port 0 --ticks 360 --record match.replay");
    let link = server.line();
    assert!(link.starts_with("http://127.0.0.1:") && parts(&link).1.len() == 34, "{link}");
    let first = Running::start(&folder, &format!("run . --headless --join {link} --name Ada --input first.txt"));
    assert_eq!([server.line(), server.line()], ["Ada is 1", "1 fires"]);
    let second = Running::start(
        &folder,
        &format!("run . --headless --join {} --input second.txt --data second", proxied(&link)),
    );

    let [server, first, second] = [server, first, second].map(Running::finish);
    let (replay, hash) = (run(&folder, "run . --headless --replay match.replay", 0), server.ended_at(360).1);
    assert_eq!(replay.ended_at(360), (vec!["Ada is 1", "1 fires", "Player 2 is 2", "2 fires"], hash));
    assert_eq!((first.ended_at(360), second.ended_at(360).1), (replay.ended_at(360), hash));
    assert!(folder.path().join("second/values.data").exists());
}

#[test]
fn a_server_answers_only_for_its_rooms_and_outlasts_what_is_no_client() {
    let folder = duel();
    let mut server = Running::start(&folder, "serve . --port 0 --rooms 2 --ticks 30");
    let links = [server.line(), server.line()];
    let (address, room) = parts(&links[0]);
    let status = |request: &str| {
        let mut stream = connect(address);
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()
    };
    for path in [
        "/",
        "/new/",
        "/0123/",
        &format!("{room}game.toml"),
        &format!("{room}../game.toml"),
        &format!("{room}/etc/passwd"),
    ] {
        assert_eq!(status(&format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n")), "HTTP/1.1 404 Not Found", "{path}");
    }
    assert_eq!(status(&format!("GET {} HTTP/1.1\r\n\r\n", room.trim_end_matches('/'))), "HTTP/1.1 302 Found");
    assert_eq!(status("\u{16}\u{3}\u{1} no request"), "HTTP/1.1 400 Bad Request");

    // This frame claims a terabyte, and the other connection never ends its request.
    let (mut huge, mut slow) = (connect(address), connect(address));
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==";
    write!(huge, "GET {room} HTTP/1.1\r\nHost: a\r\n{upgrade}\r\n\r\n").unwrap();
    huge.write_all(&[0x82, 0xff, 0, 0, 1, 0, 0, 0, 0, 0, 1, 2, 3, 4]).unwrap();
    slow.write_all(b"GET /").unwrap();
    let mut answer = Vec::new();
    huge.read_to_end(&mut answer).unwrap();
    assert!(answer.starts_with(b"HTTP/1.1 101"));

    run(&folder, &format!("run . --headless --join http://{address}/0123/"), 1).complained(&["has no such room"]);
    run(&game(SCRIPT), &format!("run . --headless --join {}", links[0]), 1)
        .complained(&["cannot join the match", "differ from the match's"]);
    for link in &links {
        assert_eq!(run(&folder, &format!("run . --headless --join {link}"), 0).ended_at(30).0, ["Player 1 is 1"]);
    }
    assert_eq!(server.finish().ended_at(30).0, ["Player 1 is 1", "room 2: Player 1 is 1"]);
}

#[test]
fn a_game_hosts_from_its_own_script_and_a_guest_ends_with_it() {
    let folder = duel();
    let script = r#"component Main {
        on start { host_match(); wait_until(players().len() == 2); wait(20); print("full"); player(1).leave() }
        on tick { if tick() > 1 and not is_online() { quit() } }
    }"#;
    write(&folder, "scripts/main.spell", script);
    let mut host = Running::start(&folder, "run . --headless --port 0");
    let link = (&mut host.err).lines().next().unwrap().unwrap().replace("others can join at ", "");
    assert!(run(&folder, &format!("run . --headless --join {link}"), 0).out.starts_with("full\ntick "));
    assert_eq!(host.finish().ended_at(2).0, ["full"]);
}

#[test]
fn what_cannot_be_joined_or_served_is_told_at_once() {
    let (folder, taken) = (duel(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    run(&folder, &format!("serve . --port {port}"), 1).complained(&["cannot listen on 127.0.0.1"]);
    run(&folder, "serve . --port 0 --record game.toml", 2).complained(&["--record"]);
    run(&folder, "run . --headless --join pond", 1).complained(&["is not an invitation link"]);
    write(&folder, "both.txt", "1 player 2 join");
    run(&folder, "run . --headless --join http://127.0.0.1:1/a/ --input both.txt", 2)
        .complained(&["leave out `player N`"]);
    let failed = run(&folder, &format!("run . --headless --join https://127.0.0.1:{port}/a/"), 1);
    assert!(failed.out.is_empty() && failed.err.contains("cannot join the match"), "{failed:?}");
}

#[test]
fn a_lag_changes_no_output_and_says_how_often_it_rolled_back() {
    let folder = duel();
    write(&folder, "keys.txt", "10 player 2 join\n20 player 2 press fire\n30 press fire");
    let [plain, late] =
        ["", "--lag 100"].map(|lag| run(&folder, &format!("run . --headless --ticks 60 --input keys.txt {lag}"), 0));
    assert_eq!((late.out, &*late.err), (plain.out, "rolled back 3 times, and played 15 ticks again\n"));
    let tested = run(&folder, "test SQUADRON --lag 150 second", 0);
    assert!(tested.out.ends_with("1 passed, 0 failed\n") && tested.err.starts_with("rolled back 1 time"), "{tested:?}");
}
