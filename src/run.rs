//! A headless game that Rust code plays.

use std::mem::take;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};

use runewheel_draw::LARGEST_WINDOW;
use runewheel_game::{Cartridge, Save};
use runewheel_lang::{Diagnostic, Sources, find_anywhere};
use runewheel_session::{LogEntry, Session, SessionOptions, Start};
use runewheel_world::ui::{UiInput, UiKey};
use runewheel_world::{ActionId, Input, InputEvent, PlayerId};

use crate::{Error, Vec2, View};

/// A game that is played tick by tick, as by a test, a bot or a server. [`Game::start`](crate::Game::start) makes one.
pub struct Run {
    session: Session,
    input: Input,
    /// The player whose input is given.
    player: PlayerId,
    reports: Receiver<LogEntry>,
    printed: Vec<String>,
    warnings: Vec<String>,
}

impl Run {
    pub(crate) fn new(cartridge: Rc<Cartridge>, seed: u64) -> Result<Self, Error> {
        let (sender, reports) = channel();
        let session =
            Session::new(cartridge, Start::Seed(seed), SessionOptions::default(), move |it| _ = sender.send(it));
        let session = session.map_err(|cause| Error::reported(cause.into_text()))?;
        let mut run = Self {
            session,
            input: Input::default(),
            player: PlayerId::FIRST,
            reports,
            printed: Vec::new(),
            warnings: Vec::new(),
        };
        run.listen().map(|()| run)
    }

    /// Makes all input from here on that of the player who has this number. At first it is player 1's.
    pub fn as_player(&mut self, number: i64) -> Result<&mut Self, Error> {
        let most = self.session.cartridge().manifest.players;
        let unknown =
            || Error::saying(format_args!("there is no player {number}, as game.toml has `players = {most}`"));
        self.player = PlayerId::numbered(number, most).ok_or_else(unknown)?;
        Ok(self)
    }

    /// Makes the player join in the next tick. Player 1 joins in the first by themselves.
    pub fn join(&mut self) {
        self.input.push(InputEvent::Join(String::new()).of(self.player));
    }

    /// Makes the player leave in the next tick.
    pub fn leave(&mut self) {
        self.input.push(InputEvent::Leave.of(self.player));
    }

    /// Makes an action go down in the next tick. It is held until it is released.
    pub fn press(&mut self, action: &str) -> Result<(), Error> {
        self.change(action, true)
    }

    /// Makes an action come up in the next tick.
    pub fn release(&mut self, action: &str) -> Result<(), Error> {
        self.change(action, false)
    }

    fn change(&mut self, action: &str, is_down: bool) -> Result<(), Error> {
        let actions = &self.session.cartridge().manifest.input;
        let Some(id) = find_anywhere(action, actions.keys()) else {
            let error = Diagnostic::new(None, format!("there is no action `{action}`"));
            return Err(Error::new(&[error.suggest_or_list(action, actions.keys())], &Sources::default()));
        };
        self.input.push(InputEvent::button(ActionId(id as u32), is_down).of(self.player));
        Ok(())
    }

    /// Puts the mouse at a pixel of the screen for the next tick.
    pub fn move_mouse(&mut self, pos: Vec2) {
        self.input.push(InputEvent::Mouse(pos.to_array().map(|it| it as i16)).of(self.player));
    }

    /// Types a text in the next tick.
    pub fn type_text(&mut self, text: &str) {
        self.input.push(InputEvent::Text(text.into()).of(self.player));
    }

    /// Gives the interface a key in the next tick.
    pub fn ui_press(&mut self, key: UiKey) {
        self.input.push(InputEvent::Ui(UiInput::Key(key)).of(self.player));
    }

    /// Clicks in the next tick on the widget whose first text or tooltip is `name`.
    pub fn ui_tap(&mut self, name: &str) -> Result<(), Error> {
        self.ui_drag(name, name)
    }

    /// Drags from one widget to another in the next tick.
    pub fn ui_drag(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let number = self.player.number().into();
        let ends = self.look(|view| [from, to].map(|name| view.player(number).ui_position(view, name)))?;
        let [from, to] = ends.map(|end| end.to_array().map(|it| it as i16));
        let events =
            [InputEvent::Ui(UiInput::Press(from)), InputEvent::Ui(UiInput::Release(to)), InputEvent::Mouse(to)];
        self.input.extend(events.map(|it| it.of(self.player)));
        Ok(())
    }

    /// Makes the player read a language from the next tick on, such as `ko`.
    pub fn set_language(&mut self, tag: &str) -> Result<(), Error> {
        let found = self.session.cartridge().assets.texts.nearest([tag]);
        let found = found.ok_or_else(|| Error::saying(format_args!("there is no language `{tag}`")))?;
        self.input.push(InputEvent::Language(found.into()).of(self.player));
        Ok(())
    }

    /// Sets the clock for the next tick, to a date such as `2030-01-31` or `2030-01-31 18:05`. It starts at 1970-01-01.
    pub fn set_date(&mut self, date: &str) -> Result<(), Error> {
        self.input.push(InputEvent::Clock(date.parse().map_err(|cause: String| Error::saying(cause))?));
        Ok(())
    }

    /// Plays some ticks, or fewer if the game quits. A tick with a fault is the last, and the game can go on after it.
    pub fn step(&mut self, ticks: u64) -> Result<(), Error> {
        for _ in 0..ticks {
            if self.has_quit() {
                break;
            }
            self.session.tick(take(&mut self.input)).map_err(Error::saying)?;
            self.listen()?;
        }
        Ok(())
    }

    /// Keeps what the game has said. Its faults are the error.
    fn listen(&mut self) -> Result<(), Error> {
        let mut faults = Vec::new();
        self.reports.try_iter().for_each(|report| match report {
            LogEntry::Print(line) => self.printed.push(line),
            LogEntry::Warning(text) | LogEntry::Caught(text) | LogEntry::Note(text) => self.warnings.push(text),
            LogEntry::Fault(report) => faults.push(report),
        });
        if faults.is_empty() { Ok(()) } else { Err(Error::reported(faults.join("\n\n"))) }
    }

    /// Whether the game has quit.
    pub fn has_quit(&self) -> bool {
        self.session.is_over()
    }

    /// Looks at the game as it is between two ticks.
    pub fn look<T>(&mut self, look: impl FnOnce(&View<'_>) -> T) -> Result<T, Error> {
        self.session.game.look(look).map_err(Error::reported)
    }

    /// The lines that the game has printed since this was last asked.
    pub fn printed(&mut self) -> Vec<String> {
        take(&mut self.printed)
    }

    /// The engine's warnings since this was last asked, such as of a fault that `try` caught or a value that a load lost.
    pub fn warnings(&mut self) -> Vec<String> {
        take(&mut self.warnings)
    }

    /// The hash of the game's whole state, which a headless run prints at its end.
    pub fn hash(&self) -> u64 {
        self.session.game.hash()
    }

    /// The screen, as the contents of a PNG file.
    pub fn screenshot(&mut self) -> Result<Vec<u8>, Error> {
        let png = self.session.screenshot(None);
        self.listen().map(|()| png)
    }

    /// What a window of some size would show, as the contents of a PNG file. Each side is from 1 to 8,192 pixels.
    pub fn screenshot_at(&mut self, size: [u32; 2]) -> Result<Vec<u8>, Error> {
        let png = self.session.screenshot(Some(size.map(|side| side.clamp(1, LARGEST_WINDOW))));
        self.listen().map(|()| png)
    }

    /// The game's whole state, as the contents of a save file.
    pub fn save(&self) -> Vec<u8> {
        self.session.game.save().to_bytes()
    }

    /// Goes on from a save. If that is refused, the game stays as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        let loaded = Save::from_bytes(save).and_then(|save| self.session.load(&save));
        loaded.map_err(|cause| Error::saying(format_args!("cannot load the save: {cause}")))?;
        self.listen()
    }
}
