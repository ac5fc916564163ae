//! A session as someone at a keyboard has it: the game's keys, and the tools to pause, rewind, save and look inside.

use std::ops::ControlFlow;
use std::rc::Rc;

use runewheel_content::{InputDevice, Key, Manifest, Preferences};
use runewheel_draw::{Atlas, DrawList};
use runewheel_game::{Cartridge, Errors};
use runewheel_world::{ActorId, InputEvent};

use crate::devtools::inspect::{describe, neighbour, summary};
use crate::devtools::keys::{Tool, bindings};
use crate::devtools::overlay::{ALARM, BLUE, GREEN, GREY, Overlay, SHADE, WHITE, YELLOW, gist};
use crate::input::Controls;
use crate::{InputFile, Session, Timings};

/// The slowest motion, in updates per tick. An *update* is a tick's worth of real time.
const SLOWEST: u32 = 16;
/// The ticks that each update of scrubbing passes.
const SCRUB_SPEED: u64 = 4;
const NOTICE_SECONDS: u32 = 3;

/// A [`Session`] with a keyboard.
pub struct InteractiveSession {
    /// The session that is being played.
    pub session: Session,
    /// Why the run had to stop, as from [`Session::tick`].
    pub failure: Option<String>,
    /// Whether the developer's tools respond to their keys. True by default.
    pub has_tools: bool,
    file: InputFile,
    /// The position at which to stop.
    limit: u64,
    controls: Controls,
    preferences: Preferences,
    /// The manifest with the player's own keys.
    keys: Manifest,
    /// The cartridge that the input's actions are numbered for.
    bound: Rc<Cartridge>,
    /// The session's count of jumps when the controls were last in sync with the game. `None` if they are out of sync.
    in_line: Option<u64>,
    /// Whether touch controls are on the screen.
    pub has_touch_controls: bool,
    /// Whether the last key that went down was a gamepad's.
    uses_gamepad: bool,
    /// The device that the game has the labels of, unless those are out of date.
    labelled: Option<InputDevice>,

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
        let mut controls = Controls::new(&cartridge.manifest);
        controls.is_alone = has_keyboard && file.is_empty();
        Self {
            session,
            failure: None,
            has_tools: true,
            file,
            limit,
            controls,
            preferences: Preferences::default(),
            keys: cartridge.manifest.clone(),
            bound: cartridge,
            in_line: None,
            has_touch_controls: false,
            uses_gamepad: false,
            labelled: None,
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

    /// Applies the player's own key bindings.
    pub fn prefer(&mut self, preferences: Preferences) {
        (self.preferences, self.in_line) = (preferences, None);
        self.catch_up();
    }

    /// The game's manifest with the player's own key bindings.
    pub fn rebound_manifest(&self) -> &Manifest {
        &self.keys
    }

    fn tick_rate(&self) -> u32 {
        self.session.cartridge().manifest.tick_rate
    }

    fn is_over(&self) -> bool {
        self.failure.is_some() || self.session.is_over() || self.session.position() >= self.limit
    }

    /// Takes in an event from a keyboard, a mouse or a gamepad. The tools keep their own keys from the game.
    pub fn input(&mut self, event: InputEvent<Key>) {
        // An event that is about no key needs no bindings.
        if let Some(event) = event.clone().map(|_| None) {
            return self.controls.input(event);
        }
        if let InputEvent::Press(key) | InputEvent::Strength(key, 1..) = event {
            self.uses_gamepad = key.is_of_gamepad();
        }
        let mut tools = bindings(&self.keys).into_iter().filter(|_| self.has_tools);
        if let Some((tool, key, _)) = tools.find(|&(_, key, _)| event == InputEvent::Press(key)) {
            self.held = Some((key, tool, 0));
            return self.apply(tool, self.tick_rate().into());
        }
        self.held.take_if(|&mut (key, ..)| event == InputEvent::Release(key));
        self.catch_up();
        self.controls.input(event);
        // A key that is pressed during a pause only counts if it is still down when the game resumes.
        self.in_line.take_if(|_| self.is_paused);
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
        if self.is_paused {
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
            self.controls.add_tick(&mut input, &self.session.game.world().input);
            self.failure = self.session.tick(input).err();
        }
    }

    /// Brings the input into line with a state that has come from another time, or a game that has been edited.
    fn catch_up(&mut self) {
        let game = &self.session.game;
        let jumps = Some(self.session.jumps);
        if self.in_line != jumps && Rc::ptr_eq(game.cartridge(), self.session.cartridge()) {
            self.file.migrate(&self.bound.manifest, &game.cartridge().manifest);
            self.keys = self.preferences.rebind(&game.cartridge().manifest);
            self.controls.catch_up(&self.keys, |action| game.world().input.action(action).held);
            self.bound = Rc::clone(game.cartridge());
            (self.in_line, self.labelled) = (jumps, None);
        }
    }

    /// Gives the game the labels of the player's bindings, on the device that the player is using.
    fn update_labels(&mut self) {
        let device = match (self.uses_gamepad, self.has_touch_controls) {
            (true, _) => InputDevice::Gamepad,
            (false, true) => InputDevice::Touch,
            (false, false) => InputDevice::Keyboard,
        };
        if Rc::ptr_eq(&self.bound, self.session.game.cartridge()) && self.labelled.replace(device) != Some(device) {
            self.session.game.set_input_device(device, &self.keys);
        }
    }

    /// Uses a tool. `stride` is how many ticks scrubbing passes.
    fn apply(&mut self, tool: Tool, stride: u64) {
        let position = self.session.position();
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
        let keys = bindings(&self.keys).into_iter();
        let keys: Vec<_> = keys.map(|(_, key, label)| format!("{key:?}:{label}")).collect();
        let summary = self.is_inspecting.then(|| summary(&self.session.game, timings));
        let game = &mut self.session.game;
        let chosen = self.chosen.filter(|_| self.is_inspecting).and_then(|actor| describe(game, actor));
        let shot = game.shot();
        let outlines = self.is_inspecting.then(|| [(game.solids(), BLUE), (game.colliders(), GREEN)]);

        let alpha = if self.is_paused { 1.0 } else { (self.updates as f32 + alpha) / self.slowness as f32 };
        let (frame, atlas) = self.session.draw(alpha);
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

    /// The status line for a pause or slow motion, and how far through its history a rewound game stands.
    fn status(&self) -> (Option<String>, Option<f32>) {
        let reach = self.session.reach();
        let position = self.session.position();
        let tick = self.session.game.tick();
        let key = bindings(&self.keys).into_iter().find(|&(tool, ..)| tool == Tool::Pause);
        let hint = key.map_or(String::new(), |(_, key, _)| format!("; {key:?} plays on"));
        let behind = (reach.end() - position) as f32 / self.tick_rate() as f32;
        match (self.is_paused, self.slowness) {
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
