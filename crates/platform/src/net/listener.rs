//! A server's port. `/ROOM/` is a room's WebSocket and its page, and nothing is answered without a room's name.
//!
//! The page's files are all in memory, so no request reaches the disk.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::rc::Rc;
use std::time::{Duration, Instant};

use tungstenite::handshake::machine::TryParse;
use tungstenite::handshake::server::{Request, create_response, write_response};
use tungstenite::http::{Response, StatusCode, header};

use super::Socket;

/// The most bytes in the head of a request.
const LARGEST_REQUEST: usize = 16 << 10;
/// The most connections that are being read or answered. One more closes the one that has been idle for longest.
const MOST_EXCHANGES: usize = 256;
/// How long a request may take, and an answer may make no progress.
const TIMEOUT: Duration = Duration::from_secs(10);
const NO_PAGE: &str = "This server has no page for browsers. Join from the game, or give it this link with --join.\n";

/// The files of a game's page, by their names.
pub type Site = BTreeMap<String, Rc<[u8]>>;

/// A connection that is not a WebSocket, or not yet.
struct Exchange {
    stream: TcpStream,
    deadline: Instant,
    /// What has been read of the request.
    request: Vec<u8>,
    answer: Option<Answer>,
}

struct Answer {
    /// The head and the body, each with how much of it has been written.
    parts: [(Rc<[u8]>, usize); 2],
    /// The room whose WebSocket the connection then is.
    room: Option<String>,
}

/// A port that takes players' connections, and serves their page.
pub struct Listener {
    port: TcpListener,
    address: SocketAddr,
    site: Site,
    exchanges: VecDeque<Exchange>,
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}

fn loopback_if_unspecified(address: SocketAddr) -> SocketAddr {
    let loopback = if address.is_ipv4() { IpAddr::from(Ipv4Addr::LOCALHOST) } else { Ipv6Addr::LOCALHOST.into() };
    if address.ip().is_unspecified() { (loopback, address.port()).into() } else { address }
}

impl Answer {
    fn new(head: &Response<()>, body: Rc<[u8]>, room: Option<String>) -> Self {
        let mut bytes = Vec::new();
        write_response(&mut bytes, head).expect("the headers are text, and a vector takes any number of bytes");
        Self { parts: [(bytes.into(), 0), (body, 0)], room }
    }

    /// The head of an answer that has a file of this name and size. The room's name must not leak through a referrer.
    fn head(status: StatusCode, name: &str, size: usize) -> tungstenite::http::response::Builder {
        Response::builder()
            .status(status)
            .header(header::CONTENT_TYPE, content_type(name))
            .header(header::CONTENT_LENGTH, size)
            .header(header::CONNECTION, "close")
            .header(header::REFERRER_POLICY, "no-referrer")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
    }

    fn file(status: StatusCode, name: &str, body: Rc<[u8]>) -> Self {
        Self::new(&Self::head(status, name, body.len()).body(()).unwrap_or_default(), body, None)
    }

    fn text(status: StatusCode, text: &str) -> Self {
        Self::file(status, "txt", text.as_bytes().into())
    }

    fn to(request: &Request, site: &Site, has_room: &dyn Fn(&str) -> bool) -> Self {
        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (room, name) = path.split_once('/').map_or((path, None), |(room, name)| (room, Some(name)));
        match (name, create_response(request)) {
            _ if !has_room(room) => Self::text(StatusCode::NOT_FOUND, "There is no such room. Ask for a new link.\n"),
            (None | Some(""), Ok(upgrade)) => Self::new(&upgrade, [].into(), Some(room.into())),
            // The page names its files from its own folder.
            (None, _) => {
                let query = request.uri().query().map_or(String::new(), |it| format!("?{it}"));
                let head = Self::head(StatusCode::FOUND, "txt", 0)
                    .header(header::LOCATION, format!("{room}/{query}"))
                    .body(());
                let head = head.ok().filter(|_| query.is_ascii());
                head.map_or_else(|| Self::text(StatusCode::BAD_REQUEST, ""), |head| Self::new(&head, [].into(), None))
            }
            (Some(""), _) if site.is_empty() => Self::text(StatusCode::OK, NO_PAGE),
            (Some(name), _) => match site.get_key_value(if name.is_empty() { "index.html" } else { name }) {
                Some((name, file)) => Self::file(StatusCode::OK, name, Rc::clone(file)),
                None => Self::text(StatusCode::NOT_FOUND, "The page has no such file.\n"),
            },
        }
    }
}

impl Exchange {
    /// Reads and writes all that it can without waiting, and is `Ok` once the whole answer has been written.
    fn advance(&mut self, site: &Site, has_room: &dyn Fn(&str) -> bool) -> io::Result<()> {
        while self.answer.is_none() {
            let mut piece = [0; 4096];
            let count = Some(self.stream.read(&mut piece)?).filter(|&it| it > 0).ok_or(ErrorKind::UnexpectedEof)?;
            self.request.extend(&piece[..count]);
            self.answer = match Request::try_parse(&self.request) {
                Ok(Some((length, request))) => {
                    self.request.drain(..length);
                    Some(Answer::to(&request, site, has_room))
                }
                Ok(None) if self.request.len() <= LARGEST_REQUEST => None,
                _ => Some(Answer::text(StatusCode::BAD_REQUEST, "Only GET of HTTP/1.1 is answered.\n")),
            };
        }
        for (bytes, written) in self.answer.iter_mut().flat_map(|it| &mut it.parts) {
            while *written < bytes.len() {
                *written +=
                    Some(self.stream.write(&bytes[*written..])?).filter(|&it| it > 0).ok_or(ErrorKind::WriteZero)?;
                self.deadline = Instant::now() + TIMEOUT;
            }
        }
        Ok(())
    }
}

impl Listener {
    /// Starts to listen. The site may have no files.
    pub fn bind(address: SocketAddr, site: Site) -> io::Result<Self> {
        let port = TcpListener::bind(address)?;
        port.set_nonblocking(true)?;
        let mut address = port.local_addr()?;
        if address.ip().is_unspecified() {
            let own = if_addrs::get_if_addrs()
                .into_iter()
                .flatten()
                .filter(|it| !it.is_link_local() && it.ip().is_ipv4() == address.is_ipv4());
            address.set_ip(
                own.min_by_key(|it| (it.is_loopback(), !it.is_oper_up(), it.is_p2p()))
                    .map_or(address.ip(), |it| it.ip()),
            );
        }
        Ok(Self { port, address, site, exchanges: VecDeque::new() })
    }

    /// The link that leads to a room. A port that is open on every address goes by this machine's on its own network.
    pub fn link(&self, room: &str) -> String {
        format!("http://{}/{room}/", self.address)
    }

    /// The link by which this machine reaches a room. It is on loopback if the port is open there.
    pub fn own_link(&self, room: &str) -> String {
        format!("http://{}/{room}/", self.port.local_addr().map_or(self.address, loopback_if_unspecified))
    }

    /// Goes on answering requests, and gives each new WebSocket with the room that it is for.
    pub fn accept(&mut self, has_room: &dyn Fn(&str) -> bool) -> Vec<(String, Socket)> {
        let (now, mut sockets) = (Instant::now(), Vec::new());
        for stream in self.port.incoming().take(MOST_EXCHANGES / 4).map_while(Result::ok) {
            if stream.set_nonblocking(true).and(stream.set_nodelay(true)).is_ok() {
                self.exchanges.push_back(Exchange {
                    stream,
                    deadline: now + TIMEOUT,
                    request: Vec::new(),
                    answer: None,
                });
            }
        }
        for mut exchange in std::mem::take(&mut self.exchanges) {
            match exchange.advance(&self.site, has_room) {
                Ok(()) if let Some(room) = exchange.answer.take().and_then(|it| it.room) => {
                    sockets.push((room, Socket::accepted(exchange.stream, exchange.request)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock && now < exchange.deadline => {
                    self.exchanges.push_back(exchange)
                }
                _ => {}
            }
        }
        if let excess @ 1.. = self.exchanges.len().saturating_sub(MOST_EXCHANGES) {
            self.exchanges.make_contiguous().sort_by_key(|it| (it.answer.is_some(), it.deadline));
            self.exchanges.drain(..excess);
        }
        sockets
    }
}
