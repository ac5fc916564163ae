//! Save slots. These natives work on the state's copy of the player's data, and leave cues for whoever runs the game to
//! act on between ticks.

use glam::DVec2;
use runewheel_vm::{Call, Effect, Fault, Natives, Scalar, Shape};
use runewheel_world::{DataKey, SlotInfo};

use super::{STRING, UNIT, VEC2, author, give_names, name_in};
use crate::handlers::Cx;
use crate::stage::{SlotCue, Stage};

/// For the game, and for each mod.
const MOST_SLOTS: usize = 100;
/// Each cue is a whole file to be written or read.
const MOST_CUES: usize = 8;
/// In bytes.
const LONGEST_NOTE: usize = 4096;
const FUEL_PER_THUMBNAIL: usize = 10_000;

impl Stage {
    fn cue(&mut self, cue: SlotCue) -> Result<(), String> {
        if !self.cues.contains(&cue) && self.cues.len() >= MOST_CUES {
            return Err(format!("more than {MOST_CUES} slots are saved, loaded or deleted in one tick"));
        }
        self.cues.retain(|earlier| *earlier != cue);
        self.cues.push(cue);
        Ok(())
    }

    /// The slot that an author means by a name, if it holds a save.
    pub(crate) fn slot(&self, author: usize, name: &str) -> Option<(&DataKey, &SlotInfo)> {
        self.seen_keys(author, name).find_map(|key| self.world.data.slots().get_key_value(&key))
    }

    pub(crate) fn saved_games(&self, author: usize) -> Vec<String> {
        self.seen_names(author, self.world.data.slots().keys())
    }

    pub(crate) fn save_game(&mut self, author: usize, name: &str, note: &str) -> Result<(), String> {
        let (key, slots) = (self.own_key(author, name)?, self.world.data.slots());
        if note.len() > LONGEST_NOTE {
            return Err(format!("a save's note takes at most {LONGEST_NOTE} bytes, and this has {}", note.len()));
        } else if !slots.contains_key(&key) && slots.keys().filter(|it| it.owner == key.owner).count() >= MOST_SLOTS {
            return Err(format!("there cannot be more than {MOST_SLOTS} save slots"));
        }
        // The date is only known once the save has been made.
        let version = self.cartridge.manifest.version.clone();
        let info = SlotInfo { version, note: note.into(), ..slots.get(&key).cloned().unwrap_or_default() };
        self.cue(SlotCue::Save(key.clone())).map(|()| self.world.data.set_slot(key, Some(info)))
    }

    pub(crate) fn load_game(&mut self, author: usize, name: &str) -> Result<(), String> {
        self.own_key(author, name)?;
        match self.slot(author, name) {
            Some((key, _)) => self.cue(SlotCue::Load(key.clone())),
            None => Err(format!("there is no save in the slot {name:?}; ask `has_save` first")),
        }
    }

    pub(crate) fn delete_save(&mut self, author: usize, name: &str) -> Result<(), String> {
        self.own_key(author, name)?;
        for key in self.own_keys(author, name) {
            self.cue(SlotCue::Delete(key.clone()))?;
            self.world.data.set_slot(key, None);
        }
        Ok(())
    }
}

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Save slots");
    let first = natives.signatures().len();
    let doc = "Saves the whole game in this slot, when this tick is over. `on saved` then tells how that went.";
    natives.add_raw("save_game(slot)", doc, [STRING], UNIT, |cx, call| {
        Ok(cx.host.save_game(author(cx, call), &name_in(cx, call), "")?)
    });
    let doc = "Saves it with a note of up to 4,096 bytes, such as the name of the level.";
    natives.add_raw("save_game(slot, note)", doc, [STRING, STRING], UNIT, |cx, call| {
        let note = cx.machine.memory.heap.string(cx.slot(call, 1));
        cx.machine.fuel.burn(note.len() / 8)?;
        Ok(cx.host.save_game(author(cx, call), &name_in(cx, call), note)?)
    });
    let doc = "Goes on from the slot's save, when this tick is over. `on loaded` then tells how that went. Faults if the slot is empty.";
    natives.add_raw("load_game(slot)", doc, [STRING], UNIT, |cx, call| {
        Ok(cx.host.load_game(author(cx, call), &name_in(cx, call))?)
    });
    natives.add_raw("delete_save(slot)", "Empties the slot.", [STRING], UNIT, |cx, call| {
        Ok(cx.host.delete_save(author(cx, call), &name_in(cx, call))?)
    });
    natives.mark_from(first, Effect::Changes);

    let first = natives.signatures().len();
    natives.add_raw("has_save(slot)", "Whether the slot holds a save.", [STRING], bool::SHAPE, |cx, call| {
        cx.give(call, &[cx.host.slot(author(cx, call), &name_in(cx, call)).is_some().into()])
    });
    natives.add_raw("saved_games()", "The slots that hold a save, in sorted order.", [], STRING.list(), |cx, call| {
        cx.machine.fuel.burn(cx.host.world.data.slots().len())?;
        give_names(cx, call, cx.host.saved_games(author(cx, call)))
    });
    let mut text = |usage, doc, text: fn(&SlotInfo) -> &String| {
        natives.add_raw(usage, doc, [STRING], STRING.optional(), move |cx, call| {
            let text = info(cx, call).map(|it| text(it).clone());
            cx.machine.fuel.burn(text.as_ref().map_or(0, |it| it.len() / 8))?;
            let string = text.map(|it| cx.machine.memory.heap.new_string(&it)).transpose()?;
            cx.give_optional(call, string.as_ref().map(std::slice::from_ref))
        });
    };
    text("save_note(slot)", "The note that the slot's save was given. `none` if the slot is empty.", |it| &it.note);
    text("save_version(slot)", "The game's `version` when the slot was saved.", |it| &it.version);
    text("save_date(slot)", "When the slot was saved, on the player's clock: `\"2030-01-31 18:05\"`.", |it| &it.date);
    let doc = "When the slot was saved, in seconds since 1970. The latest save has the most.";
    natives.add_raw("save_time(slot)", doc, [STRING], i64::SHAPE.optional(), |cx, call| {
        let time = info(cx, call).map(|it| [it.time as u64]);
        cx.give_optional(call, time.as_ref().map(|it| &it[..]))
    });
    natives.mark_from(first, Effect::Reads);

    let doc = "Draws the screen as it was when the slot was saved, stretched over a rectangle.";
    let params: [Shape; 3] = [STRING, VEC2, VEC2];
    let draw = natives.add_raw("draw_thumbnail(slot, top_left, size)", doc, params, UNIT, |cx, call| {
        cx.host.easel.as_ref().ok_or_else(|| Fault::new("only `on draw` can draw"))?;
        let [top_left, size] = [1, 3].map(|at| DVec2::new(cx.get(call, at), cx.get(call, at + 1)));
        let pixels =
            cx.host.cartridge.manifest.size.into_iter().product::<u32>().min(size.abs().element_product() as u32);
        cx.machine.fuel.burn(FUEL_PER_THUMBNAIL + pixels as usize / 2)?;
        cx.host.draw_thumbnail(author(cx, call), &name_in(cx, call), top_left, size);
        Ok(())
    });
    draw.with(Effect::Draws);
}

fn info<'a>(cx: &'a Cx<'_>, call: Call<'_>) -> Option<&'a SlotInfo> {
    Some(cx.host.slot(author(cx, call), &name_in(cx, call))?.1)
}
