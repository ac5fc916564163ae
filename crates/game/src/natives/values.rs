//! Persistent values. These natives work on the state's copy of the player's data, and note the keys that they change
//! for whoever runs the game to write between ticks.

use runewheel_vm::arithmetic::canonical_bits;
use runewheel_vm::{Bound, Call, Effect, Fault, Image, ImageReader, Loss, Natives, Shape, Type, TypeId, Variable};
use runewheel_world::Lasting;

use super::{STRING, UNIT, author, give_names, name_in};
use crate::budget::GAME;
use crate::handlers::Cx;
use crate::save::{Changes, decode_value, encode_value};
use crate::stage::Stage;

/// How many values the game may have, and their megabytes.
const ROOM: (usize, usize) = (20_000, 16);
/// How many each mod may have, and their megabytes.
const ROOM_OF_A_MOD: (usize, usize) = (5000, 4);
/// What encoding or decoding a list, a map or a struct costs, besides its bytes.
const FUEL_PER_IMAGE: usize = 500;
const FUEL_PER_BYTE: usize = 2;

const DATA: Shape = Shape::Variable(Variable::T, Bound::Data);

impl Stage {
    pub(crate) fn remember(&mut self, author: usize, name: &str, value: Lasting) -> Result<(), String> {
        let key = self.own_key(author, name)?;
        let old = self.world.data.values().get(&key);
        let (count, bytes) = self.world.data.usage(&key.owner);
        let (most, megabytes) = if author == GAME { ROOM } else { ROOM_OF_A_MOD };
        if old == Some(&value) {
            return Ok(());
        } else if old.is_none() && count >= most {
            return Err(format!("no more than {most} values can be remembered"));
        } else if bytes - old.map_or(0, Lasting::size) + value.size() > megabytes << 20 {
            return Err(format!("no more than {megabytes} MB can be remembered"));
        }
        self.changed_values.insert(key.clone());
        self.world.data.set_value(key, Some(value));
        Ok(())
    }

    pub(crate) fn forget(&mut self, author: usize, name: &str) {
        for key in self.own_keys(author, name) {
            if self.world.data.values().contains_key(&key) {
                self.changed_values.insert(key.clone());
                self.world.data.set_value(key, None);
            }
        }
    }

    pub(crate) fn recall(&self, author: usize, name: &str) -> Option<&Lasting> {
        self.seen_keys(author, name).find_map(|key| self.world.data.values().get(&key))
    }

    pub(crate) fn remembered_keys(&self, author: usize) -> Vec<String> {
        self.seen_names(author, self.world.data.values().keys())
    }
}

pub(super) fn add_to(natives: &mut Natives<Stage>) {
    natives.section("Persistent values");
    let first = natives.signatures().len();
    let doc = "Keeps a copy of a value from run to run: a number, a string, a list, a map, a struct or the like. Loading a save does not change it.";
    natives.add_raw("remember(key, value)", doc, [STRING, DATA], UNIT, remember);
    natives.add_raw("forget(key)", "Drops the value that has this key.", [STRING], UNIT, |cx, call| {
        cx.host.forget(author(cx, call), &name_in(cx, call));
        Ok(())
    });
    natives.mark_from(first, Effect::Changes);

    let first = natives.signatures().len();
    let doc = "A copy of the value that was remembered, or `otherwise` if there is none of that type. An int serves as a float.";
    natives.add_raw("recall(key, otherwise)", doc, [STRING, DATA], DATA, recall);
    natives.add_raw(
        "remembered_keys()",
        "The keys that have a value, in sorted order.",
        [],
        STRING.list(),
        |cx, call| {
            cx.machine.fuel.burn(cx.host.world.data.values().len())?;
            give_names(cx, call, cx.host.remembered_keys(author(cx, call)))
        },
    );
    natives.mark_from(first, Effect::Reads);
}

fn remember(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let (ty, heap) = (call.import.params[1], &cx.machine.memory.heap);
    let slots = cx.slots(call, 1..1 + cx.program.types().width(ty));
    let value = match ty {
        TypeId::INT => Lasting::Int(slots[0] as i64),
        TypeId::FLOAT => Lasting::Float(canonical_bits(f64::from_bits(slots[0]))),
        TypeId::BOOL => Lasting::Bool(slots[0] != 0),
        TypeId::STRING => Lasting::String(heap.string(slots[0]).into()),
        _ => Lasting::Data(encode_value(&Image::of_value(cx.program, heap, ty, slots)).into()),
    };
    cx.machine.fuel.burn(cost(&value))?;
    Ok(cx.host.remember(author(cx, call), &name_in(cx, call), value)?)
}

fn cost(value: &Lasting) -> usize {
    if let Lasting::Data(bytes) = value { FUEL_PER_IMAGE + FUEL_PER_BYTE * bytes.len() } else { value.size() / 8 }
}

fn recall(cx: &mut Cx<'_>, call: Call<'_>) -> Result<(), Fault> {
    let ty = call.import.result;
    let stored = cx.host.recall(author(cx, call), &name_in(cx, call)).cloned();
    let converted =
        stored.as_ref().map(|value| cx.machine.fuel.burn(cost(value)).and_then(|()| convert(cx, value, ty)));
    let slots = match converted.transpose()? {
        Some(Some(slots)) => slots,
        other => {
            cx.host.has_misread.update(|it| it || other.is_some());
            cx.slots(call, 1..1 + cx.program.types().width(ty)).to_vec()
        }
    };
    cx.give(call, &slots)
}

/// The slots of a stored value as one of type `ty`, if it can be that.
fn convert(cx: &mut Cx<'_>, value: &Lasting, ty: TypeId) -> Result<Option<Vec<u64>>, Fault> {
    let heap = &mut cx.machine.memory.heap;
    Ok(Some(match (value, &cx.program.types()[ty]) {
        (Lasting::Data(bytes), _) => return convert_image(cx, bytes, ty),
        (_, &Type::Optional(payload)) => return Ok(convert(cx, value, payload)?.map(|it| [it, vec![1]].concat())),
        (&Lasting::Int(int), Type::Int) => vec![int as u64],
        (&Lasting::Int(int), Type::Float) => vec![(int as f64).to_bits()],
        (&Lasting::Float(bits), Type::Float) => vec![bits],
        (&Lasting::Bool(flag), Type::Bool) => vec![flag.into()],
        (Lasting::String(text), Type::String) => vec![heap.new_string(text)?],
        _ => return Ok(None),
    }))
}

/// A stored value follows the game's edits as a save does.
fn convert_image(cx: &mut Cx<'_>, bytes: &[u8], ty: TypeId) -> Result<Option<Vec<u64>>, Fault> {
    let Some(image) = decode_value(bytes) else { return Ok(None) };
    let (cartridge, heap) = (&*cx.host.cartridge, &mut cx.machine.memory.heap);
    let (changes, landmarks, mut slots) = (Changes::new(cartridge), Default::default(), Vec::new());
    let converted = ImageReader::new(&image, cx.program, heap, &landmarks, &changes).and_then(|mut reader| {
        let (_, from, saved) = image.variables.first().ok_or(Loss::Invalid("it is empty"))?;
        let is_kept = reader.keep((*from, saved), ty, &runewheel_vm::Kind::Variable.named(""), &mut slots)?;
        reader.fill()?;
        cx.host.has_misread.update(|it| it || !reader.harms.is_empty());
        Ok(is_kept && !reader.is_refused())
    });
    match converted {
        // To go on with `otherwise` would let the game write over all that was there.
        Err(Loss::Refused(_)) => Err(Fault::out_of_memory()),
        converted => Ok(converted.is_ok_and(|is_kept| is_kept).then_some(slots)),
    }
}
