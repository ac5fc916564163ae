//! The players at one machine, and which device is whose.
//!
//! The mouse, the touch screen and the keys under `[input]` are player 1's. A free gamepad or part of the keyboard joins
//! by a press. In a game of one player, and in a match, every device works for the one player who is here.

use std::collections::BTreeMap;

use runewheel_content::{InputDevice, Key, Manifest};
use runewheel_world::{Input, InputEvent, InputState, PlayerId, Presence};

use super::Controls;
use super::interface::{Interface, InterfaceKeys};
use crate::Session;

/// What a player can work a game with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    /// A part of the keyboard. Part 0 is all that the manifest's further parts leave, and the mouse.
    Keyboard(usize),
    /// A gamepad, by its number. One that is plugged in takes the lowest that is free, so it comes back as it was.
    Gamepad(usize),
}

/// One player's devices, as the source of their input.
struct Source {
    interface: InterfaceKeys,
    controls: Controls,
    /// The device whose key last went down.
    latest: Device,
}

pub(crate) struct LocalPlayers {
    /// The manifest with the player's own keys.
    pub(crate) keys: Manifest,
    owners: BTreeMap<Device, PlayerId>,
    sources: BTreeMap<PlayerId, Source>,
    /// The strength of each control of each gamepad that is not at rest.
    strengths: BTreeMap<(Key, usize), u8>,
    /// The players who join in the next tick.
    joining: Vec<PlayerId>,
    /// Whether only these devices press actions, so that a held action which no key holds is stuck.
    is_alone: bool,
    /// The session's count of jumps when the controls were last in line with the game. `None` if they are out of line.
    pub(crate) in_line: Option<u64>,
}

impl LocalPlayers {
    pub(crate) fn new(keys: Manifest, is_alone: bool) -> Self {
        let (owners, sources, strengths, joining) = Default::default();
        Self { keys, owners, sources, strengths, joining, is_alone, in_line: None }
    }

    fn is_shared(&self, session: &Session) -> bool {
        self.keys.players == 1 || session.is_in_match()
    }

    fn source(&mut self, player: PlayerId) -> &mut Source {
        let new = || Source {
            interface: InterfaceKeys::default(),
            controls: Controls::new(&self.keys, self.is_alone),
            latest: Device::Keyboard(0),
        };
        self.sources.entry(player).or_insert_with(new)
    }

    /// Gives one player's event to the interface, if that claims it, and otherwise to their bindings.
    fn give(&mut self, source: PlayerId, event: InputEvent<Key>, session: &Session) {
        self.source(source);
        let (ui, player) = (session.shown_ui(), Self::player_of(source, session).unwrap_or(PlayerId(PlayerId::MOST)));
        let interface = Interface {
            ui,
            player,
            keys: &self.keys,
            has_text: source == PlayerId::FIRST,
            takes_text: session.text_input(player).is_some(),
        };
        if let Some(source) = self.sources.get_mut(&source)
            && !source.interface.take(&event, interface)
        {
            source.controls.input(event);
        }
    }

    /// Takes in an event of the keyboard, the mouse or the touch screen.
    pub(crate) fn input(&mut self, event: InputEvent<Key>, session: &Session) {
        let (InputEvent::Press(key) | InputEvent::Release(key) | InputEvent::Hold(key) | InputEvent::Strength(key, _)) =
            event
        else {
            return self.give(PlayerId::FIRST, event, session);
        };
        // A key may have gone down for another player than has it now.
        if matches!(event, InputEvent::Release(_) | InputEvent::Hold(_) | InputEvent::Strength(_, 0)) {
            return Vec::from_iter(self.sources.keys().copied())
                .into_iter()
                .for_each(|it| self.give(it, event.clone(), session));
        }
        // Someone who is typing has the whole keyboard.
        let claims = Self::player_of(PlayerId::FIRST, session).map(|it| session.shown_ui().claims(it));
        if !key.is_of_mouse() && claims.is_some_and(|it| it.typing || it.capture) && !self.is_shared(session) {
            return self.give(PlayerId::FIRST, event, session);
        }
        let has_key = |part: &runewheel_content::Bindings| part.values().flatten().any(|it| it.key == Some(key));
        let device = Device::Keyboard(self.keys.keyboard_parts.iter().position(has_key).map_or(0, |at| at + 1));

        // A click may only have been for the window's focus, and leaves player 1 to the first gamepad.
        let is_claim = !key.is_of_mouse() || !session.game.world().players[PlayerId::FIRST].is_present();
        let owner =
            self.owner(device, is_claim, session).or((device == Device::Keyboard(0)).then_some(PlayerId::FIRST));
        owner.into_iter().for_each(|player| self.deliver(player, device, event.clone(), session));
    }

    /// Takes in the strength of a gamepad's control.
    pub(crate) fn gamepad(&mut self, gamepad: usize, key: Key, strength: u8, session: &Session) {
        let was_down = self.strengths.insert((key, gamepad), strength).is_some();
        self.strengths.retain(|_, &mut it| it > 0);
        let is_claim = strength > 0 && !was_down && (key < Key::LeftStickLeft || self.is_unclaimed(PlayerId::FIRST));
        let owner = self.owner(Device::Gamepad(gamepad), is_claim, session);
        // A control may have gone down for another player than has it now, so all hear when it is up.
        for player in Vec::from_iter(self.sources.keys().copied().filter(|&it| Some(it) != owner).chain(owner)) {
            let is_own = |other| self.is_shared(session) || self.owners.get(&Device::Gamepad(other)) == Some(&player);
            let own = self.strengths.range((key, 0)..=(key, usize::MAX)).filter(|(it, _)| is_own(it.1));
            match own.map(|(_, &it)| it).max() {
                Some(strongest) if owner == Some(player) => {
                    self.deliver(player, Device::Gamepad(gamepad), InputEvent::Strength(key, strongest), session)
                }
                None if strength == 0 => self.give(player, InputEvent::Strength(key, 0), session),
                _ => {}
            }
        }
    }

    fn is_unclaimed(&self, player: PlayerId) -> bool {
        self.owners.values().all(|&it| it != player)
    }

    /// The player whose device this is. With `is_claim`, a free one is given to a player, who joins if need be.
    fn owner(&mut self, device: Device, is_claim: bool, session: &Session) -> Option<PlayerId> {
        if self.is_shared(session) {
            return Some(PlayerId::FIRST);
        } else if !is_claim || self.owners.contains_key(&device) {
            return self.owners.get(&device).copied();
        }
        let players = &session.game.world().players;
        let is_here =
            |id: PlayerId| players[id].presence != Presence::Absent && (!players[id].is_bot || id == PlayerId::FIRST);
        let may_have =
            |id: PlayerId| self.is_unclaimed(id) && (id != PlayerId::FIRST || matches!(device, Device::Gamepad(_)));
        let has_gamepad = self.owners.iter().any(|it| matches!(it, (Device::Gamepad(_), &PlayerId::FIRST)));
        let player = match device {
            Device::Keyboard(0) => PlayerId::FIRST,
            // A player who has no device, as after a load, comes before a new one.
            _ => (players.iter().map(|it| it.0).find(|&id| is_here(id) && may_have(id)))
                .or_else(|| players.vacancy(self.keys.players, |id| !may_have(id)))
                .or(matches!(device, Device::Gamepad(_) if !has_gamepad).then_some(PlayerId::FIRST))?,
        };
        if !is_here(player) && !self.joining.contains(&player) {
            self.joining.push(player);
        }
        self.owners.insert(device, player);
        Some(player)
    }

    fn deliver(&mut self, player: PlayerId, device: Device, event: InputEvent<Key>, session: &Session) {
        let source = self.source(player);
        if let InputEvent::Press(key) | InputEvent::Strength(key, 1..) = event {
            source.latest =
                if key.is_of_gamepad() && matches!(device, Device::Keyboard(_)) { Device::Gamepad(0) } else { device };
        }
        self.give(player, event, session);
    }

    /// Makes the next tick bring the game's input into line with the keys that are down, if it has come from another time.
    pub(crate) fn catch_up(&mut self, session: &Session) {
        let players = &session.game.world().players;
        players.people().chain([PlayerId::FIRST]).for_each(|player| _ = self.source(player));
        for (&player, source) in &mut self.sources {
            let input = Some(&players[player]).filter(|it| !it.is_bot).map(|it| &it.input);
            source.controls.catch_up(&self.keys, |action| input.is_some_and(|it| it.action(action).held));
        }
        self.in_line = Some(session.jumps);
    }

    /// Adds every player's share to the input of the next tick.
    pub(crate) fn add_tick(&mut self, input: &mut Input, session: &Session) {
        let players = &session.game.world().players;
        let joining = std::mem::take(&mut self.joining);
        let stays = |id: &PlayerId| joining.contains(id) || players[*id].presence != Presence::Absent;
        self.owners.retain(|_, id| stays(id));
        self.sources.retain(|id, _| stays(id) || *id == PlayerId::FIRST);
        input.extend(joining.iter().map(|&id| InputEvent::Join(String::new()).of(id)));
        for (&id, source) in &mut self.sources {
            let mut own =
                Vec::from_iter(input.iter().map(InputEvent::split).filter(|it| it.0 == id).map(|it| it.1.clone()));
            let given = own.len();
            source.controls.add_tick(&mut own, &players[id].input);
            source.interface.add_tick(&mut own, self.keys.tick_rate, session.shown_ui().claims(id).navigation);
            own.retain(|it| !joining.contains(&id) || !matches!(it, InputEvent::Ui(_)));
            let given = given.min(own.len());
            // The press that joins is meant for that, and would otherwise also pause the game or choose from a menu.
            let event = |event| match event {
                InputEvent::Press(action) if joining.contains(&id) => InputEvent::Hold(action).of(id),
                event => event.of(id),
            };
            input.extend(own.drain(given..).filter(|_| stays(&id)).map(event));
        }
    }

    /// The next input of this machine's player in a match. `now` is the state that their input is in before that.
    pub(crate) fn take_own(&mut self, session: &Session, now: &InputState) -> Input {
        if self.in_line != Some(session.jumps) {
            self.source(PlayerId::FIRST);
            self.sources.retain(|&id, _| id == PlayerId::FIRST);
            self.sources
                .values_mut()
                .for_each(|source| source.controls.catch_up(&self.keys, |action| now.action(action).held));
            self.in_line = Some(session.jumps);
        }
        let mut input = Input::new();
        let (tick_rate, source) = (self.keys.tick_rate, self.source(PlayerId::FIRST));
        source.controls.add_tick(&mut input, now);
        source.interface.add_tick(
            &mut input,
            tick_rate,
            session.own_player().is_some_and(|it| session.shown_ui().claims(it).navigation),
        );
        input
    }

    /// The player of the game whom a source of input at this machine stands for.
    pub(crate) fn player_of(source: PlayerId, session: &Session) -> Option<PlayerId> {
        if session.is_in_match() { session.own_player().filter(|_| source == PlayerId::FIRST) } else { Some(source) }
    }

    /// Whether a gamepad is in the hands of a player of the game.
    pub(crate) fn holds(&self, player: PlayerId, gamepad: usize, session: &Session) -> bool {
        let mut using = self.sources.iter().filter(|(_, source)| source.latest == Device::Gamepad(gamepad));
        using.any(|(&id, _)| Self::player_of(id, session) == Some(player))
    }

    /// Each player who is here, with the kind of device and the part of the keyboard that they are using.
    pub(crate) fn devices(&self, has_touch_controls: bool, session: &Session) -> Vec<(PlayerId, InputDevice, usize)> {
        let device = |(&id, source): (&PlayerId, &Source)| {
            let (device, part) = match source.latest {
                Device::Gamepad(_) => (InputDevice::Gamepad, 0),
                Device::Keyboard(0) if has_touch_controls => (InputDevice::Touch, 0),
                Device::Keyboard(part) => (InputDevice::Keyboard, part),
            };
            Some((Self::player_of(id, session)?, device, part))
        };
        self.sources.iter().filter_map(device).collect()
    }

    /// Each action's label on a device, or on a further part of the keyboard.
    pub(crate) fn labels(&self, device: InputDevice, part: usize) -> Vec<String> {
        let Some(part) = part.checked_sub(1).and_then(|at| self.keys.keyboard_parts.get(at)) else {
            return device.labels(&self.keys);
        };
        let input =
            self.keys.input.keys().map(|action| (action.clone(), part.get(action).cloned().unwrap_or_default()));
        device.labels(&Manifest { input: input.collect(), ..self.keys.clone() })
    }
}
