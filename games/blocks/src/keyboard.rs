//! The engine's actions as the rules' keys. Those that are held repeat.

use std::collections::BTreeMap;

use runewheel::{Data, View};

use crate::rules::Key;

/// The ticks until a held key first repeats, and from then on between repeats.
type Repeat = Option<(u64, u64)>;

const SLIDE: Repeat = Some((12, 3));
/// The slower repeat of turns and drops, since one too many of those does more harm than a step.
const DELIBERATE: Repeat = Some((30, 12));

/// Each action with its key and its repeat. Keys count in this order in a tick, so a piece is aimed before it drops.
const ACTIONS: [(&str, Key, Repeat); 10] = [
    ("turn", Key::Turn, DELIBERATE),
    ("turn_clockwise", Key::TurnClockwise, DELIBERATE),
    ("turn_randomly", Key::TurnRandomly, DELIBERATE),
    ("left", Key::Left, SLIDE),
    ("right", Key::Right, SLIDE),
    ("speed_up", Key::SpeedUp, DELIBERATE),
    ("preview", Key::Preview, None),
    ("drop", Key::Drop, DELIBERATE),
    ("pause", Key::Pause, None),
    ("any", Key::Other, None),
];

#[derive(Data, Default)]
pub(crate) struct Keyboard {
    /// The tick in which each held action next repeats.
    due: BTreeMap<String, u64>,
}

impl Keyboard {
    /// The keys that are pressed or repeat in this tick.
    pub(crate) fn strokes(&mut self, view: &View) -> Vec<Key> {
        let mut keys = Vec::new();
        for (action, key, repeat) in ACTIONS {
            let is_pressed = view.pressed(action);
            let is_due = self.due.get(action) == Some(&view.tick());
            if is_pressed || (is_due && view.held(action)) {
                keys.push(key);
                let wait = repeat.map(|(first, later)| if is_pressed { first } else { later });
                self.due.extend(wait.map(|wait| (action.into(), view.tick() + wait)));
            }
        }
        // When both ways are held, the later one has its way.
        let ways = [("left", "right"), ("right", "left")];
        if let Some((_, opposite)) = ways.into_iter().find(|(way, _)| view.pressed(way) && view.held(way)) {
            self.due.remove(opposite);
        }
        keys
    }
}
