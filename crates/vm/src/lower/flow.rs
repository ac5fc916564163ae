//! Jumps, calls and waits. Fuel is charged at calls and at backward jumps, since only those can repeat work.

use super::{Lowering, Operand, Source, Verified, look_up};
use crate::code::{Instr, Pc, Reg};
use crate::fiber::{Awaits, LocalId, Site};
use crate::{FunctionId, Label, Probe, Type, TypeId};

/// What is known of a label.
pub(super) enum Target {
    /// The label lies ahead, and these instructions jump to it with a stack of this layout.
    Ahead { layout: Option<LocalId>, jumps: Vec<usize> },
    /// The label has been passed, when the instructions before it added up to this fuel.
    Behind { layout: Option<LocalId>, pc: Pc, fuel: u32 },
    /// The label has been passed, and nothing led there.
    Dead,
}

/// A `try` whose label has not been reached.
pub(super) struct Guard {
    label: Label,
    /// How many entries the stack must keep until the label.
    pub(super) entries: usize,
    /// The position of the `try` among the program's handlers.
    handler: usize,
}

const UNLIKE_STACKS: &str = "the stack differs between two ways to one label";

impl Lowering<'_, '_> {
    pub(super) fn guard(&mut self, label: Label) -> Verified {
        self.settle_all();
        // A label leaves no earlier instruction open to change, which a guarded one must not do either.
        let layout = self.layout();
        self.restore(layout)?;
        if self.labels.insert(label, Target::Ahead { layout, jumps: Vec::new() }).is_some() {
            return Err("a `try` needs a label of its own".into());
        }
        let (pc, handler) = (self.out.code.len() as Pc, self.out.catches.handlers.len());
        self.guards.push(Guard { label, entries: self.entries(), handler });
        self.out.catches.handlers.push(0);
        self.out.catches.stretches.push((pc, Some(handler)));
        Ok(())
    }

    pub(super) fn label(&mut self, label: Label) -> Verified {
        let (layout, jumps) = match self.labels.insert(label, Target::Dead) {
            Some(Target::Ahead { layout, jumps }) => (layout, jumps),
            Some(_) => return Err("a label stands twice".into()),
            None if self.reachable => (self.layout(), Vec::new()),
            None => return Ok(()),
        };
        if self.reachable {
            self.settle_all();
            if layout != self.layout() {
                return Err(UNLIKE_STACKS.into());
            }
        }
        self.restore(layout)?;
        self.reachable = true;
        let pc = self.out.code.len() as Pc;
        for jump in jumps {
            if let Some(to) = self.out.code[jump].target_mut() {
                *to = pc;
            }
        }
        if let Some(guard) = self.guards.pop_if(|guard| guard.label == label) {
            self.out.catches.handlers[guard.handler] = pc;
            self.out.catches.stretches.push((pc, self.guards.last().map(|outer| outer.handler)));
        }
        self.labels.insert(label, Target::Behind { layout, pc, fuel: self.fuel });
        Ok(())
    }

    pub(super) fn check_labels(&self) -> Verified {
        let dangling = self.labels.values().any(|target| matches!(target, Target::Ahead { .. }));
        match (dangling, self.guards.is_empty()) {
            (true, _) => Err("a jump has no label".into()),
            (_, false) => Err("one `try` ends inside another".into()),
            _ => Ok(()),
        }
    }

    /// Emits a forward jump, which gets its target when the label is reached.
    pub(super) fn branch(&mut self, label: Label, instr: Instr) -> Verified {
        self.settle_all();
        let (here, at) = (self.layout(), self.out.code.len());
        self.emit(instr);
        match self.labels.entry(label).or_insert(Target::Ahead { layout: here, jumps: Vec::new() }) {
            Target::Ahead { layout, jumps } if *layout == here => {
                jumps.push(at);
                Ok(())
            }
            Target::Ahead { .. } => Err(UNLIKE_STACKS.into()),
            _ => Err("this jump cannot go back to that label".into()),
        }
    }

    /// The fuel and the target of a jump back to `label`, if that has been passed.
    fn back(&mut self, label: Label) -> Verified<Option<(u32, Pc)>> {
        let Some(&Target::Behind { layout, pc, fuel }) = self.labels.get(&label) else { return Ok(None) };
        self.settle_all();
        if layout == self.layout() { Ok(Some(((self.fuel - fuel).max(1), pc))) } else { Err(UNLIKE_STACKS.into()) }
    }

    pub(super) fn jump(&mut self, label: Label) -> Verified {
        match self.back(label)? {
            Some((fuel, to)) => self.emit(Instr::Loop { fuel, to }),
            None => self.branch(label, Instr::Jump { to: 0 })?,
        }
        self.reachable = false;
        Ok(())
    }

    pub(super) fn jump_on_bool(&mut self, when: bool, label: Label) -> Verified {
        let lhs = self.pop_reg(TypeId::BOOL)?;
        self.branch(label, Instr::JumpEqualImm { lhs, rhs: when.into(), to: 0 })
    }

    pub(super) fn jump_if_none(&mut self, label: Label) -> Verified {
        let Operand { ty, mut sources } = self.pop()?;
        let (&Type::Optional(payload), Some(tag)) = (&self.types[ty], sources.pop()) else {
            return self.mismatch("an optional", ty);
        };
        let lhs = self.in_reg(tag, self.top() + sources.len() as Reg);
        self.branch(label, Instr::JumpEqualImm { lhs, rhs: 0, to: 0 })?;
        self.push(Operand { ty: payload, sources })
    }

    pub(super) fn step(&mut self, label: Label) -> Verified {
        self.expect(TypeId::INT, self.peek(0)?)?;
        self.expect(TypeId::INT, self.peek(1)?)?;
        let (fuel, to) = self.back(label)?.ok_or("a step must go back")?;
        self.emit(Instr::Step { counter: self.top() - 2, fuel, to });
        Ok(())
    }

    pub(super) fn each(&mut self, label: Label) -> Verified {
        self.expect(TypeId::INT, self.peek(0)?)?;
        let element = self.element(self.peek(1)?)?;
        let list = self.top() - 2;
        let width = self.types.stride(element) as u16;
        let to = 0;
        self.branch(label, if width == 1 { Instr::Each { list, to } } else { Instr::EachWide { list, width, to } })?;
        self.push_result(element)
    }

    pub(super) fn call(&mut self, id: FunctionId, waits: bool) -> Verified {
        let function = look_up(self.functions, id.0, "function")?;
        let base = self.pop_arguments(function.params.iter().map(|&(_, ty)| ty))?;
        self.emit_call(
            Instr::Call { base, fuel: self.out.entries[id.index()].fuel, to: id.0 },
            waits.then_some(Awaits::Function(id)),
        )?;
        self.push_result(function.result)
    }

    pub(super) fn call_value(&mut self, waits: bool) -> Verified {
        let ty = self.peek(0)?;
        let Type::Function(params, result) = self.types[ty].clone() else { return self.mismatch("a function", ty) };
        let function = self.pop_reg(ty)?;
        let end = self.top();
        let base = self.pop_arguments(params.into_iter())?;
        self.emit_call(Instr::CallValue { base, end, function }, waits.then_some(Awaits::Value(ty)))?;
        self.push_result(result)
    }

    /// Emits a call or a wait, and records its wait site if it has one.
    fn emit_call(&mut self, instr: Instr, awaits: Option<Awaits>) -> Verified {
        match instr {
            Instr::Call { .. } => {}
            Instr::CallValue { .. } => self.note_position(),
            _ => self.probe(Probe::Wait),
        }
        self.emit(instr);
        awaits.map_or(Ok(()), |awaits| self.site(awaits))?;
        self.probe(if awaits == Some(Awaits::Ticks) { Probe::Resume } else { Probe::Returned });
        Ok(())
    }

    /// Records that a call can be suspended before the next instruction.
    pub(super) fn site(&mut self, awaits: Awaits) -> Verified {
        if self.operands() > 0 {
            return Err("only locals can be kept across a wait".into());
        }
        self.out.sites.push(Site {
            function: self.id,
            ordinal: (self.out.sites.len() - self.first_site) as u32,
            awaits,
            resume: self.out.code.len() as Pc,
            height: self.top().into(),
            locals: self.layout(),
            fuel: self.out.entries[self.id.index()].fuel,
        });
        Ok(())
    }

    pub(super) fn wait(&mut self) -> Verified {
        let site = self.out.sites.len() as u32;
        let instr = match self.pop_scalar(TypeId::INT)? {
            Source::Const(ticks) if ticks as i64 >= 1 => Instr::WaitImm { ticks, site },
            ticks => Instr::Wait { ticks: self.in_reg(ticks, self.top()), site },
        };
        self.emit_call(instr, Some(Awaits::Ticks))
    }

    pub(super) fn fork(&mut self, function: FunctionId) -> Verified {
        let params = &look_up(self.functions, function.0, "function")?.params;
        let end = self.top();
        let base = self.pop_arguments(params.iter().map(|&(_, ty)| ty))?;
        self.emit_outside(Instr::Fork { base, end, function });
        self.push_result(TypeId::FIBER)
    }

    pub(super) fn leave(&mut self) -> Verified {
        let result = self.functions[self.id.index()].result;
        let src = self.pop_run(result)?;
        let width = self.types.width(result) as u16;
        self.probe(Probe::Leave);
        self.emit(if width == 1 { Instr::Return { src } } else { Instr::ReturnWide { src, width } });
        self.reachable = false;
        Ok(())
    }
}
