//! One end of a WebSocket that carries binary packets.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::thread;
use std::time::Duration;

use tungstenite::http::{StatusCode, Uri};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

/// The most bytes in a packet.
const LARGEST_PACKET: usize = 16 << 10;
/// The most bytes that wait for the other side to take them.
const LARGEST_BUFFER: usize = 8 << 20;
/// The longest that each step of connecting may take.
const TIMEOUT: Duration = Duration::from_secs(4);

/// A stream of which only so much is read for one packet. An endless message then holds nobody else up.
struct Rationed {
    stream: TcpStream,
    left: usize,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.stream.read(buffer).inspect(|&count| self.left = self.left.saturating_sub(count))
    }
}

impl Write for Rationed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

type Outgoing = WebSocket<MaybeTlsStream<TcpStream>>;

enum State {
    /// A thread is connecting, and these packets wait for that.
    Connecting(Receiver<Result<Outgoing, String>>, Vec<Vec<u8>>),
    Client(Box<Outgoing>),
    Server(Box<WebSocket<Rationed>>),
    /// The connection has ended, for this cause.
    Closed(String),
}

/// A WebSocket. Dropping it closes it.
pub struct Socket(State);

fn config() -> WebSocketConfig {
    let sized = WebSocketConfig::default().max_message_size(Some(LARGEST_PACKET)).max_frame_size(Some(LARGEST_PACKET));
    sized.read_buffer_size(4096).write_buffer_size(0).max_write_buffer_size(LARGEST_BUFFER)
}

/// An error in words for a player, unless it only means that the socket would have to wait.
fn cause(error: Error) -> Option<String> {
    Some(match error {
        Error::Io(error) if error.kind() == ErrorKind::WouldBlock => return None,
        Error::Io(error) => error.to_string(),
        Error::Http(response) if response.status() == StatusCode::NOT_FOUND => {
            "the server has no such room; ask for a new link".into()
        }
        Error::Http(response) => format!("the server has answered {}", response.status()),
        Error::WriteBufferFull(_) => "the other side takes nothing in".into(),
        Error::Protocol(tungstenite::error::ProtocolError::ResetWithoutClosingHandshake)
        | Error::ConnectionClosed
        | Error::AlreadyClosed => CLOSED.into(),
        error => error.to_string(),
    })
}

const CLOSED: &str = "the connection was closed";

/// Connects to the room that an `http` or `https` link leads to.
fn open(link: &str) -> Result<Outgoing, String> {
    let unusable = || format!("{link:?} is not an invitation link, which starts with http:// or https://");
    let uri: Uri = link.trim().split('#').next().unwrap_or_default().parse().map_err(|_| unusable())?;
    let (scheme, port) = match uri.scheme_str() {
        Some("http" | "ws") => ("ws", 80),
        Some("https" | "wss") => ("wss", 443),
        _ => return Err(unusable()),
    };
    let (authority, host) = uri.authority().zip(uri.host()).ok_or_else(unusable)?;
    let addresses = (host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(port)).to_socket_addrs();
    let mut stream = Err(ErrorKind::NotFound.into());
    for address in addresses.map_err(|error| format!("cannot find {host}: {error}"))? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, TIMEOUT));
    }
    let unreachable = |error: io::Error| format!("cannot reach {authority}: {error}");
    let stream = stream.map_err(unreachable)?;
    // The clone is the same socket, which the handshake is about to wrap.
    let same = stream
        .set_nodelay(true)
        .and(stream.set_read_timeout(Some(TIMEOUT)))
        .and(stream.try_clone())
        .map_err(unreachable)?;
    // A game's own crates may bring a second provider, and rustls then panics unless one has been chosen.
    #[cfg(target_os = "linux")]
    #[allow(deprecated, reason = "the other provider needs more tools to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let silent = || format!("{authority} does not answer");
    let address = format!("{scheme}://{authority}{}", uri.path());
    match tungstenite::client_tls_with_config(address, stream, Some(config()), None) {
        Ok((socket, _)) => same.set_nonblocking(true).map(|()| socket).map_err(unreachable),
        Err(HandshakeError::Failure(error)) => Err(cause(error).unwrap_or_else(silent)),
        Err(HandshakeError::Interrupted(_)) => Err(silent()),
    }
}

/// The next packet. A ping or a pong is an empty one, so that it counts against a sender that floods.
fn read(socket: &mut WebSocket<impl Read + Write>) -> Result<Option<Vec<u8>>, String> {
    // What could not be written at once goes out now. A failure of that shows in reading too, after what has arrived.
    _ = socket.flush();
    match socket.read() {
        Ok(Message::Binary(packet)) => Ok(Some(packet.into())),
        Ok(Message::Text(_)) => Err("it sent text".into()),
        Ok(Message::Close(_)) => Err(CLOSED.into()),
        Ok(_) => Ok(Some(Vec::new())),
        Err(error) => cause(error).map_or(Ok(None), Err),
    }
}

impl Socket {
    /// Starts to connect to the room that an invitation link leads to. Any failure shows in [`receive`](Self::receive).
    pub fn connect(link: &str) -> Self {
        let ((sender, receiver), link) = (channel(), link.to_owned());
        _ = thread::Builder::new().name("connect".into()).spawn(move || _ = sender.send(open(&link)));
        Self(State::Connecting(receiver, Vec::new()))
    }

    /// The server's end of a stream whose handshake has been answered. `early` came after the client's part of that.
    pub(super) fn accepted(stream: TcpStream, early: Vec<u8>) -> Self {
        Self(State::Server(
            WebSocket::from_partially_read(Rationed { stream, left: 0 }, early, Role::Server, Some(config())).into(),
        ))
    }

    /// Sends a packet, or keeps it until that can be done.
    pub fn send(&mut self, packet: &[u8]) {
        let sent = match &mut self.0 {
            State::Connecting(_, waiting) => return waiting.push(packet.into()),
            State::Client(socket) => socket.send(Message::binary(packet.to_vec())),
            State::Server(socket) => socket.send(Message::binary(packet.to_vec())),
            State::Closed(_) => return,
        };
        // After any other failure, what has arrived before it can still be read.
        if let Err(error @ Error::WriteBufferFull(_)) = sent {
            self.0 = State::Closed(cause(error).unwrap_or_default());
        }
    }

    /// The next packet that has arrived. The error says why the connection has ended.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let received = match &mut self.0 {
            State::Connecting(opened, waiting) => match opened.try_recv() {
                Ok(Ok(socket)) => {
                    let waiting = std::mem::take(waiting);
                    self.0 = State::Client(socket.into());
                    waiting.iter().for_each(|packet| self.send(packet));
                    Ok(None)
                }
                Ok(Err(cause)) => Err(cause),
                Err(TryRecvError::Empty) => Ok(None),
                Err(TryRecvError::Disconnected) => Err(CLOSED.into()),
            },
            State::Client(socket) => read(socket),
            State::Server(socket) => {
                socket.get_mut().left = 2 * LARGEST_PACKET;
                read(socket)
            }
            State::Closed(cause) => Err(cause.clone()),
        };
        received.inspect_err(|cause| self.0 = State::Closed(cause.clone()))
    }
}
