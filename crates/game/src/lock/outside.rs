//! The harms that one save cannot stand for: to any music, paused group, changed cell or row, and to the persistent values.

use hashbrown::HashMap;
use runewheel_content::Topic;
use runewheel_content::maps::TileIdentity;
use runewheel_lang::NotedCall;
use runewheel_vm::{Edits, Harm, HeapReader, Kind, Loss, Possible, Subject, TypeId};
use runewheel_world::builtin::ImageId;

use super::build::{ANY_KEY, Build};
use super::notation::Parser;
use crate::Cartridge;
use crate::cartridge::Changes;
use crate::save::{Save, TileFinder, or_harm};

/// The key that a call of `remember` or `recall` is given, if that is written out.
pub(super) fn key_of(cartridge: &Cartridge, call: &NotedCall) -> Option<String> {
    Some(cartridge.sources.namespace(call.span.file).qualify(call.literal.as_ref()?))
}

/// What comes before an image's name in that of the map which `new_map` makes of it. No asset's name starts so.
pub(super) const BLANK_MAP: &str = "::frames of ";

pub(super) fn tile_line(TileIdentity { id, class, cell, pixels, .. }: &TileIdentity) -> String {
    let cell = cell.map_or("-".into(), |[column, row]| format!("{column},{row}"));
    format!("{id} {cell} {pixels:016x}{}{class}", if class.is_empty() { "" } else { " " })
}

fn read_tile(tileset: &str, line: &str) -> Option<TileIdentity> {
    let mut words = line.splitn(4, ' ');
    let id = words.next()?.parse().ok()?;
    let cell = words.next()?.split_once(',').and_then(|(column, row)| Some([column.parse().ok()?, row.parse().ok()?]));
    let pixels = u64::from_str_radix(words.next()?, 16).ok()?;
    Some(TileIdentity { tileset: tileset.into(), id, class: words.next().unwrap_or_default().into(), cell, pixels })
}

impl Build {
    /// Each key with each type that is remembered under it.
    pub(super) fn remembered<'a>(&'a self, parser: &mut Parser<'a>) -> Result<Vec<(&'a str, TypeId)>, String> {
        let pairs = self.values.iter().flat_map(|(key, types)| types.iter().map(move |ty| (&**key, ty)));
        pairs.map(|(key, ty)| Ok((key, parser.ty(ty)?))).collect()
    }

    /// The harms that the build's witness cannot stand for. `save` is that witness, and has the types of the `values`.
    pub(super) fn harms_outside(
        &self,
        cartridge: &Cartridge,
        save: &Save,
        possible: &Possible,
        values: &[(&str, TypeId)],
    ) -> Result<Vec<Harm>, String> {
        let (changes, mut harms) = (Changes::of_save(cartridge, &save.core, &save.authors), Vec::new());
        let music = self.game.music.iter().map(|name| (changes.name(Topic::Sounds, name), "the music stops"));
        let paused = self.game.paused.iter().map(|name| (changes.name(Topic::Groups, name), "a pause ends"));
        for (found, outcome) in music.chain(paused) {
            harms.extend(if let Err(Loss::Misfit(cause)) = found {
                Some(Harm::new(&cause, None, outcome))
            } else {
                None
            });
        }
        for (name, listed) in &self.maps {
            let map = match name.strip_prefix(BLANK_MAP) {
                Some(image) => {
                    changes.name(Topic::Images, image).ok().and_then(|(id, _)| cartridge.assets.blank_map(ImageId(id)))
                }
                None => changes
                    .name(Topic::Maps, name)
                    .ok()
                    .filter(|it| !it.1)
                    .map(|(id, _)| &cartridge.assets.maps.items[id as usize]),
            };
            let Some(map) = map else { continue };
            let finder = TileFinder::new(&changes, map);
            listed.layers.iter().for_each(|layer| _ = or_harm(finder.layer(layer), &mut harms));
            for key in &listed.tilesets {
                let tileset = self.tilesets.get(key).ok_or_else(|| format!("it does not list the tileset `{key}`"))?;
                for line in &tileset.tiles {
                    let tile = read_tile(&tileset.name, line).ok_or_else(|| format!("`{line}` is not a tile"))?;
                    or_harm(finder.tile(&tile), &mut harms);
                }
            }
        }
        let types = cartridge.program.types();
        let structs = HashMap::<_, _>::from_iter(cartridge.rows().map(|(_, ty, _)| (types.name(ty).to_string(), ty)));
        for (name, keys) in &self.rows {
            let Ok(found) = changes.find(&Kind::Type.named(name), &|it| structs.contains_key(it)) else { continue };
            for key in keys {
                if let Err(Loss::Misfit(cause)) = changes.row(key, structs[&found.path]) {
                    harms.push(Harm::to_row(&cause));
                }
            }
        }
        let recalls = Recalls { cartridge, changes: &changes, save, possible };
        harms.extend(values.iter().flat_map(|&(key, ty)| recalls.harms(key, ty)));
        Ok(harms)
    }
}

/// Tries persistent values against a game's calls of `recall`.
struct Recalls<'a> {
    cartridge: &'a Cartridge,
    changes: &'a Changes<'a>,
    save: &'a Save,
    possible: &'a Possible,
}

impl Recalls<'_> {
    /// The harms to a persistent value. It is safe if some call that may be meant for it reads all of it.
    fn harms(&self, key: &str, ty: TypeId) -> Vec<Harm> {
        let (cartridge, subject) = (self.cartridge, Topic::Values.kind().named(key));
        let Err(Loss::Misfit(gone)) = self.changes.find(&subject, &|_| false) else { return Vec::new() };
        // A migration runs for each old save, and not at all for a player who has none. So it settles no value.
        let calls = cartridge
            .notes
            .calls
            .iter()
            .filter(|(function, _)| cartridge.migrations.iter().all(|it| it.function != *function));
        let calls = calls.map(|(_, call)| (call, key_of(cartridge, call)));
        let calls = Vec::from_iter(
            calls.filter(|(call, _)| matches!(call.native.trim_start_matches('.'), "remember" | "recall")),
        );
        let recalls = calls.iter().filter(|(call, named)| {
            call.native.ends_with("recall") && (key == ANY_KEY || named.as_ref().is_none_or(|it| it == key))
        });
        let mut tried =
            Vec::from_iter(recalls.map(|(call, named)| (self.read(&subject, ty, call.ty), named.as_deref())));
        // A call of another type that does not spell out this very key is meant for some other value.
        tried.retain(|((is_kept, _), named)| *is_kept || *named == Some(key));
        let is_named = key == ANY_KEY
            || cartridge.rust.registry.is_rust_game()
            || calls.iter().any(|it| it.1.as_deref() == Some(key));
        match tried.into_iter().map(|((_, harms), _)| harms).min_by_key(Vec::len) {
            Some(harms) => harms,
            None if is_named => Vec::new(),
            None => vec![Harm::new(&gone, None, "a value is lost")],
        }
    }

    /// Whether a value of a type of the build's can be read as one of the game's at all, and the harms of that.
    fn read(&self, subject: &Subject, from: TypeId, to: TypeId) -> (bool, Vec<Harm>) {
        let (cartridge, mut heap) = (self.cartridge, self.cartridge.memory.heap.clone());
        *heap.allowance() = usize::MAX;
        let reader = HeapReader::new(
            &self.save.core.saved_heap,
            &cartridge.program,
            &mut heap,
            cartridge.constant_index(),
            self.changes,
        );
        let read = reader.and_then(|mut reader| {
            reader.audit(self.possible);
            let is_kept = reader.keep((from, &vec![0; reader.saved.width(from)]), to, subject, &mut Vec::new())?;
            reader.fill().map(|()| (is_kept, reader.harms.into_iter().collect()))
        });
        read.unwrap_or_default()
    }
}
