//! Brings a saved heap's fibers into a program: each call goes on at its wait, with its locals found by name.
//!
//! The calls of one fiber are checked against each other as the verifier would check them, so a forged chain cannot
//! return a value of one type where another is expected.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::read::{WRONG_SIZE, ensure, look_up};
use super::{Cause, Change, Harm, HeapReader, Kind, Loss, SavedSite, Subject};
use crate::fiber::Awaits;
use crate::frames::MAX_DEPTH;
use crate::machine::{STACK, WINDOW};
use crate::{Fiber, FunctionId, TypeId, Value};

/// What has become of a saved fiber.
pub enum Revived {
    /// The fiber goes on where it waited.
    Waiting(Fiber),
    /// The fiber starts again, with the same arguments.
    Restarted(Fiber),
    /// The fiber can neither go on nor start again.
    Ended,
}

/// How the calls that waited at one saved site go on, or why they cannot.
pub(super) struct Route {
    /// How many slots the locals of such a call take in the saved heap.
    width: usize,
    /// The function, by its name now if it has one.
    function: Subject,
    onward: Result<Landing, Loss>,
    afresh: Option<Landing>,
}

struct Landing {
    /// The position among the program's sites at which the call goes on.
    site: usize,
    /// The type of each local at the site, and where its value comes from.
    locals: Vec<(TypeId, Source)>,
}

enum Source {
    Saved(TypeId, Range<usize>),
    /// The local is new, and says what it holds in a call that began without it.
    Given(Value),
    /// The local is new, and is not used after the wait, so it gets a placeholder.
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

fn rewritten(function: &Subject, text: String) -> Loss {
    Cause::new(Some(function.clone()), Change::Rewritten, text).into()
}

impl HeapReader<'_> {
    /// Reads a saved fiber. If it cannot go on, that is a harm, unless its function is declared to be gone.
    pub fn fiber(&mut self, mut slots: &[u64]) -> Result<Revived, Loss> {
        let mut calls = smallvec::SmallVec::<[_; 2]>::new();
        while let Some(&place) = slots.split_off_first() {
            let route = self.route(place)?;
            let locals = slots.split_off(..route.width).ok_or(Loss::Invalid(WRONG_SIZE))?;
            calls.push((route, locals));
        }
        ensure((1..=MAX_DEPTH).contains(&calls.len()), "a waiting script has no calls, or too many")?;
        let (route, locals) = &calls[0];
        let cause = match self.resume(&calls) {
            _ if matches!(route.onward, Err(Loss::Dropped)) => return Ok(Revived::Ended),
            Err(Loss::Misfit(cause)) => cause,
            other => return other.map(Revived::Waiting),
        };
        let mut fiber = Vec::new();
        let (fate, revived) = match route.afresh.as_ref().map(|start| self.land(route, start, locals, &mut fiber)) {
            Some(Ok(())) => ("starts again", Revived::Restarted(Fiber(fiber[..].into()))),
            None | Some(Err(Loss::Misfit(_))) => ("is ended", Revived::Ended),
            Some(Err(loss)) => return Err(loss),
        };
        self.harm(Harm::new(&cause, Some(&route.function), format!("`{}` {fate}", route.function.path)))?;
        Ok(revived)
    }

    fn resume(&mut self, calls: &[(Rc<Route>, &[u64])]) -> Result<Fiber, Loss> {
        // A function that is gone also puts its caller's wait site in doubt, but only its own loss tells the remedy.
        let mut losses = calls.iter().filter_map(|(route, _)| route.onward.as_ref().err());
        if let Some(gone) = losses.find(|loss| matches!(loss, Loss::Misfit(cause) if cause.change == Change::Gone)) {
            return Err(gone.clone());
        }
        let (mut fiber, mut awaits) = (Vec::new(), None);
        for (route, locals) in calls {
            let name = &route.function.path;
            let landing = route.onward.as_ref().map_err(|loss| match loss {
                Loss::Dropped => rewritten(&route.function, format!("it waited in `{name}`, which is gone")),
                other => other.clone(),
            })?;
            let site = &self.program.sites[landing.site];
            let is_called = match awaits.replace(site.awaits) {
                None => true,
                Some(Awaits::Function(callee)) => callee == site.function,
                Some(Awaits::Value(ty)) => self.program.values.get(&site.function).is_some_and(|it| it.ty == ty),
                Some(Awaits::Start | Awaits::Ticks) => false,
            };
            if !is_called {
                return Err(rewritten(&route.function, format!("`{name}` is no longer called from where it was")));
            }
            self.land(route, landing, locals, &mut fiber)?;
            ensure(fiber.len() < STACK + calls.len(), "a waiting script is too large")?;
        }
        match awaits {
            Some(Awaits::Start | Awaits::Ticks) => Ok(Fiber(fiber[..].into())),
            _ => Err(rewritten(&calls[calls.len() - 1].0.function, "its wait has become a call".into())),
        }
    }

    fn land(&mut self, route: &Route, landing: &Landing, saved: &[u64], fiber: &mut Vec<u64>) -> Result<(), Loss> {
        fiber.push(landing.site as u64);
        self.note_holder(&route.function);
        for (at, (ty, source)) in landing.locals.iter().enumerate() {
            let kept = match source {
                Source::Given(value) | Source::Unused(value) => {
                    Ok(self.heap.write(self.program.types(), *ty, value, fiber)?)
                }
                Source::Saved(from, slots) => self.value(*from, &saved[slots.clone()], *ty, fiber),
            };
            let name = || self.program.sites[landing.site].declarations(self.program)[at].0;
            kept.map_err(|loss| match loss {
                Loss::Dropped => rewritten(&route.function, format!("its local `{}` held what is gone", name())),
                Loss::Misfit(cause) => {
                    let text = format!("its local `{}` cannot be kept: {}", name(), cause.text);
                    match cause.subject {
                        Some(_) => Cause { text, ..Cause::clone(&cause) }.into(),
                        None => rewritten(&route.function, text),
                    }
                }
                other => other,
            })?;
        }
        Ok(())
    }

    fn route(&mut self, id: u64) -> Result<Rc<Route>, Loss> {
        let place = look_up(&self.saved_heap.places, id)?;
        if let Some(route) = &self.routes[id as usize] {
            return Ok(Rc::clone(route));
        }
        let are_known = place.locals.len() < WINDOW && place.locals.iter().all(|&(_, ty)| self.saved.contains(ty));
        ensure(are_known, "a local's type does not exist")?;
        let width = place.locals.iter().map(|&(_, ty)| self.saved.width(ty)).sum();
        let route = match self.function(&place.function, |_| true) {
            Err(loss) => {
                Route { width, function: Kind::Function.named(&place.function), onward: Err(loss), afresh: None }
            }
            Ok(function) => {
                let name = &self.program.module().functions[function.index()].name;
                let subject = Kind::Function.named(name);
                let site = if place.site == 0 { Some(0) } else { self.edits.counterpart(function, place.site) };
                let doubt = || rewritten(&subject, format!("the place where `{name}` waited is gone or in doubt"));
                let onward = site.ok_or_else(doubt).and_then(|site| self.landing(&place.locals, function, site));
                if let Ok(Landing { site, locals }) = &onward {
                    let locals = self.program.sites[*site].declarations(self.program).into_iter().zip(locals);
                    let unused = locals.filter(|(_, (_, source))| matches!(source, Source::Unused(_)));
                    self.placeholder_locals.extend(unused.map(|((local, _), _)| (name.clone(), local.into())));
                }
                Route { width, function: subject, onward, afresh: self.start(place, function) }
            }
        };
        Ok(Rc::clone(self.routes[id as usize].insert(Rc::new(route))))
    }

    /// The landing at a function's start. A parameter that is not found by its name may have been renamed.
    fn start(&self, place: &SavedSite, function: FunctionId) -> Option<Landing> {
        let module = self.program.module();
        let saved = place.locals.get(..place.params as usize)?;
        let names: Vec<_> =
            module.functions[function.index()].params.iter().map(|(name, _)| &module.strings[name.index()]).collect();
        let mut renamed = self.renamed(saved, function, &Vec::from_iter(names.iter().map(|it| it.as_str())));
        for ((old, _), &new) in renamed.iter_mut().zip(&names).filter(|_| names.len() == saved.len()) {
            if !names.contains(&&*old) {
                old.clone_from(new);
            }
        }
        self.landing(&renamed, function, 0).ok()
    }

    /// The saved locals of a function, by the names that they have among `declared`.
    fn renamed(&self, saved: &[(String, TypeId)], function: FunctionId, declared: &[&str]) -> Vec<(String, TypeId)> {
        let owner = &self.program.module().functions[function.index()].name;
        let rename = |(name, ty): &(String, TypeId)| {
            let local = |path: &str| Some(path.strip_prefix(owner)?.strip_prefix('.')?.to_owned());
            // A name that the save has too is that local's, and no other's new one.
            let is_free = |it: &str| it == name || saved.iter().all(|(other, _)| other != it);
            let exists = |path: &str| local(path).is_some_and(|it| declared.contains(&&*it) && is_free(&it));
            let found = self.edits.find(&Kind::Local.inside(owner, name), &exists);
            (found.ok().and_then(|it| local(&it.path)).unwrap_or_else(|| name.clone()), *ty)
        };
        saved.iter().map(rename).collect()
    }

    fn landing(&self, saved: &[(String, TypeId)], function: FunctionId, ordinal: u32) -> Result<Landing, Loss> {
        let name = &self.program.module().functions[function.index()].name;
        let rewritten = |text| rewritten(&Kind::Function.named(name), text);
        let site = self.program.sites_of(function).nth(ordinal as usize);
        let site = site.ok_or_else(|| rewritten("its wait is gone".into()))?;
        let declared = self.program.sites[site].declarations(self.program);
        let names = Vec::from_iter(declared.iter().map(|&(name, _)| name));
        let saved = self.renamed(saved, function, &names);
        let values: Vec<_> = self.saved.side_by_side(saved.iter().map(|&(_, ty)| ty)).collect();
        let known = keys(&saved.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
        let known = known.map(|keys| keys.into_iter().zip(&values).collect::<HashMap<_, _>>());
        let wanted = keys(&names);

        let source = |(at, &(local, ty)): (usize, &(&str, TypeId))| {
            let saved = known.iter().zip(&wanted).find_map(|(known, keys)| known.get(&keys[at]));
            if let Some((from, slots)) = saved.filter(|_| ordinal == 0 || !self.edits.may_be_blank(function, local)) {
                return Ok((ty, Source::Saved(*from, slots.clone())));
            } else if local.starts_with('#') {
                return Err(rewritten(format!("`{name}` has a new loop or `match` around its wait")));
            }
            let subject = Kind::Local.inside(name, local);
            if let Some(value) = self.edits.default(&subject) {
                return Ok((ty, Source::Given(value.clone())));
            }
            // The counter of a `for` is used by the loop itself.
            let is_counter = declared.get(at + 1).is_some_and(|&(next, _)| next == "#end");
            let is_used = ordinal == 0 || is_counter || self.edits.reads_after(function, ordinal, local);
            let value = Value::stand_in(self.program, ty).filter(|_| !is_used);
            let new = || Cause::new(Some(subject), Change::Added, format!("`{name}` needs the new local `{local}`"));
            value.map(|value| (ty, Source::Unused(value))).ok_or_else(|| new().into())
        };
        Ok(Landing { site, locals: declared.iter().enumerate().map(source).collect::<Result<_, _>>()? })
    }
}
