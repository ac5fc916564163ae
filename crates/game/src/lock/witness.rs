//! A save that stands for all that a build could write: it has actors of every kind, and scripts waiting at every
//! place. Its slots are zeros, since an audit only reads its types.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use runewheel_lang::{Diagnostic, WaitMap};
use runewheel_vm::{ComponentId, Possible, PossibleFunction, SavedHeap, SavedSite, Slots, TypeId};

use super::build::Build;
use super::notation::Parser;
use crate::Cartridge;
use crate::cartridge::closures_key;
use crate::save::{Adviser, Refusal, Save, audit};
use crate::wire::{SavedActor, SavedBreed, SavedComponent, SavedLife, SavedStatus, SavedTask};

/// The id of the first actor that a game ever has.
const FIRST_ACTOR: u64 = 1 << 32;

/// A call that can be suspended: its function, its slots, and the function that it calls unless it is at a `wait`.
type Call<'a> = (&'a str, Slots, Option<&'a str>);

struct Witness<'a> {
    build: &'a Build,
    parser: Parser<'a>,
    save: Save,
    places: Vec<SavedSite>,
    calls: Vec<Call<'a>>,
    /// For each function, the calls of one script that waits in it.
    endings: BTreeMap<&'a str, Slots>,
}

impl Build {
    /// An error for each edit that would harm one of the build's saves. It fails if the build makes no sense.
    pub(super) fn check(&self, cartridge: &Rc<Cartridge>) -> Result<Vec<Diagnostic>, String> {
        let (parser, save) = (Parser::new(self)?, Save::default());
        let mut witness = Witness { build: self, parser, save, places: vec![], calls: vec![], endings: [].into() };
        witness.add_places()?;
        witness.add_actors()?;
        witness.save.core.tasks = witness.tasks(&self.game.runs);
        let Witness { mut parser, mut save, places, .. } = witness;
        let (variables, listed) = (typed(&self.variables, &mut parser)?, typed(&self.functions, &mut parser)?);
        let function = |(name, ty): (String, TypeId)| {
            Ok(PossibleFunction {
                captures: parser.list(self.captures.get(&name).map_or("", String::as_str))?,
                name,
                ty,
            })
        };
        let functions = listed.into_iter().map(function).collect::<Result<_, String>>()?;
        for (owner, texts) in &self.closures {
            let closures = (1..).zip(texts.iter().map(String::as_str)).filter(|(_, text)| !text.is_empty());
            save.core.wait_maps.push((closures_key(owner), WaitMap::of_closures(closures.collect())));
        }
        let names = self.names.iter().map(|(kind, names)| (kind.clone(), names.iter().cloned().collect())).collect();
        let possible = Possible { names, functions };
        let values = self.remembered(&mut parser)?;

        save.core.saved_heap =
            SavedHeap::without_values(&parser.types, variables, self.functions.keys().cloned().collect(), places);
        (save.core.game, save.summary.info.version) = (self.id.clone(), self.version.clone());
        save.core.mods = self.mods.clone().into_iter().collect();
        save.core.header.zoom = 1.0;
        save.authors.breeds.clone_from(&self.breed_mods);
        save.authors.components =
            self.components.iter().filter_map(|(key, it)| Some((key.clone(), it.author.clone()?))).collect();
        let mut outcome = audit(cartridge, &save, &possible);
        match &mut outcome {
            Ok(harms) => harms.extend(self.harms_outside(cartridge, &save, &possible, &values)?),
            Err(Refusal::Other(cause, _)) => return Err(cause.clone()),
            Err(Refusal::Harms(_)) => {}
        }
        Ok(Adviser::new(cartridge, &save).diagnose_all(outcome))
    }
}

fn typed<'a>(names: &'a BTreeMap<String, String>, parser: &mut Parser<'a>) -> Result<Vec<(String, TypeId)>, String> {
    names.iter().map(|(name, ty)| Ok((name.clone(), parser.ty(ty)?))).collect()
}

impl<'a> Witness<'a> {
    fn add_places(&mut self) -> Result<(), String> {
        for (function, waits) in &self.build.waits {
            let statements = waits.sites.iter().map(|site| site.statement).collect();
            self.save.core.wait_maps.push((function.clone(), WaitMap::from_statements(&waits.statements, statements)));
            for (site, number) in waits.sites.iter().zip(1..) {
                let (locals, mut slots) = (self.parser.list(&site.locals)?, vec![self.places.len() as u64]);
                slots.resize(1 + locals.iter().map(|&(_, ty)| self.parser.types.width(ty)).sum::<usize>(), 0);
                self.places.push(SavedSite {
                    function: function.clone(),
                    site: number,
                    params: waits.parameters,
                    locals,
                });
                let callees =
                    site.calls.as_ref().map_or(vec![None], |calls| calls.iter().map(|it| Some(&**it)).collect());
                self.calls.extend(callees.into_iter().map(|callee| (&**function, slots.clone(), callee)));
            }
        }
        while let Some((function, ending)) = self.calls.iter().find_map(|call| {
            (!self.endings.contains_key(call.0)).then(|| self.ended(call).map(|ending| (call.0, ending)))?
        }) {
            self.endings.insert(function, ending);
        }
        Ok(())
    }

    /// A call, followed by others that lead from there to a `wait`, if such are known.
    fn ended(&self, (_, slots, callee): &Call<'a>) -> Option<Slots> {
        Some([slots, callee.map_or(Some(&[][..]), |it| self.endings.get(it).map(Vec::as_slice))?].concat())
    }

    /// Scripts that start in these functions. Among those of each is every call that it can lead to.
    fn tasks(&self, roots: &'a BTreeSet<String>) -> Vec<SavedTask> {
        let mut tasks = Vec::new();
        for root in roots {
            // For each function, the calls that lead to it.
            let (mut ways, mut next) = (IndexMap::<_, _>::from_iter([(&**root, Slots::new())]), 0);
            while let Some((&function, way)) = ways.get_index(next).map(|(function, way)| (function, way.clone())) {
                for call @ (_, slots, callee) in self.calls.iter().filter(|call| call.0 == function) {
                    tasks.extend(self.ended(call).map(|end| SavedTask {
                        due: 1,
                        fork: 0,
                        calls: [&way[..], &end].concat(),
                    }));
                    callee.iter().for_each(|callee| _ = ways.entry(callee).or_insert([&way[..], slots].concat()));
                }
                next += 1;
            }
        }
        tasks
    }

    /// Adds for each breed an actor as it spawns, one that has lost what it can, and one per component it can gain.
    fn add_actors(&mut self) -> Result<(), String> {
        let all = &self.build.components;
        for (name, keys) in &self.build.breeds {
            let components = keys.iter().map(|key| self.parser.component(key)).collect::<Result<_, _>>()?;
            self.save.core.breeds.push(SavedBreed { name: name.clone(), components });
            self.add_actor(keys.iter().map(|key| (key, false, true)))?;
            self.add_actor(keys.iter().filter(|&key| !all[key].removed).map(|key| (key, false, false)))?;
            for (key, needs) in all.iter().filter_map(|(key, it)| Some((key, it.added_beside.as_ref()?))) {
                let can_have = |need| keys.contains(need) || all.get(need).is_some_and(|it| it.added_beside.is_some());
                if needs.iter().all(can_have) && (!keys.contains(key) || all[key].removed) {
                    let others = keys.iter().filter(|&other| other != key).map(|other| (other, false, false));
                    let gained =
                        needs.iter().filter(|&need| !keys.contains(need) && need != key).map(|it| (it, true, false));
                    self.add_actor(others.chain(gained).chain([(key, true, true)]))?;
                }
            }
        }
        Ok(())
    }

    /// Adds an actor of the latest breed. Each component has whether it was added, and whether scripts wait in it.
    fn add_actor(&mut self, instances: impl Iterator<Item = (&'a String, bool, bool)>) -> Result<(), String> {
        let zeros = |id: ComponentId| {
            let fields = self.parser.types.components.get(id.index()).into_iter().flat_map(|it| &it.fields);
            vec![0; fields.map(|field| self.parser.types.width(field.ty)).sum()]
        };
        let instance = |(key, is_added, waits): (&String, bool, bool)| {
            let (component, listed) = (self.parser.component(key)?, &self.build.components[key]);
            Ok(SavedComponent {
                component,
                status: SavedStatus::Running,
                is_off: false,
                is_added,
                is_leaving: false,
                fields: zeros(component),
                own: (0..=u8::MAX).take(listed.fields.len()).collect(),
                tasks: if waits { self.tasks(&listed.runs) } else { Vec::new() },
            })
        };
        let actor = SavedActor {
            id: FIRST_ACTOR + self.save.core.actors.len() as u64,
            breed: self.save.core.breeds.len() as u32 - 1,
            life: SavedLife::Alive,
            attachment: None,
            body: zeros(runewheel_world::builtin::ACTOR),
            instances: instances.map(instance).collect::<Result<_, String>>()?,
        };
        self.save.core.actors.push(actor);
        Ok(())
    }
}
