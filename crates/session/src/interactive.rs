//! A session as someone at a keyboard has it: the game's keys, and the tools to pause, rewind, save and look inside.

mod tools;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use runewheel_content::{InputDevice, Key, Manifest};
use runewheel_draw::Scaling;
use runewheel_game::{Cartridge, Errors};
use runewheel_vm::inserted;
use runewheel_world::ui::UiRect;
use runewheel_world::{ActorId, InputEvent, PlayerId};

use crate::debug::keys::{DebugKey, bindings};
use crate::debug::overlay::gist;
use crate::input::LocalPlayers;
use crate::online::OnlineStatus;
use crate::{InputFile, OnlinePlay, Session};

/// The ticks that each update of scrubbing passes.
const SCRUB_SPEED: u64 = 4;
const NOTICE_SECONDS: u32 = 3;

/// An event of one of this machine's devices.
enum DeviceEvent {
    /// An event of the keyboard, the mouse or the touch screen.
    Keyboard(InputEvent<Key>),
    /// The strength of a control, on the gamepad that has this number.
    Gamepad(usize, Key, u8),
}

/// A [`Session`] with a keyboard.
pub struct InteractiveSession {
    /// The session that is being played.
    pub session: Session,
    /// Why the run had to stop, as from [`Session::tick`].
    pub failure: Option<String>,
    /// Whether the developer's tools respond to their keys. True by default.
    pub has_tools: bool,
    /// What lets the game host and join matches. Without it, a script's wish for one is ignored.
    pub online: Option<OnlinePlay>,
    /// Whether the match that the session was started for is over.
    is_match_over: bool,
    file: InputFile,
    /// The position at which to stop.
    limit: u64,
    players: LocalPlayers,
    /// The devices' events that a lag holds back, each with the updates for which it still does.
    delayed: VecDeque<(usize, DeviceEvent)>,
    /// The edition of the settings that the keys are bound by.
    settings_edition: u64,

    /// The cartridge that the input's actions are numbered for.
    bound: Rc<Cartridge>,

    /// The players' devices that the game has the labels of.
    labelled: Vec<(PlayerId, InputDevice, usize)>,

    /// Whether no ticks are played.
    pub is_paused: bool,
    /// The updates per tick, which is 1 except in slow motion. `updates` counts them since the last tick.
    slowness: u32,
    updates: u32,
    /// The tool's key that is down and may repeat, with the number of updates for which it has been down.
    held: Option<(Key, DebugKey, u32)>,
    /// Whether the input is that of the session's take.
    is_repeating: bool,
    /// Whether the overlay shows.
    pub is_inspecting: bool,
    /// The actor that the overlay inspects.
    pub chosen: Option<ActorId>,
    /// Whether a window's panels take the place of the overlay's text.
    pub has_panels: bool,
    /// Whether the console has been asked for.
    pub wants_console: bool,
    /// More lines for the overlay.
    pub notes: Vec<String>,
    /// The notice on the screen, with the number of updates for which it is still shown.
    notice: Option<(String, u32)>,
    /// Why the files on the disk are not what is running.
    error: Option<String>,
}

impl InteractiveSession {
    /// Takes input from `file` as well as from keys, and stops after `limit` ticks.
    ///
    /// Without `has_keyboard`, or with lines in `file`, an action that was held in a save stays so.
    pub fn new(session: Session, file: InputFile, limit: u64, has_keyboard: bool) -> Self {
        let cartridge = Rc::clone(session.cartridge());
        let players = LocalPlayers::new(
            cartridge.manifest.rebound(&session.preferences().settings),
            has_keyboard && file.is_empty(),
        );
        Self {
            session,
            failure: None,
            has_tools: true,
            file,
            limit,
            players,
            delayed: VecDeque::new(),
            online: None,
            is_match_over: false,
            settings_edition: 0,

            bound: cartridge,

            labelled: Vec::new(),
            is_paused: false,
            slowness: 1,
            updates: 0,
            held: None,
            is_inspecting: false,
            is_repeating: false,
            has_panels: false,
            wants_console: false,
            notes: Vec::new(),
            chosen: None,
            notice: None,
            error: None,
        }
    }

    /// Notes whether touch controls are on the screen.
    pub fn set_touch_controls(&mut self, are_shown: bool) {
        if are_shown != self.has_touch_controls() {
            self.session.change_preferences(|it| it.settings.is_touch = are_shown);
        }
    }

    fn has_touch_controls(&self) -> bool {
        self.session.preferences().settings.is_touch
    }

    /// Whether the game takes text from the keyboard now. If so, gives the box of the caret that shows, if one does.
    pub fn text_input(&self) -> Option<Option<UiRect>> {
        self.session.text_input(LocalPlayers::player_of(PlayerId::FIRST, &self.session)?)
    }

    /// Whether the game has a use for the mouse's buttons now.
    pub fn has_mouse(&self) -> bool {
        let is_bound = self.players.keys.input.values().flatten().any(|it| it.key.is_some_and(Key::is_of_mouse));
        is_bound || self.session.shown_ui().panels.iter().any(|it| !it.targets.is_empty())
    }

    /// How large a window shows the screen: as the player has chosen, or else the game.
    pub fn scaling(&self) -> Scaling {
        let chosen = self.session.preferences().settings.is_scaling_whole;
        chosen.map_or(
            self.session.cartridge().manifest.scaling,
            |is_whole| if is_whole { Scaling::Whole } else { Scaling::Fit },
        )
    }

    /// The game's manifest with the player's own key bindings.
    pub fn rebound_manifest(&self) -> &Manifest {
        &self.players.keys
    }

    fn tick_rate(&self) -> u32 {
        self.session.cartridge().manifest.tick_rate
    }

    fn is_over(&self) -> bool {
        // A match ends when its server says so, and the game from before it may then go on.
        let has_ended = self.is_match_over || (self.session.is_over() && !self.session.is_in_match());
        self.failure.is_some() || has_ended || self.session.position() >= self.limit
    }

    /// Takes in an event from the keyboard, the mouse or the touch screen. The tools keep their own keys from the game.
    pub fn input(&mut self, event: InputEvent<Key>) {
        let mut tools = bindings(&self.players.keys)
            .into_iter()
            .filter(|it| self.has_tools && (it.0 != DebugKey::Console || self.text_input().is_none()));
        if let Some((tool, key, _)) = tools.find(|&(_, key, _)| event == InputEvent::Press(key)) {
            self.held = Some((key, tool, 0));
            return self.apply(tool);
        }
        self.held.take_if(|&mut (key, ..)| event == InputEvent::Release(key));
        self.take_in(DeviceEvent::Keyboard(event));
    }

    /// Takes in the strength of a control on the gamepad that has some number.
    pub fn gamepad(&mut self, gamepad: usize, key: Key, strength: u8) {
        self.take_in(DeviceEvent::Gamepad(gamepad, key, strength));
    }

    fn take_in(&mut self, event: DeviceEvent) {
        match self.session.lag {
            lag @ 1.. if !self.session.is_in_match() => self.delayed.push_back((lag, event)),
            _ => self.pass_on(event),
        }
    }

    fn pass_on(&mut self, event: DeviceEvent) {
        self.catch_up();
        let is_of_key = !matches!(event, DeviceEvent::Keyboard(InputEvent::Mouse(_)));
        match event {
            DeviceEvent::Keyboard(event) => self.players.input(event, &self.session),
            DeviceEvent::Gamepad(gamepad, key, strength) => self.players.gamepad(gamepad, key, strength, &self.session),
        }
        // A key that is pressed during a pause only counts if it is still down when the game resumes.
        self.players.in_line.take_if(|_| self.is_paused && is_of_key);
    }

    /// The strength and the seconds for which the last tick shakes the gamepad that has some number.
    pub fn rumble(&self, gamepad: usize) -> Option<(f32, f32)> {
        let rumble = self.session.rumbles().iter().find(|it| self.players.holds(it.player, gamepad, &self.session))?;
        Some((rumble.strength as f32, rumble.ticks as f32 / self.session.game.pace() as f32))
    }

    /// Whether a match is being joined or played, so that time has to pass as it really does.
    pub fn is_online(&self) -> bool {
        self.online.as_ref().is_some_and(OnlinePlay::is_active)
    }

    /// Lets a tick's worth of real time pass.
    pub fn update(&mut self) -> ControlFlow<()> {
        self.notice = self.notice.take().and_then(|(text, updates)| Some((text, updates.checked_sub(1)?)));
        let (rate, mut repeated) = (self.tick_rate(), None);
        if let Some((
            _,
            tool @ (DebugKey::Back
            | DebugKey::Forward
            | DebugKey::Rewind
            | DebugKey::Wind
            | DebugKey::Previous
            | DebugKey::Next),
            updates,
        )) = &mut self.held
        {
            *updates += 1;
            let is_scrubbing = matches!(tool, DebugKey::Rewind | DebugKey::Wind);
            repeated = (*updates > rate * 2 / 5 && (is_scrubbing || updates.is_multiple_of(rate.div_ceil(15))))
                .then_some(*tool);
        }
        if let Some(tool) = repeated {
            self.apply_by(tool, SCRUB_SPEED);
        }
        while let Some((_, event)) = self.delayed.pop_front_if(|it| it.0 == 0) {
            self.pass_on(event);
        }
        self.delayed.iter_mut().for_each(|it| it.0 -= 1);
        self.catch_up();
        let online =
            self.online.as_mut().map(|it| it.update(&mut self.session, (&self.file, &mut self.players), self.limit));
        if let Some(OnlineStatus::Over(outcome)) = online {
            (self.is_match_over, self.failure) = (true, outcome.err());
        } else if online == Some(OnlineStatus::Online) {
            (self.is_paused, self.slowness) = (false, 1);
        } else if self.is_paused {
            self.session.flush();
        } else {
            self.updates = (self.updates + 1) % self.slowness;
            if self.updates == 0 {
                self.play();
            }
        }
        let is_looked_at = self.is_paused && self.session.is_replay() && self.failure.is_none();
        if self.is_over() && !is_looked_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn play(&mut self) {
        if !self.is_over() {
            self.session.play_on();
            self.catch_up();
            let mut input = self.file.at(self.session.game.tick() + 1);
            self.players.add_tick(&mut input, &self.session);
            let (take, position) = (self.session.take.as_ref().filter(|_| self.is_repeating), self.session.position());
            let repeated = take.and_then(|take| take.input(position, self.session.game.cartridge()));
            self.failure = self.session.tick(repeated.unwrap_or(input)).err();
            if self.is_repeating {
                // The keys that are down count again once the take is over.
                self.is_repeating = self.session.take().is_some_and(|take| take.contains(&(position + 1)));
                (self.is_paused, self.players.in_line) = (self.is_paused || !self.is_repeating, None);
            }
        }
    }

    /// Brings the input into line with a state that has come from another time, or a game that has been edited.
    fn catch_up(&mut self) {
        let game = &self.session.game;
        if std::mem::replace(&mut self.settings_edition, self.session.settings.edition) != self.settings_edition {
            let keys = game.cartridge().manifest.rebound(&self.session.preferences().settings);
            if keys.input != self.players.keys.input {
                (self.players.keys, self.players.in_line) = (keys, None);
                self.labelled.clear();
            }
        }
        let is_current = Rc::ptr_eq(game.cartridge(), self.session.cartridge());
        if self.players.in_line != Some(self.session.jumps) && is_current && !self.session.is_in_match() {
            self.file.migrate(&self.bound.manifest, &game.cartridge().manifest);
            self.players.keys = game.cartridge().manifest.rebound(&self.session.preferences().settings);
            self.players.catch_up(&self.session);
            self.bound = Rc::clone(game.cartridge());
            self.labelled.clear();
        }
    }

    /// Gives the game the labels of each player's bindings, on the device that they are using.
    fn update_labels(&mut self) {
        self.catch_up();
        let devices = self.players.devices(self.has_touch_controls(), &self.session);
        if Rc::ptr_eq(&self.bound, self.session.game.cartridge()) && devices != self.labelled {
            let labels =
                devices.iter().map(|&(player, device, part)| (player, (device, self.players.labels(device, part))));
            self.session.game.local_mut().labels = inserted(labels);
            self.labelled = devices;
        }
    }

    /// Shows a few words, or a report, over the game for a while.
    pub fn announce(&mut self, text: &str) {
        self.notice = Some((gist(text), NOTICE_SECONDS * self.tick_rate()));
    }

    /// Hot-reloads an edited game. On failure it plays on as before, shows the error, and returns it if it is new.
    pub fn reload(&mut self, cartridge: Result<Rc<Cartridge>, Errors>) -> Option<&str> {
        let error = match cartridge {
            Ok(cartridge) if cartridge.is_like(self.session.cartridge()) => None,
            Ok(cartridge) => {
                let refusal = self.session.reload(cartridge).err();
                if refusal.is_none() {
                    self.announce("Reloaded");
                }
                refusal.map(|cause| format!("error: the running game cannot take this edit: {cause}"))
            }
            Err(errors) => Some(errors.to_string()),
        };
        self.notice.take_if(|_| error.is_some());
        let is_news = std::mem::replace(&mut self.error, error) != self.error;
        self.error.as_deref().filter(|_| is_news)
    }
}
