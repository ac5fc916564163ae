//! Where the value of an expression comes from, and the changes that are made to it.

use runewheel_vm::{FunctionId, GlobalId, Op, Span, Type, TypeId, TypePattern};

use super::scope::Origin;
use super::{Checked, Checker};
use crate::effects::CallPosition;
use crate::flow::{Action, Handover, Place, Source};
use crate::tree::{Expr, Local, Node};

/// A variable, or a field of `self`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    Local(Local),
    Place(Place),
}

impl Checker<'_> {
    /// Whether a value of `ty` can hold, at any depth, what can be changed in place or called.
    fn is_followed(&self, ty: TypeId) -> bool {
        ty != TypeId::STRING && self.module.types.holds_references(ty)
    }

    fn place_of(&self, value: &Expr) -> Option<Place> {
        match &value.node {
            &Node::Op(Op::LoadGlobal(id), _) => Some(Place::Global(id)),
            Node::Op(Op::GetField(at), owner) => Some(Place::Field(owner[0].ty, *at)),
            _ => None,
        }
    }

    fn holder_of(&self, value: &Expr) -> Option<Holder> {
        match &value.node {
            &Node::Load(local) => Some(Holder::Local(local)),
            Node::Op(Op::GetField(_), owner)
                if owner[0].local().is_none_or(|it| self.scope.variables[it.0].origin != Origin::This) =>
            {
                None
            }
            _ => self.place_of(value).map(Holder::Place),
        }
    }

    /// The source of something new that is made of these parts.
    pub(super) fn made_of<'e>(&self, parts: impl IntoIterator<Item = &'e Expr>) -> Source {
        let is_own = |part: &Expr| {
            !matches!(
                self.source_of(part),
                Source::Own { is_deep: false } | Source::Place(_) | Source::Constant(_) | Source::Shared
            )
        };
        Source::Own { is_deep: parts.into_iter().all(is_own) }
    }

    pub(super) fn source_of(&self, value: &Expr) -> Source {
        match &value.node {
            _ if value.diverges || !self.is_followed(value.ty) => Source::Unknown,
            Node::Load(local) => self.scope.variables[local.0].source,
            Node::Block(_, Some(last)) => self.source_of(last),
            Node::If(branches, Some(last)) => branches
                .iter()
                .map(|it| &it.1)
                .chain([&**last])
                .filter(|it| !it.diverges)
                .map(|it| self.source_of(it))
                .reduce(Source::or)
                .unwrap_or_default(),
            Node::Fill(_, parts)
            | Node::Op(Op::Struct(_) | Op::Map(_) | Op::List(_) | Op::Pack(_) | Op::Variant(..) | Op::None(_), parts) => {
                self.made_of(parts)
            }
            &Node::Op(Op::Function(id) | Op::Closure(id, _), _) => Source::Function(id),
            &Node::Op(Op::Call(id) | Op::CallWaiting(id), _) => Source::Result(id),
            &Node::Op(Op::LoadGlobal(id), _)
                if self.module.globals[id.index()].constant && !self.is_callable(value.ty) =>
            {
                Source::Constant(id)
            }
            Node::Op(Op::GetField(_), owner)
                if matches!(self.kind(owner[0].ty), Type::Struct(_)) && !self.is_callable(value.ty) =>
            {
                self.source_of(&owner[0]).part()
            }
            _ if let Some(place) = self.place_of(value) => Source::Place(place),
            Node::Op(Op::GetIndex | Op::Member(_) | Op::Payload(_), operands) => self.source_of(&operands[0]).part(),
            Node::Op(Op::CallNative(id), operands) => {
                let name = &*self.imports[id.index()].name;
                let is_new = |result: &TypePattern| {
                    matches!(result, TypePattern::List(_) | TypePattern::Map(..) | TypePattern::Basic(_))
                };
                match operands.first().filter(|it| self.is_followed(it.ty)).map(|it| self.source_of(it).part()) {
                    inside if name == ".copy" || self.natives[name].iter().all(|it| is_new(&it.result)) => {
                        Source::Own { is_deep: inside.is_none_or(|it| !it.is_shared()) }
                    }
                    inside => inside.unwrap_or(Source::Shared),
                }
            }
            _ => Source::Unknown,
        }
    }

    /// The constant whose value, or a part of that, an expression is sure to be.
    fn constant_in(&self, value: &Expr) -> Option<GlobalId> {
        let holder = self.holder_of(value);
        match &value.node {
            _ if let Some(held) = self.scope.constants_held.iter().find(|it| Some(it.0) == holder) => Some(held.1),
            &Node::Op(Op::LoadGlobal(id), _) => self.module.globals[id.index()].constant.then_some(id),
            Node::Op(Op::GetField(_), owner) if !matches!(self.kind(owner[0].ty), Type::Struct(_)) => None,
            Node::Op(Op::GetField(_) | Op::GetIndex | Op::Member(_), operands) => self.constant_in(&operands[0]),
            _ => None,
        }
    }

    /// Notes that a variable or a field is set: to this value, or else to a new one.
    pub(super) fn note_store(&mut self, target: &Expr, value: Option<&Expr>) {
        if !self.is_followed(target.ty) {
            return;
        }
        if let Node::Op(Op::Member(_), whole) = &target.node {
            return self.note_store(&whole[0], None);
        }
        if let (Some(place), Some(Source::Function(id))) = (self.place_of(target), value.map(|it| self.source_of(it))) {
            self.scope.facts.stores.push((place, id));
        }
        let (holder, constant, depth) =
            (self.holder_of(target), value.and_then(|it| self.constant_in(it)), self.scope.depth);
        let place = self.place_of(target).map(Holder::Place);
        self.scope.constants_held.retain(|it| Some(it.0) != holder.or(place));
        self.scope.constants_held.extend(holder.zip(constant).map(|(holder, id)| (holder, id, depth)));
    }

    /// Forgets what code that runs meanwhile may have set. A loop can set locals too, and a call cannot.
    pub(super) fn forget_constants(&mut self, is_loop: bool) {
        let is_kept = |holder| matches!(holder, Holder::Local(Local(at)) if !is_loop || self.scope.variables[at].origin != Origin::Var);
        self.scope.constants_held = self.scope.constants_held.iter().copied().filter(|it| is_kept(it.0)).collect();
    }

    /// Notes a change to a list, a map or a struct.
    pub(super) fn mutates(&mut self, value: &Expr, span: Span) -> Checked<()> {
        if let Some(id) = self.constant_in(value) {
            let name = &self.units[self.module.globals[id.index()].init.index()].code.name().0;
            let message = format!("this belongs to the constant `{name}`, so it cannot change");
            return Err(self.error_with(value.span, message, format!("change a copy: `{name}.copy()`")));
        }
        match value.local() {
            Some(local) => self.scope.mutates_local(local, span),
            None => self.scope.uses(Action::Mutates, self.source_of(value), span),
        }
        Ok(())
    }

    /// Notes the arguments of a call that the function could change or call.
    pub(super) fn hand_over<'e>(
        &mut self,
        callee: FunctionId,
        arguments: impl IntoIterator<Item = (usize, &'e Expr)>,
        standing: CallPosition,
        span: Span,
    ) {
        for (at, argument) in arguments {
            match self.source_of(argument) {
                Source::Unknown | Source::Own { is_deep: true } => {}
                source => self.scope.facts.handovers.push(Handover { callee, at, source, standing, span }),
            }
        }
    }
}
