//! Whole messages, each once and in order, over a link that may drop, repeat and reorder its packets.
//!
//! The messages are a stream of bytes. A packet holds a piece of that with its offset, and how much of the other side's
//! stream has arrived. On an unreliable link each packet repeats all that has not been acknowledged, so a lost one costs
//! no round trip.

use std::collections::VecDeque;
use std::time::Duration;

use runewheel_vm::Format;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::Bytes;

use super::Link;
use super::messages::MESSAGE;

/// The most bytes of the stream in one packet of a reliable link, and the most that are on their way.
const RELIABLE: (usize, usize) = (16_000, 4 << 20);
/// The most bytes in one packet of an unreliable link, which must fit a datagram, and the most that are on their way.
const UNRELIABLE: (usize, usize) = (1100, 32 * 1100);
/// The time after which an unreliable link repeats what has not been acknowledged.
const REPEAT: Duration = Duration::from_millis(15);
/// The longest time without a packet, so that silence means trouble.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// The most packets that are read at once.
const MOST_READ: usize = 1024;
/// What a packet costs to read, in bytes, besides the new ones that it brings.
const PACKET_COST: usize = 64;

pub(super) struct Channel {
    link: Box<dyn Link>,
    /// The stream from the first byte that the other side has not acknowledged, which is at the offset `acknowledged`.
    outbox: VecDeque<u8>,
    acknowledged: u64,
    /// The offset up to which the stream has been sent, and when a packet last was.
    sent: u64,
    sent_at: Duration,
    /// When the other side last acknowledged anything, or had nothing to acknowledge.
    progressed_at: Duration,
    /// The bytes that have arrived and are not yet read as messages.
    inbox: VecDeque<u8>,
    /// How much of the other side's stream has arrived, and how much of that it has been told of.
    received: u64,
    told: u64,
    heard_at: Duration,
    /// An offset whose acknowledgement is being timed, and when it was sent.
    probe: Option<(u64, Duration)>,
    /// The round trip that was last measured, until it is taken.
    pub(super) round_trip: Option<Duration>,
    /// When the link ended, and why. The messages that came before that can still be taken.
    pub(super) closed: Option<(Duration, String)>,
}

impl Channel {
    pub(super) fn new(link: Box<dyn Link>, now: Duration) -> Self {
        let (outbox, inbox, probe, round_trip, closed) = Default::default();
        let [acknowledged, sent, received, told] = [0; 4];
        Self {
            link,
            outbox,
            acknowledged,
            sent,
            sent_at: now,
            progressed_at: now,
            inbox,
            received,
            told,
            heard_at: now,
            probe,
            round_trip,
            closed,
        }
    }

    /// Queues a message for the next [`flush`](Self::flush).
    pub(super) fn send(&mut self, message: &impl Serialize) {
        let bytes = Format::encode(message);
        self.outbox.extend(Format::encode(&(bytes.len() as u32)));
        self.outbox.extend(bytes);
    }

    /// The bytes that the other side has yet to acknowledge.
    pub(super) fn backlog(&self) -> usize {
        self.outbox.len()
    }

    /// For how long the other side has sent nothing, or has acknowledged nothing that it should have.
    pub(super) fn stalled_for(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard_at.min(self.progressed_at))
    }

    /// Sends what is due. An acknowledgement waits up to `patience` for a message to go with.
    pub(super) fn flush(&mut self, now: Duration, patience: Duration) {
        let (is_reliable, idle) = (self.link.is_reliable(), now.saturating_sub(self.sent_at));
        let (piece, window) = if is_reliable { RELIABLE } else { UNRELIABLE };
        let (sent, end) = ((self.sent - self.acknowledged) as usize, self.outbox.len().min(window));
        let start = if !is_reliable && (sent < end || idle >= REPEAT) { 0 } else { sent };
        let owed = self.received - self.told;
        if start < end || idle >= HEARTBEAT || (owed > 0 && idle >= patience) || owed >= piece as u64 {
            for at in (start..end.max(start + 1)).step_by(piece) {
                let bytes = Vec::from_iter(self.outbox.range(at..end.min(at + piece)).copied());
                self.link.send(&Format::encode(&(self.received, self.acknowledged + at as u64, Bytes::new(&bytes))));
            }
            (self.sent, self.sent_at, self.told) = (self.acknowledged + end as u64, now, self.received);
            self.probe = self.probe.or((sent < end).then_some((self.sent, now)));
        }
    }

    /// Reads the packets that have arrived, and gives what that has cost in bytes. The error says what was wrong with one.
    pub(super) fn pump(&mut self, now: Duration) -> Result<usize, String> {
        let mut cost = 0;
        for _ in 0..MOST_READ {
            let received = self.link.receive().map_err(|cause| _ = self.closed.get_or_insert((now, cause)));
            let Ok(Some(packet)) = received else { break };
            cost += PACKET_COST + if packet.is_empty() { 0 } else { self.take_in(&packet, now)? };
        }
        if self.sent == self.acknowledged {
            self.progressed_at = now;
        }
        Ok(cost)
    }

    /// Takes in one packet, and gives how many new bytes it has brought.
    fn take_in(&mut self, packet: &[u8], now: Duration) -> Result<usize, String> {
        let (acknowledged, offset, bytes): (u64, u64, &[u8]) = MESSAGE.decode(packet)?;
        if acknowledged > self.sent || (offset != self.received && self.link.is_reliable()) {
            return Err(MESSAGE.invalid("it is out of turn"));
        } else if acknowledged > self.acknowledged {
            self.outbox.drain(..(acknowledged - self.acknowledged) as usize);
            (self.acknowledged, self.progressed_at) = (acknowledged, now);
            self.round_trip =
                self.probe.take_if(|it| it.0 <= acknowledged).map(|it| now.saturating_sub(it.1)).or(self.round_trip);
            shrink(&mut self.outbox);
        }
        // A piece that comes after a gap is dropped, and comes again.
        let known = self.received.checked_sub(offset).and_then(|it| usize::try_from(it).ok());
        let new = known.and_then(|known| bytes.get(known..)).unwrap_or_default();
        self.inbox.extend(new);
        (self.received, self.heard_at) = (self.received + new.len() as u64, now);
        Ok(new.len())
    }

    /// The next message, once all of it has arrived. One of more than `largest` bytes is an error at its first few.
    pub(super) fn next<T: DeserializeOwned>(&mut self, largest: usize) -> Result<Option<T>, String> {
        let mut rest = &*self.inbox.make_contiguous();
        let whole = rest.len();
        let length = match MESSAGE.decode_first::<u32>(&mut rest) {
            // A length takes up to five bytes.
            Err(_) if whole < 5 => return Ok(None),
            length => length? as usize,
        };
        if length > largest {
            return Err(MESSAGE.invalid("it is too large"));
        }
        let Some(bytes) = rest.get(..length) else { return Ok(None) };
        let (message, taken) = (MESSAGE.decode(bytes)?, whole - rest.len() + length);
        self.inbox.drain(..taken);
        shrink(&mut self.inbox);
        Ok(Some(message))
    }
}

/// Gives back the room that a save has taken on its way through.
fn shrink(buffer: &mut VecDeque<u8>) {
    if buffer.is_empty() {
        buffer.shrink_to(1024);
    }
}
