//! A session as someone at a keyboard has it: the game's keys, and the tools to pause, rewind, save and look inside.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use runewheel_content::{InputDevice, Key, Manifest};
use runewheel_draw::{Atlas, DrawList, Scaling};
use runewheel_game::{Cartridge, ConnectionState, Errors};
use runewheel_vm::inserted;
use runewheel_world::ui::UiRect;
use runewheel_world::{ActorId, InputEvent, PlayerId};

use crate::devtools::inspect::{describe, neighbour, summary};
use crate::devtools::keys::{Tool, bindings};
use crate::devtools::overlay::{ALARM, BLUE, GREEN, GREY, Overlay, SHADE, WHITE, YELLOW, gist};
use crate::input::LocalPlayers;
use crate::online::Phase;
use crate::{InputFile, OnlinePlay, Session, Timings};

/// The slowest motion, in updates per tick. An *update* is a tick's worth of real time.
const SLOWEST: u32 = 16;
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

    is_paused: bool,
    /// The updates per tick, which is 1 except in slow motion. `updates` counts them since the last tick.
    slowness: u32,
    updates: u32,
    /// The tool's key that is down and may repeat, with the number of updates for which it has been down.
    held: Option<(Key, Tool, u32)>,
    is_inspecting: bool,
    chosen: Option<ActorId>,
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
        let mut tools = bindings(&self.players.keys).into_iter().filter(|_| self.has_tools);
        if let Some((tool, key, _)) = tools.find(|&(_, key, _)| event == InputEvent::Press(key)) {
            self.held = Some((key, tool, 0));
            return self.apply(tool, self.tick_rate().into());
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
            tool @ (Tool::Back | Tool::Forward | Tool::Rewind | Tool::Wind | Tool::Previous | Tool::Next),
            updates,
        )) = &mut self.held
        {
            *updates += 1;
            let is_scrubbing = matches!(tool, Tool::Rewind | Tool::Wind);
            repeated = (*updates > rate * 2 / 5 && (is_scrubbing || updates.is_multiple_of(rate.div_ceil(15))))
                .then_some(*tool);
        }
        if let Some(tool) = repeated {
            self.apply(tool, SCRUB_SPEED);
        }
        while let Some((_, event)) = self.delayed.pop_front_if(|it| it.0 == 0) {
            self.pass_on(event);
        }
        self.delayed.iter_mut().for_each(|it| it.0 -= 1);
        self.catch_up();
        let online =
            self.online.as_mut().map(|it| it.update(&mut self.session, (&self.file, &mut self.players), self.limit));
        if let Some(Phase::Over(outcome)) = online {
            (self.is_match_over, self.failure) = (true, outcome.err());
        } else if online == Some(Phase::Online) {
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
            self.failure = self.session.tick(input).err();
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

    /// Uses a tool. `stride` is how many ticks scrubbing passes.
    fn apply(&mut self, tool: Tool, stride: u64) {
        let position = self.session.position();
        if self.is_online() && !matches!(tool, Tool::Overlay | Tool::Previous | Tool::Next) {
            return self.announce("A match cannot be paused, rewound or loaded");
        }
        match tool {
            Tool::Overlay => self.is_inspecting ^= true,
            Tool::Pause => self.is_paused ^= true,
            Tool::Slow => {
                (self.slowness, self.updates) = (if self.slowness < SLOWEST { self.slowness * 4 } else { 1 }, 0)
            }
            Tool::Back => self.session.seek(position.saturating_sub(1)),
            Tool::Forward if position == *self.session.reach().end() => self.play(),
            Tool::Forward => self.session.seek(position + 1),
            Tool::Rewind => self.session.seek(position.saturating_sub(stride)),
            Tool::Wind => {
                self.session.seek(position + stride);
                // A replay's future is known before it has been played.
                let ahead = if self.session.is_replay() { position + stride - self.session.position() } else { 0 };
                (0..ahead).for_each(|_| self.play());
            }
            Tool::QuickSave | Tool::QuickLoad if self.session.is_replay() => {
                self.announce("A replay has no quick save")
            }
            Tool::QuickSave => match self.session.quick_save() {
                Ok(()) => self.announce("Saved"),
                Err(cause) => self.session.log.warn(cause),
            },
            Tool::QuickLoad => match self.session.quick_load() {
                Ok(()) => self.announce("Loaded"),
                Err(cause) => self.session.log.warn(format!("cannot load the quick save: {cause}")),
            },
            Tool::Previous | Tool::Next => {
                self.is_inspecting = true;
                self.chosen = neighbour(self.session.game.world(), self.chosen, tool == Tool::Next);
            }
        }
        self.is_paused |= matches!(tool, Tool::Back | Tool::Forward | Tool::Rewind | Tool::Wind);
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

    /// Draws the game with the tools over it. `alpha` is how much of the next update has passed.
    pub fn draw(&mut self, alpha: f32, timings: Timings) -> (&DrawList, &Atlas) {
        self.update_labels();
        let (status, share) = self.status();
        let keys = bindings(&self.players.keys).into_iter();
        let keys: Vec<_> = keys.map(|(_, key, label)| format!("{key:?}:{label}")).collect();
        let summary = self.is_inspecting.then(|| summary(&self.session.game, timings));
        let game = self.session.shown();
        let chosen = self.chosen.filter(|_| self.is_inspecting).and_then(|actor| describe(game, actor));
        let shot = game.shot();
        let outlines = self.is_inspecting.then(|| [(game.solids(), BLUE), (game.colliders(), GREEN)]);

        let alpha = if self.is_paused { 1.0 } else { (self.updates as f32 + alpha) / self.slowness as f32 };
        let scaling = self.scaling();
        let (frame, atlas) = self.session.draw(alpha);
        frame.scaling = scaling;
        let mut overlay = Overlay::new(frame);
        for (shapes, color) in outlines.into_iter().flatten() {
            for corners in shapes {
                overlay.outline(&Vec::from_iter(corners.into_iter().map(|it| shot.to_screen(it))), color);
            }
        }
        if let Some(share) = share {
            overlay.bar(share);
        }
        if let Some(status) = status {
            overlay.at_bottom(&status, YELLOW);
        }
        if let Some((text, _)) = &self.notice {
            overlay.at_bottom(text, WHITE);
        }
        if let Some(error) = &self.error {
            overlay.at_top(&gist(error), WHITE, ALARM);
        }
        if let Some(summary) = &summary {
            overlay.at_top(summary, WHITE, SHADE);
        }
        match chosen {
            Some((pos, lines)) => overlay.caption(shot.to_screen(pos), &lines),
            None if self.is_inspecting => overlay.at_bottom(&keys.join(" "), GREY),
            None => {}
        }

        (frame, atlas)
    }

    /// The status line for a lost connection, a pause or slow motion, and how far through its history a rewound game stands.
    fn status(&self) -> (Option<String>, Option<f32>) {
        let reach = self.session.reach();
        let position = self.session.position();
        let tick = self.session.game.tick();
        let key = bindings(&self.players.keys).into_iter().find(|&(tool, ..)| tool == Tool::Pause);
        let hint = key.map_or(String::new(), |(_, key, _)| format!("; {key:?} plays on"));
        let behind = (reach.end() - position) as f32 / self.tick_rate() as f32;
        match (self.is_paused, self.slowness) {
            _ if self.session.game.local().connection.state == ConnectionState::Connecting => {
                (Some("Connecting...".into()), None)
            }
            _ if self.session.game.local().connection.state == ConnectionState::Reconnecting => {
                (Some("Reconnecting...".into()), None)
            }
            (true, _) if behind > 0.0 => {
                let share = (position - reach.start()) as f32 / (reach.end() - reach.start()) as f32;
                (Some(format!("Tick {tick}, {behind:.1} s back{hint}")), Some(share))
            }
            (true, _) => (Some(format!("Paused at tick {tick}{hint}")), None),
            (false, 1) => (None, None),
            (false, slowness) => (Some(format!("Slow motion: 1/{slowness}")), None),
        }
    }
}
