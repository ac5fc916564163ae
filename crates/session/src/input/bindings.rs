//! Maps keys to actions. Every press and release reaches exactly one tick, however keys and ticks line up.

use std::collections::{BTreeMap, VecDeque};

use runewheel_content::{Binding, Key, Manifest};
use runewheel_world::{ActionId, ActionState, Input, InputEvent, InputState};

/// One player's keys and buttons, as the source of their input.
pub(crate) struct Controls {
    bindings: Vec<(ActionId, Binding)>,
    /// The keys that are down, each with the actions that it holds. A key's actions are fixed when it goes down.
    down: BTreeMap<Key, Vec<ActionId>>,
    /// The strength of each stick and trigger.
    strengths: BTreeMap<Key, u8>,
    /// Where the mouse is.
    mouse: Option<[i16; 2]>,
    /// Where the mouse was at a click, until a tick has seen it. A quick drag would otherwise lose its start.
    clicked_at: Option<[i16; 2]>,
    /// The keys that no tick has seen yet.
    fresh: Vec<Key>,
    /// The presses and releases that no tick has had yet.
    pending: VecDeque<InputEvent>,
    /// The other events for the next tick.
    others: Input,
    /// Whether only these controls press actions, so that a held action which no key holds is stuck.
    is_alone: bool,
}

fn bindings(manifest: &Manifest) -> Vec<(ActionId, Binding)> {
    let parts = |name| manifest.keyboard_parts.iter().filter_map(move |part| part.get(name)).flatten();
    let actions = (0..).map(ActionId).zip(manifest.input.iter().map(|(name, own)| own.iter().chain(parts(name))));
    actions.flat_map(|(id, bindings)| bindings.map(move |binding| (id, binding.clone()))).collect()
}

impl Controls {
    /// The manifest's bindings, with no key down.
    pub(crate) fn new(manifest: &Manifest, is_alone: bool) -> Self {
        Self {
            bindings: bindings(manifest),
            down: BTreeMap::new(),
            strengths: BTreeMap::new(),
            mouse: None,
            clicked_at: None,
            fresh: Vec::new(),
            pending: VecDeque::new(),
            others: Input::new(),
            is_alone,
        }
    }

    /// The bindings that a key triggers now. `Ctrl+Up` takes the place of `Up`, and nothing takes the place of `Any`.
    fn worked_by(&self, key: Key) -> impl Iterator<Item = &(ActionId, Binding)> {
        let are_down = |binding: &Binding| binding.modifiers.iter().all(|modifier| self.down.contains_key(modifier));
        let fitting = self.bindings.iter().filter(move |(_, binding)| are_down(binding));
        fitting.clone().filter(move |(_, binding)| {
            let asks_more = |other: &Binding| {
                other.modifiers.len() > binding.modifiers.len()
                    && binding.modifiers.iter().all(|modifier| other.modifiers.contains(modifier))
            };
            match binding.key {
                Some(own) => {
                    own == key && !fitting.clone().any(|(_, other)| other.key == Some(key) && asks_more(other))
                }
                None => !Key::MODIFIERS.contains(&key) && !key.is_of_mouse(),
            }
        })
    }

    fn is_held(&self, action: ActionId) -> bool {
        self.down.values().flatten().any(|&held| held == action)
    }

    /// Takes in an event from a device. One that is about no key reaches the game as it is.
    pub(crate) fn input(&mut self, event: InputEvent<Key>) {
        match event {
            InputEvent::Press(key) => self.key(key, true),
            InputEvent::Release(key) => self.key(key, false),
            // A stick or a trigger is down while it has any strength.
            InputEvent::Strength(key, strength) => {
                self.strengths.insert(key, strength);
                self.key(key, strength > 0);
            }
            InputEvent::Mouse(at) => self.mouse = Some(at),
            other => self.others.extend(other.map(|_| None)),
        }
    }

    /// Notes a key going down or up. An action is held while any of its keys is, and each key presses `Any`.
    fn key(&mut self, key: Key, is_down: bool) {
        if !is_down {
            let actions = self.down.remove(&key).unwrap_or_default();
            let released: Vec<_> =
                actions.into_iter().filter(|&id| !self.is_held(id)).map(InputEvent::Release).collect();
            self.pending.extend(released);
        } else if !self.down.contains_key(&key) {
            let mut worked: Vec<_> =
                self.worked_by(key).map(|&(id, ref it)| (id, it.key.is_none() || !self.is_held(id))).collect();
            worked.dedup_by_key(|&mut (id, _)| id);
            self.pending.extend(worked.iter().filter(|&&(_, is_news)| is_news).map(|&(id, _)| InputEvent::Press(id)));
            self.fresh.push(key);
            self.clicked_at = self.clicked_at.or(self.mouse.filter(|_| key.is_of_mouse()));
            self.down.insert(key, worked.into_iter().map(|(id, _)| id).collect());
        }
    }

    /// Takes on a manifest's bindings, and makes the next tick bring `held` into line with the keys that are down.
    /// That keeps a key from sticking when the state has come from another time. A key that has pressed its action
    /// once does not press it again, or one that loads would do so for as long as it is down.
    pub(crate) fn catch_up(&mut self, manifest: &Manifest, held: impl Fn(ActionId) -> bool) {
        self.bindings = bindings(manifest);
        self.down = self.down.keys().map(|&key| (key, self.worked_by(key).map(|&(id, _)| id).collect())).collect();
        let actions = (0..manifest.input.len() as u32).map(ActionId).map(|id| (id, self.is_held(id)));
        let changes = actions.filter(|&(id, is_down)| held(id) != is_down && (is_down || self.is_alone));
        let is_fresh = |id| self.fresh.iter().filter_map(|key| self.down.get(key)).any(|actions| actions.contains(&id));
        let (pending, holds): (Vec<_>, Vec<_>) = changes.partition(|&(id, is_down)| !is_down || is_fresh(id));
        self.pending = pending.into_iter().map(|(id, is_down)| InputEvent::button(id, is_down)).collect();
        self.others.retain(|event| !matches!(event, InputEvent::Hold(_)));
        self.others.extend(holds.into_iter().map(|(id, _)| InputEvent::Hold(id)));
    }

    /// Adds the player's share to the input of the next tick. `now` is the state of the input before that.
    pub(crate) fn add_tick(&mut self, input: &mut Input, now: &InputState) {
        self.fresh.clear();
        // A tick cannot tell one press from two, so a second waits for the tick after.
        let mut changes = Input::new();
        while let Some(change) = self.pending.pop_front_if(|change| !changes.contains(change)) {
            changes.push(change);
        }
        input.extend(changes);
        input.append(&mut self.others);

        let mut strengths = BTreeMap::new();
        for (key, &action) in self.down.iter().flat_map(|(key, actions)| actions.iter().map(move |it| (key, it))) {
            let most = strengths.entry(action).or_insert(0);
            *most = self.strengths.get(key).copied().unwrap_or(ActionState::FULL).max(*most);
        }
        for (action, strength) in strengths {
            let is_reset =
                [true, false].into_iter().any(|is_down| input.contains(&InputEvent::button(action, is_down)));
            let would_be = if is_reset { ActionState::FULL } else { now.action(action).strength };
            input.extend((strength != would_be).then_some(InputEvent::Strength(action, strength)));
        }
        let mouse = self.clicked_at.take().or(self.mouse).filter(|&at| at != now.mouse);
        if !input.iter().any(|event| matches!(event, InputEvent::Mouse(_))) {
            input.extend(mouse.map(InputEvent::Mouse));
        }
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use runewheel_world::InputEvent::{Press, Release};

    const FIRE: ActionId = ActionId(0);

    fn controls(keys: &[(Key, bool)]) -> Controls {
        let manifest = "[input]
            fire = ['Space', 'Z']
            turn = 'Up'
            back = 'Shift+Up'
            spin = ['Ctrl + Up', 'Ctrl+Shift+Up']
            any = 'Alt+Any'";
        let files = runewheel_content::Contents::from([("game.toml".to_owned(), manifest.into())]);
        let mut controls = Controls::new(&Manifest::read(&mut runewheel_content::Reader::new(&files)).unwrap(), true);
        for &(key, is_down) in keys {
            controls.key(key, is_down);
        }
        controls
    }

    fn next_tick(controls: &mut Controls) -> Input {
        let mut input = Input::new();
        controls.add_tick(&mut input, &InputState::default());
        input
    }

    #[test]
    fn two_taps_between_ticks_reach_two_ticks() {
        let mut controls = controls(&[(Key::Space, true), (Key::Space, false), (Key::Z, true), (Key::Z, false)]);
        assert_eq!(next_tick(&mut controls), [Press(FIRE), Release(FIRE)]);
        assert_eq!(next_tick(&mut controls), [Press(FIRE), Release(FIRE)]);
        assert_eq!(next_tick(&mut controls), []);
    }

    #[test]
    fn the_binding_with_most_modifiers_is_taken_and_outlasts_them() {
        for (modifiers, key, action) in [
            (&[][..], Key::Up, 1),
            (&[Key::Shift], Key::Up, 2),
            (&[Key::Ctrl], Key::Up, 3),
            (&[Key::Shift, Key::Ctrl], Key::Up, 3),
            (&[Key::Shift], Key::Space, 0),
        ] {
            let change = |is_down| modifiers.iter().map(move |&modifier| (modifier, is_down));
            let mut controls = controls(&change(true).chain([(key, true)]).chain(change(false)).collect::<Vec<_>>());
            assert_eq!(next_tick(&mut controls), [Press(ActionId(action))]);
            controls.key(key, false);
            assert_eq!(next_tick(&mut controls), [Release(ActionId(action))]);
        }
    }

    #[test]
    fn any_is_pressed_by_each_key_but_a_modifier_and_hides_no_other_binding() {
        let mut controls = controls(&[(Key::Alt, true), (Key::Shift, true), (Key::Q, true), (Key::Z, true)]);
        assert_eq!(next_tick(&mut controls), [Press(ActionId(4)), Press(FIRE)]);
        assert_eq!(next_tick(&mut controls), [Press(ActionId(4))]);
    }

    #[test]
    fn a_click_is_seen_where_it_was_made() {
        let mut controls = controls(&[]);
        controls.mouse = Some([1, 1]);
        controls.key(Key::MouseLeft, true);
        controls.mouse = Some([9, 9]);
        for expected in [[1, 1], [9, 9]] {
            assert_eq!(next_tick(&mut controls), [InputEvent::Mouse(expected)]);
        }
    }

    #[test]
    fn an_action_is_held_until_its_last_key_is_up() {
        let mut controls = controls(&[(Key::Space, true), (Key::Z, true), (Key::Q, true), (Key::Space, false)]);
        assert_eq!(next_tick(&mut controls), [Press(FIRE)]);
        controls.key(Key::Z, false);
        assert_eq!(next_tick(&mut controls), [Release(FIRE)]);
    }
}
