//! What has changed between the game that made a save and the one that loads it.

use std::collections::BTreeMap;

use runewheel_lang::Outline;
use runewheel_vm::{Edits, FunctionId, Loss, Scalar, StructId, Value};
use runewheel_world::{ActorId, BreedId};

use crate::Cartridge;

pub(super) struct Changes<'a> {
    pub(super) cartridge: &'a Cartridge,
    /// The saved ones, by their functions' names.
    pub(super) outlines: BTreeMap<&'a str, &'a Outline>,
}

impl Edits for Changes<'_> {
    fn name(&self, kind: &str, name: &str) -> Result<u64, Loss> {
        if let Some(position) = self.cartridge.program.names(kind).and_then(|names| names.get_index_of(name)) {
            return Ok(position as u64);
        } else if kind != BreedId::KIND {
            return Err(Loss::Misfit(format!("the {} `{name}` is gone", kind.to_lowercase())));
        }
        // A breed is what a player owns or fights, so a save is not made to do without one.
        self.cartridge.former_breeds.get(name).map(|breed| breed.to_slot()).ok_or_else(|| {
            Loss::Refused(format!(
                "it needs the breed `{name}`, which the game does not have; if that was renamed, give it `was = {name:?}`"
            ))
        })
    }

    fn is_owner(&self, owner: u64) -> bool {
        ActorId::from_slot(owner).is_possible()
    }

    fn former_names(&self, owner: &str, name: &str) -> &[String] {
        self.cartridge.notes.former_names(owner, name)
    }

    fn default(&self, id: StructId, field: usize) -> Option<&Value> {
        self.cartridge.defaults.structs[id.index()][field].as_ref()
    }

    // An outline counts its sites from 0, and a program from 1.

    fn counterpart(&self, function: FunctionId, site: u32) -> Option<u32> {
        let saved = self.outlines.get(&*self.cartridge.program.module().functions[function.index()].name)?;
        saved.counterpart(site as usize - 1, self.cartridge.outline(function)).map(|site| site as u32 + 1)
    }

    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool {
        self.cartridge.outline(function).reads_after(site as usize - 1, local)
    }
}
