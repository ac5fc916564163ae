//! Which `migration` blocks a save needs, and the saved values that they read.
//!
//! A migration answers for what it reads and what it restarts, so no harm to those is counted.

use hashbrown::{HashMap, HashSet};
use runewheel_content::version_order;
use runewheel_lang::NotedCall;
use runewheel_vm::{Edits, FunctionId, Harm, HeapReader, Kind, Loss, Scalar, Span, Subject, TypeId};
use runewheel_world::ActorId;
use runewheel_world::builtin::ACTOR;

use super::Save;
use crate::cartridge::{Changes, Migration};
use crate::sim::OldValues;

/// The migrations that a save needs, and what they take upon themselves.
#[derive(Default)]
pub(super) struct Due {
    pub(super) functions: Vec<FunctionId>,
    pub(super) values: OldValues,
    /// The variables and the components' fields that the migrations read whole, as the save names those.
    pub(super) taken: HashSet<Subject>,
    /// The structs' fields that the migrations read and the functions that they restart, as the game names those.
    victims: HashSet<Subject>,
    /// For each call of `old` that has found something: what that is, and whether it could read every such value.
    finds: HashMap<Span, (Subject, bool)>,
    /// What could not be read as it was asked for.
    pub(super) harms: Vec<Harm>,
}

impl Due {
    /// Finds the migrations that a save needs, and reads their values. `reader` must not have been used yet.
    pub(super) fn new(save: &Save, changes: &Changes<'_>, reader: &mut HeapReader<'_>) -> Result<Self, Loss> {
        let (cartridge, mut due) = (changes.cartridge, Self::default());
        reader.set_lenient(true);
        for migration in cartridge.migrations.iter().filter(|it| it.is_due(save, changes)) {
            due.functions.push(migration.function);
            let name = |id: &FunctionId| Kind::Function.named(&cartridge.program.module().functions[id.index()].name);
            due.victims.extend(migration.restarts.iter().map(name));
            migration.reads.iter().try_for_each(|call| due.read(call, save, changes, reader))?;
        }
        reader.fill()?;
        // A value that has had several types is read by one call for each, and the others give their second argument.
        let is_read =
            |harm: &Harm| due.finds.values().any(|(call, is_whole)| *is_whole && harm.victim.as_ref() == Some(call));
        due.harms = reader.harms.drain(..).filter(|harm| !is_read(harm)).collect();
        reader.set_lenient(false);
        Ok(due)
    }

    pub(super) fn excuses(&self, harm: &Harm) -> bool {
        !harm.cause.refuses && harm.victim.as_ref().is_some_and(|victim| self.victims.contains(victim))
    }

    /// Works out all that one call of `old` can give.
    fn read(
        &mut self,
        call: &NotedCall,
        save: &Save,
        changes: &Changes<'_>,
        reader: &mut HeapReader<'_>,
    ) -> Result<(), Loss> {
        let path = Vec::from_iter(call.literal.iter().flat_map(|it| it.split('.')));

        if call.native == "old" {
            let namespace = changes.cartridge.sources.namespace(call.span.file);
            let variables = &save.core.saved_heap.variables;
            let variable = |full: &str| variables.iter().find(|(name, ..)| changes.is_same(Kind::Variable, name, full));
            let Some((name, ty, slots)) = namespace.search(path[0], variable) else { return Ok(()) };
            return self.take(call, None, (Kind::Variable.named(name), *ty, slots), &path[1..], changes, reader);
        }
        let types = std::rc::Rc::clone(&reader.saved);
        let written = path[..2].join(".");
        let fields = types
            .components
            .iter()
            .enumerate()
            .flat_map(|(id, record)| types.fields(record, false).map(move |it| (id, record, it)));
        for (id, record, (field, at)) in fields {
            let is_by_old_name = field.name == path[1] && changes.is_same(Kind::Component, &record.name, path[0]);
            if !is_by_old_name && !changes.is_same(Kind::Field, &format!("{}.{}", record.name, field.name), &written) {
                continue;
            }
            for actor in &save.core.actors {
                let instances = actor.instances.iter().map(|instance| (instance.component, &instance.fields));
                let mut instances = instances.chain([(ACTOR, &actor.body)]);
                if let Some(slots) = instances.find(|it| it.0.index() == id).and_then(|it| it.1.get(at.clone())) {
                    let place = (Kind::Field.inside(&record.name, &field.name), field.ty, slots);
                    self.take(call, Some(ActorId::from_slot(actor.id)), place, &path[2..], changes, reader)?;
                }
            }
        }
        Ok(())
    }

    /// Reads a saved variable or field or, if there are `members`, the field inside it that those lead to.
    fn take(
        &mut self,
        call: &NotedCall,
        actor: Option<ActorId>,
        (subject, ty, slots): (Subject, TypeId, &[u64]),
        members: &[&str],
        changes: &Changes<'_>,
        reader: &mut HeapReader<'_>,
    ) -> Result<(), Loss> {
        let inside = |(_, ty, slots): (Subject, TypeId, Vec<u64>), name: &&str| {
            reader.member((ty, &slots), &|owner, field| {
                changes.is_same(Kind::Field, &format!("{owner}.{field}"), &format!("{owner}.{name}"))
            })
        };
        let Some((subject, ty, slots)) = members.iter().try_fold((subject, ty, slots.to_vec()), inside) else {
            return Ok(());
        };
        let (mut value, call_of_old) =
            (Vec::new(), Kind::Name("Call".into()).named(format!("old(\"{}\")", subject.path)));
        let is_kept = reader.keep((ty, &slots), call.ty, &call_of_old, &mut value)?;
        self.finds.entry(call.span).or_insert((call_of_old, true)).1 &= is_kept;
        if is_kept {
            self.values.insert((call.span, actor), value);
        }
        if members.is_empty() {
            self.taken.insert(subject);
        } else {
            let path = changes.cartridge.declarations.with_present_owner(&subject.path);
            let exists = |path: &str| changes.cartridge.notes.places.contains_key(&Kind::Field.named(path));
            self.victims.insert(Kind::Field.named(changes.find(&subject, &exists).map_or(path, |it| it.path)));
        }
        Ok(())
    }
}

impl Migration {
    fn is_due(&self, save: &Save, changes: &Changes<'_>) -> bool {
        let version = self.owner.as_ref().map_or(Some(&save.summary.info.version), |owner| {
            save.core.mods.iter().find(|(name, _)| changes.is_mod(name, owner)).map(|(_, version)| version)
        });
        version.is_some_and(|version| version_order(version) < self.order)
    }
}
