//! The controls that a touch screen shows, worked out from a game's keys.

use runewheel_vm::{QUALIFIER, plain_name};

use crate::Key::{self, *};
use crate::{Binding, Manifest};

/// The keys that mean left, right, up and down.
const WAYS: [[Key; 3]; 4] = [
    [Left, PadLeft, LeftStickLeft],
    [Right, PadRight, LeftStickRight],
    [Up, PadUp, LeftStickUp],
    [Down, PadDown, LeftStickDown],
];
/// The letters for left, right, up and down. Each counts only with its opposite: alone, `S` is more likely to save.
const LETTERS: [Key; 4] = [A, D, W, S];
/// The keys of menus. An action with one of them is kept away from the thumbs.
const MENU_KEYS: [Key; 3] = [Escape, PadStart, PadSelect];
const MOST_LARGE: usize = 4;

/// A stick and buttons, each with the keys that it holds down.
#[derive(Debug, PartialEq, Eq)]
pub struct TouchLayout {
    /// The keys of the stick's left, right, up and down.
    pub stick: [Vec<Key>; 4],
    /// The buttons for a thumb, with their labels.
    pub large: Vec<(String, Vec<Key>)>,
    /// The buttons along the top, with their labels.
    pub small: Vec<(String, Vec<Key>)>,
}

/// The keys of an action's first binding that is not the mouse's. A touch on the screen is the mouse already.
fn keys(bindings: &[Binding]) -> Option<Vec<Key>> {
    bindings.iter().find(|it| !it.key.is_some_and(Key::is_of_mouse)).map(touch_keys)
}

/// The keys that a control holds down to work a binding.
pub(crate) fn touch_keys(binding: &Binding) -> Vec<Key> {
    [&binding.modifiers[..], &[binding.key.unwrap_or(Space)]].concat()
}

/// The text on an action's button.
pub(crate) fn caption(action: &str) -> String {
    plain_name(action).replace('_', " ")
}

impl TouchLayout {
    /// The layout for a game with its mods.
    pub fn of(manifest: &Manifest) -> Self {
        let named = manifest.touch_buttons.iter().flatten().map(|(name, _)| name);
        let unnamed = manifest.input.keys().filter(|action| !named.clone().any(|it| it == *action));
        let with_keys = |action: &String| Some((action.clone(), keys(manifest.input.get(action)?)?));
        let mut others: Vec<_> = unnamed.filter_map(with_keys).collect();
        let has_letters = LETTERS.map(|letter| others.iter().any(|(_, keys)| *keys == [letter]));
        let stick = std::array::from_fn(|way| {
            let mut keys = WAYS[way].into_iter().chain(has_letters[way ^ 1].then_some(LETTERS[way]));
            let found = keys.find_map(|key| others.iter().position(|(_, keys)| *keys == [key]));
            found.map(|at| others.remove(at).1).unwrap_or_default()
        });
        // The game's list cannot know the actions of mods.
        others.retain(|(action, _)| manifest.touch_buttons.is_none() || action.contains(QUALIFIER));

        let mut layout = Self { stick, large: Vec::new(), small: Vec::new() };
        for (action, keys) in named.filter_map(with_keys).chain(others) {
            let is_menu = manifest.input[&action].iter().any(|it| it.key.is_some_and(|key| MENU_KEYS.contains(&key)));
            let row = if is_menu || layout.large.len() == MOST_LARGE { &mut layout.small } else { &mut layout.large };
            row.push((caption(&action), keys));
        }
        layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reader;

    fn layout(manifest: &str) -> String {
        let files = crate::Contents::from([(Manifest::PATH.to_owned(), manifest.into())]);
        let TouchLayout { stick, large, small } = TouchLayout::of(&Manifest::read(&mut Reader::new(&files)).unwrap());
        format!("{stick:?} {large:?} {small:?}").replace('"', "")
    }

    #[test]
    fn an_action_is_on_the_stick_if_its_first_key_is_a_direction() {
        let input = "input = { attack = 'A', west = ['Left', 'H'], north = 'W', south = 'S', jump = ['Space', 'Up'] }";
        assert_eq!(layout(input), "[[Left], [], [W], [S]] [(attack, [A]), (jump, [Space])] []");
        assert_eq!(layout("input.save = 'S'"), "[[], [], [], []] [(save, [S])] []");
    }

    #[test]
    fn the_mouse_has_no_button_and_a_menu_has_a_small_one() {
        let input = "input = { aim = 'MouseLeft', pause = ['P', 'Escape'], quick_save = ['WheelUp', 'Ctrl+S'] }";
        assert_eq!(layout(input), "[[], [], [], []] [(quick save, [Ctrl, S])] [(pause, [P])]");
    }

    #[test]
    fn a_game_can_choose_its_buttons() {
        let input = "touch_buttons = ['jump', 'fire']\ninput = { left = 'Left', fire = 'X', jump = 'Up', quit = 'Q' }";
        assert_eq!(layout(input), "[[Left], [], [], []] [(jump, [Up]), (fire, [X])] []");
    }
}
