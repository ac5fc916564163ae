//! All that leaves a game, as values. A caller that plays a tick again, to rewind or to roll back, drops them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use runewheel_lang::Diagnostic;
use runewheel_vm::Span;
use runewheel_world::builtin::SoundId;
use runewheel_world::{DataKey, Input, PlayerId, Settings};

use crate::cartridge::Cartridge;

/// What a game has put out in one tick, or while it was begun or loaded.
#[derive(Default)]
pub struct Output {
    /// What the game has to say, in order.
    pub reports: Vec<Report>,
    /// The sounds to start.
    pub sounds: Vec<SoundCue>,
    /// The gamepads to shake, with one for each player at most.
    pub rumbles: Vec<Rumble>,
    /// The match that a script has last asked to host or to join.
    pub match_request: Option<MatchRequest>,
    /// What is to be done with the save slots, in order.
    pub save_requests: Vec<SaveRequest>,
    /// The state that a restart has ended, if a save was asked for in the same tick. That save is of this state.
    pub before_restart: Option<super::Snapshot>,
    /// The keys of the persistent values that have been set or dropped.
    pub changed_values: BTreeSet<DataKey>,
    /// Whether a persistent value has been recalled as a type that cannot hold all of it. Even a view can do that.
    pub has_misread_value: Cell<bool>,
    /// The language that scripts have chosen for each of some players.
    pub chosen_languages: BTreeMap<PlayerId, String>,
    /// For each player whose settings scripts have changed, those from before and after.
    pub chosen_settings: BTreeMap<PlayerId, [Settings; 2]>,
    /// A bit for each player whose typed text has been asked for. Even a view can do that.
    pub typists: Cell<u16>,
    /// Whether the tick was frozen, so that no component has had its turn.
    pub is_frozen: bool,
    /// Whether a script has called `quit()`.
    pub has_quit: bool,
    /// The input that a test has asked for in the next tick.
    pub test_input: Input,
    /// The screens that a test wants to be compared with stored pictures.
    pub screen_checks: Vec<ScreenCheck>,
}

impl Output {
    /// Whether any report is of a fault that nothing has caught.
    pub fn has_fault(&self) -> bool {
        self.reports.iter().any(|report| matches!(report, Report::Fault(fault) if !fault.site.is_caught))
    }
}

/// A call of `assert_screen`.
pub struct ScreenCheck {
    /// The picture's path under `tests/screens/`.
    pub name: String,
    /// Where the call is.
    pub span: Span,
    /// The game as it was at the call.
    pub state: super::Snapshot,
}

/// Something that a game has to say.
pub enum Report {
    /// A line from `print`.
    Print(String),
    /// A fault, caught or not. One output has only the first from each site.
    Fault(Box<FaultReport>),
    /// Something that could not be done as asked, although the game goes on.
    Warning(String),
    /// A part of a save that loading could not keep.
    Loss(Explanation),
}

/// A fault, which is only put into words if someone is to read it.
pub struct FaultReport {
    /// Where the fault happened.
    pub site: FaultSite,
    /// Whether the fault happened while drawing, which changes nothing that a save holds.
    pub is_in_draw: bool,
    /// The version of the game that the fault's site is in.
    pub cartridge: Rc<Cartridge>,
    /// The innermost place in the fault's trace that is in a mod's script.
    pub in_mod: Option<Span>,
    /// The fault's message, place and trace.
    pub diagnostic: Diagnostic,
}

impl FaultReport {
    /// The report, with its line of source and its trace.
    pub fn render(&self) -> String {
        let render = if self.site.is_caught { Diagnostic::render_warning } else { Diagnostic::render };
        render(&self.diagnostic, &self.cartridge.sources)
    }
}

/// What makes two faults the same fault. One line of code may fail on many actors, tick after tick.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FaultSite {
    /// Whether `try` caught the fault, so that it fails no run.
    pub is_caught: bool,
    pub(crate) span: Option<Span>,
    /// What tells faults apart where there is no span, or where a limit is blamed on one.
    pub(crate) words: String,
}

/// What went wrong with a save, in two wordings.
#[derive(Debug, PartialEq)]
pub struct Explanation {
    /// The cause alone.
    pub for_players: String,
    /// The cause with its place, and with advice on how to mend the game.
    pub for_maker: String,
}

impl From<String> for Explanation {
    fn from(cause: String) -> Self {
        Self { for_players: cause.clone(), for_maker: cause }
    }
}

/// What a script has asked to be done with a save slot, once the tick is over.
#[derive(PartialEq)]
pub enum SaveRequest {
    /// Save the game in the slot.
    Save(DataKey),
    /// Go on from the slot's save.
    Load(DataKey),
    /// Empty the slot.
    Delete(DataKey),
}

/// A sound that is to be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundCue {
    /// The sound's id among the game's.
    pub sound: SoundId,
    /// Multiplies the sound's level.
    pub volume: f64,
    /// Multiplies the sound's speed.
    pub pitch: f64,
    /// The stereo position, from -1, which is left, to 1.
    pub pan: f64,
    /// The bus that the sound goes through.
    pub bus: runewheel_world::Bus,
    /// The only player who hears the sound, if not all do.
    pub audience: Option<PlayerId>,
}

/// A shake of a player's gamepad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rumble {
    /// The player who holds the gamepad.
    pub player: PlayerId,
    /// How hard the gamepad shakes, from 0 to 1.
    pub strength: f64,
    /// How long the gamepad shakes.
    pub ticks: u32,
}

/// How a script wants a match to begin.
#[derive(Clone, Debug, PartialEq)]
pub enum MatchRequest {
    /// Make the game as it stands a match, with this machine as its server.
    Host,

    /// Join the match that this link leads to.
    Join(String),
}
