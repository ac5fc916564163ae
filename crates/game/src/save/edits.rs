//! What has changed between the game that made a save and the one that loads it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use runewheel_lang::Outline;
use runewheel_vm::{Edits, FunctionId, Loss, Scalar, StructId, Value, plain_name};
use runewheel_world::{ActorId, BreedId};

use crate::Cartridge;

/// The most steps that are spent on comparing outlines in one load. Past that, every edited wait is in doubt.
const MOST_COMPARING: usize = 100_000_000;

pub(super) struct Changes<'a> {
    cartridge: &'a Cartridge,
    /// The saved ones, by their functions' names.
    outlines: BTreeMap<&'a str, &'a Outline>,
    blanks: &'a BTreeSet<(String, String)>,
    compared: Cell<usize>,
}

impl<'a> Changes<'a> {
    pub(super) fn new(
        cartridge: &'a Cartridge,
        outlines: impl Iterator<Item = (&'a str, &'a Outline)>,
        blanks: &'a BTreeSet<(String, String)>,
    ) -> Self {
        Self { cartridge, outlines: outlines.collect(), blanks, compared: Cell::new(0) }
    }

    /// The blanks in functions that are as they were. In an edited one, each has been made anew or done away with.
    pub(super) fn unexamined_blanks(&self) -> impl Iterator<Item = (String, String)> {
        let is_edited = |name: &str, local: &str| {
            self.cartridge.program.module().function(name).is_none_or(|function| self.may_be_blank(function, local))
        };
        self.blanks.iter().filter(move |(name, local)| !is_edited(name, local)).cloned()
    }

    fn name_of(&self, function: FunctionId) -> &str {
        &self.cartridge.program.module().functions[function.index()].name
    }
}

impl Edits for Changes<'_> {
    fn name(&self, kind: &str, name: &str) -> Result<u64, Loss> {
        // What was a mod's own becomes the game's when the game gains one of that name.
        let names = self.cartridge.program.names(kind);
        if let Some(position) = names.and_then(|it| it.get_index_of(name).or_else(|| it.get_index_of(plain_name(name))))
        {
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
        let saved = *self.outlines.get(self.name_of(function))?;
        let new = self.cartridge.outline(function);
        if saved != new {
            (self.compared.get() < MOST_COMPARING)
                .then(|| self.compared.update(|sum| sum + saved.cost_of_comparing(new)))?;
        }
        saved.counterpart(site as usize - 1, new).map(|site| site as u32 + 1)
    }

    fn reads_after(&self, function: FunctionId, site: u32, local: &str) -> bool {
        self.cartridge.outline(function).reads_after(site as usize - 1, local)
    }

    fn may_be_blank(&self, function: FunctionId, local: &str) -> bool {
        let name = self.name_of(function);
        self.blanks.contains(&(name.into(), local.into()))
            && self.outlines.get(name) != Some(&self.cartridge.outline(function))
    }
}
