//! Actions, as a tick sees them.

crate::name_id! {
    /// An action of the manifest's `[input]`.
    ActionId, "Action"
}

/// All that reaches one tick from outside: actions that went down (`true`) or came up, in that order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input(pub Vec<(ActionId, bool)>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Action {
    pub(crate) held: bool,
    pub(crate) pressed: bool,
    pub(crate) released: bool,
}

/// The state of every action. It does not change during a tick.
#[derive(Clone, Debug, Default)]
pub struct Actions(pub(crate) Vec<Action>);

impl Actions {
    pub(crate) fn latch(&mut self, input: &Input) {
        self.0.iter_mut().for_each(|action| *action = Action { held: action.held, ..Action::default() });
        for &(id, down) in &input.0 {
            self.0.resize(self.0.len().max(id.index() + 1), Action::default());
            let action = &mut self.0[id.index()];
            action.held = down;
            *(if down { &mut action.pressed } else { &mut action.released }) = true;
        }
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

    /// Whether it came up since the last tick.
    pub fn released(&self, id: ActionId) -> bool {
        self.get(id).released
    }
}
