//! Keys to actions. Every press and release reaches exactly one tick, however keys and ticks line up.

use std::collections::{BTreeSet, VecDeque};

use runewheel_content::{Key, Manifest};
use runewheel_world::{ActionId, Input};

/// A player's keyboard, as the source of a game's input.
pub(crate) struct Controls {
    /// By [`ActionId`].
    bindings: Vec<Vec<Key>>,
    down: BTreeSet<Key>,
    pending: VecDeque<(ActionId, bool)>,
    /// Whether nothing else presses actions, so that one which no key holds is stuck.
    pub(crate) is_alone: bool,
}

impl Controls {
    /// The manifest's bindings, with no key down.
    pub(crate) fn new(manifest: &Manifest) -> Self {
        Self {
            bindings: manifest.input.values().cloned().collect(),
            down: BTreeSet::new(),
            pending: VecDeque::new(),
            is_alone: true,
        }
    }

    /// A key went down or came up. An action is held for as long as any of its keys is.
    pub(crate) fn key(&mut self, key: Key, is_down: bool) {
        if if is_down { self.down.insert(key) } else { self.down.remove(&key) } {
            let is_alone = |keys: &[Key]| {
                keys.contains(&key) && keys.iter().all(|other| *other == key || !self.down.contains(other))
            };
            let actions = (0..).zip(&self.bindings).filter(|(_, keys)| is_alone(keys));
            self.pending.extend(actions.map(|(id, _)| (ActionId(id), is_down)));
        }
    }

    /// Takes on a manifest's bindings, and makes the next tick bring `held` into line with the keys that are down.
    /// That keeps a key from sticking when the state has come from another time.
    pub(crate) fn catch_up(&mut self, manifest: &Manifest, held: impl Fn(ActionId) -> bool) {
        self.bindings = manifest.input.values().cloned().collect();
        let actions = (0..).map(ActionId).zip(&self.bindings);
        let actions = actions.map(|(id, keys)| (id, keys.iter().any(|key| self.down.contains(key))));
        self.pending = actions.filter(|&(id, is_down)| held(id) != is_down && (is_down || self.is_alone)).collect();
    }

    /// The input of the next tick. A tick cannot tell one press from two, so a second waits for the tick after.
    pub(crate) fn next_tick(&mut self) -> Input {
        let mut input = Input::default();
        while let Some(change) = self.pending.pop_front_if(|change| !input.actions.contains(change)) {
            input.actions.push(change);
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRE: ActionId = ActionId(0);

    fn controls(keys: &[(Key, bool)]) -> Controls {
        let input = [("fire".into(), vec![Key::Space, Key::Z])].into();
        let mut controls = Controls::new(&Manifest { input, ..Manifest::default() });
        keys.iter().for_each(|&(key, is_down)| controls.key(key, is_down));
        controls
    }

    #[test]
    fn two_taps_between_ticks_reach_two_ticks() {
        let mut controls = controls(&[(Key::Space, true), (Key::Space, false), (Key::Z, true), (Key::Z, false)]);
        assert_eq!(controls.next_tick().actions, [(FIRE, true), (FIRE, false)]);
        assert_eq!(controls.next_tick().actions, [(FIRE, true), (FIRE, false)]);
        assert_eq!(controls.next_tick().actions, []);
    }

    #[test]
    fn an_action_is_held_until_its_last_key_is_up() {
        let mut controls = controls(&[(Key::Space, true), (Key::Z, true), (Key::Q, true), (Key::Space, false)]);
        assert_eq!(controls.next_tick().actions, [(FIRE, true)]);
        controls.key(Key::Z, false);
        assert_eq!(controls.next_tick().actions, [(FIRE, false)]);
    }
}
