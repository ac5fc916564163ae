//! The messages of a match: any from a client that has been let in, and any from a server that has sent its state.
//!
//! The input is a run of pieces, each a byte that says how it is sent, its length, and its bytes.

#![no_main]

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use runewheel_content::Manifest;
use runewheel_fuzz::{gather, load};
use runewheel_game::Cartridge;
use runewheel_session::{
    Guest, InputFile, InteractiveSession, Link, Listener, Network, OnlinePlay, RoomOptions, Server, Session,
    SessionOptions, Start, Timings,
};
use runewheel_vm::Format;
use runewheel_world::LocalTime;

/// One connection on which nothing is heard but what the fuzzer says.
#[derive(Clone, Default)]
struct Wire {
    now: Rc<Cell<Duration>>,
    packets: Rc<RefCell<VecDeque<Vec<u8>>>>,
    /// How much of the stream has been said.
    offset: Rc<Cell<u64>>,
    is_accepted: bool,
}

impl Wire {
    fn say_bytes(&self, bytes: &[u8]) {
        self.packets.borrow_mut().push_back(Format::encode(&(0u64, self.offset.get(), bytes)));
        self.offset.update(|offset| offset + bytes.len() as u64);
    }

    fn say(&self, message: &[u8]) {
        self.say_bytes(&Format::encode(&message));
    }

    /// Says each piece as a packet, a part of the stream or a message, and lets some time pass after it.
    fn play(&self, mut pieces: &[u8], mut update: impl FnMut()) {
        while let [how, length, rest @ ..] = pieces {
            let piece;
            (piece, pieces) = rest.split_at(rest.len().min((*length).into()));
            match how % 16 {
                0 => self.packets.borrow_mut().push_back(piece.into()),
                1 => self.say_bytes(piece),
                _ => self.say(piece),
            }
            self.now.update(|now| now + Duration::from_millis((how / 16 * 4).into()));
            update();
        }
    }
}

impl Link for Wire {
    fn send(&mut self, _: &[u8]) {}

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        Ok(self.packets.borrow_mut().pop_front())
    }
}

impl Listener for Wire {
    fn accept(&mut self, _: &dyn Fn(&str) -> bool) -> Vec<(String, Box<dyn Link>)> {
        let is_new = !std::mem::replace(&mut self.is_accepted, true);
        Vec::from_iter(is_new.then(|| ("0".repeat(32), self.connect(""))))
    }

    fn invitation(&self, room: &str) -> String {
        room.into()
    }
}

impl Network for Wire {
    fn engine(&self) -> &str {
        ""
    }

    fn now(&self) -> Duration {
        self.now.get()
    }

    fn date(&self) -> LocalTime {
        LocalTime::default()
    }

    fn secret(&self) -> u128 {
        0
    }

    fn connect(&self, _: &str) -> Box<dyn Link> {
        Box::new(self.clone())
    }

    fn listen(&self, _: &Manifest) -> Result<Box<dyn Listener>, String> {
        Err("the fuzzer listens".into())
    }

    fn rest(&self) {
        self.now.update(|now| now + Duration::from_secs(1));
    }
}

thread_local! {
    static GAME: Rc<Cartridge> = load(&gather("games/ringout").game, &[]).expect("the game loads");
}

/// Plays a server's end. The first piece is the end of the client's greeting.
fn serve(game: Rc<Cartridge>, pieces: &[u8]) {
    let (wire, none) = (Wire::default(), [0u8; 0].as_slice());
    let (end, pieces) = pieces.split_at(pieces.first().map_or(0, |&length| pieces.len().min(1 + usize::from(length))));
    wire.say(&[0, 0]);
    wire.say(
        &[&Format::encode(&(1u8, ("Ringout", "", none, game.hashes()))), end.get(1..).unwrap_or_default()].concat(),
    );
    let mut server = Server::new(game, Rc::new(wire.clone()), Box::new(wire.clone()), drop);
    server.open_room(RoomOptions { records: true, ..RoomOptions::default() });
    server.update();
    wire.play(pieces, || server.update());
    server.finish();
}

fn join(game: Rc<Cartridge>, pieces: &[u8]) {
    let (wire, session) = (Wire::default(), Session::new(game, Start::Seed(0), SessionOptions::default(), drop));
    let mut play = InteractiveSession::new(session.expect("the game starts"), InputFile::default(), u64::MAX, true);
    wire.say(&Format::encode(&(2u8, 0u64, play.session.game.save().to_bytes(), None::<u8>)));
    play.online.insert(OnlinePlay::new(Rc::new(wire.clone()), Guest::default())).join("new", &play.session);
    let mut is_over = false;
    wire.play(pieces, || is_over = is_over || play.update().is_break());
    play.draw(0.5, Timings::default());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [side, pieces @ ..] if side % 2 == 0 => serve(GAME.with(Rc::clone), pieces),
    [_, pieces @ ..] => join(GAME.with(Rc::clone), pieces),
    [] => {}
});
