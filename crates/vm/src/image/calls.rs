//! Brings an image's waiting scripts into a program: each call goes on at its wait, with its locals found by name.
//!
//! The calls of one script are checked against each other as the verifier would check them, so a forged chain cannot
//! return a value of one type where another is expected.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::read::{WRONG_SIZE, ensure, look_up};
use super::{ImageReader, Loss, SavedSite};
use crate::fiber::Awaits;
use crate::machine::{MAX_DEPTH, STACK, WINDOW};
use crate::{Fiber, FunctionId, TypeId, Value};

/// What has become of a waiting script.
pub enum Revived {
    /// It goes on where it waited.
    Waiting(Fiber),
    /// It starts again, with the same arguments.
    Restarted(Fiber),
    /// Not even that can be done.
    Ended,
}

/// How the calls that waited at one place go on, or why they cannot.
pub(super) struct Route {
    /// How many slots they have in the image.
    width: usize,
    onward: Result<Landing, String>,
    afresh: Option<Landing>,
}

struct Landing {
    /// Among the program's sites.
    site: usize,
    /// The type of each local there, and where its value comes from.
    locals: Vec<(TypeId, Source)>,
}

enum Source {
    Saved(TypeId, Range<usize>),
    /// The local is new, and is not used any more.
    Unused(Value),
}

/// A local's name, its loop's variable, its rank among its namesakes, and how many those are.
type Key<'a> = (&'a str, &'a str, usize, usize);

/// Two keys for each local, the better first. Locals that share a name are told apart by their order, but only among
/// as many. The compiler's own start with `#`, and go with the named local beside them: the variable of their loop.
fn keys<'a>(names: &[&'a str]) -> [Vec<Key<'a>>; 2] {
    let (mut beside, mut next) = (vec![""; names.len()], "");
    for (at, &name) in names.iter().enumerate().rev() {
        match name {
            "#end" => beside[at] = names[at.saturating_sub(1)],
            _ if name.starts_with('#') => beside[at] = next,
            _ => next = name,
        }
    }
    [beside, vec![""; names.len()]].map(|beside| {
        let mut counts = HashMap::new();
        let pairs = names.iter().copied().zip(beside);
        let orders: Vec<_> = pairs.clone().map(|it| *counts.entry(it).and_modify(|n| *n += 1).or_insert(1)).collect();
        pairs.zip(orders).map(|(pair, order)| (pair.0, pair.1, order, counts[&pair])).collect()
    })
}

impl ImageReader<'_> {
    /// A waiting script. If it cannot go on, a warning says so.
    pub fn fiber(&mut self, mut slots: &[u64]) -> Result<Revived, Loss> {
        let image = self.image;
        let mut calls = smallvec::SmallVec::<[_; 2]>::new();
        while let Some(&place) = slots.split_off_first() {
            let route = self.route(place)?;
            let locals = slots.split_off(..route.width).ok_or(Loss::Invalid(WRONG_SIZE))?;
            calls.push((&*image.places[place as usize].function, route, locals));
        }
        ensure((1..=MAX_DEPTH).contains(&calls.len()), "a waiting script has no calls, or too many")?;
        let cause = match self.resume(&calls) {
            Err(Loss::Misfit(cause)) => cause,
            other => return other.map(Revived::Waiting),
        };
        self.note_misfit(&cause)?;
        let (name, route, locals) = &calls[0];
        let mut fiber = Vec::new();
        let (fate, revived) = match route.afresh.as_ref().map(|start| self.land(start, locals, &mut fiber)) {
            Some(Ok(())) => ("starts again", Revived::Restarted(Fiber(fiber[..].into()))),
            None | Some(Err(Loss::Misfit(_))) => ("is ended", Revived::Ended),
            Some(Err(loss)) => return Err(loss),
        };
        self.warnings.insert(format!("`{name}` {fate}, because {cause}"));
        Ok(revived)
    }

    fn resume(&mut self, calls: &[(&str, Rc<Route>, &[u64])]) -> Result<Fiber, Loss> {
        let (mut fiber, mut awaits) = (Vec::new(), None);
        for (name, route, locals) in calls {
            let landing = route.onward.as_ref().map_err(|cause| Loss::Misfit(cause.clone()))?;
            let site = &self.program.sites[landing.site];
            let is_called = match awaits.replace(site.awaits) {
                None => true,
                Some(Awaits::Function(callee)) => callee == site.function,
                Some(Awaits::Value(ty)) => self.has_type(site.function, ty),
                Some(Awaits::Start | Awaits::Ticks) => false,
            };
            if !is_called {
                return Err(Loss::Misfit(format!("`{name}` is no longer called from where it was")));
            }
            self.land(landing, locals, &mut fiber)?;
            ensure(fiber.len() < STACK + calls.len(), "a waiting script is too large")?;
        }
        match awaits {
            Some(Awaits::Start | Awaits::Ticks) => Ok(Fiber(fiber[..].into())),
            _ => Err(Loss::Misfit("its wait has become a call".into())),
        }
    }

    fn land(&mut self, landing: &Landing, saved: &[u64], fiber: &mut Vec<u64>) -> Result<(), Loss> {
        fiber.push(landing.site as u64);
        for (at, (ty, source)) in landing.locals.iter().enumerate() {
            match source {
                Source::Unused(value) => self.heap.write(self.program.types(), *ty, value, fiber)?,
                Source::Saved(from, slots) => match self.value(*from, &saved[slots.clone()], *ty, fiber) {
                    Err(Loss::Misfit(cause)) => {
                        let name = self.program.sites[landing.site].declarations(self.program)[at].0;
                        return Err(Loss::Misfit(format!("its local `{name}` cannot be kept: {cause}")));
                    }
                    other => other?,
                },
            }
        }
        Ok(())
    }

    fn route(&mut self, id: u64) -> Result<Rc<Route>, Loss> {
        let place = look_up(&self.image.places, id)?;
        if let Some(route) = &self.routes[id as usize] {
            return Ok(Rc::clone(route));
        }
        let are_known = place.locals.len() < WINDOW && place.locals.iter().all(|&(_, ty)| self.saved.contains(ty));
        ensure(are_known, "a local's type does not exist")?;
        let name = &place.function;
        let width = place.locals.iter().map(|&(_, ty)| self.saved.width(ty)).sum();
        let route = match self.functions.get(&**name) {
            None => Route { width, onward: Err(format!("`{name}` is gone")), afresh: None },
            Some(&function) => {
                let site = if place.site == 0 { Some(0) } else { self.edits.counterpart(function, place.site) };
                let site = site.ok_or_else(|| format!("the place where `{name}` waited is gone or in doubt"));
                let onward = site.and_then(|site| self.landing(&place.locals, name, function, site));
                if let Ok(Landing { site, locals }) = &onward {
                    let locals = self.program.sites[*site].declarations(self.program).into_iter().zip(locals);
                    let blank = locals.filter(|(_, (_, source))| matches!(source, Source::Unused(_)));
                    self.blanks.extend(blank.map(|((local, _), _)| (name.clone(), local.into())));
                }
                Route { width, onward, afresh: self.start(place, function) }
            }
        };
        Ok(Rc::clone(self.routes[id as usize].insert(Rc::new(route))))
    }

    /// The way to a function's start. A parameter that is not found by its name may have been renamed.
    fn start(&self, place: &SavedSite, function: FunctionId) -> Option<Landing> {
        let module = self.program.module();
        let saved = place.locals.get(..place.params as usize)?;
        let names: Vec<_> =
            module.functions[function.index()].params.iter().map(|(name, _)| &module.strings[name.index()]).collect();
        let mut renamed = saved.to_vec();
        for ((old, _), &new) in renamed.iter_mut().zip(&names).filter(|_| names.len() == saved.len()) {
            if !names.contains(&&*old) {
                old.clone_from(new);
            }
        }
        self.landing(&renamed, &place.function, function, 0).ok()
    }

    fn landing(
        &self,
        saved: &[(String, TypeId)],
        name: &str,
        function: FunctionId,
        ordinal: u32,
    ) -> Result<Landing, String> {
        let site = self.program.sites_of(function).nth(ordinal as usize).ok_or("its wait is gone")?;
        let declared = self.program.sites[site].declarations(self.program);
        let values: Vec<_> = self.saved.side_by_side(saved.iter().map(|&(_, ty)| ty)).collect();
        let known = keys(&saved.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
        let known = known.map(|keys| keys.into_iter().zip(&values).collect::<HashMap<_, _>>());
        let wanted = keys(&declared.iter().map(|&(name, _)| name).collect::<Vec<_>>());

        let source = |(at, &(local, ty)): (usize, &(&str, TypeId))| {
            let saved = known.iter().zip(&wanted).find_map(|(known, keys)| known.get(&keys[at]));
            if let Some((from, slots)) = saved.filter(|_| ordinal == 0 || !self.edits.may_be_blank(function, local)) {
                return Ok((ty, Source::Saved(*from, slots.clone())));
            } else if local.starts_with('#') {
                return Err(format!("`{name}` has a new loop or `match` around its wait"));
            }
            // The counter of a `for` is used by the loop itself.
            let is_counter = declared.get(at + 1).is_some_and(|&(next, _)| next == "#end");
            let is_used = ordinal == 0 || is_counter || self.edits.reads_after(function, ordinal, local);
            let value = Value::stand_in(self.program, ty).filter(|_| !is_used);
            value
                .map(|value| (ty, Source::Unused(value)))
                .ok_or_else(|| format!("`{name}` needs the new local `{local}`"))
        };
        Ok(Landing { site, locals: declared.iter().enumerate().map(source).collect::<Result<_, _>>()? })
    }
}
