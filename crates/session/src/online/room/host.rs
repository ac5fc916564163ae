//! A room's host, which is the client whose machine keeps the match's saves. It is the first player, and only passes to
//! another once every player has gone.

use runewheel_game::wire::{SavedInfo, SavedKey};
use runewheel_game::{Save, SaveRequest};
use runewheel_world::{DataChange, DataKey, InputEvent, PlayerData, PlayerId};

use super::joining::values_of;
use super::{Room, ServerContext};
use crate::online::messages::{LARGEST_LOAD, ToClient};
use crate::online::peer::StateDue;

/// The most save slots that a host can tell of.
const MOST_SLOTS: usize = 1000;

#[derive(Default)]
pub(super) struct Host {
    /// The token of the host's client.
    token: Option<u128>,
    /// The save slots as the host last told of them. It has no values.
    slots: PlayerData,
    /// What the game has asked of the save slots, and the host has yet to answer.
    awaited: Vec<SaveRequest>,
}

impl Host {
    /// Notes a change that is about to reach the game, and tells whether it may.
    pub(super) fn note(&mut self, change: &DataChange) -> bool {
        match change {
            DataChange::Slot(_, Some(_)) if self.slots.slots().len() >= MOST_SLOTS => return false,
            DataChange::Slot(slot, _) => {
                self.slots.apply(change);
                self.awaited.retain(|it| *it != SaveRequest::Delete(slot.clone()));
            }
            DataChange::Saved(slot, _) => self.awaited.retain(|it| *it != SaveRequest::Save(slot.clone())),
            DataChange::Loaded(slot, _) => self.awaited.retain(|it| *it != SaveRequest::Load(slot.clone())),
            DataChange::Value(..) | DataChange::Vacated(_) => {}
        }
        true
    }
}

impl Room {
    /// Tells the game that all which waits for the host has failed.
    pub(super) fn fail_awaited(&mut self, cause: &str) {
        let awaited = std::mem::take(&mut self.host.awaited);
        self.fail_requests(awaited, cause);
    }

    /// Tells the game that some of its requests have failed.
    pub(super) fn fail_requests(&mut self, requests: Vec<SaveRequest>, cause: &str) {
        for request in requests {
            let (SaveRequest::Save(slot) | SaveRequest::Load(slot) | SaveRequest::Delete(slot)) = &request;
            let stored = DataChange::Slot(slot.clone(), self.host.slots.slots().get(slot).cloned());
            let receipt = match request {
                SaveRequest::Save(_) => Some(DataChange::Saved(slot.clone(), Some(cause.into()))),
                SaveRequest::Load(_) => Some(DataChange::Loaded(slot.clone(), Some(cause.into()))),
                SaveRequest::Delete(_) => None,
            };
            self.news.extend([stored].into_iter().chain(receipt).map(|it| InputEvent::Data(it.into())));
        }
    }

    /// Sees to it that the host knows that it is. While it is away, all that waits for it fails.
    pub(super) fn keep_host(&mut self, now: std::time::Duration) {
        if self.peers.iter().any(|it| it.is_host()) {
            return;
        }
        self.fail_awaited("the host has left the match");
        let is_open = self.options.host.is_none() && self.peers.iter().all(|it| it.player.is_none());
        let returned = self.peers.iter().position(|it| Some(it.hello.token) == self.options.host.or(self.host.token));
        if let Some(at) = returned.or_else(|| self.peers.iter().position(|it| is_open && !it.hello.is_spectator)) {
            let peer = &mut self.peers[at];
            (self.host.token, peer.host_since, peer.owes_slots) = (Some(peer.hello.token), Some(now), true);
            peer.send(&ToClient::Host);
        }
    }

    /// Takes in the save slots of the host, which is the client at some position. The game begins with those.
    pub(super) fn take_slots(
        &mut self,
        at: usize,
        slots: Vec<(SavedKey, SavedInfo)>,
        with: &ServerContext,
    ) -> Result<(), String> {
        let mut data = PlayerData::default();
        slots
            .into_iter()
            .take(MOST_SLOTS)
            .for_each(|((owner, name), info)| data.set_slot(DataKey { owner, name }, Some(info.into())));
        let changes = std::mem::replace(&mut self.host.slots, data.clone()).changes_to(&data);
        if self.position() > 0 {
            self.news.extend(changes.into_iter().map(|it| InputEvent::Data(it.into())));
            return Ok(());
        }
        values_of(&self.peers[at].hello, PlayerId::FIRST).for_each(|change| data.apply(&change));
        self.begin(data, with)
    }

    /// Notes what the game has asked of the save slots. The host's own copy of the game has asked the same.
    pub(super) fn await_host(&mut self, request: SaveRequest) {
        if let Some(host) = self.peers.iter_mut().find(|it| it.is_host() && matches!(request, SaveRequest::Load(_))) {
            host.loads_asked += 1;
            host.endpoint.allowance = host.endpoint.allowance.max(2.0 * LARGEST_LOAD as f64);
        }
        if !self.host.awaited.contains(&request) {
            self.host.awaited.push(request);
        }
    }

    /// Goes on from the host's save, if the game still waits for that.
    pub(super) fn load(&mut self, (owner, name): SavedKey, bytes: &[u8]) {
        let slot = DataKey { owner, name };
        let is_awaited = self.host.awaited.extract_if(.., |it| *it == SaveRequest::Load(slot.clone())).count() > 0;
        let Some(session) = self.session.as_mut().filter(|_| is_awaited) else { return };
        let error = Save::from_bytes(bytes).and_then(|save| session.load_into_match(&save)).err();
        for peer in self.peers.iter_mut().filter(|_| error.is_none()) {
            peer.state_due = StateDue::Now;
            self.news.extend(peer.player.map(|player| InputEvent::Join(peer.hello.name.clone()).of(player)));
        }
        self.news.push(InputEvent::Data(DataChange::Loaded(slot, error).into()));
    }
}
