//! Editing one line of text. The caret moves by what a reader takes for one letter.

use runewheel_draw::is_right_to_left;
use runewheel_lang::composed;
use runewheel_world::ui::UiKey;
use unicode_segmentation::UnicodeSegmentation;

/// The most bytes that a letter with its marks takes on average.
const BYTES_PER_LETTER: usize = 32;

/// A change to a text field.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Puts text in at the caret.
    Insert(String),
    /// Moves the caret, or deletes beside it.
    Key(UiKey),
}

/// Changes a text that can have at most so many letters, and the offset of its caret.
pub fn apply_edit(edit: &Edit, text: &mut String, caret: &mut usize, most: usize) {
    let stops = Vec::from_iter(text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]));
    let at = stops.partition_point(|&it| it <= *caret) - 1;
    let [before, here, after] = [at.saturating_sub(1), at, (at + 1).min(stops.len() - 1)].map(|it| stops[it]);
    *caret = match *edit {
        Edit::Key(key @ (UiKey::Left | UiKey::Right)) => {
            if (key == UiKey::Left) != is_right_to_left(text) {
                before
            } else {
                after
            }
        }
        Edit::Key(UiKey::Home) => 0,
        Edit::Key(UiKey::End) => text.len(),
        Edit::Key(key @ (UiKey::Backspace | UiKey::Delete)) => {
            let gone = if key == UiKey::Backspace { before..here } else { here..after };
            text.replace_range(gone.clone(), "");
            gone.start
        }
        Edit::Key(_) => here,
        Edit::Insert(ref typed) => {
            // A mark joins the letter before it, and so takes no room of its own.
            let joined = composed(&[&text[before..here], typed].concat()).into_owned();
            let room = most.saturating_sub(stops.len() - 1) + usize::from(before < here);
            let joined = String::from_iter(joined.graphemes(true).take(room));
            if text.len() + joined.len() > most.saturating_mul(BYTES_PER_LETTER).max(text.len()) + (here - before) {
                return;
            }
            text.replace_range(before..here, &joined);
            before + joined.len()
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A text with `|` for its caret, after some edits, in a field of five letters.
    fn edited(text: &str, edits: &[Edit]) -> String {
        let (mut caret, mut text) = (text.find('|').unwrap(), text.replace('|', ""));
        edits.iter().for_each(|edit| apply_edit(edit, &mut text, &mut caret, 5));
        text.insert(caret, '|');
        text
    }

    #[test]
    fn a_letter_with_its_marks_is_one() {
        assert_eq!(edited("aน้|b", &[Edit::Key(UiKey::Backspace)]), "a|b");
        assert_eq!(edited("a|👩‍🚀b", &[Edit::Key(UiKey::Right), Edit::Key(UiKey::Delete)]), "a👩‍🚀|");
        assert_eq!(edited("abcde|", &[Edit::Insert("\u{301}x".into())]), "abcdé|");
    }

    #[test]
    fn typing_stops_at_the_limit_and_at_the_ends() {
        assert_eq!(edited("a|b", &[Edit::Insert("한글입니다".into())]), "a한글입|b");
        assert_eq!(edited("|a", &[Edit::Key(UiKey::Backspace), Edit::Key(UiKey::End), Edit::Key(UiKey::Delete)]), "a|");
        assert_eq!(edited("toolong|", &[Edit::Insert("x".into()), Edit::Key(UiKey::Backspace)]), "toolon|");
    }

    #[test]
    fn left_goes_on_in_text_that_is_read_from_the_right() {
        assert_eq!(edited("|אב", &[Edit::Key(UiKey::Left)]), "א|ב");
    }
}
