//! Save slots and lasting values. These natives work on the state's copy of the player's data, and leave cues for
//! whoever runs the game to act on between ticks.

use runewheel_vm::arithmetic::canonical_bits;
use runewheel_vm::{Effect, Natives};
use runewheel_world::Lasting;

use crate::stage::{SlotCue, Stage};

/// The most bytes in a slot's name or a key, and in a lasting string.
const LONGEST_NAME: usize = 64;
const LONGEST_TEXT: usize = 4096;
const MOST_SLOTS: usize = 100;
const MOST_VALUES: usize = 256;
/// Each cue is a whole file to be written or read.
const MOST_CUES: usize = 8;

fn checked(name: &str) -> Result<String, String> {
    match name.len() {
        1..=LONGEST_NAME => Ok(name.into()),
        len => Err(format!("a slot's name or a key takes 1 to {LONGEST_NAME} bytes, and this has {len}")),
    }
}

impl Stage {
    fn cue(&mut self, cue: SlotCue) -> Result<(), String> {
        if !self.cues.contains(&cue) && self.cues.len() >= MOST_CUES {
            return Err(format!("more than {MOST_CUES} slots are saved, loaded or deleted in one tick"));
        }
        self.cues.retain(|earlier| *earlier != cue);
        self.cues.push(cue);
        Ok(())
    }

    pub(crate) fn save_game(&mut self, slot: &str) -> Result<(), String> {
        if self.world.data.slots.len() >= MOST_SLOTS && !self.world.data.slots.contains(slot) {
            return Err(format!("there cannot be more than {MOST_SLOTS} save slots"));
        }
        self.cue(SlotCue::Save(checked(slot)?)).map(|()| _ = self.world.data.slots.insert(slot.into()))
    }

    pub(crate) fn load_game(&mut self, slot: &str) -> Result<(), String> {
        match checked(slot)? {
            slot if self.world.data.slots.contains(&slot) => self.cue(SlotCue::Load(slot)),
            slot => Err(format!("there is no save in the slot {slot:?}; ask `has_save` first")),
        }
    }

    pub(crate) fn remember(&mut self, key: &str, value: Lasting) -> Result<(), String> {
        let values = &mut self.world.data.values;
        if let Lasting::String(text) = &value
            && text.len() > LONGEST_TEXT
        {
            return Err(format!("a lasting string takes at most {LONGEST_TEXT} bytes, and this has {}", text.len()));
        }
        if values.len() >= MOST_VALUES && !values.contains_key(key) {
            return Err(format!("no more than {MOST_VALUES} values can be remembered"));
        }
        checked(key).map(|key| _ = values.insert(key, value))
    }

    fn recall(&self, key: &str) -> Option<&Lasting> {
        self.world.data.values.get(key)
    }
}

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Save slots");
    let doc = "Saves the whole game in this slot, when this tick is over.";
    natives.add("save_game(slot)", doc, |stage: &mut Stage, slot: &str| stage.save_game(slot));
    let doc = "Goes on from that save, when this tick is over. Faults if the slot is empty.";
    natives.add("load_game(slot)", doc, |stage: &mut Stage, slot: &str| stage.load_game(slot));
    natives.add("delete_save(slot)", "Empties the slot.", |stage: &mut Stage, slot: &str| {
        stage.cue(SlotCue::Delete(checked(slot)?)).map(|()| _ = stage.world.data.slots.remove(slot))
    });
    natives.add("has_save(slot)", "Whether the slot holds a save.", |stage: &Stage, slot: &str| {
        stage.world.data.slots.contains(slot)
    });
    natives.add("saved_games()", "The slots that do, in sorted order.", |stage: &Stage| {
        stage.world.data.slots.iter().cloned().collect::<Vec<_>>()
    });

    natives.section("Lasting values");
    let doc = "Keeps a value from run to run. Loading a save does not change it.";
    natives.add("remember(key, value)", doc, |stage: &mut Stage, key: &str, value: i64| {
        stage.remember(key, Lasting::Int(value))
    });
    natives.add("remember(key, value)", "The same.", |stage: &mut Stage, key: &str, value: f64| {
        stage.remember(key, Lasting::Float(canonical_bits(value)))
    });
    natives.add("remember(key, value)", "The same.", |stage: &mut Stage, key: &str, value: bool| {
        stage.remember(key, Lasting::Bool(value))
    });
    natives.add("remember(key, value)", "The same.", |stage: &mut Stage, key: &str, value: &str| {
        stage.remember(key, Lasting::String(value.into()))
    });
    natives.add("forget(key)", "Drops it.", |stage: &mut Stage, key: &str| _ = stage.world.data.values.remove(key));

    let first = natives.signatures().len();
    let doc = "The value that was remembered, or `otherwise` if there is none of that type.";
    natives.add("recall(key, otherwise)", doc, |stage: &Stage, key: &str, otherwise: i64| {
        if let Some(&Lasting::Int(value)) = stage.recall(key) { value } else { otherwise }
    });
    natives.add(
        "recall(key, otherwise)",
        "The same. An int serves too.",
        |stage: &Stage, key: &str, otherwise: f64| match stage.recall(key) {
            Some(&Lasting::Float(bits)) => f64::from_bits(bits),
            Some(&Lasting::Int(value)) => value as f64,
            _ => otherwise,
        },
    );
    natives.add("recall(key, otherwise)", "The same.", |stage: &Stage, key: &str, otherwise: bool| {
        if let Some(&Lasting::Bool(value)) = stage.recall(key) { value } else { otherwise }
    });
    natives.add("recall(key, otherwise)", "The same.", |stage: &Stage, key: &str, otherwise: &str| {
        if let Some(Lasting::String(value)) = stage.recall(key) { value.clone() } else { otherwise.to_owned() }
    });
    natives.mark_from(first, Effect::Reads);
}
