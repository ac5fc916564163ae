//! The ancestry of breeds: which descends from which.

use runewheel_lang::{Diagnostic, Diagnostics};
use runewheel_vm::Span;

use super::BreedFiles;
use super::resolve::CopyBudget;
use crate::tree::Read;

/// The most ancestors that a breed may have.
const MAX_ANCESTORS: usize = 500;

/// The kin of one breed, by their positions.
pub(super) struct Family {
    pub(super) parents: Vec<usize>,
    /// The breed's ancestors and then itself: depth first, left to right, each once and before its descendants.
    pub(super) lineage: Vec<usize>,
    /// Whether all of the breed's ancestors exist, and none is in a cycle.
    pub(super) is_sound: bool,
}

impl BreedFiles {
    /// The family of each breed, in an order in which each breed follows its parents.
    pub(super) fn families(&self, room: &CopyBudget, errors: &mut Diagnostics) -> Read<Vec<Family>> {
        let parents: Vec<Vec<_>> =
            self.breeds.values().map(|it| it.parents.iter().map(|it| self.parent(it, errors)).collect()).collect();
        let mut families = Vec::<Family>::new();
        let mut place = vec![None::<usize>; parents.len()];
        let mut is_open = vec![false; parents.len()];
        for root in 0..parents.len() {
            // Each breed on the way up, with how many of its parents have been looked at.
            let mut path = Vec::from_iter(place[root].is_none().then_some((root, 0)));
            while let Some((breed, seen)) = path.pop() {
                is_open[breed] = true;
                if let Some(&next) = parents[breed].get(seen) {
                    path.push((breed, seen + 1));
                    match next {
                        Some(parent) if is_open[parent] => _ = errors.report(|| self.cycle(&path, parent)),
                        Some(parent) if place[parent].is_none() => path.push((parent, 0)),
                        _ => {}
                    }
                    continue;
                }
                let known = parents[breed].iter().map(|parent| Some(&families[place[(*parent)?]?]));
                let mut is_sound = known.clone().all(|parent| parent.is_some_and(|it| it.is_sound));
                room.take(known.clone().flatten().map(|it| it.lineage.len()).sum(), self.breeds[breed].span())?;
                let mut lineage: indexmap::IndexSet<_> = known.flatten().flat_map(|it| &it.lineage).copied().collect();
                if lineage.len() > MAX_ANCESTORS {
                    let error = Diagnostic::new(
                        self.breeds[breed].span(),
                        format!("this breed has more than {MAX_ANCESTORS} ancestors"),
                    );
                    if is_sound {
                        errors.push(error.help("flatten its family tree"));
                    }
                    (lineage, is_sound) = (Default::default(), false);
                }
                is_open[breed] = false;
                place[breed] = Some(families.len());
                let parents = parents[breed].iter().flatten().copied();
                let lineage = lineage.into_iter().chain([breed]);
                families.push(Family { parents: parents.collect(), lineage: lineage.collect(), is_sound });
            }
        }
        Ok(families)
    }

    fn parent(&self, (name, span): &(String, Span), errors: &mut Diagnostics) -> Option<usize> {
        let found = self.breeds.get_index_of(name);
        if found.is_none() && !self.is_incomplete {
            errors.report(|| {
                Diagnostic::new(*span, format!("there is no breed `{name}`")).suggest_or_list(name, self.breeds.keys())
            });
        }
        found
    }

    fn cycle(&self, path: &[(usize, usize)], parent: usize) -> Diagnostic {
        // The step that was written last is the likeliest to be the mistake, as a mod's is.
        let steps = path.iter().skip_while(|&&(breed, _)| breed != parent);
        let span = steps.map(|&(breed, seen)| self.breeds[breed].parents[seen - 1].1).max();
        let members = path.iter().map(|&(breed, _)| breed).skip_while(|&breed| breed != parent).chain([parent]);
        let names: Vec<_> = members.filter_map(|breed| self.breeds.get_index(breed)).map(|(name, _)| &**name).collect();
        Diagnostic::new(span, format!("these breeds are in a cycle of parents: {}", names.join(" -> ")))
            .help("remove one of the `parent` keys")
    }
}
