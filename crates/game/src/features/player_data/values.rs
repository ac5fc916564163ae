//! Persistent values.

use runewheel_vm::arithmetic::canonical_bits;
use runewheel_vm::{
    Bound, Call, Effect, Fault, HeapReader, Loss, SavedHeap, Scalar, Type, TypeId, TypePattern, Variable,
};
use runewheel_world::{DataKey, PersistentValue};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bind::{Context, Registry, Serde, View, with_context};
use crate::cartridge::Changes;
use crate::features::players::Player;
use crate::sim::{Cx, GAME};
use crate::wire::{decode_value, encode_value};

/// How many persistent values the game may have, and their megabytes.
const ROOM: (usize, usize) = (20_000, 16);
/// How many persistent values each mod may have, and their megabytes.
const ROOM_OF_A_MOD: (usize, usize) = (5000, 4);
/// What encoding or decoding a list, a map or a struct costs, besides its bytes.
const FUEL_PER_ENCODING: usize = 500;
const FUEL_PER_BYTE: usize = 2;

const DATA: TypePattern = TypePattern::Variable(Variable::T, Bound::Data);

impl View<'_> {
    /// The value that was [remembered](Context::remember) by this key, if it is of this type. While drawing it is the
    /// viewer's, and otherwise player 1's.
    pub fn recall<T: Lasts>(&self, key: &str) -> Option<T> {
        self.implied_player().recall(self, key)
    }

    /// The keys that have a remembered value, in sorted order.
    pub fn remembered_keys(&self) -> Vec<String> {
        self.implied_player().remembered_keys(self)
    }

    fn stored(&self, Player(player): Player, key: &str) -> Option<&PersistentValue> {
        self.seen_keys(player, key).find_map(|key| self.world().data.values().get(&key))
    }
}

impl Player {
    /// The value that the player has [remembered](Self::remember) by this key, if it is of this type.
    pub fn recall<T: Lasts>(self, view: &View<'_>, key: &str) -> Option<T> {
        let value = T::recall(view.stored(self, key)?);
        view.cx.host.output.has_misread_value.update(|it| it || value.is_none());
        value
    }

    /// The keys by which the player has a remembered value, in sorted order.
    pub fn remembered_keys(self, view: &View<'_>) -> Vec<String> {
        view.charge_fuel(view.built_in_fuel(view.world().data.values().len()));
        view.seen_names(self.0, view.world().data.values().keys())
    }

    /// Keeps a value of the player's own from run to run.
    #[track_caller]
    pub fn remember(self, cx: &mut Context<'_>, key: &str, value: impl Lasts) {
        let stored = value.remember().and_then(|value| Ok(cx.store(self, key, value)?));
        cx.or_fault(stored);
    }

    /// Drops the player's persistent value that has this key.
    pub fn forget(self, cx: &mut Context<'_>, key: &str) {
        for key in cx.own_keys(self.0, key) {
            if cx.world().data.values().contains_key(&key) {
                cx.set_value(key, None);
            }
        }
    }
}

impl Context<'_> {
    /// Keeps a value of player 1's from run to run. Loading a save does not change it.
    #[track_caller]
    pub fn remember(&mut self, key: &str, value: impl Lasts) {
        Player::FIRST.remember(self, key, value);
    }

    /// Drops player 1's persistent value that has this key.
    pub fn forget(&mut self, key: &str) {
        Player::FIRST.forget(self, key);
    }

    fn store(&mut self, player: Player, key: &str, value: PersistentValue) -> Result<(), String> {
        let key = self.own_key(self.checked(player)?, key)?;
        let old = self.world().data.values().get(&key);
        let (count, bytes) = self.world().data.usage(&key.owner);
        let (most, megabytes) = if self.calling_budget() == GAME { ROOM } else { ROOM_OF_A_MOD };
        if old.is_none() && count >= most {
            return Err(format!("no more than {most} values can be remembered"));
        } else if old != Some(&value) {
            if bytes - old.map_or(0, PersistentValue::size) + value.size() > megabytes << 20 {
                return Err(format!("no more than {megabytes} MB can be remembered"));
            }
            self.set_value(key, Some(value));
        }
        Ok(())
    }

    fn set_value(&mut self, key: DataKey, value: Option<PersistentValue>) {
        self.output().changed_values.insert(key.clone());
        self.world_mut().data.set_value(key, value);
    }
}

/// What can be a persistent value: `i64` or a narrower integer, `f64`, `bool`, `String`, or any type in a [`Serde`].
pub trait Lasts: Sized {
    #[doc(hidden)]
    fn remember(self) -> Result<PersistentValue, Fault>;

    #[doc(hidden)]
    fn recall(value: &PersistentValue) -> Option<Self>;
}

macro_rules! lasts {
    ($($ty:ty: $variant:ident, $remember:expr, $recall:expr;)*) => {$(
        impl Lasts for $ty {
            fn remember(self) -> Result<PersistentValue, Fault> {
                Ok(PersistentValue::$variant($remember(self)))
            }

            fn recall(value: &PersistentValue) -> Option<Self> {
                if let PersistentValue::$variant(value) = value.clone() { $recall(value).try_into().ok() } else { None }
            }
        }
    )*};
}

lasts! {
    i64: Int, i64::from, i64::from;
    i32: Int, i64::from, i64::from;
    i16: Int, i64::from, i64::from;
    i8: Int, i64::from, i64::from;
    u32: Int, i64::from, i64::from;
    u16: Int, i64::from, i64::from;
    u8: Int, i64::from, i64::from;
    bool: Bool, bool::from, bool::from;
    String: String, std::rc::Rc::from, |text: std::rc::Rc<str>| text.to_string();
}

impl Lasts for f64 {
    fn remember(self) -> Result<PersistentValue, Fault> {
        Ok(PersistentValue::Float(canonical_bits(self)))
    }

    fn recall(value: &PersistentValue) -> Option<Self> {
        match *value {
            PersistentValue::Float(bits) => Some(Self::from_bits(bits)),
            PersistentValue::Int(int) => Some(int as Self),
            _ => None,
        }
    }
}

impl<T: Serialize + DeserializeOwned> Lasts for Serde<T> {
    fn remember(self) -> Result<PersistentValue, Fault> {
        ron::to_string(&self.0).map_err(Fault::new)?.remember()
    }

    fn recall(value: &PersistentValue) -> Option<Self> {
        if let PersistentValue::String(text) = value { ron::from_str(text).ok().map(Self) } else { None }
    }
}

/// The player and the key of a call, which has `at` arguments before its key. A key that is too long is cut to still too long.
fn player_and_key(cx: &mut Cx<'_>, call: Call<'_>, at: usize) -> Result<(Player, String), Fault> {
    let player = if at == 0 { with_context(cx, call, |cx| cx.implied_player())? } else { cx.get(call, 0) };
    let key = cx.machine.memory.heap.string(cx.slot(call, at));
    Ok((player, key[..key.ceil_char_boundary(1000)].into()))
}

fn remember(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let last = call.import.params.len() - 1;
    let (ty, heap) = (call.import.params[last], &cx.machine.memory.heap);
    let slots = cx.slots(call, last..last + cx.program.types().width(ty));
    let value = match ty {
        TypeId::INT => PersistentValue::Int(slots[0] as i64),
        TypeId::FLOAT => PersistentValue::Float(canonical_bits(f64::from_bits(slots[0]))),
        TypeId::BOOL => PersistentValue::Bool(slots[0] != 0),
        TypeId::STRING => PersistentValue::String(heap.string(slots[0]).into()),
        _ => PersistentValue::Data(encode_value(&SavedHeap::of_value(cx.program, heap, ty, slots)).into()),
    };
    cx.machine.fuel.burn(cost(&value))?;
    let (player, key) = player_and_key(cx, call, last - 1)?;
    Ok(with_context(cx, call, |cx| cx.store(player, &key, value))??)
}

fn cost(value: &PersistentValue) -> usize {
    if let PersistentValue::Data(bytes) = value {
        FUEL_PER_ENCODING + FUEL_PER_BYTE * bytes.len()
    } else {
        value.size() / 8
    }
}

fn recall(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let (ty, last) = (call.import.result, call.import.params.len() - 1);
    let (player, key) = player_and_key(cx, call, last - 1)?;
    let stored = with_context(cx, call, |cx| cx.stored(player, &key).cloned())?;
    let converted =
        stored.as_ref().map(|value| cx.machine.fuel.burn(cost(value)).and_then(|()| convert(cx, value, ty)));
    let slots = match converted.transpose()? {
        Some(Some(slots)) => slots,
        other => {
            cx.host.output.has_misread_value.update(|it| it || other.is_some());
            cx.slots(call, last..last + cx.program.types().width(ty)).to_vec()
        }
    };
    cx.give(call, &slots)
}

/// The slots of a stored value as one of type `ty`, if it can be that.
fn convert(cx: &mut Cx<'_>, value: &PersistentValue, ty: TypeId) -> Result<Option<Vec<u64>>, Fault> {
    let heap = &mut cx.machine.memory.heap;
    Ok(Some(match (value, &cx.program.types()[ty]) {
        (PersistentValue::Data(bytes), _) => return convert_encoded(cx, bytes, ty),
        (_, &Type::Optional(payload)) => return Ok(convert(cx, value, payload)?.map(|it| [it, vec![1]].concat())),
        (&PersistentValue::Int(int), Type::Int) => vec![int as u64],
        (&PersistentValue::Int(int), Type::Float) => vec![(int as f64).to_bits()],
        (&PersistentValue::Float(bits), Type::Float) => vec![bits],
        (&PersistentValue::Bool(flag), Type::Bool) => vec![flag.into()],
        (PersistentValue::String(text), Type::String) => vec![heap.new_string(text)?],
        _ => return Ok(None),
    }))
}

/// The slots of an encoded value as one of type `ty`, if it can be that. It follows the game's edits as a save does.
fn convert_encoded(cx: &mut Cx<'_>, bytes: &[u8], ty: TypeId) -> Result<Option<Vec<u64>>, Fault> {
    let Some(saved_heap) = decode_value(bytes) else { return Ok(None) };
    let (cartridge, heap) = (&*cx.host.cartridge, &mut cx.machine.memory.heap);
    let (changes, constant_index, mut slots) = (Changes::new(cartridge), Default::default(), Vec::new());
    let converted = HeapReader::new(&saved_heap, cx.program, heap, &constant_index, &changes).and_then(|mut reader| {
        let (_, from, saved) = saved_heap.variables.first().ok_or(Loss::Invalid("it is empty"))?;
        let is_kept = reader.keep((*from, saved), ty, &runewheel_vm::Kind::Variable.named(""), &mut slots)?;
        reader.fill()?;
        cx.host.output.has_misread_value.update(|it| it || !reader.harms.is_empty());
        Ok(is_kept && !reader.is_refused())
    });
    match converted {
        // To go on with `otherwise` would let the game write over all that was there.
        Err(Loss::Refused(_)) => Err(Fault::out_of_memory()),
        converted => Ok(converted.is_ok_and(|is_kept| is_kept).then_some(slots)),
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.section("Persistent values");
    registry.generic("remember(key, value)", "Keeps a copy of a value from run to run: a number, a string, a list, a map, a struct or the like. Loading a save does not change it.",
        ([TypePattern::STRING, DATA], TypePattern::UNIT, Effect::Changes), remember);
    registry.native("forget(key)", "Drops the persistent value that has this key.", |cx: &mut Context, key: String| cx.forget(&key));
    registry.generic("recall(key, otherwise)", "A copy of the value that was remembered, or `otherwise` if there is none of that type. An int serves as a float.",
        ([TypePattern::STRING, DATA], DATA, Effect::Reads), recall);
    registry.native("remembered_keys()", "The keys that have a persistent value, in sorted order.", |it: &View| it.remembered_keys());
    registry.generic("player.remember(key, value)", "Keeps a copy of a value for the player, from run to run.",
        ([Player::PATTERN, TypePattern::STRING, DATA], TypePattern::UNIT, Effect::Changes), remember);
    registry.native("player.forget(key)", "Drops the player's persistent value that has this key.", |cx: &mut Context, player: Player, key: String| player.forget(cx, &key));
    registry.generic("player.recall(key, otherwise)", "A copy of the value that was remembered for the player, or `otherwise` if there is none of that type.",
        ([Player::PATTERN, TypePattern::STRING, DATA], DATA, Effect::Reads), recall);
    registry.native("player.remembered_keys()", "The keys by which the player has a persistent value, in sorted order.", |it: &View, player: Player| player.remembered_keys(it));
}
