//! Actions, as a tick sees them.

use serde::{Deserialize, Serialize};

use crate::PlayerData;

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
    /// The player's data, if the state's copy is out of date.
    pub data: Option<Box<PlayerData>>,
}

/// The state of one action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    held: bool,
    pressed: bool,
    released: bool,
}

impl Action {
    pub(crate) fn bits(self) -> u64 {
        u64::from(self.held) | u64::from(self.pressed) << 1 | u64::from(self.released) << 2
    }
}

/// The state of every action. It does not change during a tick.
#[derive(Clone, Debug, Default)]
pub struct Actions(Vec<Action>);

impl Actions {
    pub(crate) fn latch(&mut self, input: &Input) {
        self.0.iter_mut().for_each(|action| *action = Action { held: action.held, ..Action::default() });
        input.holds.iter().for_each(|&id| self.get_mut(id).held = true);
        for &(id, down) in &input.actions {
            let action = self.get_mut(id);
            action.held = down;
            *(if down { &mut action.pressed } else { &mut action.released }) = true;
        }
    }

    /// The state of an action, to be set.
    pub fn get_mut(&mut self, id: ActionId) -> &mut Action {
        self.0.resize(self.0.len().max(id.index() + 1), Action::default());
        &mut self.0[id.index()]
    }

    /// Those that are down or have just come up.
    pub fn active(&self) -> impl Iterator<Item = (ActionId, Action)> {
        (0..).map(ActionId).zip(self.0.iter().copied()).filter(|(_, action)| *action != Action::default())
    }

    fn get(&self, id: ActionId) -> Action {
        self.0.get(id.index()).copied().unwrap_or_default()
    }

    /// Whether it is down.
    pub fn held(&self, id: ActionId) -> bool {
        self.get(id).held
    }

    /// Whether it went down since the last tick, even if it is up again.
    pub fn pressed(&self, id: ActionId) -> bool {
        self.get(id).pressed
    }

    /// -1.0, 0.0 or 1.0. A tap that is over within one tick counts for that tick.
    pub fn axis(&self, negative: ActionId, positive: ActionId) -> f64 {
        let amount = |action| f64::from(u8::from(self.held(action) || self.pressed(action)));
        amount(positive) - amount(negative)
    }

    /// Whether it came up since the last tick.
    pub fn released(&self, id: ActionId) -> bool {
        self.get(id).released
    }
}
