//! Actions, as a tick sees them.

use crate::DataChange;

crate::name_id! {
    /// An action of the manifest's `[input]`.
    ActionId, "Action"
}

/// All that reaches one tick from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// The actions that went down (`true`) or came up, in that order.
    pub actions: Vec<(ActionId, bool)>,
    /// Those that are down without having been pressed: their keys were down already when the state was replaced.
    pub holds: Vec<ActionId>,
    /// Those whose strength is now other than it was, each with how much of 255 it lacks. Any press or release resets that.
    pub slacks: Vec<(ActionId, u8)>,
    /// Where the mouse is in the picture, if it has moved.
    pub pointer: Option<[i16; 2]>,
    /// What brings the state's copy of the player's data up to date, and how saving and loading have gone.
    pub data: Vec<DataChange>,
}

/// The state of one action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Action {
    /// Whether it is down.
    pub held: bool,
    /// Whether it went down since the last tick.
    pub pressed: bool,
    /// Whether it came up since the last tick.
    pub released: bool,
    /// How much of its full strength, which is 255, it lacks.
    pub slack: u8,
}

impl Action {
    pub(crate) fn bits(self) -> u64 {
        let Self { held, pressed, released, slack } = self;
        u64::from(held) | u64::from(pressed) << 1 | u64::from(released) << 2 | u64::from(slack) << 3
    }
}

/// The state of every action. It does not change during a tick.
#[derive(Clone, Debug, Default)]
pub struct Actions {
    pub(crate) all: Vec<Action>,
    /// Where the mouse is in the picture.
    pub pointer: [i16; 2],
}

impl Actions {
    pub(crate) fn latch(&mut self, input: &Input) {
        for action in &mut self.all {
            *action = Action { held: action.held, slack: action.slack, ..Action::default() };
        }
        for &id in &input.holds {
            self.get_mut(id).held = true;
        }
        for &(id, down) in &input.actions {
            let action = self.get_mut(id);
            (action.held, action.slack) = (down, 0);
            *(if down { &mut action.pressed } else { &mut action.released }) = true;
        }
        for &(id, slack) in &input.slacks {
            let action = self.get_mut(id);
            action.slack = if action.held { slack } else { 0 };
        }
        self.pointer = input.pointer.unwrap_or(self.pointer);
    }

    /// The state of an action, to be set.
    pub fn get_mut(&mut self, id: ActionId) -> &mut Action {
        self.all.resize(self.all.len().max(id.index() + 1), Action::default());
        &mut self.all[id.index()]
    }

    /// The actions that are down or have just come up.
    pub fn active(&self) -> impl Iterator<Item = (ActionId, Action)> {
        (0..).map(ActionId).zip(self.all.iter().copied()).filter(|(_, action)| *action != Action::default())
    }

    fn get(&self, id: ActionId) -> Action {
        self.all.get(id.index()).copied().unwrap_or_default()
    }

    /// How much of its full strength, which is 255, it lacks.
    pub fn slack(&self, id: ActionId) -> u8 {
        self.get(id).slack
    }

    /// Whether it is down.
    pub fn held(&self, id: ActionId) -> bool {
        self.get(id).held
    }

    /// Whether it went down since the last tick, even if it is up again.
    pub fn pressed(&self, id: ActionId) -> bool {
        self.get(id).pressed
    }

    /// From 0.0 to 1.0: a key is either, and a stick or a trigger is anything between. A tap that is over within one tick
    /// counts for that tick.
    pub fn strength(&self, id: ActionId) -> f64 {
        let action = self.get(id);
        if action.held || action.pressed { f64::from(u8::MAX - action.slack) / f64::from(u8::MAX) } else { 0.0 }
    }

    /// One strength less another.
    pub fn axis(&self, negative: ActionId, positive: ActionId) -> f64 {
        self.strength(positive) - self.strength(negative)
    }

    /// Whether it came up since the last tick.
    pub fn released(&self, id: ActionId) -> bool {
        self.get(id).released
    }
}
