//! `runewheel serve`, and the port on which a game that hosts a match itself listens.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use runewheel_content::{Manifest, read_limited};
use runewheel_game::{Cartridge, Save};
use runewheel_platform::net::{self, Site};
use runewheel_platform::{Message, Signals};
use runewheel_session::{Link, Listener, NEW_ROOM, Network, RoomOptions, Server, Session, SessionOptions, Start};
use runewheel_vm::compiled::Timing;

use super::GameSource;
use super::files::{FileKind, cannot, is_same_file};
use super::output::{self, CliResult, Failure, say};
use super::run::{LARGEST_STORED, ReplayFile, now};
use crate::app::last_line;
use crate::network::{SocketLink, SystemNetwork};

/// The most rooms of one server.
const MOST_ROOMS: i64 = 1000;

/// Where to listen.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Address {
    /// The address to host matches on. With 0.0.0.0, other machines can join [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<IpAddr>,
    /// The port to host matches on. With 0, a free one is picked [default: 7447, unless game.toml has another]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    address: Address,
    /// End each match after this many ticks, and end with the first one's line `tick N state HASH`
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write a replay of the first room's match
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The random seed [default: a new one for each room]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start the first room's match from a save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// How many rooms to open. Each has its own match, and its link on a line of its own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=MOST_ROOMS))]
    rooms: u32,
    /// Let anyone who can reach the server open up to this many more rooms, through the link that ends in /new/
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "ticks", value_parser = clap::value_parser!(u32).range(..=MOST_ROOMS))]
    public_rooms: u32,
    #[command(flatten)]
    interpret: super::Interpret,
}

struct Port(net::Listener);

impl Listener for Port {
    fn accept(&mut self, has_room: &dyn Fn(&str) -> bool) -> Vec<(String, Box<dyn Link>)> {
        self.0.accept(has_room).into_iter().map(|(room, socket)| (room, Box::new(SocketLink(socket)) as _)).collect()
    }

    fn invitation(&self, room: &str) -> String {
        self.0.link(room)
    }

    fn own_invitation(&self, room: &str) -> String {
        self.0.own_link(room)
    }
}

impl Address {
    /// Listens here. What has not been given is the manifest's port, on the address `usual`.
    fn listen(self, usual: IpAddr, manifest: &Manifest, site: Site) -> Result<Box<dyn Listener>, String> {
        let address = SocketAddr::new(self.bind.unwrap_or(usual), self.port.unwrap_or(manifest.online.port));
        let listener =
            net::Listener::bind(address, site).map_err(|error| format!("cannot listen on {address}: {error}"))?;
        Ok(Box::new(Port(listener)))
    }

    /// This machine's network, on which a game that hosts a match listens here.
    pub(super) fn network(self) -> Rc<dyn Network> {
        Rc::new(SystemNetwork::new(
            now,
            Box::new(move |manifest| self.listen(manifest.online.bind, manifest, Site::new())),
        ))
    }
}

impl Options {
    /// How a room starts. Only the first loads a save and is recorded.
    fn room(&self, is_first: bool, flags: &BTreeMap<String, String>) -> CliResult<RoomOptions> {
        let read = |path: &PathBuf| read_limited(path, LARGEST_STORED).map_err(|error| cannot("read", path, error));
        let (save, records) =
            (self.load.as_ref().filter(|_| is_first).map(read).transpose()?, is_first && self.record.is_some());
        Ok(RoomOptions { save, seed: self.seed, flags: flags.clone(), ticks: self.ticks, records, host: None })
    }

    /// Finds out now, and not when the first player comes, that the game cannot start or the replay cannot be written.
    fn check(&self, game: &GameSource, cartridge: &Rc<Cartridge>, flags: &BTreeMap<String, String>) -> CliResult {
        if let Some(path) = &self.record {
            FileKind::Replay.check_replaceable("--record", path)?;
            if game.loads(path) || self.load.as_ref().is_some_and(|it| is_same_file(it, path)) {
                return Err(Failure::Usage(format!("`--record` would overwrite `{}`, which is read", path.display())));
            }
        }
        let save = self.room(true, flags)?.save.map(|bytes| Save::from_bytes(&bytes)).transpose();
        let start = save.map(|save| save.map_or(Start::Seed(self.seed.unwrap_or(0)), |save| Start::Save(save.into())));
        let options = SessionOptions { flags: flags.clone(), ..SessionOptions::default() };
        let started = start
            .and_then(|start| Session::new(Rc::clone(cartridge), start, options, drop).map_err(|it| it.into_text()));
        started.map(drop).map_err(|cause| match &self.load {
            Some(path) => cannot("load", path, cause),
            None => Failure::Content(cause),
        })
    }
}

/// Serves matches of a game until they are over. `site` gives the game's page, or why it has none.
pub(super) fn serve(
    game: &GameSource,
    options: &Options,
    flags: BTreeMap<String, String>,
    site: fn(&GameSource) -> Result<Site, String>,
) -> CliResult {
    game.registry.set_timing(options.interpret.or(Timing::Background));
    let cartridge = game.load()?;
    options.check(game, &cartridge, &flags)?;
    let (site, no_page) = site(game).map_or_else(|cause| (Site::new(), Some(cause)), |site| (site, None));
    let listener =
        options.address.listen(Ipv4Addr::LOCALHOST.into(), &cartridge.manifest, site).map_err(Failure::error)?;
    let network = options.address.network();
    let mut server = Server::new(cartridge, Rc::clone(&network), listener, |entry| _ = output::try_report(entry));
    let rooms = (0..options.rooms).map(|at| Ok(server.open_room(options.room(at == 0, &flags)?)));
    let rooms = rooms.collect::<CliResult<Vec<_>>>()?;
    (server.public_rooms, server.flags) = (options.public_rooms as usize, flags);
    let signals = Signals::catch();
    let links = rooms.iter().map(String::as_str).chain((options.public_rooms > 0).then_some(NEW_ROOM));
    say(&Vec::from_iter(links.map(|room| server.invitation(room))).join("\n"));
    no_page.into_iter().for_each(|cause| Message::Notice(format!("browsers get no page here, as {cause}")).write());

    let mut replay_file = options.record.clone().map(ReplayFile::new);
    while !signals.has_any() && !server.is_over() {
        server.update();
        if let Some((file, session)) = replay_file.as_mut().zip(server.session(&rooms[0])) {
            file.keep_up(session, Instant::now());
        }
        network.rest();
    }
    server.finish();
    let Some(session) = server.session(&rooms[0]) else { return Ok(()) };
    let recorded = replay_file.map_or(Ok(()), |file| file.finish(session));
    say(&last_line(&session.game));
    recorded.and(if session.log.has_faulted() { Err(Failure::Reported) } else { Ok(()) })
}
