//! Which files are licences and credits, by their names.

use crate::files::is_set_aside;
use crate::has_extension;

const LICENCE_WORDS: [&str; 6] = ["license", "licence", "licenses", "licences", "copying", "ofl"];
const NOTICE_WORDS: [&str; 4] = ["copyright", "notice", "notices", "credits"];

/// A file's name in small letters and without its extension, unless that is not one of text.
fn text_stem(path: &str) -> Option<String> {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_text = !name.contains('.') || has_extension(&name, &["txt", "md", "0", "mit", "apache"]);
    is_text.then(|| name.trim_end_matches(".txt").trim_end_matches(".md").into())
}

/// Whether a game's file is a notice, as `LICENSE-MIT` and `art-credits.txt` are. A private note must never pass for one.
pub fn is_games_notice(path: &str) -> bool {
    text_stem(path).filter(|_| !is_set_aside(path)).is_some_and(|stem| {
        let words = Vec::from_iter(stem.split(|it: char| !it.is_alphanumeric()));
        let (first, last) = (&words[0], &words[words.len() - 1]);
        path.to_lowercase().split_once('/').is_some_and(|(folder, _)| LICENCE_WORDS.contains(&folder))
            || LICENCE_WORDS.contains(first)
            || LICENCE_WORDS.contains(last)
            || NOTICE_WORDS.contains(last)
    })
}

/// Whether a crate's file is a notice.
pub fn is_crates_notice(path: &str) -> bool {
    text_stem(path).is_some_and(|stem| LICENCE_WORDS.iter().chain(&NOTICE_WORDS).any(|word| stem.contains(word)))
}
