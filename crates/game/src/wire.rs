//! The types that saves, replays and the player's data are stored as, which `docs/formats.md` describes.
//!
//! They are frozen: the order of their fields and variants is the format. A variant may be added at an end. Any other
//! new state goes in a new section of a [`Save`](crate::Save).

#![expect(missing_docs, reason = "`docs/formats.md` describes each field")]

use std::collections::{BTreeMap, BTreeSet};

use runewheel_lang::WaitMap;
use runewheel_vm::{ComponentId, Format, Labels, SavedHeap, Slots};
use runewheel_world::ui::{UiInput, UiKey};
use runewheel_world::{
    ActionState, DataChange, DataKey, InputEvent, LocalTime, ObjectId, PersistentValue, PlayerData, PlayerId, SaveInfo,
    Settings,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

/// The file format of a save.
pub const SAVE: Format = Format { magic: b"\x89RWSAV\r\n", version: 2, noun: "save" };
/// The file format of a replay.
pub const REPLAY: Format = Format { magic: b"\x89RWREP\r\n", version: 2, noun: "replay" };

/// The main section of a save, which is all that format 1 held.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Core {
    /// The manifest's `id`.
    pub(crate) game: String,
    /// The name and the version of each mod, in load order.
    pub(crate) mods: Vec<(String, String)>,
    pub(crate) content_hashes: ContentHashes,
    pub(crate) header: SavedHeader,
    /// Each action, with whether it is held, pressed and released, and its missing strength. Only format 1 has any.
    pub(crate) actions: Vec<(String, (bool, bool, bool, u8))>,
    pub(crate) paused_groups: Vec<String>,
    /// The components that format 1 had switched off for good. They play again.
    pub(crate) banned: Vec<String>,
    pub(crate) breeds: Vec<SavedBreed>,
    /// The actors, in spawn order.
    pub(crate) actors: Vec<SavedActor>,
    /// The fibers that no component owns.
    pub(crate) tasks: Vec<SavedTask>,
    pub(crate) saved_heap: SavedHeap,
    /// The wait map of each function in which a script waits.
    pub(crate) wait_maps: Vec<(String, WaitMap)>,
    pub(crate) placeholder_locals: BTreeSet<(String, String)>,
    /// The particle bursts, each with its image and its group.
    pub(crate) bursts: Vec<(SavedBurst, Option<String>, Option<String>)>,
    /// The music's sound, with its volume.
    pub(crate) music: Option<(String, f64)>,
}

/// Hashes of a game's files, which tell whether it has been edited. How the files were encoded does not matter.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ContentHashes {
    pub(crate) scripts: u64,
    pub(crate) all: u64,
    /// What tells one build of the game's own program from another, if it has one.
    pub(crate) build: Option<u64>,
}

/// The part of a world that names nothing of the game's.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedHeader {
    pub(crate) tick: u64,
    pub(crate) rng: u64,
    pub(crate) camera: [f64; 2],
    pub(crate) forked: u64,
    pub(crate) free: Vec<u64>,
    pub(crate) memory_excess: u64,
    /// The player's data. Only format 1 has anything here.
    pub(crate) data: FirstData,
    pub(crate) flags: BTreeMap<String, String>,
    pub(crate) zoom: f64,
    pub(crate) target: Option<(u64, f64)>,
    pub(crate) bounds: Option<[[f64; 2]; 2]>,
    /// The screen shake's strength and its ticks.
    pub(crate) shake: (f64, u32),
    /// The mouse's position. Only format 1 has anything but zeros here.
    pub(crate) mouse: [i16; 2],
}

/// A breed that has actors.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBreed {
    pub(crate) name: String,
    /// The components that the breed gave its actors, to tell one that an actor lost from one that the breed gained.
    pub(crate) components: Vec<ComponentId>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedActor {
    pub(crate) id: u64,
    /// The position of the actor's breed among the save's breeds.
    pub(crate) breed: u32,
    pub(crate) life: SavedLife,
    /// The actor's owner, and where that was when it was last followed.
    pub(crate) attachment: Option<(u64, [f64; 3])>,
    /// The fields of `Actor`.
    pub(crate) body: Slots,
    pub(crate) instances: Vec<SavedComponent>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SavedLife {
    Alive,
    Destroyed,
    Unloaded,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum SavedStatus {
    New,
    Ready,
    Running,
    CutShort,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedComponent {
    /// The component's id among the saved heap's types.
    pub(crate) component: ComponentId,
    pub(crate) status: SavedStatus,
    /// Whether format 1 had switched the component off for good. It plays again.
    pub(crate) is_off: bool,
    pub(crate) is_added: bool,
    pub(crate) is_leaving: bool,
    pub(crate) fields: Slots,
    /// The positions of the fields that do not follow the breed.
    pub(crate) own: Vec<u8>,
    pub(crate) tasks: Vec<SavedTask>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTask {
    pub(crate) due: u64,
    pub(crate) fork: u64,
    pub(crate) calls: Slots,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SavedBurst {
    pub(crate) seed: u64,
    pub(crate) age: u32,
    pub(crate) pos: [f64; 2],
    pub(crate) count: u32,
    pub(crate) life: [f64; 2],
    pub(crate) speed: [f64; 2],
    pub(crate) angle: f64,
    pub(crate) spread: f64,
    pub(crate) area: [f64; 2],
    pub(crate) gravity: [f64; 2],
    pub(crate) drag: f64,
    pub(crate) size: [f64; 2],
    pub(crate) colors: [[u8; 4]; 2],
    pub(crate) order: i64,
}

/// What can be known of a save without loading it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub info: SavedInfo,
    /// Whether there had been a fault since the game was begun or loaded.
    pub is_suspect: bool,
    /// The thumbnail's width, and the red, green and blue of each pixel.
    pub thumbnail: (u16, ByteBuf),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedInfo {
    pub time: i64,
    pub date: String,
    pub version: String,
    pub note: String,
}

/// The breeds and the components that mods had declared, each with its mod. Their names do not tell that.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Authors {
    pub(crate) breeds: BTreeMap<String, String>,
    pub(crate) components: BTreeMap<String, String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedTempo {
    pub(crate) scale: f64,
    pub(crate) frozen: u32,
    /// Each action of which a freeze holds anything back, with how many presses and releases.
    pub(crate) deferred: Vec<(String, [u8; 2])>,
}

/// A player's state, but for their input. Player 1's camera and held-back presses are in the older sections.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedPlayer {
    pub(crate) number: u8,
    pub(crate) presence: SavedPresence,
    pub(crate) is_bot: bool,
    pub(crate) name: String,
    /// The events that make a bot's next input from none. Their actions are those of the section `input`.
    pub(crate) next_input: Option<Vec<SavedEvent>>,
    pub(crate) deferred: Vec<(String, [u8; 2])>,
    pub(crate) camera: Option<SavedCamera>,
    pub(crate) shake: (f64, u32),
    pub(crate) camera_keeps_pace: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SavedPresence {
    Absent,
    Joining,
    Present,
    Leaving,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedCamera {
    pub(crate) position: [f64; 2],
    pub(crate) zoom: f64,
    pub(crate) rotation: f64,
    pub(crate) target: Option<(u64, f64)>,
    pub(crate) bounds: Option<[[f64; 2]; 2]>,
}

/// All of the sound's state but the music's name and volume, which the core has.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAudio {
    pub(crate) music: SavedMusic,
    pub(crate) sounds: Vec<SavedSound>,
    pub(crate) last_handle: u64,
    /// The buses that are not as they start.
    pub(crate) buses: Vec<SavedBus>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedMusic {
    pub(crate) intro: Option<String>,
    pub(crate) layers: Vec<(String, f64)>,
    pub(crate) loop_points: Option<(u64, u64)>,
    pub(crate) position: f64,
    pub(crate) is_paused: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedSound {
    pub(crate) handle: u64,
    pub(crate) sound: String,
    pub(crate) owner: Option<u64>,
    pub(crate) volume: f64,
    pub(crate) pitch: f64,
    pub(crate) pan: f64,
    pub(crate) bus: String,
    pub(crate) is_looping: bool,
    pub(crate) position: f64,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedBus {
    pub(crate) name: String,
    pub(crate) volume: f64,
    pub(crate) low_pass: f64,
    pub(crate) reverb: f64,
    /// What multiplies the level while a sound plays on the bus of each name.
    pub(crate) ducking: Vec<(String, f64)>,
}

/// The components that have passed a limit, by their ids among the saved heap's types.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedLimits {
    /// Each rest's component and scope, the first tick after it, and its length in seconds.
    pub(crate) rests: Vec<(ComponentId, SavedScope, u64, u32)>,
    pub(crate) hoarders: Vec<ComponentId>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum SavedScope {
    Everyone,
    Breed(String),
    Actor(u64),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedLevel {
    pub(crate) actor: u64,
    pub(crate) map: String,
    /// Each object that has spawned an actor, in order, with that actor. The placement is there while both still are.
    pub(crate) objects: Vec<(ObjectId, u64, Option<SavedPlacement>)>,
}

/// What a map said of an actor.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedPlacement {
    /// The slots of `Actor`, with the position and the height measured from the level.
    pub(crate) body: Slots,
    /// The fields that still have the map's value, each by its component and its first slot.
    pub(crate) given: Vec<(ComponentId, u32)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedTile {
    pub(crate) tileset: String,
    pub(crate) id: u32,
    pub(crate) class: String,
    pub(crate) cell: Option<[u32; 2]>,
    pub(crate) pixels: u64,
}

/// The player's data as format 1 had it: the names of the slots, and the values. All of it was the game's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FirstData(BTreeSet<String>, BTreeMap<String, SavedValue>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum SavedValue {
    Int(i64),
    Float(u64),
    Bool(bool),
    String(String),
    Data(ByteBuf),
}

/// A save slot or a persistent value's key: its owner, and its name.
pub type SavedKey = (String, String);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum SavedChange {
    Slot(SavedKey, Option<SavedInfo>),
    Value(SavedKey, Option<SavedValue>),
    Saved(SavedKey, Option<String>),
    Loaded(SavedKey, Option<String>),
    Vacated(u8),
}

/// What has happened in a replay. A save holds the state of its input as such events too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum SavedEvent {
    /// The state had this hash.
    Hash(u64),
    /// The game went on from this save file. From format 2 on it kept its copy of the player's data.
    Load(ByteBuf),
    /// For the next tick, the action at this position went down (`true`) or came up.
    Action(u32, bool),
    /// For the next tick, the player's data was this. Only format 1 has it.
    FirstData(Box<FirstData>),
    /// For the next tick, the action at this position was down without having been pressed.
    Hold(u32),
    /// For the next tick, the action at this position lacked so much of its full strength, which is 255.
    MissingStrength(u32, u8),
    /// For the next tick, the mouse was here.
    Mouse([i16; 2]),
    /// The next tick had this news of the player's data.
    Data(Box<SavedChange>),
    /// The game went on from the save of the `Load` at this position among the events.
    LoadAgain(u32),
    /// The load before this event brought this change to the player's data.
    LoadedData(Box<SavedChange>),
    /// For the next tick, the clock told these seconds since 1970, in a time zone this many seconds ahead of UTC.
    Clock(i64, i32),
    /// The event after this one is of the player who has this number, and not of player 1.
    Player(u8),
    /// For the next tick, a person joined with this name.
    Join(String),
    /// For the next tick, the player left.
    Leave,
    /// From the next tick on, the game was an online match (`true`) or was none.
    Online(bool),
    /// For the next tick, the player typed this.
    Text(String),
    /// For the next tick, the interface took the key that scripts know by this name.
    UiKey(String),
    /// For the next tick, the interface took the pointer going down (`true`) or coming up here.
    UiPointer([i16; 2], bool),
    /// For the next tick, the interface took a notch of the wheel down (`true`) or up.
    UiWheel(bool),
    /// For the next tick, the game waited for any key and got the one of this name.
    Captured(String),
    /// From the next tick on, the player read the language of this tag.
    Language(String),
    /// From the next tick on, the player had these settings.
    Settings(Box<SavedSettings>),
    /// Short hashes of the parts of the state that have changed since the last summary.
    Summary(ByteBuf),
    /// The test of this title was started.
    Test(String),
}

/// A player's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedSettings {
    /// The thousandths of the volume of all sound, and then of the music's, the effects' and the voices'.
    volumes: (u16, [u16; 3]),
    is_fullscreen: bool,
    is_scaling_whole: Option<bool>,
    is_touch: bool,
    bindings: BTreeMap<String, Vec<String>>,
}

impl From<Settings> for SavedSettings {
    fn from(Settings { volume, bus_volumes, is_fullscreen, is_scaling_whole, is_touch, bindings }: Settings) -> Self {
        Self { volumes: (volume, bus_volumes), is_fullscreen, is_scaling_whole, is_touch, bindings }
    }
}

impl From<SavedSettings> for Settings {
    fn from(
        SavedSettings { volumes: (volume, bus_volumes), is_fullscreen, is_scaling_whole, is_touch, bindings }: SavedSettings,
    ) -> Self {
        Self { volume, bus_volumes, is_fullscreen, is_scaling_whole, is_touch, bindings }
    }
}

impl SavedEvent {
    /// The events that store some input.
    pub fn from_input(input: impl IntoIterator<Item = InputEvent>) -> Vec<Self> {
        let mut events = Vec::new();
        input.into_iter().for_each(|event| Self::store(event, &mut events));
        events
    }

    fn store(event: InputEvent, events: &mut Vec<Self>) {
        let stored = match event {
            InputEvent::Press(action) => Self::Action(action.0, true),
            InputEvent::Release(action) => Self::Action(action.0, false),
            InputEvent::Hold(action) => Self::Hold(action.0),
            InputEvent::Strength(action, strength) => Self::MissingStrength(action.0, ActionState::FULL - strength),
            InputEvent::Mouse(at) => Self::Mouse(at),
            InputEvent::Clock(LocalTime { time, offset }) => Self::Clock(time, offset),
            InputEvent::Data(change) => Self::Data(Box::new((*change).into())),
            InputEvent::Online(is_online) => Self::Online(is_online),
            InputEvent::Join(name) => Self::Join(name),
            InputEvent::Leave => Self::Leave,
            InputEvent::Text(text) => Self::Text(text),
            InputEvent::Ui(UiInput::Key(key)) => Self::UiKey(UiKey::NAMES[key as usize].into()),
            InputEvent::Ui(UiInput::Press(at)) => Self::UiPointer(at, true),
            InputEvent::Ui(UiInput::Release(at)) => Self::UiPointer(at, false),
            InputEvent::Ui(UiInput::Wheel(is_down)) => Self::UiWheel(is_down),
            InputEvent::Ui(UiInput::Captured(name)) => Self::Captured(name),
            InputEvent::Language(tag) => Self::Language(tag),
            InputEvent::Settings(settings) => Self::Settings(Box::new((*settings).into())),
            InputEvent::Of(player, event) => {
                events.push(Self::Player(player.number() as u8));
                return Self::store(*event, events);
            }
        };
        events.push(stored);
    }

    /// The input among some events. An action is a position among the names that were stored with them. The event of
    /// a player that no game has is left out.
    pub fn to_input<'a>(events: impl IntoIterator<Item = &'a Self>) -> impl Iterator<Item = InputEvent<u32>> {
        let mut next_player = 1;
        events.into_iter().filter_map(move |event| {
            let player = std::mem::replace(&mut next_player, 1);
            let event = match *event {
                Self::Action(action, is_down) => InputEvent::button(action, is_down),
                Self::Hold(action) => InputEvent::Hold(action),
                Self::MissingStrength(action, missing) => InputEvent::Strength(action, ActionState::FULL - missing),
                Self::Mouse(at) => InputEvent::Mouse(at),
                Self::Clock(time, offset) => InputEvent::Clock(LocalTime { time, offset }),
                Self::Data(ref change) => InputEvent::Data(Box::new(SavedChange::clone(change).into())),
                Self::Online(is_online) => InputEvent::Online(is_online),
                Self::Join(ref name) => InputEvent::Join(name.clone()),
                Self::Leave => InputEvent::Leave,
                Self::Text(ref text) => InputEvent::Text(text.clone()),
                Self::UiKey(ref name) => InputEvent::Ui(UiInput::Key(UiKey::named(name)?)),
                Self::UiPointer(at, is_down) => {
                    InputEvent::Ui(if is_down { UiInput::Press(at) } else { UiInput::Release(at) })
                }
                Self::UiWheel(is_down) => InputEvent::Ui(UiInput::Wheel(is_down)),
                Self::Captured(ref name) => InputEvent::Ui(UiInput::Captured(name.clone())),
                Self::Language(ref tag) => InputEvent::Language(tag.clone()),
                Self::Settings(ref settings) => InputEvent::Settings(Box::new(SavedSettings::clone(settings).into())),
                Self::Player(number) => {
                    next_player = number;
                    return None;
                }
                Self::Hash(_)
                | Self::Summary(_)
                | Self::Test(_)
                | Self::Load(_)
                | Self::FirstData(_)
                | Self::LoadAgain(_)
                | Self::LoadedData(_) => {
                    return None;
                }
            };
            Some(event.of(PlayerId::numbered(player.into(), PlayerId::MOST)?))
        })
    }
}

/// The first words of any text and then its hash, which keeps it apart from others. Any system takes that as a name.
pub fn tag(text: &str, longest: usize) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: String = words.map(|word| word.to_ascii_lowercase() + "-").collect();
    format!("{words:.longest$}{:08x}", xxh3_64(text.as_bytes()) as u32)
}

/// What stands for a mod in the names of its save slots and beside its persistent values.
pub(crate) fn owner_tag(name: &str) -> String {
    tag(name, 16)
}

/// A persistent value that is no number, bool or string, as it is stored.
pub(crate) fn encode_value(saved_heap: &SavedHeap) -> Vec<u8> {
    Format::encode(&(saved_heap, &saved_heap.labels))
}

pub(crate) fn decode_value(bytes: &[u8]) -> Option<SavedHeap> {
    let (mut saved_heap, labels): (SavedHeap, Labels) = SAVE.decode(bytes).ok()?;
    saved_heap.labels = labels;
    Some(saved_heap)
}

impl FirstData {
    pub fn to_data(&self) -> PlayerData {
        let key = |name: &String| DataKey { owner: String::new(), name: name.clone() };
        let mut data = PlayerData::default();
        self.0.iter().for_each(|slot| data.set_slot(key(slot), Some(SaveInfo::default())));
        self.1.iter().for_each(|(name, value)| data.set_value(key(name), Some(value.clone().into())));
        data
    }
}

impl From<PersistentValue> for SavedValue {
    fn from(value: PersistentValue) -> Self {
        match value {
            PersistentValue::Int(int) => Self::Int(int),
            PersistentValue::Float(bits) => Self::Float(bits),
            PersistentValue::Bool(flag) => Self::Bool(flag),
            PersistentValue::String(text) => Self::String(text.to_string()),
            PersistentValue::Data(bytes) => Self::Data(bytes.to_vec().into()),
        }
    }
}

impl From<SavedValue> for PersistentValue {
    fn from(value: SavedValue) -> Self {
        match value {
            SavedValue::Int(int) => Self::Int(int),
            SavedValue::Float(bits) => Self::Float(bits),
            SavedValue::Bool(flag) => Self::Bool(flag),
            SavedValue::String(text) => Self::String(text.into()),
            SavedValue::Data(bytes) => Self::Data(bytes.into_vec().into()),
        }
    }
}

impl From<SaveInfo> for SavedInfo {
    fn from(SaveInfo { time, date, version, note }: SaveInfo) -> Self {
        Self { time, date, version, note }
    }
}

impl From<SavedInfo> for SaveInfo {
    fn from(SavedInfo { time, date, version, note }: SavedInfo) -> Self {
        Self { time, date, version, note }
    }
}

impl From<DataChange> for SavedChange {
    fn from(change: DataChange) -> Self {
        let key = |DataKey { owner, name }| (owner, name);
        match change {
            DataChange::Slot(slot, info) => Self::Slot(key(slot), info.map(Into::into)),
            DataChange::Value(name, value) => Self::Value(key(name), value.map(Into::into)),
            DataChange::Saved(slot, error) => Self::Saved(key(slot), error),
            DataChange::Loaded(slot, error) => Self::Loaded(key(slot), error),
            DataChange::Vacated(player) => Self::Vacated(player.number() as u8),
        }
    }
}

impl From<SavedChange> for DataChange {
    fn from(change: SavedChange) -> Self {
        let key = |(owner, name)| DataKey { owner, name };
        match change {
            SavedChange::Slot(slot, info) => Self::Slot(key(slot), info.map(Into::into)),
            SavedChange::Value(name, value) => Self::Value(key(name), value.map(Into::into)),
            SavedChange::Saved(slot, error) => Self::Saved(key(slot), error),
            SavedChange::Loaded(slot, error) => Self::Loaded(key(slot), error),
            SavedChange::Vacated(number) => Self::Vacated(PlayerId(number.wrapping_sub(1).into())),
        }
    }
}
