//! Works out which keys are down. For each key, the changes that come out alternate between down and up.
//!
//! Most terminals never report a release. They report a key once, fall silent, and then repeat it until it is let go
//! *or another key is pressed*. From that, releases have to be guessed.

use std::time::Duration;

use runewheel_content::Key;

/// How long a key is down after a single report. Long enough to bridge the silence before repeats begin would make
/// every tap a lunge, so a held key pauses once instead.
const TAP: Duration = Duration::from_millis(150);

/// The longest gap between two reports that are repeats. Fingers are slower.
const REPEAT_GAP: Duration = Duration::from_millis(100);

/// The least silence that lets go of a repeating key, as connections stutter. It must also have missed two repeats.
const PATIENCE: Duration = Duration::from_millis(80);

/// How long each report of a key keeps down a repeating key that it silenced, which is probably still held.
const CARRY: Duration = Duration::from_millis(350);

/// The longest that [`CARRY`] keeps a key down after it was last heard, because the guess grows stale.
const CARRY_LIMIT: Duration = Duration::from_millis(900);

/// Pairs of keys that nobody holds together on purpose, so that one releases the other.
const OPPOSITES: [[Key; 2]; 4] = [[Key::Left, Key::Right], [Key::Up, Key::Down], [Key::A, Key::D], [Key::W, Key::S]];

#[derive(Default)]
pub(super) struct Keyboard {
    releases_are_reported: bool,
    held: Vec<Hold>,
    changes: Vec<(Key, bool)>,
}

struct Hold {
    key: Key,
    heard_at: Duration,
    repeating: bool,
    /// When the key is taken to be up, unless more is heard.
    until: Duration,
}

impl Keyboard {
    /// Notes that the terminal reported a key, for the first time or again.
    fn press(&mut self, key: Key, now: Duration) {
        if !self.releases_are_reported {
            self.guess_from(key, now);
        }
        if let Some(hold) = self.held.iter_mut().find(|hold| hold.key == key) {
            let until = now + PATIENCE.max(2 * now.saturating_sub(hold.heard_at));
            *hold = Hold { key, heard_at: now, repeating: true, until };
        } else {
            self.held.push(Hold { key, heard_at: now, repeating: false, until: now + TAP });
            self.changes.push((key, true));
        }
    }

    /// Notes a key with its modifiers. Most terminals do not report modifiers as keys, so they are tapped around it.
    /// Tells whether the key was down already, and so repeats.
    pub(super) fn press_with(&mut self, key: Key, modifiers: &[Key], now: Duration) -> bool {
        let before = self.changes.len();
        self.press(key, now);
        let is_new = self.changes[before..].last() == Some(&(key, true));
        if is_new {
            for &modifier in modifiers.iter().filter(|&&it| self.held.iter().all(|hold| hold.key != it)) {
                self.changes.insert(before, (modifier, true));
                self.changes.push((modifier, false));
            }
        }
        !is_new
    }

    /// Notes that the terminal reported a release, which shows that it can.
    pub(super) fn release(&mut self, key: Key) {
        self.releases_are_reported = true;
        self.let_go(|hold| hold.key == key);
    }

    /// Notes the release of a letter that no key is known for. The layout may have changed while one was down.
    pub(super) fn release_letters(&mut self) {
        self.let_go(|hold| hold.key <= Key::Z);
    }

    /// Sets whether releases are guessed. Otherwise a key is down until the terminal says that it is not.
    pub(super) fn set_guessing(&mut self, is_guessing: bool) {
        // The terminal will not report the release of a key whose press it did not report as one.
        if !is_guessing && !self.releases_are_reported {
            self.release_all();
        }
        self.releases_are_reported = !is_guessing;
    }

    pub(super) fn release_all(&mut self) {
        self.let_go(|_| true);
    }

    /// Lets go of the keys that have been silent for too long.
    pub(super) fn expire(&mut self, now: Duration) {
        if !self.releases_are_reported {
            self.let_go(|hold| hold.until <= now);
        }
    }

    /// Each key that went down (`true`) or came up since the last call, in order.
    pub(super) fn changes(&mut self) -> impl Iterator<Item = (Key, bool)> {
        self.changes.drain(..)
    }

    /// Draws conclusions from a report of `key` about the keys that were down before it.
    fn guess_from(&mut self, key: Key, now: Duration) {
        self.expire(now);
        self.let_go(|hold| {
            let tapped_again = hold.key == key && now > hold.heard_at + REPEAT_GAP;
            tapped_again || OPPOSITES.contains(&[hold.key, key]) || OPPOSITES.contains(&[key, hold.key])
        });
        for silenced in self.held.iter_mut().filter(|hold| hold.repeating && hold.key != key) {
            silenced.until = (now + CARRY).min(silenced.heard_at + CARRY_LIMIT);
        }
    }

    fn let_go(&mut self, is_up: impl Fn(&Hold) -> bool) {
        self.changes.extend(self.held.extract_if(.., |hold| is_up(hold)).map(|hold| (hold.key, false)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays reports at the given milliseconds, and tells when each key went down (+) and came up (-).
    fn changes(mut keyboard: Keyboard, reports: &[(u64, Key)]) -> String {
        let mut log = Vec::new();
        for ms in 0..3000 {
            let now = Duration::from_millis(ms);
            reports.iter().filter(|report| report.0 == ms).for_each(|report| keyboard.press(report.1, now));
            keyboard.expire(now);
            log.extend(keyboard.changes().map(|(key, down)| format!("{ms}{}{key:?}", if down { '+' } else { '-' })));
        }
        log.join(" ")
    }

    fn guessed(reports: &[(u64, Key)]) -> String {
        changes(Keyboard::default(), reports)
    }

    /// Left, repeating every 30 ms from 0 to 300, and then the given reports.
    fn holding_left_then(reports: &[(u64, Key)]) -> Vec<(u64, Key)> {
        (0..=300).step_by(30).map(|ms| (ms, Key::Left)).chain(reports.iter().copied()).collect()
    }

    #[test]
    fn a_tap_is_short() {
        assert_eq!(guessed(&[(0, Key::Left)]), "0+Left 150-Left");
    }

    #[test]
    fn quick_taps_each_count() {
        assert_eq!(guessed(&[(0, Key::Space), (120, Key::Space)]), "0+Space 120-Space 120+Space 270-Space");
    }

    #[test]
    fn repeats_are_one_hold_that_ends_soon_after_them() {
        assert_eq!(guessed(&holding_left_then(&[])), "0+Left 380-Left");
        assert_eq!(guessed(&[0, 90, 180, 270].map(|ms| (ms, Key::Up))), "0+Up 450-Up");
    }

    #[test]
    fn a_shot_does_not_stop_a_held_arrow() {
        assert_eq!(guessed(&holding_left_then(&[(310, Key::Space)])), "0+Left 310+Space 460-Space 660-Left");
    }

    #[test]
    fn shots_do_not_carry_an_arrow_for_ever() {
        let shots: Vec<_> = (310..2500).step_by(200).map(|ms| (ms, Key::Space)).collect();
        assert!(guessed(&holding_left_then(&shots)).contains(" 1200-Left "));
    }

    #[test]
    fn a_shot_does_not_lengthen_a_tap() {
        assert_eq!(guessed(&[(0, Key::Left), (50, Key::Space)]), "0+Left 50+Space 150-Left 200-Space");
    }

    #[test]
    fn turning_round_is_immediate() {
        assert_eq!(guessed(&holding_left_then(&[(310, Key::Right)])), "0+Left 310-Left 310+Right 460-Right");
    }

    #[test]
    fn nothing_is_guessed_where_releases_are_reported() {
        let mut keyboard = Keyboard::default();
        keyboard.set_guessing(false);
        assert_eq!(changes(keyboard, &[(0, Key::Left), (500, Key::Left), (600, Key::Right)]), "0+Left 600+Right");
    }

    #[test]
    fn a_modifier_is_tapped_around_its_key_unless_it_is_known_to_be_down() {
        let mut keyboard = Keyboard::default();
        keyboard.press_with(Key::Ctrl, &[Key::Ctrl], Duration::ZERO);
        assert_eq!(
            [(); 2].map(|()| keyboard.press_with(Key::Up, &[Key::Ctrl, Key::Shift], Duration::ZERO)),
            [false, true]
        );
        let expected = [(Key::Ctrl, true), (Key::Shift, true), (Key::Up, true), (Key::Shift, false)];
        assert_eq!(keyboard.changes().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_key_comes_up_once_and_only_if_it_was_down() {
        let mut keyboard = Keyboard::default();
        keyboard.release(Key::Enter);
        keyboard.press(Key::A, Duration::ZERO);
        keyboard.press(Key::D, Duration::ZERO);
        keyboard.release(Key::A);
        keyboard.release_all();
        keyboard.release(Key::D);
        let expected = [(Key::A, true), (Key::D, true), (Key::A, false), (Key::D, false)];
        assert_eq!(keyboard.changes().collect::<Vec<_>>(), expected);
    }
}
