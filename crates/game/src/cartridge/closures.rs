//! Finds a closure again after an edit. Its name holds only its number, so it is found by its text among its neighbours.

use runewheel_lang::CLOSURE;
use runewheel_vm::{Edits, Kind};

use super::edits::Changes;

/// What a save calls the list of the closures in a function, a global or a default.
pub(crate) fn closures_key(owner: &str) -> String {
    [owner, CLOSURES].concat()
}

pub(super) const CLOSURES: &str = ".closures";

impl Changes<'_> {
    /// The name that a saved closure has now, among those for which `exists` holds.
    pub(super) fn present_closure(&self, owner: &str, number: &str, exists: &dyn Fn(&str) -> bool) -> Option<String> {
        let (site, saved) = (number.parse::<usize>().ok()?.checked_sub(1)?, *self.closures.get(owner)?);
        let (prefix, kind) = [("var ", Kind::Variable), ("const ", Kind::Variable), ("default ", Kind::Field)]
            .into_iter()
            .find(|(prefix, _)| owner.starts_with(prefix))
            .unwrap_or(("", Kind::Function));
        let lists = &self.cartridge.notes.closures;
        let owner = self
            .find(&kind.named(&owner[prefix.len()..]), &|path| lists.contains_key(&[prefix, path].concat()))
            .ok()?;
        let owner = [prefix, &owner.path].concat();
        let name = |site: usize| Some(format!("{owner}{CLOSURE}{}", site + 1)).filter(|name| exists(name));
        if *saved == lists[&owner] {
            return name(site);
        }
        let [saved, new] = self.comparable([saved, &lists[&owner]])?;
        // Closures with the very same text do the same, so any of them will do.
        let twins = saved.twins(site, &new);
        twins
            .contains(&site)
            .then_some(site)
            .into_iter()
            .chain(twins)
            .find_map(name)
            .or_else(|| saved.counterpart(site, &new).and_then(name))
    }
}
