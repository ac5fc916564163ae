//! Closures, and natives as values. A closure is a function whose last parameters are the locals that it has captured.

use indexmap::IndexMap;
use runewheel_vm::{CompactSort, FunctionId, Op, Signature, Span, Type, TypeId};

use super::scope::{Origin, Scope};
use super::statements::Use;
use super::units::{Code, Progress};
use super::{Checked, Checker};
use crate::effects::{Call, CallPosition, Callee, Deed, Role};
use crate::flow::Source;
use crate::tree::{Expr, Local, Node, TypedBody};
use crate::{CLOSURE, Reported, WaitMap, ast};

/// The types that a closure's place wants of its parameters and its result, as far as they are known.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) params: Vec<Option<TypeId>>,
    pub(super) result: Option<TypeId>,
}

impl<'a> Checker<'a> {
    pub(super) fn hinted_closure(&mut self, lambda: &'a ast::Lambda, hint: Option<TypeId>, span: Span) -> Checked {
        let wanted = match self.plain_hint(hint).map(|ty| (ty, self.kind(ty))) {
            Some((ty, Type::Function(params, _))) if params.len() != lambda.params.len() => {
                let (ty, count) = (self.describe(ty), lambda.params.len());
                return Err(self.error(
                    span,
                    format!(
                        "expected {ty}, found a closure with {count} parameter{}",
                        if count == 1 { "" } else { "s" }
                    ),
                ));
            }
            Some((_, Type::Function(params, result))) => {
                Wanted { params: params.iter().copied().map(Some).collect(), result: Some(*result) }
            }
            _ => Wanted::default(),
        };
        self.closure(lambda, &wanted, span)
    }

    pub(super) fn closure(&mut self, lambda: &'a ast::Lambda, wanted: &Wanted, span: Span) -> Checked {
        let (id, captured) = self.closure_function(lambda, wanted, span)?;
        let function = &self.module.functions[id.index()];
        let params = function.params[..lambda.params.len()].iter().map(|&(_, ty)| ty).collect();
        let ty = self.intern(Type::Function(params, function.result));
        let layout = self.intern(Type::Tuple(captured.iter().map(|it| it.ty).collect()));
        if self.module.types.is_oversized(layout) {
            return Err(self.error_with(span, "this closure captures too much", "put some of it into a struct"));
        }
        self.scope.facts.values.push((id, ty));
        Ok(Expr::op(if captured.is_empty() { Op::Function(id) } else { Op::Closure(id, ty) }, captured, ty, span))
    }

    /// `fork { … }`
    pub(super) fn fork_block(&mut self, block: &'a ast::Lambda, span: Span) -> Checked {
        let (id, captured) =
            self.closure_function(block, &Wanted { params: Vec::new(), result: Some(TypeId::UNIT) }, span)?;
        self.scope.facts.calls.push(Call { callee: Callee::Function(id), standing: CallPosition::Forked, span });
        self.scope.does(Deed::Changes, span);
        self.forget_constants(false);
        Ok(Expr::op(Op::Fork(id), captured, TypeId::FIBER, span))
    }

    /// Checks a closure's function, and gives it with the values that it captures.
    fn closure_function(
        &mut self,
        lambda: &'a ast::Lambda,
        wanted: &Wanted,
        span: Span,
    ) -> Checked<(FunctionId, Vec<Expr>)> {
        let unit = self.scope.unit.expect("all code is in a unit");
        let result = lambda.result.as_ref().map(|ty| self.ty(ty)).or(wanted.result);
        let (body, mut inner) = self.in_new_scope(|this| {
            (this.scope.result, this.scope.infers_result, this.scope.may_wait) = (result, result.is_none(), true);
            this.closure_body(lambda, wanted)
        });
        let (mut params, value) = body.map(|(params, value)| (params, value.stopping_at(&lambda.body)))?;
        // Sorted, they do not depend on which the body names first.
        inner.captures.compact_sort_by_key(|&(name, ..)| name);
        params.extend(inner.captures.iter().map(|&(_, local, _)| local));

        let result = inner.result.unwrap_or(value.ty);
        let known = self.closures.get(&(unit, lambda.number)).map(|&(id, _)| id);
        let id = known.unwrap_or_else(|| {
            let name = format!("{}{CLOSURE}{}", self.module.functions[unit.index()].name, lambda.number);
            self.add_unit(name, Vec::new(), result, Code::Closure(lambda, span), Role::Function)
        });
        self.closures.insert((unit, lambda.number), (id, &lambda.text));
        self.complete(id, &mut inner, params, result, value);
        if let (None, Code::Function(function, _)) = (known, self.units[unit.index()].code) {
            self.add_local_defaults(id, function, &inner.variables);
        }
        Ok((id, inner.captures.iter().map(|&(.., original)| self.scope.load(original, span)).collect()))
    }

    /// Runs `check` in the scope of a function that lies inside the current one, and gives that scope too.
    fn in_new_scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Box<Scope<'a>>) {
        let mut other = Box::new(std::mem::take(&mut self.scope));
        (self.scope.unit, self.scope.this) = (other.unit, other.this);
        self.scope.outer = Some(other);
        let checked = check(self);
        other = self.scope.outer.take().expect("it was set above");
        std::mem::swap(&mut self.scope, &mut other);
        self.scope.needed.append(&mut other.needed);
        (checked, other)
    }

    /// Gives a function that has been checked inside another its signature and its body.
    fn complete(&mut self, id: FunctionId, scope: &mut Scope<'a>, params: Vec<Local>, result: TypeId, value: Expr) {
        let unnamed = self.string_id("_");
        let declared = params.iter().map(|it| scope.variables[it.0]).map(|it| (it.name.unwrap_or(unnamed), it.ty));
        let function = &mut self.module.functions[id.index()];
        (function.params, function.result) = (declared.collect(), result);
        self.facts[id.index()] = scope.take_facts();
        self.note_unused(&scope.variables);
        self.units[id.index()].progress = Progress::Done(Ok(TypedBody { params, locals: scope.local_names(), value }));
    }

    /// The locals of a closure's own parameters, and its value.
    fn closure_body(&mut self, lambda: &'a ast::Lambda, wanted: &Wanted) -> Checked<(Vec<Local>, Expr)> {
        let (mut params, mut bindings, mut is_known) = (Vec::new(), Vec::new(), true);
        for (at, (pattern, stated)) in lambda.params.iter().enumerate() {
            let stated = stated.as_ref().map(|ty| self.ty(ty));
            let known = stated.or(wanted.params.get(at).copied().flatten()).or_else(|| self.guess_for(pattern));
            let Some(ty) = known.filter(|&ty| !self.is_unknown(ty)) else {
                self.abandon_param(pattern, known.is_none());
                is_known = false;
                continue;
            };
            let (local, parts) = self.bind_item(pattern, ty, Origin::Var)?;
            self.scope.variables[local.0].source = Source::Param { at, is_part: false };
            params.push(local);
            bindings.extend(parts);
        }
        let stated = self.scope.result;
        let value =
            self.used(&lambda.body, if stated == Some(TypeId::UNIT) { Use::Dropped } else { Use::Value(stated) })?;
        let source = self.source_of(&value);
        self.scope.gives(source);
        let value = match self.scope.result {
            _ if !is_known => return Err(Reported),
            Some(TypeId::UNIT) => Expr::statement(Node::Block(vec![value], None), lambda.body.span),
            Some(result) => self.coerce(value, result)?,
            None if self.has_bare_none(value.ty) => {
                return Err(self.error_with(
                    value.span,
                    "the type of this `none` is not known",
                    "state the result: `|x| -> int? { … }`",
                ));
            }
            None => value,
        };
        Ok((params, value.after(bindings)))
    }

    /// A native as a value of the type that is wanted or, if it has only one, of that. It is `None` if it has no such type.
    pub(super) fn native_value(
        &mut self,
        overloads: &[&'a Signature],
        hint: Option<TypeId>,
        span: Span,
    ) -> Option<Expr> {
        let wanted = self.plain_hint(hint).map(|ty| self.kind(ty).clone());
        let types = &mut self.module.types;
        let (native, params) = match (wanted, overloads) {
            (Some(Type::Function(params, result)), _) => {
                (*overloads.iter().find(|it| it.apply(types, &params) == Some(result))?, params)
            }
            (None, &[only]) if !only.variadic => {
                (only, only.params.iter().map(|it| it.1.resolve(types, &[None; 2])).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        let result = native.apply(types, &params)?;
        let name =
            format!("{}({})", native.name, Vec::from_iter(params.iter().map(|&ty| self.describe(ty))).join(", "));
        let id =
            self.wrappers.get(&name).copied().unwrap_or_else(|| self.add_wrapper(name, native, &params, result, span));
        let ty = self.intern(Type::Function(params, result));
        self.scope.facts.values.push((id, ty));
        Some(Expr::op(Op::Function(id), [], ty, span))
    }

    /// Adds a function that only calls a native.
    fn add_wrapper(
        &mut self,
        name: String,
        native: &'a Signature,
        types: &[TypeId],
        result: TypeId,
        span: Span,
    ) -> FunctionId {
        let id = self.add_unit(name.clone(), Vec::new(), result, Code::Native(span), Role::Function);
        self.wrappers.insert(name, id);
        let ((params, value), mut inner) = self.in_new_scope(|this| {
            let params = Vec::from_iter(types.iter().enumerate().map(|(at, &ty)| {
                let local = this.hidden(native.params.get(at).map(|(name, _)| &**name), ty);
                this.scope.variables[local.0].source = Source::Param { at, is_part: false };
                local
            }));
            let arguments = params.iter().map(|&local| this.scope.load(local, span)).collect();
            (params, this.call_native(native, arguments, Vec::new(), span).unwrap_or_else(|_| Expr::trap(span)))
        });
        self.complete(id, &mut inner, params, result, value);
        id
    }

    /// The closures of each unit that has any, by its name.
    pub(super) fn closure_maps(&self) -> IndexMap<String, WaitMap> {
        let mut lists = IndexMap::<_, Vec<_>>::new();
        self.closures
            .iter()
            .for_each(|(&(unit, number), &(_, text))| lists.entry(unit).or_default().push((number, text)));
        lists
            .into_iter()
            .map(|(unit, list)| (self.module.functions[unit.index()].name.clone(), WaitMap::of_closures(list)))
            .collect()
    }
}
