//! A simulated network with a clock of its own, whose links delay, reorder, repeat and drop packets.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use runewheel_content::Manifest;
use runewheel_session::{Link, Listener, Network};
use runewheel_world::{LocalTime, Rng};

pub(crate) struct Wires {
    this: Weak<Self>,

    pub(crate) now: Cell<Duration>,
    /// The least delay of a packet, and how much more it may be, in milliseconds.
    pub(crate) delay: Cell<[u64; 2]>,
    /// How many packets in a hundred are lost. With any, links are unreliable.
    pub(crate) loss: u64,
    rng: RefCell<Rng>,
    /// The server's ends of the connections that it has yet to accept, each with its room.
    arrivals: RefCell<Vec<(String, End)>>,
    /// Each connection that has been made: its way to the server, and its way back.
    pub(crate) connections: RefCell<Vec<[Rc<Way>; 2]>>,
}

/// One direction of a connection.
#[derive(Default)]
pub(crate) struct Way {
    /// The packets on their way, each with when it arrives.
    packets: RefCell<Vec<(Duration, Vec<u8>)>>,
    pub(crate) is_closed: Cell<bool>,
    pub(crate) bytes: Cell<usize>,
}

struct End {
    wires: Weak<Wires>,
    out: Rc<Way>,
    back: Rc<Way>,
}

impl Wires {
    pub(crate) fn new(seed: u64, delay: [u64; 2], loss: u64) -> Rc<Self> {
        Rc::new_cyclic(|this| {
            let (now, arrivals, connections) = (Duration::from_secs(1).into(), RefCell::default(), RefCell::default());
            Self {
                this: this.clone(),
                now,
                delay: delay.into(),
                loss,
                rng: Rng::new(seed).into(),
                arrivals,
                connections,
            }
        })
    }

    pub(crate) fn pass(&self, time: Duration) {
        self.now.update(|now| now + time);
    }

    fn below(&self, limit: u64) -> u64 {
        self.rng.borrow_mut().below(limit)
    }
}

impl Link for End {
    fn send(&mut self, packet: &[u8]) {
        let wires = self.wires.upgrade().unwrap();
        self.out.bytes.update(|bytes| bytes + packet.len());
        let is_lost = self.out.is_closed.get() || wires.below(100) < wires.loss;
        let copies = if is_lost { 0 } else { 1 + u64::from(wires.below(100) < wires.loss) };
        for _ in 0..copies {
            let ([least, more], mut packets) = (wires.delay.get(), self.out.packets.borrow_mut());
            let due = wires.now.get() + Duration::from_millis(least + wires.below(more + 1));
            let due = packets.last().filter(|_| wires.loss == 0).map_or(due, |last| last.0.max(due));
            packets.push((due, packet.into()));
        }
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let (now, mut packets) = (self.wires.upgrade().unwrap().now.get(), self.back.packets.borrow_mut());
        match packets.iter().position(|&(due, _)| due <= now) {
            Some(at) => Ok(Some(packets.remove(at).1)),
            None if self.back.is_closed.get() && packets.is_empty() => Err("the connection was closed".into()),
            None => Ok(None),
        }
    }

    fn is_reliable(&self) -> bool {
        self.wires.upgrade().unwrap().loss == 0
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.out.is_closed.set(true);
    }
}

struct Port(Rc<Wires>);

impl Listener for Port {
    fn accept(&mut self, has_room: &dyn Fn(&str) -> bool) -> Vec<(String, Box<dyn Link>)> {
        let arrivals = self.0.arrivals.take().into_iter().filter(|(room, _)| has_room(room));
        arrivals.map(|(room, end)| (room, Box::new(end) as _)).collect()
    }

    fn invitation(&self, room: &str) -> String {
        format!("http://server/{room}/")
    }
}

impl Network for Wires {
    fn engine(&self) -> &str {
        "1.0"
    }

    fn now(&self) -> Duration {
        self.now.get()
    }

    fn date(&self) -> LocalTime {
        LocalTime { time: self.now.get().as_secs() as i64, offset: 0 }
    }

    fn secret(&self) -> u128 {
        self.below(u64::MAX).into()
    }

    fn connect(&self, invitation: &str) -> Box<dyn Link> {
        let ways @ [up, down] = &[(); 2].map(|()| Rc::<Way>::default());
        let end = |out, back| End { wires: self.this.clone(), out: Rc::clone(out), back: Rc::clone(back) };
        self.arrivals.borrow_mut().push((invitation.split('/').nth(3).unwrap_or_default().into(), end(down, up)));
        self.connections.borrow_mut().push(ways.clone());
        Box::new(end(up, down))
    }

    fn listen(&self, _: &Manifest) -> Result<Box<dyn Listener>, String> {
        Ok(Box::new(Port(self.this.upgrade().unwrap())))
    }

    fn rest(&self) {
        self.pass(Duration::from_millis(2));
    }
}
