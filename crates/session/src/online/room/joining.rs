//! Lets clients into a room, and gives them their players.

use std::time::Duration;

use runewheel_world::{DataChange, DataKey, Input, InputEvent, PlayerId, Presence};

use super::{Room, ServerContext};
use crate::online::messages::{Hello, ToClient};
use crate::online::peer::{Endpoint, Peer};
use crate::{LogEntry, Session};

/// The most clients of one room, besides its players.
const MOST_SPECTATORS: usize = 32;
/// The time for which each byte of a player's persistent values puts off the next player's joining. Every client is
/// sent those, so this bounds what one can cost the others by joining again and again.
const TIME_PER_BYTE: Duration = Duration::from_micros(8);

/// The persistent values that a client has brought, as a player's.
pub(super) fn values_of(hello: &Hello, player: PlayerId) -> impl Iterator<Item = DataChange> {
    hello.values.iter().map(move |(name, value)| {
        DataChange::Value(
            DataKey { owner: DataKey::owner_for("", player), name: name.clone() },
            Some(value.clone().into()),
        )
    })
}

impl Room {
    /// Lets a client in. One that the room knows takes the place of its earlier connection.
    pub(in crate::online) fn admit(
        &mut self,
        name: &str,
        endpoint: Endpoint,
        mut hello: Hello,
        with: &mut ServerContext,
    ) {
        let (now, manifest) = (with.network.now(), &with.cartridge.manifest);
        hello.values.retain(|(name, _)| manifest.online.values.contains(name));
        let earlier = self.peers.iter().position(|it| it.hello.token == hello.token).map(|at| self.peers.remove(at));
        let spectators = self.peers.iter().filter(|it| it.hello.is_spectator).count();
        let is_full = self.peers.len() >= manifest.players as usize + MOST_SPECTATORS
            || (hello.is_spectator && spectators >= MOST_SPECTATORS);
        if self.is_over || is_full {
            let cause = if self.is_over { "the match is over" } else { "the match is full" };
            return with.lingering.push(endpoint.dismiss(&ToClient::Refused(cause.into()), now));
        }
        let mut peer = Peer::new(endpoint, hello);
        peer.send(&ToClient::Welcome { room: name.into() });
        peer.player = earlier.and_then(|it| it.player);
        self.peers.push(peer);
    }

    /// The player that a client which has none can have in the next tick.
    fn vacancy_for(&self, peer: &Peer, session: &Session) -> Option<PlayerId> {
        let (players, most) = (&session.game.world().players, session.cartridge().manifest.players);
        let is_taken = |id| self.peers.iter().any(|it| it.player == Some(id));
        match peer.hello.number.and_then(|it| PlayerId::numbered(it.into(), most)).filter(|&it| !is_taken(it)) {
            // Player 1 is in the game before there is a match, and the host takes them over.
            _ if session.position() == 0 => peer.is_host().then_some(PlayerId::FIRST),
            // One who is back at once waits for a tick, in which their earlier self leaves.
            Some(former) => players.vacancy(most, |it| it != former),
            None => players.vacancy(most, is_taken),
        }
    }

    /// Gives a player to each client that waits for one, and takes out each player whose client has gone.
    pub(super) fn assign_players(&mut self, session: &Session, now: Duration, input: &mut Input) {
        let world = session.game.world();
        for at in 0..self.peers.len() {
            let peer = &self.peers[at];
            let waits = peer.can_play() && peer.player.is_none() && now >= self.next_join;
            let Some(player) = waits.then(|| self.vacancy_for(peer, session)).flatten() else { continue };
            // The game has begun with the first player's values.
            if session.position() > 0 {
                let changes = [DataChange::Vacated(player)].into_iter().chain(values_of(&peer.hello, player));
                input.extend(changes.map(|it| InputEvent::Data(it.into())));
                self.next_join = now
                    + TIME_PER_BYTE
                        * runewheel_vm::Format::encode(&peer.hello.values).len().saturating_sub(1000) as u32;
            }
            input.push(InputEvent::Join(peer.hello.name.clone()).of(player));
            (self.log)(LogEntry::Note(format!("player {} has joined in tick {}", player.number(), world.tick() + 1)));
            self.peers[at].player = Some(player);
            self.peers[at].send(&ToClient::Joined { number: player.number() as u8 });
        }
        let people = world
            .players
            .iter()
            .filter(|(_, it)| matches!(it.presence, Presence::Present | Presence::Joining) && !it.is_bot);
        let gone = people.filter(|&(id, _)| self.peers.iter().all(|it| it.player != Some(id)));
        input.extend(gone.map(|(id, _)| InputEvent::Leave.of(id)));
    }
}
