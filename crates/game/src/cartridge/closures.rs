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
        let name = |owner: &str, site: usize| Some(format!("{owner}{CLOSURE}{}", site + 1)).filter(|name| exists(name));
        let in_place = || {
            let is_owner = |path: &str| lists.contains_key(&[prefix, path].concat());
            let present = [prefix, &self.find(&kind.named(&owner[prefix.len()..]), &is_owner).ok()?.path].concat();
            if *saved == lists[&present] {
                return name(&present, site);
            }
            let mut known = self.closure_counterparts.borrow_mut();
            let counterparts = known.entry_ref(owner).or_insert_with(|| {
                self.comparable([saved, &lists[&present]])
                    .map_or(Vec::new(), |[saved, new]| saved.closure_counterparts(&new))
            });
            name(&present, (*counterparts.get(site)?)?)
        };
        // It may have moved to another declaration, as when a part of a function is made a function of its own.
        in_place().or_else(|| {
            let body = saved.closure_body(site)?;
            let sites = lists.iter().flat_map(|(owner, list)| (0..list.sites()).map(move |site| (owner, list, site)));
            let mut twins = sites.filter(|(_, list, site)| list.closure_body(*site) == Some(body));
            let (owner, _, site) = twins.next().filter(|_| twins.next().is_none())?;
            name(owner, site)
        })
    }
}
