//! Times a rollback, a late join and a full server, and counts what a player sends. It prints the table of `docs/speed.md`.
//!
//! Clients and server are in one process, with real sockets on loopback. Their clock is the benchmark's, so a match runs
//! flat out.

use std::alloc::System;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::error::Error;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use runewheel_content::{Folder, Key, Manifest};
use runewheel_game::{Cartridge, RunningGame};
use runewheel_platform::net::{self, Socket};
use runewheel_session::{
    Guest, InputFile, InteractiveSession, Link, Listener, Network, OnlinePlay, RoomOptions, Server, Session,
    SessionOptions, Start,
};
use runewheel_world::{InputEvent, LocalTime, Rng};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TICK: Duration = Duration::from_nanos(16_666_667);
/// How often `runewheel serve` looks at its sockets in a tick.
const LOOKS: u32 = 4;
/// The bytes with which a client's WebSocket frames a small packet.
const FRAMING: usize = 6;
const RUNS: usize = 7;

/// A crowd of actors, each of which changes a list of its own in every tick.
const CROWD: &str = "component Main { on start { for at in 0..COUNT { spawn(\"walker\", vec2(at, 0)) } } }
component Walker {
    trail: [vec2]
    on start { trail = [actor.pos; 8] }
    on tick {
        actor.pos += (trail[tick() % 8] - actor.pos) * 0.1 + vec2(1, sin(tick() / 9.0))
        trail[tick() % 8] = actor.pos
    }
}";

fn crowd(count: usize) -> Result<Rc<Cartridge>> {
    let files = [
        ("game.toml", "players = 2\nstart = ['main']".into()),
        ("breeds/all.toml", "main.Main = {}\nwalker.Walker = {}".into()),
        ("scripts/all.spell", format!("const COUNT = {count}\n{CROWD}")),
    ];
    let files = BTreeMap::from(files.map(|(path, text): (&str, String)| (path.to_owned(), text.into_bytes())));
    Ok(Cartridge::load(&files).map_err(|it| it.to_string())?)
}

#[derive(Default)]
struct Loopback {
    now: Cell<Duration>,
    /// The bytes that clients have sent.
    sent: Rc<Cell<usize>>,
}

struct Counted(Socket, Rc<Cell<usize>>);

impl Link for Counted {
    fn send(&mut self, packet: &[u8]) {
        self.1.update(|sent| sent + FRAMING + packet.len());
        self.0.send(packet);
    }

    fn receive(&mut self) -> std::result::Result<Option<Vec<u8>>, String> {
        self.0.receive()
    }
}

struct Port(net::Listener);

impl Listener for Port {
    fn accept(&mut self, has_room: &dyn Fn(&str) -> bool) -> Vec<(String, Box<dyn Link>)> {
        self.0
            .accept(has_room)
            .into_iter()
            .map(|(room, it)| (room, Box::new(Counted(it, Rc::default())) as _))
            .collect()
    }

    fn invitation(&self, room: &str) -> String {
        self.0.link(room)
    }
}

impl Network for Loopback {
    fn engine(&self) -> &str {
        "benchmark"
    }

    fn now(&self) -> Duration {
        self.now.get()
    }

    fn date(&self) -> LocalTime {
        LocalTime::default()
    }

    fn secret(&self) -> u128 {
        net::secret()
    }

    fn connect(&self, invitation: &str) -> Box<dyn Link> {
        Box::new(Counted(Socket::connect(invitation), Rc::clone(&self.sent)))
    }

    fn listen(&self, _: &Manifest) -> std::result::Result<Box<dyn Listener>, String> {
        Ok(Box::new(Port(
            net::Listener::bind(([127, 0, 0, 1], 0).into(), net::Site::new()).map_err(|it| it.to_string())?,
        )))
    }

    fn rest(&self) {
        self.now.update(|now| now + TICK / LOOKS);
    }
}

struct Venue {
    cartridge: Rc<Cartridge>,
    network: Rc<Loopback>,
    server: Server,
    clients: Vec<InteractiveSession>,
    /// The processor time that the server has taken.
    serving: Duration,
    /// The bytes that the server has allocated, less those that it has freed.
    held: isize,
}

impl Venue {
    fn new(cartridge: Rc<Cartridge>) -> Result<Self> {
        let network = Rc::new(Loopback::default());
        let server = Server::new(Rc::clone(&cartridge), network.clone(), network.listen(&cartridge.manifest)?, drop);
        Ok(Self { cartridge, network, server, clients: Vec::new(), serving: Duration::ZERO, held: 0 })
    }

    /// Has a client join a room, and gives the real time until it is a player there.
    fn join(&mut self, room: &str) -> Result<Duration> {
        let session = Session::new(Rc::clone(&self.cartridge), Start::Seed(0), SessionOptions::default(), drop);
        let mut client =
            InteractiveSession::new(session.map_err(|it| it.into_text())?, InputFile::default(), u64::MAX, true);
        let start = Instant::now();
        client
            .online
            .insert(OnlinePlay::new(self.network.clone(), Guest::default()))
            .join(&self.server.invitation(room), &client.session);
        self.clients.push(client);
        while self.clients.last().is_some_and(|it| it.session.own_player().is_none()) {
            std::thread::sleep(TICK);
            self.tick()?;
        }
        Ok(start.elapsed())
    }

    fn tick(&mut self) -> Result<()> {
        let (start, region) = (ThreadTime::now(), Region::new(ALLOCATOR));
        for _ in 0..LOOKS {
            self.network.rest();
            self.server.update();
        }
        let change = region.change();
        self.serving += start.elapsed();
        self.held += change.bytes_allocated as isize - change.bytes_deallocated as isize;
        let ended = self.clients.iter_mut().find_map(|it| it.update().is_break().then(|| it.failure.clone()));
        ended.map_or(Ok(()), |cause| Err(format!("a client has ended: {cause:?}").into()))
    }

    /// Plays some ticks, in which each player presses or releases a key six times a second.
    fn play(&mut self, ticks: u64, rng: &mut Rng) -> Result<()> {
        (0..ticks).try_for_each(|_| {
            for client in &mut self.clients {
                let event =
                    InputEvent::button([Key::Left, Key::Right, Key::Space][rng.below(3) as usize], rng.below(2) == 0);
                (rng.below(5) == 0).then(|| client.input(event));
            }
            self.tick()
        })
    }
}

/// Rooms of Squadron that have two players each.
fn squadrons(rooms: usize) -> Result<Venue> {
    let folder = Folder([env!("CARGO_MANIFEST_DIR"), "../../games/squadron"].iter().collect());
    let mut venue = Venue::new(Cartridge::load(&folder).map_err(|it| it.to_string())?)?;
    for _ in 0..rooms {
        let room = venue.server.open_room(RoomOptions::default());
        venue.join(&room).and_then(|_| venue.join(&room))?;
    }
    Ok(venue)
}

fn rollback() -> Result<Duration> {
    let mut confirmed = RunningGame::new(crowd(2000)?, 0)?;
    (0..60).for_each(|_| drop(confirmed.step(&[])));
    let mut predicted = confirmed.twin();
    let once = |_| {
        let (start, seen) = (Instant::now(), predicted.world().appearance());
        predicted.copy_from(&confirmed);
        (0..8).for_each(|_| drop(predicted.step(&[])));
        predicted.ease_from(seen);
        start.elapsed()
    };
    let least = (0..RUNS).map(once).min().unwrap_or_default();
    (0..8).for_each(|_| drop(confirmed.step(&[])));
    if predicted.hash() == confirmed.hash() { Ok(least) } else { Err("a rollback has changed the game".into()) }
}

fn late_join() -> Result<Duration> {
    let mut venue = Venue::new(crowd(10_000)?)?;
    let room = venue.server.open_room(RoomOptions::default());
    venue.join(&room).and_then(|_| venue.play(10, &mut Rng::new(0))).and_then(|()| venue.join(&room))
}

fn row(work: &str, result: String, goal: &str, is_met: bool) {
    println!("| {work} | {result} | {goal}{} |", if is_met { "" } else { ", **missed**" });
}

fn main() -> Result<()> {
    let (rng, ms) = (&mut Rng::new(1), |time: Duration| time.as_secs_f64() * 1000.0);
    println!("| Online | Result | Goal |\n|---|--:|---|");
    let time = ms(rollback()?);
    row(
        "Rolling back 8 ticks of 2,000 scripted actors that hold lists",
        format!("{time:.2} ms"),
        "Under 8 ms",
        time < 8.0,
    );
    let time = ms(late_join()?);
    row("Joining a match of 10,000 such actors", format!("{time:.0} ms"), "Under 1,000 ms", time < 1000.0);

    let mut venue = squadrons(1)?;
    venue.network.sent.set(0);
    for tick in 0..600 {
        venue.clients.iter_mut().for_each(|it| it.input(InputEvent::Mouse([tick % 320, 200])));
        venue.play(1, rng)?;
    }
    let rate = venue.network.sent.get() / 20;
    row(
        "What a player sends who moves the mouse in every tick",
        format!("{rate} B a second"),
        "Under 3,000",
        rate < 3000,
    );

    let peaks = [(); 10].map(|()| (0..1000).try_fold(0, |peak, _| venue.play(100, rng).map(|()| venue.held.max(peak))));
    let peaks = peaks.into_iter().collect::<Result<Vec<_>>>()?;
    let [early, late] = [&peaks[..5], &peaks[5..]].map(|it| it.iter().max().copied().unwrap_or(0) / 1000);
    let result = format!("{early} kB, and {late} kB");
    row(
        "A room's most memory in each half of a million ticks of Squadron",
        result,
        "No growth",
        late <= early + early / 20,
    );

    let mut venue = squadrons(100)?;
    venue.play(600, rng)?;
    venue.serving = Duration::ZERO;
    venue.play(3600, rng)?;
    let share = venue.serving.as_secs_f64() / 60.0;
    row(
        "Serving 100 rooms of Squadron, each with two players",
        format!("{:.0}% of a core", 100.0 * share),
        "One core",
        share < 1.0,
    );
    Ok(())
}
