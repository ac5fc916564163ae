//! Function values. A closure's captures go by name, as a waiting call's locals do.

use std::rc::Rc;

use super::read::{ensure, look_up};
use super::records::{Closure, Fields};
use super::{Cause, HeapReader, Loss, SavedSite};
use crate::{FunctionId, TypeId};

impl<'a> HeapReader<'a> {
    /// The function that had this name, if it is still used as a value of this type.
    pub(super) fn function_of_type(&self, name: &str, ty: TypeId) -> Result<FunctionId, Loss> {
        match self.function(name, |id| self.program.values.get(&id).is_some_and(|it| it.ty == ty)) {
            Err(Loss::Misfit(cause)) if self.function(name, |_| true).is_ok() => {
                let text = format!("the function `{name}` has another type or is no longer used as a value");
                Err(Cause { text, ..Cause::clone(&cause) }.into())
            }
            found => found,
        }
    }

    /// The slot of a saved function value as one of type `to`.
    pub(super) fn function_value(&mut self, slot: u64, to: TypeId) -> Result<u64, Loss> {
        let (function, plan) = self.closure_plan(slot, to)?;
        let captures = match (self.program.values[&function].captures, slot >> 32) {
            (TypeId::UNIT, _) => 0,
            (layout, 0) => {
                let mut slots = Vec::new();
                self.record(&plan, &[], &mut slots)?;
                self.heap.new_object(layout, &slots)?
            }
            (layout, number) => self.object(plan.from, number, layout, Some(plan))?,
        };
        Ok(function.to_value() | captures)
    }

    /// The function that a saved function value is now, and the plan that converts its captures.
    pub(super) fn closure_plan(&mut self, slot: u64, to: TypeId) -> Result<Closure<'a>, Loss> {
        let (position, saved_heap) = (u64::from(slot as u32), self.saved_heap);
        let layout = if slot >> 32 == 0 { TypeId::UNIT } else { look_up(&saved_heap.objects, (slot >> 32) - 1)?.ty };
        if !self.plans.closures.contains_key(&(position, layout, to)) {
            let (name, captures) = match slot >> 32 {
                0 => (look_up(&saved_heap.names, position)?, Vec::new()),
                _ => {
                    let SavedSite { function, locals, .. } = look_up(&saved_heap.places, position)?;
                    let is_tuple = self.saved.contains(layout) && matches!(self.saved[layout], crate::Type::Tuple(_));
                    let members = if is_tuple { self.saved.members(layout).unwrap_or_default() } else { &[] };
                    ensure((1..=locals.len()).contains(&members.len()), "a closure's captures have no names")?;
                    let names = locals[locals.len() - members.len()..].iter().map(|(name, _)| &**name);
                    (function, Fields::from_iter(names.zip(members.iter().copied())))
                }
            };
            let found = self
                .function_of_type(name, to)
                .and_then(|id| Ok((id, Rc::new(self.captures_plan(layout, &captures, id)?))));
            self.plans.closures.insert((position, layout, to), found);
        }
        self.plans.closures[&(position, layout, to)].clone()
    }
}
