//! The names of the player's files and folders.

use percent_encoding::percent_decode_str;
use runewheel_game::wire::tag;
use runewheel_world::DataKey;

pub(super) const VALUES_FILE: &str = "values.data";
pub(crate) const QUICK_SAVE: &str = "quick.save";

/// Any text as a part of a file's name. Only small letters, digits, `-` and `_` stand for themselves, so it cannot leave
/// its folder, and two texts differ even where the system ignores case.
fn file_name(text: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    text.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// The name of a game's folder among the player's data.
pub fn folder_name(id: &str) -> String {
    tag(id, 100)
}

pub(crate) fn slot_file(DataKey { owner, name }: &DataKey) -> String {
    let point = if owner.is_empty() { "" } else { "." };
    format!("slot-{}{point}{}.save", file_name(name), file_name(owner))
}

/// The save slot that a file holds, if it holds one.
pub(super) fn slot_of(file: &str) -> Option<DataKey> {
    let stem = file.strip_prefix("slot-")?.strip_suffix(".save")?;
    let (name, owner) = stem.split_once('.').unwrap_or((stem, ""));
    let slot = DataKey { owner: owner.into(), name: percent_decode_str(name).decode_utf8().ok()?.into() };
    (slot_file(&slot) == file).then_some(slot)
}

/// The second copy of a file, which stands in for it when it is damaged.
pub(super) fn backup_of(file: &str) -> String {
    format!("backup-{file}")
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn any_id_gives_a_folder_that_any_system_takes() {
        assert!(folder_name("../Tiny Defence!").starts_with("tiny-defence-") && folder_name("").len() == 8);
        let [a, b] = ["a", "b"].map(|end| folder_name(&("글".repeat(99) + end)));
        assert!(a != b && a.len() < 255);
    }
}
