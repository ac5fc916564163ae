//! The players: who is in the game, and the input and the camera that each has of their own.
//!
//! Joining and leaving take effect at the start of a tick, so every actor sees the same players throughout it.

use std::collections::BTreeMap;

use crate::{ActionId, ActionState, Camera, InputEvent, InputState, Shake};

crate::name_id! {
    /// A player's number, less one.
    PlayerId, "Player"
}

impl PlayerId {
    /// Player 1, who is meant wherever no player is named.
    pub const FIRST: Self = Self(0);
    /// The most players of any game.
    pub const MOST: u32 = 16;

    /// The player that has a number, if a game of `most` players has that.
    pub fn numbered(number: i64, most: u32) -> Option<Self> {
        (1..=most.into()).contains(&number).then(|| Self(number as u32 - 1))
    }

    /// The player's number, from 1.
    pub fn number(self) -> u32 {
        self.0 + 1
    }
}

/// Whether a player is in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Nobody has the player's number.
    Absent,
    /// The player joins at the start of the next tick.
    Joining,
    /// The player is in the game.
    Present,
    /// The player is in the game until the start of the next tick.
    Leaving,
}

/// All the state of one player, but for their persistent values.
#[derive(Clone, Debug, PartialEq)]
pub struct PlayerState {
    /// Whether the player is in the game.
    pub presence: Presence,
    /// Whether scripts give the player's input.
    pub is_bot: bool,
    /// The name that the player has chosen. It is input that only reaches the rest through scripts, and is not hashed.
    pub name: String,
    /// The input of this tick.
    pub input: InputState,
    /// The input that scripts have given a bot for the next tick.
    pub next_input: Option<InputState>,
    /// How many presses and releases of each action a freeze has held back.
    pub deferred: BTreeMap<ActionId, [u8; 2]>,
    /// The player's own camera. Without one, they share player 1's.
    pub camera: Option<Camera>,
    /// The shake of the player's camera. It is a cosmetic.
    pub shake: Shake,
    /// For each axis, whether the camera moves more with its target than with the scenery. It is a cosmetic.
    pub camera_keeps_pace: [bool; 2],
}

static ABSENT: PlayerState = PlayerState::ABSENT;

impl PlayerState {
    /// The state of a player who has never joined.
    pub const ABSENT: Self = Self {
        presence: Presence::Absent,
        is_bot: false,
        name: String::new(),
        input: InputState::IDLE,
        next_input: None,
        deferred: BTreeMap::new(),
        camera: None,
        shake: Shake { strength: 0.0, ticks: 0 },
        camera_keeps_pace: [false; 2],
    };

    /// Whether the player is in the game in this tick.
    #[inline]
    pub fn is_present(&self) -> bool {
        matches!(self.presence, Presence::Present | Presence::Leaving)
    }

    /// The input of the next tick, as far as scripts have given it, for them to add to.
    pub fn next_input_mut(&mut self) -> &mut InputState {
        self.next_input.get_or_insert_with(|| {
            let mut next = self.input.clone();
            next.forget_changes();
            next.queue.clear();
            next
        })
    }

    /// Holds back a frozen tick's presses and releases, and gives each later tick one of each action's.
    fn defer(&mut self, is_frozen: bool) {
        if is_frozen {
            for (id, _) in self.input.active_actions() {
                self.deferred.entry(id).or_default();
            }
        }
        self.deferred.retain(|&id, counts| {
            let action = self.input.action_mut(id);
            for (count, flag) in counts.iter_mut().zip([&mut action.pressed, &mut action.released]) {
                *count = count.saturating_add((*flag).into());
                *flag = !is_frozen && *count > 0;
                *count -= u8::from(*flag);
            }
            action.released |= action.pressed && !action.held;
            *counts != [0; 2]
        });
    }
}

/// Every player's state, by [`PlayerId`]. There is one for any id.
#[derive(Clone, Debug)]
pub struct Players {
    /// There is always the first. Those past the end have never joined.
    states: Vec<PlayerState>,
    /// Who has just left, or else who has just joined, until that has been announced.
    pub unannounced: Vec<PlayerId>,
}

impl std::ops::Index<PlayerId> for Players {
    type Output = PlayerState;

    #[inline]
    fn index(&self, id: PlayerId) -> &PlayerState {
        self.states.get(id.index()).unwrap_or(&ABSENT)
    }
}

impl std::ops::IndexMut<PlayerId> for Players {
    fn index_mut(&mut self, id: PlayerId) -> &mut PlayerState {
        self.states.resize(self.states.len().max(id.index() + 1), PlayerState::ABSENT);
        &mut self.states[id.index()]
    }
}

impl Players {
    /// The players after some tick of a game that has only ever had player 1, who joins in tick 1.
    pub fn alone(tick: u64) -> Self {
        let presence = if tick == 0 { Presence::Joining } else { Presence::Present };
        let first = PlayerState { presence, camera: Some(Camera::default()), ..PlayerState::ABSENT };
        Self { states: vec![first], unannounced: Vec::new() }
    }

    /// Each player who may differ from one that has never joined, in order.
    pub fn iter(&self) -> impl Iterator<Item = (PlayerId, &PlayerState)> + Clone {
        (0..).map(PlayerId).zip(&self.states)
    }

    /// The states that [`iter`](Self::iter) gives, to be changed.
    pub fn states_mut(&mut self) -> &mut [PlayerState] {
        &mut self.states
    }

    /// The players who are in the game and are no bots, in order.
    pub fn people(&self) -> impl Iterator<Item = PlayerId> + Clone {
        self.iter().filter(|(_, it)| it.is_present() && !it.is_bot).map(|(id, _)| id)
    }

    /// The number for a newcomer to a game of `most` players: the first that is free, or else the first bot's.
    /// `is_taken` tells which have been promised to others.
    pub fn vacancy(&self, most: u32, is_taken: impl Fn(PlayerId) -> bool) -> Option<PlayerId> {
        let mut open = (0..most).map(PlayerId).filter(|&id| !is_taken(id));
        open.clone().find(|&id| self[id].presence == Presence::Absent).or_else(|| open.find(|&id| self[id].is_bot))
    }

    /// The player whose language and settings a player has: themselves or, for a bot or one who is away, the first person.
    pub fn settings_owner(&self, id: PlayerId) -> PlayerId {
        let is_person = self[id].presence != Presence::Absent && !self[id].is_bot;
        if is_person { id } else { self.people().next().unwrap_or(PlayerId::FIRST) }
    }

    /// Forgets the text and the input for the interface, at the end of a tick whose scripts could read those.
    /// What is in `backlog` is for the next.
    pub fn forget_queues(&mut self, backlog: Vec<(PlayerId, Vec<crate::Queued>)>) {
        self.states.iter_mut().for_each(|it| it.input.queue.clear());
        backlog.into_iter().for_each(|(player, queue)| self[player].input.queue = queue);
    }

    /// The player whose camera a player sees through: themselves, or player 1.
    pub fn camera_owner(&self, id: PlayerId) -> PlayerId {
        if self[id].camera.is_some() { id } else { PlayerId::FIRST }
    }

    /// The camera that a player sees through. One that has no bounds keeps to those of player 1's.
    pub fn camera(&self, id: PlayerId) -> Camera {
        let first = self.states[0].camera.unwrap_or_default();
        self[id].camera.map_or(first, |own| Camera { bounds: own.bounds.or(first.bounds), ..own })
    }

    /// A player's own camera, which starts as a copy of player 1's.
    pub fn camera_mut(&mut self, id: PlayerId) -> &mut Camera {
        let shared = Camera { bounds: None, ..self.camera(PlayerId::FIRST) };
        self[id].camera.get_or_insert(shared)
    }

    /// The state of an action for all players together: it is down while any of them holds it.
    #[inline]
    pub fn action(&self, id: ActionId) -> ActionState {
        self.states[1..].iter().fold(self.states[0].input.action(id), |all, it| all.or(it.input.action(id)))
    }

    /// Takes out the players who leave in a tick, and the bots whose places people take. Who they were stays for
    /// the handlers of that, and player 1's camera for those who share it.
    pub(crate) fn take_departures(&mut self, events: &[InputEvent]) {
        self.unannounced.clear();
        for (id, state) in (0..).map(PlayerId).zip(&mut self.states) {
            state.input.forget_changes();
            let mut own = events.iter().map(InputEvent::split).filter(|it| it.0 == id).map(|it| it.1);
            let is_told = own.any(|it| *it == InputEvent::Leave || (state.is_bot && matches!(it, InputEvent::Join(_))));
            if state.presence == Presence::Leaving || (state.presence != Presence::Absent && is_told) {
                self.unannounced.extend(state.is_present().then_some(id));
                let PlayerState { name, is_bot, camera, .. } = std::mem::replace(state, PlayerState::ABSENT);
                (state.name, state.is_bot, state.camera) = (name, is_bot, camera.filter(|_| id == PlayerId::FIRST));
            }
        }
    }

    /// Lets in the players who join in a tick, and takes in its events. Those of anyone else are dropped.
    pub(crate) fn take_input(&mut self, events: &[InputEvent], is_frozen: bool) {
        self.unannounced.clear();
        for (id, event) in events.iter().map(InputEvent::split) {
            let InputEvent::Join(name) = event else { continue };
            let state = &mut self[id];
            if !state.is_present() {
                (state.presence, state.is_bot, state.next_input) = (Presence::Joining, false, None);
            }
            state.name = crate::as_typed(name);
        }
        for (id, state) in (0..).map(PlayerId).zip(&mut self.states).filter(|(_, it)| it.presence != Presence::Absent) {
            if state.presence == Presence::Joining {
                state.presence = Presence::Present;
                self.unannounced.push(id);
            }
            state.next_input.take().into_iter().for_each(|next| state.input = next);
            state.input.latch(events.iter().map(InputEvent::split).filter(|it| it.0 == id).map(|it| it.1));
            state.defer(is_frozen);
        }
    }
}
