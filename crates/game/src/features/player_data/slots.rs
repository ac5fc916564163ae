//! Save slots.

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_draw::DrawnImage;
use runewheel_vm::{ComponentId, Fault};
use runewheel_world::{DataChange, DataKey, InputEvent, PlayerId, SaveInfo};

use crate::bind::{Canvas, Context, Registry, View};
use crate::sim::{Cx, GAME, GameHost, SaveRequest, System, announce, single};

/// The most save slots of the game, and of each mod.
const MOST_SLOTS: usize = 100;
/// The most save requests in one tick. Each is a whole file to be written or read.
const MOST_REQUESTS: usize = 8;
/// The most bytes in a save's note.
const LONGEST_NOTE: usize = 4096;
const FUEL_PER_THUMBNAIL: usize = 10_000;

/// Sent to every actor once the game has been saved in a save slot, or could not be.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The save slot's name.
    pub slot: String,
    /// Why saving failed, in words for the player.
    pub error: Option<String>,
}

/// Sent to every actor of the game that was loaded from a save slot or, if that failed, of the game that goes on.
#[derive(Clone, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The save slot's name.
    pub slot: String,
    /// Why loading failed, in words for the player.
    pub error: Option<String>,
}

impl View<'_> {
    /// The save slot that the asking author means by a name, if it holds a save.
    fn slot(&self, name: &str) -> Option<(&DataKey, &SaveInfo)> {
        self.seen_keys(PlayerId::FIRST, name).find_map(|key| self.world().data.slots().get_key_value(&key))
    }

    fn slot_text(&self, slot: &str, text: fn(&SaveInfo) -> &str) -> Option<&str> {
        Some(text(self.slot(slot)?.1)).inspect(|text| self.charge_fuel(self.built_in_fuel(text.len() / 8)))
    }

    /// Whether a save slot holds a save.
    pub fn has_save(&self, slot: &str) -> bool {
        self.slot(slot).is_some()
    }

    /// The save slots that hold a save, in sorted order.
    pub fn saved_games(&self) -> Vec<String> {
        self.charge_fuel(self.built_in_fuel(self.world().data.slots().len()));
        self.seen_names(PlayerId::FIRST, self.world().data.slots().keys())
    }

    /// The note that the save in a save slot was given. `None` if the slot is empty.
    pub fn save_note(&self, slot: &str) -> Option<&str> {
        self.slot_text(slot, |it| &it.note)
    }

    /// The game's `version` when a save slot was written.
    pub fn save_version(&self, slot: &str) -> Option<&str> {
        self.slot_text(slot, |it| &it.version)
    }

    /// When a save slot was written, on the player's clock: `2030-01-31 18:05`.
    pub fn save_date(&self, slot: &str) -> Option<&str> {
        self.slot_text(slot, |it| &it.date)
    }

    /// When a save slot was written, in seconds since 1970.
    pub fn save_time(&self, slot: &str) -> Option<i64> {
        Some(self.slot(slot)?.1.time)
    }
}

impl Context<'_> {
    /// Saves the whole game in a save slot, when this tick is over. [`Saved`] then tells how that went.
    #[track_caller]
    pub fn save_game(&mut self, slot: &str) {
        self.save_game_with_note(slot, "");
    }

    /// Saves the game with a note of up to 4,096 bytes, such as the name of the level.
    #[track_caller]
    pub fn save_game_with_note(&mut self, slot: &str, note: &str) {
        let requested = self.request_save(slot, note);
        self.or_fault(requested.map_err(Fault::new));
    }

    /// Loads a save slot, when this tick is over. [`Loaded`] then tells how that went. An empty slot is a fault.
    #[track_caller]
    pub fn load_game(&mut self, slot: &str) {
        let empty = || format!("there is no save in the slot {slot:?}; ask `has_save` first");
        let key = self.own_key(PlayerId::FIRST, slot).and_then(|_| Ok(self.slot(slot).ok_or_else(empty)?.0.clone()));
        let requested = key.and_then(|key| self.request(SaveRequest::Load(key)));
        self.or_fault(requested.map_err(Fault::new));
    }

    /// Empties a save slot.
    #[track_caller]
    pub fn delete_save(&mut self, slot: &str) {
        let requested = self.own_key(PlayerId::FIRST, slot).and_then(|_| {
            self.own_keys(PlayerId::FIRST, slot).into_iter().try_for_each(|key| {
                self.request(SaveRequest::Delete(key.clone())).map(|()| self.world_mut().data.set_slot(key, None))
            })
        });
        self.or_fault(requested.map_err(Fault::new));
    }

    fn request_save(&mut self, slot: &str, note: &str) -> Result<(), String> {
        let (key, slots) = (self.own_key(PlayerId::FIRST, slot)?, self.world().data.slots());
        if note.len() > LONGEST_NOTE {
            return Err(format!("a save's note takes at most {LONGEST_NOTE} bytes, and this has {}", note.len()));
        } else if !slots.contains_key(&key) && slots.keys().filter(|it| it.owner == key.owner).count() >= MOST_SLOTS {
            return Err(format!("there cannot be more than {MOST_SLOTS} save slots"));
        }
        // The date is only known once the save has been made.
        let version = self.cartridge().manifest.version.clone();
        let info = SaveInfo { version, note: note.into(), ..slots.get(&key).cloned().unwrap_or_default() };
        self.request(SaveRequest::Save(key.clone())).map(|()| self.world_mut().data.set_slot(key, Some(info)))
    }

    fn request(&mut self, request: SaveRequest) -> Result<(), String> {
        let requests = &mut self.output().save_requests;
        if !requests.contains(&request) && requests.len() >= MOST_REQUESTS {
            return Err(format!("more than {MOST_REQUESTS} slots are saved, loaded or deleted in one tick"));
        }
        requests.retain(|earlier| *earlier != request);
        requests.push(request);
        Ok(())
    }
}

impl Canvas<'_> {
    /// Draws the screen as it was when a save slot was written, stretched over a rectangle.
    #[doc(alias = "draw_thumbnail")]
    pub fn thumbnail(&mut self, slot: &str, top_left: DVec2, size: DVec2) {
        let pixels = (self.screen_size().element_product() as u32).min(size.abs().element_product() as u32);
        self.charge_fuel(self.built_in_fuel(FUEL_PER_THUMBNAIL + pixels as usize / 2));
        let slot = self.slot(slot).map(|(key, _)| key.clone());
        let GameHost { thumbnails, cartridge, .. } = &mut *self.0.cx.host;
        if let Some((image, pixels)) = slot.and_then(|slot| thumbnails.find(&slot, cartridge.atlas())) {
            let (frame, draw_state) = self.styled();
            let scale = single(size * draw_state.transform.zoom.factor() / DVec2::from(pixels.map(f64::from)));
            let center = draw_state.transform.show((top_left + size / 2.0).extend(0.0));
            frame.sprite(draw_state.order, DrawnImage { scale, ..DrawnImage::new(image, center) });
        }
    }
}

/// Sends [`Saved`] and [`Loaded`] at the start of the tick whose input has that news.
#[derive(Default)]
struct SaveSlotSystem;

impl System for SaveSlotSystem {
    fn begin_tick(&mut self, cx: &mut Cx<'_>, input: &[InputEvent]) {
        input.iter().filter_map(InputEvent::data).for_each(|change| announce_receipt(cx, change));
    }
}

/// Tells every component that listens how saving or loading has gone. Only a mod hears of its own save slots.
fn announce_receipt(cx: &mut Cx<'_>, change: &DataChange) {
    let cartridge = std::rc::Rc::clone(&cx.host.cartridge);
    let (event, slot, error) = match change {
        DataChange::Saved(slot, error) => (cartridge.rust.event::<Saved>(), slot, error),
        DataChange::Loaded(slot, error) => (cartridge.rust.event::<Loaded>(), slot, error),
        DataChange::Slot(..) | DataChange::Value(..) | DataChange::Vacated(_) => return,
    };
    let is_of = |owner: usize| cartridge.owners.data[owner].contains(&slot.owner);
    let hears = |component: ComponentId| is_of(GAME) || is_of(cartridge.owners.components[component.index()]);
    announce(cx, event, hears, |cx, arguments| {
        let heap = &mut cx.machine.memory.heap;
        let (slot, text) = (heap.new_string(&slot.name)?, error.as_ref().map(|it| heap.new_string(it)));
        arguments.extend([slot, text.transpose()?.unwrap_or(0), error.is_some().into()]);
        Ok(())
    });
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.built_in_event::<Saved>("saved");
    registry.built_in_event::<Loaded>("loaded");
    registry.system::<SaveSlotSystem>();

    registry.section("Save slots");
    registry.native("save_game(slot)", "Saves the whole game in this save slot, when this tick is over. `on saved` then tells how that went.",
        |cx: &mut Context, slot: String| cx.save_game(&slot));
    registry.native("save_game(slot, note)", "Saves the game with a note of up to 4,096 bytes, such as the name of the level.",
        |cx: &mut Context, slot: String, note: String| cx.save_game_with_note(&slot, &note));
    registry.native("load_game(slot)", "Loads the game from this save slot, when this tick is over. `on loaded` then tells how that went. Faults if the slot is empty.",
        |cx: &mut Context, slot: String| cx.load_game(&slot));
    registry.native("delete_save(slot)", "Empties the save slot.", |cx: &mut Context, slot: String| cx.delete_save(&slot));
    registry.native("has_save(slot)", "Whether the save slot holds a save.", |it: &View, slot: String| it.has_save(&slot));
    registry.native("saved_games()", "The save slots that hold a save, in sorted order.", |it: &View| it.saved_games());
    registry.native("save_note(slot)", "The note that the slot's save was given. `none` if the slot is empty.",
        |it: &View, slot: String| it.save_note(&slot).map(String::from));
    registry.native("save_version(slot)", "The game's `version` when the slot was saved.",
        |it: &View, slot: String| it.save_version(&slot).map(String::from));
    registry.native("save_date(slot)", "When the slot was saved, on the player's clock: `\"2030-01-31 18:05\"`.",
        |it: &View, slot: String| it.save_date(&slot).map(String::from));
    registry.native("save_time(slot)", "When the slot was saved, in seconds since 1970. The latest save has the most.",
        |it: &View, slot: String| it.save_time(&slot));
    registry.native("draw_thumbnail(slot, top_left, size)", "Draws the screen as it was when the slot was saved, stretched over a rectangle.",
        |it: &mut Canvas, slot: String, top_left, size| it.thumbnail(&slot, top_left, size));
}
